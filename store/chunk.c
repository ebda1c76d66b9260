#include "store/chunk.h"

#include <math.h>
#include <nettle/sha2.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/base/memory.h"
#include "core/base/spill.h"
#include "core/base/text.h"

enum {
    HEADER_BYTES = 8,
    MOST_DECIMALS = 9,
    TILE = 512,
    SAMPLE_BYTES = 4096,
    SMALLEST_SPILLED = 1 << 16,
    DEFLATE_RATIO_LIMIT = 1032,
};

typedef enum {
    BITS = 'b',       /* IEEE 754 doubles */
    DECIMALS = 'd',   /* whole numbers, divided by a power of ten */
    MILLIONTHS = 'm', /* those, and then divided by 1e6, as seconds are that were measured in microseconds */
    TEXTS = 't',
} Coding;

typedef struct {
    uint8_t coding, decimals, width, unused;
    uint32_t count;
} Header;
G_STATIC_ASSERT(sizeof(Header) == HEADER_BYTES);

static const double powers_of_ten[MOST_DECIMALS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

#define FIRST_INEXACT 0x1p53

typedef union {
    double number;
    uint64_t bits;
} Word;

static double unit_of(Header header)
{
    return header.coding == MILLIONTHS ? 1e6 : 1;
}

static void free_chunk(void *data)
{
    PmChunk *chunk = data;
    g_clear_pointer(&chunk->data, g_byte_array_unref);
    if (chunk->is_spillable)
        pm_spillable_free(chunk->packed, chunk->length);
    else
        g_free(chunk->packed);
    g_clear_pointer(&chunk->plane_ends, g_array_unref);
    g_free(chunk);
}

GPtrArray *pm_chunks_new(void)
{
    return g_ptr_array_new_with_free_func(free_chunk);
}

PmChunk *pm_chunk_start(GPtrArray *chunks, PmChunkKey key)
{
    PmChunk *chunk = g_new(PmChunk, 1);
    *chunk = (PmChunk){
        .key = key, .data = g_byte_array_new(), .plane_ends = g_array_new(false, false, sizeof(unsigned))};
    g_ptr_array_add(chunks, chunk);
    return chunk;
}

static void put_header(PmChunk *chunk, Header header)
{
    header.count = GUINT32_TO_LE(header.count);
    g_byte_array_append(chunk->data, (const uint8_t *)&header, sizeof header);
}

static uint8_t *add_plane(PmChunk *chunk, size_t count)
{
    unsigned start = chunk->data->len;
    g_byte_array_set_size(chunk->data, start + (unsigned)count);
    g_array_append_val(chunk->plane_ends, chunk->data->len);
    return chunk->data->data + start;
}

/* True if all the numbers are given back exactly by the codes that it finds. Adding 2^52 rounds as rint does,
 * but needs no call, so that the compiler works on several at once. Most codings fail on the first few. */
static bool try_coding(Header header, const double *restrict numbers, uint64_t *restrict codes)
{
    double power = powers_of_ten[header.decimals], unit = unit_of(header), wholes[TILE];
    for (size_t first = 0, count = 8; first < header.count; first += count, count = TILE) {
        count = MIN(count, header.count - first);
        double misses = 0;
#pragma omp simd reduction(+ : misses)
        for (size_t i = 0; i < count; i++) {
            double number = numbers[first + i], scaled = number * unit * power;
            double whole = wholes[i] = scaled < 0x1p52 ? scaled + 0x1p52 - 0x1p52 : scaled;
            misses +=
                copysign(1, number) > 0 && whole < FIRST_INEXACT && whole / power / unit == number ? 0 : 1;
        }
        if (misses > 0)
            return false;
        for (size_t i = 0; i < count; i++)
            codes[first + i] = (uint64_t)(int64_t)wholes[i];
    }
    return true;
}

/* Profilers write few digits, so most numbers are much shorter as whole numbers than as doubles. */
static Header find_codes(const double *numbers, uint32_t count, uint64_t *codes)
{
    for (int digits = 0; digits <= MOST_DECIMALS + 6; digits++) {
        Header plain = {DECIMALS, (uint8_t)digits, .count = count},
               small = {MILLIONTHS, (uint8_t)(digits - 6), .count = count};
        if (digits <= MOST_DECIMALS && try_coding(plain, numbers, codes))
            return plain;
        if (digits > 6 && try_coding(small, numbers, codes))
            return small;
    }
    memcpy(codes, numbers, count * sizeof *codes);
    return (Header){BITS, .count = count};
}

void pm_chunk_put_numbers(PmChunk *chunk, const double *numbers, size_t count)
{
    g_autofree uint64_t *codes = g_new(uint64_t, count + 1);
    Header header = find_codes(numbers, (uint32_t)count, codes);
    uint64_t any = 1;
    for (size_t i = 0; i < count; i++)
        any |= codes[i];
    header.width = (uint8_t)(8 - __builtin_clzll(any) / 8);
    put_header(chunk, header);
    for (unsigned byte = 0; byte < header.width; byte++) {
        uint8_t *restrict plane = add_plane(chunk, count);
        for (size_t i = 0; i < count; i++)
            plane[i] = (uint8_t)(codes[i] >> 8 * byte);
    }
}

void pm_chunk_put_texts(PmChunk *chunk, const GPtrArray *texts)
{
    size_t bytes = 0;
    for (size_t i = 0; i < texts->len; i++)
        bytes += strlen(texts->pdata[i]) + 1;
    put_header(chunk, (Header){TEXTS, .width = 1, .count = (uint32_t)bytes});
    char *at = (char *)add_plane(chunk, bytes);
    for (size_t i = 0; i < texts->len; i++)
        at = stpcpy(at, texts->pdata[i]) + 1;
}

/* The low bytes of measurements are noise. Left as they are, they are read ten times as fast. */
static bool is_worth_compressing(const uint8_t *plane, size_t length)
{
    uint8_t packed[SAMPLE_BYTES / 3];
    return length <= SAMPLE_BYTES ||
           compress2(packed, &(uLongf){sizeof packed}, plane, SAMPLE_BYTES, Z_BEST_SPEED) == Z_OK;
}

void pm_chunk_seal(PmChunk *chunk)
{
    g_autoptr(GByteArray) plain = g_steal_pointer(&chunk->data);
    g_autoptr(GArray) ends = g_steal_pointer(&chunk->plane_ends);
    struct sha256_ctx checksum;
    sha256_init(&checksum);
    sha256_update(&checksum, plain->len, plain->data);
    sha256_digest(&checksum, sizeof chunk->digest, chunk->digest);

    /* Each change of level ends a block, which takes a few bytes. */
    size_t room = plain->len + plain->len / 4 + (size_t)64 * (ends->len + 1);
    uint8_t *packed = g_malloc(room);
    z_stream stream = {.next_in = plain->data, .next_out = packed, .avail_out = (uInt)room};
    int status = deflateInit(&stream, Z_BEST_SPEED);
    for (unsigned i = 0, start = 0; status == Z_OK && i < ends->len;
         start = g_array_index(ends, unsigned, i++)) {
        unsigned length = g_array_index(ends, unsigned, i) - start;
        deflateParams(&stream,
                      is_worth_compressing(plain->data + start, length) ? Z_BEST_SPEED : Z_NO_COMPRESSION,
                      Z_DEFAULT_STRATEGY);
        stream.avail_in = length;
        status = deflate(&stream, Z_NO_FLUSH);
    }
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END || stream.total_in != plain->len)
        pm_out_of_memory();
    chunk->size = plain->len;
    chunk->packed = g_realloc(packed, chunk->length = stream.total_out);
    deflateEnd(&stream);
}

