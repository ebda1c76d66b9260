#include "loaders/formats/harness/benchmarks.h"

#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/parse/line_reader.h"
#include "loaders/tables/labels.h"

enum {
    MOST_PARAMETERS = 32,
    PROBED_BYTES = 1 << 16,
};

/* A slope against a parameter below which the time clearly falls. */
#define FALLING (-0.15)

/* Benchmarks that have the same parameters, and differ only in their values. A set of its parameters is a bit
 * for each position. */
typedef struct {
    GPtrArray *members;
    uint32_t counted; /* their product is the count */
    uint32_t growing; /* they change along with the count, as a size does in weak scaling */
    uint32_t blanked; /* they are left out of a series' name */
} Family;

static void free_benchmark(void *data)
{
    PmBenchmark *benchmark = data;
    g_array_unref(benchmark->parameters);
    g_array_unref(benchmark->seconds);
    g_array_unref(benchmark->pairs);
    g_free(benchmark);
}

GPtrArray *pm_benchmarks_new(void)
{
    return g_ptr_array_new_with_free_func(free_benchmark);
}

PmBenchmark *pm_benchmarks_add(GPtrArray *benchmarks, const char *name, size_t line)
{
    PmBenchmark *benchmark = g_new(PmBenchmark, 1);
    *benchmark = (PmBenchmark){.name = pm_intern(name),
                               .line = line,
                               .parameters = g_array_new(false, false, sizeof(PmBenchmarkParameter)),
                               .seconds = g_array_new(false, false, sizeof(double)),
                               .pairs = pm_metadata_new()};
    g_ptr_array_add(benchmarks, benchmark);
    return benchmark;
}

void pm_benchmark_add_time(PmBenchmark *benchmark, double seconds)
{
    g_array_append_val(benchmark->seconds, seconds);
}

void pm_benchmark_add_parameter(PmBenchmark *benchmark, PmBenchmarkParameter parameter)
{
    parameter.key = pm_intern(parameter.key);
    parameter.value = pm_intern(parameter.value);
    if (benchmark->parameters->len < MOST_PARAMETERS)
        g_array_append_val(benchmark->parameters, parameter);
}

static PmBenchmarkParameter *parameter_of(const PmBenchmark *benchmark, size_t position)
{
    return &g_array_index(benchmark->parameters, PmBenchmarkParameter, position);
}

/* A whole number above 0, or else 0. */
static double whole_value(const PmBenchmark *benchmark, size_t position)
{
    int number;
    return pm_word_to_int(parameter_of(benchmark, position)->value, &number) ? number : 0;
}

void pm_benchmark_read_path(PmBenchmark *benchmark, size_t length)
{
    const char *name = benchmark->name;
    for (size_t start = strcspn(name, "/"), end, bare = 0; start < length; start = end) {
        end = MIN(start + 1 + strcspn(name + start + 1, "/"), length);
        g_autofree char *part = g_strndup(name + start + 1, end - start - 1);
        char *value = strpbrk(part, ":=");
        PmBenchmarkParameter parameter = {.start = start, .length = end - start};
        PmLabel label = pm_label_with_count(part, true);
        double number;
        if (value && value > part && pm_text_to_number(value + 1, &number)) {
            *value = '\0';
            parameter.key = part;
            parameter.value = value + 1;
        } else if (label.count && !*label.rest) {
            parameter.key = label.noun ? label.noun : pm_phrase("arg%zu", ++bare);
            parameter.value = label.count;
        }
        /* How often the harness looped is no part of what it timed. */
        if (parameter.key && pm_word_index(parameter.key, "iterations|repeats|min_time|min_warmup_time") < 0)
            pm_benchmark_add_parameter(benchmark, parameter);
    }
}

