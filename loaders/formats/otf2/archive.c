#include "loaders/formats/otf2/archive.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "loaders/io/archive.h"

#define COPY_AGAIN "; copy the whole trace again, or check that the run ended normally"

struct PmOtf2Archive {
    OTF2_Reader *reader;
    char *stem;           /* the anchor's path without .otf2 */
    bool has_plain_files; /* two for each location, and not a SION container */
    bool has_local_definitions, files_are_open;
};

/* On damaged input the library loses memory that is out of our reach. Only LeakSanitizer calls these. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_options(void);

const char *__lsan_default_suppressions(void)
{
    return "leak:libotf2\nleak:libopen-trace-format2\n";
}

const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}

/* The library has one handler for the whole process, so what it reports is kept by thread. */
static _Thread_local OTF2_ErrorCode first_fault;
static _Thread_local const char *open_stem;

static OTF2_ErrorCode keep_fault(UNUSED void *data, UNUSED const char *file, UNUSED uint64_t line,
                                 UNUSED const char *function, OTF2_ErrorCode code, UNUSED const char *format,
                                 UNUSED va_list arguments)
{
    /* The library would call abort() next, and there is no way back to main. */
    if (code == OTF2_ABORT) {
        fprintf(stderr, "perfmine: %s.otf2: the trace is too damaged for libotf2" COPY_AGAIN "\n",
                pm_printable(open_stem));
        quick_exit(PM_ERROR_INPUT);
    }
    if (code > OTF2_SUCCESS && !first_fault)
        first_fault = code;
    return code;
}

static bool refuse(const char *path, GError **error)
{
    return pm_fail(error, "%s: libotf2 " OTF2_VERSION " cannot read it (%s)" COPY_AGAIN, path,
                   OTF2_Error_GetDescription(first_fault ? first_fault : OTF2_ERROR_INVALID_DATA));
}

/* The library does not notice a short file, and takes what its buffer holds for further records. Damage can
 * make it do so without end, so `most` gets a number of records that the file is too small for. */
static bool check_file(const char *path, uint64_t *most, GError **error)
{
    if (!pm_path_check_plain(path, error))
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return pm_fail(error, "%s: %s" COPY_AGAIN, path, g_strerror(errno));
    bool whole = fseek(file, -2, SEEK_END) == 0 && getc(file) == 2 && getc(file) == 1;
    *most = (uint64_t)ftell(file);
    fclose(file);
    return whole || pm_fail(error, "%s: is cut short" COPY_AGAIN, path);
}

/* The library allocates and walks through as many properties as the anchor claims, which takes minutes if
 * that count is damaged. It follows three texts. */
static bool has_plausible_properties(const char *anchor)
{
    enum {
        BYTE_ORDER_AT = 1,
        LAYOUT_AT = 7,
        TEXTS_AT = 46,
    };
    g_autoptr(GMappedFile) file = g_mapped_file_new(anchor, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0, at = TEXTS_AT;
    if (size <= at)
        return false;
    const char *bytes = g_mapped_file_get_contents(file);
    for (int text = 0; text < 3 && at < size; text++)
        at += strnlen(bytes + at, size - at) + 1;
    uint32_t count;
    if (bytes[LAYOUT_AT] == 1 || at + sizeof count > size)
        return bytes[LAYOUT_AT] == 1; /* the first layout has no properties */
    memcpy(&count, bytes + at, sizeof count);
    return (bytes[BYTE_ORDER_AT] == 'B' ? GUINT32_FROM_LE(count) : GUINT32_FROM_BE(count)) < size;
}

static void describe(const PmOtf2Archive *archive, OTF2_ErrorCode (*get)(OTF2_Reader *, char **),
                     const char *key, PmMetadata *metadata)
{
    char *value = NULL;
    if (get(archive->reader, &value) == OTF2_SUCCESS && value && *value)
        pm_metadata_set(metadata, key, value);
    free(value);
}

PmOtf2Archive *pm_otf2_open(const char *anchor, PmMetadata *metadata, GError **error)
{
    static gsize handler_is_set;
    if (g_once_init_enter(&handler_is_set)) {
        OTF2_Error_RegisterCallback(keep_fault, NULL);
        g_once_init_leave(&handler_is_set, 1);
    }
    g_autoptr(PmOtf2Archive) archive = g_new0(PmOtf2Archive, 1);
    open_stem = archive->stem = g_strndup(anchor, strlen(anchor) - strlen(".otf2"));
    first_fault = OTF2_SUCCESS;
    OTF2_FileSubstrate substrate;
    uint8_t version[3];
    if (!has_plausible_properties(anchor) || !(archive->reader = OTF2_Reader_Open(anchor)) ||
        OTF2_Reader_SetSerialCollectiveCallbacks(archive->reader) ||
        OTF2_Reader_GetFileSubstrate(archive->reader, &substrate) ||
        OTF2_Reader_GetVersion(archive->reader, version, version + 1, version + 2)) {
        refuse(anchor, error);
        return NULL;
    }
    archive->has_plain_files = substrate == OTF2_SUBSTRATE_POSIX;
    g_autofree char *dotted = g_strdup_printf("%d.%d.%d", version[0], version[1], version[2]);
    pm_metadata_set(metadata, "OTF2 Version", dotted);
    describe(archive, OTF2_Reader_GetCreator, "Creator", metadata);
    describe(archive, OTF2_Reader_GetMachineName, "Machine Name", metadata);
    describe(archive, OTF2_Reader_GetDescription, "Description", metadata);
    const char *creator = pm_metadata_get(metadata, "Creator");
    archive->has_local_definitions = creator && g_str_has_prefix(creator, "Score-P");
    return g_steal_pointer(&archive);
}

void pm_otf2_close(PmOtf2Archive *archive)
{
    if (archive->files_are_open) {
        OTF2_Reader_CloseDefFiles(archive->reader);
        OTF2_Reader_CloseEvtFiles(archive->reader);
    }
    if (archive->reader)
        OTF2_Reader_Close(archive->reader);
    g_free(archive->stem);
    g_free(archive);
}

bool pm_otf2_read_definitions(PmOtf2Archive *archive, const OTF2_GlobalDefReaderCallbacks *callbacks,
                              void *data, GError **error)
{
    g_autofree char *path = g_strconcat(archive->stem, ".def", NULL);
    uint64_t most, count, declared;
    if (!check_file(path, &most, error))
        return false;
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive->reader);
    if (!reader || OTF2_Reader_RegisterGlobalDefCallbacks(archive->reader, reader, callbacks, data) ||
        OTF2_Reader_GetNumberOfGlobalDefinitions(archive->reader, &declared) ||
        OTF2_Reader_ReadGlobalDefinitions(archive->reader, reader, most, &count) || count == most)
        return refuse(path, error);
    OTF2_Reader_CloseGlobalDefReader(archive->reader, reader);
    return count >= declared ||
           pm_fail(error, "%s: ends after %" PRIu64 " of %" PRIu64 " definitions" COPY_AGAIN, path, count,
                   declared);
}

