#include "core/table/cell_text.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

/* digits / 10^decimals, without trailing zeros. */
static size_t write_decimal(char *text, bool negative, uint64_t digits, int decimals)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char buffer[PM_NUMBER_TEXT_SIZE], *end = buffer + sizeof buffer, *at = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (negative)
        *--at = '-';
    size_t length = (size_t)(end - at);
    memcpy(text, at, length);
    text[length] = '\0';
    return length;
}

/* snprintf would take most of the time of writing a matrix, so it gets only the hard cases. */
size_t pm_format_number(char text[PM_NUMBER_TEXT_SIZE], double number)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13};
    *text = '\0';
    if (!isfinite(number))
        return 0;
    double size = fabs(number);
    if (size < 1e19 && (double)(uint64_t)size == size)
        return write_decimal(text, number < 0, (uint64_t)size, 0);
    if (size >= 1e-4 && size < 1e9) {
        int decimals = 13;
        while (size * powers[decimals] >= 1e10)
            decimals--;
        double scaled = size * powers[decimals];
        uint64_t digits = (uint64_t)scaled;
        double rest = scaled - (double)digits;
        if (fabs(rest - 0.5) > 1e-4)
            return write_decimal(text, number < 0, digits + (rest > 0.5), decimals);
    }
    bool whole = size >= 1e10 && size < 1e30; /* or a mean could come out below a minimum that is whole */
    return (size_t)snprintf(text, PM_NUMBER_TEXT_SIZE, whole ? "%.0f" : "%.10g", number);
}

/* The size as *digits / 10^*decimals with 15 digits, or NAN where a power of ten would not be exact. */
static double split_15_digits(double size, uint64_t *digits, int *decimals)
{
    if (!(size >= 1e-8 && size < 1e15))
        return NAN;
    double scale = 1;
    for (*decimals = 0; size * scale < 1e14 && *decimals < 22; ++*decimals)
        scale *= 10;
    *digits = (uint64_t)(size * scale + 0.5);
    return (double)*digits / scale;
}

double pm_round_to_15_digits(double number)
{
    uint64_t digits;
    int decimals;
    double size = split_15_digits(fabs(number), &digits, &decimals);
    return isnan(size) ? number : copysign(size, number);
}

size_t pm_format_exact(char text[PM_NUMBER_TEXT_SIZE], double number)
{
    double size = fabs(number);
    uint64_t digits = 0;
    int decimals = 0;
    if (size < 1e19 && (double)(uint64_t)size == size)
        return write_decimal(text, signbit(number), (uint64_t)size, 0);
    double rounded = split_15_digits(size, &digits, &decimals);
    if (rounded == size)
        return write_decimal(text, number < 0, digits, decimals);
    for (int precision = isnan(rounded) ? 15 : 16;; precision++) {
        int length = snprintf(text, PM_NUMBER_TEXT_SIZE, "%.*g", precision, number);
        if (precision == 17 || g_ascii_strtod(text, NULL) == number)
            return (size_t)length;
    }
}

bool pm_cell_needs_guard(const char *text)
{
    double number;
    const char *start = text + strspn(text, "' ");
    return *start && strchr("=+-@\t\r\n", *start) && !pm_text_to_number(text, &number);
}

const char *pm_cell_unguard(const char *cell)
{
    return *cell == '\'' && pm_cell_needs_guard(cell + 1) ? cell + 1 : cell;
}

void pm_cell_append(GString *line, const char *text, PmDialect dialect)
{
    g_autofree char *printable = dialect.to_terminal ? pm_printable(text) : NULL;
    text = printable ? printable : text;
    /* Some spreadsheets split at any of the usual separators. */
    bool quoted = strpbrk(text, "\"\r\n\t") || (dialect.separator != '\t' && strpbrk(text, ",;"));
    g_string_append(line, quoted ? "\"" : "");
    g_string_append(line, pm_cell_needs_guard(text) ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        g_string_append_c(g_string_append_len(line, text, quote + 1 - text), '"');
    g_string_append(line, text);
    g_string_append(line, quoted ? "\"" : "");
}

void pm_cell_append_setting(GString *line, const char *text, PmDialect dialect)
{
    double number;
    size_t start = line->len;
    pm_cell_append(line, text, dialect);
    if (dialect.decimal_comma && pm_text_to_number(text, &number))
        g_strdelimit(line->str + start, ".", ',');
}
