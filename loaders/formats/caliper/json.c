/* The syntax of json-split: a table whose cells are values, or indices into a forest of labels. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/caliper/records.h"
#include "loaders/parse/json.h"

typedef struct {
    PmCaliperAttribute *attribute;
    bool is_value;
} Column;

typedef struct {
    PmCaliper *caliper;
    Column *columns;
    PmCaliperStep *steps;
    size_t n_columns, n_steps;
} Reader;

/* A column is headed by its alias, which hides the operations that the name of Spot's attributes lists. */
static const char *attribute_name(const char *heading)
{
    static const char *const names[] = {"min#inclusive#sum#time.duration", "max#inclusive#sum#time.duration",
                                        "avg#inclusive#sum#time.duration", "sum#inclusive#sum#time.duration"};
    int index = pm_word_index(heading, "Min time/rank|Max time/rank|Avg time/rank|Total time");
    return index < 0 ? heading : names[index];
}

/* The syntax has no types, so the first value tells. */
static bool holds_numbers(const json_t *rows, size_t column)
{
    for (size_t r = 0; r < json_array_size(rows); r++) {
        const json_t *cell = json_array_get(json_array_get(rows, r), column);
        double number;
        if (!json_is_null(cell))
            return json_is_number(cell) ||
                   (json_is_string(cell) && pm_text_to_number(json_string_value(cell), &number));
    }
    return false;
}

static bool read_columns(Reader *reader, const json_t *root, GError **error)
{
    for (size_t c = 0; c < reader->n_columns; c++) {
        const char *heading = json_string_value(json_array_get(json_object_get(root, "columns"), c));
        const json_t *about = json_array_get(json_object_get(root, "column_metadata"), c);
        if (!heading || !json_is_boolean(json_object_get(about, "is_value")))
            return pm_fail(error, "column %zu lacks its name or is_value; the file is damaged", c + 1);
        const char *unit = pm_json_text(about, "attribute.unit");
        Column *column = &reader->columns[c];
        column->is_value = json_is_true(json_object_get(about, "is_value"));
        column->attribute = pm_caliper_add_attribute(
            reader->caliper, attribute_name(heading), pm_json_text(about, "attribute.alias"),
            unit ? unit : pm_json_text(about, "time.unit"),
            column->is_value && holds_numbers(json_object_get(root, "data"), c));
    }
    return true;
}

static PmCaliperStep *find_step(const Reader *reader, const json_t *index, GError **error)
{
    double number = json_is_number(index) ? json_number_value(index) : -1;
    if (number >= 0 && number < (double)reader->n_steps && number == floor(number))
        return &reader->steps[(size_t)number];
    pm_fail(error, "an index is none of the %zu nodes; the file is damaged", reader->n_steps);
    return NULL;
}

/* Interned, if it is not a text already. */
static const char *as_text(const json_t *value)
{
    if (json_is_string(value))
        return json_string_value(value);
    g_autofree char *text = json_is_number(value) ? g_strdup_printf("%.15g", json_number_value(value))
                                                  : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    return pm_intern(text);
}

static bool read_nodes(Reader *reader, const json_t *nodes, GError **error)
{
    for (size_t n = 0; n < reader->n_steps; n++) {
        const json_t *label = json_object_get(json_array_get(nodes, n), "label");
        const json_t *parent = json_object_get(json_array_get(nodes, n), "parent");
        if (!label)
            return pm_fail(error, "node %zu has no label; the file is damaged", n);
        reader->steps[n] = (PmCaliperStep){.name = as_text(label), .node = PM_NO_NODE};
        if (parent && !json_is_null(parent) && !(reader->steps[n].caller = find_step(reader, parent, error)))
            return false;
    }
    return true;
}

static bool read_cell(const Reader *reader, Column column, const json_t *cell, GError **error)
{
    if (json_is_null(cell))
        return true;
    if (column.is_value)
        return json_is_number(cell)
                   ? pm_caliper_put_number(reader->caliper, column.attribute, json_number_value(cell), error)
                   : pm_caliper_put_text(reader->caliper, column.attribute, as_text(cell), error);
    PmCaliperStep *step = find_step(reader, cell, error);
    bool of_frames = strcmp(column.attribute->name, PM_CALIPER_FRAME) == 0;
    if (of_frames || strcmp(column.attribute->name, "path") == 0)
        pm_caliper_put_chain(reader->caliper, step, of_frames);
    return step && pm_caliper_put_text(reader->caliper, column.attribute, step->name, error);
}

static bool read_row(const Reader *reader, const json_t *row, GError **error)
{
    if (json_array_size(row) != reader->n_columns)
        return pm_fail(error, "has %zu cells for %zu columns; the file is damaged", json_array_size(row),
                       reader->n_columns);
    for (size_t c = 0; c < reader->n_columns; c++)
        if (!read_cell(reader, reader->columns[c], json_array_get(row, c), error))
            return false;
    return pm_caliper_end_record(reader->caliper, error);
}

static bool read_table(PmCaliper *caliper, json_t *root, GError **error)
{
    static const char *const parts[] = {"data", "columns", "column_metadata", "nodes"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!json_is_array(json_object_get(root, parts[i])))
            return pm_fail(error, "has no array '%s'; write it with Caliper's format json-split", parts[i]);
    const json_t *rows = json_object_get(root, "data"), *nodes = json_object_get(root, "nodes");
    size_t n_columns = json_array_size(json_object_get(root, "columns"));
    g_autofree Column *columns = g_new0(Column, n_columns + 1);
    g_autofree PmCaliperStep *steps = g_new0(PmCaliperStep, json_array_size(nodes) + 1);
    Reader reader = {caliper, columns, steps, n_columns, json_array_size(nodes)};
    if (!read_columns(&reader, root, error) || !read_nodes(&reader, nodes, error))
        return false;
    for (size_t r = 0; r < json_array_size(rows); r++) {
        if (!read_row(&reader, json_array_get(rows, r), error)) {
            g_prefix_error(error, "record %zu: ", r + 1);
            return false;
        }
    }
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at))
        if (pm_word_index(json_object_iter_key(at), "data|columns|column_metadata|nodes") < 0)
            pm_metadata_set(caliper->metadata, json_object_iter_key(at), as_text(json_object_iter_value(at)));
    return true;
}

bool pm_caliper_read_json(PmCaliper *caliper, const PmSource *source, GError **error)
{
    g_autoptr(json_t) root = pm_json_document_read(source, 0, error);
    if (!root)
        return false;
    if (read_table(caliper, root, error))
        return true;
    g_prefix_error(error, "%s: ", source->path);
    return false;
}