/* The name of the option whose value stands at `digits`, as in "--size 100"; or NULL. */
static const char *option_before(const char *command, const char *digits)
{
    const char *end = digits - (digits > command && strchr(" =", digits[-1])), *start = end;
    while (start > command && g_ascii_isalpha(start[-1]))
        start--;
    return start < end && start > command && start[-1] == '-' ? pm_phrase("%.*s", (int)(end - start), start)
                                                              : NULL;
}

void pm_benchmark_read_numbers(PmBenchmark *benchmark)
{
    const char *name = benchmark->name;
    size_t bare = 0;
    for (const char *at = name;
         *(at += strcspn(at, G_CSET_DIGITS)) && benchmark->parameters->len < MOST_PARAMETERS;) {
        size_t length = strspn(at, G_CSET_DIGITS);
        const char *noun = pm_label_at(name, at).noun;
        noun = noun ? noun : option_before(name, at);
        pm_benchmark_add_parameter(benchmark,
                                   (PmBenchmarkParameter){noun ? noun : pm_phrase("arg%zu", ++bare),
                                                          pm_phrase("%.*s", (int)length, at),
                                                          (size_t)(at - name), length, false});
        at += length;
    }
}

/* The name without these parameters. One that is a number alone leaves its key in braces. */
static const char *name_without(const PmBenchmark *benchmark, uint32_t set)
{
    g_autoptr(GString) name = g_string_new(benchmark->name);
    for (size_t i = benchmark->parameters->len; i-- > 0;) {
        const PmBenchmarkParameter *parameter = parameter_of(benchmark, i);
        if (!(set >> i & 1) || !parameter->length)
            continue;
        bool is_bare = g_ascii_isdigit(name->str[parameter->start]);
        g_string_erase(name, (gssize)parameter->start, (gssize)parameter->length);
        if (is_bare)
            g_string_insert(name, (gssize)parameter->start, pm_phrase("{%s}", parameter->key));
    }
    return pm_intern(name->str);
}

static GPtrArray *find_families(const GPtrArray *benchmarks, GHashTable *family_of)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t b = 0; b < benchmarks->len; b++) {
        PmBenchmark *benchmark = benchmarks->pdata[b];
        g_autoptr(GString) identity =
            g_string_new(benchmark->family ? benchmark->family : name_without(benchmark, UINT32_MAX));
        for (size_t i = 0; i < benchmark->parameters->len; i++)
            g_string_append_printf(identity, "|%p", (const void *)parameter_of(benchmark, i)->key);
        Family *family = g_hash_table_lookup(by_identity, identity->str);
        if (family &&
            ((PmBenchmark *)family->members->pdata[0])->parameters->len != benchmark->parameters->len)
            family = NULL;
        if (!family) {
            family = g_new0(Family, 1);
            family->members = g_ptr_array_new();
            g_ptr_array_add(families, family);
            g_hash_table_insert(by_identity, g_strdup(identity->str), family);
        }
        g_ptr_array_add(family->members, benchmark);
        g_hash_table_insert(family_of, benchmark, family);
    }
    return families;
}

/* For each member, the first that is the same but for the parameters in `set`. */
static const PmBenchmark **find_leaders(const Family *family, uint32_t set)
{
    const PmBenchmark **leaders = g_new(const PmBenchmark *, family->members->len);
    g_autoptr(GHashTable) by_values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t m = 0; m < family->members->len; m++) {
        const PmBenchmark *member = family->members->pdata[m];
        g_autoptr(GString) values = g_string_new(NULL);
        for (size_t i = 0; i < member->parameters->len; i++)
            g_string_append_printf(values, "%p,",
                                   set >> i & 1 ? NULL : (const void *)parameter_of(member, i)->value);
        leaders[m] = g_hash_table_lookup(by_values, values->str);
        if (!leaders[m])
            g_hash_table_insert(by_values, g_strdup(values->str), (void *)(leaders[m] = member));
    }
    return leaders;
}

static double first_time(const PmBenchmark *benchmark)
{
    return benchmark->seconds->len ? g_array_index(benchmark->seconds, double, 0) : NAN;
}

