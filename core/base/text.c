#include "core/base/text.h"

#include <math.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/numbering.h"

#define DIGITS "0123456789"

/* Not g_intern_string, which abandons its table each time it grows; LeakSanitizer reports that. */
const char *pm_intern(const char *text)
{
    static GMutex lock;
    static GStringChunk *texts;
    static _Thread_local const char *recent[1 << 10]; /* spares the workers the lock */
    if (!text)
        return NULL;
    const char **known = &recent[pm_hash_bytes(text, strlen(text)) % G_N_ELEMENTS(recent)];
    if (*known && strcmp(*known, text) == 0)
        return *known;
    g_mutex_lock(&lock);
    if (!texts)
        texts = g_string_chunk_new(1 << 14);
    *known = g_string_chunk_insert_const(texts, text);
    g_mutex_unlock(&lock);
    return *known;
}

char *pm_squeeze_spaces(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ' || out == text || out[-1] != ' ')
            *out++ = *at;
    *out = '\0';
    return g_strstrip(text);
}

int pm_compare_natural(const char *a, const char *b)
{
    const char *left = a, *right = b;
    while (*left && *right) {
        if (g_ascii_isdigit(*left) && g_ascii_isdigit(*right)) {
            left += strspn(left, "0");
            right += strspn(right, "0");
            size_t left_digits = strspn(left, DIGITS), right_digits = strspn(right, DIGITS);
            if (left_digits != right_digits)
                return left_digits < right_digits ? -1 : 1;
            int order = strncmp(left, right, left_digits);
            if (order)
                return order;
            left += left_digits;
            right += right_digits;
        } else if (*left == *right) {
            left++;
            right++;
        } else {
            break;
        }
    }
    return *left || *right ? (unsigned char)*left - (unsigned char)*right : strcmp(a, b);
}

int pm_compare_natural_items(const void *a, const void *b)
{
    return pm_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

bool pm_text_to_number(const char *text, double *number)
{
    double plain;
    char *end = (char *)pm_parse_number(text, &plain);
    if (end && !*end) {
        *number = plain;
        return true;
    }
    if (!*text || text[strspn(text, DIGITS "+-.eE")])
        return false;
    *number = g_ascii_strtod(text, &end);
    return !*end && isfinite(*number);
}

void pm_format_whole(char *text, size_t number)
{
    size_t length = 1;
    for (size_t rest = number; rest >= 10; rest /= 10)
        length++;
    for (text[length] = '\0'; length-- > 0; number /= 10)
        text[length] = (char)('0' + number % 10);
}

size_t pm_count_newlines(const char *bytes, size_t length)
{
    size_t newlines = 0;
    /* Sums of one byte let the compiler compare many at once. */
    for (size_t start = 0; start < length; start += 240) {
        guint8 found = 0;
        for (size_t i = start, end = MIN(start + 240, length); i < end; i++)
            found = (guint8)(found + (bytes[i] == '\n'));
        newlines += found;
    }
    return newlines;
}

/* GLib's is a call, which took most of the time of pm_word_index. */
static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool starts_with_entry(const char *list, const char *word, const char *end)
{
    for (; word < end && *list != '|' && lower_case(*word) == lower_case(*list); word++)
        list++;
    return word == end && (!*list || *list == '|');
}

/* The next bar in a list that `letter` may follow, in either case. Eight places are tried at once. */
static const char *next_bar_before(const char *at, const char *end, char letter)
{
    const uint64_t each_byte = 0x0101010101010101U, case_bits = 0x20 * each_byte;
    for (uint64_t bars, letters; end - at > 8; at += 8) {
        memcpy(&bars, at, sizeof bars);
        memcpy(&letters, at + 1, sizeof letters);
        uint64_t differ =
            GUINT64_FROM_LE((bars ^ '|' * each_byte) | ((letters ^ (guchar)letter * each_byte) & ~case_bits));
        uint64_t zero_bytes = (differ - each_byte) & ~differ & 0x80 * each_byte;
        if (zero_bytes)
            return at + __builtin_ctzll(zero_bytes) / 8;
    }
    while (at < end && *at != '|')
        at++;
    return at;
}

static int index_in_list(const char *word, const char *end, const char *list)
{
    const char *entry = list, *list_end = list + strlen(list);
    while (!starts_with_entry(entry, word, end)) {
        entry = word < end ? next_bar_before(entry, list_end, *word) : strchrnul(entry, '|');
        if (!*entry++)
            return -1;
    }
    int index = 0;
    for (; list < entry; list++)
        index += *list == '|';
    return index;
}

int pm_word_index(const char *word, const char *list)
{
    return index_in_list(word, word + strlen(word), list);
}

static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || (unsigned char)byte >= 0x80;
}

