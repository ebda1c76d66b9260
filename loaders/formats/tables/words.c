#include "loaders/formats/tables/words.h"

#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/tables/page.h"
#include "loaders/parse/csv_reader.h"

#define PLUS_MINUS "\xc2\xb1|+-|+/-"

/* Of a word with what has been joined to it. */
#define LONGEST_WORD 1000

static void clear_word(void *word)
{
    g_free(((PmWord *)word)->text);
}

GArray *pm_words_new(void)
{
    GArray *words = g_array_new(false, false, sizeof(PmWord));
    g_array_set_clear_func(words, clear_word);
    return words;
}

void pm_word_extend(PmWord *word, const PmWord *more)
{
    g_autofree char *before = word->text;
    word->text = before && *before ? g_strdup_printf("%.*s %s", LONGEST_WORD, before, more->text)
                                   : g_strdup(more->text);
    word->start = before ? MIN(word->start, more->start) : more->start;
    word->end = MAX(word->end, more->end);
}

static bool belongs_to(const PmWord *word, const PmWord *before)
{
    const char *last = strrchr(before->text, ' ');
    if (pm_word_index(word->text, PLUS_MINUS) >= 0 || (last && pm_word_index(last + 1, PLUS_MINUS) >= 0))
        return g_ascii_isdigit(*before->text);
    bool is_bracketed = *word->text == '(' || *word->text == '[';
    if (g_ascii_isdigit(*word->text) || (word->follows_wide_gap && !is_bracketed))
        return false;
    if (is_bracketed && !pm_cell_is_amount(before->text))
        return !strchr("([", *before->text);
    g_autofree char *joined = g_ascii_isdigit(*before->text) && !word->follows_wide_gap
                                  ? g_strconcat(before->text, " ", word->text, NULL)
                                  : NULL;
    return joined && pm_cell_is_amount(joined);
}

static size_t advance(size_t position, const char *from, const char *to)
{
    for (; from < to; from++)
        position = *from == '\t' ? position / 8 * 8 + 8 : position + ((*from & 0xC0) != 0x80);
    return position;
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* Quotes, and brackets as in "(ms per step)", hold blanks. */
static const char *end_of_word(const char *at)
{
    const char *openings = "\"([", *opening = strchr(openings, *at);
    const char *closing = opening ? memchr(at + 1, "\")]"[opening - openings], strnlen(at + 1, 100)) : NULL;
    at = closing ? closing : at;
    return at + strcspn(at, " \t");
}

GArray *pm_words_of(const char *line)
{
    GArray *words = pm_words_new();
    const char *passed = line, *at = skip_blanks(pm_after_comment_mark(skip_blanks(line)));
    for (size_t position = 0; *at && words->len <= PM_MOST_KEYS; at = skip_blanks(passed)) {
        if (*at == '#' && words->len > 1 && pm_cell_is_amount(pm_word(words, words->len - 1)->text))
            break;
        const char *end = end_of_word(at);
        size_t quotes = *at == '"' && end - at > 1 && end[-1] == '"', start = advance(position, passed, at);
        position = advance(start, at, end);
        PmWord word = {g_strndup(at + quotes, (size_t)(end - at) - 2 * quotes), start, position,
                       at - passed > 1 || *passed == '\t'};
        passed = end;
        size_t digits = strspn(word.text, G_CSET_DIGITS);
        if (digits && strcmp(word.text + digits, ":") == 0)
            word.text[digits] = '\0';
        if (words->len && !quotes && belongs_to(&word, pm_word(words, words->len - 1))) {
            pm_word_extend(pm_word(words, words->len - 1), &word);
            g_free(word.text);
        } else {
            g_array_append_val(words, word);
        }
    }
    return words;
}

GArray *pm_phrases_of(const GArray *words)
{
    GArray *phrases = pm_words_new();
    for (size_t i = 0; i < words->len; i++) {
        if (!i || pm_word(words, i)->follows_wide_gap)
            g_array_append_vals(phrases, &(PmWord){.follows_wide_gap = true}, 1);
        pm_word_extend(pm_word(phrases, phrases->len - 1), pm_word(words, i));
    }
    return phrases;
}

size_t pm_words_count_numbers(const GArray *words)
{
    size_t numbers = 0;
    for (size_t i = 0; i < words->len; i++)
        numbers +=
            pm_cell_is_amount(pm_word(words, i)->text) || pm_cell_is_not_finite(pm_word(words, i)->text);
    return numbers;
}
