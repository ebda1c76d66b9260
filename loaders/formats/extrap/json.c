/* Extra-P's JSON, in its current and its legacy layout, and its JSON Lines. */
#include <math.h>

#include "loaders/formats/extrap/experiment.h"
#include "loaders/parse/json.h"
#include "loaders/parse/line_reader.h"

static GArray *new_numbers(void)
{
    return g_array_new(false, false, sizeof(double));
}

static bool add_number(GArray *numbers, const json_t *value, const char *key, GError **error)
{
    double number = json_number_value(value);
    if (!json_is_number(value) || fabs(number) > PM_LARGEST_VALUE)
        return pm_fail(error, "'%.80s' is missing, or holds something other than numbers up to 1e100", key);
    g_array_append_val(numbers, number);
    return true;
}

/* The member is a number, or an array of at least one. */
static bool add_numbers(GArray *numbers, const json_t *object, const char *key, GError **error)
{
    const json_t *value = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_number(numbers, json_array_get(value, i), key, error))
            return false;
    return json_array_size(value) || add_number(numbers, value, key, error);
}

static bool read_series(PmExtrap *experiment, const char *path, const char *metric, const json_t *list,
                        GError **error)
{
    g_autoptr(GArray) coordinates = new_numbers();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        PmExtrapPoint *point = add_numbers(g_array_set_size(coordinates, 0), item, "point", error)
                                   ? pm_extrap_point(experiment, coordinates, error)
                                   : NULL;
        if (!point || !add_numbers(pm_extrap_series(point, path, metric)->values, item, "values", error))
            return false;
    }
    return json_is_array(list) || pm_fail(error, "is no array of points and their values");
}

static bool read_current(PmExtrap *experiment, const json_t *root, GError **error)
{
    const json_t *parameters = json_object_get(root, "parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++)
        if (!pm_extrap_add_parameter(experiment, json_string_value(json_array_get(parameters, i)), error))
            return false;
    json_t *paths = json_object_get(root, "measurements");
    for (void *path = json_object_iter(paths); path; path = json_object_iter_next(paths, path)) {
        json_t *metrics = json_object_iter_value(path);
        const char *name = json_object_iter_key(path);
        if (!json_is_object(metrics))
            return pm_fail(error, "call path '%.80s' holds no object of metrics", name);
        for (void *at = json_object_iter(metrics); at; at = json_object_iter_next(metrics, at)) {
            if (!read_series(experiment, name, json_object_iter_key(at), json_object_iter_value(at), error)) {
                g_prefix_error(error, "call path '%.80s', metric '%.80s': ", name, json_object_iter_key(at));
                return false;
            }
        }
    }
    return true;
}

/* `values` has a member for each parameter. */
static PmExtrapPoint *find_point(PmExtrap *experiment, const json_t *values, GError **error)
{
    g_autoptr(GArray) coordinates = new_numbers();
    for (size_t i = 0; i < experiment->parameters->len; i++) {
        const char *name = experiment->parameters->pdata[i];
        if (!add_number(coordinates, json_object_get(values, name), name, error))
            return NULL;
    }
    return pm_extrap_point(experiment, g_array_set_size(coordinates, (unsigned)json_object_size(values)),
                           error);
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

/* The member `wanted` of the element that the item's `key` refers to. */
static json_t *follow_id(const json_t *index, const json_t *item, const char *key, const char *wanted,
                         GError **error)
{
    g_autofree char *id = g_strdup_printf("%.17g", json_number_value(json_object_get(item, key)));
    json_t *found = json_object_get(json_object_get(index, id), wanted);
    if (json_is_number(json_object_get(item, key)) &&
        (g_str_equal(wanted, "name") ? json_is_string(found) : json_is_array(found)))
        return found;
    pm_fail(error, "%s %s is not the id of just one element with its '%s'", key, id, wanted);
    return NULL;
}

typedef struct {
    const json_t *parameters, *paths, *metrics, *coordinates;
} Legacy;

static bool read_measurement(PmExtrap *experiment, const Legacy *legacy, const json_t *item, GError **error)
{
    const json_t *path = follow_id(legacy->paths, item, "callpath_id", "name", error);
    const json_t *metric = path ? follow_id(legacy->metrics, item, "metric_id", "name", error) : NULL;
    const json_t *pairs =
        metric ? follow_id(legacy->coordinates, item, "coordinate_id", "parameter_value_pairs", error) : NULL;
    g_autoptr(json_t) values = json_object();
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        const json_t *name = follow_id(legacy->parameters, pair, "parameter_id", "name", error);
        if (!name)
            return false;
        json_object_set(values, json_string_value(name), json_object_get(pair, "parameter_value"));
    }
    PmExtrapPoint *point = pairs ? find_point(experiment, values, error) : NULL;
    return point &&
           add_numbers(pm_extrap_series(point, json_string_value(path), json_string_value(metric))->values,
                       item, "value", error);
}

static bool read_legacy(PmExtrap *experiment, const json_t *root, GError **error)
{
    const json_t *list = json_object_get(root, "parameters");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!pm_extrap_add_parameter(experiment, pm_json_text(json_array_get(list, i), "name"), error))
            return false;
    g_autoptr(json_t) parameters = index_by_id(root, "parameters");
    g_autoptr(json_t) paths = index_by_id(root, "callpaths");
    g_autoptr(json_t) metrics = index_by_id(root, "metrics");
    g_autoptr(json_t) coordinates = index_by_id(root, "coordinates");
    Legacy legacy = {parameters, paths, metrics, coordinates};
    list = json_object_get(root, "measurements");
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_measurement(experiment, &legacy, json_array_get(list, i), error)) {
            g_prefix_error(error, "measurement %zu: ", i + 1);
            return false;
        }
    }
    return true;
}

bool pm_extrap_read_json(PmExtrap *experiment, const PmSource *source, GError **error)
{
    g_autoptr(json_t) root = pm_json_document_read(source, JSON_REJECT_DUPLICATES, error);
    if (!root)
        return false;
    if ((json_object_get(root, "callpaths") ? read_legacy : read_current)(experiment, root, error))
        return true;
    g_prefix_error(error, "%s: ", source->path);
    return false;
}

static bool read_json_line(PmExtrap *experiment, const GString *line, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) item = json_loadb(line->str, line->len, JSON_DECODE_INT_AS_REAL, &fault);
    if (!item)
        return pm_fail(error, "is not valid JSON: %s; write one whole object on each line", fault.text);
    json_t *values = json_object_get(item, "params");
    for (void *at = json_object_iter(values); at && !experiment->points->len;
         at = json_object_iter_next(values, at))
        if (!pm_extrap_add_parameter(experiment, json_object_iter_key(at), error))
            return false;
    const json_t *path = json_object_get(item, "callpath"), *metric = json_object_get(item, "metric");
    if (!json_object_size(values) || (path && !json_is_string(path)) || (metric && !json_is_string(metric)))
        return pm_fail(error, "'params' must be an object of numbers, and 'callpath' and 'metric' texts");
    PmExtrapPoint *point = find_point(experiment, values, error);
    return point &&
           add_numbers(pm_extrap_series(point, json_string_value(path), json_string_value(metric))->values,
                       item, "value", error);
}

bool pm_extrap_read_json_lines(PmExtrap *experiment, const PmSource *source, GError **error)
{
    g_auto(PmLineReader) lines = pm_line_reader(source);
    while (pm_line_reader_next(&lines))
        if (!read_json_line(experiment, lines.line, error))
            return pm_line_reader_blame(&lines, error);
    return true;
}
