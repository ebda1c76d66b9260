#include <string.h>

#include "cmd/writers.h"
#include "core/cell_text.h"
#include "core/parallel.h"
#include "core/text.h"

enum {
    CELLS_A_BLOCK = 1 << 14
};

typedef struct {
    char separator;
    bool decimal_comma;
} Dialect;

/* Metadata is text that may spell a number. Where the decimal mark is a comma, 2593.906 would be millions. */
static void append_setting(GString *line, const char *text, Dialect dialect)
{
    double number;
    g_autofree char *respelled =
        pm_text_to_number(text, &number) ? g_strdelimit(g_strdup(text), ".", ',') : NULL;
    if (respelled)
        g_string_append(line, respelled);
    else
        pm_cell_append(line, text, dialect.separator);
}

static void append_row(GString *line, const PmTable *table, size_t row, Dialect dialect)
{
    size_t width = pm_table_width(table);
    bool respells_settings = dialect.decimal_comma && strcmp(table->name, "metadata") == 0;
    for (size_t column = 0; column < width; column++) {
        PmTableCell cell = pm_table_cell(table, row, column);
        if (pm_table_column(table, column)->type == PM_NUMBER) {
            char text[PM_NUMBER_TEXT_SIZE];
            size_t length = pm_format_number(text, cell.number);
            g_string_append_len(line, dialect.decimal_comma ? g_strdelimit(text, ".", ',') : text,
                                (gssize)length);
        } else if (cell.text && column > 0 && respells_settings) {
            append_setting(line, cell.text, dialect);
        } else if (cell.text) {
            pm_cell_append(line, cell.text, dialect.separator);
        }
        g_string_append_c(line, column + 1 < width ? dialect.separator : '\n');
    }
}

static void write_delimited(FILE *file, const PmTable *table, Dialect dialect)
{
    size_t width = pm_table_width(table), height = pm_table_height(table), block = CELLS_A_BLOCK / width + 1;
    g_autoptr(GString) header = g_string_new(NULL);
    for (size_t column = 0; column < width; column++) {
        pm_cell_append(header, pm_table_column(table, column)->name, dialect.separator);
        g_string_append_c(header, column + 1 < width ? dialect.separator : '\n');
    }
    fwrite(header->str, 1, header->len, file);

    /* Workers format a wave of blocks; one thread writes, so that errno is the caller's to read. */
    enum {
        BLOCKS_A_WAVE = 32
    };
    for (size_t first = 0; first < height && !ferror(file); first += BLOCKS_A_WAVE * block) {
        GString *blocks[BLOCKS_A_WAVE];
#pragma omp parallel for schedule(dynamic) num_threads(pm_workers()) if (height > block)
        for (size_t b = 0; b < BLOCKS_A_WAVE; b++) {
            blocks[b] = g_string_new(NULL);
            for (size_t row = first + b * block; row < MIN(first + (b + 1) * block, height); row++)
                append_row(blocks[b], table, row, dialect);
        }
        for (size_t b = 0; b < BLOCKS_A_WAVE; b++) {
            fwrite(blocks[b]->str, 1, blocks[b]->len, file);
            g_string_free(blocks[b], true);
        }
    }
}

void pm_write_csv(FILE *file, const PmTable *table, PmWriteStyle style)
{
    write_delimited(file, table, (Dialect){style.decimal_comma ? ';' : ',', style.decimal_comma});
}

void pm_write_tsv(FILE *file, const PmTable *table, PmWriteStyle style)
{
    write_delimited(file, table, (Dialect){'\t', style.decimal_comma});
}
