#include "loaders/formats/tables/outline.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/tables/reshape.h"
#include "loaders/tables/tables.h"
#include "loaders/tables/titles.h"

#define TIME_WORDS "time|times|timing|timings|runtime|runtimes|values|numbers|results|measurements"

enum {
    LONGEST_LABEL = 80,
    LONGEST_TITLE = 200,
    MOST_PROSE = 4000,
};

PmOutline *pm_outline_new(const char *path, const PmRequest *request)
{
    PmOutline *outline = g_new(PmOutline, 1);
    *outline =
        (PmOutline){path, request, pm_grids_new(), .label = g_string_new(NULL), .prose = g_string_new(NULL)};
    return outline;
}

void pm_outline_free(PmOutline *outline)
{
    g_ptr_array_unref(outline->grids);
    g_clear_error(&outline->fault);
    g_string_free(outline->label, true);
    g_string_free(outline->prose, true);
    g_free(outline);
}

static void forget_prose(PmOutline *outline)
{
    g_string_truncate(outline->prose, 0);
    g_string_truncate(outline->label, 0);
    outline->has_caption = false;
}

/* What stands between a table and the end of its section is about that table. */
static void end_section(PmOutline *outline)
{
    if (outline->latest && pm_has_word(outline->prose->str, TIME_WORDS))
        outline->latest->remarks = pm_phrase("%s\n%s", outline->latest->remarks, outline->prose->str);
    outline->latest = NULL;
    forget_prose(outline);
}

/* One line, without the punctuation that leads into a table. */
static char *as_title(const char *text)
{
    size_t length = strnlen(text, LONGEST_TITLE);
    while (length && ((text[length] & 0xC0) == 0x80 || strchr(":. \n", text[length - 1])))
        length--;
    return pm_squeeze_spaces(g_strdelimit(g_strndup(text, length), "\n\t", ' '));
}

void pm_outline_heading(PmOutline *outline, size_t level, const char *text)
{
    end_section(outline);
    g_autofree char *title = as_title(text);
    level = MIN(level, PM_HEADING_LEVELS - 1);
    for (size_t i = level; i < PM_HEADING_LEVELS; i++)
        outline->headings[i] = i == level && *title ? pm_intern(title) : NULL;
}

void pm_outline_prose(PmOutline *outline, const char *line)
{
    size_t length = strnlen(line, MOST_PROSE);
    if (!length)
        return;
    if (outline->prose->len > MOST_PROSE)
        g_string_erase(outline->prose, 0, MOST_PROSE / 2);
    g_string_append_c(g_string_append_len(outline->prose, line, (gssize)length), '\n');
    if (!outline->has_caption)
        g_string_assign(outline->label, length <= LONGEST_LABEL ? line : "");
    if (length < MOST_PROSE && (strstr(line, "ll tim") || strstr(line, "ll run")) &&
        pm_has_word(line, "all") && pm_unit_in_title(line) != 0)
        outline->general = pm_intern(line);
}

void pm_outline_caption(PmOutline *outline, const char *text)
{
    pm_outline_prose(outline, text);
    g_string_assign(outline->label, text);
    outline->has_caption = true;
}

static bool have_same_names(const PmGrid *one, const PmGrid *other)
{
    for (size_t i = 0; i < one->columns->len && one->columns->len == other->columns->len; i++)
        if (g_ascii_strcasecmp(pm_grid_column(one, i)->name, pm_grid_column(other, i)->name) != 0)
            return false;
    return one->columns->len == other->columns->len && one->has_header == other->has_header;
}

static bool has_name(const PmGrid *grid, bool (*test)(const char *name))
{
    for (size_t i = 0; i < grid->columns->len; i++)
        if (test(pm_grid_column(grid, i)->name))
            return true;
    return false;
}

static bool holds_count(const char *text)
{
    return pm_title_with_count(text).count;
}

/* "Cores,gcc,icc" may stand under "Time" and again under "Speedup". Tables under "2 nodes" and "4 nodes" are
 * one even in a document. */
static bool continues(const PmGrid *before, const PmGrid *grid, bool has_label, bool may_continue)
{
    if (!have_same_names(before, grid))
        return false;
    if (!has_name(grid, pm_names_count_in) && !has_name(grid, holds_count) && grid->has_header &&
        holds_count(grid->title) && has_name(grid, pm_names_a_measure))
        return true;
    if (has_label && pm_unit_in_title(grid->title) != 0 &&
        pm_unit_in_title(grid->title) != pm_unit_in_title(before->title))
        return false;
    return may_continue && (!has_label || has_name(grid, pm_names_a_measure));
}

