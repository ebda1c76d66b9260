#include "cmd/cli/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/progress.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"

static GThread *ticker;
static GMutex lock;
static GCond wake;
static bool stopping;

size_t pm_terminal_width(int descriptor)
{
    struct winsize size;
    if (pm_processes_relay_output() || ioctl(descriptor, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

static void *tick(G_GNUC_UNUSED void *data)
{
    int shown = 0;
    gint64 next = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
    g_mutex_lock(&lock);
    while (!stopping) {
        if (g_cond_wait_until(&wake, &lock, next))
            continue;
        g_autofree char *described = pm_progress_describe();
        g_autofree char *stage = pm_printable(described);
        shown = fprintf(stderr, "\rperfmine: %-*s", MAX(shown - (int)sizeof "perfmine: ", 0), stage);
        next = g_get_monotonic_time() + G_TIME_SPAN_SECOND / 5;
    }
    g_mutex_unlock(&lock);
    if (shown > 0)
        fprintf(stderr, "\r%*s\r", shown, "");
    return NULL;
}

void pm_terminal_start_progress(void)
{
    if (pm_terminal_width(STDERR_FILENO))
        ticker = g_thread_try_new("progress", tick, NULL, NULL);
}

void pm_terminal_stop_progress(void)
{
    if (!ticker)
        return;
    g_mutex_lock(&lock);
    stopping = true;
    g_cond_signal(&wake);
    g_mutex_unlock(&lock);
    g_thread_join(g_steal_pointer(&ticker));
}

void pm_terminal_say(const char *message)
{
    /* A message may quote a line of the input, which no trial has masked. */
    g_autofree char *printable = pm_printable(pm_shown_message(message));
    fprintf(stderr, "perfmine: %s\n", printable);
}

void pm_terminal_print_notes(bool warnings_only)
{
    g_autoptr(GPtrArray) lines = pm_notes_take(warnings_only);
    for (size_t i = 0; i < lines->len; i++)
        pm_terminal_say(lines->pdata[i]);
}

void pm_terminal_print_offers(char *const *arguments)
{
    g_autoptr(GString) command = g_string_new("perfmine");
    for (; *arguments; arguments++)
        g_string_append_printf(command, " %s", pm_quoted(*arguments));
    g_autoptr(GPtrArray) lines = pm_offers_take(command->str);
    for (size_t i = 0; i < lines->len; i++)
        fprintf(stderr, "    %s\n", pm_shown_message(lines->pdata[i]));
}
