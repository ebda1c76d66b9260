#include "loaders/formats/otf2/definitions.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "loaders/build/call_tree.h"

enum {
    DEEPEST_SYSTEM_TREE = 64
};

typedef struct {
    OTF2_StringRef name, class;
    OTF2_SystemTreeNodeRef parent;
} MachinePart;

/* A location group: a process, or its context on a device. */
typedef struct {
    OTF2_SystemTreeNodeRef part;
    OTF2_LocationGroupRef device_of;
    int rank;
} Process;

/* The MPI processes of a communicator. */
typedef struct {
    bool is_self, has_world_numbers;
    GArray *ranks;
    GHashTable *set; /* the same, for the first side of an inter-communicator */
} Group;

typedef struct {
    OTF2_GroupRef group, other_side;
} Communicator;

typedef struct {
    PmOtf2Definitions *all;
    GHashTable *parts, *processes, *members;
} Reader;

static const char *const paradigms[] = {
    [OTF2_PARADIGM_USER] = "USER",           [OTF2_PARADIGM_COMPILER] = "COMPILER",
    [OTF2_PARADIGM_OPENMP] = "OPENMP",       [OTF2_PARADIGM_MPI] = "MPI",
    [OTF2_PARADIGM_CUDA] = "CUDA",           [OTF2_PARADIGM_MEASUREMENT_SYSTEM] = "MEASUREMENT",
    [OTF2_PARADIGM_PTHREAD] = "PTHREAD",     [OTF2_PARADIGM_HMPP] = "HMPP",
    [OTF2_PARADIGM_OMPSS] = "OMPSS",         [OTF2_PARADIGM_HARDWARE] = "HARDWARE",
    [OTF2_PARADIGM_GASPI] = "GASPI",         [OTF2_PARADIGM_UPC] = "UPC",
    [OTF2_PARADIGM_SHMEM] = "SHMEM",         [OTF2_PARADIGM_WINTHREAD] = "WINTHREAD",
    [OTF2_PARADIGM_QTTHREAD] = "QTTHREAD",   [OTF2_PARADIGM_ACETHREAD] = "ACETHREAD",
    [OTF2_PARADIGM_TBBTHREAD] = "TBBTHREAD", [OTF2_PARADIGM_OPENACC] = "OPENACC",
    [OTF2_PARADIGM_OPENCL] = "OPENCL",       [OTF2_PARADIGM_MTAPI] = "MTAPI",
    [OTF2_PARADIGM_SAMPLING] = "SAMPLING",   [OTF2_PARADIGM_HIP] = "HIP",
    [OTF2_PARADIGM_KOKKOS] = "KOKKOS",
};

#define COPY_OF(type, ...) memcpy(g_new(type, 1), &(type){__VA_ARGS__}, sizeof(type))

static OTF2_CallbackCode define(GHashTable *table, uint32_t id, void *definition)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(id), definition);
    return OTF2_CALLBACK_SUCCESS;
}

static PmOtf2Definitions *all_of(void *reader)
{
    return ((Reader *)reader)->all;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
                                  UNUSED uint64_t date)
{
    all_of(data)->ticks_per_second = (double)resolution;
    all_of(data)->start = offset;
    all_of(data)->length = length;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
    return define(all_of(data)->strings, id, g_strdup(text));
}

// NOLINTNEXTLINE(readability-function-size)
static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   UNUSED OTF2_StringRef mangled, UNUSED OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm, UNUSED OTF2_RegionFlag flags,
                                   UNUSED OTF2_StringRef file, UNUSED uint32_t first_line,
                                   UNUSED uint32_t last_line)
{
    /* Score-P's PARALLEL, from MPI_Init to MPI_Finalize, is no time in MPI. */
    if (paradigm == OTF2_PARADIGM_MPI && role == OTF2_REGION_ROLE_ARTIFICIAL)
        paradigm = OTF2_PARADIGM_MEASUREMENT_SYSTEM;
    const char *group = paradigm < G_N_ELEMENTS(paradigms) && paradigms[paradigm] ? paradigms[paradigm] : "";
    return define(all_of(data)->regions, id, COPY_OF(PmOtf2Region, name, group, false, 0));
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    UNUSED OTF2_SourceCodeLocationRef line, OTF2_CallingContextRef parent)
{
    return define(all_of(data)->contexts, id, COPY_OF(PmOtf2Context, region, parent, PM_NO_NODE));
}

