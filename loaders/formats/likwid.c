/* The CSV of likwid-perfctr -m -O: for each region and group, a table with a column for each processor. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/build/builder_files.h"
#include "loaders/build/regions.h"
#include "loaders/parse/line_reader.h"

#define REGION_TABLE "TABLE,Region "
#define RUNTIME_EVENT "Runtime (RDTSC) [s]"

typedef struct {
    int id;
    PmBuilderThread *thread;
    unsigned table; /* the latest that timed it, with these values */
    double seconds, calls;
} Processor;

typedef struct {
    PmTrialBuilder *builder;
    PmLineReader *lines;
    GPtrArray *fields;
    GHashTable *processors; /* by id */
    GPtrArray *columns;     /* the processors of the current table */
    GHashTable *sources;    /* the table that first gave a region's metric on a processor */
    GHashTable *counted;    /* each table's events, with the units that counted them */
    unsigned table;
    uint32_t region;
    bool has_gaps, has_repeats;
} Reader;

static bool has_line(const char *text, const char *start)
{
    g_autofree char *inner = g_strconcat("\n", start, NULL);
    return g_str_has_prefix(text, start) || strstr(text, inner);
}

/* What is wrong with LIKWID's other kinds of output, or NULL. */
static const char *other_output(const char *text)
{
    if (has_line(text, "Region,") && has_line(text, "Event,Counter,"))
        return "is the summary of likwid-mpirun";
    if (has_line(text, "TABLE,Group "))
        return "was recorded without -m, and has no regions";
    return has_line(text, "+---") && strstr(text, "| Counter |") ? "has LIKWID's drawn tables, not its CSV"
                                                                 : NULL;
}

/* The program's own output may come first. */
static const char *peek(PmStream *stream)
{
    return pm_peek_text(stream, 1 << 16);
}

static PmMatch likwid_probe(PmStream *stream)
{
    const char *text = peek(stream);
    if (has_line(text, "```")) /* notes that quote some output */
        return PM_MATCH_NO;
    if (has_line(text, REGION_TABLE))
        return PM_MATCH_CERTAIN;
    return other_output(text) ? PM_MATCH_UNUSABLE : PM_MATCH_NO;
}

/* There is no quoting, and lines are padded with commas. */
static char **split(Reader *reader)
{
    char *rest = reader->lines->line->str;
    for (size_t length = strlen(rest); length && strchr(", \t", rest[length - 1]);)
        rest[--length] = '\0';
    g_ptr_array_set_size(reader->fields, 0);
    for (char *field; (field = strsep(&rest, ","));)
        g_ptr_array_add(reader->fields, g_strstrip(field));
    return (char **)reader->fields->pdata;
}

static char **next_row(Reader *reader, const char *title, GError **error)
{
    /* A newline or padding shows that the last number is whole. */
    if (!pm_line_reader_next(reader->lines) ||
        !(reader->lines->is_whole || g_str_has_suffix(reader->lines->line->str, ","))) {
        pm_fail(error, "ends within a table; did the job hit its time limit?");
        return NULL;
    }
    char **fields = split(reader);
    if (title ? g_str_equal(fields[0], title) : !g_str_equal(fields[0], "TABLE"))
        return fields;
    pm_fail(error, "expected the row '%s'; was the file edited?", title ? title : "of an event");
    return NULL;
}

static Processor *find_processor(Reader *reader, int id)
{
    Processor *processor = g_hash_table_lookup(reader->processors, GINT_TO_POINTER(id));
    if (processor)
        return processor;
    processor = g_new(Processor, 1);
    *processor = (Processor){.id = id, .thread = pm_builder_thread_by_key(reader->builder, id)};
    g_hash_table_insert(reader->processors, GINT_TO_POINTER(id), processor);
    PmThreadExtras *extras = pm_builder_extras(reader->builder, processor->thread);
    if (extras)
        pm_metadata_set_number(extras->metadata, "processor", id);
    return processor;
}

