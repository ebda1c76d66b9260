#include "loaders/formats/cube/data.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"

#define INDEX_MARK "CUBEX.INDEX"
#define PLAIN_MARK "CUBEX.DATA"
#define PACKED_MARK "ZCUBEX.DATA"
#define ROUNDING 1e-14

enum {
    ORDER_AT = 11,
    VERSION_AT = 15,
    LAYOUT_AT = 17,
    ROW_COUNT_AT = 18,
    POSITIONS_AT = 22,
    SPARSE = 1,
    DENSE = 3,
    TUPLE_BYTES = 36,
    /* Compressed rows follow a table: their count, and an entry for each. */
    COUNT_BYTES = 8,
    ENTRY_BYTES = 24,
    ENTRY_START_AT = 8,
    ENTRY_SIZE_AT = 16,
};

typedef struct {
    const char *names;
    enum {
        REAL,
        SIGNED,
        UNSIGNED,
    } encoding;
    size_t size, number_at, number_size;
} ValueType;

static const ValueType value_types[] = {
    {"DOUBLE|FLOAT", REAL, 8, 0, 8},
    {"INT64|INTEGER|SIGNED INTEGER", SIGNED, 8, 0, 8},
    {"UINT64|UNSIGNED INTEGER", UNSIGNED, 8, 0, 8},
    {"INT32|INT|SIGNED INT", SIGNED, 4, 0, 4},
    {"UINT32|UNSIGNED INT", UNSIGNED, 4, 0, 4},
    {"INT16|SHORT INT|SIGNED SHORT INT", SIGNED, 2, 0, 2},
    {"UINT16|UNSIGNED SHORT INT", UNSIGNED, 2, 0, 2},
    {"INT8", SIGNED, 1, 0, 1},
    {"UINT8|CHAR", UNSIGNED, 1, 0, 1},
    {"TAU_ATOMIC", REAL, TUPLE_BYTES, 20, 8}, /* the sum, after a count, a minimum and a maximum */
};

typedef enum {
    UNKNOWN_FLAVOUR = -1,
    EXCLUSIVE,
    INCLUSIVE,
    SIMPLE,
} Flavour;

struct PmCubeData {
    const PmCubeMembers *members;
    const PmCubeAnchor *anchor;
    const PmCubeMetric *metric;
    const ValueType *type;
    bool big_endian;
    GArray *call_of_row;
    size_t row_bytes;
    PmFile unpacked; /* holds the rows if they were compressed; else -1 */
    uint64_t offset; /* of the first row */
};

static const ValueType *type_of(const PmCubeMetric *metric)
{
    for (size_t i = 0; i < G_N_ELEMENTS(value_types); i++)
        if (pm_word_index(metric->value_type, value_types[i].names) >= 0)
            return &value_types[i];
    return NULL;
}

static Flavour flavour_of(const PmCubeMetric *metric)
{
    return *metric->type ? pm_word_index(metric->type, "EXCLUSIVE|INCLUSIVE|SIMPLE") : EXCLUSIVE;
}

bool pm_cube_is_readable(const PmCubeMetric *metric)
{
    return type_of(metric) && flavour_of(metric) != UNKNOWN_FLAVOUR;
}

static bool refuse(const PmCubeData *data, const char *ending, const char *cause, GError **error)
{
    return pm_fail(error, "%s: %d.%s, of the metric %s, %s" PM_CUBE_ADVICE, data->members->path,
                   data->metric->id, ending, data->metric->name, cause);
}

static inline uint64_t integer_at(const PmCubeData *data, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    if (size == sizeof value) {
        memcpy(&value, bytes, sizeof value);
        return data->big_endian ? GUINT64_FROM_BE(value) : GUINT64_FROM_LE(value);
    }
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[data->big_endian ? i : size - 1 - i];
    return value;
}

