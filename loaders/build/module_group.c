#include "loaders/build/module_group.h"

#include <string.h>

#include "core/base/text.h"

const char *pm_module_group(const char *path)
{
    static const char *const mpi[] = {"libmpi.",  "libmpi_",     "libmpich",    "libmpifort", "libmpicxx",
                                      "mca_btl_", "libopen-pal", "libopen-rte", "mca_pml_",   "mca_coll_"};
    const char *slash = strrchr(path, '/');
    g_autofree char *name = g_strdup(slash ? slash + 1 : path);
    for (size_t i = 0; i < G_N_ELEMENTS(mpi); i++)
        if (g_str_has_prefix(name, mpi[i]))
            return pm_intern("MPI");
    char *suffix = g_strrstr(name, ".so");
    if (suffix && (!suffix[3] || suffix[3] == '.'))
        *suffix = '\0';
    return pm_intern(g_strdelimit(name, "|", '_'));
}
