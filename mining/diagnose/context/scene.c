#include "mining/diagnose/context/scene.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "mining/diagnose/context/wording.h"

enum {
    LIST_BYTES = 48
};

/* A role without first threads is idle if it spends less than this part of the run in named routines. */
#define IDLE_SHARE 0.01

static double *sum_by_thread(const PmScene *scene, const bool *marked)
{
    const PmView *view = scene->view;
    PmRowRange share = scene->trial->share;
    double *sums = g_new0(double, share.count + 1);
#pragma omp parallel for num_threads(pm_workers()) if (share.count > 1024)
    for (size_t t = 0; t < share.count; t++) {
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++) {
            size_t e = view->column_of[row->events[i]];
            if (e < view->n_events && marked[e])
                sums[t] += row->cells[i];
        }
    }
    return pm_row_range_join(share, sums, sizeof *sums);
}

double *pm_scene_column(const PmScene *scene, size_t account)
{
    g_autofree bool *marked = g_new0(bool, scene->ledger->n_accounts + 1);
    marked[account] = true;
    return sum_by_thread(scene, marked);
}

double *pm_scene_use(const PmScene *scene, PmUse use)
{
    g_autofree bool *marked = g_new0(bool, scene->ledger->n_accounts + 1);
    for (size_t e = 0; e < scene->ledger->n_accounts; e++)
        marked[e] = scene->ledger->accounts[e].use == use;
    return sum_by_thread(scene, marked);
}

typedef struct {
    const PmView *view;
    const bool *chosen;
} Choice;

/* A sum for each event, and then the number of threads. */
static void fold_chosen(const void *data, size_t begin, size_t end, double *partial)
{
    const Choice *choice = data;
    const PmView *view = choice->view;
    for (size_t t = begin; t < end; t++) {
        if (!choice->chosen[view->trial->share.first + t])
            continue;
        const PmRow *row = pm_view_row(view, t);
        for (size_t i = 0; i < row->count; i++)
            if (view->column_of[row->events[i]] < view->n_events)
                partial[view->column_of[row->events[i]]] += row->cells[i];
        partial[view->n_events]++;
    }
}

double *pm_scene_means(const PmScene *scene, const bool *chosen)
{
    size_t count = scene->view->n_events;
    double *means = g_new0(double, count + 1);
    pm_reduce(scene->trial->share, count + 1, 0, fold_chosen, &(Choice){scene->view, chosen}, means);
    for (size_t e = 0; e < count; e++)
        means[e] /= means[count];
    return means;
}

const char *pm_scene_name_threads(const PmScene *scene, const bool *chosen)
{
    g_autoptr(GArray) threads = g_array_new(false, false, sizeof(PmThread));
    for (size_t t = 0; t < scene->trial->threads->len; t++)
        if (chosen[t])
            g_array_append_vals(threads, pm_trial_thread(scene->trial, t), 1);
    const PmThread *first = &g_array_index(threads, PmThread, 0);
    bool threaded = scene->threads > scene->trial->ranks;
    if (threads->len == 1)
        return threaded ? pm_phrase("thread %d of rank %d", first->thread, first->rank)
                        : pm_phrase("rank %d", first->rank);
    g_autofree char *list = pm_threads_format(first, threads->len, threaded, LIST_BYTES);
    return pm_phrase("ranks %s", list);
}

double *pm_scene_metric(const PmScene *scene, const char *metric)
{
    PmSelection selection = *scene->view->selection;
    selection.metric = metric;
    g_autoptr(PmView) view = pm_view_new(scene->trial, &selection, NULL);
    if (!view)
        return NULL;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t e = 0; e < view->n_events; e++)
        g_hash_table_insert(by_name, (void *)view->events[e].name, &view->events[e]);
    double *means = g_new0(double, scene->ledger->n_accounts + 1);
    for (size_t e = 0; e < scene->ledger->n_accounts; e++) {
        const PmEventSummary *event = g_hash_table_lookup(by_name, scene->ledger->accounts[e].name);
        means[e] = event ? event->mean[PM_EXCLUSIVE] : NAN;
    }
    return means;
}

