/* The quick number parser and formatter against the C library's, on seeded random input. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/number.h"
#include "core/table/cell_text.h"
#include "tests/support/support.h"

enum {
    SEED = 1,
    SAMPLES = 200000,
};

static void compare_with_strtod(const char *text)
{
    char *expected_end;
    double expected = strtod(text, &expected_end), parsed = NAN;
    if (pm_parse_number(text, &parsed) != expected_end || parsed != expected ||
        signbit(parsed) != signbit(expected))
        g_error("'%s' is read as %a, and not %a", text, parsed, expected);
}

static void append_digits(GString *text, GRand *random, int least, int most)
{
    for (int left = g_rand_int_range(random, least, most + 1); left > 0; left--)
        g_string_append_c(text, (char)g_rand_int_range(random, '0', '9' + 1));
}

static void test_parser_on_random_numbers(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++) {
        g_autoptr(GString) text = g_string_new(i % 11 ? "" : "-");
        append_digits(text, random, 1, i % 7 ? 9 : 24);
        if (i % 3)
            append_digits(g_string_append_c(text, '.'), random, 0, 14);
        if (i % 5 == 0)
            g_string_append_printf(text, i % 2 ? "E%+03d" : "e%d", g_rand_int_range(random, -330, 70));
        compare_with_strtod(g_string_append(text, " 1")->str);
    }
}

static void test_short_parser_agrees_or_declines(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++) {
        g_autoptr(GString) text = g_string_sized_new((size_t)2 * PM_NUMBER_PADDING);
        append_digits(text, random, 0, 10);
        size_t whole = text->len;
        if (i % 3)
            append_digits(g_string_append_c(text, '.'), random, 1, 10);
        size_t length = text->len;
        g_string_append(text, i % 7 ? " 12345678 12345678" : "E5 12345678 12345678");
        double parsed;
        const char *end = pm_parse_short_number(text->str, &parsed);
        bool is_short = whole >= 1 && whole <= 8 && length - whole <= 8 && i % 7;
        g_assert_true(end == (is_short ? text->str + length : NULL));
        g_assert_true(!is_short || parsed == strtod(text->str, NULL));
    }
}

static void test_parser_at_its_edges(void)
{
    const char *const edges[] = {"0",
                                 "-0",
                                 "+1",
                                 ".5",
                                 "5.",
                                 "1e",
                                 "1e+",
                                 "010",
                                 "1.2.3",
                                 "9007199254740992",
                                 "9007199254740993",
                                 "18446744073709551617",
                                 "0.0000000000000000001",
                                 "4.9e-324"};
    for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
        compare_with_strtod(edges[i]);
    const char *const refused[] = {"", "-", ".", "e5", "nan", "-NAN", "inf", "Infinity", "1e999"};
    double number;
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_null(pm_parse_number(refused[i], &number));
}

static void compare_with_snprintf(double number)
{
    char text[PM_NUMBER_TEXT_SIZE], expected[64];
    snprintf(expected, sizeof expected, fabs(number) >= 1e10 ? "%.0f" : "%.10g", number);
    size_t length = pm_format_number(text, number);
    g_assert_cmpstr(text, ==, expected);
    g_assert_cmpuint(length, ==, strlen(expected));
}

static void test_formatter_on_random_numbers(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++)
        compare_with_snprintf((i % 2 ? 1 : -1) * pow(10, g_rand_double_range(random, -12, 25)));
}

/* Halfway between two ten-digit numbers, and just below a power of ten, a shortcut is likeliest to err. */
static void test_formatter_where_rounding_is_close(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++)
        compare_with_snprintf((floor(g_rand_double_range(random, 1e9, 1e10)) + 0.5) / pow(10, i % 15));
    for (int power = -6; power < 12; power++)
        for (int digit = 8; digit < 17; digit++)
            compare_with_snprintf(pow(10, power) * (1 - pow(10, -digit)));
}

static void test_undefined_is_empty_and_zero_has_no_sign(void)
{
    char text[PM_NUMBER_TEXT_SIZE];
    g_assert_cmpuint(pm_format_number(text, NAN), ==, 0);
    g_assert_cmpuint(pm_format_number(text, -INFINITY), ==, 0);
    pm_format_number(text, -0.0);
    g_assert_cmpstr(text, ==, "0");
}

TEST_SUITE(numbers)
{
    g_test_add_func("/numbers/parser-on-random-numbers", test_parser_on_random_numbers);
    g_test_add_func("/numbers/parser-at-its-edges", test_parser_at_its_edges);
    g_test_add_func("/numbers/formatter-on-random-numbers", test_formatter_on_random_numbers);
    g_test_add_func("/numbers/formatter-where-rounding-is-close", test_formatter_where_rounding_is_close);
    g_test_add_func("/numbers/undefined-is-empty-and-zero-has-no-sign",
                    test_undefined_is_empty_and_zero_has_no_sign);
    g_test_add_func("/numbers/short", test_short_parser_agrees_or_declines);
    return g_test_run();
}
