// Keeps the cases that accuse nobody: those not yet confirmed, and those just before a pause.
#include "case/file/case_file.h"
#include "fuzzers/campaign/coordinator.h"
#include "fuzzers/console.h"
#include "support/files.h"

#include <inttypes.h>

enum { MOST_BEFORE_PAUSE = 32 };

const char *unproven_folder(struct arena *arena, const struct subject *subject, const char *part)
{
    return arena_format(arena, "%s%s%s/%s-%s", subject->folder,
                        ends_with(subject->folder, "/") ? "" : "/", part,
                        subject->target->driver_id, route_name(subject->target->route));
}

const char *keep_unproven(struct arena *arena, const struct subject *subject, const char *part,
                          const char *suffix, const struct test_case *test, struct error *error)
{
    const char *folder = unproven_folder(arena, subject, part);
    const char *path = arena_format(arena, "%s/%016" PRIx64 "%s", folder, case_hash(test), suffix);
    const char *text = case_write(arena, test);
    return folder_create(folder, error) && file_write(path, text, strlen(text), error) ? path
                                                                                       : NULL;
}

void keep_before_pause(struct job *job, const struct test_case *test)
{
    const struct subject *subject = job->subject;
    // Not .spvasm, so that a replay of the whole corpus does not take a device down.
    struct strings kept = {0};
    folder_list(&job->arena, unproven_folder(&job->arena, subject, "before-pause"), ".txt", &kept,
                &job->error);
    if (kept.count >= MOST_BEFORE_PAUSE)
        return;
    const char *path =
        keep_unproven(&job->arena, subject, "before-pause", ".txt", test, &job->error);
    job->has_failed = !path;
    if (path)
        console_say("%s: this failed just before the pause, and may be innocent: %s",
                    subject->target->label, path);
}
