#include "loaders/formats/json/flatten.h"

#include <string.h>

#include "core/base/limits.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "core/vocabulary/key_kinds.h"
#include "loaders/formats/json/shapes.h"
#include "loaders/tables/grid.h"

/* Objects that only group their members, so that these keep their own names. */
#define GROUPS \
    "config|configuration|cfg|params|parameters|settings|options|args|setup|input|inputs|env|environment|" \
    "resources|job|run|meta|metadata|info|result|results|metrics|measurements|stats|statistics|summary|" \
    "data|output|values|runs|samples|scaling"

enum {
    DEEPEST = 32,
    LONGEST_JOINED_LIST = 4, /* such as the sides of a grid */
    MOST_STEPS = 4 * PM_MOST_TABLE_CELLS,
};

/* One row of an object whose members are columns: every list of this length gives the element at `index`, and
 * every map with this key gives that member. */
typedef struct Pick {
    size_t length, index;
    const char *key;
    const struct Pick *outer;
} Pick;

typedef struct {
    const char *key; /* in the object that holds it; may be NULL */
    const char *name;
    json_t *value;
    const Pick *picks; /* those that are yet to be applied within it */
} Member;

typedef struct {
    const char *path;
    GPtrArray *grids;
    GHashTable *by_title;
    PmJsonSenses senses;
    GArray *fields; /* of PmPair: the cells of the row to come */
    const char *title;
    size_t line, rows, steps, depth;
    bool numbers_rows; /* the file is one value, so its records are numbered in place of lines */
    GError **error;
} Walk;

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it. */

static bool visit(Walk *walk, Member member);

static void push(Walk *walk, const char *name, const char *cell)
{
    g_array_append_vals(walk->fields, &(PmPair){name, cell}, 1);
}

/* For a key that the walk makes up, at each level that needs one. */
static const char *unused_name(const Walk *walk, const char *name)
{
    size_t uses = 0;
    for (size_t i = 0; i < walk->fields->len; i++)
        uses += g_str_has_prefix(g_array_index(walk->fields, PmPair, i).key, name) != 0;
    return uses ? pm_phrase("%s %zu", name, uses + 1) : name;
}

static bool emit(Walk *walk)
{
    PmGrid *grid = g_hash_table_lookup(walk->by_title, walk->title);
    if (!grid) {
        grid = pm_grid_of_records(walk->path, walk->title);
        g_hash_table_insert(walk->by_title, (void *)walk->title, grid);
        g_ptr_array_add(walk->grids, grid);
    }
    walk->rows++;
    walk->steps += MAX(walk->fields->len, grid->columns->len);
    if (!pm_grid_add_row(grid, walk->numbers_rows ? walk->rows : walk->line, NULL, walk->error))
        return false;
    for (size_t i = 0; i < walk->fields->len; i++)
        pm_grid_put(grid, g_array_index(walk->fields, PmPair, i).key,
                    g_array_index(walk->fields, PmPair, i).value);
    return true;
}

static bool is_group(const char *key)
{
    return !key || pm_word_index(key, GROUPS) >= 0;
}

/* A pick is used up by the value that it selects from, or a square matrix would give its diagonal. */
static Member picked(Member member)
{
    for (const Pick *pick = member.picks; pick; pick = pick->outer) {
        if (!pick->key && !(pm_json_is_list(member.value) && json_array_size(member.value) == pick->length))
            continue;
        if (pick->key && !json_object_get(member.value, pick->key))
            continue;
        const Pick *outer = pick->outer;
        member.value =
            pick->key ? json_object_get(member.value, pick->key) : json_array_get(member.value, pick->index);
        member.picks = outer;
        return member;
    }
    return member;
}

static bool is_list_or_map(json_t *value)
{
    return pm_json_is_list(value) || pm_json_is_map(value);
}

