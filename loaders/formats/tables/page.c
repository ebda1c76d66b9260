#include "loaders/formats/tables/page.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "loaders/formats/tables/markup.h"
#include "loaders/io/stream.h"

enum {
    LONGEST_PROSE = 2000
};

static bool is_quoted_output(const char *line)
{
    return g_str_has_prefix(line, "## ") || g_str_has_prefix(line, "#> ");
}

/* knitr and reprex put a mark before each line that R prints. */
static void unquote_output(const PmPage *page)
{
    for (size_t at = 0, end; at < page->lines->len; at = end + 1) {
        for (end = at; is_quoted_output(pm_page_line(page, end));)
            end++;
        bool ends_in_number =
            end > at &&
            g_ascii_isdigit(pm_page_line(page, end - 1)[strspn(pm_page_line(page, end - 1), "#> ")]);
        for (size_t i = at; ends_in_number && end - at >= 3 && i < end; i++)
            memset(page->lines->pdata[i], ' ', 2);
    }
}

/* The bytes at `at` that show nothing: the CR of a line end, a terminal's code for a colour, or the
 * byte-order mark of a file that was joined with cat. */
static size_t invisible_length(const char *at)
{
    size_t digits = at[0] == '\033' && at[1] == '[' ? strspn(at + 2, "0123456789;") : 0;
    if (at[0] == '\033' && at[1] == '[')
        return at[2 + digits] == 'm' ? digits + 3 : 0;
    return *at == '\r'     ? at[1] == '\n' || (at[1] == '\r' && at[2] == '\n')
           : *at == '\xef' ? pm_bom_length(at)
                           : 0;
}

/* No-break spaces come with text that was copied from a page. Between digits they group thousands. */
static bool is_no_break_blank(const char *text, const char *at)
{
    return at[0] == '\xc2' && at[1] == '\xa0' &&
           !(at > text && g_ascii_isdigit(at[-1]) && strspn(at + 2, G_CSET_DIGITS) == 3);
}

PmPage *pm_page_new(PmOutline *outline, const char *text, size_t length)
{
    PmPage *page = g_new(PmPage, 1);
    *page = (PmPage){outline, g_malloc(length + 1), .lines = g_ptr_array_new()};
    size_t kept = 0;
    for (const char *at = text; at < text + length;) {
        size_t invisible = invisible_length(at);
        bool is_blank = is_no_break_blank(text, at);
        if (!invisible)
            page->text[kept++] = (char)(is_blank ? ' ' : *at == '\r' ? '\n' : *at);
        at += invisible ? invisible : 1 + (size_t)is_blank;
    }
    page->text[kept] = '\0';
    page->end = page->text + kept;
    page->cut = g_strdup(page->text);
    for (char *rest = page->cut; rest && *rest && page->lines->len <= PM_MOST_DOCUMENT_LINES;)
        g_ptr_array_add(page->lines, g_strchomp(strsep(&rest, "\n")));
    if (page->lines->len > PM_MOST_DOCUMENT_LINES)
        pm_fail(pm_outline_fault(outline), "%s: has more than the limit of %d lines; split it", outline->path,
                PM_MOST_DOCUMENT_LINES);
    unquote_output(page);
    page->is_org = g_str_has_prefix(page->text, "#+") || strstr(page->text, "\n#+") ||
                   (strstr(page->text, "|-") && strstr(page->text, "-+-"));
    return page;
}

void pm_page_free(PmPage *page)
{
    g_free(page->text);
    g_free(page->cut);
    g_ptr_array_unref(page->lines);
    g_free(page);
}

const char *pm_page_words(const PmPage *page, size_t at)
{
    const char *line = pm_page_line(page, at);
    return line + strspn(line, " \t");
}

const char *pm_page_text_from(const PmPage *page, size_t at)
{
    return at < page->lines->len ? page->text + (pm_page_line(page, at) - page->cut) : page->end;
}

size_t pm_page_line_of(const PmPage *page, const char *place)
{
    size_t low = 0, high = page->lines->len;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(pm_page_text_from(page, middle) <= place ? &low : &high) = middle;
    }
    return low;
}

bool pm_is_rule(const char *text)
{
    size_t strokes = 0;
    for (const char *at = text; *at; at++) {
        bool is_box = at[0] == '\xe2' && (at[1] == '\x94' || at[1] == '\x95') && at[2];
        if (!is_box && !strchr("-=_~+|:*#^. \t", *at))
            return false;
        strokes += is_box ? !pm_bar_length(at) : strchr("-=_~*^", *at) != NULL;
        at += is_box ? 2 : 0;
    }
    return strokes >= 2;
}

const char *pm_after_comment_mark(const char *text)
{
    text += g_str_has_prefix(text, "//") ? 2 : strspn(text, "#%!");
    return text + strspn(text, " \t");
}

static bool is_comment(const char *line)
{
    return *line == '#' && line[1] != '#' && line[1] != '+';
}

/* From 1, or 0 if the line is none. A comment has neighbours of its kind, and a heading has none. */
static size_t level_of_heading(PmPage *page, size_t at)
{
    const char *line = pm_page_line(page, at), *below = pm_page_line(page, at + 1);
    size_t marks = strspn(line, page->is_org ? "*" : "#");
    if (at < page->fence_end)
        return 0;
    if (marks && line[marks] == ' ')
        return is_comment(line) && (is_comment(below) || is_comment(pm_page_line(page, at - 1))) ? 0 : marks;
    if (!*below || !strchr("=-~^*\"+", *below) || strspn(below, (char[]){*below, 0}) != strlen(below) ||
        strlen(below) < 3 || (*pm_page_line(page, at - 1) && !pm_is_rule(pm_page_line(page, at - 1))))
        return 0;
    size_t level = strcspn(page->underlines, (char[]){*below, 0});
    page->underlines[level] = *below;
    return level + 1;
}

static void tell_line(PmPage *page, size_t at)
{
    static const char *const captions[] = {"#+caption:", "#+name:", ".. table::", "Table:"};
    const char *words = pm_page_words(page, at);
    if (!*words || pm_is_rule(words) || strnlen(words, LONGEST_PROSE) == LONGEST_PROSE)
        return;
    size_t level = level_of_heading(page, at), caption = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(captions); i++)
        caption += g_ascii_strncasecmp(words, captions[i], strlen(captions[i])) ? 0 : strlen(captions[i]);
    bool is_directive = g_str_has_prefix(words, "#+") || g_str_has_prefix(words, ".. ") || *words == ':' ||
                        g_str_has_prefix(words, "```") || g_str_has_prefix(words, "![");
    if (is_directive && !caption)
        return;
    const char *start = level ? words + strspn(words, "#* ") : pm_after_comment_mark(words + caption);
    g_autofree char *text = *start == '\\' ? pm_latex_text(start, strlen(start)) : pm_markup_text(start);
    if (level)
        pm_outline_heading(page->outline, level - 1, text);
    else if (caption && *text)
        pm_outline_caption(page->outline, text);
    else if (!pm_is_rule(text))
        pm_outline_prose(page->outline, text);
}

void pm_page_take(PmPage *page, size_t from, size_t to)
{
    if (page->before_telling)
        page->before_telling(page->data);
    for (; page->told < from; page->told++)
        tell_line(page, page->told);
    page->told = MAX(page->told, to);
}