/* The parameters that have the values of this one, as where a command names its count twice. */
static uint32_t twins_of(const Family *family, size_t position)
{
    uint32_t twins = UINT32_MAX;
    for (size_t m = 0; m < family->members->len; m++) {
        const PmBenchmark *member = family->members->pdata[m];
        uint32_t same = 0;
        for (size_t i = 0; i < member->parameters->len; i++)
            same |= (uint32_t)(parameter_of(member, i)->value == parameter_of(member, position)->value) << i;
        twins &= same;
    }
    return twins;
}

/* True if the time falls with this parameter for most members, all else being equal. */
static bool makes_faster(const Family *family, size_t position)
{
    g_autofree const PmBenchmark **leaders = find_leaders(family, twins_of(family, position));
    long balance = 0;
    for (size_t m = 0; m < family->members->len; m++) {
        const PmBenchmark *member = family->members->pdata[m];
        double slope = log(first_time(member) / first_time(leaders[m])) /
                       log(whole_value(member, position) / whole_value(leaders[m], position));
        balance += !isfinite(slope) ? 0 : slope < FALLING ? 1 : -1;
    }
    return balance > 0;
}

/* What a key counts, with short forms such as `j` spelled out; or else the key. */
static const char *spelled_out(const char *key)
{
    const char *noun = pm_key_counts_workers(pm_key_kind(key))
                           ? NULL
                           : pm_label_with_count(pm_phrase("%s=1", key), false).noun;
    return noun ? noun : key;
}

static bool is_typed(const char *key, const char *typed)
{
    g_autofree char *list = g_strdelimit(g_strdup(typed), "*", '|');
    return pm_word_index(key, list) >= 0;
}

/* A family's parameters, by what they could be. */
typedef struct {
    uint32_t whole, varying, own, typed, unnamed;
    uint32_t of_kind[PM_WORKER_KINDS];
} Sets;

static Sets sort_parameters(const Family *family, const char *typed)
{
    const PmBenchmark *first = family->members->pdata[0];
    Sets sets = {.whole = UINT32_MAX};
    for (size_t i = 0; i < first->parameters->len; i++) {
        const PmBenchmarkParameter *parameter = parameter_of(first, i);
        uint32_t bit = 1U << i;
        for (size_t m = 0; m < family->members->len; m++) {
            sets.whole &= whole_value(family->members->pdata[m], i) > 0 ? UINT32_MAX : ~bit;
            sets.varying |= parameter_of(family->members->pdata[m], i)->value != parameter->value ? bit : 0;
        }
        PmKeyKind kind = pm_key_kind(spelled_out(parameter->key));
        if (pm_key_counts_workers(kind))
            sets.of_kind[kind] |= bit;
        sets.own |= parameter->is_own_count ? bit : 0;
        sets.typed |= typed && is_typed(parameter->key, typed) ? bit : 0;

        sets.unnamed |= kind == PM_KEY_OTHER || pm_word_index(parameter->key, "n") == 0 ? bit : 0;
    }
    return sets;
}

static uint32_t lowest(uint32_t set)
{
    return set & -set;
}

/* Among these parameters: the harness's own count, or else ranks by threads, or else the most exact. */
static uint32_t named_count(const Sets *sets, uint32_t among)
{
    among &= sets->whole;
    uint32_t product =
        lowest(sets->of_kind[PM_KEY_RANKS] & among) | lowest(sets->of_kind[PM_KEY_THREADS] & among);
    uint32_t count = sets->own & among ? sets->own & among : product;
    for (PmKeyKind kind = 0; !count && kind < PM_WORKER_KINDS; kind++)
        count = lowest(sets->of_kind[kind] & among);
    return count;
}

