#include "loaders/formats/output/timers.h"

#include <string.h>

#include "core/base/regex.h"
#include "core/base/text.h"
#include "loaders/tables/labels.h"

#define AMOUNT "(\\d+(?:[.,]\\d+)?)"
#define CLOCK "(\\d+(?::\\d+)+(?:[.,]\\d+)?)"
#define REAL "real"
#define PERF_TIME "time elapsed"

/* The groups of a pattern give the values of `keys`, in order. Only lines with the `sign` are tried. */
static const struct {
    const char *sign, *pattern;
    PmStatementKind kind; /* of the first key; the others are plain values */
    const char *keys[3], *unit;
} FORMS[] = {
    {"real", "^real\\s+(\\d+m ?[\\d.,]+s|[\\d.,]+)$", PM_STATES_TIME, {REAL}, ""},
    {"user", "^user\\s+(\\d+m ?[\\d.,]+s|[\\d.,]+)$", PM_STATES_VALUE, {"user"}, ""},
    {"sys", "^sys\\s+(\\d+m ?[\\d.,]+s|[\\d.,]+)$", PM_STATES_VALUE, {"sys"}, ""},
    {"elapsed ",
     "(?=.*system " CLOCK "elapsed )" AMOUNT "user " AMOUNT "system",
     PM_STATES_TIME,
     {REAL, "user", "sys"},
     ""},
    {" real ",
     "^" AMOUNT " real +" AMOUNT " user +" AMOUNT " sys",
     PM_STATES_TIME,
     {REAL, "user", "sys"},
     ""},
    {"% cpu ", "s system \\d+% cpu ([\\d:.,]+) total$", PM_STATES_TIME, {REAL}, ""},
    {"pf+", "^[\\d.]+u [\\d.]+s " CLOCK " ", PM_STATES_TIME, {REAL}, ""},
    {"Elapsed (wall", "^Elapsed \\(wall clock\\).*\\): " CLOCK, PM_STATES_TIME, {REAL}, ""},
    {"User time (", "^User time \\(seconds\\): " AMOUNT, PM_STATES_VALUE, {"user"}, ""},
    {"System time (", "^System time \\(seconds\\): " AMOUNT, PM_STATES_VALUE, {"sys"}, ""},
    {"Maximum resident",
     "^Maximum resident set size \\(kbytes\\): (\\d+)",
     PM_STATES_VALUE,
     {"max RSS (kB)"},
     ""},
    {"Command being", "^Command being timed: \"(.*?)\"?$", PM_STATES_SETTING, {"command"}, ""},
    {"Command ",
     "Command ((?:exited with non-zero status|terminated by signal) \\d+)$",
     PM_STATES_NEXT_FAILED,
     {""},
     ""},
    {"counter stats", "^Performance counter stats for '(.*)'", PM_STATES_SETTING, {"command"}, ""},
    {"time elapsed",
     "^" AMOUNT "(?: +\\+- +" AMOUNT ")? seconds time elapsed",
     PM_STATES_TIME,
     {PERF_TIME, "stddev"},
     ""},
    {"seconds user", "^" AMOUNT " seconds user$", PM_STATES_VALUE, {"user"}, ""},
    {"seconds sys", "^" AMOUNT " seconds sys$", PM_STATES_VALUE, {"sys"}, ""},
    {"duration_time", "^(\\d+)([,;|\t])ns\\2duration_time", PM_STATES_TIME, {PERF_TIME}, " ns"},
    {"duration_time",
     "^\\{\"counter-value\" : \"(\\d+)[^}]*\"duration_time",
     PM_STATES_TIME,
     {PERF_TIME},
     " ns"},
};

void pm_state_counts_of_command(const char *command, PmStatements *statements)
{
    for (const char *at = command; *(at += strcspn(at, G_CSET_DIGITS)); at += strspn(at, G_CSET_DIGITS ".")) {
        PmLabel label = pm_label_at(command, at);
        if (label.count && at[strlen(label.count)] != ':')
            pm_statements_add(statements,
                              (PmStatement){PM_STATES_COUNT, PM_BY_TIMER, label.noun, label.count});
    }
}

/* A counter is whole, in groups of any kind, unless it is a time. */
static void read_counter(const PmTimerReader *reader, const char *line, PmStatements *statements)
{
    g_autofree char *event = g_regex_escape_string(reader->metric, -1);
    g_autofree char *pattern =
        g_strdup_printf("^(?|(\\d[^a-z]*?)[ ,;]+(msec)?[ ,;]*|\\{\"counter-value\" : \"(\\d+)[^\"]*\", "
                        "\"unit\" : \"(msec)?\\w*\", \"event\" : \")%s(?::\\w+)?(?:[ ,;\"]|$)",
                        event);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, line, 0, &match))
        return;
    g_autofree char *number = g_match_info_fetch(match, 1), *unit = g_match_info_fetch(match, 2);
    bool is_time = unit && *unit;
    g_autoptr(GString) cell = g_string_new(NULL);
    for (const char *at = number; *at; at++)
        if (g_ascii_isdigit(*at) || (is_time && strchr(".,", *at) && !strpbrk(at + 1, ".,")))
            g_string_append_c(cell, *at == ',' ? '.' : *at);
    pm_statements_add(statements, (PmStatement){PM_STATES_VALUE, PM_BY_TIMER, reader->metric,
                                                g_string_append(cell, is_time ? " ms" : "")->str});
}

static void state_groups(size_t form, const GMatchInfo *match, PmStatements *statements)
{
    for (int i = 0; i < 3 && FORMS[form].keys[i] && i + 1 < g_match_info_get_match_count(match); i++) {
        g_autofree char *text = g_match_info_fetch(match, i + 1);
        bool is_command = FORMS[form].kind == PM_STATES_SETTING;
        /* These tools write no thousands, so a comma is the decimal mark. */
        g_autofree char *value =
            g_strconcat(is_command ? text : g_strdelimit(text, ",", '.'), FORMS[form].unit, NULL);
        pm_statements_add(statements, (PmStatement){i ? PM_STATES_VALUE : FORMS[form].kind, PM_BY_TIMER,
                                                    FORMS[form].keys[i], value});
        if (is_command)
            pm_state_counts_of_command(text, statements);
    }
}

bool pm_timer_read(PmTimerReader *reader, const char *line, PmStatements *statements)
{
    const char *text = line + strspn(line, " \t");
    if (reader->metric && strstr(text, reader->metric))
        read_counter(reader, text, statements);
    for (size_t form = 0; form < G_N_ELEMENTS(FORMS); form++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!strstr(text, FORMS[form].sign) || !g_regex_match(pm_regex(FORMS[form].pattern), text, 0, &match))
            continue;
        state_groups(form, match, statements);
        if (FORMS[form].kind == PM_STATES_SETTING || strcmp(FORMS[form].keys[0], PERF_TIME) == 0)
            reader->is_in_report = FORMS[form].kind == PM_STATES_SETTING;
        return true;
    }
    bool was_in_report = reader->is_in_report && (text > line || !*text || g_ascii_isdigit(*text));
    reader->is_in_report = was_in_report && !g_str_has_prefix(text, "Exit status: ");
    return was_in_report || strstr(text, "task-clock") || g_str_has_prefix(text, "{\"counter-value\"") ||
           strstr(text, "pagefaults ");
}
