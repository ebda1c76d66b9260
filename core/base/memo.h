/* Remembers what a function made of some names. The runs of a study, and the rows of a table, ask about the
 * same few again and again. */
#pragma once

#include "core/base/numbering.h"

/* Defines the function `Type function(const char *name)`, which is `compute` with a memory for each thread.
 */
#define PM_DEFINE_MEMO(Type, function, compute) \
    Type function(const char *name) \
    { \
        static _Thread_local struct { \
            char text[48]; \
            Type value; \
        } known[128]; \
        size_t length = strlen(name), slot = pm_hash_bytes(name, length) % G_N_ELEMENTS(known); \
        if (!length || length >= sizeof known->text) \
            return compute(name); \
        if (memcmp(known[slot].text, name, length + 1) != 0) { \
            known[slot].value = compute(name); \
            memcpy(known[slot].text, name, length + 1); \
        } \
        return known[slot].value; \
    } \
    _Static_assert(sizeof(Type), "a semicolon follows")
