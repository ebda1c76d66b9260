#include "loaders/formats/csv/long_rows.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/formula/open_values.h"
#include "loaders/build/totals.h"
#include "loaders/io/parts.h"

enum {
    BATCH_ROWS = 1 << 19
};

/* Of one metric: its flat events as the columns of a table, in which some may be totals of others. */
typedef struct {
    PmCellSet columns;
    PmTimerSample *sample; /* NULL if none is a total */
    double *values;        /* of the current thread, by column */
} Totals;

typedef struct {
    const PmLongRows *rows;
    PmTrial *trial;
    GPtrArray *writers;
    Totals *totals;   /* by metric */
    bool *has_metric; /* of the current thread */
    const PmLongTrial *owner;
    const PmRequest *request;
    size_t batch_threads;
    GError *fault;
} Builder;

static bool refuse_repeat(const Builder *builder, size_t line, uint32_t event, PmThread thread,
                          GError **error)
{
    return pm_fail(error,
                   "%s:%zu: %s occurs again for rank %d, thread %d; tell runs apart in a column named trial",
                   builder->rows->path, line, pm_events_at(builder->trial->events, event)->name, thread.rank,
                   thread.thread);
}

/* Puts the thread's rows into the writers. */
static bool gather_thread(const Builder *builder, const PmLongThread *thread, GError **error)
{
    const PmLongRows *rows = builder->rows;
    size_t size = rows->row_size;
    memset(builder->has_metric, 0, builder->writers->len * sizeof *builder->has_metric);
    for (uint32_t s = thread->first; s != PM_NO_NUMBER;
         s = g_array_index(rows->stretches, PmLongStretch, s).next) {
        PmLongStretch stretch = g_array_index(rows->stretches, PmLongStretch, s);
        for (size_t r = 0; r < stretch.count; r++) {
            const PmLongRow *row = (const void *)(stretch.rows + r * size);
            PmLongLabel label = g_array_index(rows->labels, PmLongLabel, row->label);
            PmRowWriter *writer = builder->writers->pdata[label.metric];
            builder->has_metric[label.metric] = true;
            if (label.event == PM_NO_EVENT || !writer)
                continue;
            if (pm_cell_set_has(&writer->row, label.event))
                return refuse_repeat(builder, stretch.line + r, label.event, thread->id, error);
            const double *next = row->values;
            double field[PM_FIELD_COUNT];
            for (PmField f = 0; f < PM_FIELD_COUNT; f++)
                field[f] = rows->fields & PM_FIELD(f) ? *next++ : 0;
            pm_cell_set_put(&writer->row, label.event, field[0], field[1], field[2], field[3]);
        }
    }
    return true;
}

static void spread(const PmCellSet *row, const PmCellSet *columns, double *values)
{
    for (size_t c = 0; c < columns->count; c++)
        values[c] = pm_cell_set_has(row, columns->events[c])
                        ? row->cells[row->position[columns->events[c]]].field[PM_EXCLUSIVE]
                        : NAN;
}

static void start_samples(const Builder *builder, const PmLongTrial *owner)
{
    const PmEvents *events = builder->trial->events;
    for (size_t i = 0; i < owner->labels->len; i++) {
        PmLongLabel label =
            g_array_index(builder->rows->labels, PmLongLabel, g_array_index(owner->labels, uint32_t, i));
        if (builder->writers->pdata[label.metric] && label.event != PM_NO_EVENT &&
            pm_events_at(events, label.event)->kind == PM_KIND_FLAT)
            pm_cell_set_put(&builder->totals[label.metric].columns, label.event, 0, 0, 0, 0);
    }
    for (Totals *totals = builder->totals; totals < builder->totals + builder->writers->len; totals++) {
        totals->sample = totals->columns.count ? pm_timer_sample_new(totals->columns.count) : NULL;
        for (size_t c = 0; c < totals->columns.count; c++)
            totals->sample->columns[c].name = pm_events_at(events, totals->columns.events[c])->name;
    }
}

/* Takes the thread that the writers hold. True if a sample has room for more. */
static bool add_to_samples(const Builder *builder)
{
    bool wants_more = false;
    for (size_t m = 0; m < builder->writers->len; m++) {
        PmRowWriter *writer = builder->writers->pdata[m];
        const Totals *totals = &builder->totals[m];
        double *values = totals->sample && writer->row.count ? pm_timer_sample_add_row(totals->sample) : NULL;
        if (values)
            spread(&writer->row, &totals->columns, values);
        wants_more |= totals->sample && (values || !totals->sample->n_rows);
        if (writer)
            pm_row_writer_discard(writer);
    }
    return wants_more;
}

static bool find_totals(const Builder *builder, const PmLongTrial *owner, GError **error)
{
    start_samples(builder, owner);
    bool wants_more = true;
    for (size_t t = 0; wants_more && t < owner->threads->len; t++) {
        if (!gather_thread(builder, &g_array_index(owner->threads, PmLongThread, t), error))
            return false;
        wants_more = add_to_samples(builder);
    }
    for (Totals *totals = builder->totals; totals < builder->totals + builder->writers->len; totals++) {
        if (totals->sample && !pm_find_totals(totals->sample, builder->trial->origin, error))
            return false;
        for (size_t c = 0; totals->sample && !totals->values && c < totals->columns.count; c++)
            if (totals->sample->columns[c].is_left_out || totals->sample->columns[c].total)
                totals->values = g_new(double, totals->columns.count);
    }
    return true;
}

