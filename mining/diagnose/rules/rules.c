#include "mining/diagnose/rules/rules.h"

#include "core/base/text.h"

#define ABOUT_THREADS \
    "slow_host|outlier_ranks|serial|roles|imbalance|oversubscribed|communication|thread_waits|role_change"

const PmRule pm_rules[] = {
    {"missing_ranks", pm_rule_missing_ranks, .of_every_run = true},
    {"inconsistent_times", pm_rule_inconsistent_times, .of_every_run = true},
    {"gpu_straggler", .examine = pm_rule_gpu_straggler},
    {"gpu_communication", .examine = pm_rule_gpu_communication},
    {"gpu_copies", .examine = pm_rule_gpu_copies},
    {"gpu_synchronisation", .examine = pm_rule_gpu_synchronisation},
    {"gpu_launches", .examine = pm_rule_gpu_launches},
    {"gpu_idle", .examine = pm_rule_gpu_idle},
    {"slow_host", .examine = pm_rule_slow_host},
    {"outlier_ranks", .examine = pm_rule_outlier_ranks},
    {"overlapping_timers", .judge = pm_rule_overlapping_timers},
    {"serial", pm_rule_serial, .judge = pm_rule_replicated},
    {"roles", .examine = pm_rule_roles},
    {"io", .examine = pm_rule_io},
    {"imbalance", .examine = pm_rule_imbalance},
    {"growing_imbalance", .examine = pm_rule_growing_imbalance},
    {"late_sender", .examine = pm_rule_late_sender},
    {"small_messages", .examine = pm_rule_small_messages},
    {"overhead", .examine = pm_rule_overhead},
    {"cache_or_ipc", .examine = pm_rule_hardware},
    {"leak", .examine = pm_rule_leak},
    {"mixed_settings", .judge = pm_rule_mixed_settings},
    {"weak_scaling", .judge = pm_rule_weak_scaling},
    {"short_run", .judge = pm_rule_short_run},
    {"regression", .judge = pm_rule_regression},
    {"oversubscribed", pm_rule_crowding, .judge = pm_rule_oversubscribed},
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

/* Threads that take turns, or only feed a GPU, differ by design and wait inside any call. Unless they meet in
 * MPI, the rules for GPUs tell who is late. Those also account for the collectives on the device's side. */
bool pm_rule_applies(const PmRule *rule, const PmTimeBudget *budget)
{
    if (!budget->run->workers || pm_word_index(rule->name, ABOUT_THREADS) < 0)
        return true;
    for (size_t e = 0; e < budget->n_events; e++)
        if (budget->events[e].category == PM_CATEGORY_MPI ||
            budget->events[e].category == PM_CATEGORY_GPU_COLLECTIVE)
            return budget->events[e].category == PM_CATEGORY_MPI;
    return budget->run->is_of_gpus;
}
