#include "loaders/formats/tau/file.h"

#include <math.h>

#include "core/base/number.h"
#include "core/base/text.h"
#include "core/trial/counters.h"
#include "loaders/formats/tau/rows.h"
#include "loaders/io/stream.h"

#define CUT_OFF "; did the job hit its time limit?"

/* Rows mostly come in the order they had before. After this many wrong guesses, they are looked up at once.
 */
enum {
    MOST_TRUST = 4
};

/* A communication matrix has a name for each rank, and a worker need not remember them all. */
enum {
    MOST_COUNTER_NAMES = 1 << 13
};

G_STATIC_ASSERT(PM_TEXT_BLOCK <= PM_NUMBER_PADDING);

struct PmTauParser {
    PmEvents *events;
    PmKnownRows known;
    PmKnownRow *first;         /* of the last file */
    PmKnownRow **guess;        /* at the next row: `first`, or the latest row's successor */
    GHashTable *counter_names; /* from a file's spelling to the interned name, which spares the lock */
    GString *spelling;
};

/* Without its line end and trailing blanks. */
typedef struct {
    const char *start, *end;
    const char *next; /* the start of the following line */
    bool terminated;
} Line;

/* The order of the numbers in a timer row. */
static const PmField columns[] = {PM_CALLS, PM_CHILD_CALLS, PM_EXCLUSIVE, PM_INCLUSIVE};

/* The next line that is not blank; its start is the file's end if there is none. */
static Line read_line(const PmTauFile *file, const char *at)
{
    while (at < file->end && g_ascii_isspace(*at))
        at++;
    const char *newline = at < file->end ? memchr(at, '\n', (size_t)(file->end - at)) : NULL;
    Line line = {at, newline ? newline : file->end, newline ? newline + 1 : file->end, newline != NULL};
    while (line.end > at && g_ascii_isspace(line.end[-1]))
        line.end--;
    return line;
}

static size_t line_number(const PmTauFile *file, const char *at)
{
    return 1 + pm_count_newlines(file->text, (size_t)(at - file->text));
}

static const char *find_in_line(Line line, const char *text)
{
    return memmem(line.start, (size_t)(line.end - line.start), text, strlen(text));
}

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* For "<count> <word>...": returns where the word starts, or NULL. */
static const char *read_count(Line line, const char *word, size_t *count)
{
    double number;
    const char *at = pm_parse_number(line.start, &number);
    if (!at || number < 0 || number > G_MAXINT || number != floor(number))
        return NULL;
    *count = (size_t)number;
    at = skip_blanks(at);
    return strncmp(at, word, strlen(word)) == 0 ? at : NULL;
}

bool pm_tau_file_open(PmTauFile *file, GString *content, GError **error)
{
    size_t length = content->len;
    memset(g_string_set_size(content, length + PM_NUMBER_PADDING)->str + length, 0, PM_NUMBER_PADDING);
    const char *text = g_string_truncate(content, length)->str;
    *file = (PmTauFile){.text = text, .end = text + length};
    if (!length)
        return pm_fail(error, "1: the file is empty" CUT_OFF);
    Line first = read_line(file, text);
    file->tag = read_count(first, "templated_functions", &file->timers);
    file->tag_end = first.end;
    Line second = read_line(file, first.next);
    if (!file->tag)
        return pm_fail(error,
                       "1: not a TAU profile, which starts with 'N templated_functions'; move it away");
    if (!second.terminated)
        return pm_fail(error, "%zu: file ends in its header" CUT_OFF, line_number(file, second.start));
    if (*second.start != '#')
        return pm_fail(error, "%zu: expected '# Name Calls Subrs Excl Incl'; was the file edited?",
                       line_number(file, second.start));
    const char *xml = memchr(second.start, '<', (size_t)(second.end - second.start));
    file->metadata = xml ? xml : second.end;
    file->metadata_end = second.end;
    second.end = file->metadata;
    file->has_squares = find_in_line(second, "SumExclSqr") != NULL;
    file->rows = second.next;
    return true;
}

char *pm_tau_file_metric(const PmTauFile *file)
{
    Line tag = {.start = file->tag, .end = file->tag_end};
    const char *multi = find_in_line(tag, "_MULTI_");
    if (multi) {
        multi += strlen("_MULTI_");
        return g_strndup(multi, (size_t)(tag.end - multi));
    }
    return g_strdup(find_in_line(tag, "_hw_counters") ? "Hardware Counter" : "Time");
}

