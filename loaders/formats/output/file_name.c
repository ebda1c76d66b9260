#include "loaders/formats/output/file_name.h"

#include <string.h>

#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/tables/labels.h"

#define LETTERS G_CSET_a_2_z G_CSET_A_2_Z
#define STREAM_WORDS \
    "out|err|log|txt|stdout|stderr|output|error|o|e|ou|er|time|timing|perf|stat|gz|dat|res|result|results"
#define JOB_WORDS "slurm|job|jobid|pbs|lsf|pid|id|o|e|po|pe"
#define REPEAT_WORDS "run|rep|repeat|try|trial|iter|r"

#define NO_OUTPUT_ENDINGS \
    "sh|bash|csh|sbatch|slurm|sl|sub|submit|pbs|lsf|batch|py|pl|r|m|jl|ipynb|gp|gnuplot|plt|c|h|cc|cpp|cxx|" \
    "hpp|" \
    "cu|f|f90|f95|java|go|rs|mk|cmake|in|inp|input|nml|cfg|conf|ini|toml|par|md|rst|org|tex|html|xml|svg|" \
    "eps|ps|pdf"

enum {
    MOST_NUMBERS = 16,
    LONGEST_COUNT = 5 /* in digits, after a noun of one letter */
};

bool pm_name_is_no_output(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    return (dot && pm_word_index(dot + 1, NO_OUTPUT_ENDINGS) >= 0) ||
           pm_has_word(name, "readme|makefile|license|cmake|notes|lscpu|cpuinfo");
}

/* Dates, times of day and hashes differ between any two runs, and tell nothing else. */
static char *without_moments(const char *path)
{
    const GRegex *moment = pm_regex("(?<!\\d)20[0-4]\\d([-_.]?)[01]\\d\\1[0-3]\\d(?:[-_T.]?[0-2]"
                                    "\\d([-_:.]?)[0-5]\\d(?:\\2[0-5]\\d)?)?(?!\\d)|"
                                    "\\d\\d:\\d\\d(?::\\d\\d)?|(?<![[:alnum:]])(?=\\d*[a-f])(?=[a-"
                                    "f]*\\d)[\\da-f]{7,}(?![[:alnum:]])");
    return g_regex_replace_literal(moment, path, -1, 0, "", 0, NULL);
}

/* The word that a number belongs to, as in "N100" or "size_100"; or else "number". */
static const char *key_of_number(const char *path, const char *digits)
{
    const char *end = digits;
    while (end > path && strchr("_-=.", end[-1]))
        end--;
    const char *start = end;
    while (start > path && g_ascii_isalpha(start[-1]))
        start--;
    const char *word = pm_phrase("%.*s", (int)(end - start), start);
    bool is_taken = start > path && g_ascii_isdigit(start[-1]) && end < digits;
    if (pm_word_index(word, JOB_WORDS) >= 0)
        return "jobid";
    if (pm_word_index(word, REPEAT_WORDS) >= 0)
        return "run";
    PmKeyKind kind = pm_key_kind(word);
    bool is_key = (end == digits && kind == PM_KEY_OTHER) ||
                  (kind >= PM_KEY_SIZE && kind <= PM_KEY_ITERATIONS) || kind == PM_KEY_RANK ||
                  kind == PM_KEY_REPEAT ||
                  (kind == PM_KEY_VARIANT && pm_word_index(word, "test|case|experiment") < 0);
    return *word && is_key && !is_taken ? word : "number";
}

static void add_number(const PmOutputName *name, const char *path, const char *digits, size_t length)
{
    PmLabel label = pm_label_at(path, digits);
    const char *value = pm_phrase("%.*s", (int)length, digits);
    while (*value == '0' && g_ascii_isdigit(value[1]))
        value++;
    bool has_short_noun =
        digits > path && g_ascii_isalpha(digits[-1]) && (digits - 1 == path || !g_ascii_isalpha(digits[-2]));
    if (label.count && !(has_short_noun && strlen(value) > LONGEST_COUNT)) {
        pm_metadata_set(name->counts, label.noun, value);
        return;
    }
    const char *word = key_of_number(path, digits), *key = word;
    for (int uses = 2; pm_metadata_get(name->numbers, key); uses++)
        key = pm_phrase("%s %d", word, uses);
    pm_metadata_set(name->numbers, key, value);
}

static bool may_name_variant(const char *word, bool follows_number)
{
    if (!follows_number && pm_word_index(word, "omp|openmp|mpi|cpu|gpu") >= 0)
        return true;
    return pm_word_index(word, STREAM_WORDS "|" REPEAT_WORDS "|n") < 0 &&
           !pm_label_with_count(pm_phrase("%s=1", word), false).count;
}

static void append_word(GString *text, const char *word)
{
    g_string_append_printf(text, "%s%s", text->len ? "_" : "", word);
}

PmOutputName pm_output_name(const char *path)
{
    PmOutputName name = {pm_metadata_new(), pm_metadata_new(), NULL, NULL};
    g_autofree char *plain = without_moments(path);
    g_autoptr(GString) words = g_string_new(NULL), identity = g_string_new(NULL);
    for (const char *at = plain; *at;) {
        size_t digits = strspn(at, G_CSET_DIGITS), letters = 0;
        while (g_ascii_isalpha(at[letters]) || (unsigned char)at[letters] >= 0x80)
            letters++;
        g_autofree char *word = g_strndup(at, letters);
        if (digits && name.numbers->len < MOST_NUMBERS)
            add_number(&name, plain, at, digits);
        else if (letters && may_name_variant(word, at > plain && g_ascii_isdigit(at[-1])))
            append_word(words, word);
        at += MAX(digits + letters, 1);
    }
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    g_string_append_len(identity, path, base - path);
    for (const char *at = base; *at;) {
        size_t length = MAX(strspn(at, g_ascii_isalpha(*at) ? LETTERS : G_CSET_DIGITS), 1);
        g_autofree char *word = g_strndup(at, length);
        if (pm_word_index(word, STREAM_WORDS "|.|_|-") < 0)
            append_word(identity, word);
        at += length;
    }
    name.words = pm_intern(words->str);
    name.identity = pm_intern(identity->str);
    return name;
}

void pm_output_name_clear(PmOutputName *name)
{
    g_array_unref(name->counts);
    g_array_unref(name->numbers);
}
