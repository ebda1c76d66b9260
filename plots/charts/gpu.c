/* Lying bars for the tables of gpu. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "plots/charts/plots.h"
#include "plots/gnuplot/labels.h"
#include "plots/gnuplot/rows.h"
#include "plots/gnuplot/thinning.h"

enum {
    MOST_GPUS = 32,
    MOST_ROWS = 20,
    NAME_WIDTH = 48,
    TRIAL_WIDTH = 20,
};

static bool has_several_trials(const PmTable *table)
{
    return strcmp(pm_table_text_at(table, 0, "trial"),
                  pm_table_text_at(table, pm_table_height(table) - 1, "trial")) != 0;
}

static const char *trial_prefix(PmScript *script, const PmTable *table, size_t row)
{
    return has_several_trials(table)
               ? pm_script_text(script, "%s: ",
                                pm_script_brief(script, pm_table_text_at(table, row, "trial"), TRIAL_WIDTH))
               : "";
}

/* The parts of a span, which do not overlap. Without a span they are the plain sums. */
static PmTable *split_spans(const PmTable *ranks)
{
    PmTable *parts = pm_table_new("parts");
    pm_table_columns(parts, PM_NUMBER, "compute,both,communication,copies,idle");
    for (size_t row = 0; row < pm_table_height(ranks); row++) {
        double compute = pm_table_number_at(ranks, row, "compute"),
               idle = pm_table_number_at(ranks, row, "idle"),
               communication = pm_table_number_at(ranks, row, "communication");
        double both = fmax(communication * pm_table_number_at(ranks, row, "overlap"), 0);
        double copies = isnan(idle)
                            ? pm_table_number_at(ranks, row, "memory")
                            : pm_table_number_at(ranks, row, "span") - idle - compute - communication + both;
        pm_table_put(parts, compute - both, both, communication - both, copies > 1e-9 * compute ? copies : 0,
                     fmax(idle, 0));
    }
    return parts;
}

static bool shares_rank(const PmTable *ranks)
{
    for (size_t row = 1; row < pm_table_height(ranks); row++)
        if (pm_table_number_at(ranks, row, "rank") == pm_table_number_at(ranks, row - 1, "rank") &&
            strcmp(pm_table_text_at(ranks, row, "trial"), pm_table_text_at(ranks, row - 1, "trial")) == 0)
            return true;
    return false;
}

void pm_plot_gpu_ranks(PmScript *script, const PmTable *ranks)
{
    static const char *const titles[] = {"compute", "compute and communication", "communication", "copies",
                                         "idle"};
    const char *const colours[] = {pm_colour(PM_BLUE), pm_colour(PM_GREEN), pm_colour(PM_ORANGE),
                                   pm_colour(PM_RED), PM_LIGHT_GREY};
    g_autoptr(PmTable) parts = split_spans(ranks);
    size_t bars = MIN(pm_table_height(ranks), MOST_GPUS);
    bool unusual[MOST_GPUS], is_there[G_N_ELEMENTS(titles)] = {0}, names_devices = shares_rank(ranks);
    g_autofree size_t *rows = pm_thin_rows(parts, 0, G_N_ELEMENTS(titles), bars, unusual);
    double ends[MOST_GPUS] = {0}, longest = 0;
    for (size_t part = 0; part < G_N_ELEMENTS(titles); part++) {
        pm_script_begin_data(script, "part", part);
        for (size_t bar = 0; bar < bars; bar++) {
            double time = pm_table_cell(parts, rows[bar], part).number;
            pm_put_bar(script, (double)bar, 1, ends[bar], ends[bar] + time);
            longest = fmax(longest, ends[bar] += time);
            is_there[part] |= time > 0;
        }
        pm_script_end_data(script);
    }
    for (size_t bar = 0; bar < bars; bar++)
        pm_script_tic(script, (double)bar, "%srank %.0f%s", trial_prefix(script, ranks, rows[bar]),
                      pm_table_number_at(ranks, rows[bar], "rank"),
                      names_devices ? pm_script_text(script, ", GPU %.0f",
                                                     pm_table_number_at(ranks, rows[bar], "device"))
                                    : "");
    pm_rows_set_up(script, 1);
    if (bars < pm_table_height(ranks))
        pm_script_set(script, "title", "%zu of %zu GPUs, with the most unusual", bars,
                      pm_table_height(ranks));
    pm_rows_values(script, longest, "time (s)");
    for (size_t part = 0; part < G_N_ELEMENTS(titles); part++)
        if (is_there[part] || !part)
            pm_script_layer(script, "$part%zu " PM_BARS " %s title '%s'", part, colours[part], titles[part]);
}

