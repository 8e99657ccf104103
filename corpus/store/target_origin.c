#include "corpus/store/target_origin.h"

#include "corpus/store/json.h"
#include "support/files.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_TARGETS_BYTES = 1 << 20 };

// A run file can name no others, since they end up in commands.
static const char *const driver_variables[] = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES",
                                               "OPENCL_VENDOR_PATH", "RUSTICL_ENABLE"};

// Any word counts: a launcher's arguments and a variable's value can be paths too.
static bool has_relative_path(struct arena *arena, const char *text)
{
    char *rest = arena_strdup(arena, text);
    for (const char *word = NULL; (word = strsep(&rest, " \t\n=:,'\""));)
        if (*word && *word != '/' && file_exists(word))
            return true;
    return false;
}

struct target_origin target_origin_here(struct arena *arena, const char *targets_file)
{
    struct target_origin origin = {.is_known = true, .file = ""};
    struct text settings = text_new(arena);
    if (targets_file) {
        struct stat status;
        struct error error;
        if (stat(targets_file, &status) != 0 || !S_ISREG(status.st_mode) ||
            !file_read_text(arena, targets_file, MOST_TARGETS_BYTES, &settings, &error))
            return (struct target_origin){0};
        origin.file = absolute_path(arena, targets_file);
    }
    for (size_t v = 0; !targets_file && v < COUNT_OF(driver_variables); v++) {
        const char *value = getenv(driver_variables[v]);
        if (!value || !*value)
            continue;
        APPEND(arena, origin.variables, arena_format(arena, "%s=%s", driver_variables[v], value));
        text_add(&settings, "%s\n", value);
    }
    origin.folder = has_relative_path(arena, settings.data) ? absolute_path(arena, ".") : "";
    return origin;
}

json_t *target_origin_to_json(const struct target_origin *origin)
{
    if (!origin->is_known)
        return json_null();
    json_t *variables = json_object();
    for (size_t v = 0; v < origin->variables.count; v++) {
        const char *variable = origin->variables.items[v];
        const size_t length = strcspn(variable, "=");
        json_object_update_new(
            variables, json_pack("{s%:o}", variable, length, json_text(variable + length + 1)));
    }
    return json_pack("{s:o, s:o, s:o}", "file", json_text(origin->file), "folder",
                     json_text(origin->folder), "variables", variables);
}

struct target_origin target_origin_from_json(struct arena *arena, json_t *object)
{
    struct target_origin origin = {0};
    if (!json_is_object(object))
        return origin;
    origin.is_known = json_read_string(arena, object, "file", &origin.file);
    json_read_string(arena, object, "folder", &origin.folder);
    for (size_t v = 0; v < COUNT_OF(driver_variables); v++) {
        const char *value = NULL;
        if (json_read_string(arena, json_object_get(object, "variables"), driver_variables[v],
                             &value))
            APPEND(arena, origin.variables,
                   arena_format(arena, "%s=%s", driver_variables[v], value));
    }
    return origin;
}
