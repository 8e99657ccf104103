set(spirv_sources
    own.spvasm64)
