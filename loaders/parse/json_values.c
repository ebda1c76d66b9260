#include "loaders/parse/json_values.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"

typedef struct {
    GString *text;
    bool is_in_text, is_escaped;
    size_t values;
    long depth;
    size_t whole_elements; /* the length up to the last element that ended inside the outer object's array */
} Content;

/* The length of a bare word for a number that JSON lacks, or 0. */
static size_t odd_number_at(const char *at)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "Inf", "inf"};
    size_t sign = *at == '-';
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (at[sign] == *words[i] && strncmp(at + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

/* Returns the bytes that it took. */
static size_t take(Content *content, const char *at)
{
    size_t odd = content->is_in_text ? 0 : odd_number_at(at);
    if (odd) {
        g_string_append(content->text, "null");
        return odd;
    }
    g_string_append_c(content->text, *at);
    content->is_in_text ^= *at == '"' && !content->is_escaped;
    content->is_escaped = *at == '\\' && !content->is_escaped;
    /* No text holds a line end, so a damaged line does not spoil the next. */
    content->is_in_text &= *at != '\n';
    if (content->is_in_text)
        return 1;
    bool opens = *at == '{' || *at == '[';
    content->values += opens ? 4 : *at == ',';
    content->depth += opens - (*at == '}' || *at == ']');
    if (*at == '}' && content->depth == 2)
        content->whole_elements = content->text->len;
    return 1;
}

static bool read_content(const PmSource *source, Content *content, GError **error)
{
    enum {
        PIECE = 1 << 16,
        LOOK_AHEAD = 16
    };
    for (size_t available = PIECE; available >= PIECE;) {
        const char *bytes = pm_stream_peek(source->stream, PIECE, &available);
        size_t taken = 0;
        while (taken < (available < PIECE ? available : available - LOOK_AHEAD))
            taken += take(content, bytes + taken);
        pm_stream_skip(source->stream, taken);
        if (content->text->len > PM_LARGEST_JSON || content->values > PM_MOST_JSON_VALUES)
            return pm_fail(error, "%s: is over the limit for JSON, of %d MB or %d values; split it",
                           source->path, PM_LARGEST_JSON >> 20, PM_MOST_JSON_VALUES);
    }
    return true;
}

static void clear_value(void *data)
{
    json_decref(((PmJsonValue *)data)->value);
}

GArray *pm_json_values_read(const PmSource *source, bool may_be_cut, bool skip_damaged, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Content content = {.text = text};
    if (!read_content(source, &content, error))
        return NULL;
    if (may_be_cut && content.depth >= 2 && content.whole_elements) {
        g_string_append(g_string_truncate(text, content.whole_elements), "]}");
        pm_warn("%s: is cut off, as when its run is killed; the results before the cut are read",
                source->path);
    }
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(PmJsonValue));
    g_array_set_clear_func(values, clear_value);
    const char *end = text->str + text->len, *counted = text->str;
    size_t line = 1;
    /* A script that appends records may put a comma after each. */
    for (const char *at = text->str; (at += strspn(at, ", \t\r\n")) < end;) {
        line += pm_count_newlines(counted, (size_t)(at - counted));
        counted = at;
        const char *line_end = skip_damaged && values->len ? memchr(at, '\n', (size_t)(end - at)) : NULL;
        json_error_t fault;
        json_t *value =
            json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &fault);
        if (value) {
            g_array_append_vals(values, &(PmJsonValue){value, line}, 1);
            at += fault.position;
        } else if (skip_damaged && values->len && fault.line <= 2) {
            pm_warn("%s:%zu: skipped a line that is not valid JSON", source->path, line);
            at = line_end ? line_end : end;
        } else {
            pm_fail(error, "%s:%zu: is not valid JSON: %s; is the file cut off, or edited?", source->path,
                    line + (size_t)MAX(fault.line - 1, 0), fault.text);
            return NULL;
        }
    }
    return g_steal_pointer(&values);
}

const char *pm_json_cell(const json_t *value)
{
    if (json_is_number(value))
        return pm_number_phrase(json_number_value(value));
    if (json_is_boolean(value))
        return pm_intern(json_is_true(value) ? "true" : "false");
    return pm_intern(json_is_null(value) ? "" : json_string_value(value));
}
