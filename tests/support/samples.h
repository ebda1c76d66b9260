/* Gives a test the samples in tests/inputs, by names such as "paraver/sample". */
#pragma once

#include "tests/support/report_checks.h"

/* Copies a sample of text to `path`. One that has lines "-- FILE --" becomes a folder of those files. */
void unpack_sample(const char *name, const char *path);
