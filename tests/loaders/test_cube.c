/* Synthetic .cubex files. The expected numbers are worked out by hand. */
#include <string.h>
#include <zlib.h>

#include "tests/support/expect.h"
#include "tests/support/tar_damage.h"

#define METRIC(id, type, name, value_type, unit) \
    "<metric id='" #id "' type='" type "'><uniq_name>" name "</uniq_name><dtype>" value_type \
    "</dtype><uom>" unit "</uom></metric>"
#define TIME METRIC(1, "INCLUSIVE", "time", "DOUBLE", "sec")
#define VISITS METRIC(0, "EXCLUSIVE", "visits", "UINT64", "occ")
#define REGION(id, name) "<region id='" #id "'><name>" name "</name><paradigm>user</paradigm></region>"
#define CALL(id, region, children) "<cnode id='" #id "' calleeId='" #region "'>" children "</cnode>"
#define LOCATION(id, rank, type) \
    "<location Id='" #id "'><rank>" #rank "</rank><type>" type "</type></location>"
#define PROCESS(rank, locations) \
    "<locationgroup Id='" #rank "'><name>P" #rank "</name><rank>" #rank "</rank>" locations "</" \
    "locationgroup>"
#define PART(id, name, inside) "<systemtreenode Id='" #id "'><name>" name "</name>" inside "</systemtreenode>"

#define ONE_THREAD PART(0, "n0", PROCESS(0, LOCATION(0, 0, "thread")))
/* Rank 0 has the second value of each row. */
#define TWO_RANKS \
    PART(0, "n0", PROCESS(0, LOCATION(1, 0, "thread"))) PART(1, "n1", PROCESS(1, LOCATION(0, 0, "thread")))

/* main(send(main)) */
#define RECURSION \
    REGION(0, "main") \
    "<region id='1'><name>send&lt;int&gt;</name><descr>mpi</descr></region>" CALL( \
        0, 0, CALL(1, 1, CALL(2, 0, "")))

typedef struct {
    const char *positions; /* a digit for each row; NULL for a dense index */
    size_t bytes;          /* of an integer; 0 for doubles */
    size_t packed_rows;    /* if not 0, the values are compressed in this many rows */
    bool big_endian;
} Layout;

static void put(GString *bytes, Layout layout, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_string_append_c(bytes, (char)(value >> 8 * (layout.big_endian ? size - 1 - i : i)));
}

static void write_member(int id, const char *ending, const GString *bytes)
{
    g_autofree char *path = g_strdup_printf("parts/%d.%s", id, ending);
    write_bytes(path, bytes->str, bytes->len);
}

/* A row of zeros is not written. */
static GString *compress_rows(Layout layout, const GString *values)
{
    GString *data = g_string_new("ZCUBEX.DATA");
    g_autoptr(GString) blocks = g_string_new(NULL);
    size_t row_bytes = values->len / layout.packed_rows;
    put(data, layout, layout.packed_rows, 8);
    for (size_t at = 0; at < values->len; at += row_bytes) {
        Bytef block[256] = {0};
        uLongf size = memcmp(values->str + at, block, row_bytes) == 0 ? 0 : sizeof block;
        g_assert_true(!size || compress(block, &size, (Bytef *)values->str + at, row_bytes) == Z_OK);
        put(data, layout, at, 8);
        put(data, layout, blocks->len, 8);
        put(data, layout, size, 8);
        g_string_append_len(blocks, (char *)block, (gssize)size);
    }
    return g_string_append_len(data, blocks->str, (gssize)blocks->len);
}

static void write_metric(int id, Layout layout, const char *numbers)
{
    g_autoptr(GString) index = g_string_new("CUBEX.INDEX");
    put(index, layout, 1, 4);
    put(index, layout, 0, 2);
    put(index, layout, layout.positions ? 1 : 3, 1);
    if (layout.positions)
        put(index, layout, strlen(layout.positions), 4);
    for (const char *digit = layout.positions; digit && *digit; digit++)
        put(index, layout, (uint64_t)(*digit - '0'), 4);
    write_member(id, "index", index);

    g_autoptr(GString) values = g_string_new(NULL);
    for (char *next = (char *)numbers; *next;) {
        double value = g_ascii_strtod(next, &next);
        uint64_t bits = layout.bytes ? (uint64_t)(int64_t)value : 0;
        if (!layout.bytes)
            memcpy(&bits, &value, sizeof bits);
        put(values, layout, bits, layout.bytes ? layout.bytes : sizeof bits);
    }
    g_autoptr(GString) packed = layout.packed_rows ? compress_rows(layout, values) : NULL;
    write_member(id, "data", packed ? packed : g_string_prepend(values, "CUBEX.DATA"));
}

