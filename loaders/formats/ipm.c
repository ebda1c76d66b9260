/* IPM's XML profile: for each rank, the calls made in each of its regions. */
#include <string.h>

#include "core/base/notes.h"
#include "core/base/text.h"
#include "loaders/build/regions.h"
#include "loaders/parse/line_reader.h"
#include "loaders/parse/xml.h"

/* The elements that are read. Any other is passed over with all that it holds, and so are nested regions,
 * whose calls the enclosing one repeats. */
typedef enum {
    DOCUMENT,
    PROFILE,
    TASK,
    JOB,
    HOST,
    PERF,
    CMDLINE,
    REGIONS,
    REGION,
    FUNC,
    HPM,
    COUNTER,
    ELEMENT_COUNT,
} Element;

static const struct {
    const char *name;
    Element parent;
} elements[] = {
    [PROFILE] = {"ipm_job_profile", DOCUMENT},
    [TASK] = {"task", PROFILE},
    [JOB] = {"job", TASK},
    [HOST] = {"host", TASK},
    [PERF] = {"perf", TASK},
    [CMDLINE] = {"cmdline", TASK},
    [REGIONS] = {"regions", TASK},
    [REGION] = {"region", REGIONS},
    [FUNC] = {"func", REGION},
    [HPM] = {"hpm", REGION},
    [COUNTER] = {"counter", HPM},
};

typedef struct {
    PmTrialBuilder *builder;
    Element element;
    size_t foreign_depth;
    PmBuilderThread *thread;
    bool is_timed;
    int tasks, declared_tasks;
    uint32_t region, func, counter; /* `counter` is PM_REGION_TIME for one that is dropped */
    double region_calls, func_calls;
} Reader;

static PmMatch ipm_probe(PmStream *stream)
{
    const char *text = pm_peek_text(stream, 1024);
    text += strspn(text, " \t\r\n");
    /* Past the declaration and comments. */
    while (text && (g_str_has_prefix(text, "<?") || g_str_has_prefix(text, "<!")))
        text = strchr(text + 1, '<');
    return text && g_str_has_prefix(text, "<ipm_job_profile") ? PM_MATCH_CERTAIN : PM_MATCH_NO;
}

static double amount_in(PmXml *xml, const Reader *reader, const char *text, const char *what)
{
    double amount;
    if (pm_word_to_amount(text, &amount))
        return amount;
    pm_xml_refuse(xml, "the %s of a <%s> is missing, negative or no number; record the run again", what,
                  elements[reader->element].name);
    return 0;
}

static const char *name_in(PmXml *xml, const Reader *reader, const char **attributes, const char *key)
{
    const char *name = pm_xml_attribute(attributes, key);
    if (!name)
        pm_xml_refuse(xml, "a <%s> has no %s; was the file edited?", elements[reader->element].name, key);
    return name ? name : "";
}

