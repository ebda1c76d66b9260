#include "loaders/formats/gpu/ledger.h"

#include "core/base/phrases.h"
#include "core/base/text.h"

#define ONLY_CALLS \
    "a summary holds only the profiled calls, so the host's time is their sum and not that of the run"
#define ONLY_INCLUSIVE \
    "a summary's ranges and nested calls overlap in unknown ways, so they have only inclusive times; see " \
    "--value inclusive"

static const char *const GROUPS[PM_DOMAINS] = {[PM_DOMAIN_KERNELS] = PM_GROUP_KERNEL,
                                               [PM_DOMAIN_COPIES] = PM_GROUP_COPY,
                                               [PM_DOMAIN_COPY_SIZES] = PM_GROUP_COPY,
                                               [PM_DOMAIN_HIP] = "HIP",
                                               [PM_DOMAIN_MPI] = "MPI",
                                               [PM_DOMAIN_HSA] = "HSA",
                                               [PM_DOMAIN_RCCL] = "RCCL",
                                               [PM_DOMAIN_SYSTEM] = "system"};

typedef struct {
    const char *path; /* of the first file; interned */
    GPtrArray *pages;
    GHashTable *by_key;
    int64_t tables;
} Ledger;

/* What all pages together show. */
typedef struct {
    int64_t best[PM_DOMAINS]; /* the table; 0 for none */
    bool has_host_trace, has_more_than_system;
    int64_t process, device; /* the lowest that is stated */
    bool has_several_processes;
    GHashTable *by_thread; /* a page that states the process */
} Survey;

static unsigned hash_key(const void *data)
{
    const PmLedgerKey *key = data;
    const int64_t parts[] = {key->table, key->domain, key->process, key->thread, key->device, key->stream};
    unsigned hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = hash * 0x9e3779b1U + g_int64_hash(&parts[i]);
    return hash;
}

static gboolean is_same_key(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(PmLedgerKey)) == 0;
}

static void free_page(void *data)
{
    PmLedgerPage *page = data;
    g_clear_pointer(&page->intervals, g_array_unref);
    g_array_unref(page->totals);
    g_array_unref(page->readings);
    g_array_unref(page->counters);
    g_free(page);
}

static bool is_of_host(const PmLedgerPage *page)
{
    return page->key.domain >= PM_DOMAIN_CUDA;
}

static int64_t lower_stated(int64_t one, int64_t other)
{
    return one == PM_NOT_STATED ? other : other == PM_NOT_STATED ? one : MIN(one, other);
}

static Survey take_survey(const Ledger *ledger)
{
    Survey survey = {.process = PM_NOT_STATED,
                     .device = PM_NOT_STATED,
                     .by_thread = g_hash_table_new(g_int64_hash, g_int64_equal)};
    for (size_t i = 0; i < ledger->pages->len; i++) {
        PmLedgerPage *page = ledger->pages->pdata[i];
        int64_t *best = &survey.best[page->key.domain], process = page->key.process;
        *best = *best ? MIN(*best, page->key.table) : page->key.table;
        survey.has_host_trace |= is_of_host(page) && page->intervals->len;
        survey.has_more_than_system |=
            page->key.domain != PM_DOMAIN_SYSTEM && page->key.domain != PM_DOMAIN_COPY_SIZES;
        survey.has_several_processes |=
            process != PM_NOT_STATED && survey.process != PM_NOT_STATED && process != survey.process;
        survey.process = lower_stated(survey.process, process);
        survey.device = lower_stated(survey.device, page->key.device);
        if (process != PM_NOT_STATED && page->key.thread != PM_NOT_STATED)
            g_hash_table_insert(survey.by_thread, &page->key.thread, page);
    }
    return survey;
}

static PmTrack *track_of_page(PmTracePiece *piece, const Survey *survey, PmLedgerKey key)
{
    const PmLedgerPage *launcher = g_hash_table_lookup(survey->by_thread, &key.thread);
    int64_t pid = key.process != PM_NOT_STATED ? key.process
                  : launcher                   ? launcher->key.process
                                               : survey->process;
    if (key.process == PM_NOT_STATED && !launcher && survey->has_several_processes)
        piece->fault =
            "its GPU events do not say which of the recording's processes they belong to; give this "
            "report alone, or the profiler's database";
    PmTraceProcess *process = pm_piece_process(piece, pid);
    if (key.domain >= PM_DOMAIN_CUDA)
        return pm_track_of_thread(piece, process, pid, key.thread == PM_NOT_STATED ? pid : key.thread);
    return pm_track_of_stream(piece, process, key.device == PM_NOT_STATED ? survey->device : key.device,
                              key.stream);
}

static int by_name_and_calls(const void *a, const void *b)
{
    const PmLedgerTotal *left = a, *right = b;
    if (left->name != right->name)
        return left->name < right->name ? -1 : 1;
    return left->calls != right->calls
               ? (left->calls > right->calls) - (left->calls < right->calls)
               : (left->nanoseconds > right->nanoseconds) - (left->nanoseconds < right->nanoseconds);
}

/* True if a summary's rows hold those of others, or lie within them. */
static bool overlaps(const Survey *survey, int64_t domain)
{
    return domain == PM_DOMAIN_RANGES ||
           (domain == PM_DOMAIN_HSA && (survey->best[PM_DOMAIN_HIP] || survey->best[PM_DOMAIN_RCCL])) ||
           (domain == PM_DOMAIN_RCCL && survey->best[PM_DOMAIN_HIP]);
}

