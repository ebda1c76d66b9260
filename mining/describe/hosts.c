#include "mining/describe/hosts.h"

#include "core/base/text.h"

enum {
    MOST_NAMED = 4,
    FEWEST_ON_PART_OF_HOST = 3,
    FEWEST_HOSTS_FOR_PART = 4,
};

/* "Nearly all" is at least this part. */
#define NEARLY_ALL 0.9

typedef struct {
    GPtrArray *names;
    uint32_t *of_thread;
    size_t *sizes;
} Hosts;

static void clear_hosts(Hosts *hosts)
{
    g_ptr_array_unref(hosts->names);
    g_free(hosts->of_thread);
    g_free(hosts->sizes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hosts, clear_hosts)

/* Lists none unless every thread has one. */
static Hosts find_hosts(const PmTrial *trial)
{
    size_t threads = trial->threads->len;
    Hosts hosts = {g_ptr_array_new(), g_new0(uint32_t, threads), g_new0(size_t, threads)};
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < threads; t++) {
        void *name = (void *)pm_trial_thread(trial, t)->host;
        if (!name) {
            g_ptr_array_set_size(hosts.names, 0);
            break;
        }
        if (!g_hash_table_contains(numbers, name)) {
            g_hash_table_insert(numbers, name, GUINT_TO_POINTER(hosts.names->len));
            g_ptr_array_add(hosts.names, name);
        }
        hosts.of_thread[t] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
        hosts.sizes[hosts.of_thread[t]]++;
    }
    return hosts;
}

static char *name_hosts(const char *amount, const GPtrArray *own, const GPtrArray *others)
{
    bool by_exception = own->len > MOST_NAMED && others->len <= MOST_NAMED;
    g_autofree char *list = pm_join_some(by_exception ? others : own, MOST_NAMED);
    if (by_exception)
        return g_strdup_printf("%s threads of every host but %s", amount, list);
    return g_strdup_printf("%s threads of host%s %s", amount, pm_plural(own->len), list);
}

/* `members` counts the cluster's threads on each host. */
static char *describe(const Hosts *hosts, const size_t *members, size_t size, size_t threads)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    size_t at_home = 0, guests = 0, fullest = 0;
    for (size_t h = 0; h < hosts->names->len; h++) {
        bool is_own = 2 * members[h] > hosts->sizes[h];
        g_ptr_array_add(is_own ? own : others, hosts->names->pdata[h]);
        at_home += is_own ? members[h] : 0;
        guests += is_own ? hosts->sizes[h] - members[h] : 0;
        fullest = members[h] > members[fullest] ? h : fullest;
    }
    /* Measured against the smaller side, or a cluster of almost all threads would follow any hosts. */
    size_t misplaced = size - at_home + guests;
    if (size > 1 && (double)misplaced <= (1 - NEARLY_ALL + 1e-9) * (double)MIN(size, threads - size) &&
        others->len) {
        if (at_home == size)
            return name_hosts(guests ? "nearly all" : "all", own, others);
        return name_hosts(guests ? "mostly the" : "a few others, and all", own, others);
    }
    if (members[fullest] == size && size >= FEWEST_ON_PART_OF_HOST &&
        hosts->names->len >= FEWEST_HOSTS_FOR_PART)
        return g_strdup_printf("%zu of the %zu threads of host %s", size, hosts->sizes[fullest],
                               (char *)hosts->names->pdata[fullest]);
    return g_strdup("");
}

GStrv pm_describe_hosts(const PmTrial *trial, const PmClustering *clustering)
{
    g_auto(Hosts) hosts = find_hosts(trial);
    size_t threads = trial->threads->len;
    /* With a thread to a host, every cluster would follow them. */
    bool telling = hosts.names->len > 1 && 2 * hosts.names->len <= threads && clustering->k > 1;
    GStrv phrases = g_new0(char *, clustering->k + 1);
    for (size_t c = 0; c < clustering->k; c++) {
        g_autofree size_t *members = g_new0(size_t, hosts.names->len + 1);
        for (size_t t = 0; telling && t < threads; t++)
            members[hosts.of_thread[t]] += clustering->labels[t] == c;
        phrases[c] = telling ? describe(&hosts, members, clustering->sizes[c], threads) : g_strdup("");
    }
    return phrases;
}
