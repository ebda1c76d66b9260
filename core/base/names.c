#include "core/base/names.h"

#include <string.h>

#include "core/base/text.h"

/* The next "=>" that is not the end of C++'s operator<=>. */
static const char *find_arrow(const char *text)
{
    const char *arrow = strstr(text, "=>");
    while (arrow && arrow > text && arrow[-1] == '<')
        arrow = strstr(arrow + 2, "=>");
    return arrow;
}

const char *pm_name_leaf(const char *name)
{
    /* From the end, since a path may be long. */
    for (const char *at = name + strlen(name); (at = memrchr(name, '>', (size_t)(at - name)));)
        if (at > name && at[-1] == '=' && (at - 1 == name || at[-2] != '<'))
            return at + 1 + strspn(at + 1, " ");
    return name;
}

char *pm_name_root(const char *name)
{
    const char *arrow = find_arrow(name);
    return g_strchomp(arrow ? g_strndup(name, (size_t)(arrow - name)) : g_strdup(name));
}

GPtrArray *pm_name_frames(const char *name)
{
    GPtrArray *frames = g_ptr_array_new();
    for (const char *leaf = pm_name_leaf(name); name != leaf;) {
        g_autofree char *frame = pm_name_root(name);
        g_ptr_array_add(frames, (void *)pm_intern(frame));
        name = strstr(name + strlen(frame), "=>") + 2;
        name += strspn(name, " ");
    }
    g_ptr_array_add(frames, (void *)pm_intern(name));
    return frames;
}

char *pm_name_of_frames(const char *const *frames, size_t count)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append(g_string_append(name, i ? PM_ARROW : ""), frames[i]);
    return g_string_free(name, false);
}

static const char *find_location(const char *name)
{
    const char *location = strstr(name, "[{");
    return location ? location : strstr(name, "[OpenMP location");
}

static bool starts_with(const char *at, const char *end, const char *word)
{
    return *at == *word && (size_t)(end - at) >= strlen(word) && memcmp(at, word, strlen(word)) == 0;
}

/* Where the arguments of an operator start, given the text after the word "operator". */
static const char *skip_operator(const char *symbol, const char *end)
{
    symbol += starts_with(symbol, end, "()") ? 2 : 0;
    const char *arguments = memchr(symbol, '(', (size_t)(end - symbol));
    return arguments ? arguments : end;
}

/* PyTorch has "enumerate(DataLoader)#next" and "train.py(12): step". */
static bool names_on_after(const char *bracket)
{
    const char *close = bracket + 1 + strcspn(bracket + 1, "()");
    return *close == ')' && (close[1] == '#' || (close[1] == ':' && close[2] == ' '));
}

/* Moves `end` to the arguments of a declaration and returns where its name starts. Text with no bracket
 * directly after a word is no declaration, and stays whole. */
static const char *strip_declaration(const char *text, const char **end)
{
    static const char anonymous[] = "(anonymous namespace)", keyword[] = "operator";
    const char *start = text;
    int depth = 0;
    for (const char *at = text; at < *end; at++) {
        if (starts_with(at, *end, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (depth == 0 && (at == start || at[-1] == ':') && starts_with(at, *end, keyword) &&
                   !g_ascii_isalnum(at[strlen(keyword)]) && at[strlen(keyword)] != '_') {
            *end = skip_operator(at + strlen(keyword), *end);
            return start;
        } else if (*at == '<') {
            depth++;
        } else if (*at == '>' && depth > 0) {
            depth--;
        } else if (depth == 0 && (*at == ' ' || *at == '*' || *at == '&')) {
            start = at + 1;
        } else if (depth == 0 && *at == '(' && at > start) {
            if (names_on_after(at))
                return text;
            *end = at;
            return start;
        }
    }
    return text;
}

PmRoutineSpan pm_name_routine_span(const char *name)
{
    const char *leaf = pm_name_leaf(name);
    if (g_str_has_prefix(leaf, "[SAMPLE] "))
        leaf += strlen("[SAMPLE] ");
    const char *location = find_location(leaf);
    const char *end = location && location > leaf ? location : leaf + strlen(leaf);
    while (end > leaf && g_ascii_isspace(end[-1]))
        end--;

    const char *after_word = leaf + strcspn(leaf, " (");
    bool has_label = after_word > leaf && after_word < end && *after_word == ' ' && after_word[-1] == ':';
    size_t label = has_label ? (size_t)(after_word + 1 - leaf) : 0;
    const char *start = strip_declaration(leaf + label, &end);
    return (PmRoutineSpan){leaf, start, label, (size_t)(end - start)};
}

char *pm_name_routine(const char *name)
{
    PmRoutineSpan span = pm_name_routine_span(name);
    return g_strdup_printf("%.*s%.*s", (int)span.label_length, span.label, (int)span.length, span.name);
}

int pm_name_device(const char *location)
{
    const char *digits = strchr(location, '[');
    size_t length = digits ? strspn(++digits, "0123456789") : 0;
    return length && digits[length] == ':' ? (int)MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXINT) : -1;
}

static void drop_template_arguments(char *name)
{
    char *out = name;
    const char *last_close = strrchr(name, '>');
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '>' && depth > 0)
            depth--;
        if (depth == 0)
            *out++ = *at;
        if (*at == '<' && last_close && at < last_close)
            depth++;
    }
    *out = '\0';
}

