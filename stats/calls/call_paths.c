#include "stats/calls/call_paths.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/view_build.h"

/* Parts of a value: one that an input's rounding explains, and one that is worth a warning. */
#define ROUNDING 1e-6
#define NOTICEABLE 1e-3

/* For the caller to free; the outermost first. */
static const char **list_frames(const PmFrames *frames)
{
    const char **names = g_new(const char *, frames->length);
    for (; frames; frames = frames->head)
        names[frames->length - 1] = frames->leaf;
    return names;
}

char *pm_frames_name(const PmFrames *frames)
{
    g_autofree const char **names = list_frames(frames);
    return pm_name_of_frames(names, frames->length);
}

/* `head` may be NULL, and the names are interned. */
static PmFrames *extend(PmCallPaths *paths, PmFrames *head, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const void *key[] = {head, names[i]};
        uint32_t number = pm_numbering_add(&paths->frame_numbers, key, sizeof key);
        if (number == paths->all_frames->len) {
            PmFrames *frames = g_new(PmFrames, 1);
            *frames = (PmFrames){head, names[i], .length = head ? head->length + 1 : 1};
            bool is_new = g_hash_table_add(paths->routines, (void *)names[i]);
            for (const PmFrames *outer = is_new ? NULL : head; outer && !frames->recurs; outer = outer->head)
                frames->recurs = outer->leaf == names[i];
            g_ptr_array_add(paths->all_frames, frames);
        }
        head = paths->all_frames->pdata[number];
    }
    return head;
}

/* Those of each flat event and call path. A link leads to an earlier event. */
static PmFrames **frames_of_events(PmCallPaths *paths, const PmEvents *events)
{
    PmFrames **frames = g_new0(PmFrames *, pm_events_count(events) + 1);
    for (size_t e = 0; e < pm_events_count(events); e++) {
        const PmEvent *event = pm_events_at(events, e);
        if (!(event->kind & (PM_KIND_FLAT | PM_KIND_PATH)))
            continue;
        g_autoptr(GPtrArray) names = pm_name_frames(event->name);
        bool may_link = events->link_paths && event->kind == PM_KIND_PATH && *event->name == *PM_LINK_MARK;
        size_t above = may_link ? g_ascii_strtoull(event->name + 1, NULL, 10) : e,
               skipped = above < e && frames[above] && names->len > 1;
        frames[e] = extend(paths, skipped ? frames[above] : NULL, (const char *const *)names->pdata + skipped,
                           names->len - skipped);
    }
    return frames;
}

/* Adds the values to those that the path has. */
static PmCallPath *add_path(PmCallPaths *paths, PmFrames *frames, const double *values)
{
    PmCallPath *path = frames->path;
    if (!path) {
        path = frames->path = g_new(PmCallPath, 1);
        *path = (PmCallPath){frames, .event = PM_NO_EVENT};
        g_ptr_array_add(paths->list, path);
        paths->longest = MAX(paths->longest, frames->length);
    }
    path->calls += values[PM_CALLS];
    path->exclusive += values[PM_EXCLUSIVE];
    path->inclusive += values[PM_INCLUSIVE];
    paths->total += values[PM_EXCLUSIVE];
    return path;
}

static PmCell known_means(const PmTrial *trial, const double *means)
{
    PmCell cell;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++)
        cell.field[field] = trial->fields & PM_FIELD(field) ? means[field] : NAN;
    return cell;
}

/* What no path holds of a routine's flat values, it spent as a root. */
static void add_root(PmCallPaths *paths, const char *name, PmCell flat, const PmCell *in_paths)
{
    bool is_root = !in_paths;
    for (PmField field = 0; in_paths && field <= PM_CALLS; field++) {
        double whole = flat.field[field], rest = whole - in_paths->field[field];
        bool remains = rest > ROUNDING * fabs(whole);
        is_root |= remains;
        flat.field[field] = remains || isnan(rest) ? rest : 0;
    }
    /* Under recursion the paths' inclusive values overlap, and the difference says nothing. */
    if (in_paths && flat.field[PM_INCLUSIVE] <= flat.field[PM_EXCLUSIVE] * (1 - ROUNDING))
        flat.field[PM_INCLUSIVE] = NAN;
    if (is_root)
        add_path(paths, extend(paths, NULL, &name, 1), flat.field)->is_remainder = in_paths != NULL;
}