/* The name of a member of an object that is itself called `outer`. */
static const char *name_within(Walk *walk, const char *outer, const char *key)
{
    bool is_free_count = (pm_json_sense_of_key(&walk->senses, key) & PM_JSON_COUNT) && outer &&
                         pm_word_index(outer, "mpi|omp|openmp|slurm|parallel|parallelism") >= 0;
    if (is_group(outer) || is_free_count)
        return key;
    return is_group(key) ? outer : pm_phrase("%s.%s", outer, key);
}

/* A nested object describes the same run, unless it has counts and measures of its own, or further records.
 */
static bool holds_runs(Walk *walk, Member member)
{
    unsigned both = PM_JSON_COUNT | PM_JSON_MEASURE;
    const char *key;
    json_t *inner;
    bool has_count = false;
    json_object_foreach(member.value, key, inner)
    {
        bool is_column = pm_json_is_map(inner);
        has_count |=
            !is_column &&
            ((pm_json_sense_of_key(&walk->senses, key) | pm_json_sense_within(&walk->senses, inner)) &
             PM_JSON_COUNT);
    }
    return has_count && (pm_json_sense_within(&walk->senses, member.value) & both) == both;
}

/* Pushes the object's scalars, also those of nested objects, and lists its other members in `rest`. */
static void gather(Walk *walk, Member object, const char *outer, size_t depth, GArray *rest)
{
    const char *key, *unit = pm_json_text(object.value, "unit");
    json_t *value;
    json_object_foreach(object.value, key, value)
    {
        Member member = picked((Member){key, name_within(walk, outer, key), value, object.picks});
        const char *cell = pm_json_cell(member.value);
        walk->steps++;
        if (outer && unit && !is_group(outer) && pm_word_index(key, "value|unit") >= 0 && cell) {
            if (pm_word_index(key, "value") == 0)
                push(walk, pm_phrase("%s (%s)", outer, unit), cell);
        } else if (cell) {
            push(walk, member.name, cell);
        } else if (json_is_object(member.value) && !pm_json_is_map(member.value) && depth < DEEPEST &&
                   !holds_runs(walk, member)) {
            gather(walk, member, member.name, depth + 1, rest);
        } else if (json_array_size(member.value) || json_object_size(member.value)) {
            g_array_append_val(rest, member);
        }
    }
}

static unsigned sense_of_fields(Walk *walk, size_t first)
{
    unsigned sense = 0;
    for (size_t i = first; i < walk->fields->len; i++) {
        PmPair field = g_array_index(walk->fields, PmPair, i);
        unsigned own = pm_json_sense_of_key(&walk->senses, field.key);
        sense |= own && pm_cell_is_numeric(field.value) ? own : 0;
    }
    return sense;
}

static unsigned sense_of_member(Walk *walk, const Member *member)
{
    return pm_json_sense_of_key(&walk->senses, member->name) |
           pm_json_sense_within(&walk->senses, member->value);
}

/* The member whose elements number the rows: a list of counts, a map, or one of two lists of equal length. */
static const Member *find_axis(Walk *walk, const GArray *rest, bool has_count)
{
    const Member *first = (const void *)rest->data, *end = first + rest->len, *twin = NULL;
    for (const Member *member = first; member < end; member++) {
        if (!is_list_or_map(member->value))
            continue;
        if (pm_json_sense_of_key(&walk->senses, member->name) & PM_JSON_COUNT)
            return member;
        /* Maps of whole records are variants. */
        if (json_is_object(json_object_iter_value(json_object_iter(member->value))) &&
            !(pm_json_sense_of_key(&walk->senses, member->name) & PM_JSON_MEASURE))
            continue;
        if (!twin && !has_count && member + 1 < end && is_list_or_map(member[1].value) &&
            json_array_size(member->value) == json_array_size(member[1].value) &&
            json_object_size(member->value) == json_object_size(member[1].value))
            twin = member;
    }
    return twin;
}

