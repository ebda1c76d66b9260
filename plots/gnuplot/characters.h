/* Turns gnuplot's drawing in ASCII into one with the Unicode and the colours that a terminal has. */
#pragma once

#include "plots/gnuplot/script.h"

/* `drawing` is the output of pm_script_for_terminal's script. The result has no blank lines. */
char *pm_restyle_characters(const PmScript *script, const char *drawing);
