/* Damage to a store's file ends at a checksum, so this seals the bytes first, as a crafted store would. */
#include <sqlite3.h>
#include <zlib.h>

#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

bool fuzz_store(const char *bytes, size_t length)
{
    if (!length)
        return false;
    g_autofree char *original = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(SOURCE_DIR "/tests/inputs/store-v1.db", &original, &size, NULL));
    write_bytes("input.db", original, size);

    uLongf packed_length = compressBound(length);
    g_autofree Bytef *packed = g_malloc(packed_length);
    compress2(packed, &packed_length, (const Bytef *)bytes + 1, length - 1, Z_NO_COMPRESSION);
    sqlite3 *store;
    sqlite3_stmt *update;
    sqlite3_open("input.db", &store);
    sqlite3_exec(store, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    sqlite3_prepare_v2(
        store, "UPDATE chunk SET size = ?2, data = ?3 WHERE id = ?1 % (SELECT max(id) + 1 FROM chunk)", -1,
        &update, NULL);
    sqlite3_bind_int(update, 1, (unsigned char)bytes[0]);
    sqlite3_bind_int64(update, 2, (sqlite3_int64)length - 1);
    sqlite3_bind_blob64(update, 3, packed, packed_length, SQLITE_STATIC);
    g_assert_cmpint(sqlite3_step(update), ==, SQLITE_DONE);
    sqlite3_finalize(update);
    sqlite3_close(store);
    return fuzz_load("input.db", NULL, 0);
}
