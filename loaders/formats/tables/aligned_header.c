#include "loaders/formats/tables/aligned_header.h"

#include <string.h>

#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/parse/cell_number.h"
#include "loaders/tables/reshape.h"
#include "loaders/tables/tables.h"

enum {
    FARTHEST_LINE = 40,
    LONGEST_LINE = 100000,
    MOST_LINES = 3, /* of one header */
};

void pm_aligned_header_clear(PmAlignedHeader *header)
{
    g_clear_pointer(&header->rows, g_ptr_array_unref);
    g_clear_pointer(&header->remark, g_free);
}

bool pm_is_filler(const char *line)
{
    line = pm_after_comment_mark(line);
    return pm_is_rule(line) ||
           (*line == '<' && g_str_has_suffix(line, ">") && strstr(line, "> ") && !strchr(line, '/')) ||
           (*line == '.' && !line[strspn(line, ". ")]);
}

static GPtrArray *names_new(size_t count)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    while (names->len < count)
        g_ptr_array_add(names, g_strdup(""));
    return names;
}

static void add_to_name(GPtrArray *names, size_t column, const char *text)
{
    g_autofree char *before = names->pdata[column];
    names->pdata[column] = g_strdup_printf("%.1000s%s%s", before, *before ? " " : "", text);
}

static size_t count_named(const GPtrArray *names)
{
    size_t named = 0;
    for (size_t i = 0; i < names->len; i++)
        named += *(char *)names->pdata[i] != '\0';
    return named;
}

/* Adds the names of "(1) size (2) time", "1:size 2:time" or "Column 2: time". Returns how many. */
static size_t add_numbered(GPtrArray *names, const char *line)
{
    const GRegex *number =
        pm_regex("(?J)"
                 "(?i)(?:^|[ \t,;]+)(?:[([](\\d+)[])]:?|(?:col(?:umn)?\\.? ?|\\$)(\\d+) ?[-:=.)]?|"
                 "(\\d+) ?[:=.)](?!\\d))[ \t]*");
    g_autoptr(GMatchInfo) match = NULL;
    size_t added = 0;
    for (g_regex_match(number, line, 0, &match); g_match_info_matches(match); added++) {
        int start, end, next = (int)strlen(line);
        g_match_info_fetch_pos(match, 0, &start, &end);
        guint64 column = g_ascii_strtoull(line + start + strcspn(line + start, G_CSET_DIGITS), NULL, 10) - 1;
        if (g_match_info_next(match, NULL))
            g_match_info_fetch_pos(match, 0, &next, NULL);
        if (column >= names->len || *(char *)names->pdata[column] || next <= end)
            return 0;
        g_free(names->pdata[column]);
        names->pdata[column] = g_strndup(line + end, (size_t)(next - end));
    }
    return added;
}

/* On this line, or on it and those above. */
static GPtrArray *fit_numbered(const PmPage *page, size_t *at, size_t width)
{
    g_autoptr(GPtrArray) names = names_new(width);
    size_t named = 0, top = *at + 1;
    for (size_t added = 1; added && named < width && top > page->told; named += added)
        added = add_numbered(names, pm_after_comment_mark(pm_page_words(page, --top)));
    *at = named == width ? top : *at;
    return named == width ? g_steal_pointer(&names) : NULL;
}

/* "# cores, wall time". */
static GPtrArray *fit_listed(const char *line, size_t width)
{
    const char *lead = strstr(line, ": ");
    g_auto(GStrv) parts = g_strsplit_set(lead ? lead + 2 : line, ",;|", -1);
    GPtrArray *names = g_strv_length(parts) == width ? names_new(width) : NULL;
    for (size_t i = 0; names && i < width; i++)
        add_to_name(names, i, g_strstrip(parts[i]));
    return names;
}

/* The words name the last columns. */
static GPtrArray *in_order(const GArray *words, size_t width)
{
    GPtrArray *names = names_new(width);
    for (size_t i = 0; i < MIN(words->len, width); i++)
        add_to_name(names, width - MIN(words->len, width) + i, pm_word(words, i)->text);
    return names;
}

/* Negative where they are apart. */
static long overlap(const PmWord *one, const PmWord *other)
{
    return (long)MIN(one->end, other->end) - (long)MAX(one->start, other->start);
}

