/* Extra-P's JSON, in its current and its legacy layout, and its JSON Lines. The members of an object may come
 * in any order, so the points are checked, and the legacy layout's ids followed, only at the end. */
#include <math.h>

#include "loaders/formats/extrap/experiment.h"
#include "loaders/parse/json_cursor.h"

#define NO_TEXTS "'params' must be an object of numbers, and 'callpath' and 'metric' texts"

/* What a legacy measurement refers to, in the order of PmExtrapEntry. */
enum {
    POINT,
    PATH,
    METRIC,
    N_REFERENCES,
};

static const char *const REFERENCES[] = {"coordinate_id", "callpath_id", "metric_id"};

typedef struct {
    PmExtrap *experiment;
    PmJsonCursor cursor;
    json_t *root; /* without the measurements */
    GString *text;
    GArray *path_of_metric;        /* the last under which each stood, from 1 */
    PmNumbering ids[N_REFERENCES]; /* that legacy measurements name */
    bool is_legacy;

    /* Of the open measurement. */
    const char *key;
    GArray *numbers, *coordinates;
    uint32_t path, metric;
    double references[N_REFERENCES];
    uint64_t given_parameters;
} Reader;

static bool refuse_numbers(const char *key, GError **error)
{
    return pm_fail(error, "'%.80s' is missing, or holds something other than numbers up to 1e100", key);
}

static bool read_number(void *data, GError **error)
{
    Reader *reader = data;
    double number;
    if (!pm_json_cursor_number(&reader->cursor, &number))
        return pm_json_cursor_pass(&reader->cursor, error) && refuse_numbers(reader->key, error);
    g_array_append_val(reader->numbers, number);
    return true;
}

/* The member is a number, or an array of them. */
static bool read_numbers(Reader *reader, const char *key, GArray *numbers, GError **error)
{
    reader->key = key;
    reader->numbers = numbers;
    return pm_json_cursor_peek(&reader->cursor) == '['
               ? pm_json_cursor_array(&reader->cursor, read_number, reader, error)
               : read_number(reader, error);
}

/* Takes an object, and makes sure that it has given values under `key`. */
static bool read_measurement(Reader *reader, PmJsonMember member, const char *key, GError **error)
{
    unsigned before = reader->experiment->values->len;
    g_array_set_size(reader->coordinates, 0);
    return pm_json_cursor_object(&reader->cursor, member, reader, error) &&
           (reader->experiment->values->len > before || refuse_numbers(key, error));
}

static bool end_entry(Reader *reader, GError **error)
{
    const GArray *numbers = reader->coordinates;
    if (numbers->len > PM_EXTRAP_MOST_PARAMETERS)
        return pm_extrap_check_coordinates(reader->experiment, numbers->len, error);
    PmExtrapCoordinates coordinates;
    coordinates.count = numbers->len;
    memcpy(coordinates.values, numbers->data, numbers->len * sizeof(double));
    pm_extrap_end_entry(reader->experiment, pm_extrap_point(reader->experiment, &coordinates), reader->path,
                        reader->metric);
    return true;
}

static bool read_point_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    GArray *numbers = strcmp(key, "point") == 0    ? reader->coordinates
                      : strcmp(key, "values") == 0 ? reader->experiment->values
                                                   : NULL;
    return numbers ? read_numbers(reader, key, numbers, error) : pm_json_cursor_pass(&reader->cursor, error);
}

static bool read_point(void *data, GError **error)
{
    Reader *reader = data;
    return read_measurement(reader, read_point_member, "values", error) &&
           (reader->coordinates->len || refuse_numbers("point", error)) && end_entry(reader, error);
}

static bool refuse_repeat(const char *key, GError **error)
{
    return pm_fail(error, "has the key '%.80s' twice; join the two", key);
}

