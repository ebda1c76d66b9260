/* The size limits on input, which docs/limits.md states. Each is far above what real runs have, and turns a
 * damaged count or a crafted file into a quick refusal. */
#pragma once

/* Loaders refuse anything larger, so that no sum of squares can overflow. */
#define PM_LARGEST_VALUE 1e100

enum {
    PM_MOST_THREADS = 1 << 24, /* of a trial */
    PM_MOST_EVENTS = 1 << 22,  /* of a trial, with its call paths */
    PM_MOST_METRICS = 1 << 12,
    PM_DEEPEST_NESTING = 10000,   /* of calls, regions and XML elements */
    PM_LONGEST_LINE = 64 << 20,   /* in bytes; also of a CSV row, an XML text or a binary record */
    PM_MOST_NAME_BYTES = 1 << 30, /* of all the events of a trial */

    PM_MOST_PAIRS = 1 << 16,         /* in the metadata of a thread */
    PM_LARGEST_WHOLE_FILE = 1 << 30, /* in bytes, of a file that is held in memory */
    PM_MOST_MEMBERS = 1 << 22,       /* files and folders in a tar file */
    PM_DEEPEST_MEMBER = 100,         /* parts of a path in a tar file */
    PM_LARGEST_SCRATCH_GB = 64,      /* of a temporary copy */

    PM_MOST_TABLE_ROWS = 1000000, /* of a timing table */
    PM_MOST_TABLE_CELLS = 20000000,
    PM_MOST_TABLES = 1000,          /* in a file */
    PM_LARGEST_DOCUMENT = 60 << 20, /* in bytes; also of aligned text and of a workbook */
    PM_MOST_DOCUMENT_LINES = 2000000,
    PM_LARGEST_UNPACKED_WORKBOOK = 200 << 20, /* in bytes, of its sheets and their texts */
    PM_LARGEST_JSON = 256 << 20,              /* in bytes, of records or a harness's results */
    PM_MOST_JSON_VALUES = 10000000,           /* in it; an object or an array counts as four */
    PM_MOST_OUTPUT_RUNS = 100000,             /* in the output of a program */

    /* gzip may give this many bytes, or this many for each that it has taken. Zeros give 1030. */
    PM_FREELY_INFLATED = 256 << 20,
    PM_MOST_INFLATION = 500,
};
