#include "mining/diagnose/context/time_budget.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "core/view/view_build.h"

#define MANY_POLLS 1e6
#define QUICK_POLL 2e-6  /* seconds a call */
#define LEAST_MPI 0.01   /* of the run */
#define MOST_GUESSED 0.5 /* of the run: more is the program itself, under a name such as solver_mpi */

#define IO_WORDS "[fp]?(read|write)(v|64)?|checkpoint"

/* A program that marks the MPI calls in its timers' names leaves no need for the vaguer words. */
static const char *const MPI_WORDS[] = {
    "mpi",
    "comms?|communicat(e|ions?)|all(reduce|gather|toall)v?|bcast|sendrecv|"
    "halo.?(exchange|update)|(exchange|update).?halos?",
};

static bool has_word(const char *event, const char *words)
{
    g_autofree char *routine = pm_name_routine(event);
    return pm_text_matches(pm_phrase("(?i)(^|[^a-z])(%s)($|[^a-z])", words), routine);
}

/* Only a name can tell more of such an event. */
static bool is_open_to_guess(const PmTimeBudget *budget, const PmEventSummary *event)
{
    return event->meaning.category == PM_CATEGORY_COMPUTE && !event->meaning.given &&
           fmax(event->mean[PM_EXCLUSIVE], event->max) > 1e-4 * budget->time;
}

/* A program may name a timer of its own after an MPI call, so a trace of MPI is no proof. */
static bool has_mpi_timers(const PmTimeBudget *budget)
{
    return pm_time_budget_total(budget, PM_ACTIVITY_STARTUP) > 0 ||
           pm_time_budget_total(budget, PM_ACTIVITY_MPI) > LEAST_MPI * budget->time;
}

/* Where several ranks ran but MPI was not timed, the program's own timers hold the communication. */
static void guess_communication(const PmTimeBudget *budget, const PmView *view)
{
    if (!(budget->run->ranks > 1) || has_mpi_timers(budget))
        return;
    g_autofree double *named = g_new0(double, budget->n_events + 1);
    for (size_t w = 0; w < G_N_ELEMENTS(MPI_WORDS) && pm_time_budget_sum(budget, named) == 0; w++)
        for (size_t e = 0; e < budget->n_events; e++)
            if (is_open_to_guess(budget, &view->events[e]) && !budget->events[e].named_like_io &&
                budget->events[e].mean < MOST_GUESSED * budget->time &&
                has_word(budget->events[e].name, MPI_WORDS[w]))
                named[e] = budget->events[e].mean;
    for (size_t e = 0; e < budget->n_events; e++) {
        budget->events[e].named_like_mpi = named[e] > 0;
        budget->events[e].activity = named[e] > 0 ? PM_ACTIVITY_MPI : budget->events[e].activity;
    }
}

/* A routine that is called as often as MPI is polled is part of the same waiting loop. */
static void mark_polling_loops(const PmTimeBudget *budget)
{
    double polls = 0;
    for (size_t e = 0; e < budget->n_events; e++)
        if (budget->events[e].call == PM_CALL_POLL)
            polls = fmax(polls, budget->events[e].calls);
    for (size_t e = 0; polls > MANY_POLLS && e < budget->n_events; e++)
        if (fabs(budget->events[e].calls - polls) < 0.001 * polls &&
            budget->events[e].mean < QUICK_POLL * polls)
            budget->events[e].activity = PM_ACTIVITY_MPI;
}

/* In a sampled call tree, a routine that mostly runs inside MPI calls is MPI's. */
static void mark_sampled_mpi(const PmTimeBudget *budget, const PmView *view)
{
    g_autoptr(PmSelection) selection = pm_selection_new();
    selection->metric = view->selection->metric;
    g_ptr_array_add(selection->groups, pm_pattern_new("--group", "MPI"));
    g_autoptr(PmView) mpi = pm_view_new(view->trial, selection, NULL);
    for (size_t e = 0; mpi && e < mpi->n_events; e++) {
        PmEventBudget *event = pm_time_budget_event(budget, pm_intern(mpi->events[e].name));
        if (event && event->activity <= PM_ACTIVITY_THREAD_WAIT &&
            2 * mpi->events[e].mean[PM_EXCLUSIVE] > event->mean)
            event->activity = PM_ACTIVITY_MPI;
    }
}

static void free_finding(void *data)
{
    PmFinding *finding = data;
    g_string_free(finding->evidence, true);
    g_free(finding->command);
    g_free(finding);
}

