#include "loaders/xml.h"

#include <expat.h>
#include <string.h>

enum {
    PIECE_BYTES = 1 << 16
};

struct PmXml {
    XML_Parser parser;
    const char *path;
    const PmXmlHandlers *handlers;
    void *data;
    GString *text;
    char *fault;
};

void pm_xml_refuse(PmXml *xml, const char *format, ...)
{
    if (xml->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    xml->fault = g_strdup_printf("%s:%lu: %s", xml->path, XML_GetCurrentLineNumber(xml->parser), cause);
    XML_StopParser(xml->parser, XML_FALSE);
}

static void open_element(void *data, const char *name, const char **attributes)
{
    PmXml *xml = data;
    g_string_truncate(xml->text, 0);
    if (!xml->fault && xml->handlers->open)
        xml->handlers->open(xml, name, attributes, xml->data);
}

static void close_element(void *data, const char *name)
{
    PmXml *xml = data;
    if (!xml->fault && xml->handlers->close)
        xml->handlers->close(xml, name, g_strstrip(xml->text->str), xml->data);
    g_string_truncate(xml->text, 0);
}

static void add_text(void *data, const char *text, int length)
{
    g_string_append_len(((PmXml *)data)->text, text, length);
}

static void refuse_doctype(void *data, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED const char *system,
                           G_GNUC_UNUSED const char *public, G_GNUC_UNUSED int has_subset)
{
    pm_xml_refuse(data, "has a DOCTYPE, which no profiler writes; was the file edited?");
}

PmXml *pm_xml_new(const char *path, const PmXmlHandlers *handlers, void *data)
{
    PmXml *xml = g_new(PmXml, 1);
    *xml = (PmXml){XML_ParserCreate(NULL), path, handlers, data, g_string_new(NULL), NULL};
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

bool pm_xml_feed(PmXml *xml, const char *bytes, size_t length, bool is_last, GError **error)
{
    bool ok = true;
    for (; ok && length > PIECE_BYTES; bytes += PIECE_BYTES, length -= PIECE_BYTES)
        ok = XML_Parse(xml->parser, bytes, PIECE_BYTES, false);
    if (ok && XML_Parse(xml->parser, bytes, (int)length, is_last) && !xml->fault)
        return true;
    enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
        code == XML_ERROR_UNCLOSED_CDATA_SECTION)
        pm_xml_refuse(xml, "the XML ends early; did the job hit its time limit?");
    else
        pm_xml_refuse(xml, "the XML is damaged: %s; copy or record it again", XML_ErrorString(code));
    return pm_fail(error, "%s", xml->fault);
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
