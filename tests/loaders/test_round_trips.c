/* Random synthetic trials, with awkward numbers and hostile names, come back from each exchange format and
 * from a store as they went in, to the last bit. The reference is the trial itself. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"
#include "tests/support/expect.h"
#include "tests/support/packing.h"
#include "tests/support/tar_damage.h"

enum {
    SEEDS = 12,
    EVENTS = 24,
    THREADS = 5,
    PAIRS = 3,
};

typedef struct {
    GRand *random;
    bool fits_text; /* no line breaks in names, and no negative values */
    GString *bytes;
} Maker;

#define PICK(maker, array) ((array)[g_rand_int_range((maker)->random, 0, G_N_ELEMENTS(array))])

/* The number keeps it apart from the others. */
static void put_name(Maker *maker, const char *before, int number)
{
    static const char *const pieces[] = {
        "\"",    "'",        "`id`", "$(x)", "@",           "=",        "+",   "-",        ",",
        ";",     "#",        "\\",   "%s",   "&amp;",       "<script>", "]]>", "a\tb",     "1,5",
        "1e999", "\xc3\xa9", "\n",   "\r\n", " GROUP=\"x ", "\" 1 0 ",  "NaN", "</value>", "\xe2\x80\xa8"};
    g_autoptr(GString) name = g_string_new(before);
    for (int i = 0; i < 4; i++)
        g_string_append_printf(name, i == 2 ? "%s(%d)" : "%s", PICK(maker, pieces), number);
    pack(maker->bytes, "s", maker->fits_text ? g_strdelimit(name->str, "\r\n", '_') : name->str);
}

static void put_numbers(Maker *maker, int count)
{
    static const double awkward[] = {0,    0.1,        0.1 + 0.2, 1.0 / 3, 0x1p53 - 1, 0x1p53 + 2, 0x1p64,
                                     1e15, 1e15 + 0.5, 1e23,      1e99,    DBL_MIN,    4.9e-324,   1.234};
    while (count--) {
        double number = g_rand_boolean(maker->random)
                            ? PICK(maker, awkward)
                            : ldexp(g_rand_double(maker->random), g_rand_int_range(maker->random, -70, 70));
        pack(maker->bytes, "d", maker->fits_text || g_rand_boolean(maker->random) ? number : -number);
    }
}

static void put_pairs(Maker *maker, const char *key)
{
    pack(maker->bytes, "i", PAIRS);
    for (int i = 0; i < 2 * PAIRS; i++)
        put_name(maker, i % 2 ? "" : key, i);
}

/* Each event runs on one thread at least. */
static void put_thread(Maker *maker, int thread)
{
    int order[EVENTS], count = 0;
    for (int event = 0; event < EVENTS; event++) {
        if (event % THREADS != thread && g_rand_boolean(maker->random))
            continue;
        int other = g_rand_int_range(maker->random, 0, count + 1);
        order[count] = other < count ? order[other] : event;
        order[other] = event;
        count++;
    }
    pack(maker->bytes, "iii i", thread / 2, 0, thread % 2, count);
    for (int i = 0; i < count; i++) {
        pack(maker->bytes, "i", order[i]);
        put_numbers(maker, 6);
    }
    pack(maker->bytes, "i ii", 1, thread % 2, g_rand_int_range(maker->random, 1, G_MAXINT32));
    put_numbers(maker, 4);
}

static void write_random_ppk(Maker *maker, const char *path)
{
    static const char *const kinds[] = {"", "", "", "main => ", "[SAMPLE] ", "[CONTEXT] ", "f [THROTTLED]"};
    g_autoptr(GString) header = maker->bytes = g_string_new(NULL);
    pack(header, "i", 0);
    put_pairs(maker, "trial ");
    pack(header, "i", THREADS);
    for (int thread = 0; thread < THREADS; thread++) {
        pack(header, "iii", thread / 2, 0, thread % 2);
        put_pairs(maker, "thread ");
    }
    g_autoptr(GString) bytes = maker->bytes = pack_start(2, 1, header);
    pack(bytes, "i ss i sss i", 2, "=OPS, \"all\"", "TIME", 3, "MPI", "=a;b", "<&>", EVENTS);
    for (int event = 0; event < EVENTS; event++) {
        put_name(maker, PICK(maker, kinds), event);
        pack(bytes, event % 2 ? "iii" : "i", event % 2 * 2, event % 3, (event + 1) % 3);
    }
    pack(bytes, "i", 2);
    put_name(maker, "", 0);
    put_name(maker, "", 1);
    pack(bytes, "i", THREADS);
    for (int thread = 0; thread < THREADS; thread++)
        put_thread(maker, thread);
    write_bytes(path, bytes->str, bytes->len);
}

