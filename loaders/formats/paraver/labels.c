#include "loaders/formats/paraver/labels.h"

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/io/archive.h"
#include "loaders/io/open.h"
#include "loaders/parse/line_reader.h"

#define KEY(number) ((void *)(intptr_t)(number))

/* Extrae's types of event. The first row holds whose pattern, if any, matches the label. */
static const struct {
    int64_t first, last;
    const char *pattern;
    PmPrvRole role;
    const char *unnamed;
} TYPES[] = {
    {50000001, 50000005, NULL, PM_PRV_MPI_CALL, "MPI call"},
    {60000018, 60000018, NULL, PM_PRV_FUNCTION, "parallel function"},
    {60000019, 60000019, NULL, PM_PRV_FUNCTION, "function"},
    {60000020, 60000020, NULL, PM_PRV_FUNCTION, "thread function"},
    {60000023, 60000023, NULL, PM_PRV_FUNCTION, "task"},
    {40000003, 40000003, NULL, PM_PRV_FLUSH, NULL},
    {41999999, 41999999, NULL, PM_PRV_COUNTER_SET, NULL},
    /* Levels, and the sizes and the use of resources that have sentences for labels, do not add up. */
    {42000000, 48999999, "^Absolute|^[a-z/()-]+ [a-z](?!.*PAPI_)", PM_PRV_IGNORED, NULL},
    {42000000, 48999999, NULL, PM_PRV_COUNTER, NULL},
    /* Their numbers vary with the version. */
    {63000000, 63999999, "^CUDA.* call", PM_PRV_CUDA_CALL, "CUDA call"},
    {63000000, 63999999, "^CUDA kernel( execution)?$", PM_PRV_KERNEL, "kernel"},
};

#define WAIT "thread wait"

/* Extrae's states. Any other is the time of a runtime or of the tracer. */
static const struct {
    const char *label, *group;
} STATES[] = {[0] = {"Idle", WAIT},
              [3] = {"Waiting a message", "MPI"},
              [4] = {"Blocking Send", "MPI"},
              [5] = {"Synchronization", WAIT},
              [6] = {"Test/Probe", "MPI"},
              [7] = {"Scheduling and Fork/Join", WAIT},
              [8] = {"Wait/WaitAll", "MPI"},
              [9] = {"Blocked", WAIT},
              [10] = {"Immediate Send", "MPI"},
              [11] = {"Immediate Receive", "MPI"},
              [12] = {"I/O", "I/O"},
              [13] = {"Group Communication", "MPI"},
              [16] = {"Send Receive", "MPI"}};

static void free_type(void *data)
{
    PmPrvType *type = data;
    g_clear_pointer(&type->values, g_hash_table_unref);
    g_clear_pointer(&type->names, g_hash_table_unref);
    g_free(type);
}

static size_t row_of(int64_t number, const char *label)
{
    size_t row = 0;
    while (row < G_N_ELEMENTS(TYPES) &&
           (number < TYPES[row].first || number > TYPES[row].last ||
            (TYPES[row].pattern &&
             !(label && g_regex_match_simple(TYPES[row].pattern, label, G_REGEX_RAW | G_REGEX_CASELESS, 0)))))
        row++;
    return row;
}

static PmPrvType *add_type(PmPrvLabels *labels, int64_t number, const char *label)
{
    size_t row = row_of(number, label);
    if (row == G_N_ELEMENTS(TYPES))
        return NULL;
    PmPrvType *type = g_new(PmPrvType, 1);
    *type = (PmPrvType){.role = TYPES[row].role, .number = number, .label = pm_intern(label)};
    labels->has_cuda |= type->role == PM_PRV_CUDA_CALL;
    g_hash_table_insert(labels->types, KEY(number), type);
    return type;
}

PmPrvType *pm_prv_type(PmPrvLabels *labels, int64_t number)
{
    PmPrvType *type = g_hash_table_lookup(labels->types, KEY(number));
    type = type ? type : add_type(labels, number, NULL);
    return type && type->role != PM_PRV_IGNORED ? type : NULL;
}

/* NULL unless the line starts with a number; else what follows it. */
static char *after_number(char *line, int64_t *number)
{
    char *end;
    *number = g_ascii_strtoll(line, &end, 10);
    return end > line && (!*end || g_ascii_isspace(*end)) ? end + strspn(end, " \t") : NULL;
}

/* A long name is given as "short..form [full name]". */
static const char *full_name(char *label)
{
    char *bracket = strstr(label, " [");
    if (!bracket || !g_str_has_suffix(label, "]") || !g_strstr_len(label, bracket - label, ".."))
        return pm_intern(label);
    label[strlen(label) - 1] = '\0';
    return pm_intern(bracket + 2);
}

typedef enum {
    OTHER_BLOCK,
    IN_STATES,
    IN_TYPES,
    IN_VALUES,
} Block;

