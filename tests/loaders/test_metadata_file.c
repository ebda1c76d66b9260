/* The files and the pairs that they mean are written by hand. */
#include "core/base/notes.h"
#include "loaders/annotations/metadata_file.h"
#include "tests/support/expect.h"

static PmMetadataFile *read_text(const char *text, GError **error)
{
    write_file("m", text);
    return pm_metadata_file_read("m", error);
}

static void expect_pairs(const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PmMetadataFile) file = read_text(text, &error);
    g_assert_no_error(error);
    g_autoptr(PmMetadata) metadata = pm_metadata_new();
    pm_metadata_file_apply(file, "a", metadata);
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (size_t i = 0; i < metadata->len; i++)
        g_string_append_printf(pairs, "%s<%s>", pm_metadata_at(metadata, i).key,
                               pm_metadata_at(metadata, i).value);
    g_assert_cmpstr(pairs->str, ==, expected);
}

static void expect_refusal(const char *text, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(read_text(text, &error));
    assert_contains(error->message, cause);
}

static void test_lines(void)
{
    expect_pairs("# build\r\ncc=gcc\r\n\r\nexport F=\"-O2 \\\"$x\\\"\" # why\r\nmesh size: 5,6\r\ncc = gcc",
                 "cc<gcc>F<-O2 \"$x\">mesh size<5,6>");
    expect_pairs("\xef\xbb\xbf"
                 "f: -DX=1\nns::k=a:b\nnote=build #42 # remark\nempty=\nat:12:30\ntrial = 3\n",
                 "f<-DX=1>ns::k<a:b>note<build #42>empty<>at<12:30>trial<3>");
}

static void test_two_columns(void)
{
    expect_pairs("cc,gcc\nflags,\"a=1,b\"\ntrial,3\nlast,x\n", "cc<gcc>flags<a=1,b>trial<3>last<x>");
    expect_pairs("My build\nKey;Value\ndt;0,5\nflags;'-O2\n", "dt<0.5>flags<-O2>");
    expect_pairs("cc\tgcc, new\n", "cc<gcc, new>");
}

static void test_json(void)
{
    expect_pairs("{\"b\": {\"cc\": \"gcc\", \"o\": {\"n\": 3}}, \"dt\": 0.1, \"on\": true, \"l\": [1, 2], "
                 "\"z\": null}",
                 "b.cc<gcc>b.o.n<3>dt<0.1>on<true>l<[1,2]>z<>");
}

static void test_tables_by_trial(void)
{
    expect_pairs("cc,Trial,mesh,note\nicc,b,1,x\ngcc,a,2,\n", "cc<gcc>mesh<2>");
    expect_pairs("trial,key,value\na,trial,a\na,cc,gcc\nb,cc,icc\n", "trial<a>cc<gcc>");
    g_ptr_array_unref(pm_notes_take(false));

    g_autoptr(PmMetadataFile) file = read_text("trial,cc\na,gcc\nb,icc\n", NULL);
    g_autoptr(PmMetadata) metadata = pm_metadata_new();
    pm_metadata_file_apply(file, "a", metadata);
    pm_metadata_file_apply(file, "c", metadata);
    pm_metadata_file_warn_of_unused(file);
    g_autoptr(GPtrArray) warnings = pm_notes_take(true);
    g_assert_cmpuint(warnings->len, ==, 2);
    assert_contains(warnings->pdata[0], "no row for the trial 'c'");
    assert_contains(warnings->pdata[1], "rows for b match no trial");
}

static void test_numbers_and_their_look_alikes(void)
{
    expect_pairs("trial;mesh;dt;v\na;2.048;1.250,5;007\n", "mesh<2048>dt<1250.5>v<007>");
    expect_pairs("trial,mesh,dt,grid\na,\"2,048\",0.5,128 128 128\n", "mesh<2048>dt<0.5>grid<128 128 128>");
    expect_pairs("trial;v;dt\na;1.10;1,125\n", "v<1.10>dt<1.125>");
    expect_pairs("trial,key,value\na,cpus,\"100,101\"\na,dt,0.5\n", "cpus<100,101>dt<0.5>");
    expect_pairs("trial,grid,dt\na,\"128,128,128\",0.5\n", "grid<128,128,128>dt<0.5>");
    expect_pairs("trial,class\na,S\n", "class<S>");
    g_ptr_array_unref(pm_notes_take(false));

    expect_pairs("mesh;2.048\n", "mesh<2.048>");
    g_autoptr(GPtrArray) warnings = pm_notes_take(true);
    g_assert_cmpuint(warnings->len, ==, 1);
    assert_contains(warnings->pdata[0], "m:1: '2.048' may hold decimals or thousands");
}

static void test_decimal_comma_round_trip(void)
{
    write_file("t.csv", "cores,time,MHz,v\n1,8,2593.906,1.2.3\n");
    g_autoptr(Run) result = run_ok("perfmine info t.csv --show metadata --decimal-comma");
    assert_contains(result->out, ";MHz;2593,906\n");
    assert_contains(result->out, ";v;1.2.3\n");
    expect_pairs("trial;key;value\na;MHz;2593,906\na;v;1.2.3\n", "MHz<2593.906>v<1.2.3>");
}

static void test_limits(void)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int i = 0; i <= 10000; i++)
        g_string_append_printf(lines, "k%d=1\n", i);
    expect_refusal(lines->str, "m:10001: a trial has more than 10000 keys");
    g_autofree char *json = g_strdup_printf("{\"%03000d\": {\"%03000d\": 1}}", 1, 2);
    expect_refusal(json, "over the limit of 4096 bytes");
    assert_refused(1, "over the limit of 64 MB",
                   "perfmine import s.db data/scaling/p01 --metadata - < <(yes a=1 | head -c 70000000)");
}

static void test_refusals(void)
{
    expect_refusal("a=1\nwords\n", "m:2: 'words' is not KEY=VALUE");
    expect_refusal("a=\"1\n", "m:1: 'a=\"1' is not KEY=VALUE");
    expect_refusal("a=1\n\na=2\n", "m:3: 'a' is given as both '1' and '2'");
    expect_refusal("trial,cc\na,gcc\na,icc\n", "m:3: 'cc' is given as both");
    expect_refusal("trial,cc\n,gcc\n", "m:2: column 1 (trial) is empty");
    expect_refusal("a,1\nb,2,3\n", "m:2: the row has 3 cells");
    expect_refusal("run,cc,mesh\na,gcc,3\n", "a column named trial");
    expect_refusal("{\"a\": 1,\n\"a\": 2}", "m:2: duplicate");
    expect_refusal("# nothing\n", "holds no metadata");
}

TEST_SUITE(metadata_file)
{
    g_test_add_func("/metadata-file/lines", test_lines);
    g_test_add_func("/metadata-file/two-columns", test_two_columns);
    g_test_add_func("/metadata-file/json", test_json);
    g_test_add_func("/metadata-file/tables-by-trial", test_tables_by_trial);
    g_test_add_func("/metadata-file/numbers", test_numbers_and_their_look_alikes);
    g_test_add_func("/metadata-file/decimal-comma", test_decimal_comma_round_trip);
    g_test_add_func("/metadata-file/limits", test_limits);
    g_test_add_func("/metadata-file/refusals", test_refusals);
    return g_test_run();
}
