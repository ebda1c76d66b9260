#include "plots/gnuplot/gnuplot.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/memory.h"

#define HEADING "# Written by perfmine. Run it with: gnuplot FILE\nset encoding utf8\n"

char *pm_script_for_picture(const PmScript *script, const char *kind, const char *file)
{
    GString *text = g_string_new(HEADING);
    int width = script->width, height = script->height;
    if (g_ascii_strcasecmp(kind, "svg") == 0)
        g_string_append_printf(text, "set terminal svg size %d,%d dynamic font 'Arial,14'", width, height);
    else if (g_ascii_strcasecmp(kind, "png") == 0)
        g_string_append_printf(
            text,
            "set terminal pngcairo size %d,%d font 'Arial,11' fontscale 1.5 linewidth 1.5 pointscale 1.5",
            width * 3 / 2, height * 3 / 2);
    else
        g_string_append_printf(text, "set terminal %scairo size %.2fin,%.2fin font 'Arial,13'",
                               g_ascii_strcasecmp(kind, "pdf") == 0 ? "pdf" : "eps", width / 140.0,
                               height / 140.0);
    g_string_append(text, " noenhanced background '#ffffff'\n");
    if (file) {
        /* To gnuplot, a name that starts with | is a command. */
        g_string_append(text, "set output \"./");
        for (const char *c = file; *c; c++)
            g_string_append_printf(text, g_ascii_isalnum(*c) || strchr("._- ", *c) ? "%c" : "\\%03o\".\"",
                                   (unsigned char)*c);
        g_string_append(text, "\"\n");
    }
    g_string_append_printf(text, "%s\n", script->text->str);
    return g_string_free(text, false);
}

char *pm_script_for_terminal(const PmScript *script, size_t columns)
{
    return g_strdup_printf(HEADING "set terminal dumb nofeed noenhanced size %zu,%zu\n%s\n", columns,
                           script->lines, script->text->str);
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