PmTauParser *pm_tau_parser_new(PmEvents *events)
{
    PmTauParser *parser = g_new0(PmTauParser, 1);
    parser->events = events;
    parser->counter_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    parser->spelling = g_string_new(NULL);
    pm_known_rows_init(&parser->known);
    return parser;
}

void pm_tau_parser_free(PmTauParser *parser)
{
    pm_known_rows_clear(&parser->known);
    g_hash_table_unref(parser->counter_names);
    g_string_free(parser->spelling, true);
    g_free(parser);
}

/* Reads one blank-separated number that lies before `end`. */
static const char *read_number(const PmTauFile *file, const char *at, const char *end, double *number,
                               GError **error)
{
    at = skip_blanks(at);
    const char *next = at < end ? pm_parse_number(at, number) : NULL;
    if (next && (next == end || g_ascii_isspace(*next)))
        return next;
    if (at >= end)
        pm_fail(error, "%zu: the row has too few numbers; was the file edited?", line_number(file, end));
    else
        pm_fail(error, "%zu: '%.*s' is not a finite number of a plausible size; measure again",
                line_number(file, at), (int)MIN(strcspn(at, " \t\r\n"), 40), at);
    return NULL;
}

typedef struct {
    uint32_t event;
    PmCell cell;
} Row;

/* Names are not escaped, so a row is taken apart from the right. Returns the start of the next row. */
static const char *parse_row_in_full(PmTauParser *parser, const PmTauFile *file, Line line, Row *row,
                                     GError **error)
{
    static const char group_mark[] = " GROUP=\"";
    const char *numbers_end = line.end;
    g_autofree char *groups = NULL;
    const char *mark =
        line.end[-1] == '"' ? g_strrstr_len(line.start, line.end - 1 - line.start, group_mark) : NULL;
    if (mark) {
        numbers_end = mark;
        groups = g_strndup(mark + strlen(group_mark), (size_t)(line.end - 1 - mark) - strlen(group_mark));
    }
    const char *quote = memrchr(line.start, '"', (size_t)(numbers_end - line.start));
    if (*line.start != '"' || !quote || quote == line.start ||
        memchr(line.start, 0, (size_t)(line.end - line.start))) {
        pm_fail(error, "%zu: expected a timer row, as line 1 announces %zu; was the file edited?",
                line_number(file, line.start), file->timers);
        return NULL;
    }

    const char *at = quote + 1, *counts_end = at;
    for (size_t i = 0; at && i < G_N_ELEMENTS(columns); i++) {
        at = read_number(file, at, numbers_end, &row->cell.field[columns[i]], error);
        counts_end = columns[i] == PM_CHILD_CALLS ? at : counts_end;
    }
    const char *tail = at;
    double call_records = 0;
    for (int i = 0; at && i < 1 + file->has_squares; i++)
        at = read_number(file, at, numbers_end, &call_records, error);
    if (!at)
        return NULL;
    if (skip_blanks(at) < numbers_end) {
        pm_fail(error, "%zu: the row has more numbers than line 2 names; was the file edited?",
                line_number(file, at));
        return NULL;
    }

    g_autofree char *name = g_strndup(line.start + 1, (size_t)(quote - line.start - 1));
    row->event = pm_events_intern(parser->events, name, groups ? groups : "");
    if (!file->has_squares && call_records == 0 && quote[1] == ' ' && row->cell.field[PM_CALLS] >= 0 &&
        row->cell.field[PM_CHILD_CALLS] >= 0)
        pm_known_rows_add(&parser->known, &(PmRowParts){.head = line.start,
                                                        .tail = tail,
                                                        .head_length = (size_t)(quote + 1 - line.start),
                                                        .counts_length = (size_t)(counts_end - quote),
                                                        .tail_length = (size_t)(line.next - tail),
                                                        .calls = row->cell.field[PM_CALLS],
                                                        .child_calls = row->cell.field[PM_CHILD_CALLS],
                                                        .event = row->event});
    for (size_t i = 0; (double)i < call_records && line.next < file->end; i++)
        line = read_line(file, line.next);
    return line.next;
}

