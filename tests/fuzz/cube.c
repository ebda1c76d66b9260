#include "tests/fuzz/cube.h"

#include <stdio.h>
#include <string.h>

#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

enum {
    BLOCK = 512,
    NAME_BYTES = 100,
    SIZE_AT = 124,
    SIZE_BYTES = 12,
    MAGIC_AT = 257,
};

static const char zeros[BLOCK];

/* The loader ignores the checksum. */
static void add_member(GString *tar, const char *name, size_t name_length, const char *content, size_t size)
{
    char header[BLOCK] = {0};
    memcpy(header, name, MIN(name_length, NAME_BYTES));
    snprintf(header + SIZE_AT, SIZE_BYTES, "%011o", (unsigned)size);
    memcpy(header + MAGIC_AT, "ustar", sizeof "ustar");
    g_string_append_len(tar, header, BLOCK);
    g_string_append_len(tar, content, (gssize)size);
    g_string_append_len(tar, zeros, (gssize)(-size % BLOCK));
}

static const char *find(const char *at, const char *end, const char *mark)
{
    const char *found = memmem(at, (size_t)(end - at), mark, strlen(mark));
    return found ? found : end;
}

bool fuzz_cube_members(const char *bytes, size_t length)
{
    g_autoptr(GString) tar = g_string_new(NULL);
    const char *end = bytes + length;
    for (const char *at = bytes; (at = find(at, end, "-- ")) < end;) {
        const char *name = at + strlen("-- "), *name_end = find(name, end, " --\n");
        const char *content = name_end < end ? name_end + strlen(" --\n") : end;
        at = find(content, end, "\n-- ");
        add_member(tar, name, (size_t)(name_end - name), content, (size_t)(at - content));
    }
    g_string_append_len(tar, zeros, BLOCK);
    write_bytes("packed.cubex", tar->str, tar->len);
    return fuzz_load("packed.cubex", "cube", length);
}