static void repack(void)
{
    shell("cd parts && tar -b 1 --format=ustar -cf ../run.cubex *");
}

static void write_cube(const char *metrics, const char *program, const char *system)
{
    g_autofree char *anchor =
        g_strdup_printf("<cube version='4.4'><attr key='Creator' value='synthetic'/><metrics>"
                        "%s</metrics><program>%s</program><system>%s</system></cube>",
                        metrics, program, system);
    write_file("parts/anchor.xml", anchor);
    repack();
}

/* Exclusive times of the three calls: 4, 2, 4 on rank 0, and 1, 5, 0 on rank 1. */
static void write_recursion(Layout layout, const char *system)
{
    shell("rm -rf parts");
    write_metric(1, layout, "6 10  5 6  0 4");
    layout.bytes = 8;
    write_metric(0, layout, "1 1  3 2  0 5");
    write_cube(VISITS TIME, RECURSION, system);
}

static void expect_recursion(const char *line)
{
    g_autoptr(Run) profile = run_ok("%s", line);
    expect_numbers(profile, "exclusive", 4.5, 3.5);
    expect_numbers(profile, "inclusive", 8, 5.5);
    expect_numbers(profile, "calls", 3.5, 2.5);
    g_assert_cmpstr(cell(profile, 1, "event"), ==, "send<int>");
    g_assert_cmpstr(cell(profile, 1, "group"), ==, "MPI");
    g_assert_cmpstr(profile->err, ==, "");
}

static void test_layouts(void)
{
    for (int variant = 0; variant < 8; variant++) {
        write_recursion((Layout){variant & 1 ? "012" : NULL, 0, variant & 2 ? 3 : 0, variant & 4}, TWO_RANKS);
        expect_recursion("perfmine profile run.cubex");
    }
    expect_output("rank,thread,main,send<int>\n0,0,8,2\n1,0,1,5\n", "perfmine matrix run.cubex");
    expect_column("exclusive", "3.5", "perfmine profile run.cubex --level callpath --group MPI");
    expect_column("exclusive", "5|1", "perfmine profile run.cubex --ranks 1");
    shell("perfmine import -q runs.db run.cubex");
    expect_recursion("perfmine profile runs.db");
}

static void test_containers(void)
{
    write_recursion((Layout){0}, TWO_RANKS);
    expect_recursion("cat run.cubex | perfmine profile -");
    expect_recursion("gzip < run.cubex > zipped && perfmine profile zipped");
    expect_recursion("tar czf runs.tgz run.cubex && perfmine profile runs.tgz");
    expect_recursion("printf 7777 | dd of=run.cubex bs=1 seek=150 conv=notrunc status=none && "
                     "perfmine profile run.cubex");
    expect_recursion("tar -C parts --format=pax -cf pax . && perfmine profile pax");
    shell(
        "cd parts && gzip anchor.xml && mv anchor.xml.gz anchor.xml && printf 0123456789abcdef >> 1.data && "
        "tar cf ../first anchor.xml 1.* 0.*");
    expect_recursion("perfmine profile first");
}

/* A(B(D(G),E),C(F)), with ids in reverse, and a second root H. */
static void test_positions(void)
{
    shell("rm -rf parts");
    write_metric(1, (Layout){0}, "127 90 36 72 16 64 32 128"); /* A B C D E G F H */
    write_metric(2, (Layout){0}, "1 2 8 64 16 4 32 128");      /* A B D G E C F H */
    write_metric(3, (Layout){0}, "128 32 4 16 64 8 2 1");      /* by id */
    write_metric(4, (Layout){"53", 0, 2, false}, "0 7");       /* C and G */
    write_cube(TIME METRIC(2, "EXCLUSIVE", "own", "FLOAT", "") METRIC(3, "SIMPLE", "simple", "DOUBLE", "")
                   METRIC(4, "EXCLUSIVE", "sparse", "DOUBLE", ""),
               REGION(0, "A") REGION(1, "B") REGION(2, "C") REGION(3, "D") REGION(4, "E") REGION(5, "F")
                   REGION(6, "G") REGION(7, "H") REGION(8, "unused") CALL(
                       7, 0, CALL(6, 1, CALL(5, 3, CALL(4, 6, "")) CALL(3, 4, "")) CALL(2, 2, CALL(1, 5, "")))
                       CALL(0, 7, ""),
               ONE_THREAD);
    expect_output("rank,thread,H,G,F,E,D,C,B,A\n0,0,128,64,32,16,8,4,2,1\n", "perfmine matrix run.cubex");
    expect_same_output("perfmine profile run.cubex", "perfmine profile run.cubex -m own");
    expect_same_output("perfmine matrix run.cubex", "perfmine matrix run.cubex -m simple --value inclusive");
    expect_column("event", "G|A|B|D", "perfmine profile run.cubex -m sparse");
    expect_column("calls", "", "perfmine profile run.cubex --top 1");
}