static bool read_columns(Reader *reader, const char *title, size_t first, GError **error)
{
    char **fields = next_row(reader, title, error);
    if (!fields)
        return false;
    g_ptr_array_set_size(reader->columns, 0);
    for (size_t i = first; i < reader->fields->len; i++) {
        int id;
        if (!(g_str_has_prefix(fields[i], "HWThread ") || g_str_has_prefix(fields[i], "Core ")) ||
            !pm_word_to_int(strchr(fields[i], ' ') + 1, &id))
            return pm_fail(error, "the column '%s' names no HWThread or Core; was the file edited?",
                           fields[i]);
        g_ptr_array_add(reader->columns, find_processor(reader, id));
    }
    return true;
}

static bool check_width(const Reader *reader, size_t first, GError **error)
{
    return reader->fields->len == first + reader->columns->len ||
           pm_fail(error, "expected a value for each of %u processors; was the file edited?",
                   reader->columns->len);
}

/* Rows of one table add up, as memory channels do. A later group was measured over other calls. */
static void add(Reader *reader, const Processor *processor, uint32_t metric, double value)
{
    char *key = g_strdup_printf("%d %u %u", processor->id, reader->region, metric);
    unsigned source = GPOINTER_TO_UINT(g_hash_table_lookup(reader->sources, key));
    g_hash_table_insert(reader->sources, key, GUINT_TO_POINTER(source ? source : reader->table));
    if (source && source != reader->table)
        reader->has_repeats = true;
    else
        pm_regions_add(processor->thread, metric, reader->region, value, source ? 0 : processor->calls);
}

static double value_in(Reader *reader, size_t field)
{
    double value;
    if (pm_word_to_amount(reader->fields->pdata[field], &value))
        return value;
    reader->has_gaps = true;
    return 0;
}

static bool read_times(Reader *reader, GError **error)
{
    if (!read_columns(reader, "Region Info", 1, error) || !next_row(reader, "RDTSC Runtime [s]", error) ||
        !check_width(reader, 1, error))
        return false;
    Processor **columns = (Processor **)reader->columns->pdata;
    for (size_t i = 0; i < reader->columns->len; i++)
        columns[i]->seconds = value_in(reader, 1 + i);
    if (!next_row(reader, "call count", error) || !check_width(reader, 1, error))
        return false;
    for (size_t i = 0; i < reader->columns->len; i++) {
        if (columns[i]->table == reader->table)
            return pm_fail(error, "processor %d has two columns; was the file edited?", columns[i]->id);
        columns[i]->table = reader->table;
        if (!pm_word_to_amount(reader->fields->pdata[1 + i], &columns[i]->calls))
            return pm_fail(error, "a call count is no number; was the file edited?");
        if (columns[i]->calls > 0)
            add(reader, columns[i], PM_REGION_TIME, columns[i]->seconds);
    }
    return true;
}

/* MBOX0C0 and MBOX1C0 count on different units, but PMC0 and PMC1 would count the same thing twice. */
static bool is_first_on_unit(Reader *reader, const char *event, const char *counter)
{
    int length = (int)strcspn(counter, ":");
    while (length && g_ascii_isdigit(counter[length - 1]))
        length--;
    return g_hash_table_add(reader->counted,
                            g_strdup_printf("%u %.*s %s", reader->table, length, counter, event));
}

static bool read_event(Reader *reader, GError **error)
{
    const char *name = reader->fields->pdata[0];
    if (!check_width(reader, 2, error))
        return false;
    if (g_str_has_prefix(name, "TEMP_") || g_str_has_prefix(name, "VOLTAGE_")) {
        pm_note("%s: %s is a level, which does not add up, and is left out", reader->builder->trial->origin,
                name);
        return true;
    }
    /* In "PMC3:EDGEDETECT" the options change what is counted, and so belong to the metric's name. */
    const char *counter = reader->fields->pdata[1], *options = counter + strcspn(counter, ":");
    g_autofree char *full_name = g_strconcat(name, options, NULL);
    if (!is_first_on_unit(reader, full_name, counter))
        return true;
    uint32_t metric = pm_regions_counter(reader->builder, full_name);
    for (size_t i = 0; i < reader->columns->len; i++) {
        const Processor *processor = reader->columns->pdata[i];
        if (processor->table != reader->table)
            return pm_fail(error, "processor %d has counts, but no time in this table; was the file edited?",
                           processor->id);
        if (processor->calls > 0)
            add(reader, processor, metric, value_in(reader, 2 + i));
    }
    return true;
}

