#include "core/rewrite/rules.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/rule_file.h"
#include "core/base/text.h"

static const struct {
    const char *option, *form, *example;
} kinds[] = {
    [PM_RULE_RENAME] = {"--rename", "RE=NAME", "stage_.*=stage"},
    [PM_RULE_CATEGORY] = {"--category", "NAME=RE", "kernels=compute_.*"},
};

static void free_rule(void *data)
{
    PmEventRule *rule = data;
    pm_pattern_free(rule->pattern);
    g_free(rule->name);
    g_free(rule);
}

GPtrArray *pm_event_rules_new(void)
{
    return g_ptr_array_new_with_free_func(free_rule);
}

/* In place. A file's rules are often copied from a command line, quotes and all. */
static char *unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || !strchr("'\"", *text) || strchr(text + 1, *text) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return g_strstrip(text + 1);
}

static int highest_group(const char *name)
{
    int highest = 0;
    for (; (name = strchr(name, '\\')) && name[1]; name += 2)
        highest = MAX(highest, g_ascii_digit_value(name[1]));
    return highest;
}

static bool add_rule(GPtrArray *rules, PmEventRule rule, const char *text, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    bool renames = rule.kind == PM_RULE_RENAME;
    /* A pattern may hold the sign, as in operator=, but a name may not. */
    char *left = unquote(copy), *sign = renames ? strrchr(left, '=') : strchr(left, '=');
    const char *pattern = "", *name = "";
    if (sign && sign[1] != '>') {
        *sign = '\0';
        pattern = unquote(renames ? left : sign + 1);
        name = pm_squeeze_spaces(unquote(renames ? sign + 1 : left));
    }
    if (!*pattern || !*name)
        return pm_fail_usage(error, "%s: '%.80s' is not of the form %s; write it like '%s'",
                             kinds[rule.kind].option, text, kinds[rule.kind].form, kinds[rule.kind].example);
    if (!g_utf8_validate(name, -1, NULL))
        return pm_fail_usage(error, "%s: the name '%.80s' is not in UTF-8; save or type it as that",
                             kinds[rule.kind].option, name);
    if (renames && !g_regex_check_replacement(name, NULL, NULL))
        return pm_fail_usage(
            error, "--rename: in the name '%.80s', write \\1 for a group and \\\\ for a backslash", name);
    rule.pattern = pm_pattern_new(kinds[rule.kind].option, pattern);
    rule.name = g_strdup(name);
    PmEventRule *added = g_new(PmEventRule, 1);
    *added = rule;
    g_ptr_array_add(rules, added);
    int group = renames ? highest_group(name) : 0;
    if (rule.pattern->regex && group > g_regex_get_capture_count(rule.pattern->regex))
        return pm_fail_usage(error, "--rename: '%.80s' has no group \\%d; put a part of it in parentheses",
                             pattern, group);
    return true;
}

static bool add_file(GPtrArray *rules, PmEventRuleKind kind, const char *path, GError **error)
{
    g_auto(GStrv) lines = pm_rule_file_read(kinds[kind].option, path, error);
    if (!lines)
        return false;
    size_t before = rules->len;
    for (size_t i = 0; lines[i]; i++) {
        PmEventRule rule = {kind, .file = pm_intern(path), .line = i + 1};
        if (*lines[i] && !add_rule(rules, rule, lines[i], error)) {
            g_prefix_error(error, "%s:%zu: ", path, rule.line);
            return false;
        }
    }
    if (rules->len == before)
        pm_note("%s: holds no rules for %s", path, kinds[kind].option);
    return true;
}

bool pm_event_rules_add(GPtrArray *rules, PmEventRuleKind kind, const char *value, GError **error)
{
    return *value == '@' && value[1] ? add_file(rules, kind, value + 1, error)
                                     : add_rule(rules, (PmEventRule){.kind = kind}, value, error);
}

