#include <string.h>

#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "stats/counters/tables.h"

typedef struct {
    const char *table;
    const char *size;    /* the column that --top goes by; NULL for the one that is plotted */
    const char *content; /* what a trial may lack */
    const char *advice;
    const char *setting; /* if the metadata has it on, an empty table is a true answer; may be NULL */
} Need;

static const Need needs[] = {
    {"counters", "count", "counters",
     "TAU's profiles have them, with settings such as TAU_TRACK_MESSAGE=1, TAU_COMM_MATRIX=1 or "
     "TAU_TRACK_HEAP=1",
     NULL},
    {"contexts", "count", "counters by call path",
     "TAU records them with TAU_CALLPATH=1 and TAU_COMM_MATRIX=1, with TAU_TRACK_HEAP=1, or under 'tau_exec "
     "-io'",
     NULL},
    {"messages", NULL, "messages from rank to rank",
     "only TAU's profiles give them, if recorded with TAU_COMM_MATRIX=1", "TAU_COMM_MATRIX"},
    {"io", "bytes", "I/O counters", "record them under 'tau_exec -io', or with TAU_TRACK_IO_PARAMS=1", NULL},
    {"memory", NULL, "memory counters", "record them with TAU_TRACK_HEAP=1 or TAU_TRACK_MEMORY_FOOTPRINT=1",
     NULL},
    {"leaks", "bytes", "leaks", "record them with TAU_TRACK_MEMORY_LEAKS=1 under 'tau_exec -memory'",
     "TAU_TRACK_MEMORY_LEAKS"},
};

static PmTable *make_table(const char *name, const PmCounterSums *sums, const GPtrArray *patterns,
                           const char *weight)
{
    if (strcmp(name, "counters") == 0)
        return pm_counters_table(sums, patterns);
    if (strcmp(name, "contexts") == 0)
        return pm_contexts_table(sums, patterns);
    if (strcmp(name, "messages") == 0)
        return pm_messages_table(sums, weight);
    if (strcmp(name, "io") == 0)
        return pm_io_table(sums);
    return strcmp(name, "memory") == 0 ? pm_memory_table(sums) : pm_leaks_table(sums);
}

/* TAU looks for leaks only among the allocations it has seen. */
static bool was_recorded(const Need *need, const PmCounterSums *sums)
{
    const char *value = need->setting ? pm_metadata_get(sums->trial->metadata, need->setting) : NULL;
    if (g_strcmp0(value, "on") != 0)
        return false;
    bool seen = strcmp(need->table, "leaks") != 0;
    for (size_t i = 0; !seen && i < sums->list->len; i++)
        seen = g_str_has_prefix(((const PmCounterSum *)sums->list->pdata[i])->name, "Heap Allocate");
    return seen;
}

/* The long table becomes the plot data. */
static bool add_matrix(PmInvocation *invocation, PmTable *messages, GError **error)
{
    PmTable *matrix = pm_messages_matrix(messages, error);
    if (matrix)
        pm_invocation_add(invocation, matrix)->plot_data = messages;
    else
        pm_table_free(messages);
    return matrix != NULL;
}

static void plot_messages(PmScript *script, const PmTable *table)
{
    pm_plot_messages(script, table->plot_data ? table->plot_data : table);
}

static bool add_table(PmInvocation *invocation, const Need *need, const PmCounterSums *sums, PmTable *table,
                      GError **error)
{
    const char *origin = sums->trial->origin;
    const char *where =
        invocation->selection->ranks || invocation->selection->threads ? " on the selected threads" : "";
    if (invocation->selection->top)
        pm_table_keep_largest(table, need->size ? need->size : table->value_label,
                              invocation->selection->top);
    if (invocation->destination->wide && strcmp(need->table, "messages") == 0 && pm_table_height(table))
        return add_matrix(invocation, table, error);
    if (pm_table_height(table) || was_recorded(need, sums)) {
        if (!pm_table_height(pm_invocation_add(invocation, table)))
            pm_note("%s: %s was on, and TAU saw no %s%s", origin, need->setting, need->content, where);
        return true;
    }
    pm_table_free(table);
    if (invocation->preloaded.trial)
        return true;
    if (pm_invocation_shows(invocation, need->table))
        return pm_fail(error, "%s: has no %s%s; %s", origin, need->content, where, need->advice);
    pm_note("no table %s, as there are no %s; %s", need->table, need->content, need->advice);
    return true;
}

