#include "loaders/formats/output/statements.h"

#include <string.h>

#include "core/base/text.h"
#include "loaders/formats/output/label_sense.h"
#include "loaders/parse/cell_number.h"

#define BLANKS " \t"
#define WORD_ENDS BLANKS ",;:=|()[]!\""

enum {
    LONGEST_LABEL = 160,
    LONGEST_VALUE = 64,
    MOST_SENSES = 10000,
    MOST_STATEMENTS = 100,
};

/* What schedulers, launchers and runtimes print as a run dies. */
static const char *const FAILURES[] = {
    "DUE TO TIME LIMIT", "CANCELLED AT",    "Segmentation fault", "MPI_ABORT was invoked", "called MPI_Abort",
    "oom-kill",          "Out Of Memory",   "BAD TERMINATION",    "exited on signal",      "core dumped",
    "job killed",        "TERM_RUNLIMIT",   "terminate called",   "Exited with exit code", "forrtl: severe",
    " Killed ",          "Traceback (most", "non-zero exit code",
};

/* The reading of a line, from left to right. */
typedef struct {
    PmStatements *statements;
    char label[2 * LONGEST_LABEL]; /* what has been read of the next number's label */
    bool is_assigned;              /* a colon or an equals sign ends it */
} Reading;

PmStatements *pm_statements_new(void)
{
    PmStatements *statements = g_new(PmStatements, 1);
    *statements = (PmStatements){
        g_array_new(false, false, sizeof(PmStatement)), g_string_chunk_new(1024),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pm_label_sense_free), false};
    return statements;
}

void pm_statements_free(PmStatements *statements)
{
    g_array_unref(statements->list);
    g_string_chunk_free(statements->storage);
    g_hash_table_unref(statements->senses);
    g_free(statements);
}

void pm_statements_begin(PmStatements *statements)
{
    if (statements->list->len)
        g_string_chunk_clear(statements->storage);
    g_array_set_size(statements->list, 0);
    if (g_hash_table_size(statements->senses) > MOST_SENSES)
        g_hash_table_remove_all(statements->senses);
}

void pm_statements_add(PmStatements *statements, PmStatement statement)
{
    if (statements->list->len >= MOST_STATEMENTS)
        return;
    statement.key = g_string_chunk_insert(statements->storage, statement.key);
    statement.value = g_string_chunk_insert(statements->storage, statement.value);
    g_array_append_val(statements->list, statement);
}

static void state(const Reading *reading, PmStatementKind kind, const char *key, const char *value)
{
    pm_statements_add(reading->statements, (PmStatement){kind, PM_BY_PROGRAM, key, value});
}

/* Nouns are filed under a line end, which no label has. */
static const PmLabelSense *sense_of(const Reading *reading, const char *text)
{
    PmLabelSense *sense = g_hash_table_lookup(reading->statements->senses, text);
    if (!sense) {
        sense = *text == '\n' ? pm_noun_sense_new(text + 1) : pm_label_sense_new(text);
        g_hash_table_insert(reading->statements->senses, g_strdup(text), sense);
    }
    return sense;
}

static void extend_label(Reading *reading, const char *start, size_t length)
{
    size_t had = strlen(reading->label);
    if (had + length >= sizeof reading->label)
        had = 0;
    if (had && reading->label[had - 1] == ' ' && length == 1 && *start == ' ')
        return;
    g_strlcpy(reading->label + had, start, MIN(length, LONGEST_LABEL) + 1);
}

static void copy_text(char *to, const char *start, const char *end)
{
    size_t length = MIN((size_t)(end - start), LONGEST_VALUE - 1);
    memcpy(to, start, length);
    to[length] = '\0';
}

static const char *after_blanks(const char *at)
{
    return at + strspn(at, BLANKS);
}

static bool starts_number(const char *at)
{
    at += *at == '-' || *at == '+';
    return g_ascii_isdigit(at[*at == '.']);
}

