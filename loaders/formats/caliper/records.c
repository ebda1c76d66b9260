#include "loaders/formats/caliper/records.h"

#include <math.h>
#include <string.h>

#include "core/base/regex.h"
#include "core/base/text.h"

enum {
    MOST_MEASURES = 1024 /* each takes memory for every slot */
};

/* Numbers that label a record, and those that mean nothing when added. */
#define NOT_MEASURES \
    "^(loop\\.|iteration#|timeseries\\.|event\\.|any#|(inclusive_)?(ratio|percent_total)#|variance#)|" \
    "time\\.(offset|timestamp)"

static void free_attribute(void *data)
{
    PmCaliperAttribute *attribute = data;
    g_free(attribute->name);
    g_free(attribute->alias);
    g_free(attribute->unit);
    g_clear_pointer(&attribute->sums, g_array_unref);
    g_free(attribute);
}

static void free_thread(void *data)
{
    PmCaliperThread *thread = data;
    g_array_unref(thread->slots);
    g_clear_pointer(&thread->positions, g_hash_table_unref);
    g_free(thread);
}

static void open_record(PmCaliper *caliper)
{
    for (size_t i = 0; i < PM_CALIPER_CONTEXTS; i++)
        caliper->context[i] = -1;
    caliper->regions->len = caliper->frames->len = 0;
    caliper->n_values = 0;
}

PmCaliper *pm_caliper_new(PmTrial *trial)
{
    PmCaliper *caliper = g_new(PmCaliper, 1);
    *caliper = (PmCaliper){.tree = pm_call_tree_new(trial->events),
                           .metadata = trial->metadata,
                           .attributes = g_ptr_array_new_with_free_func(free_attribute),
                           .measures = g_ptr_array_new(),
                           .threads = g_ptr_array_new_with_free_func(free_thread),
                           .pthreads = g_hash_table_new(NULL, NULL),
                           .regions = g_ptr_array_new(),
                           .frames = g_ptr_array_new()};
    open_record(caliper);
    return caliper;
}

void pm_caliper_free(PmCaliper *caliper)
{
    pm_call_tree_free(caliper->tree);
    g_ptr_array_unref(caliper->attributes);
    g_ptr_array_unref(caliper->measures);
    g_ptr_array_unref(caliper->threads);
    pm_numbering_clear(&caliper->thread_numbers);
    g_hash_table_unref(caliper->pthreads);
    g_ptr_array_unref(caliper->regions);
    g_ptr_array_unref(caliper->frames);
    g_free(caliper->values);
    g_free(caliper);
}

PmCaliperAttribute *pm_caliper_add_attribute(PmCaliper *caliper, const char *name, const char *alias,
                                             const char *unit, bool may_measure)
{
    int role = pm_word_index(name, "mpi.rank|omp.thread.id|pthread.id|spot.channel");
    if (g_str_has_suffix(name, "aggregate.slot") || g_str_equal(name, "Node order"))
        role = PM_CALIPER_ORDER;
    if (role < 0)
        role = may_measure && !pm_text_matches(NOT_MEASURES, name) ? PM_CALIPER_MEASURE : PM_CALIPER_LABEL;
    PmCaliperAttribute *attribute = g_new(PmCaliperAttribute, 1);
    *attribute = (PmCaliperAttribute){.name = g_strdup(name),
                                      .alias = g_strdup(alias),
                                      .unit = g_strdup(unit),
                                      .role = (PmCaliperRole)role};
    g_ptr_array_add(caliper->attributes, attribute);
    return attribute;
}

bool pm_caliper_put_number(PmCaliper *caliper, PmCaliperAttribute *attribute, double number, GError **error)
{
    if (attribute->role == PM_CALIPER_LABEL)
        return true;
    bool is_measure = attribute->role == PM_CALIPER_MEASURE;
    double most = is_measure || attribute->role == PM_CALIPER_PTHREAD ? PM_LARGEST_VALUE : G_MAXINT - 1;
    if (fabs(number) > most || (!is_measure && (number < 0 || number != floor(number))))
        return pm_fail(error, "%.80s cannot be %g; the file is damaged", attribute->name, number);
    if (caliper->n_values == caliper->room_for_values) {
        caliper->room_for_values = 2 * caliper->n_values + 16;
        caliper->values = g_renew(PmCaliperValue, caliper->values, caliper->room_for_values);
    }
    if (is_measure)
        caliper->values[caliper->n_values++] = (PmCaliperValue){attribute, number};
    else
        caliper->context[attribute->role] = number;
    return true;
}

bool pm_caliper_put_text(PmCaliper *caliper, PmCaliperAttribute *attribute, const char *text, GError **error)
{
    if (attribute->role == PM_CALIPER_LABEL)
        return true;
    double number = 0;
    if (attribute->role == PM_CALIPER_CHANNEL)
        number = strcmp(text, "regionprofile") != 0;
    else if (!pm_text_to_number(text, &number))
        return pm_fail(error, "%.80s is '%.40s', which is no number; the file is damaged", attribute->name,
                       text);
    return pm_caliper_put_number(caliper, attribute, number, error);
}

void pm_caliper_put_chain(PmCaliper *caliper, PmCaliperStep *last, bool of_frames)
{
    if (last)
        g_ptr_array_add(of_frames ? caliper->frames : caliper->regions, last);
}