/* Pushes the number of a map's key, unless it only numbers rows, as those of pandas do from 0. */
static void push_map_key(Walk *walk, const Member *map, const char *key)
{
    const char *noun, *number = pm_json_map_number(key, &noun), *name = map->key ? map->key : "";
    name += g_str_has_prefix(name, "by_") || g_str_has_prefix(name, "by ") ? strlen("by_") : 0;
    for (void *at = json_object_iter(map->value); !noun && at && g_ascii_isalpha(*key);
         at = json_object_iter_next(map->value, at))
        pm_json_map_number(json_object_iter_key(at), &noun);
    PmKeyKind kind = pm_key_kind(name);
    if (json_object_get(map->value, "0"))
        push(walk, pm_has_word(name, "rank|ranks") && name != map->key ? "rank" : "index", number);
    else if (noun || pm_key_counts_workers(kind) || pm_key_is_size(kind) || pm_has_word(name, "sizes"))
        push(walk, noun ? noun : name, number);
    else
        push(walk, unused_name(walk, "key"), number);
}

/* The cells of a short list as one, or else nothing. */
static void push_joined(Walk *walk, const Member *list)
{
    if (json_array_size(list->value) > LONGEST_JOINED_LIST)
        return;
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list->value); i++) {
        const json_t *element = json_array_get(list->value, i);
        const char *cell = pm_json_cell(element);
        g_string_append_printf(joined, "%s%s",
                               !i                        ? ""
                               : json_is_number(element) ? "x"
                                                         : " ",
                               cell ? cell : "");
    }
    push(walk, list->name, pm_intern(joined->str));
}

static bool visit_inner(Walk *walk, const Member *member, bool has_siblings)
{
    size_t had = walk->fields->len;
    const char *title = walk->title;
    bool is_records = json_is_array(member->value) && !pm_json_is_list(member->value);
    if (is_records && has_siblings)
        walk->title = pm_intern(member->key);
    else if (json_is_object(member->value) && !pm_json_is_map(member->value) && !is_group(member->key))
        push(walk,
             unused_name(walk,
                         pm_text_matches("(?i)"
                                         "^(run|rep|repeat|trial|try|job|test|exp|experiment)?[ _-]?\\d+$",
                                         member->key)
                             ? "label"
                             : "variant"),
             member->key);
    else if (has_siblings && !is_records)
        push(walk, unused_name(walk, "variant"), member->name);
    bool keeps_name = (pm_json_sense_of_key(&walk->senses, member->name) & PM_JSON_MEASURE) || !has_siblings;
    bool ok =
        visit(walk, (Member){member->key, keeps_name ? member->name : NULL, member->value, member->picks});
    g_array_set_size(walk->fields, (unsigned)had);
    walk->title = title;
    return ok;
}

/* How likely a member is to hold the runs of an object whose own scalars have the sense `own`; 0 for not at
 * all. */
static int score_as_inner(Walk *walk, const Member *member, unsigned own, bool has_count)
{
    unsigned sense = sense_of_member(walk, member);
    bool is_list = pm_json_is_list(member->value), has_measure = own & PM_JSON_MEASURE;
    if (has_count && has_measure && pm_json_is_map(member->value))
        return 0;
    if ((sense & PM_JSON_COUNT) && (sense & PM_JSON_MEASURE))
        return 5;
    if (has_measure && (has_count || is_list))
        return 0;
    if (sense & PM_JSON_MEASURE)
        return is_list && (sense & PM_JSON_RUN_TIME) ? 4 : 3;
    if (has_measure)
        return 0;
    if (sense & PM_JSON_COUNT)
        return 2;
    return !is_list || json_is_array(json_array_get(member->value, 0)) || is_group(member->key) ||
           (has_count && pm_key_kind(member->name) == PM_KEY_OTHER);
}

