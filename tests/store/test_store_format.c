/* The file format. store-v1.db is synthetic, and every later version must open it whole.
 *
 * Its trial synthetic/profiles/full has the threads 0.0, 1.0 and 1.1 (a GPU stream), on which solve takes 2,
 * 4 and 0.5 s and main 1 s more, at 10 PAPI_FP_INS a second. The expected numbers follow from that by hand.
 */
#include <float.h>
#include <math.h>
#include <string.h>

#include "store/catalog.h"
#include "store/chunk.h"
#include "tests/support/expect.h"
#include "tests/support/sql.h"

static void check_version_1_values(void)
{
    expect_column("trial", "full|matrix.csv|times.csv:2|times.csv:3", "perfmine info v1.db:synthetic");
    expect_column("time", "5|3.75|8|5", "perfmine info v1.db:synthetic");
    expect_column("cores", "2|2|1|2", "perfmine info v1.db:synthetic --all-threads");
    expect_column("cores", "2|3|1|2", "perfmine info v1.db:synthetic"); /* the matrix lacks rank 1 */
    expect_column("exclusive", "3|1", "perfmine profile v1.db://full");
    expect_column("exclusive", "1|0.5", "perfmine profile v1.db://full --side device");
    expect_output("rank,thread,solve,main\n0,0,2,1\n1,0,4,1\n1,1,0.5,1\n",
                  "perfmine matrix v1.db://full --all-threads");
    expect_column("main", "30|50|15",
                  "perfmine matrix v1.db://full --all-threads -m papi_fp_ins --value inclusive");
    expect_column("calls", "3|1", "perfmine profile v1.db://full --all-threads");
    expect_column("inclusive", "2.166666667|3.166666667", "perfmine profile v1.db://full --all-threads");
    expect_column("group", "TAU_USER|TAU_DEFAULT", "perfmine profile v1.db://full --all-threads");
    expect_column("main => solve", "2|4|0.5", "perfmine matrix v1.db://full --all-threads --level callpath");
    expect_column("[SAMPLE] solve [{a.c} {7}]", "1.5|0|0",
                  "perfmine matrix v1.db://full --all-threads --level sample");
    expect_output("rank,thread,b,a\n0,0,-1,0.25\n2,0,3,0.75\n", "perfmine matrix v1.db://matrix.csv");
    expect_column("speedup", "1|1.6", "perfmine speedup v1.db:/timings");
    expect_column("trial", "full",
                  "perfmine info v1.db --where compiler=gcc --where 'size=64' --where nodes=2");
}

static void check_version_1_details(void)
{
    PmRequest request = {0};
    pm_request_everything(&request);
    g_autoptr(GPtrArray) listed = pm_store_list("v1.db://full", NULL);
    PmCatalogEntry *full = listed->pdata[0];
    g_autoptr(PmTrial) trial = full->load(full, &request, NULL);
    full->free(full);
    g_assert_true(pm_events_at(trial->events, pm_events_find(trial->events, "solve"))->throttled);
    g_assert_cmpint(pm_events_at(trial->events, pm_events_find(trial->events, "solve [ <n> = <8> ]"))->kind,
                    ==, PM_KIND_OTHER);
    const PmValues *values = pm_trial_metric(trial, 0)->values;
    g_assert_cmpuint(pm_values_row(values, 0)->count, ==, 5);
    g_assert_cmpfloat(pm_row_field(values, pm_values_row(values, 0), PM_EXCLUSIVE)[4], ==, 3.333333333333333);
    g_assert_cmpfloat(pm_row_field(values, pm_values_row(values, 0), PM_CHILD_CALLS)[0], ==, 3);

    const PmThread *stream = pm_trial_thread(trial, 2);
    g_assert_true(stream->kind == PM_THREAD_DEVICE);
    g_assert_cmpstr(stream->host, ==, "host1");
    g_assert_cmpstr(pm_metadata_get(stream->extras->metadata, "Cells"), ==, "200");
    g_assert_cmpuint(stream->extras->counters->len, ==, 1);
    PmCounter counter = g_array_index(stream->extras->counters, PmCounter, 0);
    g_assert_cmpstr(counter.name, ==, "Bytes Written");
    g_assert_true(counter.count == 2 && counter.min == 10 && counter.max == 31 && counter.mean == 20 &&
                  counter.sum_of_squares == 1000);
}

