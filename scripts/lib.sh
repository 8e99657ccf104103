# shellcheck shell=bash
# What the scripts share: where things live, installing packages, building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Outside the checkout, because drivers are large and serve every clone.
drivers_dir=${SPIRVET_DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/spirvet/drivers}
export root drivers_dir

say() {
    printf '%s\n' "$*" >&2
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    else
        sudo "$@"
    fi
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Asks for root only when something is missing.
install_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        say "This script needs apt (Debian or Ubuntu). Elsewhere, install the equivalents of: $*"
        return 1
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    # One broken third-party source must not stop the install.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_build_packages() {
    install_packages gcc g++ libc6-dev cmake make pkgconf spirv-tools spirv-headers ocl-icd-opencl-dev \
        libxxhash-dev libjansson-dev libinih-dev libdw-dev libpcre2-dev libmpfr-dev
    # Later releases moved the library out of spirv-tools.
    pkgconf --exists SPIRV-Tools || install_packages spirv-tools-dev
}

# install_from_conda PREFIX PACKAGE PATTERN: does nothing if a file in PREFIX matches PATTERN.
install_from_conda() {
    ! (cd "$1" && compgen -G "$3") &>/dev/null || return 0
    say "Installing $2 from conda-forge into $1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2
}

# The test starts daemons of its own. Debian starts the system's too, so those that are new here
# are turned off again.
install_slurm() {
    local service new=()
    for service in slurmd slurmctld munge; do
        is_installed "$service" || new+=("$service")
    done
    install_packages slurmd slurmctld munge slurm-client libnss-wrapper iproute2
    for service in "${new[@]}"; do
        as_root invoke-rc.d --quiet "$service" stop
        as_root update-rc.d "$service" disable
    done
}

# together FUNCTION FUNCTION: runs both at once, and fails if either does. It is a pipeline with
# nothing in the pipe, since background jobs would ignore Control-C.
together() {
    { "$1" >&3 3>&- | "$2" 3>&-; } 3>&1
}

# build DIR [CMAKE_OPTION...]
build() {
    local dir=$1
    shift
    cmake -S "$root" -B "$dir" "$@" >/dev/null
    cmake --build "$dir" --parallel "$(nproc)" >"$dir/build.log" 2>&1 || {
        cat "$dir/build.log" >&2
        return 1
    }
}
