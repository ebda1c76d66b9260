/* No output holds a secret, and no report a user's name or home. The trials, users and secrets are made up.
 */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/matches.h"
#include "tests/support/synthetic.h"

#define SECRETS(secret) ATTRIBUTE("API_TOKEN", secret) ATTRIBUTE("Command Line", "./app --password " secret)

/* The page, and then the tables that its links hold. */
#define UNPACKED(page) \
    "{ cat " page "; grep -o 'base64,[^\"]*' " page \
    " | cut -d, -f2 | while read -r b; do base64 -d <<<$b; done; }"

static void write_samples(void)
{
    write_rank("runs/p1", 0, SECRETS("FAKE-a"), 8);
    write_rank("runs/p2", 0, SECRETS("FAKE-b"), 4);
    write_rank("runs/p2", 1, SECRETS("FAKE-c"), 4);
    write_file("table.csv", "cores,time,command\n1,8,a --token=FAKE\n2,4,a --token=FAKE\n"
                            "1,6,b --token=FAKE\n2,3,b --token=FAKE\n");
}

static void expect_masked(const char *line)
{
    g_autoptr(Run) result = run_ok("{ %s; } 2>&1", line);
    assert_contains(result->out, "***");
    g_assert_null(strstr(result->out, "FAKE"));
}

static void test_outputs_are_masked(void)
{
    expect_masked("perfmine info runs --show metadata");
    expect_masked("perfmine info runs --show metadata --format json --wide");
    expect_masked("perfmine speedup table.csv --series command --plot series.gp && cat series.gp");
    expect_masked("perfmine export table.csv");
    expect_masked("perfmine export runs/p2 -o text/ && cat text/*");
    expect_masked("perfmine export runs/p2 -o packed.ppk && zcat < packed.ppk | tr -d '\\0'");
    expect_remark("masked in API_TOKEN, Command Line; --show-secrets", "perfmine info runs");
}

static void test_messages_are_masked(void)
{
    write_file("twice.txt", "password=FAKE-a\npassword=FAKE-b\n");
    expect_masked("! perfmine import none.db runs --metadata twice.txt");
    write_file("bad.csv", "rank,f\n0,1\n1,x --token=FAKE\n");
    expect_masked("! perfmine profile bad.csv");
    write_file("failed.csv", "cores,time,password\n1,8,FAKE\n2,4,FAKE\n4,oops,FAKE\n");
    expect_masked("perfmine speedup failed.csv");
    write_file("column.csv", "rank,password,f\n0,FAKE,1\n1,FAKE,2\n");
    expect_masked("! perfmine profile column.csv --from csv-matrix");
}

static void test_suggested_commands_are_masked(void)
{
    shell("perfmine import asked.db data/scaling --set token=FAKE --show-secrets");
    expect_masked("perfmine diagnose asked.db --where token=FAKE");
}

static void test_names_are_masked_and_distinct(void)
{
    write_file("named.csv", "trial,rank,event,exclusive\na --token=FAKE1,0,f,1\na --token=FAKE2,0,f,2\n");
    const char *names = "a --token=***|a --token=*** (2)";
    expect_column("trial", names, "perfmine info named.csv");
    shell("perfmine import named.db named.csv --show-secrets");
    expect_column("trial", names, "perfmine info named.db");
    expect_column("time", "1|2", "perfmine export named.db | perfmine info -");
    expect_masked("perfmine tag named.db --set a=b && perfmine export named.db");
    expect_masked("perfmine import renamed.db named.db && tr -d '\\0' < renamed.db");
    expect_column("trial", names, "perfmine info renamed.db");
}

/* By hand: 8 / 4 and 6 / 2. Pooled, they would give 7 / 3. */
static void test_series_of_secrets_stay_apart(void)
{
    write_file("keys.csv", "cores,time,api_key\n1,8,FAKE1\n2,4,FAKE1\n1,6,FAKE2\n2,2,FAKE2\n");
    expect_column("speedup", "1|2|1|3", "perfmine speedup keys.csv --series api_key");
    expect_masked("perfmine speedup keys.csv --series api_key");
}

