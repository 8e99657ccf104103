// Whole files and folders, in a temporary folder.
#include "support/files.h"
#include "tests/unit/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path_in(const char *folder, const char *name)
{
    return arena_format(&scratch, "%s/%s", folder, name);
}

static void put(const char *path, const char *contents)
{
    struct error error = {0};
    REQUIRE(file_write(path, contents, strlen(contents), &error), "%s", error.message);
}

static const char *contents_or_error(const char *path)
{
    const size_t most_bytes = 10;
    struct text text;
    struct error error = {0};
    return file_read_text(&scratch, path, most_bytes, &text, &error)
               ? text.data
               : arena_strdup(&scratch, error.message);
}

static const char *listing(const char *folder, const char *suffix)
{
    struct strings paths = {0};
    struct error error;
    assert_true(folder_list(&scratch, folder, suffix, &paths, &error));
    struct text text = text_new(&scratch);
    for (size_t i = 0; i < paths.count; i++)
        text_add(&text, "%s%s", i ? " " : "", paths.items[i] + strlen(folder) + 1);
    return text.data;
}

TEST(a_reader_of_the_old_file_sees_all_of_it)
{
    const char *path = path_in(*state, "a");
    put(path, "old text");
    FILE *reader = fopen(path, "r");
    REQUIRE(reader, "cannot open %s", path);
    put(path, "new");
    char old[16] = {0};
    const size_t length = fread(old, 1, sizeof old - 1, reader);
    fclose(reader);
    assert_int_equal(length, 8);
    assert_string_equal(old, "old text");
    assert_string_equal(contents_or_error(path), "new");
    assert_string_equal(listing(*state, ""), "a");
}

TEST(a_write_that_fails_halfway_leaves_the_old_file_and_no_other)
{
    const char *path = path_in(*state, "a");
    put(path, "old");
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    struct error error = {0};
    const bool written = file_write(path, "too long", 8, &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_false(written);
    ASSERT_CONTAINS(error.message, "/a: File too large");
    assert_string_equal(contents_or_error(path), "old");
    assert_string_equal(listing(*state, ""), "a");
}

TEST(a_link_is_written_through)
{
    put(path_in(*state, "a"), "old");
    assert_int_equal(symlink("a", path_in(*state, "link")), 0);
    put(path_in(*state, "link"), "new");
    assert_string_equal(contents_or_error(path_in(*state, "a")), "new");
}

TEST(links_stay_and_the_file_behind_them_is_replaced_whole)
{
    const char *path = path_in(*state, "a");
    const char *outer = path_in(*state, "outer");
    assert_int_equal(symlink("a", path_in(*state, "inner")), 0);
    assert_int_equal(symlink(path_in(*state, "inner"), outer), 0);
    put(outer, "old");
    struct stat old;
    struct stat new;
    assert_int_equal(lstat(path, &old), 0);
    put(outer, "new");
    assert_int_equal(lstat(path, &new), 0);
    assert_int_not_equal(old.st_ino, new.st_ino);
    assert_string_equal(contents_or_error(path), "new");

    const char *loop = path_in(*state, "loop");
    assert_int_equal(symlink("loop", loop), 0);
    struct error error = {0};
    assert_false(file_write(loop, "", 0, &error));
    ASSERT_CONTAINS(error.message, "Too many levels of symbolic links");
}

TEST(a_replaced_file_keeps_its_mode_and_owner)
{
    const char *path = path_in(*state, "a");
    const uid_t owner = geteuid() == 0 ? 1 : geteuid();
    const mode_t modes[] = {0600, 0666, 0755, 0444};
    put(path, "old");
    assert_int_equal(chown(path, owner, (gid_t)-1), 0);
    for (size_t m = 0; m < COUNT_OF(modes); m++) {
        assert_int_equal(chmod(path, modes[m]), 0);
        put(path, "new");
        struct stat status;
        assert_int_equal(stat(path, &status), 0);
        assert_int_equal(status.st_mode & ACCESSPERMS, modes[m]);
        assert_int_equal(status.st_uid, owner);
    }
}

TEST(an_open_log_is_added_to)
{
    const char *path = path_in(*state, "a");
    put(path, "old ");
    FILE *log = fopen(path, "a");
    REQUIRE(log, "cannot open %s", path);
    put(arena_format(&scratch, "/dev/fd/%d", fileno(log)), "new");
    fclose(log);
    assert_string_equal(contents_or_error(path), "old new");
}

TEST(reading_text_drops_a_byte_order_mark_and_names_each_fault)
{
    const char *path = path_in(*state, "a");
    ASSERT_CONTAINS(contents_or_error(path), "/a: No such file");
    ASSERT_CONTAINS(contents_or_error(*state), "Is a directory");
    put(path, "\xef\xbb\xbftext");
    assert_string_equal(contents_or_error(path), "text");
    put(path, "a\n\xef\xbb\xbftext");
    assert_string_equal(contents_or_error(path), "a\ntext");
    put(path, "eleven long");
    ASSERT_CONTAINS(contents_or_error(path), "larger than the limit of 10 bytes");
    struct error error;
    assert_true(file_write(path, "a\0b", 3, &error));
    ASSERT_CONTAINS(contents_or_error(path), "holds NUL bytes");
}

TEST(a_listing_is_sorted_and_passes_over_hidden_files_and_loops)
{
    struct error error;
    assert_true(folder_create(path_in(*state, "sub/sub"), &error));
    const char *const names[] = {"10.x", "9.x", ".hidden.x", "other.y", "sub/sub/a.x"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        put(path_in(*state, names[i]), "");
    assert_int_equal(symlink("..", path_in(*state, "sub/up")), 0);
    assert_string_equal(listing(*state, ".x"), "9.x 10.x sub/sub/a.x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(a_reader_of_the_old_file_sees_all_of_it),
        RUN_IN_FOLDER(a_write_that_fails_halfway_leaves_the_old_file_and_no_other),
        RUN_IN_FOLDER(a_link_is_written_through),
        RUN_IN_FOLDER(links_stay_and_the_file_behind_them_is_replaced_whole),
        RUN_IN_FOLDER(a_replaced_file_keeps_its_mode_and_owner),
        RUN_IN_FOLDER(an_open_log_is_added_to),
        RUN_IN_FOLDER(reading_text_drops_a_byte_order_mark_and_names_each_fault),
        RUN_IN_FOLDER(a_listing_is_sorted_and_passes_over_hidden_files_and_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