/* It takes in dates, clocks and fractions, so that their parts are not met as numbers. */
static const char *end_of_number(const char *at)
{
    for (at++;; at++) {
        bool has_sign =
            strchr("eEdD", *at) && *at && (at[1] == '-' || at[1] == '+') && g_ascii_isdigit(at[2]);
        at += has_sign;
        if (!has_sign && !g_ascii_isdigit(*at) && !(*at && strchr(".,:-/eE", *at) && g_ascii_isdigit(at[1])))
            return at;
    }
}

/* Copies the word at `at`, without a full stop, and returns its end. */
static const char *read_word(const char *at, const char *ends, char *word)
{
    const char *end = at + strcspn(at, ends);
    end -= end > at && end[-1] == '.';
    copy_text(word, at, end);
    return end;
}

/* Not a rule of them. */
static bool is_equals_sign(const char *at)
{
    return at[0] == '=' && at[1] != '=';
}

/* The word that ends here is the label of the next number, as "min" is in "max 3 min = 1". */
static bool leads_on(const char *end_of_word)
{
    const char *next = after_blanks(end_of_word);
    return is_equals_sign(next) || (*next == ':' && starts_number(after_blanks(next + 1)));
}

/* Passes "+/- 0.2". */
static const char *after_deviation(const char *at)
{
    static const char *const signs[] = {"+/-", "+-", "\xc2\xb1"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_str_has_prefix(at, signs[i]) && starts_number(after_blanks(at + strlen(signs[i]))))
            return after_blanks(end_of_number(after_blanks(at + strlen(signs[i]))));
    return at;
}

/* Reads "12 ms", "12 (s)", "1m3.5s" or "2 min 3 s" into a cell, and returns its end; or NULL. */
static const char *read_duration(const char *at, char *cell)
{
    const char *done = NULL;
    *cell = '\0';
    for (int parts = 0; parts < 4 && starts_number(at); parts++) {
        char number[LONGEST_VALUE], unit[LONGEST_VALUE];
        const char *end = end_of_number(at), *start = after_blanks(end);
        copy_text(number, at, end);
        start = after_deviation(start);
        const char *stop = read_word(start + (*start == '(' || *start == '['), WORD_ENDS G_CSET_DIGITS, unit);
        /* Most numbers have no unit, and looking one up is slow. */
        if (!*unit || !strchr("smunhdSMUNHD\xc2\xce", *unit))
            break;
        double size =
            strcmp(unit, "m") == 0 && starts_number(after_blanks(stop)) ? 60 : pm_seconds_in_unit(unit);
        if (size == 0 || leads_on(stop))
            break;
        /* In "3 min 1 max 4" nothing is a unit. */
        if (size == 60 && starts_number(after_blanks(stop)) && !g_ascii_isdigit(*stop) &&
            !strchr("sS", *after_blanks(end_of_number(after_blanks(stop)))))
            break;
        size_t had = strlen(cell);
        g_snprintf(cell + had, LONGEST_VALUE - had, "%s%s %s", had ? " " : "", number, unit);
        done = stop + (*stop == ')' || *stop == ']');
        if (size <= 1)
            break;
        at = after_blanks(done + (*done == ','));
    }
    return done;
}

