#include "tests/support/tar_damage.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/notes.h"
#include "loaders/discovery/trial_reader.h"
#include "store/catalog.h"
#include "tests/support/support.h"

PmTrial *load_whole_trial(const char *input, GError **error)
{
    PmRequest request = {0};
    pm_request_everything(&request);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_ptr_array_add(inputs, (void *)input);
    g_autoptr(GPtrArray) places = pm_discover(inputs, NULL, false, pm_store_list, error);
    PmTrial *trial =
        places ? pm_trial_reader_only_trial(&(PmTrialReader){places, &request, NULL}, error) : NULL;
    g_ptr_array_unref(pm_notes_take(false));
    return trial;
}

static PmTrial *load_or_be_refused(const char *file)
{
    g_autoptr(GError) error = NULL;
    PmTrial *trial = load_whole_trial(file, &error);
    if (!trial) {
        g_assert_error(error, PM_ERROR, PM_ERROR_INPUT);
        assert_contains(error->message, file);
    }
    return trial;
}

/* A tar file is mostly zeros, of which a sample will do. */
static bool is_worth_trying(PmFile file, off_t at)
{
    uint32_t word = 0;
    return at % 64 == 0 || (pread(file, &word, sizeof word, MAX(at - 2, 0)) >= 0 && word);
}

void expect_flips_survived(const char *file)
{
    g_auto(PmFile) descriptor = open(file, O_RDWR);
    uint8_t byte;
    for (off_t at = 0; pread(descriptor, &byte, 1, at) == 1; at++) {
        if (!is_worth_trying(descriptor, at))
            continue;
        g_assert_cmpint(pwrite(descriptor, &(uint8_t){(uint8_t)(byte ^ 1 << at % 8)}, 1, at), ==, 1);
        pm_trial_free(load_or_be_refused(file));
        g_assert_cmpint(pwrite(descriptor, &byte, 1, at), ==, 1);
    }
}

static double total_time(const PmTrial *trial)
{
    const double *sums = pm_trial_find_metric(trial, "time", NULL)->values->sums;
    double total = 0;
    for (size_t i = 0; i < pm_events_count(trial->events); i++)
        if (pm_events_at(trial->events, i)->kind == PM_KIND_FLAT)
            total += sums[i * PM_FIELD_COUNT + PM_EXCLUSIVE];
    return total;
}

void expect_cuts_noticed(const char *file, double seconds)
{
    g_auto(PmFile) descriptor = open(file, O_RDWR);
    for (off_t whole = lseek(descriptor, 0, SEEK_END), length = whole; length >= 0; length--) {
        if (length < whole && !is_worth_trying(descriptor, length))
            continue;
        g_assert_cmpint(ftruncate(descriptor, length), ==, 0);
        g_autoptr(PmTrial) trial = load_or_be_refused(file);
        g_assert_true(trial || length < whole);
        if (trial)
            g_assert_cmpfloat(total_time(trial), ==, seconds);
    }
}
