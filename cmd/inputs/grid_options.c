#include "cmd/inputs/grid_options.h"

#include "mining/describe/coordinates.h"

static bool parse_sizes(const char *text, size_t *sizes)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "xX", -1);
    size_t axes = g_strv_length(parts), locations = 1;
    for (size_t axis = 0; axis < PM_AXES; axis++) {
        guint64 size = 1;
        if (axis < axes && !g_ascii_string_to_unsigned(parts[axis], 10, 1, G_MAXINT / locations, &size, NULL))
            return false;
        locations *= sizes[axis] = size;
    }
    return axes >= 2 && axes <= PM_AXES;
}

bool pm_read_grid_options(PmInvocation *invocation, PmGridOptions *grid, GError **error)
{
    const PmArguments *arguments = invocation->arguments;
    const char *sizes = pm_option_text(arguments, "grid");
    bool asked = sizes || pm_option_given(arguments, "coords") || pm_option_given(arguments, "grid-event");
    if (asked && !pm_option_given(arguments, "show"))
        invocation->destination->shown = pm_command_table(invocation->command, "topology", NULL);
    *grid = (PmGridOptions){.wanted = asked || pm_invocation_shows(invocation, "topology")};
    if (asked && !pm_invocation_wants(invocation, "topology"))
        return pm_fail_usage(
            error, "--grid, --coords and --grid-event are for the table topology; leave out --show");
    if (sizes && pm_option_given(arguments, "coords"))
        return pm_fail_usage(error, "--grid and --coords both place the threads; give one");
    return !sizes || parse_sizes(sizes, grid->sizes) ||
           pm_fail_usage(error, "--grid takes two or three sizes, such as 8x8 or 4x4x2, not '%s'", sizes);
}

static bool pick_event(const char *text, const PmView *view, size_t *event, GError **error)
{
    g_autoptr(PmPattern) pattern = pm_pattern_new("--grid-event", text);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t e = 0; e < view->n_events; e++)
        g_ptr_array_add(names, (void *)view->events[e].name);
    return pm_pattern_pick(pattern, names, view->trial->origin, event, error);
}

static PmTopology *location_threads(const PmInvocation *invocation, const PmGridOptions *grid,
                                    const PmView *view, GError **error)
{
    const char *coords = pm_option_text(invocation->arguments, "coords");
    if (grid->sizes[0])
        return pm_topology_of_grid(view, grid->sizes, error);
    if (coords)
        return pm_topology_named(view->trial, coords, error);
    PmTopology *recorded = pm_topology_recorded(view->trial);
    return recorded ? recorded : pm_topology_near_square(view);
}

bool pm_invocation_add_topology(PmInvocation *invocation, const PmGridOptions *grid, const PmView *view,
                                const PmMatrix *values, const PmClustering *clustering, GError **error)
{
    const char *pattern = pm_option_text(invocation->arguments, "grid-event");
    size_t event = SIZE_MAX;
    if (pattern && !pick_event(pattern, view, &event, error))
        return false;
    g_autoptr(PmTopology) topology = location_threads(invocation, grid, view, error);
    return topology &&
           pm_invocation_add(invocation, pm_topology_table(topology, view, clustering, values, event));
}
