#include "loaders/formats/log/description.h"

#include <math.h>
#include <muParserDLL.h>
#include <string.h>

#include "core/base/text.h"

#define SECTIONS "format|values|sums|counts|layout|groups|run|table|advice"
#define FORMAT_KEYS "recognise|start|block|name|summary|hint|measure|finished|failed|ignore|library"
#define TABLE_KEYS PM_LOG_FIELDS "|row|after|until|parent|add|indented"
#define LAYOUT_GROUPS "first|ranks|threads|stride"

typedef struct {
    PmLogDescription *description;
    GKeyFile *file;
    GHashTable *lines;   /* their numbers, by "section\nkey" */
    GPtrArray *formulas; /* pairs of that and a formula, to check once all variables are known */
    const char *path;
    bool checks;
} Parsing;

static void free_rule(void *data)
{
    PmLogRule *rule = data;
    g_free(rule->key);
    pm_log_pattern_free(rule->pattern);
    g_free(rule);
}

static void free_table(void *data)
{
    PmLogTable *table = data;
    pm_log_pattern_free(table->after);
    pm_log_pattern_free(table->until);
    g_ptr_array_unref(table->rows);
    for (PmLogField field = 0; field < PM_LOG_FIELD_COUNT; field++)
        g_free(table->formulas[field]);
    g_free(table->parent);
    g_free(table);
}

static void free_advice(void *data)
{
    PmLogAdvice *advice = data;
    pm_log_pattern_free(advice->timers);
    g_free(advice->on_imbalance);
    g_free(advice->on_scaling);
    g_free(advice);
}

static void free_variable(void *data)
{
    PmLogVariable *variable = data;
    g_free(variable->name);
    g_free(variable->formula);
    g_free(variable);
}

void pm_log_description_free(PmLogDescription *description)
{
    char *texts[] = {description->summary,  description->sample, description->hint,  description->measure,
                     description->finished, description->failed, description->ignore};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_ptr_array_unref(description->rules);
    g_ptr_array_unref(description->tables);
    g_ptr_array_unref(description->advice);
    g_ptr_array_unref(description->variables);
    g_array_unref(description->formula_order);
    g_clear_pointer(&description->parser, mupRelease);
    g_free(description);
}

int pm_log_variable_named(const PmLogDescription *description, const char *name)
{
    for (unsigned i = 0; i < description->variables->len; i++)
        if (g_str_equal(pm_log_variable(description, i)->name, name))
            return (int)i;
    return -1;
}

/* Sets `fault` for the first alternative that muparser refuses. */
static double evaluate_alone(PmLogDescription *description, const char *formula, char **fault)
{
    if (!description->parser) {
        description->parser = mupCreate(muBASETYPE_FLOAT);
        mupClearConst(description->parser);
        for (size_t i = 0; i < description->variables->len; i++) {
            mupDefineVar(description->parser, pm_log_variable(description, i)->name,
                         &description->operands[i]);
            mupErrorReset(description->parser); /* a key such as ns/day is no operand */
        }
    }
    g_auto(GStrv) alternatives = g_strsplit(formula, ";", -1);
    for (char **alternative = alternatives; *alternative; alternative++) {
        mupSetExpr(description->parser, *alternative);
        double value = mupEval(description->parser);
        if (!mupError(description->parser)) {
            if (isfinite(value) && !fault)
                return value;
        } else if (fault && !*fault) {
            *fault = g_strstrip(g_strdup(mupGetErrorToken(description->parser)));
        }
    }
    return NAN;
}

static double evaluate(PmLogDescription *description, const char *formula, const double *numbers,
                       char **fault)
{
    double value;
    /* muparser's C interface passes texts through one static buffer. */
#pragma omp critical(muparser)
    {
        memcpy(description->operands, numbers, description->variables->len * sizeof *numbers);
        value = evaluate_alone(description, formula, fault);
    }
    return value;
}

double pm_log_evaluate(PmLogDescription *description, const char *formula, const double *numbers)
{
    return evaluate(description, formula, numbers, NULL);
}

