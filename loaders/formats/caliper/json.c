/* The syntax of json-split: a table whose cells are values, or indices into a forest of labels. */
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/caliper/records.h"
#include "loaders/parse/json_cursor.h"

enum {
    CELLS_A_BLOCK = 1 << 16
};

/* Among the cells, which are otherwise numbers. */
#define EMPTY NAN
#define NEXT_TEXT INFINITY

typedef struct {
    PmCaliperAttribute *attribute;
    bool is_value, is_chain, is_of_frames;
    bool has_cells, holds_numbers; /* the syntax has no types, so the first value tells */
} Column;

typedef struct {
    PmCaliper *caliper;
    PmJsonCursor cursor;
    json_t *root; /* without the rows */

    /* The rows come before their columns are named, and wait here. */
    GQueue blocks; /* of arrays of cells */
    GQueue texts;  /* interned */
    GArray *columns;
    size_t n_rows, cells_in_row;
    size_t odd_row, odd_width; /* the first that is unlike the first, from 1 */

    PmCaliperStep *steps;
    size_t n_steps;
} Reader;

/* A column is headed by its alias, which hides the operations that the name of Spot's attributes lists. */
static const char *attribute_name(const char *heading)
{
    static const char *const names[] = {"min#inclusive#sum#time.duration", "max#inclusive#sum#time.duration",
                                        "avg#inclusive#sum#time.duration", "sum#inclusive#sum#time.duration"};
    int index = pm_word_index(heading, "Min time/rank|Max time/rank|Avg time/rank|Total time");
    return index < 0 ? heading : names[index];
}

static bool refuse_width(size_t row, size_t cells, size_t columns, GError **error)
{
    return pm_fail(error, "record %zu: has %zu cells for %zu columns; the file is damaged", row, cells,
                   columns);
}

static bool read_columns(Reader *reader, GError **error)
{
    const json_t *headings = json_object_get(reader->root, "columns");
    size_t count = json_array_size(headings);
    if (reader->n_rows && reader->columns->len != count)
        return refuse_width(1, reader->columns->len, count, error);
    if (reader->odd_row)
        return refuse_width(reader->odd_row, reader->odd_width, count, error);
    g_array_set_size(reader->columns, (unsigned)count);
    for (size_t c = 0; c < count; c++) {
        const char *heading = json_string_value(json_array_get(headings, c));
        const json_t *about = json_array_get(json_object_get(reader->root, "column_metadata"), c);
        if (!heading || !json_is_boolean(json_object_get(about, "is_value")))
            return pm_fail(error, "column %zu lacks its name or is_value; the file is damaged", c + 1);
        const char *unit = pm_json_text(about, "attribute.unit");
        Column *column = &g_array_index(reader->columns, Column, c);
        column->is_value = json_is_true(json_object_get(about, "is_value"));
        column->is_of_frames = g_str_equal(heading, PM_CALIPER_FRAME);
        column->is_chain = column->is_of_frames || g_str_equal(heading, "path");
        column->attribute = pm_caliper_add_attribute(
            reader->caliper, attribute_name(heading), pm_json_text(about, "attribute.alias"),
            unit ? unit : pm_json_text(about, "time.unit"), column->is_value && column->holds_numbers);
    }
    return true;
}

static PmCaliperStep *find_step(const Reader *reader, double index, GError **error)
{
    if (index >= 0 && index < (double)reader->n_steps && index == (double)(size_t)index)
        return &reader->steps[(size_t)index];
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
        if (parent && !json_is_null(parent) &&
            !(reader->steps[n].caller =
                  find_step(reader, json_is_number(parent) ? json_number_value(parent) : -1, error)))
            return false;
    }
    return true;
}

static bool keep_cell(void *data, GError **error)
{
    Reader *reader = data;
    double cell = EMPTY, number = 0;
    const char *text = NULL;
    if (!pm_json_cursor_number(&reader->cursor, &cell) && !pm_json_cursor_null(&reader->cursor)) {
        g_autoptr(json_t) value = pm_json_cursor_value(&reader->cursor, error);
        if (!value)
            return false;
        g_queue_push_tail(&reader->texts, (void *)(text = pm_intern(as_text(value))));
        cell = NEXT_TEXT;
    }
    GArray *block = reader->blocks.tail->data;
    g_array_append_val(block, cell);
    if (!reader->n_rows)
        g_array_set_size(reader->columns, reader->columns->len + 1);
    if (reader->cells_in_row++ >= reader->columns->len || isnan(cell))
        return true;
    Column *column = &g_array_index(reader->columns, Column, reader->cells_in_row - 1);
    if (!column->has_cells)
        column->holds_numbers = !text || pm_text_to_number(text, &number);
    column->has_cells = true;
    return true;
}

