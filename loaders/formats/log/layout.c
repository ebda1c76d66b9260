#include "loaders/formats/log/layout.h"

#include <math.h>

enum {
    MOST_RANKS = 1 << 22
};

static double number_in(const GMatchInfo *match, const char *group, double otherwise)
{
    g_autofree char *text = pm_log_group_text(match, group);
    return text ? floor(pm_log_number(text)) : otherwise;
}

void pm_log_add_component(GArray *threads_by_rank, const GMatchInfo *match, PmLogRun *run)
{
    double first = number_in(match, "first", 0), ranks = number_in(match, "ranks", 1),
           threads = number_in(match, "threads", 1), stride = number_in(match, "stride", 1);
    double end = first + (ranks - 1) * stride + 1;
    if (!(first >= 0 && ranks >= 1 && stride >= 1 && stride <= MOST_RANKS && end <= MOST_RANKS &&
          threads >= 1 && threads <= G_MAXUINT16))
        return;
    g_array_set_size(threads_by_rank, MAX(threads_by_rank->len, (guint)end));
    double all_ranks = fmax(run->numbers[PM_LOG_RANKS], 0), cores = fmax(run->numbers[PM_LOG_CORES], 0);
    for (size_t rank = (size_t)first; rank < (size_t)end; rank += (size_t)stride) {
        guint16 *most = &g_array_index(threads_by_rank, guint16, rank);
        all_ranks += *most == 0;
        cores += fmax(threads - *most, 0);
        *most = MAX(*most, (guint16)threads);
    }
    pm_log_run_set(run, PM_LOG_RANKS, all_ranks, NULL);
    pm_log_run_set(run, PM_LOG_CORES, cores, NULL);
}
