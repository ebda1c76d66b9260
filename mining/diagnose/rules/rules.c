#include "mining/diagnose/rules/rules.h"

const PmRule pm_rules[] = {
    {"missing_ranks", pm_rule_missing_ranks, .of_every_run = true},
    {"inconsistent_times", pm_rule_inconsistent_times, .of_every_run = true},
    {"slow_host", .examine = pm_rule_slow_host},
    {"outlier_ranks", .examine = pm_rule_outlier_ranks},
    {"overlapping_timers", .judge = pm_rule_overlapping_timers},
    {"serial", pm_rule_serial, .judge = pm_rule_replicated},
    {"roles", .examine = pm_rule_roles},
    {"io", .examine = pm_rule_io},
    {"imbalance", .examine = pm_rule_imbalance},
    {"late_sender", .examine = pm_rule_late_sender},
    {"small_messages", .examine = pm_rule_small_messages},
    {"overhead", .examine = pm_rule_overhead},
    {"cache_or_ipc", .examine = pm_rule_hardware},
    {"leak", .examine = pm_rule_leak},
    {"mixed_settings", .judge = pm_rule_mixed_settings},
    {"weak_scaling", .judge = pm_rule_weak_scaling},
    {"short_run", .judge = pm_rule_short_run},
    {"regression", .judge = pm_rule_regression},
    {"growth", .judge = pm_rule_growth},
    {"poor_scaling", .judge = pm_rule_poor_scaling},
    {"io", .judge = pm_rule_guessed_io},
    {"startup", .judge = pm_rule_startup},
    {"communication", .judge = pm_rule_communication},
    {"thread_waits", .judge = pm_rule_thread_waits},
    {"scaling_limit", .judge = pm_rule_scaling_limit},
    {"lost_efficiency", .judge = pm_rule_lost_efficiency},
    {"superlinear", .judge = pm_rule_superlinear},
    {"role_change", .judge = pm_rule_role_change},
    {"noise", .judge = pm_rule_noise},
    {0},
};

const char *const pm_rule_metrics[] = {
    "late_sender", "mpi_latesender", "bytes_sent",    "ipc", "l1_miss_ratio",
    "l1_mpki",     "l2_miss_ratio",  "l3_miss_ratio", NULL,
};