static bool table_goes_on(const Reader *reader)
{
    const char *text = pm_peek_text(reader->lines->source->stream, 512);
    return memchr(text, ',', strcspn(text, "\n")) && !g_str_has_prefix(text, "TABLE,") &&
           !g_str_has_prefix(text, "STRUCT,");
}

static bool read_events(Reader *reader, int count, GError **error)
{
    if (!read_columns(reader, "Event", 2, error))
        return false;
    /* The table's count may or may not include the row of the run time. */
    bool has_runtime = false;
    for (int i = 0; i < count || (i == count && has_runtime && table_goes_on(reader)); i++) {
        char **fields = next_row(reader, NULL, error);
        if (!fields)
            return false;
        if (g_str_equal(fields[0], RUNTIME_EVENT))
            has_runtime = true;
        else if (!read_event(reader, error))
            return false;
    }
    return true;
}

/* They are not read, but a file that ends among them may have lost regions. */
static bool pass_rates(Reader *reader, int count, GError **error)
{
    for (int i = 0; i <= count; i++)
        if (!pm_line_reader_next(reader->lines) || g_str_has_prefix(reader->lines->line->str, "TABLE,"))
            return pm_fail(error, "a table has too few rows; is the file cut off?");
    return true;
}

/* TABLE,Region NAME,Group N KIND,GROUP,ROWS. The name may hold commas. */
static bool read_table(Reader *reader, GError **error)
{
    g_autofree char *line = g_strdup(reader->lines->line->str);
    char **fields = split(reader), *name_end = g_strrstr(line, ",Group ");
    size_t last = reader->fields->len - 1;
    int count;
    if (last < 4 || !name_end || !pm_word_to_int(fields[last], &count))
        return pm_fail(error, "a table's title lacks its group or its number of rows; is the file cut off?");
    if (!g_str_has_suffix(fields[last - 2], " Raw"))
        return !g_str_has_suffix(fields[last - 2], " Metric") || pass_rates(reader, count, error);
    *name_end = '\0';
    reader->table++;
    reader->region = pm_regions_child(reader->builder, PM_REGION_ROOT, line + strlen(REGION_TABLE));
    pm_builder_describe(reader->builder, "group", fields[last - 1]);
    return read_times(reader, error) && read_events(reader, count, error);
}

static void remark(const Reader *reader)
{
    const char *origin = reader->builder->trial->origin;
    if (reader->has_gaps)
        pm_warn("%s: some values were not measured, and count as 0", origin);
    if (reader->has_repeats)
        pm_note("%s: a region's time is that of its first group; other groups' counts cover other calls",
                origin);
}

static bool read_process(PmTrialBuilder *builder, PmLineReader *lines, GError **error)
{
    if (likwid_probe(lines->source->stream) == PM_MATCH_UNUSABLE)
        return pm_fail(error, "%s; record each process with likwid-perfctr -m -O",
                       other_output(peek(lines->source->stream)));
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GHashTable) processors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {builder, lines, fields, processors, columns, .sources = sources, .counted = counted};
    bool awaits_table = false;
    while (pm_line_reader_next(lines)) {
        if (g_str_has_prefix(lines->line->str, REGION_TABLE)) {
            if (!read_table(&reader, error))
                return false;
            awaits_table = false;
            continue;
        }
        char **row = split(&reader);
        awaits_table |= g_str_equal(row[0], "STRUCT");
        if (fields->len > 1 && pm_word_index(row[0], "CPU name:|CPU type:|CPU clock:") >= 0)
            pm_builder_describe(builder, g_strchomp(g_strdelimit(row[0], ":", ' ')), row[1]);
    }
    if (awaits_table)
        return pm_fail(error, "ends before a region's table; is it cut off, or recorded without -m?");
    pm_regions_lack_nesting(builder);
    remark(&reader);
    return true;
}

static bool likwid_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    g_autoptr(PmTrialBuilder) builder = pm_regions_new(source, request, trials);
    return pm_builder_read(builder, read_process, error) &&
           pm_builder_finish(builder, pm_regions_subtract_children, error);
}

const PmLoader pm_loader_likwid = {
    .name = "likwid",
    .summary = "the CSV of likwid-perfctr's marker API",
    .probe = likwid_probe,
    .file_is_rank = true,
    .load = likwid_load,
};
