/* Names stay text in every table, format and plot. Commands, tables and formats are taken from what perfmine
 * lists, so a new one is covered, or fails here until CALLS says how to get it. */
#include <expat.h>
#include <jansson.h>
#include <sqlite3.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/hostile_study.h"
#include "tests/support/matches.h"

#define STUDY "\"$STUDY\""
#define TRIAL "\"$TRIAL\""
#define TABLE "\"$TABLE\""
#define KEY "\"$KEY\""
#define STORE "\"$NAME.db\""
#define IMPORT STORE " " TRIAL " --app \"$KEY\" --experiment e"
#define TAG STORE " --set \"k=$NAME\""
#define EIGHT " --where cores=8"

/* A table gets each line that names it, or else each that names its command alone, or else TRIAL. */
static const struct {
    const char *command, *table, *arguments;
} CALLS[] = {
    {"diagnose", NULL, STUDY " --series Executable"},
    {"diagnose", NULL, STUDY EIGHT},
    {"diagnose", NULL, TABLE},
    {"info", "trials", STUDY " " TABLE},
    {"info", "metadata", STUDY " " TABLE},
    {"info", "parameters", STUDY},
    {"info", "tables", "timings.tsv"},
    {"profile", "events", TABLE},
    {"profile", "events", TRIAL " --level group"},
    {"profile", "source", TRIAL " --source \"$NAME\""},
    {"matrix", NULL, TABLE EIGHT},
    {"matrix", NULL, TRIAL " --style bars"},
    {"tree", "routine", TRIAL " --routine main"},
    {"speedup", NULL, STUDY " --series " KEY " --steps 10"},
    {"efficiency", NULL, STUDY " --series Executable --floor 0.3"},
    {"breakdown", NULL, TABLE " --series trial --wide"},
    {"model", NULL, STUDY " --series Executable"},
    {"diff", NULL, "\"$EARLIER\" " TRIAL},
    {"regress", NULL, STUDY EIGHT " --series Executable --threshold 1000"},
    {"cluster", "dendrogram", TRIAL " --method ward"},
    {"cluster", "centroids", TABLE EIGHT},
    {"cluster", "topology", TABLE EIGHT " --grid-event '(?s).*0'"},
    {"correlate", "pairs", TABLE EIGHT " --pair '(?s).*0' --pair '(?s).*1'"},
    {"correlate", "within", TRIAL " --within-clusters"},
    {"correlate", "total", STUDY " --series Executable"},
    {"correlate", "metadata", STUDY EIGHT},
    {"correlate", "metadata", STUDY EIGHT " --key " KEY " --events ']]>.*'"},
    {"timeline", NULL, "trace.json --iterations step --level flat"},
    {"gpu", NULL, "\"$NAME.trace\" data/gpu"},
    {"histogram", NULL, TABLE EIGHT},
    {"scatter", NULL, TABLE EIGHT},
    {"import", NULL, IMPORT},
    {"tag", NULL, TAG},
    {"remove", NULL, STORE " --dry-run"},
};

/* The terms of the paragraph of a help text that has this heading. */
static GPtrArray *listed_under(const char *heading, const char *help)
{
    g_autofree char *pattern = g_strdup_printf("^%s.*\n((?:.+\n)+)", heading);
    g_autoptr(GPtrArray) paragraph = find_all(pattern, help);
    return find_all("^  (\\w+)", paragraph->len ? paragraph->pdata[0] : "");
}

/* Valid UTF-8, with no control or format character but those `allowed`. */
static void expect_printable(const char *what, const char *text, const char *allowed)
{
    if (!g_utf8_validate(text, -1, NULL))
        g_error("%s is no UTF-8", what);
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        if (!g_unichar_isprint(g_utf8_get_char(at)) && !strchr(allowed, *at))
            g_error("%s has U+%04X", what, g_utf8_get_char(at));
    if (g_file_test("ran", G_FILE_TEST_EXISTS))
        g_error("%s ran a name", what);
}

