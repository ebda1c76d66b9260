#include "plots/gnuplot/inline_svg.h"

#include <string.h>

#include "core/base/text.h"
#include "plots/gnuplot/script.h"

#define KEPT_ELEMENTS \
    "svg|g|defs|use|path|rect|circle|ellipse|line|polyline|polygon|text|tspan|image|pattern|clipPath|" \
    "linearGradient|stop|filter|feFlood|feComposite"

typedef struct {
    GString *out;
    const char *prefix, *label;
    const GPtrArray *hints;
    size_t text_start;    /* where the last text element began */
    const char *hint;     /* that it stands for, or NULL */
    size_t skipped_depth; /* inside an element that is left out */
} Copy;

static void append_escaped(GString *out, const char *text, gssize length)
{
    g_autofree char *escaped = g_markup_escape_text(text, length);
    g_string_append(out, escaped);
}

static void copy_attribute(const Copy *copy, const char *name, const char *value)
{
    bool is_link = g_str_has_suffix(name, "href");
    const char *url = strstr(value, "url("), *id = NULL;
    if (strcmp(name, "id") == 0)
        id = value;
    else if (is_link && *value == '#')
        id = value + 1;
    else if (url && url[strlen("url(")] == '#')
        id = url + strlen("url(#");
    bool leads_outside = !id && (url || (is_link && !g_str_has_prefix(value, "data:image/png;")));
    if (leads_outside || g_str_has_prefix(name, "on") || g_str_has_prefix(name, "xmlns"))
        return;
    g_string_append_printf(copy->out, " %s=\"", is_link ? "href" : name);
    if (id) {
        append_escaped(copy->out, value, id - value);
        g_string_append_printf(copy->out, "%s-", copy->prefix);
    }
    append_escaped(copy->out, id ? id : value, -1);
    g_string_append_c(copy->out, '"');
}

static void open_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, const char **names,
                         const char **values, void *data, G_GNUC_UNUSED GError **error)
{
    Copy *copy = data;
    if (copy->skipped_depth || pm_word_index(element, KEPT_ELEMENTS) < 0) {
        copy->skipped_depth++;
        return;
    }
    bool is_root = !copy->out->len;
    copy->text_start = strcmp(element, "text") == 0 ? copy->out->len : copy->text_start;
    g_string_append_printf(copy->out, "<%s", element);
    if (is_root) {
        copy_attribute(copy, "role", "img");
        copy_attribute(copy, "aria-label", copy->label);
    }
    /* gnuplot repeats the id of a curve in each panel, and nothing refers to those. */
    for (size_t i = 0; names[i]; i++)
        if (strcmp(element, "g") != 0 || strcmp(names[i], "id") != 0)
            copy_attribute(copy, names[i], values[i]);
    g_string_append_c(copy->out, '>');
}

/* A text's place is that of its baseline. */
static void replace_by_hint(Copy *copy)
{
    g_string_append(g_string_truncate(copy->out, copy->text_start),
                    "<circle class=\"hint\" cy=\"-4\" r=\"9\"><title>");
    append_escaped(copy->out, g_steal_pointer(&copy->hint), -1);
    g_string_append(copy->out, "</title></circle>");
}

static void close_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                          G_GNUC_UNUSED GError **error)
{
    Copy *copy = data;
    GString *out = copy->out;
    if (copy->skipped_depth)
        copy->skipped_depth--;
    else if (copy->hint && strcmp(element, "text") == 0)
        replace_by_hint(copy);
    else if (out->str[out->len - 1] == '>' && out->str[out->len - 2] == '"')
        g_string_insert_c(out, (gssize)out->len - 1, '/');
    else
        g_string_append_printf(out, "</%s>", element);
}

static void copy_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                      G_GNUC_UNUSED GError **error)
{
    Copy *copy = data;
    size_t index = g_str_has_prefix(text, PM_HINT_MARK)
                       ? g_ascii_strtoull(text + strlen(PM_HINT_MARK), NULL, 10)
                       : SIZE_MAX;
    if (copy->hints && index < copy->hints->len)
        copy->hint = copy->hints->pdata[index];
    else if (!copy->skipped_depth &&
             pm_word_index(g_markup_parse_context_get_element(context), "text|tspan") >= 0)
        append_escaped(copy->out, text, (gssize)length);
}

char *pm_inline_svg(const GString *picture, const char *prefix, const char *label, const GPtrArray *hints,
                    GError **error)
{
    static const GMarkupParser parser = {
        .start_element = open_element, .end_element = close_element, .text = copy_text};
    Copy copy = {.out = g_string_new(NULL), .prefix = prefix, .label = label, .hints = hints};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &copy, NULL);
    g_autoptr(GError) fault = NULL;
    if (!g_markup_parse_context_parse(context, picture->str, (gssize)picture->len, &fault) ||
        !g_markup_parse_context_end_parse(context, &fault))
        pm_fail(error, "gnuplot's picture of %s is no SVG (%s); it must be version 5.2 or later", prefix,
                fault->message);
    return g_string_free(copy.out, fault != NULL);
}