static bool is_idle(const PmScene *scene, size_t role)
{
    double named = 0;
    for (size_t e = 0; e < scene->ledger->n_accounts; e++) {
        const char *name = scene->ledger->accounts[e].name;
        if (strcmp(name, ".TAU application") != 0 && !g_str_has_prefix(name, "[PTHREAD]"))
            named += pm_scene_role(scene, role)[e].mean;
    }
    return !scene->ranks[role] && named < IDLE_SHARE * scene->ledger->time;
}

static void weigh_roles(PmScene *scene)
{
    const PmRoles *roles = scene->roles;
    g_autofree bool *first = g_new(bool, scene->trial->threads->len);
    scene->weights = g_new0(double, roles->count);
    scene->ranks = g_new0(size_t, roles->count);
    for (size_t t = 0; t < scene->trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(scene->trial, t);
        scene->weights[roles->labels[t]] += !thread->gpu;
        first[t] = !thread->gpu && (!t || thread[-1].rank != thread->rank);
        scene->ranks[roles->labels[t]] += first[t];
    }
    for (size_t role = 0; role < roles->count; role++) {
        scene->weights[role] =
            scene->weights[role] > 0 && !is_idle(scene, role) ? (double)roles->sizes[role] : 0;
        scene->threads += (size_t)scene->weights[role];
        scene->ledger->rank_roles += scene->ranks[role] > 0;
    }
    if (scene->threads > scene->trial->ranks)
        scene->of_first = pm_scene_means(scene, first);
    bool all = !scene->threads;
    if (all)
        scene->threads = scene->trial->threads->len;
    for (size_t role = 0; role < roles->count; role++)
        scene->weights[role] =
            (all ? (double)roles->sizes[role] : scene->weights[role]) / (double)scene->threads;
}

static void recount_accounts(const PmScene *scene)
{
    for (size_t e = 0; e < scene->ledger->n_accounts; e++) {
        PmAccount *account = &scene->ledger->accounts[e];
        account->mean = account->max = 0;
        for (size_t role = 0; role < scene->roles->count; role++) {
            PmRoleValue value = pm_scene_role(scene, role)[e];
            account->mean += scene->weights[role] * value.mean;
            account->max = fmax(account->max, scene->weights[role] > 0 ? value.max : 0);
        }
        account->left = fmax(account->mean, 0);
        account->calls *= scene->trial->threads->len / (double)scene->threads;
    }
}

static void measure_running(const PmScene *scene)
{
    PmLedger *ledger = scene->ledger;
    g_autofree bool *marked = g_new0(bool, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        marked[e] = ledger->accounts[e].use < PM_USE_STARTUP;
    g_autofree double *times = sum_by_thread(scene, marked);
    for (size_t t = 0; t < scene->trial->threads->len; t++)
        ledger->running = fmax(ledger->running, times[t]);
}

PmScene *pm_scene_new(PmLedger *ledger, const PmView *view, GError **error)
{
    g_autoptr(PmScene) scene = g_new(PmScene, 1);
    *scene = (PmScene){.ledger = ledger,
                       .view = view,
                       .trial = view->trial,
                       .counters = pm_counter_sums_new(view->trial),
                       .delays = g_array_new(false, false, sizeof(PmDelay))};
    if (scene->trial->detail == PM_DETAIL_THREADS) {
        scene->roles = pm_roles_new(view);
        scene->values = pm_role_values(scene->roles, view);
        scene->work = pm_scene_use(scene, PM_USE_WORK);
        weigh_roles(scene);
        recount_accounts(scene);
        measure_running(scene);
    }
    return pm_scene_find_delays(scene, error) ? g_steal_pointer(&scene) : NULL;
}

void pm_scene_free(PmScene *scene)
{
    pm_counter_sums_free(scene->counters);
    g_array_unref(scene->delays);
    g_clear_pointer(&scene->roles, pm_roles_free);
    g_free(scene->values);
    g_free(scene->weights);
    g_free(scene->ranks);
    g_free(scene->of_first);
    g_free(scene->work);
    g_free(scene);
}