static const char *name_given(const PmEventRule *rule, const char *routine)
{
    if (rule->kind != PM_RULE_RENAME || !strchr(rule->name, '\\'))
        return pm_intern(rule->name);
    g_autoptr(GMatchInfo) match = NULL;
    if (!rule->pattern->regex || !g_regex_match(rule->pattern->regex, routine, 0, &match))
        return pm_intern(rule->name);
    g_autofree char *bytes = g_match_info_expand_references(match, rule->name, NULL);
    g_autofree char *name = bytes ? g_utf8_make_valid(bytes, -1) : NULL;
    return name && *pm_squeeze_spaces(name) ? pm_intern(name) : NULL;
}

const char *pm_event_rules_find(const GPtrArray *rules, const char *event)
{
    if (!rules || !rules->len)
        return NULL;
    g_autofree char *routine = pm_name_routine(event);
    const char *name = NULL;
    for (size_t i = 0; i < rules->len; i++) {
        const PmEventRule *rule = rules->pdata[i];
        /* A rule that an earlier one shadows has still matched. */
        if ((!name || !rule->pattern->matched) && pm_pattern_matches(rule->pattern, event, routine) && !name)
            name = name_given(rule, routine);
    }
    /* Or else "void solve(int)" would stand beside the routines that were renamed to "solve". */
    for (size_t i = 0; !name && i < rules->len; i++) {
        const PmEventRule *rule = rules->pdata[i];
        if (rule->kind == PM_RULE_RENAME && strcmp(rule->name, routine) == 0)
            name = pm_intern(routine);
    }
    return name;
}

/* The two options take their sides in opposite orders, so these are easily swapped. */
static void offer_swap(const PmEventRule *rule, const GPtrArray *routines)
{
    if (rule->pattern->hint || !strpbrk(rule->name, "*|"))
        return;
    g_autoptr(PmPattern) swapped = pm_pattern_new(rule->pattern->option, rule->name);
    for (size_t i = 0; i < routines->len; i++)
        pm_pattern_matches(swapped, routines->pdata[i], routines->pdata[i]);
    bool renames = rule->kind == PM_RULE_RENAME;
    if (swapped->matched)
        rule->pattern->hint =
            g_strdup_printf("did you mean '%s=%s'?", renames ? rule->name : rule->pattern->text,
                            renames ? rule->pattern->text : rule->name);
}

void pm_event_rules_offer(const GPtrArray *rules, const GPtrArray *events)
{
    g_autoptr(GPtrArray) routines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; rules && i < rules->len; i++) {
        PmEventRule *rule = rules->pdata[i];
        rule->tried = true;
        if (rule->pattern->matched || !events->len)
            continue;
        for (size_t e = routines->len; e < events->len; e++)
            g_ptr_array_add(routines, pm_name_routine(events->pdata[e]));
        if (!rule->file || !i || ((PmEventRule *)rules->pdata[i - 1])->file != rule->file) {
            offer_swap(rule, routines);
            pm_pattern_offer(rule->pattern, routines);
        }
    }
}

static bool file_has_matched(const GPtrArray *rules, const char *file)
{
    for (size_t i = 0; i < rules->len; i++) {
        const PmEventRule *rule = rules->pdata[i];
        if (rule->file == file && rule->pattern->matched)
            return true;
    }
    return false;
}

bool pm_event_rules_check(const GPtrArray *rules, GError **error)
{
    for (size_t i = 0; rules && i < rules->len; i++) {
        const PmEventRule *rule = rules->pdata[i];
        if (!rule->tried || rule->pattern->matched)
            continue;
        /* One file may serve several programs. */
        if (rule->file && !rule->pattern->fault && file_has_matched(rules, rule->file)) {
            pm_note("%s:%zu: '%s' matches no event", rule->file, rule->line, rule->pattern->text);
            continue;
        }
        pm_pattern_check(rule->pattern, error);
        if (rule->file)
            g_prefix_error(error, "%s:%zu: ", rule->file, rule->line);
        return false;
    }
    return true;
}
