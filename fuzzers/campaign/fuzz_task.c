// One batch of generated cases on one target. A batch that fails is split until the cases to blame
// stand alone; if none does, the smallest failing batch is itself the case.
#include "case/batch/batch.h"
#include "corpus/triage/control.h"
#include "fuzzers/campaign/tasks.h"
#include "fuzzers/console.h"
#include "generators/generate.h"
#include "runner/batch_execution.h"
#include "support/clock.h"

enum { SEEDS_PER_LEASE = 8192 };

struct task {
    struct arena arena;
    struct campaign *campaign;
    struct lane *lane;
    struct bin bin;
    const struct test_case **cases;
    struct reference *references;
    size_t *checks;
    bool has_passed[MOST_BATCH]; // and the supply has not been told
    struct bin_result result;
    double known_seconds;
};

// Some of a task's cases, run in one build.
struct run {
    size_t first, count;
    struct batch batch;
    struct execution execution;
    double seconds; // with the start of the next worker, if it cost this one
};

static struct batch merge(struct arena *arena, const struct lane *lane,
                          const struct test_case *const *cases, size_t count)
{
    return batch_merge(arena, cases, count, lane->mask.parameter_bytes);
}

static const struct test_case *case_of(struct arena *arena, const struct lane *lane, uint64_t seed,
                                       size_t *checks)
{
    const struct case_supply *supply = lane->campaign->settings.supply;
    return supply ? supply->generate(arena, lane, seed, checks)
                  : generate_unchecked(arena, seed, &lane->mask, checks);
}

// A label is the lane's index and the seeds.
static struct bytes label_of(struct arena *arena, const struct task *task, const struct run *run)
{
    uint64_t *words = NEW(arena, uint64_t, run->count + 1);
    words[0] = task->lane->index;
    memcpy(words + 1, task->bin.seeds + run->first, run->count * sizeof *words);
    return (struct bytes){(const uint8_t *)words, (run->count + 1) * sizeof *words};
}

const struct test_case *labelled_case(struct arena *arena, const struct lane *lane,
                                      struct bytes label)
{
    if (label.size == control_label.size)
        return control_case(arena, &lane->target->device.limits);
    const uint64_t *words = arena_copy(arena, label.data, label.size);
    if (words[0] != lane->index)
        return NULL;
    const size_t count = label.size / sizeof *words - 1;
    const struct test_case **parts = NEW(arena, const struct test_case *, count);
    size_t checks = 0;
    for (size_t c = 0; c < count; c++) {
        parts[c] = case_of(arena, lane, words[c + 1], &checks);
        // A supply that has forgotten a seed gives another case for it.
        if (c > 0 && (batch_kind(parts[c]) == 0 || batch_kind(parts[c]) != batch_kind(parts[0])))
            return NULL;
    }
    return merge(arena, lane, parts, count).merged;
}

// Says why, ever more seldom. Wants the lock held.
static void count_skip(const struct lane *lane, const char *reason)
{
    if (is_power_of_two(++lane->tally->skipped))
        console_say("%s: skipped a case: %s", lane->target->label, reason);
}

// A failure of a whole batch has no index.
static void count(struct task *task, size_t index, const struct verdict *verdict)
{
    struct tally *tally = task->lane->tally;
    if (verdict->execution.was_cut_short)
        return;
    const feature_set features = index == SIZE_MAX ? 0 : case_features(task->cases[index]);
    pthread_mutex_lock(&task->campaign->lock);
    lane_count_run(task->campaign, task->lane, verdict);
    if (index != SIZE_MAX && verdict->outcome == OUTCOME_SKIP) {
        count_skip(task->lane, verdict->execution.reason);
    } else if (index != SIZE_MAX) {
        task->has_passed[index] = verdict->outcome == OUTCOME_PASS;
        tally->cases++;
        tally->checks += task->checks[index];
        for (size_t f = 0; f < FEATURE_COUNT; f++)
            tally->features[f] += HAS_FEATURE(features, f);
    }
    pthread_mutex_unlock(&task->campaign->lock);
}

// What running some cases came to. A later one says more.
enum encounter { SAW_NOTHING, SAW_KNOWN, SAW_NEW };

static void charge(struct task *task, enum encounter sighting, double seconds)
{
    task->result.lost += seconds;
    if (sighting == SAW_KNOWN)
        task->known_seconds += seconds;
}

