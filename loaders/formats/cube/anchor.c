#include "loaders/formats/cube/anchor.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/memo.h"
#include "core/base/names.h"
#include "core/base/number.h"
#include "core/base/text.h"
#include "loaders/parse/xml.h"

typedef enum {
    OTHER,
    CUBE,
    METRIC,
    REGION,
    CALL,
    MACHINE_PART,
    GROUP,
    LOCATION,
    TOPOLOGY,
    COORDINATES,
} Kind;

/* The second names are those of the earliest files. */
static const char *const tags[] = {
    [CUBE] = "cube",
    [METRIC] = "metric",
    [REGION] = "region",
    [CALL] = "cnode",
    [MACHINE_PART] = "systemtreenode|machine|node",
    [GROUP] = "locationgroup|process",
    [LOCATION] = "location|thread",
    [TOPOLOGY] = "cart",
    [COORDINATES] = "coord",
};

/* The child elements whose text is used. */
#define FIELDS "name|uniq_name|dtype|uom|val|paradigm|descr|rank|type|role"
typedef enum {
    NAME,
    UNIQUE_NAME,
    VALUE_TYPE,
    UNIT,
    VALUE,
    PARADIGM,
    DESCRIPTION,
    RANK,
    TYPE,
    ROLE,
    CREATOR,
    FIELD_COUNT,
} Field;

/* An element that is open. */
typedef struct {
    Kind kind;
    int id;
    uint32_t index; /* of a metric or a call; of a group's first location; of a coord's owner */
    const char *fields[FIELD_COUNT];
    const char *full_name; /* of a machine part, with those around it */
} Element;

typedef struct {
    const char *name, *group;
    bool is_task, holds_tasks;
} Region;

typedef struct {
    const char *name;
    void *rank;
} Process;

typedef struct {
    PmCubeAnchor *anchor;
    PmMetadata *metadata;
    bool with_extras;
    GArray *open;
    GArray *callees;     /* the Region of each call */
    GHashTable *regions; /* by id */
    GArray *processes;   /* of Process, that are not in `ranks` yet */
    GHashTable *ranks;   /* of the processes, by name */
    GStringChunk *texts;
    GHashTable *full_names; /* of the hosts, by name */
    bool hosts_collide;
    int groups, topologies;
    GString *sizes; /* of the open topology */
} Reader;

/* Counted outwards from the innermost, with a blank element beyond the root. */
static Element *element_at(const Reader *reader, size_t outwards)
{
    return &g_array_index(reader->open, Element, reader->open->len - 1 - outwards);
}

static PmCubeLocation *location_at(const Reader *reader, size_t index)
{
    return &g_array_index(reader->anchor->locations, PmCubeLocation, index);
}

static const char *field(const Element *element, Field which)
{
    return element->fields[which] ? element->fields[which] : "";
}

static const char *attribute(const char **attributes, const char *name)
{
    const char *value = pm_xml_attribute(attributes, name);
    return value ? value : "";
}

static int whole_number(PmXml *xml, const char *text, const char *what)
{
    uint64_t number = 0;
    const char *end = pm_read_digits(text, &number);
    if (end == text || *end || end - text > 18 || number > G_MAXINT)
        pm_xml_refuse(xml, "%s is '%.40s', not a whole number" PM_CUBE_ADVICE, what, text);
    return (int)number;
}

static int id_in(PmXml *xml, const char **attributes, const char *name)
{
    return whole_number(xml, attribute(attributes, name), name);
}

static void open_metric(PmXml *xml, Reader *reader, Element *element, const char **attributes)
{
    PmCubeMetric metric = {.id = id_in(xml, attributes, "id"),
                           .type = pm_intern(attribute(attributes, "type")),
                           .hidden = strcmp(attribute(attributes, "viztype"), "GHOST") == 0};
    GArray *metrics = reader->anchor->metrics;
    if (metrics->len == PM_MOST_METRICS)
        pm_xml_refuse(xml, "has more than %d metrics, which is the limit; record fewer", PM_MOST_METRICS);
    for (size_t i = 0; i < metrics->len; i++)
        if (g_array_index(metrics, PmCubeMetric, i).id == metric.id)
            pm_xml_refuse(xml, "metric %d is defined twice" PM_CUBE_ADVICE, metric.id);
    element->index = metrics->len;
    g_array_append_val(metrics, metric);
}

