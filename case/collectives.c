#include "case/collectives.h"

bool is_collective(SpvOp op)
{
    return (op >= SpvOpGroupAll && op <= SpvOpGroupSMax) || is_non_uniform(op);
}

bool is_non_uniform(SpvOp op)
{
    return op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformLogicalXor;
}

bool is_reduction(SpvOp op)
{
    return (op >= SpvOpGroupIAdd && op <= SpvOpGroupSMax) ||
           (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor);
}

bool is_group_copy(SpvOp op)
{
    return op == SpvOpGroupAsyncCopy || op == SpvOpGroupWaitEvents;
}

bool involves_group(SpvOp op)
{
    return op == SpvOpControlBarrier || is_collective(op) || is_group_copy(op);
}

bool is_sub_group_built_in(uint32_t built_in)
{
    return built_in >= SpvBuiltInSubgroupSize && built_in <= SpvBuiltInSubgroupLocalInvocationId;
}

SpvCapability collective_capability(SpvOp op, bool is_clustered)
{
    return !is_non_uniform(op)                       ? SpvCapabilityGroups
           : op == SpvOpGroupNonUniformElect         ? SpvCapabilityGroupNonUniform
           : op <= SpvOpGroupNonUniformAllEqual      ? SpvCapabilityGroupNonUniformVote
           : op <= SpvOpGroupNonUniformBallotFindMSB ? SpvCapabilityGroupNonUniformBallot
           : op <= SpvOpGroupNonUniformShuffleXor    ? SpvCapabilityGroupNonUniformShuffle
           : op <= SpvOpGroupNonUniformShuffleDown   ? SpvCapabilityGroupNonUniformShuffleRelative
           : is_clustered                            ? SpvCapabilityGroupNonUniformClustered
                                                     : SpvCapabilityGroupNonUniformArithmetic;
}

// OpenCL SPIR-V Environment, "OpenCL Extensions".
const char *non_uniform_extension(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityGroupNonUniform:
    case SpvCapabilityGroupNonUniformVote:
        return "cl_khr_subgroup_non_uniform_vote";
    case SpvCapabilityGroupNonUniformArithmetic:
        return "cl_khr_subgroup_non_uniform_arithmetic";
    case SpvCapabilityGroupNonUniformBallot:
        return "cl_khr_subgroup_ballot";
    case SpvCapabilityGroupNonUniformShuffle:
        return "cl_khr_subgroup_shuffle";
    case SpvCapabilityGroupNonUniformShuffleRelative:
        return "cl_khr_subgroup_shuffle_relative";
    case SpvCapabilityGroupNonUniformClustered:
        return "cl_khr_subgroup_clustered_reduce";
    default:
        return NULL;
    }
}
