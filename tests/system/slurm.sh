#!/usr/bin/env bash
# The job-array script on a private Slurm: one node on loopback, with four pretended GPUs.
#
# The same scenario on real CPU drivers takes minutes, so it runs only when named:
#   SPIRVET_REAL_TARGETS=FILE slurm.sh BUILD_FOLDER on_real_drivers
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

PATH=$PATH:/usr/sbin
require_programs slurmctld slurmd sbatch munged ss
[[ ${chosen_tests[*]} != *on_real_drivers* ]] || require_real_targets
script=$(realpath "$(dirname "$0")/../../fuzzers/farm/spirvet.sbatch")
corpus="shared corpus"

# Below the range that the kernel gives to clients.
free_port() {
    ss -Htan | awk '{ sub(/.*:/, "", $4); print $4 }' | sort -u |
        comm -13 - <(seq "$1" $(($1 + 4999))) | shuf -n 1
}

configure_slurm() {
    cat >slurm.conf <<END
ClusterName=spirvet
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port 20000)
SlurmdPort=$(free_port 25000)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
MailProg=/bin/true
# It signals only a job's process group. linuxproc walks all of /proc, and we may be root.
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=32 Gres=gpu:4
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=farm Nodes=localhost Default=YES
PartitionName=urgent Nodes=localhost PriorityTier=2
END
    echo "Name=gpu File=$PWD/gpu[0-3]" >gres.conf
    # Nothing here uses control groups, but version 2 would still ask systemd for a scope.
    printf '%s\n' CgroupPlugin=cgroup/v1 "CgroupMountpoint=$PWD/cgroup" >cgroup.conf
    # Slurm hands out only a GPU whose file is a device.
    local gpu
    for gpu in gpu{0..3}; do
        ln -s /dev/null "$gpu"
    done
    mkdir state spool cgroup
}

# Slurm listens on every address, or else on that of the host's name. So the name is localhost.
start_daemon() {
    LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTNAME=localhost "$1" -D >"$1.log" 2>&1 &
    daemons+=($!)
}

node_is_idle() {
    [ "$(sinfo -ho %T 2>/dev/null)" = idle ]
}

no_jobs_left() {
    [ -z "$(squeue -h)" ]
}

stop_slurm() {
    [ "$1" -eq 0 ] || tail -n 15 "$folder"/{slurm/,spirvet-}*.log >&2 || true
    (scancel --me && wait_until no_jobs_left) || true
    kill "${daemons[@]}" || true
    wait
    clean_up "$folder"
}

start_slurm() {
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}" \
        SPIRVET_SHARDS CUDA_VISIBLE_DEVICES
    export SLURM_CONF=$PWD/slurm/slurm.conf SPIRVET=$build/spirvet TMPDIR="$PWD/node local"
    mkdir slurm "$TMPDIR"
    cd slurm
    configure_slurm
    mungekey --create --keyfile="$PWD/key"
    # Forced, because it wants a socket that every user can reach, and this folder is private.
    munged --foreground --force --origin=127.0.0.1 --key-file="$PWD/key" --seed-file="$PWD/seed" \
        --socket="$PWD/munge.socket" --pid-file="$PWD/munged.pid" >munged.log 2>&1 &
    daemons=($!)
    trap 'stop_slurm $?' EXIT
    wait_until test -S munge.socket
    start_daemon slurmctld
    start_daemon slurmd
    cd ..
    wait_until node_is_idle
    ss -Hltnp | grep -E "pid=(${daemons[1]}|${daemons[2]})," >listeners
    expect_equal "$(awk '{ sub(/:[0-9]+$/, "", $4); print $4 }' listeners | xargs)" \
        "127.0.0.1 127.0.0.1"
}

# job_field TASK NAME
job_field() {
    scontrol show job "$1" | grep -oP "(^| )$2=\K\S+"
}

is_in_state() {
    [ "$(job_field "$1" JobState)" = "$2" ]
}

# A requeued job would wait for two minutes. Slurm refuses a start in the second of its end.
hasten() {
    wait_until is_in_state "$1" PENDING
    scontrol update JobId="$1" StartTime=now+2
}

# The script and spirvet.
task_processes() {
    scontrol listpids "$(job_field "$1" JobId)" | awk 'NR > 1 && $1 > 1 { print $1 }'
}

# The script too, so that nothing cleans up.
kill_task() {
    task_processes "$1" | xargs kill -KILL
    wait_until is_in_state "$1" FAILED
}

# As Slurm does where it tracks jobs by control group: the workers get the signal too.
terminate_task() {
    local processes
    processes=$(task_processes "$1" | paste -sd,)
    # A worker may have ended since.
    { pgrep --parent "$processes" | sort -rn && tr , '\n' <<<"$processes"; } |
        xargs kill -TERM 2>/dev/null || true
    wait_until is_in_state "$1" COMPLETED
}