static void close_metric(Reader *reader, const Element *element)
{
    PmCubeMetric *metric = &g_array_index(reader->anchor->metrics, PmCubeMetric, element->index);
    metric->name = field(element, UNIQUE_NAME);
    metric->value_type = field(element, VALUE_TYPE);
    metric->unit = field(element, UNIT);
    metric->hidden |= strcmp(field(element, VALUE), "VOID") == 0;
}

static void close_region(PmXml *xml, Reader *reader, const Element *element)
{
    const char *paradigm = field(element, PARADIGM);
    if (!*paradigm && pm_word_index(field(element, DESCRIPTION),
                                    "mpi|openmp|omp|pthread|shmem|cuda|compiler|user|usr|measurement") >= 0)
        paradigm = field(element, DESCRIPTION);
    g_autofree char *group = g_ascii_strup(strcmp(paradigm, "unknown") == 0 ? "" : paradigm, -1);
    Region *region = g_new(Region, 1);
    *region = (Region){field(element, NAME), pm_intern(group),
                       pm_word_index(field(element, ROLE), "task|task_untied|untied task|task untied") >= 0,
                       g_str_equal(field(element, NAME), "TASKS") &&
                           g_str_equal(field(element, ROLE), "artificial")};
    if (!g_hash_table_insert(reader->regions, GINT_TO_POINTER(element->id), region))
        pm_xml_refuse(xml, "region %d is defined twice" PM_CUBE_ADVICE, element->id);
}

static void open_call(PmXml *xml, Reader *reader, Element *element, const char **attributes)
{
    PmCubeAnchor *anchor = reader->anchor;
    int callee = id_in(xml, attributes, "calleeId");
    const Region *region = g_hash_table_lookup(reader->regions, GINT_TO_POINTER(callee));
    if (!region) {
        pm_xml_refuse(xml, "a call names region %d, which is not defined" PM_CUBE_ADVICE, callee);
        return;
    }
    const Element *outer = element_at(reader, 1);
    PmCubeCall call = {.id = id_in(xml, attributes, "id"),
                       .parent = outer->kind == CALL ? outer->index : PM_NO_NODE,
                       .holds_tasks = region->holds_tasks};
    g_array_append_vals(reader->callees, region, 1);
    element->index = anchor->calls->len;
    g_array_append_val(anchor->calls, call);
}

/* Score-P stores a task twice: as a stub where it ran, and with all that it calls under TASKS. The stubs are
 * left out, and TASKS becomes a root, so that each second is in one exclusive value. */
static void build_tree(const Reader *reader)
{
    size_t count = reader->anchor->calls->len;
    PmCubeCall *calls = (PmCubeCall *)(void *)reader->anchor->calls->data;
    bool has_tasks = false;
    for (size_t i = 0; i < count; i++)
        has_tasks |= calls[i].holds_tasks;
    for (size_t i = 0; i < count; i++) {
        const Region *region = &g_array_index(reader->callees, Region, i);
        const PmCubeCall *parent = calls[i].parent == PM_NO_NODE ? NULL : &calls[calls[i].parent];
        bool is_leaf = i + 1 == count || calls[i + 1].parent != i;
        bool is_stub = has_tasks && region->is_task && is_leaf && parent && !parent->holds_tasks;
        uint32_t caller = parent && !calls[i].holds_tasks ? parent->node : PM_NO_NODE;
        calls[i].node = is_stub
                            ? PM_NO_NODE
                            : pm_call_tree_child(reader->anchor->tree, caller, region->name, region->group);
    }
}

static void close_location(PmXml *xml, Reader *reader, const Element *element)
{
    const Element *group = element_at(reader, 1);
    if (group->kind != GROUP) {
        pm_xml_refuse(xml, "a location belongs to no process" PM_CUBE_ADVICE);
        return;
    }
    const char *type = field(element, TYPE);
    PmThreadKind kind = !*type || g_str_equal(type, "thread") ? PM_THREAD_HOST
                        : g_str_equal(type, "metric")         ? PM_THREAD_HELPER
                                                              : PM_THREAD_DEVICE;
    PmCubeLocation location = {
        .thread = {.thread = whole_number(xml, field(element, RANK), "a thread's rank"),
                   .device = kind == PM_THREAD_DEVICE ? MAX(pm_name_device(field(element, NAME)), 0) : 0,
                   .kind = kind},
        .id = element->id,
        .group = group->id};
    g_array_append_val(reader->anchor->locations, location);
}

