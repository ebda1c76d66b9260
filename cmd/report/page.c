#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/report/assets.h"
#include "cmd/report/sentences.h"
#include "core/base/memory.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

enum {
    MOST_CSV_BYTES = 1 << 20,
    MOST_INPUTS_IN_TITLE = 3,
    MOST_ROWS_TO_SORT = 100,
    MOST_STEPS = 3,
};

typedef struct {
    GString *html;
    const PmReport *report;
} Page;

void pm_report_make_private(PmReportPart *part, const PmReport *report)
{
    pm_make_table_private(report->privacy, part->table);
    pm_make_table_private(report->privacy, part->excerpt);
    g_string_assign(part->sentence, pm_private_text(report->privacy, part->sentence->str));
}

/* For text that is no part's: a message, or what the user typed. */
static const char *private_message(const PmReport *report, const char *message)
{
    return pm_private_text(report->privacy, pm_shown_message(message));
}

static GString *csv_of(const Page *page, const PmTable *table)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&bytes, &length);
    if (!file)
        pm_out_of_memory();
    pm_write_csv(file, table,
                 (PmWriteStyle){.decimal_comma =
                                    pm_option_given(page->report->invocation->arguments, "decimal-comma")});
    fclose(file);
    GString *csv = g_string_new_len(bytes, (gssize)length);
    free(bytes);
    return csv;
}

static void append_download(const Page *page, const PmReportPart *part)
{
    const char *id = part->plan->id;
    size_t all = pm_table_height(part->table), rows = all;
    if (part->table_file) {
        pm_html(page->html, "<a download=\"%s.csv\" href=\"%s\">Download CSV (%zu row%s)</a>", id,
                part->table_file, all, pm_plural(all));
        if (part->script_file)
            pm_html(page->html, " <a download href=\"%s\">gnuplot script</a>", part->script_file);
        return;
    }
    g_autoptr(GString) csv = csv_of(page, part->table);
    while (csv->len > MOST_CSV_BYTES && rows) {
        rows = rows * MOST_CSV_BYTES / csv->len;
        g_autoptr(PmTable) start = pm_table_slice(part->table, id, 0, rows);
        g_string_free(csv, true);
        csv = csv_of(page, start);
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)csv->str, csv->len);
    pm_html(page->html, "<a download=\"%s%s.csv\" href=\"data:text/csv;base64,", id,
            rows < all ? "-first-rows" : "");
    g_string_append(page->html, encoded);
    if (rows < all)
        pm_html(page->html, "\">Download CSV (only the first %zu of %zu rows; the command gives all)</a>",
                rows, all);
    else
        pm_html(page->html, "\">Download CSV (%zu row%s)</a>", all, pm_plural(all));
}

static void append_cause(GString *html, const PmTable *table, size_t row)
{
    g_autofree char *rule = g_strdelimit(g_strdup(pm_table_text_at(table, row, "rule")), "_-", ' ');
    for (size_t i = 0, capitals = g_str_has_prefix(rule, "gpu ") ? 3 : 1; i < capitals; i++)
        rule[i] = g_ascii_toupper(rule[i]);
    pm_html(html, "<b>%s</b>", g_str_equal(rule, "Io") ? "I/O" : rule);
    if (*pm_table_text_at(table, row, "event"))
        pm_html(html, " <code>%s</code>%s", pm_say_event(table, row, "event"),
                pm_and_others(pm_table_number_at(table, row, "event_share")));
}

static void append_finding(const Page *page, const PmTable *table, size_t row)
{
    GString *html = page->html;
    const char *severity = pm_table_text_at(table, row, "severity");
    double seconds = pm_table_number_at(table, row, "seconds");
    pm_html(html, "<li class=\"%s\" id=\"finding-%zu\"><p class=\"head\"><span class=\"severity\">%s</span> ",
            severity, row + 1, severity);
    append_cause(html, table, row);
    if (*pm_table_text_at(table, row, "trial") && page->report->study->runs->len > 1)
        pm_html(html, " <span class=\"trial\">in %s</span>", pm_table_text_at(table, row, "trial"));
    if (!isnan(seconds))
        pm_html(html, " <span class=\"gain\">%s s</span>", pm_figure(seconds));
    pm_html(html, "</p>\n<p>%s</p>\n<p class=\"advice\">%s</p>\n<pre>%s</pre></li>\n",
            pm_table_text_at(table, row, "evidence"), pm_table_text_at(table, row, "advice"),
            pm_table_text_at(table, row, "command"));
}

