/* The numbers of one metric of a .cubex file: a row for each call, with a value for each location. */
#pragma once

#include "loaders/formats/cube/anchor.h"

typedef struct PmCubeData PmCubeData;

/* False for a derived metric, and for one whose values are not single numbers that add up. */
bool pm_cube_is_readable(const PmCubeMetric *metric);

/* Reads and checks the index of a readable metric. */
PmCubeData *pm_cube_data_open(const PmCubeMembers *members, const PmCubeAnchor *anchor,
                              const PmCubeMetric *metric, GError **error);
void pm_cube_data_free(PmCubeData *data);

/* The values of `count` locations from the id `first`: for each call, a run that starts `stride` after the
 * last. */
typedef struct {
    size_t first, count, stride;
    double *exclusive, *inclusive;
} PmCubeBlock;

enum {
    PM_CUBE_WIDEST_BLOCK = 256
};

/* Fills a block. A value that is not finite or too large becomes NAN. Workers may call this at the same time.
 */
bool pm_cube_data_read(const PmCubeData *data, const PmCubeBlock *block, GError **error);
