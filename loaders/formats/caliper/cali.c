/* The syntax of .cali: a line for each node of a forest of attribute values, and for each record. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/number.h"
#include "core/base/text.h"
#include "loaders/formats/caliper/records.h"
#include "loaders/parse/line_reader.h"

enum {
    NAME_ID = 8,
    TYPE_ID = 9,
    PROPERTIES_ID = 10,
    HIDDEN = 128,
    NESTED = 256,
    GLOBAL = 512,
};

typedef struct Node Node;

/* What a node and its ancestors say, the nearest winning. */
typedef struct {
    PmCaliperStep *region, *frame;
    const Node *context[PM_CALIPER_CONTEXTS];
    const char *type, *alias, *unit;
    guint64 properties;
} Heritage;

struct Node {
    guint64 id;
    const Node *attribute;
    Node *parent;
    const char *data;
    PmCaliperAttribute *defines; /* NULL unless it is an attribute */
    PmCaliperStep step;
    Heritage heritage;
    bool names_regions, names_frames; /* as an attribute */
    bool is_global;                   /* it has been added to the globals */
};

typedef enum {
    KIND,
    ID,
    ATTR,
    DATA,
    PARENT,
    REF,
    KEY_COUNT,
} Key;

typedef struct {
    PmCaliper *caliper;
    GPtrArray *nodes;
    GHashTable *by_id;
    GStringChunk *texts;
    GArray *steps;                /* of the current record */
    GPtrArray *fields[KEY_COUNT]; /* the values in the current line */
    GHashTable *globals;          /* a GString of values for each key in the metadata */
    bool has_globals;
} Reader;

static void inherit(Node *node)
{
    Heritage *heritage = &node->heritage;
    const Node *attribute = node->attribute;
    if (attribute->id == TYPE_ID)
        heritage->type = node->data;
    else if (attribute->id == PROPERTIES_ID)
        heritage->properties = g_ascii_strtoull(node->data, NULL, 10);
    else if (strcmp(attribute->data, "attribute.alias") == 0)
        heritage->alias = node->data;
    else if (pm_word_index(attribute->data, "attribute.unit|time.unit") >= 0)
        heritage->unit = node->data;
    else if (attribute->defines->role < PM_CALIPER_CONTEXTS)
        heritage->context[attribute->defines->role] = node;
    else if (attribute->names_regions || attribute->names_frames) {
        PmCaliperStep **last = attribute->names_frames ? &heritage->frame : &heritage->region;
        node->step = (PmCaliperStep){.caller = *last, .name = node->data, .node = PM_NO_NODE};
        *last = &node->step;
    }
}

/* Only the nodes that exist unwritten have no attribute. */
static Node *add_node(Reader *reader, guint64 id, const Node *attribute, const char *data, Node *parent)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.id = id,
                   .attribute = attribute,
                   .parent = parent,
                   .data = g_string_chunk_insert(reader->texts, data),
                   .heritage = parent ? parent->heritage : (Heritage){.type = ""}};
    g_ptr_array_add(reader->nodes, node);
    g_hash_table_replace(reader->by_id, &node->id, node);
    if (attribute)
        inherit(node);
    const Heritage *about = &node->heritage;
    node->names_frames = strcmp(data, PM_CALIPER_FRAME) == 0;
    node->names_regions = !node->names_frames && (about->properties & (NESTED | HIDDEN)) == NESTED;
    if (attribute ? attribute->id == NAME_ID : id >= NAME_ID && id <= PROPERTIES_ID)
        node->defines = pm_caliper_add_attribute(reader->caliper, data, about->alias, about->unit,
                                                 pm_word_index(about->type, "int|uint|double") >= 0 &&
                                                     !(about->properties & (HIDDEN | NESTED | GLOBAL)));
    return node;
}

