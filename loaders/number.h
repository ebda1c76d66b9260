/* The number parser of all text loaders. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The general case of pm_parse_number. */
const char *pm_parse_number_slowly(const char *text, double *number);

extern const double pm_powers_of_ten[23];

/* Reads the decimal number at the start of NUL-terminated `text`, to the same bits as strtod.
 * Returns its end, or NULL if there is none or it is beyond PM_LARGEST_VALUE; "nan" and "inf" are none.
 *
 * Up to 2^53 the digits and the power of ten are both exact, so one division rounds correctly
 * (Clinger 1990).
 */
static inline const char *pm_parse_number(const char *text, double *number)
{
    const char *at = text;
    uint64_t digits = 0;
    unsigned digit;
    for (; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        digits = 10 * digits + digit;
    size_t whole = (size_t)(at - text), decimals = 0;
    if (*at == '.') {
        const char *point = ++at;
        for (; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
            digits = 10 * digits + digit;
        decimals = (size_t)(at - point);
    }
    if (whole == 0 || whole + decimals > 19 || digits > (uint64_t)1 << 53 || (*at | 0x20) == 'e')
        return pm_parse_number_slowly(text, number);
    *number = decimals ? (double)(int64_t)digits / pm_powers_of_ten[decimals] : (double)(int64_t)digits;
    return at;
}
