#include "loaders/formats/tau/metadata.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "loaders/parse/xml.h"

enum {
    LONGEST_PLAIN_TEXT = 256,
    MOST_MALFORMED = 64, /* attributes of a thread; each may cost a search to the end of the line */
};

typedef struct {
    const char *key, *value; /* interned */
    const char *xml;         /* as the first thread spells it; most threads repeat it to the byte */
    size_t xml_length;
    int varies;
} Attribute;

struct PmTauMetadata {
    GArray *attributes;
    GHashTable *positions; /* by key, from 1 */
    GStringChunk *texts;
    const char *host_key;
};

PmTauMetadata *pm_tau_metadata_new(void)
{
    PmTauMetadata *metadata = g_new(PmTauMetadata, 1);
    *metadata = (PmTauMetadata){g_array_new(false, false, sizeof(Attribute)),
                                g_hash_table_new(g_str_hash, g_str_equal), g_string_chunk_new(8192), NULL};
    return metadata;
}

void pm_tau_metadata_free(PmTauMetadata *metadata)
{
    g_array_unref(metadata->attributes);
    g_hash_table_unref(metadata->positions);
    g_string_chunk_free(metadata->texts);
    g_free(metadata);
}

static Attribute *attribute_at(const PmTauMetadata *metadata, size_t position)
{
    return &g_array_index(metadata->attributes, Attribute, position);
}

static Attribute *find(const PmTauMetadata *metadata, const char *key)
{
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(metadata->positions, key));
    return position ? attribute_at(metadata, position - 1) : NULL;
}

/* Of a repeated key, the last value holds. */
void pm_tau_metadata_add(PmTauMetadata *metadata, const char *key, const char *value)
{
    if (metadata->attributes->len > PM_MOST_PAIRS)
        return; /* pm_tau_metadata_apply refuses */
    Attribute attribute = {.key = pm_intern(key), .value = pm_intern(value)};
    g_array_append_val(metadata->attributes, attribute);
    g_hash_table_insert(metadata->positions, (void *)attribute.key,
                        GSIZE_TO_POINTER(metadata->attributes->len));
    int preference = pm_word_index(key, PM_TAU_HOST_KEYS);
    if (preference >= 0 &&
        (!metadata->host_key || preference < pm_word_index(metadata->host_key, PM_TAU_HOST_KEYS)))
        metadata->host_key = attribute.key;
}

const char *pm_tau_metadata_get(const PmTauMetadata *metadata, const char *key)
{
    const Attribute *attribute = find(metadata, key);
    return attribute ? attribute->value : NULL;
}

const char *pm_tau_metadata_host(const PmTauMetadata *metadata)
{
    return metadata->host_key ? pm_tau_metadata_get(metadata, metadata->host_key) : NULL;
}

/* Which pairs vary is known only at the end. Until then, a thread's extras hold each run of attributes that
 * it shares with the first thread as one pair with no key. */
typedef union {
    PmPair pair;
    struct {
        const char *no_key;
        uint32_t first, end;
    };
} SharedRun;

G_STATIC_ASSERT(sizeof(SharedRun) == sizeof(PmPair));

static void add_shared(PmMetadata *pairs, uint32_t position)
{
    SharedRun *last = pairs->len ? &g_array_index(pairs, SharedRun, pairs->len - 1) : NULL;
    if (last && !last->no_key && last->end == position)
        last->end++;
    else
        g_array_append_vals(pairs, &(SharedRun){.first = position, .end = position + 1}, 1);
}

void pm_tau_mark_stream(PmThread *thread, PmPair pair)
{
    if (thread->thread == 0 || !strchr("CRO", *pair.key) || pm_word_index(pair.key, PM_TAU_GPU_KEYS) < 0)
        return;
    thread->kind = PM_THREAD_DEVICE;
    if (pm_word_index(pair.key, PM_TAU_DEVICE_KEYS) >= 0)
        thread->device = (int)MIN(g_ascii_strtoull(pair.value, NULL, 10), G_MAXINT);
}

static Attribute *compare(PmTauMetadata *metadata, const char *key, const char *value, PmThread *thread)
{
    Attribute *known = find(metadata, key);
    if (known && !g_atomic_int_get(&known->varies) && strcmp(known->value, value) != 0)
        g_atomic_int_set(&known->varies, true);
    if (*value && strcmp(key, metadata->host_key ? metadata->host_key : "Hostname") == 0)
        thread->host = pm_intern(value);
    pm_tau_mark_stream(thread, (PmPair){key, value});
    if (!thread->extras || thread->extras->metadata->len > PM_MOST_PAIRS)
        return known;
    if (known && strcmp(known->value, value) == 0)
        add_shared(thread->extras->metadata, (uint32_t)(known - attribute_at(metadata, 0)));
    else
        g_array_append_vals(thread->extras->metadata,
                            &(PmPair){known ? known->key : pm_intern(key), pm_intern(value)}, 1);
    return known;
}