runs() {
    jq -sc "group_by(.run) | map(max_by(.revision)) | $1" "$corpus"/runs/*.json
}

runs_have_cases() {
    [ "$(runs 'map(select(all(.targets[]; .cases > 0))) | length' 2>/dev/null)" = "$1" ]
}

has_findings() {
    compgen -G "$corpus/findings/*.spvasm" >/dev/null
}

# disturb_array SECONDS ARGUMENT_OF_SBATCH...: task 0 is left alone, 1 is requeued, 2 is killed and
# 3 gets the warning of its time limit. They fuzz for at least SECONDS before that and after, and
# then all are stopped.
disturb_array() {
    local array task
    array=$(sbatch --parsable --array=0-3 --cpus-per-task=1 "${@:2}" --corpus "$corpus")
    sleep "$1"
    wait_until runs_have_cases 4
    wait_until has_findings
    sha256sum "$corpus"/findings/*.spvasm >stored

    scontrol requeue "${array}_1"
    scancel --batch --signal=USR1 "${array}_3"
    kill_task "${array}_2"
    touch "$TMPDIR/spirvet-$UID-${array}_2/left-over"
    scontrol requeue "${array}_2"
    for task in 1 2 3; do
        hasten "${array}_$task"
    done
    sleep "$1"
    wait_until runs_have_cases 7
    expect_equal "$(find "$TMPDIR" -name left-over 2>/dev/null)" ""

    terminate_task "${array}_0"
    scancel "$array"
    wait_until no_jobs_left
    for task in 0 1 2 3; do
        echo "$(job_field "${array}_$task" JobState) $(job_field "${array}_$task" Restarts)"
    done >states
    expect_equal "$(xargs <states)" "COMPLETED 0 CANCELLED 1 CANCELLED 1 CANCELLED 1"
    expect_equal "$(ls -A "$TMPDIR")" ""
}

expect_nothing_lost() {
    sha256sum --quiet --check stored
    expect_equal "$(runs 'map(.targets[0] | select(.ended | not) | .shard.index)')" "[2]"
    spirvet 0 report --corpus "$corpus" --json
    expect_equal "$(cat err)" ""
    expect_json '.nodes | map([.shard.index, .shard.count, .health]) | unique' \
        '[[0,4,"ended"],[1,4,"ended"],[2,4,"ended"],[3,4,"ended"]]'
    local cases
    cases=$(runs '[.[].targets[].cases] | add')
    expect_json '[.targets, .nodes] | map(map(.cases) | add)' "[$cases,$cases]"
    # What a task says it has found is stored, minimised or not. Minimising changes a title's end.
    sed -nE 's/: found: (\S+ \S+).*/: \1/p' spirvet-*.log | sort -u >announced
    [ -s announced ] || fail "no task logged a finding"
    jq -r '.findings[] | .target + ": " + (.title | split(" ")[:2] | join(" "))' out | sort -u >reported
    expect_equal "$(comm -23 announced reported)" ""
    # A worker that was signalled with its task is no crash of a driver.
    expect_json '[.findings[], .flaky[] | tostring | select(test("SIGTERM|SIGKILL"))]' "[]"
}

test_an_array_survives_requeues_and_a_kill() {
    add_target faulty GPUS=4 FAULTS=segfault+half
    # Too narrow for the other's cases, so it builds nothing but its own seeds and the control case.
    add_target sound GPUS=4 ADDRESS_BITS=32 FAULTS=slow SLOW_MS=20
    cat >>targets.ini <<'END'
launcher = sh -c 'TEST_DRIVER_JOURNAL=start-$SLURM_ARRAY_TASK_ID-${SLURM_RESTART_COUNT:-0}-on-$SLURM_JOB_GPUS exec "$0" "$@"'
END
    start_slurm
    disturb_array 0 "$script" --batch 1
    expect_nothing_lost
    expect_json '.targets | map(.name)' '["faulty","sound"]'
    expect_json '.findings | map([.target, .outcome]) | unique' '[["faulty","crash"]]'

    local starts=(start-*) start
    expect_equal "${starts[*]%-on-*}" \
        "start-0-0 start-1-0 start-1-1 start-2-0 start-2-1 start-3-0 start-3-1"
    expect_equal "$(printf '%s\n' start-?-0-on-* | sed 's/.*-//' | sort | xargs)" "0 1 2 3"
    for start in "${starts[@]}"; do
        # Device 0 is the CPU.
        expect_equal "$(awk '$2 == "run" { print $3 - 1 }' "$start" | sort -u)" "${start##*-}"
    done

    # The control case is what a campaign far from these seeds builds too.
    spirvet 0 fuzz --target sound.0 --seed 1000000000 --cases 1
    awk '$2 == "build" { print $3 }' start--0-on- >control
    awk '$2 == "build" { print $3 }' "${starts[@]}" | grep -vFf control >modules
    # A case may build its module twice, and now and then two seeds make the same one.
    awk '$2 == "build" && !seen[FILENAME, $3]++ { print $3 }' "${starts[@]}" | grep -vFf control |
        sort | uniq -d >repeated
    [ $((30 * $(wc -l <repeated))) -lt "$(wc -l <modules)" ] || fail "repeated: $(cat repeated)"
    local counted
    counted=$(runs '[.[].targets[] | select(.name == "sound") | .cases] | add')
    [ "$counted" -le "$(wc -l <modules)" ] || fail "$counted cases are more than were built"
    CUDA_VISIBLE_DEVICES='' expect_findings_replay "$corpus"
}

