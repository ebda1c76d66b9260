#include "core/view/derived.h"

#include <math.h>

#include "core/view/spread.h"
#include "core/view/view_steps.h"

PmDerivation *pm_derivation_new(PmFormula *formula)
{
    PmDerivation *derivation = g_new(PmDerivation, 1);
    *derivation =
        (PmDerivation){.formula = formula,
                       .parts = g_ptr_array_new_with_free_func((GDestroyNotify)pm_view_free_measured),
                       .part_of = g_new0(size_t, formula->n_operands)};
    return derivation;
}

void pm_derivation_free(PmDerivation *derivation)
{
    g_ptr_array_unref(derivation->parts);
    g_clear_pointer(&derivation->values, pm_values_free);
    pm_formula_free(derivation->formula);
    g_free(derivation->part_of);
    g_free(derivation->thread_calls);
    g_free(derivation);
}

static const PmView *main_part(const PmDerivation *derivation)
{
    return derivation->parts->pdata[0];
}

static const PmView *operand_part(const PmDerivation *derivation, size_t operand)
{
    return derivation->parts->pdata[derivation->part_of[operand]];
}

/* Where an operand is found when the formula's `field` is wanted. */
static PmField operand_field(const PmDerivation *derivation, size_t operand, PmField field)
{
    return derivation->formula->operands[operand] == PM_CALLS_OPERAND ? PM_CALLS : field;
}

static double operand_of_thread(const PmDerivation *derivation, size_t operand, size_t thread)
{
    return derivation->formula->operands[operand] == PM_CALLS_OPERAND
               ? derivation->thread_calls[thread]
               : operand_part(derivation, operand)->thread_times[thread];
}

static size_t add_part(const PmView *view, const PmEventMap *map, size_t metric)
{
    PmDerivation *derivation = view->derivation;
    PmView *part = g_new(PmView, 1);
    *part = (PmView){.trial = view->trial,
                     .selection = view->selection,
                     .metric = pm_trial_metric(view->trial, metric),
                     .values = pm_trial_metric(view->trial, metric)->values,
                     .largest_unstored = NAN};
    if (!derivation->parts->len && derivation->formula->uses_calls)
        derivation->thread_calls = pm_view_sum_threads(part, map, PM_CALLS);
    pm_view_measure(part, map);
    g_ptr_array_add(derivation->parts, part);
    return derivation->parts->len - 1;
}

static void add_parts(const PmView *view, const PmEventMap *map)
{
    const PmFormula *formula = view->derivation->formula;
    add_part(view, map, formula->main);
    for (size_t i = 0; i < formula->n_operands; i++)
        if (formula->operands[i] != PM_CALLS_OPERAND && formula->operands[i] != formula->main)
            view->derivation->part_of[i] = add_part(view, map, formula->operands[i]);
}

/* Adds the events of each part's row to `row`, and copies their cells to `cells`: sources x parts. */
static void gather_cells(const PmDerivation *derivation, size_t thread, PmCellSet *row, PmCell *cells)
{
    size_t n_parts = derivation->parts->len;
    for (size_t p = 0; p < n_parts; p++) {
        const PmView *part = derivation->parts->pdata[p];
        const PmRow *own = pm_view_row(part, thread);
        for (size_t i = 0; i < own->count; i++)
            pm_cell_set_put(row, own->events[i], 0, 0, 0, 0);
        for (PmField field = 0; own->count && field < PM_FIELD_COUNT; field++) {
            if (!(part->values->by_thread & PM_FIELD(field)))
                continue;
            const double *run = pm_row_field(part->values, own, field);
            for (size_t i = 0; i < own->count; i++)
                cells[own->events[i] * n_parts + p].field[field] = run[i];
        }
    }
}

