#include <string.h>

#include "cmd/output/writers.h"
#include "core/parallel/parallel.h"
#include "core/table/cell_text.h"

enum {
    CELLS_A_BLOCK = 1 << 14,
    ROWS_A_BLOCK_OF_PATHS = 8, /* which may be long */
};

static void append_row(GString *line, const PmTable *table, size_t row, PmDialect dialect)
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
            pm_cell_append_setting(line, cell.text, dialect);
        } else if (cell.text) {
            pm_cell_append(line, cell.text, dialect);
        }
        g_string_append_c(line, column + 1 < width ? dialect.separator : '\n');
    }
}

static void write_delimited(FILE *file, const PmTable *table, PmDialect dialect)
{
    size_t width = pm_table_width(table), height = pm_table_height(table), block = CELLS_A_BLOCK / width + 1;
    g_autoptr(GString) header = g_string_new(NULL);
    for (size_t column = 0; column < width; column++) {
        block = pm_table_column(table, column)->parents ? ROWS_A_BLOCK_OF_PATHS : block;
        pm_cell_append(header, pm_table_column(table, column)->name, dialect);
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
    write_delimited(file, table,
                    (PmDialect){style.decimal_comma ? ';' : ',', style.decimal_comma, style.width > 0});
}

void pm_write_tsv(FILE *file, const PmTable *table, PmWriteStyle style)
{
    write_delimited(file, table, (PmDialect){'\t', style.decimal_comma, style.width > 0});
}
