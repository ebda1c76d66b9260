#include "store/save.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "store/address.h"
#include "store/edit.h"
#include "store/load.h"
#include "store/reclaim.h"

enum {
    ROW_BYTES = 200, /* about what a row costs, in time */
    LARGEST_TRANSACTION = 32 << 20,
};

typedef struct {
    PmStore *store;
    const PmPacked *packed;
    const PmSaving *saving;
    gint64 id;
    gint64 damaged;            /* the trial that has the same data but cannot be read, or 0 */
    size_t pending, committed; /* bytes */
    bool is_in_batch;          /* it is written in one transaction, so no other writer sees it unfinished */
} Writer;

typedef struct {
    PmSaved saved;
    gint64 holder; /* of the address, or of the same data */
    bool is_same_data;
    bool is_taken; /* other data has the address */
    PmAddress
        copy; /* the same data under another name in the experiment; its name is NULL if there is none */
} Decision;

/* A study that grows may need more of a path to name a trial: p1 becomes gcc/p1. */
static bool is_same_name(const char *a, const char *b)
{
    g_autofree char *with_a = g_strconcat("/", a, NULL), *with_b = g_strconcat("/", b, NULL);
    return g_str_has_suffix(with_a, with_b) || g_str_has_suffix(with_b, with_a);
}

/* The same data counts as imported before if it has the same name or came from the same place, and is where
 * the user wants it. Equal data from elsewhere under another name is a trial of its own, as it is in a study.
 */
static Decision decide(const Writer *writer)
{
    PmStore *store = writer->store;
    const PmSaving *saving = writer->saving;
    Decision decision = {{PM_SAVED_NEW, saving->address}, .holder = pm_store_find(store, saving->address)};
    const char *fingerprint = writer->packed->fingerprint;
    sqlite3_stmt *query =
        pm_sql_query(store,
                     "SELECT " PM_ADDRESS_COLUMNS ", source, fingerprint != ?1 FROM trial "
                     "WHERE fingerprint IN (?1, ?3) AND state = 'ready' ORDER BY id != ?2, id",
                     PM_SQL_TEXT(fingerprint), PM_SQL_WHOLE(decision.holder),
                     PM_SQL_TEXT(saving->other_fingerprint ? saving->other_fingerprint : fingerprint));
    while (pm_sql_next(store, query)) {
        gint64 id = sqlite3_column_int64(query, 1);
        PmAddress twin = pm_sql_address(query);
        bool is_known = strcmp(pm_sql_text(query, 6), saving->source) == 0 ||
                        is_same_name(twin.name, saving->address.name);
        bool yields = decision.holder && decision.holder != id && saving->replace;
        /* The threads' secrets are in the chunks, so to mask or unmask them the data is written again. */
        PmSaveResult sound =
            saving->replace && sqlite3_column_int(query, 7) ? PM_SAVED_INSTEAD : PM_SAVED_BEFORE;
        if (is_known && !yields && pm_address_matches(saving->given, twin, true))
            return (Decision){
                {id == writer->damaged ? PM_SAVED_MENDED : sound, twin}, .holder = id, .is_same_data = true};
        if (!decision.copy.name &&
            pm_address_matches((PmAddress){saving->address.app, saving->address.experiment, NULL}, twin,
                               true))
            decision.copy = twin;
    }
    decision.is_taken = decision.holder && !saving->replace;
    if (decision.is_taken && !writer->is_in_batch) {
        g_autofree char *taken = pm_address_format(store->path, saving->address);
        pm_store_fail(store, "%s holds other data than %s; add --replace, or choose another %s--experiment",
                      taken, writer->packed->trial->origin,
                      writer->packed->trial->detail > PM_DETAIL_RUN_TIME ? "--name or " : "");
    }
    decision.saved.result = decision.holder ? PM_SAVED_INSTEAD : PM_SAVED_NEW;
    return decision;
}

/* Transactions grow with the trial, since each waits for the disk. */
static void count_written(Writer *writer, size_t bytes)
{
    writer->pending += bytes + ROW_BYTES;
    if (writer->pending < CLAMP(writer->committed, PM_BYTES_A_TRANSACTION, LARGEST_TRANSACTION) ||
        writer->is_in_batch || writer->store->fault)
        return;
    writer->committed += writer->pending;
    writer->pending = 0;
    pm_store_pause(writer->store);
    if (!pm_sql_next(writer->store,
                     pm_sql_query(writer->store, "SELECT 1 FROM trial WHERE id = ?1 AND state = 'importing'",
                                  PM_SQL_WHOLE(writer->id))))
        pm_store_fail(writer->store,
                      "%s: another writer took this import for dead; keep the store on a file system whose "
                      "locks hold between hosts",
                      writer->store->path);
}

