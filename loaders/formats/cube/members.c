#include "loaders/formats/cube/members.h"

#include <stdio.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"

enum {
    BLOCK = 512,
    NAME_BYTES = 100,
    SIZE_AT = 124,
    SIZE_BYTES = 12,
    TYPE_AT = 156,
    PROBED_BYTES = 1 << 14,
};

#define NO_SIZE UINT64_MAX

static bool is_header(const char *block)
{
    return pm_is_tar(block, BLOCK);
}

static char *name_in(const char *header)
{
    size_t skipped = strncmp(header, "./", 2) == 0 ? 2 : 0;
    return g_strndup(header + skipped, NAME_BYTES - skipped);
}

static uint64_t size_in(const char *header)
{
    char field[SIZE_BYTES + 1] = {0}, *end;
    memcpy(field, header + SIZE_AT, SIZE_BYTES);
    uint64_t size;
    if (memcmp(field, "\x80\0\0", 4) == 0) {
        memcpy(&size, field + 4, sizeof size);
        return GUINT64_FROM_BE(size);
    }
    size = g_ascii_strtoull(field, &end, 8);
    return end > field && (!*end || *end == ' ') ? size : NO_SIZE;
}

static uint64_t with_header(uint64_t size)
{
    return BLOCK + (size + BLOCK - 1) / BLOCK * BLOCK;
}

bool pm_cube_members_probe(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, BLOCK, &length);
    if (!pm_is_tar(start, length))
        return false;
    start = pm_stream_peek(stream, PROBED_BYTES, &length);
    for (size_t at = 0; at + BLOCK <= length && is_header(start + at);
         at += with_header(MIN(size_in(start + at), length))) {
        g_autofree char *name = name_in(start + at);
        size_t digits = strspn(name, "0123456789");
        if (pm_word_index(name + digits, digits ? ".data|.index" : PM_CUBE_ANCHOR "|remapping.spec") >= 0)
            return true;
    }
    return false;
}

/* What a pax header says of the next member's size, or NO_SIZE. */
static uint64_t read_pax_size(const PmCubeMembers *members, PmCubeMember pax)
{
    char text[4 * BLOCK] = {0};
    if (!pm_read_at(members->file, pax.offset, text, MIN(pax.size, sizeof text - 1), members->path, NULL))
        return NO_SIZE;
    const char *record = strstr(text, " size=");
    return record ? g_ascii_strtoull(record + strlen(" size="), NULL, 10) : NO_SIZE;
}

static bool read_headers(PmCubeMembers *members, GError **error)
{
    uint64_t end = (uint64_t)lseek(members->file, 0, SEEK_END), pax_size = NO_SIZE, at = 0;
    bool anchor_is_last = false;
    while (at + BLOCK <= end) {
        static const char zeros[BLOCK];
        char header[BLOCK];
        if (!pm_read_at(members->file, at, header, BLOCK, members->path, error))
            return false;
        if (memcmp(header, zeros, BLOCK) == 0)
            return true;
        PmCubeMember member = {at + BLOCK, pax_size != NO_SIZE ? pax_size : size_in(header)};
        if (!is_header(header) || member.size == NO_SIZE)
            return pm_fail(error, "%s: has no tar header at byte %ju, as a .cubex file must" PM_CUBE_ADVICE,
                           members->path, (uintmax_t)at);
        g_autofree char *name = name_in(header);
        if (member.size > end - member.offset)
            return pm_fail(error, "%s: ends within its member %s; did the job hit its time limit?",
                           members->path, name);
        pax_size = header[TYPE_AT] == 'x' ? read_pax_size(members, member) : NO_SIZE;
        anchor_is_last = strcmp(name, PM_CUBE_ANCHOR) == 0;
        if (header[TYPE_AT] == '0' || !header[TYPE_AT]) {
            PmCubeMember *kept = g_new(PmCubeMember, 1);
            *kept = member;
            g_hash_table_insert(members->by_name, g_steal_pointer(&name), kept);
        }
        at += with_header(member.size);
    }
    if (!anchor_is_last && at != end && g_hash_table_contains(members->by_name, PM_CUBE_ANCHOR))
        return pm_fail(error, "%s: ends between two members; did the job hit its time limit?", members->path);
    if (!anchor_is_last)
        pm_warn("%s: has no end mark; if it was cut off, metrics are missing", members->path);
    return true;
}

PmCubeMembers *pm_cube_members_list(PmStream *stream, const char *path, GError **error)
{
    PmFile file = pm_stream_to_file(stream, error);
    if (file < 0)
        return NULL;
    g_autoptr(PmCubeMembers) members = g_new(PmCubeMembers, 1);
    *members = (PmCubeMembers){path, file, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (!read_headers(members, error))
        return NULL;
    if (!g_hash_table_contains(members->by_name, PM_CUBE_ANCHOR)) {
        pm_fail(error,
                "%s: has no " PM_CUBE_ANCHOR ", which is written last; did the job hit its time limit?",
                path);
        return NULL;
    }
    return g_steal_pointer(&members);
}

void pm_cube_members_free(PmCubeMembers *members)
{
    close(members->file);
    g_hash_table_unref(members->by_name);
    g_free(members);
}

const PmCubeMember *pm_cube_member(const PmCubeMembers *members, int id, const char *ending)
{
    g_autofree char *name = g_strdup_printf("%d.%s", id, ending);
    return g_hash_table_lookup(members->by_name, name);
}
