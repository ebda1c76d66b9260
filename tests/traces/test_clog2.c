/* MPE's CLOG2. The logs are synthetic, and the expected numbers are worked out by hand. */
#include <stdint.h>
#include <string.h>

#include "tests/support/expect.h"

enum {
    PREAMBLE = 1024,
    BLOCK = 512
};

static void pad(GString *log, size_t length)
{
    while (log->len < length)
        g_string_append_c(log, '\0');
}

/* The integers are the communicator, the rank, the thread, the kind, and the start of the body. */
static void add(GString *log, double seconds, const int32_t integers[9], size_t body_bytes)
{
    size_t end = log->len + 24 + body_bytes;
    uint64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    bits = GUINT64_TO_BE(bits);
    g_string_append_len(log, (const char *)&bits, sizeof bits);
    for (size_t i = 0; i < 9 && log->len < end; i++)
        g_string_append_len(log, (const char *)&(int32_t){GINT32_TO_BE(integers[i])}, 4);
    pad(log, end);
}

#define RECORD(seconds, body_bytes, ...) add(log, seconds, (const int32_t[9]){__VA_ARGS__}, body_bytes)

static void define(GString *log, int32_t start, const char *name)
{
    RECORD(0, 112, 0, 0, 0, 2, 1, start, start + 1);
    memcpy(log->str + log->len - 72, name, strlen(name));
}

/* Rank 0 starts `solve` at 0 and forgets its end, and runs it again from 1 to 6. Rank 1, which is rank 0 of
 * communicator 4, receives from 1 to 3. MPI_Recv is defined last. */
static GString *make_log(void)
{
    static const char preamble[] = "CLOG-02.44\0is_big_endian=\0TRUE \0block_size=\0"
                                   "512\0max_comm_world_size=\0"
                                   "2";
    GString *log = g_string_new_len(preamble, sizeof preamble);
    pad(log, PREAMBLE);
    define(log, 600, "solve");
    RECORD(0, 48, 0, 1, 0, 9, 0, 4, 0, 1);
    RECORD(0, 8, 0, 0, 0, 5, 600);
    RECORD(1, 40, 0, 0, 0, 6, 600);
    RECORD(1, 8, 4, 0, 0, 5, 2);
    RECORD(2, 24, 0, 0, 0, 7, -101, 4, 0, 9, 64);
    RECORD(2, 0, 0, 0, 0, 1);
    pad(log, PREAMBLE + BLOCK);
    RECORD(3, 8, 4, 0, 0, 5, 3);
    RECORD(4, 8, 0, 0, 0, 5, 700);
    RECORD(6, 8, 0, 0, 0, 5, 601);
    define(log, 2, "MPI_Recv");
    RECORD(6, 0, 0, 0, 0, 0);
    return log;
}

static void test_log(void)
{
    g_autoptr(GString) log = make_log();
    write_bytes("t.clog2", log->str, log->len);
    expect_column("solve", "5|0", "perfmine matrix t.clog2");
    expect_column("MPI_Recv", "0|2", "gzip -c t.clog2 | perfmine matrix -");
    expect_remark("left out 1 start", "perfmine info t.clog2");
    g_autoptr(Run) messages = run_ok("perfmine counters t.clog2 --show messages");
    assert_contains(messages->out, "0,1,1,64");
    expect_remark("is cut off", "head -c -10 t.clog2 | perfmine info -");
    log->str[PREAMBLE + BLOCK + 23] = 12;
    write_bytes("bad.clog2", log->str, log->len);
    assert_refused(1, "at byte 1536: is no record", "perfmine info bad.clog2");
}

TEST_SUITE(clog2)
{
    g_test_add_func("/clog2/log", test_log);
    return g_test_run();
}
