#include "loaders/discovery/rank_names.h"

#include <string.h>

#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/regex.h"
#include "core/base/text.h"
#include "loaders/discovery/rank_commands.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"

#define VALGRIND_PART "(?i)(?:grind|\\.out).*?[._-]\\d+\\K(\\.\\d+)?(-\\d\\d+)?(?=(\\.gz)?$)"
#define NAMED_NUMBER "(?i)(?:rank|pid)[._-]?(\\d{1,9})(?![[:alnum:]])"
#define LAST_NUMBER ".*(?<![[:alnum:]])(\\d{1,9})(?![[:alnum:]])"
#define NUMBER_IN_WORD "(?i).*[a-z](\\d{1,9})(?![[:alnum:]])"
#define RUN_WORD "(?<![a-z])(run|rep|repeat|trial|try|step|v|version)[._-]?$"

/* What a name says of its number. */
typedef enum {
    BARE_NUMBER,  /* perf.3.txt */
    RANK,         /* rank3.txt */
    PROCESS_ID,   /* pid-4711.txt, gmon.out.4711 */
    PART_OF_WORD, /* perf3.txt, which may as well mean three cores */
    TOLD,         /* the files tell their places themselves */
} Meaning;

/* The files whose paths are the same but for one number. */
typedef struct {
    char *pattern; /* with * for the number */
    const PmLoader *loader;
    GArray *files;
    Meaning meaning;
    bool is_run;
    int n_ranks; /* of files that tell their places */
} Family;

/* A file that goes by the stem of its name. */
typedef struct {
    const char *path, *stem;
    const PmLoader *loader;
} Stemmed;

typedef struct {
    GHashTable *by_pattern, *by_path, *rank_of;
    GPtrArray *families;
    GArray *stemmed; /* of Stemmed */
    Family *latest;  /* that a file has joined by its name */
} Gathering;

static void clear_file(void *file)
{
    g_free(((PmRankFile *)file)->path);
}

static void free_family(void *data)
{
    Family *family = data;
    g_free(family->pattern);
    g_array_unref(family->files);
    g_free(family);
}

static PmRankFile *file_at(const GArray *files, size_t index)
{
    return &g_array_index(files, PmRankFile, index);
}

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool find_number(const char *pattern, const char *name, int *start, int *end)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pm_regex(pattern), name, 0, &match) && g_match_info_fetch_pos(match, 1, start, end);
}

/* False if the name has no number that could be a rank. */
static bool read_name(const char *name, bool is_stem, int *start, int *end, Meaning *meaning)
{
    bool named = find_number(NAMED_NUMBER, name, start, end);
    bool apart = named || find_number(LAST_NUMBER, name, start, end);
    if (!apart && !find_number(NUMBER_IN_WORD, name, start, end))
        return false;
    g_autofree char *before = g_ascii_strdown(name, *start);
    if (named)
        *meaning = strstr(before, "rank") ? RANK : PROCESS_ID;
    else if (is_stem && !*start && !name[*end])
        *meaning = PROCESS_ID;
    else if (apart)
        *meaning = strstr(before, ".out.") ? PROCESS_ID : BARE_NUMBER;
    else
        *meaning = PART_OF_WORD;
    return !pm_text_matches(RUN_WORD, before);
}

static Family *add_family(Gathering *gathering, const char *pattern, const PmLoader *loader, Meaning meaning)
{
    Family *family = g_new(Family, 1);
    *family = (Family){.pattern = g_strdup(pattern),
                       .loader = loader,
                       .files = g_array_new(false, false, sizeof(PmRankFile)),
                       .meaning = meaning};
    g_array_set_clear_func(family->files, clear_file);
    g_ptr_array_add(gathering->families, family);
    return family;
}

static void move_file(Gathering *gathering, PmRankFile *from, Family *to)
{
    PmRankFile file = {g_steal_pointer(&from->path), from->rank};
    g_array_append_val(to->files, file);
    g_hash_table_insert(gathering->by_path, file.path, to);
}

/* Where the number starts in a name that differs from the family's in nothing else, or -1. */
static int place_in_pattern(const Family *family, const char *path, const char *name)
{
    size_t folder = (size_t)(name_in(path) - path), start = 0;
    const char *pattern = family->pattern + folder;
    if (strncmp(family->pattern, path, folder) != 0 || strchr(name, '*'))
        return -1;
    while (name[start] && name[start] == pattern[start])
        start++;
    size_t digits = strspn(name + start, G_CSET_DIGITS);
    return pattern[start] == '*' && digits >= 1 && digits <= 9 &&
                   strcmp(name + start + digits, pattern + start + 1) == 0
               ? (int)start
               : -1;
}

