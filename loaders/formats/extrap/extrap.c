/* Extra-P's input files, in any of their syntaxes. */
#include <string.h>

#include "loaders/formats/extrap/trials.h"
#include "loaders/parse/json.h"

enum {
    PEEK_BYTES = 1 << 16
};

typedef bool (*Syntax)(PmExtrap *experiment, const PmSource *source, GError **error);

static bool starts_with_parameter(const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text += strcspn(text, "\n");
    return g_str_has_prefix(text, "PARAMETER") && g_ascii_isspace(text[strlen("PARAMETER")]);
}

/* NULL if the content is none of Extra-P's. */
static Syntax find_syntax(PmStream *stream)
{
    size_t length;
    if (starts_with_parameter(pm_stream_peek(stream, PEEK_BYTES, &length)))
        return pm_extrap_read_text;
    const char *text = pm_json_peek_object(stream, PEEK_BYTES);
    if (!text)
        return NULL;
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    if (strstr(line, "\"params\"") && strstr(line, "\"value\""))
        return pm_extrap_read_json_lines;
    bool is_legacy = strstr(text, "\"callpaths\"") || strstr(text, "\"parameter_value_pairs\"") ||
                     strstr(text, "\"coordinate_id\"");
    return is_legacy || (strstr(text, "\"measurements\"") && strstr(text, "\"point\"")) ? pm_extrap_read_json
                                                                                        : NULL;
}

static PmMatch extrap_probe(PmStream *stream)
{
    Syntax syntax = find_syntax(stream);
    size_t length;
    const char *text = pm_stream_peek(stream, PEEK_BYTES, &length);
    /* Fortran has lines that start with PARAMETER too. */
    if (syntax == pm_extrap_read_text)
        return strstr(text, "POINTS") ? PM_MATCH_CERTAIN : PM_MATCH_POSSIBLE;
    bool is_certain = syntax == pm_extrap_read_json_lines || strstr(text, "\"parameters\"");
    return !syntax ? PM_MATCH_NO : is_certain ? PM_MATCH_CERTAIN : PM_MATCH_LIKELY;
}

static bool extrap_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmExtrap) experiment = pm_extrap_new();
    Syntax syntax = find_syntax(source->stream);
    if (!syntax)
        syntax = pm_json_peek_object(source->stream, 64) ? pm_extrap_read_json : pm_extrap_read_text;
    return syntax(experiment, source, error) &&
           pm_extrap_make_trials(source, experiment, request, trials, error);
}

const PmLoader pm_loader_extrap = {
    .name = "extrap",
    .summary = "Extra-P's text, JSON or JSON Lines: means at each point of a study",
    .probe = extrap_probe,
    .tabular = true,
    .remedy = "give the profiles that the Extra-P file was made from",
    .load = extrap_load,
};
