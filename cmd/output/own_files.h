/* Tells the files that perfmine wrote, and nobody has changed since, from the user's. A gnuplot script ends
 * in its own checksum, and an output directory has a list of them for files that cannot hold one. */
#pragma once

#include <glib.h>

/* The name of that list. `sha256sum -c` reads it. */
#define PM_CHECKSUM_LIST ".perfmine.sha256"

/* The script with its checksum as a last comment. */
char *pm_seal_script(const char *script);

/* `path`, unless a file of the user's is there. Then it warns, and returns a name beside it: x.perfmine.gp.
 */
char *pm_spare_users_file(const char *path);

/* The list of a directory, as a table from names to checksums. It owns both. */
GHashTable *pm_checksums_read(const char *directory);
char *pm_checksums_format(GHashTable *checksums);

/* NULL if the file cannot be read. */
char *pm_checksum_of_file(const char *path);
