#include "core/vocabulary/key_kinds.h"

#include <string.h>

#include "core/base/memo.h"
#include "core/base/text.h"
#include "core/vocabulary/quantities.h"

/* Words that say "the number of". */
#define COUNT_FILLERS \
    "n|num|no|nb|nr|number|of|total|count|counts|list|mpi|omp|openmp|open|mp|parameter|alloc|used|anzahl"

#define SIZE_WORDS \
    "size|sizes|resol|resolution|cells|ncells|zones|elements|nelem|elems|particles|nparticles|atoms|natoms|" \
    "bodies|dofs|ndofs|unknowns|items|points|npoints|vertices|rows|nnz|length|len|gridsize|problemsize|" \
    "groesse|taille|ntot|ntotal|ngrid|nmesh|ncell|nelems|nelements|ndof|nbodies|natom"
#define SHARE_WORDS SIZE_WORDS "|n|nx|ny|nz|work"
#define PROCESS_GRID "px|py|pz|npx|npy|npz|prow|pcol|nprow|npcol"
#define WORKER_WORDS "core|cpu|thread|rank|task|proc|process|node|gpu|worker|pe"

/* The first row that matches holds. `names` are whole names, in lower-case words parted by blanks. A name
 * also matches if it has one of `words` and none of `unless`. */
static const struct {
    PmKeyKind kind;
    const char *names, *words, *unless;
} KINDS[] = {
    {PM_KEY_CIRCUMSTANCE,
     "cwd|username|user name|cpu mhz|memory size|free memory|cpus allowed|memories allowed|cpus allowed "
     "list|memories allowed list|file type index|file type name|priority|account|nodelist|node "
     "list|hosts|process row|process column|output|outfile|log|comment|comments|note|notes|remarks|accepted",
     "os|recorded", ""},
    {PM_KEY_MOMENT, "submit|start|end|eligible|local time|utc time|job id|job idraw|day|when",
     "pid|ppid|tid|timestamp|date|datetime|launchdate|launchday|jobid|uuid|finish|completion|started|"
     "finished",
     ""},
    {PM_KEY_MOMENT, "start time|end time|starttime|endtime|stop time|submit time", "", ""},
    {PM_KEY_REPEAT,
     "run|try|trial|repeat|rep|repetition|replicate|replica|sample|attempt|round|epoch|iteration|index|idx|"
     "run id|run no|run number|run index|trial id|lauf",
     "seed", ""},
    {PM_KEY_LABEL, "file|folder|section|id|label|dir|directory|path", "", ""},
    {PM_KEY_HOST, "host|hostname|host name|node name|nodename|mpi processor name|runner|runner name|agent",
     "", ""},
    {PM_KEY_STATUS,
     "status|state|outcome|result|success|ok|passed|failed|rc|ret|exit|exit code|exitcode|exit status|return "
     "code|returncode|retcode|error code|timed out|verification|verified|validation|valid|job state|job "
     "status|run status",
     "", ""},
    {PM_KEY_RANK, "rank|mpi rank|rank id|myrank|thread id|task id|proc id|process|pe|worker", "", ""},
    {PM_KEY_PHASE, "phase|event|region|routine|stage|timer|part|component|phase name|timer name", "", ""},
    {PM_KEY_RANKS,
     "mpi|mpi size|world size|mpi world size|comm size|comm sz|jobsize|num mpi|n mpi|nmpi|npe|ntask|nrank",
     "", ""},
    {PM_KEY_THREADS,
     "omp|openmp|open mp|nt|n omp|nomp|num omp|tpr|nth|nthr|nthrds|worker threads|cpu threads", "", ""},
    {PM_KEY_CORES, "cpu cores|physical cores|logical cores", "", ""},
    {PM_KEY_NODES, "numhosts|nhosts|compute nodes|worker nodes", "", ""},
    {PM_KEY_RANKS_PER_NODE, "ppn|rpn", "", ""},
    {PM_KEY_RESULT, "total cpu|totalcpu|user|system time|sys|min|max|median|cputime|runs|rounds|repetitions",
     "", ""},
    {PM_KEY_LAYOUT,
     PROCESS_GRID "|colrow|sockets|nsockets|numa|numa nodes|numa "
                  "domains|racks|switches",
     "layout|decomposition|decomp|topology|cores|ranks|procs|process|processes|processor",
     "time|per|type|name"},
    {PM_KEY_REVISION, "", "commit|revision|rev|sha|git|version|compilerversion|tag|release", ""},
    {PM_KEY_REVISION, "hash|build|build id|build number", "", ""},
    {PM_KEY_COMMAND, "", "command|cmd|cmdline|commandline|args|arguments|argv", ""},
    {PM_KEY_PROGRAM, "app|application|program|benchmark|bench|binary|exe|code|job name|jobname",
     "executable|executablepath", ""},
    {PM_KEY_MACHINE,
     "system|platform|arch|architecture|cpu type|cpu model|cpu name|gpu type|gpu model|gpu name|device",
     "machine|cluster", ""},
    {PM_KEY_VARIANT,
     "table|dt|cfl|tol|eps|model|test|case|type|impl|input|input "
     "file|dataset|problem|workload|operation|experiment|module|library|series|schedule|order|class|problem "
     "class|matrix|graph|molecule|scenario|deck|test case|testcase|kpar|npar|ncores per "
     "band|npool|nb|unconverged after|environ|spack spec",
     "variant|mode|algo|algorithm|approach|method|implementation|kernel|compiler|cflags|flags|build|"
     "precision|solver|backend|tolerance|chunk|block|tile|batch|cache|buffer|message|page",
     "time|rate|misses|hits|ms|us|s"},
    {PM_KEY_STEPS, "nstep|ntimes", "steps|nsteps|timesteps|ntimesteps|epochs", "per|s|sec|rate"},
    {PM_KEY_ITERATIONS, "", "iterations|iters|iter|niter|niters|maxiter|loops", "per|s|sec|ms|us|rate|time"},
    {PM_KEY_SIZE_PER_WORKER, "nlocal|nloc", "", ""},
    {PM_KEY_EXTENT,
     "nx|ny|nz|nxg|nyg|nzg|ni|nj|nk|lx|ly|lz|dim x|dim y|dim z|dimx|dimy|dimz|size x|size y|size z|x size|y "
     "size|z size|width|height|rows|cols|columns|nrows|ncols",
     "", ""},
    {PM_KEY_SIZE, "n|mesh|grid|dim|dimension|parameter n|data mb|data gb|input mb|input gb", SIZE_WORDS,
     "memory|mem|time|per|s|sec"},
    {PM_KEY_RESULT, "",
     "residual|norm|checksum|cost|accuracy|loss|ratio|imbalance|mean|avg|median|min|max|power|temperature|"
     "hit|miss",
     ""},
};

