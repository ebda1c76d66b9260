/* The one output layer: writes a call's tables and plots where its options say. */
#pragma once

#include "cmd/call.h"

/* If only a picture fails, the tables and scripts are still written, and the error says so. */
bool pm_emit(const PmCall *call, GError **error);

/* Fails if anything printed to standard output was lost. */
bool pm_flush_output(GError **error);
