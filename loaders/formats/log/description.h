/* A description of an application's log, as docs/log-descriptions.md defines it: the patterns that find its
 * values and timers, and the formulas over them. */
#pragma once

#include "loaders/formats/log/pattern.h"

enum {
    PM_LOG_MOST_VARIABLES = 128
};

/* The variables that every description has, ahead of its own. */
#define PM_LOG_COMMON_VARIABLES "time|cores|ranks|threads|program|_largest"
enum {
    PM_LOG_TIME,
    PM_LOG_CORES,
    PM_LOG_RANKS,
    PM_LOG_THREADS,
    PM_LOG_PROGRAM,
    PM_LOG_LARGEST, /* the time of the largest timer */
};

/* The numbers of a table's row. A timer without a mean overlaps others. */
#define PM_LOG_FIELDS "calls|min|mean|max|inclusive|inclusive_max"
typedef enum {
    PM_LOG_CALLS,
    PM_LOG_MIN,
    PM_LOG_MEAN,
    PM_LOG_MAX,
    PM_LOG_INCLUSIVE,
    PM_LOG_INCLUSIVE_MAX,
    PM_LOG_FIELD_COUNT,
} PmLogField;

typedef enum {
    PM_LOG_RECOGNISE,
    PM_LOG_START,
    PM_LOG_BLOCK,
    PM_LOG_VALUE,
    PM_LOG_SUM,
    PM_LOG_COUNT,
    PM_LOG_LAYOUT,
    PM_LOG_GROUP, /* matches the names of timers, not lines */
} PmLogRuleKind;

typedef struct {
    PmLogRuleKind kind;
    char *key;
    PmLogPattern *pattern;
} PmLogRule;

typedef struct {
    PmLogPattern *after, *until; /* may be NULL */
    GPtrArray *rows;             /* of PmLogPattern */
    char *formulas[PM_LOG_FIELD_COUNT];
    char *parent; /* the timer that includes these; may be NULL */
    bool adds_repeats, is_indented;
} PmLogTable;

/* What diagnose tells the program's users about some timers. */
typedef struct {
    PmLogPattern *timers;
    char *on_imbalance, *on_scaling; /* may be NULL */
} PmLogAdvice;

typedef struct {
    char *name;
    char *formula; /* may be NULL */
    bool is_count;
} PmLogVariable;

typedef struct {
    const char *name;       /* interned */
    char *summary, *sample; /* may be NULL */
    unsigned sample_line;
    char *hint, *measure;             /* may be NULL */
    char *finished, *failed, *ignore; /* formulas; may be NULL */
    bool is_library;
    GPtrArray *rules, *tables, *advice;
    GPtrArray *variables;
    GArray *formula_order; /* of guint: the variables that have one, as the description lists them */

    void *parser; /* made on first use, with the numbers that it reads */
    double operands[PM_LOG_MOST_VARIABLES];
} PmLogDescription;

/* Errors name `path` and the line. Unless `checks`, patterns and formulas are trusted to compile. */
PmLogDescription *pm_log_description_parse(const char *text, const char *path, bool checks, GError **error);
void pm_log_description_free(PmLogDescription *description);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmLogDescription, pm_log_description_free)

static inline PmLogVariable *pm_log_variable(const PmLogDescription *description, size_t index)
{
    return description->variables->pdata[index];
}

/* The index of a variable, or -1. */
int pm_log_variable_named(const PmLogDescription *description, const char *name);

/* The first of the alternatives in "a; b" that has a finite value, or NAN. `numbers` are those of the
 * variables. Workers may call this at the same time. */
double pm_log_evaluate(PmLogDescription *description, const char *formula, const double *numbers);
