/* The structure of an HTML report: chapters, each of which holds the tables of one invocation of another
 * command. */
#pragma once

#include "cmd/cli/invocation.h"
#include "cmd/report/privacy.h"
#include "mining/diagnose/diagnosis.h"

typedef struct PmReport PmReport;
typedef struct PmReportPart PmReportPart;

typedef struct {
    const char *table;
    const char *id;    /* of its place in the page, and the stem of its files */
    const char *title; /* NULL for the first part of a chapter */

    /* Fills in the sentence, and any excerpt. False if the table has nothing to tell. */
    bool (*tell)(PmReportPart *part, const PmReport *report);
    size_t most_rows; /* on the page */
    bool without_chart;
} PmPartPlan;

typedef struct {
    char *svg; /* an element; NULL until drawn */
    int width;
} PmReportChart;

struct PmReportPart {
    const PmPartPlan *plan;
    PmTable *table;
    GString *sentence;        /* HTML */
    PmTable *excerpt;         /* what the page shows in place of the table's first rows; may be NULL */
    const char *excerpt_rule; /* says what that is */
    char *command;            /* a line for a shell */
    PmPlotter plot;           /* NULL if it has no chart */
    PmReportChart charts[2];  /* for a wide and a narrow screen */
    const char *table_file, *script_file; /* their names beside the page; NULL if it is alone */
};

typedef struct {
    const char *title;
    bool of_focus; /* it is about one trial */
    GPtrArray *parts;
    GPtrArray *remarks; /* as pm_notes_take gives them */
    char *obstacle;     /* why it has no parts; may be NULL */
} PmReportChapter;

struct PmReport {
    const PmInvocation *invocation;
    const PmDiagnosedStudy *study;
    const PmMetric *metric;
    PmTrial *focus; /* the trial whose threads are examined; NULL for timing tables */
    GPtrArray *chapters;
    PmPrivacy *privacy;
};

/* chapters.c. Runs the commands that apply. It takes over the invocation's tables, which are findings,
 * trials and metadata. */
GPtrArray *pm_report_chapters(const PmReport *report);

/* page.c. The links lead to the parts' files, and where there are none they hold their data. */
GString *pm_report_page(const PmReport *report);

/* page.c. Hides user names and home paths in a part that has its sentence, before its chart is made. */
void pm_report_make_private(PmReportPart *part, const PmReport *report);

/* files.c. Draws the charts, and writes the page to a file, a directory or, for NULL, standard output.
 * If only the charts fail, all else is still written, and the error says so. */
bool pm_report_write(const PmReport *report, const char *path, GError **error);

static inline bool pm_report_goes_to_directory(const char *path)
{
    return path && (g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR));
}
