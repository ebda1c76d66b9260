#include "loaders/formats/log/reader.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/log/layout.h"

typedef struct {
    size_t indentation;
    uint32_t timer;
} Level;

struct PmLogReader {
    PmLogDescription *description;
    GPtrArray *runs;
    PmLogRun *run;       /* or its latest block */
    PmLogRun *shared;    /* the values from before the first block; NULL until then */
    PmLogRun *longest;   /* of the earlier blocks; may be NULL */
    bool *has_started;   /* by rule */
    bool *is_open;       /* by table */
    GHashTable *timers;  /* their positions from 1, by parent and name */
    GArray *levels;      /* the rows that a further indented one would lie in */
    char *timer_name;    /* the last that a row gave */
    GArray *rank_layout; /* see layout.h */
};

static void forget_tables(PmLogReader *reader)
{
    memset(reader->is_open, 0, reader->description->tables->len * sizeof(bool));
    g_hash_table_remove_all(reader->timers);
    g_array_set_size(reader->levels, 0);
    g_clear_pointer(&reader->timer_name, g_free);
}

static void start_run(PmLogReader *reader)
{
    reader->run = pm_log_run_new(reader->description);
    memset(reader->has_started, 0, reader->description->rules->len * sizeof(bool));
    g_array_set_size(reader->rank_layout, 0);
    forget_tables(reader);
}

PmLogReader *pm_log_reader_new(PmLogDescription *description)
{
    PmLogReader *reader = g_new(PmLogReader, 1);
    *reader = (PmLogReader){.description = description,
                            .runs = g_ptr_array_new_with_free_func((GDestroyNotify)pm_log_run_free),
                            .has_started = g_new(bool, description->rules->len + 1),
                            .is_open = g_new(bool, description->tables->len + 1),
                            .timers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .levels = g_array_new(false, false, sizeof(Level)),
                            .rank_layout = g_array_new(false, true, sizeof(guint16))};
    start_run(reader);
    return reader;
}

void pm_log_reader_free(PmLogReader *reader)
{
    if (!reader)
        return;
    g_clear_pointer(&reader->runs, g_ptr_array_unref);
    pm_log_run_free(reader->run);
    pm_log_run_free(reader->shared);
    pm_log_run_free(reader->longest);
    g_free(reader->has_started);
    g_free(reader->is_open);
    g_hash_table_unref(reader->timers);
    g_array_unref(reader->levels);
    g_free(reader->timer_name);
    g_array_unref(reader->rank_layout);
    g_free(reader);
}

/* Lines are counted over the whole execution. */
static void copy_counts(const PmLogRun *from, PmLogRun *to)
{
    for (size_t v = 0; v < from->description->variables->len; v++)
        if (pm_log_variable(from->description, v)->is_count)
            to->numbers[v] = from->numbers[v];
}

static void end_block(PmLogReader *reader)
{
    g_autoptr(PmLogRun) block = g_steal_pointer(&reader->run);
    if (reader->longest && pm_log_run_has_time(reader->longest) &&
        !(block->numbers[PM_LOG_TIME] >= reader->longest->numbers[PM_LOG_TIME])) {
        copy_counts(block, reader->longest);
        return;
    }
    pm_log_run_free(reader->longest);
    reader->longest = g_steal_pointer(&block);
}

static void start_block(PmLogReader *reader)
{
    if (!reader->shared)
        reader->shared = pm_log_run_copy_values(reader->run);
    end_block(reader);
    reader->run = pm_log_run_copy_values(reader->shared);
    copy_counts(reader->longest, reader->run);
    forget_tables(reader);
}

static void end_run(PmLogReader *reader)
{
    end_block(reader);
    g_clear_pointer(&reader->shared, pm_log_run_free);
    g_autoptr(PmLogRun) run = g_steal_pointer(&reader->longest);
    if (pm_log_run_complete(run))
        g_ptr_array_add(reader->runs, g_steal_pointer(&run));
}