/* From a cell for each part. Counts of calls stay those of the main one. */
static PmCell derive_cell(const PmDerivation *derivation, const PmCell *of_parts, PmFields fields)
{
    PmFormula *formula = derivation->formula;
    PmCell cell = of_parts[0];
    for (PmField field = PM_EXCLUSIVE; field <= PM_INCLUSIVE; field++) {
        for (size_t i = 0; (fields & PM_FIELD(field)) && i < formula->n_operands; i++)
            formula->inputs[i] = of_parts[derivation->part_of[i]].field[operand_field(derivation, i, field)];
        cell.field[field] = fields & PM_FIELD(field) ? pm_formula_evaluate(formula) : NAN;
    }
    return cell;
}

static void derive_rows(const PmView *view, size_t n_sources)
{
    const PmDerivation *derivation = view->derivation;
    size_t n_parts = derivation->parts->len;
    g_autofree PmCell *cells = g_new0(PmCell, n_sources * n_parts + 1);
    g_autoptr(PmRowWriter) writer = pm_row_writer_new(view->values);
    for (size_t t = 0; t < view->trial->share.count; t++) {
        gather_cells(derivation, t, &writer->row, cells);
        for (size_t i = 0; i < writer->row.count; i++) {
            PmCell *of_parts = cells + writer->row.events[i] * n_parts;
            writer->row.cells[i] = derive_cell(derivation, of_parts, view->values->by_thread);
            for (size_t p = 0; p < n_parts; p++)
                of_parts[p] = (PmCell){0};
        }
        pm_row_writer_commit(writer, view->trial->share.first + t);
    }
}

/* After a pilot reading, the costs of the events without cells tell whether it was right. */
static void derive_unstored_costs(const PmView *view, size_t n_sources)
{
    const PmDerivation *derivation = view->derivation;
    PmFormula *formula = derivation->formula;
    const PmValues *main = main_part(derivation)->values;
    view->values->storage = main->storage;
    view->values->sums = g_new0(double, (size_t)PM_FIELD_COUNT *n_sources);
    for (size_t source = 0; source < n_sources; source++) {
        size_t at = source * PM_FIELD_COUNT + view->selection->value;
        for (size_t i = 0; i < formula->n_operands; i++)
            formula->inputs[i] = operand_part(derivation, i)->values->sums[at];
        view->values->sums[at] =
            pm_metric_adds_up(view->metric) ? pm_formula_evaluate(formula) : main->sums[at];
    }
}

static void derive_times(PmView *view)
{
    const PmDerivation *derivation = view->derivation;
    PmFormula *formula = derivation->formula;
    double *times = g_new(double, view->trial->share.count);
    for (size_t t = 0; t < view->trial->share.count; t++) {
        for (size_t i = 0; i < formula->n_operands; i++)
            formula->inputs[i] = operand_of_thread(derivation, i, t);
        times[t] = pm_formula_evaluate(formula);
    }
    if (pm_metric_adds_up(view->metric)) {
        pm_view_set_times(view, times);
        return;
    }
    g_autofree uint32_t *one_group = g_new0(uint32_t, view->trial->share.total);
    g_autofree double *of_run = pm_derive_groups(view, one_group, 1, false);
    view->thread_times = times;
    view->mean_time = view->run_time = of_run[view->n_events];
    view->mean_cost = main_part(derivation)->mean_time;
}

static PmCell means_in_part(const PmView *part, uint32_t source)
{
    size_t column = part->column_of[source];
    PmCell means;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        bool loaded = (part->values->by_thread | part->values->summed) & PM_FIELD(field);
        means.field[field] = loaded ? 0 : NAN;
        if (column < part->n_events)
            means.field[field] = part->events[column].mean[field];
    }
    return means;
}

static void derive_means(PmView *view)
{
    const PmDerivation *derivation = view->derivation;
    g_autofree PmCell *of_parts = g_new0(PmCell, derivation->parts->len);
    PmFields fields =
        pm_level_has_inclusive(view->selection->level) ? view->trial->fields : PM_FIELD(PM_EXCLUSIVE);
    for (size_t e = 0; e < view->n_events; e++) {
        PmEventSummary *event = &view->events[e];
        for (size_t p = 0; p < derivation->parts->len; p++)
            of_parts[p] = means_in_part(derivation->parts->pdata[p], event->source);
        PmCell means = derive_cell(derivation, of_parts, fields);
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            event->mean[field] = means.field[field];
        event->size = event->mean[view->selection->value];
        event->cost =
            pm_metric_adds_up(view->metric) ? event->size : of_parts[0].field[view->selection->value];
    }
}

