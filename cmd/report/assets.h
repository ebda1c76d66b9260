/* The style sheet and the script of a report, which the build embeds from page.css and page.js. */
#pragma once

#include <stddef.h>

enum {
    PM_REPORT_STYLE,
    PM_REPORT_SCRIPT,
};

extern const char *const pm_report_assets[];