static void add_unwritten_nodes(Reader *reader)
{
    static const char *const names[] = {"usr",
                                        "int",
                                        "uint",
                                        "string",
                                        "addr",
                                        "double",
                                        "bool",
                                        "type",
                                        "cali.attribute.name",
                                        "cali.attribute.type",
                                        "cali.attribute.prop",
                                        "ptr"};
    for (guint64 id = 0; id < G_N_ELEMENTS(names); id++) {
        Node *node = add_node(reader, id, NULL, names[id], NULL);
        if (!node->defines)
            node->heritage.type = node->data;
    }
}

/* -1 for any other. */
static int key_named(const char *word)
{
    static const char *const names[KEY_COUNT] = {"__rec", "id", "attr", "data", "parent", "ref"};
    for (int key = 0; key < KEY_COUNT; key++)
        if (*word == *names[key] && strcmp(word, names[key]) == 0)
            return key;
    return -1;
}

/* Splits the line in place into keys and their values, and removes the escapes. */
static void split_fields(Reader *reader, char *line)
{
    for (Key key = 0; key < KEY_COUNT; key++)
        reader->fields[key]->len = 0;
    bool at_key = true;
    int key = -1;
    for (char *in = line, *out = line, *word = line;; in++) {
        char next = *in;
        if (next == '\\' && in[1]) {
            in++;
            *out++ = (char)(*in == 'n' ? '\n' : *in);
        } else if (next && next != ',' && next != '=') {
            *out++ = next;
        } else {
            *out++ = '\0';
            if (at_key)
                key = key_named(word);
            else if (key >= 0)
                g_ptr_array_add(reader->fields[key], word);
            if (!next)
                return;
            at_key = next == ',';
            word = out;
        }
    }
}

static const char *field(const Reader *reader, Key key, size_t index)
{
    return index < reader->fields[key]->len ? reader->fields[key]->pdata[index] : "";
}

static bool read_id(const char *text, guint64 *id)
{
    uint64_t digits = 0;
    const char *end = pm_read_digits(text, &digits);
    *id = digits;
    return end > text && !*end && end - text < 20;
}

static Node *find_node(const Reader *reader, Key key, size_t index, GError **error)
{
    const char *text = field(reader, key, index);
    guint64 id;
    Node *node = read_id(text, &id) ? g_hash_table_lookup(reader->by_id, &id) : NULL;
    if (node && (key != ATTR || node->defines))
        return node;
    pm_fail(error, "uses the %s '%.40s', which no earlier line defines; the file is damaged",
            key == ATTR ? "attribute" : "node", text);
    return NULL;
}

static bool read_node(Reader *reader, GError **error)
{
    guint64 id;
    if (!read_id(field(reader, ID, 0), &id))
        return pm_fail(error, "a node has no id; the file is damaged");
    Node *attribute = find_node(reader, ATTR, 0, error), *parent = NULL;
    if (!attribute || (reader->fields[PARENT]->len && !(parent = find_node(reader, PARENT, 0, error))))
        return false;
    add_node(reader, id, attribute, field(reader, DATA, 0), parent);
    return true;
}

static bool put_reference(PmCaliper *caliper, const Heritage *heritage, GError **error)
{
    pm_caliper_put_chain(caliper, heritage->region, false);
    pm_caliper_put_chain(caliper, heritage->frame, true);
    for (size_t i = 0; i < PM_CALIPER_CONTEXTS; i++) {
        const Node *node = heritage->context[i];
        if (node && !pm_caliper_put_text(caliper, node->attribute->defines, node->data, error))
            return false;
    }
    return true;
}

static bool read_record(Reader *reader, GError **error)
{
    for (size_t i = 0; i < reader->fields[REF]->len; i++) {
        const Node *node = find_node(reader, REF, i, error);
        if (!node || !put_reference(reader->caliper, &node->heritage, error))
            return false;
    }
    if (reader->steps->len < reader->fields[ATTR]->len)
        g_array_set_size(reader->steps, reader->fields[ATTR]->len);
    PmCaliperStep *steps = (PmCaliperStep *)(void *)reader->steps->data;
    for (size_t i = 0; i < reader->fields[ATTR]->len; i++) {
        const Node *attribute = find_node(reader, ATTR, i, error);
        if (!attribute ||
            !pm_caliper_put_text(reader->caliper, attribute->defines, field(reader, DATA, i), error))
            return false;
        steps[i] = (PmCaliperStep){.name = field(reader, DATA, i), .node = PM_NO_NODE};
        if (attribute->names_regions || attribute->names_frames)
            pm_caliper_put_chain(reader->caliper, &steps[i], attribute->names_frames);
    }
    return pm_caliper_end_record(reader->caliper, error);
}

