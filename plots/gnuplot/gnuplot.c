#include "plots/gnuplot/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/memory.h"

#define SVG_DOTS_AN_INCH 96
#define PNG_DOTS_AN_INCH 300

#define HEADING "# Written by perfmine. Run it with: gnuplot FILE\nset encoding utf8\n"

#define KEY_STYLE " Left reverse samplen 2 spacing 1.2\n"

static bool has_key_below(const PmScript *script)
{
    return script->room && (pm_script_is_narrow(script) || script->width > 1.15 * script->room);
}

/* The legend stands below the bars, which have only half the width. */
static bool has_key_in_column(const PmScript *script)
{
    return script->has_rows && pm_script_is_narrow(script);
}

/* In pixels. Rows and panels keep theirs, and other charts their shape. */
static double height_of(const PmScript *script)
{
    if (script->options.height > 0)
        return script->room * script->options.height / script->options.width;
    if (!script->room)
        return script->height;
    double height = script->has_rows || script->plots > 1 ? script->height
                                                          : MIN(script->height, 0.62 * script->room + 40);
    size_t across =
        has_key_in_column(script) ? 1 : MAX((size_t)script->room / (9 * script->widest_entry + 70), 1);
    size_t lines = (script->legend_entries + across - 1) / across;
    return height + (has_key_below(script) && !script->has_panels ? 22 * (double)(lines + 1) : 0);
}

static void append_terminal(GString *text, const PmScript *script, const char *kind)
{
    double width = script->room ? script->room : script->width, height = height_of(script),
           inches = script->options.width;
    if (g_ascii_strcasecmp(kind, "svg") == 0 && (inches == 0 || script->options.has_hints)) {
        g_string_append_printf(text, "set terminal svg size %.0f,%.0f dynamic font 'Arial,14'", width,
                               height);
    } else if (g_ascii_strcasecmp(kind, "svg") == 0) {
        double scale = SVG_DOTS_AN_INCH * inches / width;
        g_string_append_printf(text, "set terminal svg size %.0f,%.0f fixed font 'Arial,%.1f' linewidth %.3f",
                               scale * width, scale * height, 16.8 * scale, scale);
    } else if (g_ascii_strcasecmp(kind, "png") == 0) {
        double scale = inches > 0 ? PNG_DOTS_AN_INCH * inches / width : 1.5;
        g_string_append_printf(text,
                               "set terminal pngcairo size %.0f,%.0f font 'Arial,11' fontscale %.3g "
                               "linewidth %.3g pointscale %.3g",
                               scale * width, scale * height, scale, scale, scale);
    } else {
        double scale = inches > 0 ? PM_PIXELS_AN_INCH * inches / width : 1;
        g_string_append_printf(text,
                               "set terminal %scairo size %.3fin,%.3fin font 'Arial,13' fontscale %.3f "
                               "linewidth %.3f pointscale %.3f",
                               g_ascii_strcasecmp(kind, "pdf") == 0 ? "pdf" : "eps",
                               scale * width / PM_PIXELS_AN_INCH, scale * height / PM_PIXELS_AN_INCH,
                               0.5 * scale, scale, 0.7 * scale);
    }
    g_string_append(text, " noenhanced background '#ffffff'\n");
}

char *pm_script_for_picture(const PmScript *script, const char *kind, const char *file)
{
    GString *text = g_string_new(HEADING);
    append_terminal(text, script, kind);
    if (file) {
        /* To gnuplot, a name that starts with | is a command. */
        g_string_append(text, "set output \"./");
        for (const char *c = file; *c; c++)
            g_string_append_printf(text, g_ascii_isalnum(*c) || strchr("._- ", *c) ? "%c" : "\\%03o\".\"",
                                   (unsigned char)*c);
        g_string_append(text, "\"\n");
    }
    pm_script_append_palette(script, text);
    g_string_append(text, "set xlabel offset 0,0.4\n");
    g_string_append_printf(text, "set key %s" KEY_STYLE "%s\n",
                           has_key_in_column(script) ? "below horizontal height 0.6 maxcols 1"
                           : has_key_below(script)   ? "below horizontal height 0.6"
                                                     : "outside right top vertical",
                           script->text->str);
    return g_string_free(text, false);
}

