/* Writes tables as the sheets of an Excel workbook, with a chart beside each that goes along the counts. */
#pragma once

#include <stdio.h>

#include "core/base/error.h"
#include "core/table/table.h"

/* Fails in a build without libxlsxwriter. */
bool pm_workbook_check_available(GError **error);

/* The first table must fit on a sheet; any other that does not is left out, with a warning. */
bool pm_write_workbook(FILE *file, const GPtrArray *tables, GError **error);