static void free_text(void *text)
{
    g_string_free(text, true);
}

/* The values of one key are joined by commas. */
static void add_global(Reader *reader, const Node *attribute, const char *value)
{
    if (!attribute || attribute->heritage.properties & HIDDEN)
        return;
    GString *values = g_hash_table_lookup(reader->globals, attribute->data);
    if (!values) {
        pm_metadata_set(reader->caliper->metadata, attribute->data, value);
        g_hash_table_insert(reader->globals, (void *)attribute->data, g_string_new(value));
    } else if (strcmp(values->str, value) != 0) {
        g_string_append(g_string_append_c(values, ','), value);
    }
}

static void store_global(void *key, void *values, void *metadata)
{
    pm_metadata_set(metadata, key, ((GString *)values)->str);
}

static bool read_globals(Reader *reader, GError **error)
{
    reader->has_globals = true;
    for (size_t i = 0; i < reader->fields[REF]->len; i++) {
        Node *node = find_node(reader, REF, i, error);
        if (!node)
            return false;
        g_autoptr(GSList) chain = NULL;
        for (; node && !node->is_global; node = node->parent) {
            node->is_global = true;
            chain = g_slist_prepend(chain, node);
        }
        for (const GSList *link = chain; link; link = link->next)
            add_global(reader, ((Node *)link->data)->attribute, ((Node *)link->data)->data);
    }
    for (size_t i = 0; i < reader->fields[ATTR]->len; i++) {
        const Node *attribute = find_node(reader, ATTR, i, error);
        if (!attribute)
            return false;
        add_global(reader, attribute, field(reader, DATA, i));
    }
    return true;
}

static bool read_line(Reader *reader, const PmLineReader *lines, GError **error)
{
    if (!lines->is_whole)
        return pm_fail(error, "the file ends within a line; did the job hit its time limit?");
    split_fields(reader, lines->line->str);
    if (!reader->fields[KIND]->len)
        return pm_fail(error, "is no Caliper record, which starts with __rec=; is other output mixed in?");
    int kind = pm_word_index(field(reader, KIND, 0), "node|ctx|globals");
    if (kind <= 0)
        return kind < 0 || read_node(reader, error);
    if (reader->fields[ATTR]->len != reader->fields[DATA]->len)
        return pm_fail(error, "has %u attributes and %u values; the file is damaged",
                       reader->fields[ATTR]->len, reader->fields[DATA]->len);
    return kind == 1 ? read_record(reader, error) : read_globals(reader, error);
}

bool pm_caliper_read_cali(PmCaliper *caliper, const PmSource *source, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 12);
    g_autoptr(GHashTable) globals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_text);
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(PmCaliperStep));
    Reader reader = {.steps = steps,
                     .caliper = caliper,
                     .nodes = nodes,
                     .by_id = by_id,
                     .texts = texts,
                     .globals = globals};
    for (Key key = 0; key < KEY_COUNT; key++)
        reader.fields[key] = g_ptr_array_new();
    add_unwritten_nodes(&reader);
    g_auto(PmLineReader) lines = pm_line_reader(source);
    bool ok = true;
    while (ok && pm_line_reader_next(&lines))
        ok = read_line(&reader, &lines, error) || pm_line_reader_blame(&lines, error);
    for (Key key = 0; key < KEY_COUNT; key++)
        g_ptr_array_unref(reader.fields[key]);
    g_hash_table_foreach(globals, store_global, caliper->metadata);
    if (ok && !reader.has_globals)
        pm_warn("%s: lacks the line __rec=globals with which Caliper ends a file, so it may be cut off",
                source->path);
    return ok;
}
