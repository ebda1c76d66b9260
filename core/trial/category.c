#include "core/trial/category.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"

static const struct {
    const char *name, *spellings;
    PmActivity activity;
} categories[] = {
    [PM_CATEGORY_COMPUTE] = {"compute", "compute|computation", PM_ACTIVITY_WORK},
    [PM_CATEGORY_MPI] = {"MPI", "MPI", PM_ACTIVITY_MPI},
    [PM_CATEGORY_IO] = {"I/O", "I/O|IO", PM_ACTIVITY_WORK},
    [PM_CATEGORY_SYNCHRONISATION] = {"synchronisation", "synchronisation|synchronization|sync",
                                     PM_ACTIVITY_THREAD_WAIT},
    [PM_CATEGORY_RUNTIME] = {"runtime", "runtime", PM_ACTIVITY_WORK},
    [PM_CATEGORY_DEVICE] = {"device", "device", PM_ACTIVITY_WORK},
    [PM_CATEGORY_GPU_COPY] = {"GPU copy", "GPU copy", PM_ACTIVITY_WORK},
    [PM_CATEGORY_GPU_COLLECTIVE] = {"GPU collective", "GPU collective", PM_ACTIVITY_MPI},
};

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first row holds that has the routine's name or one of its groups. Names are in lower case, and a star
 * stands for any text. */
