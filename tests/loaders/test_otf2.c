/* OTF2 traces. All are synthetic, written here with libotf2, and all numbers are worked out by hand. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/expect.h"

static void test_anchor_must_be_a_file(void)
{
    static const char start[] = "\003BOTF2\0\3";
    write_bytes("stub/traces.otf2", start, sizeof start);
    assert_refused(1, "from a pipe", "perfmine info - <stub/traces.otf2");
    assert_refused(1, "gzipped", "gzip -c stub/traces.otf2 >zipped.otf2 && perfmine info zipped.otf2");
    assert_refused(1, "must be named NAME.otf2", "cp stub/traces.otf2 anchor && perfmine info anchor");
    assert_refused(1, "is not the anchor file", "echo text >text.otf2 && perfmine info text.otf2");
#ifndef PM_HAVE_OTF2
    assert_refused(1, "libotf2-trace-dev", "perfmine info stub/traces.otf2");
#endif
}

#ifdef PM_HAVE_OTF2
#include <otf2/otf2.h>

#include "core/base/text.h"
#include "tests/fuzz/targets.h"

/* A tick is a second. Times start where a double can no longer tell ticks apart. */
#define START (UINT64_C(1) << 60)
#define REGIONS "main|solve|kernel|MPI_Send|MPI_Recv|MPI_Waitall|MPI_Barrier|MPI_Allreduce|poll"

enum {
    STRING_NODE = 9,
    STRING_CYCLES,
    STRING_POWER,
    FIRST_HOST,
    DEVICE_GROUP = 3,
};

/* A script has steps such as "5 enter main", joined by commas. The steps of messages name the peer, the
 * communicator, the tag and the request; a collective one the operation and the communicator. */
typedef struct {
    uint32_t group;
    const char *script;
    OTF2_LocationType type; /* a CPU thread if left out */
} Location;

typedef struct {
    Location locations[6];
    uint32_t ranks; /* the first locations are the MPI ranks */
    bool sampled;
    uint32_t spare_strings; /* defined last */
} Trace;

static uint64_t location_id(size_t index)
{
    return (uint64_t)index << 32;
}

/* The ids in event files are one higher than the global ones, and the local definitions map them. */
static void write_step(OTF2_EvtWriter *writer, const char *step)
{
    g_auto(GStrv) words = g_strsplit(step + strspn(step, " "), " ", -1);
    uint64_t time = START + g_ascii_strtoull(words[0], NULL, 10);
    uint32_t n[4] = {0};
    for (size_t i = 2; words[i - 1] && words[i]; i++)
        n[i - 2] = (uint32_t)g_ascii_strtoull(words[i], NULL, 10);
    uint32_t region = (uint32_t)(pm_word_index(words[2], REGIONS) + 1);
    switch (pm_word_index(words[1], "enter|leave|send|recv|isend|post|irecv|cancel|collective|cycles|sample|"
                                    "into|out|task")) {
#define STEP(number, record, ...) \
    case number: \
        g_assert_cmpint(OTF2_EvtWriter_##record(writer, NULL, time, __VA_ARGS__), ==, OTF2_SUCCESS); \
        break
        STEP(0, Enter, region);
        STEP(1, Leave, region);
        STEP(2, MpiSend, n[0], n[1], n[2], 8);
        STEP(3, MpiRecv, n[0], n[1], n[2], 8);
        STEP(4, MpiIsend, n[0], n[1], n[2], 8, n[3]);
        STEP(5, MpiIrecvRequest, n[0]);
        STEP(6, MpiIrecv, n[0], n[1], n[2], 8, n[3]);
        STEP(7, MpiRequestCancelled, n[0]);
        STEP(8, MpiCollectiveEnd, (OTF2_CollectiveOp)n[0], n[1], 0, 0, 0);
        STEP(9, Metric, 0, 2, (OTF2_Type[]){OTF2_TYPE_UINT64, OTF2_TYPE_UINT64},
             (OTF2_MetricValue[]){{.unsigned_int = 7}, {.unsigned_int = START + n[0]}});
        STEP(10, CallingContextSample, n[0], 1, 0);
        STEP(11, CallingContextEnter, n[0], 1);
        STEP(12, CallingContextLeave, n[0]);
        STEP(13, ThreadTaskSwitch, 0, 0, n[0]);
    default:
        g_assert_not_reached();
    }
}

static uint64_t write_location(OTF2_Archive *archive, uint64_t id, const char *script)
{
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, id);
    g_auto(GStrv) steps = g_strsplit(script, ",", -1);
    for (char **step = steps; *step; step++)
        write_step(events, *step);
    OTF2_Archive_CloseEvtWriter(archive, events);
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(archive, id);
    OTF2_IdMap *map =
        OTF2_IdMap_CreateFromUint32Array(10, (uint32_t[]){99, 0, 1, 2, 3, 4, 5, 6, 7, 8}, false);
    OTF2_DefWriter_WriteMappingTable(local, OTF2_MAPPING_REGION, map);
    OTF2_IdMap_Free(map);
    OTF2_Archive_CloseDefWriter(archive, local);
    return g_strv_length(steps);
}

