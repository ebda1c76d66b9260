#include "cmd/cli/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cmd/cli/terminal.h"
#include "cmd/output/own_files.h"
#include "cmd/output/workbook.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "core/base/text.h"
#include "plots/gnuplot/characters.h"
#include "plots/gnuplot/gnuplot.h"

#define SHORT_NAME_WIDTH 120

typedef struct {
    const PmInvocation *invocation;
    const PmDestination *destination;
    PmAtomicOutput *outputs;
    GPtrArray *shaped;
    GError *drawing_fault; /* reported only after all else is written */
    char *terminal_plot;
} Output;

static GArray *choose_columns(const PmTable *table, const char *typed, GError **error)
{
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < pm_table_width(table); i++) {
        g_ptr_array_add(names, (void *)pm_table_column(table, i)->name);
        if (!typed)
            g_array_append_val(chosen, i);
    }
    g_auto(GStrv) wanted = g_strsplit(typed ? typed : "", ",", -1);
    for (char **name = wanted; *name; name++)
        g_strstrip(*name);
    for (char **name = wanted; *name; name++) {
        if (!pm_table_has(table, *name)) {
            g_autofree char *hint = pm_suggest(*name, names);
            pm_fail_usage(error, "--columns: the table %s has no column '%s'; %s", table->name, *name, hint);
            return NULL;
        }
        if (!g_strv_contains((const char *const *)name + 1, *name))
            g_array_append_vals(chosen, &(size_t){pm_table_find(table, *name)}, 1);
    }
    return chosen->len || pm_fail_usage(error, "--columns needs the names of columns")
               ? g_steal_pointer(&chosen)
               : NULL;
}

static const char *typed_columns(const PmDestination *destination, const PmTable *table)
{
    return g_str_equal(table->name, destination->shown->name) ? destination->columns : NULL;
}

/* The table as --wide, --columns and --short-names make it. The output owns it. */
static const PmTable *shape(const Output *output, const PmTable *table, GError **error)
{
    const PmDestination *destination = output->destination;
    if (destination->wide && table->pivot.keys) {
        table = pm_table_pivot(table, table->pivot);
        g_ptr_array_add(output->shaped, (void *)table);
    }
    if (!typed_columns(destination, table) && !destination->short_names)
        return table;
    g_autoptr(GArray) columns = choose_columns(table, typed_columns(destination, table), error);
    PmTable *chosen =
        columns ? pm_table_project(table, columns, destination->short_names ? SHORT_NAME_WIDTH : 0) : NULL;
    if (chosen)
        g_ptr_array_add(output->shaped, chosen);
    return chosen;
}

static void write_table(FILE *file, const PmDestination *destination, const PmTable *shaped)
{
    PmWriteStyle style = {destination->decimal_comma, pm_terminal_width(fileno(file)),
                          typed_columns(destination, shaped) != NULL, file != stdout};
    pm_destination_format(destination, shaped->name)->write(file, shaped, style);
}

static bool stage_table(Output *output, const PmTable *table, const char *path, GError **error)
{
    pm_progress_stage("writing");
    const PmTable *shaped = shape(output, table, error);
    FILE *file = shaped ? pm_atomic_output_open(output->outputs, path, error) : NULL;
    if (!file)
        return false;
    write_table(file, output->destination, shaped);
    return pm_atomic_output_close(output->outputs, error);
}

static bool stage_workbook(Output *output, const PmTable *shown, GError **error)
{
    pm_progress_stage("writing");
    g_autoptr(GPtrArray) sheets = g_ptr_array_new();
    for (size_t i = 0; i < output->invocation->tables->len; i++) {
        const PmTable *table = output->invocation->tables->pdata[i], *shaped = shape(output, table, error);
        if (!shaped)
            return false;
        g_ptr_array_insert(sheets, table == shown ? 0 : -1, (void *)shaped);
    }
    FILE *file = pm_atomic_output_open(output->outputs, output->destination->file, error);
    return file && pm_write_workbook(file, sheets, error) && pm_atomic_output_close(output->outputs, error);
}