char *pm_script_for_terminal(const PmScript *script)
{
    size_t columns = script->screen.columns, lines = script->lines;
    GString *text = g_string_new(HEADING);
    g_string_append_printf(text, "set terminal dumb nofeed noenhanced %ssize %zu,%zu\n",
                           script->screen.unicode || script->screen.colour ? "ansirgb " : "", columns, lines);
    pm_script_append_palette(script, text);
    g_string_append_printf(text, "set key outside right top vertical" KEY_STYLE "%s\n", script->text->str);
    if (pm_script_has_dots(script))
        g_string_append_printf(
            text,
            "set margins at screen (2 * GPVAL_TERM_XMIN + 1) / %zu, at screen (2 * GPVAL_TERM_XMAX + 1) / "
            "%zu, "
            "at screen (4 * GPVAL_TERM_YMIN + 1) / %zu, at screen (4 * GPVAL_TERM_YMAX + 1) / %zu\n"
            "set print '-'\nprint ''\nunset key\nunset tics\nunset border\nunset title\nunset xlabel\n"
            "set terminal dumb nofeed ansirgb size %zu,%zu\nreplot\n",
            2 * columns - 1, 2 * columns - 1, 4 * lines - 1, 4 * lines - 1, 2 * columns, 4 * lines);
    return g_string_free(text, false);
}

bool pm_gnuplot_is_installed(void)
{
    g_autofree char *path = g_find_program_in_path("gnuplot");
    return path != NULL;
}

/* A temporary file that has no name, so that nothing is ever left behind. */
static FILE *open_scratch(GError **error)
{
    FILE *file = tmpfile();
    if (!file)
        pm_fail(error, "no temporary file for gnuplot: %s", g_strerror(errno));
    return file;
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Returns 0 or an error number. GLib before 2.58 can hand over descriptors only after a fork, which makes
 * LLVM's OpenMP leave a file in /dev/shm. */
static int start_gnuplot(int input, int errors, pid_t *child, int *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const char *arguments[] = {"gnuplot", "--default-settings", NULL};
    int failure = posix_spawnp(child, arguments[0], &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure)
        close(ends[0]);
    *output = ends[0];
    return failure;
}

static const char *last_line(char *text)
{
    const char *newline = strrchr(g_strstrip(text), '\n');
    return newline ? newline + 1 + strspn(newline + 1, " \t") : text;
}

static GString *read_all(int descriptor)
{
    GString *bytes = g_string_new(NULL);
    char buffer[1 << 14];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0;)
        g_string_append_len(bytes, buffer, got);
    return bytes;
}

/* The picture comes through a pipe, because gnuplot does not notice when a disk is full. */
GString *pm_gnuplot_run(const char *script, GError **error)
{
    g_autoptr(FILE) input = open_scratch(error);
    g_autoptr(FILE) errors = input ? open_scratch(error) : NULL;
    if (!errors)
        return NULL;
    if (fputs(script, input) < 0 || fseek(input, 0, SEEK_SET) != 0) {
        pm_fail(error, "the script for gnuplot cannot be written: %s", g_strerror(errno));
        return NULL;
    }
    pid_t child = 0;
    int output = -1, status = 0, failure = start_gnuplot(fileno(input), fileno(errors), &child, &output);
    if (failure) {
        pm_fail(error, "gnuplot cannot be started: %s", g_strerror(failure));
        return NULL;
    }
    g_autoptr(GString) picture = read_all(output);
    close(output);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return g_steal_pointer(&picture);
    lseek(fileno(errors), 0, SEEK_SET);
    g_autoptr(GString) complaint = read_all(fileno(errors));
    pm_fail(error, "gnuplot failed (%s); %sit must be version 5.2 or later, with cairo for all but SVG",
            WIFEXITED(status) ? last_line(complaint->str) : strsignal(WTERMSIG(status)),
            pm_memory_limit() < SIZE_MAX ? "memory may be short under ulimit, and " : "");
    return NULL;
}
