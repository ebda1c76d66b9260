/* The report: its chapters, sentences, downloads and commands. What is not under data/ is synthetic. */
#include <string.h>
#include <unistd.h>

#include "plots/gnuplot/inline_svg.h"
#include "tests/support/expect.h"
#include "tests/support/matches.h"
#include "tests/support/synthetic.h"

#define HOSTILE "</text></svg><script>document.title='run'</script><img src=x onerror=alert(1)>&amp;%s`id`"

static void expect_all(const char *expected, const char *pattern, const char *text)
{
    g_autoptr(GPtrArray) found = find_all(pattern, text);
    g_ptr_array_add(found, NULL);
    g_autofree char *joined = g_strjoinv(" ", (char **)found->pdata);
    g_assert_cmpstr(joined, ==, expected);
}

static char *unescape(const char *html)
{
    static const char *const entities[][2] = {{"&apos;", "'"}, {"&#39;", "'"}, {"&quot;", "\""},
                                              {"&lt;", "<"},   {"&gt;", ">"},  {"&amp;", "&"}};
    char *text = g_strdup(html);
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++) {
        g_auto(GStrv) pieces = g_strsplit(text, entities[i][0], -1);
        g_free(text);
        text = g_strjoinv(entities[i][1], pieces);
    }
    return text;
}

static char *decode(const char *base64)
{
    gsize length;
    g_autofree guchar *bytes = g_base64_decode(base64, &length);
    return g_strndup((char *)bytes, length);
}

static void expect_commands_give_downloads(const char *page)
{
    g_autoptr(GPtrArray) downloads = find_all("href=\"data:text/csv;base64,([^\"]*)\"", page);
    g_autoptr(GPtrArray) commands = find_all("<pre class=\"command\">([^<]*)</pre>", page);
    g_assert_cmpuint(commands->len, ==, downloads->len);
    g_assert_cmpuint(commands->len, >=, 3);
    for (size_t i = 0; i < commands->len; i++) {
        g_autofree char *command = unescape(commands->pdata[i]);
        g_autofree char *csv = decode(downloads->pdata[i]);
        g_test_message("%s", command);
        g_autoptr(Run) result = run("%s", command);
        g_assert_cmpint(result->status, ==, result->status == 3 && strstr(command, " regress ") ? 3 : 0);
        /* The page's copy of the metadata lacks user names and home paths. */
        if (!strstr(command, " info ") || !strstr(command, " --show metadata"))
            g_assert_cmpstr(result->out, ==, csv);
        else
            g_assert_true(g_str_has_prefix(csv, "trial,key,value\n") ||
                          g_str_has_prefix(csv, "trial;key;value\n"));
    }
}

static void expect_self_contained(const char *page)
{
    g_assert_true(g_utf8_validate(page, -1, NULL));
    g_autofree char *own_script = read_file(SOURCE_DIR "/cmd/report/page.js");
    assert_contains(page, own_script);
    expect_all("<script>/", "(<script..?|<img|<link|<iframe|@import|<[^>]* on[a-z]+=\")", page);
    expect_all("", "(?:href|src)=\"(?!#|data:)([^\"]*)", page);
    g_autoptr(GPtrArray) ids = find_all(" id=\"([^\"]*)\"", page);
    g_autoptr(GPtrArray) references = find_all("(?:href=\"|url\\()#([^\")]*)", page);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < ids->len; i++)
        g_assert_true(g_hash_table_add(known, ids->pdata[i]));
    for (size_t i = 0; i < references->len; i++)
        g_assert_true(g_hash_table_contains(known, references->pdata[i]));
}

/* Checks what holds for every page, and which chapters this one has. */
static char *checked_page(const char *arguments, const char *chapters)
{
    shell("perfmine report %s -o page.html", arguments);
    char *page = read_file("page.html");
    expect_all(chapters, "<section id=\"([^\"]*)\"", page);
    expect_self_contained(page);
    expect_commands_give_downloads(page);
    return page;
}

