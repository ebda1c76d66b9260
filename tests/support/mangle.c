#include "tests/support/mangle.h"

#include <math.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/view/view.h"
#include "core/view/view_build.h"
#include "loaders/io/open.h"
#include "loaders/loader.h"
#include "tests/support/support.h"

static bool loads_without_warning(const char *format, const char *bytes, size_t length)
{
    write_bytes("mangled", bytes, length);
    g_autoptr(PmSelection) selection = pm_selection_new();
    PmRequest request = pm_selection_request(selection, 0, 0);
    pm_request_everything(&request);
    g_autoptr(PmStream) stream = pm_stream_open("mangled", NULL);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    g_autoptr(GError) error = NULL;
    const PmLoader *loader = pm_loader_named(format, NULL);
    loader->probe(stream);
    bool ok = loader->load(&(PmSource){.path = "mangled", .stream = stream}, &request, trials, &error);
    if (!ok)
        g_assert_true(g_str_has_prefix(error->message, "mangled:"));
    for (size_t i = 0; ok && i < trials->len; i++) {
        g_autoptr(PmView) view = pm_view_new(trials->pdata[i], selection, NULL);
        g_assert_true(!view || (isfinite(view->run_time) && view->run_time >= 0));
    }
    g_autoptr(GPtrArray) warnings = pm_notes_take(true);
    return ok && !warnings->len;
}

void mangle_everywhere(const char *format, const char *text, size_t needed)
{
    static const char replacements[] = "019-e,=\\\n\"( *\xff";
    size_t length = strlen(text);
    g_assert_true(loads_without_warning(format, text, length));
    for (size_t at = 0; at < length; at++) {
        if (loads_without_warning(format, text, at) && at < needed)
            g_error("accepted when cut to %zu bytes", at);
        g_autofree char *changed = g_strdup(text);
        changed[at] = replacements[at % sizeof replacements];
        loads_without_warning(format, changed, length);
        changed[at] = (char)(text[at] ^ 1);
        loads_without_warning(format, changed, length);
    }
}
