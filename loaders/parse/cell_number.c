#include "loaders/parse/cell_number.h"

#include <math.h>
#include <string.h>

#include "core/base/number.h"
#include "core/base/text.h"
#include "core/table/cell_text.h"
#include "core/trial/values.h"

#define DIGITS "0123456789"

enum {
    LONGEST_NUMBER = 64
};

/* The length of a mark that only ever groups digits: a space of some kind, or a Swiss apostrophe. */
static size_t spacer_length(const char *at)
{
    static const char *const spacers[] = {" ",           "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89",
                                          "\xe2\x80\x99"};
    for (size_t i = 0; i < G_N_ELEMENTS(spacers); i++)
        if (*at == *spacers[i] && g_str_has_prefix(at, spacers[i]))
            return strlen(spacers[i]);
    return 0;
}

/* The end of the digits at `at`, which may stand in groups of three. */
static const char *skip_whole_part(const char *at, char grouper)
{
    size_t lead = strspn(at, DIGITS);
    if (lead < 1 || lead > 3 || *at == '0')
        return at + lead;
    for (at += lead;;) {
        size_t gap = *at == grouper ? 1 : spacer_length(at);
        if (!gap || strspn(at + gap, DIGITS) != 3)
            return at;
        at += gap + 3;
    }
}

/* Reads the start of `text` with `mark` as the decimal mark and the other of ".," between thousands.
 * Returns the end, or NULL. */
static const char *read_with_mark(const char *text, char mark, double *number)
{
    const char *at = skip_whole_part(text + (*text == '-' || *text == '+'), mark == '.' ? ',' : '.');
    const char *whole_end = at;
    if (*at == mark && (mark == '.' || g_ascii_isdigit(at[1]))) /* "1," is an item of a list */
        at += 1 + strspn(at + 1, DIGITS);
    size_t sign = *at && (at[1] == '-' || at[1] == '+');
    if ((*at == 'e' || *at == 'E') && g_ascii_isdigit(at[1 + sign]))
        at += 1 + sign + strspn(at + 1 + sign, DIGITS);
    if (at - text > LONGEST_NUMBER || *at == '.' || *at == ',')
        return NULL;
    char plain[LONGEST_NUMBER + 1];
    size_t length = 0;
    for (const char *c = text; c < at; c++)
        if (c >= whole_end || g_ascii_isdigit(*c) || *c == '-')
            plain[length++] = (char)(*c == mark ? '.' : *c);
    plain[length] = '\0';
    return pm_parse_number(plain, number) ? at : NULL;
}

/* The number at the start of `text`; *end is set unless that is PM_CELL_TEXT. */
static PmCellKind read_number(const char *text, char mark, double *number, const char **end)
{
    double by_point = 0, by_comma = 0;
    const char *point_end = read_with_mark(text, '.', &by_point);
    bool is_settled = point_end && (mark == '.' || (mark == PM_MARK_NO_COMMA_SEEN && !strchr(text, ',')));
    const char *comma_end = is_settled ? NULL : read_with_mark(text, ',', &by_comma);
    if (!point_end && !comma_end)
        return PM_CELL_TEXT;
    bool comma = !point_end || (comma_end && mark == ',');
    *end = comma ? comma_end : point_end;
    *number = comma ? by_comma : by_point;
    bool undecided = mark == PM_MARK_UNKNOWN ||
                     (mark == PM_MARK_NO_COMMA_SEEN && memchr(text, ',', (size_t)(*end - text)));
    return point_end && comma_end && by_point != by_comma && undecided ? PM_CELL_AMBIGUOUS : PM_CELL_NUMBER;
}

char pm_cell_decimal_mark(const char *cell)
{
    double number;
    const char *point_end = read_with_mark(cell, '.', &number),
               *comma_end = read_with_mark(cell, ',', &number);
    if (!point_end == !comma_end)
        return 0;
    const char *rest = point_end ? point_end : comma_end;
    if (*rest && pm_seconds_in_unit(rest + strspn(rest, " ")) == 0)
        return 0;
    return point_end ? '.' : ',';
}

PmCellKind pm_cell_number(const char *cell, char mark, double *number)
{
    const char *end = pm_parse_number(cell, number);
    if (end && !*end &&
        (mark == '.' || mark == PM_MARK_NO_COMMA_SEEN || !memchr(cell, '.', (size_t)(end - cell))))
        return PM_CELL_NUMBER;
    PmCellKind kind = read_number(cell, mark, number, &end);
    return kind != PM_CELL_TEXT && !*end ? kind : PM_CELL_TEXT;
}