static bool check_patterns(const GPtrArray *patterns, const PmCounterSums *sums, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; patterns->len && i < sums->list->len; i++) {
        const PmCounterSum *sum = sums->list->pdata[i];
        if (!sum->context)
            g_ptr_array_add(names, (void *)sum->name);
    }
    for (size_t i = 0; sums->list->len && i < patterns->len; i++) {
        PmPattern *pattern = patterns->pdata[i];
        bool matched = false;
        for (size_t s = 0; !matched && s < sums->list->len; s++) {
            const PmCounterSum *sum = sums->list->pdata[s];
            g_autofree char *stem = pm_counter_sum_stem(sum);
            matched = pm_pattern_matches(pattern, stem, stem) || pm_pattern_matches(pattern, sum->name, stem);
        }
        if (!matched) {
            g_autofree char *hint = pm_suggest(pattern->text, names);
            return pm_fail(error, "--counter '%s' matches no counter's whole name; %s", pattern->text, hint);
        }
    }
    return true;
}

static PmTrial *load_counters(PmInvocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) places = pm_invocation_discover(invocation, invocation->arguments->inputs, error);
    if (!places)
        return NULL;
    PmRequest request = pm_invocation_request(invocation, 0, 0);
    request.thread_extras = true;
    request.by_thread = request.summed = 0;
    g_autoptr(PmTrial) trial =
        pm_trial_reader_only_trial(&(PmTrialReader){places, &request, invocation->conditions}, error);
    if (!trial || !pm_trial_check_threads(trial, error) ||
        !pm_selection_check_patterns(invocation->selection, error))
        return NULL;
    return g_steal_pointer(&trial);
}

static bool counters_run(PmInvocation *invocation, GError **error)
{
    int by_messages = false;
    const GPtrArray *texts = pm_option_all(invocation->arguments, "counter");
    if (!pm_option_choice(invocation->arguments, "weight", "bytes|messages", &by_messages, error))
        return false;
    if (pm_option_given(invocation->arguments, "weight") && !pm_invocation_wants(invocation, "messages"))
        return pm_fail_usage(error, "--weight is for the communication matrix; add --show messages");
    if (texts && !pm_invocation_wants(invocation, "counters") && !pm_invocation_wants(invocation, "contexts"))
        return pm_fail_usage(error, "--counter is for the tables counters and contexts; leave it out");
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)pm_pattern_free);
    for (size_t i = 0; texts && i < texts->len; i++)
        g_ptr_array_add(patterns, pm_pattern_new("--counter", texts->pdata[i]));

    g_autoptr(PmTrial) loaded = invocation->preloaded.trial ? NULL : load_counters(invocation, error);
    const PmTrial *trial = loaded ? loaded : invocation->preloaded.trial;
    if (!trial)
        return false;
    pm_progress_stage("analysing");
    g_autoptr(PmCounterSums) sums = pm_counter_sums_new(trial);
    if (!check_patterns(patterns, sums, error))
        return false;
    for (const Need *need = needs; need < needs + G_N_ELEMENTS(needs); need++)
        if (pm_invocation_wants(invocation, need->table) &&
            !add_table(invocation, need, sums,
                       make_table(need->table, sums, patterns, by_messages ? "messages" : "bytes"), error))
            return false;
    return true;
}

static const PmOptionGroup selection_options = {
    "Selection",
    (const PmOption[]){
        {"counter", .value = "RE", .repeats = true, .help = "keep counters whose whole name matches"},
        PM_RENAME_OPTION,
        {"top", .value = "N", .help = "keep the N largest rows, by bytes or else by count"},
        PM_THREAD_OPTIONS,
        {0},
    },
};

const PmCommand pm_command_counters = {
    .name = "counters",
    .summary = "show messages, I/O, memory and other counted values",
    .description =
        "Pools TAU's user events over the threads of one run. Rows that repeat others are not counted "
        "twice, and levels and rates get no total.",
    .examples = "  perfmine counters data/memory-io\n"
                "  perfmine counters data/callpath --show messages --plot messages.svg\n"
                "  perfmine counters data/memory-io --show leaks\n",
    .options =
        (const PmOption[]){
            {"weight", .value = "bytes|messages",
             .help = "what the communication matrix has in its plot and under --wide (default: bytes)"},
            {0},
        },
    .groups = (const PmOptionGroup *const[]){&pm_input_options, &selection_options, &pm_output_options,
                                             &pm_plot_options, &pm_general_options, NULL},
    .tables =
        (const PmTableKind[]){
            {"counters", "count, total, mean and range of each counter", pm_plot_counters},
            {"contexts", "the same for each call path", pm_plot_contexts},
            {"messages", "the communication matrix: messages and bytes from rank to rank", plot_messages},
            {"io", "volume and bandwidth by file", pm_plot_io},
            {"memory", "peak heap, resident size and allocations by rank", pm_plot_memory},
            {"leaks", "blocks never freed, by call path", pm_plot_leaks},
            {0},
        },
    .run = counters_run,
};
