#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "core/table/table.h"

/* The distinct values of some columns. */
typedef struct {
    const PmTable *table;
    GArray *columns;    /* of size_t */
    GArray *first_rows; /* where each value is first met */
    size_t *place;      /* for each row of the table, the position of its value */
} Distinct;

static char *key_of(const Distinct *distinct, size_t row, size_t n_columns)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < n_columns; i++) {
        size_t column = g_array_index(distinct->columns, size_t, i);
        PmTableCell cell = pm_table_cell(distinct->table, row, column);
        /* Equal texts of one table share an address. */
        if (pm_table_column(distinct->table, column)->type == PM_NUMBER)
            g_string_append_printf(key, "%a,", cell.number);
        else
            g_string_append_printf(key, "%p,", (const void *)cell.text);
    }
    return g_string_free(key, false);
}

/* For each row, the first row that agrees with it in the first n_columns columns. */
static size_t *find_first_alike(const Distinct *distinct, size_t n_columns)
{
    size_t height = pm_table_height(distinct->table);
    size_t *first = g_new(size_t, height + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < height; row++) {
        g_autofree char *key = key_of(distinct, row, n_columns);
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(seen, key));
        first[row] = earlier ? earlier - 1 : row;
        if (!earlier)
            g_hash_table_insert(seen, g_steal_pointer(&key), GSIZE_TO_POINTER(row + 1));
    }
    return first;
}

typedef struct {
    const PmTable *table;
    const size_t *group;
    size_t column;
} Order;

static int by_group_and_number(const void *a, const void *b, void *data)
{
    const Order *order = data;
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    if (order->group[left] != order->group[right])
        return order->group[left] < order->group[right] ? -1 : 1;
    double x = pm_table_cell(order->table, left, order->column).number;
    double y = pm_table_cell(order->table, right, order->column).number;
    return (x > y) - (x < y);
}

static Distinct find_distinct(const PmTable *table, const char *names)
{
    size_t height = pm_table_height(table), last = 0;
    Distinct distinct = {table, g_array_new(false, false, sizeof(size_t)),
                         g_array_new(false, false, sizeof(size_t)), g_new0(size_t, height + 1)};
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **name = list; *name; name++) {
        last = pm_table_find(table, *name);
        g_array_append_val(distinct.columns, last);
    }
    g_autofree size_t *first = find_first_alike(&distinct, distinct.columns->len);
    for (size_t row = 0; row < height; row++)
        if (first[row] == row)
            g_array_append_val(distinct.first_rows, row);
    if (pm_table_column(table, last)->type == PM_NUMBER) {
        g_autofree size_t *group = find_first_alike(&distinct, distinct.columns->len - 1);
        g_array_sort_with_data(distinct.first_rows, by_group_and_number, &(Order){table, group, last});
    }
    for (size_t i = 0; i < distinct.first_rows->len; i++)
        distinct.place[g_array_index(distinct.first_rows, size_t, i)] = i;
    for (size_t row = 0; row < height; row++)
        distinct.place[row] = distinct.place[first[row]];
    return distinct;
}

static void clear_distinct(Distinct *distinct)
{
    g_array_unref(distinct->columns);
    g_array_unref(distinct->first_rows);
    g_free(distinct->place);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Distinct, clear_distinct)

/* Appends a cell of `table`, or an undefined one for a row past its end. */
static void copy_cell(PmTable *wide, const PmTable *table, size_t row, size_t column)
{
    bool exists = row < pm_table_height(table);
    if (pm_table_column(table, column)->type == PM_NUMBER)
        pm_table_put(wide, exists ? pm_table_cell(table, row, column).number : NAN);
    else
        pm_table_text(wide, exists ? pm_table_cell(table, row, column).text : NULL);
}

/* A heading must not repeat that of a key, as the metadata key "trial" would. */
static const char *heading_for(const char *name, const Distinct *down, const char *value)
{
    for (size_t i = 0; i < down->columns->len; i++) {
        if (strcmp(name, pm_table_column(down->table, g_array_index(down->columns, size_t, i))->name) == 0) {
            g_autofree char *longer = g_strconcat(name, "_", value, NULL);
            return pm_intern(longer);
        }
    }
    return *name ? name : value;
}

PmTable *pm_table_pivot(const PmTable *table, PmPivot pivot)
{
    g_auto(Distinct) down = find_distinct(table, pivot.keys);
    g_auto(Distinct) across = find_distinct(table, pivot.across);
    size_t value = pm_table_find(table, pivot.value), width = across.first_rows->len;
    bool of_events = pm_table_column(table, pm_table_find(table, pivot.across))->type == PM_EVENT;

    PmTable *wide = pm_table_new(table->name);
    wide->pivot = (PmPivot){NULL, pivot.across, pivot.value};
    wide->count_label = table->count_label;
    wide->series_label = table->series_label;
    for (size_t i = 0; i < down.columns->len; i++)
        pm_table_add_column(wide, *pm_table_column(table, g_array_index(down.columns, size_t, i)));
    for (size_t i = 0; i < width; i++) {
        size_t first = g_array_index(across.first_rows, size_t, i);
        const char *name = pm_table_text_at(table, first, pivot.across),
                   *unit = pm_table_column(table, value)->unit;
        /* Where the rows differ in their unit, they name it. */
        if (unit && !*unit && pm_table_has(table, "unit"))
            unit = pm_intern(pm_table_text_at(table, first, "unit"));
        pm_table_add_column(
            wide, (PmColumn){heading_for(name, &down, pivot.value), pm_table_column(table, value)->type,
                             .named_after_event = of_events, .named_by_user = *name != '\0', .unit = unit});
    }

    g_autofree size_t *source = g_new0(size_t, down.first_rows->len * width + 1);
    for (size_t row = 0; row < pm_table_height(table); row++)
        source[down.place[row] * width + across.place[row]] = row + 1;
    for (size_t row = 0; row < down.first_rows->len; row++) {
        for (size_t i = 0; i < down.columns->len; i++)
            copy_cell(wide, table, g_array_index(down.first_rows, size_t, row),
                      g_array_index(down.columns, size_t, i));
        for (size_t i = 0; i < width; i++)
            copy_cell(wide, table, source[row * width + i] - 1, value);
    }
    return wide;
}
