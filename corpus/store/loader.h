// What the files of catalog_load() share.
#pragma once

#include "corpus/store/observations.h"

enum file_state { FILE_UNSEEN, FILE_SOUND, FILE_DAMAGED };

struct catalog_loader {
    struct catalog *catalog;
    struct arena arena;
    struct arena scratch; // for one file
    bool reads_all;       // the queued and flaky cases too
    struct loose_ends ends;
    struct map files;            // their states, by printable name
    struct map damaged;          // the position of a file's damage, from 1
    struct map loaded, followed; // runs, and those that a later one names
    struct strings loaded_runs, followed_runs;
};

// load.c
// The path from the corpus's folder on.
const char *loader_relative(const struct catalog_loader *loader, const char *path);
void loader_add_damage(struct catalog_loader *loader, const char *file, const char *problem);
void loader_add_damaged_path(struct catalog_loader *loader, const char *path, const char *what);
// The files in one of the corpus's folders, which need not exist.
struct strings loader_list(struct catalog_loader *loader, const char *part, const char *suffix);

// load_runs.c
void load_runs(struct catalog_loader *loader);
