/* Tar files of synthetic and of recorded profiles. The reference is the same input unpacked. */
#include <string.h>

#include "core/parallel/parallel.h"
#include "tests/support/expect.h"
#include "tests/support/synthetic.h"
#include "tests/support/tar_damage.h"

static void expect_as_unpacked(const char *command, const char *folder, const char *archive)
{
    g_autofree char *unpacked = g_strdup_printf("perfmine %s %s", command, folder);
    g_autofree char *packed = g_strdup_printf("perfmine %s %s", command, archive);
    expect_same_output(unpacked, packed);
}

/* Files alone, ordered by the ends of their names, so that the trials and the metrics are interleaved. */
static void test_recorded_studies(void)
{
    shell(
        "find data/scaling/ data/counters/ data/packed/ -type f | rev | sort | rev | tar cf all.tar -T - && "
        "gzip -1 -k all.tar && mkdir out && tar xf all.tar -C out");
    const char *archives[] = {"all.tar", "all.tar.gz", "- < all.tar.gz", "all.tar.gz -j 3"};
    for (size_t i = 0; i < G_N_ELEMENTS(archives); i++) {
        expect_as_unpacked("info --show metadata", "out", archives[i]);
        expect_as_unpacked("profile", "out", archives[i]);
    }
    expect_as_unpacked("export", "out", "all.tar.gz");
    expect_as_unpacked("speedup --where folder=scaling --show events", "out", "all.tar.gz");
    expect_as_unpacked("profile --ranks 0 --from tau-ppk", "out", "all.tar.gz");
    expect_same_output("perfmine info out", "cat all.tar.gz | perfmine info /dev/stdin");
    shell("perfmine import packed.db all.tar.gz && perfmine import unpacked.db out");
    expect_as_unpacked("export", "unpacked.db", "packed.db");
}

/* About 1 MB of text, which takes several of zlib's saved states. */
static void test_sums_have_the_same_bits(void)
{
    enum {
        RANKS = 1500
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autofree double *seconds = g_new(double, (size_t)2 * RANKS);
    for (size_t i = 0; i < (size_t)2 * RANKS; i++)
        seconds[i] = g_rand_double_range(random, 0.1, 1000);
    write_trial("big", "", "a|b", RANKS, seconds);
    shell("ls big/* | rev | sort | rev | tar cf big.tar -T - && "
          "(head -c 700000 big.tar | gzip; tail -c +700001 big.tar | gzip) > big.tgz");
    pm_set_workers(3);
    g_autoptr(PmTrial) unpacked = load_whole_trial("big", NULL);
    g_autoptr(PmTrial) packed = load_whole_trial("big.tgz", NULL);
    for (size_t i = 0; i < (size_t)2 * PM_FIELD_COUNT; i++)
        g_assert_cmpfloat(pm_trial_metric(packed, 0)->values->sums[i], ==,
                          pm_trial_metric(unpacked, 0)->values->sums[i]);
    expect_as_unpacked("matrix", "big", "big.tgz");
}

static void test_kinds_of_member(void)
{
    write_even_trial("run", "", 2, 3);
    shell("ln run/profile.0.0.0 run/profile.2.0.0 && gzip run/profile.1.0.0 && echo x > run/._profile.0.0.0");
    expect_column("work", "3|3|3", "tar -C run -czf bare.tgz . && perfmine matrix bare.tgz");
    g_autofree char *name = g_strnfill(120, 'n');
    shell("cp -a run %s\xc3\xa9 && tar cf gnu n* && tar --format=pax -cf pax n*", name);
    expect_as_unpacked("info", "n*", "gnu");
    expect_as_unpacked("info", "n*", "pax");

    write_even_trial("run", "", 1, 5);
    expect_column("work", "5",
                  "tar cf twice run && tar rf twice run/profile.0.0.0 && perfmine matrix twice --ranks 0");
    shell("ln -s profile.0.0.0 run/profile.3.0.0 && tar cf linked run");
    assert_refused(1, "linked/run/profile.3.0.0: is a link", "perfmine info linked");
}

static void test_archives_in_a_study(void)
{
    write_even_trial("p1", "", 1, 8);
    write_even_trial("p2", "", 2, 5);
    shell("mkdir study && tar czf study/p1.tgz p1 && tar czf study/p2.tgz p2");
    expect_column("speedup", "1|1.6", "perfmine speedup study");
    expect_remark("", "perfmine info study");
    shell("cp -r p1 p2 study");
    expect_column("runs", "1|1", "perfmine speedup study");
    expect_remark("not read as profiles: study/p1.tgz", "perfmine speedup study");
}

static void test_damage(void)
{
    write_even_trial("hurt", "", 3, 2);
    shell("tar -b 1 -cf whole.tar hurt && gzip -k whole.tar");
    const char *files[] = {"whole.tar", "whole.tar.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        expect_flips_survived(files[i]);
        expect_cuts_noticed(files[i], 6);
    }
    shell(": > hurt/profile.1.0.0 && tar czf hurt.tgz hurt");
    assert_refused(1, "hurt.tgz/hurt/profile.1.0.0:1: the file is empty", "perfmine info hurt.tgz");
    expect_column("rank", "0|2", "perfmine matrix hurt.tgz --skip-damaged");
    assert_refused(1, "cannot come through this pipe",
                   "mkfifo pipe; cat hurt.tgz > pipe & perfmine info pipe");
    assert_refused(1, "holds no profiles", "echo hello > note && tar cf notes note && perfmine info notes");
}

TEST_SUITE(archives)
{
    g_test_add_func("/archives/recorded-studies", test_recorded_studies);
    g_test_add_func("/archives/sums-have-the-same-bits", test_sums_have_the_same_bits);
    g_test_add_func("/archives/kinds-of-member", test_kinds_of_member);
    g_test_add_func("/archives/in-a-study", test_archives_in_a_study);
    g_test_add_func("/archives/damage", test_damage);
    return g_test_run();
}