/* Each goes to the column that it covers most, or is nearest to. Those far beyond the last are a remark. */
static GPtrArray *by_place(const GArray *words, const GArray *columns, char **remark)
{
    GPtrArray *names = names_new(columns->len + 1);
    size_t last = columns->len - 1;
    for (size_t i = 0, column = 0; i < words->len; i++) {
        const PmWord *word = pm_word(words, i);
        while (column < last &&
               overlap(word, pm_word(columns, column + 1)) > overlap(word, pm_word(columns, column)))
            column++;
        if (column == last && *(char *)names->pdata[last] && word->follows_wide_gap &&
            word->start >= pm_word(columns, last)->end)
            column++;
        add_to_name(names, column, word->text);
    }
    if (remark)
        *remark = g_strdup(names->pdata[columns->len]);
    g_ptr_array_set_size(names, (int)columns->len);
    return names;
}

/* pandas and R name no column for the labels of their rows. */
static bool lacks_first_name(const GArray *words, const GArray *columns)
{
    const PmWord *first = pm_word(columns, 0);
    if (!words->len || words->len + 1 != columns->len)
        return false;
    const PmWord *name = pm_word(words, 0);
    bool is_quoted = name->end - name->start == strlen(name->text) + 2;
    return name->start > first->end || (is_quoted && pm_word_index(first->text, "0|1") >= 0);
}

static bool has_known_name(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++)
        if (pm_names_count_in(names->pdata[i]) || pm_names_a_measure(names->pdata[i]))
            return true;
    return false;
}

/* Words that only blanks part, as in "Num Threads Wall Time". */
static GPtrArray *fit_words_by_place(const GArray *words, const GArray *columns)
{
    g_autoptr(GPtrArray) names = by_place(words, columns, NULL);
    bool fits = count_named(names) == names->len && words->len <= 3 * columns->len;
    return fits && pm_names_have_count_and_measure(names) ? g_steal_pointer(&names) : NULL;
}

/* Columns were added to the rows later. A count must then stand above a whole number, and a measure not. */
static GPtrArray *fit_first_columns(const GArray *words, const GArray *columns)
{
    g_autoptr(GPtrArray) names = names_new(columns->len);
    for (size_t i = 0; i < words->len && words->len < columns->len; i++) {
        const char *name = pm_word(words, i)->text, *cell = pm_word(columns, i)->text;
        bool is_whole = !cell[strspn(cell, G_CSET_DIGITS)];
        if (pm_key_kind(name) == PM_KEY_OTHER || is_whole == pm_names_a_measure(name))
            return NULL;
        add_to_name(names, i, name);
    }
    return pm_names_have_count_and_measure(names) ? g_steal_pointer(&names) : NULL;
}

/* A name for each column, or NULL. */
static GPtrArray *fit_line(const char *line, const GArray *columns, PmAlignedHeader *header)
{
    g_autoptr(GArray) words = pm_words_of(line), phrases = pm_phrases_of(words);
    size_t width = columns->len;
    header->is_laid_out = phrases->len > 1;
    if (words->len && strcmp(pm_word(words, words->len - 1)->text, "\\") == 0) {
        g_array_set_size(words, words->len - 1);
        g_array_set_size(phrases,
                         phrases->len - (strcmp(pm_word(phrases, phrases->len - 1)->text, "\\") == 0));
    }
    GPtrArray *listed = fit_listed(pm_after_comment_mark(line + strspn(line, " \t")), width);
    if (listed && has_known_name(listed))
        return listed;
    g_clear_pointer(&listed, g_ptr_array_unref);
    if (words->len == width + 1 && g_str_has_suffix(pm_word(words, 0)->text, ":"))
        g_array_remove_index(words, 0);
    GPtrArray *first_names = *line == '#' ? fit_first_columns(words, columns) : NULL;
    if (first_names)
        return first_names;
    bool has_index = lacks_first_name(phrases, columns);
    if (phrases->len == width || has_index)
        return in_order(phrases, width);
    if (words->len == width || lacks_first_name(words, columns))
        return in_order(words, width);
    if (phrases->len > width) {
        g_autoptr(GPtrArray) names = by_place(phrases, columns, &header->remark);
        if (count_named(names) == width)
            return g_steal_pointer(&names);
        g_clear_pointer(&header->remark, g_free);
    }
    return fit_words_by_place(words, columns);
}

