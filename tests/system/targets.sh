#!/usr/bin/env bash
# Finding devices, through a targets file or the ICD loader's folder.
set -euo pipefail
# shellcheck source=tests/system/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_device_is_described() {
    add_target small VENDOR=Acme "NAME=Acme 9000" ADDRESS_BITS=32 FP16=0 PARAMETER_BYTES=256 \
        "IL=SPIR-V_1.0 SPIR-V_1.2"
    spirvet 0 targets --json
    expect_json '.targets[] | [.name, .usable, .vendor, .device, .library]' \
        "[\"small\",true,\"Acme\",\"Acme 9000\",\"$driver\"]"
    expect_json '.targets[] | [.il_versions, .address_bits, .fp16, .fp64, .max_parameter_size]' \
        '[["1.0","1.2"],32,false,true,256]'
}

test_the_file_takes_comments_quotes_and_a_launcher() {
    cat >"my launcher" <<'END'
echo "$2" >launched
export TEST_DRIVER_VENDOR="$1"
shift
exec "$@"
END
    cat >list.ini <<END
# A comment.
; Another.

[first]   ; after a section
icd = $driver     ; after a value
    env = TEST_DRIVER_NAME="Two Words"
    env = TEST_DRIVER_FP64=0
launcher = sh "my launcher" 'From Launcher'
[second]
icd = "$driver"
END
    spirvet 0 targets --targets list.ini --json
    expect_json '.targets | map([.name, .vendor, .device, .fp64])' \
        '[["first","From Launcher","Two Words",false],["second","Test Vendor","Test Device",true]]'
    expect_equal "$(cat launched)" "$build/spirvet-worker"
}

test_variables_pass_a_launcher_that_drops_them() {
    add_target remote FAULTS=build-failure
    echo "launcher = env -u TEST_DRIVER_FAULTS" >>targets.ini
    spirvet 1 replay --json "$trivial"
    expect_json '.results[].outcome' build-failure
}

test_device_picks_one_of_several() {
    add_target both DEVICES=2
    add_target last DEVICES=2
    echo "device = 1" >>targets.ini
    add_target beyond DEVICES=2
    echo "device = 2" >>targets.ini
    spirvet 0 targets --json
    expect_json '.targets | map([.name, .usable])' \
        '[["both.0",true],["both.1",true],["last",true],["beyond",false]]'
    expect_json_text '.targets[3].reason' "there is no device 2"
    spirvet 0 replay --target both --target last "$trivial"
    expect_equal "$(journal run | cut -d' ' -f3 | xargs)" "0 1 1"
}

test_target_picks_some_and_starts_no_others() {
    add_target pair DEVICES=2
    add_target pair-broken FAULTS=segfault@clIcdGetPlatformIDsKHR
    add_target single
    spirvet 0 replay --json --target single --target pair.1 "$trivial"
    expect_json '.results | map(.target)' '["pair.1","single"]'
    expect_equal "$(journal fault)" ""
    spirvet 2 replay --target nope "$trivial"
    expect_text err "there is no target 'nope'" "pair, pair-broken, single"
}

test_two_builds_without_a_build_id_differ() {
    objcopy --remove-section .note.gnu.build-id --dump-section .eh_frame_hdr=table "$driver" old.so
    { head -c -8 table && printf '\377%.0s' {1..8}; } >moved
    objcopy --update-section .eh_frame_hdr=moved old.so new.so
    cp old.so copy.so
    local name
    for name in old new copy; do
        driver=$PWD/$name.so add_target $name
    done
    spirvet 0 targets --json
    expect_json '.targets | map(.driver_id) | [.[0] == .[1], .[0] == .[2]]' '[false,true]'
}

test_gpus_keeps_only_gpus_under_a_steady_name() {
    add_target mixed DEVICES=1 GPUS=4
    add_target cpu
    add_target picked DEVICES=1 GPUS=4
    echo "device = 0" >>targets.ini
    local gpu ids=()
    for gpu in 0 3; do
        CUDA_VISIBLE_DEVICES=$gpu spirvet 0 targets --gpus 1 --json
        expect_json '.targets | map([.name, .gpu, .reason])' \
            '[["mixed",true,null],["cpu",null,"the driver shows no GPU"],["picked",null,"device 0 is not a GPU"]]'
        ids+=("$(jq -r '.targets[0].driver_id' out)")
    done
    expect_equal "${ids[0]}" "${ids[1]}"
    CUDA_VISIBLE_DEVICES=1,3 spirvet 0 targets --gpus 2 --target mixed --json
    expect_json '.targets | map(.name)' '["mixed.0","mixed.1"]'
    CUDA_VISIBLE_DEVICES='' spirvet 125 targets --gpus 1
}

