#include "loaders/formats/tau/leftovers.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/text.h"
#include "loaders/formats/tau/file.h"
#include "loaders/formats/tau/metadata.h"

enum {
    LIST_BYTES = 100
};

/* In microseconds, as TAU counts. The clocks of one machine's hosts are not further apart. */
#define MOST_SKEW 600e6

/* The ranks of an MPI run start and end together, within this part of its length. */
#define SAME_LENGTH 0.1

/* What a file says of its process. Times are NAN and the interned texts NULL where it says nothing. */
typedef struct {
    double start, end;
    const char *host, *pid;
} Process;

typedef enum {
    SAME_RUN,
    EARLIER_RUN,
    LATER_RUN,
    EARLIER_OR_SKEWED, /* on a host whose clock may be behind */
} Relation;

static double timestamp(const PmTauMetadata *metadata, const char *key)
{
    const char *text = pm_tau_metadata_get(metadata, key);
    double number;
    return text && pm_text_to_number(text, &number) && number > 0 ? number : NAN;
}

static double longest_timer(const PmTauFile *file)
{
    g_autofree char *metric = pm_tau_file_metric(file);
    g_autoptr(PmEvents) events = pm_events_new(PM_KIND_FLAT);
    g_autoptr(PmTauParser) parser = pm_tau_parser_new(events);
    g_auto(PmCellSet) row = {0};
    double longest = NAN;
    if (pm_metric_kind(metric) == PM_METRIC_WALL_TIME &&
        pm_tau_parse_rows(parser, file, &row, NULL, &(size_t){0}, NULL))
        for (size_t i = 0; i < row.count; i++)
            longest = fmax(longest, row.cells[i].field[PM_INCLUSIVE]);
    return longest;
}

/* What is wrong with a file is reported when its timers are read. */
static Process read_process(const PmTauFolder *folder, size_t index)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) ignored = NULL;
    PmTauFile file;
    if (!pm_tau_folder_read(folder, index, text, &ignored) || !pm_tau_file_open(&file, text, &ignored))
        return (Process){.start = NAN, .end = NAN};
    g_autoptr(PmTauMetadata) metadata = pm_tau_metadata_new();
    pm_tau_metadata_add_xml(metadata, file.metadata, file.metadata_end);
    Process process = {timestamp(metadata, "Starting Timestamp"), timestamp(metadata, "Ending Timestamp"),
                       pm_tau_metadata_host(metadata), pm_tau_metadata_get(metadata, "pid")};
    if (isnan(process.end) && !isnan(process.start))
        process.end = process.start + longest_timer(&file);
    return process;
}

static Relation relate(const Process *process, const Process *known)
{
    double before = known->start - process->end, after = process->start - known->end;
    bool same_host = !process->host || process->host == known->host; /* a file may repeat only what differs */
    if (!(before > 0 || after > 0) || (same_host && process->pid && process->pid == known->pid))
        return SAME_RUN;
    double length = known->end - known->start;
    bool is_clear = same_host || fmax(before, after) > MOST_SKEW ||
                    fabs(process->end - process->start - length) > SAME_LENGTH * length + 1e6;
    if (before > 0)
        return is_clear ? EARLIER_RUN : EARLIER_OR_SKEWED;
    return is_clear ? LATER_RUN : SAME_RUN;
}

static int rank_at(const PmTauFolder *folder, size_t index)
{
    return pm_tau_folder_entry(folder, index)->thread.rank;
}

/* Every run writes the first file. What it leaves are the highest ranks, or the highest threads of each. */
static bool may_hold_two_runs(const PmTauFolder *folder, const Process *first)
{
    size_t last = folder->entries->len - 1, last_of_rank = 0;
    while (last_of_rank < last && rank_at(folder, last_of_rank + 1) == rank_at(folder, 0))
        last_of_rank++;
    const size_t probes[] = {last, last_of_rank < last ? last_of_rank : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(probes) && probes[i]; i++) {
        Process process = read_process(folder, probes[i]);
        if (relate(&process, first) != SAME_RUN)
            return true;
    }
    return false;
}

/* A rank is set against the first rank, and a further thread against its own rank, which has its clock. */
static Relation *relate_all(const PmTauFolder *folder, const Process *first)
{
    Relation *relations = g_new0(Relation, folder->entries->len);
    Process leader = *first;
    for (size_t i = 1, leader_at = 0; i < folder->entries->len; i++) {
        Process process = read_process(folder, i);
        if (rank_at(folder, i) != rank_at(folder, leader_at)) {
            relations[leader_at = i] = relate(&process, first);
            leader = process;
        } else if (relations[leader_at] != SAME_RUN) {
            relations[i] = relations[leader_at];
        } else {
            relations[i] = relate(&process, &leader) == SAME_RUN ? SAME_RUN : EARLIER_RUN;
        }
    }
    return relations;
}

