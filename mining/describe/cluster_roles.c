#include "mining/describe/cluster_roles.h"

#include <math.h>

#include "core/base/phrases.h"
#include "core/base/rounding.h"
#include "mining/describe/work.h"

/* A cluster hardly runs an event if it spends less than this part of what another spends there. */
#define HARDLY 0.01

/* A cluster has another role than a second one if it does this part of its work in events that the second
 * hardly runs, or spends this part of its time in events that the second never runs. A polling loop is hardly
 * run by the slowest threads, which gives them no role. */
#define OWN_WORK 0.5
#define OWN_TIME 0.15

#define NONE SIZE_MAX

/* Comparing the clusters in pairs would take too long beyond this, which only a large -k gives. */
#define MOST_CLUSTERS 256

typedef struct {
    const PmView *view;
    const PmCentroids *centroids;
    GArray *leaders;               /* the largest cluster of each role */
    const size_t *sizes, *role_of; /* by role, and by cluster */
    size_t clusters;
    bool is_threaded;
} Search;

static bool is_routine(const PmEventSummary *event)
{
    return pm_event_is_work(event->meaning, true);
}

static double mean_of(const Search *search, size_t cluster, size_t event)
{
    return search->centroids->mean[cluster * search->centroids->columns + event];
}

/* All threads of the one run it, and the other hardly does. */
static bool is_own(const Search *search, size_t one, size_t other, size_t event)
{
    return search->centroids->min[one * search->centroids->columns + event] > 0 &&
           mean_of(search, other, event) < HARDLY * mean_of(search, one, event);
}

static bool has_own_job(const Search *search, size_t one, size_t other)
{
    double time = 0, work = 0, own_work = 0, sole_work = 0;
    bool calls_mpi = false, other_calls_mpi = false;
    for (size_t e = 0; e < search->view->n_events; e++) {
        const PmEventSummary *event = &search->view->events[e];
        double mean = mean_of(search, one, e);
        time += mean;
        work += pm_event_is_work(event->meaning, search->is_threaded) ? mean : 0;
        own_work += is_routine(event) && is_own(search, one, other, e) ? mean : 0;
        sole_work +=
            is_routine(event) && is_own(search, one, other, e) && mean_of(search, other, e) == 0 ? mean : 0;
        calls_mpi |= event->meaning.in_mpi && is_own(search, one, other, e);
        other_calls_mpi |= event->meaning.in_mpi && mean_of(search, other, e) != 0;
    }
    /* Among ranks without threads, the one that all others wait for may have no MPI time at all. */
    return own_work > fmax(OWN_WORK * work, HARDLY * time) || sole_work > OWN_TIME * time ||
           (calls_mpi && !other_calls_mpi && search->is_threaded);
}

static size_t leader_of(const Search *search, size_t role)
{
    return g_array_index(search->leaders, size_t, role);
}

static size_t find_role(const Search *search, size_t cluster)
{
    for (size_t role = 0; role < search->leaders->len; role++)
        if (!has_own_job(search, cluster, leader_of(search, role)) &&
            !has_own_job(search, leader_of(search, role), cluster))
            return role;
    g_array_append_val(search->leaders, cluster);
    return search->leaders->len - 1;
}

/* With the routines that it calls, as far as the means over all threads tell. The outermost routine of a job
 * names it best. */
static double extent_of(const Search *search, size_t cluster, size_t event)
{
    const PmEventSummary *summary = &search->view->events[event];
    double ratio = summary->mean[PM_INCLUSIVE] / summary->size;
    return mean_of(search, cluster, event) * (isfinite(ratio) && ratio > 1 ? ratio : 1);
}

/* Those of the roles in which every cluster lacks an event of this one. */
static double threads_lacking(const Search *search, size_t cluster, size_t against, size_t event)
{
    if (search->leaders->len < 2)
        return 0;
    bool has[MOST_CLUSTERS] = {0};
    for (size_t c = 0; c < search->clusters; c++)
        has[search->role_of[c]] |= !is_own(search, cluster, c, event);
    double lacking = 0;
    for (size_t role = 0; role < search->leaders->len; role++)
        lacking += !has[role] && (against == NONE || role == against) ? (double)search->sizes[role] : 0;
    return lacking;
}

/* The routine of a role that most other threads lack: those of `against`, or of any role if that is NONE.
 * Work goes before waiting, and trifles do not count. Returns NONE if it has no routine of its own. */