static inline bool starts_with(const char *at, const char *end, const char *text, size_t length)
{
    return (size_t)(end - at) >= length && memcmp(at, text, length) == 0;
}

/* A known row that may have this one's name. */
static inline PmKnownRow *look_up_row(const PmTauParser *parser, const char *at, const char *end)
{
    const char *quote = at < end ? memchr(at + 1, '"', (size_t)(end - at - 1)) : NULL;
    return quote ? pm_known_rows_slot(&parser->known, pm_known_rows_hash(at, (size_t)(quote + 1 - at)))->row
                 : NULL;
}

static inline const char *parse_value(const char *at, double *value)
{
    const char *end = pm_parse_short_number(at, value);
    if (G_LIKELY(end) || *at == '-')
        return end;
    double unusual = 0; /* so that the caller's value can stay in a register */
    end = pm_parse_number(at, &unusual);
    *value = unusual;
    return end;
}

/* The quick way: returns the start of the next row, or NULL if this is not the known row with other numbers,
 * or is in any way unusual. */
static inline const char *parse_known_row(const PmKnownRow *known, const char *at, const char *end,
                                          PmCellSet *cells)
{
    /* Threads that do the same work make the same calls. */
    double counts[] = {known->calls, known->child_calls}, exclusive, inclusive;
    if (G_LIKELY(starts_with(at, end, known->text, known->lead_length))) {
        at += known->lead_length;
    } else {
        if (!starts_with(at, end, known->text, known->head_length + 1))
            return NULL;
        at += known->head_length + 1;
        for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
            if (!(at = parse_value(at, &counts[i])) || *at++ != ' ')
                return NULL;
    }
    const char *first = at;
    if (!(at = parse_value(at, &exclusive)) || *at++ != ' ')
        return NULL;
    /* A routine that calls no other has the same value twice. */
    size_t length = (size_t)(at - first);
    if (length <= PM_TEXT_BLOCK && pm_same_text_block(first, at, length)) {
        inclusive = exclusive;
        at += length - 1;
    } else if (!(at = parse_value(at, &inclusive))) {
        return NULL;
    }
    if (!starts_with(at, end, known->text + known->lead_length, known->tail_length))
        return NULL;
    if (known->event != PM_NO_EVENT)
        pm_cell_set_put(cells, known->event, exclusive, inclusive, counts[0], counts[1]);
    return at + known->tail_length;
}

/* Reads rows for as long as the quick way works, and returns how many. */
__attribute__((noinline)) static size_t parse_known_rows(PmTauParser *parser, const char **cursor,
                                                         const char *end, size_t most, PmCellSet *cells)
{
    const char *at = *cursor;
    PmKnownRow **guess = parser->guess;
    size_t done = 0;
    for (int trust = MOST_TRUST; done < most;) {
        bool guessed = *guess && trust > 0;
        PmKnownRow *known = guessed ? *guess : look_up_row(parser, at, end);
        const char *next = known ? parse_known_row(known, at, end, cells) : NULL;
        if (G_UNLIKELY(!next)) {
            if (!guessed)
                break;
            *guess = NULL; /* so that this row is looked up */
            trust--;
            continue;
        }
        if (guessed)
            trust = MOST_TRUST;
        else if (known == *guess)
            trust = 1;
        *guess = known;
        guess = &known->successor;
        at = next;
        done++;
    }
    parser->guess = guess;
    *cursor = at;
    return done;
}

/* Returns the start of the next row. */
static const char *parse_unusual_row(PmTauParser *parser, const PmTauFile *file, Line line, PmCellSet *cells,
                                     size_t *negative_line, GError **error)
{
    Row row;
    const char *next = parse_row_in_full(parser, file, line, &row, error);
    if (!next)
        return NULL;
    for (PmField field = 0; field < PM_FIELD_COUNT; field++) {
        if (row.cell.field[field] < 0 && !*negative_line)
            *negative_line = line_number(file, line.start);
        row.cell.field[field] = fmax(row.cell.field[field], 0);
    }
    if (row.event != PM_NO_EVENT)
        pm_cell_set_add(cells, row.event, &row.cell);
    return next;
}