static const struct {
    PmMeaning meaning;
    const char *const *names, *const *groups;
} rows[] = {
    /* Such a kernel runs until the last rank has joined it. */
    {{PM_CATEGORY_GPU_COLLECTIVE, .activity = PM_ACTIVITY_MPI},
     ANY_OF("ncclkernel*", "nccldevkernel*", "nccl*ringllkernel*", "rccl*kernel*"),
     ANY_OF("gpu collective")},
    {{.category = PM_CATEGORY_GPU_COPY},
     ANY_OF("memory copy * to *", "unified memory copy*", "copyhostto*", "copydeviceto*", "<gpu copy*>",
            "<gpu memset>"),
     ANY_OF("gpu copy")},
    /* A kernel may have any name. */
    {{.category = PM_CATEGORY_COMPUTE}, .groups = ANY_OF("gpu kernel")},
    {{PM_CATEGORY_MPI, PM_ACTIVITY_STARTUP, .in_mpi = true},
     .names = ANY_OF("mpi_init", "mpi_init_*", "pmpi_init", "pmpi_init_*")},
    {{PM_CATEGORY_MPI, PM_ACTIVITY_SHUTDOWN, .in_mpi = true},
     .names =
         ANY_OF("mpi_finalize", "mpi_finalize_*", "pmpi_finalize", "pmpi_finalize_*", "ompi_mpi_finalize")},
    {{PM_CATEGORY_IO, PM_ACTIVITY_WORK, .in_mpi = true}, .names = ANY_OF("mpi_file_*", "pmpi_file_*")},
    /* Throttling takes a timer out of its group, and then only the name tells of "MPI Collective Sync". */
    {{PM_CATEGORY_MPI, PM_ACTIVITY_MPI, .in_mpi = true},
     ANY_OF("mpi_*", "pmpi_*", "mpi", "mpi collective sync"),
     ANY_OF("mpi")},
    {{PM_CATEGORY_SYNCHRONISATION, .activity = PM_ACTIVITY_THREAD_WAIT},
     .groups = ANY_OF("thread wait"),
     .names = ANY_OF("pthread_barrier_wait", "pthread_cond_*wait", "pthread_join", "pthread_*_lock",
                     "pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "sem_wait", "omp_set_lock",
                     "omp_set_nest_lock", "openmp_*barrier*", "openmp_*wait*", "openmp_sync_region*",
                     "openmp_idle*", "!$omp *barrier", "!$omp taskwait", "!$omp critical",
                     "*barrier enter/exit*", "gomp_*barrier*", "gomp_taskwait", "__kmp*barrier*",
                     "__kmp*wait*", "shmem_barrier*", "shmem_*wait*")},
    {{PM_CATEGORY_DEVICE, .activity = PM_ACTIVITY_DEVICE_WAIT},
     .names =
         ANY_OF("cuda*synchronize", "cuctxsynchronize", "custreamsynchronize", "cueventsynchronize",
                "hip*synchronize", "clfinish", "clwaitforevents", "device synchronize", "context synchronize",
                "stream synchronize", "event synchronize", "compute idle*", "hsa_signal_wait*")},
    {{.category = PM_CATEGORY_IO},
     ANY_OF("open", "open64", "close", "sync", "read", "readv", "write", "writev", "fopen", "fopen64",
            "fclose", "fsync", "fread", "fwrite", "pread", "pread64", "preadv", "pwrite", "pwrite64",
            "pwritev", "h5d*", "h5f*", "adios*", "nc_*", "ncmpi_*", "nf_*", "nf90_*", "ext_ncd_*", "pio_*",
            "*_libc_read", "*_libc_write", "*:nc_*", "*:ncmpi_*", "*:nf_*", "*:nf90_*", "*:pio_*"),
     ANY_OF("io", "i/o", "tau_io")},
    {{.category = PM_CATEGORY_RUNTIME, .is_root = true}, .names = ANY_OF(".tau application")},
    /* This root is the main thread's alone, so it holds only untimed code. */
    {{.category = PM_CATEGORY_COMPUTE}, .names = ANY_OF("taupreload_main")},
    {{.category = PM_CATEGORY_RUNTIME},
     ANY_OF("trace buffer flush", "[pthread] __unknown__", "[pthread] unresolved*", "[pthread] addr=*",
            "[pthread] progress_engine", "[pthread] listen_thread", "[pthread] ucs_async_*",
            "[pthread] gomp_*", "[pthread] __kmp*", "pthread_create", "openmp_thread_type*", "gomp_*",
            "__kmp*", "parallel fork/join"),
     ANY_OF("tau_utility", "libgomp", "libomp", "libiomp5", "tracer")},
    {{.category = PM_CATEGORY_DEVICE},
     ANY_OF("cudamalloc*", "cudafree*", "cudahost*", "cudamem*", "cudalaunch*", "cudastream*", "cudaevent*",
            "cudadevice*", "cudaget*", "cudaset*", "cumem*", "culaunch*", "cuctx*", "cumodule*", "hipmalloc*",
            "hipfree*", "hiphost*", "hipmem*", "hiplaunch*", "hipstream*", "hipevent*", "hipdevice*",
            "clenqueue*", "<gpu *>"),
     ANY_OF("cuda", "hip", "hsa", "openacc", "opencl", "*.gpubin")},
};

/* Of the routines of MPI, by what follows "mpi_". */
static const char *const *const calls[] = {
    [PM_CALL_SEND] = ANY_OF("send", "isend", "ssend", "issend", "bsend", "rsend", "sendrecv*"),
    [PM_CALL_RECEIVE] = ANY_OF("recv", "irecv", "probe", "wait*"),
    [PM_CALL_POLL] = ANY_OF("test", "testany", "testall", "testsome", "iprobe"),
    [PM_CALL_ALLREDUCE] = ANY_OF("allreduce"),
    [PM_CALL_BROADCAST] = ANY_OF("bcast"),
    [PM_CALL_BARRIER] = ANY_OF("barrier"),
    [PM_CALL_COLLECTIVE] =
        ANY_OF("allgather*", "alltoall*", "gather*", "scatter*", "reduce*", "scan", "exscan"),
};

/* GPatternSpec would take several times as long, and this runs for every routine of every trial. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each star of a pattern above */
static bool matches(const char *pattern, const char *text)
{
    for (; *pattern != '*'; pattern++, text++)
        if (*pattern != *text || !*text)
            return *pattern == *text;
    if (!*++pattern)
        return true;
    for (; (text = strchr(text, *pattern)); text++)
        if (matches(pattern, text))
            return true;
    return false;
}