static void check_version_1_views(void)
{
    expect_sql("profiles|full|2.0|TIME|5.0\n", "v1.db",
               "SELECT experiment, trial, cores, metric, time FROM trials WHERE trial = 'full'");
    expect_sql("64|64.0\n", "v1.db", "SELECT value, number FROM metadata WHERE key = 'size'");
    /* The squares about the mean of 13/6 add up to 37/6, which gives a deviation of sqrt(37/18). */
    expect_sql("3.0|2.1667|0.5|4.0|1.4337|3\n", "v1.db",
               "SELECT calls, round(exclusive, 4), min, max, round(stddev, 4), present FROM events "
               "WHERE routine = 'solve' AND kind = 'flat' AND is_default");
}

static void test_version_1_opens_whole(void)
{
    shell("cp '" SOURCE_DIR "/tests/inputs/store-v1.db' v1.db && chmod u+w v1.db");
    for (int written = 0; written < 2; written++) {
        check_version_1_values();
        check_version_1_details();
        check_version_1_views();
        if (!written) /* a writer takes the migrations */
            shell("cmp v1.db '" SOURCE_DIR "/tests/inputs/store-v1.db' && perfmine import v1.db data/hybrid");
    }
}

static void test_a_copy_is_the_same_data(void)
{
    shell("perfmine import first.db data/callpath data/memory-io data/counters data/packed/p08.ppk");
    shell("perfmine import second.db first.db");
    g_autofree char *fingerprints =
        sql("first.db", "SELECT app, experiment, name, fingerprint FROM trial ORDER BY name");
    expect_sql(fingerprints, "second.db",
               "SELECT app, experiment, name, fingerprint FROM trial ORDER BY name");
    expect_sql("1348881774\n2\n", "second.db", "PRAGMA application_id; PRAGMA user_version");
}

/* Returns the size of the chunk. */
static size_t check_round_trip(const double *numbers, size_t count)
{
    g_autoptr(GPtrArray) chunks = pm_chunks_new();
    PmChunk *chunk = pm_chunk_start(chunks, (PmChunkKey){0});
    pm_chunk_put_numbers(chunk, numbers, count);
    pm_chunk_seal(chunk);
    g_autoptr(PmChunkReader) reader = pm_chunk_reader_new();
    g_byte_array_append(reader->packed, chunk->packed, (unsigned)chunk->length);
    pm_chunk_unseal(reader, chunk->size);
    g_autoptr(GArray) back = g_array_new(false, false, sizeof(double));
    g_assert_true(pm_chunk_take_numbers(reader, count, back));
    g_assert_cmpint(memcmp(back->data, numbers, count * sizeof(double)), ==, 0);
    return chunk->length;
}

static void test_numbers_keep_every_bit(void)
{
    const double odd[] = {0,          -0.0,   -1,    0.1,         1.0 / 3,  0x1p32,
                          0x1p53 - 1, 0x1p53, 1e100, DBL_MIN / 4, INFINITY, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(odd); i++)
        check_round_trip((double[]){7, odd[i]}, 2);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double numbers[5000];
    for (int round = 0; round < 200; round++) {
        size_t count = (size_t)g_rand_int_range(random, 1, G_N_ELEMENTS(numbers));
        double largest = pow(10, round % 17), power = pow(10, round % 11), unit = round % 2 ? 1e6 : 1;
        for (size_t i = 0; i < count; i++)
            numbers[i] = floor(g_rand_double(random) * largest) / power / unit;
        size_t bytes = check_round_trip(numbers, count);
        if (largest < 0x1p32 && power < 1e10)
            g_assert_cmpuint(bytes, <, 4 * count + 64);
    }
}

TEST_SUITE(store_format)
{
    g_test_add_func("/format/version-1-opens-whole", test_version_1_opens_whole);
    g_test_add_func("/format/a-copy-is-the-same-data", test_a_copy_is_the_same_data);
    g_test_add_func("/format/numbers-keep-every-bit", test_numbers_keep_every_bit);
    return g_test_run();
}
