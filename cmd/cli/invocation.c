#include "cmd/cli/invocation.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/rewrite/rules.h"
#include "core/trial/condition.h"
#include "loaders/formats/log/catalog.h"
#include "loaders/formats/output/output.h"
#include "loaders/parse/cell_number.h"
#include "store/catalog.h"

enum {
    MOST_WORKERS = 1024
};

const PmOptionGroup pm_input_options = {
    "Input",
    (const PmOption[]){
        PM_WHERE_OPTION,
        {"from", .value = "FORMAT", .help = "read the input as this format, whatever it looks like"},
        {"table", .value = "N|TITLE", .help = "read only this table of a document or a workbook"},
        {"format-file", .value = "FILE", .help = "also read the logs that this file describes",
         .repeats = true},
        {"extract", .value = "KEY=REGEX",
         .help = "where a program's output states a time, a count or a setting", .repeats = true},
        {"between", .value = "START,END",
         .help = "read only this part of a trace, in seconds from its first event"},
        {"skip-damaged", .help = "go on without damaged threads and trials, and say which"},
        {"one-run", .help = "take a folder's files for one run, whatever their times and commands say"},
        {"decimal-mark", .value = "point|comma",
         .help = "the decimal mark of CSV input, where 1,234 leaves it open"},
        {"time-unit", .value = "s|ms|us|ns",
         .help = "the unit of the times in a table, or a Caliper or Extra-P file, that states none"},
        {0},
    },
};

static const PmOption SELECTION_OPTIONS[] = {
    {"metric", 'm', "NAME",
     .help = "a metric, a formula such as time/calls or mflops, or a timing table's time column "
             "(default: wall-clock time)"},
    {"value", .value = "WHICH", .choices = PM_VALUE_NAMES, .help = "exclusive (default), inclusive or calls"},
    {"level", .value = "LEVEL", .choices = PM_LEVEL_NAMES,
     .help = "flat (default), callpath, phase, sample, group or category"},
    {"events", .value = "RE", .repeats = true, .help = "keep events whose whole routine name matches"},
    {"exclude", .value = "RE", .repeats = true, .help = "drop these events, from a thread's time too"},
    {"group", .value = "GROUP", .repeats = true,
     .help = "keep the events of a group or a category, such as MPI"},
    PM_REGION_OPTION,
    PM_RENAME_OPTION,
    PM_CATEGORY_OPTION,
    {"top", .value = "N", .help = "keep the N largest events"},
    {"min-percent", .value = "P", .help = "keep events that take at least P percent"},
    PM_THREAD_OPTIONS,
    {"stat", .value = "max|mean", .help = "a run's time is its slowest thread's (default) or the mean"},
    {0},
};

const PmOptionGroup pm_selection_options = {"Selection", SELECTION_OPTIONS};
const PmOptionGroup pm_selection_options_but_metric = {"Selection", SELECTION_OPTIONS + 1};

const PmOptionGroup pm_general_options = {
    "General",
    (const PmOption[]){
        {"jobs", 'j', "N", .help = "work on N threads (default: the usable cores)"},
        {"quiet", 'q', .help = "no notes or progress; warnings stay"},
        {"seed", .value = "N", .help = "the random seed (default: 1)"},
        {"show-secrets", .help = "do not mask passwords, tokens and keys, or a report's user names"},
        {"help", 'h', .help = "show this help"},
        {0},
    },
};

static void add_patterns(GPtrArray *patterns, const PmArguments *arguments, const char *option)
{
    const GPtrArray *texts = pm_option_all(arguments, option + strlen("--"));
    for (size_t i = 0; texts && i < texts->len; i++)
        g_ptr_array_add(patterns, pm_pattern_new(option, texts->pdata[i]));
}

static bool read_rules(PmInvocation *invocation, const char *option, PmEventRuleKind kind, GPtrArray *rules,
                       GError **error)
{
    const GPtrArray *values = pm_option_all(invocation->arguments, option);
    for (size_t i = 0; values && i < values->len; i++) {
        const char *value = values->pdata[i];
        if (!pm_event_rules_add(rules, kind, value, error))
            return false;
        if (*value == '@')
            g_ptr_array_add(invocation->read_files, g_strdup(value + 1));
    }
    return true;
}

