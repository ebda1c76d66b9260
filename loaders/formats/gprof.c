/* GNU gprof's report: the flat profile, the call graph or both, with or without the explanations. */
#include <math.h>

#include "core/base/notes.h"
#include "core/base/number.h"
#include "loaders/build/builder_files.h"
#include "loaders/build/call_graph.h"
#include "loaders/parse/line_reader.h"

/* Seconds and percentages are both rounded to two places. */
#define ROUNDING 0.005

typedef struct {
    uint32_t node;
    double seconds; /* that it spends in the routine and below; 0 within a cycle */
} Caller;

typedef enum {
    BETWEEN_TABLES,
    FLAT_TABLE,
    GRAPH_TABLE,
} Section;

typedef struct {
    PmTrialBuilder *builder;
    Section section;
    PmCellSet *flat;  /* by node, with the percentage for inclusive */
    PmCellSet *graph; /* by node, with the time of the callees for inclusive */
    PmCallGraph *arcs;
    GArray *callers; /* the lines so far of an entry of the call graph */
    bool has_graph, has_index, has_calls, has_cycles;
    double percent, seconds, cumulative; /* of the flat profile */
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

/* Reads up to `most` numbers, and returns how many. Calls are one number, also as "3+2" or "3/8". */
static size_t read_numbers(char **at, double *numbers, size_t most)
{
    size_t count = 0;
    for (; count < most; count++) {
        char *word = *at + strspn(*at, " ");
        double number, more = 0;
        const char *end = g_ascii_isdigit(*word) ? pm_parse_number(word, &number) : NULL;
        bool adds = end && *end == '+';
        if (end && (*end == '+' || *end == '/'))
            end = pm_parse_number(end + 1, &more);
        if (!end || *end != ' ')
            break;
        numbers[count] = adds ? number + more : number;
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
    pm_cell_set_put(report->flat, node, numbers[2], numbers[0], numbers[3], 0);
    report->has_calls |= count == 6;
    report->percent += numbers[0];
    report->cumulative = numbers[1];
    report->seconds += numbers[2];
    report->flat_rows++;
    return true;
}

/* Of "name <cycle 1> [index]". PM_NO_NODE for a cycle as a whole. */
static uint32_t routine_in(Report *report, char *text)
{
    *g_strrstr(text, " [") = '\0';
    char *cycle = strstr(text, " <cycle ");
    if (cycle)
        *cycle = '\0';
    report->has_cycles |= cycle != NULL;
    return *g_strstrip(text) ? pm_call_tree_child(report->builder->tree, PM_NO_NODE, text, "") : PM_NO_NODE;
}

/* Self, children and calls, or within a cycle only calls, and then a name. Those of callees look the same,
 * and are dropped at the rule that ends the entry. */
static void read_caller(Report *report, char *line)
{
    double numbers[3];
    size_t count = read_numbers(&line, numbers, G_N_ELEMENTS(numbers));
    Caller caller = {count && strstr(line, " [") ? routine_in(report, line) : PM_NO_NODE,
                     count == 3 ? numbers[0] + numbers[1] : 0};
    if (caller.node != PM_NO_NODE)
        g_array_append_val(report->callers, caller);
}

/* [index], % time, self, children, perhaps calls, and a name. */
static bool read_graph_row(Report *report, char *line, GError **error)
{
    double numbers[4] = {0};
    line += strcspn(line, " ");
    size_t count = read_numbers(&line, numbers, G_N_ELEMENTS(numbers));
    if (count < 3 || !strstr(line, " ["))
        return pm_fail(error,
                       "an entry of the call graph has three or four numbers and a name; run gprof again");
    report->has_calls |= count == 4;
    bool in_cycle = strstr(line, " <cycle ");
    uint32_t node = routine_in(report, line);
    if (node == PM_NO_NODE)
        return true;
    double self = numbers[1], children = numbers[2], from_outside = 0, from_namesakes = 0;
    for (size_t i = 0; i < report->callers->len; i++) {
        Caller caller = g_array_index(report->callers, Caller, i);
        pm_call_graph_add(report->arcs, caller.node, node, &caller.seconds);
        from_outside += caller.seconds;
        from_namesakes += caller.node == node ? caller.seconds : 0;
    }
    g_array_set_size(report->callers, 0);
    /* A member's row leaves out the rest of its cycle, but its callers from outside are charged with that. */
    if (in_cycle)
        children = MAX(children, from_outside - self);
    pm_cell_set_put(report->graph, node, self, children - from_namesakes, numbers[3], 0);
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
    } else if (report->section == GRAPH_TABLE && *line == '-') {
        g_array_set_size(report->callers, 0);
    } else if (report->section == GRAPH_TABLE) {
        read_caller(report, line);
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

/* A sample that lies between two routines is shared, so the rounded seconds can miss gprof's own total by
 * far. Below 100 s the percentages are the finer measure. */
static void settle_flat_times(const Report *report)
{
    bool by_percent = fabs(report->seconds - report->cumulative) > ROUNDING && report->cumulative < 100 &&
                      report->percent > 0;
    for (uint32_t i = 0; i < report->flat->count; i++) {
        double *field = report->flat->cells[i].field;
        if (by_percent)
            field[PM_EXCLUSIVE] = report->cumulative * field[PM_INCLUSIVE] / report->percent;
        field[PM_INCLUSIVE] = field[PM_EXCLUSIVE];
    }
}

/* Only the graph counts recursive calls. */
static void add_graph_to_flat(const Report *report)
{
    for (uint32_t i = 0; i < report->graph->count; i++) {
        const double *graph = report->graph->cells[i].field;
        uint32_t node = report->graph->events[i];
        if (!pm_cell_set_has(report->flat, node))
            pm_cell_set_put(report->flat, node, graph[PM_EXCLUSIVE], graph[PM_EXCLUSIVE], 0, 0);
        double *field = report->flat->cells[report->flat->position[node]].field;
        field[PM_INCLUSIVE] += MAX(graph[PM_INCLUSIVE], 0);
        field[PM_CALLS] = MAX(field[PM_CALLS], graph[PM_CALLS]);
        pm_call_graph_add(report->arcs, node, PM_NO_NODE, &field[PM_EXCLUSIVE]);
    }
}

static void add_routines(Report *report)
{
    uint32_t metric = pm_builder_metric(report->builder, "CPU_TIME", PM_METRIC_CPU_TIME, 1);
    for (uint32_t i = 0; i < report->flat->count; i++) {
        PmCell cell = report->flat->cells[i];
        /* Routines of one name can make a cycle that gprof does not see. */
        const PmCycle *cycle = pm_call_graph_cycle(report->arcs, report->flat->events[i]);
        if (cycle)
            cell.field[PM_INCLUSIVE] = MIN(cell.field[PM_INCLUSIVE], cycle->cost[0]);
        pm_builder_add(pm_builder_thread_by_key(report->builder, 0), metric, report->flat->events[i], cell);
    }
    report->builder->trial->fields &= PM_FIELD(PM_EXCLUSIVE) |
                                      (report->has_graph ? PM_FIELD(PM_INCLUSIVE) : 0) |
                                      (report->has_calls ? PM_FIELD(PM_CALLS) : 0);
}

static bool read_report(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    g_auto(PmCellSet) flat = {0};
    g_auto(PmCellSet) graph = {0};
    g_autoptr(PmCallGraph) arcs = pm_call_graph_new(1);
    g_autoptr(GArray) callers = g_array_new(false, false, sizeof(Caller));
    Report report = {.builder = builder, .flat = &flat, .graph = &graph, .arcs = arcs, .callers = callers};
    if (!read_lines(&report, lines, error))
        return false;
    settle_flat_times(&report);
    add_graph_to_flat(&report);
    add_routines(&report);
    if (report.has_cycles)
        pm_note(
            "gprof charges a cycle of recursion to the routines through which it is entered; the inclusive "
            "times of its other members leave it out");
    if (report.percent > 0 && report.percent + ROUNDING * (double)report.flat_rows < 99.5)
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
