/* XML through Expat, as a stream of elements. No entity can be declared, so none is ever loaded.
 * Nesting and the length of texts and tags are limited. */
#pragma once

#include "loaders/io/stream.h"

typedef struct PmXml PmXml;

typedef struct {
    /* `attributes` are names and values in turn, and then NULL. */
    void (*open)(PmXml *xml, const char *name, const char **attributes, void *data);

    /* `text` is what stood since the last tag, trimmed. It may be changed in place. */
    void (*close)(PmXml *xml, const char *name, char *text, void *data);
} PmXmlHandlers;

/* `path` is for messages. With NULL they do not say where, which pm_xml_line then tells. */
PmXml *pm_xml_new(const char *path, const PmXmlHandlers *handlers, void *data);
void pm_xml_free(PmXml *xml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmXml, pm_xml_free)

size_t pm_xml_line(const PmXml *xml);

/* Accepts a DOCTYPE that only names a DTD, which is not loaded. */
void pm_xml_pass_over_dtd(PmXml *xml);

/* Parses the next piece of the document. */
bool pm_xml_feed(PmXml *xml, const char *bytes, size_t length, bool is_last, GError **error);

/* The same for a writer that copies any bytes into its XML. Control characters become blanks, and bytes that
 * are not UTF-8 become U+FFFD. The piece is not the last, and ends between characters. */
bool pm_xml_feed_unescaped(PmXml *xml, const char *bytes, size_t length, GError **error);

/* Parses a whole document. */
bool pm_xml_read(PmXml *xml, PmStream *stream, GError **error);

/* For a handler: stops the parsing with a message, to which the path and the line are added. */
void pm_xml_refuse(PmXml *xml, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* NULL if the element has none of that name. */
const char *pm_xml_attribute(const char **attributes, const char *name);