/* The streams of an accelerator become further threads of the process that made them. */
static void close_group(PmXml *xml, Reader *reader, const Element *group)
{
    const Element *host = element_at(reader, 1);
    void *rank = GINT_TO_POINTER(whole_number(xml, field(group, RANK), "a process's rank"));
    bool is_process = !*field(group, TYPE) || strcmp(field(group, TYPE), "process") == 0;
    void *creator = NULL;
    GArray *processes = reader->processes;
    if (is_process) {
        g_array_append_vals(processes, &(Process){field(group, NAME), rank}, 1);
    } else if (group->fields[CREATOR]) {
        for (size_t i = 0; i < processes->len; i++)
            g_hash_table_insert(reader->ranks, (void *)g_array_index(processes, Process, i).name,
                                g_array_index(processes, Process, i).rank);
        g_array_set_size(processes, 0);
        rank = g_hash_table_lookup_extended(reader->ranks, group->fields[CREATOR], NULL, &creator) ? creator
                                                                                                   : rank;
    }
    reader->groups++;
    for (size_t i = group->index; i < reader->anchor->locations->len; i++) {
        PmCubeLocation *location = location_at(reader, i);
        location->thread.rank = GPOINTER_TO_INT(rank);
        location->thread.context = is_process ? 0 : reader->groups;
        location->thread.host = *field(host, NAME) ? host->fields[NAME] : NULL;
        location->machine_part = host->id;
        location->full_host = host->full_name;
    }
    const char *known = g_hash_table_lookup(reader->full_names, host->fields[NAME]);
    reader->hosts_collide |= known && known != host->full_name;
    g_hash_table_insert(reader->full_names, (void *)host->fields[NAME], (void *)host->full_name);
}

static void add_extra(Reader *reader, unsigned owner, int id, const char *key, const char *value)
{
    PmCubeExtra extra = {owner, id, {pm_intern(key), pm_intern(value)}};
    g_array_append_val(reader->anchor->extras, extra);
}

static void open_topology(Reader *reader, Element *element, const char **attributes)
{
    const char *given = attribute(attributes, "name");
    g_autofree char *key = g_strconcat(given, " Size", NULL);
    g_autofree char *numbered = g_strdup_printf("%s %d", *given ? given : "Topology", ++reader->topologies);
    element->fields[NAME] = pm_intern(*given && !pm_metadata_get(reader->metadata, key) ? given : numbered);
    g_string_truncate(reader->sizes, 0);
}

static void close_topology(Reader *reader, const Element *element)
{
    g_autofree char *key = g_strconcat(field(element, NAME), " Size", NULL);
    g_autofree char *sizes = g_strconcat("(", reader->sizes->str, ")", NULL);
    pm_metadata_set(reader->metadata, key, sizes);
}

static void open_coordinates(PmXml *xml, Element *element, const char **attributes)
{
    element->kind = OTHER;
    for (; *attributes; attributes += 2) {
        int owner = pm_word_index(*attributes, "locId|lgId|stnId|thrdId|procId|nodeId");
        if (owner >= 0)
            *element = (Element){.kind = COORDINATES,
                                 .id = whole_number(xml, attributes[1], *attributes),
                                 .index = (unsigned)owner % PM_CUBE_OWNERS};
    }
}

static void close_coordinates(Reader *reader, const Element *element, char *text)
{
    g_autofree char *key = g_strconcat(field(element_at(reader, 1), NAME), " Coords", NULL);
    pm_squeeze_spaces(g_strdelimit(text, "\t\n", ' '));
    g_autofree char *value = g_strconcat("(", g_strdelimit(text, " ", ','), ")", NULL);
    add_extra(reader, element->index, element->id, key, value);
}