static void test_value_types(void)
{
    shell("rm -rf parts");
    write_metric(0, (Layout){.bytes = 2, .big_endian = true}, "5 7 -2");
    write_metric(1, (Layout){.bytes = 8}, "5 7 -2");
    write_metric(2, (Layout){.bytes = 1}, "200 100 50");
    /* The sum is the double 2, whose upper half is 2^30. */
    write_metric(3, (Layout){.positions = "0", .bytes = 4}, "1  0 0  0 0  0 1073741824  0 0");
    write_metric(4, (Layout){0}, "1 1 1");
    write_cube(METRIC(0, "INCLUSIVE", "short", "INT16", "") METRIC(1, "INCLUSIVE", "counter", "UINT64", "")
                   METRIC(2, "INCLUSIVE", "char", "CHAR", "") METRIC(4, "EXCLUSIVE", "max", "MAXDOUBLE", "")
                       METRIC(5, "EXCLUSIVE", "empty", "DOUBLE",
                              "") "<metric id='6' type='POSTDERIVED'><uniq_name>rate</uniq_name><cubepl>1 < "
                                  "2</cubepl><cubeplinit/>"
                                  "<cubeplaggr cubeplaggrtype=plus>a</cubeplaggr>" METRIC(
                                      3, "EXCLUSIVE", "tuple", "TAU_ATOMIC", "") "</metric>",
               RECURSION, ONE_THREAD);
    expect_column("metrics", "short;counter;char;tuple", "perfmine info run.cubex");
    expect_remark("do not add up: rate", "perfmine info run.cubex");
    expect_column("exclusive", "9|-4", "perfmine profile run.cubex -m short");
    expect_column("exclusive", "7|0", "perfmine profile run.cubex -m counter");
    expect_column("exclusive", "150|50", "perfmine profile run.cubex -m char");
    expect_column("exclusive", "2", "perfmine profile run.cubex -m tuple");

    write_metric(1, (Layout){.positions = "01"}, "0.3 0.30000000000000004");
    write_cube(TIME, RECURSION, ONE_THREAD);
    expect_column("exclusive", "0.3|0", "perfmine profile run.cubex");
}

static void test_systems(void)
{
    write_recursion((Layout){0},
                    "<machine Id='0'><name>m</name><node Id='0'><name>n</name><process Id='0'><rank>0</rank>"
                    "<thread Id='0'><rank>0</rank></thread><thread Id='1'><rank>1</rank></thread>"
                    "</process></node></machine>");
    expect_column("thread", "0|1", "perfmine matrix run.cubex");

    write_recursion(
        (Layout){0},
        PART(0, "n",
             PROCESS(0,
                     LOCATION(0, 0, "thread")) "<locationgroup Id='1'><rank>1</rank><type>accelerator</type>"
                                               "<attr key='Creating location group' value='P0'/>" LOCATION(
                                                   1, 0, "accelerator stream") "</locationgroup>"));
    expect_column("thread", "0|1", "perfmine matrix run.cubex --all-threads --where cores=1 --where ranks=1");
    expect_column("thread", "0", "perfmine matrix run.cubex --side device");

    write_recursion((Layout){0},
                    PART(0, "rack 0", PART(1, "card", PROCESS(0, LOCATION(0, 0, "thread"))))
                        PART(2, "rack 1", PART(3, "card", PROCESS(1, LOCATION(1, 0, "thread")))));
    expect_column("cores", "2", "perfmine info run.cubex --where nodes=2");
}

