#include "loaders/formats/caliper/workers.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/text.h"

#define THREAD_STARTS "clone|clone3|__clone|__clone3|__GI___clone|start_thread|thread_start"

/* What is known of a node of the call tree. */
typedef struct {
    uint32_t root;
    size_t size;       /* of a root's tree */
    bool is_repeated;  /* a root whose region is also entered inside another root */
    bool is_of_worker; /* a root */
} Place;

typedef struct {
    const PmCaliper *caliper;
    const PmEvents *events;
    Place *places;
} Search;

static const PmEvent *event_at(const Search *search, uint32_t node)
{
    return pm_events_at(search->events, pm_call_tree_routine(search->caliper->tree, node));
}

/* A parallel region is entered by the main thread too, inside its own regions. */
static Place *find_places(const PmCallTree *tree, const PmEvents *events)
{
    Place *places = g_new0(Place, pm_call_tree_size(tree));
    g_autofree Place **root_of_routine = g_new0(Place *, pm_events_count(events));
    for (uint32_t node = 0; node < pm_call_tree_size(tree); node++) {
        uint32_t parent = pm_call_tree_parent(tree, node);
        places[node].root = parent == PM_NO_NODE ? node : places[parent].root;
        places[places[node].root].size++;
        if (parent == PM_NO_NODE)
            root_of_routine[pm_call_tree_routine(tree, node)] = &places[node];
    }
    for (uint32_t node = 0; node < pm_call_tree_size(tree); node++) {
        Place *namesake = root_of_routine[pm_call_tree_routine(tree, node)];
        if (namesake && namesake->root != places[node].root)
            namesake->is_repeated = true;
    }
    return places;
}

/* The higher, the more surely a path is the main thread's. */
static double claim_of(const Search *search, uint32_t node)
{
    const Place *place = &search->places[node];
    if (search->places[place->root].is_of_worker)
        return -1;
    if (place->root != node || pm_event_in_group(event_at(search, node), "MPI") ||
        g_str_equal(event_at(search, node)->name, "main"))
        return INFINITY;
    return place->is_repeated ? 0 : (double)place->size;
}

static int by_order(const void *a, const void *b)
{
    return ((const PmCaliperSlot *)a)->order - ((const PmCaliperSlot *)b)->order;
}

/* Each thread numbers its paths as it meets them, so two paths with one number are of different threads.
 * Where a path has several records, the numbers may have started again, and a root must be repeated as well.
 */
static void mark_by_order(const Search *search, GArray *slots)
{
    g_array_sort(slots, by_order);
    const PmCaliperSlot *slot = (const PmCaliperSlot *)(void *)slots->data;
    bool may_restart = false;
    for (size_t i = 0; i < slots->len; i++)
        may_restart |= slot[i].records > 1;
    for (size_t first = 0, end; first < slots->len; first = end) {
        double best = -1;
        for (end = first; end < slots->len && slot[end].order == slot[first].order; end++)
            best = MAX(best, claim_of(search, slot[end].node));
        for (size_t i = first; i < end; i++) {
            Place *place = &search->places[slot[i].node];
            if (place->root == slot[i].node && claim_of(search, slot[i].node) < best &&
                (place->is_repeated || !may_restart))
                place->is_of_worker = true;
        }
    }
}

/* Numbers from different ranks agree only for the paths that all of them met. */
static GArray *ordered_slots(const PmCaliperThread *thread, const PmCaliperMetric *time, size_t ranks)
{
    PmCaliperQuantity quantity = time->is_inclusive ? time->inclusive : time->exclusive;
    GArray *slots = g_array_new(false, false, sizeof(PmCaliperSlot));
    for (size_t i = 0; i < thread->slots->len; i++) {
        const PmCaliperSlot *slot = &g_array_index(thread->slots, PmCaliperSlot, i);
        double visitors = pm_caliper_sum(quantity.sum, slot) / pm_caliper_sum(quantity.avg, slot);
        if (slot->order >= 0 && (ranks == 1 || visitors > (double)ranks - 0.5))
            g_array_append_vals(slots, slot, 1);
    }
    return slots;
}

static bool states_threads(const PmMetadata *metadata)
{
    for (size_t i = 0; i < metadata->len; i++) {
        PmPair pair = pm_metadata_at(metadata, i);
        if (pm_has_word(pair.key, "threads|nthreads") && g_ascii_strtod(pair.value, NULL) > 1)
            return true;
    }
    return false;
}

static void mark_workers(const Search *search, const PmCaliperMetric *time, size_t ranks)
{
    const PmCaliper *caliper = search->caliper;
    bool has_order = false, has_threads = states_threads(caliper->metadata);
    for (size_t t = 0; t < caliper->threads->len; t++) {
        g_autoptr(GArray) slots = ordered_slots(caliper->threads->pdata[t], time, ranks);
        has_order |= slots->len > 0;
        mark_by_order(search, slots);
    }
    for (uint32_t node = 0; node < pm_call_tree_size(caliper->tree); node++) {
        Place *place = &search->places[node];
        if (place->root == node && place->size < pm_call_tree_size(caliper->tree))
            place->is_of_worker |= pm_word_index(event_at(search, node)->name, THREAD_STARTS) >= 0 ||
                                   (!has_order && has_threads && claim_of(search, node) == 0);
    }
}

void pm_caliper_drop_workers(PmCaliper *caliper, const PmTrial *trial, const PmCaliperMetric *time,
                             size_t ranks)
{
    if (caliper->has_thread_ids)
        return;
    g_autofree Place *places = find_places(caliper->tree, trial->events);
    Search search = {caliper, trial->events, places};
    mark_workers(&search, time, ranks);
    for (size_t t = 0; t < caliper->threads->len; t++) {
        GArray *slots = ((PmCaliperThread *)caliper->threads->pdata[t])->slots;
        unsigned kept = 0;
        for (size_t i = 0; i < slots->len; i++) {
            PmCaliperSlot slot = g_array_index(slots, PmCaliperSlot, i);
            if (!places[places[slot.node].root].is_of_worker)
                g_array_index(slots, PmCaliperSlot, kept++) = slot;
        }
        g_array_set_size(slots, kept);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t node = 0; node < pm_call_tree_size(caliper->tree); node++)
        if (places[node].is_of_worker)
            g_ptr_array_add(names, (void *)event_at(&search, node)->name);
    g_autofree char *list = pm_join_some(names, 3);
    if (names->len)
        pm_note("%s: only each rank's main thread is read; Caliper adds the others together, under %s",
                trial->origin, list);
}
