/* The charts. Each function writes the gnuplot script for one table, which has at least one row. */
#pragma once

#include "plots/gnuplot/script.h"

typedef void (*PmPlotter)(PmScript *script, const PmTable *table);

/* curves.c. The first two draw the column that the table's pivot names. */
void pm_plot_scaling(PmScript *script, const PmTable *total);
void pm_plot_scaling_events(PmScript *script, const PmTable *events);
void pm_plot_speedup_and_losses(PmScript *script, const PmTable *events);
void pm_plot_pop(PmScript *script, const PmTable *pop);
void pm_plot_floor(PmScript *script, const PmTable *floor);

/* stacks.c. An event has the same colour here as in the curves. */
void pm_plot_breakdown(PmScript *script, const PmTable *events);
void pm_plot_losses(PmScript *script, const PmTable *events);

/* models.c. It draws the plot data. */
void pm_plot_models(PmScript *script, const PmTable *table);

/* bars.c */
void pm_plot_total_correlation(PmScript *script, const PmTable *total);
void pm_plot_profile(PmScript *script, const PmTable *events);
void pm_plot_centroids(PmScript *script, const PmTable *centroids);
void pm_plot_loadings(PmScript *script, const PmTable *loadings);

/* rankings.c */
void pm_plot_imbalance(PmScript *script, const PmTable *events);
void pm_plot_causes(PmScript *script, const PmTable *causes);
void pm_plot_roles(PmScript *script, const PmTable *roles);
void pm_plot_metadata(PmScript *script, const PmTable *metadata);
void pm_plot_within(PmScript *script, const PmTable *within);
void pm_plot_boxes(PmScript *script, const PmTable *boxes);
void pm_plot_calls(PmScript *script, const PmTable *calls);

/* findings.c */
void pm_plot_findings(PmScript *script, const PmTable *findings);

/* histogram.c */
void pm_plot_histogram(PmScript *script, const PmTable *bins);

/* panels.c */
void pm_plot_scatter(PmScript *script, const PmTable *points);
void pm_plot_pair_by_cluster(PmScript *script, const PmTable *points, const PmTable *lines);
void pm_plot_against_key(PmScript *script, const PmTable *metadata);

/* criteria.c */
void pm_plot_scores_by_k(PmScript *script, const PmTable *scores);
void pm_plot_scores_by_eps(PmScript *script, const PmTable *scores);
void pm_plot_scree(PmScript *script, const PmTable *variance);

/* heat_maps.c */
void pm_plot_matrix(PmScript *script, const PmTable *matrix);
void pm_plot_correlations(PmScript *script, const PmTable *matrix);

/* counter_rows.c */
void pm_plot_counters(PmScript *script, const PmTable *counters);
void pm_plot_contexts(PmScript *script, const PmTable *contexts);
void pm_plot_io(PmScript *script, const PmTable *io);
void pm_plot_leaks(PmScript *script, const PmTable *leaks);
void pm_plot_overhead(PmScript *script, const PmTable *routines);

/* counter_ranks.c. The heat map draws the column that the table's value_label names. */
void pm_plot_messages(PmScript *script, const PmTable *messages);
void pm_plot_memory(PmScript *script, const PmTable *memory);

/* thread_bars.c. The table has rank, thread, at most PM_COLOURS events, and their rest. */
void pm_plot_thread_bars(PmScript *script, const PmTable *stacks);

/* gpu.c */
void pm_plot_gpu_ranks(PmScript *script, const PmTable *ranks);
void pm_plot_gpu_kernels(PmScript *script, const PmTable *kernels);
void pm_plot_gpu_copies(PmScript *script, const PmTable *copies);
void pm_plot_gpu_idle(PmScript *script, const PmTable *idle);
void pm_plot_gpu_host(PmScript *script, const PmTable *host);

/* icicle.c */
void pm_plot_icicle(PmScript *script, const PmTable *tree);

/* dendrogram.c */
void pm_plot_dendrogram(PmScript *script, const PmTable *dendrogram);

/* process_grid.c */
void pm_plot_topology(PmScript *script, const PmTable *topology);

/* clouds.c */
void pm_plot_clusters(PmScript *script, const PmTable *with_plane);
void pm_plot_components(PmScript *script, const PmTable *scores);

/* The scatter if its plot data are the threads of one pair, and else the heat map. */
void pm_plot_pairs(PmScript *script, const PmTable *pairs);

/* timeline.c */
void pm_plot_timeline(PmScript *script, const PmTable *events);
void pm_plot_typical_iteration(PmScript *script, const PmTable *typical);
void pm_plot_phases(PmScript *script, const PmTable *phases);
void pm_plot_iterations(PmScript *script, const PmTable *iterations);
void pm_plot_ranks_in_time(PmScript *script, const PmTable *ranks);

/* diff.c */
void pm_plot_diff(PmScript *script, const PmTable *table);

/* history.c. It draws the table levels, which is this one or its plot data. */
void pm_plot_history(PmScript *script, const PmTable *table);
