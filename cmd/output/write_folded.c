/* A call tree as folded stacks, "main;solve;dot 1200", which flame graph tools read. */
#include <math.h>
#include <string.h>

#include "cmd/output/writers.h"
#include "core/base/notes.h"

enum {
    WIDEST_FRAME = 200,
    LEAST_WHOLE_TOTAL = 1000, /* below this, whole numbers would be too coarse */
};

/* The format has no escapes: ; ends a frame, a closing number is read as a count, and # starts a comment. */
static void disarm(char *frame)
{
    g_strdelimit(frame, ";", ',');
    char *space = strrchr(frame, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
    if (*frame == '#')
        *frame = '_';
}

void pm_write_folded(FILE *file, const PmTable *tree, G_GNUC_UNUSED PmWriteStyle style)
{
    size_t rows = pm_table_height(tree);
    double scale = strcmp(tree->count_label, "s") == 0 ? 1e6 : 1, total = 0, negative = 0;
    for (size_t row = 0; row < rows; row++) {
        total += fmax(pm_table_number_at(tree, row, "exclusive"), 0) * scale;
        negative += fmin(pm_table_number_at(tree, row, "exclusive"), 0);
    }
    if (negative < 0)
        pm_warn("folded stacks cannot be negative, so %.6g %s are left out", negative, tree->count_label);
    g_auto(GStrv) frames = pm_short_cells(tree, "event", WIDEST_FRAME);
    int decimals = total > 0 && total < LEAST_WHOLE_TOTAL ? 6 - (int)floor(log10(total)) : 0;
    g_autofree size_t *start = g_new0(size_t, rows + 1); /* by depth, in the stack's text */
    g_autoptr(GString) stack = g_string_new(NULL);
    double sum = 0, written = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t depth = (size_t)pm_table_number_at(tree, row, "depth");
        disarm(frames[row]);
        g_string_append_printf(g_string_truncate(stack, start[depth]), "%s%s", depth ? ";" : "", frames[row]);
        start[depth + 1] = stack->len;
        /* Rounding the running sum loses nothing, however many stacks are small. */
        sum += fmax(pm_table_number_at(tree, row, "exclusive"), 0) * scale * pow(10, decimals);
        if (round(sum) > written)
            fprintf(file, "%s %.*f\n", stack->str, decimals, (round(sum) - written) / pow(10, decimals));
        written = round(sum);
    }
}
