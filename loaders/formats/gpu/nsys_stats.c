/* The reports of `nsys stats`, as CSV or as text. */
#include "loaders/formats/gpu/reports.h"

#define SUM "Time,Total Time,"

static const PmReportKind KINDS[] = {
    {"Start,Duration,Strm,Name", .domain = PM_DOMAIN_KERNELS},
    {"Start,Duration,CorrID,Result,Name,Tid", .domain = PM_DOMAIN_CUDA},
    {"Start,Duration,Event,Rank,Tid", .domain = PM_DOMAIN_MPI},
    {"Start,Duration,DurNonChild,Name,TID", .domain = PM_DOMAIN_RANGES},
    {SUM "Instances,Source,Name", PM_DOMAIN_MPI, .is_summary = true},
    {SUM "Instances,Name", PM_DOMAIN_KERNELS, .is_summary = true},
    {SUM "Num Calls|Calls,Name", PM_DOMAIN_CUDA, .is_summary = true},
    {SUM "Count|Operations,Operation", PM_DOMAIN_COPIES, .is_summary = true},
    {SUM "Instances,Range", PM_DOMAIN_RANGES, .is_summary = true},
    {SUM "Instances,Category,Operation", PM_DOMAIN_KERNELS, .is_summary = true},
    {"Total (MB)|Total (MiB)|Total (KiB)|Total (KB)|Total (GB)|Total (B),Count|Operations,Operation",
     PM_DOMAIN_COPY_SIZES, .is_summary = true},
    {0},
};

/* The calls of CUDA and those of the system have reports with the same columns. */
static bool is_cuda_call(const char *name)
{
    name += strspn(name, "_");
    return g_str_has_prefix(name, "cu") && !g_str_equal(name, "cuserid");
}

static PmDomain domain_of_row(PmDomain domain, const char *kind, const char **name)
{
    if (domain == PM_DOMAIN_CUDA && !is_cuda_call(*name))
        return PM_DOMAIN_SYSTEM;
    if (domain == PM_DOMAIN_KERNELS && g_str_equal(kind, "CUDA_API"))
        return PM_DOMAIN_CUDA;
    if (domain == PM_DOMAIN_KERNELS &&
        (g_str_equal(kind, "MEMORY_OPER") || g_str_has_prefix(*name, "[CUDA mem") ||
         g_str_has_prefix(*name, "[CUDA Unified")))
        return PM_DOMAIN_COPIES;
    if (domain != PM_DOMAIN_RANGES)
        return domain;
    /* A range's name follows that of its domain, which for most is empty. */
    *name += g_str_has_prefix(*name, "MPI:MPI_") ? strlen("MPI:") : **name == ':';
    return g_str_has_prefix(*name, "MPI_") ? PM_DOMAIN_MPI : domain;
}

static bool is_header(const GPtrArray *names);

static const PmReportFormat FORMAT = {
    .header_word = "Total Time|Total (|Duration",
    .is_header = is_header,
    .has_prose = true,
    .columns = {[PM_REPORT_NAME] = "Name|Operation|Range|Event",
                [PM_REPORT_KIND] = "Category",
                [PM_REPORT_TOTAL] = "Total Time",
                [PM_REPORT_CALLS] = "Instances|Num Calls|Calls|Count|Operations",
                [PM_REPORT_START] = "Start",
                [PM_REPORT_DURATION] = "Duration",
                [PM_REPORT_PROCESS] = "Pid",
                [PM_REPORT_THREAD] = "Tid",
                [PM_REPORT_DEVICE] = "Device",
                [PM_REPORT_STREAM] = "Strm",
                [PM_REPORT_LINK] = "CorrId",
                [PM_REPORT_BYTES] = "Bytes|Total",
                [PM_REPORT_LEAST] = "Min|Minimum",
                [PM_REPORT_MOST] = "Max|Maximum",
                [PM_REPORT_DEVIATION] = "StdDev"},
    .kinds = KINDS,
    .domain_of_row = domain_of_row,
    .wanted = "CUDA, MPI or NVTX events; give the output of 'nsys stats REPORT.nsys-rep'",
};

static bool is_header(const GPtrArray *names)
{
    return pm_report_kind(&FORMAT, names) != NULL;
}

/* Where the reports follow the log of a known application, that has the run time and they do not. */
static PmMatch stats_probe(PmStream *stream)
{
    PmMatch match = pm_reports_probe(&FORMAT, stream);
    return match && pm_loader_named("app-log", NULL)->probe(stream) ? PM_MATCH_POSSIBLE : match;
}

static bool read_reports(PmTracePiece *piece, const PmSource *file, GError **error)
{
    return pm_reports_read(&FORMAT, piece, file, error);
}

static bool stats_load(const PmSource *source, const PmRequest *request, GPtrArray *trials, GError **error)
{
    return pm_trace_load(read_reports, source, request, trials, error);
}

const PmLoader pm_loader_nsys_stats = {
    .name = "nsys-stats",
    .summary = "the reports of nsys stats, as CSV or text",
    .probe = stats_probe,
    .file_is_rank = true,
    .place = pm_capture_place,
    .load = stats_load,
};
