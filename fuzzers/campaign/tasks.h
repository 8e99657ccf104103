// What the campaign's own files share.
#pragma once

#include "fuzzers/campaign/campaign.h"

// For what is said or done ever more seldom.
static inline bool is_power_of_two(uint64_t times)
{
    return (times & (times - 1)) == 0;
}

// These want the lock held.
void campaign_fail(struct campaign *campaign, const struct error *error);
bool campaign_save(struct campaign *campaign);
bool campaign_is_over(const struct campaign *campaign);
// Drops the lock meanwhile.
void campaign_sleep(struct campaign *campaign, double seconds);
// For the lane's health. lane_count_run() also counts a failure, once it has been recorded.
void lane_note_run(struct lane *lane, const struct verdict *verdict);
void lane_count_run(struct campaign *campaign, struct lane *lane, const struct verdict *verdict);
void lane_request_check(struct lane *lane);
// Why it is not being tested, or "".
const char *lane_sickness(const struct campaign *campaign, const struct lane *lane);
struct finding *lane_next_queued(const struct campaign *campaign, const struct lane *lane);

// The rest take the lock themselves.
struct run_options campaign_run_options(const struct campaign *campaign);
// With time past the deadline to see this outcome again, so that a late failure is not lost.
struct run_options campaign_recording_options(const struct campaign *campaign,
                                              const struct lane *lane, enum outcome outcome);
// Charges a lane for minimising, and then fuzzes until fuzzing has had as much time. False once
// the campaign is over or the lane is unhealthy.
bool campaign_yield(struct campaign *campaign, struct lane *lane, double seconds);

// health.c
// A thread for each lane.
void *watch_health(void *user_data);
// Waits while the lane is being checked. False if it is unhealthy.
bool lane_await_check(struct campaign *campaign, const struct lane *lane);
// The campaign's targets, of which the unhealthy ones skip every case.
const struct targets *healthy_targets(struct arena *arena, struct campaign *campaign);

// unconfirmed.c
bool keep_unconfirmed(struct arena *arena, const struct campaign *campaign, const struct lane *lane,
                      const struct test_case *test, struct error *error);
void retry_unconfirmed(struct campaign *campaign, struct lane *lane);
// For a batch that failed just before its target fell ill.
void keep_before_pause(struct arena *arena, struct campaign *campaign, const struct lane *lane,
                       const struct test_case *test);

// fuzz_task.c
void fuzz_one_batch(struct campaign *campaign, struct lane *lane);
// The merged case that a run's label stands for, or NULL if this lane cannot tell.
const struct test_case *labelled_case(struct arena *arena, const struct lane *lane,
                                      struct bytes label);

// failures.c
enum novelty { FAILURE_NEW, FAILURE_KNOWN, FAILURE_UNPROVEN };
// Whether findings or queued cases account for all of a failure.
bool is_known_failure(struct campaign *campaign, const struct lane *lane,
                      const struct test_case *test, const struct verdict *verdict);
// The same, and counts the hits if so.
bool count_known_failure(struct campaign *campaign, struct lane *lane, const struct test_case *test,
                         const struct verdict *verdict, bool ran_alone);
// Counts a failure, or else confirms and queues it. `verdict` becomes what was confirmed.
enum novelty record_failure(struct arena *arena, struct campaign *campaign, struct lane *lane,
                            const struct test_case *test, struct verdict *verdict);

// flakes.c
// Once a failure has often proved flaky, one fresh worker that passes is enough to say so again.
bool is_familiar_flake(struct arena *arena, struct campaign *campaign, const struct lane *lane,
                       const struct test_case *test, const struct verdict *first);
void record_flake(struct arena *arena, struct campaign *campaign, struct lane *lane,
                  const struct test_case *test, const struct verdict *first, const char *why);

// minimise_task.c
void minimise_finding(struct campaign *campaign, struct lane *lane, struct finding *queued);
