#include "loaders/trace/cuts.h"

#include "core/base/names.h"

enum {
    UNTRIED,
    NO_MARK,
    MARK
};

bool pm_piece_name_marks(PmTracePiece *piece, uint32_t name)
{
    PmTraceName *known = &g_array_index(piece->names, PmTraceName, name);
    if (known->verdict == UNTRIED) {
        g_autofree char *routine = pm_name_routine(known->text);
#pragma omp critical(iteration_pattern)
        known->verdict =
            pm_pattern_matches(piece->request->time.iterations, known->text, routine) ? MARK : NO_MARK;
    }
    return known->verdict == MARK;
}

void pm_cuts_add_equal(GArray *cuts, int64_t start, int64_t end, size_t count)
{
    uint64_t length = (uint64_t)(end - start);
    for (size_t i = 0; i < count; i++) {
        int64_t cut = start + (int64_t)(length / count * i + length % count * i / count);
        g_array_append_val(cuts, cut);
    }
}

/* Calls that fill most of the time between their starts are the iterations themselves. Others, such as a
 * reduction in each step, only part them, and the last of those starts none. */
void pm_cuts_add_iterations(GArray *cuts, const GArray *marks, size_t parts)
{
    const PmMark *mark = (const PmMark *)(const void *)marks->data;
    size_t count = marks->len, filled = 0;
    if (!count)
        return;
    for (size_t i = 0; i + 1 < count; i++) {
        pm_cuts_add_equal(cuts, mark[i].start, mark[i + 1].start, parts);
        filled += mark[i].end - mark[i].start >= mark[i + 1].start - mark[i].end;
    }
    PmMark last = mark[count - 1];
    bool is_whole = 2 * filled >= count - 1 && last.end != INT64_MAX;
    if (is_whole)
        pm_cuts_add_equal(cuts, last.start, last.end, parts);
    g_array_append_vals(cuts, is_whole ? &last.end : &last.start, 1);
}