static PmKeyKind kind_of_noun(const char *word)
{
    static const char *const nouns[] = {
        [PM_KEY_CORES] = "cores|core|cpus|cpu|processors|kerne",
        [PM_KEY_RANKS] = "ranks|procs|proc|processes|tasks|p|pes|workers|slaves|prozesse|procesos|processos",
        [PM_KEY_THREADS] = "threads|thread|hilos",
        [PM_KEY_NODES] = "nodes|node|knoten|nodos",
        [PM_KEY_GPUS] = "gpus|gpu|gcds|devices",
    };
    static const char *const prefixes[] = {"", "n", "num", "alloc", "mpi", "omp", "openmp"};
    for (size_t p = 0; p < G_N_ELEMENTS(prefixes); p++)
        for (PmKeyKind kind = 0; g_str_has_prefix(word, prefixes[p]) && kind < G_N_ELEMENTS(nouns); kind++)
            if (pm_word_index(word + strlen(prefixes[p]), nouns[kind]) >= 0)
                return kind;
    return PM_KEY_OTHER;
}

/* A count's name is one noun and fillers, so "UM cores-x" is none. The noun's symbol may follow, as in
 * "Processors (p)". */
static PmKeyKind kind_of_count(const char *name)
{
    /* A remark such as "(32 cores each)" describes the machine. */
    const char *remark = strchr(name, '(');
    g_autofree char *noun = remark && g_ascii_isdigit(remark[1]) && pm_has_word(remark, "each|cores|gpus")
                                ? g_strndup(name, (size_t)(remark - name))
                                : NULL;
    g_auto(GStrv) words = pm_split_words(noun ? noun : name);
    PmKeyKind kind = PM_KEY_OTHER;
    for (char **word = words; *word; word++) {
        if (pm_word_index(*word, COUNT_FILLERS) >= 0 || (kind != PM_KEY_OTHER && strcmp(*word, "p") == 0))
            continue;
        if (kind != PM_KEY_OTHER || kind_of_noun(*word) == PM_KEY_OTHER) {
            /* "NCPUs" falls into words in the wrong place. */
            g_autofree char *fused = g_strjoinv("", words);
            return kind_of_noun(fused);
        }
        kind = kind_of_noun(*word);
    }
    /* All the threads of a run are not to be multiplied by its ranks. */
    return kind == PM_KEY_THREADS && pm_has_word(name, "total") ? PM_KEY_CORES : kind;
}

/* "GPUs per node", "threads/rank", "cells_per_rank". */
static PmKeyKind kind_of_share(const char *above, const char *below)
{
    static const PmKeyKind shares[][2] = {
        [PM_KEY_CORES] = {PM_KEY_CORES_PER_NODE, PM_KEY_THREADS},
        [PM_KEY_RANKS] = {PM_KEY_RANKS_PER_NODE, PM_KEY_LAYOUT},
        [PM_KEY_THREADS] = {PM_KEY_CORES_PER_NODE, PM_KEY_THREADS},
        [PM_KEY_NODES] = {PM_KEY_LAYOUT, PM_KEY_LAYOUT},
        [PM_KEY_GPUS] = {PM_KEY_GPUS_PER_NODE, PM_KEY_GPUS_PER_RANK},
    };
    if (!pm_has_word(below, WORKER_WORDS "|socket"))
        return PM_KEY_OTHER;
    PmKeyKind kind = pm_has_word(above, "worker|rank|task|mpi") ? PM_KEY_RANKS : kind_of_count(above);
    if (kind == PM_KEY_OTHER)
        return pm_has_word(above, SHARE_WORDS) ? PM_KEY_SIZE_PER_WORKER : PM_KEY_OTHER;
    bool per_rank = pm_has_word(below, "rank|task|proc|process|worker");
    return per_rank || pm_has_word(below, "node") ? shares[kind][per_rank] : PM_KEY_LAYOUT;
}

