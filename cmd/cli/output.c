#include "cmd/cli/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cmd/cli/terminal.h"
#include "cmd/output/own_files.h"
#include "core/base/notes.h"
#include "core/base/progress.h"
#include "plots/gnuplot/gnuplot.h"

typedef struct {
    const PmInvocation *invocation;
    const PmDestination *destination;
    PmAtomicOutput *outputs;
    GError *drawing_fault; /* reported only after all else is written */
    GString *terminal_plot;
} Output;

static void write_table(FILE *file, const PmDestination *destination, const PmTable *table, size_t width)
{
    bool turns = destination->wide && table->pivot.keys;
    g_autoptr(PmTable) wide = turns ? pm_table_pivot(table, table->pivot) : NULL;
    pm_destination_format(destination, table->name)
        ->write(file, turns ? wide : table, (PmWriteStyle){destination->decimal_comma, width});
}

static bool stage_table(Output *output, const PmTable *table, const char *path, GError **error)
{
    pm_progress_stage("writing");
    FILE *file = pm_atomic_output_open(output->outputs, path, error);
    if (!file)
        return false;
    write_table(file, output->destination, table, pm_terminal_width(fileno(file)));
    return pm_atomic_output_close(output->outputs, error);
}

/* NULL if the table has no plot, or nothing to draw. */
static PmScript *script_of(const Output *output, const PmTable *table, bool for_terminal)
{
    PmPlotter plot = pm_command_table(output->invocation->command, table->name, NULL)->plot;
    if (!plot || !(pm_table_height(table) || table->plot_data))
        return NULL;
    pm_progress_stage("drawing");
    PmScript *script = pm_script_new(for_terminal);
    plot(script, table);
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
    g_autoptr(PmScript) script = script_of(output, table, false);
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

static bool stage_shown_plot(Output *output, const PmTable *shown, GError **error)
{
    if (strcmp(output->destination->plot, "term") != 0)
        return stage_plot(output, shown, output->destination->plot, true, error);
    g_autoptr(PmScript) script = script_of(output, shown, true);
    size_t width = MAX(pm_terminal_width(STDOUT_FILENO), pm_terminal_width(STDERR_FILENO));
    g_autofree char *text = pm_script_for_terminal(script, width ? CLAMP(width, 60, 140) : 80);
    output->terminal_plot = pm_draw(text, NULL, &output->drawing_fault);
    return true;
}

static bool print(const Output *output, const PmTable *shown, GError **error)
{
    const PmDestination *destination = output->destination;
    bool prints_table = !destination->file && !destination->directory;
    if (prints_table)
        write_table(stdout, destination, shown, pm_terminal_width(STDOUT_FILENO));
    if (output->terminal_plot) {
        /* A table that a program reads must stay alone on its stream. */
        bool shares_stream = !prints_table || destination->format->write == pm_write_aligned;
        g_auto(GStrv) lines = g_strsplit_set(output->terminal_plot->str, "\f\n", -1);
        for (char **line = lines; *line; line++)
            if (*g_strchomp(*line))
                fprintf(shares_stream ? stdout : stderr, "%s\n", *line);
    }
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
    Output output = {.invocation = invocation, .destination = destination, .outputs = outputs};
    bool ok = (!destination->directory || stage_directory(&output, error)) &&
              (!destination->file || stage_table(&output, shown, destination->file, error)) &&
              (!destination->plot || stage_shown_plot(&output, shown, error)) &&
              (!invocation->extra_path ||
               pm_atomic_output_write(outputs, invocation->extra_path, invocation->extra_text,
                                      strlen(invocation->extra_text), error)) &&
              pm_atomic_output_commit(outputs, error);
    pm_terminal_stop_progress();
    ok = ok && print(&output, shown, error);
    if (output.terminal_plot)
        g_string_free(output.terminal_plot, true);
    if (ok && output.drawing_fault) {
        g_propagate_error(error, g_steal_pointer(&output.drawing_fault));
        return false;
    }
    if (!ok)
        pm_notes_forget();
    g_clear_error(&output.drawing_fault);
    return ok;
}
