#include "core/base/shell.h"

#include <string.h>

#include "core/base/text.h"

#define PLAIN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@"

char *pm_shell_word(const char *text)
{
    /* zsh expands a leading '='. */
    if (*text && *text != '=' && !text[strspn(text, PLAIN)])
        return g_strdup(text);
    g_autofree char *printable = pm_printable(text);
    if (strcmp(printable, text) == 0)
        return g_shell_quote(text);

    const char *end = text + strlen(text);
    while (end > text && end[-1] == '\n')
        end--;
    GString *word = g_string_new("\"$(printf -- '");
    for (const char *c = text; c < end; c++)
        g_string_append_printf(word, strchr(PLAIN, *c) ? "%c" : "\\%03o", (unsigned char)*c);
    g_string_append_printf(word, "')%s\"", end);
    return g_string_free(word, false);
}
