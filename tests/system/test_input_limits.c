/* Synthetic inputs just past the limits of core/base/limits.h, and some just within them. */
#include <string.h>

#include "core/base/limits.h"
#include "loaders/io/open.h"
#include "loaders/parse/line_reader.h"
#include "tests/support/expect.h"
#include "tests/support/packing.h"
#include "tests/support/synthetic.h"

#define LONG_LINE "a line or record of over 64 MB"

/* Files with holes take no room. */
static void test_endless_lines(void)
{
    shell("mkdir holes && truncate -s 10G holes/profile.0.0.0");
    assert_refused(1, LONG_LINE, "perfmine info holes");
    assert_refused(1, LONG_LINE, "perfmine info /dev/zero --from tau-text");
    assert_refused(1, "neither a profile nor a table", "perfmine info /dev/zero");
}

static void test_longest_line(void)
{
    for (size_t extra = 0; extra < 2; extra++) {
        shell("{ echo first; head -c %zu /dev/zero | tr '\\0' x; printf '\\nlast'; } > line",
              PM_LONGEST_LINE + extra);
        g_autoptr(PmStream) stream = pm_stream_open("line", NULL);
        PmSource source = {.path = "line", .stream = stream};
        g_auto(PmLineReader) reader = pm_line_reader(&source);
        while (pm_line_reader_next(&reader))
            g_assert_true(extra || reader.number != 2 || reader.line->len == PM_LONGEST_LINE);
        g_assert_true(pm_stream_check(stream, NULL) == !extra);
        g_assert_true(extra || reader.number == 3);
    }
}

/* As a parser does that looks for a closing quote. */
static void test_record_of_many_lines(void)
{
    shell("head -c %d <(yes) > lines", 2 * PM_LONGEST_LINE);
    g_autoptr(PmStream) stream = pm_stream_open("lines", NULL);
    size_t available = 0;
    for (size_t wanted = 0; available >= wanted;) {
        wanted = available + (1 << 24);
        pm_stream_peek(stream, wanted, &available);
    }
    g_autoptr(GError) error = NULL;
    g_assert_false(pm_stream_check(stream, &error));
    assert_contains(error->message, LONG_LINE);
}

/* gzip streams may follow each other, so 10 GB of zeros is quick to make. */
static void test_inflation(void)
{
    shell("head -c 10M /dev/zero | gzip > ten && cat $(yes ten | head -1000) > zeros");
    /* A header block of 2 GB, which the loader passes over. */
    g_autoptr(GString) start = g_string_new_len("\0P\0P\0K", 6);
    pack(start, "iii", 1, 1, G_MAXINT32);
    write_bytes("start", start->str, start->len);
    const char *cause = "over 256 MB and over 500 times its size";
    assert_refused(1, cause, "gzip < start | cat - zeros 2> /dev/null | perfmine info -");
    shell("truncate -s 4G core && (head -c 512 <(tar cf - core 2> /dev/null) | gzip; cat zeros) > core.tgz");
    assert_refused(1, cause, "perfmine info core.tgz");

    write_even_trial("run", "", 1, 3);
    expect_column("time", "3", "tar cf - run | gzip | cat - ten > padded.tgz && perfmine info padded.tgz");
}

static void test_scratch_files(void)
{
    const uint64_t limit = (uint64_t)PM_LARGEST_SCRATCH_GB << 30;
    g_assert_cmpint(pm_scratch_open(limit + 1, "input", NULL), ==, -1);
    g_auto(PmFile) file = pm_scratch_open(UINT64_MAX, "input", NULL);
    lseek(file, (off_t)limit - 1, SEEK_SET);
    g_assert_true(pm_scratch_write(file, "x", 1, "input", NULL));
    g_autoptr(GError) error = NULL;
    g_assert_false(pm_scratch_write(file, "x", 1, "input", &error));
    assert_contains(error->message, "over 64 GB");
}

