// Lists drivers where the two ICD loaders look for them.
#include "runner/target_config.h"

#include "support/files.h"

#include <dirent.h>
#include <stdlib.h>

static bool has_name(const struct target_configs *configs, const char *name)
{
    for (size_t i = 0; i < configs->count; i++)
        if (same_string(configs->items[i].name, name))
            return true;
    return false;
}

// The name is that of the file that `named_after` leads to, up to its first dot.
static void add_driver(struct arena *arena, struct target_configs *configs, const char *named_after,
                       const char *library)
{
    for (size_t i = 0; i < configs->count; i++)
        if (same_string(configs->items[i].icd, library))
            return;
    const char *file = basename(named_after);
    const char *stem = printable(arena, arena_string(arena, file, strcspn(file, ".")));
    const char *name = stem;
    for (int copy = 2; has_name(configs, name); copy++)
        name = arena_format(arena, "%s-%d", stem, copy);
    // rusticl hides its devices until it is asked for one, and the CPU is on every machine.
    const bool hides_devices = strstr(library, "Rusticl") && !getenv("RUSTICL_ENABLE");
    APPEND(arena, *configs,
           (struct target_config){.name = name,
                                  .icd = library,
                                  .fallback_variable =
                                      hides_devices ? "RUSTICL_ENABLE=llvmpipe" : NULL,
                                  .device = NO_DEVICE});
}

static void add_icd_file(struct arena *arena, struct target_configs *configs, const char *path)
{
    struct text text;
    struct error error;
    // To add_driver(), no name would mean every driver at once.
    if (file_read_text(arena, path, 65536, &text, &error) && strcspn(text.data, "\r\n") > 0)
        add_driver(arena, configs, path, split_lines(arena, text.data).items[0]);
}

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

// No loader looks into subfolders.
static void add_icd_folder(struct arena *arena, struct target_configs *configs, const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (name[0] != '.' && ends_with(name, ".icd"))
            add_icd_file(arena, configs, arena_format(arena, "%s/%s", folder, name));
        free(entries[i]);
    }
    free((void *)entries);
}

// libOpenCL(7): ocl-icd also takes one .icd file or one library in OCL_ICD_VENDORS.
static void add_one_vendor(struct arena *arena, struct target_configs *configs, const char *vendor,
                           const char *usual_folder)
{
    const char *installed = arena_format(arena, "%s/%s", usual_folder, vendor);
    if (ends_with(vendor, ".icd"))
        add_icd_file(arena, configs,
                     !strchr(vendor, '/') && file_exists(installed) ? installed : vendor);
    // Anything else, such as /dev/null, is there to hide the installed drivers.
    else if (strstr(basename(vendor), ".so"))
        add_driver(arena, configs, vendor, vendor);
}

struct target_configs target_configs_installed(struct arena *arena)
{
    struct target_configs configs = {0};
    char *libraries = arena_strdup(arena, variable_or("OCL_ICD_FILENAMES", ""));
    for (const char *library = NULL; (library = strsep(&libraries, ":"));)
        if (*library)
            add_driver(arena, &configs, library, library);

    const char *usual_folder = variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *vendors = variable_or("OCL_ICD_VENDORS", usual_folder);
    if (is_folder(vendors))
        add_icd_folder(arena, &configs, vendors);
    else if (configs.count > 0)
        add_one_vendor(arena, &configs, vendors, usual_folder);

    // With no driver to keep apart from others, the loader decides: conda's has its own folder.
    if (configs.count == 0)
        add_driver(arena, &configs, "opencl", "");
    return configs;
}
