#include "mining/describe/topology.h"

#include <math.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/view/columns.h"
#include "stats/threads/summary.h"

enum {
    MOST_ASPECT = 4,
    NAME_WIDTH = 48,
};

PmTopology *pm_topology_new(const char *name, size_t threads)
{
    PmTopology *topology = g_new0(PmTopology, 1);
    topology->name = pm_intern(name);
    topology->places = g_malloc_n(threads, sizeof *topology->places);
    for (size_t t = 0; t < threads; t++)
        for (size_t axis = 0; axis < PM_AXES; axis++)
            topology->places[t][axis] = NAN;
    return topology;
}

void pm_topology_free(PmTopology *topology)
{
    g_free(topology->places);
    g_free(topology);
}

typedef enum {
    BY_RANK,
    BY_THREAD, /* of the only rank */
    IN_ORDER,
} Numbering;

static Numbering usual_numbering(const PmView *view)
{
    bool one_rank = view->trial->counts.all_ranks == 1 && !view->selection->ranks;
    return one_rank && pm_trial_is_threaded(view->trial) ? BY_THREAD : BY_RANK;
}

static size_t position_of(const PmTrial *trial, size_t index, Numbering numbering)
{
    const PmThread *thread = pm_trial_thread(trial, index);
    if (numbering == IN_ORDER)
        return index;
    return (size_t)(numbering == BY_RANK ? thread->rank : thread->thread);
}

/* Ranks that --ranks leaves out keep their places, where their number is known. */
static size_t places_needed(const PmView *view, Numbering numbering)
{
    const PmTrial *trial = view->trial;
    size_t needed = position_of(trial, trial->threads->len - 1, numbering) + 1;
    return view->selection->threads || pm_trial_is_threaded(trial) ? needed
                                                                   : MAX(needed, trial->counts.all_ranks);
}

static PmTopology *lay_out(const PmTrial *trial, const size_t *sizes, Numbering numbering)
{
    g_autofree char *name = sizes[2] > 1 ? g_strdup_printf("%zux%zux%zu grid", sizes[0], sizes[1], sizes[2])
                                         : g_strdup_printf("%zux%zu grid", sizes[0], sizes[1]);
    PmTopology *topology = pm_topology_new(name, trial->threads->len);
    for (size_t t = 0; t < trial->threads->len; t++)
        for (size_t axis = 0, rest = position_of(trial, t, numbering); axis < PM_AXES; rest /= sizes[axis++])
            topology->places[t][axis] = (double)(rest % sizes[axis]);
    for (size_t axis = 0; axis < PM_AXES; axis++)
        topology->sizes[axis] = (double)sizes[axis];
    return topology;
}

PmTopology *pm_topology_of_grid(const PmView *view, const size_t sizes[PM_AXES], GError **error)
{
    const PmTrial *trial = view->trial;
    size_t places = sizes[0] * sizes[1] * sizes[2];
    bool fits_threads = places == trial->threads->len && pm_trial_is_threaded(trial) &&
                        !view->selection->ranks && !view->selection->threads;
    Numbering numbering = fits_threads ? IN_ORDER : usual_numbering(view);
    const char *what = numbering == BY_RANK ? "rank" : "thread";
    size_t last = position_of(trial, trial->threads->len - 1, numbering),
           needed = places_needed(view, numbering);
    if (last >= places) {
        pm_fail(error, "%s: --grid has %zu place%s, too few for %ss up to %zu; enlarge it, or leave it out",
                trial->origin, places, pm_plural(places), what, last);
        return NULL;
    }
    if (needed < places && !view->selection->ranks)
        pm_warn("--grid has %zu places for %zu %s%s, so the last stay empty", places, needed, what,
                pm_plural(needed));
    return lay_out(trial, sizes, numbering);
}

PmTopology *pm_topology_near_square(const PmView *view)
{
    Numbering numbering = usual_numbering(view);
    size_t needed = places_needed(view, numbering), width = (size_t)sqrt((double)needed);
    while (needed % width)
        width--;
    if (needed / width > MOST_ASPECT * width)
        width = (size_t)ceil(sqrt((double)needed));
    size_t sizes[PM_AXES] = {width, (needed + width - 1) / width, 1};
    pm_note("no recorded coordinates tell the threads apart, so the %s fill --grid %zux%zu row by row; give "
            "the program's own grid if it is another",
            numbering == BY_RANK ? "ranks" : "threads", sizes[0], sizes[1]);
    return lay_out(view->trial, sizes, numbering);
}

PmTable *pm_topology_table(const PmTopology *topology, const PmView *view, const PmClustering *clustering,
                           const PmMatrix *values, size_t event)
{
    PmTable *table = pm_table_new("topology");
    pm_table_columns(table, PM_NUMBER, "rank,thread,x,y,z,cluster");
    table->count_label = topology->name;
    table->plot_data = pm_table_new("sizes");
    pm_table_columns(table->plot_data, PM_NUMBER, "size");
    pm_table_numbers(table->plot_data, topology->sizes, PM_AXES);
    g_autofree double *of_event = event == SIZE_MAX ? NULL : pm_matrix_whole_column(values, event);
    if (of_event) {
        g_auto(GStrv) names = pm_names_shorten(&view->events[event].name, 1, NAME_WIDTH);
        pm_table_columns(table, PM_NUMBER, "value");
        table->series_label = pm_intern(names[0]);
        table->value_label = pm_quantity_label(view->metric, view->selection->value);
    }
    for (size_t t = 0; t < view->trial->threads->len; t++) {
        pm_table_put_thread(table, view->trial, t);
        pm_table_numbers(table, topology->places[t], PM_AXES);
        pm_table_put(table, pm_cluster_number(clustering, clustering->labels[t]));
        if (of_event)
            pm_table_put(table, of_event[t]);
    }
    return table;
}
