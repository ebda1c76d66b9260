#include "core/base/secrets.h"

#include <stdint.h>
#include <string.h>

#include "core/base/text.h"

/* How surely a name says that its value is a secret. */
typedef enum {
    HARMLESS,
    POSSIBLE, /* if the value looks generated, or the name is in a URL's query */
    LIKELY,   /* unless the value is a small number, a fraction or a path */
    CERTAIN,
} Suspicion;

enum {
    SHORTEST_KEY = 8,
    SHORTEST_TOKEN = 20,
};

/* Each sees a name's lower-case words with a blank between them, and the first that matches decides. */
static const struct {
    const char *pattern;
    Suspicion suspicion;
} NAME_RULES[] = {
    /* These tell something about a secret, count them, or are switches. */
    {" (file|path|dir|size|length|len|bits|bytes|count|type|name|method|mode|time|rate|stdin|sock|order|"
     "dist|distribution|range|policy|format|sharing)$|^(no|use|ask|show) \\w+$|"
     "^(num|n|max|min|total) \\w+$|s (per \\w+|s|sec)$|askpass",
     HARMLESS},
    {"(pass ?(words?|wort|wd|phrase|code)|secrets?)\\d*\\b|\\b(authorization|cookies?)$", CERTAIN},
    {"(api|access|auth|priv|private|secret|master|licen[cs]e|bearer|refresh|session|encryption|signing) ?"
     "(key|token)\\d*\\b|\\b(db|user|admin|root|login|ssh|smtp|s?ftp|proxy) ?(pass|pwd|pw)\\b",
     CERTAIN},
    /* The tokens of language models, the keys of tables and the passes of algorithms. */
    {"\\b(per|max|min|num|n|first|next|last|bos|eos|pad|unk|stop|sort|primary|foreign|partition|group|cache|"
     "hash|shard|join|public|render|compiler|llvm|opt|forward|backward|single|multi|two|low|high|band|filter|"
     "f?(en|dis)able) (token|key|pass)$|^old pwd$",
     HARMLESS},
    {"(token|credentials?|api ?(keys|tokens)|\\b(pass|pwd|pw|jwt|creds?|bearer))( ?\\d+)?$", LIKELY},
    {"\\b(tokens?|(app)?key|auth)\\d*\\b|\\b(pat|sig|signature|session ?id)$", POSSIBLE},
};

#define NO_SECRETS \
    "|" PM_MASK "|yes|no|on|off|true|false|none|null|auto|default|pass|fail|forward|backward|warmup|warm|" \
    "cold|first|second|last"

/* What no generator of keys would write: user_id, Zipfian, resnet50. */
static const char PLAIN_WORDS[] = "^[A-Z]?[a-z]{1,14}([_-][a-z]{1,14})*[_-]?\\d{0,4}$";

/* These tell a secret whatever its name is. Each match is the secret alone. */
static const char SHAPES[] =
    /* A URL's password, and a token in place of its user. */
    "://[^\\s/:@]*+:(?!\\d+[/?])\\K[^\\s@]*+(@[^\\s@/,]*+(?=@))*+(?=@)|"
    "://\\K[\\w-]{20,}+(?=[:@][^\\s/]*+(?<=@)|@)|https?://(?![a-z.]++\\d*+@)\\K[\\w-]{6,}+(?=@)|"
    "://(hooks\\.slack\\.com/services|discord\\.com/api/webhooks)/\\K[\\w/-]++|"
    /* USER:PASSWORD as an option's value, and the programs that take a password behind one letter. */
    "(\\bcurl( \\S++){0,20}? -u ?|--((proxy-)?user|auth)[ =])['\"]?[\\w.@-]++:(?!\\d++(?!\\S))\\K[^\\s'\"]++|"
    "\\b(sshpass -p ?|mysql\\w*+( \\S++){0,8}? -p|login( \\S++){0,8}? -p |redis-\\w++( \\S++){0,8}? -a "
    ")\\K\\S++|"
    "(?i:<(password|secret|token)>)\\K[^<]++(?=</)|"
    "\\bBearer \\K[\\w.~+/=-]{8,}+|"
    "-----BEGIN [A-Z ]*PRIVATE KEY-----\\K(?s:.++)|"
    /* The tokens of GitHub, GitLab, Slack, Hugging Face, npm, PyPI, Stripe, OpenAI, AWS, Google, and JWT. */
    "(?<![A-Za-z0-9])((gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|pypi-AgE|[sr]k_(live|test)_)[\\w-]{16,}+|"
    "(hf|npm)_[A-Za-z0-9]{30,}+|sk-([\\w-]{0,12}-)?\\w{20}[\\w-]*+|A[KS]IA[A-Z0-9]{16}\\b|AIza[\\w-]{30,}+|"
    "eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+)";

/* That search is slow. Each shape has one of these, or else a word of SHORTEST_TOKEN bytes. */
static const char *const SHAPE_MARKS[] = {":", " -p", " -a ", "</", "Bearer ", "-----"};

