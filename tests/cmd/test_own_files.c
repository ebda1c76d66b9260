/* Files that are written without being named replace only what perfmine wrote. The tables are synthetic. */
#include "tests/support/expect.h"

static void test_script_of_the_user_is_kept(void)
{
    if (skip_without("gnuplot"))
        return;
    write_file("mine.gp", "mine\n");
    expect_remark("mine.gp is kept, as you may have written or edited it; the new one is mine.perfmine.gp",
                  "perfmine speedup a.csv --plot mine.svg -q");
    shell("rm mine.svg && gnuplot mine.perfmine.gp && test -s mine.svg");
    shell("perfmine speedup b.csv --plot mine.svg && echo 'set grid' >> mine.perfmine.gp && "
          "perfmine speedup a.csv --plot mine.svg");
    expect_output("mine.gp\nmine.perfmine-2.gp\nmine.perfmine.gp\nmine\nset grid\n",
                  "LC_ALL=C ls mine*.gp && cat mine.gp && tail -1 mine.perfmine.gp");
}

static void test_script_is_replaced_until_it_is_edited(void)
{
    if (skip_without("gnuplot"))
        return;
    shell("perfmine speedup a.csv --plot own.gp && cp own.gp first");
    expect_remark("", "perfmine speedup b.csv --plot own.svg -q && ! cmp -s own.gp first");
    shell("sed -i s/Arial/Times/ own.gp && cp own.gp edited");
    expect_remark("own.perfmine.gp", "perfmine speedup a.csv --plot own.svg && cmp own.gp edited");
    shell("perfmine speedup a.csv --plot own.gp && cmp own.gp first");
}

static void test_directory_keeps_what_was_edited(void)
{
    if (skip_without("gnuplot"))
        return;
    shell("perfmine speedup a.csv -o out/ && perfmine info a.csv -o out/");
    expect_remark("", "perfmine speedup b.csv -o out/ -q && cd out && sha256sum -c .perfmine.sha256");
    expect_column("speedup", "1|4", "cat out/total.csv");
    shell("echo mine | tee out/total.csv >> out/total.svg");
    expect_remark("out/total.perfmine.csv", "perfmine speedup a.csv -o out/");
    expect_output("mine\nmine\n", "cd out && gnuplot total.gp && cat total.csv && tail -1 total.svg");
    expect_column("speedup", "1|2", "cat out/total.perfmine.csv");
}

static void test_report_links_to_what_it_wrote(void)
{
    if (skip_without("gnuplot"))
        return;
    write_file("site/index.html", "mine\n");
    write_file("site/speedup.csv", "mine\n");
    write_file("site/speedup.gp", "mine\n");
    shell("perfmine report b.csv -o site/ && perfmine report a.csv -o site/");
    expect_output("mine\nmine\nmine\n", "cd site && cat index.html speedup.csv speedup.gp");
    expect_output("speedup.perfmine.csv\nspeedup.perfmine.gp\n",
                  "grep -o 'href=\"speedup[^\"]*' site/index.perfmine.html | cut -c7-");
    expect_column("speedup", "1|2", "cat site/speedup.perfmine.csv");
}

TEST_SUITE(own_files)
{
    write_file("a.csv", "cores,time (s)\n1,8\n4,4\n");
    write_file("b.csv", "cores,time (s)\n1,8\n4,2\n");
    g_test_add_func("/own-files/script-of-the-user-is-kept", test_script_of_the_user_is_kept);
    g_test_add_func("/own-files/script-is-replaced-until-it-is-edited",
                    test_script_is_replaced_until_it_is_edited);
    g_test_add_func("/own-files/directory-keeps-what-was-edited", test_directory_keeps_what_was_edited);
    g_test_add_func("/own-files/report-links-to-what-it-wrote", test_report_links_to_what_it_wrote);
    return g_test_run();
}