static void write_description(Writer *writer)
{
    const PmTrial *trial = writer->packed->trial;
    const PmSaving *saving = writer->saving;
    g_autofree char *fields = pm_stored_set_text(pm_stored_fields, trial->fields);
    g_autofree char *kinds = pm_stored_set_text(pm_stored_event_kinds, trial->events->kinds_seen);
    if (!pm_sql_change(writer->store,
                       "INSERT INTO trial VALUES (NULL, 'importing', '', '', '', ?1, ?2, "
                       "strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, "
                       "NULL, NULL, NULL, ?13, ?14)",
                       PM_SQL_TEXT(trial->format), PM_SQL_TEXT(saving->source),
                       PM_SQL_TEXT(writer->packed->fingerprint),
                       PM_SQL_TEXT(pm_stored_details[trial->detail]), PM_SQL_TEXT(fields), PM_SQL_TEXT(kinds),
                       PM_SQL_REAL(trial->cores), PM_SQL_WHOLE(trial->ranks),
                       PM_SQL_WHOLE(trial->all_threads), PM_SQL_WHOLE(writer->packed->blocks),
                       PM_SQL_WHOLE(writer->packed->has_gaps), PM_SQL_TEXT(trial->count_name),
                       PM_SQL_WHOLE(trial->counts.helpers), PM_SQL_WHOLE(trial->counts.streams)))
        return;
    writer->id = sqlite3_last_insert_rowid(writer->store->connection);
    if (!writer->is_in_batch)
        pm_store_claim(writer->store, writer->id, true);

    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmMetric *metric = pm_trial_metric(trial, m);
        const PmTotals *totals = &writer->packed->totals[m];
        pm_sql_change(writer->store, "INSERT INTO metric VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                      PM_SQL_WHOLE(writer->id), PM_SQL_WHOLE(m), PM_SQL_TEXT(metric->name),
                      PM_SQL_TEXT(pm_stored_metric_kinds[metric->kind]),
                      PM_SQL_WHOLE(metric == pm_trial_find_metric(trial, NULL, NULL)),
                      PM_SQL_WHOLE(totals->events), PM_SQL_REAL(totals->max), PM_SQL_REAL(totals->mean));
    }
}

static PmSqlValue mean_of(const PmTrial *trial, const PmPackedSummary *summary, PmField field)
{
    return PM_SQL_REAL(trial->fields & PM_FIELD(field) ? summary->sums[field] / (double)summary->threads
                                                       : NAN);
}

static void write_event(Writer *writer, unsigned kind, size_t number)
{
    const PmPacked *packed = writer->packed;
    const PmTrial *trial = packed->trial;
    uint32_t source = packed->order[packed->starts[kind] + number];
    const PmEvent *event = pm_events_at(trial->events, source);
    g_autofree char *routine = pm_name_routine(event->name);
    pm_sql_change(writer->store, "INSERT INTO event VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                  PM_SQL_WHOLE(writer->id), PM_SQL_TEXT(pm_stored_event_kinds[kind]), PM_SQL_WHOLE(number),
                  PM_SQL_TEXT(event->name), PM_SQL_TEXT(routine), PM_SQL_TEXT(event->groups),
                  PM_SQL_WHOLE(event->throttled), PM_SQL_WHOLE(pm_event_checksum(event)));
    for (size_t m = 0; m < trial->metrics->len; m++) {
        const PmPackedSummary *summary = &packed->summaries[m * pm_events_count(trial->events) + source];
        if (summary->present)
            pm_sql_change(writer->store,
                          "INSERT INTO summary VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
                          PM_SQL_WHOLE(writer->id), PM_SQL_TEXT(pm_stored_event_kinds[kind]),
                          PM_SQL_WHOLE(number), PM_SQL_WHOLE(m), mean_of(trial, summary, PM_CALLS),
                          mean_of(trial, summary, PM_EXCLUSIVE), mean_of(trial, summary, PM_INCLUSIVE),
                          PM_SQL_REAL(summary->min), PM_SQL_REAL(summary->max), PM_SQL_REAL(summary->stddev),
                          PM_SQL_REAL(trial->detail == PM_DETAIL_THREADS ? (double)summary->present : NAN));
    }
    count_written(writer, strlen(event->name) + (size_t)ROW_BYTES * trial->metrics->len);
}

