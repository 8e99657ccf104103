// A bug's title, as a person would write it: what goes wrong, and on what. "Build crashes on
// `OpCompositeExtract` through a struct into a vector's lane". It is a pure function of what is
// stored, one line, and safe in Markdown: names are between backticks, and of a driver's words only
// a function's name is in it.
#pragma once

#include "case/tags/subject.h"
#include "corpus/store/finding.h"

struct symptom_words {
    enum outcome outcome;
    const char *signature; // as signature_text() gives it
    enum backend backend;
};

// For a case outside a corpus. `pattern` is what a study of it gave; if that is NULL, the case's
// notes or else its code stand in.
struct bug_subject case_subject(struct arena *arena, const struct test_case *test,
                                const struct pattern *pattern, struct symptom_words symptom);
const char *title_of(struct arena *arena, struct symptom_words symptom, struct bug_subject subject);