/* A file of no known format can join a family, but not start one. */
static Family *find_family(Gathering *gathering, const char *path, const char *name, const PmLoader *loader,
                           int *start)
{
    /* Most files follow one of their own family, and need no regular expression. */
    if (gathering->latest && (*start = place_in_pattern(gathering->latest, path, name)) >= 0)
        return gathering->latest;
    int end;
    Meaning meaning;
    if (!read_name(name, loader && loader->place, start, &end, &meaning))
        return NULL;
    g_autofree char *pattern =
        g_strdup_printf("%.*s%.*s*%s", (int)(name_in(path) - path), path, *start, name, name + end);
    Family *family = g_hash_table_lookup(gathering->by_pattern, pattern);
    if (!family && loader) {
        family = add_family(gathering, pattern, loader, meaning);
        g_hash_table_insert(gathering->by_pattern, family->pattern, family);
    }
    return gathering->latest = family;
}

static bool join_family(Gathering *gathering, const char *path, const char *name, const PmLoader *loader)
{
    int start = 0;
    Family *family = find_family(gathering, path, name, loader, &start);
    if (!family || (loader && loader != family->loader))
        return false;
    move_file(gathering, &(PmRankFile){g_strdup(path), (int)g_ascii_strtoll(name + start, NULL, 10)}, family);
    return true;
}

/* The ranks are numbered as they are met, and the pattern is what the paths start with. */
static void join_told(Gathering *gathering, const char *path, const PmLoader *loader, PmFilePlace place)
{
    const char *run = pm_phrase("%.*s\n%s\n%s", (int)(name_in(path) - path), path, loader->name, place.run);
    Family *family = g_hash_table_lookup(gathering->by_pattern, run);
    if (!family) {
        family = add_family(gathering, path, loader, TOLD);
        g_hash_table_insert(gathering->by_pattern, (void *)run, family);
    } else {
        size_t common = 0;
        while (path[common] && path[common] == family->pattern[common])
            common++;
        g_free(family->pattern);
        family->pattern = g_strdup_printf("%.*s*", (int)common, path);
    }
    const char *key = pm_phrase("%s\n%s", run, place.rank);
    if (!g_hash_table_contains(gathering->rank_of, key))
        g_hash_table_insert(gathering->rank_of, (void *)key, GINT_TO_POINTER(family->n_ranks++));
    move_file(gathering,
              &(PmRankFile){g_strdup(path), GPOINTER_TO_INT(g_hash_table_lookup(gathering->rank_of, key))},
              family);
}

static bool join_by_place(Gathering *gathering, const char *path, const PmLoader *loader)
{
    g_autoptr(PmStream) stream =
        loader->place && pm_path_type(path) == S_IFREG ? pm_stream_open_start(path, NULL) : NULL;
    PmFilePlace place = {0};
    if (!stream || !loader->place(path, stream, &place))
        return false;
    if (place.stem) {
        join_family(gathering, path, place.stem, loader);
        g_array_append_vals(gathering->stemmed, &(Stemmed){path, place.stem, loader}, 1);
    } else {
        join_told(gathering, path, loader, place);
    }
    return true;
}

/* Valgrind adds .PART and -THREAD to the name of a process's file. In another tool's names, these are ranks.
 */
static void add_file(Gathering *gathering, const char *path, const PmLoader *loader)
{
    if (!(loader && g_str_equal(loader->name, "callgrind")) &&
        (join_family(gathering, path, name_in(path), loader) || loader))
        return;
    g_autofree char *name =
        g_regex_replace_literal(pm_regex(VALGRIND_PART), name_in(path), -1, 0, "", 0, NULL);
    join_family(gathering, path, name, loader);
}

static int by_rank(const void *a, const void *b)
{
    const PmRankFile *left = a, *right = b;
    return left->rank != right->rank ? left->rank - right->rank : pm_compare_natural(left->path, right->path);
}

static void rank_in_order(const GArray *files)
{
    for (int i = 0, rank = -1, previous = -1; i < (int)files->len; i++) {
        rank += file_at(files, (size_t)i)->rank != previous;
        previous = file_at(files, (size_t)i)->rank;
        file_at(files, (size_t)i)->rank = rank;
    }
}

/* The pattern with * for the other digits of its name, which may be those of a host. Process ids differ
 * between runs too, so with them only what follows ".out." is taken for a host. */
static char *loosen(const Family *family)
{
    const char *start = name_in(family->pattern);
    if (family->meaning == PROCESS_ID && !(start = strstr(start, ".out.")))
        return g_strdup(family->pattern);
    GString *loose = g_string_new_len(family->pattern, start - family->pattern);
    for (const char *at = start; *at; at++)
        if (!g_ascii_isdigit(*at))
            g_string_append_c(loose, *at);
        else if (!g_str_has_suffix(loose->str, "*"))
            g_string_append_c(loose, '*');
    return g_string_free(loose, false);
}