/* The noun after a number, as in "4 MPI ranks per node"; NULL if there is none. */
static const PmLabelSense *read_noun(const Reading *reading, const char *at, bool may_lead_on,
                                     const char **end)
{
    char noun[3 * LONGEST_VALUE] = "\n", word[LONGEST_VALUE], next[LONGEST_VALUE];
    at = after_blanks(at);
    *end = read_word(at + (*at == '(' || *at == '['), WORD_ENDS, word);
    if (!g_ascii_isalpha(*word) || (is_equals_sign(after_blanks(*end)) && !may_lead_on))
        return NULL;
    const char *end_of_next = read_word(after_blanks(*end), WORD_ENDS, next);
    if (g_ascii_isalpha(*next) &&
        pm_word_index(word, "mpi|omp|openmp|cpu|worker|compute|parallel|total|time|grid") >= 0) {
        *end = end_of_next;
        g_strlcpy(word, next, sizeof word);
    }
    *end += g_str_has_prefix(*end, "(s)") ? 3 : g_str_has_prefix(*end, "(es)") ? 4 : 0;
    end_of_next = read_word(after_blanks(*end), WORD_ENDS, next);
    if (pm_word_index(next, "available|detected|found|online") >= 0)
        return NULL;
    g_strlcat(noun, word, sizeof noun);
    if (strcmp(next, "per") == 0) {
        *end = read_word(after_blanks(end_of_next), WORD_ENDS, next);
        if (pm_word_index(next, "mpi|compute") >= 0)
            *end = read_word(after_blanks(*end), WORD_ENDS, next);
        g_strlcat(noun, "/", sizeof noun);
        g_strlcat(noun, next, sizeof noun);
    }
    const PmLabelSense *sense = sense_of(reading, noun);
    return sense->kind == PM_STATES_NOTHING ? NULL : sense;
}

static bool is_whole(const char *number)
{
    return !number[strspn(number, G_CSET_DIGITS)];
}

/* "rank 3 of 8" tells the count too. */
static const char *read_worker(Reading *reading, const PmLabelSense *sense, const char *number,
                               const char *end)
{
    char count[LONGEST_VALUE] = "";
    const char *next = after_blanks(end), *slash = strchr(number, '/');
    next += g_str_has_prefix(next, "out of ") ? strlen("out ") : 0;
    if (g_str_has_prefix(next, "of ") && starts_number(after_blanks(next + 2)))
        copy_text(count, after_blanks(next + 2), end = end_of_number(after_blanks(next + 2)));
    else if (slash)
        g_strlcpy(count, slash + 1, sizeof count);
    reading->statements->numbers_workers |= sense->may_count && strcmp(number, "0") == 0;
    bool counts =
        sense->may_count && reading->is_assigned && !*count && !reading->statements->numbers_workers;
    state(reading, counts ? PM_STATES_COUNT : PM_STATES_WORKER, sense->key, number);
    if (*count && is_whole(count))
        state(reading, PM_STATES_COUNT, sense->key, count);
    return end;
}

/* The size "512 x 512" is the product of its sides. */
static const char *read_sides(const char *end, char *number)
{
    double product = g_ascii_strtod(number, NULL);
    const char *done = end;
    for (const char *at; is_whole(number) && *(at = after_blanks(done)) && strchr("xX*", *at) &&
                         g_ascii_isdigit(*after_blanks(at + 1));) {
        product *= g_ascii_strtod(after_blanks(at + 1), NULL);
        done = end_of_number(after_blanks(at + 1));
    }
    if (done > end)
        g_snprintf(number, LONGEST_VALUE, "%.15g", product);
    return done;
}

static void state_with_unit(const Reading *reading, const PmLabelSense *sense, const char *number,
                            const char *unit)
{
    char key[3 * LONGEST_LABEL];
    g_snprintf(key, sizeof key, *sense->key ? "%s (%s)" : "%s%s", sense->key, unit);
    state(reading, PM_STATES_RATE, key, number);
}

/* A number with a unit of time. */
static void state_duration(const Reading *reading, const PmLabelSense *sense, const char *cell)
{
    double seconds;
    char number[LONGEST_VALUE];
    if (sense->kind == PM_STATES_RATE && pm_cell_seconds(cell, '.', 1, &seconds) == PM_CELL_NUMBER) {
        g_snprintf(number, sizeof number, "%.15g", seconds);
        state_with_unit(reading, sense, number, "s");
    } else if (sense->key_of_time) {
        pm_statements_add(reading->statements,
                          (PmStatement){PM_STATES_TIME, sense->speaks_of_time ? PM_BY_PROGRAM : PM_BY_HINT,
                                        sense->key_of_time, cell});
    }
}

