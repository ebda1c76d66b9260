/* The CSV files of AMD's rocprof and rocprofv3. */
#include "core/base/text.h"
#include "loaders/formats/gpu/reports.h"

static const PmReportKind KINDS[] = {
    {"Kind,Kernel_Name,Start_Timestamp,End_Timestamp", .domain = PM_DOMAIN_KERNELS},
    {"Kind,Direction,Start_Timestamp,End_Timestamp", .domain = PM_DOMAIN_COPIES},
    {"Domain,Function,Start_Timestamp,End_Timestamp", .domain = PM_DOMAIN_UNKNOWN},
    {"Index,KernelName,gpu-id", PM_DOMAIN_KERNELS, .counters_follow = "obj"},
    {"Counter_Name,Counter_Value,Kernel_Name,Dispatch_Id", .domain = PM_DOMAIN_KERNELS},
    {"Name,Calls,TotalDurationNs", .is_summary = true},
    {"Node_Id,Agent_Type,Product_Name", PM_DOMAIN_UNUSED, .key = "GPU name"},
    {"Kind,Operation,Start_Timestamp,End_Timestamp", .domain = PM_DOMAIN_UNUSED}, /* allocations */
    {0},
};

typedef struct {
    const char *text;
    PmDomain domain;
} Clue;

/* In the name of a file of statistics. */
static const Clue FILE_CLUES[] = {
    {"kernel_stats.", PM_DOMAIN_KERNELS},    {".stats.", PM_DOMAIN_KERNELS},
    {"copy_stats.", PM_DOMAIN_COPIES},       {"hip_stats.", PM_DOMAIN_HIP},
    {"hip_api_stats.", PM_DOMAIN_HIP},       {"hsa_stats.", PM_DOMAIN_HSA},
    {"hsa_api_stats.", PM_DOMAIN_HSA},       {"rccl_api_stats.", PM_DOMAIN_RCCL},
    {"marker_api_stats.", PM_DOMAIN_RANGES}, {"marker_stats.", PM_DOMAIN_RANGES},
    {"roctx_stats.", PM_DOMAIN_RANGES},      {"domain_stats.", PM_DOMAIN_UNUSED},
    {"_api_stats.", PM_DOMAIN_UNUSED},       {"memory_stats.", PM_DOMAIN_UNUSED},
    {"allocation_stats.", PM_DOMAIN_UNUSED}, {0}};

/* At the start of a traced call's domain. */
static const Clue DOMAIN_CLUES[] = {{"HIP_", PM_DOMAIN_HIP},   {"HSA_", PM_DOMAIN_HSA},
                                    {"RCCL_", PM_DOMAIN_RCCL}, {"MARKER_", PM_DOMAIN_RANGES},
                                    {"", PM_DOMAIN_UNUSED},    {0}};

/* At the start of a name, where its file has been renamed. */
static const Clue NAME_CLUES[] = {{"hipcub", PM_DOMAIN_KERNELS},    {"hip_", PM_DOMAIN_KERNELS},
                                  {"hip", PM_DOMAIN_HIP},           {"__hip", PM_DOMAIN_HIP},
                                  {"hsa_", PM_DOMAIN_HSA},          {"MEMORY_COPY_", PM_DOMAIN_COPIES},
                                  {"CopyHostTo", PM_DOMAIN_COPIES}, {"CopyDeviceTo", PM_DOMAIN_COPIES},
                                  {"", PM_DOMAIN_KERNELS},          {0}};

#define TOTALS_OF_DOMAINS \
    "HIP_API|HSA_API|MARKER_API|RCCL_API|KERNEL_DISPATCH|MEMORY_COPY|MEMORY_ALLOCATION|SCRATCH_MEMORY"

static PmDomain domain_of_file(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const Clue *clue = FILE_CLUES;
    while (clue->text && !strstr(name, clue->text))
        clue++;
    return clue->domain;
}

static PmDomain domain_of_row(PmDomain domain, const char *kind, const char **name)
{
    if (domain)
        return domain;
    if (!*kind && pm_word_index(*name, TOTALS_OF_DOMAINS) >= 0)
        return PM_DOMAIN_UNUSED;
    const Clue *clue = *kind ? DOMAIN_CLUES : NAME_CLUES;
    while (!g_str_has_prefix(*kind ? kind : *name, clue->text))
        clue++;
    return clue->domain;
}

static bool is_header(const GPtrArray *names);

static const PmReportFormat FORMAT = {
    .header_word = "TotalDurationNs|KernelName|Start_Timestamp|Counter_Name|Agent_Type",
    .is_header = is_header,
    .columns = {[PM_REPORT_NAME] = "Kernel_Name|KernelName|Function|Direction|Product_Name|Name",
                [PM_REPORT_KIND] = "Domain|Agent_Type",
                [PM_REPORT_TOTAL] = "TotalDurationNs",
                [PM_REPORT_CALLS] = "Calls",
                [PM_REPORT_START] = "Start_Timestamp|BeginNs",
                [PM_REPORT_END] = "End_Timestamp|EndNs",
                [PM_REPORT_PROCESS] = "Process_Id|pid",
                [PM_REPORT_THREAD] = "Thread_Id|tid",
                [PM_REPORT_DEVICE] = "Agent_Id|Destination_Agent_Id|gpu-id",
                [PM_REPORT_SOURCE] = "Source_Agent_Id",
                [PM_REPORT_STREAM] = "Stream_Id|Queue_Id|queue-id",
                [PM_REPORT_LINK] = "Correlation_Id",
                [PM_REPORT_BYTES] = "Bytes|Size",
                [PM_REPORT_LAUNCH] = "Dispatch_Id",
                [PM_REPORT_COUNTER] = "Counter_Name",
                [PM_REPORT_VALUE] = "Counter_Value"},
    .other_columns = "DispatchNs|BeginNs|EndNs|CompleteNs|DurationNs",
    .kinds = KINDS,
    .domain_of_file = domain_of_file,
    .domain_of_row = domain_of_row,
    .wanted = "kernels, copies or calls; give the files of 'rocprofv3 --runtime-trace --output-format csv'",
};

static bool is_header(const GPtrArray *names)
{
    return pm_report_kind(&FORMAT, names) != NULL;
}

static PmMatch rocprof_probe(PmStream *stream)
{
    return pm_reports_probe(&FORMAT, stream);
}

static bool read_table(PmTracePiece *piece, const PmSource *file, GError **error)
{
    return pm_reports_read(&FORMAT, piece, file, error);
}

static bool read_table_of_one_host(PmTracePiece *piece, const PmSource *file, GError **error)
{
    piece->clock = pm_intern("since the start of the host");
    return read_table(piece, file, error);
}

/* Files that are named after process ids lie in the folder of their host, where each run adds its own. */
static bool rocprof_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    const char *name =
        source->rank_files ? pm_capture_name(g_array_index(source->rank_files, PmRankFile, 0).path) : "";
    bool are_of_one_host = g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, NULL, NULL);
    return pm_trace_load(are_of_one_host ? read_table_of_one_host : read_table, source, request, trials,
                         error);
}

const PmLoader pm_loader_rocprof = {
    .name = "rocprof",
    .summary = "the CSV files of AMD's rocprof and rocprofv3",
    .probe = rocprof_probe,
    .file_is_rank = true,
    .place = pm_capture_place,
    .load = rocprof_load,
};
