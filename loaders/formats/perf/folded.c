/* Folded stacks, as flame graphs are drawn from: "main;solve;dot 42". */
#include "core/base/limits.h"
#include "core/base/notes.h"
#include "loaders/build/builder_files.h"
#include "loaders/parse/line_reader.h"

enum {
    PROBED_BYTES = 1 << 16
};

/* Takes the count off the end of a line. */
static bool cut_count(char *line, double *count)
{
    char *at = line + strlen(g_strchomp(line));
    while (at > line && !g_ascii_isspace(at[-1]))
        at--;
    if (at == line || !pm_word_to_amount(at, count))
        return false;
    *at = '\0';
    return true;
}

static PmMatch folded_probe(PmStream *stream)
{
    g_autofree char *start = pm_copy_start(stream, PROBED_BYTES);
    if (g_str_has_prefix(start, "#!"))
        return PM_MATCH_NO;
    bool has_stack = false;
    for (char *rest = start, *line; (line = strsep(&rest, "\n")) && rest;) {
        double count;
        if (*line == '#' || !*g_strchomp(line))
            continue;
        if (!cut_count(line, &count))
            return PM_MATCH_NO;
        /* In a table, a number or a blank follows the semicolon. */
        const char *joint = strchr(line, ';');
        has_stack |= joint && !g_ascii_isdigit(joint[1]) && joint[1] != ' ';
    }
    return has_stack ? PM_MATCH_LIKELY : PM_MATCH_NO;
}

/* `last` becomes the innermost frame. */
static bool read_stack(PmTrialBuilder *builder, const PmLineReader *lines, char **last, GError **error)
{
    char *frame = lines->line->str;
    double count;
    if (!cut_count(frame, &count))
        return pm_fail(error, "a folded stack ends in a blank and a count; is the file cut off?");
    if (!lines->is_whole)
        pm_warn("%s: the last line has no end; is the file cut off?", lines->source->path);
    uint32_t node = PM_NO_NODE;
    for (int depth = 0; depth < PM_DEEPEST_NESTING; depth++) {
        char *end = strchrnul(frame, ';');
        node = pm_call_tree_enter(builder->tree, node,
                                  pm_call_tree_add_routine(builder->tree, frame, (size_t)(end - frame), ""));
        if (!*end) {
            pm_builder_add(pm_builder_thread_by_key(builder, 0), 0, node, (PmCell){{count}});
            *last = frame;
            return true;
        }
        frame = end + 1;
    }
    return pm_fail(error, "this stack has more than %d frames, which is the limit; collapse its recursion",
                   PM_DEEPEST_NESTING);
}

static bool any_line(G_GNUC_UNUSED const char *line)
{
    return true;
}

static bool read_piece(PmTrialBuilder *part, PmLineReader *lines, G_GNUC_UNUSED const void *known)
{
    for (char *last; pm_line_reader_next(lines);)
        if (*lines->line->str != '#' && !read_stack(part, lines, &last, NULL))
            return false;
    return true;
}

static bool read_stacks(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    static const PmRecordReader pieces = {any_line, read_piece};
    size_t with_two_counts = 0;
    bool has_single_count = false;
    for (char *last = NULL; pm_line_reader_next(lines);) {
        if (*lines->line->str == '#')
            continue;
        if (!read_stack(builder, lines, &last, error))
            return false;
        double other;
        has_single_count = has_single_count || !cut_count(last, &other);
        with_two_counts += !has_single_count;
        if (has_single_count && pm_pieces_start_here(lines, &pieces))
            pm_builder_read_pieces(builder, lines, &pieces, NULL);
    }
    return has_single_count || with_two_counts < 2 ||
           pm_fail(
               error,
               "every stack has two counts, as from difffolded.pl; give the two files to 'perfmine diff'");
}

static bool folded_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    pm_call_tree_set_sampled(builder->tree);
    pm_builder_metric(builder, "samples", PM_METRIC_COUNTER, 1);
    builder->trial->fields = PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_INCLUSIVE);
    return pm_builder_read(builder, read_stacks, error) &&
           pm_builder_finish(builder, pm_call_tree_add_up, error);
}

const PmLoader pm_loader_folded = {
    .name = "folded",
    .summary = "folded stacks, as for a flame graph",
    .probe = folded_probe,
    .file_is_rank = true,
    .suffix = ".folded",
    .load = folded_load,
};
