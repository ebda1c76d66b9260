#include "loaders/tables/labels.h"

#include <string.h>

#include "core/base/grouping.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"

#define DIGITS "0123456789"
#define JOINTS " _-=:("

/* Short forms, and the keys that they stand for. */
static const char *const SHORT_FORMS[][2] = {
    {"np|p", "ranks"},
    {"t|j|nt|th|jobs", "threads"},
    {"g", "gpus"},
};

/* The key for a word that counts workers, or NULL. */
static const char *count_noun(const char *word, size_t length)
{
    g_autofree char *noun = g_strndup(word, length);
    for (size_t i = 0; i < G_N_ELEMENTS(SHORT_FORMS); i++)
        if (pm_word_index(noun, SHORT_FORMS[i][0]) >= 0)
            return pm_intern(SHORT_FORMS[i][1]);
    static const char *const keys[] = {"cores", "ranks", "threads", "nodes", "gpus"};
    PmKeyKind kind = length ? pm_key_kind(noun) : PM_KEY_OTHER;
    return kind <= PM_KEY_GPUS ? pm_intern(keys[kind]) : pm_key_counts_workers(kind) ? pm_intern(noun) : NULL;
}

static PmLabel label_of(const char *text, const char *noun, const char *digits, const char *start,
                        const char *end)
{
    g_autofree char *rest =
        g_strdup_printf("%.*s%s", (int)(start - text), text,
                        end + (start == text || strchr("/_ ", start[-1]) ? strspn(end, "/_ )") : 0));
    size_t length = strlen(rest);
    while (length && strchr("/_ -,(", rest[length - 1]))
        length--;
    return (PmLabel){noun, pm_phrase("%.*s", (int)strspn(digits, DIGITS), digits),
                     pm_phrase("%.*s", (int)length, rest)};
}

/* Only to a launcher are -n and -N counts. The text up to `option` ends in its dash. */
static const char *noun_of_launcher(const char *text, const char *option)
{
    g_autofree char *before = g_strndup(text, (size_t)(option - text));
    if (!pm_text_matches(
            "\\b(mpirun|mpiexec|srun|aprun|jsrun|ibrun|flux run)\\S*( +-\\S+( +[^-./ ]\\S*)?)* +-$", before))
        return NULL;
    return pm_intern(*option == 'n' ? "ranks" : *option == 'N' ? "nodes" : *option == 'c' ? "threads" : NULL);
}

