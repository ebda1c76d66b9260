/* The tables of the command gpu. */
#pragma once

#include "core/table/table.h"
#include "core/trial/trial.h"

typedef struct {
    PmTable *ranks, *kernels, *copies, *idle, *host;
} PmGpuTables;

/* The caller frees each. */
PmGpuTables pm_gpu_tables_new(void);

/* For a trial that has `gpus`. `top` limits its kernels, copies and routines, unless it is 0. */
void pm_gpu_tables_add(const PmGpuTables *tables, const PmTrial *trial, size_t top);
