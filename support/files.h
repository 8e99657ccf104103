// Whole files and folders. Error messages name the path.
#pragma once

#include "support/error.h"
#include "support/text.h"

#include <stdio.h>

// The path "-" is standard input.
bool file_read(struct arena *arena, const char *path, size_t most_bytes, struct text *contents,
               struct error *error);
void text_drop_byte_order_mark(struct text *contents);
// Drops byte-order marks, makes line ends and spaces outside strings plain, and refuses binary
// data.
bool text_make_plain(struct text *contents, struct error *error);
// Both of the above.
bool file_read_text(struct arena *arena, const char *path, size_t most_bytes, struct text *contents,
                    struct error *error);
// Readers see the old file or the whole new one, never a part. Errors that a network file system
// gets over are retried for some seconds. A file that is replaced keeps its
// owner and permissions, and a symbolic link keeps leading to it.
bool file_write(const char *path, const void *data, size_t size, struct error *error);
// The same, for contents that need not be in memory all at once. The writer may run again.
typedef void file_writer(FILE *file, const void *context);
bool file_write_with(const char *path, file_writer *writer, const void *context,
                     struct error *error);
// The same place, from any folder. Symbolic links stay in it.
const char *absolute_path(struct arena *arena, const char *path);
// All before the last slash, or ".".
const char *folder_of(struct arena *arena, const char *path);
bool file_exists(const char *path);
// For certain: not even a broken link is there, and no other error hides it.
bool file_is_gone(const char *path);
// Whether both paths lead to one regular file.
bool same_file(const char *a, const char *b);

bool is_folder(const char *path);
bool folder_create(const char *path, struct error *error);
// A new private folder under $TMPDIR.
const char *folder_create_temporary(struct arena *arena, struct error *error);
void folder_remove(const char *path);
// Copies the files below one folder into another, as far as it can. Returns their size, in
// which even an empty file counts for a block.
size_t folder_copy(const char *from, const char *to);
// Appends the paths below `folder` that end in `suffix`, sorted, leaving out hidden ones.
bool folder_list(struct arena *arena, const char *folder, const char *suffix, struct strings *paths,
                 struct error *error);