static void test_tar_files(void)
{
    write_even_trial("run", "", 1, 3);
    g_autoptr(GString) folders = g_string_new(NULL);
    for (int i = 2; i < PM_DEEPEST_MEMBER; i++)
        g_string_append(folders, "a/");
    expect_column("time", "3", "tar c --transform 's,^,%s,' run | perfmine info -", folders->str);
    assert_refused(1, "a path of over 100 parts", "tar c --transform 's,^,a/%s,' run | perfmine info -",
                   folders->str);
    assert_refused(1, "run/profile.1.0.0: is a link or no plain file",
                   "truncate -s 10G run/profile.1.0.0 && tar cS run | perfmine info -");
}

/* One folder's header again and again, then a trial of two members. */
static void test_most_members(void)
{
    enum {
        AT_ONCE = 4096
    };
    write_even_trial("last", "", 1, 3);
    shell("mkdir a && head -c 512 <(tar c a) > header && cat $(yes header | head -%d) > headers", AT_ONCE);
    shell("gzip -1 < headers > all && tail -c +1025 headers | gzip -1 > all-but-two && "
          "cat $(yes all | head -%d) all-but-two > start",
          PM_MOST_MEMBERS / AT_ONCE - 1);
    expect_column("time", "3", "tar cz last | cat start - > most.tgz && perfmine info most.tgz");
    assert_refused(1, "over 4194304 members",
                   "tar cz a last | cat start - > more.tgz && perfmine info more.tgz");
}

static void test_counts_in_ppk(void)
{
    const char *const lists[] = {"metrics", "groups", "timers", "user events", "threads"};
    const int limits[] = {PM_MOST_METRICS, PM_MOST_EVENTS, PM_MOST_EVENTS, PM_MOST_EVENTS, PM_MOST_THREADS};
    g_autoptr(GString) bytes = pack_start(1, 1, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        pack(bytes, "i", limits[i] + 1);
        write_bytes("run.ppk", bytes->str, bytes->len);
        g_autofree char *cause =
            g_strdup_printf("%s are announced, and the limit is %d", lists[i], limits[i]);
        assert_refused(1, cause, "perfmine info run.ppk");
        pack(g_string_truncate(bytes, bytes->len - 4), i ? "i" : "is", i == 0, "TIME");
    }
    pack(g_string_truncate(bytes, bytes->len - 4), "i", PM_MOST_THREADS);
    write_bytes("run.ppk", bytes->str, bytes->len);
    assert_refused(1, "a thread occurs twice", "truncate -s 1G run.ppk && perfmine info run.ppk");
}

static void test_metadata(void)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (int i = 0; i <= PM_MOST_PAIRS; i++)
        g_string_append(pairs, ATTRIBUTE("a", "b"));
    write_profile("pairs", "TIME", pairs->str, "\"f\" 1 0 1 1 0\n");
    assert_refused(1, "over 65536 pairs of metadata", "perfmine info pairs");

    /* A search for the end of each would take minutes. */
    g_string_truncate(pairs, 0);
    for (int i = 0; i < 200000; i++)
        g_string_append(pairs, "<attribute>");
    write_profile("open", "TIME", pairs->str, "\"f\" 1 0 1 1 0\n");
    expect_remark("some metadata is malformed", "perfmine info open");
}

static void test_metrics_in_xml(void)
{
    assert_refused(1, "over 4096 metrics",
                   "(echo '<profile_xml><definitions thread=\"*\">'; seq 0 %d | "
                   "sed 's,.*,<metric id=\"&\"><name>m&</name></metric>,') | perfmine info -",
                   PM_MOST_METRICS);
}

TEST_SUITE(input_limits)
{
    g_test_add_func("/input-limits/endless-lines", test_endless_lines);
    g_test_add_func("/input-limits/longest-line", test_longest_line);
    g_test_add_func("/input-limits/record-of-many-lines", test_record_of_many_lines);
    g_test_add_func("/input-limits/inflation", test_inflation);
    g_test_add_func("/input-limits/scratch-files", test_scratch_files);
    g_test_add_func("/input-limits/tar-files", test_tar_files);
    g_test_add_func("/input-limits/most-members", test_most_members);
    g_test_add_func("/input-limits/counts-in-ppk", test_counts_in_ppk);
    g_test_add_func("/input-limits/metadata", test_metadata);
    g_test_add_func("/input-limits/metrics-in-xml", test_metrics_in_xml);
    return g_test_run();
}