static void read_pair(Reader *reader, Element *owner, const char *key, const char *value)
{
    /* Those counts describe the file, and differ between repeats. */
    if (owner->kind == CUBE && *key && !g_str_has_prefix(key, "Score-P::DefinitionCounters::"))
        pm_metadata_set(reader->metadata, key, value);
    else if (owner->kind == REGION && strcmp(key, "Score-P::ProgramArguments::numberOfArguments") == 0)
        pm_metadata_set(reader->metadata, "Executable", field(owner, NAME));
    else if (owner->kind == GROUP && strcmp(key, "Creating location group") == 0)
        owner->fields[CREATOR] = pm_intern(value);
    else if (owner->kind == LOCATION && *key && reader->with_extras)
        add_extra(reader, PM_CUBE_LOCATION, owner->id, key, value);
}

static Kind find_kind(const char *tag)
{
    Kind kind = COORDINATES;
    while (kind != OTHER && pm_word_index(tag, tags[kind]) < 0)
        kind--;
    return kind;
}

static int find_field(const char *tag)
{
    return pm_word_index(tag, FIELDS);
}

static PM_DEFINE_MEMO(Kind, kind_of, find_kind);
static PM_DEFINE_MEMO(int, field_of, find_field);

static void open_element(PmXml *xml, const char *name, const char **attributes, void *data)
{
    Reader *reader = data;
    Kind kind = kind_of(name);
    g_array_append_vals(reader->open, &(Element){.kind = kind}, 1);
    Element *element = element_at(reader, 0), *outer = element_at(reader, 1);
    if (reader->open->len == 2 && !(kind == CUBE && g_str_has_prefix(attribute(attributes, "version"), "4.")))
        pm_xml_refuse(xml, "is CUBE version '%.20s', and perfmine reads 4.x",
                      attribute(attributes, "version"));
    else if (kind == METRIC)
        open_metric(xml, reader, element, attributes);
    else if (kind == REGION)
        element->id = id_in(xml, attributes, "id");
    else if (kind == CALL)
        open_call(xml, reader, element, attributes);
    else if (kind == MACHINE_PART || kind == GROUP || kind == LOCATION)
        *element = (Element){kind, id_in(xml, attributes, "Id"), .index = reader->anchor->locations->len};
    else if (kind == TOPOLOGY)
        open_topology(reader, element, attributes);
    else if (kind == COORDINATES)
        open_coordinates(xml, element, attributes);
    else if (strcmp(name, "attr") == 0)
        read_pair(reader, outer, attribute(attributes, "key"), attribute(attributes, "value"));
    else if (strcmp(name, "dim") == 0)
        g_string_append_printf(reader->sizes, "%s%d", reader->sizes->len ? "," : "",
                               id_in(xml, attributes, "size"));
}

static void set_field(Reader *reader, const char *name, const char *text)
{
    Element *owner = element_at(reader, 1);
    int which = owner->kind == OTHER ? -1 : field_of(name);
    /* These differ for each of many threads, and are not needed for long. */
    bool is_passing = (owner->kind == GROUP || owner->kind == LOCATION) && which != TYPE;
    if (which >= 0)
        owner->fields[which] = is_passing ? g_string_chunk_insert(reader->texts, text) : pm_intern(text);
    if (which == NAME && owner->kind == MACHINE_PART) {
        const char *around = element_at(reader, 2)->full_name;
        g_autofree char *full_name =
            g_strdup_printf("%.1000s%s%s", around ? around : "", around ? "/" : "", text);
        owner->full_name = pm_intern(full_name);
    }
}

static void close_element(PmXml *xml, const char *name, char *text, void *data)
{
    Reader *reader = data;
    const Element *element = element_at(reader, 0);
    if (element->kind == OTHER)
        set_field(reader, name, text);
    else if (element->kind == METRIC)
        close_metric(reader, element);
    else if (element->kind == REGION)
        close_region(xml, reader, element);
    else if (element->kind == LOCATION)
        close_location(xml, reader, element);
    else if (element->kind == GROUP)
        close_group(xml, reader, element);
    else if (element->kind == TOPOLOGY)
        close_topology(reader, element);
    else if (element->kind == COORDINATES && reader->with_extras)
        close_coordinates(reader, element, text);
    g_array_set_size(reader->open, reader->open->len - 1);
}

/* Feeds `left` bytes, but not the programs of derived metrics: their writer is careless of
 * XML's rules, and they are not needed. */
