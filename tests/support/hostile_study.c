#include "tests/support/hostile_study.h"

#include <string.h>

#include "tests/support/support.h"

#define ONE_LINE "=`>ran`]]>" CONTROLS NO_UTF8 RUNS "&#x\033"
#define KEY "@`>ran`]]>\302\2332J%n\"'\\&#x"
#define MAIN "main [{a.c} {1,1}-{2,1}]"
#define STUDY "study" HOSTILE NO_UTF8

const char *const hostile_events[] = {RUNS, MARKS_UP, FORMATS, CONTROLS, NO_UTF8, "MPI_Barrier", NULL};

enum {
    EVENTS = G_N_ELEMENTS(hostile_events) - 1,
    LAST_RUN = 7,
};

static void append_attribute(GString *text, const char *key, const char *value, size_t number)
{
    const char *const parts[] = {"<attribute><name>", key, "</name><value>", value};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (const char *c = parts[i]; *c; c++)
            g_string_append_printf(text, i % 2 && strchr("<>&\n\r", *c) ? "&#%d;" : "%c", *c);
    g_string_append_printf(text, "%zu</value></attribute>", number);
}

/* The first event is uneven, and the barrier waits for it. Later runs are slower in the second. */
static double seconds_of(size_t event, size_t rank, size_t ranks, bool slower, GRand *random)
{
    double uneven = rank < ranks / 2 ? 4 : 1, noise = g_rand_double_range(random, 0, 0.01);
    if (event == 0 || event + 1 == EVENTS)
        return noise + (event ? 4.1 - uneven : uneven);
    return noise + (event == 1 && slower ? 24.0 : 8.0) / (double)ranks;
}

static void append_timers(GString *text, size_t rank, size_t ranks, bool slower, GRand *random)
{
    double total = 0;
    for (size_t e = 0; e < EVENTS; e++) {
        double time = 1e6 * seconds_of(e, rank, ranks, slower, random);
        const char *flag = e == 2 ? " [THROTTLED]" : "";
        for (int path = 0; path <= 1; path++)
            g_string_append_printf(text, "\"%s%s%s\" 1 0 %.0f %.0f 0 GROUP=\"%s\"\n", path ? MAIN " => " : "",
                                   hostile_events[e], flag, time, time,
                                   e + 1 == EVENTS ? "MPI" : "`>ran`]]>\033[2J");
        total += time;
    }
    g_string_append_printf(text, "\"" MAIN "\" 1 %d 100000 %.0f 0 GROUP=\"TAU_USER\"\n", EVENTS, total + 1e5);
}

static void write_run(const char *folder, size_t ranks, bool slower, GRand *random)
{
    for (size_t rank = 0; rank < ranks; rank++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(
            text, "%d templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata>",
            2 * EVENTS + 1);
        append_attribute(text, "Hostname", HOSTILE, rank < ranks / 2);
        append_attribute(text, "Executable", HOSTILE, 0);
        append_attribute(text, KEY, HOSTILE, slower);
        append_attribute(text, "Version", "", slower);
        g_string_append(text, "</metadata>\n");
        append_timers(text, rank, ranks, slower, random);
        g_string_append(text, "0 aggregates\n6 userevents\n# eventname numevents max min mean sumsqr\n");
        const char *const counters[] = {ONE_LINE,
                                        ONE_LINE " : main => " ONE_LINE,
                                        "Bytes Written <file=" ONE_LINE ">",
                                        "MEMORY LEAK! Heap Allocate : main => " ONE_LINE,
                                        "Heap Memory Used (KB)",
                                        "Message size sent to node 0"};
        for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
            g_string_append_printf(text, "\"%s\" 1 8 8 8 64\n", counters[i]);
        g_autofree char *path = g_strdup_printf("%s/profile.%zu.0.0", folder, rank);
        write_file(path, text->str);
    }
}

static void write_table(const char *path, GRand *random)
{
    g_auto(GStrv) parts = g_strsplit(HOSTILE, "\"", -1);
    g_autofree char *name = g_strjoinv("\"\"", parts);
    g_autoptr(GString) text = g_string_new("trial,rank,event,metric,exclusive,inclusive,calls,group\n");
    for (size_t ranks = 2; ranks <= 8; ranks *= 2) {
        for (size_t cell = 0; cell < ranks * EVENTS; cell++) {
            double value = seconds_of(cell % EVENTS, cell / EVENTS, ranks, false, random);
            g_string_append_printf(text, "\"%s%zu\",%zu,\"%s%zu\",\"%s\",%g,%g,1,\"%s\"\n", name, ranks,
                                   cell / EVENTS, name, cell % EVENTS, name, value, value, name);
        }
    }
    write_file(path, text->str);
}

/* Each name is a kernel, a copy, and a routine of the host that launches them late. */
static void write_trace(const char *path)
{
    static const char *const categories[] = {"cpu_op", "kernel", "gpu_memcpy"};
    g_autoptr(GString) text = g_string_new("{\"traceEvents\": [");
    for (size_t i = 0; i < 3 * (size_t)(EVENTS - 1); i++) {
        g_string_append_printf(text, "%s{\"ph\": \"X\", \"cat\": \"%s\", \"name\": \"", i ? "," : "",
                               categories[i % 3]);
        for (const char *c = hostile_events[i / 3]; *c; c++)
            g_string_append_printf(text, (unsigned char)*c < ' ' || strchr("\"\\", *c) ? "\\u%04x" : "%c",
                                   *c);
        g_string_append_printf(text,
                               "%zu\", \"pid\": 1, \"tid\": 1, \"ts\": %zu, \"dur\": 1000, "
                               "\"args\": {\"correlation\": %zu, \"bytes\": 8}}",
                               i % 3, 1000 * i, i / 3 + 1);
    }
    write_file(path, g_string_append(text, "]}")->str);
}

void write_hostile_study(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t run = 0; run <= LAST_RUN; run++) {
        g_autofree char *folder = g_strdup_printf("%s/%s%zu", STUDY, HOSTILE, run);
        write_run(folder, MIN(2U << run, 8), run > LAST_RUN - 3, random);
    }
    write_table(HOSTILE ".csv", random);
    write_trace(HOSTILE ".trace");
    write_file(HOSTILE "/a.c", ONE_LINE "\n\t" ONE_LINE "\n");
    g_setenv("NAME", HOSTILE, true);
    g_setenv("KEY", KEY, true);
    g_setenv("STUDY", STUDY, true);
    g_setenv("EARLIER", STUDY "/" HOSTILE "2", true);
    g_setenv("TRIAL", STUDY "/" HOSTILE "7", true);
    g_setenv("TABLE", HOSTILE ".csv", true);
}
