#include "tests/support/packing.h"

#include <stdint.h>
#include <string.h>

static void append_big_endian(GString *bytes, uint64_t value, int size)
{
    while (size-- > 0)
        g_string_append_c(bytes, (char)(value >> (8 * size)));
}

void pack(GString *bytes, const char *layout, ...)
{
    va_list arguments;
    va_start(arguments, layout);
    for (; *layout; layout++) {
        if (*layout == 'i') {
            append_big_endian(bytes, (uint32_t)va_arg(arguments, int), 4);
        } else if (*layout == 'd') {
            double value = va_arg(arguments, double);
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            append_big_endian(bytes, bits, 8);
        } else if (*layout == 's') {
            const char *text = va_arg(arguments, const char *);
            append_big_endian(bytes, strlen(text), 2);
            g_string_append(bytes, text);
        }
    }
    va_end(arguments);
}

GString *pack_start(int version, int oldest_reader, const GString *header)
{
    GString *bytes = g_string_new_len("\0P\0P\0K", 6);
    pack(bytes, "iii", version, oldest_reader, header ? (int)header->len : 0);
    return header ? g_string_append_len(bytes, header->str, (gssize)header->len) : bytes;
}

GString *pack_two_ranks(double send_seconds)
{
    g_autoptr(GString) header = g_string_new(NULL);
    pack(header, "i i ss", 0, 1, "Application", "synthetic");
    pack(header, "i iii i ss iii i ss", 2, 0, 0, 0, 1, "Hostname", "a", 1, 0, 0, 1, "Hostname", "b");
    GString *bytes = pack_start(2, 1, header);
    pack(bytes, "i ss i ss", 2, "PAPI_FP_INS", "TIME", 2, "TAU_USER", "MPI");
    pack(bytes, "i sii sii si", 3, "main", 1, 0, "MPI_Send()  ", 1, 1, "never run", 0);
    pack(bytes, "i s i", 1, "Message size", 2);

    pack(bytes, "iii i", 1, 0, 0, 1);
    pack(bytes, "i dd dd dd i", 0, 1.0, 0.0, 700.0, 700.0, 3e6, 3e6, 0);

    double send = send_seconds * 1e6;
    pack(bytes, "iii i", 0, 0, 0, 2);
    pack(bytes, "i dd dd dd", 0, 1.0, 4.0, 500.0, 510.0, 1e6, 1e6 + send);
    pack(bytes, "i dd dd dd", 1, 4.0, 0.0, 10.0, 10.0, send, send);
    pack(bytes, "i ii dddd", 1, 0, 4, 8.0, 64.0, 22.0, 4288.0);
    return bytes;
}