static bool feed_without_programs(PmXml *xml, PmStream *stream, uint64_t left, GError **error)
{
    enum {
        PIECE = 1 << 16,
        LONGEST_TAG = 64
    };
    for (bool in_program = false;;) {
        size_t length;
        const char *text = pm_stream_peek(stream, PIECE, &length);
        length = MIN(length, left);
        if (!length)
            return pm_xml_feed(xml, "", 0, true, error);
        const char *mark = in_program ? "</cubepl" : "<cubepl";
        const char *tag = memmem(text, length, mark, strlen(mark));
        size_t step = tag ? (size_t)(tag - text) : length - (length >= PIECE ? LONGEST_TAG : 0);
        if (!in_program && !pm_xml_feed(xml, text, step, false, error))
            return false;
        if (tag == text) {
            const char *end = memchr(text, '>', length);
            step = end ? (size_t)(end - text) + 1 : length;
            in_program = !in_program && text[step - 2] != '/';
        }
        pm_stream_skip(stream, step);
        left -= step;
    }
}

static bool parse(const PmCubeMembers *members, Reader *reader, GError **error)
{
    const PmCubeMember *member = g_hash_table_lookup(members->by_name, PM_CUBE_ANCHOR);
    g_autofree char *name = g_strdup_printf("%s: " PM_CUBE_ANCHOR, members->path);
    lseek(members->file, (off_t)member->offset, SEEK_SET);
    g_autoptr(PmStream) stream = pm_stream_adopt(dup(members->file), name, error);
    if (!stream)
        return false;
    static const PmXmlHandlers handlers = {open_element, close_element};
    g_autoptr(PmXml) xml = pm_xml_new(name, &handlers, reader);
    bool ok =
        feed_without_programs(xml, stream, pm_stream_is_gzipped(stream) ? UINT64_MAX : member->size, error);
    return pm_stream_check(stream, error) && ok;
}

static bool finish_locations(const Reader *reader, const char *path, GError **error)
{
    GArray *locations = reader->anchor->locations;
    g_autofree bool *seen = g_new0(bool, locations->len + 1);
    for (size_t i = 0; i < locations->len; i++) {
        PmCubeLocation *location = location_at(reader, i);
        if ((size_t)location->id >= locations->len || seen[location->id])
            return pm_fail(error,
                           "%s: location Id %d is repeated, or too high for %u locations" PM_CUBE_ADVICE,
                           path, location->id, locations->len);
        seen[location->id] = true;
        if (reader->hosts_collide)
            location->thread.host = location->full_host;
    }
    g_array_sort(locations, pm_thread_compare);
    return true;
}

PmCubeAnchor *pm_cube_anchor_read(const PmCubeMembers *members, PmMetadata *metadata, PmEvents *events,
                                  bool with_extras, GError **error)
{
    g_autoptr(PmCubeAnchor) anchor = g_new(PmCubeAnchor, 1);
    *anchor = (PmCubeAnchor){g_array_new(false, false, sizeof(PmCubeMetric)),
                             g_array_new(false, false, sizeof(PmCubeCall)),
                             g_array_new(false, false, sizeof(PmCubeLocation)),
                             g_array_new(false, false, sizeof(PmCubeExtra)), pm_call_tree_new(events)};
    g_autoptr(GArray) open = g_array_set_size(g_array_new(false, true, sizeof(Element)), 1);
    g_autoptr(GHashTable) regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) full_names = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) processes = g_array_new(false, false, sizeof(Process));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
    g_autoptr(GString) sizes = g_string_new(NULL);
    g_autoptr(GArray) callees = g_array_new(false, false, sizeof(Region));
    Reader reader = {anchor,    metadata, with_extras, open,       callees,       regions,
                     processes, ranks,    texts,       full_names, .sizes = sizes};
    if (!parse(members, &reader, error) || !finish_locations(&reader, members->path, error))
        return NULL;
    build_tree(&reader);
    return g_steal_pointer(&anchor);
}

void pm_cube_anchor_free(PmCubeAnchor *anchor)
{
    g_array_unref(anchor->metrics);
    g_array_unref(anchor->calls);
    g_array_unref(anchor->locations);
    g_array_unref(anchor->extras);
    pm_call_tree_free(anchor->tree);
    g_free(anchor);
}
