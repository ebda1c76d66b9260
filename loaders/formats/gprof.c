/* GNU gprof's report: the flat profile, the call graph or both, with or without the explanations. */
#include "core/base/notes.h"
#include "loaders/build/trial_builder.h"
#include "loaders/parse/line_reader.h"
#include "loaders/parse/number.h"

typedef enum {
    BETWEEN_TABLES,
    FLAT_TABLE,
    GRAPH_TABLE,
} Section;

typedef struct {
    PmTrialBuilder *builder;
    Section section;
    PmCellSet *flat;  /* by node */
    PmCellSet *graph; /* the same, with the time of the callees for inclusive */
    bool has_graph, has_index, has_calls, has_cycles;
    double percent;
    size_t flat_rows;
} Report;

static PmMatch gprof_probe(PmStream *stream)
{
    const char *text = pm_peek_text(stream, 512);
    text += strspn(text, " \t\r\n\f");
    bool has_title = g_str_has_prefix(text, "Flat profile:") || g_str_has_prefix(text, "Call graph");
    return has_title && (strstr(text, "Each sample counts as") || strstr(text, "granularity:"))
               ? PM_MATCH_CERTAIN
               : PM_MATCH_NO;
}

/* Reads up to `most` numbers, and returns how many. "3+2", calls from outside and within, is one number. */
static size_t read_numbers(char **at, double *numbers, size_t most)
{
    size_t count = 0;
    for (; count < most; count++) {
        char *word = *at + strspn(*at, " ");
        double number, more = 0;
        const char *end = g_ascii_isdigit(*word) ? pm_parse_number(word, &number) : NULL;
        if (end && *end == '+')
            end = pm_parse_number(end + 1, &more);
        if (!end || *end != ' ')
            break;
        numbers[count] = number + more;
        *at += end - *at;
    }
    return count;
}

/* % time, cumulative, self, and if calls were counted: calls, self a call, total a call. */
static bool read_flat_row(Report *report, char *line, GError **error)
{
    double numbers[6] = {0};
    size_t count = read_numbers(&line, numbers, G_N_ELEMENTS(numbers));
    if ((count != 3 && count != 6) || !*g_strstrip(line))
        return pm_fail(error,
                       "a row of the flat profile has three or six numbers and a name; run gprof again");
    uint32_t node = pm_call_tree_child(report->builder->tree, PM_NO_NODE, line, "");
    pm_cell_set_put(report->flat, node, numbers[2], numbers[2], numbers[3], 0);
    report->has_calls |= count == 6;
    report->percent += numbers[0];
    report->flat_rows++;
    return true;
}

/* [index], % time, self, children, perhaps calls, and "name <cycle 1> [index]". */
static bool read_graph_row(Report *report, char *line, GError **error)
{
    double numbers[4] = {0};
    line += strcspn(line, " ");
    size_t count = read_numbers(&line, numbers, G_N_ELEMENTS(numbers));
    char *index = g_strrstr(line, " [");
    if (count < 3 || !index)
        return pm_fail(error,
                       "an entry of the call graph has three or four numbers and a name; run gprof again");
    *index = '\0';
    char *cycle = strstr(line, " <cycle ");
    if (cycle)
        *cycle = '\0';
    report->has_cycles |= cycle != NULL;
    report->has_calls |= count == 4;
    if (*g_strstrip(line)) /* or it is a cycle as a whole */
        pm_cell_set_put(report->graph, pm_call_tree_child(report->builder->tree, PM_NO_NODE, line, ""),
                        numbers[1], numbers[2], numbers[3], 0);
    return true;
}

static bool read_line(Report *report, char *line, GError **error)
{
    g_strchomp(line);
    const char *text = line + strspn(line, " \f");
    if (g_str_has_prefix(text, "Each sample counts as") && !g_str_has_suffix(text, " seconds."))
        return pm_fail(error, "the samples are not in seconds, and only those are read");
    bool starts_flat = g_str_has_prefix(text, "time   seconds");
    if (starts_flat || g_str_has_prefix(text, "index % time")) {
        if (report->has_graph || (starts_flat && report->flat_rows))
            return pm_fail(error, "a second report starts here; give each a file of its own");
        report->section = starts_flat ? FLAT_TABLE : GRAPH_TABLE;
        report->has_graph = !starts_flat;
    } else if (g_str_has_prefix(text, "Index by function name")) {
        report->section = BETWEEN_TABLES;
        report->has_index = true;
    } else if (report->section == FLAT_TABLE && *text) {
        return read_flat_row(report, line, error);
    } else if (report->section == GRAPH_TABLE && *line == '[') {
        return read_graph_row(report, line, error);
    }
    return true;
}

static bool read_lines(Report *report, PmLineReader *lines, GError **error)
{
    for (size_t previous = 0; pm_line_reader_next(lines); previous = lines->number) {
        if (report->section == FLAT_TABLE && (lines->number > previous + 1 || *lines->line->str == '\f'))
            report->section = BETWEEN_TABLES;
        if (!lines->is_whole && report->section == FLAT_TABLE)
            return pm_fail(error, "the file ends within a line; it is cut off, so run gprof again");
        if (!read_line(report, lines->line->str, error))
            return false;
    }
    return !report->has_graph || report->has_index ||
           pm_fail(error, "the call graph has no index after it; the file is cut off, so run gprof again");
}

/* Only the graph counts recursive calls. */
static void add_routines(Report *report)
{
    for (uint32_t i = 0; i < report->graph->count; i++) {
        const double *graph = report->graph->cells[i].field;
        uint32_t node = report->graph->events[i];
        if (!pm_cell_set_has(report->flat, node))
            pm_cell_set_put(report->flat, node, graph[PM_EXCLUSIVE], graph[PM_EXCLUSIVE], 0, 0);
        double *field = report->flat->cells[report->flat->position[node]].field;
        field[PM_INCLUSIVE] += graph[PM_INCLUSIVE];
        field[PM_CALLS] = MAX(field[PM_CALLS], graph[PM_CALLS]);
    }
    uint32_t metric = pm_builder_metric(report->builder, "CPU_TIME", PM_METRIC_CPU_TIME, 1);
    for (uint32_t i = 0; i < report->flat->count; i++)
        pm_builder_add(pm_builder_thread_by_key(report->builder, 0), metric, report->flat->events[i],
                       report->flat->cells[i]);
    report->builder->trial->fields &= PM_FIELD(PM_EXCLUSIVE) |
                                      (report->has_graph ? PM_FIELD(PM_INCLUSIVE) : 0) |
                                      (report->has_calls ? PM_FIELD(PM_CALLS) : 0);
}

static bool read_report(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    g_auto(PmCellSet) flat = {0};
    g_auto(PmCellSet) graph = {0};
    Report report = {.builder = builder, .flat = &flat, .graph = &graph};
    if (!read_lines(&report, lines, error))
        return false;
    add_routines(&report);
    if (report.has_cycles)
        pm_note("gprof leaves calls within a cycle of recursion out of its members' inclusive times");
    /* Each percentage is rounded to two places. */
    if (report.percent > 0 && report.percent + 0.005 * (double)report.flat_rows < 99.5)
        pm_warn("%s: the flat profile adds up to %.1f%%; is the file cut off?", lines->source->path,
                report.percent);
    return true;
}

static bool gprof_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    return pm_builder_read(builder, read_report, error) && pm_builder_finish(builder, NULL, error);
}

const PmLoader pm_loader_gprof = {
    .name = "gprof",
    .summary = "gprof's flat profile and call graph",
    .probe = gprof_probe,
    .file_is_rank = true,
    .load = gprof_load,
};
