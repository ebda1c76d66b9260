#include "stats/study/key_kinds.h"

#include <string.h>

#include "core/base/text.h"

/* These differ between any two runs. */
#define OCCASION_KEYS \
    "trial|run|try|repeat|rep|repetition|JobIDRaw|Submit|Start|End|Eligible|CPUs Allowed|Memories Allowed"

#define CIRCUMSTANCE_KEYS \
    "cores|pid|tid|JobID|launchdate|launchday|CWD|username|Node Name|MPI Processor Name|NodeList|CPU MHz|" \
    "Memory Size|Free Memory|CPUs Allowed List|Memories Allowed List|File Type Index|File Type Name|epoch|" \
    "seed|iteration|Priority|ExitCode"

bool pm_key_is_incidental(const char *key)
{
    /* Our own count is a setting; a table's column "Cores" only repeats it. */
    return strcmp(key, "cores") != 0 &&
           (pm_word_index(key, OCCASION_KEYS "|" CIRCUMSTANCE_KEYS) >= 0 || pm_key_is_label(key));
}

bool pm_key_is_noise(const char *key)
{
    return pm_word_index(key, OCCASION_KEYS "|Local Time|UTC Time") >= 0 ||
           pm_has_word(key, "pid|ppid|tid|timestamp|date|launchdate|jobid|uuid");
}

bool pm_key_is_label(const char *key)
{
    return pm_word_index(key, "id|index|host|Hostname|folder") >= 0;
}

bool pm_key_hints(const char *key, PmKeyHint hint)
{
    static const char *const words[] = {
        [PM_HINT_RESULT] = ("time|timestamp|date|elapsed|duration|mean|avg|median|stddev|std|min|max|user|"
                            "system|speedup|efficiency|scaling|throughput|cost|residual|error|s|sec|seconds|"
                            "ms|us|memory|rss|cputime|totalcpu|pid|run|repeat"),
        [PM_HINT_SIZE] = ("size|sizes|problem|n|nx|ny|nz|nxg|nyg|nzg|resol|resolution|cells|elements|"
                          "particles|atoms|mesh|dofs|unknowns"),
        [PM_HINT_WORK] = "iter|iters|iterations|steps|timesteps",
    };
    return pm_has_word(key, words[hint]);
}

bool pm_key_names_problem_size(const char *key)
{
    return pm_key_hints(key, PM_HINT_SIZE) &&
           !pm_has_word(key, "cache|memory|world|comm|mpi|procs|threads|ranks|cores|nodes|tasks");
}

bool pm_key_names_result(const char *key)
{
    return pm_key_hints(key, PM_HINT_RESULT) && !pm_key_names_problem_size(key) &&
           !pm_key_hints(key, PM_HINT_WORK);
}
