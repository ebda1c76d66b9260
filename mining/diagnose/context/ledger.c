#include "mining/diagnose/context/ledger.h"

#include <math.h>
#include <string.h>

#include "core/base/names.h"
#include "core/base/rounding.h"
#include "core/base/text.h"
#include "mining/diagnose/context/wording.h"
#include "stats/threads/roles.h"

#define MANY_POLLS 1e6
#define QUICK_POLL 2e-6 /* seconds a call */

static bool in_group(const PmEventSummary *event, const char *group)
{
    return pm_event_in_group(&(PmEvent){.name = event->name, .groups = event->groups ? event->groups : ""},
                             group);
}

static PmUse use_of(const PmEventSummary *event, const char *routine)
{
    PmActivity activity = pm_activity_of(event);
    if (activity != PM_ACTIVITY_WAIT)
        return activity == PM_ACTIVITY_WORK ? PM_USE_WORK : PM_USE_STARTUP;
    if (in_group(event, "MPI"))
        return g_str_has_suffix(routine, "mpi_finalize") ? PM_USE_SHUTDOWN : PM_USE_MPI;
    return g_str_has_suffix(routine, "synchronize") ? PM_USE_DEVICE_WAIT : PM_USE_THREAD_WAIT;
}

static bool is_io(const PmEventSummary *event, const char *routine)
{
    return in_group(event, "IO") || in_group(event, "TAU_IO") || in_group(event, "I/O") ||
           g_regex_match_simple(
               "^p?mpi_file_|^h5[df]|(^|:)(nc|ncmpi|nf|nf90|ext_ncd|pio)_|^adios|^f?(open|close|sync)(64)?$|"
               "^[fp]?(read|write)(v|64)?$",
               routine, G_REGEX_RAW, 0);
}

static bool has_io_word(const char *routine)
{
    return g_regex_match_simple("(^|[^a-z])([fp]?(read|write)(v|64)?|checkpoint)($|[^a-z])", routine,
                                G_REGEX_RAW, 0);
}

/* A routine that is called as often as MPI is polled is part of the same waiting loop. */
static void mark_polling_loops(const PmLedger *ledger)
{
    double polls = 0;
    for (size_t e = 0; e < ledger->n_accounts; e++)
        if (pm_word_index(ledger->accounts[e].routine,
                          "mpi_test|mpi_testany|mpi_testall|mpi_testsome|mpi_iprobe") >= 0)
            polls = fmax(polls, ledger->accounts[e].calls);
    for (size_t e = 0; polls > MANY_POLLS && e < ledger->n_accounts; e++)
        if (fabs(ledger->accounts[e].calls - polls) < 0.001 * polls &&
            ledger->accounts[e].mean < QUICK_POLL * polls)
            ledger->accounts[e].use = PM_USE_MPI;
}

/* In a sampled call tree, a routine that mostly runs inside MPI calls is MPI's. */
static void mark_sampled_mpi(const PmLedger *ledger, const PmView *view)
{
    g_autoptr(PmSelection) selection = pm_selection_new();
    selection->metric = view->selection->metric;
    g_ptr_array_add(selection->groups, pm_pattern_new("--group", "MPI"));
    g_autoptr(PmView) mpi = pm_view_new(view->trial, selection, NULL);
    for (size_t e = 0; mpi && e < mpi->n_events; e++) {
        PmAccount *account = pm_ledger_account(ledger, pm_intern(mpi->events[e].name));
        if (account && account->use <= PM_USE_THREAD_WAIT &&
            2 * mpi->events[e].mean[PM_EXCLUSIVE] > account->mean)
            account->use = PM_USE_MPI;
    }
}

static void free_finding(void *data)
{
    PmFinding *finding = data;
    g_string_free(finding->evidence, true);
    g_free(finding->command);
    g_free(finding);
}

