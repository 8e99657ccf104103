// What kind of file a user has brought.
#pragma once

#include "support/error.h"
#include "support/text.h"

enum file_form { FORM_MODULE, FORM_OPENCL_C, FORM_HIP };

// Names are a hint only for source, which has no magic number. False for what spirvet can name but
// not read, such as bitcode; the error then says how to convert it.
bool file_form_of(const char *path, const struct text *contents, enum file_form *form,
                  struct error *error);
