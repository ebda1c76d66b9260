/* Synthetic output of PAPI's high-level API. Expected numbers are worked out by hand. */
#include "core/base/limits.h"
#include "tests/support/mangle.h"
#include "tests/support/report_checks.h"

static const char *current, *old;

/* solve keeps (9 - 1 - 4) + (4 - 2) s, and its inner call is no part of its inclusive time. */
static void test_recursion(void)
{
    write_file("one", current);
    g_autoptr(Run) profile = run_ok("perfmine profile one");
    expect_numbers(profile, "exclusive", 6, 3, 0);
    expect_numbers(profile, "inclusive", 9, 3, 9);
    expect_numbers(profile, "calls", 2, 2, 1);
    assert_contains(profile->err, "POWER is a level");
    expect_column("exclusive", "640|60|0", "perfmine profile one -m INS");
    expect_column("metrics", "TIME;INS", "perfmine info one");
    expect_store_keeps("one", "-m INS/time");
}

/* 8e9 and 1e9 cycles at 2 GHz. */
static void test_old_layout(void)
{
    write_file("old/rank_0000", old);
    expect_column("exclusive", "4|0.5|0", "perfmine profile old");
    expect_column("calls", "3|5|1", "perfmine profile old");
    expect_column("exclusive", "9|2|0", "perfmine profile old -m INS");
}

static void test_ranks(void)
{
    write_file("serial/rank_271828.json", current);
    write_edited("serial/rank_031415.json", current, "9000", "8000");
    expect_column("rank", "0|1", "perfmine matrix serial");
    expect_column("solve", "5|6", "perfmine matrix serial");
    write_file("mpi/rank_000001.json", current);
    write_file("mpi/rank_000002.json", current);
    expect_column("rank", "1|2", "perfmine matrix mpi");
    write_edited("mpi/rank_000000.json", current, "\"halo\"", "halo");
    assert_refused(1, "rank_000000.json:6: is not valid JSON", "perfmine info mpi");
    expect_column("rank", "1|2", "perfmine matrix mpi --skip-damaged");
}

/* 5000 entries of 2 ms, among them a name that is longer than any buffer. */
static void test_long_file(void)
{
    g_autofree char *name = g_strnfill(600000, 'x');
    g_autoptr(GString) text = g_string_new("{\"papi_version\":\"7\",\"threads\":{\"0\":{\"regions\":{");
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(text,
                               "%s\"%d\":{\"name\":\"%s\",\"parent_region_id\":\"-1\","
                               "\"real_time_nsec\":\"2000000\"}",
                               i ? "," : "", i, i == 99 ? name : "step");
    write_file("long", g_string_append(text, "}}}}")->str);
    expect_column("time", "10", "perfmine info long");
    expect_column("calls", "4999", "perfmine profile long --events step");
}

static void test_limit_on_nesting(void)
{
    g_autoptr(GString) text = g_string_new("{\"papi_version\":\"7\",\"threads\":{\"0\":{\"regions\":{");
    for (int i = 0; i < PM_DEEPEST_NESTING; i++)
        g_string_append_printf(
            text, "%s\"%d\":{\"name\":\"f\",\"parent_region_id\":\"%d\",\"real_time_nsec\":\"1\"}",
            i ? "," : "", i, i - 1);
    write_file("deep", g_string_append(text, "}}}}")->str);
    assert_refused(1, "10000", "perfmine info deep");
}

static void test_damage(void)
{
    write_edited("bad", current, "\"parent_region_id\":\"2\"", "\"parent_region_id\":\"3\"");
    assert_refused(1, "region 3 lies in region 3", "perfmine info bad");
    write_edited("negative", current, "\"10\"", "\"-10\"");
    expect_remark("some counts are negative", "perfmine info negative");
    mangle_everywhere("papi", current, length_through(current, "}}}}}"));
    mangle_everywhere("papi", old, length_through(old, "]}]}"));
}

static void test_unescaped_names(void)
{
    const char *const names[] = {"C:\\dir", "C:\\new", "ends in \\", "say \"halo\" twice"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = g_strdup_printf(
            "{\"papi_version\":\"7\",\"threads\":{\"0\":{\"regions\":{\"0\":{\n\"name\":\"%s\",\n"
            "\"parent_region_id\":\"-1\",\"real_time_nsec\":\"2000000000\"}}}}}",
            names[i]);
        write_file("raw", text);
        expect_column(names[i], "2", "perfmine matrix raw");
    }
}

TEST_SUITE(papi)
{
    current = read_sample("papi/sample");
    old = read_sample("papi/sample-6.0.0");
    g_test_add_func("/papi/recursion", test_recursion);
    g_test_add_func("/papi/old-layout", test_old_layout);
    g_test_add_func("/papi/ranks", test_ranks);
    g_test_add_func("/papi/long-file", test_long_file);
    g_test_add_func("/papi/damage", test_damage);
    g_test_add_func("/papi/limit-on-nesting", test_limit_on_nesting);
    g_test_add_func("/papi/unescaped-names", test_unescaped_names);
    return g_test_run();
}
