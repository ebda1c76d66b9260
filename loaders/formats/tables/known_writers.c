#include "loaders/formats/tables/known_writers.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

#define JOB_IDS "JobID|JobIDRaw|Job ID|Job_ID"
#define JOB_STATES \
    "COMPLETED|CANCELLED|FAILED|TIMEOUT|RUNNING|PENDING|OUT_OF_MEMORY|NODE_FAIL|PREEMPTED|REQUEUED|" \
    "SUSPENDED|DEADLINE|BOOT_FAIL"

static bool is_job_state(const char *cell)
{
    g_autofree char *word = g_strndup(cell, strcspn(cell, " +"));
    return pm_word_index(word, JOB_STATES) >= 0;
}

static bool is_clock_time(const char *cell)
{
    return strchr(cell, ':') && pm_cell_is_numeric(cell);
}

static PmGridColumn *column_starting_with(const PmGrid *grid, bool (*matches)(const char *cell))
{
    for (size_t i = 0; grid->rows->len && i < grid->columns->len; i++)
        if (matches(pm_grid_cell(pm_grid_column(grid, i), 0)))
            return pm_grid_column(grid, i);
    return NULL;
}

static bool is_sacct(const PmGrid *grid, char separator)
{
    if (!grid->has_header)
        return separator == '|' && column_starting_with(grid, is_clock_time);
    return pm_grid_find(grid, "NCPUS|AllocCPUS|NNodes|Elapsed|ElapsedRaw") &&
           (pm_grid_find(grid, JOB_IDS) || (separator == '|' && pm_grid_find(grid, "JobName|State")));
}

static void drop_steps(PmGrid *grid, const PmGridColumn *ids)
{
    const PmGridColumn *names = ids ? NULL : pm_grid_find(grid, "JobName");
    g_autofree bool *keep = g_new(bool, grid->rows->len + 1);
    size_t steps = 0;
    for (size_t row = 0; row < grid->rows->len; row++) {
        keep[row] = !strchr(pm_grid_cell(ids, row), '.') &&
                    pm_word_index(pm_grid_cell(names, row), "batch|extern") < 0;
        steps += !keep[row];
    }
    pm_grid_keep_rows(grid, keep);
    if (steps)
        pm_note("%s: skipped %zu row%s for the steps of jobs", grid->path, steps, pm_plural(steps));
}

/* They stand among the job's resources. Returns their column if all jobs that started have some, and not
 * equally many. */
static PmGridColumn *add_gpus(PmGrid *grid)
{
    const PmGridColumn *resources = pm_grid_find(grid, "AllocTRES|ReqTRES");
    PmGridColumn *gpus = NULL;
    const char *first = NULL;
    bool in_all = true, vary = false;
    for (size_t row = 0; resources && row < grid->rows->len; row++) {
        const char *found = strstr(pm_grid_cell(resources, row), "gres/gpu=");
        in_all &= found || !*pm_grid_cell(resources, row);
        if (!found)
            continue;
        found += strlen("gres/gpu=");
        gpus = gpus ? gpus : pm_grid_add_column(grid, "gpus");
        pm_grid_change(gpus, row, pm_phrase("%.*s", (int)strspn(found, G_CSET_DIGITS), found));
        first = first ? first : pm_grid_cell(gpus, row);
        vary |= pm_grid_cell(gpus, row) != first;
    }
    return in_all && vary ? gpus : NULL;
}

/* sacct has twins of its counts, gives NTasks for steps only, and its other times are limits or sums. */
static bool know_sacct(PmGrid *grid, const PmRequest *request, GError **error)
{
    PmGridColumn *ids = pm_grid_find(grid, JOB_IDS), *states = pm_grid_find(grid, "State");
    if (!grid->has_header) {
        bool names_first = !g_strcmp0(request->count_column, "1") || !g_strcmp0(request->metric, "1");
        ids = !names_first && g_ascii_isdigit(*pm_grid_cell(pm_grid_column(grid, 0), 0))
                  ? pm_grid_column(grid, 0)
                  : NULL;
        states = column_starting_with(grid, is_job_state);
    }
    if (!grid->has_header && ids)
        ids->name = pm_intern("JobID");
    if (!states)
        pm_warn("%s: has no column State, so failed jobs count too; add it to sacct's --format", grid->path);
    if (!ids)
        pm_warn("%s: has no column JobID, so steps may count as jobs; add it, or sacct's -X", grid->path);
    drop_steps(grid, ids);
    PmGridColumn *statuses = states ? pm_grid_add_column(grid, PM_RUN_STATUS) : NULL;
    for (size_t row = 0; statuses && row < grid->rows->len; row++)
        if (g_ascii_strcasecmp(pm_grid_cell(states, row), "COMPLETED") != 0)
            pm_grid_change(statuses, row, pm_phrase("failed: State %s", pm_grid_cell(states, row)));
    PmGridColumn *cores = pm_grid_find(grid, "NCPUS|AllocCPUS"),
                 *count = cores ? cores : pm_grid_find(grid, "NNodes|AllocNodes");
    PmGridColumn *elapsed = pm_grid_find(grid, "Elapsed"),
                 *time = elapsed ? elapsed : pm_grid_find(grid, "ElapsedRaw");
    PmGridColumn *gpus = add_gpus(grid);
    count = gpus ? gpus : count;
    if (count)
        count->hint = PM_HINT_COUNT;
    if (time)
        *time =
            (PmGridColumn){time->name, time->cells, time->mark, PM_HINT_MEASURE, .seconds_a_unit = !elapsed};
    return time || !grid->has_header || request->metric ||
           !pm_grid_find(grid, "CPUTime|CPUTimeRAW|Timelimit|Partition") ||
           pm_fail(error, "%s: has no column Elapsed; add it to sacct's --format", grid->path);
}

/* A command has the parameters filled in, so it is known by its place among those of one setting. */
static void know_hyperfine(PmGrid *grid, const PmGridColumn *commands, PmGridColumn *mean)
{
    g_autoptr(GHashTable) runs_of_setting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) variants = g_ptr_array_new(), parameters = g_ptr_array_new();
    *mean = (PmGridColumn){mean->name, mean->cells, mean->mark, PM_HINT_MEASURE, 1};
    for (size_t i = 0; i < grid->columns->len; i++)
        if (g_str_has_prefix(pm_grid_column(grid, i)->name, "parameter"))
            g_ptr_array_add(parameters, pm_grid_column(grid, i));
    PmGridColumn *column = parameters->len ? pm_grid_add_column(grid, "variant") : NULL;
    for (size_t row = 0; column && row < grid->rows->len; row++) {
        GString *setting = g_string_new(NULL);
        for (size_t i = 0; i < parameters->len; i++)
            g_string_append_printf(setting, "%p,", (const void *)pm_grid_cell(parameters->pdata[i], row));
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(runs_of_setting, setting->str));
        g_hash_table_insert(runs_of_setting, g_string_free(setting, false), GSIZE_TO_POINTER(earlier + 1));
        if (earlier == variants->len)
            g_ptr_array_add(variants, (void *)pm_grid_cell(commands, row));
        pm_grid_change(column, row, variants->pdata[earlier]);
    }
}

bool pm_grid_know_writer(PmGrid *grid, char separator, const PmRequest *request, GError **error)
{
    PmGridColumn *commands = pm_grid_find(grid, "command"), *mean = pm_grid_find(grid, "mean");
    if (commands && mean && pm_grid_find(grid, "system"))
        know_hyperfine(grid, commands, mean);
    return !is_sacct(grid, separator) || know_sacct(grid, request, error);
}