static OTF2_CallbackCode on_part(void *data, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    return define(((Reader *)data)->parts, id, COPY_OF(MachinePart, name, class, parent));
}

static OTF2_CallbackCode on_process(void *data, OTF2_LocationGroupRef id, UNUSED OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef part,
                                    OTF2_LocationGroupRef creator)
{
    if (type != OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
        creator = OTF2_UNDEFINED_LOCATION_GROUP;
    return define(((Reader *)data)->processes, id, COPY_OF(Process, part, creator, -1));
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events, OTF2_LocationGroupRef group)
{
    PmThread thread = {.rank = -1,
                       .kind =
                           type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? PM_THREAD_DEVICE : PM_THREAD_HOST};
    if (type != OTF2_LOCATION_TYPE_METRIC)
        g_ptr_array_add(all_of(data)->locations, COPY_OF(PmOtf2Location, id, name, group, events, thread));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef id, UNUSED OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    PmOtf2Definitions *all = all_of(data);
    if (paradigm != OTF2_PARADIGM_MPI)
        return OTF2_CALLBACK_SUCCESS;
    GArray *list = g_array_append_vals(g_array_new(false, false, sizeof *members), members, count);
    if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF)
        return define(all->groups, id,
                      COPY_OF(Group, type == OTF2_GROUP_TYPE_COMM_SELF,
                              flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS, list, NULL));
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !all->world)
        all->world = list;
    else
        g_array_unref(list);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef id, UNUSED OTF2_StringRef name,
                                         OTF2_GroupRef group, UNUSED OTF2_CommRef parent,
                                         UNUSED OTF2_CommFlag flags)
{
    return define(all_of(data)->communicators, id, COPY_OF(Communicator, group, OTF2_UNDEFINED_GROUP));
}

static OTF2_CallbackCode on_inter_communicator(void *data, OTF2_CommRef id, UNUSED OTF2_StringRef name,
                                               OTF2_GroupRef group, OTF2_GroupRef other_side,
                                               UNUSED OTF2_CommRef common, UNUSED OTF2_CommFlag flags)
{
    return define(all_of(data)->communicators, id, COPY_OF(Communicator, group, other_side));
}

// NOLINTNEXTLINE(readability-function-size)
static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                   UNUSED OTF2_StringRef description, UNUSED OTF2_MetricType source,
                                   OTF2_MetricMode mode, UNUSED OTF2_Type type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    PmOtf2Member *member = COPY_OF(PmOtf2Member, .name = name, .unit = unit,
                                   .scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent),
                                   .accumulates = mode == OTF2_METRIC_ACCUMULATED_START);
    g_ptr_array_add(all_of(data)->members, member);
    return define(((Reader *)data)->members, id, member);
}

static OTF2_CallbackCode on_class(void *data, OTF2_MetricRef id, uint8_t count,
                                  const OTF2_MetricMemberRef *ids, OTF2_MetricOccurrence occurrence,
                                  OTF2_RecorderKind recorder)
{
    if (occurrence == OTF2_METRIC_ASYNCHRONOUS || recorder == OTF2_RECORDER_KIND_ABSTRACT)
        return OTF2_CALLBACK_SUCCESS;
    GPtrArray *members = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        PmOtf2Member *member = pm_otf2_find(((Reader *)data)->members, ids[i]);
        if (member)
            member->is_counter = member->accumulates;
        g_ptr_array_add(members, member);
    }
    return define(all_of(data)->classes, id, members);
}

static bool read_records(Reader *reader, PmOtf2Archive *archive, GError **error)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_part);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_communicator);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_class);
    bool ok = pm_otf2_read_definitions(archive, callbacks, reader, error);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return ok;
}