static enum encounter settle(struct arena *arena, struct task *task, size_t index,
                             const struct test_case *test, struct verdict verdict)
{
    enum encounter sighting = SAW_NOTHING;
    if (outcome_is_failure(verdict.outcome)) {
        const double start = clock_now();
        const enum novelty novelty =
            record_failure(arena, task->campaign, task->lane, test, &verdict);
        sighting = novelty == FAILURE_KNOWN ? SAW_KNOWN : SAW_NEW;
        charge(task, sighting, clock_now() - start);
    }
    count(task, index, &verdict);
    return sighting;
}

static enum encounter run_cases(struct task *task, size_t first, size_t count);

// The run was to its end, so each case can be judged by its own buffers.
static enum encounter judge_parts(struct arena *arena, struct task *task, const struct run *run,
                                  bool *is_unexplained)
{
    enum encounter most = SAW_NOTHING;
    for (size_t p = 0; p < run->count; p++) {
        const size_t index = run->first + p;
        const struct verdict verdict =
            judge(arena, task->cases[index], &task->references[index],
                  execution_of_part(arena, &run->batch, p, &run->execution));
        if (verdict.outcome == OUTCOME_PASS) {
            count(task, index, &verdict);
            continue;
        }
        enum encounter sighting = SAW_KNOWN;
        if (count_known_failure(task->campaign, task->lane, task->cases[index], &verdict, false))
            count(task, index, &verdict);
        else
            sighting = run_cases(task, index, 1);
        charge(task, sighting, run->seconds / (double)run->count);
        *is_unexplained |= sighting == SAW_NOTHING;
        most = MAX(most, sighting);
    }
    return most;
}

static enum encounter split(struct task *task, const struct run *run)
{
    // Each half that hangs would cost another time-out.
    const size_t size = run->execution.outcome == OUTCOME_HANG ? 1 : (run->count + 1) / 2;
    enum encounter most = SAW_NOTHING;
    for (size_t done = 0; done < run->count; done += size) {
        const enum encounter sighting =
            run_cases(task, run->first + done, MIN(size, run->count - done));
        most = MAX(most, sighting);
    }
    return most;
}

static enum encounter settle_whole(struct arena *arena, struct task *task, const struct run *run)
{
    const struct reference reference = reference_run(arena, run->batch.merged);
    return settle(arena, task, SIZE_MAX, run->batch.merged,
                  judge(arena, run->batch.merged, &reference, run->execution));
}

static enum encounter examine(struct arena *arena, struct task *task, const struct run *run)
{
    const enum outcome outcome = run->execution.outcome;
    const size_t first = run->first;
    enum encounter sighting = SAW_NOTHING;
    if (run->execution.was_cut_short)
        return sighting;
    bool is_unexplained = false;
    if (run->count == 1) {
        sighting =
            settle(arena, task, first, task->cases[first],
                   judge(arena, task->cases[first], &task->references[first], run->execution));
    } else if (outcome == OUTCOME_PASS) {
        sighting = judge_parts(arena, task, run, &is_unexplained);
    } else {
        sighting = split(task, run);
        is_unexplained = sighting == SAW_NOTHING && outcome != OUTCOME_SKIP;
    }
    if (is_unexplained) {
        const enum encounter whole = settle_whole(arena, task, run);
        sighting = MAX(sighting, whole);
    }
    task->result.was_split |= outcome != OUTCOME_PASS || is_unexplained;
    if (sighting != SAW_NOTHING && (run->count == 1 || outcome != OUTCOME_PASS))
        charge(task, sighting, run->seconds);
    return sighting;
}

static void tell_supply(struct task *task, const struct run *run)
{
    uint64_t seeds[MOST_BATCH];
    const struct test_case *cases[MOST_BATCH];
    struct passed_cases passed = {seeds, cases, 0, run->execution.edges, run->count > 1};
    for (size_t c = run->first; c < run->first + run->count; c++) {
        seeds[passed.count] = task->bin.seeds[c];
        cases[passed.count] = task->cases[c];
        passed.count += task->has_passed[c];
        task->has_passed[c] = false;
    }
    if (passed.count > 0)
        task->result.was_split |= task->campaign->settings.supply->learn(task->lane, passed);
}

