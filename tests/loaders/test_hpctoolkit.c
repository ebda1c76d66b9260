/* A synthetic database, with numbers worked out by hand. Its tree, with the context ids:
 *
 *     1 main thread => 2 solve => 3 (a loop) => 4 solve => 5 libx.so@0x2a
 */
#include <stdint.h>
#include <string.h>

#include "tests/support/expect.h"

enum {
    FILE_BYTES = 2048,
    INCLUSIVE_ID = 3,
    EXCLUSIVE_ID = 1,
    PROFILE_STRIDE = 56, /* longer than today's, as a later minor version may have it */
};

typedef struct {
    char bytes[FILE_BYTES];
    uint64_t used;
} Image;

static void put(Image *image, uint64_t at, size_t bytes, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(image->bytes + at, &value, bytes);
}

/* Takes room, and points at it from `pointer`. */
static uint64_t attach(Image *image, uint64_t pointer, size_t bytes)
{
    put(image, pointer, 8, image->used);
    image->used += bytes;
    return image->used - bytes;
}

static void attach_text(Image *image, uint64_t pointer, const char *text)
{
    memcpy(image->bytes + attach(image, pointer, strlen(text) + 1), text, strlen(text) + 1);
}

static Image new_image(const char *start, const char *end)
{
    Image image = {.used = 144};
    memcpy(image.bytes, start, 15);
    memcpy(image.bytes + FILE_BYTES - 8, end, 8);
    return image;
}

static uint64_t add_child(Image *meta, uint64_t parent, uint32_t id, const char *function)
{
    put(meta, parent, 8, 48);
    uint64_t context = attach(meta, parent + 8, 48);
    put(meta, context + 16, 4, id);
    put(meta, context + 23, 1, 2);
    if (function) {
        put(meta, context + 20, 2, 0x0101);
        attach_text(meta, attach(meta, context + 32, 40), function);
    }
    return context;
}

static Image make_meta(uint64_t *leaf)
{
    Image meta = new_image("HPCTOOLKITmeta\4", "_meta.db");
    attach_text(&meta, attach(&meta, 24, 16), "app");
    uint64_t section = attach(&meta, 40, 16), names = attach(&meta, section, 24);
    put(&meta, section + 8, 1, 3);
    attach_text(&meta, names, "THREAD");
    attach_text(&meta, names + 8, "GPUSTREAM");
    attach_text(&meta, names + 16, "RANK");

    section = attach(&meta, 56, 16);
    put(&meta, section + 8, 4, 1);
    put(&meta, section + 12, 2, 0x1020);
    uint64_t metric = attach(&meta, section, 32), instances = attach(&meta, metric + 8, 32);
    attach_text(&meta, metric, "perf::task-clock");
    put(&meta, metric + 24, 2, 2);
    attach_text(&meta, attach(&meta, instances, 16), "function");
    put(&meta, instances + 8, 2, EXCLUSIVE_ID);
    put(&meta, attach(&meta, instances + 16, 16) + 8, 1, 2);
    put(&meta, instances + 24, 2, INCLUSIVE_ID);

    section = attach(&meta, 72, 16);
    put(&meta, section + 8, 3, 0x200001);
    uint64_t entry = attach(&meta, section, 32);
    put(&meta, entry + 16, 4, 1);
    attach_text(&meta, entry + 24, "main thread");
    uint64_t loop = add_child(&meta, add_child(&meta, entry, 2, "solve"), 3, NULL);
    *leaf = add_child(&meta, add_child(&meta, loop, 4, "solve"), 5, NULL);
    put(&meta, *leaf + 20, 2, 0x0104);
    attach_text(&meta, attach(&meta, *leaf + 32, 16) + 8, "/lib/libx.so");
    put(&meta, *leaf + 40, 8, 0x2a);
    return meta;
}

static void put_value(Image *file, uint64_t at, uint64_t id, double seconds)
{
    double nanoseconds = 1e9 * seconds;
    uint64_t bits;
    memcpy(&bits, &nanoseconds, sizeof bits);
    put(file, at, 2, id);
    put(file, at + 2, 8, bits);
}

