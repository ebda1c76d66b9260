#include "core/trial/thread_signs.h"

#include <glib.h>

#include "core/base/regex.h"

/* A routine, after TAU's marks and a C type, and before its arguments, place or library. */
#define ROUTINE(names) \
    "^(\\[(PTHREAD|SAMPLE)\\] )?((void|int) ?\\*? ?)?(__GI_|__libc_)?_*(" names ")($|[ (@])"
#define LIBRARY(names) "(^|[/[ ])(" names ")[-_.\\w]*\\.so"
#define LOOPS \
    ROUTINE("progress_engine|opal_progress_thread_engine|ucs_async_thread_func|ips_ptl_pollintr|" \
            "ncclProxy(Progress|Service\\w*)")

/* The first pattern that matches decides. Any other name is work, so that a thread in doubt stays a core. */
static const struct {
    const char *pattern;
    unsigned signs;
} rules[] = {
    {ROUTINE("P?MPI_\\w+"), PM_SIGN_WORK},
    /* An OpenMP worker runs the program's loops, whether or not they are timed. */
    {ROUTINE("gomp_thread_start|kmp_launch_\\w+") "|" LIBRARY("lib[gi]?omp"), PM_SIGN_WORK},
    {LOOPS, PM_SIGN_SERVICE},
    {ROUTINE("(opal|orte|ompi|pmix|mca|uc[mpst]|psm[23]|ofi|ibv|MPID\\w*|MPIR)_\\w+|event_base_loop|"
             "e?poll_dispatch"),
     PM_SIGN_SERVICE},
    {LIBRARY(
         "lib(mpi|open-pal|open-rte|pmix?|event|uc[mpst]|fabric|ibverbs|psm|cuda|cupti|hsa-runtime)|mca_"),
     PM_SIGN_SERVICE},
    {"^\\[PTHREAD\\] [\\w:]*(?i:progress|async_?(thread|event)|listen|watchdog|heartbeat)", PM_SIGN_SERVICE},
    /* The roots that profilers and runtimes give to a thread. */
    {"^(\\.TAU application|\\.application|(application|main) thread|OpenMP_(Thread_Type|IDLE).*)$", 0},
    {"^\\[PTHREAD\\] *($|_*UNKNOWN|UNRESOLVED|addr=|0x)", 0},
    {ROUTINE("taupreload_main|start_thread|clone3?"), 0},
    /* What any thread asks of the system. */
    {ROUTINE(
         "(read|write)v?|(send|recv)(to|from|msg)?|socket|accept4?|connect|open|close|ioctl|fcntl|"
         "p?poll|p?select|epoll_\\w+|sched_yield|(clock_nano|nano|u)?sleep|futex\\w*|syscall|sem_\\w*wait|"
         "pthread_(create|cond_\\w+|mutex_\\w+)|(en|dis)able_asynccancel|malloc|calloc|realloc|free"),
     0},
    {"UNRESOLVED .*/(libc|libpthread)[-.]|\\[(vmlinux|kernel\\.kallsyms)\\]$|_\\[k\\]$", 0},
};

bool pm_is_runtime_loop(const char *name)
{
    return pm_text_matches(LOOPS, name);
}

unsigned pm_signs_of_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (pm_text_matches(rules[i].pattern, name))
            return PM_SIGN_RAN | rules[i].signs;
    return PM_SIGN_RAN | PM_SIGN_WORK;
}
