/* Reads a program's output to its end, in constant memory, and parts it into runs. */
#pragma once

#include "core/trial/metadata.h"
#include "core/trial/request.h"
#include "loaders/formats/output/statement.h"
#include "loaders/io/stream.h"

/* A time or a rate that a run has stated, once or several times. All text is interned. */
typedef struct {
    const char *key;
    PmStatementOrigin origin;
    bool is_rate;
    GPtrArray *cells;
    size_t statements; /* that gave the cells; more than they are, where only some could be kept */
    const char *greatest;
    double least_value, greatest_value;
} PmOutputMeasure;

typedef struct {
    size_t line;
    PmMetadata *counts, *settings;
    GPtrArray *measures;
    const char *failure; /* interned; may be NULL */
} PmOutputRun;

PmOutputRun *pm_output_run_new(size_t line);
void pm_output_run_free(PmOutputRun *run);
PmOutputMeasure *pm_output_run_find(const PmOutputRun *run, const char *key);

/* Moves to `run` all that it lacks of `other`. */
void pm_output_run_absorb(PmOutputRun *run, PmOutputRun *other);

/* The seconds or the number in a cell, or NAN. */
double pm_output_value(const char *cell);

/* Returns an array of PmOutputRun, which is empty for a file that is not text. */
GPtrArray *pm_output_scan(const char *path, PmStream *stream, const PmRequest *request, GError **error);

/* What a file has, outside its comments. */
typedef struct {
    bool measure, timer;
    bool fraction;         /* under a label of unknown meaning */
    bool starts_with_run;  /* the first line that has a measure has a count too */
    double greatest_count; /* 0 if it states none */
    size_t measures;       /* the lines that state one, outside reports of progress */
    size_t last_line;      /* of those */
    size_t named_measures; /* those of them in which the label speaks of time or of a rate */
} PmOutputSigns;

/* Of a long file, it reads only as far as it takes to meet a named measure. `only_start` consumes nothing. */
PmOutputSigns pm_output_signs(PmStream *stream, bool only_start);
