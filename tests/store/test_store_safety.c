/* Nothing is lost: kills, full disks, jobs at once, and files that are not what they should be. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/formula/open_values.h"
#include "store/reclaim.h"
#include "store/save.h"
#include "tests/support/expect.h"
#include "tests/support/sql.h"

#define LEFTOVERS \
    "PRAGMA integrity_check; SELECT count(*) FROM trial WHERE state != 'ready';" \
    "SELECT count(*) FROM (SELECT trial_id FROM chunk UNION SELECT trial_id FROM summary UNION SELECT " \
    "trial_id FROM event" \
    " UNION SELECT trial_id FROM pair UNION SELECT trial_id FROM metric) WHERE trial_id NOT IN (SELECT id " \
    "FROM trial)"
#define NONE "ok\n0\n0\n"

static PmPacked *large;

/* Synthetic: 9 MB of random values, which take several transactions. */
static PmTrial *make_large_trial(void)
{
    PmRequest request = {0};
    pm_request_everything(&request);
    PmTrial *trial = pm_trial_new("large", &request);
    trial->format = "csv-long";
    pm_trial_add_metric(trial, "time", PM_METRIC_WALL_TIME);
    pm_trial_open_values(trial, &request);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GPtrArray *writers = pm_trial_writers(trial);
    for (int event = 0; event < 100; event++) {
        g_autofree char *name = g_strdup_printf("f%d", event);
        pm_events_intern(trial->events, name, "");
    }
    for (int rank = 0; rank < 3000; rank++) {
        for (uint32_t event = 0; event < 100; event++) {
            PmCell cell;
            for (size_t field = 0; field < PM_FIELD_COUNT; field++)
                cell.field[field] = g_rand_double(random);
            pm_cell_set_add(&((PmRowWriter *)writers->pdata[0])->row, event, &cell);
        }
        pm_trial_add_thread(trial, (PmThread){.rank = rank}, writers, true);
    }
    g_ptr_array_unref(writers);
    g_assert_true(pm_trial_finish(trial, &request, NULL));
    return trial;
}

/* Replaces the trial a/e/t. */
static bool save_large(const char *path, GError **error)
{
    g_autoptr(PmStore) store = pm_store_open(path, PM_ACCESS_CREATE, error);
    g_autoptr(PmMetadata) none = pm_metadata_new();
    PmSaving saving = {
        large, .address = {"a", "e", "t"}, .source = "", .metadata = none, .tags = none, .replace = true};
    return store && pm_store_save(store, &saving, 1, error);
}

/* Faults go into SQLite's own writes, so that each moment can be hit and hit again. */
static long writes_left;
static int fault_signal; /* 0 for a full disk */

static bool meets_fault(void)
{
    if (--writes_left > 0)
        return false;
    if (fault_signal && writes_left == 0)
        raise(fault_signal);
    errno = ENOSPC;
    return !fault_signal;
}

static ssize_t faulty_write(int file, const void *bytes, size_t count)
{
    return meets_fault() ? -1 : write(file, bytes, count);
}

static ssize_t faulty_pwrite(int file, const void *bytes, size_t count, off_t offset)
{
    return meets_fault() ? -1 : pwrite(file, bytes, count, offset);
}

/* Deleting the journal is what commits. */
static int faulty_unlink(const char *path)
{
    if (fault_signal)
        meets_fault();
    return unlink(path);
}

static pid_t start_faulty_import(const char *path, long moment, int signal)
{
    pid_t child = fork();
    if (child)
        return child;
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    system->xSetSystemCall(system, "write", (sqlite3_syscall_ptr)faulty_write);
    system->xSetSystemCall(system, "pwrite", (sqlite3_syscall_ptr)faulty_pwrite);
    system->xSetSystemCall(system, "pwrite64", (sqlite3_syscall_ptr)faulty_pwrite);
    system->xSetSystemCall(system, "unlink", (sqlite3_syscall_ptr)faulty_unlink);
    writes_left = moment;
    fault_signal = signal;
    GError *error = NULL;
    bool ok = save_large(path, &error);
    _exit(ok ? 0 : 1 + !strstr(error->message, "disk is full"));
}

/* Returns true if the import got through. */
static bool import_with_fault(const char *path, long moment, int signal)
{
    int status;
    waitpid(start_faulty_import(path, moment, signal), &status, 0);
    g_assert_true(status == 0 || (signal ? WTERMSIG(status) == signal : WEXITSTATUS(status) == 1));
    return status == 0;
}

static void check_faults_at_many_moments(int signal)
{
    shell("rm -f old.db && perfmine import old.db:a/e/t data/hybrid");
    g_autoptr(Run) before = run_ok("perfmine profile old.db");
    g_autoptr(Run) after = run_ok("perfmine profile large.db");
    size_t kept = 0, replaced = 0;
    for (long moment = 1; !replaced; moment += 1 + MIN(moment / 3, 40)) {
        shell("rm -f hit.db* && cp old.db hit.db");
        bool got_through = import_with_fault("hit.db", moment, signal);
        g_autoptr(Run) found = run_ok("perfmine profile hit.db");
        bool is_old = !got_through && strcmp(found->out, before->out) == 0;
        g_assert_cmpstr(found->out, ==, is_old ? before->out : after->out);
        kept += is_old;
        replaced += got_through;
        shell("perfmine import hit.db data/history/r1");
        expect_sql(NONE, "hit.db", LEFTOVERS);
        if (is_old)
            shell("test $(wc -c < hit.db) -lt 200000");
    }
    g_assert_cmpuint(kept, >, 30);
}