static GArray *threads_of(const PmTauFolder *folder, const Relation *relations, Relation which)
{
    GArray *threads = g_array_new(false, false, sizeof(PmThread));
    for (size_t i = 0; i < folder->entries->len; i++)
        if (relations[i] == which)
            g_array_append_vals(threads, &pm_tau_folder_entry(folder, i)->thread, 1);
    return threads;
}

/* NULL if there are none. */
static char *list_threads(const PmTauFolder *folder, const Relation *relations, Relation which)
{
    g_autoptr(GArray) threads = threads_of(folder, relations, which);
    bool threaded = false;
    for (size_t i = 0; i < threads->len; i++)
        threaded |= g_array_index(threads, PmThread, i).thread != 0;
    return threads->len
               ? pm_threads_format(&g_array_index(threads, PmThread, 0), threads->len, threaded, LIST_BYTES)
               : NULL;
}

/* What a doubt becomes: leftovers have no rank of the new run above them, and a run leaves all its ranks. */
static void settle_doubts(const PmTauFolder *folder, Relation *relations)
{
    size_t tail = folder->entries->len;
    while (relations[tail - 1] == EARLIER_RUN || relations[tail - 1] == EARLIER_OR_SKEWED)
        tail--;
    bool is_clear = false;
    for (size_t i = tail; i < folder->entries->len; i++)
        is_clear |= relations[i] == EARLIER_RUN && rank_at(folder, i) != rank_at(folder, tail - 1);
    for (size_t i = 0; i < folder->entries->len; i++)
        if (relations[i] == EARLIER_OR_SKEWED && (i < tail || is_clear))
            relations[i] = i < tail ? SAME_RUN : EARLIER_RUN;
}

static void offer_ranks(const PmTauFolder *folder, const Relation *relations, Relation which,
                        const char *meaning)
{
    g_autoptr(GString) option = g_string_new("--ranks");
    for (size_t first = 0, end = 1, count = folder->entries->len; first < count; first = end++) {
        if (relations[first] != which)
            continue;
        while (end < count && relations[end] == which)
            end++;
        g_string_append_printf(option, "%c%d-%d", strchr(option->str, ' ') ? ',' : ' ',
                               rank_at(folder, first), rank_at(folder, end - 1));
    }
    pm_offer(meaning, option->str);
}

static bool check_doubts(const PmTauFolder *folder, const Relation *relations, GError **error)
{
    g_autofree char *later = list_threads(folder, relations, LATER_RUN);
    g_autofree char *doubtful = list_threads(folder, relations, EARLIER_OR_SKEWED);
    if (!later && !doubtful)
        return true;
    offer_ranks(folder, relations, SAME_RUN, later ? "the earlier run" : "the later run");
    if (later)
        offer_ranks(folder, relations, LATER_RUN, "the later run");
    pm_offer("all files are of one run", "--one-run");
    if (later)
        return pm_fail(error, "%s: ranks %s started after rank %d had ended, so the files are of two runs",
                       folder->path, later, rank_at(folder, 0));
    return pm_fail(error,
                   "%s: ranks %s ended before rank %d started; they are left from an earlier run, or their "
                   "host's clock is behind",
                   folder->path, doubtful, rank_at(folder, 0));
}

/* Both lists ascend. */
static void drop_threads(PmTauFolder *folder, const GArray *threads)
{
    unsigned kept = 0;
    for (size_t i = 0, next = 0; i < folder->entries->len; i++) {
        const PmTauEntry *entry = pm_tau_folder_entry(folder, i);
        int order = 1;
        while (next < threads->len &&
               (order = pm_thread_compare(&g_array_index(threads, PmThread, next), &entry->thread)) < 0)
            next++;
        /* A folder that has only such threads is at odds with the others, which the reading reports. */
        if (order != 0 || i == 0)
            g_array_index(folder->entries, PmTauEntry, kept++) = *entry;
    }
    g_array_set_size(folder->entries, kept);
}

bool pm_tau_drop_leftovers(const GPtrArray *folders, const PmRequest *request, GError **error)
{
    const PmTauFolder *folder = folders->pdata[0];
    if (request->one_run || folder->entries->len == 1)
        return true;
    Process first = read_process(folder, 0);
    if (isnan(first.start) || !may_hold_two_runs(folder, &first))
        return true;
    g_autofree Relation *relations = relate_all(folder, &first);
    settle_doubts(folder, relations);
    if (!request->ranks && !check_doubts(folder, relations, error))
        return false;
    g_autofree char *list = list_threads(folder, relations, EARLIER_RUN);
    if (list)
        pm_warn("%s: left out ranks %s, whose files are from an earlier run; --one-run keeps them",
                folder->path, list);
    g_autoptr(GArray) earlier = threads_of(folder, relations, EARLIER_RUN);
    for (size_t i = 0; i < folders->len; i++)
        drop_threads(folders->pdata[i], earlier);
    return true;
}