#define SCALING "speedup efficiency pop breakdown losses model"
#define MINING "clusters pca correlation"
#define THREADS "profile imbalance counters " MINING

/* data/README.md has the planted truths. By hand, 16.082 s / 1.402 s is 11.5, or 18% of 64. */
static void test_heat_study(void)
{
    g_autofree char *page = checked_page("data/scaling", "findings " SCALING " " THREADS " trials");
    assert_contains(page, "a speedup of <b>11.5</b> where 64 is ideal");
    assert_contains(page, "At 64 cores the efficiency is <b>18%</b>. It first falls below 70% at 8 cores");
    assert_contains(page, "The most uneven work is <code>read_input</code>");
    assert_contains(page, "<b>4 clusters</b>, of 27, 27, 9 and 1");
    assert_contains(page, "a grid of <b>8 × 8</b>");
    assert_contains(page, "<code>refine_mesh</code>, with <b>r = -0.998</b>");
    assert_contains(page, "The first 12 of 23 rows");
    g_assert_nonnull(
        g_strstr_len(page, strstr(page, "<section id=\"speedup\"") - page, "<code>gather_statistics</code>"));
    g_autoptr(GPtrArray) charts = find_all("(<svg )", page);
    g_autoptr(GPtrArray) plots = find_all("class=\"command\">[^<]*( --plot )", page);
    g_assert_cmpuint(charts->len, ==, 2 * plots->len); /* a wide one and a narrow one */
    assert_contains(page, "<title>measured at 64: 11.47</title>");
    g_assert_nonnull(g_strstr_len(page, strstr(page, "<nav>") - page, "Let all ranks share this I/O"));
}

/* data/README.md: from r6 on, compute_flux takes 0.651 s in place of 0.501 s. */
static void test_history(void)
{
    g_autofree char *page = checked_page("data/history", "findings history " THREADS " trials");
    assert_contains(page, "At <b>r6</b> the run time rose");
    assert_contains(page, "<code>compute_flux</code> went from 0.501 s to 0.651 s");
    assert_contains(page, "<td>Version</td><td>1.0, 1.1</td>");
    assert_contains(page, "of r8</span>");
}

/* By hand: of 10 samples, main keeps 1, solve 3, and its kernel 6. */
static void test_calls_and_counters(void)
{
    write_file("stacks.folded", "main 1\nmain;solve 3\nmain;solve;kernel 6\n");
    g_autofree char *page = checked_page("stacks.folded", "findings profile tree trials");
    assert_contains(page, "to <code>kernel</code>, with 6 samples or <b>60%</b>");
    expect_all("main solve", "<details open=\"\"><summary[^>]*><span>(\\w+)", page);
    expect_remark("a pipe does not allow", "cat stacks.folded | perfmine report - -o piped.html");
    g_autofree char *counted = checked_page("data/memory-io", "findings profile imbalance counters trials");
    expect_all("io memory", "<h3 id=\"(io|memory|messages)", counted);
}

/* By hand: 9, 10 and 11 have the mean 10 and the standard deviation 1. */
static void test_repeats(void)
{
    write_even_trial("again/a", "", 1, 9);
    write_even_trial("again/b", "", 1, 11);
    write_even_trial("again/c", "", 1, 10);
    g_autofree char *page = checked_page("again", "findings repeats profile trials");
    assert_contains(page, "take 10 s on average, from 9 to 11 s, with a standard deviation of <b>10%</b>");
}

/* By hand: 12 / 4 = 3, and 12 / 8 = 1.5 after 12 / 6 = 2. */
static void test_timing_table_with_series(void)
{
    write_file("times.csv", "code,cores,time\nnew,1,12\nnew,2,6.5\nnew,4,4\nold,1,12\nold,2,6\nold,4,8\n");
    g_autofree char *page =
        checked_page("times.csv --series code", "findings speedup efficiency model trials");
    assert_contains(
        page, "<i>new:</i> From 1 core to 4 cores the run goes from 12 s to 4 s, a speedup of <b>3</b>");
    assert_contains(page, "<b>1.5</b> where 4 is ideal. The best is <b>2, at 2 cores</b>");
}

