/* What must hold for any study, on seeded synthetic ones: parts add up, and no conclusion depends on the
 * order of threads, events or inputs, on the events' names, or on the unit. */
#include <math.h>
#include <string.h>

#include "tests/support/expect.h"

enum {
    SEEDS = 3,
    EVENTS = 8,
    MOST_RANKS = 64,
    COUNTS = 5,
    HISTORY = 12,
};

#define WAIT (EVENTS - 1)

/* The second names are in the other alphabetical order. */
static const char *const NAMES[][EVENTS] = {
    {"a_main", "b_solve", "c_halo", "d_refine", "e_write", "f_tiny", "MPI_Bcast", "MPI_Wait"},
    {"Z_main", "Y_solve", "X_halo", "W_refine", "V_write", "U_tiny", "MPI_Send", "MPI_Recv"},
};

typedef struct {
    const char *folder;
    double unit;
    bool shuffled, renamed;
} Variant;

static const Variant PLAIN = {"plain", 1, false, false};

typedef struct {
    double exclusive[MOST_RANKS][EVENTS];
    size_t ranks;
} Profile;

typedef struct {
    GRand *random;
    int caller[EVENTS];
    double size[EVENTS];
} Program;

static void shuffle(size_t *order, size_t count, GRand *random)
{
    for (size_t i = 0; i < count; i++) {
        size_t place = random ? (size_t)g_rand_int_range(random, 0, (int)i + 1) : i;
        order[i] = i;
        order[i] = order[place];
        order[place] = i;
    }
}

/* Some ranks refine and write, and all wait for the slowest. */
static Profile run_program(const Program *program, size_t ranks, double slowdown)
{
    static const double powers[] = {0, -1, -0.5, -1, 0, 0, 0.5},
                        unevenness[] = {0.1, 0.1, 0.2, 2, 0.3, 1, 0.2};
    Profile profile = {.ranks = ranks};
    double work[MOST_RANKS] = {0}, longest = 0;
    for (size_t e = 0; e < WAIT; e++) {
        double level = program->size[e] * pow((double)ranks, powers[e]) * (e == 1 ? slowdown : 1) *
                       g_rand_double_range(program->random, 0.99, 1.01);
        for (size_t r = 0; r < ranks; r++) {
            double factor = 1 + unevenness[e] * g_rand_double(program->random);
            work[r] += profile.exclusive[r][e] = e == 4 && r % 4 ? 0 : level * factor;
            longest = fmax(longest, work[r]);
        }
    }
    for (size_t r = 0; r < ranks; r++)
        profile.exclusive[r][WAIT] = longest - work[r] + g_rand_double_range(program->random, 0.01, 0.02);
    return profile;
}

static void append_event(GString *text, const Program *program, const double *exclusive, size_t event,
                         size_t rank, Variant variant)
{
    double inclusive = 0;
    for (int e = 0; e < EVENTS; e++)
        for (int above = e; above >= 0; above = program->caller[above])
            inclusive += above == (int)event ? exclusive[e] : 0;
    const char *const *names = NAMES[variant.renamed];
    g_autoptr(GString) path = g_string_new(names[event]);
    for (int above = program->caller[event]; above >= 0; above = program->caller[above])
        g_string_prepend(g_string_prepend(path, " => "), names[above]);
    for (size_t i = 0; exclusive[event] > 0 && i < (event ? 2 : 1); i++)
        g_string_append_printf(text, "%zu,%s,%.17g,%.17g,1\n", rank, i ? path->str : names[event],
                               exclusive[event] * variant.unit, inclusive * variant.unit);
}

static void write_run(const char *name, const Program *program, Profile profile, Variant variant)
{
    g_autoptr(GRand) random = variant.shuffled ? g_rand_new_with_seed(g_str_hash(name)) : NULL;
    g_autoptr(GString) text = g_string_new("rank,event,exclusive,inclusive,calls\n");
    size_t ranks[MOST_RANKS], events[EVENTS];
    shuffle(ranks, profile.ranks, random);
    for (size_t r = 0; r < profile.ranks; r++) {
        shuffle(events, EVENTS, random);
        for (size_t e = 0; e < EVENTS; e++)
            append_event(text, program, profile.exclusive[r], events[e], ranks[r], variant);
    }
    g_autofree char *path = g_strdup_printf("%s/%s.csv", variant.folder, name);
    write_file(path, text->str);
}

/* Two repeats at each count in scaling/, and in history/ a slower version after a faster one. */
static void write_study(unsigned seed, Variant variant)
{
    static const double sizes[] = {0.5, 100, 4, 10, 0.5, 0.001, 0.05};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Program program = {.random = random, .caller = {-1}};
    for (int e = 0; e < EVENTS; e++) {
        program.caller[e] = e ? g_rand_int_range(random, 0, MIN(e, 4)) : -1;
        program.size[e] = e < WAIT ? sizes[e] * g_rand_double_range(random, 0.7, 1.4) : 0;
    }
    for (size_t i = 0; i < 2 * (size_t)COUNTS; i++) {
        size_t ranks = (size_t)4 << i / 2;
        g_autofree char *name = g_strdup_printf("scaling/p%zu%c", ranks, i % 2 ? 'b' : 'a');
        write_run(name, &program, run_program(&program, ranks, 1), variant);
    }
    for (size_t i = 0; i < HISTORY; i++) {
        bool slow = i >= HISTORY / 2;
        g_autofree char *name = g_strdup_printf("history/v%d/r%zu", slow, i);
        write_run(name, &program, run_program(&program, 8, slow ? 1.4 : 1), variant);
    }
}

