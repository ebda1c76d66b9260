#include "loaders/io/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include "core/base/limits.h"
#include "loaders/io/seekable.h"

enum {
    BLOCK = 512
};

typedef struct {
    PmMember member;
    GHashTable *children; /* of a directory, by name */
} Entry;

struct PmArchive {
    const char *path;
    PmSeekable *content;
    bool gzipped;
    GPtrArray *entries; /* the root first */
    GStringChunk *names;
    size_t headers; /* more than the entries, if names repeat */
};

/* Of PmArchive, by path. */
static GHashTable *mounted;

static void free_entry(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->children, g_hash_table_unref);
    g_clear_pointer(&entry->member.names, g_ptr_array_unref);
    g_free(entry);
}

static void free_archive(void *data)
{
    PmArchive *archive = data;
    pm_seekable_free(archive->content);
    g_ptr_array_unref(archive->entries);
    g_string_chunk_free(archive->names);
    g_free(archive);
}

static Entry *add_entry(PmArchive *archive)
{
    Entry *entry = g_new0(Entry, 1);
    entry->member.archive = archive;
    g_ptr_array_add(archive->entries, entry);
    return entry;
}

static void make_directory(Entry *entry)
{
    entry->member.type = S_IFDIR;
    if (!entry->children) {
        entry->children = g_hash_table_new(g_str_hash, g_str_equal);
        entry->member.names = g_ptr_array_new();
    }
}

const PmMember *pm_member_in(const PmMember *directory, const char *name)
{
    GHashTable *children = ((const Entry *)directory)->children;
    return children ? g_hash_table_lookup(children, name) : NULL;
}

/* An archive need not list its directories, so with `making` they are added on the way. NULL if there is no
 * such entry, or it would lie too deep. */
static Entry *descend(PmArchive *archive, const char *path, bool making)
{
    g_autofree char *parts = g_strdup(path);
    Entry *entry = archive->entries->pdata[0];
    int depth = 0;
    for (char *rest = parts, *part; entry && (part = strsep(&rest, "/"));) {
        if (!*part || strcmp(part, ".") == 0 || strcmp(part, "..") == 0)
            continue;
        Entry *child = (Entry *)pm_member_in(&entry->member, part);
        if (++depth <= PM_DEEPEST_MEMBER && !child && making) {
            char *name = g_string_chunk_insert(archive->names, part);
            make_directory(entry);
            g_hash_table_insert(entry->children, name, child = add_entry(archive));
            g_ptr_array_add(entry->member.names, name);
        }
        entry = child;
    }
    return entry;
}

/* As in unpacking, a later member replaces an earlier one of its name. */
static bool add_member(PmArchive *archive, struct archive_entry *header, uint64_t offset, GError **error)
{
    const char *path = archive_entry_pathname(header), *link = archive_entry_hardlink(header);
    path = path ? path : archive_entry_pathname_utf8(header);
    Entry *entry = descend(archive, path ? path : "", true);
    if (!entry)
        return pm_fail(error, "%s: has a path of over %d parts, which is the limit; pack only the profiles",
                       archive->path, PM_DEEPEST_MEMBER);
    const Entry *target = link ? descend(archive, link, false) : NULL;
    if (entry->children || archive_entry_filetype(header) == AE_IFDIR)
        make_directory(entry);
    else if (target && target->member.type == S_IFREG)
        entry->member = target->member;
    else if (!link && archive_entry_filetype(header) == AE_IFREG && !archive_entry_sparse_count(header))
        entry->member = (PmMember){archive, S_IFREG, offset, (uint64_t)archive_entry_size(header), NULL};
    else
        entry->member = (PmMember){.archive = archive, .type = S_IFLNK};
    archive->headers++;
    return MAX(archive->headers, archive->entries->len - 1) <= PM_MOST_MEMBERS ||
           pm_fail(error, "%s: has over %d members, which is the limit; unpack it first", archive->path,
                   PM_MOST_MEMBERS);
}

/* What libarchive reads the headers from. */
typedef struct {
    PmSeekable *content;
    uint64_t offset;
    GError *fault;
    char block[BLOCK];
} Feed;

static la_ssize_t feed_block(G_GNUC_UNUSED struct archive *reader, void *data, const void **block)
{
    Feed *feed = data;
    *block = feed->block;
    ssize_t got =
        feed->fault ? -1 : pm_seekable_read(feed->content, feed->offset, feed->block, BLOCK, &feed->fault);
    feed->offset += (size_t)MAX(got, 0);
    return got;
}

static la_int64_t skip_bytes(G_GNUC_UNUSED struct archive *reader, void *data, la_int64_t count)
{
    ((Feed *)data)->offset += (uint64_t)count;
    return count;
}

