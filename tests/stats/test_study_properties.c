/* Seeded synthetic studies whose keys have known roles, under any names and in any order of rows and columns.
 * Each must give its planted series, repeats, efficiencies and kind of scaling. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"

enum {
    STUDIES = 120,
    MOST_COLUMNS = 9,
};

#define NOISE 0.02

typedef enum {
    COUNT,
    MEASURE,
    VARIANT,
    SIZE,
    STEPS,
    REPEAT,
    HOST,
    RESULT,
    STATUS,
} Column;

static const char *const NAMES[MOST_COLUMNS] = {
    [COUNT] = "cores|Ranks|nprocs|num_threads|Nodes|GPUs",
    [VARIANT] = "solver|Compiler|machine|flavour|tiling|omega",
    [SIZE] = "n|cells|Problem Size|atoms",
    [STEPS] = "steps|Timesteps|n_steps",
    [REPEAT] = "run|seed|Trial|job_id|ticket",
    [HOST] = "host|Hostname",
    [RESULT] = "memory (MB)|residual|mpi_time|wibble",
    [STATUS] = "exit_code|rc",
};

typedef struct {
    GRand *random;
    const char *names[MOST_COLUMNS]; /* NULL for a column that it lacks */
    int counts, variants, sizes, repeats;
    bool weak, of_rate, variant_is_number;
    double serial;
} Plan;

static const char *pick(GRand *random, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    return g_intern_string(words[g_rand_int_range(random, 0, (int)g_strv_length(words))]);
}

static Plan make_plan(GRand *random)
{
    Plan plan = {.random = random};
    for (int column = 0; column < MOST_COLUMNS; column++)
        if (NAMES[column] && (column == COUNT || g_rand_boolean(random)))
            plan.names[column] = pick(random, NAMES[column]);
    plan.counts = g_rand_int_range(random, 3, 6);
    plan.repeats = g_rand_int_range(random, 1, 4);
    plan.variants = plan.names[VARIANT] ? g_rand_int_range(random, 1, 4) : 1;
    plan.sizes = plan.names[SIZE] ? g_rand_int_range(random, 1, 3) : 1;
    plan.weak = plan.names[SIZE] && g_rand_boolean(random);
    plan.of_rate = g_rand_boolean(random);
    plan.variant_is_number = g_rand_boolean(random);
    plan.serial = g_rand_double_range(random, 0.01, 0.2);
    plan.names[MEASURE] =
        pick(random, plan.of_rate ? "ns/day|steps_per_s" : "time|Elapsed (s)|wall_time|runtime_ms");
    return plan;
}

static double efficiency_at(const Plan *plan, double count)
{
    return 1 / (1 + plan->serial * (count - 1));
}

static void add_row(GPtrArray *rows, const Plan *plan, int doublings, int variant, int size, int repeat)
{
    static const char *const words[] = {"alpha", "beta", "gamma"}, *const numbers[] = {"0.5", "1", "1.5"};
    double count = exp2(doublings), steps = plan->names[STEPS] ? 100 * (1 + doublings) : 100;
    bool failed = repeat == plan->repeats;
    double step = (1 + variant) * (1 + 3 * size) / efficiency_at(plan, count) / (plan->weak ? 1 : count) *
                  (failed ? 0.01 : 1 + g_rand_double_range(plan->random, -NOISE, NOISE));
    char **cells = g_new0(char *, MOST_COLUMNS + 1);
    cells[COUNT] = g_strdup_printf("%g", count);
    cells[MEASURE] = g_strdup_printf("%.5g", plan->of_rate ? 1 / step : step * steps);
    cells[VARIANT] = g_strdup(plan->variant_is_number ? numbers[variant] : words[variant]);
    cells[SIZE] = g_strdup_printf("%g", 1000 * (1 + 3 * size) * (plan->weak ? count : 1));
    cells[STEPS] = g_strdup_printf("%g", steps);
    bool is_unique =
        g_strcmp0(plan->names[REPEAT], "run") != 0 && g_strcmp0(plan->names[REPEAT], "Trial") != 0;
    cells[REPEAT] = g_strdup_printf("%u", is_unique ? 48113 + 7 * rows->len : (unsigned)repeat + 1);
    cells[HOST] = g_strdup_printf("n%02d", g_rand_int_range(plan->random, 0, 12));
    cells[RESULT] = g_strdup_printf("%.5g", g_rand_double_range(plan->random, 1, 9));
    cells[STATUS] = g_strdup(failed ? "139" : "0");
    g_ptr_array_add(rows, cells);
}

static void shuffle(GRand *random, void **items, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        void **other = &items[g_rand_int_range(random, 0, (int)i)], *held = *other;
        *other = items[i - 1];
        items[i - 1] = held;
    }
}

static char *make_table(const Plan *plan)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (int i = 0; i < plan->counts * plan->variants * plan->sizes * plan->repeats; i++)
        add_row(rows, plan, i % plan->counts, i / plan->counts % plan->variants,
                i / plan->counts / plan->variants % plan->sizes,
                i / plan->counts / plan->variants / plan->sizes);
    if (plan->names[STATUS])
        add_row(rows, plan, 1, 0, 0, plan->repeats);
    shuffle(plan->random, rows->pdata, rows->len);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t column = 0; column < MOST_COLUMNS; column++)
        if (plan->names[column])
            g_ptr_array_add(order, GSIZE_TO_POINTER(column));
    shuffle(plan->random, order->pdata, order->len);
    GString *text = g_string_new(NULL);
    for (size_t row = 0; row <= rows->len; row++) {
        const char *const *cells = row ? rows->pdata[row - 1] : plan->names;
        for (size_t i = 0; i < order->len; i++)
            g_string_append_printf(text, "%s%c", cells[GPOINTER_TO_SIZE(order->pdata[i])],
                                   i + 1 < order->len ? ',' : '\n');
    }
    return g_string_free(text, false);
}

static bool is_as_planted(const Run *result, const Plan *plan)
{
    bool right = result->status == 0 && (int)row_count(result) == plan->counts * plan->variants * plan->sizes;
    for (size_t row = 0; right && row < row_count(result); row++)
        right = number(result, row, "runs") == plan->repeats &&
                fabs(number(result, row, "efficiency") / efficiency_at(plan, number(result, row, "cores")) -
                     1) < 2.2 * NOISE &&
                strcmp(cell(result, row, "scaling"), plan->weak ? "weak" : "strong") == 0;
    return right;
}

static void test_planted_roles(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < (g_test_thorough() ? 30 * STUDIES : STUDIES); i++) {
        Plan plan = make_plan(random);
        g_autofree char *table = make_table(&plan);
        write_file("t.csv", table);
        g_autoptr(Run) result = run("perfmine efficiency t.csv");
        if (!is_as_planted(result, &plan))
            g_error("study %d:\n%s\ngives:\n%s%s", i, table, result->out, result->err);
    }
}

TEST_SUITE(study_properties)
{
    g_test_add_func("/study/planted-roles", test_planted_roles);
    return g_test_run();
}
