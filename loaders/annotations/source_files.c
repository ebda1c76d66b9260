#include "loaders/annotations/source_files.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/names.h"
#include "core/base/notes.h"
#include "core/base/text.h"

#define C_EXTENSIONS "c|cc|cpp|cxx|c++|cu|hip|h|hh|hpp|hxx"
#define FORTRAN_EXTENSIONS "f|for|f77|f90|f95|f03|f08"

struct PmSourceFiles {
    char *directory;
    GPtrArray *files;        /* from the directory, sorted */
    GHashTable *definitions; /* by routine, an array of "file:line"; made on first use */
};

static bool list_folder(PmSourceFiles *sources, const char *folder, GPtrArray *folders, GError **error)
{
    g_autofree char *path = g_build_filename(sources->directory, folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    if (!listing)
        return pm_fail(
            error, "%s: is no directory that can be read; --source takes the top of the source tree", path);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *whole = g_build_filename(path, name, NULL);
        struct stat status;
        if (*name != '.' && lstat(whole, &status) == 0 &&
            (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
            g_ptr_array_add(S_ISDIR(status.st_mode) ? folders : sources->files,
                            g_build_filename(folder, name, NULL));
    }
    return true;
}

PmSourceFiles *pm_source_files_open(const char *directory, GError **error)
{
    g_autoptr(PmSourceFiles) sources = g_new(PmSourceFiles, 1);
    *sources = (PmSourceFiles){g_strdup(directory), g_ptr_array_new_with_free_func(g_free), NULL};
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    if (!list_folder(sources, "", folders, error))
        return NULL;
    for (size_t i = 0; i < folders->len; i++)
        if (!list_folder(sources, folders->pdata[i], folders, NULL))
            pm_warn("%s/%s: cannot be read, and is not searched", directory, (char *)folders->pdata[i]);
    g_ptr_array_sort(sources->files, pm_compare_natural_items);
    return g_steal_pointer(&sources);
}

void pm_source_files_free(PmSourceFiles *sources)
{
    g_clear_pointer(&sources->definitions, g_hash_table_unref);
    g_ptr_array_unref(sources->files);
    g_free(sources->directory);
    g_free(sources);
}

/* Without their line ends; NULL if the file cannot be read. */
static GPtrArray *read_lines(const PmSourceFiles *sources, const char *file)
{
    g_autofree char *path = g_build_filename(sources->directory, file, NULL);
    FILE *stream = fopen(path, "r");
    if (!stream)
        return NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stream) >= 0;)
        g_ptr_array_add(lines, g_strdup(g_strchomp(line)));
    free(line);
    fclose(stream);
    return lines;
}

/* The number of whole parts in which two paths end alike. */
static size_t common_ending(const char *a, const char *b)
{
    size_t parts = 0;
    for (const char *x = a + strlen(a), *y = b + strlen(b); x > a && y > b && *--x == *--y;)
        parts += *x != '/' && (x == a || x[-1] == '/') && (y == b || y[-1] == '/');
    return parts;
}

static GPtrArray *files_ending_like(const PmSourceFiles *sources, const char *recorded)
{
    GPtrArray *best = g_ptr_array_new();
    size_t longest = 1;
    for (size_t i = 0; i < sources->files->len; i++) {
        size_t parts = common_ending(recorded, sources->files->pdata[i]);
        if (parts > longest)
            g_ptr_array_set_size(best, 0);
        if (parts >= longest)
            g_ptr_array_add(best, sources->files->pdata[i]);
        longest = MAX(longest, parts);
    }
    return best;
}

/* The first lines of definitions as they are usually laid out; group 1 is the name. */
static const struct {
    const char *extensions, *pattern;
    bool any_case;
} languages[] = {
    {C_EXTENSIONS, "^(?=[A-Za-z_])(?:[\\w:<>,*& \t]*[ \t*&])?([A-Za-z_][\\w:]*) ?\\((?:[^;]*|.*\\{.*)$",
     false},
    {FORTRAN_EXTENSIONS, "^(?![c*]\\s)(?!\\s*end)[\\w\\s()*=,]*?\\b(?:subroutine|function|program)\\s+(\\w+)",
     true},
    {"py", "^\\s*def\\s+(\\w+)", false},
};

static void index_file(PmSourceFiles *sources, const char *file, const GRegex *definition, bool any_case)
{
    g_autoptr(GPtrArray) lines = read_lines(sources, file);
    for (size_t i = 0, end = 0; lines && i < lines->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(definition, lines->pdata[i], 0, &match))
            continue;
        g_autofree char *name = g_match_info_fetch(match, 1);
        /* A prototype may take several lines. */
        end = MAX(end, i);
        while (end + 1 < lines->len && g_str_has_suffix(lines->pdata[end], ","))
            end++;
        if (g_str_has_suffix(lines->pdata[end], ";"))
            continue;
        g_autofree char *key = any_case ? g_ascii_strdown(name, -1) : g_strdup(name);
        if (!g_hash_table_contains(sources->definitions, key))
            g_hash_table_insert(sources->definitions, g_strdup(key), g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(sources->definitions, key),
                        g_strdup_printf("%s:%zu", file, i + 1));
    }
}

