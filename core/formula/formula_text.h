/* Finds the names in a formula among a trial's metrics, and leaves the arithmetic to muparser. */
#pragma once

#include "core/trial/trial.h"

/* In place of a metric's index. */
#define PM_CALLS_OPERAND SIZE_MAX

/* What an operand is called in the expression, given its position in `operands`. */
#define PM_OPERAND_NAME "v%zu"

typedef struct {
    const char *typed;
    GString *expression; /* for muparser */
    GArray *places;      /* of size_t: for each byte of the expression, where in `typed` it comes from */
    GArray *operands;    /* of size_t: the metrics' indexes, each once */
    GString *definition; /* with built-in formulas and the default time spelled out */
    GPtrArray *remarks;  /* the choices that were made for the user */
    bool has_steps;      /* it compares or rounds */
} PmFormulaText;

PmFormulaText *pm_formula_text_new(const PmTrial *trial, const char *typed, GError **error);
void pm_formula_text_free(PmFormulaText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmFormulaText, pm_formula_text_free)

/* Sets a usage error that points at byte `place` of what was typed, and is false. */
bool pm_formula_text_refuse(const PmFormulaText *text, size_t place, const char *fault, GError **error);