/* Separate runs would each have a rank 0. */
static bool are_one_run(const GPtrArray *kin)
{
    g_autoptr(GHashTable) holder_of = g_hash_table_new(NULL, NULL);
    const Family *first = kin->pdata[0];
    for (size_t k = 0; k < kin->len; k++) {
        Family *family = kin->pdata[k];
        for (size_t i = 0; i < family->files->len; i++) {
            void *rank = GINT_TO_POINTER(file_at(family->files, i)->rank),
                 *holder = g_hash_table_lookup(holder_of, rank);
            if (family->loader != first->loader || (holder && holder != family))
                return false;
            g_hash_table_insert(holder_of, rank, family);
        }
    }
    return first->meaning == PROCESS_ID || g_hash_table_contains(holder_of, GINT_TO_POINTER(0));
}

/* perf.node1.0.txt and perf.node2.1.txt are the ranks of one run too. */
static void join_across_hosts(Gathering *gathering)
{
    g_autoptr(GHashTable) kin_of =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < gathering->families->len; i++) {
        if (((Family *)gathering->families->pdata[i])->meaning == TOLD)
            continue;
        g_autofree char *loose = loosen(gathering->families->pdata[i]);
        if (!g_hash_table_contains(kin_of, loose))
            g_hash_table_insert(kin_of, g_strdup(loose), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(kin_of, loose), gathering->families->pdata[i]);
    }
    GHashTableIter all;
    g_hash_table_iter_init(&all, kin_of);
    for (void *loose, *value; g_hash_table_iter_next(&all, &loose, &value);) {
        const GPtrArray *kin = value;
        if (kin->len < 2 || !are_one_run(kin))
            continue;
        Family *whole = kin->pdata[0];
        g_free(whole->pattern);
        whole->pattern = g_strdup(loose);
        for (size_t k = 1; k < kin->len; k++) {
            GArray *files = ((Family *)kin->pdata[k])->files;
            for (size_t i = 0; i < files->len; i++)
                move_file(gathering, file_at(files, i), whole);
            g_array_set_size(files, 0);
        }
    }
}

/* Each command gets a family, named after its first file. Only the word "rank" joins different programs. */
static void split_by_command(Gathering *gathering, Family *family)
{
    GArray *files = family->files;
    g_array_sort(files, by_rank);
    bool may_be_run =
        family->meaning == PROCESS_ID || (family->meaning == BARE_NUMBER && file_at(files, 0)->rank == 0);
    unsigned count = 1, first = gathering->families->len;
    g_autofree unsigned *labels =
        may_be_run && files->len > 1 ? pm_label_by_command(files, family->loader, &count) : NULL;
    if (count == 1)
        return;
    pm_note("%s: the files name %u commands, and so are separate runs; --one-run joins them", family->pattern,
            count);
    for (size_t i = 0; i < files->len; i++) {
        if (first + labels[i] == gathering->families->len)
            add_family(gathering, file_at(files, i)->path, family->loader, family->meaning);
        move_file(gathering, file_at(files, i), gathering->families->pdata[first + labels[i]]);
    }
    g_array_set_size(files, 0);
}

/* Ranks start at 0, which counts of cores and most repeats do not. */
static void judge(Family *family)
{
    GArray *files = family->files;
    g_array_sort(files, by_rank);
    int first = file_at(files, 0)->rank;
    bool several = file_at(files, files->len - 1)->rank != first;
    if ((family->is_run = family->meaning == TOLD))
        return;
    if (family->meaning == PART_OF_WORD) {
        if (several && first == 0)
            pm_note("%s: each file is read as a run; to make them the ranks of one, put '.' or 'rank' before "
                    "the number",
                    family->pattern);
        return;
    }
    bool in_order = first != 0 && (family->meaning == PROCESS_ID || (!several && files->len > 1));
    family->is_run = first == 0 || in_order || (family->meaning == RANK && several);
    if (in_order)
        rank_in_order(files);
    if (several && !family->is_run)
        pm_note("%s: each file is read as a run; to make them the ranks of one, number them from 0",
                family->pattern);
    else if (several && family->meaning != RANK)
        pm_note("%s: read as the ranks of one run%s; if they are separate runs, give each a folder",
                family->pattern, in_order ? ", in the order of their process ids" : "");
}

