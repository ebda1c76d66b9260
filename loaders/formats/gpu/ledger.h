/* Holds the rows of one recording's reports until all are read. Several may tell of the same events, such as
 * a trace and its summary, and only the best for each domain goes into the piece. */
#pragma once

#include "loaders/formats/gpu/capture.h"

typedef enum {
    PM_DOMAIN_UNKNOWN,
    PM_DOMAIN_UNUSED,
    PM_DOMAIN_KERNELS,
    PM_DOMAIN_COPIES,
    PM_DOMAIN_COPY_SIZES,
    PM_DOMAIN_CUDA, /* the first of the host's */
    PM_DOMAIN_HIP,
    PM_DOMAIN_MPI,
    PM_DOMAIN_HSA,
    PM_DOMAIN_RCCL,
    PM_DOMAIN_RANGES,
    PM_DOMAIN_SYSTEM,
    PM_DOMAINS,
} PmDomain;

#define PM_NOT_STATED (-1)

/* Whose rows they are. */
typedef struct {
    int64_t table; /* of two with the same domain, the lower is the better */
    int64_t domain;
    int64_t process, thread; /* a kernel's thread is the one that launched it */
    int64_t device, stream;
} PmLedgerKey;

typedef struct {
    uint32_t name;
    double nanoseconds, calls;
} PmLedgerTotal;

typedef struct {
    int64_t time;
    uint32_t name;
    const char *counter; /* interned; NULL for the bytes of a copy */
    double value;
} PmLedgerReading;

typedef struct {
    PmLedgerKey key;
    GArray *intervals, *totals, *readings;
    GArray *counters; /* of PmCounter */
} PmLedgerPage;

/* Added on first use. */
PmLedgerPage *pm_ledger_page(PmTracePiece *piece, PmLedgerKey key);

/* The piece's number for a name in that domain. */
uint32_t pm_ledger_name(PmTracePiece *piece, PmDomain domain, const char *text);

/* A number for the next table of the piece. `grade` is below 256, and comes first in ordering tables. */
int64_t pm_ledger_new_table(PmTracePiece *piece, const char *path, unsigned grade);
