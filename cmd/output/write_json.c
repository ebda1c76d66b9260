#include <jansson.h>
#include <stdlib.h>

#include "cmd/output/writers.h"
#include "core/table/cell_text.h"

/* Printable ASCII only, so that no byte of a name can act on a terminal. */
static char *quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string(valid);
    char *dumped = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    g_auto(GStrv) between_deletes = g_strsplit(dumped, "\x7f", -1);
    free(dumped);
    json_decref(string);
    return g_strjoinv("\\u007f", between_deletes);
}

/* A reader keeps one value for a key, so an event that is named "rank" gets the key "rank #2". */
static GPtrArray *quote_keys(const PmTable *table)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t column = 0; column < pm_table_width(table); column++) {
        const char *name = pm_table_column(table, column)->name;
        char *key = quote(name);
        for (size_t use = 2; g_hash_table_contains(taken, key); use++) {
            g_autofree char *numbered = g_strdup_printf("%s #%zu", name, use);
            g_free(key);
            key = quote(numbered);
        }
        g_hash_table_add(taken, key);
        g_ptr_array_add(keys, key);
    }
    return keys;
}

static void write_value(FILE *file, PmColumnType type, PmTableCell cell)
{
    char number[PM_NUMBER_TEXT_SIZE];
    if (type == PM_NUMBER) {
        fputs(pm_format_number(number, cell.number) ? number : "null", file);
        return;
    }
    g_autofree char *text = cell.text ? quote(cell.text) : NULL;
    fputs(text ? text : "null", file);
}

/* Row by row, because a tree of a whole matrix would take many times its memory. */
void pm_write_json(FILE *file, const PmTable *table, G_GNUC_UNUSED PmWriteStyle style)
{
    size_t height = pm_table_height(table);
    g_autoptr(GPtrArray) keys = quote_keys(table);
    fputc('[', file);
    for (size_t row = 0; row < height && !ferror(file); row++) {
        fputs(row ? ",\n{" : "\n{", file);
        for (size_t column = 0; column < pm_table_width(table); column++) {
            fprintf(file, "%s%s: ", column ? ", " : "", (char *)keys->pdata[column]);
            write_value(file, pm_table_column(table, column)->type, pm_table_cell(table, row, column));
        }
        fputc('}', file);
    }
    fputs("\n]\n", file);
}
