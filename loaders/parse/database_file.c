#include "loaders/parse/database_file.h"

#include <string.h>

typedef struct {
    sqlite3_file base;
    PmFile file;
    int64_t size;
} File;

static int read_bytes(sqlite3_file *base, void *bytes, int count, sqlite3_int64 offset)
{
    const File *file = (const File *)base;
    memset(bytes, 0, (size_t)count);
    ssize_t got = pread(file->file, bytes, (size_t)count, offset);
    if (got < 0)
        return SQLITE_IOERR_READ;
    return got == count                  ? SQLITE_OK
           : offset + count > file->size ? SQLITE_IOERR_SHORT_READ
                                         : SQLITE_IOERR_SEEK;
}

static int tell_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = ((const File *)base)->size;
    return SQLITE_OK;
}

/* SQLite then takes no lock, and looks for no journal. */
static int tell_traits(G_GNUC_UNUSED sqlite3_file *base)
{
    return SQLITE_IOCAP_IMMUTABLE;
}

static int close_file(G_GNUC_UNUSED sqlite3_file *base)
{
    return SQLITE_OK;
}

static int lock_file(G_GNUC_UNUSED sqlite3_file *base, G_GNUC_UNUSED int level)
{
    return SQLITE_OK;
}

static int control_file(G_GNUC_UNUSED sqlite3_file *base, G_GNUC_UNUSED int action, G_GNUC_UNUSED void *data)
{
    return SQLITE_NOTFOUND;
}

/* The name is "DESCRIPTOR SIZE". Without temporary files, a view cannot fill the disk. */
static int open_file(G_GNUC_UNUSED sqlite3_vfs *system, const char *name, sqlite3_file *base, int flags,
                     int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = close_file,
                                               .xRead = read_bytes,
                                               .xFileSize = tell_size,
                                               .xLock = lock_file,
                                               .xUnlock = lock_file,
                                               .xFileControl = control_file,
                                               .xDeviceCharacteristics = tell_traits};
    base->pMethods = NULL;
    if (!name || !(flags & SQLITE_OPEN_MAIN_DB))
        return SQLITE_CANTOPEN;
    char *rest;
    PmFile file = (PmFile)g_ascii_strtoll(name, &rest, 10);
    *(File *)base = (File){{&methods}, file, g_ascii_strtoll(rest, NULL, 10)};
    if (granted)
        *granted = SQLITE_OPEN_READONLY;
    return SQLITE_OK;
}

static int keep_name(G_GNUC_UNUSED sqlite3_vfs *system, const char *name, int room, char *whole)
{
    g_strlcpy(whole, name, (size_t)room);
    return SQLITE_OK;
}

static int find_nothing(G_GNUC_UNUSED sqlite3_vfs *system, G_GNUC_UNUSED const char *name,
                        G_GNUC_UNUSED int flags, int *found)
{
    *found = false;
    return SQLITE_OK;
}

int pm_database_connect(PmFile file, int64_t size, sqlite3 **connection)
{
    static sqlite3_vfs system;
    static gsize is_registered;
    if (g_once_init_enter(&is_registered)) {
        system = *sqlite3_vfs_find(NULL);
        system.zName = "perfmine-input";
        system.szOsFile = sizeof(File);
        system.xOpen = open_file;
        system.xFullPathname = keep_name;
        system.xAccess = find_nothing;
        sqlite3_vfs_register(&system, false);
        g_once_init_leave(&is_registered, true);
    }
    g_autofree char *name = g_strdup_printf("%d %" G_GINT64_FORMAT, file, size);
    return sqlite3_open_v2(name, connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, system.zName);
}
