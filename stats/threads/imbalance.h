/* The tables of imbalance: what uneven work costs, who waits for it, and the roles that threads have. */
#pragma once

#include "core/table/table.h"
#include "core/view/view.h"

typedef struct {
    PmTable *events, *causes;
    PmTable *roles; /* may be set to NULL, which saves its passes over the threads */
} PmImbalanceTables;

/* Empty tables, which the caller frees. */
PmImbalanceTables pm_imbalance_tables_new(void);

/* Adds one trial. The view must have its value by thread and not be limited: here --top and --min-percent go
 * by what is lost. The trial keeps its rows. */
bool pm_imbalance_add(const PmImbalanceTables *tables, const PmView *view, GError **error);