PmLedger *pm_ledger_new(const PmRun *run, const PmView *view)
{
    PmLedger *ledger = g_new(PmLedger, 1);
    double time = view ? view->run_time : run->time;
    *ledger = (PmLedger){.run = run,
                         .time = time,
                         .unclaimed = time,
                         .running = NAN,
                         .n_accounts = view ? view->n_events : 0,
                         .findings = g_ptr_array_new_with_free_func(free_finding)};
    ledger->accounts = g_new(PmAccount, ledger->n_accounts + 1);
    for (size_t e = 0; view && e < view->n_events; e++) {
        const PmEventSummary *event = &view->events[e];
        g_autofree char *routine = pm_name_routine(event->name);
        g_autofree char *lower = g_ascii_strdown(routine, -1);
        PmUse use = use_of(event, lower);
        double mean = event->mean[PM_EXCLUSIVE];
        bool matters = use == PM_USE_WORK && fmax(mean, event->max) > 1e-4 * time;
        bool io = matters && is_io(event, lower);
        ledger->does_io |= io;
        ledger->accounts[e] = (PmAccount){.name = pm_intern(event->name),
                                          .routine = pm_intern(lower),
                                          .use = use,
                                          .is_io = io,
                                          .named_like_io = matters && !io && has_io_word(lower),
                                          .mean = mean,
                                          .max = event->max,
                                          .calls = event->mean[PM_CALLS],
                                          .left = fmax(mean, 0)};
    }
    if (pm_ledger_in_seconds(ledger))
        mark_polling_loops(ledger);
    if (view && view->trial->events->kinds_seen & PM_KIND_BELOW_MPI)
        mark_sampled_mpi(ledger, view);
    return ledger;
}

void pm_ledger_free(PmLedger *ledger)
{
    g_ptr_array_unref(ledger->findings);
    g_free(ledger->accounts);
    g_free(ledger);
}

PmAccount *pm_ledger_account(const PmLedger *ledger, const char *name)
{
    for (size_t e = 0; e < ledger->n_accounts; e++)
        if (ledger->accounts[e].name == name)
            return &ledger->accounts[e];
    return NULL;
}

double pm_ledger_total(const PmLedger *ledger, PmUse use)
{
    double total = 0;
    for (size_t e = 0; e < ledger->n_accounts; e++)
        total += ledger->accounts[e].use == use ? ledger->accounts[e].mean : 0;
    return total;
}

PmFinding *pm_find(PmLedger *ledger, const char *event, const char *advice, const char *command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    PmFinding *finding = g_new(PmFinding, 1);
    *finding = (PmFinding){.rule = ledger->rule,
                           .event = pm_intern(event),
                           .ceiling = PM_CRITICAL,
                           .evidence = g_string_new(NULL),
                           .advice = advice,
                           .command = g_strdup_vprintf(command, arguments)};
    va_end(arguments);
    g_ptr_array_add(ledger->findings, finding);
    return finding;
}

double pm_claim(PmLedger *ledger, PmFinding *finding, PmAccount *account, double amount)
{
    amount = fmin(fmax(amount, 0), account ? fmin(account->left, ledger->unclaimed) : ledger->unclaimed);
    if (account)
        account->left -= amount;
    ledger->unclaimed -= amount;
    finding->won += amount;
    return amount;
}

void pm_claim_and_list(PmLedger *ledger, PmFinding *finding, const double *amounts)
{
    g_autofree double *claimed = g_new0(double, ledger->n_accounts + 1);
    for (size_t e = 0; e < ledger->n_accounts; e++)
        claimed[e] = pm_claim(ledger, finding, &ledger->accounts[e], amounts[e]);
    double total = pm_ledger_sum(ledger, claimed);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    while (parts->len < PM_MOST_LISTED) {
        size_t e = pm_ledger_largest(ledger, claimed);
        if (claimed[e] <= (parts->len ? 0.05 * total : 0))
            break;
        g_ptr_array_add(parts, (void *)pm_phrase("%s (%s)", pm_short(ledger->accounts[e].name),
                                                 pm_amount(ledger, claimed[e])));
        claimed[e] = 0;
    }
    pm_say(finding, "%s%s", pm_ledger_sum(ledger, claimed) > 0.1 * total ? "calls such as " : "",
           pm_listed(parts));
}

double pm_ledger_sum(const PmLedger *ledger, const double *amounts)
{
    double sum = 0;
    for (size_t e = 0; e < ledger->n_accounts; e++)
        sum += amounts[e];
    return sum;
}

size_t pm_ledger_largest(const PmLedger *ledger, const double *amounts)
{
    size_t largest = 0;
    for (size_t e = 1; e < ledger->n_accounts; e++)
        if (pm_exceeds(amounts[e], amounts[largest]))
            largest = e;
    return largest;
}