static double number_at(const PmCubeData *data, const uint8_t *bytes)
{
    const ValueType *type = data->type;
    uint64_t bits = integer_at(data, bytes + type->number_at, type->number_size);
    if (type->encoding == UNSIGNED)
        return bits > INT64_MAX ? 0 : (double)(int64_t)bits; /* a counter that ran backwards */
    if (type->encoding == SIGNED) {
        uint64_t sign = (uint64_t)0x80 << 8 * (MAX(type->number_size, 1) - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return fabs(value) <= PM_LARGEST_VALUE ? value : NAN;
}

/* Nearly all files have 8 bytes a value, in this machine's order. The compiler makes vector code of these. */
static void convert(const PmCubeData *data, const uint8_t *restrict bytes, size_t count,
                    double *restrict values)
{
    const ValueType *type = data->type;
    if (type->size != sizeof *values || type->encoding == SIGNED ||
        data->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN)) {
        for (size_t i = 0; i < count; i++)
            values[i] = number_at(data, bytes + i * type->size);
    } else if (type->encoding == REAL) {
        memcpy(values, bytes, count * sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i] = fabs(values[i]) <= PM_LARGEST_VALUE ? values[i] : NAN;
    } else {
        for (size_t i = 0; i < count; i++) {
            int64_t whole;
            memcpy(&whole, bytes + i * sizeof whole, sizeof whole);
            values[i] = (double)MAX(whole, 0);
        }
    }
}

/* Each root, and then the children of each call of its tree, taken in the order of the document. */
static int by_expansion(const void *a, const void *b, void *anchor)
{
    uint32_t calls[] = {*(const uint32_t *)a, *(const uint32_t *)b}, keys[2];
    for (size_t i = 0; i < 2; i++)
        keys[i] = MIN(calls[i], pm_cube_call(anchor, calls[i])->parent);
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

static int by_id(const void *a, const void *b, void *anchor)
{
    return pm_cube_call(anchor, *(const uint32_t *)a)->id - pm_cube_call(anchor, *(const uint32_t *)b)->id;
}

/* The call at each position that an index may name. The sort is stable. */
static uint32_t *calls_by_position(const PmCubeData *data)
{
    size_t count = data->anchor->calls->len;
    uint32_t *calls = g_new0(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        calls[i] = i;
    Flavour flavour = flavour_of(data->metric);
    if (flavour != EXCLUSIVE)
        g_qsort_with_data(calls, (int)count, sizeof *calls, flavour == SIMPLE ? by_id : by_expansion,
                          (void *)data->anchor);
    return calls;
}

static bool read_index(PmCubeData *data, GError **error)
{
    const PmCubeMember *member = pm_cube_member(data->members, data->metric->id, "index");
    if (!member)
        return refuse(data, "index", "is missing", error);
    size_t calls = data->anchor->calls->len, size = MIN(member->size, POSITIONS_AT + 4 * calls);
    g_autofree uint8_t *bytes = g_malloc0(POSITIONS_AT + size);
    if (!pm_read_at(data->members->file, member->offset, bytes, size, data->members->path, error))
        return false;
    data->big_endian = !bytes[ORDER_AT];
    if (memcmp(bytes, INDEX_MARK, ORDER_AT) != 0 || integer_at(data, bytes + ORDER_AT, 4) != 1)
        return refuse(data, "index", "does not start as an index does", error);
    if (integer_at(data, bytes + VERSION_AT, 2) || (bytes[LAYOUT_AT] != SPARSE && bytes[LAYOUT_AT] != DENSE))
        return refuse(data, "index", "has an unknown version or layout", error);
    bool dense = bytes[LAYOUT_AT] == DENSE;
    size_t rows = dense ? calls : integer_at(data, bytes + ROW_COUNT_AT, 4);
    if (!dense && POSITIONS_AT + 4 * rows > size)
        return refuse(data, "index", "counts more rows than it holds or than there are calls", error);
    g_autofree uint32_t *call_at = calls_by_position(data);
    for (size_t row = 0; row < rows; row++) {
        size_t position = dense ? row : integer_at(data, bytes + POSITIONS_AT + 4 * row, 4);
        if (position >= calls || call_at[position] == PM_NO_NODE)
            return refuse(data, "index", "names a call twice, or one that does not exist", error);
        g_array_append_val(data->call_of_row, call_at[position]);
        call_at[position] = PM_NO_NODE;
    }
    return true;
}

/* A block needs a part of every row, so the rows in `packed` are inflated once, into a scratch file. Rows of
 * zeros take no room in either, and no two share their bytes, so a small file cannot fill the disk. */
static bool inflate_rows(PmCubeData *data, const uint8_t *entries, PmCubeMember packed, GError **error)
{
    const PmCubeMembers *members = data->members;
    uint32_t *calls = (void *)data->call_of_row->data, kept = 0;
    size_t most = 2 * data->row_bytes + 1024, unused = packed.size;
    g_autofree uint8_t *bytes = g_malloc(most), *row = g_malloc(data->row_bytes + 1);
    for (size_t r = 0; r < data->call_of_row->len; r++) {
        uint64_t start = integer_at(data, entries + ENTRY_BYTES * r + ENTRY_START_AT, 8);
        uint64_t size = integer_at(data, entries + ENTRY_BYTES * r + ENTRY_SIZE_AT, 8);
        if (!size)
            continue;
        if (size > MIN(most, unused) || start > packed.size - size)
            return refuse(data, "data", "places a row outside itself, or on another", error);
        unused -= size;
        if (!pm_read_at(members->file, packed.offset + start, bytes, size, members->path, error))
            return false;
        uLongf length = data->row_bytes;
        int status = uncompress(row, &length, bytes, size);
        if (status == Z_MEM_ERROR)
            pm_out_of_memory();
        if (status != Z_OK || length != data->row_bytes)
            return refuse(data, "data", "has a compressed row that is damaged", error);
        if (!pm_scratch_write(data->unpacked, row, length, members->path, error))
            return false;
        calls[kept++] = calls[r];
    }
    g_array_set_size(data->call_of_row, kept);
    return true;
}

static bool unpack_rows(PmCubeData *data, const PmCubeMember *member, GError **error)
{
    const PmCubeMembers *members = data->members;
    size_t rows = data->call_of_row->len, table_bytes = COUNT_BYTES + ENTRY_BYTES * rows;
    size_t table_at = strlen(PACKED_MARK), rows_at = table_at + table_bytes;
    if (member->size < rows_at)
        return refuse(data, "data", "is too short for its rows", error);
    g_autofree uint8_t *table = g_malloc(table_bytes);
    if (!pm_read_at(members->file, member->offset + table_at, table, table_bytes, members->path, error))
        return false;
    if (integer_at(data, table, COUNT_BYTES) != rows)
        return refuse(data, "data", "has another number of rows than its index", error);
    data->unpacked = pm_scratch_open(rows * data->row_bytes, members->path, error);
    PmCubeMember packed = {member->offset + rows_at, member->size - rows_at};
    return data->unpacked >= 0 && inflate_rows(data, table + COUNT_BYTES, packed, error);
}

static bool find_rows(PmCubeData *data, GError **error)
{
    const PmCubeMember *member = pm_cube_member(data->members, data->metric->id, "data");
    if (!data->call_of_row->len)
        return true;
    if (!member)
        return refuse(data, "data", "is missing", error);
    char mark[sizeof PACKED_MARK] = {0};
    if (!pm_read_at(data->members->file, member->offset, mark, MIN(member->size, sizeof mark - 1),
                    data->members->path, error))
        return false;
    if (strcmp(mark, PACKED_MARK) == 0)
        return unpack_rows(data, member, error);
    if (!g_str_has_prefix(mark, PLAIN_MARK))
        return refuse(data, "data", "does not start as data does", error);
    data->offset = member->offset + strlen(PLAIN_MARK);
    return (member->size - strlen(PLAIN_MARK)) / data->call_of_row->len >= data->row_bytes ||
           refuse(data, "data", "is too short for its rows", error);
}

PmCubeData *pm_cube_data_open(const PmCubeMembers *members, const PmCubeAnchor *anchor,
                              const PmCubeMetric *metric, GError **error)
{
    PmCubeData *data = g_new(PmCubeData, 1);
    *data = (PmCubeData){members,
                         anchor,
                         metric,
                         type_of(metric),
                         .call_of_row = g_array_new(false, false, sizeof(uint32_t)),
                         .unpacked = -1};
    data->row_bytes = data->type->size * anchor->locations->len;
    if (!read_index(data, error) || !find_rows(data, error))
        g_clear_pointer(&data, pm_cube_data_free);
    return data;
}

void pm_cube_data_free(PmCubeData *data)
{
    if (!data)
        return;
    if (data->unpacked >= 0)
        close(data->unpacked);
    g_array_unref(data->call_of_row);
    g_free(data);
}

/* Both arrays hold the stored values; one of them is turned into the other kind. */
static void derive(const PmCubeData *data, const PmCubeBlock *block)
{
    bool subtracts = flavour_of(data->metric) == INCLUSIVE;
    size_t calls = data->anchor->calls->len;
    for (size_t call = calls; call-- > 0;) {
        uint32_t parent = pm_cube_call(data->anchor, call)->parent;
        if (parent == PM_NO_NODE || pm_cube_call(data->anchor, call)->holds_tasks)
            continue;
        const double *child = block->inclusive + call * block->stride;
        double *target = (subtracts ? block->exclusive : block->inclusive) + parent * block->stride;
        for (size_t i = 0; i < block->count; i++)
            target[i] += subtracts ? -child[i] : child[i];
    }
    /* Noise in a counter can make the children exceed their parent, and rounding leaves 1e-15 for 0. */
    bool is_real = data->type->encoding == REAL;
    double *restrict exclusive = block->exclusive, *restrict inclusive = block->inclusive;
    for (size_t i = 0, count = subtracts && data->type->encoding != SIGNED ? calls * block->stride : 0;
         i < count; i++)
        exclusive[i] =
            (is_real ? fabs(exclusive[i]) < ROUNDING * inclusive[i] : exclusive[i] < 0) ? 0 : exclusive[i];
}

bool pm_cube_data_read(const PmCubeData *data, const PmCubeBlock *block, GError **error)
{
    size_t size = data->type->size, block_bytes = data->anchor->calls->len * block->stride * sizeof(double);
    PmFile file = data->unpacked >= 0 ? data->unpacked : data->members->file;
    if (data->call_of_row->len < data->anchor->calls->len)
        memset(block->exclusive, 0, block_bytes);
    for (size_t row = 0; row < data->call_of_row->len; row++) {
        uint8_t bytes[PM_CUBE_WIDEST_BLOCK * TUPLE_BYTES];
        if (!pm_read_at(file, data->offset + row * data->row_bytes + block->first * size, bytes,
                        block->count * size, data->members->path, error))
            return false;
        double *values = block->exclusive + g_array_index(data->call_of_row, uint32_t, row) * block->stride;
        convert(data, bytes, block->count, values);
    }
    memcpy(block->inclusive, block->exclusive, block_bytes);
    if (flavour_of(data->metric) != SIMPLE)
        derive(data, block);
    return true;
}