static bool read_ranges(const PmArguments *arguments, const char *name, GArray **ranges, GError **error)
{
    const char *text = pm_option_text(arguments, name);
    if (!text || (*ranges = pm_ranges_parse(text, error)))
        return true;
    g_prefix_error(error, "--%s: ", name);
    return false;
}

static bool read_selection(PmSelection *selection, const PmArguments *arguments, GError **error)
{
    int value = PM_EXCLUSIVE, level = PM_LEVEL_FLAT, mean_time = false, side = PM_SIDE_HOST;
    if (!pm_option_choice(arguments, "value", PM_VALUE_NAMES, &value, error) ||
        !pm_option_choice(arguments, "level", PM_LEVEL_NAMES, &level, error) ||
        !pm_option_choice(arguments, "stat", "max|mean", &mean_time, error) ||
        !pm_option_choice(arguments, "side", "host|device", &side, error) ||
        !pm_option_whole(arguments, "top", 1, G_MAXINT, &selection->top, error) ||
        !pm_option_number(arguments, "min-percent", 0, 100, &selection->min_percent, error) ||
        !read_ranges(arguments, "ranks", &selection->ranks, error) ||
        !read_ranges(arguments, "threads", &selection->threads, error))
        return false;
    if (value == PM_INCLUSIVE && !pm_level_has_inclusive((PmLevel)level))
        return pm_fail_usage(
            error, "a %s has no inclusive value, as its routines call one another; leave out --value",
            level == PM_LEVEL_GROUP ? "group" : "category");
    if (level == PM_LEVEL_SAMPLE && pm_option_given(arguments, "region"))
        return pm_fail_usage(error,
                             "--region goes by the call paths of timers; leave out it or --level sample");
    if (pm_option_given(arguments, "all-threads") && pm_option_given(arguments, "side"))
        return pm_fail_usage(error, "--all-threads counts both sides; leave out it or --side");
    selection->value = (PmField)value;
    selection->level = (PmLevel)level;
    selection->mean_time = mean_time;
    selection->side = pm_option_given(arguments, "all-threads") ? PM_SIDE_ALL : (PmSide)side;
    selection->metric = pm_option_text(arguments, "metric");
    add_patterns(selection->events, arguments, "--events");
    add_patterns(selection->excluded, arguments, "--exclude");
    add_patterns(selection->groups, arguments, "--group");
    if (pm_option_given(arguments, "region"))
        selection->region = pm_pattern_new("--region", pm_option_text(arguments, "region"));
    return true;
}

/* Either end may be left out, and may have a unit. */
static bool read_window(const char *text, PmTimeRequest *time, GError **error)
{
    if (!text)
        return true;
    g_auto(GStrv) ends = g_strsplit(text, ",", 0);
    *time = (PmTimeRequest){.has_window = true, .to = INFINITY};
    bool ok = g_strv_length(ends) == 2;
    for (size_t i = 0; ok && i < 2; i++)
        ok = !*g_strstrip(ends[i]) ||
             pm_cell_seconds(ends[i], '.', 1, i ? &time->to : &time->from) == PM_CELL_NUMBER;
    return (ok && time->from >= 0 && time->from < time->to) ||
           pm_fail_usage(
               error,
               "--between: '%s' is not a start and a later end; write seconds as in 0.5,2 or 10ms,25ms",
               text);
}

static bool read_input_options(PmInvocation *invocation, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    const GPtrArray *conditions = pm_option_all(arguments, "where");
    for (size_t i = 0; conditions && i < conditions->len; i++) {
        PmCondition *condition = pm_condition_parse(conditions->pdata[i], error);
        if (!condition)
            return false;
        g_ptr_array_add(invocation->conditions, condition);
    }
    const char *format = pm_option_text(arguments, "from");
    if (pm_option_given(arguments, "extract")) {
        if (format && g_ascii_strcasecmp(format, pm_loader_output.name) != 0)
            return pm_fail_usage(error, "--extract reads a program's output; leave out --from");
        format = pm_loader_output.name;
    }
    int mark = -1, unit = -1;
    if (!pm_log_add_descriptions(pm_option_all(arguments, "format-file"), error) ||
        (format && !(invocation->forced = pm_loader_named(format, error))) ||
        !read_window(pm_option_text(arguments, "between"), &invocation->time, error) ||
        !pm_option_choice(arguments, "decimal-mark", "point|comma", &mark, error) ||
        !pm_option_choice(arguments, "time-unit", "s|ms|us|ns", &unit, error))
        return false;
    if (format)
        pm_log_use_only(format);
    if (unit >= 0)
        invocation->time_unit = (const double[]){1, 1e-3, 1e-6, 1e-9}[unit];
    if (mark >= 0)
        invocation->decimal_mark = ".,"[mark];
    return arguments->inputs->len || pm_fail_usage(error, "%s needs an input; see 'perfmine %s --help'",
                                                   invocation->command->name, invocation->command->name);
}

