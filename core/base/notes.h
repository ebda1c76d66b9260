/* Notes and warnings for the user. They are held until the command ends, so that their order does not depend
 * on threads. A failure prints them too, as they tell how the input was read and what was left out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A choice that was made for the user. -q hides it. */
void pm_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A reason to doubt the result. Always shown. */
void pm_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Files the calling thread's next remarks under `position`; lower positions are reported first. */
void pm_notes_set_position(size_t position);

/* Puts the calling thread's next remarks aside into `queue`, until this is called with NULL. */
void pm_notes_hold(GQueue *queue);

/* True if that queue has any. */
bool pm_notes_are_held(void);

/* Empties such a queue. What is wanted counts as said now. */
void pm_notes_release(GQueue *queue, bool are_wanted);

/* Forgets the remarks filed under `position`. */
void pm_notes_withdraw(size_t position);

/* For an input that cannot be read, which only its own warnings can explain: forgets all other remarks. */
void pm_notes_keep_warnings_of(size_t position);

/* For a failure that no remark explains, such as a full disk. */
void pm_notes_forget(void);

/* Returns the remarks as lines and forgets them. Duplicates are dropped, and a long run of one kind
 * is cut short with a count. */
GPtrArray *pm_notes_take(bool warnings_only);