static bool read_metric(const char *name, void *data, GError **error)
{
    Reader *reader = data;
    reader->metric = pm_extrap_metric(reader->experiment, name);
    g_array_set_size(reader->path_of_metric, reader->experiment->metrics.count);
    uint32_t *latest = &g_array_index(reader->path_of_metric, uint32_t, reader->metric);
    if (*latest == reader->path + 1)
        return refuse_repeat(name, error);
    *latest = reader->path + 1;
    if (pm_json_cursor_peek(&reader->cursor) == '['
            ? pm_json_cursor_array(&reader->cursor, read_point, reader, error)
            : pm_json_cursor_pass(&reader->cursor, error) &&
                  pm_fail(error, "is no array of points and their values"))
        return true;
    g_prefix_error(error, "call path '%.80s', metric '%.80s': ",
                   pm_numbering_key(&reader->experiment->paths, reader->path), name);
    return false;
}

static bool read_path(const char *name, void *data, GError **error)
{
    Reader *reader = data;
    uint32_t known = reader->experiment->paths.count;
    if ((reader->path = pm_extrap_path(reader->experiment, name)) < known)
        return refuse_repeat(name, error);
    if (pm_json_cursor_peek(&reader->cursor) == '{')
        return pm_json_cursor_object(&reader->cursor, read_metric, reader, error);
    return pm_json_cursor_pass(&reader->cursor, error) &&
           pm_fail(error, "call path '%.80s' holds no object of metrics", name);
}

static bool read_legacy_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    if (strcmp(key, "value") == 0)
        return read_numbers(reader, key, reader->experiment->values, error);
    for (size_t i = 0; i < N_REFERENCES; i++)
        if (strcmp(key, REFERENCES[i]) == 0 && pm_json_cursor_number(&reader->cursor, &reader->references[i]))
            return true;
    return pm_json_cursor_pass(&reader->cursor, error);
}

/* For now the entry has the numbers of its ids. */
static bool read_legacy_measurement(void *data, GError **error)
{
    Reader *reader = data;
    for (size_t i = 0; i < N_REFERENCES; i++)
        reader->references[i] = NAN;
    if (!read_measurement(reader, read_legacy_member, "value", error))
        return false;
    uint32_t numbers[N_REFERENCES];
    for (size_t i = 0; i < N_REFERENCES; i++)
        numbers[i] = pm_numbering_add(&reader->ids[i], &reader->references[i], sizeof(double));
    pm_extrap_end_entry(reader->experiment, numbers[POINT], numbers[PATH], numbers[METRIC]);
    return true;
}

static bool read_outer_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    PmJsonCursor *cursor = &reader->cursor;
    if (json_object_get(reader->root, key))
        return refuse_repeat(key, error);
    char opening = pm_json_cursor_peek(cursor);
    bool has_measurements = strcmp(key, "measurements") == 0 && (opening == '{' || opening == '[');
    json_t *value = has_measurements ? json_null() : pm_json_cursor_value(cursor, error);
    json_object_set_new(reader->root, key, value);
    if (!has_measurements)
        return value != NULL;
    reader->is_legacy = opening == '[';
    return reader->is_legacy ? pm_json_cursor_array(cursor, read_legacy_measurement, reader, error)
                             : pm_json_cursor_object(cursor, read_path, reader, error);
}

/* The elements of one of the legacy layout's arrays, as an object with their ids as keys. */
static json_t *index_by_id(const json_t *root, const char *key)
{
    json_t *index = json_object();
    const json_t *list = json_object_get(root, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_autofree char *id =
            g_strdup_printf("%.17g", json_number_value(json_object_get(json_array_get(list, i), "id")));
        /* An id that is given twice stands for nothing. */
        json_object_set(index, id, json_object_get(index, id) ? json_null() : json_array_get(list, i));
    }
    return index;
}

/* The member `wanted` of the element that has this id, which was given under `key`. */
static json_t *follow_id(const json_t *index, double id, const char *key, const char *wanted, GError **error)
{
    g_autofree char *text = g_strdup_printf("%.17g", id);
    json_t *found = json_object_get(json_object_get(index, text), wanted);
    if (g_str_equal(wanted, "name") ? json_is_string(found) : json_is_array(found))
        return found;
    pm_fail(error, "%s %s is not the id of just one element with its '%s'", key,
            isnan(id) ? "is missing, or" : text, wanted);
    return NULL;
}

static double number_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) && fabs(json_number_value(value)) <= PM_LARGEST_VALUE
               ? json_number_value(value)
               : NAN;
}

