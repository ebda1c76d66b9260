/* Reads all the rows of a table, and shares those of a large one among the workers. */
#pragma once

#include "loaders/parse/csv_reader.h"

/* A part is a loader's reader for one piece of the file. */
typedef struct {
    /* Takes the current row, for the whole or for a part. */
    bool (*read_row)(void *reader, GError **error);

    void *(*new_part)(const void *whole, PmCsvReader *csv);

    /* The part counts its lines from 0, which is `first_line` in the file. If this is false, the whole must
     * be able to read those rows itself. */
    bool (*merge)(void *whole, void *part, size_t first_line);
    GDestroyNotify free_part;
} PmCsvRowReader;

/* Starts with the current row. */
bool pm_csv_read_rows(PmCsvReader *csv, const PmCsvRowReader *reader, void *whole, GError **error);
