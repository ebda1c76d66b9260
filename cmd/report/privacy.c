#include "cmd/report/privacy.h"

#include <string.h>

#include "core/base/names.h"
#include "core/base/phrases.h"
#include "core/base/secrets.h"
#include "core/base/text.h"

enum {
    SHORTEST_NAME = 3, /* a shorter one is a name only in a path, or as a whole value */
    LONGEST_NAME = 64,
    LONGEST_HOME = 1024,
};

/* Matches a key's lower-case words, with a blank between them. */
#define USER_KEY \
    "(^| )(user( ?name| id)?|log(in|name)( name)?|owner|author|submitter|(built|run|compiled|created|" \
    "submitted) by|e ?mail)( recorded)?$"

/* Accounts and folders that are nobody's, and are common words too. */
#define NOBODY "root|user|users|admin|test|guest|nobody|unknown|none|default|shared|data|code|app|apps|runner"

/* /home/ann, /gpfs/home2/ann, /global/homes/a/ann, /Users/ann, /u/ann, /g/g12/ann and C:\Users\ann. */
#define HOME_PATH \
    "(?:(?<![\\w.~/-])|(?<=-[A-Z])|(?<=://))(?:(?:/[\\w.-]++){0,3}?/(?:(?:net|ccs)?home\\w{0,2}|[Uu]sers)" \
    "(?:/users)?|(?:/global)?/u\\d?|/g/g\\d++|[A-Z]:\\\\Users)(?:/[a-z](?=/))?[/\\\\]" \
    "([\\w\\x80-\\xff]++(?:[.@-][\\w\\x80-\\xff]++)*+)"

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

struct PmPrivacy {
    bool hides;
    GRegex *user_key, *home_path;
    const char *own_name, *own_home; /* either may be NULL */
    GPtrArray *names;                /* interned; a user's number is the place here, from 1 */
    GHashTable *seen;                /* the interned texts that were learnt from */
    GHashTable *routine_words;       /* interned; a user who is called like a routine does not rename it */
};

PmPrivacy *pm_privacy_new(void)
{
    g_autofree char *home = g_strdup(g_get_home_dir());
    for (size_t length = strlen(home); length && home[length - 1] == '/';)
        home[--length] = '\0';
    /* The name stands for $USER in commands, so that variable says what it is. */
    const char *name = g_getenv("USER");
    PmPrivacy *privacy = g_new(PmPrivacy, 1);
    *privacy = (PmPrivacy){.hides = !pm_secrets_are_shown(),
                           .user_key = g_regex_new(USER_KEY, G_REGEX_RAW, 0, NULL),
                           .home_path = g_regex_new(HOME_PATH, G_REGEX_RAW, 0, NULL),
                           .own_name = pm_intern(name),
                           .own_home = *home == '/' ? pm_intern(home) : NULL,
                           .names = g_ptr_array_new(),
                           .seen = g_hash_table_new(NULL, NULL),
                           .routine_words = g_hash_table_new(g_str_hash, g_str_equal)};
    return privacy;
}

void pm_privacy_free(PmPrivacy *privacy)
{
    g_regex_unref(privacy->user_key);
    g_regex_unref(privacy->home_path);
    g_ptr_array_unref(privacy->names);
    g_hash_table_unref(privacy->seen);
    g_hash_table_unref(privacy->routine_words);
    g_free(privacy);
}

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find(names, pm_intern(name), NULL))
        g_ptr_array_add(names, (void *)pm_intern(name));
}

static void find_homes(const PmPrivacy *privacy, const char *text, GPtrArray *names)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(privacy->home_path, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        add_name(names, name);
    }
}

/* A timing table's column `user` is a time. */
static bool names_user(const PmPrivacy *privacy, PmPair pair)
{
    g_auto(GStrv) words = pm_split_words(pair.key);
    g_autofree char *spaced = g_strjoinv(" ", words);
    return g_regex_match(privacy->user_key, spaced, 0, NULL) && strlen(pair.value) <= LONGEST_NAME &&
           *pair.value &&
           (!g_ascii_isdigit(*pair.value) || pair.value[strspn(pair.value, G_CSET_DIGITS ".,:+-ehms% ")]);
}

static void learn_routine(PmPrivacy *privacy, const char *event)
{
    g_autofree char *routine = pm_name_routine(event);
    if (strchr(routine, '/'))
        return;
    g_auto(GStrv) words = g_strsplit(g_strcanon(routine, WORD, ' '), " ", -1);
    for (char **word = words; *word; word++)
        g_hash_table_add(privacy->routine_words, (void *)pm_intern(*word));
}

