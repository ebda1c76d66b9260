/* The text that `perf script` makes of Linux perf's samples. A file is a rank, with a thread for each tid. */
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/build/builder_files.h"
#include "loaders/build/module_group.h"
#include "loaders/formats/perf/line.h"

#define RAW_MAGIC "PERFILE2"

enum {
    PROBED_BYTES = 1 << 12,
    LONGEST_HEADER = 1 << 22,
};

/* What the lines so far have shown of the whole file. */
typedef struct {
    const char *host;
    bool has_headings, has_stacks, lacks_periods, lacks_events;
} Layout;

typedef struct {
    PmTrialBuilder *builder;
    const char *path;
    Layout layout;
    GStringChunk *texts; /* of the open sample */
    GArray *stack;       /* of PmPerfFrame, the innermost first */
    PmPerfSample sample;
    bool is_open;
    const char *counted_event; /* that of the latest sample with a period, interned, and its metric */
    uint32_t counted_metric;
} Reader;

/* A pasted frame may have lost its indentation, so under a heading that still lacks its frames, an address is
 * enough. */
static bool is_frame(const char *line, const PmPerfSample *heading)
{
    bool awaits_frames = (heading->has_time || heading->event) && !heading->frame.address;
    g_autofree char *copy = awaits_frames ? g_strdup(line) : NULL;
    PmPerfFrame frame;
    if (!pm_perf_is_indented_frame(line) && !(awaits_frames && pm_perf_read_frame(copy, &frame)))
        return false;
    g_autofree char *other = g_strdup(line);
    PmPerfSample sample = pm_perf_read_sample(other);
    return !sample.has_time && !sample.event;
}

/* Peeks further and further, until some text shows behind the header. */
static const char *pass_comments(PmStream *stream)
{
    for (size_t wanted = PROBED_BYTES, length;; wanted *= 4) {
        const char *text = pm_stream_peek(stream, wanted, &length), *at = text;
        for (const char *end; strchr("#\r\n", *at) && (end = strchr(at, '\n'));)
            at = end + 1;
        if (length < wanted || wanted > LONGEST_HEADER ||
            (*at != '#' && at + PROBED_BYTES / 2 < text + length))
            return at;
    }
}

static PmMatch perf_probe(PmStream *stream)
{
    const char *text = pass_comments(stream);
    if (g_str_has_prefix(text, RAW_MAGIC))
        return PM_MATCH_POSSIBLE;
    size_t length = strcspn(text, "\r\n");
    g_autofree char *line = g_strndup(text, length);
    if ((*line == '\t' && pm_perf_is_indented_frame(line)) || strstr(line, ": PERF_RECORD_"))
        return PM_MATCH_LIKELY;
    PmPerfSample sample = pm_perf_read_sample(line);
    const char *rest = text + length + strspn(text + length, "\r\n");
    g_autofree char *next = g_strndup(rest, strcspn(rest, "\r\n"));
    bool has_stack =
        *next == '\t' ? pm_perf_is_indented_frame(next) : sample.has_time && is_frame(next, &sample);
    if (sample.has_time && sample.has_tid && (has_stack || sample.frame.address || sample.event))
        return has_stack || sample.frame.address ? PM_MATCH_CERTAIN : PM_MATCH_LIKELY;
    bool has_symbol = sample.frame.address && sample.frame.symbol && strlen(sample.frame.address) >= 6 &&
                      !g_ascii_isdigit(*sample.frame.symbol) && *sample.frame.symbol != '-';
    return has_symbol || (has_stack && (sample.has_tid || sample.has_period || sample.event))
               ? PM_MATCH_LIKELY
               : PM_MATCH_NO;
}

/* Each kind of core in a hybrid processor has its own unit for the same event: cpu_atom/cycles/u is cycles:u.
 * Raw codes, as in cpu_atom/event=0xc0/, mean different things on each. */
static char *without_core_unit(const char *event)
{
    bool is_of_core = g_str_has_prefix(event, "cpu/") || g_str_has_prefix(event, "cpu_") ||
                      g_str_has_prefix(event, "armv") || g_str_has_prefix(event, "apple_");
    const char *first = strchr(event, '/'), *last = strrchr(event, '/');
    if (!is_of_core || first == last || strchr(event, '='))
        return g_strdup(event);
    return g_strdup_printf("%.*s%s%s", (int)(last - first - 1), first + 1, last[1] ? ":" : "", last + 1);
}

/* How precise the addresses are, as in cycles:ppp, is no part of what was counted. */
static char *name_event(const char *event)
{
    char *name = without_core_unit(event), *colon = strrchr(name, ':');
    if (!colon || colon[1 + strspn(colon + 1, "ukhIGHpPSDWeb")])
        return name;
    char *kept = colon + 1;
    for (const char *at = kept; *at; at++)
        if (*at != 'p' && *at != 'P')
            *kept++ = *at;
    *(kept == colon + 1 ? colon : kept) = '\0';
    return name;
}

