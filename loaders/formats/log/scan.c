#include "loaders/formats/log/scan.h"

#include <string.h>

#include "loaders/formats/log/kokkos_data.h"
#include "loaders/formats/log/reader.h"

enum {
    LONGEST_LINE = 4096, /* the rest of a line is passed over */
    PIECE_BYTES = 256 << 10,
    FILTER_BITS = 15,
    ESCAPE = 0x1b,
    NO_BREAK_SPACE = 0xc2a0, /* in a log that was pasted from a web page */
};

/* A set of descriptions, in which several may share a bit. */
typedef uint16_t Takers;
#define TAKER(description) ((Takers)(1U << (description) % 16))

/* A report is a few lines in millions. So a line goes to a description only if it has three characters of one
 * of its clues, which a table of hashes tells as the line is copied. */
typedef struct {
    const GPtrArray *descriptions;
    PmLogReader **readers; /* by description; NULL until it has recognised a line */
    char **labels;         /* what a launcher put before that line */
    bool only_recognises, is_recognised;
    Takers want_all, in_table;
    Takers filter[1 << FILTER_BITS];

    char line[LONGEST_LINE + 1];
    size_t length, indentation;
    uint32_t recent; /* the last characters */
    Takers takers;   /* of this line */
    bool follows_return, is_in_colour_code;
} Scan;

static size_t hash_of(uint32_t characters)
{
    return (characters << 8) * 0x9e3779b1U >> (32 - FILTER_BITS);
}

/* Capitals and punctuation are rarer than small letters and digits. */
static int rarity(char character)
{
    return g_ascii_isupper(character)            ? 4
           : strchr(" 0123456789.-+", character) ? 0
           : strchr("etaoinsr=:,", character)    ? 1
                                                 : 2;
}

static void admit(Scan *scan, size_t d, const PmLogPattern *pattern)
{
    scan->want_all |= pattern->clues->len ? 0 : TAKER(d);
    for (size_t i = 0; i < pattern->clues->len; i++) {
        const char *clue = pattern->clues->pdata[i], *best = clue;
        for (const char *at = clue; at[2]; at++)
            if (rarity(at[0]) + rarity(at[1]) + rarity(at[2]) >
                rarity(best[0]) + rarity(best[1]) + rarity(best[2]))
                best = at;
        uint32_t characters = 0;
        for (size_t c = 0; c < 3 && best[c]; c++)
            characters = characters << 8 | (guchar)best[c];
        /* Any character may precede a clue of two. */
        for (uint32_t before = 0; before < (clue[2] ? 1U : 256U); before++)
            scan->filter[hash_of(before << 16 | characters)] |= TAKER(d);
    }
}

static void admit_rules(Scan *scan, size_t d, PmLogRuleKind last)
{
    const PmLogDescription *description = scan->descriptions->pdata[d];
    for (size_t r = 0; r < description->rules->len; r++) {
        const PmLogRule *rule = description->rules->pdata[r];
        if (rule->kind <= last)
            admit(scan, d, rule->pattern);
    }
}

static void admit_tables(Scan *scan, size_t d)
{
    const PmLogDescription *description = scan->descriptions->pdata[d];
    for (size_t t = 0; t < description->tables->len; t++) {
        const PmLogTable *table = description->tables->pdata[t];
        if (table->after)
            admit(scan, d, table->after);
        for (size_t r = 0; !table->after && r < table->rows->len; r++)
            admit(scan, d, table->rows->pdata[r]);
    }
}

static Scan *scan_new(const GPtrArray *descriptions)
{
    Scan *scan = g_new0(Scan, 1);
    scan->descriptions = descriptions;
    scan->readers = g_new0(PmLogReader *, descriptions->len + 1);
    scan->labels = g_new0(char *, descriptions->len + 1);
    scan->recent = ' ';
    for (size_t d = 0; d < descriptions->len; d++)
        admit_rules(scan, d, PM_LOG_RECOGNISE);
    return scan;
}