static GPtrArray *find_inner(Walk *walk, const GArray *rest, unsigned own, bool has_count)
{
    GPtrArray *inner = g_ptr_array_new();
    int best = 1;
    for (const Member *member = (const void *)rest->data; member < &g_array_index(rest, Member, rest->len);
         member++) {
        int score = score_as_inner(walk, member, own, has_count);
        if (score > best)
            g_ptr_array_set_size(inner, 0);
        if (score >= best)
            g_ptr_array_add(inner, (void *)member);
        best = MAX(best, score);
    }
    return inner;
}

static bool visit_record(Walk *walk, Member record, const char *outer);

static bool visit_rows(Walk *walk, Member record, const char *outer, Member axis)
{
    size_t had = walk->fields->len;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(axis.value); i++) {
        Pick pick = {json_array_size(axis.value), i, NULL, record.picks};
        ok = visit_record(walk, (Member){record.key, record.name, record.value, &pick}, outer);
    }
    for (void *at = json_object_iter(axis.value); ok && at; at = json_object_iter_next(axis.value, at)) {
        Pick pick = {.key = json_object_iter_key(at), .outer = record.picks};
        bool holds_counts = pm_json_cell(json_object_iter_value(at)) &&
                            (pm_json_sense_of_key(&walk->senses, axis.name) & PM_JSON_COUNT);
        if (!holds_counts)
            push_map_key(walk, &(Member){record.key, record.name, axis.value, NULL}, pick.key);
        ok = visit_record(walk, (Member){record.key, record.name, record.value, &pick}, outer);
        g_array_set_size(walk->fields, (unsigned)had);
    }
    return ok;
}

/* Rows of cells, named by `names` or else by their positions. */
static bool visit_matrix(Walk *walk, const json_t *rows, size_t first, const json_t *names)
{
    size_t had = walk->fields->len;
    for (size_t row = first; row < json_array_size(rows); row++) {
        const json_t *cells = json_array_get(rows, row);
        for (size_t i = 0; i < json_array_size(cells); i++) {
            const char *name = pm_json_cell(json_array_get(names, i));
            push(walk, name ? name : pm_phrase("%zu", i + 1), pm_json_cell(json_array_get(cells, i)));
        }
        if (!emit(walk))
            return false;
        g_array_set_size(walk->fields, (unsigned)had);
    }
    return true;
}

static bool check_effort(const Walk *walk)
{
    return (walk->depth <= DEEPEST && walk->steps <= MOST_STEPS && walk->grids->len <= PM_MOST_TABLES) ||
           pm_fail(walk->error,
                   "%s: is over the limit of %d levels, %d tables or %d cells; save its runs as a list of "
                   "records",
                   walk->path, DEEPEST, PM_MOST_TABLES, PM_MOST_TABLE_CELLS);
}

/* pandas writes the names of the columns apart from the rows. */
static const json_t *names_beside_rows(const GArray *rest, const json_t **rows)
{
    const json_t *names = NULL;
    *rows = NULL;
    for (const Member *member = (const void *)rest->data; member < &g_array_index(rest, Member, rest->len);
         member++) {
        const json_t *first = json_array_get(member->value, 0);
        if (json_is_string(first) && pm_word_index(member->key, "columns|header|headers|fields") >= 0)
            names = member->value;
        else if (json_is_array(first))
            *rows = member->value;
    }
    return *rows ? names : NULL;
}

static bool visit_members(Walk *walk, const GArray *rest, size_t first_own, bool has_count)
{
    g_autoptr(GPtrArray) inner =
        find_inner(walk, rest, rest->len ? sense_of_fields(walk, first_own) : 0, has_count);
    for (const Member *member = (const void *)rest->data; member < &g_array_index(rest, Member, rest->len);
         member++)
        if (pm_json_is_list(member->value) && pm_key_kind(member->name) < PM_KEY_LABEL)
            push_joined(walk, member);
    /* A time around the runs is that of them all, or a date. */
    for (size_t i = walk->fields->len; inner->len && i-- > first_own;)
        if (pm_json_sense_of_key(&walk->senses, g_array_index(walk->fields, PmPair, i).key) & PM_JSON_MEASURE)
            g_array_remove_index(walk->fields, (unsigned)i);
    for (size_t i = 0; i < inner->len; i++)
        if (!visit_inner(walk, inner->pdata[i], inner->len > 1))
            return false;
    return inner->len || emit(walk);
}

