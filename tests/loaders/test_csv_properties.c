/* The CSV loaders called directly, on synthetic tables in random dialects and cut at every byte. */
#include <string.h>

#include "core/base/notes.h"
#include "loaders/io/open.h"
#include "loaders/loader.h"
#include "tests/support/support.h"

typedef struct {
    GPtrArray *trials; /* NULL if the text was refused */
    bool remarked;     /* a note or warning spoke of a cut or of skipped rows */
} Outcome;

static Outcome load(const char *text, size_t length)
{
    static const PmRequest request = {.by_thread = PM_FIELD(PM_EXCLUSIVE), .kinds = PM_KIND_FLAT};
    write_bytes("t.csv", text, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmStream) stream = pm_stream_open("t.csv", &error);
    g_assert_no_error(error);
    const PmLoader *loader = pm_loader_for_file("t.csv", stream, PM_MATCH_POSSIBLE);
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func((GDestroyNotify)pm_trial_free);
    Outcome outcome = {0};
    if (loader && loader->load(&(PmSource){.path = "t.csv", .stream = stream}, &request, trials, &error)) {
        g_assert_no_error(error);
        outcome.trials = g_steal_pointer(&trials);
    } else if (loader) {
        g_assert_true(g_str_has_prefix(error->message, "t.csv"));
    }
    g_autoptr(GPtrArray) notes = pm_notes_take(false);
    for (size_t i = 0; i < notes->len; i++)
        outcome.remarked |= strstr(notes->pdata[i], "cut off") || strstr(notes->pdata[i], "skipped");
    return outcome;
}

static double value_of(const PmTrial *trial, size_t thread, const char *event)
{
    const PmValues *values = pm_trial_metric(trial, 0)->values;
    const PmRow *row = pm_values_row(values, thread);
    for (size_t i = 0; i < row->count; i++)
        if (strcmp(pm_events_at(trial->events, row->events[i])->name, event) == 0)
            return pm_row_field(values, row, PM_EXCLUSIVE)[i];
    return 0;
}

static double total_seconds(const GPtrArray *trials)
{
    double sum = 0;
    for (size_t t = 0; t < trials->len; t++) {
        const PmTrial *trial = trials->pdata[t];
        if (trial->detail == PM_DETAIL_RUN_TIME)
            sum += trial->run_time;
        else
            for (size_t thread = 0; thread < trial->threads->len; thread++)
                sum += value_of(trial, thread, "solve") + value_of(trial, thread, "f(a, b)");
    }
    return sum;
}

/* A cut at the end of a line gives the rows before it. Any other is refused or remarked on.
 * `totals` are the seconds up to each row, added by hand. */
static void assert_every_cut(const char *text, const double *totals)
{
    size_t lines = 0;
    for (size_t length = 1; length <= strlen(text); length++) {
        bool at_line_end = text[length - 1] == '\n';
        lines += at_line_end;
        Outcome outcome = load(text, length);
        g_autoptr(GPtrArray) trials = outcome.trials;
        if (at_line_end && lines > 1) {
            g_assert_nonnull(trials);
            g_assert_cmpfloat(total_seconds(trials), ==, totals[lines - 2]);
        } else if (trials && !outcome.remarked) {
            g_error("read without a word:\n%.*s", (int)length, text);
        }
    }
}

static void test_cut_at_every_byte(void)
{
    assert_every_cut("cores,mode,time\n1,\"a,b\",120.5\n2,\"a,b\",64.25\n16,\"a,b\",10\n",
                     (double[]){120.5, 184.75, 194.75});
    assert_every_cut(
        "JobID|State|NCPUS|Elapsed\n7|COMPLETED|1|01:00:00\n7.0|COMPLETED|1|59:00\n8|COMPLETED|2|31:00\n",
        (double[]){3600, 3600, 5460});
    assert_every_cut("rank,thread,solve,\"f(a, b)\"\n0,0,10.5,2.25\n1,0,11,125\n", (double[]){12.75, 148.75});
    assert_every_cut("trial,rank,event,exclusive\nx,0,solve,10.5\nxy,0,\"f(a, b)\",2.25\nx,1,solve,125\n",
                     (double[]){10.5, 12.75, 137.75});
}