/* Moves `node` down the chain. Steps remember where they lead from the root. */
static bool follow_chain(PmCaliper *caliper, PmCaliperStep *step, uint32_t *node, GError **error)
{
    bool from_root = *node == PM_NO_NODE;
    if (from_root && step->node != PM_NO_NODE) {
        *node = step->node;
        return true;
    }
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (; step && !(from_root && step->node != PM_NO_NODE); step = step->caller) {
        if (step->visiting)
            return pm_fail(error, "'%.80s' is its own parent; the file is damaged", step->name);
        step->visiting = true;
        g_ptr_array_add(steps, step);
    }
    if (step)
        *node = step->node;
    for (size_t i = steps->len; i > 0; i--) {
        step = steps->pdata[i - 1];
        step->visiting = false;
        *node = pm_call_tree_child(caliper->tree, *node, step->name, "");
        if (from_root)
            step->node = *node;
    }
    return pm_call_tree_check(caliper->tree, error);
}

/* A pthread's id is an address, so those of a rank are numbered as they appear. */
static PmCaliperThread *find_thread(PmCaliper *caliper)
{
    int rank = (int)caliper->context[PM_CALIPER_RANK];
    double pthread = caliper->context[PM_CALIPER_PTHREAD];
    int number = pthread < 0 ? (int)MAX(caliper->context[PM_CALIPER_OMP_THREAD], 0) : 0;
    const double key[] = {rank, number, pthread};
    uint32_t place = pm_numbering_add(&caliper->thread_numbers, key, sizeof key);
    if (place < caliper->threads->len)
        return caliper->threads->pdata[place];
    if (pthread >= 0) {
        number = GPOINTER_TO_INT(g_hash_table_lookup(caliper->pthreads, GINT_TO_POINTER(rank)));
        g_hash_table_insert(caliper->pthreads, GINT_TO_POINTER(rank), GINT_TO_POINTER(number + 1));
    }
    PmCaliperThread *thread = g_new(PmCaliperThread, 1);
    *thread = (PmCaliperThread){rank, number, g_array_new(false, false, sizeof(PmCaliperSlot)), 0, NULL};
    caliper->has_ranks |= rank >= 0;
    caliper->has_thread_ids |= pthread >= 0 || caliper->context[PM_CALIPER_OMP_THREAD] >= 0;
    g_ptr_array_add(caliper->threads, thread);
    return thread;
}

static PmCaliperSlot *find_slot(PmCaliper *caliper, PmCaliperThread *thread, uint32_t node)
{
    GArray *slots = thread->slots;
    if (!thread->positions && node < thread->next_node) {
        thread->positions = g_hash_table_new(NULL, NULL);
        for (unsigned i = 0; i < slots->len; i++)
            g_hash_table_insert(thread->positions,
                                GUINT_TO_POINTER(g_array_index(slots, PmCaliperSlot, i).node),
                                GUINT_TO_POINTER(i + 1));
    }
    unsigned after = thread->positions
                         ? GPOINTER_TO_UINT(g_hash_table_lookup(thread->positions, GUINT_TO_POINTER(node)))
                         : 0;
    if (!after) {
        thread->next_node = node + 1;
        after = g_array_append_vals(slots, &(PmCaliperSlot){node, caliper->n_slots++, 0, -1}, 1)->len;
        if (thread->positions)
            g_hash_table_insert(thread->positions, GUINT_TO_POINTER(node), GUINT_TO_POINTER(after));
    }
    return &g_array_index(slots, PmCaliperSlot, after - 1);
}

static bool add_value(PmCaliper *caliper, const PmCaliperSlot *slot, PmCaliperValue value, GError **error)
{
    PmCaliperAttribute *attribute = value.attribute;
    if (!attribute->sums) {
        if (caliper->measures->len == MOST_MEASURES)
            return pm_fail(
                error, "has more than %d numeric attributes, which is the limit; select some with cali-query",
                MOST_MEASURES);
        attribute->sums = g_array_new(false, false, sizeof(double));
        g_ptr_array_add(caliper->measures, attribute);
    }
    while (attribute->sums->len <= slot->index)
        g_array_append_vals(attribute->sums, &(double){NAN}, 1);
    double *sum = &g_array_index(attribute->sums, double, slot->index);
    *sum = isnan(*sum) ? value.number : *sum + value.number;
    attribute->has_fractions |= value.number != floor(value.number);
    return true;
}

static bool add_record(PmCaliper *caliper, GError **error)
{
    PmCaliperThread *thread = find_thread(caliper);
    const GPtrArray *chains = caliper->frames->len ? caliper->frames : caliper->regions;
    if (caliper->frames->len)
        pm_call_tree_set_sampled(caliper->tree);
    uint32_t node = PM_NO_NODE;
    for (size_t i = 0; i < chains->len; i++)
        if (!follow_chain(caliper, chains->pdata[i], &node, error))
            return false;
    /* Depending on the version, such a record holds the time outside all regions or the grand total. */
    if (node == PM_NO_NODE)
        return true;
    PmCaliperSlot *slot = find_slot(caliper, thread, node);
    int order = (int)caliper->context[PM_CALIPER_ORDER];
    slot->order = slot->records ? MIN(slot->order, order) : order;
    slot->records += slot->records < 2;
    for (size_t i = 0; i < caliper->n_values; i++)
        if (!add_value(caliper, slot, caliper->values[i], error))
            return false;
    return true;
}

bool pm_caliper_end_record(PmCaliper *caliper, GError **error)
{
    bool repeats_time = caliper->context[PM_CALIPER_CHANNEL] > 0;
    bool ok = repeats_time || add_record(caliper, error);
    open_record(caliper);
    return ok;
}

double pm_caliper_sum(const PmCaliperAttribute *attribute, const PmCaliperSlot *slot)
{
    return attribute && slot->index < attribute->sums->len
               ? g_array_index(attribute->sums, double, slot->index)
               : NAN;
}
