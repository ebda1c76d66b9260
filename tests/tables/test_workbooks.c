/* Synthetic workbooks, written as ECMA-376 describes them. The expected points are the numbers in the cells.
 */
#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "core/base/limits.h"
#include "tests/support/curves.h"
#include "tests/support/expect.h"

#define NUMBER(place, value) "<c r='" place "'><v>" #value "</v></c>"
#define SHARED(place, index) "<c r='" place "' t='s'><v>" #index "</v></c>"
#define TEXT(place, text) "<c r='" place "' t='inlineStr'><is><t>" text "</t></is></c>"
#define STYLED(place, style, value) "<c r='" place "' s='" #style "'><v>" #value "</v></c>"
#define ROW(number, cells) "<row r='" #number "'>" cells "</row>"
#define SHEET(rows, rest) "<worksheet><sheetData>" rows "</sheetData>" rest "</worksheet>"
#define HEADER ROW(1, SHARED("A1", 0) SHARED("B1", 1))
#define PLAIN(first, second) \
    SHEET(HEADER ROW(2, NUMBER("A2", 1) NUMBER("B2", first)) ROW(3, NUMBER("A3", 2) NUMBER("B3", second)), "")

static void add_part(struct archive *zip, const char *name, const char *content)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)strlen(content));
    g_assert_cmpint(archive_write_header(zip, entry), ==, ARCHIVE_OK);
    g_assert_cmpint(archive_write_data(zip, content, strlen(content)), ==, (gint64)strlen(content));
    archive_entry_free(entry);
}

/* The sheets are oak, elm and a hidden one. The styles from 1 on are mm:ss, [h]:mm:ss, 0.0 "secs" and a date.
 */
static void write_workbook(const char *oak, const char *elm)
{
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    g_assert_cmpint(archive_write_open_filename(zip, "book.xlsx"), ==, ARCHIVE_OK);
    add_part(zip, "xl/workbook.xml",
             "<x:workbook xmlns:x='x' xmlns:r='r'><x:sheets><x:sheet name='oak' r:id='b'/>"
             "<x:sheet name='elm' r:id='a'/><x:sheet name='old' state='hidden' "
             "r:id='c'/></x:sheets></x:workbook>");
    add_part(zip, "xl/_rels/workbook.xml.rels",
             "<Relationships><Relationship Id='a' Target='/xl/worksheets/sheet1.xml'/>"
             "<Relationship Id='b' Target='worksheets/sheet2.xml'/>"
             "<Relationship Id='c' Target='worksheets/sheet3.xml'/></Relationships>");
    add_part(zip, "xl/sharedStrings.xml",
             "<sst><si><t>Cores</t><rPh><t>koa</t></rPh></si><si><r><t>Wall "
             "</t></r><r><t>time</t></r></si></sst>");
    add_part(zip, "xl/styles.xml",
             "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='[h]:mm:ss'/>"
             "<numFmt numFmtId='165' formatCode='0.0 \"secs\"'/></numFmts>"
             "<cellStyleXfs><xf numFmtId='21'/></cellStyleXfs><cellXfs><xf numFmtId='0'/><xf numFmtId='45'/>"
             "<xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='14'/></cellXfs></styleSheet>");
    add_part(zip, "xl/worksheets/sheet1.xml", elm);
    add_part(zip, "xl/worksheets/sheet2.xml", oak);
    add_part(zip, "xl/worksheets/sheet3.xml", PLAIN(99, 98));
    archive_write_free(zip);
}

static void test_sheets(void)
{
    write_workbook(PLAIN(8, 4.5999999999999996), PLAIN(1.500, 800));
    expect_points("oak/1:8|oak/2:4.6|elm/1:1.5|elm/2:800", "book.xlsx");
    expect_points("1:8|2:4.6", "- --table oak < book.xlsx");
    expect_column("columns", "Cores, Wall time|Cores, Wall time", "perfmine info book.xlsx --show tables");
}

/* 0.0625 days are 5400 s, and day 45293 is 2 January 2024. */
static void test_formats_of_numbers(void)
{
    write_workbook(SHEET(ROW(1, SHARED("A1", 0) SHARED("B1", 1) TEXT("C1", "date"))
                             ROW(2, STYLED("A2", 3, 1) STYLED("B2", 2, 0.0625) STYLED("C2", 4, 45293))
                                 ROW(3, NUMBER("A3", 2) STYLED("B3", 1, 0.03125) STYLED("C3", 4, 45294)),
                         ""),
                   SHEET("", ""));
    expect_points("1:5400|2:2700", "book.xlsx");
    expect_column("time", "5400", "perfmine info book.xlsx --where date=2024-01-02");
}

