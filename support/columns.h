// Printable UTF-8 as a terminal lays it out, where a character takes up to two columns.
#pragma once

#include "support/arena.h"

#include <locale.h>

// For uselocale(), whatever the user's own locale is.
locale_t utf8_locale(void);
size_t columns_of(const char *line);
// At most so wide, with "..." at the end if it was wider. Tabs become spaces.
const char *columns_clip(struct arena *arena, const char *line, size_t columns);
// Exactly so wide.
const char *columns_pad(struct arena *arena, const char *line, size_t columns);
