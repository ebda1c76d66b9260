#include "stats/study/parameter.h"

#include <math.h>
#include <string.h>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/trial/timing_only.h"
#include "stats/study/metadata_columns.h"

#define BY_NAME "its name says so"

/* For each role, what a key is taken for when the user gives it that. */
static const struct {
    const char *name;
    PmKeyKind kind;
} ROLES[] = {
    {"resource", PM_KEY_LAYOUT}, {"size", PM_KEY_SIZE},         {"work", PM_KEY_STEPS},
    {"variant", PM_KEY_VARIANT}, {"revision", PM_KEY_REVISION}, {"repeat", PM_KEY_REPEAT},
    {"status", PM_KEY_STATUS},   {"result", PM_KEY_RESULT},     {"part", PM_KEY_PHASE},
};

const char *pm_role_name(PmKeyRole role)
{
    return ROLES[role].name;
}

static PmKeyRole role_of_kind(PmKeyKind kind)
{
    if (kind <= PM_KEY_LAYOUT)
        return PM_ROLE_RESOURCE;
    if (pm_key_is_size(kind))
        return PM_ROLE_SIZE;
    if (pm_key_is_incidental(kind))
        return PM_ROLE_REPEAT;
    switch (kind) {
    case PM_KEY_STEPS:
    case PM_KEY_ITERATIONS:
        return PM_ROLE_WORK;
    case PM_KEY_REVISION:
        return PM_ROLE_REVISION;
    case PM_KEY_STATUS:
        return PM_ROLE_STATUS;
    case PM_KEY_RESULT:
        return PM_ROLE_RESULT;
    default:
        return PM_ROLE_VARIANT;
    }
}

double pm_size_number(const char *text)
{
    double product = 1;
    for (const char *at = text + (*text == '('); g_ascii_isdigit(*at);) {
        char *end;
        double factor = g_ascii_strtod(at, &end);
        if (*end == '^')
            factor = pow(factor, g_ascii_strtod(end + 1, &end));
        product *= factor;
        end += strspn(end, " ");
        if (*end && strchr("xX*,", *end)) {
            at = end + 1 + strspn(end + 1, " ");
            continue;
        }
        const char *prefixes = "kmgt", *prefix = *end ? strchr(prefixes, g_ascii_tolower(*end)) : NULL;
        if (prefix)
            product *= pow(end[1] == 'i' ? 1024 : 1000, (double)(prefix - prefixes + 1));
        return pm_word_index(end + (prefix != NULL), "|b|ib|)") >= 0 && isfinite(product) ? product : NAN;
    }
    return NAN;
}

static double *numbers_of(const PmParameter *parameter, size_t n_runs)
{
    g_autofree double *numbers = g_new(double, n_runs + 1);
    for (size_t r = 0; r < n_runs; r++) {
        const char *value = parameter->values[r];
        numbers[r] = NAN;
        if (r && value == parameter->values[r - 1]) {
            numbers[r] = numbers[r - 1];
            continue;
        }
        if (!value || pm_text_to_number(value, &numbers[r]) ||
            pm_word_index(value, "-|--|n/a|na|nan|null|none") >= 0) {
            numbers[r] = value && strpbrk(value, G_CSET_DIGITS) ? numbers[r] : NAN;
            continue;
        }
        if (!pm_key_is_size(parameter->kind) || isnan(numbers[r] = pm_size_number(value)))
            return NULL;
    }
    return g_steal_pointer(&numbers);
}

static void free_parameter(void *data)
{
    PmParameter *parameter = data;
    g_free(parameter->values);
    g_free(parameter->numbers);
    g_free(parameter);
}

static bool has_only_words(const PmParameter *parameter, size_t n_runs)
{
    for (size_t r = 0; r < n_runs; r++)
        if (parameter->values[r] && strpbrk(parameter->values[r], "0123456789"))
            return false;
    return true;
}

