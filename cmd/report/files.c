#include <errno.h>
#include <string.h>

#include "cmd/cli/output.h"
#include "cmd/cli/terminal.h"
#include "cmd/report/report.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "plots/gnuplot/gnuplot.h"
#include "plots/gnuplot/inline_svg.h"

#define PHONE_INCHES 2.7

typedef struct {
    const char *directory; /* NULL for the page alone */
    PmWriteStyle style;
    PmAtomicOutput *outputs;
    GError *drawing_fault; /* reported only after all else is written */
} Files;

static char *path_of(const Files *files, const char *stem, const char *extension)
{
    g_autofree char *name = g_strconcat(stem, ".", extension, NULL);
    g_autofree char *path = g_build_filename(files->directory, name, NULL);
    return pm_atomic_output_place(files->outputs, path);
}

static bool stage_table(const Files *files, PmReportPart *part, GError **error)
{
    g_autofree char *path = path_of(files, part->plan->id, "csv");
    FILE *file = pm_atomic_output_open(files->outputs, path, error);
    if (!file)
        return false;
    part->table_file = pm_intern(strrchr(path, '/') + 1);
    pm_write_csv(file, part->table, files->style);
    return pm_atomic_output_close(files->outputs, error);
}

static PmScript *script_of(const PmReportPart *part, PmPlotOptions options)
{
    PmScript *script = pm_script_new(&options, NULL);
    part->plot(script, part->table);
    return script;
}

static GString *draw(Files *files, const PmScript *script, const char *script_path)
{
    g_autofree char *piped = pm_script_for_picture(script, "svg", NULL);
    return pm_draw(piped, script_path, &files->drawing_fault);
}

/* The plain chart, as its command would draw it. */
static bool stage_chart(Files *files, PmReportPart *part, GError **error)
{
    g_autoptr(PmScript) script = script_of(part, (PmPlotOptions){0});
    g_autofree char *script_path = path_of(files, part->plan->id, "gp"),
                    *picture_path = path_of(files, part->plan->id, "svg");
    g_autoptr(GString) picture = draw(files, script, script_path);
    part->script_file = pm_intern(strrchr(script_path, '/') + 1);
    return pm_stage_script(files->outputs, script_path, script, picture_path, error) &&
           (!picture ||
            pm_atomic_output_write(files->outputs, picture_path, picture->str, picture->len, error));
}

/* A wide chart that is merely shrunk cannot be read on a phone, so that gets a layout of its own. */
static void draw_for_page(Files *files, PmReportPart *part, const char *title)
{
    for (size_t narrow = 0; narrow < G_N_ELEMENTS(part->charts); narrow++) {
        g_autoptr(PmScript) script =
            script_of(part, (PmPlotOptions){.width = narrow ? PHONE_INCHES : 0, .has_hints = true});
        g_autoptr(GString) picture = draw(files, script, NULL);
        g_autofree char *prefix = g_strconcat(part->plan->id, narrow ? "-narrow" : "", NULL);
        if (picture)
            part->charts[narrow] =
                (PmReportChart){pm_inline_svg(picture, prefix, title, script->hints, &files->drawing_fault),
                                narrow ? script->room : script->width};
    }
}

static bool stage_parts(Files *files, const PmReport *report, GError **error)
{
    if (files->directory && g_mkdir_with_parents(files->directory, 0777) != 0)
        return pm_fail(error, "%s: cannot be made: %s", files->directory, g_strerror(errno));
    for (size_t c = 0; c < report->chapters->len; c++) {
        const PmReportChapter *chapter = report->chapters->pdata[c];
        for (size_t p = 0; p < chapter->parts->len; p++) {
            PmReportPart *part = chapter->parts->pdata[p];
            const char *title = part->plan->title ? part->plan->title : chapter->title;
            pm_progress_stage("drawing %s", part->plan->id);
            if (files->directory &&
                (!stage_table(files, part, error) || (part->plot && !stage_chart(files, part, error))))
                return false;
            if (part->plot)
                draw_for_page(files, part, title);
        }
    }
    return true;
}

/* Whoever makes the page should hear the doubts about it before sending it on. */
static void repeat_warnings(const PmReport *report)
{
    for (size_t c = 0; c < report->chapters->len; c++) {
        const PmReportChapter *chapter = report->chapters->pdata[c];
        for (size_t i = 0; i < chapter->remarks->len; i++)
            if (g_str_has_prefix(chapter->remarks->pdata[i], "warning: "))
                pm_warn("%s", (char *)chapter->remarks->pdata[i] + strlen("warning: "));
        if (chapter->obstacle)
            pm_note("left out '%s': %s", chapter->title, chapter->obstacle);
    }
}

bool pm_report_write(const PmReport *report, const char *path, GError **error)
{
    const PmArguments *arguments = report->invocation->arguments;
    g_autoptr(PmAtomicOutput) outputs = pm_atomic_output_new(report->invocation->read_files);
    Files files = {.directory = pm_report_goes_to_directory(path) ? path : NULL,
                   .style = {.decimal_comma = pm_option_given(arguments, "decimal-comma")},
                   .outputs = outputs};
    bool staged = stage_parts(&files, report, error);
    g_autoptr(GError) drawing_fault = files.drawing_fault;
    if (!staged)
        return false;
    g_autoptr(GString) page = pm_report_page(report);
    g_autofree char *page_path = files.directory ? path_of(&files, "index", "html") : g_strdup(path);
    if ((path && !pm_atomic_output_write(outputs, page_path, page->str, page->len, error)) ||
        (files.directory && !pm_atomic_output_list(outputs, path, error)) ||
        !pm_atomic_output_commit(outputs, error))
        return false;
    pm_terminal_stop_progress();
    if (!path)
        fwrite(page->str, 1, page->len, stdout);
    repeat_warnings(report);
    if (!drawing_fault)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&drawing_fault),
                               "the page is written, but lacks charts: ");
    return false;
}