/* After the summary come a GPU stream of rank 0, rank 1's thread with all the values, and rank 0's. */
static Image make_profiles(void)
{
    Image file = new_image("HPCTOOLKITprof\4", "_prof.db");
    uint64_t section = attach(&file, 24, 16), first = attach(&file, section, 4 * (size_t)PROFILE_STRIDE);
    put(&file, section + 8, 4, 4);
    put(&file, section + 12, 1, PROFILE_STRIDE);
    for (uint64_t i = 1; i < 4; i++) {
        uint64_t tuple = attach(&file, first + i * PROFILE_STRIDE + 32, 40);
        put(&file, tuple, 2, 2);
        put(&file, tuple + 8, 1, 2);
        put(&file, tuple + 12, 4, i == 2);
        put(&file, tuple + 24, 1, i == 1);
    }
    const double seconds[6][2] = {{0, 7}, {1, 7}, {1, 7}, {2, 6}, {4, 4}, {9, 9}}; /* 6 is not in the tree */
    uint64_t profile = first + 2 * (uint64_t)PROFILE_STRIDE;
    uint64_t values = attach(&file, profile + 8, 120), index = attach(&file, profile + 24, 72);
    put(&file, profile, 8, 12);
    put(&file, profile + 16, 4, 6);
    for (uint64_t i = 0; i < 6; i++) {
        put(&file, index + 12 * i, 4, i + 1);
        put(&file, index + 12 * i + 4, 8, 2 * i);
        put_value(&file, values + 20 * i, EXCLUSIVE_ID, seconds[i][0]);
        put_value(&file, values + 20 * i + 10, INCLUSIVE_ID, seconds[i][1]);
    }
    return file;
}

static void write_database(const Image *meta, size_t profile_bytes)
{
    Image profiles = make_profiles();
    write_bytes("db/meta.db", meta->bytes, FILE_BYTES);
    write_bytes("db/profile.db", profiles.bytes, profile_bytes);
}

static void test_values(void)
{
    uint64_t leaf;
    Image meta = make_meta(&leaf);
    write_database(&meta, FILE_BYTES);
    write_file("db/src/table.folded", "a;b 1\n");
    expect_output("rank,thread,libx.so@0x2a,solve,main thread\n0,0,0,0,0\n0,1,0,0,0\n1,0,4,3,0\n",
                  "perfmine matrix db --all-threads");
    expect_column("inclusive", "4|7|7", "perfmine profile db --ranks 1");
    expect_column("exclusive", "4|2|1|0", "perfmine profile db --ranks 1 --level callpath");
    expect_column("cores", "2", "perfmine info db/meta.db --where title=app");
    expect_same_output("perfmine matrix db", "tar czf db.tgz db && perfmine matrix db.tgz");
}

static void test_other_files(void)
{
    write_file("runs/raw/app.hpcrun", "HPCRUN-profile____04.00b");
    write_file("runs/old/experiment.xml", "<?xml version=\"1.0\"?>\n<!DOCTYPE HPCToolkitExperiment [");
    assert_refused(1, "run 'hpcprof -o DATABASE' on its folder", "perfmine info runs/raw/app.hpcrun");
    assert_refused(1, "of the old format", "perfmine info runs/old/experiment.xml");
    uint64_t leaf;
    Image meta = make_meta(&leaf);
    write_database(&meta, FILE_BYTES);
    assert_refused(1, "only a part of an HPCToolkit database", "perfmine info db/profile.db");
    expect_column("format", "hpctoolkit", "mv db runs && perfmine info runs");
}

static void test_damage(void)
{
    uint64_t leaf;
    Image meta = make_meta(&leaf);
    write_database(&meta, FILE_BYTES - 1);
    assert_refused(1, "profile.db: is cut off", "perfmine info db");
    put(&meta, leaf, 8, 48);
    const uint64_t children[] = {leaf, FILE_BYTES - 40, UINT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(children); i++) {
        put(&meta, leaf + 8, 8, children[i]);
        write_database(&meta, FILE_BYTES);
        assert_refused(1, "meta.db: is damaged in its call tree", "perfmine info db");
    }
    meta.bytes[14] = 5;
    write_database(&meta, FILE_BYTES);
    assert_refused(1, "format 5", "perfmine info db");
}

static void test_too_many_metrics(void)
{
    enum {
        COUNT = 4097
    };
    uint64_t leaf, section;
    Image meta = make_meta(&leaf);
    memcpy(&section, meta.bytes + 56, sizeof section);
    put(&meta, GUINT64_FROM_LE(section) + 8, 4, COUNT);
    write_database(&meta, FILE_BYTES);
    shell("head -c %d /dev/zero >>db/meta.db && printf _meta.db >>db/meta.db", 32 * COUNT);
    assert_refused(1, "more than 4096 metrics", "perfmine info db");
}

TEST_SUITE(hpctoolkit)
{
    g_test_add_func("/hpctoolkit/values", test_values);
    g_test_add_func("/hpctoolkit/damage", test_damage);
    g_test_add_func("/hpctoolkit/other-files", test_other_files);
    g_test_add_func("/hpctoolkit/too-many-metrics", test_too_many_metrics);
    return g_test_run();
}
