# shellcheck shell=bash
# The default targets of scripts/drivers: OpenCL drivers that take SPIR-V and compute on the CPU.

# add_conda_target NAME PACKAGE
add_conda_target() {
    local prefix=${drivers_dir:?}/conda-$1
    install_from_conda "$prefix" "$2" 'etc/OpenCL/vendors/*.icd'
    add_target "$1" "icd = $(cat "$prefix"/etc/OpenCL/vendors/*.icd)"
}

# add_system_target NAME PACKAGE LINE...
add_system_target() {
    local name=$1 package=$2
    shift 2
    install_packages "$package" || true
    if [ -r "/etc/OpenCL/vendors/$name.icd" ]; then
        add_target "$name" "icd = $(cat "/etc/OpenCL/vendors/$name.icd")" "$@"
    else
        say "Leaving out $name: this system's $package does not have it."
    fi
}

# add_unpacked_target NAME SUITE LINE...
add_unpacked_target() {
    local name=$1 tree=$drivers_dir/$2 launcher libraries part
    "${root:?}/scripts/unpack-debian" "$2" "$tree" pocl-opencl-icd
    shift 2
    install_packages bubblewrap
    if bwrap --dev-bind / / --ro-bind "$tree/usr" /usr /usr/bin/dash -c : 2>"${work:?}/log"; then
        launcher="bwrap --dev-bind / /"
        # Not all of /usr, which would hide an installed worker.
        for part in usr/bin usr/lib usr/share usr/include etc; do
            launcher+=" --ro-bind \"$tree/$part\" /$part"
        done
    elif [ "$name" = rusticl ]; then
        say "bwrap is not allowed here, so rusticl runs through its own dynamic loader."
        # rusticl has /usr/lib/clc built in.
        install_packages libclc-15
        # It looks for clang's headers in ../lib/clang, from the folder of clang's library.
        ln -sfn . "$tree/usr/lib/lib"
        libraries=$tree/usr/lib/$(gcc -print-multiarch)
        launcher="\"$(compgen -G "$libraries/ld-linux*")\" --library-path \"$libraries\""
    else
        say "Leaving out $name: it needs bwrap, which is not allowed here ($(cat "$work/log"))."
        return
    fi
    add_target "$name" "icd = $(cat "$tree/etc/OpenCL/vendors/$name.icd")" \
        "launcher = $launcher" "$@"
}

add_cpu_targets() {
    local rusticl_settings=("env = RUSTICL_ENABLE=llvmpipe" "env = RUSTICL_FEATURES=fp16,fp64")
    # Debian 12's own PoCL and rusticl take no SPIR-V, so it gets Debian 13's.
    local suite=
    # shellcheck source=/dev/null
    [ "$(. /etc/os-release && echo "${VERSION_CODENAME:-}")" != bookworm ] || suite=trixie

    if ${has_conda:?}; then
        add_conda_target pocl pocl-cpu
    elif [ -n "$suite" ]; then
        add_unpacked_target pocl "$suite"
    else
        add_system_target pocl pocl-opencl-icd
    fi
    ! ${wants_intel:?} || add_conda_target intel intel-opencl-rt
    ! ${wants_newest_mesa:?} || suite=sid
    if [ -n "$suite" ]; then
        add_unpacked_target rusticl "$suite" "${rusticl_settings[@]}"
    else
        add_system_target rusticl mesa-opencl-icd "${rusticl_settings[@]}"
    fi
}