static bool forms_curves(const Family *family, uint32_t set)
{
    g_autofree const PmBenchmark **leaders = find_leaders(family, set);
    for (size_t m = 0; m < family->members->len; m++)
        if (leaders[m]->name != ((PmBenchmark *)family->members->pdata[m])->name)
            return true;
    return false;
}

static void choose_count(Family *family, const PmRequest *request)
{
    Sets sets = sort_parameters(family, request->count_column);
    uint32_t faster = 0;
    family->counted = sets.typed ? sets.typed : named_count(&sets, sets.varying);
    /* Two versions that are compared must name their series alike, however each scales. */
    for (size_t i = 0; !family->counted && !pm_request_compares_versions(request) && i < MOST_PARAMETERS; i++)
        if ((sets.unnamed & sets.whole & sets.varying) >> i & 1 && !(faster & twins_of(family, i)) &&
            makes_faster(family, i))
            faster |= 1U << i;
    if (!family->counted)
        family->counted = faster && faster == lowest(faster) ? faster : named_count(&sets, UINT32_MAX);
    family->blanked = family->counted;
    for (size_t i = 0; i < MOST_PARAMETERS; i++)
        family->blanked |= (family->counted & sets.varying) >> i & 1 ? twins_of(family, i) : 0;
    if (family->counted & sets.varying && !forms_curves(family, family->blanked) &&
        !pm_request_compares_versions(request))
        family->growing = sets.varying & sets.whole & ~family->blanked;
    family->blanked |= family->growing;
}

/* Where the harness does not say which part of a name is a parameter, it is the part in which two differ. */
static const char *name_by_comparison(const PmBenchmark *one, const PmBenchmark *other, uint32_t set)
{
    g_autoptr(GString) name = g_string_new(NULL);
    const char *a = one->name, *b = other->name;
    while (*a) {
        size_t i = 0, own = strspn(a, G_CSET_DIGITS), others = strspn(b, G_CSET_DIGITS);
        for (; own && i < one->parameters->len; i++) {
            const char *x = parameter_of(one, i)->value, *y = parameter_of(other, i)->value;
            if (set >> i & 1 && x != y && strlen(x) == own && strlen(y) == others && !strncmp(a, x, own) &&
                !strncmp(b, y, others))
                break;
        }
        bool is_parameter = own && i < one->parameters->len;
        size_t length = MAX(own, 1);
        if (!is_parameter && strncmp(a, b, length) != 0)
            return one->name;
        if (is_parameter)
            g_string_append_printf(name, "{%s}", parameter_of(one, i)->key);
        else
            g_string_append_len(name, a, (gssize)length);
        a += length;
        b += is_parameter ? others : length;
    }
    return pm_intern(name->str);
}

static void name_series(const Family *family, GHashTable *series_of)
{
    g_autofree const PmBenchmark **leaders = find_leaders(family, family->blanked);
    for (size_t m = 0; m < family->members->len; m++) {
        const PmBenchmark *member = family->members->pdata[m], *leader = leaders[m];
        const char *known = g_hash_table_lookup(series_of, leader);
        if (!known)
            known = name_without(leader, family->blanked);
        else if (known == leader->name)
            known = name_by_comparison(leader, member, family->blanked);
        g_hash_table_insert(series_of, (void *)leader, (void *)known);
    }
    for (size_t m = 0; m < family->members->len; m++)
        g_hash_table_insert(series_of, family->members->pdata[m], g_hash_table_lookup(series_of, leaders[m]));
}

/* The key of the count if all families agree on one, or else "cores"; NULL if none has a count. */
static const char *name_of_count(const GPtrArray *families, const char *typed)
{
    const char *name = NULL;
    for (size_t f = 0; f < families->len; f++) {
        const Family *family = families->pdata[f];
        if (!family->counted)
            continue;
        const char *key =
            parameter_of(family->members->pdata[0], (size_t)g_bit_nth_lsf(family->counted, -1))->key;
        key = typed && is_typed(key, typed)                ? pm_intern(typed)
              : family->counted == lowest(family->counted) ? spelled_out(key)
                                                           : NULL;
        if (!key || (name && name != key))
            return typed && !strchr(typed, '*') ? typed : "cores";
        name = key;
    }
    return name;
}