typedef struct {
    char separator;
    bool decimal_comma, quoted, padded, upper_case, clock, empty_column, empty_rows;
    double units_a_second;
    const char *unit, *line_end;
    GString *text;
} Writer;

static Writer random_writer(GRand *random)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n"};
    static const char *const units[] = {"", " (s)", " [ms]", "(ms)", "_ms", " in ms"};
    Writer writer = {.separator = ",;\t| "[g_rand_int_range(random, 0, 5)]};
    writer.quoted = g_rand_boolean(random);
    writer.decimal_comma = g_rand_boolean(random) && (writer.separator != ',' || writer.quoted);
    writer.padded = g_rand_boolean(random);
    writer.upper_case = g_rand_boolean(random);
    writer.clock = g_rand_boolean(random);
    writer.empty_column = g_rand_boolean(random) && writer.separator != ' ';
    writer.empty_rows = g_rand_boolean(random) && writer.separator != ' ';
    writer.unit = units[g_rand_int_range(random, 0, G_N_ELEMENTS(units))];
    writer.units_a_second = strstr(writer.unit, "ms") ? 1000 : 1;
    writer.line_end = line_ends[g_rand_int_range(random, 0, G_N_ELEMENTS(line_ends))];
    writer.text = g_string_new(g_rand_boolean(random) ? "\xef\xbb\xbf" : "");
    if (g_rand_boolean(random))
        g_string_append_printf(writer.text, "Dur\u00e9e on 4 nodes%s", writer.line_end);
    return writer;
}

/* Takes cells parted by '/', and moves each `shift` columns to the left. */
static void write_row(Writer *writer, const char *row, size_t shift)
{
    g_auto(GStrv) cells = g_strsplit(row, "/", -1);
    size_t count = g_strv_length(cells);
    for (size_t i = 0; i < count; i++) {
        char *text = cells[(i + shift) % count];
        if (i == 1 && writer->empty_column)
            g_string_append_c(writer->text, writer->separator);
        if (i)
            g_string_append_printf(writer->text, "%c%s", writer->separator, writer->padded ? " " : "");
        bool quoted = writer->quoted || strchr(text, writer->separator);
        g_string_append_printf(writer->text, quoted ? "\"%s\"" : "%s",
                               writer->decimal_comma ? g_strdelimit(text, ".", ',') : text);
    }
    g_string_append(writer->text, writer->line_end);
    if (writer->empty_rows)
        g_string_append_printf(writer->text, "%c%c%s", writer->separator, writer->separator,
                               writer->line_end);
}

/* `keywords` may change their letter case; `events` keep theirs. The last name gets the unit. */
static void write_header(Writer *writer, const char *keywords, const char *events, size_t shift)
{
    g_autofree char *cased = writer->upper_case ? g_ascii_strup(keywords, -1) : g_strdup(keywords);
    g_autofree char *row = g_strconcat(cased, events, writer->unit, NULL);
    write_row(writer, row, shift);
}

static char *spell_time(const Writer *writer, double seconds)
{
    int minutes = (int)(seconds / 60);
    return writer->clock
               ? g_strdup_printf("%d:%02d:%05.2f", minutes / 60, minutes % 60, seconds - 60 * minutes)
               : g_strdup_printf("%.2f", seconds * writer->units_a_second);
}

static GPtrArray *load_written(Writer *writer)
{
    g_autoptr(GString) text = writer->text;
    GPtrArray *trials = load(text->str, text->len).trials;
    if (!trials)
        g_error("refused:\n%s", text->str);
    return trials;
}