static uint32_t find_metric(const Reader *reader)
{
    const PmPerfSample *sample = &reader->sample;
    if (!sample->event)
        return pm_builder_metric(reader->builder, sample->has_period ? "period" : "samples",
                                 PM_METRIC_COUNTER, 1);
    g_autofree char *event = name_event(sample->event);
    g_autofree char *name = g_strconcat(event, sample->has_period ? "" : "_samples", NULL);
    if (sample->has_period && (g_str_has_prefix(name, "cpu-clock") || g_str_has_prefix(name, "task-clock")))
        return pm_builder_metric(reader->builder, name, PM_METRIC_CPU_TIME, 1e9);
    return pm_builder_metric(reader->builder, name, PM_METRIC_COUNTER, 1);
}

static uint32_t metric_of(Reader *reader)
{
    const PmPerfSample *sample = &reader->sample;
    if (!sample->event || !sample->has_period)
        return find_metric(reader);
    if (g_strcmp0(sample->event, reader->counted_event) != 0) {
        reader->counted_event = pm_intern(sample->event);
        reader->counted_metric = find_metric(reader);
    }
    return reader->counted_metric;
}

static uint32_t enter_frame(const Reader *reader, uint32_t caller, const PmPerfFrame *frame,
                            const char *module)
{
    const char *name = frame->symbol;
    g_autofree char *made = NULL;
    if (module && (!name || g_str_equal(name, "[unknown]"))) {
        g_autofree char *file = g_path_get_basename(module);
        name = made = g_strconcat("[unknown] in ", file, NULL);
    } else if (!name) {
        name = made = frame->address ? g_strconcat("0x", frame->address, NULL) : g_strdup("[unknown]");
    }
    PmCallTree *tree = reader->builder->tree;
    uint32_t routine = pm_call_tree_find_routine(tree, name, strlen(name));
    if (routine == PM_NO_EVENT)
        routine = pm_call_tree_add_routine(tree, name, strlen(name), module ? pm_module_group(module) : "");
    return pm_call_tree_enter(tree, caller, routine);
}

static bool close_sample(Reader *reader, GError **error)
{
    const PmPerfSample *sample = &reader->sample;
    if (!reader->is_open)
        return true;
    bool has_stack = reader->stack->len > 0;
    bool has_fields = sample->has_tid || sample->has_period;
    if (!has_stack && !sample->has_time && !sample->frame.address &&
        !(reader->layout.has_stacks && has_fields))
        return pm_fail(error,
                       "this line or the one before is no sample of 'perf script'; keep ip and sym in -F");
    if (!has_stack)
        g_array_append_val(reader->stack, sample->frame);
    uint32_t node = PM_NO_NODE;
    const char *module = NULL;
    for (size_t i = reader->stack->len; i > 0; i--) {
        const PmPerfFrame *frame = &g_array_index(reader->stack, PmPerfFrame, i - 1);
        module = frame->is_inlined ? module : frame->module;
        node = enter_frame(reader, node, frame, module);
    }
    /* A main thread comes first even if the ids have wrapped round. */
    int64_t key = (sample->tid == sample->pid ? 0 : (int64_t)1 << 32) + (uint32_t)sample->tid;
    PmBuilderThread *thread = pm_builder_thread_by_key(reader->builder, key);
    thread->id.host = reader->layout.host;
    pm_builder_add(thread, metric_of(reader), node, (PmCell){{sample->has_period ? sample->period : 1}});
    reader->layout.has_stacks |= has_stack;
    reader->layout.lacks_periods |= !sample->has_period;
    reader->layout.lacks_events |= !sample->event;
    reader->is_open = false;
    reader->sample = (PmPerfSample){0};
    g_array_set_size(reader->stack, 0);
    g_string_chunk_clear(reader->texts);
    return true;
}

static void read_comment(Reader *reader, char *line)
{
    char *colon = strstr(line, " : ");
    if (!colon)
        return;
    *colon = '\0';
    const char *key = g_strstrip(line + 1), *value = g_strstrip(colon + strlen(" : "));
    if (g_str_equal(key, "hostname") && *value)
        reader->layout.host = pm_intern(value);
    if (pm_word_index(key, "hostname|captured on|os release|perf version|arch|cpudesc|cmdline") >= 0)
        pm_builder_describe(reader->builder, key, value);
}

static bool read_frame(Reader *reader, const char *line, GError **error)
{
    PmPerfFrame frame;
    if (!reader->is_open && reader->layout.has_headings)
        return pm_fail(error, "this frame belongs to no sample; run 'perf script' again");
    if (reader->stack->len == PM_DEEPEST_NESTING)
        return pm_fail(
            error, "this stack has more than %d frames, which is the limit; give 'perf script' a --max-stack",
            PM_DEEPEST_NESTING);
    if (!pm_perf_read_frame(g_string_chunk_insert(reader->texts, line), &frame))
        return pm_fail(error, "this frame has no address; keep ip and sym in -F");
    g_array_append_val(reader->stack, frame);
    reader->is_open = true;
    return true;
}

