#include "stats/numeric/laws.h"

#include <math.h>
#include <stdlib.h>

/* A peak beyond this multiple of the largest count rests on a term that was barely measured. */
#define FARTHEST_PEAK 100

/* Priors, against 1 for a constant plus x. Neighbouring terms fit noisy points alike, so these decide among
 * them for the plainer law. */
#define NAMED_PRIOR 2.0
#define FALLING_FACTOR 0.5
#define ODDITY_FACTOR (2.0 / 3)

/* Work often grows faster than the cube of a size, but hardly ever than that of the workers. */
#define STEEP_IN_WORKERS 0.05

static const PmFactor ONE = {0, 1, 0}, SHARED = {-1, 1, 0}, LINEAR = {1, 1, 0};

/* Those of Extra-P 4.2. */
static const PmFactor GROWING[] = {
    {0, 1, 1}, {0, 1, 2}, {1, 4, 0}, {1, 4, 1},  {1, 4, 2}, {1, 3, 0}, {1, 3, 1}, {1, 3, 2}, {1, 2, 0},
    {1, 2, 1}, {1, 2, 2}, {2, 3, 0}, {2, 3, 1},  {2, 3, 2}, {3, 4, 0}, {3, 4, 1}, {3, 4, 2}, {4, 5, 0},
    {1, 1, 0}, {1, 1, 1}, {1, 1, 2}, {5, 4, 0},  {5, 4, 1}, {4, 3, 0}, {4, 3, 1}, {3, 2, 0}, {3, 2, 1},
    {3, 2, 2}, {5, 3, 0}, {7, 4, 0}, {2, 1, 0},  {2, 1, 1}, {2, 1, 2}, {9, 4, 0}, {7, 3, 0}, {5, 2, 0},
    {5, 2, 1}, {5, 2, 2}, {8, 3, 0}, {11, 4, 0}, {3, 1, 0}, {3, 1, 1},
};

/* As in dense linear algebra on grids, and in quantum chemistry. */
static const PmFactor STEEP[] = {{7, 2, 0}, {4, 1, 0}, {4, 1, 1}, {9, 2, 0}, {5, 1, 0},
                                 {5, 1, 1}, {6, 1, 0}, {7, 1, 0}, {8, 1, 0}};

/* Along a tree, and along a row of a square grid of workers. */
static const PmFactor COMMUNICATION[] = {{0, 1, 1}, {1, 2, 0}};

const char *pm_law_name(PmLawFamily family)
{
    static const char *const names[] = {"constant", "amdahl", "amdahl+comm", "usl", "gustafson", "extrap"};
    return names[family];
}

static bool is_one(PmFactor factor)
{
    return !factor.numerator && !factor.logs;
}

static bool falls(PmFactor factor)
{
    return factor.numerator ? factor.numerator < 0 : factor.logs < 0;
}

static bool is_constant(PmTerm term)
{
    return is_one(term.of[0]) && is_one(term.of[1]) && is_one(term.of[2]);
}

GArray *pm_factors_from(double smallest)
{
    GArray *factors = g_array_new(false, false, sizeof(PmFactor));
    for (size_t i = 0; i < G_N_ELEMENTS(GROWING); i++) {
        PmFactor factor = GROWING[i], reciprocal = {-factor.numerator, factor.denominator, -factor.logs};
        if (!factor.logs || smallest >= 1)
            g_array_append_val(factors, factor);
        if (!factor.logs || smallest > 1)
            g_array_append_val(factors, reciprocal);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(STEEP); i++)
        if (!STEEP[i].logs || smallest >= 1)
            g_array_append_val(factors, STEEP[i]);
    return factors;
}

/* The oddity is 0 for x^2 and for log2(x), 1 for x^4, and 4 for x^(5/4) log2(x). */
double pm_factor_prior(PmFactor factor, PmAxis axis)
{
    bool steep = factor.numerator > 3 * factor.denominator;
    int oddity = factor.denominator - 1 + abs(factor.logs) - (!factor.numerator && factor.logs > 0) + steep;
    return pow(ODDITY_FACTOR, oddity) * (falls(factor) ? FALLING_FACTOR : 1) *
           (steep && axis != PM_AXIS_SIZE ? STEEP_IN_WORKERS : 1);
}

