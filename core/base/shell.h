/* Quotes text for the shell, in command lines that the user is meant to paste. */
#pragma once

/* The text as one word for a POSIX shell: plain if that is safe, and else quoted. Bytes that a terminal or a
 * page cannot show come from printf, except for newlines at the end, which a shell would drop from it. */
char *pm_shell_word(const char *text);
