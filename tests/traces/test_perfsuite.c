/* PerfSuite's XML. The samples in tests/inputs are synthetic, and the expected numbers are worked out by
 * hand. */
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/mangle.h"
#include "tests/support/samples.h"

/* 6e9 ticks at 2000 MHz are 3 s. */
static void test_counts(void)
{
    unpack_sample("perfsuite/sample-counts", "run/app.0.40.node1.xml");
    shell("cd run && sed 's/<thread>0/<thread>1/' app.0.40.node1.xml >app.1.40.node1.xml && "
          "sed 's/node1/node2/' app.0.40.node1.xml >app.0.40.node2.xml");
    expect_column("rank", "0|0|1", "perfmine matrix run");
    expect_column("Entire application", "3|3|3", "perfmine matrix run");
    expect_column("total", "15000000000", "perfmine profile run --metric PAPI_TOT_CYC");
    assert_refused(1, "input:2: has a DOCTYPE",
                   "sed 's/dtd\"/& [<!ENTITY a \"b\">]/' run/*node2.xml | perfmine info -");
    write_file("raw/app.7.node1.xml", "<hwpcreport><hwpcprofiledata/></hwpcreport>");
    assert_refused(1, "psprocess -x", "perfmine info raw");
}

/* Of 20 samples in 10 s, f has 12, g has 6, and 2 were not placed. */
static void test_profiles(void)
{
    unpack_sample("perfsuite/sample-profiles", "all.xml");
    expect_column("event", "f<int>|g|??", "perfmine profile all.xml");
    expect_column("total", "6|3|1", "perfmine profile all.xml");
    expect_column("g", "0|3000", "perfmine matrix all.xml --metric PAPI_L2_TCM");
    const char *text = read_sample("perfsuite/sample-profiles");
    mangle_everywhere("perfsuite", text, strlen(text) - 1);
}

TEST_SUITE(perfsuite)
{
    g_test_add_func("/perfsuite/counts", test_counts);
    g_test_add_func("/perfsuite/profiles", test_profiles);
    return g_test_run();
}
