/* Synthetic files that are large enough for the workers to share. Record i gives the routine f<i / 1000> the
 * value i % 7 + 1, so that new routines keep appearing, and the totals are sums of small integers. */
#include <string.h>

#include "tests/support/expect.h"

enum {
    RECORDS = 14000,
    PER_ROUTINE = 1000,
    PADDING = 120,
};

typedef struct {
    const char *name, *header;
    const char *record; /* takes the number, the routine, the value and the padding */
    const char *damage;
} Format;

static const Format FORMATS[] = {
    {"stacks.folded", "", "main;caller%1$d_%4$s;f%2$d %3$d\n", "main;f1 x\n"},
    {"samples.txt", "",
     "app 90/90 [001] %1$d.5: %3$d cycles:u: \n\t1000 f%2$d+0x1 (/%4$s)\n\t1000 main+0x3 (/a)\n\n",
     "\tnonsense\n"},
    {"long.csv", "rank,event,exclusive,group\n", "%1$d,f%2$d,%3$d,%4$s\n", "1,f1,x,g\n"},
    {"quoted.csv", "rank,event,exclusive,group\n", "%1$d,f%2$d,%3$d,\"%4$s\n7,f0,100,g\n\"\n", "1,f1,x,g\n"},
};

static size_t count_lines(const GString *text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text->len; i++)
        lines += text->str[i] == '\n';
    return lines;
}

/* Writes a damaged copy too, and returns the line of its fault. */
static size_t write_format(const Format *format)
{
    g_autofree char *padding = g_strnfill(PADDING, 'p');
    g_autoptr(GString) text = g_string_new(format->header);
    size_t damage_at = 0, line = 0;
    for (int i = 0; i < RECORDS; i++) {
        if (i == RECORDS * 3 / 4) {
            damage_at = text->len;
            line = count_lines(text) + 1;
        }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        g_string_append_printf(text, format->record, i, i / PER_ROUTINE, i % 7 + 1, padding);
#pragma GCC diagnostic pop
    }
    write_file(format->name, text->str);
    write_file("damaged", g_string_insert(text, (gssize)damage_at, format->damage)->str);
    return line;
}

static void expect_totals(const Run *profile)
{
    for (int routine = 0; routine < RECORDS / PER_ROUTINE; routine++) {
        double total = 0;
        for (int i = routine * PER_ROUTINE; i < (routine + 1) * PER_ROUTINE; i++)
            total += i % 7 + 1;
        g_autofree char *name = g_strdup_printf("f%d", routine);
        assert_near(number(profile, row_where(profile, "event", name), "total"), total, 1e-9);
    }
}

static void test_pieces_of_a_file(void)
{
    for (const Format *format = FORMATS; format < FORMATS + G_N_ELEMENTS(FORMATS); format++) {
        g_test_message("%s", format->name);
        g_autofree char *place = g_strdup_printf("damaged:%zu:", write_format(format));
        g_autoptr(Run) alone = run_ok("perfmine profile %s --events 'f.*' -j 1", format->name);
        expect_totals(alone);
        expect_output(alone->out, "perfmine profile %s --events 'f.*' -j 3", format->name);
        assert_refused(1, place, "perfmine profile damaged -j 3");
    }
}

static void test_pieces_of_a_matrix(void)
{
    g_autoptr(GString) text = g_string_new("rank");
    for (int routine = 0; routine < RECORDS / PER_ROUTINE; routine++)
        g_string_append_printf(text, ",f%d", routine);
    for (int rank = 0; rank < PER_ROUTINE; rank++) {
        g_string_append_printf(text, "\n%d", rank);
        for (int i = rank; i < RECORDS; i += PER_ROUTINE)
            g_string_append_printf(text, ",%d.%0*d", i % 7 + 1, PADDING, 0);
    }
    write_file("matrix.csv", g_string_append(text, "\n")->str);
    g_autoptr(Run) profile = run_ok("perfmine profile matrix.csv -j 3");
    expect_totals(profile);
    expect_same_output("perfmine matrix matrix.csv -j 1", "perfmine matrix matrix.csv -j 3");
    shell("sed -i '900s/,/,x/' matrix.csv");
    assert_refused(1, "matrix.csv:900:", "perfmine profile matrix.csv -j 3");
}

static void test_files_of_ranks(void)
{
    for (int rank = 0; rank < 100; rank++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = rank * RECORDS / 100; i < (rank + 1) * RECORDS / 100; i++)
            g_string_append_printf(text, "main;f%d %d\n", i / PER_ROUTINE, i % 7 + 1);
        g_autofree char *path = g_strdup_printf("ranks/stacks.%d.txt", rank);
        write_file(path, text->str);
    }
    g_autoptr(Run) profile = run_ok("perfmine profile ranks -j 3");
    expect_totals(profile);
    expect_same_output("perfmine tree ranks -j 1 2>&1", "perfmine tree ranks -j 3 2>&1");
    shell("echo 'main;' | tee -a ranks/stacks.{40,41,90}.txt");
    assert_refused(1, "stacks.40.txt:141:", "perfmine profile ranks -j 3");
}

/* The names of all its paths would take 30 MB. */
static void test_deep_stack(void)
{
    shell("{ seq -s ';' -f f%%g 2999 | tr -d '\\n'; echo ' 5'; } >deep.folded");
    expect_output("2999,2998,2998,f2999,,5\n", "perfmine tree deep.folded | tail -1 | cut -d, -f1-6");
    expect_output("2999\n", "perfmine tree deep.folded | tail -1 | sed 's/ => /\\n/g' | wc -l");
}

/* With this many events, a batch has only 64 of the 200 ranks. Rank r spends r seconds in `shared`. */
static void test_batches_of_long_csv(void)
{
    g_autoptr(GString) text = g_string_new("rank,event,exclusive,calls\n");
    for (int rank = 0; rank < 200; rank++) {
        g_string_append_printf(text, "%d,shared,%d,%d\n", rank, rank, 2 * rank);
        for (int own = 0; own < 42; own++)
            g_string_append_printf(text, "%d,own_%d_%d,1,1\n", rank, rank, own);
    }
    write_file("batches.csv", text->str);
    write_file("repeats.csv", g_string_append(text, "150,shared,1,1\n70,shared,1,1\n")->str);
    for (int workers = 1; workers <= 3; workers += 2) {
        expect_output("exclusive,calls\n99.5,199\n",
                      "perfmine profile batches.csv --events shared --columns exclusive,calls -j %d",
                      workers);
        assert_refused(1, "repeats.csv:8603: shared occurs again for rank 70",
                       "perfmine profile repeats.csv -j %d", workers);
    }
}

TEST_SUITE(large_files)
{
    g_test_add_func("/large-files/batches-of-long-csv", test_batches_of_long_csv);
    g_test_add_func("/large-files/pieces-of-a-file", test_pieces_of_a_file);
    g_test_add_func("/large-files/pieces-of-a-matrix", test_pieces_of_a_matrix);
    g_test_add_func("/large-files/files-of-ranks", test_files_of_ranks);
    g_test_add_func("/large-files/deep-stack", test_deep_stack);
    return g_test_run();
}
