/* The derived metrics that are known by name, such as mflops. */
#pragma once

#include "core/trial/trial.h"

/* Adds their names to the list. */
void pm_builtin_formula_names(GPtrArray *names);

/* In any letter case. */
bool pm_is_builtin_formula(const char *name);

/* The first of its definitions whose counters the trial has; or else the error says which to record. */
const char *pm_builtin_formula(const PmTrial *trial, const char *name, GError **error);