static void describe_pairs(GPtrArray *lines, const char *owner, const PmMetadata *pairs)
{
    for (size_t i = 0; i < pairs->len; i++)
        if (pm_word_index(pm_metadata_at(pairs, i).key, "trial|folder|app|experiment") < 0)
            g_ptr_array_add(lines, g_strjoin("|", owner, pm_metadata_at(pairs, i).key,
                                             pm_metadata_at(pairs, i).value, NULL));
}

static void describe_extras(GPtrArray *lines, const char *owner, const PmThreadExtras *extras)
{
    describe_pairs(lines, owner, extras->metadata);
    for (size_t i = 0; i < extras->counters->len; i++) {
        PmCounter c = g_array_index(extras->counters, PmCounter, i);
        g_ptr_array_add(lines, g_strdup_printf("%s|%s|%a %a %a %a %a", owner, c.name, c.count, c.min, c.max,
                                               c.mean, c.sum_of_squares));
    }
}

static void describe_row(GPtrArray *lines, const char *owner, const PmMetric *metric, size_t thread)
{
    const PmRow *row = pm_values_row(metric->values, thread);
    for (size_t i = 0; i < row->count; i++) {
        const PmEvent *event = pm_events_at(metric->values->events, row->events[i]);
        for (PmField field = 0; field < PM_FIELD_COUNT; field++)
            g_ptr_array_add(lines,
                            g_strdup_printf("%s|%s %d|%s|%s %d %d|%d %a", owner, metric->name, metric->kind,
                                            event->name, event->groups, event->kind, event->throttled, field,
                                            pm_row_field(metric->values, row, field)[i]));
    }
}

/* A sorted line for each thing that the trial holds. */
static GPtrArray *describe(const char *input, bool with_extras)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PmTrial) trial = load_whole_trial(input, &error);
    g_assert_no_error(error);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (with_extras)
        describe_pairs(lines, "trial", trial->metadata);
    for (size_t t = 0; t < trial->threads->len; t++) {
        const PmThread *thread = pm_trial_thread(trial, t);
        g_autofree char *owner = g_strdup_printf("%d.%d", thread->rank, thread->thread);
        for (size_t m = 0; m < trial->metrics->len; m++)
            describe_row(lines, owner, pm_trial_metric(trial, m), t);
        if (with_extras)
            describe_extras(lines, owner, thread->extras);
    }
    g_ptr_array_sort(lines, pm_compare_natural_items);
    return lines;
}

static void expect_same_trial(const char *original, const char *copy, bool with_extras)
{
    g_test_message("%s", copy);
    g_autoptr(GPtrArray) before = describe(original, with_extras);
    g_autoptr(GPtrArray) after = describe(copy, with_extras);
    g_assert_cmpuint(before->len, >=, 2 * EVENTS * PM_FIELD_COUNT);
    for (size_t i = 0; i < MIN(before->len, after->len); i++)
        g_assert_cmpstr(after->pdata[i], ==, before->pdata[i]);
    g_assert_cmpuint(after->len, ==, before->len);
}

static void test_random_trials(void)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Maker maker = {.random = random, .fits_text = seed % 2};
        write_random_ppk(&maker, "random");
        shell("rm -rf out* && perfmine import out.db random && for to in out.ppk out.csv out.tsv %s; do "
              "perfmine export random -o $to || exit; done",
              maker.fits_text ? "out/" : "");
        expect_same_trial("random", "out.db", true);
        expect_same_trial("random", "out.ppk", true);
        expect_same_trial("random", "out.csv", false);
        expect_same_trial("random", "out.tsv", false);
        if (maker.fits_text)
            expect_same_trial("random", "out", true);
    }
}

static void test_store_exports_as_its_files(void)
{
    shell("perfmine import paths.db data/callpath");
    expect_same_output("perfmine export data/callpath", "perfmine export paths.db");
    shell("perfmine export data/callpath -o files/ && perfmine export paths.db -o stored/");
    expect_same_output("grep -h GROUP= files/*", "grep -h GROUP= stored/*");
    shell("perfmine export data/callpath -o files.ppk && perfmine export paths.db -o stored.ppk");
    expect_same_output("gzip -dc files.ppk | tail -c 5000 | cksum",
                       "gzip -dc stored.ppk | tail -c 5000 | cksum");
}

TEST_SUITE(round_trips)
{
    g_test_add_func("/round-trips/random-trials", test_random_trials);
    g_test_add_func("/round-trips/store-exports-as-its-files", test_store_exports_as_its_files);
    return g_test_run();
}
