#include "cmd/cli/destination.h"

#include <string.h>
#include <unistd.h>

#include "cmd/cli/plot_options.h"
#include "cmd/cli/terminal.h"
#include "cmd/output/workbook.h"
#include "core/base/text.h"
#include "plots/gnuplot/gnuplot.h"

enum {
    CSV,
    TSV,
    JSON,
    ALIGNED,
    MARKDOWN,
    LATEX,
};

#define FORMAT_NAMES "csv|tsv|json|table|markdown|latex"
#define EXTENSIONS ".csv, .tsv, .json, .txt, .md, .tex or .xlsx"

static const PmFormat formats[] = {
    [CSV] = {"csv", "csv", pm_write_csv},
    [TSV] = {"tsv", "tsv", pm_write_tsv},
    [JSON] = {"json", "json", pm_write_json},
    [ALIGNED] = {"table", "txt", pm_write_aligned},
    [MARKDOWN] = {"markdown", "md", pm_write_markdown},
    [LATEX] = {"latex", "tex", pm_write_latex},
};

#define FORMAT_OPTION \
    { \
        "format", \
            .value = "FORMAT", .choices = FORMAT_NAMES, \
            .help = "csv, tsv, json, table, markdown or latex (default: table on a terminal, else csv)" \
    }

const PmOptionGroup pm_listing_options = {"Output", (const PmOption[]){FORMAT_OPTION, {0}}};

const PmOptionGroup pm_output_options = {
    "Output",
    (const PmOption[]){
        {"show", .value = "TABLE", .help = "which table to show"},
        FORMAT_OPTION,
        {"output", 'o', "FILE|DIR/",
         .help = "write the table to FILE, every table to FILE.xlsx, or every table and plot to DIR/"},
        {"wide", .help = "a column for each event or series, ready to chart"},
        {"columns", .value = "A,B,...", .help = "only these columns, in this order"},
        {"short-names", .help = "events without their types, arguments and files"},
        {"decimal-comma", .help = "; between cells and , in numbers"},
        {0},
    },
};

const char *pm_extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

/* The general formats, and then one of each name that only tables of the command have. */
static GPtrArray *list_formats(const PmCommand *command)
{
    GPtrArray *known = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_ptr_array_add(known, (void *)&formats[i]);
    for (const PmTableFormat *own = command->formats; own && own->table; own++) {
        bool is_new = true;
        for (size_t i = 0; i < known->len; i++)
            is_new &= strcmp(((PmFormat *)known->pdata[i])->name, own->format.name) != 0;
        if (is_new)
            g_ptr_array_add(known, (void *)&own->format);
    }
    return known;
}

static bool choose_format(PmDestination *destination, const PmArguments *arguments, GError **error)
{
    g_autoptr(GPtrArray) known = list_formats(destination->command);
    g_autoptr(GString) names = g_string_new(NULL);
    bool on_terminal = !destination->file && !destination->directory && pm_terminal_width(STDOUT_FILENO);
    int chosen = on_terminal ? ALIGNED : CSV;
    for (int i = 0; i < (int)known->len; i++) {
        const PmFormat *format = known->pdata[i];
        g_string_append_printf(names, "%s%s", i ? "|" : "", format->name);
        if (destination->file &&
            g_ascii_strcasecmp(pm_extension_of(destination->file), format->extension) == 0)
            chosen = i;
    }
    if (!pm_option_choice(arguments, "format", names->str, &chosen, error))
        return false;
    destination->format = known->pdata[chosen];
    if (destination->decimal_comma && (chosen == JSON || chosen > LATEX))
        return pm_fail_usage(error, "%s has no decimal comma; leave out --decimal-comma",
                             chosen == JSON ? "JSON" : destination->format->name);
    return true;
}

const PmFormat *pm_destination_format(const PmDestination *destination, const char *table)
{
    const char *name = destination->format->name;
    for (const PmTableFormat *own = destination->command->formats; own && own->table; own++)
        if (strcmp(own->table, table) == 0 && strcmp(own->format.name, name) == 0)
            return &own->format;
    return pm_word_index(name, FORMAT_NAMES) >= 0 ? destination->format : &formats[CSV];
}

