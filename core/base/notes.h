/* Notes and warnings for the user. They are held until the command ends, so that their order does not depend
 * on threads. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A choice that was made for the user. -q hides it. */
void pm_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A reason to doubt the result. Always shown. */
void pm_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Files the calling thread's next remarks under `position`; lower positions are reported first. */
void pm_notes_set_position(size_t position);

#define PM_UNREAD_NOTE "not read as profiles: "

/* For a failure that too few trials cause: the first note that starts so, or warning of something skipped, in
 * brackets after a space; or "". */
char *pm_notes_of_unread(void);

/* Forgets the remarks filed under `position`. */
void pm_notes_withdraw(size_t position);

/* Returns the remarks as lines and forgets them. Duplicates are dropped, and a long run of one kind
 * is cut short with a count. */
GPtrArray *pm_notes_take(bool warnings_only);