/* A name and what joins it to its value: NAME=, "NAME": or NAME: , and after an option a blank or a comma. */
static const char ASSIGNMENT[] = "(?<![\\w.-])(?|([\\w.-]{2,100}+)['\"]?( *[!=]?=>? *|: *)|"
                                 "(-[\\w.-]{2,100}+)(['\"]?, *|\\s+)(?!['\"]?-))";

static bool are_shown;
static GRegex *name_rules[G_N_ELEMENTS(NAME_RULES)], *plain_words, *shapes, *assignment;

/* The threads of a run repeat a few keys and values, so each is judged once. */
static GMutex lock;
static GHashTable *suspicion_of_name, *masked_of_value;

void pm_secrets_set_shown(bool shown)
{
    are_shown = shown;
}

bool pm_secrets_are_shown(void)
{
    return are_shown;
}

static void *compile(G_GNUC_UNUSED void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(NAME_RULES); i++)
        name_rules[i] = g_regex_new(NAME_RULES[i].pattern, G_REGEX_RAW, 0, NULL);
    plain_words = g_regex_new(PLAIN_WORDS, G_REGEX_RAW, 0, NULL);
    shapes = g_regex_new(SHAPES, G_REGEX_RAW, 0, NULL);
    assignment = g_regex_new(ASSIGNMENT, G_REGEX_RAW, 0, NULL);
    suspicion_of_name = g_hash_table_new(NULL, NULL);
    masked_of_value = g_hash_table_new(NULL, NULL);
    return NULL;
}

static void prepare(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, compile, NULL);
}

/* A remark in brackets, such as a unit or "(recorded)", is no part of the name. */
static Suspicion judge_name(const char *name)
{
    const char *remark = strstr(name, " (");
    g_autofree char *bare = remark ? g_strndup(name, (size_t)(remark - name)) : g_strdup(name);
    g_auto(GStrv) words = pm_split_words(bare);
    g_autofree char *spaced = g_strjoinv(" ", words);
    for (size_t i = 0; i < G_N_ELEMENTS(NAME_RULES); i++) {
        if (!g_regex_match(name_rules[i], spaced, 0, NULL))
            continue;
        /* In capitals it is a variable of the environment, as WANDB_KEY is. */
        bool is_variable = NAME_RULES[i].suspicion == POSSIBLE && g_str_has_suffix(bare, "_KEY");
        return is_variable ? LIKELY : NAME_RULES[i].suspicion;
    }
    return HARMLESS;
}

/* `name` is interned, and the caller holds the lock. */
static Suspicion suspicion_of(const char *name)
{
    void *known;
    if (!g_hash_table_lookup_extended(suspicion_of_name, name, NULL, &known))
        g_hash_table_insert(suspicion_of_name, (void *)name, known = GINT_TO_POINTER(judge_name(name)));
    return GPOINTER_TO_INT(known);
}

/* Base64 can start with a slash too. */
static bool is_path(const char *value)
{
    return (*value == '/' || g_str_has_prefix(value, "~/") || g_str_has_prefix(value, "./") ||
            g_str_has_prefix(value + 1, ":\\")) &&
           !strpbrk(value, "+=");
}

