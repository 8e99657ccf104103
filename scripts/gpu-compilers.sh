# shellcheck shell=bash
# The targets of scripts/drivers --gpu-compilers. All run from one tree of Debian sid, under that
# tree's own dynamic loader, which needs no privileges.

gpu_tree=${drivers_dir:?}/sid-gpu
gpu_libraries=$gpu_tree/usr/lib/$(gcc -print-multiarch)

unpack_gpu_compilers() {
    local packages=(mesa-vulkan-drivers libvulkan1 mesa-drm-shim llvm-@ llvm-spirv-@ spirv-tools)
    [ "$(dpkg --print-architecture)" != amd64 ] || packages+=(intel-opencl-icd intel-ocloc)
    "${root:?}/scripts/unpack-debian" sid "$gpu_tree" "${packages[@]}"
    # Copies, so that the targets outlive this checkout.
    install "$root"/build/libspirvet-{libclc-path,shim-gaps}.so "$gpu_libraries"
    # rusticl looks for OpenCL C's headers at a path relative to libclang.
    mkdir -p "$gpu_tree/usr/lib/lib"
    ln -sfnT ../clang "$gpu_tree/usr/lib/lib/clang"
}

# versioned NAME: the quoted path of the tree's program NAME-VERSION.
versioned() {
    local found=("$gpu_tree/usr/bin/$1"-[0-9]*)
    quoted "${found[0]}"
}

# tree_loader [LIBRARY...]: the words that run a program of the tree. Unlike LD_PRELOAD, --preload
# reaches no program of the host.
tree_loader() {
    local loaders=("$gpu_libraries"/ld-linux*)
    echo "$(quoted "${loaders[0]}") --library-path $(quoted "$gpu_libraries")${1:+ --preload \"$*\"}"
}

# add_rusticl_target NAME PRELOADS LINE...
add_rusticl_target() {
    add_target "$1" "icd = $gpu_libraries/libRusticlOpenCL.so.1" \
        "launcher = $(tree_loader libspirvet-libclc-path.so ${2:+"$2"})" \
        "env = SPIRVET_LIBCLC=$gpu_tree/usr/lib/clc" "${@:3}"
}

# add_shim_target NAME PRELOADS VARIABLE=VALUE...
add_shim_target() {
    local settings=("${@:3}")
    add_rusticl_target "$1" "$2" "${settings[@]/#/env = }" "results = none"
}

# No type is forced on with RUSTICL_FEATURES: a driver that lacks doubles crashes on them.
add_mesa_targets() {
    add_rusticl_target zink "" "env = RUSTICL_ENABLE=llvmpipe" "env = GALLIUM_DRIVER=zink" \
        "env = LIBGL_ALWAYS_SOFTWARE=1" \
        "env = VK_DRIVER_FILES=$gpu_tree/usr/share/vulkan/icd.d/lvp_icd.json" \
        "env = VK_LOADER_LAYERS_DISABLE=~all~"
    local radeonsi=(libamdgpu_noop_drm_shim.so RUSTICL_ENABLE=radeonsi AMDGPU_GPU_ID=navi31)
    add_shim_target radeonsi-aco "${radeonsi[@]}"
    add_shim_target radeonsi-llvm "${radeonsi[@]}" AMD_DEBUG=usellvm
    # nouveau reports OpenCL 1.2, which cannot set a specialization constant.
    add_shim_target nouveau libnouveau_noop_drm_shim.so \
        RUSTICL_ENABLE=nouveau NOUVEAU_CHIPSET=162 NOUVEAU_USE_ZINK=0 RUSTICL_CL_VERSION=3.0
    add_shim_target freedreno "libspirvet-shim-gaps.so libfreedreno_noop_drm_shim.so" \
        RUSTICL_ENABLE=freedreno FD_GPU_ID=750
    add_shim_target asahi "libspirvet-shim-gaps.so libasahi_noop_drm_shim.so" RUSTICL_ENABLE=asahi
}

add_intel_targets() {
    # Intel's own debugging keys: a Meteor Lake whose commands go nowhere, and no kernel cache.
    local keys=(NEOReadDebugKeys=1 SetCommandStreamReceiver=5 UseAubStream=0 NEO_CACHE_PERSISTENT=0
        EnableLEO=0 ProductFamilyOverride=mtl HardwareInfoOverride=2x4x16)
    add_target intel-gpu "icd = $gpu_libraries/intel-opencl/libigdrcl.so" \
        "launcher = $(tree_loader)" "${keys[@]/#/env = }" "results = none"
    add_target ocloc "launcher = $(tree_loader)" \
        "compile = $(versioned ocloc) compile -spirv_input -device bmg -file {input}"
}

add_llvm_targets() {
    local translator
    translator=$(versioned llvm-spirv)
    add_target llvm-spirv "launcher = $(tree_loader)" \
        "compile = $translator -r --spirv-target-env=CL2.0 {input} -o {output}"
    # OpenCL C's built-in functions cannot say all that SPIR-V does, such as an atomic's scope.
    local to_llvm=("launcher = $(tree_loader)" "specialization = frozen"
        "transform = $translator -r --spirv-target-env=SPV-IR {input} -o {output}")
    # Both writers refuse a module that needs an extension which they were not allowed. These are
    # those that spirvet knows; with all allowed, they would write what the reference cannot run.
    local allow=--spirv-ext=+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_linkonce_odr
    allow+=,+SPV_KHR_expect_assume,+SPV_KHR_bit_instructions
    add_target round-trip "${to_llvm[@]}" "transform = $translator $allow {input} -o {output}"
    add_target llc "${to_llvm[@]}" "address-bits = 64" \
        "transform = $(versioned llc) -O0 -mtriple=spirv64 $allow -filetype=obj {input} -o {output}"
}

# The validator is one program with no launcher, so sid's needs a script around it.
wrap_sid_validator() {
    local loaders=("$gpu_libraries"/ld-linux*)
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
        "${loaders[0]}" "$gpu_libraries" "$gpu_tree/usr/bin/spirv-val" >"$gpu_tree/spirv-val"
    chmod +x "$gpu_tree/spirv-val"
}

add_spirv_tools_targets() {
    local folder=$drivers_dir/conda-spirv-tools/bin launcher=()
    if ${has_conda:?}; then
        install_from_conda "${folder%/bin}" spirv-tools bin/spirv-val
        set_validator "$folder/spirv-val"
    else
        folder=$gpu_tree/usr/bin
        launcher=("launcher = $(tree_loader)")
        wrap_sid_validator
        set_validator "$gpu_tree/spirv-val"
    fi
    add_target spirv-opt "${launcher[@]}" "transform = $(quoted "$folder/spirv-opt") -O {input} -o {output}"
    add_target spirv-link "${launcher[@]}" "transform = $(quoted "$folder/spirv-link") {input} -o {output}"
}

add_gpu_targets() {
    unpack_gpu_compilers
    # First, so that its validator judges the trial of every other target.
    add_spirv_tools_targets
    add_llvm_targets
    add_mesa_targets
    add_intel_targets
}
