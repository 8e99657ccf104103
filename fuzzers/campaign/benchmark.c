#include "fuzzers/campaign/benchmark.h"

#include "corpus/store/bugs.h"
#include "generators/generate.h"
#include "support/clock.h"
#include "support/order.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

static const double baseline_share = 0.05;
static const double longest_warm_up = 300;

static void sample_memory(struct benchmark *benchmark, const struct campaign *campaign, double now)
{
    if (now < benchmark->next_sample)
        return;
    const double part_seconds = campaign->settings.seconds / (double)BENCHMARK_PARTS;
    benchmark->next_sample = now + part_seconds / 50;
    const size_t part = (size_t)((now - campaign->start) / part_seconds);
    struct memory_use *peak = &benchmark->peaks[MIN(part, BENCHMARK_PARTS - 1)];
    const struct memory_use use = memory_in_use();
    peak->own = MAX(peak->own, use.own);
    peak->descendants = MAX(peak->descendants, use.descendants);
}

struct baseline_job {
    struct job job;
    struct bench_baseline *baseline;
    uint64_t next_seed;
    bool has_passed;
    double seconds;
};

static void run_baseline(struct job *job)
{
    struct baseline_job *own = (struct baseline_job *)job;
    const struct test_case *test = NULL;
    for (size_t checks = 0; checks != 1;)
        test = generate_unchecked(&job->arena, own->next_seed++, &job->subject->mask, &checks);
    struct worker *worker = NULL;
    struct run_options options = job->subject->options;
    options.own_worker = &worker;
    const double start = clock_now();
    own->has_passed =
        target_run(&job->arena, job->subject->target, test, options).outcome == OUTCOME_PASS;
    own->seconds = clock_now() - start;
    if (worker)
        worker_stop(worker);
}

static void finish_baseline(struct campaign *campaign, struct job *job, double now)
{
    (void)campaign, (void)now;
    const struct baseline_job *own = (struct baseline_job *)job;
    struct bench_baseline *baseline = own->baseline;
    baseline->is_running = false;
    baseline->next_seed = own->next_seed;
    baseline->all_seconds += own->seconds;
    baseline->checks += own->has_passed;
    baseline->seconds += own->has_passed ? own->seconds : 0;
}

static struct job *measure(void *context, struct campaign *campaign, double now)
{
    static const struct job_kind kind = {"baseline", FOR_MEASURING, run_baseline, finish_baseline};
    struct benchmark *benchmark = context;
    sample_memory(benchmark, campaign, now);
    if (!benchmark->is_warm && now - campaign->start >= benchmark->warm_up) {
        benchmark->is_warm = true;
        for (size_t s = 0; s < campaign->states.count; s++) {
            benchmark->baselines[s].early = campaign->tallies.items[s];
            benchmark->baselines[s].early_minimising = campaign->states.items[s].triage_seconds;
        }
    }
    for (size_t s = 0; s < campaign->states.count && benchmark->is_warm; s++) {
        struct target_state *state = &campaign->states.items[s];
        struct bench_baseline *baseline = &benchmark->baselines[s];
        const double seconds = state->tally->seconds - baseline->early.seconds;
        const bool is_due =
            baseline->checks == 0 || baseline->all_seconds < baseline_share * seconds;
        if (!is_due || baseline->is_running || state->health.state != TARGET_HEALTHY)
            continue;
        struct baseline_job *job = NEW_JOB(struct baseline_job, &kind, state);
        job->baseline = baseline;
        job->next_seed = baseline->next_seed;
        baseline->is_running = true;
        return &job->job;
    }
    return NULL;
}

void benchmark_attach(struct benchmark *benchmark, struct campaign_settings *settings,
                      size_t targets)
{
    *benchmark = (struct benchmark){.warm_up = MIN(settings->seconds / 2, longest_warm_up)};
    benchmark->baselines = NEW(&benchmark->arena, struct bench_baseline, targets);
    settings->extra_job = measure;
    settings->context = benchmark;
}

static double ratio(double a, double b)
{
    return b > 0 ? a / b : 0;
}

static void add_speeds(struct text *text, const struct benchmark *benchmark,
                       const struct campaign *campaign)
{
    text_add(text, "After the first %.0f s, for each job:\n%-16s  %9s  %17s  %6s  %10s  %10s\n",
             benchmark->warm_up, "TARGET", "CHECKS/S", "PROCESS PER CHECK", "RATIO", "KNOWN BUGS",
             "MINIMISING");
    for (size_t s = 0; s < campaign->states.count; s++) {
        const struct bench_baseline *baseline = &benchmark->baselines[s];
        const struct target_state *state = &campaign->states.items[s];
        const struct tally *tally = &campaign->tallies.items[s];
        const double seconds = tally->seconds - baseline->early.seconds;
        const double speed = ratio((double)(tally->checks - baseline->early.checks), seconds);
        const double slow = ratio((double)baseline->checks, baseline->seconds);
        text_add(text, "%-16s  %9.1f  %7.2f (%3" PRIu64 " run)  %6.1f  %9.1f%%  %9.1f%%\n",
                 state->subject.target->label, speed, slow, baseline->checks, ratio(speed, slow),
                 100 * ratio(tally->known_seconds - baseline->early.known_seconds, seconds),
                 100 * ratio(state->triage_seconds - baseline->early_minimising, seconds));
    }
}

static double cpu_seconds(__rusage_who_t who)
{
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static int compare_counts(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t median(uint64_t *counts, size_t count)
{
    qsort(counts, count, sizeof *counts, compare_counts);
    return counts[count / 2];
}

static void add_findings(struct text *text, const struct catalog *catalog)
{
    const struct bugs bugs = catalog_bugs(text->arena, catalog);
    uint64_t *sizes = NEW(text->arena, uint64_t, bugs.count);
    uint64_t *builds = NEW(text->arena, uint64_t, bugs.count);
    size_t count = 0;
    for (size_t c = 0; c < bugs.count; c++) {
        sizes[count] = bugs.items[c].row.instructions;
        builds[count] = bugs.items[c].row.builds;
        count += bugs.items[c].row.is_minimised;
    }
    text_add(text, "Findings: %zu, of which %zu minimised", bugs.count, count);
    if (count > 0)
        text_add(text,
                 ", to a median of %" PRIu64 " instructions in a median of %" PRIu64 " builds",
                 median(sizes, count), median(builds, count));
    text_add(text, "\n");
}

// Samples are taken between batches, so a part may have none.
static void add_peak(struct text *text, uint64_t bytes)
{
    text_add(text, " %5s", bytes ? arena_format(text->arena, "%" PRIu64, bytes >> 20) : "-");
}

const char *benchmark_report(struct arena *arena, const struct benchmark *benchmark,
                             const struct campaign *campaign)
{
    struct text text = text_new(arena);
    add_speeds(&text, benchmark, campaign);
    const double own = cpu_seconds(RUSAGE_SELF);
    const double all = own + cpu_seconds(RUSAGE_CHILDREN);
    text_add(&text, "\nOver the whole run:\nspirvet's own share of %.0f s of CPU time: %.1f%%\n",
             all, 100 * ratio(own, all));
    add_findings(&text, campaign->catalog);
    text_add(&text, "Peak memory in each tenth, in MiB:\n  spirvet");
    for (size_t p = 0; p < BENCHMARK_PARTS; p++)
        add_peak(&text, benchmark->peaks[p].own);
    text_add(&text, "\n  workers");
    for (size_t p = 0; p < BENCHMARK_PARTS; p++)
        add_peak(&text, benchmark->peaks[p].descendants);
    text_add(&text, "\n");
    return text.data;
}
