#include "loaders/formats/log/trial.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/trial/rank_summary.h"
#include "core/trial/timing_only.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/build/totals.h"
#include "loaders/build/trial_builder.h"
#include "loaders/tables/labels.h"

/* Shares of the run time. Parts may pass their whole by the first, and a rest below the second is rounding.
 */
#define OVERSHOOT 0.02
#define LEAST_REST 0.001

enum {
    NAMES_WITH_COUNTS = 3 /* the file's, and those of two folders above it */
};

/* Where a timer stands in the run. */
typedef struct {
    const PmLogTimer *timer;
    uint32_t parent, node;
    double of_children;
    bool overlaps, has_children;
} Place;

static void describe(PmTrial *trial, const PmLogRun *run)
{
    static const char *const statuses[] = {"finished", "unfinished", "failed"};
    const PmLogDescription *description = run->description;
    pm_metadata_set(trial->metadata, "program", description->name);
    for (size_t v = PM_LOG_CORES; v < description->variables->len; v++) {
        const PmLogVariable *variable = pm_log_variable(description, v);
        if (*variable->name == '_' || (variable->is_count && run->numbers[v] == 0))
            continue;
        if (run->texts[v])
            pm_metadata_set(trial->metadata, variable->name, run->texts[v]);
        else if (!isnan(run->numbers[v]))
            pm_metadata_set_number(trial->metadata, variable->name, run->numbers[v]);
    }
    pm_metadata_set(trial->metadata, "status", statuses[run->status]);
    if (description->measure && pm_metadata_get(trial->metadata, description->measure))
        pm_metadata_set(trial->metadata, PM_COMPARED_BY, description->measure);
    const char *timer = pm_log_run_timed_by(run);
    if (timer) {
        pm_metadata_set(trial->metadata, "timer", timer);
        pm_note("the report has no total, so the run time is that of its largest timer, '%s'",
                pm_short(timer));
    }
}

/* For a report that does not tell its workers: a count with its noun, in the file's name or its folder's. */
static void count_by_name(PmTrial *trial, const char *path)
{
    static const char *const keys[] = {[PM_KEY_CORES] = "cores",
                                       [PM_KEY_RANKS] = "ranks",
                                       [PM_KEY_THREADS] = "threads",
                                       [PM_KEY_NODES] = "nodes",
                                       [PM_KEY_GPUS] = "gpus"};
    double counts[G_N_ELEMENTS(keys)] = {0};
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (size_t end = g_strv_length(names), i = end; i > 0 && i + NAMES_WITH_COUNTS > end; i--) {
        for (PmLabel label = {.rest = names[i - 1]};
             (label = pm_label_with_count(label.rest, false)).count;) {
            PmKeyKind kind = pm_key_kind(label.noun);
            if (kind >= G_N_ELEMENTS(keys) || counts[kind] > 0 ||
                pm_metadata_get(trial->metadata, keys[kind]))
                continue;
            counts[kind] = fmin(g_ascii_strtod(label.count, NULL), G_MAXINT);
            pm_metadata_set_number(trial->metadata, keys[kind], counts[kind]);
            pm_note("the logs do not tell their cores, so the %s are taken from their names", keys[kind]);
        }
    }
    /* Beside nodes, threads may be those of one node or of all. */
    double ranks = counts[PM_KEY_RANKS] > 0 || counts[PM_KEY_NODES] > 0 ? counts[PM_KEY_RANKS]
                                                                        : counts[PM_KEY_THREADS] > 0;
    trial->ranks = (size_t)counts[PM_KEY_RANKS];
    trial->cores = counts[PM_KEY_CORES] > 0 ? counts[PM_KEY_CORES] : ranks * fmax(counts[PM_KEY_THREADS], 1);
    if (trial->cores > 0)
        pm_metadata_set_number(trial->metadata, "cores", trial->cores);
}

static uint32_t timer_named(const PmLogRun *run, const char *name, uint32_t before)
{
    for (uint32_t i = 0; i < before; i++)
        if (g_str_equal(((PmLogTimer *)run->timers->pdata[i])->name, name))
            return i;
    return PM_LOG_NO_TIMER;
}