enum {
    ROUNDS = 200,
    ROWS = 12
};

/* Quarters are exact in two decimals and in a double. */
static double random_seconds(GRand *random)
{
    return g_rand_int_range(random, 1, 500) * 10.25;
}

static void test_timings_in_any_dialect(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < ROUNDS; round++) {
        Writer writer = random_writer(random);
        write_header(&writer, "Num Threads/mode/wall time", "", round);
        double seconds[ROWS];
        for (size_t i = 0; i < ROWS; i++) {
            seconds[i] = random_seconds(random);
            g_autofree char *time = spell_time(&writer, seconds[i]);
            g_autofree char *row = g_strdup_printf("%d/fast path/%s", 1 << i, time);
            write_row(&writer, row, round);
        }
        g_autoptr(GPtrArray) trials = load_written(&writer);
        g_assert_cmpuint(trials->len, ==, ROWS);
        for (size_t i = 0; i < ROWS; i++) {
            g_assert_cmpfloat(((PmTrial *)trials->pdata[i])->cores, ==, 1 << i);
            assert_near(((PmTrial *)trials->pdata[i])->run_time, seconds[i], 1e-15);
        }
    }
}

/* Row i is of rank i / 3 and event i % 3. A stride prime to ROWS visits each once. */
static void test_long_in_any_dialect_and_order(void)
{
    static const char *const events[] = {"solve", "MPI_Wait()", "lire donn\u00e9es"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t round = 0; round < ROUNDS; round++) {
        Writer writer = random_writer(random);
        write_header(&writer, "rank/event/exclusive", "", round);
        double seconds[ROWS];
        size_t stride = (size_t[]){1, 5, 7, 11}[g_rand_int_range(random, 0, 4)];
        for (size_t k = 0; k < ROWS; k++) {
            size_t i = (round + k * stride) % ROWS;
            seconds[i] = random_seconds(random);
            g_autofree char *time = spell_time(&writer, seconds[i]);
            g_autofree char *row = g_strdup_printf("%zu/%s/%s", i / 3, events[i % 3], time);
            write_row(&writer, row, round);
        }
        g_autoptr(GPtrArray) trials = load_written(&writer);
        g_assert_cmpuint(trials->len, ==, 1);
        for (size_t i = 0; i < ROWS; i++)
            assert_near(value_of(trials->pdata[0], i / 3, events[i % 3]), seconds[i], 1e-15);
    }
}

static void test_matrix_in_any_dialect(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t round = 0; round < ROUNDS; round++) {
        Writer writer = random_writer(random);
        g_autofree char *events = g_strdup_printf("/solve%s/lire donn\u00e9es", writer.unit);
        write_header(&writer, "rank/thread", events, round);
        double seconds[ROWS][2];
        for (size_t i = 0; i < ROWS; i++) {
            g_autofree char *solve = spell_time(&writer, seconds[i][0] = random_seconds(random));
            g_autofree char *read = spell_time(&writer, seconds[i][1] = random_seconds(random));
            g_autofree char *row = g_strdup_printf("%zu/0/%s/%s", i, solve, read);
            write_row(&writer, row, round);
        }
        g_autoptr(GPtrArray) trials = load_written(&writer);
        for (size_t i = 0; i < ROWS; i++) {
            assert_near(value_of(trials->pdata[0], i, "solve"), seconds[i][0], 1e-15);
            assert_near(value_of(trials->pdata[0], i, "lire donn\u00e9es"), seconds[i][1], 1e-15);
        }
    }
}

TEST_SUITE(csv_properties)
{
    g_test_add_func("/csv/cut", test_cut_at_every_byte);
    g_test_add_func("/csv/timing-dialects", test_timings_in_any_dialect);
    g_test_add_func("/csv/matrix-dialects", test_matrix_in_any_dialect);
    g_test_add_func("/csv/long-dialects", test_long_in_any_dialect_and_order);
    return g_test_run();
}
