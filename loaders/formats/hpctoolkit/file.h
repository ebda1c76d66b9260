/* Checked reading of the files of an HPCToolkit database, which are structures that point at one another.
 * A read outside the file gives 0 and marks it damaged, so that a caller checks once after many. */
#pragma once

#include "loaders/io/stream.h"

typedef struct {
    char *path;
    GMappedFile *mapping;
    const char *bytes;
    uint64_t size;
    bool is_damaged;
} PmHpcFile;

/* Opens meta.db or profile.db, for the `kind` "meta" or "prof", and checks its version and its end. */
bool pm_hpc_open(PmHpcFile *file, const char *folder, const char *name, const char *kind, GError **error);
void pm_hpc_close(PmHpcFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmHpcFile, pm_hpc_close)

/* The unsigned number of `bytes` bytes at an offset. */
uint64_t pm_hpc_number(PmHpcFile *file, uint64_t at, size_t bytes);

/* The offset that is stored at `at`: within the file, or 0 for none. */
uint64_t pm_hpc_pointer(PmHpcFile *file, uint64_t at);

/* The text that the pointer at `at` leads to, or "". */
const char *pm_hpc_text(PmHpcFile *file, uint64_t at);

uint64_t pm_hpc_section(PmHpcFile *file, unsigned index);

typedef struct {
    uint64_t first, count, stride;
} PmHpcArray;

/* The array that the pointer at `at` leads to. It is empty unless it fits, with elements of `least` bytes. */
PmHpcArray pm_hpc_array(PmHpcFile *file, uint64_t at, uint64_t count, uint64_t stride, uint64_t least);

static inline uint64_t pm_hpc_element(PmHpcArray array, uint64_t index)
{
    return array.first + index * array.stride;
}

/* Fails if the file has proved damaged, in the `part` that was read last. */
bool pm_hpc_check(const PmHpcFile *file, const char *part, GError **error);