static void write_content(Writer *writer)
{
    const PmPacked *packed = writer->packed;
    for (unsigned kind = 0; kind < PM_KIND_COUNT; kind++)
        for (size_t i = 0; i < packed->starts[kind + 1] - packed->starts[kind]; i++)
            write_event(writer, kind, i);
    pm_progress_expect(packed->chunks->len);
    for (size_t i = 0; i < packed->chunks->len; i++) {
        PmChunk *chunk = packed->chunks->pdata[i];
        pm_sql_change(writer->store, "INSERT INTO chunk VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                      PM_SQL_WHOLE(writer->id), PM_SQL_TEXT(chunk->key.content),
                      PM_SQL_WHOLE(chunk->key.metric), PM_SQL_TEXT(chunk->key.kind),
                      PM_SQL_WHOLE(chunk->key.block), PM_SQL_WHOLE(chunk->size),
                      PM_SQL_BLOB(chunk->packed, chunk->length));
        if (chunk->is_spilled)
            pm_chunk_spill(chunk);
        count_written(writer, chunk->length);
        pm_progress_advance(1);
    }
}

static void publish(Writer *writer, const Decision *decision)
{
    PmStore *store = writer->store;
    const PmSaving *saving = writer->saving;
    g_autoptr(PmStoredTrial) old =
        decision->is_same_data ? pm_store_describe(store, decision->holder, NULL) : NULL;
    g_autoptr(PmMetadata) metadata =
        pm_metadata_copy(old && !old->listed.is_damaged ? old->listed.metadata : saving->metadata);
    pm_rename_in_metadata(metadata, saving->address.name, decision->saved.address.name);
    if (saving->replace)
        pm_restore_recorded(metadata, saving->metadata);
    pm_tags_set(metadata, saving->tags);
    if (decision->holder)
        pm_store_retire(store, decision->holder);
    pm_store_label(store, writer->id, decision->saved.address, metadata);
}

/* The first of `pairs` that the metadata lacks or has with another value, or NULL. */
static const PmPair *first_change(const PmMetadata *metadata, const PmMetadata *pairs)
{
    for (size_t i = 0; i < pairs->len; i++)
        if (pm_metadata_get(metadata, pm_metadata_at(pairs, i).key) != pm_metadata_at(pairs, i).value)
            return &g_array_index(pairs, PmPair, i);
    return NULL;
}

/* The data stays as it is, with its tags. Only --replace restores recorded values and sets new tags. Returns
 * the trial. */
static PmStoredTrial *keep(const Writer *writer, Decision *decision)
{
    const PmSaving *saving = writer->saving;
    PmStoredTrial *trial = pm_store_describe(writer->store, decision->holder, NULL);
    if (trial->listed.is_damaged)
        return trial;
    g_autoptr(PmMetadata) before = pm_metadata_copy(trial->listed.metadata);
    PmMetadata *metadata = trial->listed.metadata;
    if (saving->replace)
        pm_restore_recorded(metadata, saving->metadata);
    pm_tags_set(metadata, saving->tags);
    const PmPair *change = first_change(before, metadata);
    if (saving->replace && (change || metadata->len != before->len)) {
        pm_store_relabel(writer->store, trial, trial->listed.address);
        for (size_t i = 0; i < saving->metadata->len; i++) {
            PmPair pair = pm_metadata_at(saving->metadata, i);
            if (pm_metadata_get(before, pair.key) != pair.value &&
                pm_metadata_get(metadata, pair.key) == pair.value)
                decision->saved.result = PM_SAVED_RESTORED;
        }
    } else if (change) {
        pm_warn("%s=%s is not set on skipped trials; use 'perfmine tag', or add --replace", change->key,
                change->value);
    }
    return trial;
}

/* After "skipped" the user may delete the files, so the stored copy must be sound. */
static bool can_be_read(const PmStoredTrial *trial)
{
    PmRequest request = {0};
    pm_request_everything(&request);
    g_autoptr(PmTrial) loaded = pm_store_load(&trial->listed, &request, NULL);
    return loaded;
}

static void warn_of_copy(const Writer *writer, const Decision *decision)
{
    if (decision->copy.name && writer->packed->trial->detail > PM_DETAIL_RUN_TIME)
        pm_warn("%s is the same data as %s, and will count as a repeat of it", writer->saving->address.name,
                decision->copy.name);
}