/* A further line of a header, whose words are known only by where they stand. A rule under a name shows the
 * columns that it spans. */
static GPtrArray *fit_part(const PmPage *page, size_t at, const GArray *columns)
{
    g_autoptr(GArray) words = pm_words_of(pm_page_line(page, at)), phrases = pm_phrases_of(words);
    g_autoptr(GArray) strokes =
        pm_words_of(pm_is_rule(pm_page_line(page, at + 1)) ? pm_page_line(page, at + 1) : "");
    bool is_one_each = words->len <= columns->len;
    for (size_t i = 0, column = 0; is_one_each && i < words->len; i++, column++) {
        while (column < columns->len && overlap(pm_word(words, i), pm_word(columns, column)) <= 0)
            column++;
        is_one_each = column < columns->len;
    }
    GPtrArray *names = by_place(is_one_each && strokes->len < 2 ? words : phrases, columns, NULL);
    for (size_t s = 0; strokes->len > 1 && s < MIN(strokes->len, 100); s++) {
        const char *name = "";
        for (size_t i = 0; i < columns->len; i++)
            name = !*name && overlap(pm_word(strokes, s), pm_word(columns, i)) > 0 ? names->pdata[i] : name;
        for (size_t i = 0; i < columns->len; i++)
            if (!*(char *)names->pdata[i] && overlap(pm_word(strokes, s), pm_word(columns, i)) > 0)
                add_to_name(names, i, name);
    }
    return names;
}

/* Unlike a title, it has wide gaps, or starts beyond the first column. */
static bool may_be_part(const PmPage *page, size_t at, const GArray *columns, size_t least_phrases)
{
    g_autoptr(GArray) words = pm_words_of(pm_page_line(page, at)), phrases = pm_phrases_of(words);
    for (size_t i = 0; i < phrases->len; i++)
        if (strlen(pm_word(phrases, i)->text) > 24 || strpbrk(pm_word(phrases, i)->text, ":"))
            return false;
    return phrases->len && phrases->len <= columns->len && !pm_is_filler(pm_page_words(page, at)) &&
           (phrases->len >= least_phrases || pm_word(phrases, 0)->start > pm_word(columns, 0)->end ||
            strchr("([", *pm_word(phrases, 0)->text));
}

static bool is_evident(const GPtrArray *rows)
{
    g_autoptr(GPtrArray) joined = names_new(((GPtrArray *)rows->pdata[0])->len);
    for (size_t row = 0; row < rows->len; row++)
        for (size_t i = 0; i < joined->len; i++)
            add_to_name(joined, i, ((GPtrArray *)rows->pdata[row])->pdata[i]);
    return pm_names_have_count_and_measure(joined);
}

static bool are_bracketed(const GPtrArray *names)
{
    size_t units = 0;
    for (size_t i = 0; i < names->len; i++)
        units += strchr("([-", *(char *)names->pdata[i]) || pm_seconds_in_unit(names->pdata[i]) != 0;
    return units == names->len;
}

/* The lines above and below the one that fits may complete its names. */
static void add_parts(const PmPage *page, PmAlignedHeader *header, size_t first_row, const GArray *columns)
{
    for (; header->to < first_row && header->rows->len < MOST_LINES; header->to++) {
        bool names_index = !*(char *)((GPtrArray *)header->rows->pdata[0])->pdata[0];
        names_index |= pm_key_counts_workers(pm_key_kind(pm_page_line(page, header->to))) &&
                       !strpbrk(pm_page_line(page, header->to), G_CSET_DIGITS);
        if (!may_be_part(page, header->to, columns, names_index ? 1 : 2))
            break;
        g_ptr_array_add(header->rows, fit_part(page, header->to, columns));
    }
    while (header->from > page->told && header->rows->len < MOST_LINES) {
        g_autoptr(GArray) strokes = pm_words_of(pm_page_line(page, header->from - 1));
        bool has_spans = pm_is_rule(pm_page_line(page, header->from - 1)) && strokes->len > 1 &&
                         strokes->len < columns->len && header->from > page->told + 1;
        size_t above = header->from - 1 - has_spans;
        g_auto(PmAlignedHeader) own = {0};
        GPtrArray *names =
            are_bracketed(header->rows->pdata[0]) ? fit_line(pm_page_line(page, above), columns, &own) : NULL;
        if (!names && !may_be_part(page, above, columns, 2))
            break;
        names = names ? names : fit_part(page, above, columns);
        /* One phrase above names that need nothing is a centred title. */
        if (count_named(names) == 1 && is_evident(header->rows)) {
            g_ptr_array_unref(names);
            break;
        }
        g_ptr_array_insert(header->rows, 0, names);
        header->from = above;
    }
}

