/* Formats numbers and text as CSV cells that a spreadsheet reads safely. The output and the CSV loaders both
 * rely on it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define PM_NUMBER_TEXT_SIZE 32

/* A spreadsheet holds 32,767 characters in a cell. */
#define PM_MOST_CELL_BYTES 32000

/* Ten significant digits as "%.10g" gives them, but the whole part in full, and nothing for NAN.
 * Returns the length. */
size_t pm_format_number(char text[PM_NUMBER_TEXT_SIZE], double number);

/* As few digits as read back to the same bits. The number is finite. Returns the length. */
size_t pm_format_exact(char text[PM_NUMBER_TEXT_SIZE], double number);

/* Leaves a size below 1e-8 or from 1e15 as it is. */
double pm_round_to_15_digits(double number);

/* True if the text needs a leading ' to keep a spreadsheet from running it. That includes text that
 * looks as if it had one already, so that pm_cell_unguard restores every text. */
bool pm_cell_needs_guard(const char *text);

const char *pm_cell_unguard(const char *cell);

typedef struct {
    char separator;
    bool decimal_comma;
    bool to_terminal; /* which would act on the escape codes in a name */
} PmDialect;

/* Appends a text cell, with quotes and the guard where it needs them. */
void pm_cell_append(GString *line, const char *text, PmDialect dialect);

/* The same for metadata, which may spell a number. With a decimal comma, 2593.906 would be millions. */
void pm_cell_append_setting(GString *line, const char *text, PmDialect dialect);
