#include "loaders/formats/tables/markup.h"

#include <string.h>

#include "core/base/regex.h"
#include "core/base/text.h"

#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z
#define PLUS_MINUS "\xc2\xb1"
#define TIMES "\xc3\x97"
#define MICRO "\xc2\xb5"

/* Longer text is no cell of a timing table, and is left as it is. */
#define LONGEST_MARKED 2000

size_t pm_bar_length(const char *at)
{
    static const char *const bars[] = {"\xe2\x94\x82", "\xe2\x94\x83", "\xe2\x95\x91", "\xe2\x94\x86",
                                       "\xe2\x94\x8a"};
    for (size_t i = 0; *at == '\xe2' && i < G_N_ELEMENTS(bars); i++)
        if (strncmp(at, bars[i], 3) == 0)
            return 3;
    return *at == '|';
}

static const char *text_of_entity(const char *name, char digits[8])
{
    static const char *const entities[][2] = {
        {"amp", "&"},
        {"lt", "<"},
        {"gt", ">"},
        {"quot", "\""},
        {"apos", "'"},
        {"times", TIMES},
        {"micro|mu", MICRO},
        {"plusmn|pm", PLUS_MINUS},
        {"asymp", "~"},
        {"dagger", "*"},
        {"minus|ndash|mdash", "-"},
        {"nbsp|thinsp|ensp|emsp|#160|#xa0", " "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        if (pm_word_index(name, entities[i][0]) >= 0)
            return entities[i][1];
    gboolean is_hex = *name == '#' && g_ascii_tolower(name[1]) == 'x';
    guint64 code = *name == '#' ? g_ascii_strtoull(name + 1 + is_hex, NULL, is_hex ? 16 : 10) : 0;
    if (code < ' ' || code > 0x10FFFF || !g_unichar_validate((gunichar)code))
        return NULL;
    digits[g_unichar_to_utf8((gunichar)code, digits)] = '\0';
    return digits;
}

void pm_append_html_text(GString *to, const char *text, size_t length)
{
    for (const char *at = text, *end = text + length; at < end; at++) {
        const char *stop = *at == '&' ? memchr(at, ';', (size_t)MIN(end - at, 10)) : NULL;
        g_autofree char *name = stop ? g_strndup(at + 1, (size_t)(stop - at - 1)) : NULL;
        char digits[8];
        const char *meant = name ? text_of_entity(name, digits) : NULL;
        if (meant) {
            g_string_append(to, meant);
            at = stop;
        } else {
            g_string_append_c(to, g_ascii_isspace(*at) ? ' ' : *at);
        }
    }
}

const char *pm_latex_group_end(const char *at, const char *end)
{
    char closing = (char)(*at == '{' ? '}' : *at == '[' ? ']' : ')');
    size_t depth = 0;
    for (at++; at < end; at++) {
        if (*at == closing && !depth)
            return at + 1;
        depth += *at == '{';
        depth -= *at == '}' && depth;
        at += *at == '\\';
    }
    return end;
}

/* Any other command prints nothing itself, and its arguments are text. */
static const struct {
    const char *names, *text;
    int dropped; /* the arguments that are no text */
} COMMANDS[] = {
    {"pm", PLUS_MINUS, 0},
    {"times|cdot|texttimes", TIMES, 0},
    {"mu|micro|textmu|upmu", MICRO, 0},
    {"sim|approx", "~", 0},
    {"milli", "m", 0},
    {"nano", "n", 0},
    {"second", "s", 0},
    {"minute", "min", 0},
    {"hour", "h", 0},
    {"day", "day", 0},
    {"per|slash|backslash|textbackslash", "/", 0},
    {"percent", "%", 0},
    {"newline|quad|qquad|linebreak", " ", 0},
    {"cline|cmidrule|hhline|noalign|cellcolor|rowcolor|color|textcolor|colorbox|footnote|tnote|"
     "textsuperscript|"
     "label|cite|ref|hspace|vspace|phantom|hphantom|rotatebox|parbox|raisebox|end|rowfont|arrayrulecolor|"
     "input|includegraphics|usepackage|documentclass",
     "", 1},
    {"rule|multicolumn|multirow|begin|setlength|renewcommand|resizebox", "", 2},
    {"specialrule", "", 3},
};

static const char *append_command(GString *to, const char *at, const char *end)
{
    size_t length = MIN(strspn(at, LETTERS), (size_t)(end - at));
    if (!length) {
        /* A thin space groups digits, or stands before a unit. */
        if (at < end && !strchr(",!()-/", *at))
            g_string_append_c(to, strchr("\\;: ", *at) ? ' ' : *at);
        return MIN(at + 1, end);
    }
    g_autofree char *name = g_strndup(at, length);
    size_t i = 0;
    while (i < G_N_ELEMENTS(COMMANDS) && pm_word_index(name, COMMANDS[i].names) < 0)
        i++;
    at += length + (at + length < end && at[length] == '*');
    int dropped = i < G_N_ELEMENTS(COMMANDS) ? COMMANDS[i].dropped : 0;
    bool is_symbol = i < G_N_ELEMENTS(COMMANDS) && *COMMANDS[i].text;
    while (at < end && !is_symbol && (*at == '[' || (dropped && strchr("{(*", *at)))) {
        dropped -= *at == '{' || *at == '*';
        at = *at == '*' ? at + 1 : pm_latex_group_end(at, end);
    }
    g_string_append(to, is_symbol ? COMMANDS[i].text : "");
    return at + (is_symbol && at < end && *at == ' ' && g_str_has_suffix(to->str, MICRO));
}

static char *replace(const char *pattern, const char *text, const char *replacement)
{
    char *replaced = g_regex_replace(pm_regex(pattern), text, -1, 0, replacement, 0, NULL);
    return replaced ? replaced : g_strdup(text);
}

char *pm_settle_superscripts(const char *text)
{
    if (!strchr(text, '^') || strlen(text) > LONGEST_MARKED)
        return pm_squeeze_spaces(g_strdup(text));
    guint64 exponent;
    if (g_str_has_prefix(text + strspn(text, " "), "2^")) {
        g_autofree char *digits = g_strstrip(g_strdup(strchr(text, '^') + 1));
        if (g_ascii_string_to_unsigned(digits, 10, 0, 62, &exponent, NULL))
            return g_strdup_printf("%" G_GUINT64_FORMAT, (guint64)1 << exponent);
    }
    g_autofree char *with_power = replace("(?<=\\d) *" TIMES " *10\\^(?=[-+]?\\d)", text, "e");
    return pm_squeeze_spaces(
        replace("(?:\\^(?:[a-z*]|\xe2\x80[\xa0\xa1])?|\\.\\d+\\K\\^\\d) *$", with_power, ""));
}

char *pm_latex_text(const char *text, size_t length)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = text, *end = text + MIN(length, LONGEST_MARKED); at < end;) {
        char c = *at++;
        if (c == '\\')
            at = append_command(plain, at, end);
        else if (c == '%' && (at == text + 1 || !g_ascii_isdigit(at[-2])))
            at += strcspn(at, "\n");
        else if (!strchr("{}$", c))
            g_string_append_c(plain, c == '~' || g_ascii_isspace(c) ? ' ' : c);
    }
    return pm_settle_superscripts(plain->str);
}