/* -F +srcline puts "  file.c:12" under each address. */
static bool is_source_line(const Reader *reader, const char *line)
{
    if (!reader->is_open || strspn(line, " ") != 2)
        return false;
    g_autofree char *copy = g_strdup(line);
    PmPerfSample sample = pm_perf_read_sample(copy);
    return !sample.has_time && !sample.frame.address;
}

static bool read_line(Reader *reader, char *line, GError **error)
{
    if (*line == '\t' || is_frame(line, &reader->sample))
        return read_frame(reader, line, error);
    if (is_source_line(reader, line))
        return true;
    if (!close_sample(reader, error))
        return false;
    if (*line == '#') {
        read_comment(reader, line);
    } else if (strstr(line, "PERF_RECORD_LOST")) {
        pm_warn("%s: perf lost some samples; record less often, or with a larger -m", reader->path);
    } else if (!strstr(line, "PERF_RECORD_")) {
        reader->sample = pm_perf_read_sample(g_string_chunk_insert(reader->texts, line));
        reader->is_open = reader->layout.has_headings = true;
    }
    return true;
}

static bool ends_with_module(const char *line)
{
    return g_str_has_suffix(line, ")") && (strstr(line, " (/") || strstr(line, " (["));
}

/* A line with a time can be nothing else. */
static bool starts_sample(const char *line)
{
    if (*line == '\t' || *line == '#')
        return false;
    g_autofree char *copy = g_strndup(line, strcspn(line, "\r\n"));
    return pm_perf_read_sample(copy).has_time;
}

static bool read_piece(PmTrialBuilder *part, PmLineReader *lines, const void *known);

static bool read_lines(Reader *reader, PmLineReader *lines, GError **error)
{
    static const PmRecordReader pieces = {starts_sample, read_piece};
    size_t previous = 0;
    for (; pm_line_reader_next(lines); previous = lines->number) {
        if (!previous && g_str_has_prefix(lines->line->str, RAW_MAGIC))
            return pm_fail(error, "perf's own file must be made text first: perf script -i FILE > perf.txt");
        /* A pasted text may lack its last newline; a closed bracket shows that the line is whole. */
        if (!lines->is_whole && !ends_with_module(lines->line->str))
            return pm_fail(error, "the file ends within a line; it is cut off, so run 'perf script' again");
        bool after_blank = lines->number > previous + 1;
        if ((after_blank && !close_sample(reader, error)) || !read_line(reader, lines->line->str, error))
            return false;
        if (reader->sample.has_time && pm_pieces_start_here(lines, &pieces) && close_sample(reader, error))
            pm_builder_read_pieces(reader->builder, lines, &pieces, &reader->layout);
    }
    if (reader->is_open && !reader->stack->len && reader->layout.has_stacks && lines->number == previous)
        return pm_fail(error,
                       "the last sample has no stack; the file is cut off, so run 'perf script' again");
    return close_sample(reader, error);
}

static bool read_with_layout(PmTrialBuilder *builder, PmLineReader *lines, Layout *layout, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(PROBED_BYTES);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(PmPerfFrame));
    Reader reader = {builder, lines->source->path, *layout, .texts = texts, .stack = stack};
    bool ok = read_lines(&reader, lines, error);
    *layout = reader.layout;
    return ok;
}

static bool read_piece(PmTrialBuilder *part, PmLineReader *lines, const void *known)
{
    const Layout *before = known;
    Layout after = *before;
    return read_with_layout(part, lines, &after, NULL) && after.host == before->host &&
           after.has_stacks == before->has_stacks && after.lacks_periods == before->lacks_periods &&
           after.lacks_events == before->lacks_events;
}

static bool read_samples(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    Layout layout = {0};
    if (!read_with_layout(builder, lines, &layout, error))
        return false;
    builder->trial->fields &= PM_FIELD(PM_EXCLUSIVE) | (layout.has_stacks ? PM_FIELD(PM_INCLUSIVE) : 0);
    if (layout.lacks_events)
        pm_note("%s: names no events, so all samples count as one kind; 'perf script -F +event' parts them",
                lines->source->path);
    if (layout.lacks_periods)
        pm_note("%s: samples without a period are counted; 'perf script -F +period' weighs them",
                lines->source->path);
    return true;
}

static bool perf_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    pm_call_tree_set_sampled(builder->tree);
    return pm_builder_read(builder, read_samples, error) &&
           pm_builder_finish(builder, pm_call_tree_add_up, error);
}

const PmLoader pm_loader_perf_script = {
    .name = "perf-script",
    .summary = "the output of Linux 'perf script'",
    .probe = perf_probe,
    .file_is_rank = true,
    .command_label = "# cmdline :",
    .load = perf_load,
};