static bool looks_generated(const char *value)
{
    size_t length = strspn(value, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/=_-%");
    return length >= SHORTEST_KEY && !value[length] && !g_regex_match(plain_words, value, 0, NULL);
}

static bool is_secret(const char *value, Suspicion suspicion)
{
    if (suspicion == HARMLESS || !*value || pm_word_index(value, NO_SECRETS) >= 0)
        return false;
    if (suspicion == CERTAIN)
        return true;
    double number;
    if (pm_text_to_number(value, &number))
        return strlen(value) > (suspicion == LIKELY ? 5 : 15) && !strchr(value, '.');
    return !is_path(value) && (suspicion == LIKELY || looks_generated(value));
}

/* In a list of settings, the next one starts after a mark. A password may hold such marks too. */
static bool starts_next_setting(const char *at)
{
    if (!strchr(",;&", *at))
        return false;
    size_t name = strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");
    return g_str_has_prefix(at + 1, "--") || (name && at[1 + name] == '=');
}

/* `opener` is the character before the value's name, and `joint` what stands between the two. */
static size_t length_of_value(const char *value, char opener, const char *joint)
{
    char quote = (char)(strchr("'\"", value[-1]) ? value[-1] : 0);
    if (!quote && strchr("'\"", opener) && !strchr("'\"", joint[-1]))
        quote = opener; /* as in -H "Authorization: Basic abc" */
    size_t length = 0;
    if (quote) {
        while (value[length] && value[length] != quote)
            length += value[length] == '\\' && value[length + 1] ? 2 : 1;
        return length;
    }
    const char *ends = *joint == ',' ? " \t\n," : " \t\n";
    while (value[length] && !strchr(ends, value[length]) && !starts_next_setting(value + length))
        length += value[length] == '\\' && value[length + 1] ? 2 : 1;
    while (length && strchr("'\"]},;", value[length - 1]))
        length--;
    return length;
}

/* The word before the credentials of an HTTP header stays. */
static size_t length_of_scheme(const char *value)
{
    g_autofree char *word = g_strndup(value, MIN(strcspn(value, " "), sizeof "bearer"));
    return pm_word_index(word, "basic|bearer|token") >= 0 && value[strlen(word)] == ' ' ? strlen(word) + 1
                                                                                        : 0;
}

static char *mask_assignments(const char *text, bool is_message)
{
    GString *masked = g_string_new(NULL);
    const char *copied = text;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(assignment, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int name_start, joint_start, joint_end;
        g_match_info_fetch_pos(match, 1, &name_start, NULL);
        g_match_info_fetch_pos(match, 2, &joint_start, &joint_end);
        const char *joint = text + joint_start, *value = text + joint_end;
        char opener = (char)(name_start ? text[name_start - 1] : ' ');
        /* After a slash or before a second colon, the name is that of a file or a scope. */
        if (value < copied || (*joint == ':' && (is_message || opener == '/' || strchr(":/", *value))))
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        Suspicion suspicion = suspicion_of(pm_intern(name));
        if (suspicion == HARMLESS)
            continue;
        value += *value == '"' || *value == '\'';
        size_t length = length_of_value(value, opener, joint), scheme = length_of_scheme(value);
        if (scheme)
            length = length > scheme ? length - scheme : length_of_value(value + scheme, ' ', joint);
        g_autofree char *found = g_strndup(value + scheme, length);
        if (!is_secret(found, strchr("?&", opener) ? MAX(suspicion, LIKELY) : suspicion))
            continue;
        g_string_append(g_string_append_len(masked, copied, value + scheme - copied), PM_MASK);
        copied = value + scheme + length;
    }
    return g_string_free(g_string_append(masked, copied), false);
}

static bool may_have_shape(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPE_MARKS); i++)
        if (strstr(text, SHAPE_MARKS[i]))
            return true;
    for (const char *at = text; *at; at++) {
        size_t word = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");
        if (word >= SHORTEST_TOKEN)
            return true;
        at += word - (word > 0);
    }
    return false;
}

static char *mask_text(const char *text, bool is_message)
{
    g_autofree char *masked = mask_assignments(text, is_message);
    if (!may_have_shape(masked))
        return g_steal_pointer(&masked);
    char *result = g_regex_replace_literal(shapes, masked, -1, 0, PM_MASK, 0, NULL);
    return result ? result : g_strdup(PM_MASK); /* a text too intricate to search may hide anything */
}

const char *pm_shown_message(const char *message)
{
    if (are_shown || !message)
        return pm_intern(message);
    prepare();
    g_mutex_lock(&lock);
    g_autofree char *masked = mask_text(message, true);
    g_mutex_unlock(&lock);
    return pm_intern(masked);
}

/* Most values that differ between threads are numbers, dates and hosts, which need no search. */
static bool may_hold_secret(const char *value)
{
    bool has_word = false;
    for (const char *at = value; *at && !has_word; at++)
        has_word = g_ascii_isalpha(at[0]) && g_ascii_isalpha(at[1]);
    return has_word && (strlen(value) >= SHORTEST_TOKEN || strpbrk(value, "=:,< \t\n"));
}

/* The rows of a table are named FILE:LINE. If the longest such number is no secret, then none is. */
static bool is_harmless_place(const char *value)
{
    static _Thread_local const char *harmless;
    const char *colon = strrchr(value, ':');
    size_t digits = colon ? strspn(colon + 1, G_CSET_DIGITS) : 0,
           start = colon ? (size_t)(colon + 1 - value) : 0;
    if (!digits || digits > 7 || value[start + digits])
        return false;
    if (harmless && strlen(harmless) == start + 16 && memcmp(harmless, value, start) == 0)
        return true;
    g_autofree char *longest = g_strdup_printf("%.*s1234567890123456", (int)start, value),
                    *masked = mask_text(longest, false);
    harmless = strcmp(longest, masked) == 0 ? pm_intern(longest) : NULL;
    return harmless != NULL;
}

const char *pm_mask_value(const char *key, const char *value)
{
    static _Thread_local const char *harmless[64][2];
    const char **known = harmless[((uintptr_t)key ^ (uintptr_t)value * 31) % G_N_ELEMENTS(harmless)];
    if (known[0] == key && known[1] == value)
        return value;
    prepare();
    g_mutex_lock(&lock);
    const char *masked = value;
    if (is_secret(value, suspicion_of(key))) {
        masked = pm_intern(PM_MASK);
    } else if (may_hold_secret(value) && !is_harmless_place(value) &&
               !(masked = g_hash_table_lookup(masked_of_value, value))) {
        g_autofree char *text = mask_text(value, false);
        g_hash_table_insert(masked_of_value, (void *)value, (void *)(masked = pm_intern(text)));
    }
    g_mutex_unlock(&lock);
    if (masked == value) {
        known[0] = key;
        known[1] = value;
    }
    return masked;
}

const char *pm_shown_value(const char *key, const char *value)
{
    return are_shown ? pm_intern(value) : pm_mask_value(pm_intern(key), pm_intern(value));
}