static void test_topologies(void)
{
    write_recursion((Layout){0},
                    TWO_RANKS "<topologies><cart name='Torus' ndims='2'><dim size='4'/><dim size='3'/>"
                              "<coord locId='1'> 3  2 </coord><coord stnId='1'>0 1</coord></cart>"
                              "<cart ndims='1'><dim size='9'/><coord lgId='0'>8</coord></cart>"
                              "</topologies>");
    g_autoptr(PmTrial) trial = load_whole_trial("run.cubex", NULL);
    g_assert_cmpstr(pm_metadata_get(trial->metadata, "Torus Size"), ==, "(4,3)");
    g_assert_cmpstr(pm_metadata_get(trial->metadata, "Topology 2 Size"), ==, "(9)");
    const PmThread *threads = pm_trial_thread(trial, 0);
    g_assert_cmpstr(pm_metadata_get(threads[0].extras->metadata, "Torus Coords"), ==, "(3,2)");
    g_assert_cmpstr(pm_metadata_get(threads[0].extras->metadata, "Topology 2 Coords"), ==, "(8)");
    g_assert_cmpstr(pm_metadata_get(threads[1].extras->metadata, "Torus Coords"), ==, "(0,1)");
    g_assert_null(pm_metadata_get(threads[1].extras->metadata, "Topology 2 Coords"));
    g_assert_cmpstr(threads[1].host, ==, "n1");
}

static void test_folder_names(void)
{
    const char *folders[] = {"a.p1.size30.r1", "a.p1.size30.r2", "a.p2.size30.r1", "a.p2.size30.r2"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *system = g_strdup_printf("%s<cart name='Torus'><dim size='%zu'/></cart>",
                                                  i < 2 ? ONE_THREAD : TWO_RANKS, i + 2);
        write_recursion((Layout){0}, system);
        shell("mkdir -p study/%s && cp run.cubex study/%s/profile.cubex", folders[i], folders[i]);
    }
    expect_column("runs", "2|2", "perfmine speedup study --by p --where size=30");
    expect_column("scaling", "strong|strong", "perfmine speedup study");
    shell("for d in b.x0,5y2.5.ranks8 p7.r3 scorep-20240101_1200_77; do mkdir $d; cp run.cubex $d; done");
    expect_column("ranks", "2", "perfmine info b.x* --where x=0.5 --where y=2.5 --where ranks=2");
    expect_column("ranks", "2", "perfmine info p7.r3 --where p=7 --where repetition=3");
    expect_column("key", "Creator|Torus Size|cores|ranks|nodes|trial|folder",
                  "perfmine info scorep-* --show metadata");
}

/* Thread t of 700 spends t + 1 seconds, so the mean is 350.5. */
static void test_many_blocks(void)
{
    shell("rm -rf parts");
    g_autoptr(GString) system = g_string_new("<locationgroup Id='0'><rank>0</rank>");
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (int t = 0; t < 700; t++) {
        g_string_append_printf(system, "<location Id='%d'><rank>%d</rank></location>", 699 - t, t);
        g_string_append_printf(numbers, " %d", 700 - t);
    }
    write_metric(1, (Layout){.positions = "0"}, numbers->str);
    write_cube(TIME, RECURSION, g_string_append(system, "</locationgroup>")->str);
    expect_column("exclusive", "350.5", "perfmine profile run.cubex -j 3");
    expect_column("main", "1|444|700", "perfmine matrix run.cubex --threads 0,443,699");
}

static void expect_refusal_after(const char *edit, const char *cause)
{
    write_recursion((Layout){.positions = "012"}, TWO_RANKS);
    shell("cd parts && %s", edit);
    repack();
    assert_refused(1, cause, "perfmine profile run.cubex");
}

