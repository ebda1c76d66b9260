#include "core/base/number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/limits.h"

const double pm_powers_of_ten[23] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Up to 19 digits and 10^22 are exact in a long double, so one operation gives the nearest. Rounding that
 * again is right unless it lies midway between two doubles, and then its mirror image is a double too. */
static bool scale_exactly(uint64_t digits, int power, double *number)
{
    if (abs(power) >= (int)G_N_ELEMENTS(pm_powers_of_ten) || (LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113))
        return false;
    long double scale = pm_powers_of_ten[abs(power)];
    long double wide = power < 0 ? (long double)digits / scale : (long double)digits * scale;
    *number = (double)wide;
    long double mirrored = wide + (wide - *number);
    return wide == *number || mirrored != (double)mirrored;
}

/* NULL if the digits are too many, or the power is too large. */
static const char *parse_decimal(const char *text, double *number)
{
    uint64_t digits = 0, exponent = 0;
    const char *at = pm_read_digits(text, &digits);
    int decimals = 0;
    if (*at == '.') {
        const char *point = ++at;
        at = pm_read_digits(at, &digits);
        decimals = (int)MIN(at - point, 1000);
    }
    const char *first = text;
    while (*first == '0' || *first == '.')
        first++;
    if (at - first > 19)
        return NULL;
    bool is_small = (*at | 0x20) == 'e' && at[1] == '-';
    if ((*at | 0x20) == 'e') {
        const char *power = at + 1 + (is_small || at[1] == '+');
        at = pm_read_digits(power, &exponent);
        if (at == power || at - power > 3)
            return NULL;
    }
    return decimals < 1000 &&
                   scale_exactly(digits, (is_small ? -(int)exponent : (int)exponent) - decimals, number)
               ? at
               : NULL;
}

const char *pm_parse_number_slowly(const char *text, double *number)
{
    const char *start = text + (*text == '-' || *text == '+');
    bool hexadecimal = start[0] == '0' && (start[1] | 0x20) == 'x';
    if (hexadecimal || !g_ascii_isdigit(start[*start == '.']))
        return NULL;
    char *end = (char *)parse_decimal(start, number);
    if (end)
        *number = *text == '-' ? -*number : *number;
    else
        *number = g_ascii_strtod(text, &end);
    return fabs(*number) <= PM_LARGEST_VALUE ? end : NULL;
}
