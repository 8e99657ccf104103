// Sizes, alignments and offsets, worked out by hand.
#include "tests/unit/sketch.h"

// The last type that the sketch declares.
static const struct type *last_type(struct sketch sketch)
{
    const struct test_case *test = sketch_case(sketch);
    const struct instruction *instruction = test->module.code.items;
    while (instruction[1].op != SpvOpTypeFunction)
        instruction++;
    return test->types[instruction->id];
}

static const char *layout(struct sketch sketch)
{
    const struct type *type = last_type(sketch);
    struct text text = text_new(&scratch);
    text_add(&text, "size %zu, align %zu", type->size, type->alignment);
    for (size_t i = 0; type->kind != TYPE_VECTOR && i < type->count; i++)
        text_add(&text, "%s %zu", i ? "" : ", at", type_child_offset(type, i));
    return text.data;
}

static const char *natural(const char *types)
{
    return layout((struct sketch){.globals = types});
}

// With %packed decorated CPacked.
static const char *packed(const char *types)
{
    return layout((struct sketch){.decorations = "OpDecorate %packed CPacked", .globals = types});
}

TEST(scalars_align_to_their_size)
{
    assert_string_equal(natural("%t = OpTypeStruct %i8 %i8"), "size 2, align 1, at 0 1");
    assert_string_equal(natural("%t = OpTypeStruct %i8 %i16"), "size 4, align 2, at 0 2");
    assert_string_equal(natural("%t = OpTypeStruct %i8 %half"), "size 4, align 2, at 0 2");
    assert_string_equal(natural("%t = OpTypeStruct %i8 %i32"), "size 8, align 4, at 0 4");
    assert_string_equal(natural("%t = OpTypeStruct %i8 %float"), "size 8, align 4, at 0 4");
    assert_string_equal(natural("%t = OpTypeStruct %i8 %i64"), "size 16, align 8, at 0 8");
    assert_string_equal(natural("%t = OpTypeStruct %i8 %double"), "size 16, align 8, at 0 8");
}

TEST(vectors_align_to_their_size_and_three_lanes_take_four)
{
    assert_string_equal(natural("%t = OpTypeVector %i8 2"), "size 2, align 2");
    assert_string_equal(natural("%t = OpTypeVector %half 3"), "size 8, align 8");
    assert_string_equal(natural("%t = OpTypeVector %float 3"), "size 16, align 16");
    assert_string_equal(natural("%t = OpTypeVector %double 16"), "size 128, align 128");
    assert_string_equal(natural("%v = OpTypeVector %i32 3\n%t = OpTypeStruct %v %i8"),
                        "size 32, align 16, at 0 16");
}

TEST(pointers_follow_the_address_width)
{
    struct sketch sketch = {.globals = "%t = OpTypeStruct %i8 %out %i64"};
    assert_string_equal(layout(sketch), "size 24, align 8, at 0 8 16");
    sketch.is_32_bit = true;
    assert_string_equal(layout(sketch), "size 16, align 8, at 0 4 8");
}

TEST(tail_padding_stays_in_arrays_and_nested_structs)
{
    assert_string_equal(natural("%s = OpTypeStruct %i32 %i8\n%t = OpTypeArray %s %c3"),
                        "size 24, align 4, at 0 8 16");
    assert_string_equal(natural("%s = OpTypeStruct %i32 %i8\n%t = OpTypeStruct %i8 %s %i8"),
                        "size 16, align 4, at 0 4 12");
    assert_string_equal(natural("%a = OpTypeArray %i16 %c3\n%t = OpTypeStruct %i8 %a %i8"),
                        "size 10, align 2, at 0 2 8");
}

TEST(packing_removes_only_the_structs_own_padding)
{
    assert_string_equal(packed("%packed = OpTypeStruct %i8 %i64 %i16"),
                        "size 11, align 1, at 0 1 9");
    assert_string_equal(packed("%v = OpTypeVector %i32 3\n%packed = OpTypeStruct %i8 %v %i8"),
                        "size 18, align 1, at 0 1 17");
    assert_string_equal(packed("%s = OpTypeStruct %i32 %i8\n%packed = OpTypeStruct %i8 %s %i8"),
                        "size 10, align 1, at 0 1 9");
    assert_string_equal(packed("%packed = OpTypeStruct %i8 %i32\n"
                               "%t = OpTypeStruct %i8 %packed %i32"),
                        "size 12, align 4, at 0 1 8");
}

TEST(a_decoration_group_packs_too)
{
    assert_string_equal(layout((struct sketch){.decorations = "OpDecorate %group CPacked\n"
                                                              "%group = OpDecorationGroup\n"
                                                              "OpGroupDecorate %group %t",
                                               .globals = "%t = OpTypeStruct %i8 %i32"}),
                        "size 5, align 1, at 0 1");
}

TEST(an_empty_struct_has_no_layout)
{
    assert_false(last_type((struct sketch){.globals = "%t = OpTypeStruct"})->has_layout);
}

TEST(leaves_and_paths_pass_over_padding)
{
    const struct type *type =
        last_type((struct sketch){.globals = "%v = OpTypeVector %i16 3\n%t = OpTypeStruct %i8 %v"});
    assert_string_equal(type_name(type), "{i8, <3 x i16>}");
    const size_t offsets_in_a_buffer[] = {0, 8, 10, 12, 16, 24};
    for (size_t i = 0; i < COUNT_OF(offsets_in_a_buffer); i++)
        assert_int_equal(type_leaf(type, i).offset, offsets_in_a_buffer[i]);
    struct text path = text_new(&scratch);
    assert_true(type_describe_path(&path, type, 13));
    assert_string_equal(path.data, ".1[2]");
    assert_false(type_describe_path(&path, type, 1));
    assert_false(type_describe_path(&path, type, 14));
}

TEST(argument_bytes_poison_all_that_holds_no_value)
{
    const struct test_case *test = sketch_case(
        (struct sketch){.launch = BUILD_AND_RUN "arg: {0x01, {0x02, 0x03, 0x04}, 0x0605}\n"
                                                "arg: buffer 2\n"
                                                "arg: buffer 3 {0x1, 0x2}",
                        .globals = "%v = OpTypeVector %i8 3\n"
                                   "%s = OpTypeStruct %i8 %v %i16",
                        .parameters = "%s %out %out"});
    const char *const expected[] = {"01f5f5f5020304f50506f5f5", "eeeeeeeeeeeeeeee",
                                    "010000000200000001000000"};
    const struct step *run = &test->launch.steps.items[1];
    for (size_t a = 0; a < COUNT_OF(expected); a++)
        assert_string_equal(hex(argument_bytes(&scratch, &run->arguments.items[a],
                                               case_argument_type(test, run, a))),
                            expected[a]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN(scalars_align_to_their_size),
        RUN(vectors_align_to_their_size_and_three_lanes_take_four),
        RUN(pointers_follow_the_address_width),
        RUN(tail_padding_stays_in_arrays_and_nested_structs),
        RUN(packing_removes_only_the_structs_own_padding),
        RUN(a_decoration_group_packs_too),
        RUN(an_empty_struct_has_no_layout),
        RUN(leaves_and_paths_pass_over_padding),
        RUN(argument_bytes_poison_all_that_holds_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