static void post_totals(PmTrack *track, const Survey *survey, PmLedgerPage *page)
{
    g_array_sort(page->totals, by_name_and_calls);
    for (size_t i = 0; i < page->totals->len; i++) {
        const PmLedgerTotal *total = &g_array_index(page->totals, PmLedgerTotal, i);
        /* With backtraces, nsys lists a call twice, the second time a little longer. */
        if (page->key.domain == PM_DOMAIN_CUDA && i && total[-1].name == total->name &&
            total[-1].calls == total->calls)
            continue;
        (overlaps(survey, page->key.domain) ? pm_track_add_inclusive : pm_track_add_total)(
            track, total->name, total->nanoseconds, total->calls);
    }
}

static void post_readings(PmTrack *track, const PmLedgerPage *page)
{
    for (size_t i = 0; i < page->readings->len; i++) {
        PmLedgerReading reading = g_array_index(page->readings, PmLedgerReading, i);
        if (reading.counter)
            pm_track_measure(track, reading.time, reading.name, reading.counter, reading.value);
        else
            pm_track_observe(track, reading.time,
                             pm_phrase(PM_BYTES_OF "%s", pm_piece_name_at(track->piece, reading.name)->text),
                             reading.value);
    }
}

static bool is_wanted(const Survey *survey, const PmLedgerPage *page)
{
    int64_t domain = page->key.domain;
    /* Most of that time is of threads that sleep, unless the rows only stand among CUDA's under odd names. */
    if (domain == PM_DOMAIN_SYSTEM && survey->has_more_than_system)
        return page->key.table == survey->best[PM_DOMAIN_CUDA];
    return page->key.table == survey->best[domain];
}

static bool has_traced_sizes(const Ledger *ledger)
{
    for (size_t i = 0; i < ledger->pages->len; i++) {
        const PmLedgerPage *page = ledger->pages->pdata[i];
        if (page->key.domain == PM_DOMAIN_COPIES && page->readings->len)
            return true;
    }
    return false;
}

static void post_pages(PmTracePiece *piece, const Ledger *ledger, const Survey *survey)
{
    bool wants_sizes = survey->has_more_than_system && !has_traced_sizes(ledger), drops = false;
    for (size_t i = 0; i < ledger->pages->len && !piece->fault; i++) {
        PmLedgerPage *page = ledger->pages->pdata[i];
        bool wanted = is_wanted(survey, page) && (page->key.domain != PM_DOMAIN_COPY_SIZES || wants_sizes);
        /* The trace's root already holds their time. */
        if (wanted && is_of_host(page) && page->totals->len && survey->has_host_trace) {
            drops = true;
            continue;
        }
        /* Counters are in no other table, even if their launches are. */
        bool has_counters = page->key.domain == PM_DOMAIN_KERNELS && page->readings->len;
        if (!wanted && !has_counters)
            continue;
        PmTrack *track = track_of_page(piece, survey, page->key);
        post_readings(track, page);
        if (!wanted)
            continue;
        if (is_of_host(page) && page->totals->len)
            pm_piece_note(piece, overlaps(survey, page->key.domain) ? ONLY_INCLUSIVE : ONLY_CALLS);
        post_totals(track, survey, page);
        g_array_append_vals(track->counters, page->counters->data, page->counters->len);
        pm_track_take_intervals(track, g_steal_pointer(&page->intervals));
    }
    if (drops)
        pm_piece_note(
            piece,
            "%s: the summaries of the host's calls are left out, as they do not say where those lie "
            "in the trace; name them alone to read them",
            ledger->path);
}

static void conclude(PmTracePiece *piece)
{
    Ledger *ledger = g_steal_pointer(&piece->gathered);
    Survey survey = take_survey(ledger);
    post_pages(piece, ledger, &survey);
    g_hash_table_unref(survey.by_thread);
    g_hash_table_unref(ledger->by_key);
    g_ptr_array_unref(ledger->pages);
    g_free(ledger);
}

int64_t pm_ledger_new_table(PmTracePiece *piece, const char *path, unsigned grade)
{
    if (!piece->gathered) {
        Ledger *ledger = piece->gathered = g_new(Ledger, 1);
        *ledger = (Ledger){pm_intern(path), g_ptr_array_new_with_free_func(free_page),
                           g_hash_table_new(hash_key, is_same_key), 0};
        piece->conclude = conclude;
    }
    return (int64_t)grade << 48 | ++((Ledger *)piece->gathered)->tables;
}

PmLedgerPage *pm_ledger_page(PmTracePiece *piece, PmLedgerKey key)
{
    Ledger *ledger = piece->gathered;
    PmLedgerPage *page = g_hash_table_lookup(ledger->by_key, &key);
    if (page)
        return page;
    page = g_new(PmLedgerPage, 1);
    *page = (PmLedgerPage){
        key, g_array_new(false, false, sizeof(PmInterval)), g_array_new(false, false, sizeof(PmLedgerTotal)),
        g_array_new(false, false, sizeof(PmLedgerReading)), g_array_new(false, false, sizeof(PmCounter))};
    g_ptr_array_add(ledger->pages, page);
    g_hash_table_insert(ledger->by_key, &page->key, page);
    return page;
}

uint32_t pm_ledger_name(PmTracePiece *piece, PmDomain domain, const char *text)
{
    if (domain == PM_DOMAIN_CUDA)
        return pm_name_of_call(piece, text);
    return domain == PM_DOMAIN_RANGES ? pm_name_of_range(piece, text)
                                      : pm_piece_name(piece, text, GROUPS[domain]);
}