static bool matches_any(const char *const *patterns, const char *text)
{
    for (; patterns && *patterns; patterns++)
        if ((**patterns == *text || **patterns == '*') && matches(*patterns, text))
            return true;
    return false;
}

enum {
    LONGEST_KEY = 128
};

static void lower_case(char key[LONGEST_KEY], const char *text, size_t length)
{
    length = MIN(length, LONGEST_KEY - 1);
    for (size_t i = 0; i < length; i++)
        key[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    key[length] = '\0';
}

/* A label says what the time is, whatever routine follows it. A library or a place may follow a name. */
static void routine_key(char key[LONGEST_KEY], const char *name)
{
    PmRoutineSpan span = pm_name_routine_span(name);
    if (span.label_length)
        lower_case(key, span.label, span.label_length);
    else
        lower_case(key, span.name, span.length);
    for (char *at = key + (*key != '\0'); *(at += strcspn(at, "[@")); at++)
        if (*at == '@' || at[-1] == ' ') {
            at[at[-1] == ' ' ? -1 : 0] = '\0';
            break;
        }
}

static PmCall call_of(const char *key)
{
    key += *key == 'p';
    for (PmCall call = 0; strncmp(key, "mpi_", 4) == 0 && call < G_N_ELEMENTS(calls); call++)
        if (matches_any(calls[call], key + 4))
            return call;
    return PM_CALL_OTHER;
}

PmMeaning pm_meaning_of(const char *name, const char *groups)
{
    char key[LONGEST_KEY];
    routine_key(key, name);
    PmCall call = call_of(key);
    size_t first = 0;
    while (first < G_N_ELEMENTS(rows) && !matches_any(rows[first].names, key))
        first++;
    for (size_t length; *groups; groups += length + (groups[length] == '|')) {
        length = strcspn(groups, "|");
        lower_case(key, groups, length);
        for (size_t row = 0; row < first; row++)
            if (matches_any(rows[row].groups, key))
                first = row;
    }
    PmMeaning meaning =
        first < G_N_ELEMENTS(rows) ? rows[first].meaning : pm_meaning_plain(PM_CATEGORY_COMPUTE);
    meaning.call = call;
    return meaning;
}

PmMeaning pm_meaning_plain(PmCategory category)
{
    return (PmMeaning){category, categories[category].activity, .in_mpi = category == PM_CATEGORY_MPI};
}

/* A category of the user's own is only a heading: MPI_Wait under "halo" is still a wait in MPI. */
PmMeaning pm_meaning_given(PmMeaning before, const char *name)
{
    for (PmCategory category = 0; category < G_N_ELEMENTS(categories); category++) {
        if (pm_word_index(name, categories[category].spellings) >= 0) {
            before = category == before.category ? before : pm_meaning_plain(category);
            name = categories[category].name;
            break;
        }
    }
    before.given = pm_intern(name);
    return before;
}

PmMeaning pm_meaning_join(PmMeaning one, PmMeaning other)
{
    one.call = one.call == other.call ? one.call : PM_CALL_OTHER;
    if (one.category == other.category && one.activity == other.activity && one.in_mpi == other.in_mpi)
        return one;
    PmMeaning joined = pm_meaning_plain(one.category == other.category ? one.category
                                        : one.in_mpi && other.in_mpi   ? PM_CATEGORY_MPI
                                                                       : PM_CATEGORY_COMPUTE);
    joined.given = one.given;
    return joined;
}

const char *pm_category_name(PmMeaning meaning)
{
    return meaning.given ? meaning.given : pm_intern(categories[meaning.category].name);
}

bool pm_category_is_named(PmMeaning meaning, const char *name)
{
    const char *own = pm_category_name(meaning);
    return strcmp(own, categories[meaning.category].name) == 0
               ? pm_word_index(name, categories[meaning.category].spellings) >= 0
               : g_ascii_strcasecmp(name, own) == 0;
}