/* A timer keeps a share of the run only if it fits beside its siblings. Returns the sum of the outermost. */
static double place_timers(const PmLogRun *run, Place *places)
{
    double time = run->numbers[PM_LOG_TIME], outermost = 0;
    for (uint32_t i = 0; i < run->timers->len; i++) {
        const PmLogTimer *timer = run->timers->pdata[i];
        uint32_t parent = timer->parent_name && timer->parent == PM_LOG_NO_TIMER
                              ? timer_named(run, timer->parent_name, i)
                              : timer->parent;
        bool overlaps = isnan(timer->field[PM_LOG_MEAN]) ||
                        (parent == PM_LOG_NO_TIMER ? timer->parent_name != NULL : places[parent].overlaps);
        places[i] = (Place){.timer = timer, .parent = parent, .overlaps = overlaps};
        if (!overlaps)
            *(parent == PM_LOG_NO_TIMER ? &outermost : &places[parent].of_children) +=
                timer->field[PM_LOG_MEAN];
    }
    for (Place *place = places; place < places + run->timers->len; place++) {
        Place *parent = place->parent == PM_LOG_NO_TIMER ? NULL : &places[place->parent];
        double excess = parent ? parent->of_children - parent->timer->field[PM_LOG_MEAN] : outermost - time;
        place->overlaps |= excess > OVERSHOOT * time || (parent && parent->overlaps);
        if (parent && !place->overlaps)
            parent->has_children = true;
    }
    return outermost - time > OVERSHOOT * time ? 0 : outermost;
}

static char *groups_of(const PmLogDescription *description, const Place *place)
{
    GString *groups = g_string_new(place->overlaps ? PM_OVERLAPPING_GROUP : "");
    for (size_t r = 0; r < description->rules->len; r++) {
        const PmLogRule *rule = description->rules->pdata[r];
        if (rule->kind == PM_LOG_GROUP && pm_log_pattern_matches(rule->pattern, place->timer->name))
            g_string_append_printf(groups, "%s%s", groups->len ? "|" : "", rule->key);
    }
    return g_string_free(groups, false);
}

static PmCell cell_of(const Place *place)
{
    const double *field = place->timer->field;
    double inclusive = fmax(field[PM_LOG_INCLUSIVE], field[PM_LOG_MEAN]);
    if (isnan(inclusive))
        inclusive = fmax(fmax(field[PM_LOG_INCLUSIVE_MAX], field[PM_LOG_MAX]), 0);
    double exclusive =
        place->overlaps ? 0 : fmax(field[PM_LOG_MEAN] - (place->has_children ? place->of_children : 0), 0);
    return (PmCell){{exclusive, inclusive, fmax(field[PM_LOG_CALLS], 0)}};
}

static PmExtremes extremes_of(const Place *place, bool is_serial)
{
    const double *field = place->timer->field;
    double longest = isnan(field[PM_LOG_INCLUSIVE]) ? fmax(field[PM_LOG_INCLUSIVE_MAX], field[PM_LOG_MAX])
                                                    : field[PM_LOG_INCLUSIVE_MAX];
    PmCell cell = cell_of(place);
    if (is_serial && !place->overlaps)
        return (PmExtremes){cell.field[PM_EXCLUSIVE], cell.field[PM_EXCLUSIVE], cell.field[PM_INCLUSIVE]};
    return place->overlaps || place->has_children
               ? (PmExtremes){NAN, NAN, longest}
               : (PmExtremes){field[PM_LOG_MIN], field[PM_LOG_MAX], longest};
}

/* Those of a routine in several places do not follow from those of each. */
static void set_extremes(const PmTrialBuilder *builder, const PmLogRun *run, const Place *places)
{
    PmValues *values = pm_trial_metric(builder->trial, 0)->values;
    size_t n_events = pm_events_count(builder->trial->events);
    if (!values)
        return;
    pm_values_open_extremes(values, n_events);
    values->slowest = run->numbers[PM_LOG_TIME];
    g_autofree bool *is_met = g_new0(bool, n_events + 1);
    for (const Place *place = places; place < places + run->timers->len; place++) {
        PmExtremes extremes = extremes_of(place, run->numbers[PM_LOG_RANKS] == 1);
        uint32_t routine = pm_call_tree_routine(builder->tree, place->node),
                 path = pm_call_tree_path(builder->tree, place->node);
        if (routine != PM_NO_EVENT) {
            values->extremes[routine] = is_met[routine] ? (PmExtremes){NAN, NAN, NAN} : extremes;
            is_met[routine] = true;
        }
        if (path != PM_NO_EVENT)
            values->extremes[path] = extremes;
    }
}