/* With a constant before the terms, and without. */
static void add_both_forms(GArray *laws, PmLawFamily family, double prior, const PmFactor *factors,
                           size_t count)
{
    PmLaw with = {.family = family, .prior = prior, .n_terms = count + 1};
    PmLaw without = {.family = family, .prior = prior * PM_NO_CONSTANT_PRIOR, .n_terms = count};
    for (size_t i = 0; i < count; i++)
        with.terms[i + 1].of[0] = without.terms[i].of[0] = factors[i];
    g_array_append_val(laws, with);
    g_array_append_val(laws, without);
}

GArray *pm_laws_for(PmAxis axis, double smallest)
{
    GArray *laws = g_array_new(false, false, sizeof(PmLaw));
    g_array_append_vals(laws, &(PmLaw){.family = PM_LAW_CONSTANT, .prior = NAMED_PRIOR, .n_terms = 1}, 1);
    if (axis == PM_AXIS_STRONG) {
        add_both_forms(laws, PM_LAW_AMDAHL, NAMED_PRIOR, &SHARED, 1);
        add_both_forms(laws, PM_LAW_USL, NAMED_PRIOR, (PmFactor[]){SHARED, LINEAR}, 2);
        for (size_t i = 0; smallest >= 1 && i < G_N_ELEMENTS(COMMUNICATION); i++)
            add_both_forms(laws, PM_LAW_AMDAHL_COMM, NAMED_PRIOR / (i ? 2 : 1),
                           (PmFactor[]){SHARED, COMMUNICATION[i]}, 2);
    }
    if (axis == PM_AXIS_WEAK)
        g_array_append_vals(laws, &(PmLaw){PM_LAW_GUSTAFSON, NAMED_PRIOR, 2, {{{ONE}}, {{SHARED}}}, {0}}, 1);
    g_autoptr(GArray) factors = pm_factors_from(smallest);
    for (size_t i = 0; i < factors->len; i++) {
        const PmFactor *factor = &g_array_index(factors, PmFactor, i);
        add_both_forms(laws, PM_LAW_EXTRAP, pm_factor_prior(*factor, axis), factor, 1);
    }
    return laws;
}

double pm_factor_at(PmFactor factor, double x)
{
    return (factor.numerator ? pow(x, (double)factor.numerator / factor.denominator) : 1) *
           (factor.logs ? pow(log2(x), factor.logs) : 1);
}

double pm_term_at(PmTerm term, PmPlace place)
{
    double product = 1;
    for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
        product *= pm_factor_at(term.of[p], place.of[p]);
    return product;
}

double pm_law_at(const PmLaw *law, PmPlace place)
{
    double sum = 0;
    for (size_t i = 0; i < law->n_terms; i++)
        sum += law->coefficients[i] * pm_term_at(law->terms[i], place);
    return law->family == PM_LAW_GUSTAFSON ? 1 / sum : sum;
}

static double constant_of(const PmLaw *law)
{
    return is_constant(law->terms[0]) ? law->coefficients[0] : 0;
}

/* Gunther's contention is the sum of the constant and the coefficient of x. */
static double serial_time(const PmLaw *law)
{
    return constant_of(law) + (law->family == PM_LAW_USL ? law->coefficients[law->n_terms - 1] : 0);
}

static bool ever_falls(const PmLaw *law)
{
    bool any = false;
    for (size_t i = 0; i < law->n_terms; i++)
        for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
            any |= falls(law->terms[i].of[p]);
    return any;
}

bool pm_law_is_physical(const PmLaw *law, PmPlace smallest)
{
    if (!(pm_law_at(law, smallest) > 0))
        return false;
    /* With one parameter it is monotonic, and may rise towards its constant. */
    if (law->family == PM_LAW_EXTRAP && smallest.of[1] == 0 && ever_falls(law))
        return constant_of(law) >= 0;
    for (size_t i = 0; i < law->n_terms; i++)
        if (!is_constant(law->terms[i]) && !(law->coefficients[i] > 0))
            return false;
    return !ever_falls(law) || serial_time(law) >= 0;
}

static char *coefficient_text(double value, int digits)
{
    bool whole = fabs(value) >= pow(10, digits - 1) && fabs(value) < 1e7;
    return whole ? g_strdup_printf("%.0f", value) : g_strdup_printf("%.*g", digits, value);
}