static void scan_free(Scan *scan)
{
    for (size_t d = 0; d < scan->descriptions->len; d++) {
        pm_log_reader_free(scan->readers[d]);
        g_free(scan->labels[d]);
    }
    g_free(scan->readers);
    g_free(scan->labels);
    g_free(scan);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

/* The length of rank 0's label, as `srun -l`, `mpiexec -l` and `mpirun --tag-output` write it. */
static size_t label_length(const char *line)
{
    static const char *const labels[] = {"0:", "[0]", "[1,0]<stdout>:", "[1,0]<stderr>:"};
    size_t zeros = strspn(line, "0"), padding = zeros ? zeros - 1 : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (g_str_has_prefix(line + padding, labels[i]))
            return padding + strlen(labels[i]);
    return 0;
}

static const char *after_label(const char *line, size_t length)
{
    return line + length + (length && line[length] == ' ');
}

static bool recognises(const PmLogDescription *description, const char *line)
{
    for (size_t r = 0; r < description->rules->len; r++) {
        const PmLogRule *rule = description->rules->pdata[r];
        if (rule->kind == PM_LOG_RECOGNISE && pm_log_pattern_matches(rule->pattern, line))
            return true;
    }
    return false;
}

static void offer_line(Scan *scan, Takers takers, bool is_whole)
{
    size_t label = label_length(scan->line);
    scan->in_table = 0;
    for (size_t d = 0; d < scan->descriptions->len; d++) {
        PmLogDescription *description = scan->descriptions->pdata[d];
        if (!(takers & TAKER(d)))
            continue;
        if (!scan->readers[d]) {
            if (!recognises(description, after_label(scan->line, label)))
                continue;
            scan->is_recognised = true;
            if (scan->only_recognises)
                return;
            scan->readers[d] = pm_log_reader_new(description);
            scan->labels[d] = g_strndup(scan->line, label);
            admit_rules(scan, d, PM_LOG_LAYOUT);
            admit_tables(scan, d);
        }
        size_t own = g_str_has_prefix(scan->line, scan->labels[d]) ? strlen(scan->labels[d]) : 0;
        pm_log_reader_add(scan->readers[d],
                          (PmLogLine){after_label(scan->line, own), scan->indentation, is_whole});
        scan->in_table |= pm_log_reader_is_in_table(scan->readers[d]) ? TAKER(d) : 0;
    }
}

static void end_line(Scan *scan, bool is_whole)
{
    Takers takers = scan->takers | scan->want_all | scan->in_table;
    if (takers) {
        scan->length -= scan->length && scan->line[scan->length - 1] == ' ';
        scan->line[scan->length] = '\0';
        offer_line(scan, takers, is_whole);
    }
    scan->length = scan->indentation = 0;
    scan->recent = ' ';
    scan->takers = 0;
}

/* Such a code ends in a letter, and never goes past the end of its line. */
static const char *skip_colour_code(Scan *scan, const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '[' && (*at == '[' || !g_ascii_isalpha(*at)))
        at++;
    scan->is_in_colour_code = at == end;
    return at + (at < end && g_ascii_isalpha(*at));
}

/* Adds bytes up to the end of the line or a colour code, and returns that place. Control characters count as
 * blanks, also the zeros that a crash leaves. */
static const char *extend_line(Scan *scan, const char *at, const char *end)
{
    size_t length = scan->length;
    uint32_t recent = scan->recent;
    Takers takers = scan->takers;
    for (; at < end; at++) {
        guchar character = (guchar)*at;
        if (character == (NO_BREAK_SPACE & 0xff) && (guchar)recent == NO_BREAK_SPACE >> 8 &&
            length < LONGEST_LINE) {
            length--;
            recent >>= 8;
            character = ' ';
        }
        if (character <= ' ') {
            if (character == '\n' || character == '\r' || character == ESCAPE)
                break;
            scan->indentation += !length;
            if ((guchar)recent == ' ')
                continue;
            character = ' ';
        }
        recent = recent << 8 | character;
        takers |= scan->filter[hash_of(recent)];
        scan->line[length] = (char)character;
        length += length < LONGEST_LINE;
    }
    scan->length = length;
    scan->recent = recent;
    scan->takers = takers;
    return at;
}

