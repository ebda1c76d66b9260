/* Routine names and their short forms. */
#include <string.h>

#include "core/base/names.h"
#include "core/base/text.h"
#include "tests/support/support.h"

static void test_routine_of_a_name(void)
{
    const char *const cases[][2] = {
        {"MPI_Send()", "MPI_Send"},
        {".TAU application", ".TAU application"},
        {"int f(int) C [{a.c} {10,1}-{20,1}]", "f"},
        {"f [{a.py}{10}]", "f"},
        {"const char *a::b<int, 2>::c(void (*)(int)) const", "a::b<int, 2>::c"},
        {"void (anonymous namespace)::f(int)", "(anonymous namespace)::f"},
        {"bool a::operator()(int)", "a::operator()"},
        {"auto operator<=>(a, b)", "operator<=>"},
        {"Loop: void f(int) [{a.c} {12,3}-{15,3}]", "Loop: f"},
        {"parallelfor (loop body) [OpenMP location: file:/src/a.c <12, 15>]", "parallelfor (loop body)"},
        {"main => [CONTEXT] main => [SAMPLE] f [{a.c} {12}]", "f"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *routine = pm_name_routine(cases[i][0]);
        g_assert_cmpstr(routine, ==, cases[i][1]);
    }
}

static void test_short_names_stay_distinct(void)
{
    const char *const names[] = {"f [{a.c} {3}]", "f [{a.c} {9}]",
                                 "void g(int)",   "void g(double)",
                                 "f [{a.c} {3}]", "void space::Mesh<std::vector<double>, 3>::refine(int)"};
    g_auto(GStrv) brief = pm_names_shorten(names, G_N_ELEMENTS(names), 24);
    g_autofree char *joined = g_strjoinv("|", brief);
    g_assert_cmpstr(joined, ==, "f:3|f:9|g|g #2|f:3|space::Mesh<>::refine");
}

static void test_random_names_fit_their_width(void)
{
    const char *const pieces[] = {"a",    "long_name",    "::", "<",        ">",  "(",  ")",
                                  " ",    " => ",         "=>", "operator", "[{", "}]", "\033",
                                  "\xff", "\xe6\xbc\xa2", ": ", "[SAMPLE] "};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 30); left > 0; left--)
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        size_t width = (size_t)g_rand_int_range(random, 36, 60);
        g_auto(GStrv) brief = pm_names_shorten((const char *const[]){name->str}, 1, width);
        g_assert_true(g_utf8_validate(*brief, -1, NULL));
        g_assert_null(strchr(*brief, '\033'));
        g_assert_cmpuint(pm_text_width(*brief), <=, width);
    }
}

TEST_SUITE(names)
{
    g_test_add_func("/names/routine-of-a-name", test_routine_of_a_name);
    g_test_add_func("/names/short-names-stay-distinct", test_short_names_stay_distinct);
    g_test_add_func("/names/random-names-fit-their-width", test_random_names_fit_their_width);
    return g_test_run();
}