/* Both streams go to a terminal, which is told here not to add carriage returns of its own. */
static Run *run_on_terminal(const char *line)
{
    g_setenv("LINE", line, true);
    Run *result =
        run("NO_COLOR=1 LANG=C.UTF-8 SHELL=/bin/sh script -qefc 'stty -onlcr; eval \"$LINE\"' typescript");
    g_autoptr(GRegex) progress = g_regex_new("\r(perfmine: | +\r)", G_REGEX_RAW, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(progress, result->out, -1, 0, "", 0, NULL);
    expect_printable(line, text, "\n\t");
    return result;
}

static void refuse_script(void *path, const char *element, G_GNUC_UNUSED const char **attributes)
{
    if (strcmp(element, "script") == 0)
        g_error("%s has a script", (const char *)path);
}

static void expect_clean_svg(const char *path, const char *what)
{
    g_autofree char *picture = read_file(path);
    expect_printable(what, picture, "\n\t");
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, (void *)what);
    XML_SetStartElementHandler(parser, refuse_script);
    if (XML_Parse(parser, picture, (int)strlen(picture), true) != XML_STATUS_OK)
        g_error("%s: line %lu of the SVG: %s", what, XML_GetCurrentLineNumber(parser),
                XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
}

/* A spreadsheet runs a cell that starts with one of these, unless it is a number. */
static void expect_no_formula(const Run *csv, const char *what)
{
    for (size_t row = 0; row < csv->rows->len; row++) {
        for (char **text = csv->rows->pdata[row]; *text; text++) {
            char *end;
            g_ascii_strtod(*text, &end);
            if (*end && strchr("=+-@\t\r", **text))
                g_error("%s has a formula in row %zu", what, row);
        }
    }
}

/* The JSON has the texts that the CSV has, less their guards. */
static void expect_same_texts(const char *path, const Run *csv, const char *what)
{
    json_error_t fault;
    json_t *rows = json_load_file(path, JSON_REJECT_DUPLICATES, &fault);
    if (!rows)
        g_error("%s: %s", what, fault.text);
    g_assert_cmpuint(json_array_size(rows), ==, row_count(csv));
    for (size_t row = 0; row < row_count(csv); row++) {
        char **cells = csv->rows->pdata[row + 1];
        json_t *object = json_array_get(rows, row);
        g_assert_cmpuint(json_object_size(object), ==, g_strv_length(cells));
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at), cells++) {
            const char *text = json_string_value(json_object_iter_value(at));
            g_autofree char *valid = g_utf8_make_valid(*cells + (**cells == '\''), -1);
            if (text && strcmp(text, valid) != 0)
                g_error("%s: JSON and CSV differ in row %zu", what, row);
        }
    }
    json_decref(rows);
}

/* The script is the same for every kind of picture, so the slow kinds take turns. */
static void check_plot(const char *call)
{
    static const char *const kinds[] = {"png", "pdf", "eps"};
    static size_t turn;
    expect_remark("", "gnuplot plot.gp");
    g_autofree char *script = read_file("plot.gp");
    expect_printable(call, script, "\n");
    expect_clean_svg("plot.svg", call);
    g_autofree char *line =
        g_strdup_printf("%s --format table --plot term && %s --format json --plot plot.%s -o table.json",
                        call, call, kinds[turn++ % G_N_ELEMENTS(kinds)]);
    g_autoptr(Run) shown = run_on_terminal(line);
    if (shown->status)
        g_error("%s\n%s", line, shown->out);
}

static void check_own_format(const char *call, const char *format)
{
    g_autofree char *line = g_strdup_printf("%s --format %s", call, format);
    g_autoptr(Run) result = run("%s", line);
    if (result->status == 2 && strstr(result->err, "cannot be written as"))
        return;
    g_assert_cmpint(result->status, ==, 0);
    expect_printable(line, result->out, "\n");
    g_autofree char *dot = g_find_program_in_path("dot");
    if (strcmp(format, "dot") == 0 && dot) {
        write_file("graph.dot", result->out);
        expect_remark("", "dot -Tsvg graph.dot -o graph.svg");
        expect_clean_svg("graph.svg", line);
    }
    /* The study's stacks are main, and each event below it. */
    g_autoptr(GPtrArray) stacks = find_all("^(main(;[^;\n]+)? [0-9]+)$", result->out);
    if (strcmp(format, "folded") == 0)
        g_assert_cmpuint(stacks->len, ==, 1 + g_strv_length((GStrv)hostile_events));
}

static void check_table(const char *call, const GPtrArray *own_formats)
{
    g_test_message("%s", call);
    g_autoptr(Run) csv = run("%s --plot plot.gp", call);
    if (csv->status) {
        assert_contains_at(call, csv->err, "plot");
        run_free(csv);
        csv = run_ok("%s", call);
        shell("%s --format json > table.json", call);
        g_autofree char *line = g_strconcat(call, " --format table", NULL);
        run_free(run_on_terminal(line));
    } else {
        check_plot(call);
    }
    expect_printable(call, csv->err, "\n");
    expect_no_formula(csv, call);
    expect_same_texts("table.json", csv, call);
    g_autofree char *json = read_file("table.json");
    expect_printable(call, json, "\n");
    for (size_t i = 0; i < own_formats->len; i++)
        check_own_format(call, own_formats->pdata[i]);
}

