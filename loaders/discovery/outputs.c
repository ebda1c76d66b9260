#include "loaders/discovery/outputs.h"

#include <math.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

#include "loaders/formats/log/log.h"
#include "loaders/formats/output/file_name.h"
#include "loaders/formats/output/output.h"
#include "loaders/formats/output/scan.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"

enum {
    LARGEST_TRIED = 1 << 20 /* in bytes, of a file that is tried as a table first */
};

typedef enum {
    OTHER_FORMAT,
    NO_FORMAT,
    PERHAPS_TABLE,
    PERHAPS_OUTPUT, /* it might be a table too */
    OUTPUT,
} Verdict;

static bool has_count_in_name(const char *path)
{
    PmOutputName name = pm_output_name(path);
    bool has_count = name.counts->len > 0;
    pm_output_name_clear(&name);
    return has_count;
}

GPtrArray *pm_take_outputs(GPtrArray *unread, bool is_forced)
{
    GPtrArray *outputs = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *may_be = g_new(bool, unread->len + 1);
    bool any = is_forced;
    for (size_t i = 0; i < unread->len; i++) {
        const char *path = unread->pdata[i];
        may_be[i] = !pm_name_is_no_output(path) && pm_path_type(path) == S_IFREG;
        g_autoptr(PmStream) stream = may_be[i] && !any ? pm_stream_open(path, NULL) : NULL;
        PmOutputSigns signs = stream ? pm_output_signs(stream, false) : (PmOutputSigns){0};
        any |= signs.measure || (signs.fraction && (signs.greatest_count > 0 || has_count_in_name(path)));
    }
    size_t kept = 0;
    for (size_t i = 0; any && i < unread->len; i++) {
        void *path = g_steal_pointer(&unread->pdata[i]);
        if (may_be[i])
            g_ptr_array_add(outputs, path);
        else
            unread->pdata[kept++] = path;
    }
    g_ptr_array_set_size(unread, (int)(any ? kept : unread->len));
    return outputs;
}

static size_t length_of_lines(const char *text, size_t size, size_t lines)
{
    const char *at = text;
    for (const char *end; lines && (end = memchr(at, '\n', size - (size_t)(at - text))); lines--)
        at = end + 1;
    return lines ? size : (size_t)(at - text);
}

/* True if the file reads as a table. Where that is not evident, it must also lose none of the runs that the
 * lines state, and have a count that varies and is no step. */
static bool reads_as_table(const char *path, const PmLoader *loader, bool is_evident, PmOutputSigns signs)
{
    g_autoptr(PmStream) whole = pm_stream_open(path, NULL);
    size_t size = LARGEST_TRIED;
    const char *text = whole ? pm_stream_peek(whole, LARGEST_TRIED, &size) : NULL;
    /* The signs of a long file are those of its start, so only that can be set against them. */
    if (text && is_evident && signs.starts_with_run)
        size = length_of_lines(text, MIN(size, LARGEST_TRIED - 1), signs.last_line);
    if (size >= LARGEST_TRIED)
        return is_evident;
    g_autoptr(PmStream) stream = pm_stream_of_bytes(text, size);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    g_autoptr(GError) fault = NULL;
    PmRequest request = {.count_optional = true, .event_use = PM_EVENTS_UNUSED};
    pm_notes_set_position(SIZE_MAX);
    bool is_read = loader->load(&(PmSource){.path = path, .stream = stream}, &request, trials, &fault);
    pm_notes_withdraw(SIZE_MAX);
    pm_notes_set_position(0);
    g_ptr_array_unref(pm_offers_take(""));
    /* The first of such lines as "4 threads: 2.5 s" may have passed for a header. */
    if (!is_read || is_evident)
        return is_read && !(signs.starts_with_run && trials->len + 1 == signs.measures);
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < trials->len; i++) {
        least = fmin(least, ((PmTrial *)trials->pdata[i])->cores);
        most = fmax(most, ((PmTrial *)trials->pdata[i])->cores);
    }
    const char *count = least < most ? ((PmTrial *)trials->pdata[0])->count_name : NULL;
    if (!count || trials->len < (signs.starts_with_run ? signs.measures : signs.named_measures))
        return false;
    return most == signs.greatest_count ||
           (g_ascii_isalpha(*count) &&
            !pm_has_word(count, "step|steps|iter|iteration|it|epoch|cycle|run|rank"));
}

/* Any two lines with numbers may be a table, and a table's title may state a time. */
static Verdict judge_stream(PmTrialLocation *location, PmStream *stream, bool is_pipe)
{
    const char *path = location->path;
    const PmLoader *other = pm_location_format(location, stream, PM_MATCH_POSSIBLE);
    bool is_free = !other || other == &pm_loader_output;
    bool is_evident = !is_free && pm_location_format(location, stream, PM_MATCH_LIKELY);
    if (!is_free && (!other->probes_loosely || (is_evident && (is_pipe || !other->tabular))))
        return OTHER_FORMAT;
    PmOutputSigns signs =
        pm_name_is_no_output(path) ? (PmOutputSigns){0} : pm_output_signs(stream, is_pipe || is_evident);
    bool has_count = signs.greatest_count > 0;
    bool is_sure = signs.timer || (signs.named_measures && is_free) ||
                   ((signs.named_measures || (signs.measure && is_free)) && has_count_in_name(path)) ||
                   (has_count && (signs.named_measures || (signs.measures && (is_free || !is_pipe))));
    if (!is_sure && !signs.named_measures && !(signs.measure && is_free))
        return is_evident ? OTHER_FORMAT : is_free ? NO_FORMAT : PERHAPS_TABLE;
    if (!is_free && !is_pipe && other->tabular && reads_as_table(path, other, is_evident, signs))
        return OTHER_FORMAT;
    return is_sure ? OUTPUT : is_evident ? OTHER_FORMAT : PERHAPS_OUTPUT;
}

