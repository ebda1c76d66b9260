/* Which events tell what a thread does, and not how long it waits for others. */
#pragma once

#include "core/trial/category.h"

/* Where ranks have threads, these idle in the runtime and in their root. */
static inline bool pm_event_is_work(PmMeaning meaning, bool is_threaded)
{
    return meaning.activity == PM_ACTIVITY_WORK &&
           !(is_threaded && (meaning.is_root || meaning.category == PM_CATEGORY_RUNTIME));
}
