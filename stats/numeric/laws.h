/* Scaling laws: sums of terms c * x^i * log2(x)^j, with such a factor for each parameter, and what can be
 * read off them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    PM_MOST_TERMS = 4,
    PM_MOST_PARAMETERS = 3,
};

/* A value of each parameter. Those that are not in use are 0. */
typedef struct {
    double of[PM_MOST_PARAMETERS];
} PmPlace;

/* What x is. */
typedef enum {
    PM_AXIS_STRONG, /* workers that share one problem */
    PM_AXIS_WEAK,   /* workers with a problem each */
    PM_AXIS_SIZE,   /* anything else, such as the size of the problem */
} PmAxis;

typedef enum {
    PM_LAW_CONSTANT,
    PM_LAW_AMDAHL,
    PM_LAW_AMDAHL_COMM,
    PM_LAW_USL,
    PM_LAW_GUSTAFSON, /* its terms add up to 1 / time */
    PM_LAW_EXTRAP,
    PM_LAW_FAMILIES,
} PmLawFamily;

#define PM_LAW_NAMES "constant|amdahl|amdahl+comm|usl|gustafson|extrap"

const char *pm_law_name(PmLawFamily family);

/* x^(numerator / denominator) * log2(x)^logs; all zeros are 1. */
typedef struct {
    int numerator, denominator, logs;
} PmFactor;

typedef struct {
    PmFactor of[PM_MOST_PARAMETERS];
} PmTerm;

typedef struct {
    PmLawFamily family;
    double prior; /* its weight before any measurement */
    size_t n_terms;
    PmTerm terms[PM_MOST_TERMS];
    double coefficients[PM_MOST_TERMS];
} PmLaw;

/* Every PmLaw of one parameter that suits the axis and is defined from `smallest` on, with coefficients of
 * 0. */
GArray *pm_laws_for(PmAxis axis, double smallest);

/* Every PmFactor but 1 that is defined from `smallest` on. */
GArray *pm_factors_from(double smallest);

/* Against 1 for x. Neighbouring factors fit noisy points alike, so this decides for the plainer one. */
double pm_factor_prior(PmFactor factor, PmAxis axis);

/* What a law's prior is multiplied by if it has no constant. */
#define PM_NO_CONSTANT_PRIOR 0.125

double pm_factor_at(PmFactor factor, double x);
double pm_term_at(PmTerm term, PmPlace place);
double pm_law_at(const PmLaw *law, PmPlace place);

/* True if the coefficients mean what the family says, and the law is positive from `smallest` on. */
bool pm_law_is_physical(const PmLaw *law, PmPlace smallest);

/* Such as "0.32 + 9/p". Coefficients have four digits, or more if the text would else miss the law by 0.1%
 * at `smallest`, where terms can cancel. */
char *pm_law_formula(const PmLaw *law, const char *const *variables, PmPlace smallest);

/* The next two are for laws of one parameter. */

/* The part of the time on one worker that more workers do not shorten; under Gustafson's law, his serial
 * part. NAN if the law has no such reading. */
double pm_law_serial_fraction(const PmLaw *law, PmAxis axis);

/* The whole count above `smallest` with the greatest speedup. NAN if it only falls, or still rises at 100
 * times `largest`. */
double pm_law_peak(const PmLaw *law, PmAxis axis, double smallest, double largest);
