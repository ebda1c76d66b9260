/* Synthetic profiles and the samples of data/, cut at many lengths. Each cut is refused in one line, gets a
 * warning, or has lost no timer. */
#include <string.h>
#include <unistd.h>

#include "core/base/notes.h"
#include "loaders/discovery/trial_reader.h"
#include "store/catalog.h"
#include "tests/support/expect.h"
#include "tests/support/packing.h"
#include "tests/support/synthetic.h"

enum {
    EVEN_CUTS = 300,
    CUTS_AT_LINE_ENDS = 100, /* about; it is there that a cut is hardest to notice */
};

#define TIMERS \
    "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata>" ATTRIBUTE( \
        "a", "b&amp;<![CDATA[<]]>") "</metadata>\n" \
                                    "\"main\" 1 4 2.5E+06 3000000 0 GROUP=\"TAU_DEFAULT\" \n\"MPI_Send()  " \
                                    "\" 4 0 500000 500000 0 GROUP=\"MPI\" \n" \
                                    "0 aggregates"

static const char profile[] =
    TIMERS "\n1 userevents\n# eventname numevents max min mean sumsqr\n\"size\" 4 64 8 22 4288\n";

typedef struct {
    bool loads, warns;
    size_t cells;
    double sum; /* of all their values */
} Outcome;

static bool add_up(PmTrial **trial, void *data, G_GNUC_UNUSED GError **error)
{
    Outcome *outcome = data;
    for (size_t m = 0; m < (*trial)->metrics->len; m++) {
        const PmValues *values = pm_trial_metric(*trial, m)->values;
        for (size_t t = 0; t < (*trial)->threads->len; t++) {
            const PmRow *row = pm_values_row(values, t);
            outcome->cells += row->count;
            for (size_t i = 0; i < row->count * (size_t)__builtin_popcount(values->by_thread); i++)
                outcome->sum += row->cells[i];
        }
    }
    return true;
}

static Outcome load(const char *input)
{
    PmRequest request = {0};
    pm_request_everything(&request);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (void *)input);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) places = pm_discover(inputs, NULL, false, pm_store_list, &error);
    Outcome outcome = {0};
    outcome.loads =
        places && pm_trial_reader_visit(&(PmTrialReader){places, &request, NULL}, add_up, &outcome, &error);
    g_autoptr(GPtrArray) warnings = pm_notes_take(true);
    outcome.warns = warnings->len > 0;
    if (!outcome.loads) {
        g_assert_error(error, PM_ERROR, PM_ERROR_INPUT);
        assert_contains(error->message, input);
        g_assert_null(strchr(error->message, '\n'));
    }
    return outcome;
}

/* Shortens `file`, which is or lies in `input`, to nothing. It must be refused below `needed` bytes. */
static void cut(const char *input, const char *file, size_t needed)
{
    g_autofree char *content = NULL;
    size_t length, lines = 0;
    g_assert_true(g_file_get_contents(file, &content, &length, NULL));
    for (size_t i = 0; i < length; i++)
        lines += content[i] == '\n';
    Outcome whole = load(input);
    g_assert_true(whole.loads && !whole.warns && whole.sum > 0);
    size_t step = length < 1000 ? 1 : length / EVEN_CUTS, line_step = lines / CUTS_AT_LINE_ENDS + 1;
    while (length-- > 0) {
        bool ends_line = length && content[length - 1] == '\n' && lines-- % line_step == 0;
        bool ends_block = length > 6 && memcmp(content + length - 6, "_xml>\n", 6) == 0;
        if (length % step && !ends_line && !ends_block)
            continue;
        g_assert_cmpint(truncate(file, (off_t)length), ==, 0);
        Outcome rest = load(input);
        bool has_lost = rest.cells != whole.cells || rest.sum != whole.sum;
        if (rest.loads && (length < needed || (has_lost && !rest.warns)))
            g_error("%s is accepted when cut to %zu bytes", file, length);
    }
}

static void test_text_file(void)
{
    write_file("alone", profile);
    cut("alone", "alone", strlen(TIMERS));
}

static void test_text_file_after_a_whole_one(void)
{
    write_file("run/profile.0.0.0", profile);
    write_file("run/profile.1.0.0", profile);
    cut("run", "run/profile.1.0.0", strlen(TIMERS));
}

static void test_gzipped_text_file(void)
{
    write_file("zipped/profile.0.0.0", profile);
    shell("gzip zipped/profile.0.0.0");
    cut("zipped", "zipped/profile.0.0.0.gz", SIZE_MAX);
}

static void test_packed_profile(void)
{
    g_autoptr(GString) bytes = pack_two_ranks(2);
    write_bytes("bare", bytes->str, bytes->len);
    shell("gzip < bare > run.ppk");
    cut("bare", "bare", SIZE_MAX);
    cut("run.ppk", "run.ppk", SIZE_MAX);
}

static void test_recordings(void)
{
    shell("cp -rL --no-preserve=mode data/scaling/p02 data/counters data/merged data/snapshot "
          "data/packed/p08.ppk . && "
          "cat data/callpath/profile.0.0.0 > paths && gzip < paths > paths.gz && tar czf p02.tgz p02");
    cut("paths", "paths", 0);
    cut("paths.gz", "paths.gz", SIZE_MAX);
    cut("p02", "p02/profile.1.0.0", 0);
    cut("p02.tgz", "p02.tgz", SIZE_MAX);
    cut("counters", "counters/MULTI__CPU_TIME/profile.2.0.0", 0);
    cut("p08.ppk", "p08.ppk", SIZE_MAX);
    cut("merged", "merged/tauprofile.xml", 0);
    cut("snapshot", "snapshot/snapshot.1.0.0", 0);
}

TEST_SUITE(truncation)
{
    g_test_add_func("/truncation/text-file", test_text_file);
    g_test_add_func("/truncation/text-file-after-a-whole-one", test_text_file_after_a_whole_one);
    g_test_add_func("/truncation/gzipped-text-file", test_gzipped_text_file);
    g_test_add_func("/truncation/packed-profile", test_packed_profile);
    g_test_add_func("/truncation/recordings", test_recordings);
    return g_test_run();
}
