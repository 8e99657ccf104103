// The report as one page that needs no server. The scripts beside this file draw it.
#pragma once

#include "corpus/store/catalog.h"

// `replay_command` is put before a finding's path, to show how to run it again.
bool page_write(const char *path, const struct catalog *catalog, const char *replay_command,
                struct error *error);
