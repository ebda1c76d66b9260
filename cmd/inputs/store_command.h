/* The options, checks and result table of the commands that change a store: import, tag and remove. */
#pragma once

#include "cmd/cli/invocation.h"
#include "loaders/annotations/metadata_file.h"
#include "store/catalog.h"

#define PM_STORE_OPERANDS "STORE[:APP/EXPERIMENT/TRIAL]..."

/* --set and --metadata. */
extern const PmOptionGroup pm_tag_options;

/* Fails under MPI, where every rank would make the same change. */
bool pm_check_lone_writer(const PmInvocation *invocation, GError **error);

/* Fails if the address after `file` has an empty part, as it does when a shell variable is not set. */
bool pm_check_target(const char *input, const char *file, GError **error);

typedef struct {
    PmAddress address; /* --app, --experiment and --name; NULL where they are not given */
    PmMetadata *pairs;
    PmMetadataFile *file;
} PmLabels;

PmLabels *pm_invocation_labels(const PmInvocation *invocation, GError **error);
void pm_labels_free(PmLabels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmLabels, pm_labels_free)

/* The pairs for one trial; --set wins over the file. */
PmMetadata *pm_labels_for(const PmLabels *labels, PmAddress address);

/* True for a key that comes from the trial's address or its threads. */
bool pm_is_derived_key(const char *key);

/* The trials that the inputs and --where name, all in one store. */
typedef struct {
    PmStore *store; /* open for writing */
    GPtrArray *locations, *trials;
} PmTargets;

PmTargets *pm_invocation_targets(PmInvocation *invocation, GError **error);
void pm_targets_free(PmTargets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmTargets, pm_targets_free)

/* The table `trials`: what was done to each. */
extern const PmTableKind pm_change_tables[];
PmTable *pm_invocation_add_changes(PmInvocation *invocation);
void pm_changes_add(PmTable *changes, PmAddress address, const char *status);
