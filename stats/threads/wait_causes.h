/* Attributes the time that threads wait to the uneven work that causes it. */
#pragma once

#include "stats/threads/roles.h"

typedef struct {
    size_t wait, work;        /* events of the view */
    uint32_t role, work_role; /* of those that wait, and of those that they wait for */
    double waiting;           /* the mean of the wait over its role */
    double seconds;           /* the part of that which this work accounts for */
    double r;                 /* of the two events over the role; NAN between roles */
} PmWaitCause;

/* An array of PmWaitCause, those that cost the most thread seconds first. The view holds the exclusive time
 * of all events. */
GArray *pm_wait_causes(const PmView *view, const PmRoles *roles, GError **error);
