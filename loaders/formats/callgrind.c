/* Valgrind's callgrind and cachegrind files, by its "Callgrind Format Specification". */
#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/number.h"
#include "core/base/text.h"
#include "loaders/build/builder_files.h"
#include "loaders/build/call_graph.h"
#include "loaders/build/module_group.h"

enum {
    MOST_EVENTS = 64
};

typedef struct {
    uint32_t node;
    bool is_inner; /* a recursive call, whose cost the outermost one includes */
} Function;

typedef struct {
    PmTrialBuilder *builder;
    GHashTable *functions, *groups;  /* by the numbers that stand for the names of functions and objects */
    PmCellSet routines[MOST_EVENTS]; /* this and the graph are of the current part */
    PmCallGraph *graph;
    GPtrArray *words;
    size_t n_positions, n_events;
    uint32_t metrics[MOST_EVENTS];
    double totals[MOST_EVENTS];
    double own_costs[MOST_EVENTS]; /* of the latest lines, which are all of `function` */
    bool has_own_costs;
    double calls; /* of the line before, or NAN */
    uint32_t pid, thread;
    const char *group, *callee_group;
    Function function, callee;
    bool owes_totals, has_calls, is_callgrind;
    bool names_command, names_creator, has_summary;
} Reader;

static PmMatch callgrind_probe(PmStream *stream)
{
    const char *text = pm_peek_text(stream, 4096);
    if (g_str_has_prefix(text, "# callgrind format"))
        return PM_MATCH_CERTAIN;
    bool has_events = g_str_has_prefix(text, "events:") || strstr(text, "\nevents:");
    return has_events && strstr(text, "\nfn=") ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static inline bool read_count(const char **at, double *count)
{
    uint64_t whole;
    size_t digits = pm_read_eight_digits(*at, &whole);
    char *end = (char *)*at + digits;
    if (!digits)
        return false;
    if (digits == 8 || *end == 'x')
        whole = g_ascii_strtoull(*at, &end, g_str_has_prefix(*at, "0x") ? 16 : 10);
    *count = (double)whole;
    *at = end;
    return whole < UINT64_MAX && (*end == ' ' || !*end || *end == '\t');
}

/* Those that the line leaves out are 0. */
static bool read_costs(const Reader *reader, const char *at, double *costs, GError **error)
{
    size_t given = 0;
    for (; *(at = pm_skip_blanks(at)); given++)
        if (given == reader->n_events || !read_count(&at, &costs[given]))
            return pm_fail(error, "expected at most %zu whole number%s, one for each name after 'events:'",
                           reader->n_events, pm_plural(reader->n_events));
    for (; given < reader->n_events; given++)
        costs[given] = 0;
    return true;
}

/* "(7) name" gives the name a number, and "(7)" is that name again. The key is NULL if there is no number. */
static const char *pass_number(const char *text, void **key)
{
    uint64_t number = 0;
    const char *end = *text == '(' && g_ascii_isdigit(text[1]) ? pm_read_digits(text + 1, &number) : NULL;
    *key = end && *end == ')' ? GSIZE_TO_POINTER(number + 1) : NULL;
    return *key ? pm_skip_blanks(end + 1) : text;
}

static bool refuse_number(const char *text, GError **error)
{
    return pm_fail(error, "no name was given to '%.40s'; the file is damaged", text);
}

static bool read_object(Reader *reader, const char *text, const char **group, GError **error)
{
    void *key;
    const char *name = pass_number(text, &key);
    if (key && !*name)
        return (*group = g_hash_table_lookup(reader->groups, key)) || refuse_number(text, error);
    *group = g_str_equal(name, "???") ? "" : pm_module_group(name);
    g_hash_table_insert(reader->groups, key, (void *)*group);
    return true;
}

/* Callgrind appends '2 for the depth of recursion, and then 'caller for each caller that it tells apart. */
static Function find_function(const Reader *reader, const char *name, const char *group)
{
    const char *mark = strchr(name, '\'');
    while (mark && (mark == name || strchr("<& ", mark[-1]))) /* a lifetime in Rust */
        mark = strchr(mark + 1, '\'');
    g_autofree char *routine = g_strndup(name, mark ? (size_t)(mark - name) : strlen(name));
    return (Function){pm_call_tree_child(reader->builder->tree, PM_NO_NODE, routine, group),
                      mark && g_ascii_isdigit(mark[1]) && !g_str_has_prefix(mark, "'0x")};
}

static bool read_function(Reader *reader, const char *text, const char *group, Function *function,
                          GError **error)
{
    void *key;
    const char *name = pass_number(text, &key);
    if (!key || *name) {
        Function *named = g_new(Function, 1);
        *named = find_function(reader, name, group);
        g_hash_table_insert(reader->functions, key, named);
    }
    const Function *known = g_hash_table_lookup(reader->functions, key);
    if (known)
        *function = *known;
    return known || refuse_number(text, error);
}

static PmBuilderThread *current_thread(const Reader *reader)
{
    return pm_builder_thread_by_key(reader->builder,
                                    (int64_t)(reader->pid & INT32_MAX) << 32 | reader->thread);
}

static void clear_reader(Reader *reader)
{
    for (size_t i = 0; i < MOST_EVENTS; i++)
        pm_cell_set_clear(&reader->routines[i]);
    g_clear_pointer(&reader->graph, pm_call_graph_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

/* Recursion that Callgrind did not tell apart has counted several times. */
static void limit_to_cycle(const Reader *reader, size_t event, uint32_t routine, double *inclusive)
{
    const PmCycle *cycle = pm_call_graph_cycle(reader->graph, routine);
    if (!cycle || *inclusive <= cycle->cost[event])
        return;
    *inclusive = cycle->cost[event];
    if (cycle->entry != routine)
        pm_note("%s: routines inside a cycle of calls get the cycle's inclusive cost; Callgrind's "
                "--separate-recs=2 records their own",
                reader->builder->trial->origin);
}

static void add_own_costs(Reader *reader)
{
    Function function = reader->function;
    double *costs = reader->own_costs;
    pm_call_graph_add(reader->graph, function.node, PM_NO_NODE, costs);
    for (size_t i = 0; i < reader->n_events; i++) {
        pm_cell_set_put(&reader->routines[i], function.node, costs[i], function.is_inner ? 0 : costs[i], 0,
                        0);
        reader->totals[i] += costs[i];
        costs[i] = 0;
    }
    reader->has_own_costs = false;
}

/* Before the thread or the events change. */
static void hand_over(Reader *reader)
{
    for (size_t i = 0; reader->graph && i < reader->n_events; i++) {
        PmCellSet *routines = &reader->routines[i];
        for (uint32_t r = 0; r < routines->count; r++) {
            limit_to_cycle(reader, i, routines->events[r], &routines->cells[r].field[PM_INCLUSIVE]);
            pm_builder_add(current_thread(reader), reader->metrics[i], routines->events[r],
                           routines->cells[r]);
        }
        routines->count = 0;
    }
    g_clear_pointer(&reader->graph, pm_call_graph_free);
}

static void add_call(Reader *reader, const double *costs)
{
    Function caller = reader->function, callee = reader->callee;
    bool is_repeated = caller.is_inner || (callee.node == caller.node && !callee.is_inner);
    for (size_t i = 0; i < reader->n_events; i++) {
        pm_cell_set_put(&reader->routines[i], caller.node, 0, is_repeated ? 0 : costs[i], 0, reader->calls);
        pm_cell_set_put(&reader->routines[i], callee.node, 0, 0, reader->calls, 0);
    }
    pm_call_graph_add(reader->graph, caller.node, callee.node, costs);
    reader->calls = NAN;
    reader->callee_group = NULL;
    reader->has_calls = true;
}

/* Costs go to functions, so positions are passed over, relative or not. */
static bool read_cost_line(Reader *reader, const char *at, GError **error)
{
    if (!reader->n_events || reader->function.node == PM_NO_NODE)
        return pm_fail(error, "costs come before 'events:' or 'fn='; the file is damaged");
    for (size_t i = 0; i < reader->n_positions && *at; i++)
        at = pm_skip_word(pm_skip_blanks(at));
    double costs[MOST_EVENTS];
    if (!read_costs(reader, at, costs, error))
        return false;
    if (!reader->graph)
        reader->graph = pm_call_graph_new(reader->n_events);
    if (!isnan(reader->calls)) {
        add_call(reader, costs);
        return true;
    }
    for (size_t i = 0; i < reader->n_events; i++)
        reader->own_costs[i] += costs[i];
    reader->has_own_costs = true;
    return true;
}

static bool read_specification(Reader *reader, const char *key, const char *value, GError **error)
{
    if (g_str_equal(key, "fn"))
        return read_function(reader, value, reader->group, &reader->function, error);
    if (g_str_equal(key, "cfn"))
        return read_function(reader, value, reader->callee_group ? reader->callee_group : reader->group,
                             &reader->callee, error);
    if (g_str_equal(key, "jfn")) /* the target of a jump may be the first to give a name its number */
        return read_function(reader, value, reader->group, &(Function){0}, error);
    if (g_str_equal(key, "calls"))
        return (reader->callee.node != PM_NO_NODE && read_count(&value, &reader->calls)) ||
               pm_fail(error, "'calls=' needs a count, and 'cfn=' before it; the file is damaged");
    if (g_str_equal(key, "ob"))
        return read_object(reader, value, &reader->group, error);
    if (g_str_equal(key, "cob"))
        return read_object(reader, value, &reader->callee_group, error);
    return pm_word_index(key, "fl|fi|fe|cfi|cfl|jump|jcnd|jfi") >= 0 ||
           pm_fail(error, "'%.40s=' is not in the callgrind format", key);
}

static bool start_part(Reader *reader, char *names, GError **error)
{
    if (reader->owes_totals)
        return pm_fail(error, "a part starts before the last one has its 'totals:'; the file is damaged");
    pm_cut_into_words(names, reader->words);
    if (reader->words->len > MOST_EVENTS)
        return pm_fail(error, "has more than %d events, which is the limit", MOST_EVENTS);
    reader->n_events = reader->words->len;
    for (size_t i = 0; i < reader->n_events; i++) {
        reader->metrics[i] =
            pm_builder_metric(reader->builder, reader->words->pdata[i], PM_METRIC_COUNTER, 1);
        reader->totals[i] = 0;
    }
    reader->owes_totals = reader->is_callgrind;
    return true;
}

static bool check_totals(Reader *reader, const char *text, GError **error)
{
    double stated[MOST_EVENTS];
    if (!read_costs(reader, text, stated, error))
        return false;
    for (size_t i = 0; i < reader->n_events; i++)
        if (fabs(stated[i] - reader->totals[i]) > 1e-12 * stated[i])
            return pm_fail(error, "the costs add up to %.0f, not to the total of %.0f; the file is damaged",
                           reader->totals[i], stated[i]);
    reader->owes_totals = false;
    current_thread(reader); /* a part with no costs has one too */
    return true;
}

static bool read_header(Reader *reader, const char *key, char *value, GError **error)
{
    hand_over(reader);
    if (g_str_equal(key, "events"))
        return start_part(reader, value, error);
    if (g_str_equal(key, "totals"))
        return check_totals(reader, value, error);
    if (g_str_equal(key, "version") && g_ascii_strtoull(value, NULL, 10) > 1)
        return pm_fail(error, "is of format version %.20s, and only version 1 is read", value);
    if (g_str_equal(key, "positions")) {
        pm_cut_into_words(value, reader->words);
        reader->n_positions = reader->words->len;
    } else if (g_str_equal(key, "pid") || g_str_equal(key, "thread")) {
        *(*key == 'p' ? &reader->pid : &reader->thread) = (uint32_t)g_ascii_strtoull(value, NULL, 10);
    } else if (g_str_equal(key, "cmd")) {
        pm_builder_describe(reader->builder, key, value);
        reader->names_command = true;
    } else if (g_str_equal(key, "creator")) {
        pm_builder_describe(reader->builder, key, value);
        reader->names_creator = true;
        reader->is_callgrind = g_str_has_prefix(value, "callgrind");
    }
    reader->has_summary |= g_str_equal(key, "summary");
    return true;
}

static bool read_line(Reader *reader, char *line, GError **error)
{
    if (*line == '#')
        return true;
    if (g_ascii_isdigit(*line) || *line == '+' || *line == '-' || *line == '*')
        return read_cost_line(reader, line, error);
    if (reader->has_own_costs)
        add_own_costs(reader);
    char *mark = line;
    while (g_ascii_islower(*mark))
        mark++;
    char kind = *mark;
    if (!isnan(reader->calls) || mark == line || (kind != '=' && kind != ':'))
        return pm_fail(error, "expected %s; the file is damaged",
                       isnan(reader->calls) ? "costs, 'key=' or 'key:'" : "the costs of the call");
    *mark = '\0';
    char *value = g_strstrip(mark + 1);
    return kind == '=' ? read_specification(reader, line, value, error)
                       : read_header(reader, line, value, error);
}

static bool read_profile(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    g_autoptr(GHashTable) functions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_auto(Reader) reader = {.builder = builder,
                             .words = words,
                             .functions = functions,
                             .groups = groups,
                             .n_positions = 1,
                             .calls = NAN,
                             .thread = 1,
                             .group = "",
                             .function.node = PM_NO_NODE,
                             .callee.node = PM_NO_NODE};
    bool is_whole = true;
    while (is_whole && pm_line_reader_next(lines))
        if ((is_whole = lines->is_whole) && !read_line(&reader, lines->line->str, error))
            return false;
    if (!is_whole || reader.owes_totals || !reader.n_events || !isnan(reader.calls))
        return pm_fail(error, "the file ends early; was the run killed while it was written?");
    if (reader.has_own_costs)
        add_own_costs(&reader);
    hand_over(&reader);
    /* Cachegrind is known by what it leaves out. */
    if (reader.names_command && !reader.names_creator && !reader.has_summary)
        pm_warn("%s: lacks the 'summary:' that Cachegrind ends with; is the file cut off?",
                lines->source->path);
    if (!reader.has_calls && !reader.is_callgrind)
        builder->trial->fields &= PM_FIELD(PM_EXCLUSIVE);
    return true;
}

static bool callgrind_load(const PmSource *source, const PmRequest *request, GPtrArray *trials,
                           GError **error)
{
    g_autoptr(PmTrialBuilder) builder = pm_builder_new(source, request, trials);
    return pm_builder_read(builder, read_profile, error) && pm_builder_finish(builder, NULL, error);
}

const PmLoader pm_loader_callgrind = {
    .name = "callgrind",
    .summary = "Valgrind's callgrind.out and cachegrind.out files",
    .probe = callgrind_probe,
    .file_is_rank = true,
    .command_label = "cmd:",
    .load = callgrind_load,
};
