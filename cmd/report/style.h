/* The style sheet of a report, for wide screens, narrow ones and paper. */
#pragma once

extern const char pm_report_style[];