/* NULL if the table has no plot, or nothing to draw. */
static PmScript *script_of(const Output *output, const PmTable *table, const PmScreen *screen)
{
    PmPlotter plot = pm_command_table(output->invocation->command, table->name, NULL)->plot;
    if (!plot || !(pm_table_height(table) || table->plot_data))
        return NULL;
    pm_progress_stage("drawing");
    /* The texts are meant for one plot, and the rest suits all that a directory gets. */
    PmPlotOptions look = output->destination->look;
    bool is_shown = g_str_equal(table->name, output->destination->shown->name);
    if (!is_shown)
        look.title = look.labels[0] = look.labels[1] = NULL;
    PmScript *script = pm_script_new(&look, screen);
    plot(script, table);
    if (is_shown)
        pm_script_explain(script);
    return script;
}

GString *pm_draw(const char *script, const char *written, GError **fault)
{
    if (*fault)
        return NULL;
    if (pm_gnuplot_is_installed())
        return pm_gnuplot_run(script, fault);
    g_autofree char *later =
        written ? g_strdup_printf("the script is written, so run 'gnuplot %s' where it is, or ", written)
                : g_strdup("");
    pm_fail(fault,
            "gnuplot is not installed, so no picture was drawn; %sinstall it (Debian: "
            "gnuplot-nox; without root: conda-forge's gnuplot)",
            later);
    return NULL;
}

bool pm_stage_script(PmAtomicOutput *outputs, const char *path, const PmScript *script,
                     const char *picture_path, GError **error)
{
    g_autofree char *picture_name = g_path_get_basename(picture_path);
    g_autofree char *text = pm_script_for_picture(script, pm_extension_of(picture_name), picture_name);
    g_autofree char *sealed = pm_seal_script(text);
    return pm_atomic_output_write(outputs, path, sealed, strlen(sealed), error);
}

static char *with_extension(const char *path, const char *extension)
{
    return g_strdup_printf("%.*s%s", (int)(pm_extension_of(path) - path), path, extension);
}

/* `path` names a picture, which gets its script beside it, or the script alone. */
static bool stage_plot(Output *output, const PmTable *table, const char *path, bool is_named, GError **error)
{
    g_autoptr(PmScript) script = script_of(output, table, NULL);
    if (!script)
        return true;
    PmAtomicOutput *outputs = output->outputs;
    if (g_ascii_strcasecmp(pm_extension_of(path), "gp") == 0) {
        g_autofree char *later = with_extension(path, "svg");
        return pm_stage_script(outputs, path, script, later, error);
    }
    g_autofree char *beside = with_extension(path, "gp");
    g_autofree char *script_path = pm_atomic_output_place(outputs, beside);
    g_autofree char *picture_path = is_named ? g_strdup(path) : pm_atomic_output_place(outputs, path);
    if (!pm_stage_script(outputs, script_path, script, picture_path, error))
        return false;
    g_autofree char *piped = pm_script_for_picture(script, pm_extension_of(path), NULL);
    g_autoptr(GString) picture = pm_draw(piped, script_path, &output->drawing_fault);
    return !picture || pm_atomic_output_write(outputs, picture_path, picture->str, picture->len, error);
}

static bool stage_directory(Output *output, GError **error)
{
    const char *directory = output->destination->directory;
    if (g_mkdir_with_parents(directory, 0777) != 0)
        return pm_fail(error, "%s: cannot be made: %s", directory, g_strerror(errno));
    for (size_t i = 0; i < output->invocation->tables->len; i++) {
        const PmTable *table = output->invocation->tables->pdata[i];
        g_autofree char *stem = g_build_filename(directory, table->name, NULL);
        g_autofree char *usual_path =
            g_strconcat(stem, ".", pm_destination_format(output->destination, table->name)->extension, NULL);
        g_autofree char *table_path = pm_atomic_output_place(output->outputs, usual_path);
        g_autofree char *picture_path = g_strconcat(stem, ".svg", NULL);
        if (!stage_table(output, table, table_path, error) ||
            !stage_plot(output, table, picture_path, false, error))
            return false;
    }
    return pm_atomic_output_list(output->outputs, directory, error);
}

