/* Ranks with several threads, on synthetic profiles. The seconds are worked out by hand in the comments. */
#include <gsl/gsl_rng.h>
#include <math.h>

#include "tests/support/findings.h"

/* Where profilers book the time in which a worker waits for its first thread. Score-P books it nowhere. */
static const char *const IDLING[] = {NULL, "OpenMP_Sync_Region_Barrier_Implicit",
                                     "OpenMP_Thread_Type_ompt_thread_worker", ".TAU application"};

typedef struct {
    size_t ranks, threads;
    const char *event, *idling;
    const double *alone; /* by rank: its first thread's seconds in the event */
    const double *loop;  /* by thread of a rank */
} Program;

/* All threads run `loop` and meet at a barrier. The first then runs the event, and waits for the other ranks.
 */
static void write_program(Program program)
{
    double longest = 0, slowest = 0;
    for (size_t rank = 0; rank < program.ranks; rank++)
        longest = fmax(longest, program.alone[rank]);
    for (size_t thread = 0; thread < program.threads; thread++)
        slowest = fmax(slowest, program.loop[thread]);
    g_autoptr(GString) csv = g_string_new("rank,thread,event,exclusive\n");
    for (size_t i = 0; i < program.ranks * program.threads; i++) {
        size_t rank = i / program.threads, thread = i % program.threads;
        const char *events[] = {"loop", "GOMP_barrier", program.event, "MPI_Barrier", program.idling};
        double seconds[] = {program.loop[thread], slowest - program.loop[thread],
                            thread ? 0 : program.alone[rank], thread ? 0 : longest - program.alone[rank],
                            thread && program.idling ? longest : 0};
        for (size_t e = 0; e < G_N_ELEMENTS(events); e++)
            if (seconds[e] > 0)
                g_string_append_printf(csv, "%zu,%zu,%s,%.17g\n", rank, thread, events[e], seconds[e]);
    }
    write_file("run.csv", csv->str);
}

/* Of two ranks with four threads, which loop for 6 s. */
static void expect_cause(const char *event, double first, double second, const char *rule, double seconds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(IDLING); i++) {
        write_program(
            (Program){2, 4, event, IDLING[i], (const double[]){first, second}, (const double[]){6, 6, 6, 6}});
        g_autoptr(Run) found = diagnose("run.csv");
        expect_finding(found, rule, "critical", event);
        expect_numbers(found, "seconds", seconds);
    }
}

/* Shared among four threads, 4 s become 1 s, and among all eight 0.5 s. */
static void test_serial_sections(void)
{
    expect_cause("pack", 4, 4, "serial", 3);
    expect_cause("setup", 4, 0, "serial", 3.5);
    g_autoptr(Run) found = diagnose("run.csv");
    assert_contains(cell(found, 0, "evidence"), "setup takes 4 s on rank 0, which does it alone");
}

/* Without the call, every thread would end 4 s earlier. */
static void test_workers_wait_for_a_call(void)
{
    expect_cause("MPI_Alltoall", 4, 4, "communication", 4);
    expect_cause("MPI_Init", 4, 4, "startup", 4);
    expect_cause("H5Dwrite", 4, 4, "io", 4);
}

static void test_workers_wait_for_a_device(void)
{
    write_program(
        (Program){2, 2, "cudaDeviceSynchronize", IDLING[1], (const double[]){4, 4}, (const double[]){6, 6}});
    expect_rules("", "run.csv");
}

/* The loop takes up to 9 s against a mean of 6 s. Three threads of four idle for the 1 s of pack. */
static void test_uneven_threads(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(IDLING); i++) {
        write_program(
            (Program){2, 4, "pack", IDLING[i], (const double[]){1, 1}, (const double[]){5, 5, 9, 5}});
        g_autoptr(Run) found = diagnose("run.csv");
        expect_numbers(found, "seconds", 3, 0.75);
        assert_contains(cell(found, expect_finding(found, "imbalance", "critical", "loop"), "advice"),
                        "among the threads of a rank");
    }
}

/* The worker computes while the first thread communicates, so the call costs only that thread's 4 s. */
static void test_busy_workers_do_not_wait(void)
{
    write_file("overlap.csv", "rank,thread,event,exclusive\n0,0,loop,6\n0,0,MPI_Alltoall,4\n0,1,loop,10\n"
                              "1,0,loop,6\n1,0,MPI_Alltoall,4\n1,1,loop,10\n");
    g_autoptr(Run) found = diagnose("overlap.csv");
    assert_near(seconds_won(found), 2, 1e-9);
}

/* Each of 100 routines takes 0.04 s of 10 s, and a second thread would halve them all. */
static void test_many_small_serial_routines(void)
{
    g_autoptr(GString) csv = g_string_new("rank,thread,event,exclusive\n0,0,loop,6\n0,1,loop,6\n");
    for (int routine = 0; routine < 100; routine++)
        g_string_append_printf(csv, "0,0,step%d,0.04\n", routine);
    write_file("many.csv", csv->str);
    g_autoptr(Run) found = diagnose("many.csv");
    expect_numbers(found, "seconds", 2);
    expect_numbers(found, "event_share", 0.01);
}

/* The findings do not depend on where the idling is booked, and win no more than the time without work. */
static void test_random_programs(void)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t round = 0; round < 12; round++) {
        double alone[5], loop[6], work = 0, longest = 0, slowest = 0;
        Program program = {1 + round % 5, 2 + gsl_rng_uniform_int(random, 5), "pack", NULL, alone, loop};
        for (size_t rank = 0; rank < program.ranks; rank++) {
            longest = fmax(longest, alone[rank] = 1 + 4 * gsl_rng_uniform(random));
            work += alone[rank] / (double)(program.ranks * program.threads);
        }
        for (size_t thread = 0; thread < program.threads; thread++) {
            slowest = fmax(slowest, loop[thread] = 5 + gsl_rng_uniform(random));
            work += loop[thread] / (double)program.threads;
        }
        double serial[G_N_ELEMENTS(IDLING)];
        for (size_t i = 0; i < G_N_ELEMENTS(IDLING); i++) {
            program.idling = IDLING[i];
            write_program(program);
            g_autoptr(Run) found = run_ok("perfmine diagnose run.csv");
            g_assert_cmpfloat(seconds_won(found), <=, longest + slowest - work + 1e-6);
            serial[i] = number(found, row_where(found, "event", "pack"), "seconds");
            assert_near(serial[i], serial[0], 1e-6);
        }
    }
    gsl_rng_free(random);
}

TEST_SUITE(diagnose_threads)
{
    g_test_add_func("/diagnose/serial-sections", test_serial_sections);
    g_test_add_func("/diagnose/workers-wait-for-a-call", test_workers_wait_for_a_call);
    g_test_add_func("/diagnose/workers-wait-for-a-device", test_workers_wait_for_a_device);
    g_test_add_func("/diagnose/uneven-threads", test_uneven_threads);
    g_test_add_func("/diagnose/busy-workers-do-not-wait", test_busy_workers_do_not_wait);
    g_test_add_func("/diagnose/many-small-serial-routines", test_many_small_serial_routines);
    g_test_add_func("/diagnose/random-programs", test_random_programs);
    return g_test_run();
}