/* As in "4x V100" and "8 A100s". */
static bool precedes_gpu_model(const char *end)
{
    static GRegex *model;
    if (g_once_init_enter(&model))
        g_once_init_leave(
            &model,
            g_regex_new("^ ?(x|\xc3\x97| ) ?(nvidia |tesla |amd )?([pvahb]100|[hb]200|gh200|mi[123]\\d0)",
                        G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    return g_regex_match(model, end, 0, NULL);
}

/* The noun stands before the number, as in "np=4", or after it, as in "4 cores". */
PmLabel pm_label_at(const char *text, const char *digits)
{
    const char *end = digits + strspn(digits, DIGITS), *word_end = digits;
    if (*digits == '0' && strspn(digits, "0") == (size_t)(end - digits))
        return (PmLabel){0};
    if (digits == text && precedes_gpu_model(end))
        return label_of(text, pm_intern("gpus"), digits, digits, end + strspn(end, " xX\xc3\x97"));
    const char *after = end + strspn(end, " _-"),
               *after_end = after + strspn(after, G_CSET_A_2_Z G_CSET_a_2_z);
    const char *following = after_end - after > 2 || (after == end && after_end > after)
                                ? count_noun(after, (size_t)(after_end - after))
                                : NULL;
    while (word_end > text && strchr(JOINTS, word_end[-1]))
        word_end--;
    const char *word = word_end;
    while (word > text && g_ascii_isalpha(word[-1]))
        word--;
    bool is_option = word > text && word[-1] == '-' && (word - 1 == text || strchr(" -", word[-2]));
    /* In "8nodes_1024cores" each noun is taken already. */
    bool is_taken = word > text && g_ascii_isdigit(word[-1]);
    const char *leading = is_taken ? NULL : count_noun(word, (size_t)(word_end - word));
    if (is_option && word_end - word == 1 && strchr("nNc", *word) && word - text < 1000)
        leading = noun_of_launcher(text, word);
    bool leads_next = after > end && g_ascii_isdigit(after_end[strspn(after_end, JOINTS)]);
    if (following && !(leading && (after > end || word_end == digits)) && !leads_next)
        return label_of(text, following, digits, digits, after_end);
    while (is_option && word > text && word[-1] == '-')
        word--;
    bool is_whole = !(*end == '.' && g_ascii_isdigit(end[1])) && !g_ascii_isalpha(*end);
    return leading && is_whole ? label_of(text, leading, digits, word, end) : (PmLabel){0};
}

PmLabel pm_label_with_count(const char *text, bool allows_bare)
{
    double number;
    if (pm_text_to_number(text, &number))
        return allows_bare && number >= 1 && number < 1e9 && number == (double)(long)number
                   ? (PmLabel){NULL, pm_phrase("%.0f", number), pm_intern("")}
                   : (PmLabel){0};
    for (const char *at = text; *(at += strcspn(at, DIGITS)) && at - text < 1000;
         at += strspn(at, DIGITS ".")) {
        PmLabel label = pm_label_at(text, at);
        if (label.count)
            return label;
    }
    return (PmLabel){0};
}

/* "threads=8" is a number as it stands, which is enough for a column that the user has named, and "t=8" may
 * be a time. */
static bool take_counts(PmGrid *grid, PmGridColumn *labels, bool is_named)
{
    g_autofree PmLabel *found = g_new(PmLabel, grid->rows->len + 1);
    const char *noun = NULL;
    size_t with_noun = 0;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *cell = pm_grid_cell(labels, row);
        bool is_plain = is_named || !g_ascii_isalpha(*cell) || !g_ascii_isalpha(cell[1]);
        found[row] = is_plain && pm_cell_is_numeric(cell) ? (PmLabel){0} : pm_label_with_count(cell, false);
        noun = noun ? noun : found[row].noun;
        with_noun += noun && found[row].noun == noun;
    }
    if (2 * with_noun <= grid->rows->len || pm_grid_find(grid, noun))
        return false;
    PmGridColumn *counts = pm_grid_add_column(grid, noun);
    for (size_t row = 0; row < grid->rows->len; row++) {
        /* A program that is told no count runs on one core. */
        pm_grid_change(counts, row, found[row].noun == noun ? found[row].count : "1");
        if (found[row].noun == noun)
            pm_grid_change(labels, row, found[row].rest);
    }
    return true;
}

/* The commands are the same but for one number. */
static void take_varying_number(PmGrid *grid, PmGridColumn *commands)
{
    const char *first = pm_grid_cell(commands, 0);
    size_t start = strlen(first);
    for (size_t row = 1; row < grid->rows->len; row++) {
        size_t same = 0;
        while (same < start && first[same] == pm_grid_cell(commands, row)[same])
            same++;
        start = same;
    }
    while (start && g_ascii_isdigit(first[start - 1]))
        start--;
    const char *tail = first + start + strspn(first + start, DIGITS);
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *at = pm_grid_cell(commands, row) + start;
        if (!g_ascii_isdigit(*at) || strcmp(at + strspn(at, DIGITS), tail) != 0)
            return;
    }
    g_autoptr(PmGrouping) distinct =
        pm_grouping_of_texts((const char **)commands->cells->pdata, grid->rows->len);
    PmGridColumn *numbers = distinct->distinct > 1 ? pm_grid_add_column(grid, "parameter") : NULL;
    for (size_t row = 0; numbers && row < grid->rows->len; row++) {
        const char *at = pm_grid_cell(commands, row) + start;
        pm_grid_change(numbers, row, pm_phrase("%.*s", (int)strspn(at, DIGITS), at));
    }
}

void pm_grid_take_counts_from_labels(PmGrid *grid, const char *by)
{
    for (size_t i = 0, width = grid->columns->len; grid->rows->len && i < width; i++) {
        PmGridColumn *column = pm_grid_column(grid, i);
        PmKeyKind kind = pm_key_kind(column->name);
        /* node12 is a host, and a commit may be anything. */
        if (kind == PM_KEY_HOST ||
            (kind == PM_KEY_REVISION && g_ascii_strcasecmp(column->name, "version") != 0) ||
            kind == PM_KEY_NODES || kind == PM_KEY_MOMENT || kind == PM_KEY_CIRCUMSTANCE ||
            kind == PM_KEY_REPEAT)
            continue;
        bool any = false;
        for (int nouns = 0;
             nouns < 3 && take_counts(grid, column, by && g_ascii_strcasecmp(by, column->name) == 0); nouns++)
            any = true;
        if (any)
            return;
    }
    PmGridColumn *commands = pm_grid_find(grid, "command");
    for (size_t i = 0; i < grid->columns->len; i++)
        commands = g_str_has_prefix(pm_grid_column(grid, i)->name, "parameter") ? NULL : commands;
    if (commands && grid->rows->len)
        take_varying_number(grid, commands);
}

void pm_grid_take_counts_from_path(PmGrid *grid)
{
    enum {
        MOST_PARTS = 3
    };
    g_auto(GStrv) parts = g_strsplit(grid->path, "/", -1);
    for (size_t count = g_strv_length(parts), i = count; i-- > 0 && i + MOST_PARTS >= count;) {
        for (PmLabel label = pm_label_with_count(parts[i], false); label.count;
             label = pm_label_with_count(label.rest, false)) {
            PmGridColumn *column =
                pm_grid_find(grid, label.noun) ? NULL : pm_grid_add_column(grid, label.noun);
            for (size_t row = 0; column && row < grid->rows->len; row++)
                pm_grid_change(column, row, label.count);
        }
    }
}