static Process *process_of(const Reader *reader, const PmOtf2Location *location)
{
    Process *group = pm_otf2_find(reader->processes, location->group);
    Process *creator = group ? pm_otf2_find(reader->processes, group->device_of) : NULL;
    return creator ? creator : group;
}

/* The nearest part of class "node", or else the one that holds the process. `first_named` has the parts by
 * name, as one name may recur in several racks. */
static const char *host_of(const Reader *reader, const Process *process, GHashTable *first_named)
{
    const MachinePart *host = pm_otf2_find(reader->parts, process->part), *part = host;
    for (int level = 0; part && level < DEEPEST_SYSTEM_TREE; level++) {
        if (strcmp(pm_otf2_string(reader->all, part->class), "node") == 0) {
            host = part;
            break;
        }
        part = pm_otf2_find(reader->parts, part->parent);
    }
    const char *name = host ? pm_intern(pm_otf2_string(reader->all, host->name)) : "";
    if (!host || !*name)
        return NULL;
    const MachinePart *first = g_hash_table_lookup(first_named, name);
    if (!first)
        g_hash_table_insert(first_named, (void *)name, (void *)host);
    if (!first || first->parent == host->parent)
        return name;
    g_autofree char *distinct = g_strdup_printf("%s (%u)", name, host->parent);
    return pm_intern(distinct);
}

/* MPI processes keep their world ranks, so that a rank in a group needs no further translation. */
static bool give_world_ranks(const Reader *reader)
{
    const PmOtf2Definitions *all = reader->all;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < all->locations->len; i++) {
        PmOtf2Location *location = all->locations->pdata[i];
        if (!process_of(reader, location) || !g_hash_table_insert(by_id, &location->id, location))
            return false;
    }
    for (size_t rank = 0; all->world && rank < all->world->len; rank++) {
        PmOtf2Location *location = g_hash_table_lookup(by_id, &g_array_index(all->world, uint64_t, rank));
        if (location)
            location->thread.rank = process_of(reader, location)->rank = (int)rank;
    }
    return true;
}

static int by_group(const void *a, const void *b)
{
    const PmOtf2Location *left = *(void *const *)a, *right = *(void *const *)b;
    return (left->group > right->group) - (left->group < right->group);
}

static int by_rank_then_device(const void *a, const void *b)
{
    const PmOtf2Location *left = *(void *const *)a, *right = *(void *const *)b;
    int ranks = left->thread.rank - right->thread.rank;
    return ranks ? ranks : (int)left->thread.kind - (int)right->thread.kind;
}

/* GLib's sort is stable, so the threads of a process stay in the order of their definitions. */
static void number_threads(const Reader *reader)
{
    GPtrArray *locations = reader->all->locations;
    g_autoptr(GHashTable) first_named = g_hash_table_new(NULL, NULL);
    int next_rank = reader->all->world ? (int)reader->all->world->len : 0;
    g_ptr_array_sort(locations, by_group);
    for (size_t i = 0; i < locations->len; i++) {
        PmOtf2Location *location = locations->pdata[i];
        Process *process = process_of(reader, location);
        if (process->rank < 0)
            process->rank = next_rank++;
        if (location->thread.rank < 0)
            location->thread.rank = process->rank;
        location->thread.host = host_of(reader, process, first_named);
    }
    g_ptr_array_sort(locations, by_rank_then_device);
    for (size_t i = 1; i < locations->len; i++) {
        PmOtf2Location *before = locations->pdata[i - 1], *location = locations->pdata[i];
        if (location->thread.rank == before->thread.rank)
            location->thread.thread = before->thread.thread + 1;
    }
}

static void free_group(void *data)
{
    Group *group = data;
    g_array_unref(group->ranks);
    g_clear_pointer(&group->set, g_hash_table_unref);
    g_free(group);
}

static GHashTable *table_by_id(GDestroyNotify free_value)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_value);
}