/* A name misleads where the values are of another sort: `node` with n01, `size` with small, `system` with
 * 0.02. */
static PmKeyKind kind_for_values(const PmParameter *parameter, size_t n_runs)
{
    PmKeyKind kind = parameter->kind;
    if (parameter->numbers)
        return kind == PM_KEY_MACHINE && pm_word_index(parameter->key, "system") == 0 ? PM_KEY_RESULT : kind;
    if (kind == PM_KEY_RESULT && has_only_words(parameter, n_runs))
        return pm_word_index(parameter->key, "user") == 0 ? PM_KEY_CIRCUMSTANCE : PM_KEY_OTHER;
    if (kind == PM_KEY_NODES)
        return PM_KEY_HOST;
    bool is_used_or_not =
        kind == PM_KEY_GPUS || (kind == PM_KEY_CORES && pm_count_name_is_singular(parameter->key));
    return is_used_or_not || (kind >= PM_KEY_SIZE && kind <= PM_KEY_ITERATIONS) ? PM_KEY_VARIANT : kind;
}

PmParameter *pm_parameters_add(GPtrArray *parameters, const char *key, PmKeyKind kind, const char **values,
                               size_t n_runs)
{
    PmParameter *parameter = g_new(PmParameter, 1);
    *parameter = (PmParameter){.key = pm_intern(key), .kind = kind, .values = values};
    parameter->numbers = numbers_of(parameter, n_runs);
    parameter->kind = kind_for_values(parameter, n_runs);
    parameter->role = role_of_kind(parameter->kind);
    parameter->reason = parameter->kind == PM_KEY_OTHER ? "nothing suggests another role" : BY_NAME;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (size_t r = 0; r < n_runs; r++)
        if (values[r] && (!r || values[r] != values[r - 1]))
            g_hash_table_add(met, (void *)values[r]);
    parameter->distinct = g_hash_table_size(met);
    if (g_hash_table_contains(met, pm_intern(PM_JOINED_PARTS))) {
        parameter->role = PM_ROLE_PART;
        parameter->reason = "a run has a row for each, and these were joined";
    }
    g_ptr_array_add(parameters, parameter);
    return parameter;
}

PmParameter *pm_parameters_add_numbers(GPtrArray *parameters, const char *key, PmKeyKind kind,
                                       const double *numbers, size_t n_runs)
{
    const char **values = g_new(const char *, n_runs + 1);
    for (size_t r = 0; r < n_runs; r++)
        values[r] = isfinite(numbers[r]) ? pm_number_phrase(numbers[r]) : NULL;
    return pm_parameters_add(parameters, key, kind, values, n_runs);
}

const char *pm_parameter_label(const PmParameter *parameter, size_t run)
{
    char label[128];
    const char *value = parameter->values[run];
    if (strlen(parameter->key) + strlen(value) + 2 > sizeof label)
        return pm_phrase("%s=%s", parameter->key, value);
    stpcpy(stpcpy(stpcpy(label, parameter->key), "="), value);
    return pm_intern(label);
}

PmParameter *pm_parameters_find(const GPtrArray *parameters, const char *key)
{
    PmParameter *other_case = NULL;
    for (size_t i = 0; i < parameters->len; i++) {
        PmParameter *parameter = parameters->pdata[i];
        if (strcmp(parameter->key, key) == 0)
            return parameter;
        if (!other_case && g_ascii_strcasecmp(parameter->key, key) == 0)
            other_case = parameter;
    }
    return other_case;
}

