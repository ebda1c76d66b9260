/* ParaProf's packed profiles: synthetic ones, and one that ParaProf made. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/packing.h"

/* Takes the bytes. */
static void write_packed(GString *bytes)
{
    write_bytes("bare", bytes->str, bytes->len);
    shell("gzip < bare > run.ppk");
    g_string_free(bytes, true);
}

/* One metric, one timer and one thread, whose record of 2 s names the timer `index`. */
static GString *add_one_timer(GString *bytes, const char *name, int index)
{
    pack(bytes, "is i isi i", 1, "Time", 0, 1, name, 0, 0);
    pack(bytes, "i iii i idddd i", 1, 0, 0, 0, 1, index, 1.0, 0.0, 2e6, 2e6, 0);
    return bytes;
}

static void test_version_1(void)
{
    write_packed(add_one_timer(pack_start(1, 1, NULL), "main", 0));
    expect_output("rank,thread,main\n0,0,2\n", "perfmine matrix run.ppk");
    expect_column("format", "tau-ppk|tau-ppk|tau-ppk", "cat run.ppk | perfmine info run.ppk bare -");
}

static void test_version_2(void)
{
    write_packed(pack_two_ranks(0.5));
    expect_output("rank,thread,main,MPI_Send()\n0,0,1,0.5\n1,0,3,0\n", "perfmine matrix run.ppk");
    expect_column("main", "510|700", "perfmine matrix run.ppk -m PAPI_FP_INS --value inclusive");
    expect_column("calls", "2", "perfmine profile run.ppk --group MPI");
    expect_column("inclusive", "1.5|0.5", "perfmine profile run.ppk --ranks 0 --threads 0");
    expect_column("time", "3", "perfmine info run.ppk --where Application=synthetic --where nodes=2");
}

static void test_thread_only_in_the_header_counts(void)
{
    g_autoptr(GString) header = g_string_new(NULL);
    pack(header, "i i i iii i", 0, 0, 1, 1, 0, 0, 0);
    write_packed(add_one_timer(pack_start(2, 1, header), "main", 0));
    expect_column("main", "2|0", "perfmine matrix run.ppk");
    expect_column("inclusive", "1", "perfmine profile run.ppk");
}

/* U+1F600 is the surrogates D83D and DE00. */
static void test_modified_utf8(void)
{
    write_packed(add_one_timer(pack_start(1, 1, NULL), "x\xed\xa0\xbd\xed\xb8\x80\xc0\x80y", 0));
    expect_column("event", "x\xf0\x9f\x98\x80 y", "perfmine profile run.ppk");
}

static void test_damage_is_named(void)
{
    write_packed(add_one_timer(pack_start(3, 3, NULL), "main", 0));
    assert_refused(1, "version 3", "perfmine info run.ppk");
    write_packed(add_one_timer(pack_start(1, 1, NULL), "main", 1));
    assert_refused(1, "timer that does not exist", "perfmine info run.ppk");
    write_packed(g_string_append_c(pack_two_ranks(1), 'x'));
    assert_refused(1, "more follows", "perfmine info run.ppk");
    write_file("run.ppk", "<html>Not found</html>\n");
    assert_refused(1, "not a packed TAU profile", "perfmine info run.ppk");
}

static void test_counts_are_not_trusted(void)
{
    const int counts[] = {0, -1, G_MAXINT32};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        GString *bytes = pack_start(1, 1, NULL);
        pack(bytes, "i", counts[i]);
        write_packed(bytes);
        assert_refused(1, "run.ppk: at byte 22", "perfmine info run.ppk");
    }
}

static void test_non_finite_value(void)
{
    write_packed(pack_two_ranks(NAN));
    assert_refused(1, "rank 0, thread 0", "perfmine profile run.ppk");
    expect_column("inclusive", "3", "perfmine profile run.ppk --skip-damaged");
    expect_column("inclusive", "3", "perfmine profile run.ppk --ranks 1");
}

static void test_equals_the_text_it_was_packed_from(void)
{
    const char *const commands[] = {"matrix", "matrix --value inclusive",
                                    "matrix --value calls --level group"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Run) text = run_ok("perfmine %s data/scaling/p08", commands[i]);
        expect_output(text->out, "perfmine %s data/packed/p08.ppk", commands[i]);
    }
}

/* A line of pprof: percent, exclusive ms, inclusive ms, calls, child calls, us a call, name.
 * It cuts times of over a millisecond to whole ones. */
static void compare_with_pprof_line(const Run *profile, const char *line)
{
    double numbers[6];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = g_ascii_strtod(line, (char **)&line);
    g_autofree char *name = g_strstrip(g_strdup(line));
    size_t row = row_where(profile, "event", name);
    assert_near(number(profile, row, "exclusive") * 1e3 - numbers[1], 0, numbers[1] < 1 ? 1e-3 : 1);
    assert_near(number(profile, row, "inclusive") * 1e3 - numbers[2], 0, numbers[2] < 1 ? 1e-3 : 1);
    assert_near(number(profile, row, "calls"), numbers[3], 1e-5);
}

static void test_agrees_with_pprof(void)
{
    g_autoptr(Run) profile = run_ok("perfmine profile data/packed/p08.ppk");
    g_autoptr(Run) means = run_ok(
        "sed '1,/(mean)/d; s/,//g; s/.THROTTLED.//' data/packed/scaling-p08.pprof.txt | grep '^ *[0-9]'");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(means->out), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, row_count(profile));
    for (char **line = lines; *line; line++)
        compare_with_pprof_line(profile, *line);
}

TEST_SUITE(tau_ppk)
{
    g_test_add_func("/tau-ppk/version-1", test_version_1);
    g_test_add_func("/tau-ppk/version-2", test_version_2);
    g_test_add_func("/tau-ppk/thread-only-in-the-header-counts", test_thread_only_in_the_header_counts);
    g_test_add_func("/tau-ppk/modified-utf8", test_modified_utf8);
    g_test_add_func("/tau-ppk/damage-is-named", test_damage_is_named);
    g_test_add_func("/tau-ppk/counts-are-not-trusted", test_counts_are_not_trusted);
    g_test_add_func("/tau-ppk/non-finite-value", test_non_finite_value);
    g_test_add_func("/tau-ppk/equals-the-text-it-was-packed-from", test_equals_the_text_it_was_packed_from);
    g_test_add_func("/tau-ppk/agrees-with-pprof", test_agrees_with_pprof);
    return g_test_run();
}