static int by_falling_time(const void *a, const void *b)
{
    const PmEventSummary *left = a, *right = b;
    double times[] = {left->mean[PM_EXCLUSIVE], right->mean[PM_EXCLUSIVE]};
    return times[0] != times[1] ? (times[0] < times[1]) - (times[0] > times[1])
                                : pm_compare_natural(left->name, right->name);
}

/* The view's events with their means, or where it has only sums, those of some kinds that ran. */
static GArray *list_timers(const PmView *view, unsigned kinds)
{
    GArray *timers = g_array_new(false, false, sizeof(PmEventSummary));
    const PmEvents *events = view->trial->events;
    if (!view->values->only_sums)
        return g_array_append_vals(timers, view->events, (unsigned)view->n_events);
    for (uint32_t e = 0; e < pm_events_count(events); e++) {
        PmEventSummary timer = {.name = pm_events_at(events, e)->name, .source = e};
        bool ran = false;
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            ran |= (timer.mean[field] = view->values->sums[(size_t)e * PM_FIELD_COUNT + field] /
                                        (double)view->trial->share.total) != 0;
        if (ran && pm_events_at(events, e)->kind & kinds)
            g_array_append_val(timers, timer);
    }
    g_array_sort(timers, by_falling_time);
    return timers;
}

/* Returns the sum of the flat events. */
static double add_timers(PmCallPaths *paths, const PmView *flat, const PmView *called)
{
    const PmTrial *trial = flat->trial;
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree PmFrames **frames_of = frames_of_events(paths, trial->events);
    g_autoptr(GArray) calls = list_timers(called, PM_KIND_FLAT | PM_KIND_PATH),
                      routines = list_timers(flat, PM_KIND_FLAT);
    for (size_t i = 0; i < calls->len; i++) {
        const PmEventSummary *timer = &g_array_index(calls, PmEventSummary, i);
        PmFrames *frames = frames_of[timer->source];
        if (!frames || frames->length == 1)
            continue;
        PmCell means = known_means(trial, timer->mean);
        add_path(paths, frames, means.field)->event = timer->source;
        if (!g_hash_table_contains(sums, frames->leaf))
            g_hash_table_insert(sums, (void *)frames->leaf, g_new0(PmCell, 1));
        PmCell *sum = g_hash_table_lookup(sums, frames->leaf);
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            sum->field[field] += means.field[field];
    }
    double total = 0;
    for (size_t i = 0; i < routines->len; i++) {
        const PmEventSummary *timer = &g_array_index(routines, PmEventSummary, i);
        const char *name = pm_intern(timer->name);
        PmCell means = known_means(trial, timer->mean);
        add_root(paths, name, means, g_hash_table_lookup(sums, name));
        double *inclusive = g_new(double, 1);
        *inclusive = means.field[PM_INCLUSIVE];
        g_hash_table_insert(paths->flat_inclusive, (void *)name, inclusive);
        total += means.field[PM_EXCLUSIVE];
    }
    return total;
}

static bool is_phase(const PmEvents *events, const char *name)
{
    uint32_t number = pm_events_find(events, name);
    return number != PM_NO_EVENT && pm_event_in_group(pm_events_at(events, number), "TAU_PHASE");
}

