/* Cleans gnuplot's SVG so that several pictures can stand inline in one HTML page. */
#pragma once

#include "core/base/error.h"

/* One svg element that has only shapes and text, and refers to nothing outside itself. Its ids start with
 * `prefix`, and `label` names it for a screen reader. `hints` are the script's, and become circles with a
 * title. */
char *pm_inline_svg(const GString *picture, const char *prefix, const char *label, const GPtrArray *hints,
                    GError **error);