static uint32_t legacy_point(PmExtrap *experiment, const json_t *parameters, const json_t *pairs,
                             GError **error)
{
    g_autoptr(json_t) values = json_object();
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        const json_t *name =
            follow_id(parameters, number_in(pair, "parameter_id"), "parameter_id", "name", error);
        if (!name)
            return PM_NO_NUMBER;
        json_object_set(values, json_string_value(name), json_object_get(pair, "parameter_value"));
    }
    PmExtrapCoordinates coordinates = {.count = experiment->parameters->len};
    for (size_t i = 0; i < coordinates.count; i++)
        if (isnan(coordinates.values[i] = number_in(values, experiment->parameters->pdata[i])) &&
            !refuse_numbers(experiment->parameters->pdata[i], error))
            return PM_NO_NUMBER;
    return pm_extrap_check_coordinates(experiment, json_object_size(values), error)
               ? pm_extrap_point(experiment, &coordinates)
               : PM_NO_NUMBER;
}

static uint32_t number_of_item(PmExtrap *experiment, size_t kind, const json_t *parameters,
                               const json_t *item, GError **error)
{
    if (kind == POINT)
        return legacy_point(experiment, parameters, item, error);
    return (kind == PATH ? pm_extrap_path : pm_extrap_metric)(experiment, json_string_value(item));
}

/* Gives the entries the numbers of their points, of their paths or of their metrics. */
static bool follow_references(const Reader *reader, size_t kind, GError **error)
{
    static const char *const lists[] = {"coordinates", "callpaths", "metrics"};
    PmExtrap *experiment = reader->experiment;
    g_autoptr(json_t) index = index_by_id(reader->root, lists[kind]);
    g_autoptr(json_t) parameters = index_by_id(reader->root, "parameters");
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint32_t));
    for (size_t i = 0; i < experiment->entries->len; i++) {
        PmExtrapEntry *entry = &g_array_index(experiment->entries, PmExtrapEntry, i);
        uint32_t *reference = kind == POINT ? &entry->point : kind == PATH ? &entry->path : &entry->metric;
        if (*reference == numbers->len) {
            double id;
            memcpy(&id, pm_numbering_key(&reader->ids[kind], *reference), sizeof id);
            const json_t *found = follow_id(index, id, REFERENCES[kind],
                                            kind == POINT ? "parameter_value_pairs" : "name", error);
            uint32_t number =
                found ? number_of_item(experiment, kind, parameters, found, error) : PM_NO_NUMBER;
            if (number == PM_NO_NUMBER) {
                g_prefix_error(error, "measurement %zu: ", i + 1);
                return false;
            }
            g_array_append_val(numbers, number);
        }
        *reference = g_array_index(numbers, uint32_t, *reference);
    }
    return true;
}

static bool settle_document(const Reader *reader, GError **error)
{
    PmExtrap *experiment = reader->experiment;
    const json_t *list = json_object_get(reader->root, "parameters");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const json_t *parameter = json_array_get(list, i);
        ok = pm_extrap_add_parameter(
            experiment, reader->is_legacy ? pm_json_text(parameter, "name") : json_string_value(parameter),
            error);
    }
    for (size_t kind = 0; ok && reader->is_legacy && kind < N_REFERENCES; kind++)
        ok = follow_references(reader, kind, error);
    for (size_t i = 0; ok && !reader->is_legacy && i < experiment->entries->len; i++) {
        PmExtrapEntry entry = g_array_index(experiment->entries, PmExtrapEntry, i);
        if (!(ok = pm_extrap_check_coordinates(
                  experiment, pm_numbering_length(&experiment->points, entry.point) / sizeof(double), error)))
            g_prefix_error(error, "call path '%.80s', metric '%.80s': ",
                           pm_numbering_key(&experiment->paths, entry.path),
                           pm_numbering_key(&experiment->metrics, entry.metric));
    }
    return ok;
}

static Reader new_reader(PmExtrap *experiment, const PmSource *source)
{
    return (Reader){experiment,
                    {source->stream, 1},
                    json_object(),
                    g_string_new(NULL),
                    g_array_new(false, true, sizeof(uint32_t)),
                    .coordinates = g_array_new(false, false, sizeof(double))};
}

