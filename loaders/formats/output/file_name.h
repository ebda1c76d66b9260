/* What the path of an output tells of its run, as "gcc/heat_np4_run2.out" does. */
#pragma once

#include "core/trial/metadata.h"

/* All is interned. */
typedef struct {
    PmMetadata *counts;   /* the numbers that have a noun for workers */
    PmMetadata *numbers;  /* the others, under the word before them or as "number", "number 2"... */
    const char *words;    /* the same for all runs of one variant */
    const char *identity; /* the same for all files of one run, such as its .out and its .err */
} PmOutputName;

PmOutputName pm_output_name(const char *path);
void pm_output_name_clear(PmOutputName *name);

/* True for the name of a script, a source file, an input or a document. */
bool pm_name_is_no_output(const char *path);
