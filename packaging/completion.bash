# shellcheck shell=bash
# Bash completion for spirvet. Commands, options and their values are read from the program's help.

# _spirvet_offer WORDS TYPED
_spirvet_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# _spirvet_value PLACEHOLDER DESCRIPTION TYPED
_spirvet_value() {
    case $1 in
    FILE | PATH | CMD | BUG) compopt -o default ;;
    DIR | CHECKOUT) compopt -o dirnames ;;
    *)
        # A description such as "a (the default), b or c" lists the values.
        _spirvet_offer "$(sed -nE 's/ \([^)]*\)//g; /^([a-z-]+, )*[a-z-]+ or [a-z-]+$/s/,| or / /gp' \
            <<<"$2")" "$3"
        ;;
    esac
}

_spirvet() {
    local program=${1/#\~\//$HOME/} typed=$2 option=$3 help line
    if [ "$COMP_CWORD" -eq 1 ]; then
        _spirvet_offer "$("$program" --help 2>/dev/null |
            sed -nE 's/^  (spirvet )?([a-z-]+) .*/\2/p')" "$typed"
        return
    fi
    [[ ${COMP_WORDS[1]} != -* ]] || return 0
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0
    # Bash makes three words of --option=value.
    [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [ "$option" != -o ] || option=--output
    while IFS= read -r line; do
        if [[ $line =~ ^\ \ "$option"\ ([^ ]+)\ +(.*) ]]; then
            _spirvet_value "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" "$typed"
            return
        fi
    done <<<"$help"
    # A command takes files if its usage starts with one.
    if [[ $typed != -* && $help =~ ^usage:\ spirvet\ [a-z]+\ \(?(FILE|BUG) ]]; then
        compopt -o default
    else
        _spirvet_offer "$(sed -nE 's/^  (--[a-z-]+).*/\1/p' <<<"$help")" "$typed"
    fi
}

complete -F _spirvet spirvet