static void subtract_parts(PmEvents *events, const Totals *totals, PmCellSet *row)
{
    spread(row, &totals->columns, totals->values);
    pm_subtract_parts(totals->sample, totals->values);
    /* Each cell is put back at or before its place. */
    uint32_t count = row->count;
    row->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t event = row->events[i];
        PmCell cell = row->cells[i];
        if (pm_cell_set_has(&totals->columns, event)) {
            uint32_t column = totals->columns.position[event];
            cell.field[PM_EXCLUSIVE] = totals->values[column];
            if (totals->sample->columns[column].is_left_out)
                continue;
            if (pm_names_profile_root(totals->sample->columns[column].name))
                event = pm_events_intern(events, PM_UNTIMED_REST, "");
        }
        pm_cell_set_add(row, event, &cell);
    }
}

static bool commit_thread(const Builder *builder, size_t index, GError **error)
{
    const PmLongThread *thread = &g_array_index(builder->owner->threads, PmLongThread, index);
    PmTrial *trial = builder->trial;
    if (!gather_thread(builder, thread, error))
        return false;
    bool is_kept = pm_request_selects(builder->request, &thread->id) && thread->id.state == PM_THREAD_KEPT;
    for (size_t m = 0; m < builder->writers->len; m++) {
        PmRowWriter *writer = builder->writers->pdata[m];
        if (builder->totals[m].values)
            subtract_parts(trial->events, &builder->totals[m], &writer->row);
        if (is_kept && !builder->has_metric[m] && writer &&
            (writer->values->by_thread || writer->values->summed))
            pm_warn("%s: rank %d, thread %d has rows for other metrics only, and counts as 0", trial->origin,
                    thread->id.rank, thread->id.thread);
        if (writer && !is_kept)
            pm_row_writer_discard(writer);
        if (writer)
            pm_row_writer_commit(writer, index);
    }
    return true;
}

static bool commit_batch(const Builder *whole, size_t batch, GError **error)
{
    g_autoptr(GPtrArray) writers = pm_trial_writers(whole->trial);
    g_autofree bool *has_metric = g_new(bool, writers->len);
    Builder builder = *whole;
    builder.writers = writers;
    builder.has_metric = has_metric;
    size_t first = batch * whole->batch_threads,
           end = MIN(first + whole->batch_threads, whole->owner->threads->len);
    for (size_t t = first; t < end; t++)
        if (!commit_thread(&builder, t, error))
            return false;
    for (size_t m = 0; m < writers->len; m++)
        if (writers->pdata[m])
            pm_row_writer_end_batch(writers->pdata[m], batch);
    return true;
}

/* A batch goes straight into the trial, and cannot be tried again. So all that is merged is its fault. */
static void *commit_part(const void *builder, size_t batch)
{
    GError **fault = g_new0(GError *, 1);
    commit_batch(builder, batch, fault);
    return fault;
}

static bool take_fault(void *data, void *fault)
{
    Builder *builder = data;
    if (builder->fault)
        return false;
    builder->fault = g_steal_pointer((GError **)fault);
    return true;
}

static void free_part(void *fault)
{
    g_clear_error(fault);
    g_free(fault);
}

static bool add_threads(Builder *builder, GError **error)
{
    static const PmPartReader parts = {commit_part, take_fault, free_part};
    const GArray *threads = builder->owner->threads;
    for (size_t t = 0; t < threads->len; t++)
        g_array_append_vals(builder->trial->threads, &g_array_index(threads, PmLongThread, t).id, 1);
    bool has_totals = false; /* those need the one thread's `values` */
    for (size_t m = 0; m < builder->writers->len; m++) {
        has_totals |= builder->totals[m].values != NULL;
        if (builder->writers->pdata[m])
            g_array_set_size(pm_trial_metric(builder->trial, m)->values->rows, threads->len);
    }
    builder->batch_threads = MAX(BATCH_ROWS / (builder->owner->labels->len + 1), 64);
    size_t batches = (threads->len + builder->batch_threads - 1) / builder->batch_threads;
    for (size_t b = has_totals ? 0 : pm_read_parts(&parts, builder, 0, batches);
         !builder->fault && b < batches; b++)
        commit_batch(builder, b, &builder->fault);
    if (builder->fault)
        g_propagate_error(error, builder->fault);
    return !builder->fault;
}

bool pm_long_build_trial(const PmLongRows *rows, PmLongTrial *owner, const PmRequest *request, GError **error)
{
    PmTrial *trial = owner->trial;
    if (!trial->metrics->len)
        pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    g_array_sort(owner->threads, pm_thread_compare);
    /* A field that only some rows give would make wrong means, so the trial goes without it. */
    trial->fields = owner->in_all;
    if (owner->in_some & ~owner->in_all)
        pm_warn("%s: inclusive, calls or child_calls is empty in some rows; such a column is not used",
                trial->origin);
    trial->numbered_by_user = true;
    for (size_t t = 0; t < owner->threads->len; t++)
        trial->metrics_are_sparse |= g_array_index(owner->threads, PmLongThread, t).id.thread != 0;
    pm_trial_open_values(trial, request);
    size_t n_metrics = trial->metrics->len;
    g_autofree Totals *totals = g_new0(Totals, n_metrics);
    g_autofree bool *has_metric = g_new(bool, n_metrics);
    Builder builder = {rows, trial, pm_trial_writers(trial), totals, has_metric, owner, request, 0, NULL};
    /* Rows that tell inclusive from exclusive values come from a profiler, which writes no totals. */
    bool ok = rows->fields & PM_FIELD(PM_CHILD_CALLS) || owner->tells_inclusive_apart ||
              find_totals(&builder, owner, error);
    ok = ok && add_threads(&builder, error);
    g_ptr_array_unref(builder.writers);
    for (size_t m = 0; m < n_metrics; m++) {
        pm_cell_set_clear(&totals[m].columns);
        g_clear_pointer(&totals[m].sample, pm_timer_sample_free);
        g_free(totals[m].values);
    }
    return ok && pm_trial_finish(trial, request, error);
}
