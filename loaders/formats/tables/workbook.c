/* The sheets of an .xlsx workbook (ECMA-376 SpreadsheetML). A formula gives the value that was saved with it.
 */
#include <math.h>
#include <string.h>

#include "core/base/limits.h"
#include "core/base/notes.h"
#include "core/base/phrases.h"
#include "core/base/text.h"
#include "loaders/formats/tables/sheet.h"
#include "loaders/formats/tables/workbook_parts.h"
#include "loaders/tables/tables.h"

typedef enum {
    AS_NUMBER,
    AS_DURATION, /* in days */
    AS_DATE,
    AS_PERCENT,
} Format;

typedef struct {
    const char *name, *relation;
} Sheet;

typedef struct {
    size_t row, column; /* from 1; 0 if there is none */
} Place;

typedef struct {
    GArray *sheets;
    GHashTable *parts_by_relation, *formats_by_id;
    GByteArray *formats; /* by style */
    GPtrArray *strings;
    bool in_styles, counts_from_1904;

    GString *text; /* of the string or the cell that is open */
    bool in_reading_aid, has_formula, has_value;
    PmBlock *block;
    Place place;
    const char *type;
    Format format;
    size_t unsaved; /* formulas without a value */
} Workbook;

static const char *without_prefix(const char *name)
{
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

static bool is(const char *name, const char *wanted)
{
    return strcmp(without_prefix(name), wanted) == 0;
}

/* "" if there is none. */
static const char *attribute(const char **attributes, const char *wanted)
{
    for (; *attributes; attributes += 2)
        if (is(*attributes, wanted))
            return attributes[1];
    return "";
}

static size_t whole_number(const char *text)
{
    return MIN(g_ascii_strtoull(text, NULL, 10), G_MAXINT32);
}

/* Such as "[h]:mm:ss", "yyyy-mm-dd" or "0.0 \"ms\"". */
static Format format_of_code(const char *code)
{
    bool has_clock = false;
    for (const char *at = code; *at; at++) {
        if (*at == '"' || (*at == '[' && !strchr("hHmMsS", at[1])) || g_str_has_prefix(at, "[Ma"))
            at += strcspn(at + 1, *at == '"' ? "\"" : "]") + 1;
        else if (strchr("\\_*", *at))
            at++;
        else if (strchr("yYdD%", *at))
            return *at == '%' ? AS_PERCENT : AS_DATE;
        else
            has_clock |= strchr("hHsS", *at) != NULL;
        if (!*at)
            break;
    }
    return has_clock ? AS_DURATION : AS_NUMBER;
}

static Format format_of_id(const Workbook *book, size_t id)
{
    void *format;
    if (g_hash_table_lookup_extended(book->formats_by_id, GSIZE_TO_POINTER(id), NULL, &format))
        return (Format)GPOINTER_TO_SIZE(format);
    if ((id >= 18 && id <= 21) || (id >= 45 && id <= 47))
        return AS_DURATION;
    return (id >= 14 && id <= 22) ? AS_DATE : id == 9 || id == 10 ? AS_PERCENT : AS_NUMBER;
}

/* The list of sheets, the relations that lead to their parts, and the styles. */
static void open_description(G_GNUC_UNUSED PmXml *xml, const char *name, const char **attributes, void *data)
{
    Workbook *book = data;
    size_t format_id = whole_number(attribute(attributes, "numFmtId"));
    if (is(name, "sheet") && pm_word_index(attribute(attributes, "state"), "hidden|veryHidden") < 0) {
        Sheet sheet = {pm_intern(attribute(attributes, "name")), pm_intern(attribute(attributes, "id"))};
        g_array_append_val(book->sheets, sheet);
    } else if (is(name, "workbookPr")) {
        book->counts_from_1904 = pm_word_index(attribute(attributes, "date1904"), "1|true") >= 0;
    } else if (is(name, "Relationship")) {
        g_autofree char *target = g_ascii_strdown(attribute(attributes, "Target"), -1);
        g_hash_table_insert(book->parts_by_relation, (void *)pm_intern(attribute(attributes, "Id")),
                            (void *)(*target == '/' ? pm_intern(target + 1) : pm_phrase("xl/%s", target)));
    } else if (is(name, "numFmt") && !book->formats->len) {
        g_hash_table_insert(book->formats_by_id, GSIZE_TO_POINTER(format_id),
                            GSIZE_TO_POINTER(format_of_code(attribute(attributes, "formatCode"))));
    } else if (is(name, "xf") && book->in_styles) {
        g_byte_array_append(book->formats, &(guint8){(guint8)format_of_id(book, format_id)}, 1);
    } else if (is(name, "cellXfs") || is(name, "cellStyleXfs")) {
        book->in_styles = is(name, "cellXfs");
    }
}

/* Reads "B12", and moves past it. */
static Place read_place(const char **text)
{
    Place place = {0};
    for (; g_ascii_isupper(**text); ++*text)
        place.column = MIN(26 * place.column + (size_t)(**text - 'A' + 1), G_MAXINT32);
    place.row = whole_number(*text);
    *text += strspn(*text, G_CSET_DIGITS ":");
    return place;
}

/* The first row of the block that has this number or a later one. */
static size_t row_at(const PmBlock *block, size_t line)
{
    size_t low = 0, high = block->rows->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pm_block_row(block, middle)->line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge_cells(PmXml *xml, PmBlock *block, const char *range)
{
    Place from = read_place(&range), to = read_place(&range);
    size_t top = row_at(block, from.row);
    if (!from.column || top == block->rows->len || pm_block_row(block, top)->line != from.row)
        return;
    const char *text = pm_block_cell(block, top, from.column - 1);
    for (size_t row = top; *text && row < block->rows->len && pm_block_row(block, row)->line <= to.row; row++)
        for (size_t column = from.column; column <= MIN(to.column, block->width); column++) {
            /* Ranges that overlap could each cover the whole sheet. */
            if (++block->outline->cells > PM_MOST_TABLE_CELLS) {
                pm_xml_refuse(xml, "merges more than the limit of %d cells; save it as CSV",
                              PM_MOST_TABLE_CELLS);
                return;
            }
            pm_block_put(block, row, column - 1, column == from.column ? text : pm_spanned);
        }
}

static void open_content(PmXml *xml, const char *name, const char **attributes, void *data)
{
    Workbook *book = data;
    const char *reference = attribute(attributes, "r");
    if (is(name, "c")) {
        size_t style = whole_number(attribute(attributes, "s"));
        book->place.column = *reference ? read_place(&reference).column : book->place.column + 1;
        book->type = pm_intern(attribute(attributes, "t"));
        book->format = style < book->formats->len ? book->formats->data[style] : AS_NUMBER;
        book->has_formula = book->has_value = false;
    } else if (is(name, "row")) {
        book->place = (Place){*reference ? whole_number(reference) : book->place.row + 1, 0};
    } else if (is(name, "mergeCell") && book->block) {
        merge_cells(xml, book->block, attribute(attributes, "ref"));
    }
    book->in_reading_aid |= is(name, "rPh");
}

/* A double holds 15 digits, and the rest is noise that would tell equal settings apart. */
static char *format_number(const Workbook *book, double number)
{
    enum {
        DAYS_TO_1970 = 25569,
        DAYS_FROM_1904 = 1462
    };
    double unix_time = 86400 * (number - DAYS_TO_1970 + (book->counts_from_1904 ? DAYS_FROM_1904 : 0));
    g_autoptr(GDateTime) date = book->format == AS_DATE && fabs(unix_time) < 1e11
                                    ? g_date_time_new_from_unix_utc(llround(unix_time))
                                    : NULL;
    if (date)
        return g_date_time_format(date, number == floor(number) ? "%F" : "%FT%T");
    if (book->format == AS_DURATION)
        return g_strdup_printf("%.12g s", number * 86400);
    return book->format == AS_PERCENT ? g_strdup_printf("%.12g%%", number * 100)
                                      : g_strdup_printf("%.15g", number);
}

static char *text_of_cell(const Workbook *book)
{
    const char *text = book->text->str;
    double number;
    if (strcmp(book->type, "s") == 0)
        return g_strdup(
            *text && whole_number(text) < book->strings->len ? book->strings->pdata[whole_number(text)] : "");
    if (strcmp(book->type, "b") == 0)
        return g_strdup(*text == '1' ? "true" : "false");
    bool is_number = pm_word_index(book->type, "|n") >= 0 && pm_text_to_number(text, &number);
    return is_number ? format_number(book, number) : g_strdup(text);
}

static void add_cell(PmXml *xml, Workbook *book)
{
    PmBlock *block = book->block;
    g_autofree char *text = text_of_cell(book);
    book->unsaved += book->has_formula && !book->has_value && strcmp(book->type, "str") != 0;
    if (!*text || !book->place.column)
        return;
    size_t above = block->rows->len ? pm_block_row(block, block->rows->len - 1)->line : 0;
    if (!block->rows->len || above != book->place.row)
        pm_block_add_row(block, book->place.row);
    pm_block_put(block, block->rows->len - 1, book->place.column - 1, text);
    if (block->outline->fault)
        pm_xml_refuse(xml, "is too large");
    else if (book->place.row > above + 1)
        pm_block_row(block, block->rows->len - 1)->follows_gap = true;
}

static void close_content(PmXml *xml, const char *name, char *text, void *data)
{
    Workbook *book = data;
    bool ends_string = is(name, "si"), ends_cell = is(name, "c");
    /* The blanks at the ends of the pieces of a string are lost, and most part words. */
    if ((is(name, "t") && !book->in_reading_aid) || is(name, "v")) {
        g_string_append_printf(book->text, "%s%s", book->text->len ? " " : "",
                               g_strdelimit(text, "\r\n\t", ' '));
        book->has_value |= *text != '\0';
    }
    book->has_formula |= is(name, "f");
    book->in_reading_aid &= !is(name, "rPh");
    if (ends_string)
        g_ptr_array_add(book->strings, (void *)pm_intern(pm_squeeze_spaces(book->text->str)));
    if (ends_cell && book->block)
        add_cell(xml, book);
    if (ends_string || ends_cell)
        g_string_truncate(book->text, 0);
}

static const PmXmlHandlers DESCRIPTION = {open_description, NULL}, CONTENT = {open_content, close_content};

static bool read_sheet(Workbook *book, GHashTable *parts, const Sheet *sheet, PmOutline *outline,
                       GError **error)
{
    const char *part = g_hash_table_lookup(book->parts_by_relation, sheet->relation);
    if (!part || strstr(part, "chartsheets/"))
        return true;
    if (!g_hash_table_contains(parts, part))
        return pm_fail(error, "%s: lacks the cells of the sheet '%s'; save it again", outline->path,
                       sheet->name);
    g_autoptr(PmBlock) block = pm_block_new(outline, 0);
    book->block = block;
    book->place = (Place){0};
    bool ok = pm_workbook_parse(parts, outline->path, part, &CONTENT, book, error);
    book->block = NULL;
    g_hash_table_remove(parts, part);
    if (outline->fault)
        g_clear_error(error);
    pm_outline_heading(outline, 0, sheet->name);
    if (ok)
        pm_sheet_add_tables(block);
    return ok || outline->fault;
}

static bool find_grids(const PmSource *source, const PmRequest *request, GPtrArray *grids, GError **error)
{
    g_autoptr(GHashTable) parts = pm_workbook_unpack(source, error);
    if (!parts)
        return false;
    g_autoptr(GArray) sheets = g_array_new(false, false, sizeof(Sheet));
    g_autoptr(GHashTable) relations = g_hash_table_new(NULL, NULL),
                          formats_by_id = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) formats = g_byte_array_new();
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(PmOutline) outline = pm_outline_new(source->path, request);
    Workbook book = {sheets, relations, formats_by_id, formats, strings, .text = text, .type = ""};
    static const char *const descriptions[] = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels",
                                               "xl/styles.xml"};
    bool ok = g_hash_table_contains(parts, descriptions[0]) ||
              pm_fail(error, "%s: is no .xlsx workbook; save it as one, or its sheet as CSV", source->path);
    for (size_t i = 0; ok && i < G_N_ELEMENTS(descriptions); i++)
        ok = pm_workbook_parse(parts, source->path, descriptions[i], &DESCRIPTION, &book, error);
    ok = ok && pm_workbook_parse(parts, source->path, "xl/sharedstrings.xml", &CONTENT, &book, error);
    for (size_t i = 0; ok && !outline->fault && i < sheets->len; i++)
        ok = read_sheet(&book, parts, &g_array_index(sheets, Sheet, i), outline, error);
    if (book.unsaved)
        pm_warn("%s: %zu formula%s without a saved value taken as empty; open the workbook and save it again",
                source->path, book.unsaved, book.unsaved == 1 ? " is" : "s are");
    return ok && pm_outline_finish(outline, grids, error);
}

/* It does not show what it holds until it is unpacked, so in a folder it is passed over. */
static PmMatch workbook_probe(PmStream *stream)
{
    size_t length;
    const char *start = pm_stream_peek(stream, 4, &length);
    if (!g_str_has_prefix(start, "PK\3\4"))
        return PM_MATCH_NO;
    start = pm_stream_peek(stream, 1 << 20, &length);
    return memmem(start, length, "xl/work", 7) || memmem(start, length, "xl/_rels", 8) ||
                   memmem(start, length, "xl/theme", 8) || memmem(start, length, "xl/draw", 7)
               ? PM_MATCH_POSSIBLE
               : PM_MATCH_NO;
}

static bool workbook_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_tables_load(find_grids, source, request, trials, error);
}

const PmLoader pm_loader_workbook = {
    .name = "xlsx",
    .summary = "timing tables on the sheets of an Excel workbook",
    .probe = workbook_probe,
    .tabular = true,
    .remedy = "profile the runs",
    .load = workbook_load,
};
