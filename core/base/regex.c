#include "core/base/regex.h"

const GRegex *pm_regex(const char *pattern)
{
    static GHashTable *by_address;
    static GMutex lock;
    g_mutex_lock(&lock);
    if (!by_address)
        by_address = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(by_address, pattern);
    if (!regex)
        g_hash_table_insert(by_address, (void *)pattern, regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    g_mutex_unlock(&lock);
    return regex;
}