static bool list_members(PmArchive *archive, GError **error)
{
    Feed feed = {.content = archive->content};
    struct archive *reader = archive_read_new();
    archive_read_support_format_tar(reader);
    int code = archive_read_open2(reader, &feed, NULL, feed_block, skip_bytes, NULL);
    struct archive_entry *header;
    while (code == ARCHIVE_OK || code == ARCHIVE_WARN) {
        code = archive_read_next_header(reader, &header);
        if ((code == ARCHIVE_OK || code == ARCHIVE_WARN) &&
            (feed.fault ||
             !add_member(archive, header, (uint64_t)archive_filter_bytes(reader, 0), &feed.fault)))
            break;
    }
    uint64_t last_header = (uint64_t)archive_read_header_position(reader);
    archive_read_free(reader);

    /* libarchive does not miss the end mark of a file that is cut between two members. */
    feed.offset = last_header;
    const void *block;
    bool is_cut = feed_block(NULL, &feed, &block) < BLOCK;
    /* Reading on to the end has zlib verify its checksum. */
    feed.offset = INT64_MAX;
    if (archive->gzipped)
        feed_block(NULL, &feed, &block);
    if (feed.fault) {
        g_propagate_error(error, feed.fault);
        return false;
    }
    if (is_cut)
        return pm_fail(error, "%s: the archive ends early; the file is cut off, so copy it again",
                       archive->path);
    return code == ARCHIVE_EOF ||
           pm_fail(error, "%s: the archive is damaged at byte %ju; pack or copy it again", archive->path,
                   (uintmax_t)last_header);
}

bool pm_archive_mount(const char *path, PmStream *stream, bool is_regular, GError **error)
{
    PmFile copy = is_regular ? -1 : pm_stream_to_file(stream, error);
    if (!is_regular && copy < 0)
        return false;
    PmArchive *archive = g_new(PmArchive, 1);
    *archive = (PmArchive){.gzipped = is_regular && pm_stream_is_gzipped(stream),
                           .entries = g_ptr_array_new_with_free_func(free_entry),
                           .names = g_string_chunk_new(4096)};
    archive->path = g_string_chunk_insert(archive->names, path);
    archive->content = pm_seekable_new(path, copy, archive->gzipped);
    make_directory(add_entry(archive));
    if (!list_members(archive, error)) {
        free_archive(archive);
        return false;
    }
    if (!mounted)
        mounted = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_archive);
    g_hash_table_replace(mounted, (void *)archive->path, archive);
    return true;
}

void pm_archive_unmount_all(void)
{
    g_clear_pointer(&mounted, g_hash_table_unref);
}

const PmMember *pm_archive_find(const char *path)
{
    if (!mounted)
        return NULL;
    g_autofree char *start = g_strdup(path);
    for (char *end = start; *end; *end = path[end - start]) {
        end = strchrnul(end + 1, '/');
        *end = '\0';
        PmArchive *archive = g_hash_table_lookup(mounted, start);
        if (archive)
            return (const PmMember *)descend(archive, path + (end - start), false);
    }
    return NULL;
}

bool pm_member_is_gzipped(const PmMember *member)
{
    return member->archive->gzipped;
}

bool pm_member_read(const PmMember *member, uint64_t offset, void *bytes, size_t count, GError **error)
{
    ssize_t got = pm_seekable_read(member->archive->content, member->offset + offset, bytes, count, error);
    return got >= 0 && ((size_t)got == count ||
                        pm_fail(error, "%s: ends early; was it changed just now?", member->archive->path));
}

PmFile pm_member_copy(const PmMember *member, uint64_t most, GError **error)
{
    uint64_t size = MIN(member->size, most);
    PmFile copy = pm_scratch_open(size, member->archive->path, error);
    char piece[1 << 16];
    for (uint64_t done = 0; copy >= 0 && done < size; done += sizeof piece) {
        size_t count = MIN(sizeof piece, size - done);
        if (!pm_member_read(member, done, piece, count, error) ||
            !pm_scratch_write(copy, piece, count, member->archive->path, error)) {
            close(copy);
            return -1;
        }
    }
    if (copy >= 0)
        lseek(copy, 0, SEEK_SET);
    return copy;
}

bool pm_path_status(const char *path, struct stat *status)
{
    const PmMember *member = pm_archive_find(path);
    if (!member)
        return stat(path, status) == 0;
    /* Hard links share an offset, and a directory has none. */
    *status = (struct stat){.st_mode = member->type,
                            .st_size = (off_t)member->size,
                            .st_dev = (uintptr_t)member->archive,
                            .st_ino = member->offset ? member->offset : (uintptr_t)member | 1};
    return true;
}

mode_t pm_path_type(const char *path)
{
    struct stat status;
    return pm_path_status(path, &status) ? status.st_mode & S_IFMT : 0;
}

bool pm_path_check_plain(const char *path, GError **error)
{
    mode_t type = pm_path_type(path);
    if (type == S_IFLNK)
        return pm_fail(error, "%s: is a link or no plain file; pack the run with 'tar -h', and without -S",
                       path);
    return !type || type == S_IFREG || type == S_IFDIR ||
           pm_fail(error, "%s: is a pipe or a device, not a file that a run wrote; move it away", path);
}
