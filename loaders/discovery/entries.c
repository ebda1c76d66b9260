#include "loaders/discovery/entries.h"

#include "core/parallel/parallel.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"

enum {
    ENTRIES_A_TURN = 128,
    FEWEST_TO_SHARE = 16,
};

static bool differ_only_in_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (g_ascii_isdigit(*a))
            a++;
        while (g_ascii_isdigit(*b))
            b++;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* A file that is named like that of the rank before it is first tried for the same format. */
static PmFormatVerdict probe(const PmEntry *entry, const PmEntry *before, PmStream *stream)
{
    const PmLoader *loader = before ? pm_verdict_loader(before->verdict, PM_MATCH_LIKELY) : NULL;
    bool is_like = loader && loader->file_is_rank && differ_only_in_digits(entry->path, before->path);
    return is_like && loader->probe(stream) == before->verdict.match ? before->verdict
                                                                     : pm_probe_file(entry->path, stream);
}

static void read_status(PmEntry *entry)
{
    struct stat status;
    if (!pm_path_status(entry->path, &status))
        return;
    entry->type = status.st_mode & S_IFMT;
    entry->identity[0] = status.st_dev;
    entry->identity[1] = status.st_ino;
}

static void examine(PmEntry *entry, const PmEntry *before, const PmLoader *forced)
{
    g_autoptr(PmStream) stream =
        entry->type == S_IFREG ? pm_stream_open_start(entry->path, &entry->fault) : NULL;
    if (!stream)
        return;
    entry->verdict = probe(entry, before, stream);
    size_t length;
    const char *start = pm_stream_peek(stream, 512, &length);
    /* A format of its own may be a tar file too. */
    entry->is_archive = pm_is_tar(start, length) && entry->verdict.match < PM_MATCH_LIKELY;
    PmMatch match = forced ? forced->probe(stream) : PM_MATCH_NO;
    entry->suits_forced = match != PM_MATCH_NO && match != PM_MATCH_UNUSABLE;
}

/* What a process tells the others of a file. */
typedef struct {
    guint8 loader, match; /* the first is a position in pm_loaders */
    bool is_reached, is_archive, suits_forced;
} Finding;

static void exchange_findings(PmEntry *last, PmRowRange share, const PmLoader *forced)
{
    Finding *own = g_new0(Finding, share.count + 1);
    for (size_t i = 0; i < share.count; i++) {
        const PmEntry *entry = last - share.first - i;
        own[i] = (Finding){0, (guint8)entry->verdict.match, entry->verdict.is_reached, entry->is_archive,
                           entry->suits_forced};
        while (pm_loaders[own[i].loader] && pm_loaders[own[i].loader] != entry->verdict.loader)
            own[i].loader++;
    }
    g_autofree Finding *all = pm_row_range_join(share, own, sizeof *own);
    for (size_t i = 0; i < share.total; i++) {
        PmEntry *entry = last - i;
        entry->verdict = (PmFormatVerdict){pm_loaders[all[i].loader], all[i].match, all[i].is_reached};
        entry->is_archive = all[i].is_archive;
        entry->suits_forced = all[i].suits_forced;
        if (!all[i].is_reached && !entry->fault)
            examine(entry, NULL, forced);
    }
}

void pm_entries_push(GArray *entries, GPtrArray *paths, const PmLoader *forced)
{
    size_t count = paths->len, turn = CLAMP(count / FEWEST_TO_SHARE, 1, ENTRIES_A_TURN);
    PmRowRange share = pm_row_range_ask(count);
    g_array_set_size(entries, entries->len + paths->len);
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (count >= FEWEST_TO_SHARE)
    for (size_t first = 0; first < count; first += turn) {
        for (size_t i = first; i < MIN(first + turn, count); i++) {
            PmEntry *entry = &g_array_index(entries, PmEntry, entries->len - 1 - i);
            *entry = (PmEntry){.path = g_steal_pointer(&paths->pdata[i])};
            read_status(entry);
            if (i - share.first < share.count)
                examine(entry, i > first ? entry + 1 : NULL, forced);
        }
    }
    if (share.spread)
        exchange_findings(&g_array_index(entries, PmEntry, entries->len - 1), share, forced);
}

void pm_entry_clear(PmEntry *entry)
{
    g_clear_pointer(&entry->path, g_free);
    g_clear_error(&entry->fault);
}
