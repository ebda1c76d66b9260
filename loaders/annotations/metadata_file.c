#include "loaders/annotations/metadata_file.h"

#include <jansson.h>
#include <string.h>

#include "core/base/notes.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "loaders/io/open.h"
#include "loaders/parse/csv_reader.h"

#define KEY_NAMES "key|name|parameter|attribute|property|setting|field|variable"

/* The groups are the key, and the value if it is in quotes or else if it is not. In a line with '=', a colon
 * ends the key only before a blank. Nothing is tried twice, so a long line takes linear time. */
#define ASSIGNMENT \
    "^(?>(?:export\\s++(?![=:])|declare\\s+-x\\s+)?)" \
    "(?>(?|(?=[^=]*+=)([^=]+?)(?:=|:\\s)|([^=]+?)(?<!:):(?!:)))\\s*+" \
    "(?:(\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+')\\s*+(?:#.*)?|(?![\"'])(.*?)(?:\\s#\\s.*)?)$"

enum {
    LONGEST_KEY = 4096
};

struct PmMetadataFile {
    char *path;
    bool by_trial;
    GHashTable *pairs; /* a PmMetadata by interned trial name; by "" unless it is by trial */
    GPtrArray *unused; /* of those names */
};

void pm_metadata_file_free(PmMetadataFile *file)
{
    g_free(file->path);
    g_hash_table_unref(file->pairs);
    g_ptr_array_unref(file->unused);
    g_free(file);
}

static PmMetadata *pairs_of(PmMetadataFile *file, const char *trial)
{
    void *name = (void *)pm_intern(trial);
    if (!g_hash_table_contains(file->pairs, name)) {
        g_hash_table_insert(file->pairs, name, pm_metadata_new());
        g_ptr_array_add(file->unused, name);
    }
    return g_hash_table_lookup(file->pairs, name);
}

/* `line` is 0 where it is not known. */
static bool add_pair(PmMetadataFile *file, size_t line, const char *trial, const char *key, const char *value,
                     GError **error)
{
    g_autofree char *place = g_strdup_printf(line ? "%s:%zu" : "%s", file->path, line);
    if (!*key)
        return pm_fail(error, "%s: the value '%.60s' has no key; name it or remove it", place, value);
    PmMetadata *pairs = pairs_of(file, trial);
    PmPair pair = {pm_intern(key), pm_intern(value)};
    for (size_t i = 0; i < pairs->len; i++) {
        PmPair known = pm_metadata_at(pairs, i);
        if (known.key == pair.key && known.value != pair.value)
            return pm_fail(error, "%s: '%s' is given as both '%.60s' and '%.60s'; keep one", place, key,
                           pm_shown_value(pair.key, known.value), pm_shown_value(pair.key, pair.value));
    }
    pm_metadata_put(pairs, pair);
    return pairs->len <= PM_MOST_KEYS ||
           pm_fail(error, "%s: a trial has more than %d keys, which is the limit; remove some", place,
                   PM_MOST_KEYS);
}

/* The fewest digits that give the same number, so that 0.1 stays 0.1. */
static char *json_text(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    for (size_t digits = 15;; digits++) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(digits));
        char *copy = g_strdup(text);
        free(text);
        if (!json_is_real(value) || g_ascii_strtod(copy, NULL) == json_real_value(value))
            return copy;
        g_free(copy);
    }
}

/* Jansson limits the depth. NOLINTNEXTLINE(misc-no-recursion) */
static bool add_object(PmMetadataFile *file, const char *prefix, json_t *object, GError **error)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *value = json_object_iter_value(at);
        g_autofree char *key = g_strconcat(prefix, *prefix ? "." : "", json_object_iter_key(at), NULL);
        if (strlen(key) > LONGEST_KEY)
            return pm_fail(error, "%s: the key '%.60s...' is over the limit of %d bytes; shorten it",
                           file->path, key, LONGEST_KEY);
        g_autofree char *text = json_is_object(value) || json_is_null(value) ? NULL : json_text(value);
        if (json_is_object(value) ? !add_object(file, key, value, error)
                                  : !add_pair(file, 0, "", key, text ? text : "", error))
            return false;
    }
    return true;
}

static bool read_json(PmMetadataFile *file, const char *text, GError **error)
{
    json_error_t fault;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return pm_fail(error, "%s:%d: %s; correct the JSON", file->path, fault.line, fault.text);
    bool ok = add_object(file, "", root, error);
    json_decref(root);
    return ok;
}