static void recognise_phases(PmCallPaths *paths, const PmEvents *events)
{
    if (paths->longest != 2)
        return;
    for (size_t i = 0; i < paths->list->len; i++) {
        const PmCallPath *path = paths->list->pdata[i];
        if (path->frames->head && !is_phase(events, path->frames->head->leaf))
            return;
    }
    paths->kind = PM_PATHS_OF_PHASES;
    for (size_t i = 0; i < paths->list->len; i++) {
        PmCallPath *path = paths->list->pdata[i];
        path->encloses_nothing = !is_phase(events, path->frames->leaf);
    }
    pm_note("this is a phase profile: under a phase are the routines that ran in it at any depth, each with "
            "its exclusive value alone");
}

/* A context repeats its timer's name, and a summary its samples' function. */
static void drop_sampling_frames(GPtrArray *frames)
{
    unsigned kept = 0;
    for (size_t i = 0; i < frames->len; i++) {
        const char *frame = frames->pdata[i];
        bool is_context = g_str_has_prefix(frame, "[CONTEXT] ") || g_str_has_prefix(frame, "[INTERMEDIATE] ");
        if (is_context && !kept)
            frames->pdata[kept++] = (void *)pm_intern(strchr(frame, ' ') + 1);
        else if (!is_context && !g_str_has_prefix(frame, "[SUMMARY] "))
            frames->pdata[kept++] = (void *)frame;
    }
    g_ptr_array_set_size(frames, (int)kept);
}

/* Returns the sum of the flat samples. */
static double add_samples(PmCallPaths *paths, const PmView *view)
{
    const PmEvents *events = view->trial->events;
    g_autofree uint32_t *order = pm_events_by_name(events);
    double sampled = 0;
    paths->kind = PM_PATHS_OF_SAMPLES;
    for (size_t i = 0; i < pm_events_count(events); i++) {
        const PmEvent *event = pm_events_at(events, order[i]);
        /* No view holds these paths. A sample calls nothing, so its inclusive sum is its own. */
        double mean = view->metric->values->sums[(size_t)order[i] * PM_FIELD_COUNT + PM_INCLUSIVE] /
                      (double)view->trial->share.total;
        if (event->kind == PM_KIND_SAMPLE) {
            sampled += mean;
        } else if (mean != 0 && g_str_has_prefix(pm_name_leaf(event->name), "[SAMPLE] ") &&
                   !pm_event_in_group(event, "TAU_CALLPATH_DERIVED")) {
            g_autoptr(GPtrArray) frames = pm_name_frames(event->name);
            drop_sampling_frames(frames);
            add_path(paths, extend(paths, NULL, (const char *const *)frames->pdata, frames->len),
                     (double[]){[PM_EXCLUSIVE] = mean, [PM_INCLUSIVE] = mean, [PM_CALLS] = NAN});
        }
    }
    return sampled;
}

/* An input need not have a row for each caller. */
static void add_missing_callers(PmCallPaths *paths)
{
    g_autoptr(GHashTable) tails = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; paths->kind != PM_PATHS_OF_SAMPLES && paths->longest > 1 && i < paths->list->len;
         i++) {
        PmCallPath *path = paths->list->pdata[i];
        g_autofree const char **names =
            path->frames->length == paths->longest ? list_frames(path->frames) : NULL;
        if (names)
            g_hash_table_add(tails,
                             (void *)(path->tail = extend(paths, NULL, names + 1, paths->longest - 1)));
    }
    for (size_t i = 0; i < paths->list->len; i++) {
        PmFrames *head = (PmFrames *)((PmCallPath *)paths->list->pdata[i])->frames->head;
        if (head && !head->path && !g_hash_table_contains(tails, head))
            add_path(paths, head, (double[]){[PM_INCLUSIVE] = NAN, [PM_CALLS] = NAN});
    }
}

static void set_categories(const PmCallPaths *paths, const PmEvents *events)
{
    for (size_t i = 0; i < paths->list->len; i++) {
        PmCallPath *path = paths->list->pdata[i];
        uint32_t number =
            path->event != PM_NO_EVENT ? path->event : pm_events_find(events, path->frames->leaf);
        if (number != PM_NO_EVENT)
            path->category = pm_category_name(pm_events_meaning(events, pm_events_at(events, number)));
    }
}