static void test_formulas(void)
{
    write_workbook(SHEET(HEADER "<row><c><v>1</v></c><c><f>2*4</f><v>8</v></c></row>"
                                "<row><c><v>2</v></c><c><v>5</v></c></row>"
                                "<row><c><v>4</v></c><c><f>B3/2</f><v/></c></row>"
                                "<row><c><v>8</v></c><c t='e'><f>1/0</f><v>#DIV/0!</v></c></row>",
                         ""),
                   SHEET("", ""));
    expect_points("1:8|2:5", "book.xlsx");
    expect_remark("1 formula is without a saved value", "perfmine speedup book.xlsx");
}

static void test_merged_cells(void)
{
    write_workbook(
        SHEET(ROW(1, TEXT("A1", "Solver") SHARED("B1", 0) TEXT("C1", "Time (ms)"))
                  ROW(2, TEXT("C2", "run 1") TEXT("D2", "run 2"))
                      ROW(3, TEXT("A3", "cg") NUMBER("B3", 1) NUMBER("C3", 7000) NUMBER("D3", 9000))
                          ROW(4, NUMBER("B4", 2) NUMBER("C4", 4000) NUMBER("D4", 5000))
                              ROW(5, TEXT("A5", "mg") NUMBER("B5", 1) NUMBER("C5", 3000) NUMBER("D5", 3200))
                                  ROW(6, NUMBER("B6", 2) NUMBER("C6", 2000) NUMBER("D6", 2200)),
              "<mergeCells><mergeCell ref='A1:A2'/><mergeCell ref='B1:B2'/><mergeCell ref='C1:D1'/>"
              "<mergeCell ref='A3:A4'/><mergeCell ref='A5:A6'/></mergeCells>"),
        SHEET("", ""));
    expect_points("cg/1:8|cg/2:4.5|mg/1:3.1|mg/2:2.1", "book.xlsx");
}

static void test_tables_side_by_side(void)
{
    write_workbook(SHEET(ROW(1, TEXT("A1", "cg") TEXT("D1", "mg"))
                             ROW(2, SHARED("A2", 0) SHARED("B2", 1) SHARED("D2", 0) SHARED("E2", 1))
                                 ROW(3, NUMBER("A3", 1) NUMBER("B3", 8) NUMBER("D3", 1) NUMBER("E3", 6))
                                     ROW(4, NUMBER("A4", 2) NUMBER("B4", 5) NUMBER("D4", 4) NUMBER("E4", 2)),
                         ""),
                   SHEET("", ""));
    expect_points("cg/1:8|cg/2:5|mg/1:6|mg/4:2", "book.xlsx");
}

static void test_refusals(void)
{
    write_workbook(PLAIN(8, 5), SHEET("", ""));
    assert_refused(1, "damaged or cut off", "head -c 900 book.xlsx | perfmine speedup -");
    write_workbook(SHEET(HEADER ROW(2, NUMBER("XFD2", 1)), ""), SHEET("", ""));
    assert_refused(1, "over the limit of 1000000 rows, 10000 columns", "perfmine speedup book.xlsx");
    write_workbook("<worksheet><sheetData>", SHEET("", ""));
    assert_refused(1, "book.xlsx/xl/worksheets/sheet2.xml:1", "perfmine speedup book.xlsx");
    write_file("old.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
    assert_refused(1, "save it as .xlsx", "perfmine speedup old.xls");
    write_file("open.ods", "PK\3\4 mimetypeapplication/vnd.oasis.opendocument.spreadsheet");
    assert_refused(1, "save it as .xlsx", "perfmine speedup open.ods");
}

static void test_limit_on_unpacked_size(void)
{
    g_autofree char *blanks = g_strnfill(PM_LARGEST_UNPACKED_WORKBOOK / 2, ' ');
    g_assert_nonnull(blanks);
    write_workbook(blanks, blanks);
    assert_refused(1, "200 MB unpacked", "perfmine speedup book.xlsx");
}

TEST_SUITE(workbooks)
{
    g_test_add_func("/workbooks/sheets", test_sheets);
    g_test_add_func("/workbooks/formats-of-numbers", test_formats_of_numbers);
    g_test_add_func("/workbooks/formulas", test_formulas);
    g_test_add_func("/workbooks/merged-cells", test_merged_cells);
    g_test_add_func("/workbooks/side-by-side", test_tables_side_by_side);
    g_test_add_func("/workbooks/refusals", test_refusals);
    g_test_add_func("/workbooks/limit", test_limit_on_unpacked_size);
    return g_test_run();
}
