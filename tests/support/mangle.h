/* Damages a file in every small way, and loads it in this process. */
#pragma once

#include <stddef.h>

/* Cuts the text at every byte, and changes every byte. Each load must end in one line that names the file, or
 * in finite times. No cut below `needed` bytes may pass without a warning. */
void mangle_everywhere(const char *format, const char *text, size_t needed);
