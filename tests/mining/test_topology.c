/* The process grid and hosts, on the heat study and on synthetic runs. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/synthetic.h"

#define HEAT "perfmine cluster data/scaling/p64 "

/* data/README.md has the truth: rank 0, the edge, and a patch in rows and columns 2 to 4. */
static void test_heat_has_its_edge_and_patch(void)
{
    g_autoptr(Run) grid = run_ok(HEAT "--grid-event refine_mesh");
    assert_contains(grid->err, "Process Column,Process Row");
    g_assert_cmpuint(row_count(grid), ==, 64);
    for (size_t row = 1; row < 64; row++) {
        int x = (int)number(grid, row, "x"), y = (int)number(grid, row, "y");
        bool edge = x % 7 == 0 || y % 7 == 0, patch = x >= 2 && x <= 4 && y >= 2 && y <= 4;
        g_assert_cmpint(8 * y + x, ==, (int)row);
        g_assert_cmpfloat(number(grid, row, "cluster"), ==, edge ? 1 : 2 + patch);
        g_assert_true((number(grid, row, "value") > 0.1) == patch);
    }
    expect_same_output(HEAT "--grid 8x8", HEAT "--show topology");
    shell("perfmine import heat.db data/scaling/p32");
    expect_same_output("perfmine cluster heat.db --show topology",
                       "perfmine cluster data/scaling/p32 --grid 4x8");
}

static void test_grids(void)
{
    write_even_trial("six", "", 6, 1);
    write_even_trial("seven", "", 7, 1);
    expect_column("x", "0|1|0|1|0|1", "perfmine cluster six --show topology");
    expect_column("y", "0|0|0|1|1|1|2", "perfmine cluster seven --show topology");
    expect_column("z", "0|0|1|1|2|2", "perfmine cluster six --grid 1x2x3");
    expect_column("y", "1|1", "perfmine cluster six --ranks 2-3 --show topology");
    expect_column("x", "0|0|0|1|1|1", "perfmine cluster data/hybrid --grid 2x1");
    expect_column("x", "0|1|2|0|1|2", "perfmine cluster data/hybrid --grid 3x2");
    expect_remark("stay empty", "perfmine cluster six --grid 3x3");
    assert_refused(1, "too few for ranks up to 5", "perfmine cluster six --grid 2x2");
    assert_refused(2, "two or three sizes", "perfmine cluster six --grid 6");
    assert_refused(2, "two or three sizes", "perfmine cluster six --grid 99999x99999x99999");
    assert_refused(2, "leave out --show", "perfmine cluster six --grid 2x3 --show threads");
}

static void test_recorded_coordinates(void)
{
    write_rank("run", 0, ATTRIBUTE("Torus Coords", "(1,2,3)") ATTRIBUTE("Torus Size", "(4,4,4)"), 1);
    write_rank("run", 1, ATTRIBUTE("Torus Coords", "(0,2,1)") ATTRIBUTE("Mesh Coords", "(5,6)"), 1);
    write_rank("run", 2, ATTRIBUTE("Mesh Coords", "(7,8)") ATTRIBUTE("colour", "red"), 1);
    /* In TAU's files, rank 2 has rank 0's place on the torus by saying nothing. */
    expect_column("z", "3|1|3", "perfmine cluster run --show topology");
    expect_remark("--coords chooses from Torus, Mesh", "perfmine cluster run --show topology");
    expect_column("y", "|6|8", "perfmine cluster run --coords mesh");
    expect_remark("no place to 1 of the 3", "perfmine cluster run --coords Mesh");
    assert_refused(1, "did you mean Torus", "perfmine cluster run --coords Toros");
    assert_refused(1, "whole numbers", "perfmine cluster run --coords colour");
    expect_column("y", "0|1|0|1", "perfmine cluster data/scaling/p04 --coords 'Process Row,Process Column'");
    if (skip_without("gnuplot"))
        return;
    shell("perfmine cluster run --coords Torus --plot torus.svg && grep -q 'z = 3' torus.svg");
    shell("perfmine cluster run --coords Mesh --grid-event work --plot mesh.svg && grep -q 'work on Mesh' "
          "mesh.svg");
    shell("perfmine cluster run --grid-event work --plot term");
}

/* An edge one place wide, and a lone rank, on a grid that is drawn in blocks. */
static void test_large_grid_keeps_what_is_thin(void)
{
    g_autoptr(GString) text = g_string_new("rank,a,b\n");
    for (int rank = 0; rank < 256 * 256; rank++)
        g_string_append_printf(text, "%d,%d,%d\n", rank, 1 + (rank % 256 == 255), 1 + (rank == 30000));
    write_file("large.csv", text->str);
    shell("perfmine cluster large.csv --show topology -o table.csv --plot large.gp");
    g_autofree char *script = read_file("large.gp");
    assert_contains(script, "$cluster2 using");
    assert_contains(script, "$rare3 with points");
    g_assert_cmpuint(strlen(script), <, 20000);
}

static void test_hosts_are_named_only_if_followed(void)
{
    for (int rank = 0; rank < 24; rank++) {
        g_autofree char *host = g_strdup_printf(ATTRIBUTE("Hostname", "n%d"), rank / 4);
        write_rank("slow-host", rank, host, rank / 4 == 2 ? 9 : 1);
        write_rank("slow-part", rank, host, rank < 3 ? 9 : 1);
        write_rank("slow-role", rank, host, rank % 4 ? 1 : 9);
    }
    g_autoptr(Run) by_host = run_ok("perfmine cluster slow-host -k 2");
    assert_contains(cell(by_host, 0, "description"), "all threads of every host but n2;");
    assert_contains(cell(by_host, 1, "description"), "all threads of host n2;");
    g_autoptr(Run) by_part = run_ok("perfmine cluster slow-part -k 2");
    assert_contains(cell(by_part, 1, "description"), "3 of the 4 threads of host n0;");
    g_autoptr(Run) by_role = run_ok("perfmine cluster slow-role -k 2");
    g_assert_null(strstr(by_role->out, "host"));
}

TEST_SUITE(topology)
{
    g_test_add_func("/topology/heat", test_heat_has_its_edge_and_patch);
    g_test_add_func("/topology/grids", test_grids);
    g_test_add_func("/topology/coordinates", test_recorded_coordinates);
    g_test_add_func("/topology/large", test_large_grid_keeps_what_is_thin);
    g_test_add_func("/topology/hosts", test_hosts_are_named_only_if_followed);
    return g_test_run();
}
