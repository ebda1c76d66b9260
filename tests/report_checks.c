#include "tests/report_checks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/notes.h"
#include "core/view.h"
#include "loaders/loader.h"

void write_edited(const char *path, const char *text, const char *old, const char *replacement)
{
    const char *at = strstr(text, old);
    g_assert_nonnull(at);
    g_autofree char *edited =
        g_strdup_printf("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
    write_file(path, edited);
}

static bool loads_without_warning(const char *format, const char *bytes, size_t length)
{
    FILE *file = fopen("damaged", "wb");
    g_assert_true(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    g_autoptr(PmSelection) selection = pm_selection_new();
    PmRequest request = pm_selection_request(selection, 0, 0);
    pm_request_everything(&request);
    g_autoptr(PmStream) stream = pm_stream_open("damaged", NULL);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    g_autoptr(GError) error = NULL;
    bool ok = pm_loader_named(format, NULL)
                  ->load(&(PmSource){.path = "damaged", .stream = stream}, &request, trials, &error);
    g_autoptr(GPtrArray) warnings = pm_notes_take(true);
    if (!ok) {
        g_assert_true(g_str_has_prefix(error->message, "damaged:"));
        return false;
    }
    g_autoptr(PmView) view = pm_view_new(trials->pdata[0], selection, NULL);
    g_assert_true(!view || (isfinite(view->run_time) && view->run_time >= 0));
    g_ptr_array_unref(pm_notes_take(true));
    return !warnings->len;
}

void expect_damage_is_safe(const char *format, const char *text, const char *needed)
{
    size_t length = strlen(text), least = (size_t)(strstr(text, needed) - text) + strlen(needed);
    g_assert_true(loads_without_warning(format, text, length));
    g_autofree char *changed = g_strdup(text);
    static const char strangers[] = "\n\0 ,9-\"*e\xff";
    for (size_t i = 0; i < length; i++) {
        if (loads_without_warning(format, text, i) && i < least)
            g_error("%s is accepted when cut to %zu bytes", format, i);
        changed[i] = strangers[i % (sizeof strangers - 1)];
        loads_without_warning(format, changed, length);
        changed[i] = text[i];
    }
}

void expect_store_keeps(const char *input, const char *options)
{
    shell("rm -f kept.db && perfmine import kept.db %s", input);
    g_autofree char *direct = g_strdup_printf("perfmine profile %s %s", input, options);
    g_autofree char *stored = g_strdup_printf("perfmine profile kept.db %s", options);
    expect_same_output(direct, stored);
}