/* A number that only its label explains. In a sentence, a whole number after "time" may be anything. */
static void state_bare(const Reading *reading, const PmLabelSense *sense, const char *number, const char *end)
{
    double seconds;
    bool is_measure = sense->kind == PM_STATES_TIME || sense->kind == PM_STATES_RATE;
    if (sense->kind == PM_STATES_NOTHING || (sense->kind == PM_STATES_VALUE && !reading->is_assigned) ||
        (sense->kind == PM_STATES_COUNT && (!is_whole(number) || *after_blanks(end) == 'x')) ||
        (is_measure && *after_blanks(end) == '%'))
        return;
    if (is_measure && (*number == '-' || !pm_cell_is_numeric(number) ||
                       (!reading->is_assigned && is_whole(number) && *after_blanks(end))))
        return;
    /* "Time: 10:23:45" is the time of day. */
    if (is_measure && pm_word_index(sense->key, "time") == 0 && strlen(number) == strlen("hh:mm:ss") &&
        number[2] == ':' && number[5] == ':' && pm_cell_seconds(number, '.', 1, &seconds) == PM_CELL_NUMBER &&
        seconds >= 3600)
        return;
    state(reading, sense->kind, sense->key, number);
}

/* Returns the end of the number and of what belongs to it. */
static const char *read_number(Reading *reading, const char *at)
{
    const PmLabelSense *sense = sense_of(reading, reading->label);
    char number[LONGEST_VALUE], cell[LONGEST_VALUE];
    const char *end = end_of_number(at), *end_of_noun, *end_of_duration = read_duration(at, cell);
    copy_text(number, at, end);
    const PmLabelSense *noun = read_noun(
        reading, end, sense->speaks_of_time && !reading->is_assigned && is_whole(number), &end_of_noun);
    bool label_tells = sense->kind == PM_STATES_COUNT || sense->kind == PM_STATES_WORKER ||
                       sense->kind == PM_STATES_STEP ||
                       (reading->is_assigned && sense->kind != PM_STATES_NOTHING &&
                        (sense->kind != PM_STATES_VALUE || leads_on(end_of_noun))) ||
                       (sense->is_size && starts_number(after_blanks(end_of_noun)));
    /* In "MPI: 4 threads" the noun knows better. */
    label_tells &= !(noun && noun->kind == PM_STATES_COUNT && sense->kind == PM_STATES_COUNT &&
                     !leads_on(end_of_noun) && !starts_number(after_blanks(end_of_noun)));
    bool keeps_label = false;
    if (noun && noun->kind == PM_STATES_RATE && !leads_on(end_of_noun) && sense->kind != PM_STATES_COUNT &&
        !sense->is_size) {
        state_with_unit(reading, sense, number, noun->key);
        end = end_of_noun;
    } else if (end_of_duration && (sense->kind != PM_STATES_COUNT || sense->speaks_of_time)) {
        state_duration(reading, sense, cell);
        end = end_of_duration;
    } else if (noun && noun->kind != PM_STATES_RATE && !label_tells && is_whole(number)) {
        /* As in "Time for 100 steps on 4 cores: 3 s". */
        keeps_label = true;
        if (noun->kind != PM_STATES_STEP)
            state(reading, noun->kind, noun->key, number);
        else if (strcmp(number, "1") == 0 && sense->speaks_of_time)
            g_snprintf(reading->label, sizeof reading->label, "%s per %s", sense->key, noun->key);
        end = end_of_noun + (*end_of_noun == ')');
    } else if (sense->kind == PM_STATES_WORKER) {
        end = read_worker(reading, sense, number, end);
        keeps_label = sense->speaks_of_time;
        if (keeps_label)
            g_strlcpy(reading->label, "time", sizeof reading->label);
    } else {
        end = sense->is_size ? read_sides(end, number) : end;
        state_bare(reading, sense, number, end);
    }

    if (keeps_label &&
        (sense->speaks_of_time || !pm_has_word(reading->label, "running|using|starting|started")))
        extend_label(reading, " ", 1);
    else
        *reading->label = '\0';
    reading->is_assigned = false;
    return end;
}

