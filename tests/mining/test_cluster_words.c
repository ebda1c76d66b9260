/* Roles and descriptions of clusters, on synthetic tables whose numbers are worked out by hand. */
#include "tests/support/expect.h"

/* A table of ranks; `cells` are awk expressions in r, one for each event. */
static void write_ranks(const char *path, int ranks, const char *events, const char *cells)
{
    shell("awk 'BEGIN { OFS = \",\"; print \"rank,%s\"; for (r = 0; r < %d; r++) print r, %s }' > %s", events,
          ranks, cells, path);
}

/* Ranks 0-11 push particles, and 9-11 take longer over it. Ranks 12-19 solve a field. */
static void test_roles_come_first(void)
{
    write_ranks("coupled.csv", 20, "push,field,MPI_Wait",
                "(r < 9 ? 6 : r < 12 ? 9.5 : 0), (r < 12 ? 0 : 3), (r < 9 ? 4 : r < 12 ? 0.5 : 7)");
    g_autoptr(Run) result = run_ok("perfmine cluster coupled.csv");
    g_assert_true(
        g_str_has_prefix(result->out, "cluster,size,share,members,representative,time,description,role\n"));
    expect_numbers(result, "cluster", 1, 3, 2);
    expect_column("role", "push|push|field", "perfmine cluster coupled.csv");
    assert_contains(result->err, "2 roles: push (12 threads) and field (8 threads)");
    assert_contains(cell(result, 0, "description"),
                    "its role against the other threads: 6.88 s more in push (only here), 3 s less in field");
    g_assert_cmpstr(cell(result, 1, "description"), ==,
                    "against the rest of its role: 3.5 s more in push, 3.5 s less in MPI_Wait");
}

static void test_names_of_roles(void)
{
    write_ranks("writer.csv", 8, "solve,output", "5, (r ? 0 : 6)");
    expect_column("role", "no output|output", "perfmine cluster writer.csv");
    write_ranks("three.csv", 9, "a,b", "(r < 7 ? 5 : 0), (r < 4 ? 0 : 5)");
    expect_column("role", "a|b|b, no a", "perfmine cluster three.csv");
    write_ranks("slower.csv", 8, "solve,output", "(r ? 5 : 9), (r ? 0 : 0.2)");
    expect_column("role", "|", "perfmine cluster slower.csv");
}

static void test_work_leads(void)
{
    write_ranks("mirror.csv", 8, "MPI_Wait,solve,pack",
                "(r < 6 ? 9 : 3.5), (r < 6 ? 5 : 8), (r < 6 ? 1 : 3.5)");
    g_autoptr(Run) result = run_ok("perfmine cluster mirror.csv");
    g_assert_cmpstr(
        cell(result, 1, "description"), ==,
        "against the other threads: 3 s more in solve, 2.5 s more in pack, 5.5 s less in MPI_Wait");
}

static void test_degrees(void)
{
    const struct {
        const char *solve, *words;
    } cases[] = {
        {"10 + r / 6.3",
         "differ by degrees in solve, from 10 to 20 s, rising with the rank, and likewise in pack"},
        {"20 - r / 6.3", "falling with the rank"},
        {"10 + r % 16 / 3 + r / 500", "in a pattern that repeats every 16 ranks"},
        {"10 + r * 37 % 64 / 32 + (r >= 20 && r < 36 ? 3 : 0)", "highest on ranks 20-35"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *cells = g_strdup_printf("(s = %s), s / 2, 40 - 1.5 * s", cases[i].solve);
        write_ranks("degrees.csv", 64, "solve,pack,MPI_Wait", cells);
        g_autoptr(Run) result = run_ok("perfmine cluster degrees.csv -k 1");
        assert_contains(cell(result, 0, "description"), cases[i].words);
    }
    write_file("uneven.csv", "rank,solve\n0,11.3\n1,9.1\n2,12.77\n3,10.4\n4,8.52\n");
    expect_column(
        "description",
        "no group stands apart; on average 10.4 s in solve; its threads differ by degrees in solve, from "
        "8.52 to 12.8 s, in no plain order, most on rank 2, least on rank 4",
        "perfmine cluster uneven.csv");
    write_file("sampled.csv", "rank,solve\n0,53\n1,44\n2,57\n3,45\n4,51\n");
    expect_column("description", "no group stands apart; on average 50 s in solve",
                  "perfmine cluster sampled.csv");
}

TEST_SUITE(cluster_words)
{
    g_test_add_func("/cluster-words/roles-come-first", test_roles_come_first);
    g_test_add_func("/cluster-words/names-of-roles", test_names_of_roles);
    g_test_add_func("/cluster-words/work-leads", test_work_leads);
    g_test_add_func("/cluster-words/degrees", test_degrees);
    return g_test_run();
}