static void test_user_can_ask(void)
{
    expect_output("p1,API_TOKEN,FAKE-a\n", "perfmine info runs/p1 --show metadata --show-secrets | grep API");
    expect_output("1\n",
                  "perfmine export runs/p2 --show-secrets -o shown/ && grep -c FAKE-c shown/profile.1.0.0");
    expect_column("trial", "p1", "perfmine info runs --where API_TOKEN=FAKE-a");
}

static void test_store_holds_secrets_only_on_request(void)
{
    expect_masked(
        "perfmine import plain.db runs --set password=FAKE && perfmine tag plain.db --set my_token=FAKE && "
        "perfmine export plain.db --show-secrets -o plain/ && cat plain/*/* && tr -d '\\0' < plain.db");
    shell("perfmine import whole.db runs --show-secrets --set build=x");
    expect_masked(
        "perfmine info whole.db --show metadata && perfmine export whole.db -o whole/ && cat whole/*/*");
    expect_output("1\n",
                  "perfmine export whole.db --show-secrets -o all/ && grep -c FAKE-c all/p2/profile.1.0.0");
    expect_masked("perfmine import copy.db whole.db && perfmine export copy.db --show-secrets -o copy/ && "
                  "cat copy/*/* && tr -d '\\0' < copy.db");

    /* Masked or not, it is the same data, and only --replace changes which. */
    expect_column("status", "skipped|skipped", "perfmine import whole.db runs");
    expect_column("status", "skipped|skipped", "perfmine import plain.db runs --show-secrets");
    expect_column("status", "replaced|replaced", "perfmine import whole.db runs --replace");
    expect_masked(
        "perfmine export whole.db --show-secrets -o clean/ && cat clean/*/* && tr -d '\\0' < whole.db");
    expect_column("trial", "p1|p2", "perfmine info whole.db --where build=x");
}

static void test_tags_neither_lose_nor_copy_secrets(void)
{
    shell("perfmine import tags.db runs/p1 --show-secrets && "
          "perfmine info tags.db --show metadata | perfmine tag tags.db --metadata -");
    expect_output("p1,API_TOKEN,FAKE-a\n", "perfmine info tags.db --show metadata --show-secrets | grep API");
    expect_masked("perfmine tag tags.db --unset API_TOKEN --unset 'Command Line' && tr -d '\\0' < tags.db");
}

static void test_report_is_masked(void)
{
    if (skip_without("gnuplot"))
        return;
    expect_masked("perfmine report runs --where API_TOKEN!=FAKE-z -o page.html && " UNPACKED("page.html"));
    expect_masked("perfmine report table.csv --series command -o folder/ && cat folder/*");
}

static void write_study(const char *folder, const char *attributes, const char *events)
{
    for (size_t ranks = 1; ranks <= 4; ranks *= 2) {
        g_autofree char *trial = g_strdup_printf("%s/p%zu", folder, ranks);
        write_trial(trial, attributes, events, ranks, (double[]){8, 2, 5, 1, 4, 2, 3, 1});
    }
}

