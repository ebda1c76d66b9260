/* Replays tests/inputs, whole and cut at many lengths. All of them are synthetic, or cut from data/. */
#include <string.h>

#include "core/parallel/parallel.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

enum {
    MOST_CUTS = 400
};

static void replay(const void *target)
{
    g_autofree char *folder = g_build_filename(SOURCE_DIR, "tests", "inputs", (const char *)target, NULL);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    size_t samples = 0;
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        size_t length;
        g_assert_true(g_file_get_contents(path, &bytes, &length, NULL));
        g_test_message("%s", path);
        bool accepted = fuzz_run(target, bytes, length);
        if (!g_str_has_prefix(name, "sample"))
            continue;
        samples++;
        /* A build may lack libotf2; test_otf2 knows, and checks that those samples load. */
        g_assert_true(accepted || g_str_equal(target, "otf2"));
        /* An odd step, as the length also chooses how the input is loaded. */
        for (size_t cut = 0; cut < length; cut += length / MOST_CUTS | 1)
            fuzz_run(target, bytes, cut);
    }
    if (!samples)
        g_error("%s needs a file whose name starts with 'sample'", folder);
}

TEST_SUITE(fuzz_inputs)
{
    pm_set_workers(1);
    g_autoptr(GPtrArray) targets = fuzz_target_names();
    for (size_t i = 0; i < targets->len; i++) {
        g_autofree char *name = g_strconcat("/fuzz-inputs/", (const char *)targets->pdata[i], NULL);
        g_test_add_data_func(name, targets->pdata[i], replay);
    }
    return g_test_run();
}