static int digits_needed(const PmLaw *law, PmPlace x)
{
    int digits = 4;
    for (; digits < 15; digits++) {
        PmLaw rounded = *law;
        for (size_t i = 0; i < law->n_terms; i++) {
            g_autofree char *text = coefficient_text(law->coefficients[i], digits);
            rounded.coefficients[i] = g_ascii_strtod(text, NULL);
        }
        if (fabs(pm_law_at(&rounded, x) / pm_law_at(law, x) - 1) < 1e-3)
            break;
    }
    return digits;
}

static void append_factor(GString *text, PmFactor factor, const char *variable)
{
    const char *sign = falls(factor) ? "/" : "*";
    if (factor.numerator)
        g_string_append_printf(text, "%s%s", sign, variable);
    if (factor.denominator > 1)
        g_string_append_printf(text, "^(%d/%d)", abs(factor.numerator), factor.denominator);
    else if (abs(factor.numerator) > 1)
        g_string_append_printf(text, "^%d", abs(factor.numerator));
    if (factor.logs)
        g_string_append_printf(text, "%slog2(%s)", sign, variable);
    if (abs(factor.logs) > 1)
        g_string_append_printf(text, "^%d", abs(factor.logs));
}

/* What multiplies comes before what divides. */
static void append_term(GString *text, PmTerm term, const char *const *variables)
{
    for (int falling = 0; falling < 2; falling++)
        for (size_t p = 0; p < PM_MOST_PARAMETERS; p++)
            if (!is_one(term.of[p]) && falls(term.of[p]) == falling)
                append_factor(text, term.of[p], variables[p]);
}

char *pm_law_formula(const PmLaw *law, const char *const *variables, PmPlace smallest)
{
    bool inverted = law->family == PM_LAW_GUSTAFSON;
    int digits = digits_needed(law, smallest);
    GString *text = g_string_new(inverted ? "1/(" : "");
    /* A negative constant goes last, since a spreadsheet would run a leading minus. */
    size_t first = law->coefficients[0] < 0;
    for (size_t i = 0; i < law->n_terms; i++) {
        size_t at = (first + i) % law->n_terms;
        g_autofree char *number = coefficient_text(fabs(law->coefficients[at]), digits);
        if (i)
            g_string_append(text, law->coefficients[at] < 0 ? " - " : " + ");
        g_string_append(text, number);
        append_term(text, law->terms[at], variables);
    }
    return g_string_free(g_string_append(text, inverted ? ")" : ""), false);
}

double pm_law_serial_fraction(const PmLaw *law, PmAxis axis)
{
    if (law->family == PM_LAW_GUSTAFSON)
        return law->coefficients[1] / (law->coefficients[0] + law->coefficients[1]);
    if (axis == PM_AXIS_WEAK && law->family == PM_LAW_CONSTANT)
        return 0;
    if (axis != PM_AXIS_STRONG)
        return NAN;
    PmFactor last = law->terms[law->n_terms - 1].of[0];
    bool levels_off = falls(last) && -last.numerator <= last.denominator && !last.logs && law->n_terms == 2 &&
                      law->coefficients[1] > 0;
    if (law->family == PM_LAW_EXTRAP && !levels_off)
        return NAN;
    return serial_time(law) / pm_law_at(law, (PmPlace){{1}});
}

static double speed_at(const PmLaw *law, PmAxis axis, double x)
{
    return (axis == PM_AXIS_WEAK ? x : 1) / pm_law_at(law, (PmPlace){{x}});
}

double pm_law_peak(const PmLaw *law, PmAxis axis, double smallest, double largest)
{
    if (axis == PM_AXIS_SIZE)
        return NAN;
    /* Steps of 1% find the hill, and bisection on its slope the top. */
    double first = ceil(smallest), best = first, x = first;
    while (x < fmin(FARTHEST_PEAK * largest, 1e12)) {
        x = ceil(1.01 * x);
        if (speed_at(law, axis, x) > speed_at(law, axis, best))
            best = x;
    }
    if (best == first || speed_at(law, axis, x) > speed_at(law, axis, best) * (1 - 1e-6))
        return NAN;
    double low = floor(best / 1.01), high = ceil(best * 1.01);
    while (low < high) {
        double middle = floor((low + high) / 2);
        if (speed_at(law, axis, middle + 1) > speed_at(law, axis, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