test_gpus_refuses_a_task_that_is_not_confined() {
    export CUDA_VISIBLE_DEVICES=0,1
    add_target confined GPUS=1
    add_target open GPUS=2
    echo "device = 1" >>targets.ini
    spirvet 2 targets --gpus 1
    expect_text err "open shows 2 GPUs, but this task was given 1"
    spirvet 0 targets --gpus 1 --target confined
}

test_gpus_are_counted_for_each_driver() {
    cp "$driver" libsecond.so
    echo "$driver" >vendors/first.icd
    echo "$PWD/libsecond.so" >vendors/second.icd
    echo "[all]" >all.ini
    CUDA_VISIBLE_DEVICES=0 TEST_DRIVER_GPUS=1 spirvet 0 targets --targets all.ini --gpus 1 --json
    expect_json '.targets | map([.name, .gpu])' '[["all.0",true],["all.1",true]]'
}

# expect_bad_file CONTENTS MESSAGE
expect_bad_file() {
    printf '%b' "$1" >bad.ini
    spirvet 2 targets --targets bad.ini
    expect_text err "$2"
}

test_errors_name_their_line() {
    expect_bad_file '[a]\n\n; comment\nicb = x\n' "bad.ini:4: unknown key 'icb'"
    expect_bad_file 'icd = x\n' "bad.ini:1: 'icd' must follow a target's [NAME]"
    expect_bad_file '[a]\n[b]\n[a]\n' "bad.ini:3: there is a target [a] already"
    expect_bad_file '[a]\nicd = x\nicd = y\n' "bad.ini:3: [a] has 'icd' twice"
    expect_bad_file '[a]\ndevice = -1\n' "bad.ini:2: 'device' takes a number"
    expect_bad_file '[a]\nenv = NAME\n' "bad.ini:2: expected env = NAME=VALUE"
    expect_bad_file '[a]\nlauncher = sh "x\n' 'bad.ini:2: a " quote is not closed'
    expect_bad_file '[a]\nwords\n' "bad.ini:2: expected [NAME] or KEY = VALUE"
    expect_bad_file '[a\n' "bad.ini:1: expected [NAME]"
    expect_bad_file '; nothing\n' "it names no target"
}

test_installed_drivers_are_found() {
    echo "$driver" >vendors/acme.icd
    TEST_DRIVER_DEVICES=2 spirvet 0 replay --json "$trivial"
    expect_json '.results | map(.target + " " + .outcome)' '["acme.0 pass","acme.1 pass"]'
}

test_a_driver_that_crashes_at_start_up_spoils_no_other() {
    cp "$driver" libbroken.so
    echo "$PWD/libbroken.so" >vendors/broken.icd
    echo "$driver" >vendors/good.icd
    export TEST_DRIVER_FAULTS=segfault@clIcdGetPlatformIDsKHR+library=libbroken.so
    spirvet 0 targets --json
    expect_json '.targets | map([.name, .usable])' '[["broken",false],["good",true]]'
    expect_json_text '.targets[0].reason' "ended at its start with SIGSEGV"
    spirvet 0 fuzz --seed 1 --cases 5
    expect_text err "cannot use broken"
    spirvet 0 report --json
    expect_json '.targets | map([.name, .cases])' '[["good",5]]'
}

# expect_advice REASON
expect_advice() {
    spirvet 125 targets
    expect_text out "$1"
    expect_text err "nothing was tested" scripts/drivers
    spirvet 125 fuzz --cases 1
    expect_text err "$1" scripts/drivers
    spirvet 125 minimize "$trivial" -o small.spvasm
    expect_text err "$1" scripts/drivers
    spirvet 125 replay "$trivial"
    expect_text out "$1" "the case is legal and defined" 0x0000002a
    expect_text err scripts/drivers
}

test_no_usable_device_gets_advice() {
    expect_advice "finds no platform"
    only_target empty DEVICES=0
    expect_advice "the platform Test Platform has no device"
    only_target old IL=
    expect_advice "the device takes no SPIR-V"
    only_target broken FAULTS=assert@clIcdGetPlatformIDsKHR
    expect_advice is_planted
    printf '[missing]\nicd = ./missing.so\n' >targets.ini
    expect_advice "cannot load ./missing.so"
    printf '[unlaunched]\nlauncher = ./no-launcher\n' >targets.ini
    expect_advice "cannot run ./no-launcher"
}

