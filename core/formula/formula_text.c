#include "core/formula/formula_text.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formula/builtin_formulas.h"

#define FUNCTIONS "abs|sqrt|exp|ln|log2|log10|min|max|rint"

typedef struct {
    const PmTrial *trial;
    PmFormulaText *text;
    size_t place; /* of the token at hand */
} Reader;

bool pm_formula_text_refuse(const PmFormulaText *text, size_t place, const char *fault, GError **error)
{
    if (!text->typed[place])
        return pm_fail_usage(error, "--metric '%s': at its end, %s", text->typed, fault);
    size_t character = 1;
    for (size_t i = 0; i < place; i++)
        character += (text->typed[i] & 0xc0) != 0x80;
    return pm_fail_usage(error, "--metric '%s': at character %zu, %s", text->typed, character, fault);
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (g_ascii_isalnum(at[length]) || at[length] == '_')
        length++;
    return length;
}

/* NULL unless one of the names is near. */
static char *suggest_near(const char *typed, const GPtrArray *names)
{
    g_autofree char *hint = pm_suggest(typed, names);
    return g_str_has_prefix(hint, "did you mean") ? g_steal_pointer(&hint) : NULL;
}

/* What reads as a formula may be a name with spaces or signs in it: mistyped, or without its quotes. */
static bool explain_odd_name(const Reader *reader, GError **error)
{
    const char *typed = reader->text->typed;
    if (strpbrk(typed, "\"'"))
        return false;
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    g_autoptr(GPtrArray) odd = g_ptr_array_new();
    for (size_t m = 0; m < reader->trial->metrics->len; m++) {
        const char *name = pm_trial_metric(reader->trial, m)->name;
        g_autofree char *lower_name = g_ascii_strdown(name, -1);
        if (!name[word_length(name)] && !g_ascii_isdigit(*name))
            continue;
        if (strstr(lower, lower_name))
            return !pm_fail_usage(error, "--metric '%s': in a formula, write \"%s\" with the quotes", typed,
                                  name);
        g_ptr_array_add(odd, (void *)name);
    }
    g_autofree char *hint = suggest_near(typed, odd);
    return hint && !pm_fail(error, "%s: no metric '%s'; %s", reader->trial->origin, typed, hint);
}

static bool refuse_name(const Reader *reader, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t m = 0; m < reader->trial->metrics->len; m++)
        g_ptr_array_add(names, (void *)pm_trial_metric(reader->trial, m)->name);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_ptr_array_add(others, (void *)"calls");
    pm_builtin_formula_names(others);
    g_autofree char *hint = suggest_near(name, names);
    if (!hint)
        hint = suggest_near(name, others);
    if (!hint)
        hint = pm_suggest(name, names);
    return pm_fail(error, "%s: no metric '%s'; %s", reader->trial->origin, name, hint);
}

static void emit(const Reader *reader, const char *expression, const char *definition)
{
    PmFormulaText *text = reader->text;
    g_string_append(text->expression, expression);
    g_string_append(text->definition, definition);
    while (text->places->len < text->expression->len)
        g_array_append_val(text->places, reader->place);
}

static void emit_operand(const Reader *reader, size_t metric, const char *name)
{
    GArray *operands = reader->text->operands;
    size_t position = 0;
    while (position < operands->len && g_array_index(operands, size_t, position) != metric)
        position++;
    if (position == operands->len)
        g_array_append_val(operands, metric);
    g_autofree char *variable = g_strdup_printf(" " PM_OPERAND_NAME " ", position);
    emit(reader, variable, name);
}

static bool emit_metric(const Reader *reader, const char *name)
{
    const PmMetric *metric = pm_trial_find_metric(reader->trial, name, NULL);
    if (!metric)
        return false;
    if (metric->kind != PM_METRIC_WALL_TIME && g_ascii_strcasecmp(name, metric->name) != 0)
        g_ptr_array_add(reader->text->remarks,
                        g_strdup_printf("no wall-clock time was measured; using %s", metric->name));
    emit_operand(reader, (size_t)(metric - pm_trial_metric(reader->trial, 0)),
                 metric->kind == PM_METRIC_WALL_TIME ? "time" : metric->name);
    return true;
}

/* A built-in formula is only words and single signs, and the trial has its metrics. */
static void emit_builtin(const Reader *reader, const char *definition)
{
    emit(reader, "(", "(");
    for (const char *at = definition; *at;) {
        g_autofree char *token = g_strndup(at, MAX(word_length(at), 1));
        if (!g_ascii_isalpha(*at) || !emit_metric(reader, token))
            emit(reader, token, token);
        at += strlen(token);
    }
    emit(reader, ")", ")");
}