PmOtf2Definitions *pm_otf2_definitions_read(PmOtf2Archive *archive, const char *origin, GError **error)
{
    g_autoptr(PmOtf2Definitions) all = g_new(PmOtf2Definitions, 1);
    *all = (PmOtf2Definitions){.locations = g_ptr_array_new_with_free_func(g_free),
                               .members = g_ptr_array_new_with_free_func(g_free),
                               .regions = table_by_id(g_free),
                               .contexts = table_by_id(g_free),
                               .classes = table_by_id((GDestroyNotify)g_ptr_array_unref),
                               .strings = table_by_id(g_free),
                               .communicators = table_by_id(g_free),
                               .groups = table_by_id(free_group)};
    g_autoptr(GHashTable) parts = table_by_id(g_free);
    g_autoptr(GHashTable) processes = table_by_id(g_free);
    g_autoptr(GHashTable) members = table_by_id(NULL);
    Reader reader = {all, parts, processes, members};
    if (!read_records(&reader, archive, error))
        return NULL;
    const char *fault = all->ticks_per_second == 0   ? "give no rate for the clock"
                        : !give_world_ranks(&reader) ? "hold a location twice, or one without a process"
                                                     : NULL;
    if (fault) {
        pm_fail(error, "%s: the definitions %s; copy or record the trace again", origin, fault);
        return NULL;
    }
    number_threads(&reader);
    return g_steal_pointer(&all);
}

void pm_otf2_definitions_free(PmOtf2Definitions *definitions)
{
    g_ptr_array_unref(definitions->locations);
    g_ptr_array_unref(definitions->members);
    g_hash_table_unref(definitions->regions);
    g_hash_table_unref(definitions->contexts);
    g_hash_table_unref(definitions->classes);
    g_hash_table_unref(definitions->strings);
    g_hash_table_unref(definitions->communicators);
    g_hash_table_unref(definitions->groups);
    g_clear_pointer(&definitions->world, g_array_unref);
    g_free(definitions);
}

const char *pm_otf2_string(const PmOtf2Definitions *definitions, OTF2_StringRef id)
{
    const char *text = pm_otf2_find(definitions->strings, id);
    return text ? text : "";
}

static bool is_member(Group *group, int rank)
{
    if (!group->set) {
        group->set = g_hash_table_new(g_int64_hash, g_int64_equal);
        for (size_t i = 0; i < group->ranks->len; i++)
            g_hash_table_add(group->set, &g_array_index(group->ranks, uint64_t, i));
    }
    return g_hash_table_contains(group->set, &(int64_t){rank});
}

int pm_otf2_peer(const PmOtf2Definitions *definitions, OTF2_CommRef communicator, int own_rank, uint32_t peer)
{
    const Communicator *sides = pm_otf2_find(definitions->communicators, communicator);
    Group *group = sides ? pm_otf2_find(definitions->groups, sides->group) : NULL;
    if (group && sides->other_side != OTF2_UNDEFINED_GROUP && is_member(group, own_rank))
        group = pm_otf2_find(definitions->groups, sides->other_side);
    if (!group || !definitions->world)
        return -1;
    if (group->is_self)
        return sides->other_side == OTF2_UNDEFINED_GROUP ? own_rank : -1;
    uint64_t rank = peer;
    if (!group->has_world_numbers)
        rank = peer < group->ranks->len ? g_array_index(group->ranks, uint64_t, peer) : UINT64_MAX;
    return rank < definitions->world->len ? (int)rank : -1;
}

static uint32_t group_size(const PmOtf2Definitions *definitions, OTF2_GroupRef id)
{
    const Group *group = pm_otf2_find(definitions->groups, id);
    return !group ? 0 : group->is_self ? 1 : group->ranks->len;
}

uint32_t pm_otf2_communicator_size(const PmOtf2Definitions *definitions, OTF2_CommRef communicator)
{
    const Communicator *sides = pm_otf2_find(definitions->communicators, communicator);
    return sides ? group_size(definitions, sides->group) + group_size(definitions, sides->other_side) : 0;
}
