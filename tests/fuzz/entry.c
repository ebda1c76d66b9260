/* libFuzzer's entry, for the target that $FUZZ_TARGET names. Without one it lists the targets. scripts/fuzz
 * runs it in a scratch directory. */
#include <gsl/gsl_errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/parallel/parallel.h"
#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const char *target;

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets the signature */
int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    target = g_getenv("FUZZ_TARGET");
    if (!target) {
        g_autoptr(GPtrArray) names = fuzz_target_names();
        for (size_t i = 0; i < names->len; i++)
            puts(names->pdata[i]);
        exit(0);
    }
    /* A failed precondition of GLib's is a fault of ours. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    gsl_set_error_handler_off();
    pm_set_workers(1);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_run(target, (const char *)bytes, length);
    return 0;
}