static bool read_name(const Reader *reader, const char *name, GError **error)
{
    if (emit_metric(reader, name))
        return true;
    if (g_ascii_strcasecmp(name, "calls") == 0) {
        emit_operand(reader, PM_CALLS_OPERAND, "calls");
        return true;
    }
    if (!pm_is_builtin_formula(name))
        return refuse_name(reader, name, error);
    const char *definition = pm_builtin_formula(reader->trial, name, error);
    if (!definition)
        return false;
    g_ptr_array_add(reader->text->remarks, g_strdup_printf("%s is %s", name, definition));
    emit_builtin(reader, definition);
    return true;
}

/* Each of these reads one token and returns its length, or 0 on failure. */
static size_t read_word(const Reader *reader, const char *at, GError **error)
{
    size_t length = word_length(at);
    g_autofree char *word = g_strndup(at, length);
    if (at[length + strspn(at + length, " ")] != '(')
        return read_name(reader, word, error) ? length : 0;
    if (pm_word_index(word, FUNCTIONS) < 0)
        return pm_formula_text_refuse(reader->text, reader->place, "this is none of the functions " FUNCTIONS,
                                      error);
    g_autofree char *function = g_ascii_strdown(word, -1);
    reader->text->has_steps |= pm_word_index(word, "min|max|rint") >= 0;
    emit(reader, function, function);
    return length + strspn(at + length, " ");
}

static size_t read_quoted(const Reader *reader, const char *at, GError **error)
{
    const char *end = strchr(at + 1, *at);
    if (!end)
        return pm_formula_text_refuse(reader->text, reader->place, "this quote is not closed", error);
    g_autofree char *name = g_strndup(at + 1, (size_t)(end - at - 1));
    return read_name(reader, name, error) ? (size_t)(end - at + 1) : 0;
}

static size_t read_number_or_sign(const Reader *reader, const char *at, GError **error)
{
    char *end = (char *)at;
    if (g_ascii_isdigit(*at) || *at == '.') {
        if (!isfinite(g_ascii_strtod(at, &end)) || end == at || word_length(end) ||
            g_ascii_tolower(at[1]) == 'x')
            return pm_formula_text_refuse(
                reader->text, reader->place,
                "this is no number such as 1.5e6; a name that starts with a digit needs quotes", error);
    } else if (strchr("<>=!", *at) && at[1] == '=') {
        end += 2;
    } else if (strchr("+-*/^(),<>?:&|", *at) || g_ascii_isspace(*at)) {
        end++;
    }
    if (end == at)
        return pm_formula_text_refuse(reader->text, reader->place,
                                      "this sign is no operator; a name that holds it needs quotes", error);
    reader->text->has_steps |= strchr("<>=!?&|", *at) != NULL;
    g_autofree char *token = g_strndup(at, (size_t)(end - at));
    emit(reader, g_ascii_isspace(*at) ? " " : token, g_ascii_isspace(*at) ? "" : token);
    return (size_t)(end - at);
}

static bool read_tokens(Reader *reader, GError **error)
{
    const char *typed = reader->text->typed;
    if (typed[word_length(typed)] && !strpbrk(typed, "+-*/^(),<>=?\"'"))
        return refuse_name(reader, typed, error);
    for (size_t length; typed[reader->place]; reader->place += length) {
        const char *at = typed + reader->place;
        if (g_ascii_isalpha(*at) || *at == '_')
            length = read_word(reader, at, error);
        else if (*at == '"' || *at == '\'')
            length = read_quoted(reader, at, error);
        else
            length = read_number_or_sign(reader, at, error);
        if (!length)
            return false;
    }
    return reader->text->operands->len || refuse_name(reader, typed, error);
}

PmFormulaText *pm_formula_text_new(const PmTrial *trial, const char *typed, GError **error)
{
    g_autoptr(PmFormulaText) text = g_new(PmFormulaText, 1);
    *text = (PmFormulaText){.typed = typed,
                            .expression = g_string_new(NULL),
                            .places = g_array_new(false, false, sizeof(size_t)),
                            .operands = g_array_new(false, false, sizeof(size_t)),
                            .definition = g_string_new(NULL),
                            .remarks = g_ptr_array_new_with_free_func(g_free)};
    Reader reader = {trial, text, 0};
    g_autoptr(GError) fault = NULL;
    if (read_tokens(&reader, &fault))
        return g_steal_pointer(&text);
    if (pm_is_builtin_formula(typed) || !explain_odd_name(&reader, error))
        g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

void pm_formula_text_free(PmFormulaText *text)
{
    g_string_free(text->expression, true);
    g_string_free(text->definition, true);
    g_array_unref(text->places);
    g_array_unref(text->operands);
    g_ptr_array_unref(text->remarks);
    g_free(text);
}