static PmAlignedHeader header_at(const PmPage *page, size_t at, size_t first_row, const GArray *columns)
{
    PmAlignedHeader header = {g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref), at, at + 1,
                              .is_laid_out = true};
    GPtrArray *names = fit_numbered(page, &header.from, columns->len);
    bool is_numbered = names;
    names = names ? names : fit_line(pm_page_line(page, at), columns, &header);
    /* pandas puts the names of its index on a line of their own, and none of the lines names all columns. */
    if (!names && at + 1 == first_row && at > page->told && may_be_part(page, at, columns, 1) &&
        may_be_part(page, at - 1, columns, 2)) {
        g_autoptr(GPtrArray) upper = fit_part(page, at - 1, columns);
        g_autoptr(GPtrArray) lower = fit_part(page, at, columns);
        size_t named = 0;
        for (size_t i = 0; i < columns->len; i++)
            named += *(char *)upper->pdata[i] || *(char *)lower->pdata[i];
        names = named == columns->len && count_named(upper) < named ? g_steal_pointer(&lower) : NULL;
        header.is_laid_out = true;
    }
    /* "n=100 m=2" is a title. */
    if (names && strchr(names->pdata[0], '='))
        g_clear_pointer(&names, g_ptr_array_unref);
    if (!names)
        return header;
    g_ptr_array_add(header.rows, names);
    if (!is_numbered)
        add_parts(page, &header, first_row, columns);
    header.is_evident = is_evident(header.rows);
    header.is_laid_out |= header.to < first_row && pm_is_filler(pm_page_words(page, header.to));
    /* "# small grid" is a title. */
    if (columns->len == 2 && !header.is_laid_out && !has_known_name(names) && *pm_page_words(page, at) == '#')
        g_ptr_array_set_size(header.rows, 0);
    return header;
}

/* pandas names the values of a series below them: "Name: time, dtype: float64". */
static GPtrArray *names_of_series(const char *above, const char *below, const GArray *columns)
{
    if (!g_str_has_prefix(below, "Name: ") || !strstr(below, ", dtype"))
        return NULL;
    g_autoptr(GArray) words = pm_words_of(above), phrases = pm_phrases_of(words);
    below += strlen("Name: ");
    g_array_append_vals(phrases, &(PmWord){.text = g_strndup(below, strcspn(below, ","))}, 1);
    return phrases->len == columns->len ? in_order(phrases, columns->len) : NULL;
}

PmAlignedHeader pm_find_aligned_header(const PmPage *page, size_t first_row, size_t end_of_rows,
                                       const GArray *columns)
{
    PmAlignedHeader nearest = {g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref), first_row,
                               .to = first_row};
    GPtrArray *series =
        names_of_series(pm_page_line(page, first_row - 1), pm_page_line(page, end_of_rows), columns);
    if (series) {
        g_ptr_array_add(nearest.rows, series);
        return (PmAlignedHeader){nearest.rows, first_row - 1, first_row, NULL, is_evident(nearest.rows),
                                 true};
    }
    size_t passed = 0;
    for (size_t at = first_row; at-- > page->told && at + FARTHEST_LINE > first_row && passed < 4;) {
        const char *words = pm_after_comment_mark(pm_page_words(page, at));
        if (!*words || pm_is_filler(words) || strnlen(words, LONGEST_LINE) == LONGEST_LINE)
            continue;
        PmAlignedHeader header = header_at(page, at, first_row, columns);
        bool is_near = passed == 0 || (passed <= 2 && header.is_laid_out);
        passed++;
        if (header.rows->len && (header.is_evident || (is_near && !nearest.rows->len))) {
            pm_aligned_header_clear(&nearest);
            nearest = header;
        } else {
            pm_aligned_header_clear(&header);
        }
        if (nearest.is_evident)
            break;
    }
    return nearest;
}
