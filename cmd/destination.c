#include "cmd/destination.h"

#include <string.h>
#include <unistd.h>

#include "cmd/terminal.h"
#include "core/text.h"
#include "plots/gnuplot.h"

enum {
    CSV,
    TSV,
    JSON,
    ALIGNED
};

#define FORMAT_NAMES "csv|tsv|json|table"

static const PmFormat formats[] = {
    [CSV] = {"csv", "csv", pm_write_csv},
    [TSV] = {"tsv", "tsv", pm_write_tsv},
    [JSON] = {"json", "json", pm_write_json},
    [ALIGNED] = {"table", "txt", pm_write_aligned},
};

#define FORMAT_OPTION \
    { \
        "format", .value = "FORMAT", \
                  .help = "csv, tsv, json or table (default: table on a terminal, else csv)" \
    }

const PmOptionGroup pm_listing_options = {"Output", (const PmOption[]){FORMAT_OPTION, {0}}};

const PmOptionGroup pm_output_options = {
    "Output",
    (const PmOption[]){
        {"show", .value = "TABLE", .help = "which table to show"},
        FORMAT_OPTION,
        {"output", 'o', "FILE|DIR/", .help = "write the table to FILE, or every table and plot to DIR/"},
        {"wide", .help = "a column for each event or series, ready to chart"},
        {"decimal-comma", .help = "; between cells and , in numbers"},
        {"plot", .value = "FILE|term",
         .help = "draw the table: .svg .png .pdf .eps, .gp for the script alone"},
        {0},
    },
};

const char *pm_extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

static int default_format(const PmDestination *destination)
{
    for (int i = 0; destination->file && i < (int)G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(pm_extension_of(destination->file), formats[i].extension) == 0)
            return i;
    return !destination->file && !destination->directory && pm_terminal_width(STDOUT_FILENO) ? ALIGNED : CSV;
}

static bool check_names(const PmDestination *destination, const PmCommand *command, GError **error)
{
    const char *file = destination->file, *plot = destination->plot;
    if (file && !*file)
        return pm_fail_usage(error, "-o needs a name; give a file, or a directory with a closing /");
    if (file && pm_word_index(pm_extension_of(file), "gp|" PM_PICTURE_KINDS) >= 0)
        return pm_fail_usage(error, "-o writes a table; for a picture use --plot %s", file);
    if (file && pm_word_index(pm_extension_of(file), "xlsx|xls|ods|gz|html|db") >= 0)
        return pm_fail_usage(error, "-o cannot write .%s; use .csv, .tsv, .json or .txt",
                             pm_extension_of(file));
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
    *destination = (PmDestination){.shown = shown ? pm_command_table(command, shown, error) : command->tables,
                                   .plot = pm_option_text(arguments, "plot"),
                                   .wide = pm_option_given(arguments, "wide"),
                                   .decimal_comma = pm_option_given(arguments, "decimal-comma")};
    if (output && (g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR)))
        destination->directory = output;
    else if (output && strcmp(output, "-") != 0)
        destination->file = output;
    int format = default_format(destination);
    if (!destination->shown || !pm_option_choice(arguments, "format", FORMAT_NAMES, &format, error) ||
        !check_names(destination, command, error))
        return NULL;
    if (format == JSON && destination->decimal_comma) {
        pm_fail_usage(error, "JSON has no decimal comma; leave out --decimal-comma");
        return NULL;
    }
    destination->format = &formats[format];
    return g_steal_pointer(&destination);
}

void pm_destination_free(PmDestination *destination)
{
    g_free(destination);
}
