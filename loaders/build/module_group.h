/* Derives an event's group from its program or shared library, for profiles that record no groups. */
#pragma once

/* "/lib/libm.so.6" gives "libm", and the libraries of Open MPI and MPICH give "MPI". Interned. */
const char *pm_module_group(const char *path);