static Verdict judge_file(PmTrialLocation *location)
{
    g_autoptr(PmStream) stream =
        pm_path_type(location->path) == S_IFREG ? pm_stream_open(location->path, NULL) : NULL;
    return stream ? judge_stream(location, stream, false) : OTHER_FORMAT;
}

bool pm_table_is_output(PmTrialLocation *location)
{
    return judge_file(location) == OUTPUT;
}

const PmLoader *pm_loader_of_likely_table(const char *path, const char *name, PmTableSign sign)
{
    bool may_be = sign == PM_COUNT_IN_NAME ? has_count_in_name(name) : !pm_has_word(name, "readme");
    g_autoptr(PmStream) stream = may_be && pm_path_type(path) == S_IFREG ? pm_stream_open(path, NULL) : NULL;
    const PmLoader *loader = stream ? pm_loader_for_file(path, stream, PM_MATCH_POSSIBLE) : NULL;
    return loader && loader->tabular && loader != &pm_loader_output &&
                   (sign == PM_ONLY_FILE ||
                    reads_as_table(path, loader, sign == PM_COUNT_IN_NAME, (PmOutputSigns){0}))
               ? loader
               : NULL;
}

static Verdict judge(PmTrialLocation *location)
{
    if (location->loader || location->listed)
        return location->loader == &pm_loader_output ? OUTPUT : OTHER_FORMAT;
    return location->stream ? judge_stream(location, location->stream, true) : judge_file(location);
}

static const char *words_of(const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    PmOutputName name = pm_output_name(base);
    pm_output_name_clear(&name);
    return name.words;
}

/* Beside outputs, the shell's pattern has also caught scripts, empty files and the runs that were killed. */
static void claim_named(const GPtrArray *locations)
{
    g_autofree Verdict *verdicts = g_new(Verdict, locations->len + 1);
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    size_t sure = 0, unsure = 0;
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        verdicts[i] = judge(location);
        sure += verdicts[i] == OUTPUT;
        unsure += verdicts[i] == PERHAPS_OUTPUT;
        if (verdicts[i] >= PERHAPS_OUTPUT)
            g_hash_table_add(words, (void *)words_of(location->path));
    }
    for (size_t i = 0; (sure || unsure > 1) && i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (verdicts[i] >= PERHAPS_OUTPUT || verdicts[i] == NO_FORMAT ||
            (verdicts[i] == PERHAPS_TABLE && (pm_name_is_no_output(location->path) ||
                                              g_hash_table_contains(words, words_of(location->path)))))
            location->loader = &pm_loader_output;
    }
}

static void clear_file(void *data)
{
    g_free(((PmRankFile *)data)->path);
}

static char *shared_folder(const GArray *files)
{
    char *folder = g_path_get_dirname(g_array_index(files, PmRankFile, 0).path);
    for (size_t i = 1; i < files->len; i++) {
        const char *path = g_array_index(files, PmRankFile, i).path;
        while (!(g_str_has_prefix(path, folder) && path[strlen(folder)] == '/') &&
               pm_word_index(folder, ".|/") < 0) {
            g_autofree char *inner = folder;
            folder = g_path_get_dirname(inner);
        }
    }
    return folder;
}

void pm_gather_outputs(GPtrArray *locations)
{
    claim_named(locations);
    bool has_logs = false;
    for (size_t i = 0; i < locations->len; i++)
        has_logs |= ((PmTrialLocation *)locations->pdata[i])->loader == &pm_loader_log;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(PmRankFile));
    g_array_set_clear_func(files, clear_file);
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    PmTrialLocation *first = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        bool is_output = location->loader == &pm_loader_output && !location->stream;
        /* Beside an application's log, `time` tells of the same run. */
        bool is_passed =
            is_output && (has_logs || (locations->len > 1 && pm_name_is_no_output(location->path)));
        if (is_passed)
            g_ptr_array_add(passed, (void *)pm_intern(location->path));
        else if (is_output)
            g_array_append_vals(files, &(PmRankFile){g_strdup(location->path), 0}, 1);
        if (is_passed || (is_output && first))
            continue;
        first = is_output ? location : first;
        locations->pdata[i] = locations->pdata[kept];
        locations->pdata[kept++] = location;
    }
    g_ptr_array_set_size(locations, (int)kept);
    if (passed->len)
        pm_note("not read as profiles: %s", pm_listed(passed));
    if (!first || files->len < 2)
        return;
    g_free(first->path);
    first->path = shared_folder(files);
    first->rank_files = g_steal_pointer(&files);
}