/* Where stems are not the ranks of one run, each is a run of its own. */
static void join_by_stem(Gathering *gathering)
{
    for (size_t i = 0; i < gathering->stemmed->len; i++) {
        Stemmed file = g_array_index(gathering->stemmed, Stemmed, i);
        const Family *family = g_hash_table_lookup(gathering->by_path, file.path);
        if (family && family->is_run &&
            file_at(family->files, 0)->rank != file_at(family->files, family->files->len - 1)->rank)
            continue;
        join_told(gathering, file.path, file.loader, (PmFilePlace){.run = file.stem, .rank = ""});
        ((Family *)g_hash_table_lookup(gathering->by_path, file.path))->is_run = true;
    }
}

/* The place of a run's first file becomes the run's, and the others go. */
static void merge_locations(const Gathering *gathering, GPtrArray *locations, unsigned first)
{
    unsigned kept = first;
    for (unsigned i = first; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        Family *family =
            location->rank_files ? NULL : g_hash_table_lookup(gathering->by_path, location->path);
        if (family && family->is_run) {
            if (!family->pattern)
                continue;
            g_free(location->path);
            location->path = g_steal_pointer(&family->pattern);
            location->loader = family->loader;
            location->rank_files = g_array_ref(family->files);
        }
        locations->pdata[i] = locations->pdata[kept];
        locations->pdata[kept++] = location;
    }
    g_ptr_array_set_size(locations, (int)kept);
}

static bool is_plain_file(const PmTrialLocation *location)
{
    return !location->is_directory && !location->listed && !location->rank_files;
}

/* A pipe cannot be read twice, and is left alone. */
static const PmLoader *loader_of(PmTrialLocation *location)
{
    if (location->loader || !g_file_test(location->path, G_FILE_TEST_IS_REGULAR) ||
        g_str_equal(location->path, "-"))
        return location->loader;
    g_autoptr(PmStream) stream = pm_stream_open(location->path, NULL);
    return stream ? pm_location_format(location, stream, PM_MATCH_POSSIBLE) : NULL;
}

static void add_files(Gathering *gathering, const GPtrArray *locations, unsigned first,
                      const GPtrArray *unread)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (unsigned i = first; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (!is_plain_file(location) || location->in_study != (unread != NULL))
            continue;
        const PmLoader *loader = loader_of(location);
        if (!loader)
            g_ptr_array_add(unknown, location->path);
        else if (loader->file_is_rank && !join_by_place(gathering, location->path, loader))
            add_file(gathering, location->path, loader);
    }
    for (size_t i = 0; unread && i < unread->len; i++)
        g_ptr_array_add(unknown, unread->pdata[i]);
    for (size_t i = 0; gathering->families->len && i < unknown->len; i++)
        add_file(gathering, unknown->pdata[i], NULL);
}

void pm_gather_ranks(GPtrArray *locations, unsigned first, GPtrArray *unread, bool one_run)
{
    g_autoptr(GHashTable) by_pattern = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rank_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(free_family);
    g_autoptr(GArray) stemmed = g_array_new(false, false, sizeof(Stemmed));
    Gathering gathering = {by_pattern, by_path, rank_of, families, stemmed, NULL};
    add_files(&gathering, locations, first, unread);
    join_across_hosts(&gathering);
    for (size_t i = 0, count = one_run ? 0 : families->len; i < count; i++)
        if (((Family *)families->pdata[i])->files->len)
            split_by_command(&gathering, families->pdata[i]);
    for (size_t i = 0; i < families->len; i++)
        if (((Family *)families->pdata[i])->files->len)
            judge(families->pdata[i]);
    join_by_stem(&gathering);
    for (unsigned i = unread ? unread->len : 0; i > 0; i--) {
        const Family *family = g_hash_table_lookup(by_path, unread->pdata[i - 1]);
        if (family && family->is_run)
            g_ptr_array_remove_index_fast(unread, i - 1);
    }
    merge_locations(&gathering, locations, first);
}

static char *folder_of(const PmTrialLocation *location)
{
    return location->is_directory ? g_strdup(location->path) : g_path_get_dirname(location->path);
}

void pm_settle_rank_locations(const GPtrArray *locations)
{
    g_autoptr(GHashTable) is_shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < locations->len; i++) {
        char *folder = folder_of(locations->pdata[i]);
        g_hash_table_insert(is_shared, folder, GINT_TO_POINTER(g_hash_table_contains(is_shared, folder)));
    }
    for (size_t i = 0; i < locations->len; i++) {
        PmTrialLocation *location = locations->pdata[i];
        if (!location->rank_files)
            continue;
        g_autofree char *folder = folder_of(location);
        bool shares = g_hash_table_lookup(is_shared, folder), lone = location->rank_files->len == 1;
        if (shares && !lone)
            continue;
        g_free(location->path);
        location->path = lone && (shares || (locations->len == 1 && !location->in_study))
                             ? g_strdup(file_at(location->rank_files, 0)->path)
                             : g_steal_pointer(&folder);
    }
}
