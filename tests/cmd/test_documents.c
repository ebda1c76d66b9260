/* Tables for a paper and a spreadsheet. The inputs are synthetic, and the numbers are worked out by hand. */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define COLUMNS " --columns cores,time,speedup"

static void test_markdown(void)
{
    write_file("t.csv", "nodes,time\n1,120\n2,70\n16,9.5\n");
    shell("perfmine speedup t.csv -o t.md" COLUMNS);
    expect_output(
        "<!-- Written by perfmine -->\n\n"
        "| nodes | time (s) | speedup |\n|------:|---------:|--------:|\n|     1 |    120.0 |    1.00 |\n"
        "|     2 |     70.0 |    1.71 |\n|    16 |      9.5 |   12.63 |\n",
        "cat t.md");
    expect_output("|nodes|time(s)|speedup|ideal|efficiency|serialfraction|\n",
                  "perfmine speedup t.csv --format markdown | sed -n '1s/ //gp'");
    write_file("sizes.csv", "cores,size,time\n1,10,4\n2,10,2\n1,20,8\n2,20,5\n");
    expect_output(
        "size|10|10|20|20|",
        "perfmine speedup sizes.csv --format markdown --columns series | sed '2d;s/^|//' | tr -d ' \\n'");
    write_trial("run", "", "__a_b*<i>[x]`", 1, (double[]){2});
    expect_output("| \\_\\_a_b\\*\\<i\\>\\[x\\]\\` |\n",
                  "perfmine profile run --format markdown --columns event | tail -1");
}

static void test_results_are_no_runs(void)
{
    write_file("study/t.csv", "cores,time\n1,12\n2,8\n");
    shell("for c in speedup cost cost; do for e in tex md csv; do perfmine $c study -o study/$c.$e; done; "
          "done");
    expect_column("speedup", "1|1.5", "perfmine speedup study");
    expect_column("speedup", "1|1.5", "perfmine speedup study/speedup.tex");
}

static void test_small_numbers_keep_digits(void)
{
    write_file("wide.csv", "rank,event,exclusive\n0,a,12000.4\n0,b,5.44\n0,c,0.00000021\n");
    expect_output(
        "12000|5.4|2.1e-07|",
        "perfmine profile wide.csv --format markdown --columns exclusive | sed '1,2d;s/^|//' | tr -d ' \\n'");
}

static void test_latex(void)
{
    write_file("t.csv", "cores,time\n1,12\n2,8\n");
    expect_output(
        "\\begin{tabular}{rrr}\n  \\hline\n  cores & time (s) & speedup \\\\\n  \\hline\n"
        "      1 &       12 &    1.00 \\\\\n      2 &        8 &    1.50 \\\\\n  \\hline\n\\end{tabular}\n",
        "perfmine speedup t.csv --format latex" COLUMNS);
    if (skip_without("pdflatex"))
        return;
    g_autoptr(GString) table =
        g_string_new("rank,event,exclusive\n0,\\input{absent},1e-9\n0,[first,1\n0,*star");
    for (gunichar letter = '#'; letter < 0x400; letter++) {
        if (letter % 16 == 0)
            g_string_append_printf(table, ",1\n0,x%u", letter);
        if (letter != ',' && g_unichar_isgraph(letter))
            g_string_append_unichar(table, letter);
    }
    write_file("names.csv", g_string_append(table, ",1\n")->str);
    write_file("paper.tex", "\\documentclass{article}\\begin{document}\\input{names}\\end{document}\n");
    shell("perfmine profile names.csv --columns event,exclusive -o names.tex && pdflatex -draftmode "
          "-halt-on-error paper </dev/null");
    expect_output("", "! grep 'Missing character' paper.log");
    write_file("paper.tex",
               "\\documentclass{article}\\begin{document}\\noindent\\input{cost}\\end{document}\n");
    shell(
        "perfmine cost t.csv --runs 200 -o cost.tex && pdflatex -draftmode -halt-on-error paper </dev/null");
    expect_output("", "! grep Overfull paper.log");
}

static char *read_member(const char *path, const char *name)
{
    struct archive *zip = archive_read_new();
    archive_read_support_format_zip(zip);
    g_assert_cmpint(archive_read_open_filename(zip, path, 4096), ==, ARCHIVE_OK);
    GString *text = g_string_new(NULL);
    char bytes[4096];
    for (struct archive_entry *entry; archive_read_next_header(zip, &entry) == ARCHIVE_OK;)
        for (la_ssize_t got; g_str_equal(archive_entry_pathname(entry), name) &&
                             (got = archive_read_data(zip, bytes, sizeof bytes)) > 0;)
            g_string_append_len(text, bytes, got);
    archive_read_free(zip);
    return g_string_free(text, false);
}

