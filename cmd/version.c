#include <stdio.h>

#include "cmd/help.h"

void pm_print_version(void)
{
    puts("perfmine " PM_VERSION);
#ifdef PM_HAVE_MPI
    puts("MPI: yes");
#else
    puts("MPI: no (only perfmine-mpi has it)");
#endif
#ifdef PM_HAVE_OTF2
    puts("OTF2: yes");
#else
    puts("OTF2: no");
#endif
#ifdef PM_HAVE_XLSX
    puts("xlsx output: yes");
#else
    puts("xlsx output: no");
#endif
}
