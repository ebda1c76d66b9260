/* imbalance on synthetic trials, by hand, and on the heat study against what data/README.md says is planted.
 */
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

/* Rank 3 solves 4 s longer and the others wait for it. `tiny` correlates just as well, but is too small. */
static void test_loss_and_cause(void)
{
    const double seconds[][4] = {{2, 5, 3, 0.01}, {2, 5, 3, 0.01}, {2, 5, 3, 0.01}, {6, 1, 3, 0.05}};
    write_trial("one", "", "solve|MPI_Barrier()|even|tiny", 4, (const double *)seconds);
    g_autoptr(Run) result = run_ok("perfmine imbalance one");
    expect_numbers(result, "mean", 3, 4, 0.02, 3);
    expect_numbers(result, "max", 6, 5, 0.05, 3);
    expect_numbers(result, "imbalance", 2, 1.25, 2.5, 1);
    expect_numbers(result, "lost", 3, 1, 0.03, 0);
    expect_column("slowest", "[3]|[0-2]|[3]|", "perfmine imbalance one");
    expect_column("kind", "work|wait|work|work", "perfmine imbalance one");
    expect_column("cause", "solve", "perfmine imbalance one --events MPI_Barrier");
    expect_column("event", "solve", "perfmine imbalance one --top 1");
    expect_column("event", "solve|MPI_Barrier()", "perfmine imbalance one --min-percent 5");
    expect_output("trial,event,cause,seconds,waiting,r,role,cause_role\none,MPI_Barrier(),solve,3,4,-1,1,1\n",
                  "perfmine imbalance one --show causes");
    expect_column("cause", "||", "perfmine imbalance one --exclude solve");
}

/* Ranks 0 and 1 work 8 and 10 s on forces, and ranks 2 and 3 work 4 s on the mesh and wait 6 s for them. */
static void test_roles(void)
{
    const double seconds[][4] = {{8, 0, 2, 0}, {10, 0, 0, 0.001}, {0, 4, 0, 6}, {0, 4, 0, 6}};
    write_trial("roles", "", "forces|mesh|MPI_Sendrecv()|MPI_Recv()", 4, (const double *)seconds);
    expect_column("members", "[0-1]|[2-3]", "perfmine imbalance roles --show roles");
    expect_column("lost", "1|0", "perfmine imbalance roles --show roles");
    expect_column("lost", "5.5|2", "perfmine imbalance roles --events 'forces|mesh'");
    expect_column("role_lost", "1|0", "perfmine imbalance roles --events 'forces|mesh'");
    expect_column("cause", "forces|forces", "perfmine imbalance roles --show causes");
    expect_column("role", "2|1", "perfmine imbalance roles --show causes");
    expect_column("seconds", "5.9995|1", "perfmine imbalance roles --show causes");
}

static void test_heat_study(void)
{
    const char *line = "perfmine imbalance data/scaling/p64";
    expect_column("slowest", "[18-20,26-28,34-36]", "%s --events refine_mesh", line);
    expect_column("cause", "refine_mesh", "%s --events MPI_Barrier", line);
    expect_column("cause", "", "%s --events MPI_Finalize", line);
    expect_column("cause", "read_input|write_checkpoint|apply_boundary",
                  "%s --show causes --events 'MPI Collective Sync'", line);
    expect_column("size", "1|2|4|8|16|32|64", "perfmine imbalance data/scaling --show roles");
}

/* By hand, from the costs in data/README.md on two ranks. The four workers wait for all that a main thread
 * does alone. The two main threads wait for each other, on average for half of what one has more; in heat.c
 * rank 0 has 65% of refine_mesh. docs/imbalance.md orders the rows by seconds times the threads that wait. */
static void test_hybrid_run(void)
{
    const struct {
        const char *cause;
        double seconds;
    } planted[] = {
        {"refine_mesh", 1.8 / 2}, {"apply_boundary", 0.8 / G_SQRT2},  {"refine_mesh", 1.8 * (0.65 - 0.5)},
        {"read_input", 0.32 / 2}, {"write_checkpoint", 2 * 0.05 / 2},
    };
    expect_column("members", "[0-1] threads [0]|[0-1] threads [1-2]",
                  "perfmine imbalance data/hybrid --show roles");
    g_autoptr(Run) causes = run_ok("perfmine imbalance data/hybrid --show causes");
    g_assert_cmpuint(row_count(causes), ==, G_N_ELEMENTS(planted));
    for (size_t row = 0; row < G_N_ELEMENTS(planted); row++) {
        g_assert_cmpstr(cell(causes, row, "cause"), ==, planted[row].cause);
        assert_near(number(causes, row, "seconds") / planted[row].seconds, 1, 0.1);
    }
    expect_column("kind", "startup", "perfmine imbalance data/hybrid --events MPI_Init_thread");
}

static void test_absent_is_above_negative(void)
{
    write_file("negative.csv", "rank,a,b\n0,-2,5\n1,,5\n2,-4,5\n");
    expect_column("slowest", "[1]|", "perfmine imbalance negative.csv");
}

static void test_store_and_refusals(void)
{
    shell("perfmine import runs.db data/hybrid");
    expect_same_output("perfmine imbalance runs.db -j 3 | cut -d, -f2-",
                       "perfmine imbalance data/hybrid -j 1 | cut -d, -f2-");
    assert_refused(2, "add up", "perfmine imbalance data/hybrid -m time/calls");
    assert_refused(1, "no event is left", "perfmine imbalance data/hybrid --min-percent 99");
}

TEST_SUITE(imbalance)
{
    g_test_add_func("/imbalance/loss-and-cause", test_loss_and_cause);
    g_test_add_func("/imbalance/roles", test_roles);
    g_test_add_func("/imbalance/heat-study", test_heat_study);
    g_test_add_func("/imbalance/hybrid-run", test_hybrid_run);
    g_test_add_func("/imbalance/absent-is-above-negative", test_absent_is_above_negative);
    g_test_add_func("/imbalance/store-and-refusals", test_store_and_refusals);
    return g_test_run();
}