/* Else a file with the extension of another command's format would silently get CSV. */
static bool check_extension(const PmDestination *destination, GError **error)
{
    const char *extension = destination->file ? pm_extension_of(destination->file) : "";
    if (g_ascii_strcasecmp(extension, destination->format->extension) == 0)
        return true;
    for (const PmCommand *const *other = pm_commands; *other; other++)
        for (const PmTableFormat *own = (*other)->formats; own && own->table; own++)
            if (g_ascii_strcasecmp(extension, own->format.extension) == 0)
                return pm_fail_usage(error, "%s cannot write .%s, which %s does; use " EXTENSIONS,
                                     destination->command->name, extension, (*other)->name);
    return true;
}

static bool check_names(const PmDestination *destination, GError **error)
{
    const PmCommand *command = destination->command;
    const char *format = destination->format->name;
    if (!destination->directory &&
        strcmp(pm_destination_format(destination, destination->shown->name)->name, format) != 0)
        return pm_fail_usage(error, "the table %s cannot be written as %s; see 'perfmine %s --help'",
                             destination->shown->name, format, command->name);
    /* Such a writer reads the columns that it knows. */
    const PmFormat *own = pm_destination_format(destination, destination->shown->name);
    if (destination->columns && own != &formats[MAX(pm_word_index(own->name, FORMAT_NAMES), 0)])
        return pm_fail_usage(error,
                             "the table %s has a layout of its own as %s; for --columns, add --format csv",
                             destination->shown->name, own->name);
    const char *file = destination->file, *plot = destination->plot;
    if (file && !*file)
        return pm_fail_usage(error, "-o needs a name; give a file, or a directory with a closing /");
    if (file && pm_word_index(pm_extension_of(file), "gp|" PM_PICTURE_KINDS) >= 0)
        return pm_fail_usage(error, "-o writes a table; for a picture use --plot %s", file);
    if (file && pm_word_index(pm_extension_of(file), "xls|ods|gz|html|db") >= 0)
        return pm_fail_usage(error, "-o cannot write .%s; use " EXTENSIONS, pm_extension_of(file));
    if (plot && !destination->shown->plot)
        return pm_fail_usage(error, "the table %s of %s has no plot; leave out --plot",
                             destination->shown->name, command->name);
    if (plot && strcmp(plot, "term") != 0 && pm_word_index(pm_extension_of(plot), "gp|" PM_PICTURE_KINDS) < 0)
        return pm_fail_usage(error, "--plot '%s': end the name in .svg, .png, .pdf, .eps or .gp, or say term",
                             plot);
    return true;
}

PmDestination *pm_destination_new(const PmCommand *command, const PmArguments *arguments, GError **error)
{
    const char *shown = pm_option_text(arguments, "show"), *output = pm_option_text(arguments, "output");
    g_autofree PmDestination *destination = g_new(PmDestination, 1);
    *destination = (PmDestination){.command = command,
                                   .shown_by_name = shown != NULL,
                                   .shown = shown ? pm_command_table(command, shown, error) : command->tables,
                                   .plot = pm_option_text(arguments, "plot"),
                                   .columns = pm_option_text(arguments, "columns"),
                                   .short_names = pm_option_given(arguments, "short-names"),
                                   .wide = pm_option_given(arguments, "wide"),
                                   .decimal_comma = pm_option_given(arguments, "decimal-comma")};
    if (output && (g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR)))
        destination->directory = output;
    else if (output && strcmp(output, "-") != 0)
        destination->file = output;
    destination->is_workbook = destination->file && g_ascii_strcasecmp(pm_extension_of(output), "xlsx") == 0;
    if (destination->is_workbook && pm_option_given(arguments, "format")) {
        pm_fail_usage(error, "%s is a workbook; leave out --format", output);
        return NULL;
    }
    if (!destination->shown || (destination->is_workbook && !pm_workbook_check_available(error)) ||
        !pm_read_plot_options(arguments, destination->plot || destination->directory, &destination->look,
                              error) ||
        !choose_format(destination, arguments, error) || !check_names(destination, error) ||
        (!pm_option_given(arguments, "format") && !check_extension(destination, error)))
        return NULL;
    return g_steal_pointer(&destination);
}

bool pm_destination_prefer(PmDestination *destination, const char *table, GError **error)
{
    if (!destination->shown_by_name)
        destination->shown = pm_command_table(destination->command, table, NULL);
    return check_names(destination, error);
}

void pm_destination_free(PmDestination *destination)
{
    g_free(destination);
}
