# Writes NAME.spvasm in the current folder for each case of cases.txt, which describes the form.

function define(id, definition) {
    declare_all(definition)
    globals = globals id " = " definition "\n"
}

function declare(id,    name, head, rest) {
    name = substr(id, 2)
    head = name
    sub(/_.*/, "", head)
    rest = substr(name, length(head) + 2)
    if (id in declared)
        return
    declared[id] = 1
    if (name ~ /^u(8|16|32|64)$/)
        define(id, "OpTypeInt " substr(name, 2) " 0")
    else if (name ~ /^f(16|32|64)$/)
        define(id, "OpTypeFloat " substr(name, 2))
    else if (name == "bool" || name == "void")
        define(id, name == "bool" ? "OpTypeBool" : "OpTypeVoid")
    else if (name ~ /^[uf][0-9]+_[0-9]+$/)
        define(id, "OpConstant %" head " " rest)
    else if (name ~ /^v[0-9]+_/)
        define(id, "OpTypeVector %" rest " " substr(head, 2))
    else if (name ~ /^a[0-9]+_/)
        define(id, "OpTypeArray %" rest " %u32_" substr(head, 2))
    else if (head == "ptr" && sub(/_/, " %", rest))
        define(id, "OpTypePointer " rest)
}

function declare_all(line,    words, count, w) {
    count = split(line, words, " ")
    for (w = 1; w <= count; w++)
        if (words[w] ~ /^%/)
            declare(words[w])
}

function add_parameter(id, type, value) {
    declare(type)
    signature = signature " " type
    parameters = parameters id " = OpFunctionParameter " type "\n"
    arguments = arguments ";   arg: " value "\n"
}

function load_built_in(id, type, name) {
    interface = interface " %" name
    annotations = annotations "OpDecorate %" name " BuiltIn " name "\n"
    define("%" name, "OpVariable %ptr_Input_" type " Input")
    body = body id " = OpLoad %" type " %" name "\n"
}

function store_for_each(id, type) {
    add_parameter(id "_buffer", "%ptr_CrossWorkgroup_" type, "buffer " items)
    body = body id "_own = OpPtrAccessChain %ptr_CrossWorkgroup_" type " " id "_buffer %id64\n"
    body = body "OpStore " id "_own " id "\n"
}

function write_launch(    lines, count, l) {
    if (launch !~ /; (build|compile-and-link):/)
        launch = launch ~ /; run:/ ? "; build:\n" launch : launch "; build:\n"
    if (launch !~ /; run:/)
        launch = launch "; run: \"k\"\n"
    printf "; spirvet-case: %d\n%s", launch arguments ~ /svm:/ ? 2 : 1,
        launch ~ /Version:/ ? "" : "; Version: 1.2\n" >file
    count = split(launch, lines, "\n")
    for (l = 1; l < count; l++)
        printf "%s\n%s", lines[l], lines[l] ~ /^; run:/ && lines[l + 1] !~ /arg:/ ? arguments : "" >file
}

function write_case(    capabilities, count, c) {
    define("%kernel_type", "OpTypeFunction %void" signature)
    write_launch()
    count = split("Addresses Kernel Int8 Int16 Int64 Vector16" ("%f16" in declared ? " Float16" : "") \
        ("%f64" in declared ? " Float64" : "") (body ~ /OpGroup/ ? " Groups" : "") \
        (globals ~ /Generic/ ? " GenericPointer" : "") \
        (body ~ /OpAtomic[A-Za-z]* %u64/ ? " Int64Atomics" : ""), capabilities, " ")
    for (c = 1; c <= count; c++)
        print "OpCapability " capabilities[c] >file
    if ("%std" in declared)
        print "%std = OpExtInstImport \"OpenCL.std\"" >file
    print "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\" " interface >file
    print annotations globals helper "%k = OpFunction %void None %kernel_type" >file
    print parameters "%entry = OpLabel\n" body "OpReturn\nOpFunctionEnd" >file
    close(file)
}

/^#/ || NF == 0 { next }

$1 == "==" {
    if (file)
        write_case()
    file = $2 ".spvasm"
    launch = interface = annotations = globals = helper = ""
    signature = parameters = arguments = body = ""
    inputs = items = 0
    split("", declared)
    next
}

$1 == ";" { launch = launch $0 "\n"; next }
$1 == "interface" { interface = $2; next }
/Op(Group)?Decorat/ { annotations = annotations $0 "\n"; next }

$1 == "each" {
    load_built_in("%id64", "u64", "GlobalLinearId")
    declare("%u32")
    body = body "%id = OpUConvert %u32 %id64\n"
    items = $2
    sub(/^each [0-9]+ */, "")
    launch = launch "; run: \"k\" " (NF ? $0 : "global " items " local " items) "\n"
    next
}

$1 == "sub-groups" {
    load_built_in("%sub_group", "u32", "SubgroupId")
    load_built_in("%lane", "u32", "SubgroupLocalInvocationId")
    load_built_in("%size", "u32", "SubgroupSize")
    store_for_each("%sub_group", "u32")
    store_for_each("%lane", "u32")
    next
}

$1 == "built-in" {
    load_built_in("%result", substr($2, 2), $3)
    next
}

$1 == "out" && items {
    store_for_each("%result", substr($2, 2))
    next
}

$1 == "in" || $1 == "repeat" {
    times = $1 == "repeat" ? $2 : 1
    sub(/^(repeat [0-9]+ )?in /, "")
    while (times-- > 0)
        add_parameter("%a" ++inputs, $1, substr($0, length($1) + 2))
    next
}

$1 == "out" {
    add_parameter("%out", "%ptr_CrossWorkgroup_" substr($2, 2), "buffer 1")
    body = body "OpStore %out %result\n"
    next
}

{ declare_all($0) }
$1 == "|" { helper = helper substr($0, 3) "\n"; next }
$3 ~ /^Op(Type|Constant|SpecConstant)/ || ($3 == "OpVariable" && $5 != "Function") {
    globals = globals $0 "\n"
    next
}
{ body = body $0 "\n" }

END { write_case() }
