#include "loaders/formats/csv/long_columns.h"

#include "core/base/notes.h"
#include "core/base/text.h"
#include "core/vocabulary/quantities.h"

#define FIELD_NAMES "exclusive|inclusive|calls|child_calls"
#define TIMER_NAMES "event|timer|region|routine|function|phase|name"
#define LABEL_NAMES "trial|rank|thread|event|metric|group|unit|side|device"

/* "Child Calls" gives child_calls, and "Exclusive Time (ms)" or "exclusive_ms" gives exclusive and a unit. */
static char *plain_name(const char *name, double *seconds_a_unit)
{
    g_auto(GStrv) words = pm_split_words(name);
    bool is_time = words[0] && pm_word_index(words[0], "exclusive|inclusive") >= 0;
    *seconds_a_unit = is_time ? pm_time_unit(name) : 0;
    for (size_t i = 1; is_time && words[i]; i++) {
        bool of_unit = pm_seconds_in_unit(words[i]) != 0 || pm_word_index(words[i], "in|hh|m|mm|ss") >= 0;
        is_time = strcmp(words[i], "time") == 0 || (of_unit && *seconds_a_unit != 0);
    }
    if (is_time)
        return g_strdup(words[0]);
    /* "eVENT" falls into two words. */
    g_autofree char *fused = g_strjoinv("", words);
    return pm_word_index(fused, FIELD_NAMES "|" LABEL_NAMES) >= 0 ? g_steal_pointer(&fused)
                                                                  : g_strjoinv("_", words);
}

/* A program's own timers are written as rank,timer,seconds. Any other column could tell runs apart. */
static bool are_timers_by_rank(const GPtrArray *names)
{
    if (pm_header_column(names, "rank") < 0 || pm_header_column(names, TIMER_NAMES) < 0)
        return false;
    size_t known = 0, times = 0;
    for (size_t i = 0; i < names->len; i++) {
        known += pm_word_index(names->pdata[i], "rank|thread|calls|" TIMER_NAMES) >= 0;
        times += pm_time_rank(names->pdata[i]) == PM_RUN_TIME;
    }
    return times == 1 && known + 1 == names->len;
}

bool pm_is_long_header(const GPtrArray *names)
{
    if (are_timers_by_rank(names))
        return true;
    if (pm_header_column(names, "event") < 0)
        return false;
    for (size_t i = 0; i < names->len; i++) {
        double unit;
        g_autofree char *name = plain_name(names->pdata[i], &unit);
        if (strcmp(name, "exclusive") == 0)
            return true;
    }
    return false;
}

static bool name_column(const PmCsvReader *csv, PmLongColumns *columns, GPtrArray *names, GError **error)
{
    const char *written = csv->header->pdata[names->len];
    double unit;
    char *name = plain_name(written, &unit);
    bool is_time = pm_time_rank(written) == PM_RUN_TIME;
    if ((is_time || pm_word_index(written, TIMER_NAMES) >= 0) && are_timers_by_rank(csv->header)) {
        g_free(name);
        name = g_strdup(is_time ? "exclusive" : "event");
        unit = is_time ? pm_time_unit(written) : 0;
    }
    g_ptr_array_add(names, name);
    int field = pm_word_index(name, FIELD_NAMES);
    if (field < 0 && pm_word_index(name, LABEL_NAMES) < 0) {
        if (*name)
            pm_note("%s: the column '%s' is not used", csv->path, written);
    } else if (pm_header_column(names, name) < (int)names->len - 1) {
        return pm_csv_refuse_repeated_name(csv, name, error);
    } else if (field >= 0) {
        columns->fields[field] = (int)names->len - 1;
        columns->seconds_a_unit[field] = unit;
    }
    return true;
}

/* Both are the same quantity, and a header often names the unit once. */
static void share_unit(const PmCsvReader *csv, PmLongColumns *columns)
{
    double *units = columns->seconds_a_unit;
    if (columns->fields[PM_INCLUSIVE] < 0 || columns->unit >= 0 ||
        (units[PM_EXCLUSIVE] == 0) == (units[PM_INCLUSIVE] == 0))
        return;
    units[PM_EXCLUSIVE] = units[PM_INCLUSIVE] = MAX(units[PM_EXCLUSIVE], units[PM_INCLUSIVE]);
    pm_note("%s: only one of exclusive and inclusive names a unit, which is taken for both", csv->path);
}

bool pm_long_columns_find(const PmCsvReader *csv, PmLongColumns *columns, GError **error)
{
    for (size_t field = 0; field < PM_FIELD_COUNT; field++)
        columns->fields[field] = -1;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    while (names->len < csv->header->len)
        if (!name_column(csv, columns, names, error))
            return false;
    columns->trial = pm_header_column(names, "trial");
    columns->rank = pm_header_column(names, "rank");
    columns->thread = pm_header_column(names, "thread");
    columns->event = pm_header_column(names, "event");
    columns->metric = pm_header_column(names, "metric");
    columns->group = pm_header_column(names, "group");
    columns->unit = pm_header_column(names, "unit");
    columns->side = pm_header_column(names, "side");
    columns->device = pm_header_column(names, "device");
    share_unit(csv, columns);
    return columns->rank >= 0 ||
           pm_fail(error,
                   "%s:%zu: has events but no column 'rank'; long CSV has a row for each rank and event",
                   csv->path, csv->layout.line);
}