typedef struct {
    const char *command, *inputs;
    const char *in_the_unit; /* columns, each between commas */
} Question;

#define ONE_RUN "scaling/p64a.csv"

static const Question QUESTIONS[] = {
    {"speedup", "scaling/*", ",time,stddev,value,core_hours,"},
    {"efficiency --weak --stat mean --show events", "scaling/*", ",value,time,core_hours,"},
    {"efficiency --show pop", "scaling/*", ""},
    {"efficiency --show floor --floor 0.6", "scaling/*", ",value,time,core_hours,"},
    {"breakdown --top 4", "scaling/*", ",time,"},
    {"model", "scaling/*", ""},
    {"model --show predictions", "scaling/*", ",value,time,low,high,core_hours,"},
    {"correlate --show total", "scaling/*", ",intercept,"},
    {"correlate --show metadata --key cores", "scaling/*", ",slope,intercept,"},
    {"diff history/v0 history/v1", "", ",before,after,change,low,high,"},
    {"regress --threshold 1000", "history/*/*", ",before,after,"},
    {"profile", ONE_RUN, ",exclusive,inclusive,min,max,stddev,total,mean_present,"},
    {"correlate", ONE_RUN, ",intercept,"},
    {"correlate --method spearman", ONE_RUN, ",intercept,"},
    {"imbalance", ONE_RUN, ",mean,max,lost,role_lost,"},
    {"imbalance --show causes", "scaling/p8a.csv", ",seconds,waiting,"},
    {"histogram", ONE_RUN, ",low,high,"},
    {"histogram --show boxes", ONE_RUN, ",min,low,q1,median,q3,high,max,"},
    {"tree", ONE_RUN, ",inclusive,exclusive,"},
};

static Run *ask(const Question *question, Variant variant)
{
    return run_ok("cd %s && perfmine %s $(test -z '%s' || ls -d%s %s)", variant.folder, question->command,
                  question->inputs, variant.shuffled ? "r" : "", question->inputs);
}

static bool is_among(const char *column, const char *list)
{
    g_autofree char *word = g_strconcat(",", column, ",", NULL);
    return strstr(list, word) != NULL;
}

static bool cells_agree(const char *plain, const char *other, double unit, Variant variant)
{
    char *end;
    double expected = g_ascii_strtod(plain, &end) * unit;
    if (*plain && !*end)
        return *other && fabs(g_ascii_strtod(other, NULL) - expected) <= 1e-5 * fabs(expected) + 1e-13 * unit;
    for (size_t e = 0; e < EVENTS; e++)
        if (strcmp(plain, NAMES[0][e]) == 0)
            return strcmp(other, NAMES[variant.renamed][e]) == 0;
    return strcmp(plain, other) == 0;
}

static void compare_answers(const Question *question, const Run *plain, Variant variant)
{
    g_autoptr(Run) other = ask(question, variant);
    g_assert_cmpuint(row_count(other), ==, row_count(plain));
    for (char **column = plain->rows->pdata[0]; *column; column++) {
        if ((variant.shuffled && is_among(*column, ",slowest,members,outlying,")) ||
            (variant.renamed && is_among(*column, ",path,")) ||
            (variant.unit != 1 && is_among(*column, ",formula,")))
            continue;
        double unit = is_among(*column, question->in_the_unit) ? variant.unit : 1;
        for (size_t row = 0; row < row_count(plain); row++)
            if (!cells_agree(cell(plain, row, *column), cell(other, row, *column), unit, variant))
                g_error("%s: %s in row %zu of\n%s\nis not as in\n%s", question->command, *column, row,
                        other->out, plain->out);
    }
}

static void test_conclusions_stay(void)
{
    static const Variant variants[] = {
        {"mixed", 1, true, true},
        {"small", 1e-6, false, false},
        {"large", 1e3, true, false},
        {"huge", 0x1p40, false, true},
    };
    for (unsigned seed = 1; seed <= (g_test_thorough() ? 30 : 1); seed++) {
        write_study(seed, PLAIN);
        for (size_t v = 0; v < G_N_ELEMENTS(variants); v++)
            write_study(seed, variants[v]);
        for (const Question *question = QUESTIONS; question < QUESTIONS + G_N_ELEMENTS(QUESTIONS);
             question++) {
            g_autoptr(Run) plain = ask(question, PLAIN);
            g_assert_cmpuint(row_count(plain), >, 0);
            for (size_t v = 0; v < G_N_ELEMENTS(variants); v++)
                compare_answers(question, plain, variants[v]);
        }
    }
}