/* After a colon or an equals sign that no number follows. */
static const char *read_text(Reading *reading, const char *mark)
{
    const PmLabelSense *sense = sense_of(reading, reading->label);
    const char *start = after_blanks(mark + 1);
    start += *start == '"';
    if (!g_ascii_isalpha(*start) || !(sense->takes_text || *mark == '=')) {
        if (sense->is_prefix)
            *reading->label = '\0';
        extend_label(reading, " ", 1);
        return mark + 1;
    }
    char value[LONGEST_VALUE];
    const char *end = start + strcspn(start, ",;|\t\":=");
    if (*end == ':' || *end == '=' || *mark == '=')
        end = start + strcspn(start, WORD_ENDS);
    /* In "Solver: time = 3" the word is the next label. */
    if (leads_on(end) || (*mark == ':' && strpbrk(start, G_CSET_DIGITS) &&
                          strpbrk(start, G_CSET_DIGITS) < end && strpbrk(start, G_CSET_DIGITS)[-1] == ' ')) {
        extend_label(reading, " ", 1);
        return mark + 1;
    }
    copy_text(value, start, end);
    if (sense->takes_text || sense->kind == PM_STATES_VALUE)
        state(reading, sense->kind == PM_STATES_SETTING ? PM_STATES_SETTING : PM_STATES_VALUE, sense->key,
              g_strchomp(value));
    *reading->label = '\0';
    return end;
}

/* A bracket that leads the line holds a moment, a level or a rank. */
static const char *skip_tags(const Reading *reading, const char *at)
{
    for (const char *close; *(at = after_blanks(at)) == '[' && (close = strchr(at, ']')); at = close + 1) {
        char inside[LONGEST_VALUE];
        copy_text(inside, at + 1, close);
        if (*inside && is_whole(inside))
            state(reading, PM_STATES_WORKER, "ranks", inside);
        else if (strpbrk(inside, G_CSET_DIGITS) && g_ascii_isalpha(*inside))
            return at + 1;
    }
    return at;
}

static const char *failure_in(const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FAILURES); i++)
        if (strstr(line, FAILURES[i]))
            return FAILURES[i];
    return strcmp(line, "Killed") == 0 ? line : NULL;
}

void pm_statements_read(PmStatements *statements, const char *line)
{
    Reading reading = {.statements = statements};
    const char *failure = failure_in(line);
    if (failure) {
        state(&reading, PM_STATES_FAILURE, "", failure);
        return;
    }
    /* A row of numbers states nothing. */
    if (!line[strspn(line, BLANKS G_CSET_DIGITS ".,+-eE|")])
        return;
    for (const char *at = skip_tags(&reading, line); *at;) {
        if (g_ascii_isalpha(*at) || *at == '_' || (unsigned char)*at >= 0x80) {
            const char *end = at;
            while (g_ascii_isalnum(*end) || *end == '_' || (unsigned char)*end >= 0x80)
                end++;
            extend_label(&reading, at, (size_t)(end - at));
            reading.is_assigned = false;
            at = end;
        } else if (starts_number(at) && (g_ascii_isdigit(*at) || at == line || strchr(BLANKS "=:", at[-1]))) {
            at = read_number(&reading, at);
        } else if (*at == ':' || *at == '=') {
            reading.is_assigned = true;
            at = read_text(&reading, at);
        } else if (strchr(",;|", *at) || (*at == '.' && at[1] == ' ' && g_ascii_isupper(at[2]))) {
            reading.is_assigned = *at != '.' && at[1] == ' ' && starts_number(after_blanks(at + 1));
            if (!reading.is_assigned)
                *reading.label = '\0';
            at++;
        } else {
            extend_label(&reading, *at == '\t' ? " " : at, 1);
            at++;
        }
    }
}