static void append_rows(PmOutline *outline, PmGrid *to, const PmGrid *from, bool has_label)
{
    const char *section = has_label || from->title != to->title ? from->title
                          : to->rows->len                       ? pm_grid_row(to, to->rows->len - 1)->section
                                                                : NULL;
    for (size_t row = 0; row < from->rows->len; row++) {
        const PmGridRow *own = pm_grid_row(from, row);
        section = own->section ? own->section : section;
        if (!pm_grid_add_row(to, own->line, section, pm_outline_fault(outline)))
            return;
        for (size_t i = 0; i < from->columns->len; i++)
            pm_grid_set(to, i, pm_grid_cell(pm_grid_column(from, i), row));
    }
}

/* Until the end, a title is a line for each heading and for the label. */
void pm_outline_add(PmOutline *outline, PmGrid *grid, bool may_continue)
{
    g_autoptr(GString) title = g_string_new(NULL);
    g_autofree char *label = as_title(outline->label->str);
    for (size_t i = 0; i <= PM_HEADING_LEVELS; i++) {
        const char *part = i < PM_HEADING_LEVELS ? outline->headings[i] : label;
        if (part && *part)
            g_string_append_printf(title, "%s%s", title->len ? "\n" : "", part);
    }
    grid->title = title->len ? pm_intern(title->str) : NULL;
    grid->remarks = pm_phrase("%s%s", outline->prose->str, outline->general ? outline->general : "");
    PmGrid *before = outline->grids->len ? outline->grids->pdata[outline->grids->len - 1] : NULL;
    /* Prose that is too long for a label parts two tables all the same. */
    may_continue &= before == outline->latest && (*label || !outline->prose->len);
    if (before && continues(before, grid, *label, may_continue)) {
        append_rows(outline, before, grid, *label);
        pm_grid_free(grid);
    } else {
        g_ptr_array_add(outline->grids, grid);
    }
    outline->latest = outline->grids->pdata[outline->grids->len - 1];
    forget_prose(outline);
    if (outline->grids->len > PM_MOST_TABLES)
        pm_fail(pm_outline_fault(outline), "%s: holds more than the limit of %d tables; split it",
                outline->path, PM_MOST_TABLES);
}

/* The leading lines that titles share, and that leave each of them one. */
typedef struct {
    const char *first;
    size_t length;
} Shared;

static void narrow(Shared *shared, const char *title)
{
    size_t same = 0, most = shared->first ? shared->length : SIZE_MAX;
    shared->first = shared->first ? shared->first : title;
    while (same < most && title[same] && title[same] == shared->first[same])
        same++;
    while (same && title[same - 1] != '\n')
        same--;
    shared->length = same;
}

/* A heading that all tables share tells none apart, but it may say how to read them. */
static const char *final_title(const char *title, size_t shared)
{
    g_auto(GStrv) parts = g_strsplit(title, "\n", -1);
    g_autoptr(GString) kept = g_string_new(NULL);
    size_t offset = 0;
    for (char **part = parts; *part; offset += strlen(*part++) + 1)
        if (offset >= shared || pm_names_a_measure(*part) ||
            (pm_has_word(*part, "weak") && !pm_has_word(title, "strong")))
            g_string_append_printf(kept, "%s%s", kept->len ? ": " : "", *part);
    return pm_intern(kept->str);
}

/* The rows above the first section have the table's title for theirs. */
static void finish_sections(const PmGrid *grid)
{
    Shared shared = {0};
    if (!grid->rows->len || !pm_grid_row(grid, grid->rows->len - 1)->section)
        return;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char **section = &pm_grid_row(grid, row)->section;
        *section = *section ? *section : grid->title;
        if (*section && strchr(*section, '\n'))
            narrow(&shared, *section);
    }
    const char *written = NULL;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char **section = &pm_grid_row(grid, row)->section, *before = written;
        written = *section;
        if (written && strchr(written, '\n'))
            *section =
                written == before ? pm_grid_row(grid, row - 1)->section : final_title(written, shared.length);
    }
}

bool pm_outline_finish(PmOutline *outline, GPtrArray *grids, GError **error)
{
    if (outline->fault) {
        g_propagate_error(error, g_steal_pointer(&outline->fault));
        return false;
    }
    end_section(outline);
    Shared shared = {0};
    for (size_t i = 0; i < outline->grids->len; i++)
        if (((PmGrid *)outline->grids->pdata[i])->title)
            narrow(&shared, ((PmGrid *)outline->grids->pdata[i])->title);
    for (size_t i = 0; i < outline->grids->len; i++) {
        PmGrid *grid = outline->grids->pdata[i];
        finish_sections(grid);
        grid->title = grid->title ? final_title(grid->title, shared.length) : NULL;
        g_ptr_array_add(grids, grid);
    }
    g_ptr_array_set_free_func(outline->grids, NULL);
    return true;
}
