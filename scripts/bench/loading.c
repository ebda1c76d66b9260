/* Does what `cluster` does before it clusters: from an input to the dense matrix. */
#include <stdio.h>

#include "core/view/dense.h"
#include "core/view/view_build.h"
#include "loaders/discovery/trial_reader.h"
#include "store/catalog.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: loading INPUT\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, argv[1]);
    g_autoptr(PmSelection) selection = pm_selection_new();
    PmRequest request = pm_selection_request(selection, PM_FIELD(PM_EXCLUSIVE), 0);
    g_autoptr(GPtrArray) places = pm_discover(inputs, NULL, false, pm_store_list, &error);
    g_autoptr(PmTrial) trial =
        places ? pm_trial_reader_only_trial(&(PmTrialReader){places, &request, NULL}, &error) : NULL;
    g_autoptr(PmView) view = trial ? pm_view_new(trial, selection, &error) : NULL;
    g_autoptr(PmMatrix) matrix = view ? pm_view_take_matrix(view, &error) : NULL;
    if (!matrix)
        fprintf(stderr, "%s\n", error->message);
    return !matrix;
}