char *pm_cell_plain(const char *cell, char mark)
{
    double number, with_point;
    if (pm_cell_number(cell, mark, &number) != PM_CELL_NUMBER ||
        (mark != ',' && pm_cell_decimal_mark(cell) == ','))
        return g_strdup(cell);
    g_autofree char *plain = g_strdelimit(g_strdup(cell), ",", '.');
    if (pm_text_to_number(plain, &with_point) && with_point == number)
        return g_steal_pointer(&plain);
    bool is_grid = strspn(cell, DIGITS) == 3 && cell[3] && strncmp(cell, cell + 4, 3) == 0;
    if (is_grid)
        return g_strdup(cell);
    char digits[PM_NUMBER_TEXT_SIZE];
    pm_format_exact(digits, number);
    return g_strdup(digits);
}

/* Days lead a clock as Slurm, Python or pandas write them. */
static const char *after_days(const char *cell)
{
    static const char *const joints[] = {"-", " day, ", " days, ", " day ", " days "};
    size_t digits = strspn(cell, DIGITS);
    for (size_t i = 0; digits && i < G_N_ELEMENTS(joints); i++)
        if (g_str_has_prefix(cell + digits, joints[i]))
            return cell + digits + strlen(joints[i]);
    return cell;
}

static bool read_clock(const char *cell, bool in_hours, double *seconds)
{
    const char *clock = after_days(cell);
    bool has_days = clock > cell;
    g_auto(GStrv) parts = g_strsplit(clock, ":", 4);
    size_t count = g_strv_length(parts);
    if (count != 3 && (has_days || count != 2))
        return false;
    *seconds = 0;
    for (size_t i = 0; i < count; i++) {
        double part;
        bool whole = !parts[i][strspn(parts[i], DIGITS)];
        if (!g_ascii_isdigit(*parts[i]) || !pm_text_to_number(g_strdelimit(parts[i], ",", '.'), &part) ||
            (i > 0 && part >= 60) || (i + 1 < count && !whole))
            return false;
        *seconds = 60 * *seconds + part;
    }
    *seconds *= in_hours && count == 2 ? 60 : 1;
    *seconds += has_days ? 86400 * g_ascii_strtod(cell, NULL) : 0;
    return *seconds <= PM_LARGEST_VALUE;
}

PmCellKind pm_cell_seconds(const char *cell, char mark, double seconds_a_unit, double *seconds)
{
    PmCellKind kind = pm_cell_number(cell, mark, seconds);
    if (kind != PM_CELL_TEXT) {
        *seconds *= seconds_a_unit;
        return kind;
    }
    if (strchr(cell, ':'))
        return read_clock(cell, seconds_a_unit == 3600, seconds) ? PM_CELL_NUMBER : PM_CELL_TEXT;

    *seconds = 0;
    for (const char *at = cell; *at; at += strspn(at, " ")) {
        double amount;
        PmCellKind part = read_number(at, mark, &amount, &at);
        if (part == PM_CELL_TEXT)
            return PM_CELL_TEXT;
        at += spacer_length(at);
        g_autofree char *unit = g_strndup(at, strcspn(at, DIGITS " "));
        at += strlen(unit);
        double size = strcmp(unit, "m") == 0 ? 60 : pm_seconds_in_unit(unit);
        if (size == 0)
            return PM_CELL_TEXT;
        *seconds += amount * size;
        kind = kind == PM_CELL_AMBIGUOUS ? kind : part;
    }
    return kind;
}

const char *pm_cell_after_label(const char *cell)
{
    const char *equals = strchr(cell, '=');
    return equals && equals > cell ? equals + 1 + strspn(equals + 1, " ") : cell;
}

PmCellKind pm_cell_count(const char *cell, char mark, double *count)
{
    if (pm_cell_number(cell, mark, count) == PM_CELL_NUMBER)
        return PM_CELL_NUMBER;
    const char *end;
    PmCellKind kind = read_number(pm_cell_after_label(cell), mark, count, &end);
    if (kind == PM_CELL_TEXT || !*end)
        return kind;
    const char *nouns = "core|cores|cpu|cpus|thread|threads|rank|ranks|proc|procs|process|processes|node|"
                        "nodes|gpu|gpus|task|tasks";
    return pm_word_index(end + strspn(end, " "), nouns) >= 0 ? kind : PM_CELL_TEXT;
}

static bool is_plain_number(const char *cell)
{
    double number;
    return pm_cell_count(cell, '.', &number) != PM_CELL_TEXT ||
           pm_cell_seconds(pm_cell_after_label(cell), '.', 1, &number) != PM_CELL_TEXT;
}

