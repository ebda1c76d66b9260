#include "loaders/parse/number.h"

#include <glib.h>
#include <math.h>

#include "core/trial/values.h"

const double pm_powers_of_ten[23] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

const char *pm_parse_number_slowly(const char *text, double *number)
{
    const char *start = text + (*text == '-' || *text == '+');
    bool hexadecimal = start[0] == '0' && g_ascii_tolower(start[1]) == 'x';
    if (hexadecimal || !g_ascii_isdigit(start[*start == '.']))
        return NULL;
    char *end;
    *number = g_ascii_strtod(text, &end);
    return fabs(*number) <= PM_LARGEST_VALUE ? end : NULL;
}