void pm_chunk_repeat(GPtrArray *chunks, PmChunkKey key, const PmChunk *earlier)
{
    PmChunk *chunk = g_new(PmChunk, 1);
    *chunk = *earlier;
    chunk->key = key;
    chunk->packed = memcpy(g_malloc(chunk->length), earlier->packed, chunk->length);
    chunk->is_spillable = chunk->is_spilled = false;
    g_ptr_array_add(chunks, chunk);
}

void pm_chunk_spill(PmChunk *chunk)
{
    if (chunk->is_spilled)
        pm_spill_again(chunk->packed, chunk->length);
    if (chunk->is_spillable || chunk->length < SMALLEST_SPILLED)
        return;
    g_autofree uint8_t *held = chunk->packed;
    chunk->packed = memcpy(pm_spillable_new(chunk->length), held, chunk->length);
    chunk->is_spillable = true;
    chunk->is_spilled = pm_spill(chunk->packed, chunk->length);
}

PmChunkReader *pm_chunk_reader_new(void)
{
    PmChunkReader *reader = g_new(PmChunkReader, 1);
    *reader = (PmChunkReader){.packed = g_byte_array_new(), .plain = g_byte_array_new()};
    return reader;
}

void pm_chunk_reader_free(PmChunkReader *reader)
{
    g_byte_array_unref(reader->packed);
    g_byte_array_unref(reader->plain);
    g_free(reader);
}

void pm_chunk_unseal(PmChunkReader *reader, size_t size)
{
    reader->position = 0;
    reader->damaged =
        size > G_MAXINT / sizeof(double) || size > (size_t)DEFLATE_RATIO_LIMIT * reader->packed->len;
    if (reader->damaged)
        return;
    uLongf unpacked = size;
    g_byte_array_set_size(reader->plain, (unsigned)size);
    int status = uncompress(reader->plain->data, &unpacked, reader->packed->data, reader->packed->len);
    if (status == Z_MEM_ERROR)
        pm_out_of_memory();
    reader->damaged = status != Z_OK || unpacked != size;
}