void pm_tau_metadata_compare(PmTauMetadata *metadata, const char *key, const char *value, PmThread *thread)
{
    compare(metadata, key, value, thread);
}

/* The text of one attribute. Short plain text, which is nearly all, needs no allocation. */
typedef struct {
    char *key, *value;
    char plain_key[LONGEST_PLAIN_TEXT], plain_value[LONGEST_PLAIN_TEXT];
    GString *decoded[2];
    int depth, target;
} Pair;

static void clear_pair(Pair *pair)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pair->decoded); i++)
        if (pair->decoded[i])
            g_string_free(pair->decoded[i], true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, clear_pair)

static const char *skip_literal(const char *at, const char *end, const char *literal)
{
    size_t length = strlen(literal);
    return at && (size_t)(end - at) >= length && memcmp(at, literal, length) == 0 ? at + length : NULL;
}

static const char *copy_plain(const char *at, const char *end, char *out)
{
    if (!at)
        return NULL;
    size_t length = 0;
    for (; at < end && *at != '<'; at++) {
        if (*at == '&' || length + 1 == LONGEST_PLAIN_TEXT)
            return NULL;
        out[length++] = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    }
    out[length] = '\0';
    return at;
}

static void open_element(G_GNUC_UNUSED PmXml *xml, const char *name, G_GNUC_UNUSED const char **attributes,
                         void *data)
{
    Pair *pair = data;
    if (++pair->depth == 2)
        pair->target = pm_word_index(name, "name|value");
}

/* The texts of a nested value are joined by blanks. */
static void close_element(G_GNUC_UNUSED PmXml *xml, G_GNUC_UNUSED const char *name, char *text, void *data)
{
    Pair *pair = data;
    if (pair->depth-- < 2 || pair->target < 0 || !*text)
        return;
    GString *decoded = pair->decoded[pair->target];
    g_string_append(decoded->len ? g_string_append_c(decoded, ' ') : decoded, text);
}

/* Entities, CDATA, nested values and long text go through the XML parser, an element's end at a time. */
static const char *decode_attribute(const char *at, const char *end, Pair *pair)
{
    static const PmXmlHandlers handlers = {open_element, close_element};
    static const char closing[] = "</attribute>";
    for (size_t i = 0; i < G_N_ELEMENTS(pair->decoded); i++)
        pair->decoded[i] = pair->decoded[i] ? g_string_truncate(pair->decoded[i], 0) : g_string_new(NULL);
    pair->depth = 0;
    g_autoptr(PmXml) xml = pm_xml_new("", &handlers, pair);
    do {
        const char *stop = memmem(at, (size_t)(end - at), closing, strlen(closing));
        if (!stop || !pm_xml_feed_unescaped(xml, at, (size_t)(stop - at) + strlen(closing), NULL))
            return NULL;
        at = stop + strlen(closing);
    } while (pair->depth > 0);
    pair->key = pair->decoded[0]->str;
    pair->value = pair->decoded[1]->str;
    return at;
}

/* Returns the end of the attribute at `start`, or NULL if it is malformed. */
static const char *read_attribute(const char *start, const char *end, Pair *pair)
{
    const char *at = copy_plain(skip_literal(start, end, "<attribute><name>"), end, pair->plain_key);
    at = copy_plain(skip_literal(at, end, "</name><value>"), end, pair->plain_value);
    at = skip_literal(at, end, "</value></attribute>");
    if (!at)
        return decode_attribute(start, end, pair);
    pair->key = g_strstrip(pair->plain_key);
    pair->value = g_strstrip(pair->plain_value);
    return at;
}

static const char *find_attribute(const char *at, const char *end)
{
    static const char opening[] = "<attribute>";
    return skip_literal(at, end, opening) ? at : memmem(at, (size_t)(end - at), opening, strlen(opening));
}

