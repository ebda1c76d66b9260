#include "core/rewrite/remap.h"

#include <math.h>

#include "core/base/text.h"
#include "core/trial/rank_summary.h"

typedef struct {
    uint32_t from, to;
    double inclusive, others;
} Term;

PmRemap *pm_remap_new(PmTrial *trial, unsigned kinds)
{
    PmRemap *remap = g_new(PmRemap, 1);
    *remap = (PmRemap){trial, pm_events_new(kinds), g_array_new(false, false, sizeof(Term))};
    remap->events->kinds_seen = trial->events->kinds_seen;
    remap->events->region = trial->events->region;
    remap->events->all_flat = trial->events->all_flat;
    return remap;
}

void pm_remap_free(PmRemap *remap)
{
    pm_events_free(remap->events);
    g_array_unref(remap->terms);
    g_free(remap);
}

uint32_t pm_remap_event(PmRemap *remap, const char *name, uint32_t model)
{
    PmEvent event = *pm_events_at(remap->trial->events, model);
    event.name = name;
    return event.kind & remap->events->kinds_wanted ? pm_events_join(remap->events, event) : PM_NO_EVENT;
}

void pm_remap_add(PmRemap *remap, uint32_t from, uint32_t to, double inclusive, double others)
{
    if (to == PM_NO_EVENT)
        return;
    g_array_append_vals(remap->terms, &(Term){from, to, inclusive, others}, 1);
    if (pm_events_at(remap->trial->events, from)->inclusive_unknown && inclusive != 0)
        pm_remap_forget_inclusive(remap, to);
}

uint32_t pm_remap_copy(PmRemap *remap, uint32_t from, const char *name)
{
    uint32_t to = pm_remap_event(remap, name, from);
    pm_remap_add(remap, from, to, 1, 1);
    return to;
}

void pm_remap_add_path(PmRemap *remap, const PmNestedPath *path, PmWhere recursion)
{
    const PmEvents *events = remap->trial->events;
    g_autofree char *part = pm_word_index("MPI", pm_events_at(events, path->event)->groups) >= 0
                                ? g_strconcat(PM_BELOW_MPI_MARK, pm_nested_leaf(path), NULL)
                                : NULL;
    const uint32_t models[] = {path->routine, part ? pm_events_find(events, part) : PM_NO_EVENT};
    for (size_t i = 0; i < G_N_ELEMENTS(models) && models[i] != PM_NO_EVENT; i++) {
        uint32_t to = pm_remap_event(remap, pm_events_at(events, models[i])->name, models[i]);
        pm_remap_add(remap, path->event, to, recursion == PM_OUTSIDE, 1);
        if (recursion == PM_EITHER)
            pm_remap_forget_inclusive(remap, to);
    }
}

void pm_remap_forget_inclusive(PmRemap *remap, uint32_t to)
{
    if (to != PM_NO_EVENT)
        pm_events_at(remap->events, to)->inclusive_unknown = true;
}

static PmCell weigh(const PmRemap *remap, const Term *term, const double *fields)
{
    PmCell cell;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++)
        cell.field[field] = term->others * fields[field];
    cell.field[PM_INCLUSIVE] = pm_events_at(remap->events, term->to)->inclusive_unknown ? NAN
                               : term->inclusive != 0 ? term->inclusive * fields[PM_INCLUSIVE]
                                                      : 0;
    return cell;
}

/* The terms of each old event as a list, by their indices from 1. */
typedef struct {
    uint32_t *first, *next;
} Lists;

static void remap_rows(const PmRemap *remap, Lists lists, PmValues *old, PmValues *values)
{
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(values);
    for (size_t t = 0; t < old->rows->len; t++) {
        PmRow *row = pm_values_row(old, t);
        for (size_t i = 0; i < row->count; i++) {
            PmCell from = {0};
            for (size_t field = 0, run = 0; field < PM_FIELD_COUNT; field++)
                if (old->by_thread & PM_FIELD(field))
                    from.field[field] = row->cells[run++ * row->count + i];
            for (uint32_t k = lists.first[row->events[i]]; k; k = lists.next[k]) {
                const Term *term = &g_array_index(remap->terms, Term, k - 1);
                PmCell cell = weigh(remap, term, from.field);
                pm_cell_set_add(&writer->row, term->to, &cell);
            }
        }
        pm_row_writer_commit(writer, t);
        pm_row_release(row);
    }
}

static void remap_sums(const PmRemap *remap, const PmValues *old, PmValues *values)
{
    values->summed = old->summed;
    values->sums = g_new0(double, (pm_events_count(remap->events) + 1) * PM_FIELD_COUNT);
    for (size_t k = 0; k < remap->terms->len; k++) {
        const Term *term = &g_array_index(remap->terms, Term, k);
        PmCell cell = weigh(remap, term, old->sums + (size_t)term->from * PM_FIELD_COUNT);
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            values->sums[(size_t)term->to * PM_FIELD_COUNT + field] += cell.field[field];
    }
}

/* The extremes of a sum do not follow from those of its parts. */
static void remap_extremes(const PmRemap *remap, const PmValues *old, PmValues *values)
{
    pm_values_open_extremes(values, pm_events_count(remap->events));
    values->slowest = old->slowest;
    g_autofree uint32_t *parts = g_new0(uint32_t, pm_events_count(remap->events) + 1);
    for (size_t k = 0; k < remap->terms->len; k++) {
        const Term *term = &g_array_index(remap->terms, Term, k);
        values->extremes[term->to] = pm_extremes_of(parts[term->to]++ ? NULL : old, term->from);
    }
}

void pm_remap_apply(PmRemap *remap)
{
    PmTrial *trial = remap->trial;
    g_autofree uint32_t *first = g_new0(uint32_t, pm_events_count(trial->events) + 1);
    g_autofree uint32_t *next = g_new0(uint32_t, remap->terms->len + 1);
    for (uint32_t k = remap->terms->len; k > 0; k--) {
        uint32_t from = g_array_index(remap->terms, Term, k - 1).from;
        next[k] = first[from];
        first[from] = k;
    }
    for (size_t m = 0; m < trial->metrics->len; m++) {
        g_autoptr(PmValues) old = pm_trial_metric(trial, m)->values;
        if (!old)
            continue;
        PmValues *values = pm_trial_metric(trial, m)->values =
            pm_values_new(old->by_thread, 0, old->rows->len);
        values->events = remap->events;
        remap_rows(remap, (Lists){first, next}, old, values);
        if (old->sums)
            remap_sums(remap, old, values);
        if (old->extremes)
            remap_extremes(remap, old, values);
    }
    for (size_t i = trial->timeline ? trial->timeline->cells->len : 0; i > 0; i--) {
        uint32_t *event = &g_array_index(trial->timeline->cells, PmTimelineCell, i - 1).event,
                 k = first[*event];
        if (k)
            *event = g_array_index(remap->terms, Term, k - 1).to;
        else
            g_array_remove_index_fast(trial->timeline->cells, (unsigned)i - 1);
    }
    PmEvents *old_events = trial->events;
    trial->events = remap->events;
    remap->events = old_events;
}
