#!/usr/bin/env bash
# A Slurm job array: each task fuzzes a shard of the seeds on its own GPU. See docs/farm.md.
#
#   usage: sbatch --array=0-15 [SBATCH_OPTION...] spirvet.sbatch [FUZZ_OPTION...]
#
#   SPIRVET         the program (default: spirvet on the PATH)
#   SPIRVET_SHARDS  the number of shards (default: the array's highest index plus one)
#
#SBATCH --job-name=spirvet
#SBATCH --array=0
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --propagate=STACK
#SBATCH --output=spirvet-%A_%a.log
#SBATCH --open-mode=append
set -euo pipefail

# Not SLURM_JOB_ID: for one of the tasks, that means the whole array.
task=${SLURM_ARRAY_JOB_ID:?submit this script with sbatch}_$SLURM_ARRAY_TASK_ID
# The index is the shard, so any range, step or list works. Seeds are too many to miss the gaps.
shard=$SLURM_ARRAY_TASK_ID/${SPIRVET_SHARDS:-$((SLURM_ARRAY_TASK_MAX + 1))}
options=(--shard "$shard" --jobs "$SLURM_CPUS_PER_TASK")
IFS=, read -ra gpus <<<"${SLURM_JOB_GPUS:-}"
[ ${#gpus[@]} -eq 0 ] || options+=(--gpus ${#gpus[@]})
echo "$(date -u +%FT%TZ) task $task on $SLURMD_NODENAME, shard $shard, GPUs ${SLURM_JOB_GPUS:-none}"

# Named after the task, so that its next start removes what a kill -9 left.
scratch=${TMPDIR:-/tmp}/spirvet-$UID-$task
rm -rf "$scratch"
mkdir -m 700 "$scratch"
trap 'rm -rf "$scratch"' EXIT
# The cache too: in a shared home, nodes with different drivers would write over each other.
export TMPDIR=$scratch XDG_CACHE_HOME=$scratch
ulimit -c 0

# In the background, because a trap waits for a command in the foreground to end.
"${SPIRVET:-spirvet}" fuzz "${options[@]}" "$@" &
fuzzer=$!
is_out_of_time=false is_stopped=false
trap 'is_out_of_time=true; kill "$fuzzer" 2>/dev/null || true' USR1
trap 'is_stopped=true; kill "$fuzzer" 2>/dev/null || true' TERM INT HUP
while kill -0 "$fuzzer" 2>/dev/null; do
    wait "$fuzzer" || true
done
status=0
wait "$fuzzer" || status=$?

# Findings (1) are no failure of the job, and neither is a stop while spirvet starts (143).
[[ $status =~ ^(0|1|143)$ ]] || exit "$status"
# Slurm requeues after pre-emption and node failure, but not at the time limit.
if $is_out_of_time && ! $is_stopped && [[ $(scontrol show job "$task") != *" Requeue=0 "* ]]; then
    rm -rf "$scratch"
    scontrol requeue "$task"
fi