/* The position of a word in a list such as "a|b", in exactly this letter case. */
static bool choose(const char *word, const char *list, const char *what, int *index, GError **error)
{
    g_auto(GStrv) words = g_strsplit(list, "|", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (*index = 0; words[*index]; ++*index) {
        if (g_str_equal(word, words[*index]))
            return true;
        g_ptr_array_add(known, words[*index]);
    }
    g_autofree char *hint = pm_suggest(word, known);
    return pm_fail(error, "there is no %s '%.40s'; %s", what, word, hint);
}

static PmLogVariable *add_variable(PmLogDescription *description, const char *name, GError **error)
{
    int index = pm_log_variable_named(description, name);
    if (index >= 0)
        return pm_log_variable(description, (size_t)index);
    if (description->variables->len == PM_LOG_MOST_VARIABLES) {
        pm_fail(error, "a description can name %d values; write {} for a number that is not needed",
                PM_LOG_MOST_VARIABLES);
        return NULL;
    }
    PmLogVariable *variable = g_new0(PmLogVariable, 1);
    variable->name = g_strdup(name);
    g_ptr_array_add(description->variables, variable);
    return variable;
}

/* Its groups are variables. With `own_groups`, only those that start with _ are, and the others are from that
 * list. */
static bool read_pattern(const Parsing *parsing, const char *text, const char *own_groups,
                         PmLogPattern **pattern, GError **error)
{
    pm_log_pattern_free(*pattern);
    *pattern = pm_log_pattern_new(text);
    if (parsing->checks && !pm_log_pattern_check(*pattern, error))
        return false;
    for (size_t i = 0; i < (*pattern)->groups->len; i++) {
        const char *group = (*pattern)->groups->pdata[i];
        int index;
        if (own_groups && *group != '_' ? !choose(group, own_groups, "column", &index, error)
                                        : !add_variable(parsing->description, group, error))
            return false;
    }
    return true;
}

static bool add_rule(const Parsing *parsing, PmLogRuleKind kind, const char *key, const char *text,
                     GError **error)
{
    PmLogRule *rule = g_new(PmLogRule, 1);
    *rule = (PmLogRule){kind, g_strdup(key), NULL};
    g_ptr_array_add(parsing->description->rules, rule);
    if (!read_pattern(parsing, text, kind == PM_LOG_LAYOUT ? LAYOUT_GROUPS : NULL, &rule->pattern, error))
        return false;
    if ((kind == PM_LOG_VALUE || kind == PM_LOG_SUM) && !rule->pattern->groups->len)
        return pm_fail(error, "this pattern takes no value from its line; write {NAME} where the number is");
    PmLogVariable *count = kind == PM_LOG_COUNT ? add_variable(parsing->description, key, error) : NULL;
    if (count)
        count->is_count = true;
    return count || kind != PM_LOG_COUNT;
}

static bool read_text(const char *text, char **kept)
{
    g_free(*kept);
    *kept = g_strdup(text);
    return true;
}

static bool read_formula(const Parsing *parsing, const char *place, const char *text, char **kept)
{
    g_ptr_array_add(parsing->formulas, g_strdup(place));
    g_ptr_array_add(parsing->formulas, g_strdup(text));
    return read_text(text, kept);
}

static bool read_flag(const char *text, bool *flag, GError **error)
{
    *flag = g_str_equal(text, "true");
    return *flag || g_str_equal(text, "false") || pm_fail(error, "this must be true or false");
}

static bool read_format_key(const Parsing *parsing, const char *place, const char *key, const char *text,
                            GError **error)
{
    PmLogDescription *description = parsing->description;
    int index;
    if (!choose(key, FORMAT_KEYS, "key", &index, error))
        return false;
    if (index <= PM_LOG_BLOCK)
        return add_rule(parsing, (PmLogRuleKind)index, key, text, error);
    if (g_str_equal(key, "name")) {
        description->name = pm_intern(text);
        return !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")] ||
               pm_fail(error, "a format's name is one word of letters, digits, - and _");
    }
    if (g_str_equal(key, "library"))
        return read_flag(text, &description->is_library, error);
    char **texts[] = {&description->summary, &description->hint, &description->measure};
    char **formulas[] = {&description->finished, &description->failed, &description->ignore};
    index = pm_word_index(key, "summary|hint|measure");
    return index >= 0
               ? read_text(text, texts[index])
               : read_formula(parsing, place, text, formulas[pm_word_index(key, "finished|failed|ignore")]);
}

static bool read_table_key(const Parsing *parsing, const char *place, const char *key, const char *text,
                           GError **error)
{
    const GPtrArray *tables = parsing->description->tables;
    PmLogTable *table = tables->pdata[tables->len - 1];
    int index;
    if (!choose(key, TABLE_KEYS, "key", &index, error))
        return false;
    if (index < PM_LOG_FIELD_COUNT)
        return read_formula(parsing, place, text, &table->formulas[index]);
    if (g_str_equal(key, "row")) {
        PmLogPattern *row = NULL;
        bool ok = read_pattern(parsing, text, "name|indent|" PM_LOG_FIELDS, &row, error);
        g_ptr_array_add(table->rows, row);
        return ok;
    }
    if (g_str_equal(key, "parent"))
        return read_text(text, &table->parent);
    if (g_str_equal(key, "add") || g_str_equal(key, "indented"))
        return read_flag(text, *key == 'a' ? &table->adds_repeats : &table->is_indented, error);
    return read_pattern(parsing, text, NULL, *key == 'a' ? &table->after : &table->until, error);
}

static bool read_advice_key(const Parsing *parsing, const char *key, const char *text, GError **error)
{
    const GPtrArray *all = parsing->description->advice;
    PmLogAdvice *advice = all->pdata[all->len - 1];
    int index;
    if (!choose(key, "timers|imbalance|scaling", "key", &index, error))
        return false;
    return index == 0 ? read_pattern(parsing, text, NULL, &advice->timers, error)
                      : read_text(text, index == 1 ? &advice->on_imbalance : &advice->on_scaling);
}

static bool read_key(const Parsing *parsing, int kind, const char *place, const char *key, const char *text,
                     GError **error)
{
    static const PmLogRuleKind rules[] = {0,           PM_LOG_VALUE, PM_LOG_SUM, PM_LOG_COUNT, PM_LOG_LAYOUT,
                                          PM_LOG_GROUP};
    /* A suffix lets a key stand several times, as in row.old. */
    g_autofree char *stem = g_strndup(key, strcspn(key, "."));
    if (!*text)
        return pm_fail(error, "nothing follows the =");
    if (kind == pm_word_index("format", SECTIONS))
        return read_format_key(parsing, place, stem, text, error);
    if (kind == pm_word_index("table", SECTIONS))
        return read_table_key(parsing, place, stem, text, error);
    if (kind == pm_word_index("advice", SECTIONS))
        return read_advice_key(parsing, stem, text, error);
    if (kind != pm_word_index("run", SECTIONS))
        return add_rule(parsing, rules[kind], stem, text, error);
    PmLogVariable *variable = add_variable(parsing->description, key, error);
    int index = pm_log_variable_named(parsing->description, key);
    g_array_append_val(parsing->description->formula_order, index);
    return variable && read_formula(parsing, place, text, &variable->formula);
}

static bool blame(const Parsing *parsing, const char *place, GError **error)
{
    g_prefix_error(error, "%s:%u: ", parsing->path,
                   MAX(GPOINTER_TO_UINT(g_hash_table_lookup(parsing->lines, place)), 1));
    return false;
}

static bool names_timers(const PmLogTable *table)
{
    for (size_t i = 0; i < table->rows->len; i++)
        if (g_ptr_array_find_with_equal_func(((PmLogPattern *)table->rows->pdata[i])->groups, "name",
                                             g_str_equal, NULL))
            return true;
    return false;
}

static bool read_section(const Parsing *parsing, const char *section, GError **error)
{
    g_autofree char *word = g_strndup(section, strcspn(section, " "));
    int kind;
    if (!choose(word, SECTIONS, "section", &kind, error))
        return blame(parsing, section, error);
    PmLogTable *table = g_str_equal(word, "table") ? g_new0(PmLogTable, 1) : NULL;
    if (table) {
        table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)pm_log_pattern_free);
        g_ptr_array_add(parsing->description->tables, table);
    }
    PmLogAdvice *advice = g_str_equal(word, "advice") ? g_new0(PmLogAdvice, 1) : NULL;
    if (advice)
        g_ptr_array_add(parsing->description->advice, advice);
    g_auto(GStrv) keys = g_key_file_get_keys(parsing->file, section, NULL, NULL);
    for (char **key = keys; key && *key; key++) {
        g_autofree char *text = g_key_file_get_value(parsing->file, section, *key, NULL);
        g_autofree char *place = g_strconcat(section, "\n", *key, NULL);
        if (!read_key(parsing, kind, place, *key, g_strstrip(text), error))
            return blame(parsing, place, error);
    }
    if (table && !names_timers(table))
        pm_fail(error,
                "this table has no row that names a timer; add one such as row = ^(?<name>\\w+) {mean}$");
    else if (advice && !advice->timers)
        pm_fail(error, "this advice is for no timer; add a pattern such as timers = ^solve$");
    else
        return true;
    return blame(parsing, section, error);
}