static bool add_timers(PmTrialBuilder *builder, const PmLogRun *run, GError **error)
{
    PmTrial *trial = builder->trial;
    g_autofree Place *places = g_new0(Place, run->timers->len);
    double rest = run->numbers[PM_LOG_TIME] - place_timers(run, places);
    PmBuilderThread *thread = pm_builder_add_thread(builder, 0, 0);
    trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    size_t overlapping = 0;
    for (Place *place = places; place < places + run->timers->len; place++) {
        overlapping += place->overlaps;
        g_autofree char *groups = groups_of(run->description, place);
        uint32_t parent = place->parent == PM_LOG_NO_TIMER ? PM_NO_NODE : places[place->parent].node;
        place->node = pm_call_tree_child(builder->tree, parent, place->timer->name, groups);
        if (!pm_call_tree_check(builder->tree, error)) {
            g_prefix_error(error, "%s: ", trial->origin);
            return false;
        }
        pm_builder_add(thread, 0, place->node, cell_of(place));
        trial->fields |= isnan(place->timer->field[PM_LOG_CALLS]) ? 0 : PM_FIELD(PM_CALLS);
    }
    if (overlapping && overlapping + 1 >= run->timers->len &&
        pm_request_event_use(builder->request) == PM_EVENTS_NEEDED)
        pm_note("the report's timers overlap, so they have no shares of the run; profile ranks their "
                "inclusive times, and so do diff and speedup --show events with --value inclusive");
    if (rest > LEAST_REST * run->numbers[PM_LOG_TIME])
        pm_builder_add(thread, 0, pm_call_tree_child(builder->tree, PM_NO_NODE, PM_UNTIMED_REST, ""),
                       (PmCell){{rest, rest}});
    pm_trial_mark_statistics(trial, (size_t)trial->cores, trial->ranks);
    if (!pm_builder_finish(builder, NULL, error))
        return false;
    set_extremes(builder, run, places);
    return true;
}

bool pm_log_add_trial(const PmLogRun *run, const PmSource *source, const PmRequest *request,
                      GPtrArray *trials, GError **error)
{
    if (request->ranks || request->threads)
        return pm_fail_usage(
            error, "%s: a log has no single ranks or threads for --ranks or --threads to keep", source->path);
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    PmTrial *trial = builder->trial;
    trial->name = run->number ? g_strdup_printf("run%zu", run->number) : NULL;
    trial->format = run->description->name;
    trial->cores = fmax(run->numbers[PM_LOG_CORES], 0);
    trial->ranks = (size_t)fmax(run->numbers[PM_LOG_RANKS], 0);
    describe(trial, run);
    if (trial->cores == 0 && run->status == PM_LOG_FINISHED)
        count_by_name(trial, source->path);
    pm_builder_metric(builder, "time", PM_METRIC_WALL_TIME, 1);
    if (run->is_cut && run->status == PM_LOG_FINISHED)
        pm_warn("%s: ends inside its report, so timers or digits may be missing; is it cut off?",
                source->path);
    bool has_timers = run->timers->len && pm_log_run_has_time(run);
    pm_metadata_set(trial->metadata, PM_RUN_TIME_SOURCE, has_timers ? "a log" : "a log without timers");
    if (has_timers)
        return add_timers(builder, run, error);
    trial->detail = PM_DETAIL_RUN_TIME;
    trial->run_time = fmax(run->numbers[PM_LOG_TIME], 0);
    return pm_timing_only_wants_rate(trial->metadata, request->metric) ||
           pm_trial_find_metric(trial, request->metric, error);
}
