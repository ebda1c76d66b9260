#include "loaders/formats/log/pattern.h"

#include <math.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/regex.h"
#include "core/vocabulary/time_unit.h"

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define NUMBER "[-+]?(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:[eE][-+]?\\d+)?"

enum {
    SHORTEST_CLUE = 2
};

/* The length of the escape, the class or the single character at `at`. */
static size_t atom_length(const char *at)
{
    if (*at == '\\')
        return at[1] ? 2 : 1;
    if (*at != '[')
        return 1;
    const char *end = at + 1 + (at[1] == '^');
    for (end += *end == ']'; *end && *end != ']'; end++) {
        const char *named = g_str_has_prefix(end, "[:") ? strstr(end, ":]") : NULL;
        end = named ? named + 1 : end + (*end == '\\' && end[1]);
    }
    return (size_t)(end - at) + (*end != '\0');
}

static void add_group(PmLogPattern *pattern, const char *name, size_t length)
{
    g_autofree char *group = g_strndup(name, length);
    if (length && !g_ptr_array_find_with_equal_func(pattern->groups, group, g_str_equal, NULL))
        g_ptr_array_add(pattern->groups, g_steal_pointer(&group));
}

static char *expand(PmLogPattern *pattern, const char *text)
{
    GString *expression = g_string_new(NULL);
    for (size_t length; *text; text += length) {
        length = atom_length(text);
        size_t name = *text == '{' && !g_ascii_isdigit(text[1]) ? strspn(text + 1, NAME_LETTERS) : 0;
        if (g_str_has_prefix(text, "{}")) {
            g_string_append(expression, "(?:" NUMBER ")");
            length = 2;
        } else if (name && text[name + 1] == '}') {
            add_group(pattern, text + 1, name);
            g_string_append_printf(expression, "(?<%.*s>" NUMBER ")", (int)name, text + 1);
            length = name + 2;
        } else if (*text != ' ' || text[1] != ' ') {
            size_t opening = g_str_has_prefix(text, "(?<") ? 3 : g_str_has_prefix(text, "(?P<") ? 4 : 0;
            if (opening)
                add_group(pattern, text + opening, strspn(text + opening, NAME_LETTERS));
            g_string_append_len(expression, text, (gssize)length);
        }
    }
    return g_string_free(expression, false);
}

/* Each alternative's clue is its longest plain text outside all groups. False if one has none. */
static bool find_clues(const char *at, GPtrArray *clues)
{
    if (pm_text_matches("\\(\\?[a-zA-Z-]+\\)|\\\\[QxcpPgkoN0-9]", at))
        return false;
    g_autoptr(GString) plain = g_string_new(NULL), best = g_string_new(NULL);
    for (int depth = 0;;) {
        size_t length = *at ? atom_length(at) : 0;
        if (*at == '{' && g_ascii_isdigit(at[1]))
            length = strcspn(at, "}");
        bool is_plain = *at == '\\' ? at[1] && !g_ascii_isalnum(at[1]) : !strchr("^$.|?*+()[{}", *at);
        if (!depth && is_plain && !(at[length] && strchr("?*{", at[length]))) {
            g_string_append_c(plain, at[length - 1]);
        } else {
            if (plain->len >= best->len)
                g_string_assign(best, plain->str);
            g_string_truncate(plain, 0);
        }
        depth += (*at == '(') - (*at == ')');
        if (!*at || (!depth && *at == '|')) {
            if (best->len < SHORTEST_CLUE)
                return false;
            g_ptr_array_add(clues, g_strdup(best->str));
            g_string_truncate(best, 0);
        }
        if (!*at)
            return true;
        at += length;
    }
}

PmLogPattern *pm_log_pattern_new(const char *text)
{
    PmLogPattern *pattern = g_new0(PmLogPattern, 1);
    pattern->groups = g_ptr_array_new_with_free_func(g_free);
    pattern->clues = g_ptr_array_new_with_free_func(g_free);
    pattern->expression = expand(pattern, text);
    if (!find_clues(pattern->expression, pattern->clues))
        g_ptr_array_set_size(pattern->clues, 0);
    return pattern;
}

void pm_log_pattern_free(PmLogPattern *pattern)
{
    if (!pattern)
        return;
    g_free(pattern->expression);
    g_ptr_array_unref(pattern->groups);
    g_ptr_array_unref(pattern->clues);
    g_clear_pointer(&pattern->regex, g_regex_unref);
    g_free(pattern);
}

static GRegex *compile(const PmLogPattern *pattern, GError **error)
{
    return g_regex_new(pattern->expression, G_REGEX_RAW | G_REGEX_DUPNAMES, 0, error);
}

bool pm_log_pattern_check(const PmLogPattern *pattern, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GRegex) regex = compile(pattern, &fault);
    if (regex)
        return true;
    /* GLib's message repeats the expression, which is not what the user wrote. */
    const char *cause = g_strrstr(fault->message, ": ");
    return pm_fail(error, "this is no regular expression: %s; write \\ before a bracket that the log prints",
                   cause ? cause + 2 : fault->message);
}

GMatchInfo *pm_log_pattern_match(PmLogPattern *pattern, const char *line)
{
    bool has_clue = !pattern->clues->len;
    for (size_t i = 0; !has_clue && i < pattern->clues->len; i++)
        has_clue = strstr(line, pattern->clues->pdata[i]) != NULL;
    if (!has_clue)
        return NULL;
    if (g_once_init_enter(&pattern->regex))
        g_once_init_leave(&pattern->regex, compile(pattern, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern->regex, line, 0, &match) ? g_steal_pointer(&match) : NULL;
}

bool pm_log_pattern_matches(PmLogPattern *pattern, const char *line)
{
    g_autoptr(GMatchInfo) match = pm_log_pattern_match(pattern, line);
    return match != NULL;
}

char *pm_log_group_text(const GMatchInfo *match, const char *group)
{
    g_autofree char *text = g_match_info_fetch_named(match, group);
    return text && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

static double seconds_in(const char *unit, size_t length)
{
    g_autofree char *word = g_strndup(unit, length);
    double seconds = g_str_equal(word, "d")   ? 86400
                     : g_str_equal(word, "h") ? 3600
                     : g_str_equal(word, "m") ? 60
                                              : pm_seconds_in_unit(word);
    return seconds > 0 ? seconds : NAN;
}

double pm_log_number(const char *text)
{
    /* Far above any count, and so small that sums and products stay finite. */
    const double largest = 1e30;
    double total = 0, number;
    while ((text = pm_parse_number(text, &number))) {
        text += *text == ' ';
        size_t letters = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z);
        total += number * (letters ? seconds_in(text, letters) : 1);
        text += letters;
        if (!*text)
            return fabs(total) <= largest ? total : NAN;
        if (!letters && *text != ':')
            break;
        total *= *text == ':' ? 60 : 1;
        text += *text == ':' || *text == ' ';
    }
    return NAN;
}