static bool is_comment(const char *line)
{
    return *line == '#' || !line[strspn(line, "-,; \t")];
}

static bool read_assignments(PmMetadataFile *file, char **lines, GError **error)
{
    g_autoptr(GRegex) map = g_regex_new(ASSIGNMENT, G_REGEX_RAW, 0, NULL);
    for (size_t i = 0; lines[i]; i++) {
        if (is_comment(g_strstrip(lines[i])))
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(map, lines[i], 0, &match))
            return pm_fail(error, "%s:%zu: '%.60s' is not KEY=VALUE; correct it, or start it with #",
                           file->path, i + 1, lines[i]);
        g_autofree char *key = g_match_info_fetch(match, 1);
        g_autofree char *quoted = g_match_info_fetch(match, 2);
        g_autofree char *value = *quoted ? g_shell_unquote(quoted, NULL) : g_match_info_fetch(match, 3);
        if (!add_pair(file, i + 1, "", g_strchomp(key), *quoted ? value : g_strchomp(value), error))
            return false;
    }
    return true;
}

static const char *text_in(const PmCsvReader *csv, int column)
{
    return pm_cell_unguard(pm_csv_cell(csv, column));
}

/* A `key_column` of -1 takes the key from the header. Only such a column of its own shows that "2,048" is a
 * number; among other values it may be a list of CPUs. */
static bool add_cell(PmMetadataFile *file, const PmCsvReader *csv, const char *trial, int key_column,
                     int column, GError **error)
{
    bool has_own_column = key_column < 0;
    const char *key = has_own_column ? csv->header->pdata[column] : text_in(csv, key_column);
    const char *cell = text_in(csv, column);
    bool semicolons = csv->layout.separator == ';';
    bool has_decimal_comma = strchr(cell, ',') && (semicolons || csv->layout.decimal_mark == ',');
    char mark = (char)(has_decimal_comma ? ',' : pm_csv_mark(csv, column));
    bool may_be_number = has_decimal_comma || (has_own_column && !strchr(cell, ' '));
    g_autofree char *value = may_be_number ? pm_cell_plain(cell, mark) : g_strdup(cell);
    double number;
    if (strcmp(value, cell) != 0)
        pm_note("%s: '%s' is read as the number %s", file->path, cell, value);
    else if ((has_own_column || semicolons) &&
             pm_cell_number(cell, (char)(may_be_number ? mark : PM_MARK_UNKNOWN), &number) ==
                 PM_CELL_AMBIGUOUS)
        pm_warn("%s:%zu: '%s' may hold decimals or thousands, and is kept as it is written", file->path,
                csv->line, cell);
    return add_pair(file, csv->line, trial, key, value, error);
}

static bool next_row(PmCsvReader *csv, GError **error)
{
    return pm_csv_next(csv, error) && pm_csv_check_width(csv, !csv->row->terminated, error);
}

static bool read_table(PmMetadataFile *file, PmCsvReader *csv, GError **error)
{
    int trial = pm_csv_column(csv, "trial"), key = pm_csv_column(csv, KEY_NAMES);
    int value = pm_csv_column(csv, "value");
    bool is_long = key >= 0 && value >= 0;
    file->by_trial = trial >= 0;
    for (int i = 0; is_long && i < (int)csv->width; i++)
        if (i != trial && i != key && i != value && *(char *)csv->header->pdata[i])
            pm_note("%s: the column '%s' is not used", file->path, (char *)csv->header->pdata[i]);
    while (next_row(csv, error)) {
        const char *name = text_in(csv, trial);
        if (file->by_trial && !*name)
            return pm_csv_refuse_cell(csv, trial, PM_CELL_TEXT, "the name of a trial", error);
        pairs_of(file, name);
        if (is_long && !add_cell(file, csv, name, key, value, error))
            return false;
        for (int i = 0; !is_long && i < (int)MIN(csv->width, csv->row->cells->len); i++)
            if (i != trial && *text_in(csv, i) && !add_cell(file, csv, name, -1, i, error))
                return false;
    }
    return !*error;
}

static bool read_two_columns(PmMetadataFile *file, PmStream *stream, char separator, GError **error)
{
    g_autoptr(PmCsvRecord) row = pm_csv_record_new();
    PmCsvReader csv = {file->path, stream, {.separator = separator}, .width = 2, .row = row, .next_line = 1};
    while (pm_csv_next(&csv, error)) {
        if (row->cells->len < 2 || row->filled > 1U + (*text_in(&csv, 1) != '\0'))
            return pm_fail(error,
                           "%s:%zu: the row has %zu cell%s, not a key and a value; a table of trials needs a "
                           "column named trial",
                           file->path, csv.line, row->filled, pm_plural(row->filled));
        if (!add_cell(file, &csv, "", 0, 1, error))
            return false;
    }
    return !*error;
}