void pm_privacy_learn(PmPrivacy *privacy, const PmTrial *trial)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (privacy->own_name)
        add_name(found, privacy->own_name);
    add_name(found, g_get_user_name());
    find_homes(privacy, trial->origin, found);
    for (size_t i = 0; i < trial->metadata->len; i++) {
        PmPair pair = pm_metadata_at(trial->metadata, i);
        if (names_user(privacy, pair))
            add_name(found, pair.value);
        else if (g_hash_table_add(privacy->seen, (void *)pair.value))
            find_homes(privacy, pair.value, found);
    }
    for (size_t e = 0; e < pm_events_count(trial->events); e++) {
        const char *leaf = pm_intern(pm_name_leaf(pm_events_at(trial->events, e)->name));
        if (!g_hash_table_add(privacy->seen, (void *)leaf))
            continue;
        find_homes(privacy, leaf, found);
        learn_routine(privacy, leaf);
    }
    /* The order of the events depends on the workers. */
    g_ptr_array_sort(found, pm_compare_natural_items);
    for (size_t i = 0; i < found->len; i++)
        if (pm_word_index(found->pdata[i], NOBODY) < 0)
            add_name(privacy->names, found->pdata[i]);
}

static const char *alias_of(PmPrivacy *privacy, const char *name)
{
    name = pm_intern(name);
    if (name == privacy->own_name)
        return "$USER";
    unsigned number = 1;
    for (size_t i = 0; i < privacy->names->len && privacy->names->pdata[i] != name; i++)
        number += privacy->names->pdata[i] != privacy->own_name;
    add_name(privacy->names, name);
    return pm_phrase("user%u", number);
}

/* What is shown in place of the next `length` bytes; nothing is hidden if that is 0. */
typedef struct {
    size_t length;
    const char *shown;
} Replacement;

static bool continues_name(const char *at)
{
    return *at && (strchr(WORD "-", *at) || (*at == '.' && g_ascii_isalnum(at[1])));
}

static Replacement home_at(PmPrivacy *privacy, const char *text, const char *at)
{
    bool after_option = at >= text + 2 && at[-2] == '-' && g_ascii_isupper(at[-1]);
    if (privacy->own_home && g_str_has_prefix(at, privacy->own_home) &&
        !continues_name(at + strlen(privacy->own_home)) &&
        (at == text || after_option || !strchr(WORD ".-", at[-1])))
        return (Replacement){strlen(privacy->own_home), "~"};
    g_autoptr(GMatchInfo) match = NULL;
    int before = (int)MIN(at - text, 3); /* as far as the pattern looks behind */
    if ((*at != '/' && at[1] != ':') ||
        !g_regex_match_full(privacy->home_path, at - before, before + (gssize)strnlen(at, LONGEST_HOME),
                            before, G_REGEX_MATCH_ANCHORED, &match, NULL))
        return (Replacement){0};
    g_autofree char *path = g_match_info_fetch(match, 0), *name = g_match_info_fetch(match, 1);
    if (pm_intern(name) == privacy->own_name) /* with $USER in it, the path still works */
        return (Replacement){strlen(path), pm_phrase("%.*s$USER", (int)(strlen(path) - strlen(name)), path)};
    return (Replacement){strlen(path),
                         pm_phrase("~%s", pm_word_index(name, NOBODY) < 0 ? alias_of(privacy, name) : name)};
}

/* The names of a user's folders can tell what is not yet published. */
static Replacement whole_path(const char *at, Replacement home)
{
    size_t rest = strcspn(at + home.length, " \t\n,;:'\")]}");
    return (Replacement){home.length + rest,
                         pm_phrase("%s%s", *home.shown == '~' ? home.shown : "~", rest ? "/..." : "")};
}

static bool is_in_routine(const PmPrivacy *privacy, const char *text, const char *at)
{
    while (at > text && strchr(WORD, at[-1]))
        at--;
    g_autofree char *word = g_strndup(at, strspn(at, WORD));
    return g_hash_table_contains(privacy->routine_words, word);
}

