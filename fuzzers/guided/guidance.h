// `fuzz --guided`: a supply of cases for a campaign, with a libFuzzer and kept inputs for each
// target. The campaign runs, judges and steers these cases like any others.
#pragma once

#include "fuzzers/campaign/campaign.h"

struct guidance_settings {
    const char *program; // from mutator_program()
    const char *corpus, *profile;
    bool only_shrinks; // runs the kept inputs, and removes those that add nothing
};

struct guidance {
    struct arena arena;
    struct case_supply supply;
    LIST(struct guide *) guides; // by target; NULL for one that cannot be used
};

// Makes itself the campaign's supply. Call guidance_end() even if this fails.
bool guidance_begin(struct guidance *guidance, struct guidance_settings settings,
                    const struct targets *targets, struct campaign_settings *campaign,
                    struct error *error);
// What ended the supply early, or NULL.
const struct error *guidance_error(const struct guidance *guidance);
// A line for each target.
void guidance_summarise(const struct guidance *guidance, const struct targets *targets);
void guidance_end(struct guidance *guidance);