/* The communicators are 0: the world, 1: its ranks 2 and 0, 2: self, 3: between 1 and world rank 1, and
 * 4: like 1, but named by world ranks. */
static void write_communicators(OTF2_GlobalDefWriter *writer, uint32_t ranks)
{
#define GROUP(id, type, flags, count, ...) \
    OTF2_GlobalDefWriter_WriteGroup(writer, id, 0, OTF2_GROUP_TYPE_COMM_##type, OTF2_PARADIGM_MPI, flags, \
                                    count, (uint64_t[]){__VA_ARGS__})
    GROUP(5, LOCATIONS, 0, ranks, location_id(0), location_id(1), location_id(2));
    GROUP(0, GROUP, 0, ranks, 0, 1, 2);
    GROUP(1, GROUP, 0, 2, 2, 0);
    GROUP(2, SELF, 0, 0, 0);
    GROUP(3, GROUP, 0, 1, 1);
    GROUP(4, GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, 2, 2, 0);
    for (uint32_t id = 0; id < 5; id++) {
        if (id == 3)
            OTF2_GlobalDefWriter_WriteInterComm(writer, id, 0, 1, 3, 0, 0);
        else
            OTF2_GlobalDefWriter_WriteComm(writer, id, 0, id, OTF2_UNDEFINED_COMM, 0);
    }
}

static OTF2_Paradigm paradigm_of(const char *region)
{
    if (g_str_has_prefix(region, "MPI_"))
        return OTF2_PARADIGM_MPI;
    return g_strcmp0(region, "kernel") == 0 ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_USER;
}

static void write_definitions(OTF2_GlobalDefWriter *writer, const Trace *trace)
{
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1, START, 1000, OTF2_UNDEFINED_TIMESTAMP);
    g_auto(GStrv) strings = g_strsplit(REGIONS "|node|cycles|power|left|right", "|", -1);
    for (uint32_t id = 0; strings[id]; id++)
        OTF2_GlobalDefWriter_WriteString(writer, id, strings[id]);
    for (uint32_t id = 0; id < STRING_NODE; id++)
        OTF2_GlobalDefWriter_WriteRegion(writer, id, id, id, id, OTF2_REGION_ROLE_FUNCTION,
                                         paradigm_of(strings[id]), 0, 0, 0, 0);
    for (uint32_t id = 0; id < 2; id++)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, id, FIRST_HOST + id, STRING_NODE,
                                                 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t id = 0; id < DEVICE_GROUP; id++)
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, id, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, id % 2,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, DEVICE_GROUP, 0, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 0,
                                            0);
    /* Cycles are recorded in units of ten. */
    for (uint32_t id = 0; id < 2; id++)
        OTF2_GlobalDefWriter_WriteMetricMember(writer, id, STRING_CYCLES + id, 0, OTF2_METRIC_TYPE_OTHER,
                                               id ? OTF2_METRIC_ABSOLUTE_POINT
                                                  : OTF2_METRIC_ACCUMULATED_START,
                                               OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 1, 0);
    OTF2_GlobalDefWriter_WriteMetricClass(writer, 0, 2, (uint32_t[]){1, 0}, OTF2_METRIC_SYNCHRONOUS_STRICT,
                                          OTF2_RECORDER_KIND_CPU);
    /* 0: main, 1: main => solve, 2: main => solve => MPI_Recv, 3: poll below that, 4: its own caller. */
    static const uint32_t contexts[][2] = {
        {0, OTF2_UNDEFINED_CALLING_CONTEXT}, {1, 0}, {4, 1}, {8, 2}, {1, 4}};
    for (uint32_t id = 0; trace->sampled && id < G_N_ELEMENTS(contexts); id++)
        OTF2_GlobalDefWriter_WriteCallingContext(writer, id, contexts[id][0],
                                                 OTF2_UNDEFINED_SOURCE_CODE_LOCATION, contexts[id][1]);
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED void *caller,
                                   G_GNUC_UNUSED bool final)
{
    return OTF2_FLUSH;
}