static bool visit_record(Walk *walk, Member record, const char *outer)
{
    size_t had = walk->fields->len;
    /* Sized, so that it has an address even while it is empty. */
    g_autoptr(GArray) rest = g_array_sized_new(false, false, sizeof(Member), 1);
    walk->depth++;
    gather(walk, record, outer, 0, rest);
    bool has_count = rest->len && (sense_of_fields(walk, 0) & PM_JSON_COUNT);
    const json_t *rows, *names = names_beside_rows(rest, &rows);
    const Member *axis = names ? NULL : find_axis(walk, rest, has_count);
    bool is_by_count = axis && json_is_object(json_object_iter_value(json_object_iter(axis->value))) &&
                       (pm_json_sense_of_key(&walk->senses, axis->name) & PM_JSON_COUNT);
    bool ok = check_effort(walk);
    if (ok && axis && !is_by_count && rest->len > 1) {
        g_array_set_size(walk->fields, (unsigned)had);
        ok = visit_rows(walk, record, outer, *axis);
    } else if (ok) {
        ok = names ? visit_matrix(walk, rows, 0, names) : visit_members(walk, rest, had, has_count);
    }
    g_array_set_size(walk->fields, (unsigned)had);
    walk->depth--;
    return ok;
}

static bool visit_array(Walk *walk, Member array)
{
    const json_t *first = json_array_get(array.value, 0);
    if (pm_json_cell(json_array_get(first, 0)) && json_array_size(first) > 1) {
        bool has_header = json_is_string(json_array_get(first, json_array_size(first) - 1));
        return visit_matrix(walk, array.value, has_header, has_header ? first : NULL);
    }
    for (size_t i = 0; i < json_array_size(array.value); i++)
        if (!visit(walk, (Member){array.key, array.name, json_array_get(array.value, i), array.picks}))
            return false;
    return true;
}

static bool visit_map(Walk *walk, Member map)
{
    size_t had = walk->fields->len;
    const char *key;
    json_t *value;
    json_object_foreach(map.value, key, value)
    {
        push_map_key(walk, &map, key);
        if (!visit(walk, (Member){NULL, map.name, value, map.picks}))
            return false;
        g_array_set_size(walk->fields, (unsigned)had);
    }
    return true;
}

static bool visit(Walk *walk, Member member)
{
    const char *cell = pm_json_cell(member.value);
    bool names_measure = member.name && (pm_json_sense_of_key(&walk->senses, member.name) & PM_JSON_MEASURE);
    if (cell) {
        push(walk, names_measure ? member.name : "value", cell);
        bool ok = check_effort(walk) && emit(walk);
        g_array_set_size(walk->fields, walk->fields->len - 1);
        return ok;
    }
    if (json_is_object(member.value) && !pm_json_is_map(member.value))
        return visit_record(walk, member, NULL);
    walk->depth++;
    bool ok = check_effort(walk) &&
              (json_is_array(member.value) ? visit_array(walk, member) : visit_map(walk, member));
    walk->depth--;
    return ok;
}

/* NOLINTEND(misc-no-recursion) */

bool pm_json_flatten(const char *path, const GArray *values, GPtrArray *grids, GError **error)
{
    g_autoptr(GHashTable) by_title = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(PmPair));
    Walk walk = {path,          grids, by_title, pm_json_senses(), fields, .numbers_rows = values->len == 1,
                 .error = error};
    bool ok = true;
    for (size_t i = 0; ok && i < values->len; i++) {
        walk.line = g_array_index(values, PmJsonValue, i).line;
        ok = visit(&walk, (Member){.value = g_array_index(values, PmJsonValue, i).value});
    }
    pm_json_senses_clear(&walk.senses);
    return ok;
}
