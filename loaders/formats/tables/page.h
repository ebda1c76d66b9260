/* A text in which tables are sought, line by line. Each kind of table has a reader, and text_tables.c tries
 * them in turn. The lines that none takes are headings and prose. */
#pragma once

#include "loaders/formats/tables/outline.h"

typedef struct {
    PmOutline *outline;
    char *text;       /* with LF for every line end */
    const char *end;  /* of `text` */
    char *cut;        /* `text` with NUL for them */
    GPtrArray *lines; /* they point into `cut` */
    size_t told;      /* the outline knows the lines before this one */
    size_t fence_end; /* the line that closes the latest block of code */
    bool is_org;
    char underlines[PM_HEADING_LEVELS + 1]; /* the characters under headings, in the order of their levels */

    /* Called before a reader takes lines, for one that holds a table back to see if it goes on. May be NULL.
     */
    void (*before_telling)(void *data);
    void *data;
} PmPage;

/* Reads the tables that start at a line, and returns the line after them, or else `at`. */
typedef size_t (*PmPageReader)(PmPage *page, size_t at);

/* A NUL must follow the text somewhere. Past the limit on lines, the outline gets a fault. */
PmPage *pm_page_new(PmOutline *outline, const char *text, size_t length);
void pm_page_free(PmPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmPage, pm_page_free)

/* Lines count from 0, and those outside the text are "". */
static inline const char *pm_page_line(const PmPage *page, size_t at)
{
    return at < page->lines->len ? page->lines->pdata[at] : "";
}

/* The line without its indent. */
const char *pm_page_words(const PmPage *page, size_t at);

/* Where a line starts in `text`, and the line of a place in `text`. */
const char *pm_page_text_from(const PmPage *page, size_t at);
size_t pm_page_line_of(const PmPage *page, const char *place);

/* A reader takes these lines. The outline is told of those before them. */
void pm_page_take(PmPage *page, size_t from, size_t to);

/* True if the text only draws a line, in ASCII or with the characters for boxes. */
bool pm_is_rule(const char *text);

/* The text without the marks that start a comment. */
const char *pm_after_comment_mark(const char *text);
