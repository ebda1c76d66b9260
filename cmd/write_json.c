#include <jansson.h>
#include <stdlib.h>

#include "cmd/writers.h"
#include "core/cell_text.h"

/* ASCII only, so that no byte of a name can act on a terminal. The caller frees it with free. */
static char *quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string(valid);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    return quoted;
}

/* Row by row, because a tree of a whole matrix would take many times its memory. */
void pm_write_json(FILE *file, const PmTable *table, G_GNUC_UNUSED PmWriteStyle style)
{
    size_t height = pm_table_height(table);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(free);
    for (size_t column = 0; column < pm_table_width(table); column++)
        g_ptr_array_add(keys, quote(pm_table_column(table, column)->name));
    fputc('[', file);
    for (size_t row = 0; row < height && !ferror(file); row++) {
        fputs(row ? ",\n{" : "\n{", file);
        for (size_t column = 0; column < pm_table_width(table); column++) {
            PmTableCell cell = pm_table_cell(table, row, column);
            char number[PM_NUMBER_TEXT_SIZE], *text = NULL;
            const char *value = "null";
            if (pm_table_column(table, column)->type != PM_NUMBER)
                value = cell.text ? text = quote(cell.text) : value;
            else if (pm_format_number(number, cell.number))
                value = number;
            fprintf(file, "%s%s: %s", column ? ", " : "", (char *)keys->pdata[column], value);
            free(text);
        }
        fputc('}', file);
    }
    fputs("\n]\n", file);
}