/* Of width 0 if there is no sound array. */
static Header peek_header(const PmChunkReader *reader)
{
    Header header;
    if (reader->damaged || reader->plain->len - reader->position < HEADER_BYTES)
        return (Header){0};
    memcpy(&header, reader->plain->data + reader->position, sizeof header);
    header.count = GUINT32_FROM_LE(header.count);
    bool is_scaled = header.coding == DECIMALS || header.coding == MILLIONTHS;
    bool known = is_scaled ? header.decimals <= MOST_DECIMALS && header.width < 8
                           : (header.coding == BITS || header.coding == TEXTS) && header.width <= 8;
    size_t left = reader->plain->len - reader->position - HEADER_BYTES;
    return known && header.width && (size_t)header.width * header.count <= left ? header : (Header){0};
}

size_t pm_chunk_peek_count(const PmChunkReader *reader)
{
    return peek_header(reader).count;
}

/* The planes of the array that has this header, or NULL. */
static const uint8_t *take_planes(PmChunkReader *reader, Header header, bool as_expected)
{
    reader->damaged |= !header.width || !as_expected;
    if (reader->damaged)
        return NULL;
    const uint8_t *planes = reader->plain->data + reader->position + HEADER_BYTES;
    reader->position += HEADER_BYTES + (size_t)header.width * header.count;
    return planes;
}

/* Joins up to four planes; in 32 bits, twice as many fit a register. */
static void join_planes(const uint8_t *restrict planes, size_t stride, unsigned width, size_t count,
                        uint32_t *restrict words)
{
    memset(words, 0, count * sizeof *words);
    for (unsigned byte = MIN(width, 4); byte-- > 0;)
        for (size_t i = 0; i < count; i++)
            words[i] = words[i] << 8 | planes[byte * stride + i];
}

static void decode_tile(Header header, const uint8_t *planes, size_t count, double *numbers)
{
    uint32_t low[TILE], high[TILE];
    unsigned low_width = MIN(header.width, 4);
    join_planes(planes, header.count, low_width, count, low);
    join_planes(header.width > 4 ? planes + (size_t)4 * header.count : planes, header.count,
                header.width - low_width, count, high);
    if (header.coding == BITS) {
        for (size_t i = 0; i < count; i++)
            numbers[i] = (Word){.bits = (uint64_t)high[i] << 32 | low[i]}.number;
        return;
    }
    double power = powers_of_ten[header.decimals], unit = unit_of(header);
    for (size_t i = 0; i < count; i++)
        numbers[i] = ((double)(int32_t)high[i] * 0x1p32 + low[i]) / power / unit;
}

bool pm_chunk_take_numbers(PmChunkReader *reader, size_t count, GArray *numbers)
{
    Header header = peek_header(reader);
    const uint8_t *planes = take_planes(reader, header, header.coding != TEXTS && header.count == count);
    g_array_set_size(numbers, planes ? header.count : 0);
    for (size_t first = 0; planes && first < count; first += TILE)
        decode_tile(header, planes + first, MIN(TILE, count - first), &g_array_index(numbers, double, first));
    return planes != NULL;
}

bool pm_chunk_take_indices(PmChunkReader *reader, size_t count, size_t limit, GArray *indices)
{
    Header header = peek_header(reader);
    bool is_whole = header.coding == DECIMALS && !header.decimals && header.width <= 4;
    const uint8_t *planes = take_planes(reader, header, is_whole && header.count == count);
    g_array_set_size(indices, planes ? header.count : 0);
    if (!indices->len)
        return planes != NULL;
    uint32_t *words = &g_array_index(indices, uint32_t, 0), largest = 0;
    join_planes(planes, count, header.width, count, words);
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, words[i]);
    reader->damaged = largest >= limit;
    return !reader->damaged;
}

size_t pm_chunk_take_lengths(PmChunkReader *reader, size_t count, GArray *lengths)
{
    size_t sum = 0;
    pm_chunk_take_indices(reader, count, G_MAXINT, lengths);
    for (size_t i = 0; i < lengths->len; i++)
        sum += g_array_index(lengths, uint32_t, i);
    return sum;
}

GPtrArray *pm_chunk_take_texts(PmChunkReader *reader)
{
    Header header = peek_header(reader);
    const char *bytes =
        (const char *)take_planes(reader, header, header.coding == TEXTS && header.width == 1);
    reader->damaged |= bytes && header.count && bytes[header.count - 1];
    GPtrArray *texts = g_ptr_array_new();
    for (size_t at = 0; bytes && !reader->damaged && at < header.count; at += strlen(bytes + at) + 1)
        g_ptr_array_add(texts, (void *)pm_intern(bytes + at));
    return texts;
}
