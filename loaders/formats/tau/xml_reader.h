/* The elements of TAU's XML profiles: threads, their tables of ids, and each one's last profile as text. */
#pragma once

#include "core/trial/trial.h"
#include "loaders/io/stream.h"

/* By id. Metrics and events give their number in the trial plus 2, so that PM_NO_EVENT is not NULL. */
typedef struct {
    GHashTable *metrics, *events, *counters;
} PmTauIds;

typedef struct {
    PmThread thread;
    PmMetadata *pairs;
    PmTauIds ids;
    size_t position; /* among the trial's threads; SIZE_MAX until it is added */
} PmTauXmlThread;

typedef struct {
    PmTauXmlThread *owner;
    const PmTauIds *ids;
    GString *metrics, *timers, *counters; /* blank-separated numbers */
    bool is_early;                        /* a snapshot that was taken before the run's end */
} PmTauXmlProfile;

typedef struct {
    PmTrial *trial;
    bool skip_damaged;
    GPtrArray *threads; /* of PmTauXmlThread, each once */
    GHashTable *by_identity;
    bool has_statistics;

    /* Gets each thread's last profile. */
    bool (*take)(const PmTauXmlProfile *profile, void *data, GError **error);
    void (*pass)(const PmTauXmlProfile *profile, void *data); /* gets every one; may be NULL */
    void *data;
} PmTauXml;

/* Fills in the threads, which start empty. */
void pm_tau_xml_init(PmTauXml *run);
void pm_tau_xml_clear(PmTauXml *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmTauXml, pm_tau_xml_clear)

/* Adds one file's metrics and events to the trial, and its threads to the run. */
bool pm_tau_xml_read(PmTauXml *run, const char *path, PmStream *stream, GError **error);

/* A metric's or an event's number in the trial. False if the id is not defined. */
bool pm_tau_xml_look_up(GHashTable *table, double id, uint32_t *number);
