/* The number parser of all text loaders. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The general case of pm_parse_number. */
const char *pm_parse_number_slowly(const char *text, double *number);

extern const double pm_powers_of_ten[23];

static inline const char *pm_read_digits(const char *at, uint64_t *digits)
{
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        *digits = 10 * *digits + digit;
    return at;
}

/* Reads the decimal number at the start of NUL-terminated `text`, to the same bits as strtod. Returns its
 * end, or NULL if there is none or it is beyond PM_LARGEST_VALUE; "nan" and "inf" are none.
 *
 * Up to 2^53 the digits and the power of ten are both exact, so one division rounds correctly
 * (Clinger 1990).
 */
static inline const char *pm_parse_number(const char *text, double *number)
{
    uint64_t digits = 0;
    const char *at = pm_read_digits(text, &digits);
    size_t whole = (size_t)(at - text), decimals = 0;
    if (*at == '.') {
        const char *point = ++at;
        at = pm_read_digits(at, &digits);
        decimals = (size_t)(at - point);
    }
    if (whole == 0 || whole + decimals > 19 || digits > (uint64_t)1 << 53 || (*at | 0x20) == 'e')
        return pm_parse_number_slowly(text, number);
    *number = decimals ? (double)(int64_t)digits / pm_powers_of_ten[decimals] : (double)(int64_t)digits;
    return at;
}

/* Bytes that must be readable after the NUL that ends the text of pm_parse_short_number. */
#define PM_NUMBER_PADDING 32

/* Reads up to eight digits at once, and returns how many there were. */
static inline size_t pm_read_eight_digits(const char *at, uint64_t *value)
{
    const uint64_t each_byte = 0x0101010101010101U;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = GUINT64_FROM_LE(word) ^ '0' * each_byte;
    uint64_t not_digits = ((word + (0x80 - 10) * each_byte) | word) & 0x80 * each_byte;
    size_t count = not_digits ? (unsigned)__builtin_ctzll(not_digits) / 8 : 8;
    /* Neighbours are joined: digits into pairs, pairs into fours, fours into eight. */
    word <<= (64 - 8 * count) % 64;
    word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffU;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffU;
    *value = word * (1 + ((uint64_t)10000 << 32)) >> 32;
    return count;
}

/* The same as pm_parse_number, and quicker, for up to eight digits and seven decimals that a blank follows.
 * NULL for all else. */
static inline const char *pm_parse_short_number(const char *text, double *number)
{
    uint64_t digits, fraction;
    size_t whole = pm_read_eight_digits(text, &digits);
    const char *at = text + whole;
    *number = (double)(int64_t)digits;
    if (*at == '.') {
        size_t decimals = pm_read_eight_digits(at + 1, &fraction);
        if (decimals == 0 || decimals == 8)
            return NULL;
        double scale = pm_powers_of_ten[decimals];
        *number = (*number * scale + (double)(int64_t)fraction) / scale;
        at += 1 + decimals;
    }
    return whole && *at == ' ' ? at : NULL;
}
