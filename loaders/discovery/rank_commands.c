#include "loaders/discovery/rank_commands.h"

#include <string.h>

#include "core/base/text.h"
#include "core/parallel/parallel.h"
#include "core/trial/trial_gather.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"

enum {
    HEADER_BYTES = 1 << 13
};

typedef struct {
    GStrv words;
    int number; /* in the name of its file */
} Command;

static void clear_command(void *command)
{
    g_strfreev(((Command *)command)->words);
}

/* "" if the file does not tell. What is wrong with a file is reported when it is read. */
static char *read_command(const char *path, const char *label)
{
    g_autoptr(PmStream) stream = pm_path_check_plain(path, NULL) ? pm_stream_open(path, NULL) : NULL;
    if (!stream)
        return g_strdup("");
    size_t length;
    const char *start = pm_stream_peek(stream, HEADER_BYTES, &length);
    g_autofree char *header = g_strndup(start, MIN(length, HEADER_BYTES));
    for (char *rest = header, *line; (line = strsep(&rest, "\n"));) {
        if (g_str_has_prefix(line, label))
            return pm_squeeze_spaces(g_strdup(line + strlen(label)));
    }
    return g_strdup("");
}

static GPtrArray *read_commands(const GArray *files, const char *label)
{
    PmRowRange share = pm_row_range_ask(files->len);
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(commands, (int)share.count);
#pragma omp parallel for schedule(dynamic, 64) num_threads(pm_workers()) if (share.count > 64)
    for (size_t i = 0; i < share.count; i++)
        commands->pdata[i] = read_command(g_array_index(files, PmRankFile, share.first + i).path, label);
    return share.spread ? pm_gather_texts(commands) : g_steal_pointer(&commands);
}

/* A rank may be given its own number, as in --id=3. */
static bool is_same_word(const char *a, int number_a, const char *b, int number_b)
{
    while (*a && *b) {
        char *end_a = (char *)a + 1, *end_b = (char *)b + 1;
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            gint64 left = g_ascii_strtoll(a, &end_a, 10), right = g_ascii_strtoll(b, &end_b, 10);
            if (left != right && (left != number_a || right != number_b))
                return false;
        } else if (*a != *b) {
            return false;
        }
        a = end_a;
        b = end_b;
    }
    return *a == *b;
}

/* Each rank has an output of its own, which may be named after its host. */
static bool is_same_command(const Command *a, const Command *b)
{
    size_t i = 0;
    for (; a->words[i] && b->words[i]; i++) {
        bool is_output = g_str_has_prefix(a->words[i], "--output=") ||
                         (i && pm_word_index(a->words[i - 1], "-o|--output") >= 0);
        if (!is_output && !is_same_word(a->words[i], a->number, b->words[i], b->number))
            return false;
    }
    return !a->words[i] && !b->words[i];
}

/* Takes the command over. */
static unsigned label_of(GArray *known, Command command)
{
    unsigned label = 0;
    while (label < known->len && !is_same_command(&g_array_index(known, Command, label), &command))
        label++;
    if (label < known->len)
        clear_command(&command);
    else
        g_array_append_val(known, command);
    return label;
}

unsigned *pm_label_by_command(const GArray *files, const PmLoader *loader, unsigned *count)
{
    unsigned *labels = g_new0(unsigned, files->len);
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(Command));
    g_array_set_clear_func(known, clear_command);
    const PmRankFile *all = &g_array_index(files, PmRankFile, 0);
    g_autoptr(GPtrArray) commands =
        loader->command_label ? read_commands(files, loader->command_label) : NULL;
    for (size_t first = 0, end = 0; commands && first < files->len; first = end) {
        Command command = {.number = all[first].rank};
        for (; end < files->len && all[end].rank == command.number; end++)
            if (!command.words && *(char *)commands->pdata[end])
                command.words = g_strsplit(commands->pdata[end], " ", -1);
        unsigned label = command.words ? label_of(known, command) : 0;
        for (size_t i = first; i < end; i++)
            labels[i] = label;
    }
    *count = MAX(known->len, 1);
    return labels;
}