static void test_kill(void)
{
    check_faults_at_many_moments(SIGKILL);
}

static void test_full_disk(void)
{
    check_faults_at_many_moments(0);
    shell("cp old.db limit.db");
    assert_refused(1, "limit.db: ", "ulimit -f 6000; perfmine import limit.db large.db --name big");
    expect_sql(NONE, "limit.db", LEFTOVERS);
    expect_same_output("perfmine profile old.db", "perfmine profile limit.db");
}

static void test_kill_while_the_store_is_made(void)
{
    for (long moment = 1; moment < 30; moment += 1 + moment / 8) {
        shell("rm -f new.db*");
        g_assert_false(import_with_fault("new.db", moment, SIGKILL));
        expect_remark("holds no trials", "perfmine info new.db");
        expect_column("status", "imported", "perfmine import new.db data/hybrid");
    }
}

static void test_only_dead_imports_are_reclaimed(void)
{
    shell("perfmine import claim.db data/hybrid");
    expect_sql("", "claim.db", "UPDATE trial SET state = 'importing'");
    g_autoptr(PmStore) importer = pm_store_open("claim.db", PM_ACCESS_WRITE, NULL);
    pm_store_claim(importer, 1, true);
    shell("perfmine import claim.db data/history/r1");
    expect_column("trial", "r1", "perfmine info claim.db");
    expect_sql("importing\nready\n", "claim.db", "SELECT state FROM trial ORDER BY id");
    pm_store_claim(importer, 1, false);
    shell("perfmine import claim.db data/history/r1");
    expect_sql(NONE, "claim.db", LEFTOVERS);
}

static void test_jobs_at_once(void)
{
    expect_output(
        "imported 7\nskipped 2\n",
        "for job in 1 2 3 4 5 6 same same same; do"
        "  perfmine import jobs.db large.db -j 1 --name $job --experiment $job >> statuses || echo failed >> "
        "statuses &"
        "done; wait; grep -v status statuses | sed 's/.*,//' | sort | uniq -c | awk '{print $2, $1}'");
    expect_sql(NONE, "jobs.db", LEFTOVERS);
    expect_sql("delete\n", "jobs.db", "PRAGMA journal_mode");
    g_autoptr(Run) alone = run_ok("perfmine matrix large.db --top 2 | cksum");
    expect_output(
        alone->out,
        "perfmine remove 'jobs.db:*/[1-5]' --yes > /dev/null & "
        "for i in 6 same 6 same; do perfmine matrix jobs.db://$i --top 2 | cksum; done | uniq; wait $!");
}

static void test_read_only(void)
{
    if (geteuid() == 0 && skip_without("setpriv"))
        return;
    const char *as_user =
        geteuid() == 0 ? "setpriv --bounding-set=-dac_override --inh-caps=-dac_override" : "";
    shell("mkdir locked && perfmine import locked/runs.db data/hybrid && cp locked/runs.db locked/torn.db");
    g_assert_false(import_with_fault("locked/torn.db", 100, SIGKILL));
    shell("chmod -R a-w locked");
    expect_column("threads", "6", "%s perfmine info locked/runs.db", as_user);
    assert_refused(1, "write permission", "%s perfmine tag locked/runs.db --set a=b", as_user);
    assert_refused(1, "was interrupted", "%s perfmine info locked/torn.db", as_user);
    shell("chmod -R u+w locked");
    expect_column("threads", "6", "perfmine info locked/torn.db");
    shell("cmp locked/runs.db locked/torn.db");
}

static void check_refused_untouched(const char *path, const char *cause)
{
    shell("cp %s before", path);
    assert_refused(1, cause, "perfmine profile %s", path);
    assert_refused(1, cause, "perfmine import %s data/history/r1", path);
    assert_refused(1, cause, "perfmine tag %s --set a=b", path);
    assert_refused(1, cause, "perfmine remove %s --yes", path);
    shell("cmp %s before && test \"$(echo %s*)\" = %s", path, path, path);
}

static void test_other_files_are_left_alone(void)
{
    expect_sql("wal\n", "foreign.db", "PRAGMA journal_mode = WAL; CREATE TABLE trial (id)");
    check_refused_untouched("foreign.db", "another program");
    shell("perfmine import newer.db data/hybrid && head -c 30000 newer.db > cut.db");
    expect_sql("", "newer.db", "PRAGMA user_version = 1000");
    check_refused_untouched("newer.db", "version 1000");
    check_refused_untouched("cut.db", "damaged");
    write_file("times.csv", "cores,time\n1,2\n");
    assert_refused(1, "is no store", "perfmine import times.csv data/hybrid");
    expect_output("cores,time\n1,2\n", "cat times.csv");
}

