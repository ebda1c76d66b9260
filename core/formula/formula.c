#include "core/formula/formula.h"

#include <fenv.h>
#include <math.h>
#include <muParserDLL.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formula/builtin_formulas.h"

#define UNDEFINED_STEP (FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW)
#define PROBE_TOLERANCE 1e-11

enum {
    PROBES = 48,
    LONGEST_EXPRESSION = 4000, /* below muparser's own limit */
};

/* Of muparser's EErrorCodes, which only its C++ header declares. */
enum {
    UNEXPECTED_END = 2,
    UNEXPECTED_ARGUMENT = 4,
    UNEXPECTED_NUMBER = 5,
    UNEXPECTED_VARIABLE = 6,
    MISSING_PARENTHESIS = 11,
    UNEXPECTED_FUNCTION = 12,
    TOO_MANY_ARGUMENTS = 14,
    TOO_FEW_ARGUMENTS = 15,
};

/* The processor's flags tell of a division by zero even where the result hides it, as in 1/(a/b). */
double pm_formula_evaluate(PmFormula *formula)
{
    for (size_t i = 0; i < formula->n_operands; i++)
        if (isnan(formula->inputs[i]))
            return NAN;
    if (fetestexcept(UNDEFINED_STEP))
        feclearexcept(UNDEFINED_STEP);
    double value = mupEval(formula->parser);
    if (fetestexcept(UNDEFINED_STEP))
        return NAN;
    /* A sum of metrics must have a value everywhere, and its factors have passed this limit in the probes. */
    return pm_metric_adds_up(&formula->metric) || fabs(value) <= PM_LARGEST_VALUE ? value + 0.0 : NAN;
}

static const char *describe_fault(int code)
{
    switch (code) {
    case UNEXPECTED_END:
        return "the formula is incomplete";
    case UNEXPECTED_ARGUMENT:
        return "a comma stands outside a function; write decimals with a point";
    case UNEXPECTED_NUMBER:
    case UNEXPECTED_VARIABLE:
    case UNEXPECTED_FUNCTION:
        return "an operator is missing before this";
    case MISSING_PARENTHESIS:
        return "a ')' is missing";
    case TOO_MANY_ARGUMENTS:
    case TOO_FEW_ARGUMENTS:
        return "this function has the wrong number of arguments";
    default:
        return "something is missing or out of place";
    }
}

static bool refuse_syntax(const PmFormula *formula, GError **error)
{
    const PmFormulaText *text = formula->text;
    int code = mupGetErrorCode(formula->parser);
    g_autofree char *token = g_strstrip(g_strdup(mupGetErrorToken(formula->parser)));
    size_t reported = MIN((size_t)mupGetErrorPos(formula->parser), text->expression->len - 1);
    /* muparser reports the start of some tokens and the end of others. */
    const char *found = g_strrstr_len(text->expression->str, (gssize)(reported + strlen(token)), token);
    size_t at = found && *token ? (size_t)(found - text->expression->str) : reported;
    bool at_end = code == UNEXPECTED_END || code == MISSING_PARENTHESIS;
    size_t place = at_end ? strlen(text->typed) : g_array_index(text->places, size_t, at);
    return pm_formula_text_refuse(text, place, describe_fault(code), error);
}

static bool compile(PmFormula *formula, GError **error)
{
    const PmFormulaText *text = formula->text;
    if (text->expression->len > LONGEST_EXPRESSION)
        return pm_fail_usage(error, "--metric: the formula is too long; shorten it");
    formula->parser = mupCreate(muBASETYPE_FLOAT);
    for (size_t i = 0; i < formula->n_operands; i++) {
        g_autofree char *name = g_strdup_printf(PM_OPERAND_NAME, i);
        mupDefineVar(formula->parser, name, &formula->inputs[i]);
    }
    mupSetExpr(formula->parser, text->expression->str);
    int results = 0;
    mupEvalMulti(formula->parser, &results);
    if (mupError(formula->parser))
        return refuse_syntax(formula, error);
    return results == 1 || pm_fail_usage(error,
                                         "--metric '%s': a comma stands outside a function; "
                                         "give one formula, and write decimals with a point",
                                         text->typed);
}

static void draw_inputs(PmFormula *formula, GRand *random, double lowest_power, double highest_power)
{
    double size = pow(10, g_rand_double_range(random, lowest_power, highest_power));
    for (size_t i = 0; i < formula->n_operands; i++)
        formula->inputs[i] = size * g_rand_double_range(random, 0.1, 1);
}

/* muparser shows no syntax tree. But a formula without steps that agrees with a weighted sum at random
 * points, of either sign and any size, is that sum. */