static void test_statistics_only(void)
{
    write_file("extrap.txt",
               "PARAMETER p\nPOINTS 2 4 8 16\nMETRIC time\nREGION solve\nDATA 8\nDATA 4\nDATA 2\nDATA 1\n");
    g_autofree char *page =
        checked_page("extrap.txt", "findings speedup efficiency breakdown losses model profile trials");
    assert_contains(page, "only statistics over ranks");
    assert_contains(page, "Left out: POP efficiencies");
}

static void test_options_reach_the_commands(void)
{
    g_autofree char *page =
        checked_page("data/scaling --where 'cores<=8' --exclude 'MPI_Finalize|MPI_Init' --weak "
                     "--by ranks --trial p04 --seed 7 --decimal-comma",
                     "findings " SCALING " " THREADS " trials");
    assert_contains(page, "of p04</span>");
    assert_contains(page, "scaled speedup");
}

/* By hand: 10 s / 12.5 s is 80%, where strong scaling would give 20%. */
static void test_chapters_follow_a_weak_diagnosis(void)
{
    write_file("weak.csv", "ranks,time\n1,10\n2,11\n4,12.5\n");
    g_autofree char *page = checked_page("weak.csv", "findings speedup efficiency model trials");
    assert_contains(page, "the efficiency is <b>80%</b>");
    assert_contains(page, "a scaled speedup");
    g_autofree char *strong = checked_page("weak.csv --strong", "findings speedup efficiency model trials");
    assert_contains(strong, "the efficiency is <b>20%</b>");
}

static void test_store_and_workers(void)
{
    shell("for e in one two; do perfmine import runs.db:heat/$e data/scaling/p02 data/scaling/p08; done");
    g_autofree char *page =
        checked_page("runs.db", "findings speedup efficiency pop breakdown losses " THREADS " trials");
    assert_contains(page, "Left out: Model");
    expect_same_output("perfmine report data/scaling/p16 -j 1", "perfmine report data/scaling/p16 -j 3");
}

/* A pipe can be read only once. */
static void test_input_is_read_once(void)
{
    g_autoptr(Run) result =
        run_ok("cat data/packed/p08.ppk | perfmine report - | grep -o '<section id=.[a-z]*'");
    expect_all("findings " THREADS " trials", "id=\"([a-z]*)", result->out);
}

static void write_marked_up_study(void)
{
    const char *attributes = ATTRIBUTE("&lt;b&gt;key", "&lt;script&gt;alert(2)&lt;/script&gt;");
    const char *events = HOSTILE "|<i>&lt;|caf\xe9\x1b[1m";
    write_trial("<i>'s/small", attributes, events, 1, (double[]){9, 8, 3});
    write_trial("<i>'s/<b>$(id)\xff", attributes, events, 4, (double[]){9, 1, 1, 1, 5, 2, 1, 4, 1, 2, 6, 3});
}

static void test_names_stay_text(void)
{
    write_marked_up_study();
    g_autofree char *page =
        checked_page("\"<i>'s\" --title '</title><script>'",
                     "findings speedup efficiency breakdown losses profile imbalance " MINING " trials");
    expect_all("", "(<b>key|<b>\\$|<i>&|\x1b)", page);
    assert_contains(page, "<h1>&lt;/title&gt;&lt;script&gt;</h1>");
    assert_contains(page, "<text>&lt;i&gt;&amp;lt;</text>");
}

