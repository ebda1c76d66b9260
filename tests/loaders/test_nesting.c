/* What call trees, XML and JSON may hold. The inputs are synthetic, and the numbers worked out by hand. */
#include "core/base/limits.h"
#include "loaders/build/call_tree.h"
#include "loaders/io/open.h"
#include "loaders/parse/json_cursor.h"
#include "loaders/parse/xml.h"
#include "tests/support/expect.h"

/* An Extra-P file with one second at the end of a routine's calls of itself. */
static void write_chain(const char *routine, int depth)
{
    g_autoptr(GString) text = g_string_append(g_string_new("PARAMETER p\nPOINTS 1\nREGION "), routine);
    for (int i = 1; i < depth; i++)
        g_string_append_printf(text, "->%s", routine);
    write_file("chain", g_string_append(text, "\nDATA 1\n")->str);
}

static void test_depth(void)
{
    write_chain("f", PM_DEEPEST_NESTING);
    expect_column("inclusive", "1", "perfmine profile chain");
    write_chain("f", PM_DEEPEST_NESTING + 1);
    assert_refused(1, "chain: calls are nested more than 10000 deep", "perfmine profile chain");
}

/* The paths of 10000 calls, at 30 bytes a call, take 1.5 GB. */
static void test_only_paths_cost_their_names(void)
{
    write_chain("abcdefghijklmnopqrstuvwxyz", PM_DEEPEST_NESTING);
    expect_column("inclusive", "1", "perfmine profile chain");
    assert_refused(1, "call paths would take more than 1024 MB", "perfmine profile chain --level callpath");
}

static void test_routine_named_like_a_path(void)
{
    write_file("arrow", "PARAMETER p\nPOINTS 1\nREGION a->b\nDATA 1\nREGION a => b\nDATA 2\n");
    shell("perfmine import arrow.db arrow");
    expect_column("exclusive", "2|1|0", "perfmine profile arrow.db");
}

/* In seeded random trees with 1 at each node, a routine's inclusive value is the number of nodes that have it
 * on their path. */
static void test_recursion_counts_once(void)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 50; round++) {
        PmEvents *events = pm_events_new(PM_KIND_FLAT);
        g_autoptr(PmCallTree) tree = pm_call_tree_new(events);
        for (int i = 0; i < 40; i++)
            pm_call_tree_child(tree, (uint32_t)g_rand_int_range(random, -1, (int)pm_call_tree_size(tree)),
                               names[g_rand_int_range(random, 0, 4)], "");
        g_assert_true(pm_call_tree_finish(tree, "random", NULL));
        g_auto(PmCellSet) nodes = {0};
        g_auto(PmCellSet) row = {0};
        double expected[4] = {0};
        for (uint32_t node = 0; node < pm_call_tree_size(tree); node++) {
            pm_cell_set_put(&nodes, node, 1, 0, 0, 0);
            bool on_path[4] = {0};
            for (uint32_t at = node; at != PM_NO_NODE; at = pm_call_tree_parent(tree, at))
                on_path[pm_call_tree_routine(tree, at)] = true;
            for (size_t r = 0; r < 4; r++)
                expected[r] += on_path[r];
        }
        pm_call_tree_add_up(tree, &nodes);
        pm_call_tree_fold(tree, &nodes, &row);
        for (size_t i = 0; i < row.count; i++)
            g_assert_cmpfloat(row.cells[i].field[PM_INCLUSIVE], ==, expected[row.events[i]]);
        pm_events_free(events);
    }
}

static void expect_xml_refused(const char *start, const char *piece, const char *cause)
{
    static const PmXmlHandlers none;
    g_autoptr(PmXml) xml = pm_xml_new("endless", &none, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_true(pm_xml_feed(xml, start, strlen(start), false, &error));
    for (size_t fed = 0; pm_xml_feed(xml, piece, strlen(piece), false, &error); fed += strlen(piece))
        g_assert_cmpuint(fed, <=, PM_LONGEST_LINE);
    assert_contains(error->message, cause);
}

static void test_xml(void)
{
    g_autofree char *letters = g_strnfill(1 << 20, 'x');
    expect_xml_refused("<a>", "<a>", "endless:1: elements are nested more than 10000 deep");
    expect_xml_refused("<a>", letters, "a text is longer than 64 MB");
    expect_xml_refused("<a b='", letters, "a tag is longer than 4 MB");
}

static void test_json(void)
{
    shell("{ printf '%%s' '[\"\\\"'; head -c %d /dev/zero | tr '\\0' x; } >long", PM_LONGEST_LINE);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmStream) whole = pm_stream_open("long", NULL);
    g_assert_null(pm_json_document_read(&(PmSource){.path = "long", .stream = whole}, 0, &error));
    assert_contains(error->message, "long:1: a text is longer than 64 MB");
    g_clear_error(&error);
    g_autoptr(PmStream) walked = pm_stream_open("long", NULL);
    g_assert_null(pm_json_cursor_value(&(PmJsonCursor){walked, 1}, &error));
    assert_contains(error->message, "a value is longer than 64 MB");
    assert_refused(1, "is not valid JSON",
                   "perfmine info --from caliper - < <(echo '{\"data\":'; yes [ | head -100000)");
}

TEST_SUITE(nesting)
{
    g_test_add_func("/nesting/depth", test_depth);
    g_test_add_func("/nesting/only-paths-cost-their-names", test_only_paths_cost_their_names);
    g_test_add_func("/nesting/routine-named-like-a-path", test_routine_named_like_a_path);
    g_test_add_func("/nesting/recursion-counts-once", test_recursion_counts_once);
    g_test_add_func("/nesting/xml", test_xml);
    g_test_add_func("/nesting/json", test_json);
    return g_test_run();
}
