/* The group of a routine, where a profile tells only the program or library that it is in. */
#pragma once

/* "/lib/libm.so.6" gives "libm", and the libraries of Open MPI and MPICH give "MPI". Interned. */
const char *pm_module_group(const char *path);
