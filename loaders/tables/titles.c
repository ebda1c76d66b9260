#include "loaders/tables/titles.h"

#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/quantities.h"
#include "core/vocabulary/time_unit.h"

#define TIME_WORDS "time|times|timing|timings|runtime|runtimes|walltime|elapsed|laufzeit"
#define OTHER_WORDS "speedup|speedups|efficiency|efficiencies|memory"

/* "Performance" alone heads tables of times as well. */
#define SPEED_WORDS "throughput|bandwidth|gflops|mflops|tflops|mlups|fps|sypd|fom"

static PmSubject subject_of(const char *part, const char **name)
{
    PmMeasure measure = pm_measure_of(part);
    if (pm_measures_speed(measure.quantity) && (strchr(part, '/') || pm_has_word(part, SPEED_WORDS "|per"))) {
        /* The tables of one measure are to have one name for it, whatever else their titles say. */
        bool unit_tells = pm_measure_of(measure.unit).quantity == measure.quantity;
        *name = unit_tells ? measure.unit : pm_intern(part);
        return PM_ABOUT_SPEED;
    }
    if (pm_has_word(part, TIME_WORDS) && !pm_has_word(part, "step|steps"))
        return PM_ABOUT_TIME;
    if (pm_unit_in_title(part) != 0)
        return PM_ABOUT_UNIT;
    bool is_other =
        pm_has_word(part, OTHER_WORDS) || strcasestr(part, "speed-up") || strcasestr(part, "speed up");
    return is_other && !pm_has_word(part, "shared|distributed") ? PM_ABOUT_OTHER : PM_ABOUT_NOTHING;
}

PmSubject pm_grid_subject(const PmGrid *grid, const char **name)
{
    g_auto(GStrv) parts = g_strsplit(grid->title ? grid->title : "", ": ", -1);
    PmSubject subject = PM_ABOUT_NOTHING;
    const char *unused;
    for (size_t i = g_strv_length(parts); i-- > 0 && !subject;)
        subject = subject_of(parts[i], name ? name : &unused);
    return subject;
}

PmLabel pm_title_with_count(const char *title)
{
    g_auto(GStrv) words = g_strsplit(title ? title : "", " ", -1);
    g_autoptr(GString) plain = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        int number = pm_word_index(*word, "single|one|two|three|four|five|six|seven|eight");
        bool numbers_item =
            word == words && g_ascii_isdigit(**word) && strchr(".)", (*word)[strlen(*word) - 1]);
        if (number >= 0)
            g_string_append_printf(plain, "%d ", MAX(number, 1));
        else if (!numbers_item)
            g_string_append_printf(plain, "%s ", *word);
    }
    return pm_label_with_count(g_strchomp(plain->str), false);
}

/* A count that comes again under the same words starts another curve, as for a second machine. */
static const char *name_of_curve(GHashTable *curves, GHashTable *met, PmLabel label)
{
    size_t curve = GPOINTER_TO_SIZE(g_hash_table_lookup(curves, label.rest));
    if (!g_hash_table_add(met, g_strdup_printf("%zu %s %s", curve, label.count, label.rest))) {
        g_hash_table_insert(curves, (void *)label.rest, GSIZE_TO_POINTER(++curve));
        g_hash_table_add(met, g_strdup_printf("%zu %s %s", curve, label.count, label.rest));
    }
    return curve         ? pm_phrase("%s%s(%zu)", label.rest, *label.rest ? " " : "", curve + 1)
           : *label.rest ? label.rest
                         : NULL;
}

void pm_grid_take_counts_from_sections(PmGrid *grid)
{
    g_autofree PmLabel *labels = g_new(PmLabel, grid->rows->len + 1);
    PmLabel first = {0};
    bool varies = false;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *section = pm_grid_row(grid, row)->section;
        labels[row] = row && section == pm_grid_row(grid, row - 1)->section ? labels[row - 1]
                                                                            : pm_title_with_count(section);
        first = first.count ? first : labels[row];
        varies |= labels[row].noun == first.noun && labels[row].count != first.count;
    }
    if (!varies)
        return;
    PmGridColumn *counts = pm_grid_add_column(grid, first.noun);
    g_autoptr(GHashTable) curves = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) met = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *section = NULL, *curve = NULL;
    for (size_t row = 0; row < grid->rows->len; row++) {
        const char *own = pm_grid_row(grid, row)->section;
        bool is_new = own != section;
        section = own;
        if (labels[row].noun != first.noun) {
            pm_grid_change(counts, row, own && pm_has_word(own, "serial|sequential") ? "1" : "");
            continue;
        }
        curve = is_new ? name_of_curve(curves, met, labels[row]) : curve;
        pm_grid_change(counts, row, labels[row].count);
        pm_grid_row(grid, row)->section = curve;
    }
}