static char *shorten_routine(const char *name, size_t width)
{
    g_autofree char *routine = pm_name_routine(name);
    g_autofree char *printable = pm_printable(routine);
    if (pm_text_width(printable) > width)
        drop_template_arguments(printable);
    const char *start = printable;
    for (const char *scope; pm_text_width(start) > width && (scope = strstr(start, "::"));)
        start = scope + 2;
    return pm_elide(start, width);
}

static char *shorten(const char *name, size_t width)
{
    const char *leaf = pm_name_leaf(name);
    if (leaf == name)
        return shorten_routine(name, width);
    g_autofree char *callers = g_strndup(name, (size_t)(leaf - name));
    *g_strrstr(callers, "=>") = '\0';
    g_autofree char *callee = shorten_routine(leaf, width * 2 / 3);
    g_autofree char *caller =
        shorten_routine(g_strchomp(callers), MAX(width - pm_text_width(callee), 12) - 4);
    return g_strconcat(caller, " => ", callee, NULL);
}

/* The first line number in a name's location, or 0. */
static unsigned long line_of(const char *name)
{
    const char *location = find_location(pm_name_leaf(name));
    const char *lines = location ? strpbrk(location + 2, "{<") : NULL;
    return lines ? g_ascii_strtoull(lines + 1, NULL, 10) : 0;
}

static size_t count_use(GHashTable *uses, const char *text)
{
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, text)) + 1;
    g_hash_table_insert(uses, g_strdup(text), GSIZE_TO_POINTER(count));
    return count;
}

/* The distinct identifiers in the template arguments of a name's last routine, each after `brief` and a line
 * break. */
static GPtrArray *argument_words(const char *name, const char *brief)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    PmRoutineSpan span = pm_name_routine_span(name);
    const char *end = span.name + span.length;
    for (const char *at = memchr(span.name, '<', span.length); at && at < end; at++) {
        const char *start = at;
        while (at < end && (g_ascii_isalnum(*at) || *at == '_'))
            at++;
        if (at == start)
            continue;
        char *word = g_strdup_printf("%s\n%.*s", brief, (int)(at - start), start);
        if (g_hash_table_contains(seen, word)) {
            g_free(word);
            continue;
        }
        g_hash_table_add(seen, word);
        g_ptr_array_add(words, word);
    }
    return words;
}

/* Instances of one template, as GPU kernels often are, show the longest of the words that fewest of them
 * have. NULL if the name has no such word. */
static char *with_telling_argument(const char *name, const char *brief, size_t width, GHashTable *uses)
{
    g_autoptr(GPtrArray) words = g_str_has_suffix(brief, "<>") ? argument_words(name, brief) : NULL;
    size_t sharers = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, brief)), fewest = sharers;
    const char *best = NULL;
    for (size_t i = 0; words && i < words->len; i++) {
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, words->pdata[i]));
        if (count < fewest || (best && count == fewest && strlen(words->pdata[i]) > strlen(best))) {
            best = words->pdata[i];
            fewest = count;
        }
    }
    if (!best)
        return NULL;
    g_autofree char *word = pm_elide(best + strlen(brief) + 1, MAX(width / 2, 8));
    g_autofree char *bare = g_strndup(brief, strlen(brief) - 2);
    g_autofree char *routine = shorten(bare, MAX(width, strlen(word) + 10) - strlen(word) - 2);
    return g_strdup_printf("%s<%s>", routine, word);
}

/* A form that is not yet `taken`: with its line or a template argument if that helps, and else numbered. */
static char *make_distinct(const char *name, const char *brief, size_t width, GHashTable *uses,
                           GHashTable *taken)
{
    bool shared = GPOINTER_TO_SIZE(g_hash_table_lookup(uses, brief)) > 1;
    unsigned long line = shared ? line_of(name) : 0;
    g_autofree char *stem = line     ? g_strdup_printf("%s:%lu", brief, line)
                            : shared ? with_telling_argument(name, brief, width, uses)
                                     : NULL;
    stem = stem ? stem : g_strdup(brief);
    size_t use = count_use(taken, stem);
    if (use == 1)
        return g_steal_pointer(&stem);
    for (;; use = count_use(taken, stem)) {
        g_autofree char *numbered = g_strdup_printf("%s #%zu", stem, use);
        if (count_use(taken, numbered) == 1)
            return g_steal_pointer(&numbered);
    }
}

GStrv pm_names_shorten(const char *const *names, size_t count, size_t width)
{
    g_autoptr(GHashTable) brief_of = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        if (g_hash_table_contains(brief_of, names[i]))
            continue;
        char *brief = shorten(names[i], width);
        g_hash_table_insert(brief_of, (void *)names[i], brief);
        count_use(uses, brief);
        g_autoptr(GPtrArray) words = g_str_has_suffix(brief, "<>") ? argument_words(names[i], brief) : NULL;
        for (size_t w = 0; words && w < words->len; w++)
            count_use(uses, words->pdata[w]);
    }

    g_autoptr(GHashTable) result_of = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GStrv result = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *earlier = g_hash_table_lookup(result_of, names[i]);
        const char *brief = g_hash_table_lookup(brief_of, names[i]);
        result[i] = earlier ? g_strdup(earlier) : make_distinct(names[i], brief, width, uses, taken);
        g_hash_table_insert(result_of, (void *)names[i], result[i]);
    }
    return result;
}