char *pm_markup_text(const char *text)
{
    static const struct {
        const char *pattern, *replacement;
    } rules[] = {
        {"(?i)<br */?>|\\|br\\|", " "},
        {"(?i)<sup>([^<]*)</sup>", "^\\1"},
        {" \\[[#*\\w]+\\]_|\\[\\^\\w+\\]", ""},
        {"(?i)</?(?:b|i|u|em|strong|code|tt|span|font|sub|a|center|div|p|ins|mark|nobr|small)\\b[^<>]*>", ""},
        {"\\[([^][]*)\\]\\([^()]*[./#][^()]*\\)", "\\1"},
        {"\\*\\*(?=\\S)(.*?)\\*\\*|(?::\\w+:)?`+([^`]*)`+", "\\1\\2"},
        {"\\\\([][|_*#~<>()])", "\\1"},
    };
    char *plain = g_strdup(text);
    if (!strpbrk(text, "<[*`\\$&|") || strlen(text) > LONGEST_MARKED)
        return g_strstrip(plain);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree char *before = plain;
        plain = replace(rules[i].pattern, before, rules[i].replacement);
    }
    g_autoptr(GString) resolved = g_string_new(NULL);
    pm_append_html_text(resolved, plain, strlen(plain));
    g_free(plain);
    bool has_mathematics =
        strchr(resolved->str, '$') != strrchr(resolved->str, '$') || strstr(text, ":math:");
    return has_mathematics ? pm_latex_text(resolved->str, resolved->len)
                           : pm_settle_superscripts(resolved->str);
}