static bool is_header(const GPtrArray *names)
{
    return names->len > 1 &&
           (pm_header_column(names, "trial") >= 0 ||
            (pm_header_column(names, KEY_NAMES) >= 0 && pm_header_column(names, "value") >= 0));
}

/* The separator of a first line that is a row of cells, or 0 for one that is an assignment. */
static char separator_in(char **lines)
{
    while (*lines && is_comment(g_strchug(*lines)))
        lines++;
    g_autoptr(GRegex) row =
        g_regex_new("^(?:\"[^\"]*\"|[^=:,;\t]|:(?!\\s))*+([,;\t])(?!\\s*[=:]\\s)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!*lines || !g_regex_match(row, *lines, 0, &match) || !g_match_info_fetch_pos(match, 1, &start, NULL))
        return 0;
    return (*lines)[start];
}

/* A row "trial,3" among other pairs is no header. */
static bool is_table(const PmCsvReader *csv)
{
    char separator = csv->layout.separator;
    return separator != ' ' && !(csv->width == 2 && pm_csv_column(csv, "trial") == 0 && csv->layout.title &&
                                 strchr(csv->layout.title, separator));
}

static bool read_content(PmMetadataFile *file, PmStream *stream, GError **error)
{
    size_t length;
    const char *text = pm_stream_peek(stream, PM_LONGEST_LINE + 1, &length);
    if (length > PM_LONGEST_LINE)
        return pm_fail(error, "%s: is over the limit of %d MB for metadata; is it the right file?",
                       file->path, PM_LONGEST_LINE >> 20);
    if (strlen(text) < length)
        return pm_fail(error, "%s: is not plain text; save it as text or CSV in UTF-8", file->path);
    if (text[strspn(text, " \t\r\n")] == '{')
        return read_json(file, text, error);
    g_autoptr(PmCsvReader) csv = pm_csv_find_words(file->path, stream, is_header);
    if (csv && is_table(csv))
        return pm_csv_check_key_count(csv, error) && read_table(file, csv, error);
    g_auto(GStrv) lines =
        g_regex_split_simple("\r{0,2}\n|\r", pm_stream_peek(stream, 1, &length), G_REGEX_RAW, 0);
    char separator = separator_in(lines);
    return separator ? read_two_columns(file, stream, separator, error)
                     : read_assignments(file, lines, error);
}

PmMetadataFile *pm_metadata_file_read(const char *path, GError **error)
{
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    if (!stream)
        return NULL;
    g_autoptr(PmMetadataFile) file = g_new(PmMetadataFile, 1);
    *file = (PmMetadataFile){.path = g_strdup(strcmp(path, "-") == 0 ? "standard input" : path),
                             .pairs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                             .unused = g_ptr_array_new()};
    GError *fault = NULL;
    if (read_content(file, stream, &fault) && !g_hash_table_size(file->pairs))
        pm_fail(&fault, "%s: holds no metadata; write a KEY=VALUE on each line", file->path);
    if (pm_stream_check(stream, &fault) && !fault)
        return g_steal_pointer(&file);
    g_propagate_error(error, fault);
    return NULL;
}

void pm_metadata_file_apply(PmMetadataFile *file, const char *trial_name, PmMetadata *metadata)
{
    void *name = (void *)pm_intern(file->by_trial ? trial_name : "");
    const PmMetadata *pairs = g_hash_table_lookup(file->pairs, name);
    if (!pairs)
        pm_warn("%s: has no row for the trial '%s'", file->path, trial_name);
    for (size_t i = 0; pairs && i < pairs->len; i++)
        pm_metadata_put(metadata, pm_metadata_at(pairs, i));
    g_ptr_array_remove(file->unused, name);
}

bool pm_metadata_file_has_row(const PmMetadataFile *file, const char *trial_name)
{
    return g_hash_table_contains(file->pairs, pm_intern(trial_name));
}

void pm_metadata_file_warn_of_unused(const PmMetadataFile *file)
{
    if (!file->by_trial || !file->unused->len)
        return;
    g_autofree char *names = pm_join_some(file->unused, 8);
    pm_warn("%s: the rows for %s match no trial, and are not used", file->path, names);
}