static bool attempt(Writer *writer, PmSaved *saved, GError **error)
{
    PmStore *store = writer->store;
    pm_store_begin_writing(store);
    Decision decision = decide(writer);
    if (decision.saved.result != PM_SAVED_BEFORE && !store->fault) {
        write_description(writer);
        write_content(writer);
        decision = decide(writer); /* another job may have come first */
    }
    g_autoptr(PmStoredTrial) kept = decision.saved.result == PM_SAVED_BEFORE ? keep(writer, &decision) : NULL;
    if (!kept)
        publish(writer, &decision);
    bool ok = pm_store_end(store, error);
    pm_store_claim(store, writer->id, false);
    if (writer->id && (!ok || decision.saved.result != PM_SAVED_NEW))
        pm_store_reclaim(store);
    if (ok)
        warn_of_copy(writer, &decision);
    *saved = decision.saved;
    writer->damaged = ok && kept && !can_be_read(kept) ? kept->id : 0;
    return ok;
}

size_t pm_saving_weight(const PmSaving *saving)
{
    const PmTrial *trial = saving->packed->trial;
    size_t rows = 2 + saving->metadata->len + pm_events_count(trial->events) * (1 + trial->metrics->len);
    size_t bytes = trial->events->name_bytes + ROW_BYTES * (rows + saving->packed->chunks->len);
    for (size_t i = 0; i < saving->packed->chunks->len; i++)
        bytes += ((PmChunk *)saving->packed->chunks->pdata[i])->length;
    return bytes;
}

/* Each commit waits for the disk several times, so small trials share one. Returns how many went in. That is
 * none after a failure, and ends before any that is large or is there already. */
static size_t save_together(PmStore *store, PmSaving *savings, size_t count)
{
    size_t done = 0, weight = 0;
    bool replaces = false;
    GQueue remarks = G_QUEUE_INIT;
    pm_notes_hold(&remarks);
    pm_store_begin_writing(store);
    for (; done < count && (weight += pm_saving_weight(&savings[done])) < PM_BYTES_A_TRANSACTION; done++) {
        Writer writer = {
            .store = store, .packed = savings[done].packed, .saving = &savings[done], .is_in_batch = true};
        Decision decision = decide(&writer);
        if (decision.is_taken || decision.saved.result == PM_SAVED_BEFORE || store->fault)
            break;
        write_description(&writer);
        write_content(&writer);
        publish(&writer, &decision);
        warn_of_copy(&writer, &decision);
        replaces |= decision.saved.result != PM_SAVED_NEW;
        savings[done].saved = decision.saved;
    }
    g_autoptr(GError) error = NULL;
    bool ok = pm_store_end(store, &error);
    pm_notes_hold(NULL);
    pm_notes_release(&remarks, ok);
    if (ok && replaces)
        pm_store_reclaim(store);
    return ok ? done : 0;
}

size_t pm_store_save(PmStore *store, PmSaving *savings, size_t count, GError **error)
{
    for (size_t done = 0;; done++) {
        for (size_t more = 1; more && count - done > 1; done += more)
            more = save_together(store, savings + done, count - done);
        if (done == count)
            return done;
        Writer writer = {.store = store, .packed = savings[done].packed, .saving = &savings[done]};
        PmSaved *saved = &savings[done].saved;
        if (!attempt(&writer, saved, error) || (writer.damaged && !attempt(&writer, saved, error)))
            return done;
    }
}

void pm_store_warn_of_stale_rows(PmStore *store, const char *table, PmAddress address, GHashTable *present)
{
    g_autoptr(GPtrArray) stale = g_ptr_array_new();
    pm_store_begin_reading(store);
    sqlite3_stmt *query =
        pm_sql_query(store,
                     "SELECT " PM_ADDRESS_COLUMNS " FROM trial WHERE app = ?1 AND experiment = ?2 AND "
                     "state = 'ready' AND rtrim(source, '0123456789') = ?3 || ':' ORDER BY id",
                     PM_SQL_TEXT(address.app), PM_SQL_TEXT(address.experiment), PM_SQL_TEXT(table));
    while (pm_sql_next(store, query)) {
        g_autofree char *row = pm_address_format(NULL, pm_sql_address(query));
        if (!g_hash_table_contains(present, row))
            g_ptr_array_add(stale, (void *)pm_sql_address(query).name);
    }
    g_autofree char *list = pm_join_some(stale, 5);
    if (pm_store_end(store, NULL) && stale->len)
        pm_warn("%s/%s still has rows that are no longer in the table, and they count: %s; 'perfmine remove' "
                "deletes them",
                address.app, address.experiment, list);
}