static void append_rows(const Page *page, const PmReportPart *part)
{
    const PmTable *table = part->excerpt ? part->excerpt : part->table;
    size_t rows = MIN(pm_table_height(table), part->plan->most_rows);
    if (!rows)
        return;
    if (strcmp(table->name, "tree") == 0) {
        pm_html_tree(page->html, table, rows);
        return;
    }
    if (strcmp(table->name, "findings") != 0) {
        pm_html_table(page->html, table, rows, MAX(rows, MOST_ROWS_TO_SORT));
        return;
    }
    pm_html(page->html, "<ol class=\"findings\">\n");
    for (size_t row = 0; row < rows; row++)
        append_finding(page, table, row);
    pm_html(page->html, "</ol>\n");
}

static void append_part(const Page *page, const PmReportPart *part)
{
    GString *html = page->html;
    const PmPartPlan *plan = part->plan;
    const char *sentence = part->sentence->str;
    g_string_append_printf(html, "<p class=\"sentence\">%s</p>\n",
                           sentence + (g_str_has_prefix(sentence, "<br>") ? 4 : 0));
    if (part->charts[0].svg && part->charts[1].svg)
        g_string_append_printf(html, "<figure style=\"--width:%dpx\">%s%s</figure>\n", part->charts[0].width,
                               part->charts[0].svg, part->charts[1].svg);
    else if (part->plot)
        pm_html(html, "<p class=\"missing\">No chart: gnuplot was missing, or failed.</p>\n");
    pm_html(html, "</div>\n<div class=\"data\">");
    append_rows(page, part);
    size_t rows = pm_table_height(part->excerpt ? part->excerpt : part->table);
    pm_html(html, "<p class=\"source\">");
    if (part->excerpt)
        pm_html(html, "<span>%s.</span> ", part->excerpt_rule);
    if (rows > plan->most_rows)
        pm_html(html, "<span class=\"cut\" data-rows=\"%zu\">The first %zu of %zu rows.</span> ", rows,
                plan->most_rows, rows);
    append_download(page, part);
    pm_html(html, "</p>\n<pre class=\"command\">%s</pre></div>\n",
            pm_private_command(page->report->privacy, part->command));
}

static void append_remarks(const Page *page, const GPtrArray *remarks)
{
    for (size_t i = 0; i < remarks->len; i++) {
        const char *remark = private_message(page->report, remarks->pdata[i]);
        pm_html(page->html, "<p class=\"remark%s\">%s</p>\n",
                g_str_has_prefix(remark, "warning") ? " warning" : "", remark);
    }
}

static const char *id_of(const PmReportChapter *chapter)
{
    return ((const PmReportPart *)chapter->parts->pdata[0])->plan->id;
}

static void append_chapter(const Page *page, const PmReportChapter *chapter)
{
    GString *html = page->html;
    pm_html(html, "<section id=\"%s\">\n<div class=\"lead\"><h2>%s", id_of(chapter), chapter->title);
    if (chapter->of_focus && page->report->study->runs->len > 1)
        pm_html(html, " <span class=\"trial\">of %s</span>",
                private_message(page->report, page->report->focus->name));
    pm_html(html, "</h2>\n");
    for (size_t i = 0; i < chapter->parts->len; i++) {
        const PmReportPart *part = chapter->parts->pdata[i];
        if (i)
            pm_html(html, "<div class=\"lead\"><h3 id=\"%s\">%s</h3>\n", part->plan->id, part->plan->title);
        append_part(page, part);
    }
    append_remarks(page, chapter->remarks);
    pm_html(html, "</section>\n");
}

static void append_scope(GString *html, const PmReport *report)
{
    static const char *const kinds[] = {
        [PM_STUDY_ONE_RUN] = "",
        [PM_STUDY_REPEATS] = "Repeats: ",
        [PM_STUDY_HISTORY] = "A history: ",
        [PM_STUDY_SCALING] = "A scaling study: ",
        [PM_STUDY_MIXED] = "",
    };
    const PmDiagnosedStudy *study = report->study;
    const GPtrArray *all_series = study->compared->all_series;
    pm_html(html, "<p>%s%zu run%s", kinds[study->kind], (size_t)study->runs->len,
            pm_plural(study->runs->len));
    if (all_series->len > 1)
        pm_html(html, " in %zu series", (size_t)all_series->len);
    pm_html(html, ", measured by <code>%s</code>.",
            pm_private_text(report->privacy, study->compared->measure.name));
    const PmTrial *focus = report->focus;
    if (!focus)
        pm_html(html, " The input has only run times; profiles would show where the time goes.");
    else if (focus->detail == PM_DETAIL_STATISTICS)
        pm_html(html, " The input has only statistics over ranks, so single threads cannot be examined; %s.",
                focus->remedy);
    else
        pm_html(html, " The trial %s is examined in detail; it has %zu thread%s.",
                private_message(report, focus->name), (size_t)focus->threads->len,
                pm_plural(focus->threads->len));
    pm_html(html, "</p>\n");
}

