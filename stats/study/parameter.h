/* A parameter is a metadata key across the runs of a study: its values, and the role that it plays. */
#pragma once

#include "core/base/grouping.h"
#include "core/vocabulary/key_kinds.h"
#include "stats/study/runs.h"

typedef enum {
    PM_ROLE_RESOURCE,
    PM_ROLE_SIZE,
    PM_ROLE_WORK,
    PM_ROLE_VARIANT,
    PM_ROLE_REVISION,
    PM_ROLE_REPEAT,
    PM_ROLE_STATUS,
    PM_ROLE_RESULT,
    PM_ROLE_PART, /* a loader has joined a row for each of its values */
} PmKeyRole;

/* Those that the user can give. */
#define PM_ROLE_NAMES "resource|size|work|variant|revision|repeat|status|result"

const char *pm_role_name(PmKeyRole role);

typedef struct {
    const char *key;
    PmKeyKind kind;
    PmKeyRole role;
    const char *reason; /* for the role; lasting */
    bool is_given;      /* the user chose the role */
    bool is_count;      /* it is the count, or a factor of it */
    bool makes_series;
    bool is_in_doubt;    /* it is a size that grows with the count, but not as in weak scaling */
    const char **values; /* by run; interned, and NULL where it is missing */
    double *numbers; /* the same, or NAN; NULL unless every value is a number, or for a size such as 64x64 or
                        8 MB */
    size_t distinct; /* values, of which a missing one is none */
} PmParameter;

/* One for each key, with the role that its name suggests. `roles` has those of the user, as the pairs KEY and
 * ROLE; it may be NULL. */
GPtrArray *pm_parameters_new(const GPtrArray *runs, const PmMetadata *roles, GError **error);

/* Those of the user's roles whose key some run has. */
PmMetadata *pm_roles_among(const PmMetadata *roles, const GPtrArray *runs);

/* Adds one that is worked out from others. It takes `values` over. */
PmParameter *pm_parameters_add(GPtrArray *parameters, const char *key, PmKeyKind kind, const char **values,
                               size_t n_runs);

/* The same for numbers by run, with NAN for a missing one. */
PmParameter *pm_parameters_add_numbers(GPtrArray *parameters, const char *key, PmKeyKind kind,
                                       const double *numbers, size_t n_runs);

/* Gives the user's roles to the keys that were worked out, and fails for a key that is still unknown. */
bool pm_parameters_finish_roles(const GPtrArray *parameters, const PmMetadata *roles, size_t n_runs,
                                GError **error);

/* "key=value" for a run that has a value; interned. */
const char *pm_parameter_label(const PmParameter *parameter, size_t run);

/* In any letter case; NULL if there is none. */
PmParameter *pm_parameters_find(const GPtrArray *parameters, const char *key);

/* Does nothing to a role that the user gave. */
void pm_parameter_decide(PmParameter *parameter, PmKeyRole role, const char *reason);

/* True if every number is one that a person would choose: 0.1, 250, 1024. */
bool pm_parameter_is_round(const PmParameter *parameter, size_t n_runs);

/* The number in a size as people write it: "4096", "64x64x32", "256^3", "8.85 MB", "2M". NAN if it is none.
 */
double pm_size_number(const char *text);
