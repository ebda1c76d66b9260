#include "loaders/formats/perf/line.h"

#include "core/base/number.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

enum {
    PERIOD_WIDTH = 10,
    COMMAND_WIDTH = 16,
    ADDRESS_WIDTH = 17, /* with the blank before it */
};

typedef struct {
    char *text;
    size_t length, width; /* the width includes the blanks before it */
} Word;

static bool next_word(char **at, Word *word)
{
    size_t blanks = strspn(*at, " ");
    *word = (Word){*at + blanks, strcspn(*at + blanks, " "), 0};
    word->width = blanks + word->length;
    *at += word->width;
    return word->length > 0;
}

/* A C++ symbol has brackets too, but none that start like a path. */
static char *find_module(char *text)
{
    for (char *at = text; (at = strchr(at, '(')); at++)
        if (at > text && at[-1] == ' ' &&
            (at[1] == '/' || at[1] == '[' || g_str_has_prefix(at, "(inlined)") ||
             g_str_has_prefix(at, "(./")))
            return at - 1;
    return NULL;
}

static void cut_offset(char *name)
{
    char *offset = strrchr(name, '+');
    if (offset && offset[1] == '0' && offset[2] == 'x')
        *offset = '\0';
}

bool pm_perf_read_frame(char *text, PmPerfFrame *frame)
{
    text += strspn(text, " \t");
    char *rest = text + strspn(text, HEX_DIGITS);
    if (rest == text || (*rest && *rest != ' '))
        return false;
    *frame = (PmPerfFrame){.address = text};
    char *module = find_module(rest);
    if (module) {
        *module = '\0';
        module += strlen(" (");
        module[strcspn(module, "()")] = '\0';
        cut_offset(g_strchomp(module));
        frame->is_inlined = g_str_equal(module, "inlined");
        frame->module = frame->is_inlined || g_str_equal(module, "[unknown]") ? NULL : module;
    }
    if (*rest) {
        *rest++ = '\0';
        cut_offset(g_strstrip(rest));
        frame->symbol = *rest ? rest : NULL;
    }
    return true;
}

bool pm_perf_is_indented_frame(const char *line)
{
    size_t blanks = strspn(line, " \t"), width = blanks + strspn(line + blanks, HEX_DIGITS);
    if (width == blanks || (line[width] && line[width] != ' '))
        return false;
    /* Pasting turns the tab into blanks. */
    return width > ADDRESS_WIDTH || (width == ADDRESS_WIDTH && *line == '\t');
}

static bool is_time(Word word)
{
    size_t whole = strspn(word.text, DIGITS);
    return whole && word.text[whole] == '.' && word.text[word.length - 1] == ':' &&
           whole + strspn(word.text + whole + 1, DIGITS) + 2 == word.length;
}

/* A data address comes before the instruction's, so the last one counts. */
static char *find_frame(char *line)
{
    char *found = NULL;
    for (Word word; next_word(&line, &word);)
        if (is_time(word))
            found = NULL; /* that was an indented command, such as dd */
        else if (word.width >= ADDRESS_WIDTH && strspn(word.text, HEX_DIGITS) == word.length)
            found = word.text;
    return found;
}

static void read_ids(Word word, PmPerfSample *sample)
{
    if (strspn(word.text, DIGITS "-/") != word.length || !g_ascii_isdigit(word.text[word.length - 1]))
        return;
    char *end;
    int32_t first = (int32_t)g_ascii_strtoll(word.text, &end, 10);
    sample->has_tid = true;
    sample->pid = *end == '/' ? first : 0;
    sample->tid = *end == '/' ? (int32_t)g_ascii_strtoll(end + 1, NULL, 10) : first;
}

/* The command comes first, and may hold blanks, numbers and colons. */
static void read_fields(char *line, PmPerfSample *sample)
{
    bool is_first = true;
    for (Word word; next_word(&line, &word); is_first = false) {
        bool after_command = sample->has_tid || sample->has_time || sample->has_period;
        if (is_time(word)) {
            sample->has_time = true;
        } else if (word.length > 1 && word.text[word.length - 1] == ':' &&
                   (after_command || line[strspn(line, " ")] == '\0')) {
            word.text[word.length - 1] = '\0';
            sample->event = word.text;
            /* Where the blanks were squeezed, no width has given the frame away. */
            if (!sample->frame.address && (find_module(line) || strstr(line, "+0x")))
                pm_perf_read_frame(line, &sample->frame);
            return;
        } else if (strspn(word.text, DIGITS) == word.length &&
                   (sample->has_time ||
                    (word.width >= PERIOD_WIDTH && !(is_first && word.width == COMMAND_WIDTH)))) {
            sample->has_period = pm_parse_number(word.text, &sample->period) != NULL;
        } else if (!sample->has_time) {
            read_ids(word, sample);
        }
    }
}

PmPerfSample pm_perf_read_sample(char *line)
{
    PmPerfSample sample = {0};
    char *frame = find_frame(line);
    if (frame && frame > line) {
        frame[-1] = '\0';
        pm_perf_read_frame(frame, &sample.frame);
    }
    read_fields(line, &sample);
    return sample;
}