static void write_trace(const char *folder, const Trace *trace)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MIN,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "synthetic");
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    write_definitions(writer, trace);
    for (const Location *at = trace->locations; at->script; at++) {
        uint64_t id = location_id((size_t)(at - trace->locations));
        OTF2_GlobalDefWriter_WriteLocation(writer, id, 0, at->type ? at->type : OTF2_LOCATION_TYPE_CPU_THREAD,
                                           write_location(archive, id, at->script), at->group);
    }
    if (trace->ranks)
        write_communicators(writer, trace->ranks);
    for (uint32_t i = 0; i < trace->spare_strings; i++)
        OTF2_GlobalDefWriter_WriteString(writer, 1000 + i, "0123456789");
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    g_assert_cmpint(OTF2_Archive_Close(archive), ==, OTF2_SUCCESS);
}

static void expect_cell(double expected, const char *event, const char *column, const char *arguments)
{
    g_autoptr(Run) result = run_ok("perfmine profile %s", arguments);
    assert_near(number(result, row_where(result, "event", event), column), expected, 1e-9);
}

/* solve runs from 2 to 12 and calls itself from 4 to 7. The cycles are ten times the readings' steps. */
static void test_regions_and_counters(void)
{
    write_trace(
        "plain",
        &(Trace){.locations = {{0, .script = "0 cycles 5,0 enter main,2 cycles 6,2 enter solve,"
                                             "4 cycles 10,4 enter solve,7 cycles 30,7 leave solve,"
                                             "12 cycles 31,12 leave solve,13 cycles 33,13 leave main"}}});
    g_autoptr(Run) flat = run_ok("perfmine profile plain/traces.otf2");
    g_assert_cmpstr(flat->err, ==, "");
    expect_numbers(flat, "exclusive", 10, 3);
    expect_numbers(flat, "inclusive", 10, 13);
    expect_numbers(flat, "calls", 2, 1);
    expect_cell(3, "main => solve => solve", "inclusive", "plain/traces.otf2 --level callpath");
    expect_cell(250, "solve", "exclusive", "plain -m cycles");
    expect_cell(280, "main", "inclusive", "plain -m cycles");
    assert_refused(1, "no metric", "perfmine profile plain -m power");
    assert_refused(1, "no metric", "perfmine profile plain -m late_sender");
}

/* MPI's order of the processes is not that of their groups. The sensor is no thread, the stream no core. */
static void test_threads(void)
{
    write_trace("hybrid", &(Trace){.ranks = 2,
                                   .locations = {{1, .script = "0 enter main,1 leave main"},
                                                 {0, .script = "0 enter main,2 leave main"},
                                                 {DEVICE_GROUP, .script = "0 enter kernel,4 leave kernel",
                                                  OTF2_LOCATION_TYPE_ACCELERATOR_STREAM},
                                                 {0, .script = "0 cycles 1", OTF2_LOCATION_TYPE_METRIC},
                                                 {0, .script = "0 enter main,3 leave main"}}});
    expect_output("rank,thread,main,kernel\n0,0,1,0\n1,0,2,0\n1,1,3,0\n1,2,0,4\n",
                  "perfmine matrix hybrid --all-threads");
    expect_output("rank,thread,kernel\n1,0,4\n", "perfmine matrix hybrid --side device");
    expect_output("traces.otf2,1,4,0,4,0,0,,0\n", "perfmine gpu hybrid | tail -1");
    expect_column("threads", "4",
                  "perfmine info hybrid --where cores=3 --where nodes=2 --where Creator=synthetic");
    expect_column("event", "USER|CUDA", "perfmine profile hybrid --level group --all-threads");
    expect_cell(3, "main", "exclusive", "hybrid --ranks 1 --threads 1");
}