static void test_damage(void)
{
    const char *const damages[] = {
        "UPDATE chunk SET data = substr(data, 1, length(data) - 1) WHERE content = 'exclusive'",
        ("UPDATE chunk SET data = CAST(substr(data, 1, 40) || 'x' || substr(data, 42) AS BLOB) WHERE content "
         "= 'exclusive'"),
        "UPDATE chunk SET data = x'' WHERE content = 'sums'",
        "UPDATE chunk SET size = 1e12 WHERE content = 'threads'",
        ("UPDATE chunk SET (size, data) = (SELECT size, data FROM chunk WHERE content = 'threads') WHERE "
         "content = 'events'"),
        "DELETE FROM chunk WHERE content = 'events'",
        "DELETE FROM event WHERE number = 3",
        "UPDATE metric SET max = max + 1",
        "UPDATE trial SET cores = 7",
        "UPDATE trial SET blocks = 0",
        "UPDATE trial SET fields = 'exclusive'",
        "UPDATE trial SET pairs = replace(pairs, 'C', 'D')",
        "UPDATE event SET group_names = 'MRI' WHERE group_names = 'MPI'",
    };
    shell("perfmine import sound.db data/hybrid");
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        shell("cp sound.db damaged.db");
        expect_sql("", "damaged.db", damages[i]);
        shell("cp damaged.db before");
        assert_refused(1, "is damaged", "perfmine profile damaged.db");
        expect_column("status", "mended", "cmp damaged.db before && perfmine import damaged.db data/hybrid");
        expect_same_output("perfmine profile data/hybrid", "perfmine profile damaged.db");
    }
}

static void test_damaged_address_is_not_hidden(void)
{
    shell("perfmine import hidden.db:a/e data/history");
    expect_sql("", "hidden.db",
               "UPDATE trial SET experiment = 'f' WHERE name = 'r1'; UPDATE trial SET state = 'rcady' WHERE "
               "name = 'r2'");
    expect_remark("now reads a/f/r1", "perfmine info hidden.db:a/e/r3");
    assert_refused(1, "a/e/r2: its description is damaged", "perfmine info hidden.db:a/e --where trial=r3");
    assert_refused(1, "is damaged", "perfmine tag hidden.db:a/f --set a=b");
    shell("perfmine remove hidden.db:a/f");
    expect_sql("7\n", "hidden.db", "SELECT count(*) FROM trial");
}

/* The import must wait for the idle reader, but must not make other readers wait with it. */
static void test_waiting_writer_lets_readers_in(void)
{
    shell("perfmine import busy.db data/hybrid");
    g_autoptr(PmStore) idle = pm_store_open("busy.db", PM_ACCESS_READ, NULL);
    pm_store_begin_reading(idle);
    g_assert_true(pm_store_has_tables(idle));
    shell("(perfmine import busy.db data/history/r1; touch done) > /dev/null 2>&1 & sleep 0.5");
    expect_column("trial", "hybrid", "perfmine info busy.db");
    g_assert_true(pm_store_end(idle, NULL));
    expect_column("trial", "hybrid|r1", "until test -e done; do sleep 0.1; done; perfmine info busy.db");
}

static void test_only_needed_chunks_are_read(void)
{
    shell("cp large.db few.db");
    expect_sql("", "few.db",
               "DELETE FROM chunk WHERE content IN ('inclusive', 'calls', 'child_calls', 'facts')");
    expect_same_output("perfmine profile large.db", "perfmine profile few.db");
    expect_sql("", "few.db", "DELETE FROM chunk WHERE content != 'threads' AND block != 1");
    expect_same_output("perfmine matrix large.db --ranks 1500", "perfmine matrix few.db --ranks 1500");
    expect_sql("", "few.db", "DELETE FROM chunk");
    expect_column("threads", "3000", "perfmine info few.db");
}

TEST_SUITE(store_safety)
{
    g_autoptr(PmTrial) trial = make_large_trial();
    g_autoptr(PmPacked) packed = pm_pack(trial);
    large = packed;
    g_assert_true(save_large("large.db", NULL));
    g_test_add_func("/safety/kill", test_kill);
    g_test_add_func("/safety/full-disk", test_full_disk);
    g_test_add_func("/safety/kill-while-the-store-is-made", test_kill_while_the_store_is_made);
    g_test_add_func("/safety/only-dead-imports-are-reclaimed", test_only_dead_imports_are_reclaimed);
    g_test_add_func("/safety/jobs-at-once", test_jobs_at_once);
    g_test_add_func("/safety/read-only", test_read_only);
    g_test_add_func("/safety/other-files-are-left-alone", test_other_files_are_left_alone);
    g_test_add_func("/safety/damage", test_damage);
    g_test_add_func("/safety/only-needed-chunks-are-read", test_only_needed_chunks_are_read);
    g_test_add_func("/safety/damaged-address-is-not-hidden", test_damaged_address_is_not_hidden);
    g_test_add_func("/safety/waiting-writer-lets-readers-in", test_waiting_writer_lets_readers_in);
    return g_test_run();
}