static bool add_rows(PmGrid *grid, const PmBenchmark *benchmark, const Family *family, const char *series,
                     const char *count_name, GError **error)
{
    for (size_t repeat = 0; repeat < MAX(benchmark->seconds->len, 1); repeat++) {
        if (!pm_grid_add_row(grid, benchmark->line, NULL, error))
            return false;
        pm_grid_put(grid, "test", series);
        double count = 1,
               seconds = benchmark->seconds->len ? g_array_index(benchmark->seconds, double, repeat) : NAN;
        for (size_t i = 0; i < benchmark->parameters->len; i++) {
            const PmBenchmarkParameter *parameter = parameter_of(benchmark, i);
            count *= family->counted >> i & 1 ? whole_value(benchmark, i) : 1;
            PmKeyKind kind = pm_key_kind(parameter->key);
            if (family->growing >> i & 1 && kind == PM_KEY_OTHER)
                pm_grid_put(grid, pm_phrase("size (%s)", parameter->key), parameter->value);
            else if (kind != PM_KEY_STATUS && pm_word_index(parameter->key, "test|time") < 0)
                pm_grid_put(grid, parameter->key, parameter->value);
        }
        if (count_name)
            pm_grid_put(grid, count_name, pm_number_phrase(count))->hint = PM_HINT_COUNT;
        PmGridColumn *time = pm_grid_put(grid, "time", isnan(seconds) ? "" : pm_number_phrase(seconds));
        time->hint = PM_HINT_MEASURE;
        time->seconds_a_unit = 1;
        for (size_t i = 0; i < benchmark->pairs->len; i++)
            pm_grid_put(grid, pm_metadata_at(benchmark->pairs, i).key,
                        pm_metadata_at(benchmark->pairs, i).value);
        if (isnan(seconds))
            pm_grid_put(grid, PM_RUN_STATUS,
                        pm_phrase("failed: %s", benchmark->fault ? benchmark->fault : "no time"));
    }
    return true;
}

bool pm_benchmarks_to_grid(const GPtrArray *benchmarks, const char *path, const PmRequest *request,
                           GPtrArray *grids, GError **error)
{
    if (!benchmarks->len)
        return pm_fail(error, "%s: holds no result of a benchmark; did its run end early?", path);
    g_autoptr(GHashTable) family_of = g_hash_table_new(NULL, NULL), series_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) families = find_families(benchmarks, family_of);
    for (size_t f = 0; f < families->len; f++) {
        Family *family = families->pdata[f];
        choose_count(family, request);
        name_series(family, series_of);
    }
    const char *count_name = name_of_count(families, request->count_column);
    PmGrid *grid = pm_grid_of_records(path, NULL);
    g_ptr_array_add(grids, grid);
    bool ok = true;
    for (size_t b = 0; ok && b < benchmarks->len; b++) {
        const PmBenchmark *benchmark = benchmarks->pdata[b];
        ok = add_rows(grid, benchmark, g_hash_table_lookup(family_of, benchmark),
                      g_hash_table_lookup(series_of, benchmark), count_name, error);
    }
    for (size_t f = 0; f < families->len; f++)
        g_ptr_array_unref(((Family *)families->pdata[f])->members);
    return ok;
}

bool pm_start_matches(PmStream *stream, const char *pattern)
{
    g_autofree char *start = g_strndup(pm_peek_text(stream, PROBED_BYTES), PROBED_BYTES);
    return g_regex_match_simple(pattern, start, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

GStrv pm_match_groups(const GRegex *pattern, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(pattern) + 1;
    char **groups = g_new0(char *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        groups[i] = i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return groups;
}