static const GPtrArray *definitions_of(PmSourceFiles *sources, const char *routine)
{
    if (!sources->definitions) {
        sources->definitions =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
        for (size_t l = 0; l < G_N_ELEMENTS(languages); l++) {
            g_autoptr(GRegex) definition = g_regex_new(
                languages[l].pattern, G_REGEX_RAW | (languages[l].any_case ? G_REGEX_CASELESS : 0), 0, NULL);
            for (size_t i = 0; i < sources->files->len; i++) {
                const char *file = sources->files->pdata[i], *dot = strrchr(file, '.');
                if (dot && pm_word_index(dot + 1, languages[l].extensions) >= 0)
                    index_file(sources, file, definition, languages[l].any_case);
            }
        }
    }
    const GPtrArray *places = g_hash_table_lookup(sources->definitions, routine);
    g_autofree char *lower = g_ascii_strdown(routine, -1);
    g_autofree char *upper = g_ascii_strup(routine, -1);
    /* Profiles spell Fortran's names in capitals. */
    return places || strcmp(routine, upper) != 0 ? places : g_hash_table_lookup(sources->definitions, lower);
}

static void find_by_name(PmSourceFiles *sources, const char *event, PmExcerpt *excerpt)
{
    g_autofree char *routine = pm_name_routine(event);
    const GPtrArray *places = definitions_of(sources, routine);
    if (!places) {
        excerpt->status = "no location";
    } else if (places->len > 1) {
        excerpt->status = "ambiguous";
        excerpt->detail = pm_join_some(places, 3);
    } else {
        const char *place = places->pdata[0], *colon = strrchr(place, ':');
        excerpt->status = "by name";
        excerpt->file = g_strndup(place, (size_t)(colon - place));
        excerpt->first = g_ascii_strtoull(colon + 1, NULL, 10);
    }
}

/* Reads "[{file} {10,1}-{20,1}]", "[{file} {10}]" and "[OpenMP location: file:/a.c <12, 15>]". */
static bool read_location(const char *event, PmExcerpt *excerpt, size_t *last)
{
    g_autoptr(GRegex) location = g_regex_new("(?|\\[\\{([^{}]+)\\} ?\\{(\\d+)[^}]*\\}(?:-\\{(\\d+))?|"
                                             "\\[OpenMP location: file:(.+?) <(\\d+), ?(\\d+)>)",
                                             G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(location, event, 0, &match))
        return false;
    g_autofree char *from = g_match_info_fetch(match, 2);
    g_autofree char *to = g_match_info_fetch(match, 3);
    excerpt->first = g_ascii_strtoull(from, NULL, 10);
    excerpt->file = excerpt->first ? g_match_info_fetch(match, 1) : NULL;
    *last = to && *to ? MAX(g_ascii_strtoull(to, NULL, 10), excerpt->first) : 0;
    if (g_str_has_prefix(event, "[SAMPLE] "))
        *last = excerpt->first;
    return excerpt->first != 0;
}

static bool find_recorded_file(const PmSourceFiles *sources, PmExcerpt *excerpt)
{
    g_autoptr(GPtrArray) files = files_ending_like(sources, excerpt->file);
    if (files->len != 1) {
        excerpt->status = files->len ? "ambiguous" : "missing";
        excerpt->detail = files->len ? pm_join_some(files, 3) : NULL;
        return false;
    }
    excerpt->status = "found";
    g_free(excerpt->file);
    excerpt->file = g_strdup(files->pdata[0]);
    return true;
}

/* `last` is 0 if the end is not known; a brace in the first column then ends the excerpt. */
static void copy_lines(const PmSourceFiles *sources, PmExcerpt *excerpt, size_t last, size_t most)
{
    g_autoptr(GPtrArray) lines = read_lines(sources, excerpt->file);
    if (!lines) {
        excerpt->status = "unreadable";
    } else if (lines->len < MAX(last, excerpt->first)) {
        excerpt->status = "too short";
        excerpt->detail = g_strdup_printf("it has %u line%s, not %zu; is it the version that ran?",
                                          lines->len, pm_plural(lines->len), MAX(last, excerpt->first));
    } else {
        for (size_t i = excerpt->first - 1; i < (last ? last : lines->len) && excerpt->lines->len < most;
             i++) {
            g_ptr_array_add(excerpt->lines, g_strdup(lines->pdata[i]));
            if (!last && *(char *)lines->pdata[i] == '}')
                break;
        }
    }
}

PmExcerpt *pm_source_excerpt(PmSourceFiles *sources, const char *event, size_t most)
{
    PmExcerpt *excerpt = g_new0(PmExcerpt, 1);
    excerpt->lines = g_ptr_array_new_with_free_func(g_free);
    const char *leaf = pm_name_leaf(event);
    size_t last = 0;
    bool located = read_location(leaf, excerpt, &last);
    if (!located && strstr(leaf, "[{")) /* a namesake in another file would mislead */
        excerpt->status = "no location";
    else if (!located)
        find_by_name(sources, leaf, excerpt);
    if (located ? find_recorded_file(sources, excerpt) : excerpt->file != NULL)
        copy_lines(sources, excerpt, last, most);
    return excerpt;
}

void pm_excerpt_free(PmExcerpt *excerpt)
{
    g_ptr_array_unref(excerpt->lines);
    g_free(excerpt->detail);
    g_free(excerpt->file);
    g_free(excerpt);
}