static const char *counter_name(PmTauParser *parser, const char *start, const char *end)
{
    const char *spelling =
        g_string_append_len(g_string_truncate(parser->spelling, 0), start, end - start)->str;
    const char *name = g_hash_table_lookup(parser->counter_names, spelling);
    if (!name) {
        name = pm_counter_name(spelling);
        if (g_hash_table_size(parser->counter_names) == MOST_COUNTER_NAMES)
            g_hash_table_remove_all(parser->counter_names);
        g_hash_table_insert(parser->counter_names, g_strdup(spelling), (void *)name);
    }
    return name;
}

/* A rate over no time is inf or nan. That does not cost the thread its timers, so strtod reads these. */
static const char *parse_any_number(const char *at, double *number)
{
    const char *end = pm_parse_number(skip_blanks(at), number);
    if (end && g_ascii_isspace(*end))
        return end;
    char *next;
    *number = g_ascii_strtod(at, &next);
    return next;
}

static bool parse_user_event(PmTauParser *parser, Line line, GArray *counters)
{
    const char *quote = memrchr(line.start, '"', (size_t)(line.end - line.start));
    if (*line.start != '"' || !quote || quote == line.start)
        return false;
    PmCounter counter;
    double *numbers[] = {&counter.count, &counter.max, &counter.min, &counter.mean, &counter.sum_of_squares};
    const char *at = quote + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const char *next = parse_any_number(at, numbers[i]);
        if (next == at || next > line.end)
            return false;
        at = next;
    }
    if (counters) {
        counter.name = counter_name(parser, line.start + 1, quote);
        g_array_append_val(counters, counter);
    }
    return at == line.end;
}

static bool read_user_events(PmTauParser *parser, const PmTauFile *file, Line line, GArray *counters,
                             GError **error)
{
    size_t count;
    if (!read_count(line, "userevents", &count))
        return pm_fail(error, "%zu: expected 'N userevents' or the end of the file; is it cut off?",
                       line_number(file, line.start));
    Line heading = read_line(file, line.next);
    if (*heading.start == '#')
        line = heading;
    for (size_t seen = 0; seen < count; seen++) {
        line = read_line(file, line.next);
        if (line.start < file->end &&
            ((line.terminated && !counters) || parse_user_event(parser, line, counters)))
            continue;
        if (!line.terminated)
            return pm_fail(error, "%zu: file ends after %zu of %zu user events" CUT_OFF,
                           line_number(file, line.start), seen, count);
        return pm_fail(error, "%zu: expected a user event's name and five numbers; was the file edited?",
                       line_number(file, line.start));
    }
    if (counters)
        pm_counters_merge(counters);
    return true;
}

static bool read_rest(PmTauParser *parser, const PmTauFile *file, const char *at, GArray *counters,
                      GError **error)
{
    Line line = read_line(file, at);
    size_t aggregates;
    if (!read_count(line, "aggregates", &aggregates)) {
        if (!line.terminated)
            return pm_fail(error, "%zu: file ends before its line 'N aggregates'" CUT_OFF,
                           line_number(file, line.start));
        return pm_fail(error,
                       "%zu: expected 'N aggregates' after the %zu rows that line 1 announces; was the "
                       "file edited?",
                       line_number(file, line.start), file->timers);
    }
    for (size_t i = 0; i <= aggregates && line.start < file->end; i++)
        line = read_line(file, line.next);
    return line.start == file->end || read_user_events(parser, file, line, counters, error);
}

bool pm_tau_parse_rows(PmTauParser *parser, const PmTauFile *file, PmCellSet *cells, GArray *counters,
                       size_t *negative_line, GError **error)
{
    const char *at = file->rows;
    parser->guess = &parser->first;
    *negative_line = 0;
    for (size_t seen = 0; seen < file->timers; seen++) {
        if (!file->has_squares)
            seen += parse_known_rows(parser, &at, file->end, file->timers - seen, cells);
        if (seen == file->timers)
            break;
        Line line = read_line(file, at);
        if (!line.terminated)
            return pm_fail(error, "%zu: file ends after %zu of %zu events" CUT_OFF,
                           line_number(file, line.start), seen, file->timers);
        if (!(at = parse_unusual_row(parser, file, line, cells, negative_line, error)))
            return false;
    }
    return read_rest(parser, file, at, counters, error);
}