/* kernel ends with solve at 5, the exit from poll is ignored, and main ends with the last event. */
static void test_unbalanced_regions(void)
{
    write_trace("open", &(Trace){.locations = {
                                     {0, .script = "0 enter main,1 enter solve,2 enter kernel,5 leave solve,"
                                                   "6 leave poll,11 task 1"}}});
    g_autoptr(Run) result = run_ok("perfmine profile open");
    expect_numbers(result, "exclusive", 7, 3, 1);
    assert_contains(result->err, "do not pair up (3 in all)");
}

/* Task 1 runs solve for 2 + 4 s and task 2 kernel for 3 + 5 s, though 1 ends before 2. */
static void test_tasks_take_turns(void)
{
    write_trace(
        "turns",
        &(Trace){.locations = {{0, .script = "0 enter main,1 task 1,1 enter solve,3 task 2,3 enter kernel,"
                                             "6 task 1,10 leave solve,10 task 2,15 leave kernel,15 task 0,15 "
                                             "enter poll,21 leave poll,21 leave main"}}});
    expect_output("rank,thread,kernel,poll,solve,main\n0,0,8,6,6,1\n", "perfmine matrix turns");
    expect_remark("", "perfmine matrix turns");
}

/* solve runs for 2 s on thread 0, and for 1 + 2 s around a call of kernel on thread 1. */
static void test_task_changes_threads(void)
{
    write_trace(
        "moved",
        &(Trace){.locations = {{0, .script = "0 enter main,1 task 1,1 enter solve,3 task 0,9 leave main"},
                               {0, .script = "0 enter main,4 task 1,5 enter kernel,6 leave kernel,8 leave "
                                             "solve,8 task 0,9 leave main"}}});
    expect_output("rank,thread,main,solve,kernel\n0,0,7,2,0\n0,1,5,3,1\n", "perfmine matrix moved");
    expect_remark("", "perfmine matrix moved");
}

/* Rank 0 waits from 0 to 4 for rank 1; not for rank 2, which was early; from 20 to 27 for the later of two
 * sends; and from 40 to its own end at 42 for a send at 50. */
static const Trace messages = {
    .ranks = 3,
    .locations = {
        {0, .script = "0 enter main,0 enter MPI_Recv,6 recv 1 0 0,6 leave MPI_Recv,"
                      "10 enter MPI_Recv,11 recv 0 1 0,11 leave MPI_Recv,12 post 1,13 post 2,"
                      "20 enter MPI_Waitall,29 irecv 1 0 5 1,29 irecv 2 4 5 2,30 leave MPI_Waitall,"
                      "40 enter MPI_Recv,42 recv 0 3 0,42 leave MPI_Recv,60 leave main"},
        {1, .script = "4 enter MPI_Send,5 send 0 0 0,5 leave MPI_Send,23 enter MPI_Send,23 isend 0 0 5 1,"
                      "24 leave MPI_Send,50 enter MPI_Send,50 send 1 3 0,51 leave MPI_Send"},
        {2, .script = "1 enter MPI_Send,1 send 1 1 0,2 leave MPI_Send,3 isend 0 4 5 9,4 cancel 9,"
                      "27 enter MPI_Send,28 send 0 4 5,28 leave MPI_Send,30 send 0 2 0,31 recv 0 2 0"}}};

static void test_late_sender(void)
{
    write_trace("messages", &messages);
    expect_remark("", "perfmine profile messages/traces.otf2 -m late_sender");
    expect_cell(6, "MPI_Recv", "max", "messages -m late_sender");
    expect_cell(7, "MPI_Waitall", "max", "messages -m late_sender");
    expect_cell(13, "main", "inclusive", "messages -m late_sender --ranks 0");
    expect_cell(60, "main", "inclusive", "messages --ranks 0");
    shell("perfmine import messages.db messages");
    expect_same_output("perfmine profile messages -m late_sender --level callpath",
                       "perfmine profile messages.db -m late_sender --level callpath");
}

/* The receive that was posted second ends first, and waits from 2 for the second send at 8. */
static void test_receives_match_as_posted(void)
{
    write_trace(
        "order",
        &(Trace){.ranks = 2,
                 .locations = {{0, .script = "0 post 1,2 enter MPI_Recv,9 recv 1 0 0,9 leave MPI_Recv,"
                                             "10 enter MPI_Waitall,11 irecv 1 0 0 1,11 leave MPI_Waitall"},
                               {1, .script = "3 send 0 0 0,8 send 0 0 0,9 send 0 0 1"}}});
    expect_cell(6, "MPI_Recv", "max", "order -m late_sender");
    expect_remark("1 of 3 sends and 0 of 2 receives have no partner",
                  "perfmine profile order -m late_sender");
    expect_remark("", "perfmine profile order/traces.otf2");
    expect_cell(3, "MPI_Recv", "max", "order -m late_sender --between 5,20");
    expect_cell(4, "MPI_Recv", "max", "order --between 5,20");
}