PmInvocation *pm_invocation_new(const PmCommand *command, const PmArguments *arguments, GError **error)
{
    g_autoptr(PmInvocation) invocation = g_new(PmInvocation, 1);
    *invocation =
        (PmInvocation){.command = command,
                       .arguments = arguments,
                       .selection = pm_selection_new(),
                       .conditions = g_ptr_array_new_with_free_func((GDestroyNotify)pm_condition_free),
                       .roles = pm_metadata_new(),
                       .read_files = g_ptr_array_new_with_free_func(g_free),
                       .tables = pm_tables_new()};
    size_t workers = 0, seed = 1;
    if (!pm_option_whole(arguments, "jobs", 1, MOST_WORKERS, &workers, error) ||
        !pm_option_whole(arguments, "seed", 0, G_MAXUINT32, &seed, error) ||
        !read_selection(invocation->selection, arguments, error) ||
        !read_rules(invocation, "rename", PM_RULE_RENAME, invocation->selection->renames, error) ||
        !read_rules(invocation, "category", PM_RULE_CATEGORY, invocation->selection->categories, error) ||
        (command->tables && !(invocation->destination = pm_destination_new(command, arguments, error))) ||
        !read_input_options(invocation, error))
        return NULL;
    invocation->seed = seed;
    if (workers)
        pm_set_workers((int)workers);
    return g_steal_pointer(&invocation);
}

void pm_invocation_free(PmInvocation *invocation)
{
    pm_selection_free(invocation->selection);
    g_clear_pointer(&invocation->destination, pm_destination_free);
    g_ptr_array_unref(invocation->conditions);
    g_array_unref(invocation->roles);
    g_ptr_array_unref(invocation->read_files);
    g_ptr_array_unref(invocation->tables);
    g_free(invocation->extra_text);
    g_free(invocation);
}

/* The keys by which the user chooses or parts runs, as "a|b". Interned. */
static const char *named_keys(const PmArguments *arguments)
{
    static const char *const options[] = {"where", "before", "after", "series", "role", "pool"};
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t k = 0; k < G_N_ELEMENTS(options); k++) {
        const GPtrArray *texts = pm_option_all(arguments, options[k]);
        for (size_t i = 0; texts && i < texts->len; i++) {
            g_autofree char *key = g_strndup(texts->pdata[i], strcspn(texts->pdata[i], "=!<>~"));
            g_string_append_printf(keys, "%s%s", keys->len ? "|" : "", g_strstrip(key));
        }
    }
    return keys->len ? pm_intern(keys->str) : NULL;
}

PmRequest pm_invocation_request(const PmInvocation *invocation, PmFields by_thread, PmFields summed)
{
    PmRequest request = pm_selection_request(invocation->selection, by_thread, summed);
    request.skip_damaged = pm_option_given(invocation->arguments, "skip-damaged");
    request.series_keys = pm_option_all(invocation->arguments, "series");
    request.one_run = pm_option_given(invocation->arguments, "one-run");
    request.count_column = pm_option_text(invocation->arguments, "by");
    request.table = pm_option_text(invocation->arguments, "table");
    request.extractions = pm_option_all(invocation->arguments, "extract");
    request.named_keys = named_keys(invocation->arguments);
    request.keeps_failed = invocation->keeps_failed;
    request.decimal_mark = invocation->decimal_mark;
    request.time = invocation->time;
    request.time_unit = invocation->time_unit;
    return request;
}