/* In a last line without its end, a number may have lost digits. */
static void check_whole(PmLogRun *run, PmLogLine line, const char *text)
{
    run->is_cut |= !line.is_whole && text && g_str_has_suffix(line.text, text);
}

/* Of the groups that are variables. Those of a row that the line lacks become unknown. */
static void take_values(PmLogRun *run, const PmLogPattern *pattern, const GMatchInfo *match, PmLogLine line,
                        bool adds, bool of_row)
{
    for (size_t i = 0; i < pattern->groups->len; i++) {
        const char *group = pattern->groups->pdata[i];
        if (of_row && *group != '_')
            continue;
        size_t v = (size_t)pm_log_variable_named(run->description, group);
        g_autofree char *text = pm_log_group_text(match, group);
        double number = text ? pm_log_number(text) : NAN;
        check_whole(run, line, text);
        if (adds && !isnan(number))
            pm_log_run_set(run, v, number + (isnan(run->numbers[v]) ? 0 : run->numbers[v]), NULL);
        else if (!adds && (text || of_row))
            pm_log_run_set(run, v, number, g_steal_pointer(&text));
    }
}

/* A banner may have several lines, so a run ends only where one of them recurs, or after its time. */
static void start_if_new(PmLogReader *reader, size_t rule)
{
    if (reader->has_started[rule] || pm_log_run_has_time(reader->run) ||
        (reader->longest && pm_log_run_has_time(reader->longest))) {
        end_run(reader);
        start_run(reader);
    }
    reader->has_started[rule] = true;
}

static void apply_rules(PmLogReader *reader, PmLogLine line, PmLogRuleKind first, PmLogRuleKind last)
{
    const GPtrArray *rules = reader->description->rules;
    for (size_t r = 0; r < rules->len; r++) {
        const PmLogRule *rule = rules->pdata[r];
        g_autoptr(GMatchInfo) match =
            rule->kind >= first && rule->kind <= last ? pm_log_pattern_match(rule->pattern, line.text) : NULL;
        if (!match)
            continue;
        if (rule->kind == PM_LOG_START)
            start_if_new(reader, r);
        else if (rule->kind == PM_LOG_BLOCK)
            start_block(reader);
        else if (rule->kind == PM_LOG_COUNT)
            reader->run->numbers[pm_log_variable_named(reader->description, rule->key)]++;
        else if (rule->kind == PM_LOG_LAYOUT)
            pm_log_add_component(reader->rank_layout, match, reader->run);
        do
            take_values(reader->run, rule->pattern, match, line, rule->kind == PM_LOG_SUM,
                        rule->kind == PM_LOG_LAYOUT);
        while (rule->kind == PM_LOG_SUM && g_match_info_next(match, NULL));
    }
}

static PmLogTimer *find_timer(PmLogReader *reader, const PmLogTable *table, size_t indentation)
{
    GArray *levels = reader->levels;
    while (levels->len && g_array_index(levels, Level, levels->len - 1).indentation >= indentation)
        g_array_set_size(levels, levels->len - 1);
    uint32_t parent = table->is_indented && levels->len ? g_array_index(levels, Level, levels->len - 1).timer
                                                        : PM_LOG_NO_TIMER;
    char *key = g_strdup_printf("%u %s", parent, reader->timer_name);
    uint32_t position = GPOINTER_TO_UINT(g_hash_table_lookup(reader->timers, key));
    if (!position) {
        PmLogTimer *timer = pm_log_run_add_timer(reader->run, reader->timer_name);
        timer->parent = parent;
        timer->parent_name = table->parent;
        position = reader->run->timers->len;
    }
    g_hash_table_insert(reader->timers, key, GUINT_TO_POINTER(position));
    if (table->is_indented)
        g_array_append_vals(levels, &(Level){indentation, position - 1}, 1);
    return reader->run->timers->pdata[position - 1];
}