static void test_report_names_no_user(void)
{
    if (skip_without("gnuplot"))
        return;
    write_study("team/by_quilla",
                ATTRIBUTE("username", "quilla") ATTRIBUTE("CWD", "/gpfs/home2/quilla/unpublished")
                    ATTRIBUTE("Hostname", "quilla-laptop") ATTRIBUTE("flags", "-I/Users/wendel/include"),
                "solve [{/home/xaver/a.c} {1,1}-{2,2}]|UNRESOLVED /scratch/quilla/lib.so");
    write_study("team/other", ATTRIBUTE("username", "yorick") ATTRIBUTE("CWD", "/global/u2/y/yorick/run"),
                "solve [{/home/xaver/a.c} {1,1}-{2,2}]|UNRESOLVED /scratch/quilla/lib.so");
    g_autoptr(Run) all = run_ok("perfmine report team --series username -o team.html && " UNPACKED(
        "team.html") " && perfmine report team/by_quilla -o team-files/ && cat team-files/*");
    g_autoptr(GPtrArray) leaks = find_all("(quilla|wendel|xaver|yorick|/home|/Users|unpublished)", all->out);
    g_assert_cmpstr(leaks->len ? leaks->pdata[0] : "", ==, "");
    g_autoptr(GPtrArray) homes = find_all(",CWD,(~user\\d/\\.\\.\\.)", all->out);
    g_assert_cmpstr(homes->pdata[0], !=, homes->pdata[3]);
    expect_output("p1,username,quilla\n", "perfmine report team/by_quilla --show-secrets -o team-shown/ && "
                                          "grep -m1 username team-shown/metadata.csv");
    write_file("rates.csv", "cores,owner,rate (quilla/s)\n1,quilla,10\n2,quilla,18\n");
    expect_output("", "perfmine report rates.csv -o rates/ && ! grep -rl quilla rates");
}

static void test_user_does_not_rename_routines(void)
{
    if (skip_without("gnuplot"))
        return;
    write_trial("marked", ATTRIBUTE("username", "mark"), "mark|mark_cells", 1, (double[]){2, 1});
    shell("perfmine report marked -o marked-files/");
    expect_column("event", "mark|mark_cells", "cat marked-files/profile.csv");
    expect_output("0\n", "! grep -c ',mark$' marked-files/metadata.csv");
}

static void test_commands_of_report_still_work(void)
{
    if (skip_without("gnuplot"))
        return;
    static const char *const inputs[][2] = {{"$HOME/a", "perfmine speedup ~/a "},
                                            {"\"$HOME/b c\"", "$HOME"},
                                            {"scratch/zelda/a", "scratch/&quot;$USER&quot;/a "}};
    write_study("zelda/a", "", "f|g");
    write_study("zelda/b c", "", "f|g");
    write_study("scratch/zelda/a", "", "f|g");
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        const char *login = "export HOME=$PWD/zelda USER=zelda";
        shell("%s; perfmine report %s -o own.html", login, inputs[i][0]);
        g_autoptr(Run) page = run_ok(UNPACKED("own.html"));
        g_assert_null(strstr(page->out, "zelda"));
        assert_contains(page->out, inputs[i][1]);
        expect_column(
            "cores", "1|2|4",
            "%s; eval \"$(grep -om1 'class=\"command\">perfmine speedup[^<]*' own.html | cut -d'>' -f2 | "
            "sed \"s/&quot;/\\\"/g; s/&apos;\\|&#39;/'/g\")\"",
            login);
    }
}

TEST_SUITE(leaks)
{
    write_samples();
    g_test_add_func("/leaks/outputs-are-masked", test_outputs_are_masked);
    g_test_add_func("/leaks/messages-are-masked", test_messages_are_masked);
    g_test_add_func("/leaks/suggested-commands-are-masked", test_suggested_commands_are_masked);
    g_test_add_func("/leaks/names-are-masked-and-distinct", test_names_are_masked_and_distinct);
    g_test_add_func("/leaks/series-of-secrets-stay-apart", test_series_of_secrets_stay_apart);
    g_test_add_func("/leaks/user-can-ask", test_user_can_ask);
    g_test_add_func("/leaks/store-holds-secrets-only-on-request", test_store_holds_secrets_only_on_request);
    g_test_add_func("/leaks/tags-neither-lose-nor-copy-secrets", test_tags_neither_lose_nor_copy_secrets);
    g_test_add_func("/leaks/report-is-masked", test_report_is_masked);
    g_test_add_func("/leaks/report-names-no-user", test_report_names_no_user);
    g_test_add_func("/leaks/user-does-not-rename-routines", test_user_does_not_rename_routines);
    g_test_add_func("/leaks/commands-of-report-still-work", test_commands_of_report_still_work);
    return g_test_run();
}