static bool read_pcf(PmPrvLabels *labels, PmLineReader *lines, GError **error)
{
    Block block = OTHER_BLOCK;
    g_autoptr(GHashTable) values = NULL; /* shared by the types of a block; NULL if none of them is used */
    labels->has_pcf = true;
    while (pm_line_reader_next(lines)) {
        int64_t number;
        char *line = g_strstrip(lines->line->str), *rest = after_number(line, &number);
        if (!rest && *line != '#') {
            Block next = (Block)(pm_word_index(line, "STATES|EVENT_TYPE|VALUES") + 1);
            if (next != IN_VALUES)
                g_clear_pointer(&values, g_hash_table_unref);
            block = next;
        } else if (rest && block == IN_STATES && *rest) {
            g_hash_table_insert(labels->states, KEY(number), (void *)pm_intern(rest));
        } else if (rest && block == IN_VALUES && values && *rest) {
            g_hash_table_insert(values, KEY(number), (void *)full_name(rest));
        } else if (rest && block == IN_TYPES) {
            if (!(rest = after_number(rest, &number)))
                return pm_fail(error, "a type needs a colour and a number; is the file damaged?");
            PmPrvType *type = add_type(labels, number, rest);
            if (type)
                type->values = g_hash_table_ref(values = values ? values : g_hash_table_new(NULL, NULL));
        }
    }
    return true;
}

static bool read_row(PmPrvLabels *labels, PmLineReader *lines, G_GNUC_UNUSED GError **error)
{
    for (GPtrArray *names = NULL; pm_line_reader_next(lines);) {
        const char *line = g_strstrip(lines->line->str);
        if (g_str_has_prefix(line, "LEVEL "))
            names = g_str_has_prefix(line, "LEVEL NODE ")     ? labels->nodes
                    : g_str_has_prefix(line, "LEVEL THREAD ") ? labels->threads
                                                              : NULL;
        else if (names)
            g_ptr_array_add(names, (void *)pm_intern(line));
    }
    return true;
}

static bool read_beside(PmPrvLabels *labels, const char *trace, const char *suffix,
                        bool (*read)(PmPrvLabels *, PmLineReader *, GError **), GError **error)
{
    int length = (int)strlen(trace) - (g_str_has_suffix(trace, ".gz") ? 3 : 0);
    length -= length >= 4 && strncmp(trace + length - 4, ".prv", 4) == 0 ? 4 : 0;
    const char *path = pm_phrase("%.*s%s", length, trace, suffix);
    if (pm_path_type(path) != S_IFREG && pm_path_type(path = pm_phrase("%s.gz", path)) != S_IFREG)
        return true;
    g_autoptr(PmStream) stream = pm_stream_open(path, error);
    if (!stream)
        return false;
    const PmSource file = {.path = path, .stream = stream};
    g_auto(PmLineReader) lines = pm_line_reader(&file);
    return read(labels, &lines, error) ? pm_stream_check(stream, error) : pm_line_reader_blame(&lines, error);
}

bool pm_prv_labels_read(PmPrvLabels *labels, const char *trace, GError **error)
{
    *labels = (PmPrvLabels){.types = g_hash_table_new_full(NULL, NULL, NULL, free_type),
                            .states = g_hash_table_new(NULL, NULL),
                            .nodes = g_ptr_array_new(),
                            .threads = g_ptr_array_new()};
    return read_beside(labels, trace, ".pcf", read_pcf, error) &&
           read_beside(labels, trace, ".row", read_row, error);
}

void pm_prv_labels_clear(PmPrvLabels *labels)
{
    g_hash_table_unref(labels->types);
    g_hash_table_unref(labels->states);
    g_ptr_array_unref(labels->nodes);
    g_ptr_array_unref(labels->threads);
}

const char *pm_prv_label(const PmPrvType *type, int64_t value)
{
    return type->values ? g_hash_table_lookup(type->values, KEY(value)) : NULL;
}

uint32_t pm_prv_region(PmTracePiece *piece, PmPrvType *type, int64_t value, const char *group)
{
    if (type->role == PM_PRV_FLUSH)
        return pm_piece_name(piece, "Trace buffer flush", "");
    type->names = type->names ? type->names : g_hash_table_new(NULL, NULL);
    uint32_t count = GPOINTER_TO_UINT(g_hash_table_lookup(type->names, KEY(value)));
    if (count)
        return count - 1;
    const char *label = pm_prv_label(type, value);
    label = label
                ? label
                : pm_phrase("%s %" G_GINT64_FORMAT, TYPES[row_of(type->number, type->label)].unnamed, value);
    count = pm_piece_name(piece, label, group) + 1;
    g_hash_table_insert(type->names, KEY(value), GUINT_TO_POINTER(count));
    return count - 1;
}

/* The label is "PAPI_TOT_INS [Instr completed]", or in old traces "Instr completed (PAPI_TOT_INS)". */
uint32_t pm_prv_metric(PmTracePiece *piece, PmPrvType *type)
{
    if (type->metric)
        return type->metric;
    const char *label = type->label ? type->label : "", *preset = strstr(label, "(PAPI_");
    g_autofree char *name = preset   ? g_strndup(preset + 1, strcspn(preset + 1, ") "))
                            : *label ? g_strndup(label, strcspn(label, " \t"))
                                     : g_strdup_printf("counter_%" G_GINT64_FORMAT, type->number);
    return type->metric =
               pm_piece_metric(piece, g_str_equal(name, "time") ? "time_counter" : name, PM_METRIC_COUNTER);
}

uint32_t pm_prv_state(PmTracePiece *piece, const PmPrvLabels *labels, int64_t state)
{
    bool is_known = (uint64_t)state < G_N_ELEMENTS(STATES) && STATES[state].label;
    const char *label = g_hash_table_lookup(labels->states, KEY(state));
    label = label ? label : is_known ? STATES[state].label : pm_phrase("State %" G_GINT64_FORMAT, state);
    return pm_piece_name(piece, label, is_known ? STATES[state].group : "tracer");
}