static bool give_role(const GPtrArray *parameters, PmPair given, size_t n_runs, GError **error)
{
    PmParameter *parameter = pm_parameters_find(parameters, given.key);
    if (!parameter) {
        g_autoptr(GPtrArray) keys = g_ptr_array_new();
        for (size_t i = 0; i < parameters->len; i++)
            g_ptr_array_add(keys, (void *)((PmParameter *)parameters->pdata[i])->key);
        g_autofree char *hint = pm_suggest(given.key, keys);
        return pm_fail(error, "no run has the key '%s', which --role or --pool names; %s", given.key, hint);
    }
    parameter->role = (PmKeyRole)pm_word_index(given.value, PM_ROLE_NAMES);
    parameter->kind = ROLES[parameter->role].kind;
    parameter->reason = "you said so";
    parameter->is_given = true;
    g_free(parameter->numbers);
    parameter->numbers = numbers_of(parameter, n_runs);
    return parameter->numbers || (parameter->role != PM_ROLE_SIZE && parameter->role != PM_ROLE_WORK) ||
           pm_fail(error, "--role: a %s must be a number, and '%s' holds text; use --series for it",
                   given.value, given.key);
}

/* CUBE and TAU give the shape of a network as "Torus Size", with a value such as (4,4,2). */
static bool is_topology(const PmMetadataColumn *column, const PmRunSummary *first)
{
    return !pm_run_is_row(first) && g_str_has_suffix(column->key, " Size") && column->values[0] &&
           *column->values[0] == '(' &&
           !pm_has_word(column->key, "problem|mesh|grid|domain|matrix|global|local");
}

GPtrArray *pm_parameters_new(const GPtrArray *runs, const PmMetadata *roles, GError **error)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(free_parameter);
    g_autoptr(GPtrArray) columns = pm_run_metadata_columns(runs);
    for (size_t i = 0; i < columns->len; i++) {
        PmMetadataColumn *column = columns->pdata[i];
        PmKeyKind kind =
            g_str_has_suffix(column->key, PM_RECORDED_SUFFIX) || is_topology(column, runs->pdata[0])
                ? PM_KEY_CIRCUMSTANCE
                : pm_key_kind(column->key);
        pm_parameters_add(parameters, column->key, kind, g_steal_pointer(&column->values), runs->len);
    }
    for (size_t i = 0; roles && i < roles->len; i++)
        if (pm_parameters_find(parameters, pm_metadata_at(roles, i).key) &&
            !give_role(parameters, pm_metadata_at(roles, i), runs->len, error))
            return NULL;
    return g_steal_pointer(&parameters);
}

bool pm_parameters_finish_roles(const GPtrArray *parameters, const PmMetadata *roles, size_t n_runs,
                                GError **error)
{
    for (size_t i = 0; roles && i < roles->len; i++) {
        const PmParameter *parameter = pm_parameters_find(parameters, pm_metadata_at(roles, i).key);
        if (!(parameter && parameter->is_given) &&
            !give_role(parameters, pm_metadata_at(roles, i), n_runs, error))
            return false;
    }
    return true;
}

PmMetadata *pm_roles_among(const PmMetadata *roles, const GPtrArray *runs)
{
    PmMetadata *known = pm_metadata_new();
    for (size_t i = 0; roles && i < roles->len; i++)
        for (size_t r = 0; r < runs->len; r++)
            if (pm_metadata_get(((PmRunSummary *)runs->pdata[r])->metadata, pm_metadata_at(roles, i).key))
                pm_metadata_put(known, pm_metadata_at(roles, i));
    return known;
}

void pm_parameter_decide(PmParameter *parameter, PmKeyRole role, const char *reason)
{
    if (parameter->is_given)
        return;
    parameter->role = role;
    parameter->reason = reason;
}

bool pm_parameter_is_round(const PmParameter *parameter, size_t n_runs)
{
    for (size_t r = 0; parameter->numbers && r < n_runs; r++) {
        double number = fabs(parameter->numbers[r]);
        /* Its first three digits, of which 1.25 and 7.5 are round too. */
        double digits = number / pow(10, floor(log10(number)) - 2);
        int exponent;
        if (number > 0 && frexp(number, &exponent) != 0.5 && fabs(remainder(digits, 25)) > 1e-6 &&
            (number < 100 || fabs(remainder(digits, 10)) > 1e-6))
            return false;
    }
    return parameter->numbers != NULL;
}