static void test_svg_keeps_only_shapes_and_text(void)
{
    g_autoptr(GString) svg = g_string_new("<?xml version='1.0'?><svg onload='f()'><script>f()</script><a "
                                          "href='x'><text>no</text></a><path id='p'/>"
                                          "<use xlink:href='#p' fill='url(#p)'/><image xlink:href='x.png' "
                                          "fill='url(y)'/><text>a&lt;b</text></svg>");
    g_autofree char *clean = pm_inline_svg(svg, "c", "A & B", NULL, NULL);
    g_assert_cmpstr(clean, ==,
                    "<svg role=\"img\" aria-label=\"A &amp; B\"><path id=\"c-p\"/><use href=\"#c-p\" "
                    "fill=\"url(#c-p)\"/><image></image><text>a&lt;b</text></svg>");
    g_autoptr(GError) error = NULL;
    g_assert_null(pm_inline_svg(g_string_truncate(svg, 50), "c", "", NULL, &error));
    assert_contains(error->message, "is no SVG");
}

static void test_directory(void)
{
    shell("perfmine report data/scaling/p16 -o all/");
    g_autofree char *page = read_file("all/index.html");
    g_autoptr(GPtrArray) links = find_all("href=\"(?!#|data:image)([^\"]*)", page);
    g_assert_cmpuint(links->len, >, 10);
    for (size_t i = 0; i < links->len; i++)
        shell("test -s all/%s", (char *)links->pdata[i]);
    expect_same_output("cat all/topology.csv", "perfmine cluster data/scaling/p16 --show topology");
    shell("perfmine cluster data/scaling/p16 --plot clusters.svg && cmp clusters.gp all/clusters.gp && cmp "
          "clusters.svg all/clusters.svg");
}

static void test_huge_csv_is_cut_and_says_so(void)
{
    shell("awk 'BEGIN { print \"rank,a,b\"; for (r = 0; r < 80000; r++) print r \",\" 1 + r %% 2 \",\" 3 - r "
          "%% 2 }' > many.csv");
    shell("perfmine report many.csv -o page.html");
    g_autofree char *page = read_file("page.html");
    g_assert_cmpuint(strlen(page), <, 4 << 20);
    assert_contains(page, " of 80000 rows; the command gives all)");
    g_autoptr(GPtrArray) cut =
        find_all("topology-first-rows.csv\" href=\"data:text/csv;base64,([^\"]*)", page);
    g_assert_cmpuint(cut->len, ==, 1);
    g_autofree char *start = decode(cut->pdata[0]);
    g_autoptr(Run) whole = run_ok("perfmine cluster many.csv --show topology");
    g_assert_true(g_str_has_prefix(whole->out, start) && g_str_has_suffix(start, "\n"));
}

static void test_without_gnuplot(void)
{
    g_autoptr(Run) result = run("PATH='" BINARY_DIR "' perfmine report data/scaling/p04 -o bare/");
    g_assert_cmpint(result->status, ==, 1);
    assert_contains(result->err, "gnuplot is not installed");
    g_autofree char *page = read_file("bare/index.html");
    assert_contains(page, "No chart");
    assert_contains(page, "compute_stencil");
    expect_output("bare/profile.csv\nbare/profile.gp\n", "ls bare/profile.*");
}

static void test_refusals(void)
{
    assert_refused(2, "end the name in .html", "perfmine report data/scaling -o no.pdf");
    assert_refused(2, "did you mean p64", "perfmine report data/scaling --trial p644 -o no.html");
    assert_refused(1, "--order", "perfmine report data/history --order Nothing -o no.html");
    assert_refused(2, "add", "perfmine report data/scaling/p04 -m time/calls -o no.html");
    assert_refused(1, "No such file", "perfmine report absent -o no.html");
    assert_refused(1, "no/page.html", "perfmine report data/scaling/p01 -o no/page.html");
    expect_output("", "find . -maxdepth 1 -name 'no*'");
}

/* A script in a frame around the page measures it. Then it sorts and filters the profile, and points at a
 * bar. */
