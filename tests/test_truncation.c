/* Synthetic profiles, cut at every byte: each is refused in one line, or has lost no timer. */
#include <string.h>
#include <unistd.h>

#include "core/notes.h"
#include "core/selection.h"
#include "core/view.h"
#include "loaders/study.h"
#include "store/catalog.h"
#include "tests/expect.h"
#include "tests/packing.h"
#include "tests/synthetic.h"

#define RUN_TIME 3.0
#define TIMERS \
    "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata>" ATTRIBUTE( \
        "a", "b&amp;<![CDATA[<]]>") "</metadata>\n" \
                                    "\"main\" 1 4 2.5E+06 3000000 0 GROUP=\"TAU_DEFAULT\" \n\"MPI_Send()  " \
                                    "\" 4 0 500000 500000 0 GROUP=\"MPI\" \n" \
                                    "0 aggregates"

static const char profile[] =
    TIMERS "\n1 userevents\n# eventname numevents max min mean sumsqr\n\"size\" 4 64 8 22 4288\n";

static bool loads(const char *input)
{
    g_autoptr(PmSelection) selection = pm_selection_new();
    PmRequest request = pm_selection_request(selection, 0, 0);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (void *)input);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) places = pm_discover(inputs, NULL, pm_store_list, &error);
    g_autoptr(PmTrial) trial =
        places ? pm_study_only_trial(&(PmStudy){places, &request, NULL}, &error) : NULL;
    g_ptr_array_unref(pm_notes_take(false));
    if (!trial) {
        g_assert_error(error, PM_ERROR, PM_ERROR_INPUT);
        assert_contains(error->message, input);
        g_assert_null(strchr(error->message, '\n'));
        return false;
    }
    g_autoptr(PmView) view = pm_view_new(trial, selection, &error);
    g_assert_no_error(error);
    g_assert_cmpfloat(view->mean_time, ==, RUN_TIME);
    return true;
}

/* Shortens `file`, which is or lies in `input`, to nothing. It must be refused below `needed` bytes. */
static void cut_at_every_byte(const char *input, const char *file, size_t needed)
{
    g_autofree char *content = NULL;
    size_t length;
    g_assert_true(g_file_get_contents(file, &content, &length, NULL));
    g_assert_true(loads(input));
    while (length-- > 0) {
        g_assert_cmpint(truncate(file, (off_t)length), ==, 0);
        if (loads(input) && length < needed)
            g_error("%s is accepted when cut to %zu bytes", file, length);
    }
}

static void test_text_file(void)
{
    write_file("alone", profile);
    cut_at_every_byte("alone", "alone", strlen(TIMERS));
}

static void test_text_file_after_a_whole_one(void)
{
    write_file("run/profile.0.0.0", profile);
    write_file("run/profile.1.0.0", profile);
    cut_at_every_byte("run", "run/profile.1.0.0", strlen(TIMERS));
}

static void test_gzipped_text_file(void)
{
    write_file("zipped/profile.0.0.0", profile);
    shell("gzip zipped/profile.0.0.0");
    cut_at_every_byte("zipped", "zipped/profile.0.0.0.gz", SIZE_MAX);
}

static void test_packed_profile(void)
{
    g_autoptr(GString) bytes = pack_two_ranks(RUN_TIME - 1);
    write_bytes("bare", bytes->str, bytes->len);
    shell("gzip < bare > run.ppk");
    cut_at_every_byte("bare", "bare", SIZE_MAX);
    cut_at_every_byte("run.ppk", "run.ppk", SIZE_MAX);
}

int main(int argc, char **argv)
{
    test_start(&argc, &argv);
    g_test_add_func("/truncation/text-file", test_text_file);
    g_test_add_func("/truncation/text-file-after-a-whole-one", test_text_file_after_a_whole_one);
    g_test_add_func("/truncation/gzipped-text-file", test_gzipped_text_file);
    g_test_add_func("/truncation/packed-profile", test_packed_profile);
    return test_finish();
}