static bool is_linear(PmFormula *formula, GRand *random)
{
    size_t count = formula->n_operands;
    g_autofree double *factors = g_new(double, count + 1);
    for (size_t unit = 0; unit <= count; unit++) {
        for (size_t i = 0; i < count; i++)
            formula->inputs[i] = i == unit;
        factors[unit] = pm_formula_evaluate(formula);
    }
    bool linear = !formula->text->has_steps && factors[count] == 0;
    for (int probe = 0; linear && probe < PROBES; probe++) {
        draw_inputs(formula, random, probe - 10, probe - 9);
        double sum = 0, magnitude = 0;
        for (size_t i = 0; i < count; i++) {
            formula->inputs[i] *= g_rand_boolean(random) ? 1 : -1;
            sum += factors[i] * formula->inputs[i];
            magnitude += fabs(factors[i] * formula->inputs[i]);
        }
        linear = magnitude < 1e80 && fabs(pm_formula_evaluate(formula) - sum) <= PROBE_TOLERANCE * magnitude;
    }
    return linear;
}

/* True if doubling every metric of a kind up to `last_kind` multiplies the value by `factor`. */
static bool grows_with(PmFormula *formula, const PmTrial *trial, PmMetricKind last_kind, double factor,
                       GRand *random)
{
    bool defined = false;
    for (int probe = 0; probe < PROBES; probe++) {
        draw_inputs(formula, random, -6, 12);
        double before = pm_formula_evaluate(formula);
        for (size_t i = 0; i < formula->n_operands; i++)
            if (formula->operands[i] != PM_CALLS_OPERAND &&
                pm_trial_metric(trial, formula->operands[i])->kind <= last_kind)
                formula->inputs[i] *= 2;
        if (fabs(pm_formula_evaluate(formula) - factor * before) > PROBE_TOLERANCE * fabs(before))
            return false;
        defined |= fabs(before) > 0;
    }
    return defined;
}

static void find_meaning(PmFormula *formula, const PmTrial *trial)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    PmMetric *metric = &formula->metric;
    metric->adds_up = is_linear(formula, random);
    if (metric->adds_up || grows_with(formula, trial, PM_METRIC_CPU_TIME, 2, random) ||
        grows_with(formula, trial, PM_METRIC_COUNTER, 2, random)) {
        metric->quantity = metric->adds_up ? PM_QUANTITY_COUNT : PM_QUANTITY_UNIT_COST;
        metric->direction = PM_LOWER_IS_BETTER;
    } else if (grows_with(formula, trial, PM_METRIC_CPU_TIME, 0.5, random)) {
        metric->quantity = PM_QUANTITY_RATE;
        metric->direction = PM_HIGHER_IS_BETTER;
        /* A run's value is that of its mean thread. A rate of calls is no thread's own share of the work. */
        metric->basis = formula->uses_calls ? PM_OF_PROBLEM : PM_OF_WORKER;
        metric->unit = pm_is_builtin_formula(metric->name) ? pm_measure_of(metric->name).unit : metric->unit;
    }
}

/* For a ratio: time, or else cycles, or else the last metric named, which is mostly the divisor. */
static size_t choose_main(const PmFormula *formula, const PmTrial *trial)
{
    size_t last = PM_CALLS_OPERAND;
    for (size_t i = 0; i < formula->n_operands; i++)
        last = formula->operands[i] == PM_CALLS_OPERAND ? last : formula->operands[i];
    if (pm_metric_adds_up(&formula->metric) && last != PM_CALLS_OPERAND)
        return last;
    const PmMetric *cost = pm_trial_find_metric(trial, "time", NULL);
    if (!cost)
        cost = pm_trial_find_metric(trial, "PAPI_TOT_CYC", NULL);
    if (cost)
        return (size_t)(cost - pm_trial_metric(trial, 0));
    return last == PM_CALLS_OPERAND ? 0 : last;
}

PmFormula *pm_formula_new(const PmTrial *trial, const char *typed, GError **error)
{
    PmFormulaText *text = pm_formula_text_new(trial, typed, error);
    if (!text)
        return NULL;
    g_autoptr(PmFormula) formula = g_new(PmFormula, 1);
    *formula = (PmFormula){.metric = {.name = pm_intern(typed),
                                      .kind = PM_METRIC_COUNTER,
                                      .quantity = PM_QUANTITY_RATIO,
                                      .unit = pm_intern(""),
                                      .definition = pm_intern(text->definition->str)},
                           .text = text,
                           .n_operands = text->operands->len,
                           .operands = (const void *)text->operands->data,
                           .inputs = g_new0(double, text->operands->len)};
    for (size_t i = 0; i < formula->n_operands; i++)
        formula->uses_calls |= formula->operands[i] == PM_CALLS_OPERAND;
    bool compiled;
    /* muparser's C interface passes texts through one static buffer. */
#pragma omp critical(muparser)
    compiled = compile(formula, error);
    if (!compiled)
        return NULL;
    find_meaning(formula, trial);
    formula->main = choose_main(formula, trial);
    return g_steal_pointer(&formula);
}

void pm_formula_free(PmFormula *formula)
{
    g_clear_pointer(&formula->parser, mupRelease);
    pm_formula_text_free(formula->text);
    g_free(formula->inputs);
    g_free(formula);
}