# expect_unusable SETTING REASON
expect_unusable() {
    only_target odd "$1"
    spirvet 125 fuzz --cases 1
    expect_text err "cannot use odd: $2"
}

test_a_device_that_spirvet_cannot_judge_is_left_out() {
    expect_unusable AVAILABLE=0 "the device is not available"
    expect_unusable COMPILER=0 "the device has no compiler"
    expect_unusable LITTLE_ENDIAN=0 "the device is big-endian"
    expect_unusable CUSTOM=1 "it is a custom device"
    expect_unusable VERSION=1.1 "the device does not claim OpenCL 1.2"
    expect_unusable VERSION= "the device does not claim OpenCL 1.2"
    expect_unusable ADDRESS_BITS=0 "the device's addresses have neither 32 bits nor 64"
    expect_unusable UNANSWERED=0x100d "the device does not answer CL_DEVICE_ADDRESS_BITS"
    expect_unusable UNANSWERED=0x1026 "the device does not answer CL_DEVICE_ENDIAN_LITTLE"
}

test_a_device_needs_no_name_and_no_extensions() {
    add_target nameless NAME=
    add_target silent UNANSWERED=0x102b
    add_target plain UNANSWERED=0x1030
    spirvet 0 replay --json "$trivial"
    expect_json '.results | map(.outcome)' '["pass","pass","pass"]'
}

test_before_opencl_2_1_spirv_needs_the_extension() {
    add_target extended VERSION=1.2
    add_target plain VERSION=2.0 EXTENSIONS=
    spirvet 0 replay --json "$trivial"
    expect_json '.results | map([.outcome, .reason])[1]' '["skip","the device takes no SPIR-V"]'
    expect_json '.results[0].outcome' pass
}

test_one_driver_may_have_several_platforms() {
    add_target one-empty PLATFORMS=2
    add_target both PLATFORMS=2 DEVICES=2
    spirvet 0 replay --json "$trivial"
    expect_json '.results | map(.target)' '["one-empty","both.0","both.1"]'
    expect_equal "$(journal run | cut -d' ' -f3 | xargs)" "0 1 0"
}

test_icd_files_in_subfolders_are_no_drivers() {
    mkdir vendors/disabled
    echo "$driver" >vendors/acme.icd
    echo libold.so >vendors/disabled/old.icd
    spirvet 0 targets --json
    expect_json '.targets | map(.name)' '["acme"]'
}

test_one_vendor_beside_named_libraries() {
    cp "$driver" libfirst.so
    cp "$driver" libsecond.so
    echo "$driver" | tee here.icd >vendors/acme.icd
    export OCL_ICD_FILENAMES=$PWD/libfirst.so OPENCL_VENDOR_PATH=$PWD/vendors
    local vendor names
    while read -r vendor names; do
        OCL_ICD_VENDORS=$vendor spirvet 0 targets --json
        expect_json '[.targets[] | select(.usable) | .name] | join(" ")' "$names"
        expect_json '.targets | all(.usable)' true
    done <<END
$PWD/here.icd libfirst here
here.icd libfirst here
acme.icd libfirst acme
$PWD/libsecond.so libfirst libsecond
/dev/null libfirst
END
}

test_a_blank_icd_file_names_no_driver() {
    echo "$driver" >vendors/acme.icd
    echo >vendors/blank.icd
    spirvet 0 targets --json
    expect_json '.targets | map(.name)' '["acme"]'
}

test_another_device_in_its_place_is_not_taken_for_the_target() {
    cat >swap <<'END'
[ ! -e listed ] || export TEST_DRIVER_NAME=Other TEST_DRIVER_FAULTS=segfault
touch listed
exec "$@"
END
    add_target first
    echo "launcher = sh swap" >>targets.ini
    spirvet 125 replay "$trivial"
    expect_text out "the device or its driver has changed"
}

campaign_pauses() {
    spirvet 125 fuzz --seed 1 --jobs 1 --time "$1s"
    grep -q "paused as unhealthy" err
}

test_a_device_that_cannot_be_opened_tests_nothing() {
    add_target busy FAULTS=error@clCreateContext
    with_enough_time 1 campaign_pauses
    expect_text err clCreateContext
}

run_tests