bool pm_tau_metadata_add_xml(PmTauMetadata *metadata, const char *xml, const char *end)
{
    g_auto(Pair) pair = {0};
    int malformed = 0;
    for (const char *at = xml; malformed < MOST_MALFORMED && (at = find_attribute(at, end));) {
        const char *next = read_attribute(at, end, &pair);
        if (next && metadata->attributes->len <= PM_MOST_PAIRS) {
            pm_tau_metadata_add(metadata, pair.key, pair.value);
            Attribute *added = attribute_at(metadata, metadata->attributes->len - 1);
            added->xml = g_string_chunk_insert_len(metadata->texts, at, next - at);
            added->xml_length = (size_t)(next - at);
        }
        malformed += !next;
        at = next ? next : at + 1;
    }
    return !malformed;
}

bool pm_tau_metadata_compare_xml(PmTauMetadata *metadata, const char *xml, const char *end, PmThread *thread)
{
    g_auto(Pair) pair = {0};
    int malformed = 0;
    size_t expected = 0;
    for (const char *at = xml; malformed < MOST_MALFORMED && (at = find_attribute(at, end));) {
        const Attribute *same =
            expected < metadata->attributes->len ? attribute_at(metadata, expected) : NULL;
        if (same && same->xml_length <= (size_t)(end - at) && memcmp(at, same->xml, same->xml_length) == 0) {
            if (thread->extras)
                add_shared(thread->extras->metadata, (uint32_t)expected);
            at += same->xml_length;
            expected++;
            continue;
        }
        const char *next = read_attribute(at, end, &pair);
        const Attribute *known = next ? compare(metadata, pair.key, pair.value, thread) : NULL;
        if (known)
            expected = (size_t)(known - attribute_at(metadata, 0)) + 1;
        malformed += !next;
        at = next ? next : at + 1;
    }
    return !malformed;
}

bool pm_tau_is_worth_keeping(const char *key)
{
    return *key && strcmp(key, "Metric Name") != 0;
}

/* `own` tells for each of the first thread's attributes whether threads keep it. */
static void keep_own_pairs(const PmTauMetadata *metadata, const bool *own, PmThreadExtras *extras)
{
    g_autoptr(PmMetadata) all = extras->metadata;
    extras->metadata = pm_metadata_new();
    for (size_t i = 0; i < all->len; i++) {
        SharedRun run = g_array_index(all, SharedRun, i);
        if (run.pair.key) {
            const Attribute *first = find(metadata, run.pair.key);
            if ((!first || first->varies) && pm_tau_is_worth_keeping(run.pair.key))
                g_array_append_val(extras->metadata, run.pair);
            continue;
        }
        for (size_t position = run.first; position < run.end; position++) {
            const Attribute *shared = attribute_at(metadata, position);
            if (own[position])
                g_array_append_vals(extras->metadata, &(PmPair){shared->key, shared->value}, 1);
        }
    }
    pm_metadata_join_repeats(extras->metadata);
}

static void fill_in_hosts(const PmTauMetadata *metadata, PmTrial *trial)
{
    const char *first_host = pm_tau_metadata_host(metadata);
    for (size_t i = 0; i < trial->threads->len; i++) {
        PmThread *thread = pm_trial_thread(trial, i);
        if (thread->host || thread->state != PM_THREAD_KEPT)
            continue;
        bool follows_sibling = i > 0 && thread[-1].rank == thread->rank && thread[-1].host;
        thread->host = follows_sibling ? thread[-1].host : first_host;
    }
}

bool pm_tau_metadata_apply(const PmTauMetadata *metadata, PmTrial *trial, GError **error)
{
    size_t count = metadata->attributes->len, most = count;
    for (size_t i = 0; i < trial->extras->len; i++)
        most = MAX(most, ((PmThreadExtras *)trial->extras->pdata[i])->metadata->len);
    if (most > PM_MOST_PAIRS)
        return pm_fail(error, "%s: " PM_TAU_TOO_MANY_PAIRS, trial->origin, PM_MOST_PAIRS);

    g_autofree double *varies = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++)
        varies[i] = attribute_at(metadata, i)->varies;
    if (trial->share.spread)
        pm_processes_max(varies, count);
    g_autofree bool *own = g_new(bool, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Attribute *attribute = attribute_at(metadata, i);
        own[i] = find(metadata, attribute->key)->varies && pm_tau_is_worth_keeping(attribute->key);
        if (varies[i] == 0 && attribute == find(metadata, attribute->key) &&
            pm_tau_is_worth_keeping(attribute->key))
            g_array_append_vals(trial->metadata, &(PmPair){attribute->key, attribute->value}, 1);
    }
    pm_metadata_join_repeats(trial->metadata);
    for (size_t i = 0; i < trial->extras->len; i++)
        keep_own_pairs(metadata, own, trial->extras->pdata[i]);
    fill_in_hosts(metadata, trial);
    return true;
}