GPtrArray *pm_invocation_discover(PmInvocation *invocation, const GPtrArray *inputs, GError **error)
{
    pm_progress_stage("looking for trials");
    bool one_run = pm_option_given(invocation->arguments, "one-run");
    g_autoptr(GPtrArray) locations = pm_discover(inputs, invocation->forced, one_run, pm_store_list, error);
    pm_row_range_stop_asking();
    if (!pm_processes_agree(locations != NULL, error) || !locations)
        return NULL;
    if (!locations->len && !invocation->may_find_nothing) {
        pm_fail(error, "%s: holds no trials; add some with 'perfmine import'", (char *)inputs->pdata[0]);
        return NULL;
    }
    for (size_t i = 0; i < locations->len; i++) {
        const PmTrialLocation *location = locations->pdata[i];
        g_ptr_array_add(invocation->read_files,
                        g_strdup(location->listed ? location->listed->file : location->path));
        for (size_t k = 0; location->rank_files && k < location->rank_files->len; k++)
            g_ptr_array_add(invocation->read_files,
                            g_strdup(g_array_index(location->rank_files, PmRankFile, k).path));
    }
    for (size_t i = 0; i < inputs->len; i++) /* an empty store has no place */
        g_ptr_array_add(invocation->read_files, g_strdup(inputs->pdata[i]));
    return g_steal_pointer(&locations);
}

bool pm_invocation_visit(PmInvocation *invocation, const PmRequest *request, PmVisitor visit, void *data,
                         GError **error)
{
    PmTrial *preloaded = invocation->preloaded.trial;
    if (preloaded)
        return visit(&preloaded, data, error) && pm_selection_check_patterns(invocation->selection, error);
    g_autoptr(GPtrArray) locations = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    return locations &&
           pm_trial_reader_visit(&(PmTrialReader){locations, request, invocation->conditions}, visit, data,
                                 error) &&
           pm_selection_check_patterns(invocation->selection, error);
}

bool pm_invocation_visit_path(PmInvocation *invocation, const char *path, const PmRequest *request,
                              PmVisitor visit, void *data, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (void *)path);
    g_autoptr(GPtrArray) locations = pm_invocation_discover(invocation, inputs, error);
    return locations && pm_trial_reader_visit(&(PmTrialReader){locations, request, NULL}, visit, data, error);
}

void pm_add_option_words(GPtrArray *words, const char *name, const char *value)
{
    bool is_joined = value && g_str_has_prefix(value, "--"); /* or it could be taken for an option */
    g_ptr_array_add(words, g_strconcat("--", name, is_joined ? "=" : NULL, value, NULL));
    if (value && !is_joined)
        g_ptr_array_add(words, g_strdup(value));
}

static bool passes_on(const PmOptionGroup *group, const PmOption *option, const char *withheld)
{
    bool shapes_output = group == &pm_plot_options ||
                         (group == &pm_output_options && strcmp(option->name, "decimal-comma") != 0);
    return !shapes_output && pm_word_index(option->name, "jobs|quiet") < 0 &&
           pm_word_index(option->name, withheld) < 0;
}

void pm_invocation_pass_on(const PmInvocation *invocation, const PmCommand *command, const char *withheld,
                           GPtrArray *words)
{
    PmOptionGroup own;
    const PmOptionGroup *groups[PM_MOST_OPTION_GROUPS];
    pm_command_options(command, &own, groups);
    for (const PmOptionGroup *const *group = groups; *group; group++) {
        for (const PmOption *option = (*group)->options; option->name; option++) {
            const GPtrArray *values = pm_option_all(invocation->arguments, option->name);
            for (size_t i = 0; values && passes_on(*group, option, withheld) && i < values->len; i++)
                pm_add_option_words(words, option->name, values->pdata[i]);
            /* A diagnosis may have chosen the metric. */
            if (!values && strcmp(option->name, "metric") == 0 && invocation->selection->metric &&
                passes_on(*group, option, withheld))
                pm_add_option_words(words, option->name, invocation->selection->metric);
        }
    }
}

bool pm_invocation_shows(const PmInvocation *invocation, const char *table)
{
    if (invocation->preloaded.tables)
        return pm_word_index(table, invocation->preloaded.tables) >= 0;
    return strcmp(invocation->destination->shown->name, table) == 0;
}

bool pm_invocation_wants(const PmInvocation *invocation, const char *table)
{
    return invocation->destination->directory || invocation->destination->is_workbook ||
           pm_invocation_shows(invocation, table);
}

bool pm_invocation_wants_plot(const PmInvocation *invocation, const char *table)
{
    return invocation->destination->directory ||
           (invocation->destination->plot && pm_invocation_shows(invocation, table));
}

PmTable *pm_invocation_add(PmInvocation *invocation, PmTable *table)
{
    g_ptr_array_add(invocation->tables, table);
    return table;
}
