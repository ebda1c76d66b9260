/* Timing tables in Markdown, reStructuredText, Org, HTML and LaTeX, and tables that are drawn with lines. */
#include <string.h>

#include "core/table/table.h"
#include "loaders/formats/tables/text_tables.h"
#include "loaders/parse/line_reader.h"

/* Its first table may lie beyond what a probe sees, as after the pictures of a notebook. */
static bool starts_long_document(PmStream *stream)
{
    static const char *const starts[] = {"<!doctype html", "<html",   "\\documentclass",
                                         "\n## ",          "#+title", "\n====="};
    size_t length;
    const char *text = pm_stream_peek(stream, 1 << 16, &length);
    g_autofree char *start = g_ascii_strdown(text, (gssize)strnlen(text, 1 << 16));
    for (size_t i = 0; strlen(start) == 1 << 16 && i < G_N_ELEMENTS(starts); i++)
        if (strstr(start, starts[i]) || g_str_has_prefix(start, "# "))
            return true;
    return false;
}

static PmMatch document_probe(PmStream *stream)
{
    PmMatch match = pm_marked_tables_match(stream);
    /* In a study, a result would count the runs again. */
    if (g_strstr_len(pm_peek_text(stream, 32), 32, PM_DOCUMENT_MARK))
        return MIN(match, PM_MATCH_POSSIBLE);
    return match == PM_MATCH_NO && starts_long_document(stream) ? PM_MATCH_POSSIBLE : match;
}

static bool document_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(pm_find_text_tables, source, request, trials, error);
}

const PmLoader pm_loader_document = {
    .name = "document",
    .probes_loosely = true,
    .summary = "timing tables in Markdown, reStructuredText, Org, HTML or LaTeX, or drawn with lines",
    .probe = document_probe,
    .tabular = true,
    .remedy = "profile the runs",
    .load = document_load,
};