PmTimeBudget *pm_time_budget_new(const PmRunSummary *run, const PmView *view)
{
    PmTimeBudget *budget = g_new(PmTimeBudget, 1);
    double time = view ? view->run_time : run->time;
    *budget = (PmTimeBudget){.run = run,
                             .metric = &run->metric,
                             .time = time,
                             .uncharged = time,
                             .running = NAN,
                             .has_streams = view && view->trial->counts.streams > 0,
                             .n_events = view ? view->n_events : 0,
                             .findings = g_ptr_array_new_with_free_func(free_finding)};
    budget->events = g_new(PmEventBudget, budget->n_events + 1);
    for (size_t e = 0; view && e < view->n_events; e++) {
        const PmEventSummary *event = &view->events[e];
        double mean = event->mean[PM_EXCLUSIVE];
        budget->does_io |= event->meaning.category == PM_CATEGORY_IO && fmax(mean, event->max) > 1e-4 * time;
        budget->events[e] = (PmEventBudget){
            .name = pm_intern(event->name),
            .category = event->meaning.category,
            .call = event->meaning.call,
            .activity = event->meaning.activity,
            .named_like_io = is_open_to_guess(budget, event) && has_word(event->name, IO_WORDS),
            .mean = mean,
            .min = event->min,
            .max = event->max,
            .calls = event->mean[PM_CALLS],
            .overlapping = pm_summary_overlaps(view, event) ? event->mean[PM_INCLUSIVE] : 0,
            .is_untimed = pm_run_is_report(run) && g_str_equal(event->name, PM_UNTIMED_REST),
            .left = fmax(mean, 0)};
    }
    if (pm_time_budget_in_seconds(budget))
        mark_polling_loops(budget);
    if (view && view->trial->events->kinds_seen & PM_KIND_BELOW_MPI)
        mark_sampled_mpi(budget, view);
    if (view)
        guess_communication(budget, view);
    return budget;
}

void pm_time_budget_free(PmTimeBudget *budget)
{
    g_ptr_array_unref(budget->findings);
    g_free(budget->events);
    g_free(budget);
}

PmEventBudget *pm_time_budget_event(const PmTimeBudget *budget, const char *name)
{
    for (size_t e = 0; e < budget->n_events; e++)
        if (budget->events[e].name == name)
            return &budget->events[e];
    return NULL;
}

double pm_time_budget_total(const PmTimeBudget *budget, PmActivity activity)
{
    double total = 0;
    for (size_t e = 0; e < budget->n_events; e++)
        total += budget->events[e].activity == activity ? budget->events[e].mean : 0;
    return total;
}

PmFinding *pm_finding_new(PmTimeBudget *budget, const char *event, const char *advice, const char *command,
                          ...)
{
    va_list arguments;
    va_start(arguments, command);
    PmFinding *finding = g_new(PmFinding, 1);
    *finding = (PmFinding){.rule = budget->rule,
                           .event = pm_intern(event),
                           .ceiling = PM_CRITICAL,
                           .evidence = g_string_new(NULL),
                           .advice = advice,
                           .command = g_strdup_vprintf(command, arguments)};
    va_end(arguments);
    g_ptr_array_add(budget->findings, finding);
    return finding;
}

double pm_finding_charge(PmTimeBudget *budget, PmFinding *finding, PmEventBudget *event, double amount)
{
    amount = fmin(fmax(amount, 0), event ? fmin(event->left, budget->uncharged) : budget->uncharged);
    if (event)
        event->left -= amount;
    budget->uncharged -= amount;
    finding->won += amount;
    finding->elsewhere += event && finding->event && event->name != finding->event ? amount : 0;
    return amount;
}

const char *pm_time_budget_list(const PmTimeBudget *budget, const double *amounts)
{
    g_autofree double *rest = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        rest[e] = amounts[e];
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (size_t e = pm_time_budget_largest(budget, rest); rest[e] > 0;
         e = pm_time_budget_largest(budget, rest)) {
        g_ptr_array_add(parts, (void *)pm_phrase("%s (%s)", pm_short(budget->events[e].name),
                                                 pm_amount(budget->metric, rest[e])));
        rest[e] = 0;
    }
    return pm_listed(parts);
}

void pm_finding_charge_and_list(PmTimeBudget *budget, PmFinding *finding, const double *amounts)
{
    g_autofree double *charged = g_new0(double, budget->n_events + 1);
    for (size_t e = 0; e < budget->n_events; e++)
        charged[e] = pm_finding_charge(budget, finding, &budget->events[e], amounts[e]);
    double total = pm_time_budget_sum(budget, charged);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    while (parts->len < PM_MOST_LISTED) {
        size_t e = pm_time_budget_largest(budget, charged);
        if (charged[e] <= (parts->len ? 0.05 * total : 0))
            break;
        g_ptr_array_add(parts, (void *)pm_phrase("%s (%s)", pm_short(budget->events[e].name),
                                                 pm_amount(budget->metric, charged[e])));
        charged[e] = 0;
    }
    pm_finding_explain(finding, "%s%s",
                       pm_time_budget_sum(budget, charged) > 0.1 * total ? "calls such as " : "",
                       pm_listed(parts));
}

double pm_time_budget_sum(const PmTimeBudget *budget, const double *amounts)
{
    double sum = 0;
    for (size_t e = 0; e < budget->n_events; e++)
        sum += amounts[e];
    return sum;
}

size_t pm_time_budget_largest(const PmTimeBudget *budget, const double *amounts)
{
    size_t largest = 0;
    for (size_t e = 1; e < budget->n_events; e++)
        if (pm_exceeds(amounts[e], amounts[largest]))
            largest = e;
    return largest;
}
