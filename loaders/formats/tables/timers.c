/* A program's own timers, as a row for each and a file for each rank: timer[,calls],time */
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "core/vocabulary/quantities.h"
#include "loaders/build/builder_files.h"
#include "loaders/build/regions.h"
#include "loaders/parse/csv_reader.h"

#define TIMER_NAMES "timer|region|routine|function|phase|event|section|timer name|timer_name"
#define CALL_NAMES "calls|ncalls|count|num_calls"

extern const PmLoader pm_loader_csv_timings;

static int time_column(const GPtrArray *names)
{
    for (size_t i = 0; i < names->len; i++)
        if (pm_time_rank(names->pdata[i]) == PM_RUN_TIME && !pm_has_word(names->pdata[i], "mean|avg|average"))
            return (int)i;
    return -1;
}

static int timer_column(const GPtrArray *names)
{
    return pm_header_column(names,
                            pm_header_column(names, CALL_NAMES) < 0 ? TIMER_NAMES : TIMER_NAMES "|name");
}

/* A column of any other kind makes it a table of several runs. */
static bool is_header(const GPtrArray *names)
{
    int timer = timer_column(names), calls = pm_header_column(names, CALL_NAMES);
    for (int i = 0; timer >= 0 && i < (int)names->len; i++)
        if (i != timer && i != calls && pm_key_kind(names->pdata[i]) != PM_KEY_RESULT)
            return false;
    return timer >= 0 && time_column(names) >= 0;
}

static PmMatch timers_probe(PmStream *stream)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find("", stream, is_header);
    return csv && csv->layout.line <= 3 ? PM_MATCH_LIKELY : PM_MATCH_NO;
}

static bool read_timers(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    g_autoptr(PmCsvReader) csv = pm_csv_find("", lines->source->stream, is_header);
    if (!csv)
        return pm_fail(error, "has no header with a timer and a time, as the other ranks' files have");
    int timer = timer_column(csv->header), time = time_column(csv->header),
        calls = pm_csv_column(csv, CALL_NAMES);
    double unit = pm_time_unit(csv->header->pdata[time]);
    unit = unit != 0 ? unit : pm_csv_take_time_unit(csv, builder->request->time_unit);
    char mark =
        (char)(builder->request->decimal_mark ? builder->request->decimal_mark : pm_csv_mark(csv, time));
    if (calls < 0)
        builder->trial->fields &= ~PM_FIELD(PM_CALLS);
    bool has_rows = false;
    while (pm_line_reader_next(lines)) {
        pm_csv_record_split(csv->row, lines->line->str, lines->line->len, csv->layout.separator);
        if (lines->number <= csv->layout.line || pm_csv_record_is_blank(csv->row) || *lines->line->str == '#')
            continue;
        double seconds, count = 0;
        if (csv->row->cells->len != csv->width ||
            pm_cell_seconds(pm_csv_cell(csv, time), mark, unit != 0 ? unit : 1, &seconds) != PM_CELL_NUMBER ||
            seconds < 0 || (calls >= 0 && !pm_word_to_amount(pm_csv_cell(csv, calls), &count)))
            return pm_fail(error,
                           "the row is not a timer and its numbers; correct it, or give --decimal-mark");
        pm_regions_add(pm_builder_thread_by_key(builder, 0), PM_REGION_TIME,
                       pm_regions_child(builder, PM_REGION_ROOT, pm_csv_cell(csv, timer)), seconds, count);
        has_rows = true;
    }
    pm_regions_lack_nesting(builder);
    return has_rows || pm_fail(error, "has a header but no rows; is the file cut off?");
}

/* A file on its own holds the phases of a whole run. */
static bool timers_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    if (!source->rank_files)
        return pm_loader_csv_timings.load(source, request, trials, error);
    g_autoptr(PmTrialBuilder) builder = pm_regions_new(source, request, trials);
    return pm_builder_read(builder, read_timers, error) &&
           pm_builder_finish(builder, pm_regions_subtract_children, error);
}

const PmLoader pm_loader_csv_timers = {
    .name = "csv-timers",
    .summary = "timer[,calls],time in a file for each rank",
    .probe = timers_probe,
    .file_is_rank = true,
    .tabular = true,
    .remedy = "profile the runs",
    .load = timers_load,
};