static bool keep_row(void *data, GError **error)
{
    Reader *reader = data;
    if (!reader->blocks.tail ||
        ((GArray *)reader->blocks.tail->data)->len + reader->columns->len >= CELLS_A_BLOCK)
        g_queue_push_tail(&reader->blocks, g_array_sized_new(false, false, sizeof(double), CELLS_A_BLOCK));
    reader->cells_in_row = 0;
    if (!(pm_json_cursor_peek(&reader->cursor) == '['
              ? pm_json_cursor_array(&reader->cursor, keep_cell, reader, error)
              : pm_json_cursor_pass(&reader->cursor, error)))
        return false;
    reader->n_rows++;
    if (!reader->odd_row && reader->cells_in_row != reader->columns->len) {
        reader->odd_row = reader->n_rows;
        reader->odd_width = reader->cells_in_row;
    }
    return true;
}

static bool keep_member(const char *key, void *data, GError **error)
{
    Reader *reader = data;
    bool is_rows = g_str_equal(key, "data") && pm_json_cursor_peek(&reader->cursor) == '[';
    json_t *value = is_rows ? json_array() : pm_json_cursor_value(&reader->cursor, error);
    json_object_set_new(reader->root, key, value);
    return is_rows ? pm_json_cursor_array(&reader->cursor, keep_row, reader, error) : value != NULL;
}

static bool read_cell(Reader *reader, const Column *column, double cell, GError **error)
{
    if (isnan(cell))
        return true;
    if (column->is_value)
        return cell == NEXT_TEXT ? pm_caliper_put_text(reader->caliper, column->attribute,
                                                       g_queue_pop_head(&reader->texts), error)
                                 : pm_caliper_put_number(reader->caliper, column->attribute, cell, error);
    PmCaliperStep *step = find_step(reader, cell, error);
    if (column->is_chain)
        pm_caliper_put_chain(reader->caliper, step, column->is_of_frames);
    return step && pm_caliper_put_text(reader->caliper, column->attribute, step->name, error);
}

static bool read_rows(Reader *reader, GError **error)
{
    size_t width = reader->columns->len, row = 0;
    while (reader->blocks.length) {
        g_autoptr(GArray) block = g_queue_pop_head(&reader->blocks);
        for (size_t first = 0; first < block->len; first += width) {
            bool ok = true;
            row++;
            for (size_t c = 0; ok && c < width; c++)
                ok = read_cell(reader, &g_array_index(reader->columns, Column, c),
                               g_array_index(block, double, first + c), error);
            if (!ok || !pm_caliper_end_record(reader->caliper, error)) {
                g_prefix_error(error, "record %zu: ", row);
                return false;
            }
        }
    }
    return true;
}

static bool read_table(Reader *reader, GError **error)
{
    static const char *const parts[] = {"data", "columns", "column_metadata", "nodes"};
    json_t *root = reader->root;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!json_is_array(json_object_get(root, parts[i])))
            return pm_fail(error, "has no array '%s'; write it with Caliper's format json-split", parts[i]);
    const json_t *nodes = json_object_get(root, "nodes");
    reader->n_steps = json_array_size(nodes);
    reader->steps = g_new0(PmCaliperStep, reader->n_steps + 1);
    if (!read_columns(reader, error) || !read_nodes(reader, nodes, error) || !read_rows(reader, error))
        return false;
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at))
        if (pm_word_index(json_object_iter_key(at), "data|columns|column_metadata|nodes") < 0)
            pm_metadata_set(reader->caliper->metadata, json_object_iter_key(at),
                            as_text(json_object_iter_value(at)));
    return true;
}

bool pm_caliper_read_json(PmCaliper *caliper, const PmSource *source, GError **error)
{
    g_autoptr(json_t) root = json_object();
    g_autoptr(GArray) columns = g_array_new(false, true, sizeof(Column));
    Reader reader = {caliper, {source->stream, 1}, root, .columns = columns};
    bool ok = pm_json_cursor_object(&reader.cursor, keep_member, &reader, error) &&
              pm_json_cursor_end(&reader.cursor, error);
    if (!ok)
        g_prefix_error(error, "%s:%zu: ", source->path, reader.cursor.line);
    else if (!(ok = read_table(&reader, error)))
        g_prefix_error(error, "%s: ", source->path);
    g_list_free_full(reader.blocks.head, (GDestroyNotify)g_array_unref);
    g_queue_clear(&reader.texts);
    g_free(reader.steps);
    return ok;
}