static size_t telling_event(const Search *search, size_t role, size_t against)
{
    size_t leader = leader_of(search, role), best = NONE;
    double time = 0, best_standing = 0;
    for (size_t e = 0; e < search->view->n_events; e++)
        time += mean_of(search, leader, e);
    for (size_t e = 0; e < search->view->n_events; e++) {
        const PmEventSummary *event = &search->view->events[e];
        double lacking = threads_lacking(search, leader, against, e);
        if (lacking == 0 || extent_of(search, leader, e) < HARDLY * time)
            continue;
        double standing = is_routine(event) ? lacking : -1 / lacking;
        if (best == NONE || standing > best_standing ||
            (standing == best_standing &&
             pm_exceeds(extent_of(search, leader, e), extent_of(search, leader, best)))) {
            best = e;
            best_standing = standing;
        }
    }
    return best;
}

static const char *event_name(const Search *search, size_t event)
{
    return pm_short(search->view->events[event].name);
}

/* What tells a role from another: a routine that it has, or else one that it lacks. */
static const char *contrast(const Search *search, size_t role, size_t other)
{
    size_t own = telling_event(search, role, other), lacked = telling_event(search, other, role);
    if (own != NONE && (lacked == NONE || is_routine(&search->view->events[own])))
        return pm_phrase("with %s", event_name(search, own));
    return lacked != NONE ? pm_phrase("no %s", event_name(search, lacked))
                          : pm_phrase("as in cluster %zu", leader_of(search, role) + 1);
}

/* `order` has the roles, the largest first. */
static GStrv name_roles(const Search *search, const size_t *order)
{
    size_t count = search->leaders->len;
    GStrv names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        size_t event = telling_event(search, order[i], NONE);
        bool has_own = event != NONE && is_routine(&search->view->events[event]);
        const char *name = count == 1 ? ""
                           : has_own  ? event_name(search, event)
                                      : contrast(search, order[i], order[!i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_str_equal(name, names[earlier]))
                name = pm_phrase("%s, %s", name, contrast(search, order[i], order[earlier]));
        names[i] = g_strdup(name);
    }
    return names;
}

static int by_falling_size(const void *a, const void *b, void *sizes)
{
    size_t left = ((size_t *)sizes)[*(const size_t *)a], right = ((size_t *)sizes)[*(const size_t *)b];
    return (left < right) - (left > right);
}

/* The value of a ratio says nothing about whether a routine ran. */
static bool shows_jobs(const PmView *view)
{
    while (view && pm_metric_adds_up(view->metric))
        view = view->next;
    return !view;
}

PmClusterRoles *pm_cluster_roles_new(const PmView *view, const PmClustering *clustering,
                                     const PmCentroids *centroids)
{
    size_t k = clustering->k, clusters = k - clustering->has_noise;
    g_autoptr(GArray) leaders =
        g_array_append_vals(g_array_new(false, false, sizeof(size_t)), &(size_t){0}, 1);
    g_autofree size_t *found = g_new0(size_t, 3 * k);
    size_t *sizes = found + k, *order = sizes + k;
    Search search = {view, centroids, leaders, sizes, found, clusters, pm_trial_is_threaded(view->trial)};
    for (size_t c = 0; c < clusters; c++) {
        found[c] = c && clusters <= MOST_CLUSTERS && shows_jobs(view) ? find_role(&search, c) : 0;
        sizes[found[c]] += clustering->sizes[c];
    }
    for (size_t role = 0; role < leaders->len; role++)
        order[role] = role;
    g_qsort_with_data(order, (int)leaders->len, sizeof *order, by_falling_size, sizes);

    PmClusterRoles *roles = g_new(PmClusterRoles, 1);
    *roles = (PmClusterRoles){leaders->len, g_new(size_t, k), g_new(size_t, k), name_roles(&search, order)};
    for (size_t role = 0; role < roles->count; role++) {
        roles->sizes[role] = sizes[order[role]];
        for (size_t c = 0; c < clusters; c++)
            if (found[c] == order[role])
                roles->of_cluster[c] = role;
    }
    if (clustering->has_noise)
        roles->of_cluster[clusters] = roles->count;
    return roles;
}

void pm_cluster_roles_free(PmClusterRoles *roles)
{
    g_free(roles->of_cluster);
    g_free(roles->sizes);
    g_strfreev(roles->names);
    g_free(roles);
}