/* "local_nx", "cells (local)". */
static bool is_local_size(const char *name)
{
    return pm_has_word(name, "local|loc") && pm_has_word(name, SHARE_WORDS) &&
           !pm_has_word(name, "memory|mem|work|time");
}

static PmKeyKind kind_in_table(const char *name, const char *joined, bool by_words)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (by_words ? pm_has_word(name, KINDS[i].words) && !pm_has_word(name, KINDS[i].unless)
                     : pm_word_index(joined, KINDS[i].names) >= 0)
            return KINDS[i].kind;
    return PM_KEY_OTHER;
}

static PmKeyKind kind_of_key(const char *name)
{
    if (strchr(name, '%'))
        return PM_KEY_RESULT;
    g_auto(GStrv) sides = g_strsplit(name, "/", 2);
    g_autofree char *spelled = g_strjoinv(" per ", sides);
    g_auto(GStrv) words = pm_split_words(spelled);
    g_autofree char *joined = g_strjoinv(" ", words);
    if (!*joined)
        return PM_KEY_OTHER;
    g_auto(GStrv) share = g_strsplit(joined, " per ", 2);
    PmKeyKind kind = kind_in_table(spelled, joined, false);
    if (kind == PM_KEY_OTHER)
        kind = share[1] ? kind_of_share(share[0], share[1]) : kind_of_count(name);
    if (kind != PM_KEY_OTHER)
        return kind;
    if (pm_has_word(name, "threshold|cap|cutoff"))
        return PM_KEY_VARIANT;
    PmQuantity quantity = pm_measure_of(name).quantity;
    kind = is_local_size(name) ? PM_KEY_SIZE_PER_WORKER : kind_in_table(spelled, joined, true);
    bool measures =
        quantity != PM_QUANTITY_UNKNOWN && !(quantity == PM_QUANTITY_BYTES && kind != PM_KEY_OTHER);
    return measures && !pm_key_is_incidental(kind) ? PM_KEY_RESULT : kind;
}

PM_DEFINE_MEMO(PmKeyKind, pm_key_kind, kind_of_key);

PmKeyKind pm_worker_of_size(const char *name)
{
    return pm_has_word(name, "core|cpu|thread") ? PM_KEY_CORES
           : pm_has_word(name, "node")          ? PM_KEY_NODES
           : pm_has_word(name, "gpu")           ? PM_KEY_GPUS
                                                : PM_KEY_RANKS;
}

bool pm_names_count_in(const char *name)
{
    g_auto(GStrv) sides = g_strsplit_set(name, "/\\", 2);
    for (char **side = sides; *side; side++)
        if (pm_key_counts_workers(pm_key_kind(*side)))
            return true;
    return false;
}

bool pm_key_is_side_of_process_grid(const char *name)
{
    return pm_word_index(name, PROCESS_GRID) >= 0;
}

bool pm_key_names_commit(const char *name)
{
    return pm_has_word(name, "commit|revision|rev|sha|git|hash");
}

bool pm_column_names_benchmark(const char *name)
{
    return pm_key_kind(name) == PM_KEY_PROGRAM ||
           pm_word_index(name, "name|fullname|test|case|kernel|workload|command") >= 0;
}

bool pm_count_name_is_singular(const char *name)
{
    return pm_word_index(name, "thread|node|core|cpu|gpu|proc|mpi|omp|openmp") >= 0;
}

bool pm_names_serial_version(const char *value)
{
    return pm_has_word(value, "serial|sequential|seq");
}

bool pm_status_is_failure(const char *key, const char *value)
{
    if (pm_has_word(value, "fail|failed|failure|error|timeout|crash|crashed|killed|oom|cancelled|canceled|"
                           "aborted|abort|segfault|diverged|unsuccessful|invalid|incomplete|dnf|memory|timed|"
                           "deadline|preempted|terminated|running|pending|unfinished") &&
        (!pm_has_word(value, "no") || g_ascii_strncasecmp(value, "failed", strlen("failed")) == 0))
        return true;
    /* Slurm writes an exit code as 0:0, with the signal second. */
    bool is_zero = *value && !value[strspn(value, "0:.")];
    bool is_number = *value && !value[strspn(value, "0123456789:.-")];
    if (pm_has_word(key, "success|ok|passed|verified|valid"))
        return is_zero || pm_word_index(value, "false|no") >= 0;
    if (pm_has_word(key, "result|state|outcome|verification|validation"))
        return false;
    return (is_number && !is_zero) || (!pm_has_word(key, "status") && pm_word_index(value, "true|yes") >= 0);
}
