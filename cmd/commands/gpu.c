#include <math.h>

#include "cmd/cli/invocation.h"
#include "core/base/notes.h"
#include "stats/gpu/tables.h"

#define NO_TIMES "the input does not tell when each kernel ran"
#define GIVE_A_TRACE "give a trace of PyTorch, Nsight Systems or rocprof"

typedef struct {
    const PmInvocation *invocation;
    PmGpuTables tables;
    char *without; /* the first trial that has no GPU */
} Reading;

static bool add_trial(PmTrial **trial, void *data, G_GNUC_UNUSED GError **error)
{
    Reading *reading = data;
    if ((*trial)->gpus)
        pm_gpu_tables_add(&reading->tables, *trial, reading->invocation->selection->top);
    else if (!reading->without)
        reading->without = g_strdup((*trial)->origin);
    return true;
}

static bool read_trials(PmInvocation *invocation, Reading *reading, GError **error)
{
    if (invocation->preloaded.trial)
        return add_trial(&invocation->preloaded.trial, reading, error);
    PmRequest request = pm_invocation_request(invocation, PM_FIELD(PM_EXCLUSIVE) | PM_FIELD(PM_CALLS), 0);
    request.gpus = request.thread_extras = request.statistics_suffice = request.count_optional = true;
    return pm_invocation_visit(invocation, &request, add_trial, reading, error);
}

static bool has_empty_cell(const PmTable *table, const char *column)
{
    for (size_t row = 0; row < pm_table_height(table); row++)
        if (isnan(pm_table_number_at(table, row, column)))
            return true;
    return false;
}

/* Takes the table over. One without rows is an error if it is shown and the input cannot fill it. */
static bool add_table(PmInvocation *invocation, PmTable *table, const char *why_empty, bool is_answer,
                      GError **error)
{
    const char *name = table->name;
    bool is_wanted = pm_invocation_wants(invocation, name), is_empty = !pm_table_height(table);
    if (is_wanted && (!is_empty || is_answer || invocation->preloaded.trial)) {
        if (is_empty && !invocation->preloaded.trial)
            pm_note("%s", why_empty);
        pm_invocation_add(invocation, table);
        return true;
    }
    bool is_refused = is_wanted && pm_invocation_shows(invocation, name);
    if (is_refused)
        pm_fail(error, "there is no table %s, as %s", name, why_empty);
    else if (is_wanted)
        pm_note("no table %s, as %s", name, why_empty);
    pm_table_free(table);
    return !is_refused;
}

static bool gpu_run(PmInvocation *invocation, GError **error)
{
    Reading reading = {invocation, pm_gpu_tables_new(), NULL};
    bool ok = read_trials(invocation, &reading, error);
    g_autofree char *without = reading.without;
    PmGpuTables tables = reading.tables;
    if (ok && !pm_table_height(tables.ranks))
        ok = pm_fail(error,
                     "%s: has no times of single GPUs%s; " GIVE_A_TRACE ", or a profile with GPU streams",
                     without, invocation->selection->ranks ? " on the chosen ranks" : "");
    else if (ok && without)
        pm_note("trials without a GPU are left out, such as %s", without);
    bool lacks_times = ok && has_empty_cell(tables.ranks, "span"),
         has_times = pm_table_height(tables.idle) > 0;
    if (lacks_times && pm_invocation_wants(invocation, "ranks"))
        pm_note("span, idle and overlap are empty where " NO_TIMES
                ", and the other times are then sums over the "
                "streams; " GIVE_A_TRACE);
    if (ok && has_empty_cell(tables.copies, "bytes") && pm_invocation_wants(invocation, "copies"))
        pm_note("the bytes of a copy are empty where the input does not give the size of each%s",
                invocation->time.has_window ? " in that part of the trace" : "");
    const struct {
        PmTable *table;
        const char *why_empty;
        bool is_answer;
    } all[] = {
        {tables.ranks, "", true},
        {tables.kernels, "no kernel was recorded", true},
        {tables.copies, "no copy was recorded on a GPU", true},
        {tables.idle, NO_TIMES "; " GIVE_A_TRACE, false},
        {tables.host, has_times ? "no idle time was traced to the host" : NO_TIMES "; " GIVE_A_TRACE,
         has_times},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        if (ok)
            ok = add_table(invocation, all[i].table, all[i].why_empty, all[i].is_answer, error);
        else
            pm_table_free(all[i].table);
    }
    return ok;
}

static const PmOptionGroup selection_options = {
    "Selection",
    (const PmOption[]){
        {"top", .value = "N", .help = "keep each trial's N largest kernels, copies and routines"},
        {"ranks", .value = "LIST", .help = "keep these ranks, such as 0-15,32"},
        {0},
    },
};

const PmCommand pm_command_gpu = {
    .name = "gpu",
    .summary = "show how busy the GPUs are, with what, and why they idle",
    .description =
        "Splits the time of each GPU into computing, communication, copies and idling, and traces the "
        "idling back to the host. In all tables but ranks, times are those of the mean GPU.",
    .examples = "  perfmine gpu data/gpu --plot gpu.svg\n"
                "  perfmine gpu data/gpu --show kernels --top 5\n"
                "  perfmine gpu data/gpu --show idle\n",
    .groups = (const PmOptionGroup *const[]){&pm_input_options, &selection_options, &pm_output_options,
                                             &pm_plot_options, &pm_general_options, NULL},
    .tables =
        (const PmTableKind[]){
            {"ranks", "each GPU's idle time, computing, communication and copies", pm_plot_gpu_ranks},
            {"kernels", "calls and time of each kernel", pm_plot_gpu_kernels},
            {"copies", "time, volume and bandwidth of each kind of copy", pm_plot_gpu_copies},
            {"idle", "why the GPUs are idle", pm_plot_gpu_idle},
            {"host", "what the host runs while a GPU waits for it", pm_plot_gpu_host},
            {0},
        },
    .run = gpu_run,
};
