# Writes a legal case that is `n` long in one `dimension`, and small in all others.
#
#   usage: awk -v dimension=NAME -v n=COUNT -f grow.awk

# Prints `format` n times, with each @ as a count from 1 and each # as one less.
function repeat(format,    parts, count, i, p, at) {
    count = split(format, parts, /[@#]/)
    for (i = 1; i <= n; i++) {
        at = 0
        for (p = 1; p < count; p++) {
            at += length(parts[p]) + 1
            printf "%s%d", parts[p], substr(format, at, 1) == "@" ? i : i - 1
        }
        printf "%s", parts[count]
    }
}

function grow(name, format) {
    if (dimension == name)
        repeat(format)
}

function once(name, text) {
    if (dimension == name)
        print text
}

function header() {
    print "; spirvet-case: 1\n; Version: 1.2"
    grow("notes", "; note: line @\n")
    grow("sets", "; set: @=2a000000\n")
    print "; build:\n; run: \"k\"\n;   arg: buffer 1"
    if (dimension == "members") {
        printf ";   arg: buffer 1 {{0"
        repeat(", @")
        print "}}"
    }
    if (dimension == "values") {
        printf "; run: \"k\"\n;   arg: buffer %d {0", n + 1
        repeat(", @")
        print "}"
    }
    grow("runs", "; run: \"k\" object @\n;   arg: buffer 1\n")
    grow("builds", "; build:\n; run: \"k\"\n;   arg: buffer 1\n")
    grow("kernels", "; run: \"k@\"\n")
}

function globals() {
    print "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL"
    print "OpEntryPoint Kernel %k \"k\""
    grow("kernels", "OpEntryPoint Kernel %k@ \"k@\"\n")
    grow("names", "OpName %v@ \"same\"\n")
    grow("spec-constants", "OpDecorate %s@ SpecId @\n")
    grow("sets", "OpDecorate %s@ SpecId @\n")
    grow("decorations", "OpDecorate %v@ Alignment 4\n")
    print "%void = OpTypeVoid\n%uint = OpTypeInt 32 0\n%bool = OpTypeBool"
    print "%to_uint = OpTypePointer CrossWorkgroup %uint\n%plain = OpTypeFunction %void"
    print "%v0 = OpConstant %uint 1\n%true = OpConstantTrue %bool"
    grow("equal-constants", "%n@ = OpConstant %uint 7\n")
    grow("types", "%n@ = OpConstant %uint @\n%t@ = OpTypeArray %uint %n@\n")
    grow("spec-constants", "%s@ = OpSpecConstant %uint @\n%v@ = OpSpecConstantOp %uint IAdd %v# %s@\n")
    grow("sets", "%s@ = OpSpecConstant %uint @\n")
    if (dimension == "members") {
        printf "%%wide = OpTypeStruct %%uint"
        repeat(" %uint")
        print "\n%to_wide = OpTypePointer CrossWorkgroup %wide"
    }
    print "%type = OpTypeFunction %void %to_uint" (dimension == "members" ? " %to_wide" : "")
}

function code() {
    grow("functions", "%f@ = OpFunction %void None %plain\n%l@ = OpLabel\nOpReturn\nOpFunctionEnd\n")
    grow("kernels", "%k@ = OpFunction %void None %type\n%p@ = OpFunctionParameter %to_uint\n" \
        "%l@ = OpLabel\nOpStore %p@ %v0\nOpReturn\nOpFunctionEnd\n")
    print "%k = OpFunction %void None %type\n%out = OpFunctionParameter %to_uint"
    once("members", "%in = OpFunctionParameter %to_wide")
    print "%entry = OpLabel\n%sum = OpIAdd %uint %v0 %v0"
    grow("instructions", "%v@ = OpIAdd %uint %v# %v0\n")
    grow("names", "%v@ = OpIAdd %uint %v# %v0\n")
    grow("decorations", "%v@ = OpCopyObject %to_uint %out\n")
    grow("functions", "%c@ = OpFunctionCall %void %f@\n")
    grow("blocks", "OpBranchConditional %true %a@ %b@\n%a@ = OpLabel\nOpStore %out %sum\n" \
        "OpBranch %b@\n%b@ = OpLabel\n")
    print "OpStore %out %v0\nOpReturn\nOpFunctionEnd"
}

BEGIN {
    header()
    globals()
    code()
}