static GPtrArray *arguments_for(const char *command, const char *table)
{
    GPtrArray *found = g_ptr_array_new();
    for (int any_table = 0; any_table <= 1 && !found->len; any_table++)
        for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++)
            if (strcmp(CALLS[i].command, command) == 0 &&
                g_strcmp0(CALLS[i].table, any_table ? NULL : table) == 0)
                g_ptr_array_add(found, (void *)CALLS[i].arguments);
    if (!found->len)
        g_ptr_array_add(found, (void *)TRIAL);
    return found;
}

static void test_command(const void *command)
{
    if (skip_without("gnuplot") || skip_without("script"))
        return;
    g_autoptr(Run) help = run_ok("perfmine %s --help", (const char *)command);
    g_autoptr(GPtrArray) tables = listed_under("Table", help->out);
    if (!tables->len) /* these two have their own tests below */
        g_assert_true(g_strv_contains((const char *[]){"report", "export", NULL}, command));
    g_autoptr(Run) choices = run("perfmine %s %s --format '?'", (const char *)command, TRIAL);
    g_autoptr(GPtrArray) own_formats = find_all(", (?!tsv|json|table|markdown|latex)(\\w+)", choices->err);
    for (size_t t = 0; t < tables->len; t++) {
        const char *table = tables->pdata[t];
        g_autoptr(GPtrArray) arguments = arguments_for(command, table);
        for (size_t i = 0; i < arguments->len; i++) {
            g_autofree char *call =
                g_strdup_printf("perfmine %s %s%s%s", (const char *)command, (char *)arguments->pdata[i],
                                t ? " --show " : "", t ? table : "");
            check_table(call, own_formats);
        }
    }
}

static void test_names_come_back(void)
{
    g_autoptr(Run) events = run_ok("perfmine profile " TRIAL);
    for (const char *const *event = hostile_events; *event; event++) {
        g_autofree char *guarded = g_strconcat(**event == '=' ? "'" : "", *event, NULL);
        row_where(events, "event", guarded);
    }
    g_autoptr(Run) metadata = run_ok("perfmine info " TRIAL " --show metadata");
    char in_xml[] = "'" HOSTILE "0"; /* which has no way to hold these control characters */
    g_assert_cmpstr(cell(metadata, row_where(metadata, "key", "Executable"), "value"), ==,
                    g_strdelimit(in_xml, "\033\a", ' '));
    expect_same_output("perfmine profile " TABLE, "perfmine export " TABLE " | perfmine profile -");
    expect_same_output("perfmine profile " TABLE,
                       "perfmine export " TABLE " --format tsv | perfmine profile -");
    g_autoptr(Run) exported = run_ok("perfmine export " STUDY);
    expect_no_formula(exported, "export");
}

static void test_names_are_readable_in_a_plot(void)
{
    if (skip_without("gnuplot"))
        return;
    shell("perfmine profile " TRIAL " --plot names.svg");
    g_autofree char *picture = read_file("names.svg");
    assert_contains(picture, "`>ran`\"$x@a'\xe2\x88\x96<");
    assert_contains(picture, ">=%n%s EOD,;<");
    assert_contains(picture, ">] ]>&lt;script>&amp; #x1b;<");
}

static void test_json_keys_are_distinct(void)
{
    write_file("rank.csv", "rank,event,exclusive\n0,rank,2\n0,\x7f,1\n");
    expect_output("[\n{\"rank\": 0, \"thread\": 0, \"rank #2\": 2, \"\\u007f\": 1}\n]\n",
                  "perfmine matrix rank.csv --format json");
}

static void test_output_names(void)
{
    if (skip_without("gnuplot"))
        return;
    shell("for name in \"$NAME\" '|>ran'; do perfmine profile " TRIAL
          " -o \"$name.json\" --plot \"$name.svg\" && "
          "mv \"$name.svg\" drawn.svg && gnuplot \"./$name.gp\" && cmp \"$name.svg\" drawn.svg || exit 1; "
          "done");
    g_autofree char *script = read_file(HOSTILE ".gp");
    expect_printable("the script", script, "\n");
    shell("perfmine pca " TRIAL " -o \"out$NAME/\"");
    expect_clean_svg("out" HOSTILE "/loadings.svg", "-o DIR/");
}