static char *measure_in_chromium(int width)
{
    g_autofree char *frame = g_strdup_printf(
        "<iframe src='page.html' width='%d'></iframe><script>onload = () => {"
        "const page = frames[0].document, all = name => [...page.querySelectorAll(name)];"
        "const box = e => e.getBoundingClientRect(), shown = name => all(name).filter(e => box(e).width);"
        "const fits = e => box(e).right <= %d && box(e).width >= 0.75 * e.viewBox.baseVal.width;"
        "const rows = () => shown('#profile tbody tr').map(row => row.cells[0].textContent.slice(0, 3));"
        "const found = [page.title, page.compatMode, all('main > section').length, all('script, img').length,"
        "  shown('svg').length == all('figure').length && shown('svg').every(fits),"
        "  all('use').every(e => e.ownerSVGElement.querySelector(e.getAttribute('href'))),"
        "  page.documentElement.scrollWidth <= %d, all('.scroll').every(e => e.scrollWidth <= "
        "e.clientWidth)];"
        "const sort = all('#profile th button').find(e => e.textContent == 'percent');"
        "sort.click(); sort.click(); found.push(rows()[0]);"
        "const filter = all('#profile input')[0]; filter.value = 'ALERT'; filter.oninput(); "
        "found.push(rows().length);"
        "const bar = box(shown('#profile .hint')[0]), figure = all('#profile figure')[0];"
        "figure.onpointermove({clientX: bar.x, clientY: bar.y}); found.push(figure.lastChild.textContent);"
        "document.body.textContent = found.join('|') }</script>",
        width, width, width);
    write_file("frame.html", frame);
    g_autoptr(Run) result =
        run_ok("timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run "
               "--disable-background-networking "
               "--disable-component-update --disable-sync --allow-file-access-from-files "
               "--user-data-dir=browser%d %s "
               "--dump-dom \"file://$PWD/frame.html\" > dom.html && sed 's/<[^>]*>//g' dom.html",
               width, geteuid() == 0 ? "--no-sandbox" : "");
    return g_strdup(g_strstrip(result->out));
}

static void test_in_chromium(void)
{
    if (skip_without("chromium"))
        return;
    write_marked_up_study();
    shell("perfmine report \"<i>'s\" --title Study -o page.html");
    /* By hand, the events' means are 3.25, 4 and 1.75 s. Only on a phone do tables scroll. */
    g_autofree char *phone = measure_in_chromium(390), *laptop = measure_in_chromium(1100);
    g_assert_cmpstr(phone, ==, "Study: performance report|CSS1Compat|11|1|true|true|true|false|caf|1|4");
    g_assert_cmpstr(laptop, ==, "Study: performance report|CSS1Compat|11|1|true|true|true|true|caf|1|4");
}

TEST_SUITE(report)
{
    add_drawing_test("/report/heat-study", test_heat_study);
    add_drawing_test("/report/history", test_history);
    add_drawing_test("/report/repeats", test_repeats);
    add_drawing_test("/report/timing-table-with-series", test_timing_table_with_series);
    add_drawing_test("/report/statistics-only", test_statistics_only);
    add_drawing_test("/report/options-reach-the-commands", test_options_reach_the_commands);
    add_drawing_test("/report/chapters-follow-a-weak-diagnosis", test_chapters_follow_a_weak_diagnosis);
    add_drawing_test("/report/store-and-workers", test_store_and_workers);
    add_drawing_test("/report/input-is-read-once", test_input_is_read_once);
    add_drawing_test("/report/names-stay-text", test_names_stay_text);
    add_drawing_test("/report/directory", test_directory);
    add_drawing_test("/report/huge-csv-is-cut-and-says-so", test_huge_csv_is_cut_and_says_so);
    add_drawing_test("/report/in-chromium", test_in_chromium);
    add_drawing_test("/report/calls-and-counters", test_calls_and_counters);
    g_test_add_func("/report/svg-keeps-only-shapes-and-text", test_svg_keeps_only_shapes_and_text);
    g_test_add_func("/report/without-gnuplot", test_without_gnuplot);
    g_test_add_func("/report/refusals", test_refusals);
    return g_test_run();
}
