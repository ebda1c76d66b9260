/* A call tree for reading: the numbers, and then each name set in by its depth. */
#include <math.h>
#include <string.h>

#include "cmd/output/writers.h"
#include "core/base/names.h"
#include "core/base/text.h"

enum {
    NUMBERS_WIDTH = 40,
    NARROWEST_NAME = 16,
    WIDEST_NAME = 60,
    DEEPEST_INDENT = 48,
};

/* Past the room for it, the indent gives way to the depth as a number. */
static char *indent(size_t depth, size_t step, size_t most)
{
    if (depth * step > most)
        return g_strdup_printf("%*s[%zu] ", (int)(most - MIN(most, 3)), "", depth);
    return g_strnfill(depth * step, ' ');
}

/* A junction's arrow stays whole, and a routine loses its scope before its middle. */
static char *fit_name(const char *name, size_t width)
{
    const char *routine = pm_name_leaf(name), *start = routine;
    int arrow = routine > name && pm_text_width(name) <= width ? (int)(routine - name) : 0;
    if (routine > name && !arrow)
        width = MAX(width, 15) - strlen("... => ");
    for (const char *scope; pm_text_width(start) > width && (scope = strstr(start, "::"));)
        start = scope + 2;
    g_autofree char *fitted = pm_elide(start, width);
    return g_strdup_printf("%.*s%s%s", arrow, name, routine > name && !arrow ? "... => " : "", fitted);
}

static char *describe(const PmTable *tree, size_t row, const char *name, const char *margin, size_t room)
{
    const char *note = pm_table_text_at(tree, row, "note");
    g_autofree char *remark =
        pm_word_index(note, "shared|recursive") >= 0 ? g_strdup_printf(" (%s)", note) : g_strdup("");
    size_t taken = 2 + strlen(margin) + strlen(remark);
    g_autofree char *fitted = fit_name(name, MAX(room, taken + 8) - taken);
    return g_strconcat(pm_table_number_at(tree, row, "hot") > 0 ? "* " : "  ", margin, fitted, remark, NULL);
}

void pm_write_indented(FILE *file, const PmTable *tree, PmWriteStyle style)
{
    static const char *const numbers[] = {"percent", "inclusive", "exclusive", "calls"};
    size_t rows = pm_table_height(tree), deepest = 0;
    bool has_calls = false;
    for (size_t row = 0; row < rows; row++) {
        deepest = MAX(deepest, (size_t)pm_table_number_at(tree, row, "depth"));
        has_calls |= !isnan(pm_table_number_at(tree, row, "calls"));
    }
    size_t room =
        style.width ? MAX(style.width, NUMBERS_WIDTH + 2 * NARROWEST_NAME) - NUMBERS_WIDTH : SIZE_MAX;
    size_t most = MIN(room / 2, DEEPEST_INDENT), step = 2 * deepest <= most - MIN(most, 4) ? 2 : 1;
    g_auto(GStrv) names = pm_short_cells(tree, "event", WIDEST_NAME);

    g_autoptr(PmTable) shown = pm_table_new(tree->name);
    size_t columns = G_N_ELEMENTS(numbers) - !has_calls;
    for (size_t i = 0; i < columns; i++)
        pm_table_columns(shown, PM_NUMBER, numbers[i]);
    pm_table_columns(shown, PM_TEXT, "event (* hot path)");
    for (size_t row = 0; row < rows; row++) {
        g_autofree char *margin = indent((size_t)pm_table_number_at(tree, row, "depth"), step, most);
        g_autofree char *text = describe(tree, row, names[row], margin, room);
        for (size_t i = 0; i < columns; i++)
            pm_table_put(shown, pm_table_number_at(tree, row, numbers[i]));
        pm_table_text(shown, text);
    }
    pm_write_aligned(file, shown, style);
}