static char *location_file(const PmOtf2Archive *archive, OTF2_LocationRef location, const char *suffix)
{
    return g_strdup_printf("%s/%" PRIu64 ".%s", archive->stem, location, suffix);
}

void pm_otf2_select(PmOtf2Archive *archive, OTF2_LocationRef location)
{
    OTF2_Reader_SelectLocation(archive->reader, location);
    g_autofree char *path = location_file(archive, location, "def");
    if (!archive->has_local_definitions)
        archive->has_local_definitions = g_file_test(path, G_FILE_TEST_EXISTS);
}

/* They map ids and correct the clock. A writer may do without them, but to lose one gives wrong names. */
static bool read_local_definitions(PmOtf2Archive *archive, OTF2_LocationRef location, GError **error)
{
    g_autofree char *path = location_file(archive, location, "def");
    if (archive->has_plain_files && !archive->has_local_definitions)
        return true;
    uint64_t most = UINT64_MAX, count;
    if (archive->has_plain_files && !check_file(path, &most, error))
        return false;
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(archive->reader, location);
    if (!reader)
        return !archive->has_local_definitions || refuse(path, error);
    bool ok = OTF2_Reader_ReadLocalDefinitions(archive->reader, reader, most, &count) == OTF2_SUCCESS &&
              count < most;
    OTF2_Reader_CloseDefReader(archive->reader, reader);
    return ok || refuse(path, error);
}

bool pm_otf2_read_events(PmOtf2Archive *archive, OTF2_LocationRef location, uint64_t declared,
                         const OTF2_EvtReaderCallbacks *callbacks, void *data, const char *const *cause,
                         GError **error)
{
    g_autofree char *path = location_file(archive, location, "evt");
    first_fault = OTF2_SUCCESS;
    if (!archive->files_are_open &&
        (OTF2_Reader_OpenDefFiles(archive->reader) || OTF2_Reader_OpenEvtFiles(archive->reader)))
        return refuse(path, error);
    archive->files_are_open = true;
    if (archive->has_plain_files && !declared && !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    uint64_t most = UINT64_MAX, count = 0;
    if ((archive->has_plain_files && !check_file(path, &most, error)) ||
        !read_local_definitions(archive, location, error))
        return false;

    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(archive->reader, location);
    if (!reader)
        return refuse(path, error);
    bool failed = OTF2_Reader_RegisterEvtCallbacks(archive->reader, reader, callbacks, data) ||
                  OTF2_Reader_ReadLocalEvents(archive->reader, reader, most, &count) || count == most;
    OTF2_Reader_CloseEvtReader(archive->reader, reader);
    if (*cause)
        return pm_fail(error, "%s: at event %" PRIu64 ", %s" COPY_AGAIN, path, count, *cause);
    if (failed)
        return refuse(path, error);
    return count >= declared || pm_fail(error, "%s: ends after %" PRIu64 " of %" PRIu64 " events" COPY_AGAIN,
                                        path, count, declared);
}
