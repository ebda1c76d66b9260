/* Writes small synthetic TAU profiles. */
#pragma once

#include <stddef.h>

#define ATTRIBUTE(key, value) "<attribute><name>" key "</name><value>" value "</value></attribute>"

/* One thread's file. `rows` are timer rows, each with its line end; `attributes` is its metadata. */
void write_profile(const char *path, const char *metric, const char *attributes, const char *rows);

/* The file of a rank that spends `seconds` in the one event "work". */
void write_rank(const char *folder, int rank, const char *attributes, int seconds);

/* A file for each rank. `events` are names joined by |, and `seconds` is ranks x events exclusive times,
 * where 0 means that the event did not run. */
void write_trial(const char *folder, const char *attributes, const char *events, size_t ranks,
                 const double *seconds);

/* A trial whose ranks all spend `seconds` in the one event "work". */
void write_even_trial(const char *folder, const char *attributes, size_t ranks, double seconds);
