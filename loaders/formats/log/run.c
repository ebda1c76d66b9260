#include "loaders/formats/log/run.h"

#include <math.h>
#include <string.h>

/* Two runs that agree in this many digits of measurements and dates do not do so by chance. */
enum {
    TELLING_DIGITS = 5
};

static void free_timer(void *data)
{
    g_free(((PmLogTimer *)data)->name);
    g_free(data);
}

PmLogRun *pm_log_run_new(PmLogDescription *description)
{
    size_t count = description->variables->len;
    PmLogRun *run = g_new(PmLogRun, 1);
    *run = (PmLogRun){.description = description,
                      .numbers = g_new(double, count),
                      .texts = g_new0(char *, count),
                      .timers = g_ptr_array_new_with_free_func(free_timer)};
    for (size_t v = 0; v < count; v++)
        run->numbers[v] = pm_log_variable(description, v)->is_count ? 0 : NAN;
    return run;
}

void pm_log_run_free(PmLogRun *run)
{
    if (!run)
        return;
    for (size_t v = 0; v < run->description->variables->len; v++)
        g_free(run->texts[v]);
    g_free(run->texts);
    g_free(run->numbers);
    g_ptr_array_unref(run->timers);
    g_free(run);
}

PmLogRun *pm_log_run_copy_values(const PmLogRun *run)
{
    PmLogRun *copy = pm_log_run_new(run->description);
    for (size_t v = 0; v < run->description->variables->len; v++)
        pm_log_run_set(copy, v, run->numbers[v], g_strdup(run->texts[v]));
    return copy;
}

PmLogTimer *pm_log_run_add_timer(PmLogRun *run, const char *name)
{
    PmLogTimer *timer = g_new(PmLogTimer, 1);
    *timer = (PmLogTimer){.name = g_strdup(name), .parent = PM_LOG_NO_TIMER};
    for (PmLogField field = 0; field < PM_LOG_FIELD_COUNT; field++)
        timer->field[field] = NAN;
    g_ptr_array_add(run->timers, timer);
    return timer;
}

void pm_log_run_set(PmLogRun *run, size_t variable, double number, char *text)
{
    g_free(run->texts[variable]);
    run->texts[variable] = text;
    run->numbers[variable] = number;
}

static double longest_time(const PmLogTimer *timer)
{
    double longest = 0;
    for (PmLogField field = PM_LOG_MIN; field < PM_LOG_FIELD_COUNT; field++)
        longest = fmax(longest, timer->field[field]);
    return longest;
}

static const PmLogTimer *largest_timer(const PmLogRun *run)
{
    const PmLogTimer *largest = NULL;
    for (size_t i = 0; i < run->timers->len; i++)
        if (!largest || longest_time(run->timers->pdata[i]) > longest_time(largest))
            largest = run->timers->pdata[i];
    return largest;
}

const char *pm_log_run_timed_by(const PmLogRun *run)
{
    const char *formula = pm_log_variable(run->description, PM_LOG_TIME)->formula;
    const PmLogTimer *largest = g_strcmp0(formula, "_largest") == 0 ? largest_timer(run) : NULL;
    return largest ? largest->name : NULL;
}

/* A count that no job can have is unknown. */
static void count_workers(PmLogRun *run)
{
    double *number = run->numbers;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t v = PM_LOG_CORES; v <= PM_LOG_THREADS; v++)
            if (!(number[v] >= 1 && number[v] <= G_MAXINT && number[v] == floor(number[v])))
                pm_log_run_set(run, v, NAN, NULL);
        double threads = isnan(number[PM_LOG_THREADS]) ? 1 : number[PM_LOG_THREADS];
        if (pass == 0 && isnan(number[PM_LOG_CORES]))
            number[PM_LOG_CORES] =
                isnan(number[PM_LOG_RANKS]) ? number[PM_LOG_THREADS] : number[PM_LOG_RANKS] * threads;
        if (pass == 0 && isnan(number[PM_LOG_RANKS]))
            number[PM_LOG_RANKS] = number[PM_LOG_CORES] / threads;
    }
}

static bool holds(const PmLogRun *run, const char *formula)
{
    return formula && pm_log_evaluate(run->description, formula, run->numbers) > 0;
}

bool pm_log_run_complete(PmLogRun *run)
{
    PmLogDescription *description = run->description;
    const PmLogTimer *largest = largest_timer(run);
    run->numbers[PM_LOG_LARGEST] = largest ? longest_time(largest) : NAN;
    for (size_t i = 0; i < description->formula_order->len; i++) {
        size_t v = g_array_index(description->formula_order, guint, i);
        double number = pm_log_evaluate(description, pm_log_variable(description, v)->formula, run->numbers);
        if (number != run->numbers[v])
            pm_log_run_set(run, v, fabs(number) <= 1e30 ? number : NAN, NULL);
    }
    count_workers(run);
    bool finished = description->finished ? holds(run, description->finished) : pm_log_run_has_time(run);
    run->status = holds(run, description->failed) ? PM_LOG_FAILED
                  : finished                      ? PM_LOG_FINISHED
                                                  : PM_LOG_UNFINISHED;
    return !holds(run, description->ignore) && (pm_log_run_has_time(run) || run->status != PM_LOG_FINISHED);
}

static size_t count_digits(const char *text, double number)
{
    char printed[G_ASCII_DTOSTR_BUF_SIZE];
    text = text ? text : g_ascii_formatd(printed, sizeof printed, "%.9g", number);
    size_t digits = 0;
    for (const char *at = text + strspn(text, "0."); strpbrk(text, ".:") && *at; at++)
        digits += g_ascii_isdigit(*at) != 0;
    return digits;
}

static bool timers_agree(const GPtrArray *a, const GPtrArray *b, size_t *digits)
{
    for (size_t i = 0; i < MIN(a->len, b->len); i++) {
        double time = longest_time(a->pdata[i]);
        if (time != longest_time(b->pdata[i]))
            return false;
        *digits += count_digits(NULL, time);
    }
    return true;
}

bool pm_log_runs_are_one(const PmLogRun *a, const PmLogRun *b)
{
    size_t digits = 0;
    if (a->description != b->description || a->numbers[PM_LOG_TIME] != b->numbers[PM_LOG_TIME] ||
        !timers_agree(a->timers, b->timers, &digits))
        return false;
    /* What is worked out may differ, since one file tells more than the other. */
    digits += count_digits(a->texts[PM_LOG_TIME], a->numbers[PM_LOG_TIME]);
    for (size_t v = PM_LOG_TIME + 1; v < a->description->variables->len; v++) {
        if (!a->texts[v] || !b->texts[v])
            continue;
        if (a->numbers[v] != b->numbers[v] && !g_str_equal(a->texts[v], b->texts[v]))
            return false;
        if (!g_str_equal(pm_log_variable(a->description, v)->name, "version"))
            digits += count_digits(a->texts[v], a->numbers[v]);
    }
    return digits >= TELLING_DIGITS;
}

size_t pm_log_run_detail(const PmLogRun *run)
{
    size_t detail = run->timers->len + (run->status == PM_LOG_UNFINISHED ? 0 : G_MAXINT);
    for (size_t v = 0; v < run->description->variables->len; v++)
        detail += run->texts[v] != NULL;
    return detail;
}