/* A row without a name continues the timer that was named last. */
static void read_row(PmLogReader *reader, const PmLogTable *table, const PmLogPattern *row,
                     const GMatchInfo *match, PmLogLine line)
{
    static const char *const groups[] = {"calls", "min", "mean", "max", "inclusive", "inclusive_max"};
    char *name = pm_log_group_text(match, "name");
    if (name) {
        g_free(reader->timer_name);
        reader->timer_name = name;
    }
    take_values(reader->run, row, match, line, false, true);
    g_autofree char *indent = g_match_info_fetch_named(match, "indent");
    PmLogTimer *timer = NULL;
    for (PmLogField field = 0; reader->timer_name && field < PM_LOG_FIELD_COUNT; field++) {
        g_autofree char *text = pm_log_group_text(match, groups[field]);
        check_whole(reader->run, line, text);
        double number =
            text ? pm_log_number(text)
            : table->formulas[field]
                ? pm_log_evaluate(reader->description, table->formulas[field], reader->run->numbers)
                : NAN;
        if (!(number >= 0 && number <= 1e30))
            continue;
        timer = timer ? timer : find_timer(reader, table, line.indentation + (indent ? strlen(indent) : 0));
        timer->field[field] = number + (table->adds_repeats ? fmax(timer->field[field], 0) : 0);
    }
}

/* The first row that matches takes the line. */
static void apply_tables(PmLogReader *reader, PmLogLine line)
{
    bool is_taken = false;
    for (size_t t = 0; t < reader->description->tables->len; t++) {
        const PmLogTable *table = reader->description->tables->pdata[t];
        if (table->after && pm_log_pattern_matches(table->after, line.text)) {
            reader->is_open[t] = true;
            continue;
        }
        if (reader->is_open[t] && table->until && pm_log_pattern_matches(table->until, line.text))
            reader->is_open[t] = false;
        for (size_t r = 0; !is_taken && (reader->is_open[t] || !table->after) && r < table->rows->len; r++) {
            g_autoptr(GMatchInfo) match = pm_log_pattern_match(table->rows->pdata[r], line.text);
            if ((is_taken = match != NULL))
                read_row(reader, table, table->rows->pdata[r], match, line);
        }
    }
}

void pm_log_reader_add(PmLogReader *reader, PmLogLine line)
{
    apply_rules(reader, line, PM_LOG_START, PM_LOG_START);
    apply_rules(reader, line, PM_LOG_BLOCK, PM_LOG_BLOCK);
    apply_rules(reader, line, PM_LOG_RECOGNISE, PM_LOG_RECOGNISE);
    apply_rules(reader, line, PM_LOG_VALUE, PM_LOG_LAYOUT);
    apply_tables(reader, line);
}

bool pm_log_reader_is_in_table(const PmLogReader *reader)
{
    return memchr(reader->is_open, true, reader->description->tables->len) != NULL;
}

/* Where the largest timer stands in for the run time, a report with another one is that of a part. */
static void drop_reports_of_parts(GPtrArray *runs)
{
    const PmLogRun *longest = NULL;
    for (size_t i = 0; i < runs->len; i++) {
        const PmLogRun *run = runs->pdata[i];
        if (!longest || run->numbers[PM_LOG_TIME] > longest->numbers[PM_LOG_TIME])
            longest = run;
    }
    const char *whole = longest ? pm_log_run_timed_by(longest) : NULL;
    for (unsigned i = runs->len; whole && i-- > 0;)
        if (g_strcmp0(pm_log_run_timed_by(runs->pdata[i]), whole) != 0)
            g_ptr_array_remove_index(runs, i);
}

GPtrArray *pm_log_reader_finish(PmLogReader *reader)
{
    for (size_t t = 0; t < reader->description->tables->len; t++) {
        const PmLogTable *table = reader->description->tables->pdata[t];
        reader->run->is_cut |=
            reader->is_open[t] && table->until && !pm_log_pattern_matches(table->until, "");
    }
    end_run(reader);
    drop_reports_of_parts(reader->runs);
    return g_steal_pointer(&reader->runs);
}