/* Moves `end` past the next word, and returns its start or NULL. */
static const char *next_word(const char **end)
{
    const char *start = *end;
    while (*start && !is_in_word(*start))
        start++;
    if (!*start)
        return NULL;
    const char *at = start + 1;
    while (is_in_word(*at) && !(g_ascii_islower(at[-1]) && g_ascii_isupper(*at)))
        at++;
    *end = at;
    return start;
}

GStrv pm_split_words(const char *name)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *start, *end = name; (start = next_word(&end));)
        g_ptr_array_add(words, g_ascii_strdown(start, end - start));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

bool pm_has_word(const char *name, const char *list)
{
    for (const char *start, *end = name; (start = next_word(&end));)
        if (index_in_list(start, end, list) >= 0)
            return true;
    return false;
}

char *pm_join_some(const GPtrArray *names, size_t most)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(names->len, most); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > most)
        g_string_append_printf(text, " and %zu more", names->len - most);
    return g_string_free(text, false);
}

/* Levenshtein's distance, with a swap of neighbours as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b) + 1;
    g_autofree size_t *recent = g_new0(size_t, 3 * columns);
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = recent + i % 3 * columns;
        const size_t *above = recent + (i + 2) % 3 * columns, *two_above = recent + (i + 1) % 3 * columns;
        for (size_t j = 0; j < columns; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            size_t gap = MIN(above[j], row[j - 1]) + 1, change = above[j - 1] + (a[i - 1] != b[j - 1]);
            row[j] = MIN(gap, change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return recent[rows % 3 * columns + columns - 1];
}

char *pm_suggest(const char *typed, const GPtrArray *names)
{
    enum {
        MOST_NEAR = 4,
        MOST_LISTED = 16
    };
    g_autofree char *wanted = g_ascii_strdown(typed, -1);
    g_autoptr(GPtrArray) nearest = g_ptr_array_new();
    size_t best = 1 + strlen(wanted) / 4;
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *name = g_ascii_strdown(names->pdata[i], -1);
        size_t distance = strlen(wanted) >= 3 && strstr(name, wanted) ? 1 : edit_distance(wanted, name);
        if (distance < best) {
            g_ptr_array_set_size(nearest, 0);
            best = distance;
        }
        if (distance == best)
            g_ptr_array_add(nearest, names->pdata[i]);
    }
    g_autofree char *list =
        nearest->len ? pm_join_some(nearest, MOST_NEAR) : pm_join_some(names, MOST_LISTED);
    if (!nearest->len)
        return g_strdup_printf("choose from %s", list);
    return g_strdup_printf("did you mean %s%s?", nearest->len > 1 ? "one of " : "", list);
}

char *pm_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isspace(character))
            character = ' ';
        g_string_append_unichar(printable, g_unichar_isprint(character) ? character : '?');
    }
    return g_string_free(printable, false);
}

static size_t character_width(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t pm_text_width(const char *printable)
{
    size_t width = 0;
    for (const char *at = printable; *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

size_t pm_text_fit(const char *printable, size_t width)
{
    const char *at = printable;
    for (; *at && character_width(at) <= width; at = g_utf8_next_char(at))
        width -= character_width(at);
    return (size_t)(at - printable);
}

char *pm_elide(const char *printable, size_t width)
{
    size_t full = pm_text_width(printable);
    if (full <= width)
        return g_strdup(printable);
    size_t kept = width > 3 ? width - 3 : 0;
    const char *tail = printable + pm_text_fit(printable, full - kept / 2);
    if (pm_text_width(tail) > kept / 2)
        tail = g_utf8_next_char(tail);
    return g_strdup_printf("%.*s...%s", (int)pm_text_fit(printable, kept - kept / 2), printable, tail);
}