/* GKeyFile tells no line numbers, and lets the later of two equal keys win in silence. */
static bool index_line(const Parsing *parsing, const char *line, unsigned number, char **section,
                       GError **error)
{
    g_autofree char *key = g_strstrip(g_strndup(line, strcspn(line, "="))), *place = NULL;
    if (!g_utf8_validate(line, -1, NULL))
        return pm_fail(error, "this is not UTF-8 text");
    if (*line == '[' && g_str_has_suffix(line, "]")) {
        g_free(*section);
        *section = g_strndup(line + 1, strlen(line) - 2);
        place = g_strdup(*section);
    } else if (!strchr(line, '=') || !*key || strpbrk(key, "[]")) {
        return pm_fail(error, "this is neither [SECTION] nor KEY = VALUE; start a comment with #");
    } else if (!*section) {
        return pm_fail(error, "this stands before the first section; begin the file with [format]");
    } else {
        place = g_strconcat(*section, "\n", key, NULL);
    }
    unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(parsing->lines, place));
    g_hash_table_insert(parsing->lines, g_steal_pointer(&place), GUINT_TO_POINTER(number));
    return !earlier || pm_fail(error, "line %u has '%.40s' already; tell them apart, as in %s", earlier, key,
                               *line == '[' ? "[table second]" : "row.second");
}