PmRequest pm_call_paths_request(PmRequest request, const PmSelection *selection)
{
    request.summed |= PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE) | PM_FIELD(PM_CALLS);
    request.sums_suffice = request.links_paths = selection->level != PM_LEVEL_SAMPLE;
    request.kinds |= selection->level == PM_LEVEL_SAMPLE ? PM_KIND_SAMPLE | PM_KIND_OTHER : PM_KIND_PATH;
    return request;
}

static PmView *view_at(PmTrial *trial, PmSelection *selection, PmLevel level, GError **error)
{
    selection->level = level;
    return pm_view_new(trial, selection, error);
}

static bool check_metric(const PmView *view, bool of_samples, GError **error)
{
    if (!pm_metric_adds_up(view->metric))
        return pm_fail_usage(error, "%s does not add up, so it makes no tree; try 'profile --level callpath'",
                             view->metric->name);
    return !of_samples || !view->derivation ||
           pm_fail_usage(error, "a tree of samples takes no formula; give --metric a measured one");
}

PmCallPaths *pm_call_paths_new(PmTrial *trial, const PmSelection *selection, GError **error)
{
    bool of_samples = selection->level == PM_LEVEL_SAMPLE;
    PmSelection of_view = *selection, of_flat = *selection;
    if (!of_samples && (trial->events->kinds_seen & (PM_KIND_SAMPLE | PM_KIND_PATH)) == PM_KIND_SAMPLE) {
        pm_fail(error, "%s: its timers have no call paths; try --level sample, or record with TAU_CALLPATH=1",
                trial->origin);
        return NULL;
    }
    g_autoptr(PmView) view =
        view_at(trial, &of_view, of_samples ? PM_LEVEL_SAMPLE : PM_LEVEL_CALLPATH, error);
    if (!of_samples && trial->events->kinds_seen & PM_KIND_SAMPLE)
        pm_note("the samples repeat the timers' time and are left out; --level sample has their tree");
    if (!view || !check_metric(view, of_samples, error))
        return NULL;
    g_autoptr(PmView) flat = of_samples ? NULL : view_at(trial, &of_flat, PM_LEVEL_FLAT, error);
    if (!of_samples && !flat)
        return NULL;

    g_autoptr(PmCallPaths) paths = g_new(PmCallPaths, 1);
    *paths = (PmCallPaths){.list = g_ptr_array_new_with_free_func(g_free),
                           .all_frames = g_ptr_array_new_with_free_func(g_free),
                           .routines = g_hash_table_new(NULL, NULL),
                           .flat_inclusive = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .label = pm_quantity_label(view->metric, PM_INCLUSIVE),
                           .unit = pm_quantity_unit(view->metric, PM_INCLUSIVE)};
    double expected = of_samples ? add_samples(paths, view) : add_timers(paths, flat, view);
    if (!of_samples)
        recognise_phases(paths, trial->events);
    if (!paths->list->len) {
        pm_fail(error, "%s: the threads have no call paths; record with TAU_CALLPATH=1, or see 'profile%s'",
                trial->origin, of_samples ? " --level sample" : "");
        return NULL;
    }
    if (fabs(paths->total - expected) > NOTICEABLE * fabs(expected))
        pm_warn("%s: its call paths add up to %.6g %s but its flat rows to %.6g; percent is of the former",
                trial->origin, paths->total, paths->unit, expected);
    add_missing_callers(paths);
    set_categories(paths, trial->events);
    return g_steal_pointer(&paths);
}

void pm_call_paths_free(PmCallPaths *paths)
{
    pm_numbering_clear(&paths->frame_numbers);
    g_ptr_array_unref(paths->all_frames);
    g_hash_table_unref(paths->routines);
    g_hash_table_unref(paths->flat_inclusive);
    g_ptr_array_unref(paths->list);
    g_free(paths);
}
