/* Copies a template, with what the tables say in place of each @MARK@. */
#include <stdio.h>
#include <string.h>

#include "scripts/generate/generate.h"

static void write_version(GString *out)
{
    g_string_append(out, PM_VERSION);
}

static const struct {
    const char *mark;
    void (*write)(GString *out);
} MARKS[] = {
    {"@VERSION@", write_version},
    {"@MANUAL_COMMANDS@\n", write_manual_commands},
    {"@MANUAL_OPTIONS@\n", write_manual_options},
    {"@MANUAL_FORMATS@\n", write_manual_formats},
    {"# @BASH_CASES@\n", write_bash_cases},
    {"# @ZSH_COMMANDS@\n", write_zsh_commands},
    {"# @ZSH_CASES@\n", write_zsh_cases},
};

/* Writes the mark or the character that the text starts with, and returns what follows. */
static const char *write_next(GString *out, const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(MARKS); i++) {
        if (g_str_has_prefix(text, MARKS[i].mark)) {
            MARKS[i].write(out);
            return text + strlen(MARKS[i].mark);
        }
    }
    g_string_append_c(out, *text);
    return text + 1;
}

static bool fill_in(const char *template_path, const char *path, GError **error)
{
    g_autofree char *template = NULL;
    if (!g_file_get_contents(template_path, &template, NULL, error))
        return false;
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *rest = template; *rest;)
        rest = write_next(out, rest);
    return g_file_set_contents(path, out->str, -1, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 3 && fill_in(argv[1], argv[2], &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "usage: generate TEMPLATE OUTPUT");
    return 1;
}
