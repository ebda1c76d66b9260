/* What counts as a secret. Every secret here is made up, and the expected texts are written by hand. */
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "tests/support/support.h"

static const char *masked(const char *key, const char *value)
{
    return pm_mask_value(pm_intern(key), pm_intern(value));
}

static void test_keys_of_secrets(void)
{
    static const char *const pairs[][2] = {
        {"password", "1234"},
        {"PGPASSWORD", "two words"},
        {"db.passwd", "/fake"},
        {"STORAGE_SECRET_KEY", "fake"},
        {"AWS_ACCESS_KEY_ID", "fake"},
        {"apiKey", "fake"},
        {"APIKEY", "fake"},
        {"API_KEY_PROD", "7"},
        {"GITHUB_TOKEN", "fake"},
        {"token", "12345678"},
        {"HF_TOKEN_2", "fake"},
        {"SLURM_JWT", "fake"},
        {"MYSQL_PWD", "fake"},
        {"DB_PASS", "1234"},
        {"smtp pass", "fake"},
        {"WANDB_KEY", "fake"},
        {"Authorization", "Basic fake"},
        {"credentials", "fake"},
        {"key", "0fake1fake2fake3"},
        {"token (recorded)", "fake"},
        {"clientSecret", "fake"},
        {"secretkey", "fake"},
        {"password2", "fake"},
        {"SSHPASS", "fake"},
        {"TOKEN_GITHUB", "FAKEx9Qz"},
        {"storage.key", "FAKE-123"},
        {"API_TOKENS", "fake"},
        {"USE_THIS_PASSWORD", "fake"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_test_message("%s", pairs[i][0]);
        g_assert_cmpstr(masked(pairs[i][0], pairs[i][1]), ==, "***");
    }
}

static void test_keys_of_no_secrets(void)
{
    static const char *const pairs[][2] = {
        {"tokens_per_second", "1234567"},
        {"max_tokens", "4096"},
        {"key_size", "256"},
        {"keys", "1000000"},
        {"passes", "many"},
        {"author", "A. Person"},
        {"ns_per_token", "1234567"},
        {"token", "512"},
        {"pass", "2"},
        {"pass", "forward"},
        {"PWD", "/tmp/run"},
        {"sort_key", "name"},
        {"key", "uniform"},
        {"tokenizer", "bpe"},
        {"password_file", "p.txt"},
        {"use_password", "maybe"},
        {"password", ""},
        {"bypass", "cache"},
        {"monkey", "fake"},
        {"auth", "kerberos"},
        {"secretary", "someone"},
        {"time to first token", "12 ms"},
        {"TOKEN", "off"},
        {"model_key", "resnet50"},
        {"index_key", "customer_id"},
        {"pass", "warmup"},
        {"low_pass", "200Hz"},
        {"access_pat", "strided"},
        {"num_passwords", "1000000"},
        {"passwords/s", "1234567"},
        {"total_tokens", "123456789"},
        {"secret_sharing", "shamir"},
        {"APPLICATION_CREDENTIALS", "/etc/a.json"},
        {"OLDPWD", "/tmp"},
        {"signature", "void f(int)"},
        {"commit", "0123456789abcdef0123456789abcdef01234567"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_test_message("%s", pairs[i][0]);
        g_assert_cmpstr(masked(pairs[i][0], pairs[i][1]), ==, pairs[i][1]);
    }
}

static void test_secrets_within_values(void)
{
    static const char *const texts[][2] = {
        {"./app --db-password=fake -n 4", "./app --db-password=*** -n 4"},
        {"./app --token fake in.dat", "./app --token *** in.dat"},
        {"./app --password 'a fake' -n 4", "./app --password '***' -n 4"},
        {"./app --password=\"a \\\" fake\" x", "./app --password=\"***\" x"},
        {"./app --password=fa,k;e&1 x", "./app --password=*** x"},
        {"./app '--password=a fake' x", "./app '--password=***' x"},
        {"env A=1 API_KEY=fake B=2", "env A=1 API_KEY=*** B=2"},
        {"srun --export=ALL,MY_TOKEN=fake,N=4 app", "srun --export=ALL,MY_TOKEN=***,N=4 app"},
        {"run --env=SECRET=fake", "run --env=SECRET=***"},
        {"-O2 -DPASSWORD=fake", "-O2 -DPASSWORD=***"},
        {"[./app,--token,fake,-i,10]", "[./app,--token,***,-i,10]"},
        {"[\"app\", \"--token\", \"fake\"]", "[\"app\", \"--token\", \"***\"]"},
        {"{\"n\": 4, \"password\": \"a fake\"}", "{\"n\": 4, \"password\": \"***\"}"},
        {"n: 4, password: fake", "n: 4, password: ***"},
        {"Server=db;Pwd=fake;Port=1", "Server=db;Pwd=***;Port=1"},
        {"curl -H 'Authorization: Basic fake' x", "curl -H 'Authorization: Basic ***' x"},
        {"Authorization: Bearer fake x", "Authorization: Bearer *** x"},
        {"./app --password=a\\ fake x", "./app --password=*** x"},
        {"./app --key=FAKE-KEY-1 --auth ann:fake", "./app --key=*** --auth ann:***"},
        {"docker login -u ann -p fake", "docker login -u ann -p ***"},
        {"sshpass -p fake ssh; redis-cli -a fake", "sshpass -p *** ssh; redis-cli -a ***"},
        {"<password>fake</password>", "<password>***</password>"},
        {"https://FAKE1x@example.org/x", "https://***@example.org/x"},
        {"curl -u ann:fake x", "curl -u ann:*** x"},
        {"mysql -u ann -pfake runs", "mysql -u ann -p*** runs"},
        {"postgres://ann:fake@db.example/runs", "postgres://ann:***@db.example/runs"},
        {"redis://:fa@ke@db.example", "redis://:***@db.example"},
        {"ftp://ann:fa/ke@example.org/a@b", "ftp://ann:***@example.org/a@b"},
        {"https://0fake1fake2fake3fake4@example.org/x", "https://***@example.org/x"},
        {"https://example.org/x?n=4&key=fake&sig=fake", "https://example.org/x?n=4&key=***&sig=***"},
        {"made with ghp_"
         "FAKEFAKEFAKEFAKEFAKE today",
         "made with *** today"},
        {"AKIA"
         "FAKEFAKEFAKEFAKE",
         "***"},
        {"eyJ"
         "fakefake.fakefake.fake",
         "***"},
        {"-----BEGIN RSA "
         "PRIVATE KEY-----\nfake\n",
         "-----BEGIN RSA "
         "PRIVATE KEY-----***"},
        {"\xff --token=\xfe x", "\xff --token=*** x"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_assert_cmpstr(masked("Command Line", texts[i][0]), ==, texts[i][1]);
        g_assert_cmpstr(masked("Command Line", texts[i][1]), ==, texts[i][1]);
    }
}

static void test_values_without_secrets(void)
{
    static const char *const texts[] = {
        "./app --max-tokens 4096 --key-size=256 --passes 3 --keys=1000000",
        "./app --password --verbose",
        "./app --no-password in.dat --token-file t.txt",
        "mpirun -np 4 -x PWD=/tmp/run ./app -p 8",
        "https://example.org:8080/a@b?n=4",
        "ssh://git@example.org/app.git",
        "python -u module:main --key=2,2n -fdisable-pass=gvn",
        "https://ann@example.org/x",
        "docker run -u 1000:1000 app",
        "Secret::load token::next",
        "./task-0123456789012345678901234 --password=",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_cmpstr(masked("Command Line", texts[i]), ==, texts[i]);
}

static void test_message_may_name_a_file(void)
{
    const char *message = pm_shown_message("secrets: 'x --token=fake' is no number");
    g_assert_cmpstr(message, ==, "secrets: 'x --token=***' is no number");
}

TEST_SUITE(secrets)
{
    g_test_add_func("/secrets/keys-of-secrets", test_keys_of_secrets);
    g_test_add_func("/secrets/keys-of-no-secrets", test_keys_of_no_secrets);
    g_test_add_func("/secrets/secrets-within-values", test_secrets_within_values);
    g_test_add_func("/secrets/values-without-secrets", test_values_without_secrets);
    g_test_add_func("/secrets/message-may-name-a-file", test_message_may_name_a_file);
    return g_test_run();
}
