#include "loaders/formats/log/kokkos_data.h"

#include <string.h>

/* A record is its length, its name's length, the name, and then the calls, the seconds, their sum of squares
 * and the type. All is in the byte order of the machine. */
enum {
    LENGTHS_BYTES = 2 * sizeof(uint32_t),
    SECONDS_AT = sizeof(uint64_t),
    TYPE_AT = SECONDS_AT + 2 * sizeof(double),
    NUMBERS_BYTES = TYPE_AT + sizeof(uint32_t),
    REGION_TYPE = 3,
    LONGEST_NAME = 1 << 16,
    SHOWN_NAME = 4000,
};

/* The length of the name in the whole record at `offset`, or 0. */
static size_t peek_record(PmStream *stream, size_t offset, const char **name)
{
    size_t length;
    uint32_t lengths[2];
    const char *bytes = pm_stream_peek(stream, offset + LENGTHS_BYTES, &length);
    if (length < offset + LENGTHS_BYTES)
        return 0;
    memcpy(lengths, bytes + offset, sizeof lengths);
    if (lengths[1] > LONGEST_NAME || lengths[0] != sizeof(uint32_t) + lengths[1] + NUMBERS_BYTES)
        return 0;
    size_t end = offset + LENGTHS_BYTES + lengths[1] + NUMBERS_BYTES;
    *name = pm_stream_peek(stream, end, &length) + offset + LENGTHS_BYTES;
    return length < end ? 0 : lengths[1];
}

bool pm_is_kokkos_data(PmStream *stream)
{
    const char *name;
    size_t length = peek_record(stream, sizeof(double), &name);
    return length && !memchr(name, '\0', length);
}

char *pm_kokkos_data_as_text(PmStream *stream)
{
    size_t length;
    double total, seconds;
    memcpy(&total, pm_stream_peek(stream, sizeof total, &length), sizeof total);
    pm_stream_skip(stream, sizeof total);
    GString *text = g_string_new("(Type) Total Time, Call Count\n");
    g_string_append_printf(text, "Total Execution Time (incl. Kokkos + non-Kokkos): %.17g seconds\n", total);
    for (const char *name; (length = peek_record(stream, 0, &name));) {
        uint64_t calls;
        uint32_t type;
        memcpy(&calls, name + length, sizeof calls);
        memcpy(&seconds, name + length + SECONDS_AT, sizeof seconds);
        memcpy(&type, name + length + TYPE_AT, sizeof type);
        g_autofree char *shown = g_strndup(name, MIN(length, SHOWN_NAME));
        g_string_append_printf(text, "- %s\n(%s) %.17g %" G_GUINT64_FORMAT "\n",
                               g_strdelimit(shown, "\r\n", ' '), type == REGION_TYPE ? "Region" : "ParFor",
                               seconds, calls);
        pm_stream_skip(stream, LENGTHS_BYTES + length + NUMBERS_BYTES);
    }
    pm_stream_peek(stream, 1, &length);
    return g_string_free(g_string_append(text, length ? "" : "Summary:\n"), false);
}