# expect_end TASK STATE STATUS TEXT
expect_end() {
    wait_until is_in_state "$1" "$2"
    expect_equal "$(job_field "$1" ExitCode)" "$3:0"
    expect_text "spirvet-$1.log" "$4"
}

test_a_job_fails_only_if_it_could_not_test() {
    add_target faulty GPUS=4 FAULTS=segfault+half
    add_target cpu
    add_target unconfined GPUS=4
    echo "launcher = env -u CUDA_VISIBLE_DEVICES" >>targets.ini
    start_slurm
    local found sick open stepped
    found=$(SPIRVET_SHARDS=8 sbatch --parsable --array=5 --cpus-per-task=1 "$script" \
        --target faulty --cases 10)
    sick=$(sbatch --parsable "$script" --target cpu --cases 1)
    open=$(sbatch --parsable "$script" --target unconfined --cases 1)
    stepped=$(sbatch --parsable --array=2-6:4%1 --gres=none --cpus-per-task=3 "$script" \
        --target cpu --cases 1)
    expect_end "${found}_5" COMPLETED 0 "Build crashes"
    expect_end "${sick}_0" FAILED 125 "the driver shows no GPU"
    expect_end "${open}_0" FAILED 2 "shows 4 GPUs, but this task was given 1"
    expect_end "${stepped}_6" COMPLETED 0 "with 3 jobs"
    spirvet 0 report --json
    expect_json '.nodes | map([.name, .shard.index, .shard.count, .health]) | sort' \
        '[["cpu",0,1,"unhealthy"],["cpu",2,7,"ended"],["cpu",6,7,"ended"],["faulty",5,8,"ended"]]'
}

test_a_preempted_task_resumes() {
    add_target sound GPUS=4 FAULTS=slow
    start_slurm
    local task
    task=$(sbatch --parsable --cpus-per-task=1 "$script" --batch 1 --corpus "$corpus")_0
    wait_until journal_has 3 run
    sbatch --quiet --partition=urgent --gres=gpu:4 --wrap=true
    hasten "$task"
    wait_until grep -q "resuming at seed" "spirvet-$task.log"
    expect_text "spirvet-$task.log" "DUE TO PREEMPTION" \
        "resuming at seed $(runs '.[].targets[] | select(.ended) | .shard.next_seed | tonumber')"
}

test_a_task_that_may_not_be_requeued_ends_well_at_its_time_limit() {
    add_target sound GPUS=4 FAULTS=slow
    start_slurm
    local task
    task=$(sbatch --parsable --no-requeue --cpus-per-task=1 "$script" --batch 1)_0
    wait_until journal_has 10 build
    scancel --batch --signal=USR1 "$task"
    wait_until no_jobs_left
    expect_equal "$(job_field "$task" JobState)" COMPLETED
}

test_only_the_stack_limit_follows_a_task_from_the_login_node() {
    add_target sound GPUS=4
    cat >>targets.ini <<'END'
launcher = bash -c 'echo $(ulimit -St) $(ulimit -Ss) >limits && exec "$0" "$@"'
END
    start_slurm
    local task
    task=$(ulimit -St 3600 -Ss 7000 && sbatch --parsable "$script" --cases 1)_0
    wait_until is_in_state "$task" COMPLETED
    expect_equal "$(cat limits)" "$(ulimit -St) 7000"
}

on_real_drivers() {
    use_real_targets
    start_slurm
    disturb_array 80 --gres=none "$script"
    expect_nothing_lost
    echo "$(wc -l <stored) case files were stored before the requeues and the kill. The runs:"
    runs '.[].targets[] | [.shard.index, .started, .name, .cases, .shard.next_seed, .ended]' | sort
    grep "resuming at seed" spirvet-*.log
    "$build/spirvet" report --corpus "$corpus"
    expect_findings_replay "$corpus"
}

run_tests
