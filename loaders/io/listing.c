#include "loaders/io/listing.h"

#include <dirent.h>
#include <errno.h>

#include "loaders/io/archive.h"

PmListing *pm_listing_new(void)
{
    PmListing *listing = g_new(PmListing, 1);
    *listing = (PmListing){g_ptr_array_new(), g_ptr_array_new(), g_string_chunk_new(4096)};
    return listing;
}

void pm_listing_add(PmListing *listing, const char *name, bool may_be_folder)
{
    char *copy = g_string_chunk_insert(listing->storage, name);
    g_ptr_array_add(listing->names, copy);
    if (may_be_folder)
        g_ptr_array_add(listing->folders, copy);
}

static PmListing *list_members(const PmMember *directory)
{
    PmListing *listing = pm_listing_new();
    for (size_t i = 0; i < directory->names->len; i++) {
        char *name = directory->names->pdata[i];
        if (*name != '.')
            pm_listing_add(listing, name, pm_member_in(directory, name)->type != S_IFREG);
    }
    return listing;
}

/* readdir and not GDir, because the entry's type saves a stat for each of 100,000 files. */
PmListing *pm_listing_read(const char *path, GError **error)
{
    const PmMember *member = pm_archive_find(path);
    if (member && member->type == S_IFDIR)
        return list_members(member);
    if (member && !pm_path_check_plain(path, error))
        return NULL;
    g_autoptr(PmListing) listing = pm_listing_new();
    DIR *directory = opendir(path);
    int fault = directory ? 0 : errno;
    while (directory) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) {
            fault = errno;
            closedir(directory);
            break;
        }
        if (entry->d_name[0] != '.')
            pm_listing_add(listing, entry->d_name, entry->d_type != DT_REG);
    }
    if (fault) {
        pm_fail(error, "%s: cannot be listed: %s", path, g_strerror(fault));
        return NULL;
    }
    return g_steal_pointer(&listing);
}

void pm_listing_free(PmListing *listing)
{
    g_ptr_array_unref(listing->names);
    g_ptr_array_unref(listing->folders);
    g_string_chunk_free(listing->storage);
    g_free(listing);
}
