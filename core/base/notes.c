#include "core/base/notes.h"

enum {
    MOST_OF_A_KIND = 5
};

typedef struct {
    const char *format; /* identifies the kind */
    char *line;
    size_t position;
    bool warning;
} Remark;

static GMutex lock;
static GQueue remarks = G_QUEUE_INIT;
static _Thread_local size_t current_position;
static _Thread_local GQueue *held;

static void file_remark(Remark *remark)
{
    remark->position = current_position;
    g_mutex_lock(&lock);
    g_queue_push_tail(held ? held : &remarks, remark);
    g_mutex_unlock(&lock);
}

G_GNUC_PRINTF(2, 0) static void add_remark(bool warning, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    Remark *remark = g_new(Remark, 1);
    *remark = (Remark){format, g_strconcat(warning ? "warning: " : "note: ", text, NULL), .warning = warning};
    file_remark(remark);
}

static void free_remark(void *data)
{
    Remark *remark = data;
    g_free(remark->line);
    g_free(remark);
}

void pm_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_remark(false, format, arguments);
    va_end(arguments);
}

void pm_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_remark(true, format, arguments);
    va_end(arguments);
}

void pm_notes_hold(GQueue *queue)
{
    held = queue;
}

bool pm_notes_are_held(void)
{
    return held && held->length;
}

void pm_notes_release(GQueue *queue, bool are_wanted)
{
    for (Remark *remark; (remark = g_queue_pop_head(queue));)
        if (are_wanted)
            file_remark(remark);
        else
            free_remark(remark);
}

void pm_notes_set_position(size_t position)
{
    current_position = position;
}

static void drop_remarks(bool (*is_dropped)(const Remark *remark, size_t position), size_t position)
{
    g_mutex_lock(&lock);
    for (GList *link = remarks.head, *next; link; link = next) {
        next = link->next;
        if (is_dropped(link->data, position)) {
            free_remark(link->data);
            g_queue_delete_link(&remarks, link);
        }
    }
    g_mutex_unlock(&lock);
}

static bool is_at(const Remark *remark, size_t position)
{
    return remark->position == position;
}

static bool is_no_warning_at(const Remark *remark, size_t position)
{
    return !remark->warning || remark->position != position;
}

void pm_notes_withdraw(size_t position)
{
    drop_remarks(is_at, position);
}

void pm_notes_keep_warnings_of(size_t position)
{
    drop_remarks(is_no_warning_at, position);
}

void pm_notes_forget(void)
{
    g_ptr_array_unref(pm_notes_take(true));
}

static int by_position(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const Remark *left = a, *right = b;
    return (left->position > right->position) - (left->position < right->position);
}

GPtrArray *pm_notes_take(bool warnings_only)
{
    g_queue_sort(&remarks, by_position, NULL);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) count_of_kind = g_hash_table_new(NULL, NULL);
    size_t hidden = 0;
    for (Remark *remark; (remark = g_queue_pop_head(&remarks)); free_remark(remark)) {
        if ((warnings_only && !remark->warning) || !g_hash_table_add(seen, g_strdup(remark->line)))
            continue;
        size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(count_of_kind, remark->format)) + 1;
        g_hash_table_insert(count_of_kind, (void *)remark->format, GSIZE_TO_POINTER(count));
        if (count <= MOST_OF_A_KIND)
            g_ptr_array_add(lines, g_steal_pointer(&remark->line));
        else
            hidden++;
    }
    if (hidden)
        g_ptr_array_add(lines, g_strdup_printf("and %zu more like these", hidden));
    return lines;
}