#define BARRIER(enter, leave, communicator) \
#enter " enter MPI_Barrier," #leave " collective 0 " #communicator "," #leave " leave MPI_Barrier,"
#define ALLREDUCE(enter, leave) \
#enter " enter MPI_Allreduce," #leave " collective 11 0," #leave " leave MPI_Allreduce"

/* The last to come are at 5 in the world's barrier, at 14 in that of ranks 2 and 0, and at 29 in the sum. */
static void test_collectives(void)
{
    write_trace(
        "collect",
        &(Trace){.ranks = 3,
                 .locations = {{0, .script = BARRIER(1, 6, 0) BARRIER(10, 15, 1) ALLREDUCE(29, 30)},
                               {1, .script = BARRIER(5, 6, 0) BARRIER(7, 9, 2) ALLREDUCE(20, 30)},
                               {2, .script = BARRIER(3, 6, 0) BARRIER(14, 15, 1) ALLREDUCE(26, 30)}}});
    expect_column("MPI_Barrier", "8|0|2", "perfmine matrix collect -m wait_barrier");
    expect_column("MPI_Allreduce", "0|9|3", "perfmine matrix collect -m wait_nxn");
    expect_column("MPI_Allreduce", "0|0|0", "perfmine matrix collect -m wait_barrier");
    expect_remark("", "perfmine matrix collect/traces.otf2 -m wait_nxn");
    expect_remark("ranks are missing from 2 collective operations",
                  "rm collect/traces/4294967296.evt && perfmine matrix collect -m wait_nxn --skip-damaged");
}

/* main has 0-2 and 20-21, solve 2-5 and 16-20, MPI_Recv 5-6, and poll 6-16. */
static void test_samples(void)
{
    write_trace("sampled",
                &(Trace){.sampled = true,
                         .locations = {{0, .script = "0 sample 0,2 sample 1,5 into 2,6 sample 3,9 sample 3,"
                                                     "16 out 2,20 sample 0,21 sample 0"}}});
    g_autoptr(Run) result = run_ok("perfmine profile sampled");
    expect_numbers(result, "exclusive", 10, 7, 3, 1);
    expect_numbers(result, "inclusive", 10, 18, 21, 11);
    expect_numbers(result, "calls", NAN, NAN, NAN, NAN);
    assert_contains(result->err, "is sampled");
    expect_cell(11, "MPI", "exclusive", "sampled --level group");
    write_trace("circle", &(Trace){.sampled = true, .locations = {{0, .script = "0 sample 4"}}});
    assert_refused(1, "its own caller", "perfmine profile circle");
}

static void test_study(void)
{
    for (int i = 0; i < 6; i++) {
        g_autofree char *folder = g_strdup_printf("study/run%d", i);
        write_trace(folder, &messages);
    }
    expect_column("trial", "run0|run1|run2|run3|run4|run5", "perfmine info study");
    expect_same_output("perfmine info study -j 1 -m late_sender", "perfmine info study -j 4 -m late_sender");
    expect_remark("", "perfmine info study");
    expect_remark("", "perfmine profile study/run0");

    /* Content decides the format, so a table can stand in for Score-P's profile. */
    shell("cp data/packed/p08.ppk study/run0/profile.cubex && cp data/packed/p08.ppk study/run0/scout.cubex");
    expect_column("format", "tau-ppk", "perfmine info study/run0");
    expect_remark("traces.otf2 is passed over", "perfmine info study/run0");
    expect_column("format", "otf2", "perfmine info study/run0 --from otf2");
}