static void test_report(void)
{
    if (skip_without("gnuplot"))
        return;
    static const char *const inputs[] = {STUDY " --series Executable", STUDY EIGHT, TABLE};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        g_autoptr(Run) page = run_ok("perfmine report %s --title \"$NAME\"", inputs[i]);
        expect_printable(inputs[i], page->out, "\n");
        expect_printable(inputs[i], page->err, "\n");
        assert_contains(page->out, "&lt;script&gt;");
        g_autofree char *own_script = read_file(SOURCE_DIR "/cmd/report/page.js");
        char *script = g_strrstr(page->out, "<script>");
        g_assert_true(g_str_has_prefix(script + strlen("<script>"), own_script));
        *script = '\0';
        /* Every < starts a whole tag, whose attributes are quoted and none of them a handler. */
        g_autoptr(GPtrArray) strays = find_all(
            "(<(?!!DOCTYPE html>|(?!script)/?\\w+( (?!on)[\\w:-]+=\"[^\"<>]*\")*/?>).{0,60})", page->out);
        if (strays->len)
            g_error("%s: %s", inputs[i], (char *)strays->pdata[0]);
    }
}

static void test_messages(void)
{
    if (skip_without("script"))
        return;
    static const char *const lines[] = {
        "perfmine \"$NAME\"",
        "perfmine info \"--$NAME\"",
        "perfmine info \"absent$NAME\"",
        "perfmine info \"$NAME/a.c\"",
        "perfmine cluster " STUDY,
        "perfmine profile " TRIAL " --events \"$NAME\"",
        "perfmine profile " TABLE " --metric absent",
        "perfmine profile " TRIAL " -o \"absent$NAME/a.csv\"",
        "perfmine speedup " STUDY " --by " KEY,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(Run) result = run_on_terminal(lines[i]);
        g_assert_cmpint(result->status, !=, 0);
        g_assert_cmpstr(strchr(result->out, '\n'), ==, "\n");
    }
    g_autoptr(Run) warned = run_on_terminal("perfmine speedup " STUDY " && perfmine export " TABLE);
    g_assert_cmpint(warned->status, ==, 0);
    assert_contains(warned->out, "note: ");
}

static void test_delimited_on_a_terminal(void)
{
    if (skip_without("script"))
        return;
    g_autoptr(Run) result =
        run_on_terminal("perfmine profile " TABLE " --format csv && perfmine matrix " TRIAL " --format tsv");
    g_assert_cmpint(result->status, ==, 0);
    assert_contains(result->out, "?[2J");
}

/* The wait for a locked store is a stage that has a name in it, and lasts until it is shown. */
static void test_progress(void)
{
    if (skip_without("script"))
        return;
    sqlite3 *store;
    g_assert_cmpint(sqlite3_open(HOSTILE ".db", &store), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(store, "BEGIN EXCLUSIVE", NULL, NULL, NULL), ==, SQLITE_OK);
    shell("rm -f typescript"); /* script may start the command before it empties the last record */
    g_autoptr(Run) result = run_on_terminal(
        "perfmine tag " TAG " & until grep -qs 'a lock' typescript; do sleep 0.1; done; kill $!");
    sqlite3_close(store);
    assert_contains(result->out, "waiting for a lock on =`>ran`");
}

TEST_SUITE(hostile_names)
{
    write_hostile_study();
    shell("gunzip <data/trace/trace.json.gz | sed 's/fwrite/=`>ran`]]> $x@a\\\\u001b[2J/' >trace.json");
    write_file("timings.tsv", HOSTILE "\ncores\ttime\t=`>ran`\033[2J\n1\t8\ta\n2\t4\ta\n");
    shell("perfmine import " IMPORT " && perfmine tag " TAG); /* later calls then agree in what they report */
    g_autoptr(Run) overview = run_ok("perfmine --help");
    g_autoptr(GPtrArray) commands = listed_under("Commands", overview->out);
    g_assert_cmpuint(commands->len, >, 20);
    for (size_t i = 0; i < commands->len; i++) {
        g_autofree char *path = g_strconcat("/hostile-names/command/", commands->pdata[i], NULL);
        g_test_add_data_func(path, commands->pdata[i], test_command);
    }
    g_test_add_func("/hostile-names/names-come-back", test_names_come_back);
    g_test_add_func("/hostile-names/names-are-readable-in-a-plot", test_names_are_readable_in_a_plot);
    g_test_add_func("/hostile-names/json-keys-are-distinct", test_json_keys_are_distinct);
    g_test_add_func("/hostile-names/output-names", test_output_names);
    g_test_add_func("/hostile-names/report", test_report);
    g_test_add_func("/hostile-names/messages", test_messages);
    g_test_add_func("/hostile-names/delimited-on-a-terminal", test_delimited_on_a_terminal);
    g_test_add_func("/hostile-names/progress", test_progress);
    return g_test_run();
}
