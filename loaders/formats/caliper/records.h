/* Adds up Caliper's records by thread and call path. The parsers of .cali and of JSON both feed it. */
#pragma once

#include "core/base/numbering.h"
#include "loaders/build/call_tree.h"
#include "loaders/loader.h"

#define PM_CALIPER_FRAME "source.function#callpath.address"

typedef enum {
    PM_CALIPER_RANK,
    PM_CALIPER_OMP_THREAD,
    PM_CALIPER_PTHREAD,
    PM_CALIPER_CHANNEL,
    PM_CALIPER_ORDER,
    PM_CALIPER_CONTEXTS, /* those above say whose record it is, and where it stands */
    PM_CALIPER_MEASURE = PM_CALIPER_CONTEXTS,
    PM_CALIPER_LABEL,
} PmCaliperRole;

typedef struct {
    char *name, *alias, *unit; /* the last two may be NULL */
    PmCaliperRole role;
    GArray *sums; /* of a measure, by slot; NAN or missing where it has no value */
    bool has_fractions;
} PmCaliperAttribute;

typedef struct {
    PmCaliperAttribute *attribute;
    double number;
} PmCaliperValue;

/* One call path of one thread. */
typedef struct {
    uint32_t node, index;
    uint32_t records; /* it stops rising at 2 */
    int order;        /* in which its thread first met the path; -1 if the file does not say */
} PmCaliperSlot;

typedef struct {
    int rank, thread; /* the rank is -1 if its records have none */
    GArray *slots;
    uint32_t next_node;    /* above that of its last slot, which is seldom in the cache */
    GHashTable *positions; /* in `slots`, by node; NULL as long as their nodes ascend */
} PmCaliperThread;

/* A link in a chain of regions or stack frames. */
typedef struct PmCaliperStep {
    struct PmCaliperStep *caller;
    const char *name;
    uint32_t node; /* PM_NO_NODE until it is looked up */
    bool visiting;
} PmCaliperStep;

typedef struct {
    PmCallTree *tree;
    PmMetadata *metadata;
    GPtrArray *attributes;
    GPtrArray *measures; /* the attributes that have sums */
    GPtrArray *threads;
    bool has_ranks, has_thread_ids;

    /* Only for records.c. */
    PmNumbering thread_numbers;
    GHashTable *pthreads;
    uint32_t n_slots;
    double context[PM_CALIPER_CONTEXTS]; /* this and the rest are of the open record */
    GPtrArray *regions, *frames;
    PmCaliperValue *values;
    size_t n_values, room_for_values;
} PmCaliper;

PmCaliper *pm_caliper_new(PmTrial *trial);
void pm_caliper_free(PmCaliper *caliper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmCaliper, pm_caliper_free)

/* `may_measure` is false for what is no number, or describes the whole run. */
PmCaliperAttribute *pm_caliper_add_attribute(PmCaliper *caliper, const char *name, const char *alias,
                                             const char *unit, bool may_measure);

/* These fill a record and end it. Their errors do not say where. A chain must last until the end. */
bool pm_caliper_put_number(PmCaliper *caliper, PmCaliperAttribute *attribute, double number, GError **error);
bool pm_caliper_put_text(PmCaliper *caliper, PmCaliperAttribute *attribute, const char *text, GError **error);
void pm_caliper_put_chain(PmCaliper *caliper, PmCaliperStep *last, bool of_frames);
bool pm_caliper_end_record(PmCaliper *caliper, GError **error);

/* NAN if there is none, or `attribute` is NULL. */
double pm_caliper_sum(const PmCaliperAttribute *attribute, const PmCaliperSlot *slot);

/* The two syntaxes. */
bool pm_caliper_read_cali(PmCaliper *caliper, const PmSource *source, GError **error);
bool pm_caliper_read_json(PmCaliper *caliper, const PmSource *source, GError **error);