static void test_workbook(void)
{
    write_file("v.csv",
               "version,cores,time\n007,1,12\n007,2,8\n1.10,1,9\n1.10,2,6\n=A1_x0041_,1,5\n=A1_x0041_,2,4\n");
    g_autoptr(Run) version = run_ok("perfmine --version");
    if (strstr(version->out, "xlsx output: no")) {
        assert_refused(2, "libxlsxwriter was missing", "perfmine speedup v.csv -o v.xlsx");
        return;
    }
    shell("perfmine speedup v.csv --series version --show time -o v.xlsx");
    g_autofree char *book = read_member("v.xlsx", "xl/workbook.xml"),
                    *texts = read_member("v.xlsx", "xl/sharedStrings.xml"),
                    *sheet = read_member("v.xlsx", "xl/worksheets/sheet2.xml"),
                    *chart = read_member("v.xlsx", "xl/charts/chart2.xml");
    assert_contains(book, "<sheet name=\"time\" sheetId=\"1\"");
    assert_contains(book, "<sheet name=\"total\" sheetId=\"2\"");
    assert_contains(texts, "<t>007</t>");
    assert_contains(texts, "<t>1.10</t>");
    assert_contains(texts, "<t>=A1_x005F_x0041_</t>");
    assert_contains(sheet, "<v>1.5</v>");
    g_assert_null(strstr(sheet, "<f>"));
    assert_contains(chart, "<c:f>total!$F$2:$F$3</c:f>");
    shell("perfmine speedup v.csv --series version --wide -o wide.xlsx && perfmine speedup v.csv --series "
          "version "
          "--columns series,cores,cores,speedup -o part.xlsx");
    g_autofree char *wide = read_member("wide.xlsx", "xl/charts/chart1.xml"),
                    *few = read_member("part.xlsx", "xl/charts/chart1.xml");
    assert_contains(wide, "<c:f>total!$C$2:$C$3</c:f>");
    assert_contains(few, "<c:f>total!$C$4:$C$5</c:f>");
    write_file("eight.csv", "cores,time\n1,8\n8,1\n");
    shell("perfmine speedup eight.csv -o eight.xlsx");
    g_autofree char *linear = read_member("eight.xlsx", "xl/charts/chart1.xml");
    g_assert_null(strstr(linear, "logBase"));
    assert_refused(2, "leave out --format", "perfmine speedup v.csv -o w.xlsx --format csv");
    assert_refused(1, "set TMPDIR", "TMPDIR=absent perfmine speedup v.csv -o w.xlsx");
    expect_output("", "find . -name '*w.xlsx*'");
}

static void test_columns_and_short_names(void)
{
    write_trial("named", "", "void ns::solve(int) [{s.cpp} {3,1}-{9,1}]|MPI_Send()", 2,
                (double[]){6, 3, 2, 0});
    expect_output("mean_present,event\n4,ns::solve\n3,MPI_Send\n",
                  "perfmine profile named --short-names --columns mean_present,event");
    expect_output("rank,thread,ns::solve,MPI_Send\n0,0,6,3\n1,0,2,0\n",
                  "perfmine matrix named --short-names");
    assert_refused(2, "did you mean exclusive", "perfmine profile named --columns exclusiv -o none.csv");
    assert_refused(2, "add --format csv", "perfmine diagnose named --columns rule --format table");
    expect_output("", "find . -name '*none*'");
}

static void test_several_metrics(void)
{
    write_file(
        "m.csv",
        "rank,event,metric,exclusive\n0,a,TIME,5\n0,b,TIME,1\n0,a,PAPI_FP_INS,10\n0,b,PAPI_FP_INS,70\n");
    expect_output("metric,event,exclusive\nTIME,a,5\nTIME,b,1\nPAPI_FP_INS,b,70\nPAPI_FP_INS,a,10\n",
                  "perfmine profile m.csv -m all --columns metric,event,exclusive");
    expect_output("trial,event,PAPI_FP_INS,TIME\nm.csv,b,70,1\n",
                  "perfmine profile m.csv -m PAPI_FP_INS -m time --top 1 --wide");
    expect_column("unit", "s|", "perfmine profile m.csv -m all --top 1");
    expect_output("| event | TIME (s) | PAPI_FP_INS |\n",
                  "perfmine profile m.csv -m all --wide --format markdown | sed -n 1p");
}

TEST_SUITE(documents)
{
    g_test_add_func("/documents/results-are-no-runs", test_results_are_no_runs);
    g_test_add_func("/documents/markdown", test_markdown);
    g_test_add_func("/documents/small-numbers-keep-digits", test_small_numbers_keep_digits);
    g_test_add_func("/documents/latex", test_latex);
    g_test_add_func("/documents/workbook", test_workbook);
    g_test_add_func("/documents/columns-and-short-names", test_columns_and_short_names);
    g_test_add_func("/documents/several-metrics", test_several_metrics);
    return g_test_run();
}
