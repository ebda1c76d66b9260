#include "core/trial/condition.h"

#include <string.h>

#include "core/base/pattern.h"
#include "core/base/text.h"

PmCondition *pm_condition_parse(const char *text, GError **error)
{
    static const char *const relations[] = {"!=", "<=", ">=", "==", "=", "<", ">", "~"};
    const char *at = text + strcspn(text, "!<>=~");
    g_autoptr(PmCondition) condition = g_new0(PmCondition, 1);
    condition->key = g_strstrip(g_strndup(text, (size_t)(at - text)));
    for (size_t i = 0; i < G_N_ELEMENTS(relations) && !condition->relation; i++)
        if (g_str_has_prefix(at, relations[i]))
            condition->relation = relations[i];
    bool reversed = g_str_has_prefix(at, "=>") || g_str_has_prefix(at, "=<");
    if (!condition->relation || !*condition->key || reversed) {
        pm_fail_usage(error, "--where '%s' is not KEY OP VALUE with one of = != < <= > >= ~; try 'cores>=16'",
                      text);
        return NULL;
    }
    condition->value = g_strstrip(g_strdup(at + strlen(condition->relation)));
    if (*condition->relation == '~') {
        g_autoptr(GError) fault = NULL;
        condition->pattern = g_regex_new(condition->value, G_REGEX_RAW, 0, &fault);
        if (!condition->pattern) {
            pm_fail_usage(error, "--where '%s': %s", text, fault->message);
            return NULL;
        }
    }
    return g_steal_pointer(&condition);
}

void pm_condition_free(PmCondition *condition)
{
    g_free(condition->key);
    g_free(condition->value);
    g_clear_pointer(&condition->pattern, g_regex_unref);
    g_free(condition);
}

char *pm_condition_equal(const char *key, const char *value)
{
    /* A space keeps the start of the value out of the operator. */
    return g_strconcat(key, strchr("<=>", *value) ? "= " : "=", value, NULL);
}

bool pm_condition_holds(const PmCondition *condition, const PmMetadata *metadata)
{
    const char *value = pm_metadata_get(metadata, condition->key);
    bool negated = *condition->relation == '!';
    if (!value)
        return negated;
    if (condition->pattern)
        return pm_regex_matches(condition->pattern, value);

    double have, want;
    bool numeric = pm_text_to_number(value, &have) && pm_text_to_number(condition->value, &want);
    int order = numeric ? (have > want) - (have < want) : pm_compare_natural(value, condition->value);
    if (negated)
        return order != 0;
    if (order == 0)
        return strchr(condition->relation, '=') != NULL;
    return *condition->relation == (order < 0 ? '<' : '>');
}
