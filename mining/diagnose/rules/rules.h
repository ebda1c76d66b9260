/* The rules of diagnose. Each is a function in a file of this folder, and a line in rules.c.
 * docs/methods/diagnose.md gives the thresholds. */
#pragma once

#include "mining/diagnose/context/series_context.h"
#include "mining/diagnose/context/slowness.h"
#include "mining/diagnose/context/wording.h"

typedef struct {
    const char *name;
    void (*examine)(PmTrialContext *context);      /* sees each trial while it is loaded; may be NULL */
    void (*judge)(const PmSeriesContext *context); /* sees each series at the end; may be NULL */
    bool of_every_run; /* else only the run that stands for its series is reported */
} PmRule;

/* False where a rule about uneven or waiting threads would be misled. */
bool pm_rule_applies(const PmRule *rule, const PmTimeBudget *budget);

/* Causes come before symptoms, since the first rule to charge some seconds keeps them; every `examine` runs
 * before any `judge`. Ends with a NULL name. */
extern const PmRule pm_rules[];

/* What the rules read besides time, where a trial has it. Ends with NULL. */
extern const char *const pm_rule_metrics[];

/* trust.c */
void pm_rule_missing_ranks(PmTrialContext *context);
void pm_rule_inconsistent_times(PmTrialContext *context);
void pm_rule_short_run(const PmSeriesContext *context);

/* Its profile says little, so the seconds of a finding do not make that more than a note. */
bool pm_is_short_run(const PmTimeBudget *budget);

/* settings.c */
void pm_rule_mixed_settings(const PmSeriesContext *context);

/* weak.c */
void pm_rule_weak_scaling(const PmSeriesContext *context);

/* gpu_transfers.c */
void pm_rule_gpu_straggler(PmTrialContext *context);
void pm_rule_gpu_communication(PmTrialContext *context);
void pm_rule_gpu_copies(PmTrialContext *context);

/* gpu_idle.c */
void pm_rule_gpu_synchronisation(PmTrialContext *context);
void pm_rule_gpu_launches(PmTrialContext *context);
void pm_rule_gpu_idle(PmTrialContext *context);

/* stragglers.c */
void pm_rule_slow_host(PmTrialContext *context);
void pm_rule_outlier_ranks(PmTrialContext *context);

/* crowding.c */
void pm_rule_crowding(PmTrialContext *context);
void pm_rule_oversubscribed(const PmSeriesContext *context);

/* serial.c */
void pm_rule_serial(PmTrialContext *context);
bool pm_on_one_thread(const PmTrialContext *context, size_t event);

/* imbalance.c */
void pm_rule_imbalance(PmTrialContext *context);

/* roles.c */
void pm_rule_roles(PmTrialContext *context);
void pm_rule_role_change(const PmSeriesContext *context);

/* messages.c */
void pm_rule_late_sender(PmTrialContext *context);
void pm_rule_small_messages(PmTrialContext *context);

/* hardware.c */
void pm_rule_hardware(PmTrialContext *context);

/* resources.c */
void pm_rule_io(PmTrialContext *context);
void pm_rule_guessed_io(const PmSeriesContext *context);
void pm_rule_leak(PmTrialContext *context);

/* overhead.c */
void pm_rule_overhead(PmTrialContext *context);

/* growth.c */
void pm_rule_growth(const PmSeriesContext *context);
void pm_rule_replicated(const PmSeriesContext *context);
void pm_rule_poor_scaling(const PmSeriesContext *context);

/* overlapping.c */
void pm_rule_overlapping_timers(const PmSeriesContext *context);

/* waiting.c */
void pm_rule_startup(const PmSeriesContext *context);
void pm_rule_communication(const PmSeriesContext *context);
void pm_rule_thread_waits(const PmSeriesContext *context);

/* curve.c */
void pm_rule_scaling_limit(const PmSeriesContext *context);
void pm_rule_lost_efficiency(const PmSeriesContext *context);
void pm_rule_superlinear(const PmSeriesContext *context);

/* repeats.c */
void pm_rule_regression(const PmSeriesContext *context);
void pm_rule_noise(const PmSeriesContext *context);

/* over_time.c */
void pm_rule_growing_imbalance(PmTrialContext *context);
