/* Finds the header of a long CSV file, and what its columns hold. */
#pragma once

#include "core/trial/values.h"
#include "loaders/parse/csv_reader.h"

/* A column that is absent is -1. */
typedef struct {
    int trial, rank, thread, event, metric, group, unit, side, device;
    int fields[PM_FIELD_COUNT];
    double seconds_a_unit[PM_FIELD_COUNT]; /* 0 where the header names none */
} PmLongColumns;

bool pm_is_long_header(const GPtrArray *names);

bool pm_long_columns_find(const PmCsvReader *csv, PmLongColumns *columns, GError **error);