static void test_damage(void)
{
    write_trace("unknown", &(Trace){.locations = {{0, .script = "0 enter main,1 enter nothing"}}});
    assert_refused(1, "0.evt: at event 2, a region is not defined", "perfmine profile unknown");
    write_trace("whole", &messages);
    assert_refused(2, "is an input", "perfmine profile whole -o whole/traces.def");
    assert_refused(2, "is an input", "perfmine profile whole -o whole/traces/0.evt");
    assert_refused(1, "traces.def",
                   "cp -r whole piped && rm piped/*.def && mkfifo piped/traces.def && perfmine info piped");
    static const char *const files[] = {"traces.def", "traces/0.def", "traces/0.evt", "traces.otf2"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        shell("rm -rf cut && cp -r whole cut");
        g_autofree char *path = g_build_filename("cut", files[i], NULL), *bytes = NULL;
        size_t size;
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        for (size_t length = 0; length < size; length += 1 + size / 12) {
            write_bytes(path, bytes, length);
            assert_refused(1, path, "perfmine profile cut/traces.otf2");
        }
        assert_refused(1, path, "rm %s && perfmine profile cut/traces.otf2", path);
    }
    shell("cp whole/traces/4294967296.evt whole/traces/0.evt");
    assert_refused(1, "ends after 9 of 17 events", "perfmine profile whole");
    expect_column("rank", "1|2", "perfmine matrix whole --skip-damaged");
}

static void test_damaged_count_in_anchor(void)
{
    write_trace("count", &messages);
    /* The highest byte of the number of properties, after the creator "synthetic" and two empty texts. */
    shell("printf '\\177' | dd of=count/traces.otf2 bs=1 seek=61 conv=notrunc status=none");
    assert_refused(1, "cannot read it (Invalid or inconsistent record data)", "perfmine info count");
}

/* The last record, of 16 bytes, becomes the end of a chunk. The library then reads two chunks in turn
 * forever. */
static void test_endless_definitions(void)
{
    write_trace("endless", &(Trace){.spare_strings = 40000, .locations = {{0, .script = "0 enter main"}}});
    shell("f=endless/traces.def; printf '\\0' | dd of=$f bs=1 seek=$(($(wc -c <$f) - 18)) conv=notrunc "
          "status=none");
    assert_refused(1, "endless/traces.def: libotf2", "perfmine info endless");
}

static void test_deep_regions(void)
{
    g_autoptr(GString) script = g_string_new("0 enter main");
    for (int i = 0; i < 10000; i++)
        g_string_append(script, ",1 enter solve");
    write_trace("deep", &(Trace){.locations = {{0, .script = script->str}}});
    assert_refused(1, "nested more than 10000 deep", "perfmine info deep --skip-damaged");
}

static void test_fuzz_samples_load(void)
{
    static const char *const paths[] = {SOURCE_DIR "/tests/inputs/otf2/sample-messages",
                                        SOURCE_DIR "/tests/inputs/otf2/sample-contexts"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *bytes = NULL;
        size_t length;
        g_assert_true(g_file_get_contents(paths[i], &bytes, &length, NULL));
        g_assert_true(fuzz_run("otf2", bytes, length));
    }
}
#else
static void test_reading(void)
{
    g_test_skip("built without libotf2");
}
#endif

TEST_SUITE(otf2)
{
    g_test_add_func("/otf2/anchor-must-be-a-file", test_anchor_must_be_a_file);
#ifdef PM_HAVE_OTF2
    g_test_add_func("/otf2/regions-and-counters", test_regions_and_counters);
    g_test_add_func("/otf2/threads", test_threads);
    g_test_add_func("/otf2/tasks-take-turns", test_tasks_take_turns);
    g_test_add_func("/otf2/task-changes-threads", test_task_changes_threads);
    g_test_add_func("/otf2/unbalanced-regions", test_unbalanced_regions);
    g_test_add_func("/otf2/late-sender", test_late_sender);
    g_test_add_func("/otf2/receives-match-as-posted", test_receives_match_as_posted);
    g_test_add_func("/otf2/collectives", test_collectives);
    g_test_add_func("/otf2/samples", test_samples);
    g_test_add_func("/otf2/study", test_study);
    g_test_add_func("/otf2/damage", test_damage);
    g_test_add_func("/otf2/damaged-count-in-anchor", test_damaged_count_in_anchor);
    g_test_add_func("/otf2/endless-definitions", test_endless_definitions);
    g_test_add_func("/otf2/deep-regions", test_deep_regions);
    g_test_add_func("/otf2/fuzz-samples-load", test_fuzz_samples_load);
#else
    g_test_add_func("/otf2/reading", test_reading);
#endif
    return g_test_run();
}
