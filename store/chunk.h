/* A chunk is a sequence of arrays of numbers or texts in a zlib stream, the same on any machine and exact to
 * the last bit. docs/store-format.md has the layout. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Which of a trial's chunks it is. */
typedef struct {
    const char *content;
    size_t block;
    int metric;       /* -1 if it belongs to none */
    const char *kind; /* of its events; "" if it has none */
} PmChunkKey;

enum {
    PM_DIGEST_BYTES = 32
};

typedef struct {
    PmChunkKey key;
    GByteArray *data; /* until it is sealed, as is the next */
    GArray *plane_ends;
    uint8_t *packed;
    size_t length, size; /* after and before compression */
    uint8_t digest[PM_DIGEST_BYTES];
    bool is_spillable, is_spilled;
} PmChunk;

/* An array that owns its chunks. */
GPtrArray *pm_chunks_new(void);

/* Starts a chunk at the end of that array. Arrays are put in it, and then it is sealed. */
PmChunk *pm_chunk_start(GPtrArray *chunks, PmChunkKey key);
void pm_chunk_put_numbers(PmChunk *chunk, const double *numbers, size_t count);
void pm_chunk_put_texts(PmChunk *chunk, const GPtrArray *texts);
void pm_chunk_seal(PmChunk *chunk);

/* Adds a sealed chunk with the content of another. */
void pm_chunk_repeat(GPtrArray *chunks, PmChunkKey key, const PmChunk *earlier);

/* Moves a large sealed chunk out of memory, also after it has been read. */
void pm_chunk_spill(PmChunk *chunk);

static inline void pm_chunk_put_array(PmChunk *chunk, const GArray *numbers)
{
    pm_chunk_put_numbers(chunk, (const double *)numbers->data, numbers->len);
}

/* Takes the arrays in the order they were put. After the first fault it gives only empty ones. A worker keeps
 * one reader for all its chunks, and so allocates next to nothing. */
typedef struct {
    GByteArray *packed, *plain;
    size_t position;
    bool damaged;
} PmChunkReader;

PmChunkReader *pm_chunk_reader_new(void);
void pm_chunk_reader_free(PmChunkReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmChunkReader, pm_chunk_reader_free)

/* Unpacks the stored bytes in `packed`. */
void pm_chunk_unseal(PmChunkReader *reader, size_t size);

/* Both fill an array, of double or of uint32_t, and return true if it has the expected count. */
bool pm_chunk_take_numbers(PmChunkReader *reader, size_t count, GArray *numbers);
bool pm_chunk_take_indices(PmChunkReader *reader, size_t count, size_t limit, GArray *indices);

/* The same for the lengths of `count` lists, of which it returns the sum. */
size_t pm_chunk_take_lengths(PmChunkReader *reader, size_t count, GArray *lengths);

/* The count of the next array. */
size_t pm_chunk_peek_count(const PmChunkReader *reader);

/* The texts are interned. */
GPtrArray *pm_chunk_take_texts(PmChunkReader *reader);