/* A table that a program reads must stay alone on its stream. */
static FILE *stream_of_plot(const PmDestination *destination)
{
    return destination->file || destination->directory || destination->format->write == pm_write_aligned
               ? stdout
               : stderr;
}

static bool stage_shown_plot(Output *output, const PmTable *shown, GError **error)
{
    if (strcmp(output->destination->plot, "term") != 0)
        return stage_plot(output, shown, output->destination->plot, true, error);
    int descriptor = fileno(stream_of_plot(output->destination));
    size_t width = MAX(pm_terminal_width(STDOUT_FILENO), pm_terminal_width(STDERR_FILENO));
    PmScreen screen = {width ? CLAMP(width, 60, 140) : 80, pm_terminal_has_unicode(descriptor),
                       pm_terminal_has_colour(descriptor)};
    g_autoptr(PmScript) script = script_of(output, shown, &screen);
    g_autofree char *text = pm_script_for_terminal(script);
    g_autoptr(GString) drawing = pm_draw(text, NULL, &output->drawing_fault);
    output->terminal_plot = drawing ? pm_restyle_characters(script, drawing->str) : NULL;
    return true;
}

static bool print(const Output *output, const PmTable *shaped, GError **error)
{
    if (shaped)
        write_table(stdout, output->destination, shaped);
    if (output->terminal_plot)
        fputs(output->terminal_plot, stream_of_plot(output->destination));
    return pm_flush_output(error);
}

bool pm_flush_output(GError **error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           pm_fail(error, "standard output cannot be written: %s", g_strerror(errno));
}

bool pm_emit(const PmInvocation *invocation, GError **error)
{
    const PmDestination *destination = invocation->destination;
    const PmTable *shown = NULL;
    for (size_t i = 0; i < invocation->tables->len; i++)
        if (strcmp(((PmTable *)invocation->tables->pdata[i])->name, destination->shown->name) == 0)
            shown = invocation->tables->pdata[i];
    g_assert(shown);
    if (destination->plot && !pm_table_height(shown) && !shown->plot_data)
        return pm_fail(error, "the table %s is empty, so there is nothing to plot; loosen the selection",
                       shown->name);

    g_autoptr(PmAtomicOutput) outputs = pm_atomic_output_new(invocation->read_files);
    g_autoptr(GPtrArray) shaped = pm_tables_new();
    Output output = {
        .invocation = invocation, .destination = destination, .outputs = outputs, .shaped = shaped};
    const PmTable *printed = NULL;
    bool ok = (destination->directory     ? stage_directory(&output, error)
               : destination->is_workbook ? stage_workbook(&output, shown, error)
               : destination->file        ? stage_table(&output, shown, destination->file, error)
                                          : (printed = shape(&output, shown, error)) != NULL) &&
              (!destination->plot || stage_shown_plot(&output, shown, error)) &&
              (!invocation->extra_path ||
               pm_atomic_output_write(outputs, invocation->extra_path, invocation->extra_text,
                                      strlen(invocation->extra_text), error)) &&
              pm_atomic_output_commit(outputs, error);
    pm_terminal_stop_progress();
    ok = ok && print(&output, printed, error);
    g_free(output.terminal_plot);
    if (ok && output.drawing_fault) {
        g_propagate_error(error, g_steal_pointer(&output.drawing_fault));
        return false;
    }
    if (!ok)
        pm_notes_forget();
    g_clear_error(&output.drawing_fault);
    return ok;
}