void pm_derive_view(PmView *view, const PmEventMap *map)
{
    PmDerivation *derivation = view->derivation;
    add_parts(view, map);
    const PmView *main = main_part(derivation);
    size_t n_sources = pm_count_sources(view->trial, map);
    view->values = derivation->values = pm_values_new(main->values->by_thread, 0, main->values->rows->len);
    derive_rows(view, n_sources);
    if (main->values->storage)
        derive_unstored_costs(view, n_sources);
    derive_times(view);
    pm_view_summarise_events(view, map);
    derive_means(view);
    pm_view_rank_events(view);
    if (pm_metric_adds_up(view->metric))
        return;
    g_autofree PmSpread *spreads = pm_view_spreads(view, PM_EXCLUSIVE);
    for (size_t e = 0; e < view->n_events; e++) {
        view->events[e].min = spreads[e].min;
        view->events[e].max = spreads[e].max;
    }
}

typedef struct {
    const PmView *view;
    const uint32_t *labels;
    size_t width; /* a group's size, and then each operand's sum for each event and for the whole thread */
} GroupJob;

static void fold_groups(const void *data, size_t begin, size_t end, double *partial)
{
    const GroupJob *job = data;
    const PmView *view = job->view;
    const PmDerivation *derivation = view->derivation;
    size_t n_operands = derivation->formula->n_operands;
    for (size_t t = begin; t < end; t++) {
        double *size = partial + job->labels[view->trial->share.first + t] * job->width, *sums = size + 1;
        ++*size;
        for (size_t operand = 0; operand < n_operands; operand++) {
            const PmView *part = operand_part(derivation, operand);
            const PmRow *row = pm_view_row(part, t);
            PmField field = operand_field(derivation, operand, view->selection->value);
            sums[view->n_events * n_operands + operand] += operand_of_thread(derivation, operand, t);
            for (size_t i = 0; view->n_events && i < row->count; i++) {
                size_t column = view->column_of[row->events[i]];
                if (column < view->n_events)
                    sums[column * n_operands + operand] += pm_row_field(part->values, row, field)[i];
            }
        }
    }
}

/* By adding, since taking a group from the whole would leave rounding errors where there should be 0. */
static double *sum_other_groups(const double *sums, size_t n_groups, size_t width)
{
    double *others = g_new0(double, n_groups *width);
    for (size_t i = 0; i < width; i++) {
        double before = 0, after = 0;
        for (size_t g = 0, back = n_groups - 1; g < n_groups; g++, back--) {
            others[g * width + i] += before;
            others[back * width + i] += after;
            before += sums[g * width + i];
            after += sums[back * width + i];
        }
    }
    return others;
}

double *pm_derive_groups(const PmView *view, const uint32_t *labels, size_t n_groups, bool of_others)
{
    PmFormula *formula = view->derivation->formula;
    size_t columns = view->n_events + 1;
    GroupJob job = {view, labels, 1 + columns * formula->n_operands};
    g_autofree double *own = g_new(double, n_groups *job.width);
    pm_reduce(view->trial->share, n_groups * job.width, 0, fold_groups, &job, own);
    g_autofree double *others = of_others ? sum_other_groups(own, n_groups, job.width) : NULL;

    double *results = g_new0(double, n_groups *columns);
    for (size_t g = 0; g < n_groups; g++) {
        const double *size = (of_others ? others : own) + g * job.width, *sums = size + 1;
        for (size_t c = 0; c < columns; c++) {
            for (size_t i = 0; i < formula->n_operands; i++)
                formula->inputs[i] = sums[c * formula->n_operands + i] / *size;
            results[g * columns + c] = pm_formula_evaluate(formula);
        }
    }
    return results;
}
