/* A rule is a function in a file of this folder, and a line in rules.c. docs/diagnose.md gives the
 * thresholds. */
#pragma once

#include "mining/diagnose/context/cases.h"
#include "mining/diagnose/context/scene.h"
#include "mining/diagnose/context/wording.h"

typedef struct {
    const char *name;
    void (*examine)(PmScene *scene);      /* sees each trial while it is loaded; may be NULL */
    void (*judge)(const PmCase *subject); /* sees each series at the end; may be NULL */
    bool of_every_run;                    /* else only the run that stands for its series is reported */
} PmRule;

/* Causes come before symptoms, since the first rule to claim some seconds keeps them; every `examine` runs
 * before any `judge`. Ends with a NULL name. */
extern const PmRule pm_rules[];

/* What the rules read besides time, where a trial has it. Ends with NULL. */
extern const char *const pm_rule_metrics[];

/* trust.c */
void pm_rule_missing_ranks(PmScene *scene);
void pm_rule_inconsistent_times(PmScene *scene);
void pm_rule_short_run(const PmCase *subject);

/* Its profile says little, so the seconds of a finding do not make that more than a note. */
bool pm_is_short_run(const PmLedger *ledger);

/* settings.c */
void pm_rule_mixed_settings(const PmCase *subject);

/* weak.c */
void pm_rule_weak_scaling(const PmCase *subject);

/* Sets `weak`, `why_weak` and `only_guessed` of a case that has a baseline. */
void pm_guess_weak(PmCase *subject, const char *by);

/* stragglers.c */
void pm_rule_slow_host(PmScene *scene);
void pm_rule_outlier_ranks(PmScene *scene);

/* uneven_work.c */
void pm_rule_serial(PmScene *scene);
void pm_rule_imbalance(PmScene *scene);

/* roles.c */
void pm_rule_roles(PmScene *scene);
void pm_rule_role_change(const PmCase *subject);

/* messages.c */
void pm_rule_late_sender(PmScene *scene);
void pm_rule_small_messages(PmScene *scene);

/* hardware.c */
void pm_rule_hardware(PmScene *scene);

/* resources.c */
void pm_rule_io(PmScene *scene);
void pm_rule_guessed_io(const PmCase *subject);
void pm_rule_leak(PmScene *scene);

/* overhead.c */
void pm_rule_overhead(PmScene *scene);

/* growth.c */
void pm_rule_growth(const PmCase *subject);
void pm_rule_replicated(const PmCase *subject);
void pm_rule_poor_scaling(const PmCase *subject);

/* waiting.c */
void pm_rule_startup(const PmCase *subject);
void pm_rule_communication(const PmCase *subject);
void pm_rule_thread_waits(const PmCase *subject);

/* curve.c */
void pm_rule_scaling_limit(const PmCase *subject);
void pm_rule_lost_efficiency(const PmCase *subject);
void pm_rule_superlinear(const PmCase *subject);

/* repeats.c */
void pm_rule_regression(const PmCase *subject);
void pm_rule_noise(const PmCase *subject);