/* The findings are the first chapter's, and are ranked. */
static void append_verdict(GString *html, const PmReport *report)
{
    const PmReportPart *part = ((const PmReportChapter *)report->chapters->pdata[0])->parts->pdata[0];
    const PmTable *findings = part->table;
    pm_html(html, "<div class=\"verdict\">\n");
    if (findings->summary)
        pm_html(html, "<p>%s</p>\n", private_message(report, findings->summary));
    size_t steps = 0;
    for (size_t row = 0; row < MIN(pm_table_height(findings), part->plan->most_rows) && steps < MOST_STEPS;
         row++) {
        if (g_str_equal(pm_table_text_at(findings, row, "severity"), "note"))
            continue;
        double percent = pm_table_number_at(findings, row, "percent");
        const char *series = pm_table_text_at(findings, row, "series");
        pm_html(html,
                steps++ ? "<li><a href=\"#finding-%zu\">"
                        : "<h2>What to do</h2>\n<ol>\n<li><a href=\"#finding-%zu\">",
                row + 1);
        append_cause(html, findings, row);
        pm_html(html, "</a>%s%s%s. %s</li>\n", *series ? " in " : "", series,
                isnan(percent) ? "" : pm_phrase(", %s of the run", pm_percent(percent / 100)),
                pm_table_text_at(findings, row, "advice"));
    }
    pm_html(html, steps ? "</ol>\n</div>\n"
                        : "<p>No finding is serious enough to call for a change.</p>\n</div>\n");
}

/* The page's policy lets only the script with this checksum run. */
static char *script_checksum(void)
{
    guint8 digest[32];
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)pm_report_assets[PM_REPORT_SCRIPT], -1);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
    return g_base64_encode(digest, sizeof digest);
}

static void append_head(GString *html, const PmReport *report)
{
    const PmArguments *arguments = report->invocation->arguments;
    g_autofree char *inputs = pm_join_some(arguments->inputs, MOST_INPUTS_IN_TITLE);
    const char *title = pm_option_given(arguments, "title") ? pm_option_text(arguments, "title")
                                                            : private_message(report, inputs);
    g_autofree char *checksum = script_checksum();
    pm_html(html,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'; img-src data:; script-src 'sha256-%s'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>%s: performance report</title>\n",
            checksum, title);
    g_string_append_printf(html, "<style>\n%s</style>\n</head>\n<body>\n", pm_report_assets[PM_REPORT_STYLE]);
    pm_html(html, "<header><p class=\"kind\">Performance report</p>\n<h1>%s</h1>\n", title);
    append_verdict(html, report);
    append_scope(html, report);
    pm_html(html, "</header>\n<nav>\n");
    for (size_t i = 0; i < report->chapters->len; i++) {
        const PmReportChapter *chapter = report->chapters->pdata[i];
        if (chapter->parts->len)
            pm_html(html, "<a href=\"#%s\">%s</a>\n", id_of(chapter), chapter->title);
    }
    pm_html(html, "</nav>\n");
}

GString *pm_report_page(const PmReport *report)
{
    Page page = {g_string_new(NULL), report};
    append_head(page.html, report);
    pm_html(page.html, "<main>\n");
    for (size_t i = 0; i < report->chapters->len; i++)
        if (((const PmReportChapter *)report->chapters->pdata[i])->parts->len)
            append_chapter(&page, report->chapters->pdata[i]);
    pm_html(page.html, "</main>\n<footer>\n");
    for (size_t i = 0; i < report->chapters->len; i++) {
        const PmReportChapter *chapter = report->chapters->pdata[i];
        if (chapter->obstacle)
            pm_html(page.html, "<p><b>Left out: %s.</b> %s</p>\n", chapter->title,
                    private_message(report, chapter->obstacle));
    }
    pm_html(page.html, "<p>Written by perfmine " PM_VERSION
                       ". Its commands run in the directory where it was made.</p>\n"
                       "</footer>\n");
    g_string_append_printf(page.html, "<script>%s</script>\n</body>\n</html>\n",
                           pm_report_assets[PM_REPORT_SCRIPT]);
    return page.html;
}
