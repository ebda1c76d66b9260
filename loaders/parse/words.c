#include "loaders/parse/words.h"

#include "loaders/parse/number.h"

/* Far above any counter, and so far below PM_LARGEST_VALUE that products and sums stay there too. */
#define LARGEST_AMOUNT 1e30

const char *pm_peek_text(PmStream *stream, size_t bytes)
{
    size_t available;
    const char *text = pm_stream_peek(stream, bytes, &available);
    return text + pm_bom_length(text);
}

void pm_cut_into_words(char *line, GPtrArray *words)
{
    g_ptr_array_set_size(words, 0);
    char *rest = NULL;
    for (char *word = strtok_r(line, " \t\r", &rest); word; word = strtok_r(NULL, " \t\r", &rest))
        g_ptr_array_add(words, word);
}

bool pm_word_to_amount(const char *word, double *amount)
{
    const char *end = word ? pm_parse_number(word, amount) : NULL;
    return end && !*end && *amount >= 0 && *amount <= LARGEST_AMOUNT;
}

bool pm_word_to_int(const char *word, int *number)
{
    guint64 parsed = 0;
    bool ok = word && g_ascii_string_to_unsigned(word, 10, 0, G_MAXINT - 1, &parsed, NULL);
    *number = (int)parsed;
    return ok;
}