static enum encounter run_cases(struct task *task, size_t first, size_t count)
{
    // Nothing that an unhealthy target does needs explaining.
    if (!lane_await_check(task->campaign, task->lane))
        return SAW_NEW;
    struct arena arena = {0};
    struct run run = {first, count, merge(&arena, task->lane, task->cases + first, count), {0}, 0};
    struct run_options options = campaign_run_options(task->campaign);
    options.cases = count;
    options.label = label_of(&arena, task, &run);
    const double start = clock_now();
    run.execution = target_run(&arena, task->lane->target, run.batch.merged, options);
    run.seconds = clock_now() - start + run.execution.restart_seconds;
    const enum encounter sighting = examine(&arena, task, &run);
    if (count == task->bin.count && outcome_is_failure(run.execution.outcome) &&
        !lane_await_check(task->campaign, task->lane))
        keep_before_pause(&arena, task->campaign, task->lane, run.batch.merged);
    if (task->campaign->settings.supply)
        tell_supply(task, &run);
    arena_free(&arena);
    return sighting;
}

static struct offer offer_for(const struct lane *lane, uint64_t seed)
{
    struct arena arena = {0};
    size_t checks = 0;
    const struct test_case *test = case_of(&arena, lane, seed, &checks);
    const struct offer offer = {seed, case_features(test), batch_kind(test)};
    arena_free(&arena);
    return offer;
}

// A shard writes down its seeds before it uses them, so that even kill -9 repeats none.
static uint64_t draw_seed(struct campaign *campaign, struct lane *lane)
{
    const uint64_t seed = lane->next_seed;
    const uint64_t shards = campaign->settings.shard.count;
    lane->next_seed += MAX(shards, 1);
    if (shards > 0 && seed == lane->tally->next_seed) {
        lane->tally->next_seed += SEEDS_PER_LEASE * shards;
        campaign_save(campaign);
    }
    return seed;
}

// False if the lane has no case left.
static bool fill_bin(struct campaign *campaign, struct lane *lane, struct bin *bin)
{
    const struct campaign_settings *settings = &campaign->settings;
    pthread_mutex_lock(&campaign->lock);
    bool is_ready = false;
    while (
        !(is_ready = steering_take(&lane->steering, lane->taken_cases == settings->cases, bin)) &&
        lane->taken_cases < settings->cases) {
        const uint64_t seed = draw_seed(campaign, lane);
        lane->taken_cases++;
        pthread_mutex_unlock(&campaign->lock);
        const bool is_drawn = !settings->supply || settings->supply->draw(lane, seed);
        const struct offer offer = offer_for(lane, seed);
        pthread_mutex_lock(&campaign->lock);
        if (!is_drawn) {
            lane->taken_cases = settings->cases;
        } else if (!steering_has_time_for(&lane->steering, offer)) {
            lane->taken_cases--;
        } else if (!steering_offer(&lane->steering, offer)) {
            lane->taken_cases--;
            lane->tally->avoided++;
        }
    }
    is_ready &= !campaign->has_failed;
    pthread_mutex_unlock(&campaign->lock);
    return is_ready;
}

// A case that the reference cannot finish is spirvet's fault, but no reason to end a week's run.
static void skip_unjudged(struct task *task, const struct error *error)
{
    pthread_mutex_lock(&task->campaign->lock);
    count_skip(task->lane, error->message);
    pthread_mutex_unlock(&task->campaign->lock);
}

static void generate_cases(struct task *task)
{
    struct arena *arena = &task->arena;
    struct bin *bin = &task->bin;
    task->cases = NEW(arena, const struct test_case *, bin->count);
    task->references = NEW(arena, struct reference, bin->count);
    task->checks = NEW(arena, size_t, bin->count);
    size_t kept = 0;
    for (size_t c = 0; c < bin->count; c++) {
        bin->seeds[kept] = bin->seeds[c];
        task->cases[kept] = case_of(arena, task->lane, bin->seeds[kept], &task->checks[kept]);
        struct error error;
        if (reference_of_generated(arena, task->cases[kept], &task->references[kept], &error))
            kept++;
        else
            skip_unjudged(task, &error);
    }
    bin->count = kept;
}

void fuzz_one_batch(struct campaign *campaign, struct lane *lane)
{
    const double start = clock_now();
    struct task task = {.campaign = campaign, .lane = lane};
    if (!fill_bin(campaign, lane, &task.bin))
        return;
    generate_cases(&task);
    if (task.bin.count > 0)
        run_cases(&task, 0, task.bin.count);
    arena_free(&task.arena);

    task.result.seconds = clock_now() - start;
    pthread_mutex_lock(&campaign->lock);

    steering_learn(&lane->steering, &task.bin, task.result);
    lane->tally->seconds += task.result.seconds;
    lane->tally->known_seconds += task.known_seconds;
    pthread_mutex_unlock(&campaign->lock);
}