/* A carriage return ends a line too, as in a progress display. */
static void add_bytes(Scan *scan, const char *at, size_t length)
{
    for (const char *end = at + length; at < end && !(scan->only_recognises && scan->is_recognised);) {
        at += scan->follows_return && *at == '\n';
        if (scan->is_in_colour_code)
            at = skip_colour_code(scan, at, end);
        at = extend_line(scan, at, end);
        scan->follows_return = at < end && *at == '\r';
        if (at == end)
            break;
        scan->is_in_colour_code = *at++ == ESCAPE;
        if (!scan->is_in_colour_code)
            end_line(scan, true);
    }
}

static double longest_time(const GPtrArray *runs)
{
    double longest = 0;
    for (size_t i = 0; i < runs->len; i++) {
        const PmLogRun *run = runs->pdata[i];
        if (run->status != PM_LOG_UNFINISHED && run->numbers[PM_LOG_TIME] > longest)
            longest = run->numbers[PM_LOG_TIME];
    }
    return longest;
}

static void move_runs(GPtrArray *from, GPtrArray *to)
{
    for (size_t i = 0; i < from->len; i++)
        g_ptr_array_add(to, g_steal_pointer(&from->pdata[i]));
}

/* A library's report is part of its application's run, so it counts only where that is not described. Of
 * several, the one that covers the most time does. */
static PmLog *finish(Scan *scan)
{
    if (scan->length)
        end_line(scan, false);
    PmLog *log = g_new0(PmLog, 1);
    log->runs = g_ptr_array_new_with_free_func((GDestroyNotify)pm_log_run_free);
    g_autoptr(GPtrArray) of_library = NULL;
    for (size_t d = 0; d < scan->descriptions->len; d++) {
        const PmLogDescription *description = scan->descriptions->pdata[d];
        if (!scan->readers[d])
            continue;
        log->recognised = log->recognised ? log->recognised : description;
        g_autoptr(GPtrArray) runs = pm_log_reader_finish(scan->readers[d]);
        if (!description->is_library) {
            move_runs(runs, log->runs);
        } else if (runs->len && (!of_library || longest_time(runs) > longest_time(of_library))) {
            g_clear_pointer(&of_library, g_ptr_array_unref);
            of_library = g_steal_pointer(&runs);
        }
    }
    if (!log->runs->len && of_library)
        move_runs(of_library, log->runs);
    for (size_t i = 0; log->runs->len > 1 && i < log->runs->len; i++)
        ((PmLogRun *)log->runs->pdata[i])->number = i + 1;
    return log;
}

PmLog *pm_log_scan(PmStream *stream, const GPtrArray *descriptions)
{
    if (pm_is_kokkos_data(stream)) {
        g_autofree char *text = pm_kokkos_data_as_text(stream);
        return pm_log_scan_text(text, descriptions);
    }
    g_autoptr(Scan) scan = scan_new(descriptions);
    for (size_t length = 1; length;) {
        const char *bytes = pm_stream_peek(stream, PIECE_BYTES, &length);
        add_bytes(scan, bytes, length);
        pm_stream_skip(stream, length);
    }
    return finish(scan);
}

PmLog *pm_log_scan_text(const char *text, const GPtrArray *descriptions)
{
    g_autoptr(Scan) scan = scan_new(descriptions);
    add_bytes(scan, text, strlen(text));
    return finish(scan);
}

void pm_log_free(PmLog *log)
{
    g_ptr_array_unref(log->runs);
    g_free(log);
}

bool pm_log_is_recognised(const char *bytes, size_t length, const GPtrArray *descriptions)
{
    g_autoptr(Scan) scan = scan_new(descriptions);
    scan->only_recognises = true;
    add_bytes(scan, bytes, length);
    return scan->is_recognised;
}
