/* An installation, moved away from its prefix, as its user meets it. */
#include "tests/support/expect.h"

#define SHARE "'moved here'/share"
#define PROGRAM "'moved here'/bin/perfmine"

/* By component, which leaves the manifest of a real installation alone. */
static bool skip_or_install(void)
{
    if (skip_without("cmake"))
        return true;
    if (!g_file_test("moved here", G_FILE_TEST_EXISTS))
        shell("DESTDIR=$PWD cmake --install '" BINARY_DIR "' --component perfmine --prefix /prefix && "
              "mv prefix 'moved here'");
    return false;
}

static void test_help_leads_to_the_samples(void)
{
    if (skip_or_install())
        return;
    expect_same_output("perfmine speedup data/scaling",
                       "mkdir empty && cd empty && ../" PROGRAM " speedup --help | grep '^  ln ' | sh && "
                       "env -u LD_LIBRARY_PATH ../" PROGRAM " speedup data/scaling");
    shell("cd " SHARE "/doc/perfmine && test -f docs/guide/chart.md && test -f docs/../data/README.md");
}

static void test_manual_page_has_all_of_help(void)
{
    if (skip_without("groff") || skip_or_install())
        return;
    expect_remark("", "groff -ww -man -Tascii -P-cbou " SHARE "/man/man1/perfmine.1 >page");
    shell("perfmine --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z][a-z]*\\) .*/\\1/p' | "
          "xargs -n 1 perfmine help | grep -oE '^  (perfmine .*|(-., )?--[a-z-]+)' | sed 's/^  //' | "
          "sort -u >expected && grep -q -e --min-points expected");
    expect_output("", "while read -r line; do grep -qF -e \"$line\" page || echo \"$line\"; done <expected");
}

/* `line` ends with the word to complete, and has its words apart as bash would split them. */
static void expect_offer(const char *expected, const char *line)
{
    write_file("complete", "source " SHARE "/bash-completion/completions/perfmine\n"
                           "compopt() { printf files; }\n"
                           "COMP_WORDS=(perfmine \"$@\") COMP_CWORD=$#\n"
                           "_perfmine perfmine \"${COMP_WORDS[$#]}\" \"${COMP_WORDS[$# - 1]}\"\n"
                           "printf %s \"${COMPREPLY[*]}\"\n");
    expect_output(expected, "bash complete %s", line);
}

static void test_bash_completion(void)
{
    if (skip_without("bash") || skip_or_install())
        return;
    expect_offer("cluster", "cl");
    expect_offer("cluster", "help cl");
    expect_offer("--version", "--v");
    expect_offer("--weak", "speedup data --we");
    expect_offer("", "cluster data --we");
    expect_offer("variance scores loadings", "pca --show ''");
    expect_offer("loadings", "-q pca --show = l");
    expect_offer("--pair", "--show matrix correlate --pa");
    expect_offer("tau-text", "info --from tau-t");
    expect_offer("dot", "tree --format d");
    expect_offer("max mean", "speedup --stat ''");
    expect_offer("callpath", "profile --level cal");
    expect_offer("zscore", "pca --scale z");
    expect_offer("csv tsv json table markdown latex", "info --format ''");
    expect_offer("files", "speedup --plot ''");
    expect_offer("files", "speedup --weak ''");
}

/* Types the line and a tab into an interactive zsh, which then prints what the line has become. */
static void expect_zsh_line(const char *expected, const char *line)
{
    write_file(".zshrc", "fpath=($PWD/" SHARE "/zsh/site-functions $fpath)\n"
                         "autoload compinit && compinit -u\n"
                         "finish() { print -rn -- $BUFFER >line; exit }\n"
                         "zle -N finish && bindkey '^F' finish\n"
                         "zle-line-init() { print READY }; zle -N zle-line-init\n");
    expect_output(
        expected,
        "ZDOTDIR=$PWD TERM=vt100 timeout 60 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -di; "
        "zpty -r shell seen \"*READY*\"; zpty -wn shell \"%s\t\006\"; zpty -r shell >screen; cat line'",
        line);
}

static void test_zsh_completion(void)
{
    if (skip_without("zsh") || skip_or_install())
        return;
    expect_zsh_line("perfmine cluster ", "perfmine cl");
    expect_zsh_line("perfmine speedup data --weak ", "perfmine speedup data --we");
    expect_zsh_line("perfmine pca --show loadings ", "perfmine pca --show l");
    expect_zsh_line("perfmine cluster data/scaling/", "perfmine cluster data/sc");
}

TEST_SUITE(install)
{
    g_test_add_func("/install/help-leads-to-the-samples", test_help_leads_to_the_samples);
    g_test_add_func("/install/manual-page-has-all-of-help", test_manual_page_has_all_of_help);
    g_test_add_func("/install/bash-completion", test_bash_completion);
    g_test_add_func("/install/zsh-completion", test_zsh_completion);
    return g_test_run();
}