static void test_damage_is_named(void)
{
    expect_refusal_after("sed -i s/4.4/5.0/ anchor.xml", "version '5.0'");
    expect_refusal_after("sed -i \"s/calleeId='1'/calleeId='7'/\" anchor.xml", "region 7");
    expect_refusal_after("sed -i \"s/location Id='1'/location Id='0'/\" anchor.xml", "Id 0 is repeated");
    expect_refusal_after("sed -i '1i <!DOCTYPE cube>' anchor.xml", "DOCTYPE");
    expect_refusal_after("sed -i \"s/metric id='1'/metric id='0'/\" anchor.xml", "metric 0 is defined twice");
    expect_refusal_after("sed -i \"s/region id='1'/region id='0'/\" anchor.xml", "region 0 is defined twice");
    expect_refusal_after("{ echo \"<cube version='4.4'>\"; seq -f \"<metric id='%g'/>\" 4097; } >anchor.xml",
                         "more than 4096 metrics");
    expect_refusal_after("rm anchor.xml", "has no anchor.xml");
    expect_refusal_after("rm 1.index", "1.index, of the metric time, is missing");
    expect_refusal_after("truncate -s -1 1.index", "counts more rows");
    expect_refusal_after("truncate -s -1 0.data", "0.data, of the metric visits, is too short");
    assert_refused(1, "cube3to4", "echo '<cube version=\"3.0\">' | perfmine info -");

    write_recursion((Layout){0}, TWO_RANKS);
    write_metric(1, (Layout){0}, "6 10  5 nan  0 4");
    repack();
    assert_refused(1, "rank 0, thread 0: a value is not a finite", "perfmine profile run.cubex");
    expect_column("exclusive", "5|1", "perfmine profile run.cubex --skip-damaged");
    expect_column("exclusive", "3.5|2.5", "perfmine profile run.cubex -m visits");
}

static void test_compressed_rows_are_bounded(void)
{
    /* A row of 20 values, where there are two locations. */
    write_recursion((Layout){0}, TWO_RANKS);
    write_metric(1, (Layout){"0", 0, 1, false}, "1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1");
    repack();
    assert_refused(1, "has a compressed row that is damaged", "perfmine profile run.cubex");

    /* The second row's entry becomes a copy of the first's. */
    write_metric(1, (Layout){"01", 0, 2, false}, "6 10  0 0");
    shell("dd if=parts/1.data of=parts/1.data bs=1 skip=19 seek=43 count=24 conv=notrunc status=none");
    repack();
    assert_refused(1, "or on another", "perfmine profile run.cubex");
}

static void test_cuts_and_flips(void)
{
    for (size_t rows = 0; rows <= 3; rows += 3) {
        write_recursion((Layout){"012", 0, rows, false}, TWO_RANKS);
        expect_flips_survived("run.cubex");
        expect_cuts_noticed("run.cubex", 16);
    }
}

#define ROLE(id, name, role) "<region id='" #id "'><name>" name "</name><role>" role "</role></region>"

/* app(barrier(stub), TASKS(task(kernel))): of app's 10 s, 9 are in the barrier, where the task runs for 8. */
static void test_tasks(void)
{
    shell("rm -rf parts");
    write_metric(1, (Layout){0}, "10 9 8 8 8 6");
    write_cube(TIME,
               REGION(0, "app") REGION(1, "barrier") ROLE(2, "task", "task") ROLE(3, "TASKS", "artificial")
                   REGION(4, "kernel")
                       CALL(0, 0, CALL(1, 1, CALL(2, 2, "")) CALL(3, 3, CALL(4, 2, CALL(5, 4, "")))),
               ONE_THREAD);
    expect_column("event", "kernel|task|app|barrier|TASKS", "perfmine profile run.cubex");
    expect_column("exclusive", "6|2|1|1|0", "perfmine profile run.cubex");
    expect_column("inclusive", "6|8|10|9|8", "perfmine profile run.cubex");
    expect_column("time", "10", "perfmine info run.cubex");
}

static void test_commas_in_folder(void)
{
    write_recursion((Layout){0}, TWO_RANKS);
    shell("mkdir mm.x1.5,y2,5,z3.r1 && cp run.cubex mm.x1.5,y2,5,z3.r1");
    expect_column("ranks", "2", "perfmine info mm.x1.5,y2,5,z3.r1 --where x=1.5 --where y=2.5 --where z=3");
}

TEST_SUITE(cube)
{
    g_test_add_func("/cube/layouts", test_layouts);
    g_test_add_func("/cube/containers", test_containers);
    g_test_add_func("/cube/positions", test_positions);
    g_test_add_func("/cube/value-types", test_value_types);
    g_test_add_func("/cube/systems", test_systems);
    g_test_add_func("/cube/topologies", test_topologies);
    g_test_add_func("/cube/folder-names", test_folder_names);
    g_test_add_func("/cube/many-blocks", test_many_blocks);
    g_test_add_func("/cube/damage-is-named", test_damage_is_named);
    g_test_add_func("/cube/compressed-rows-are-bounded", test_compressed_rows_are_bounded);
    g_test_add_func("/cube/cuts-and-flips", test_cuts_and_flips);
    g_test_add_func("/cube/tasks", test_tasks);
    g_test_add_func("/cube/commas-in-folder", test_commas_in_folder);
    return g_test_run();
}