static void clear_reader(Reader *reader)
{
    json_decref(reader->root);
    g_string_free(reader->text, true);
    g_array_unref(reader->path_of_metric);
    g_array_unref(reader->coordinates);
    for (size_t i = 0; i < N_REFERENCES; i++)
        pm_numbering_clear(&reader->ids[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

bool pm_extrap_read_json(PmExtrap *experiment, const PmSource *source, GError **error)
{
    g_auto(Reader) reader = new_reader(experiment, source);
    if (!pm_json_cursor_object(&reader.cursor, read_outer_member, &reader, error) ||
        !pm_json_cursor_end(&reader.cursor, error)) {
        g_prefix_error(error, "%s:%zu: ", source->path, reader.cursor.line);
        return false;
    }
    if (settle_document(&reader, error))
        return true;
    g_prefix_error(error, "%s: ", source->path);
    return false;
}

/* The first line names the parameters. The coordinates of unknown ones follow those of the known. */
static bool read_parameter(const char *name, void *data, GError **error)
{
    Reader *reader = data;
    const GPtrArray *parameters = reader->experiment->parameters;
    if (!reader->experiment->entries->len && !pm_extrap_add_parameter(reader->experiment, name, error))
        return false;
    unsigned place = 0;
    while (place < parameters->len && strcmp(parameters->pdata[place], name) != 0)
        place++;
    if (place < parameters->len)
        reader->given_parameters |= (uint64_t)1 << place;
    else
        place = MAX(reader->coordinates->len, parameters->len);
    g_array_set_size(reader->coordinates, MAX(reader->coordinates->len, place + 1));
    return pm_json_cursor_number(&reader->cursor, &g_array_index(reader->coordinates, double, place)) ||
           (pm_json_cursor_pass(&reader->cursor, error) && refuse_numbers(name, error));
}

static bool read_line_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    PmJsonCursor *cursor = &reader->cursor;
    if (strcmp(key, "value") == 0)
        return read_numbers(reader, key, reader->experiment->values, error);
    if (strcmp(key, "params") == 0 && pm_json_cursor_peek(cursor) == '{')
        return pm_json_cursor_object(cursor, read_parameter, reader, error);
    bool is_path = strcmp(key, "callpath") == 0;
    if (!is_path && strcmp(key, "metric") != 0)
        return pm_json_cursor_pass(cursor, error);
    if (!pm_json_cursor_text(cursor, reader->text, NO_TEXTS, error))
        return false;
    *(is_path ? &reader->path : &reader->metric) =
        (is_path ? pm_extrap_path : pm_extrap_metric)(reader->experiment, reader->text->str);
    return true;
}

static bool read_line(Reader *reader, GError **error)
{
    PmExtrap *experiment = reader->experiment;
    size_t line = reader->cursor.line;
    reader->given_parameters = reader->path = reader->metric = 0;
    bool ok = read_measurement(reader, read_line_member, "value", error);
    if (reader->cursor.line > line) {
        g_clear_error(error);
        return pm_fail(
            error, "is not valid JSON: the line ends inside its object; write one whole object on each line");
    }
    if (!ok || !(reader->coordinates->len || pm_fail(error, NO_TEXTS)))
        return false;
    for (size_t i = 0; i < experiment->parameters->len; i++)
        if (!(reader->given_parameters >> i & 1))
            return refuse_numbers(experiment->parameters->pdata[i], error);
    return pm_extrap_check_coordinates(experiment, reader->coordinates->len, error) &&
           end_entry(reader, error);
}

bool pm_extrap_read_json_lines(PmExtrap *experiment, const PmSource *source, GError **error)
{
    g_auto(Reader) reader = new_reader(experiment, source);
    /* Both get the number 0. */
    pm_extrap_path(experiment, NULL);
    pm_extrap_metric(experiment, NULL);
    for (bool goes_on = true; goes_on;) {
        goes_on = pm_json_cursor_peek(&reader.cursor);
        size_t line = reader.cursor.line;
        if (!(goes_on ? read_line(&reader, error) : pm_json_cursor_end(&reader.cursor, error))) {
            g_prefix_error(error, "%s:%zu: ", source->path, line);
            return false;
        }
    }
    return true;
}
