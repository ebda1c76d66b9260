/* Finds the tables on a sheet, where they may stand beside and below each other. The sheet comes from a
 * workbook, or from delimited text. */
#pragma once

#include "loaders/formats/tables/block.h"

void pm_sheet_add_tables(const PmBlock *sheet);

/* The same for text with this separator, whose first line has the number `line`. */
void pm_sheet_read_text(PmOutline *outline, const char *text, size_t length, char separator, size_t line);