/* Takes a pair of marks such as ** or ` off both ends, as often as they stand there. */
static void strip_emphasis(GString *text)
{
    for (size_t length;
         (length = text->len) > 2 && strchr("*_`$", text->str[0]) && text->str[length - 1] == text->str[0];) {
        if (text->str[0] == '_' && !strchr(text->str, ' ') &&
            !g_ascii_isdigit(text->str[strspn(text->str, "_")]))
            return; /* as in __main__ */
        g_string_erase(g_string_truncate(text, length - 1), 0, 1);
    }
}

bool pm_cell_is_bare_number(const char *cell)
{
    double number;
    const char *end = g_ascii_isdigit(*cell) ? pm_parse_number(cell, &number) : NULL;
    return end && !*end;
}

char *pm_cell_bare(const char *cell, char **spread)
{
    static GRegex *decorated;
    if (g_once_init_enter(&decorated))
        g_once_init_leave(
            &decorated,
            g_regex_new("^(?:~|\xe2\x89\x88)? ?[*_]*(?<number>[-+]?[0-9][0-9.,: "
                        "]*?)(?:[DdEe](?<power>[-+]?[0-9]+))?[*_]*(?<unit> ?(?:[mun]|\xc2\xb5)?s)?"
                        "(?: ?\\(?(?:\xc2\xb1|\\+/?-|\\\\pm) ?(?<spread>[0-9][0-9.,eE+-]*)(?<share> "
                        "?%)?\\)?(?<late> ?(?:[mun]|\xc2\xb5)?s)?)?"
                        "(?: ?\\((?:[-+~]?[0-9.,]+ ?(?:x|\xc3\x97|%)?(?: ?[a-z]+)?|baseline|serial|ref)\\))?"
                        "(?:elapsed| ?(?:\\*+|\xe2\x80[\xa0\xa1]|\\[\\^?[0-9a-z]\\]|\\(\\*\\)))?$",
                        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    /* East Asian keyboards type digits of full width. */
    bool is_wide = cell[0] == '\xef' && cell[1] == '\xbc' && cell[2] >= '\x90' && cell[2] <= '\x99';
    g_autofree char *narrow = is_wide ? g_utf8_normalize(cell, -1, G_NORMALIZE_ALL) : NULL;
    g_autoptr(GString) text = g_string_new(narrow && is_plain_number(narrow) ? narrow : cell);
    strip_emphasis(text);
    g_autoptr(GMatchInfo) match = NULL;
    if (text->len > 2 * (size_t)LONGEST_NUMBER || is_plain_number(text->str) ||
        !g_regex_match(decorated, text->str, 0, &match))
        return g_strdup(text->str);
    static const char *const names[] = {"number", "power", "unit", "spread", "share", "late"};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        char *part = g_match_info_fetch_named(match, names[i]);
        g_ptr_array_add(parts, part ? part : g_strdup(""));
    }
    char **part = (char **)parts->pdata;
    /* A commit such as 12d4 is no number. */
    if (*part[1] && !strchr(part[0], '.'))
        return g_strdup(text->str);
    if (spread && *part[3] && !*part[4])
        *spread = g_strconcat(part[3], part[5], NULL);
    return g_strconcat(part[0], *part[1] ? "e" : "", part[1], *part[2] ? part[2] : part[5], NULL);
}

const char *pm_cell_other_unit(const char *cell)
{
    static const char *const units =
        "x|\xc3\x97|%|kb|mb|gb|tb|kib|mib|gib|tib|mflops|gflops|tflops|fps|sypd|mlups";
    const char *unit;
    double number;
    if (!g_ascii_isdigit(*cell) || read_number(cell, '.', &number, &unit) == PM_CELL_TEXT)
        return NULL;
    unit += spacer_length(unit);
    bool is_fraction = g_ascii_isalpha(*unit) && strchr(unit, '/') && !strpbrk(unit, DIGITS " ");
    return is_fraction || pm_word_index(unit, units) >= 0 ? unit : NULL;
}

bool pm_cell_is_not_finite(const char *cell)
{
    if (g_ascii_isalpha(*cell) && !strchr("iInN", *cell))
        return false;
    char *end;
    double number = g_ascii_strtod(cell, &end);
    return !*end && !(fabs(number) <= PM_LARGEST_VALUE);
}

bool pm_cell_is_numeric(const char *cell)
{
    if (pm_cell_is_bare_number(cell))
        return true;
    if (!strpbrk(cell, DIGITS) || (g_ascii_isalpha(*cell) && !strchr(cell, '=')))
        return false;
    g_autofree char *bare = is_plain_number(cell) ? NULL : pm_cell_bare(cell, NULL);
    return !bare || (strcmp(bare, cell) != 0 && is_plain_number(bare));
}
