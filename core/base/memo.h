/* Remembers what a function made of some names. The runs of a study, and the rows of a table, ask about the
 * same few again and again. */
#pragma once

#include "core/base/numbering.h"

/* Defines the function `Type name(const char *text)`, which is `compute` with a memory for each thread. */
#define PM_DEFINE_MEMO(Type, name, compute) \
    Type name(const char *text) \
    { \
        static _Thread_local struct { \
            char text[48]; \
            Type value; \
        } known[128]; \
        size_t length = strlen(text), slot = pm_hash_bytes(text, length) % G_N_ELEMENTS(known); \
        if (!length || length >= sizeof known->text) \
            return compute(text); \
        if (memcmp(known[slot].text, text, length + 1) != 0) { \
            known[slot].value = compute(text); \
            memcpy(known[slot].text, text, length + 1); \
        } \
        return known[slot].value; \
    }