/* Of names that start alike, as ann and ann.lee do, the longest counts. */
static Replacement name_at(PmPrivacy *privacy, const char *text, const char *at, bool is_event)
{
    Replacement longest = {0};
    for (size_t i = 0; (at == text || !g_ascii_isalnum(at[-1])) && i < privacy->names->len; i++) {
        const char *name = privacy->names->pdata[i];
        size_t length = strlen(name);
        if (length <= longest.length || !g_str_has_prefix(at, name) || g_ascii_isalnum(at[length]))
            continue;
        bool is_in_path = (at > text && at[-1] == '/') || at[length] == '/' || at[length] == '@';
        bool is_whole_value = !is_event && at == text && !at[length];
        if (is_in_path || is_whole_value || (length >= SHORTEST_NAME && !is_in_routine(privacy, text, at)))
            longest = (Replacement){length, alias_of(privacy, name)};
    }
    return longest;
}

/* A shell expands ~ only at the start of a word, and nothing between single quotes. */
static void append_for_shell(GString *line, const char *shown, bool is_quoted)
{
    bool starts_word = !is_quoted && line->len && line->str[line->len - 1] == ' ';
    const char *quote = is_quoted ? "'" : "";
    if ((strcmp(shown, "~") == 0 && !starts_word) || strchr(shown, '$'))
        g_string_append_printf(line, "%s\"%s\"%s", quote, *shown == '~' ? "$HOME" : shown, quote);
    else
        g_string_append(line, shown);
}

typedef enum {
    TEXT,
    EVENT,
    COMMAND,
    METADATA, /* nothing needs its paths, so those in a home go whole */
} Kind;

static const char *hide(PmPrivacy *privacy, const char *text, Kind kind)
{
    if (!privacy->hides || !text)
        return pm_intern(text);
    g_autoptr(GString) hidden = g_string_new(NULL);
    bool is_quoted = false;
    for (const char *at = text; *at;) {
        Replacement found = home_at(privacy, text, at);
        if (found.length && kind == METADATA)
            found = whole_path(at, found);
        if (!found.length)
            found = name_at(privacy, text, at, kind == EVENT);
        if (!found.length) {
            is_quoted ^= *at == '\'' && (is_quoted || at == text || at[-1] != '\\');
            g_string_append_c(hidden, *at++);
        } else if (kind == COMMAND) {
            append_for_shell(hidden, found.shown, is_quoted);
        } else {
            g_string_append(hidden, found.shown);
        }
        at += found.length;
    }
    return pm_intern(hidden->str);
}

const char *pm_private_text(PmPrivacy *privacy, const char *text)
{
    return hide(privacy, text, TEXT);
}

const char *pm_private_command(PmPrivacy *privacy, const char *command)
{
    return hide(privacy, pm_shown_message(command), COMMAND);
}

static Kind kind_of(const PmTable *table, const PmColumn *column)
{
    if (strcmp(table->name, "findings") == 0 && strcmp(column->name, "command") == 0)
        return COMMAND;
    if (pm_word_index(table->name, "metadata|keys") >= 0 && pm_word_index(column->name, "value|values") >= 0)
        return METADATA;
    return column->type == PM_EVENT ? EVENT : TEXT;
}

static void hide_column(PmPrivacy *privacy, PmTable *table, size_t index)
{
    PmColumn *column = &g_array_index(table->columns, PmColumn, index);
    if (column->named_after_event || column->named_by_user)
        column->name = hide(privacy, column->name, EVENT);
    column->unit = hide(privacy, column->unit, TEXT);
    Kind kind = kind_of(table, column);
    /* Equal texts of a table have one address, and long tables repeat them. */
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; column->type != PM_NUMBER && row < pm_table_height(table); row++) {
        const char **cell = &table->cells[row * pm_table_width(table) + index].text;
        const char *hidden = g_hash_table_lookup(done, *cell);
        if (!hidden && *cell) {
            hidden = kind == COMMAND ? pm_private_command(privacy, *cell) : hide(privacy, *cell, kind);
            g_hash_table_insert(done, (void *)*cell, (void *)hidden);
        }
        *cell = hidden;
    }
}

void pm_make_table_private(PmPrivacy *privacy, PmTable *table)
{
    for (; table; table = table->plot_data) {
        for (size_t i = 0; i < pm_table_width(table); i++)
            hide_column(privacy, table, i);
        table->value_label = hide(privacy, table->value_label, EVENT);
        table->count_label = hide(privacy, table->count_label, EVENT);
        table->series_label = hide(privacy, table->series_label, EVENT);
    }
}
