/* What the numbers in a Paraver trace stand for, from its .pcf and .row files. */
#pragma once

#include "loaders/trace/trace.h"

typedef enum {
    PM_PRV_IGNORED,
    PM_PRV_MPI_CALL, /* one call ends the other, and states tell nothing more of them */
    PM_PRV_CUDA_CALL,
    PM_PRV_FLUSH,
    PM_PRV_KERNEL,
    PM_PRV_FUNCTION, /* these nest */
    PM_PRV_COUNTER,
    PM_PRV_COUNTER_SET,
} PmPrvRole;

typedef struct {
    PmPrvRole role;
    int64_t number;
    const char *label;  /* interned; may be NULL */
    GHashTable *values; /* their interned labels; may be NULL */
    GHashTable *names;  /* by value, the piece's names plus 1 */
    uint32_t metric;    /* 0 until it is used */
} PmPrvType;

typedef struct {
    GHashTable *types, *states;
    GPtrArray *nodes, *threads; /* their interned names, in the order of the header */
    bool has_pcf, has_cuda;
} PmPrvLabels;

/* Reads the files beside the trace. They need not be there. The labels must be cleared even on failure. */
bool pm_prv_labels_read(PmPrvLabels *labels, const char *trace, GError **error);
void pm_prv_labels_clear(PmPrvLabels *labels);

/* NULL for a type that is not used. */
PmPrvType *pm_prv_type(PmPrvLabels *labels, int64_t number);

/* The piece's numbers for the region that a value enters, for a counter, and for a state. */
uint32_t pm_prv_region(PmTracePiece *piece, PmPrvType *type, int64_t value, const char *group);
uint32_t pm_prv_metric(PmTracePiece *piece, PmPrvType *type);
uint32_t pm_prv_state(PmTracePiece *piece, const PmPrvLabels *labels, int64_t state);

/* A region's label, or NULL. */
const char *pm_prv_label(const PmPrvType *type, int64_t value);