typedef struct {
    const char *name, *things;
    bool is_event;
    const char *kind;   /* the column that gives the colour; may be NULL */
    const char *kinds;  /* its values as "a|b", in the order of the colours */
    const char *remark; /* a column of numbers to write beside the bars */
    const char *unit;   /* of that */
    const char *quantity;
} Ranking;

/* The longest rows, in the order of the table. */
static PmTable *longest_rows(const PmTable *table)
{
    g_autoptr(PmTable) order = pm_table_new("order");
    pm_table_columns(order, PM_NUMBER, "time,earliness");
    for (size_t row = 0; row < pm_table_height(table); row++)
        pm_table_put(order, pm_table_number_at(table, row, "time"), -(double)row);
    pm_table_keep_largest(order, "time", MOST_ROWS);
    pm_table_keep_largest(order, "earliness", MOST_ROWS);
    PmTable *shown = pm_table_slice(table, table->name, 0, 0);
    for (size_t i = 0; i < pm_table_height(order); i++)
        pm_table_copy_row(shown, table, (size_t)-pm_table_number_at(order, i, "earliness"));
    return shown;
}

static void label_rows(PmScript *script, const PmTable *shown, const Ranking *ranking)
{
    size_t width = script->for_terminal ? PM_NAME_WIDTH : NAME_WIDTH;
    g_auto(GStrv) names = ranking->is_event ? pm_short_cells(shown, ranking->name, width) : NULL;
    for (size_t row = 0; row < pm_table_height(shown); row++) {
        pm_script_tic(script, (double)row, "%s%s", trial_prefix(script, shown, row),
                      names ? names[row]
                            : pm_script_brief(script, pm_table_text_at(shown, row, ranking->name), width));
        double remark = pm_table_number_at(shown, row, ranking->remark);
        if (isfinite(remark))
            pm_script_line(script, "set label '%.*f%s' at %.10e, %zu left offset 1,0 front",
                           remark < 1 ? 2 : remark < 10, remark, ranking->unit,
                           pm_table_number_at(shown, row, "time"), row);
    }
}

static void plot_ranking(PmScript *script, const PmTable *table, const Ranking *ranking)
{
    g_autoptr(PmTable) shown = longest_rows(table);
    g_auto(GStrv) kinds = g_strsplit(ranking->kind ? ranking->kinds : "all", "|", 0);
    unsigned present = 0;
    double longest = 0;
    for (size_t k = 0; kinds[k]; k++) {
        pm_script_begin_data(script, "bars", k);
        for (size_t row = 0; row < pm_table_height(shown); row++) {
            if (ranking->kind && strcmp(pm_table_text_at(shown, row, ranking->kind), kinds[k]) != 0)
                continue;
            pm_put_bar(script, (double)row, 1, 0, pm_table_number_at(shown, row, "time"));
            longest = fmax(longest, pm_table_number_at(shown, row, "time"));
            present |= 1U << k;
        }
        pm_script_end_data(script);
    }
    label_rows(script, shown, ranking);
    pm_rows_set_up(script, 1);
    if (pm_table_height(shown) < pm_table_height(table))
        pm_script_set(script, "title", "the %zu longest of %zu %s", pm_table_height(shown),
                      pm_table_height(table), ranking->things);
    pm_rows_values(script, (pm_script_is_narrow(script) ? 2 : 1.25) * longest, ranking->quantity);
    for (size_t k = 0; kinds[k]; k++)
        if (present & 1U << k)
            pm_script_layer(script, "$bars%zu " PM_BARS " %s %s", k, pm_colour(k),
                            ranking->kind ? pm_script_legend(script, kinds[k]) : "notitle");
}

void pm_plot_gpu_kernels(PmScript *script, const PmTable *kernels)
{
    plot_ranking(script, kernels,
                 &(Ranking){"kernel", "kernels", true, "kind", "compute|communication", "percent", "%",
                            "time on the mean GPU (s)"});
}

void pm_plot_gpu_copies(PmScript *script, const PmTable *copies)
{
    plot_ranking(script, copies,
                 &(Ranking){"copy", "kinds of copy", .remark = "gb_s", " GB/s", "time on the mean GPU (s)"});
}

void pm_plot_gpu_idle(PmScript *script, const PmTable *idle)
{
    plot_ranking(script, idle,
                 &(Ranking){"cause", "causes", .remark = "percent", "%", "idle time of the mean GPU (s)"});
}

void pm_plot_gpu_host(PmScript *script, const PmTable *host)
{
    plot_ranking(script, host,
                 &(Ranking){"routine", "routines", true, "cause", "busy host|slow launches|synchronisation",
                            "percent", "%", "idle time of the mean GPU (s)"});
}
