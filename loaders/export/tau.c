#include "loaders/export/tau.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "loaders/formats/tau/metadata.h"

void pm_tau_export_warn_of_gaps(const PmExport *export)
{
    const PmTrial *trial = export->trial;
    if (!(trial->fields & PM_FIELD(PM_INCLUSIVE)))
        pm_warn("%s: has no inclusive values; the exclusive ones are written in their place", trial->origin);
    if (!(trial->fields & PM_FIELD(PM_CALLS)))
        pm_warn("%s: has no counts of calls; they are written as 0", trial->origin);
    else if (!(trial->fields & PM_FIELD(PM_CHILD_CALLS)))
        pm_warn("%s: has no counts of child calls; they are written as 0", trial->origin);
    for (size_t t = 0; t < trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(trial, t);
        if (thread->kind == PM_THREAD_DEVICE && (t == 0 || thread->thread == 0)) {
            pm_warn("%s: a GPU stream comes first, so streams may count as cores when read back",
                    trial->origin);
            break;
        }
    }
}

/* A loader divides. Of the numbers that then give the same bits, a short one is preferred. */
static double stored_value(PmExport *export, double value, double divisor)
{
    double product = value * divisor, short_one = pm_round_to_15_digits(product);
    if (short_one / divisor == value)
        return short_one;
    if (product / divisor == value)
        return product;
    double neighbour = nextafter(product, product / divisor < value ? INFINITY : -INFINITY);
    if (neighbour / divisor == value)
        return neighbour;
    export->rounded++;
    return product;
}

PmCell pm_tau_export_cell(PmExport *export, const PmMetric *metric, const PmRow *row, size_t position)
{
    PmCell cell = {{0}};
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        if (!(metric->values->by_thread & PM_FIELD(field))) {
            cell.field[field] = field == PM_INCLUSIVE ? cell.field[PM_EXCLUSIVE] : 0;
            continue;
        }
        double value = pm_row_field(metric->values, row, field)[position];
        cell.field[field] =
            field <= PM_INCLUSIVE ? stored_value(export, value, pm_tau_divisor(metric)) : value;
    }
    return cell;
}

static void add_pair(PmMetadata *pairs, PmPair pair, const PmTrial *trial)
{
    if (!pm_tau_is_worth_keeping(pair.key)) {
        pm_warn("%s: the key '%s' is left out, as TAU reserves it", trial->origin, pair.key);
    } else if (strcmp(pair.key, "Starting Timestamp") == 0 &&
               !g_ascii_string_to_signed(pair.value, 10, G_MININT64, G_MAXINT64, NULL, NULL)) {
        pm_warn("%s: a 'Starting Timestamp' that is no integer would stop ParaProf, and is written as "
                "'Starting Timestamp (text)'",
                trial->origin);
        pm_metadata_set(pairs, "Starting Timestamp (text)", pair.value);
    } else {
        g_array_append_val(pairs, pair);
    }
}

static const char *value_of(const PmMetadata *pairs, const char *key)
{
    for (size_t i = 0; pairs && i < pairs->len; i++)
        if (strcmp(pm_metadata_at(pairs, i).key, key) == 0)
            return pm_metadata_at(pairs, i).value;
    return NULL;
}

static const PmMetadata *own_pairs(const PmTrial *trial, size_t index)
{
    const PmThreadExtras *extras = pm_trial_thread(trial, index)->extras;
    return extras ? extras->metadata : NULL;
}

PmMetadata *pm_tau_export_trial_pairs(const PmTrial *trial)
{
    PmMetadata *pairs = pm_metadata_new();
    for (size_t i = 0; i < trial->metadata->len; i++)
        if (!pm_export_is_derived(trial, pm_metadata_at(trial->metadata, i).key))
            add_pair(pairs, pm_metadata_at(trial->metadata, i), trial);
    return pairs;
}

/* The key that a loader will take hosts from, and the first thread's value for it, which may be NULL. */
static PmPair first_host(const PmTrial *trial)
{
    g_auto(GStrv) keys = g_strsplit(PM_TAU_HOST_KEYS, "|", -1);
    for (char **key = keys; *key; key++) {
        const char *own = value_of(own_pairs(trial, 0), *key);
        const char *value = own ? own : value_of(trial->metadata, *key);
        if (value)
            return (PmPair){pm_intern(*key), value};
    }
    return (PmPair){pm_intern(*keys), NULL};
}

static void state_host(PmMetadata *pairs, const PmTrial *trial, size_t index, PmPair first)
{
    const PmThread *thread = pm_trial_thread(trial, index);
    const char *implied = value_of(pairs, first.key);
    if (!implied)
        implied =
            index > 0 && thread[-1].rank == thread->rank ? thread[-1].host : pm_trial_thread(trial, 0)->host;
    if (thread->host != (index == 0 ? first.value : implied))
        pm_metadata_put(pairs, (PmPair){first.key, thread->host});
}

PmMetadata *pm_tau_export_thread_pairs(PmExport *export, size_t index)
{
    const PmTrial *trial = export->trial;
    if (!export->first_host.key)
        export->first_host = first_host(trial);
    const PmThread *thread = pm_trial_thread(trial, index);
    const PmMetadata *own = own_pairs(trial, index);
    PmMetadata *pairs = pm_metadata_new();
    bool marks_gpu = false;
    for (size_t i = 0; own && i < own->len; i++) {
        add_pair(pairs, pm_metadata_at(own, i), trial);
        marks_gpu |= thread->kind == PM_THREAD_DEVICE &&
                     pm_word_index(pm_metadata_at(own, i).key, PM_TAU_GPU_KEYS) >= 0;
    }
    if (thread->kind == PM_THREAD_DEVICE && !marks_gpu)
        pm_metadata_set_number(pairs, "CUDA Stream", thread->thread);
    if (thread->device && !pm_metadata_get(pairs, PM_TAU_DEVICE_KEY))
        pm_metadata_set_number(pairs, PM_TAU_DEVICE_KEY, thread->device);
    if (thread->host)
        state_host(pairs, trial, index, export->first_host);
    for (size_t i = 0; i < pairs->len; i++) {
        PmPair pair = pm_metadata_at(pairs, i);
        const char *common = g_hash_table_lookup(export->metadata, pair.key);
        if (common && common != pair.value && !pm_export_is_derived(trial, pair.key))
            pm_warn("%s: threads have their own '%s', so it will not be the trial's when read back",
                    trial->origin, pair.key);
    }
    return pairs;
}