static void open_task(PmXml *xml, Reader *reader, const char **attributes)
{
    int rank, size;
    if (!pm_word_to_int(pm_xml_attribute(attributes, "mpi_rank"), &rank))
        pm_xml_refuse(xml, "a <task> has no valid mpi_rank; was the file edited?");
    if (pm_word_to_int(pm_xml_attribute(attributes, "mpi_size"), &size))
        reader->declared_tasks = MAX(reader->declared_tasks, size);
    reader->thread = pm_builder_add_thread(reader->builder, rank, 0);
    reader->is_timed = false;
    reader->tasks++;
    static const char *const keys[] = {"ipm_version", "mpi_size", "username"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        pm_builder_describe(reader->builder, keys[i], pm_xml_attribute(attributes, keys[i]));
}

static void open_perf(PmXml *xml, Reader *reader, const char **attributes)
{
    if (reader->is_timed)
        pm_xml_refuse(xml, "a <task> has a second <perf>; was the file edited?");
    reader->is_timed = true;
    pm_regions_add(reader->thread, PM_REGION_TIME, PM_REGION_ROOT,
                   amount_in(xml, reader, pm_xml_attribute(attributes, "wtime"), "wtime"), 1);
    PmThreadExtras *extras = pm_builder_extras(reader->builder, reader->thread);
    static const char *const keys[] = {"utime", "stime", "gbyte"};
    for (size_t i = 0; extras && i < G_N_ELEMENTS(keys); i++)
        if (pm_xml_attribute(attributes, keys[i]))
            pm_metadata_set(extras->metadata, keys[i], pm_xml_attribute(attributes, keys[i]));
}

static void open_region(PmXml *xml, Reader *reader, const char **attributes)
{
    const char *label = name_in(xml, reader, attributes, "label");
    reader->region = PM_REGION_ROOT;
    reader->region_calls = 1;
    /* The times of this one can be anything, even negative. */
    if (g_str_equal(label, "ipm_noregion"))
        return;
    reader->region = pm_regions_child(reader->builder, PM_REGION_ROOT, label);
    reader->region_calls = amount_in(xml, reader, pm_xml_attribute(attributes, "nexits"), "nexits");
    pm_regions_add(reader->thread, PM_REGION_TIME, reader->region,
                   amount_in(xml, reader, pm_xml_attribute(attributes, "wtime"), "wtime"),
                   reader->region_calls);
}

static void open_element(PmXml *xml, const char *name, const char **attributes, void *data)
{
    Reader *reader = data;
    Element found = reader->foreign_depth ? ELEMENT_COUNT : PROFILE;
    while (found < ELEMENT_COUNT &&
           (elements[found].parent != reader->element || !g_str_equal(elements[found].name, name)))
        found++;
    if (found == ELEMENT_COUNT) {
        if (reader->element == DOCUMENT)
            pm_xml_refuse(xml, "starts with <%s>, where IPM writes <ipm_job_profile>", name);
        reader->foreign_depth++;
        return;
    }
    reader->element = found;
    if (found == TASK) {
        open_task(xml, reader, attributes);
    } else if (found == JOB) {
        pm_builder_describe(reader->builder, "nhosts", pm_xml_attribute(attributes, "nhosts"));
        pm_builder_describe(reader->builder, "start", pm_xml_attribute(attributes, "start"));
    } else if (found == PERF) {
        open_perf(xml, reader, attributes);
    } else if (found == REGION) {
        open_region(xml, reader, attributes);
    } else if (found == FUNC) {
        reader->func =
            pm_regions_child(reader->builder, reader->region, name_in(xml, reader, attributes, "name"));
        reader->func_calls = amount_in(xml, reader, pm_xml_attribute(attributes, "count"), "count");
    } else if (found == COUNTER) {
        const char *counter = name_in(xml, reader, attributes, "name");
        reader->counter =
            g_str_equal(counter, "(null)") ? PM_REGION_TIME : pm_regions_counter(reader->builder, counter);
    }
}

static void close_element(PmXml *xml, G_GNUC_UNUSED const char *name, char *text, void *data)
{
    Reader *reader = data;
    if (reader->foreign_depth) {
        reader->foreign_depth--;
        return;
    }
    Element element = reader->element;
    if (element == TASK && !reader->is_timed)
        pm_xml_refuse(xml, "a <task> has no <perf> with its run time; was the file edited?");
    else if (element == JOB || element == CMDLINE)
        pm_builder_describe(reader->builder, element == JOB ? "jobid" : "Command Line", text);
    else if (element == HOST && *text)
        reader->thread->id.host = pm_intern(text);
    else if (element == FUNC)
        pm_regions_add(reader->thread, PM_REGION_TIME, reader->func, amount_in(xml, reader, text, "time"),
                       reader->func_calls);
    else if (element == COUNTER && reader->counter != PM_REGION_TIME)
        pm_regions_add(reader->thread, reader->counter, reader->region, amount_in(xml, reader, text, "value"),
                       reader->region_calls);
    reader->element = elements[element].parent;
}

/* IPM escapes nothing, so what it copies from the user is escaped here. */
typedef struct {
    const char *start, *end;
    bool is_tag_open; /* the text begins after the next '>' */
} Verbatim;

static const Verbatim verbatim[] = {
    {"<cmdline", "</cmdline>", true},
    {"<env>", "</env>", false},
    {"<pre>", "</pre>", false},
    {"<region label=\"", "\"", false},
};

/* `inside` is the verbatim text that is open, which may span lines. */
static void escape_line(const char *at, const Verbatim **inside, GString *escaped)
{
    for (; *at; at++) {
        if (*inside && strncmp(at, (*inside)->end, strlen((*inside)->end)) == 0)
            *inside = NULL;
        if (*inside && strchr("&<>", *at)) {
            g_string_append_printf(escaped, "&#%d;", *at);
            continue;
        }
        g_string_append_c(escaped, *inside && (unsigned char)*at < ' ' ? ' ' : *at);
        for (size_t i = 0; !*inside && *at == '<' && i < G_N_ELEMENTS(verbatim); i++) {
            if (strncmp(at, verbatim[i].start, strlen(verbatim[i].start)) != 0)
                continue;
            *inside = &verbatim[i];
            g_string_append(escaped, verbatim[i].start + 1);
            at += strlen(verbatim[i].start) - 1;
            /* The attributes hold a path, and are not needed. */
            if (verbatim[i].is_tag_open && strchr(at, '>'))
                g_string_append_c(escaped, *(at = strchr(at, '>')));
        }
    }
}

static bool read_document(PmXml *xml, const PmSource *source, GError **error)
{
    g_auto(PmLineReader) lines = pm_line_reader(source);
    g_autoptr(GString) escaped = g_string_new(NULL);
    const Verbatim *inside = NULL;
    for (size_t line = 1; pm_line_reader_next(&lines); g_string_truncate(escaped, 0)) {
        for (; line < lines.number; line++)
            g_string_append_c(escaped, '\n');
        escape_line(lines.line->str, &inside, escaped);
        if (!pm_xml_feed(xml, escaped->str, escaped->len, false, error))
            return false;
    }
    return pm_xml_feed(xml, "", 0, true, error);
}

static bool ipm_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    static const PmXmlHandlers handlers = {open_element, close_element};
    g_autoptr(PmTrialBuilder) builder = pm_regions_new(source, request, trials);
    Reader reader = {.builder = builder};
    g_autoptr(PmXml) xml = pm_xml_new(source->path, &handlers, &reader);
    if (!read_document(xml, source, error))
        return false;
    if (reader.tasks < reader.declared_tasks)
        pm_warn("%s: holds %d of the run's %d ranks; the results count only those", source->path,
                reader.tasks, reader.declared_tasks);
    return pm_builder_finish(builder, pm_regions_subtract_children, error);
}

const PmLoader pm_loader_ipm = {
    .name = "ipm",
    .summary = "IPM's XML profile: MPI calls and marked regions by rank",
    .probe = ipm_probe,
    .suffix = ".ipm.xml",
    .load = ipm_load,
};
