#include "loaders/parse/xml.h"

#include <expat.h>
#include <string.h>

#include "core/base/limits.h"

enum {
    PIECE_BYTES = 1 << 16,
    /* Expat scans an unfinished tag anew with each piece, which would take minutes at PM_LONGEST_LINE. */
    LONGEST_TAG = 4 << 20,
};

struct PmXml {
    XML_Parser parser;
    const char *path;
    const PmXmlHandlers *handlers;
    void *data;
    GString *text;
    char *fault;
    int depth;
    bool may_name_dtd;
    size_t pending; /* bytes fed since Expat last reported anything */
};

void pm_xml_refuse(PmXml *xml, const char *format, ...)
{
    if (xml->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    xml->fault =
        xml->path ? g_strdup_printf("%s:%zu: %s", xml->path, pm_xml_line(xml), cause) : g_strdup(cause);
    XML_StopParser(xml->parser, XML_FALSE);
}

static void open_element(void *data, const char *name, const char **attributes)
{
    PmXml *xml = data;
    g_string_truncate(xml->text, 0);
    xml->pending = 0;
    if (++xml->depth > PM_DEEPEST_NESTING)
        pm_xml_refuse(
            xml, "elements are nested more than %d deep, which is the limit; measure fewer levels of calls",
            PM_DEEPEST_NESTING);
    if (!xml->fault && xml->handlers->open)
        xml->handlers->open(xml, name, attributes, xml->data);
}

static void close_element(void *data, const char *name)
{
    PmXml *xml = data;
    xml->pending = 0;
    xml->depth--;
    if (!xml->fault && xml->handlers->close)
        xml->handlers->close(xml, name, xml->text->len ? g_strstrip(xml->text->str) : xml->text->str,
                             xml->data);
    g_string_truncate(xml->text, 0);
}

static void add_text(void *data, const char *text, int length)
{
    PmXml *xml = data;
    xml->pending = 0;
    if (g_string_append_len(xml->text, text, length)->len > PM_LONGEST_LINE)
        pm_xml_refuse(xml, "a text is longer than %d MB, which is the limit; is the file damaged?",
                      PM_LONGEST_LINE >> 20);
}

static void refuse_doctype(void *data, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *system,
                           G_GNUC_UNUSED const char *public, int has_subset)
{
    if (has_subset || !((PmXml *)data)->may_name_dtd)
        pm_xml_refuse(data, "has a DOCTYPE, which no profiler writes; was the file edited?");
}

PmXml *pm_xml_new(const char *path, const PmXmlHandlers *handlers, void *data)
{
    PmXml *xml = g_new(PmXml, 1);
    /* So that a lack of memory does not pass for damage. */
    static const XML_Memory_Handling_Suite memory = {g_malloc, g_realloc, g_free};
    *xml =
        (PmXml){XML_ParserCreate_MM(NULL, &memory, NULL), path, handlers, data, .text = g_string_new(NULL)};
    XML_SetUserData(xml->parser, xml);
    XML_SetElementHandler(xml->parser, open_element, close_element);
    XML_SetCharacterDataHandler(xml->parser, add_text);
    XML_SetStartDoctypeDeclHandler(xml->parser, refuse_doctype);
    return xml;
}

void pm_xml_free(PmXml *xml)
{
    XML_ParserFree(xml->parser);
    g_string_free(xml->text, true);
    g_free(xml->fault);
    g_free(xml);
}

size_t pm_xml_line(const PmXml *xml)
{
    return XML_GetCurrentLineNumber(xml->parser);
}

void pm_xml_pass_over_dtd(PmXml *xml)
{
    xml->may_name_dtd = true;
}

static bool parse_piece(PmXml *xml, const char *bytes, size_t length, bool is_last)
{
    if (xml->pending > LONGEST_TAG)
        pm_xml_refuse(xml, "a tag is longer than %d MB, which is the limit; is the file damaged?",
                      LONGEST_TAG >> 20);
    xml->pending += length;
    return !xml->fault && XML_Parse(xml->parser, bytes, (int)length, is_last) && !xml->fault;
}

bool pm_xml_feed(PmXml *xml, const char *bytes, size_t length, bool is_last, GError **error)
{
    bool ok = true;
    for (; ok && length > PIECE_BYTES; bytes += PIECE_BYTES, length -= PIECE_BYTES)
        ok = parse_piece(xml, bytes, PIECE_BYTES, false);
    if (ok && parse_piece(xml, bytes, length, is_last))
        return true;
    enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
        code == XML_ERROR_UNCLOSED_CDATA_SECTION)
        pm_xml_refuse(xml, "the XML ends early; did the job hit its time limit?");
    else
        pm_xml_refuse(xml, "the XML is damaged: %s; copy or record it again", XML_ErrorString(code));
    return pm_fail(error, "%s", xml->fault);
}

bool pm_xml_feed_unescaped(PmXml *xml, const char *bytes, size_t length, GError **error)
{
    g_autofree char *blanked = g_malloc(length + 1);
    for (size_t i = 0; i < length; i++)
        blanked[i] =
            (char)((unsigned char)bytes[i] < ' ' && bytes[i] != '\n' && bytes[i] != '\t' ? ' ' : bytes[i]);
    g_autofree char *valid = g_utf8_make_valid(blanked, (gssize)length);
    return pm_xml_feed(xml, valid, strlen(valid), false, error);
}

bool pm_xml_read(PmXml *xml, PmStream *stream, GError **error)
{
    for (size_t length = 1; length; pm_stream_skip(stream, length)) {
        const char *bytes = pm_stream_peek(stream, PIECE_BYTES, &length);
        if (!pm_xml_feed(xml, bytes, length, !length, error))
            return false;
    }
    return true;
}

const char *pm_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return NULL;
}
