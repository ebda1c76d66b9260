#include "cmd/cli/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/notes.h"
#include "core/base/offers.h"
#include "core/base/phrases.h"
#include "core/base/progress.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/parallel/processes.h"
#include "core/trial/trial_gather.h"

#define MOST_NOTES_OF_OTHERS 20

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

/* The locale that ssh passes on is often not installed, so its name decides. */
bool pm_terminal_has_unicode(int descriptor)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    const char *locale = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(variables) && !(locale && *locale); i++)
        locale = g_getenv(variables[i]);
    return pm_terminal_width(descriptor) && locale &&
           (strcasestr(locale, "utf-8") || strcasestr(locale, "utf8"));
}

bool pm_terminal_has_colour(int descriptor)
{
    const char *kind = g_getenv("TERM"), *refusal = g_getenv("NO_COLOR");
    return pm_terminal_width(descriptor) && kind && *kind && !g_str_equal(kind, "dumb") &&
           !(refusal && *refusal);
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
    g_autoptr(GPtrArray) own = pm_notes_take(warnings_only), lines = pm_gather_texts(own);
    /* Under MPI most lines come from every process, but those on a file only from the one that read it. */
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    size_t most = own->len + MOST_NOTES_OF_OTHERS;
    for (size_t i = 0; pm_process_index() == 0 && i < lines->len; i++)
        if (g_hash_table_add(seen, lines->pdata[i]) && g_hash_table_size(seen) <= most)
            pm_terminal_say(lines->pdata[i]);
    if (g_hash_table_size(seen) > most)
        pm_terminal_say(pm_phrase("and %zu more from other processes", g_hash_table_size(seen) - most));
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
