/* The number parser of all text loaders. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The general case of pm_parse_number. */
const char *pm_parse_number_slowly(const char *text, double *number);

extern const double pm_powers_of_ten[23];

/* Bytes that must be readable after the NUL that ends the text of pm_parse_padded_number. */
#define PM_NUMBER_PADDING 32

static inline const char *pm_read_digits(const char *at, uint64_t *digits)
{
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        *digits = 10 * *digits + digit;
    return at;
}

/* The same, eight bytes at a time, and without a branch that depends on each digit. */
static inline const char *pm_read_padded_digits(const char *at, uint64_t *digits)
{
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const uint64_t each_byte = 0x0101010101010101U;
    for (;;) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = GUINT64_FROM_LE(word) ^ '0' * each_byte;
        uint64_t not_digits = ((word + (0x80 - 10) * each_byte) | word) & 0x80 * each_byte;
        unsigned count = not_digits ? (unsigned)__builtin_ctzll(not_digits) / 8 : 8;
        if (!count)
            return at;
        /* Neighbours are joined: digits into pairs, pairs into fours, fours into eight. */
        word <<= 64 - 8 * count;
        word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffU;
        word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffU;
        word = word * (1 + ((uint64_t)10000 << 32)) >> 32;
        *digits = *digits * scales[count] + word;
        at += count;
        if ((unsigned char)*at - (unsigned)'0' >= 10)
            return at;
    }
}

/* Up to 2^53 the digits and the power of ten are both exact, so one division rounds correctly
 * (Clinger 1990). */
__attribute__((always_inline)) static inline const char *pm_parse_decimal(const char *text, double *number,
                                                                          bool padded)
{
    uint64_t digits = 0;
    const char *at = padded ? pm_read_padded_digits(text, &digits) : pm_read_digits(text, &digits);
    size_t whole = (size_t)(at - text), decimals = 0;
    if (*at == '.') {
        const char *point = ++at;
        at = padded ? pm_read_padded_digits(at, &digits) : pm_read_digits(at, &digits);
        decimals = (size_t)(at - point);
    }
    if (G_UNLIKELY(whole == 0 || whole + decimals > 19 || digits > (uint64_t)1 << 53 ||
                   (*at | 0x20) == 'e')) {
        double slow = 0; /* so that the caller's number can stay in a register */
        at = pm_parse_number_slowly(text, &slow);
        *number = slow;
        return at;
    }
    *number = decimals ? (double)(int64_t)digits / pm_powers_of_ten[decimals] : (double)(int64_t)digits;
    return at;
}

/* Reads the decimal number at the start of NUL-terminated `text`, to the same bits as strtod. Returns its
 * end, or NULL if there is none or it is beyond PM_LARGEST_VALUE; "nan" and "inf" are none. */
static inline const char *pm_parse_number(const char *text, double *number)
{
    return pm_parse_decimal(text, number, false);
}

/* The same, and quicker for long numbers. */
__attribute__((always_inline)) static inline const char *pm_parse_padded_number(const char *text,
                                                                                double *number)
{
    return pm_parse_decimal(text, number, true);
}
