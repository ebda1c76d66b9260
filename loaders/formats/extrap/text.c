/* Extra-P's text syntax: a keyword and its argument on each line. */
#include <string.h>

#include "core/base/number.h"
#include "core/base/text.h"
#include "loaders/formats/extrap/experiment.h"
#include "loaders/parse/line_reader.h"

typedef struct {
    PmExtrap *experiment;
    GArray *points; /* as listed, so one may come twice */
    GString *region;
    uint32_t path, metric;
    unsigned next; /* the point of the next DATA line */
    bool awaits_data;
} Reader;

/* Appends numbers up to a parenthesis or the end, and moves `at` there. */
static bool read_numbers(const char **at, GArray *numbers, size_t most, GError **error)
{
    while (*(*at = pm_skip_blanks(*at)) && **at != '(' && **at != ')' && most-- > 0) {
        double number;
        const char *end = pm_parse_number(*at, &number);
        if (!end || (*end && *end != ' ' && !strchr("\t\r()", *end)))
            return pm_fail(error, "'%.*s' is no number; write numbers such as 1.5 with blanks between them",
                           (int)MIN(strcspn(*at, " "), 40), *at);
        g_array_append_val(numbers, number);
        *at = end;
    }
    return true;
}

static bool read_parameters(Reader *reader, const char *text, GError **error)
{
    if (reader->points->len)
        return pm_fail(error, "the parameters must come before the points");
    g_auto(GStrv) names = g_strsplit(text, " ", -1);
    for (char **name = names; *name; name++)
        if (!pm_extrap_add_parameter(reader->experiment, *name, error))
            return false;
    return true;
}

static bool read_points(Reader *reader, const char *at, GError **error)
{
    g_autoptr(GArray) coordinates = g_array_new(false, false, sizeof(double));
    while (*(at += strspn(at, " "))) {
        bool enclosed = *at == '(';
        at += enclosed;
        if (!read_numbers(&at, g_array_set_size(coordinates, 0), enclosed ? SIZE_MAX : 1, error))
            return false;
        if (enclosed ? *at != ')' : !coordinates->len)
            return pm_fail(error, "the parentheses do not match; write points as (20 1) (20 2)");
        at += enclosed;
        if (!pm_extrap_check_coordinates(reader->experiment, coordinates->len, error))
            return false;
        PmExtrapCoordinates place = {.count = coordinates->len};
        memcpy(place.values, coordinates->data, place.count * sizeof(double));
        uint32_t point = pm_extrap_point(reader->experiment, &place);
        g_array_append_val(reader->points, point);
    }
    return true;
}

static bool refuse_data_lines(const Reader *reader, unsigned count, GError **error)
{
    return pm_fail(error, "region '%.80s' has %u DATA line%s for %u point%s; give it one for each",
                   reader->region->str, count, pm_plural(count), reader->points->len,
                   pm_plural(reader->points->len));
}

static bool end_block(Reader *reader, GError **error)
{
    if (reader->next && reader->next < reader->points->len)
        return refuse_data_lines(reader, reader->next, error);
    reader->next = 0;
    reader->awaits_data = true;
    return true;
}

static bool read_region(Reader *reader, const char *text, GError **error)
{
    if (!end_block(reader, error))
        return false;
    reader->path = pm_extrap_path(reader->experiment, g_string_assign(reader->region, text)->str);
    return true;
}

static bool read_metric(Reader *reader, const char *text, GError **error)
{
    reader->metric = pm_extrap_metric(reader->experiment, text);
    return end_block(reader, error);
}

static bool read_data(Reader *reader, const char *at, GError **error)
{
    if (reader->next >= reader->points->len)
        return refuse_data_lines(reader, reader->next + 1, error);
    PmExtrap *experiment = reader->experiment;
    unsigned before = experiment->values->len;
    if (!read_numbers(&at, experiment->values, SIZE_MAX, error))
        return false;
    if (*at || experiment->values->len == before)
        return pm_fail(error, "DATA needs one or more numbers, and nothing else");
    reader->awaits_data = false;
    pm_extrap_end_entry(experiment, g_array_index(reader->points, uint32_t, reader->next++), reader->path,
                        reader->metric);
    return true;
}

static bool read_line(Reader *reader, GString *line, GError **error)
{
    static bool (*const readers[])(Reader *, const char *, GError **) = {read_parameters, read_points,
                                                                         read_metric, read_region, read_data};
    /* Nearly all lines are such, and need no tidying. */
    if (strncmp(line->str, "DATA ", strlen("DATA ")) == 0)
        return read_data(reader, line->str + strlen("DATA "), error);
    char *keyword = pm_squeeze_spaces(g_strdelimit(line->str, "\t\v\f\r", ' '));
    char *argument = keyword + strcspn(keyword, " ");
    if (*argument)
        *argument++ = '\0';
    int index = pm_word_index(keyword, "PARAMETER|POINTS|METRIC|REGION|DATA");
    if (index >= 0)
        return readers[index](reader, argument, error);
    return *keyword == '#' ||
           pm_fail(error, "'%.40s' is no keyword; use PARAMETER, POINTS, METRIC, REGION or DATA", keyword);
}

bool pm_extrap_read_text(PmExtrap *experiment, const PmSource *source, GError **error)
{
    g_autoptr(GArray) points = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GString) region = g_string_new(NULL);
    Reader reader = {experiment, points, region, .path = pm_extrap_path(experiment, NULL),
                     .metric = pm_extrap_metric(experiment, NULL)};
    g_auto(PmLineReader) lines = pm_line_reader(source);
    while (pm_line_reader_next(&lines))
        if (!read_line(&reader, lines.line, error))
            return pm_line_reader_blame(&lines, error);
    bool ok = reader.awaits_data ? refuse_data_lines(&reader, 0, error) : end_block(&reader, error);
    return ok || pm_line_reader_blame(&lines, error);
}
