/* Tells what the words before a number say about it, and what those after it do. */
#pragma once

#include "loaders/formats/output/statement.h"

typedef struct {
    PmStatementKind kind; /* of a number without a unit */
    char *key;
    char *key_of_time;   /* for a number with a unit of time; NULL if that is no run time either */
    bool speaks_of_time; /* as "elapsed" and "took" do */
    bool takes_text;     /* a word may be its value, as for "solver" */
    bool is_size;
    bool may_count; /* "thread" may say which one, or how many */
    bool is_prefix; /* such as "INFO" */
} PmLabelSense;

PmLabelSense *pm_label_sense_new(const char *label);

/* For the words after a number, such as "MPI ranks per node". The kind is PM_STATES_NOTHING unless they name
 * what it counts. */
PmLabelSense *pm_noun_sense_new(const char *words);

void pm_label_sense_free(PmLabelSense *sense);