static bool load_text(const Parsing *parsing, const char *text, GError **error)
{
    g_autofree char *section = NULL;
    g_autoptr(GString) keys = g_string_new(NULL);
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        g_autofree char *line = g_strstrip(g_strndup(text, length));
        text += length + (text[length] != '\0');
        if (g_str_equal(line, "[sample]")) {
            parsing->description->sample = g_strdup(text);
            parsing->description->sample_line = number;
            break;
        }
        if (!*line || *line == '#')
            continue;
        if (!index_line(parsing, line, number, &section, error)) {
            g_prefix_error(error, "%s:%u: ", parsing->path, number);
            return false;
        }
        g_string_append_printf(keys, "%s\n", line);
    }
    g_autoptr(GError) fault = NULL;
    return g_key_file_load_from_data(parsing->file, keys->str, keys->len, G_KEY_FILE_NONE, &fault) ||
           pm_fail(error, "%s: %s", parsing->path, fault->message);
}

static bool check_formulas(const Parsing *parsing, GError **error)
{
    const double zeros[PM_LOG_MOST_VARIABLES] = {0};
    for (size_t i = 0; i < parsing->formulas->len; i += 2) {
        g_autofree char *token = NULL;
        evaluate(parsing->description, parsing->formulas->pdata[i + 1], zeros, &token);
        if (!token)
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (size_t v = 0; v < parsing->description->variables->len; v++)
            g_ptr_array_add(names, pm_log_variable(parsing->description, v)->name);
        g_autofree char *hint = pm_suggest(token, names);
        if ((g_ascii_isalpha(*token) || *token == '_') &&
            pm_log_variable_named(parsing->description, token) < 0)
            pm_fail(error, "this formula uses '%.40s', which no pattern gives; %s", token, hint);
        else
            pm_fail(error, "this is no formula; write one such as steps / time");
        return blame(parsing, parsing->formulas->pdata[i], error);
    }
    return true;
}

static bool check_whole(const Parsing *parsing, GError **error)
{
    const PmLogDescription *description = parsing->description;
    bool recognises = false, has_time = pm_log_variable(description, PM_LOG_TIME)->formula != NULL;
    for (size_t i = 0; i < description->rules->len; i++) {
        const PmLogRule *rule = description->rules->pdata[i];
        recognises |= rule->kind == PM_LOG_RECOGNISE;
        has_time |= g_ptr_array_find_with_equal_func(rule->pattern->groups, "time", g_str_equal, NULL);
    }
    const char *place = "format";
    if (!description->name || !recognises) {
        pm_fail(error, "[format] lacks the key %s",
                description->name ? "recognise; give it a pattern for an early line that only this program "
                                    "prints"
                                  : "name; give the format a name of one word");
    } else if (!has_time) {
        pm_fail(error, "nothing gives the run time; write {time} in a pattern under [values]");
    } else if (description->measure && pm_log_variable_named(description, description->measure) < 0) {
        pm_fail(error, "no pattern or formula gives '%.40s'", description->measure);
        place = "format\nmeasure";
    } else {
        return !parsing->checks || check_formulas(parsing, error);
    }
    return blame(parsing, place, error);
}

PmLogDescription *pm_log_description_parse(const char *text, const char *path, bool checks, GError **error)
{
    g_autoptr(PmLogDescription) description = g_new0(PmLogDescription, 1);
    description->rules = g_ptr_array_new_with_free_func(free_rule);
    description->tables = g_ptr_array_new_with_free_func(free_table);
    description->advice = g_ptr_array_new_with_free_func(free_advice);
    description->variables = g_ptr_array_new_with_free_func(free_variable);
    description->formula_order = g_array_new(false, false, sizeof(guint));
    g_auto(GStrv) common = g_strsplit(PM_LOG_COMMON_VARIABLES, "|", -1);
    for (char **name = common; *name; name++)
        add_variable(description, *name, NULL);

    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) formulas = g_ptr_array_new_with_free_func(g_free);
    Parsing parsing = {description, file, lines, formulas, path, checks};
    if (!load_text(&parsing, text, error))
        return NULL;
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++)
        if (!read_section(&parsing, *section, error))
            return NULL;
    return check_whole(&parsing, error) ? g_steal_pointer(&description) : NULL;
}