/* Over the rows at a count, or over all for NULL. */
static double sum_of(const Run *table, const char *column, const char *cores)
{
    double sum = 0;
    for (size_t row = 0; row < row_count(table); row++)
        if (!cores || strcmp(cell(table, row, "cores"), cores) == 0)
            sum += number(table, row, column);
    return sum;
}

static void check_scaling_adds_up(const char *options)
{
    g_autoptr(Run) total = run_ok("perfmine efficiency plain/scaling --stat mean %s", options);
    g_autoptr(Run) events = run_ok("perfmine efficiency plain/scaling --stat mean --show events %s", options);
    g_autoptr(Run) shares = run_ok("perfmine breakdown plain/scaling %s", options);
    g_autoptr(Run) pop = run_ok("perfmine efficiency plain/scaling --show pop %s", options);
    g_assert_cmpuint(row_count(total), ==, COUNTS);
    for (size_t row = 0; row < COUNTS; row++) {
        const char *cores = cell(total, row, "cores");
        assert_near(sum_of(events, "loss", cores), 1 - number(total, row, "efficiency"), 1e-8);
        assert_near(sum_of(events, "time", cores), number(total, row, "time"), 1e-8);
        assert_near(sum_of(shares, "fraction", cores), 1, 1e-8);
        double parallel = number(pop, row, "parallel_efficiency");
        assert_near(number(pop, row, "load_balance") * number(pop, row, "communication_efficiency"), parallel,
                    1e-8);
        assert_near(parallel * number(pop, row, "computation_scaling"), number(pop, row, "global_efficiency"),
                    1e-8);
    }
}

static void test_parts_add_up(void)
{
    static const char *const options[SEEDS] = {"", "--weak --top 2", "--baseline 16 --exclude c_halo"};
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        write_study(100 + seed, PLAIN);
        check_scaling_adds_up(options[seed]);
        g_autoptr(Run) profile = run_ok("perfmine profile plain/" ONE_RUN);
        g_autoptr(Run) region = run_ok("perfmine profile plain/" ONE_RUN " --region b_solve");
        assert_near(sum_of(region, "percent", NULL), 100, 1e-8);
        g_autoptr(Run) tree = run_ok("perfmine tree plain/" ONE_RUN " --min-percent %u", 10 * seed);
        g_autoptr(Run) bins = run_ok("perfmine histogram plain/" ONE_RUN);
        assert_near(sum_of(profile, "percent", NULL), 100, 1e-8);
        assert_near(sum_of(tree, "exclusive", NULL), number(tree, 0, "inclusive"), 1e-8);
        assert_near(sum_of(tree, "exclusive", NULL), sum_of(profile, "exclusive", NULL), 1e-8);
        assert_near(sum_of(bins, "share", NULL), 1, 1e-8);
        assert_near(sum_of(bins, "threads", NULL), MOST_RANKS, 0);
    }
}

/* Each of a and b has its greatest value on two ranks. They share one, without which r falls from 0.4 to
 * -0.1 by hand; the other two make no such difference. */
static void test_tied_extremes(void)
{
    static const char *const orders[] = {"0,1,0\n1,0,1\n2,1,1\n", "0,1,1\n1,1,0\n2,0,1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_autoptr(GString) text = g_string_append(g_string_new("rank,a,b\n"), orders[i]);
        for (int rank = 3; rank < 12; rank++)
            g_string_append_printf(text, "%d,0,0\n", rank);
        write_file("tied.csv", text->str);
        expect_column("single_thread", "1", "perfmine correlate tied.csv");
    }
}

/* By hand: the values are 0 to 10 units, so each lies on an edge; and both events lose 5 and change by 1. */
static void test_ties_in_any_unit(void)
{
    static const double units[] = {1, 0.1, 1e-6, 7e-3, 1e3};
    for (size_t u = 0; u < G_N_ELEMENTS(units); u++) {
        for (int later = 0; later < 2; later++) {
            g_autoptr(GString) text = g_string_new("rank,a,b\n");
            for (int rank = 0; rank <= 10; rank++)
                g_string_append_printf(text, "%d,%.15g,%.15g\n", rank, (rank + later) * units[u],
                                       (13 - rank + later) * units[u]);
            write_file(later ? "after.csv" : "before.csv", text->str);
        }
        expect_column("threads", "1|1|1|1|1|1|1|1|1|2", "perfmine histogram before.csv --events a --bins 10");
        expect_column("event", "b|a", "perfmine imbalance before.csv");
        expect_column("event", "a|b", "perfmine diff before.csv after.csv");
    }
}

TEST_SUITE(stats_properties)
{
    g_test_add_func("/properties/conclusions-stay", test_conclusions_stay);
    g_test_add_func("/properties/parts-add-up", test_parts_add_up);
    g_test_add_func("/properties/tied-extremes", test_tied_extremes);
    g_test_add_func("/properties/ties-in-any-unit", test_ties_in_any_unit);
    return g_test_run();
}
