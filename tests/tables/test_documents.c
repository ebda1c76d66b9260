/* Timing tables in documents. All are synthetic, and the expected points are the numbers in their cells. */
#include "tests/support/curves.h"
#include "tests/support/expect.h"

static const Curves MARKDOWN[] = {
    {ONE_CURVE, "# Heat solver\n"
                "\n"
                "Built with 2 compilers on 4 nodes, see [the notes](notes.md).\n"
                "\n"
                "| Option | Default |\n"
                "|---|---|\n"
                "| `--steps` | 100 |\n"
                "| `--size` | 512 |\n"
                "\n"
                "## Results\n"
                "\n"
                "Threads | Time | Speedup | Efficiency\n"
                "-|-|-|-\n"
                "1 | 80.5 s | 1.00x | 100%\n"
                "2 | **44 s** | 1.83x | 91%\n"
                "4 | `25.25 s`[^1] | 3.19× | 80%\n"},
    {"oak/1:80.5|oak/2:44|elm/1:40|elm/2:22", "# Results\n"
                                              "## oak\n"
                                              "| cores | time |\n"
                                              "|--|--|\n"
                                              "| 1 | 80.5 |\n"
                                              "| 2 | 44 |\n"
                                              "\n"
                                              "## elm\n"
                                              "| cores | time |\n"
                                              "|--|--|\n"
                                              "| 1 | 40 |\n"
                                              "| 2 | 22 |\n"},
    {"1:10|2:19|1:5|2:9", "## oak\n"
                          "### Performance (ns/day)\n"
                          "| system | 1 GPU | 2 GPUs |\n"
                          "|--|--|--|\n"
                          "| a | 10 | 19 |\n"
                          "## elm\n"
                          "### Performance (ns/day)\n"
                          "| system | 1 GPU | 2 GPUs |\n"
                          "|--|--|--|\n"
                          "| a | 5 | 9 |\n"},
    {"1:10|2:19|4:30|1:5|2:9|4:16", "Throughput (GB/s):\n"
                                    "\n"
                                    "| threads | copy | triad |\n"
                                    "|--|--|--|\n"
                                    "| 1 | 10 | 5 |\n"
                                    "| 2 | 19 | 9 |\n"
                                    "| 4 | 30 | 16 |\n"},
    {"1:10|2:19|4:30", "| GPUs | STMV |\n"
                       "|--|--|\n"
                       "| 1 | 10 ns/day |\n"
                       "| 2 | 19 ns/day |\n"
                       "| 4 | 30 ns/day |\n"},
    {ONE_CURVE, "| Threads | Time |\n"
                "|--|--|\n"
                "| 1 (baseline) | 80.5s (1.0x) |\n"
                "| 2 | 44s (1.83x) |\n"
                "| 4 | 25.25s (3.19x) |\n"},
    {ONE_CURVE, "| Threads | 1 | 2 | 4 |\n"
                "|--|--|--|--|\n"
                "| Time (s) | 80.5 | 44 | 25.25 |\n"
                "| Speedup | 1 | 1.83 | 3.19 |\n"},
    {ONE_CURVE, "| Nodes | 1 | 2 | 4 |\n"
                "|--|--|--|--|\n"
                "| Size | 100 | 100 | 100 |\n"
                "| Time (s) | 80.5 | 44 | 25.25 |\n"},
    {"1:80.5|2:44", "## 1 node\n"
                    "| run | time |\n"
                    "|--|--|\n"
                    "| 1 | 80 |\n"
                    "| 2 | 81 |\n"
                    "\n"
                    "## 2 nodes\n"
                    "| run | time |\n"
                    "|--|--|\n"
                    "| 1 | 43 |\n"
                    "| 2 | 45 |\n"},
    {"1:0.08|2:0.044", "| cores | time |\n"
                       "|--|--|\n"
                       "| 1 | 80 |\n"
                       "| 2 | 44 |\n"
                       "\n"
                       "All times are in milliseconds.\n"},
    {ONE_CURVE, "# Timings\n"
                "\n"
                "We ran this on our cluster, which has 2 sockets and 64 cores in each node.\n"
                "It took a while.\n"
                "The code is on the main branch.\n"
                "\n"
                "```bash\n"
                "# run it 3 times\n"
                "mpirun -np 4 ./heat 100 200\n"
                "```\n"
                "\n"
                "```\n"
                "procs  seconds\n"
                "1      80.5\n"
                "2      44\n"
                "4      25.25\n"
                "```\n"},
    {ONE_CURVE, "# Timings\n"
                "\n"
                "Here they are.\n"
                "\n"
                "```csv\n"
                "procs,seconds\n"
                "1,80.5\n"
                "2,44\n"
                "4,25.25\n"
                "```\n"},
    {ONE_CURVE, "|   |   |\n"
                "|---|---|\n"
                "| **Cores** | **Time** |\n"
                "| 1 | 80.5 |\n"
                "| 2 | 44 |\n"
                "| 4 | 25.25 |\n"},
    {TWO_CURVES, "### Run time\n"
                 "| cores | cg | mg |\n"
                 "|--|--|--|\n"
                 "| 1 | 80.5 | 40 |\n"
                 "| 2 | 44 | 22 |\n"
                 "| 4 | 25.25 | 13.5 |\n"
                 "### Speedup\n"
                 "| cores | cg | mg |\n"
                 "|--|--|--|\n"
                 "| 1 | 1 | 1 |\n"
                 "| 2 | 1.83 | 1.82 |\n"
                 "| 4 | 3.19 | 2.96 |\n"
                 "### Memory (MB)\n"
                 "| cores | cg | mg |\n"
                 "|--|--|--|\n"
                 "| 1 | 800 | 400 |\n"
                 "| 2 | 440 | 220 |\n"
                 "| 4 | 250 | 130 |\n"},
    {TWO_CURVES, "Time in seconds\n"
                 "\n"
                 "| Threads | 1000 | 2000 |\n"
                 "|--|--|--|\n"
                 "| 1 | 80.5 | 40 |\n"
                 "| 2 | 44 | 22 |\n"
                 "| 4 | 25.25 | 13.5 |\n"},
    {"1:0.0805|2:0.044", "| Command | Mean [ms] | Min [ms] | Max [ms] | Relative |\n"
                         "|:---|---:|---:|---:|---:|\n"
                         "| `sim -t 1` | 80.5 ± 1.1 | 79.0 | 82.0 | 1.83 ± 0.03 |\n"
                         "| `sim -t 2` | 44.0 ± 0.5 | 43.1 | 45.2 | 1.00 |\n"},
    {TWO_CURVES, "| Solver | Serial | 2 threads | 4 threads |\n"
                 "|--|--|--|--|\n"
                 "| cg | 80.5 s | 44 s | 25.25 s |\n"
                 "| mg | 40 s | 22 s | 13.5 s |\n"},
    {"1:1200|2:600", "| $p$ | $T_p$ (s) |\n"
                     "|--|--|\n"
                     "| 1 | $1.2 \\times 10^{3}$ |\n"
                     "| 2 | 600<sup>a</sup> |\n"},
    {TWO_CURVES, "# Benchmarks\n"
                 "\n"
                 "![plot](a.png)\n"
                 "\n"
                 "* Intel Xeon 2.4 GHz, 2 sockets, 64 GB\n"
                 "* gcc 9.3 with 4 flags\n"
                 "\n"
                 "1. Run 2 times with 4 cores\n"
                 "2. Then 8 more\n"
                 "\n"
                 "| Implementation | Threads | Time (sec.) | Speed-up |\n"
                 "| :--- | :---: | ---: | ---: |\n"
                 "| cg | 1 | 80.5 | - |\n"
                 "| | 2 | 44 | 1.8 |\n"
                 "| | 4 | 25.25 | 3.2 |\n"
                 "| mg | 1 | 40 | - |\n"
                 "| | 2 | 22 | 1.8 |\n"
                 "| | 4 | 13.5 | 3 |\n"},
    {"2:44|4:25.25|1:40|2:22|4:13.5", "| Nodes | A [s] | B [s] |\n"
                                      "|---|---|---|\n"
                                      "| 1 | OOM | 40 |\n"
                                      "| 2 | 44 | 22 |\n"
                                      "| 4 | 25.25 | 13.5 |\n"},
    {"2:44|4:25.25", "| Nodes | Time |\n"
                     "|---|---|\n"
                     "| 1 | out of memory |\n"
                     "| 2 | 44 |\n"
                     "| 4 | 25.25 |\n"},
    {ONE_CURVE, "| Configuration | Time |\n"
                "|---|---|\n"
                "| 1 thread | 80.5 s |\n"
                "| 2 threads | 44 s |\n"
                "| 4 threads | 25.25 s |\n"},
    {ONE_CURVE, "| Version | Time |\n"
                "|---|---|\n"
                "| Serial | 80.5 s |\n"
                "| OpenMP (2 threads) | 44 s |\n"
                "| OpenMP (4 threads) | 25.25 s |\n"},
    {"1:3723|2:1900|4:950", "| # of GPUs | Training time |\n"
                            "|---|---|\n"
                            "| 1 | 1h 2m 3s |\n"
                            "| 2 | 31min 40s |\n"
                            "| 4 | 15:50 |\n"},
    {TWO_CURVES, "| Matrix size \\ Threads | 1 | 2 | 4 |\n"
                 "|---|---|---|---|\n"
                 "| 2000x2000 | 80.5 | 44 | 25.25 |\n"
                 "| 1000x1000 | 40 | 22 | 13.5 |\n"},
    {TWO_CURVES, "| N | 1 | 2 | 4 |\n"
                 "|---|---|---|---|\n"
                 "| 2000 | 80.5 | 44 | 25.25 |\n"
                 "| 1000 | 40 | 22 | 13.5 |\n"},
    {"1:800|2:440|4:250|1:400|2:220|4:130", "Time in ms? No, seconds.\n"
                                            "\n"
                                            "| N | p=1 | p=2 | p=4 |\n"
                                            "|---|---|---|---|\n"
                                            "| 2000 | 800 | 440 | 250 |\n"
                                            "| 1000 | 400 | 220 | 130 |\n"},
    {"1:80.5|2:44", "| | 1 node | 2 nodes |\n"
                    "|---|---|---|\n"
                    "| Wall time (s) | 80.5 | 44 |\n"
                    "| Memory (GB) | 10 | 6 |\n"},
    {"128:80.5|256:44|512:25.25", "| Nodes | 1 | 2 | 4 |\n"
                                  "|---|---|---|---|\n"
                                  "| Cores | 128 | 256 | 512 |\n"
                                  "| Time (s) | 80.5 | 44 | 25.25 |\n"},
    {TWO_CURVES, "| | cg | | mg | |\n"
                 "|---|---|---|---|---|\n"
                 "| Threads | Time | Speedup | Time | Speedup |\n"
                 "| 1 | 80.5 | 1 | 40 | 1 |\n"
                 "| 2 | 44 | 1.8 | 22 | 1.8 |\n"
                 "| 4 | 25.25 | 3.2 | 13.5 | 3 |\n"},
    {"1:0.0805|2:0.044", "| Threads | Time |\n"
                         "|---|---|\n"
                         "| - | ms |\n"
                         "| 1 | 80.5 |\n"
                         "| 2 | 44 |\n"},
    {"small/1:80.5|small/2:44|large/1:400|large/2:220", "| Threads | Time |\n"
                                                        "|---|---|\n"
                                                        "| **small** | |\n"
                                                        "| 1 | 80.5 |\n"
                                                        "| 2 | 44 |\n"
                                                        "| **large** | |\n"
                                                        "| 1 | 400 |\n"
                                                        "| 2 | 220 |\n"},
    {"small/1:80.5|small/2:44|large/1:400|large/2:220", "**small**\n"
                                                        "\n"
                                                        "| Threads | Time |\n"
                                                        "|---|---|\n"
                                                        "| 1 | 80.5 |\n"
                                                        "| 2 | 44 |\n"
                                                        "\n"
                                                        "**large**\n"
                                                        "\n"
                                                        "| Threads | Time |\n"
                                                        "|---|---|\n"
                                                        "| 1 | 400 |\n"
                                                        "| 2 | 220 |\n"},
    {ONE_CURVE, "Results\n"
                "-------\n"
                "\n"
                "On my laptop I get the following, which is nice.\n"
                "Each is a mean.\n"
                "See below.\n"
                "\n"
                "    Threads  Seconds\n"
                "    1        80.5\n"
                "    2        44\n"
                "    4        25.25\n"
                "\n"
                "Licence\n"
                "-------\n"
                "\n"
                "MIT. Copyright 2020 2021 someone.\n"},
    {ONE_CURVE, "<details>\n"
                "<summary>Raw data</summary>\n"
                "\n"
                "| Threads | Time |\n"
                "|---|---|\n"
                "| 1 | 80.5 |\n"
                "| 2 | 44 |\n"
                "| 4 | 25.25 |\n"
                "\n"
                "</details>\n"},
    {ONE_CURVE, "## Time\n"
                "| Threads | Time (s) |\n"
                "|---|---|\n"
                "| 1 | 80.5 |\n"
                "| 2 | 44 |\n"
                "| 4 | 25.25 |\n"
                "## Hardware\n"
                "| Machine | Cores | Clock (GHz) | RAM |\n"
                "|---|---|---|---|\n"
                "| oak | 4 | 3.2 | 64 |\n"
                "| elm | 64 | 2.2 | 512 |\n"},
    {"1:80.5|2:44|128:40|256:22", "## oak\n"
                                  "| Nodes | Time (s) |\n"
                                  "|---|---|\n"
                                  "| 1 | 80.5 |\n"
                                  "| 2 | 44 |\n"
                                  "## elm\n"
                                  "| Cores | Time (s) |\n"
                                  "|---|---|\n"
                                  "| 128 | 40 |\n"
                                  "| 256 | 22 |\n"},
    {ONE_CURVE, "| 线程数 | 运行时间 | 加速比 |\n"
                "|---|---|---|\n"
                "| 1 | 80.5 | 1 |\n"
                "| 2 | 44 | 1.83 |\n"
                "| 4 | 25.25 | 3.19 |\n"},
    {ONE_CURVE, "| Procesos | Tiempo (s) |\n"
                "|---|---|\n"
                "| 1 | 80,5 |\n"
                "| 2 | 44,0 |\n"
                "| 4 | 25,25 |\n"},
    {ONE_CURVE, "| Threads | Time / Speedup |\n"
                "|---|---|\n"
                "| 1 | 80.5 / 1.0 |\n"
                "| 2 | 44 / 1.8 |\n"
                "| 4 | 25.25 / 3.2 |\n"},
    {ONE_CURVE, "| Nodes x ranks | Time |\n"
                "|---|---|\n"
                "| 1 x 4 | 80.5 |\n"
                "| 2 x 4 | 44 |\n"
                "| 4 x 4 | 25.25 |\n"},
    {ONE_CURVE, "| 1 | 80.5 |\n"
                "|---|---|\n"
                "| 2 | 44 |\n"
                "| 4 | 25.25 |\n"},
    {ONE_CURVE, "| cg | 1 | 80.5 |\n"
                "|---|---|---|\n"
                "| cg | 2 | 44 |\n"
                "| cg | 4 | 25.25 |\n"},
};

static void test_markdown(void)
{
    expect_curves(MARKDOWN, G_N_ELEMENTS(MARKDOWN));
}

static const Curves RST[] = {
    {TWO_CURVES, "Results\n"
                 "=======\n"
                 "\n"
                 ".. table:: Run times\n"
                 "\n"
                 "   +-------+---------------+\n"
                 "   | Cores | Time (s)      |\n"
                 "   |       +-------+-------+\n"
                 "   |       | cg    | mg    |\n"
                 "   +=======+=======+=======+\n"
                 "   | 1     | 80.5  | 40    |\n"
                 "   +-------+-------+-------+\n"
                 "   | 2     | 44    | 22    |\n"
                 "   +-------+-------+-------+\n"
                 "   | 4     | 25.25 | 13.5  |\n"
                 "   +-------+-------+-------+\n"},
    {TWO_CURVES, "Results\n"
                 "=======\n"
                 "\n"
                 "The solver was run on one node. Each figure is the best of three.\n"
                 "Nothing else ran at that time.\n"
                 "See the table.\n"
                 "\n"
                 "=====  =====  =====\n"
                 "         Time (s)\n"
                 "-----  ------------\n"
                 "Cores  cg     mg\n"
                 "=====  =====  =====\n"
                 "1      80.5   40\n"
                 "2      44     22\n"
                 "4      25.25  13.5\n"
                 "=====  =====  =====\n"
                 "\n"
                 "That is all.\n"},
    {ONE_CURVE, ".. list-table:: Strong scaling\n"
                "   :widths: 25 25\n"
                "   :header-rows: 1\n"
                "\n"
                "   * - MPI\n"
                "       ranks\n"
                "     - Time (s)\n"
                "   * - 1\n"
                "     - 80.5\n"
                "   * - 2\n"
                "     - **44**\n"
                "   * - 4\n"
                "     - 25.25 [1]_\n"},
    {ONE_CURVE, "Some text.\n"
                "\n"
                ".. csv-table:: Strong scaling\n"
                "   :header: \"Ranks\", \"Time (s)\"\n"
                "   :widths: 15, 10\n"
                "\n"
                "   1, 80.5\n"
                "   2, 44\n"
                "   4, 25.25\n"},
};

static void test_rst(void)
{
    expect_curves(RST, G_N_ELEMENTS(RST));
}

static const Curves ORG[] = {
    {"oak/1:80.5|oak/2:44|elm/1:40|elm/2:22", "#+title: Runs\n"
                                              "* oak\n"
                                              "| cores | time |\n"
                                              "|-------+------|\n"
                                              "|     1 | 80.5 |\n"
                                              "|     2 |   44 |\n"
                                              "#+TBLFM: $3=$1\n"
                                              "* elm\n"
                                              "| cores | time |\n"
                                              "|     1 |   40 |\n"
                                              "|     2 |   22 |\n"},
};

static void test_org(void)
{
    expect_curves(ORG, G_N_ELEMENTS(ORG));
}

static const Curves HTML[] = {
    {"cg/1:80.5|cg/2:44|mg/1:40|mg/2:22",
     "<!DOCTYPE html>\n"
     "<html><head><title>Runs</title><style>td > b { color: red }</style>\n"
     "<script>if (a < b) document.write(\"<table><tr><td>1<td>2\")</script></head>\n"
     "<body><!-- <table> --><h1>Runs</h1>\n"
     "<TABLE border=1><caption>Solvers &amp; times</caption>\n"
     "<tr><th rowspan=2>Solver<th rowspan=\"2\">Cores<th colspan=2>Wall&nbsp;time\n"
     "<tr><th>mean<th>std\n"
     "<tr><td rowspan=2>cg<td>1<td><b>80.5</b><sup>1</sup><td>0.1\n"
     "<tr><td>2<td>44 &plusmn; 1<td>0.3\n"
     "<tr><td rowspan=2>mg<td>1<td>40<td>0.2\n"
     "<tr><td>2<td>&#50;2<td>0.1\n"
     "</TABLE></body></html>\n"},
    {"oak/1:80.5|oak/2:44|elm/1:40|elm/2:22",
     "<html><body><table><tr><td>Menu</td><td><h2>oak</h2><table><tr><td>CPUs</td><td>Time</td></"
     "tr><tr><td>1</td><td>80.5</td></tr><tr><td>2</td><td>44</td></tr></table><h2>elm</"
     "h2><table><tr><td>CPUs</td><td>Time</td></tr><tr><td>1</td><td>40</td></tr><tr><td>2</td><td>22</td></"
     "tr></table></td></tr></table></body></html>\n"},
    {ONE_CURVE, "<html><body>\n"
                "<h1>Timings</h1>\n"
                "<p>On oak.</p>\n"
                "<pre>\n"
                " CPUs   Time\n"
                "    1   80.5\n"
                "    2   44\n"
                "    4   25.25\n"
                "</pre>\n"
                "</body></html>\n"},
};

static void test_html(void)
{
    expect_curves(HTML, G_N_ELEMENTS(HTML));
}

static const Curves LATEX[] = {
    {TWO_CURVES,
     "\\documentclass{article}\n"
     "\\begin{document}\n"
     "\\section{Results}\n"
     "We use 2 sockets with 64 cores, 100\\% of a node.\n"
     "\\begin{table}[ht]\n"
     "  \\centering\n"
     "  \\begin{tabular}{@{}r*{4}{S[table-format=2.2]}@{}}\n"
     "    \\toprule\n"
     "    & \\multicolumn{2}{c}{\\textbf{cg}} & \\multicolumn{2}{c}{mg} \\\\\n"
     "    \\cmidrule(lr){2-3} \\cmidrule(lr){4-5}\n"
     "    \\# cores & {Time (\\si{\\second})} & Speedup & {Time (\\si{\\second})} & Speedup \\\\\n"
     "    \\midrule\n"
     "    1 & \\num{80.5} & 1.00 & $40 \\pm 0.2$ & 1.00 \\\\ % first & best\n"
     "    % 3 & 99 & 9 & 99 & 9 \\\\\n"
     "    2 & \\textbf{44}$^\\dagger$ & 1.83 & 22\\tnote{a} & 1.82 \\\\[2pt]\n"
     "    \\rowcolor{gray!20} 4 & 25.25 & 3.19 & \\textcolor{red}{13.5} & 2.96 \\\\\n"
     "    \\bottomrule\n"
     "  \\end{tabular}\n"
     "  \\caption{Strong scaling.}\\label{tab:strong}\n"
     "\\end{table}\n"
     "\\end{document}\n"},
    {"cg/1:80.5|cg/2:44|mg/1:40|mg/2:22", "\\begin{tabular}{|l|c|r@{.}l|}\\hline\n"
                                          "Solver & Ranks & \\multicolumn{2}{c|}{Time} \\\\ \\hline\n"
                                          "\\multirow{2}{*}{cg} & 1 & 80&5 \\\\ \\cline{2-4}\n"
                                          " & 2 & 44&0 \\\\ \\hline\n"
                                          " & 1 & 40&0 \\\\\n"
                                          "\\multirow{-2}{*}{mg} & 2 & 22&0 \\\\ \\hline\n"
                                          "\\end{tabular}\n"},
    {"oak/1:0.08|oak/2:0.044|elm/1:0.04|elm/2:0.022",
     "\\begin{table}\\caption{oak}\n"
     "\\begin{tabular}{rr}\n"
     "Nodes & \\makecell{Time\\\\(ms)} \\\\ \\hline 1 & 80 \\\\ 2 & 44\n"
     "\\end{tabular}\\end{table}\n"
     "\\begin{table}\n"
     "\\begin{tabularx}{\\textwidth}{XX}\n"
     "Nodes & Time \\\\ \\hline\n"
     "1 & \\SI{40}{\\milli\\second} \\\\ 2 & 22\\,ms \\\\\n"
     "\\end{tabularx}\n"
     "\\caption{elm}\n"
     "\\end{table}\n"},
    {"Small/1:80.5|Small/1024:44|Large/1:400|Large/1024:220", "\\begin{tabular}{rr}\n"
                                                              "Cores & Time \\\\ \\hline\n"
                                                              "\\multicolumn{2}{c}{Small} \\\\\n"
                                                              "1 & 80.5 \\\\ 1\\,024 & 44 \\\\\n"
                                                              "\\multicolumn{2}{c}{Large} \\\\\n"
                                                              "1 & 400 \\\\ 1{,}024 & 220 \\\\\n"
                                                              "\\end{tabular}\n"},
    {TWO_CURVES, "\\begin{tabular}{lrrr}\n"
                 "\\toprule\n"
                 " & \\multicolumn{3}{r}{time} \\\\\n"
                 "cores & 1 & 2 & 4 \\\\\n"
                 "solver &  &  &  \\\\\n"
                 "\\midrule\n"
                 "cg & 80.500000 & 44.000000 & 25.250000 \\\\\n"
                 "multi grid & 40.000000 & 22.000000 & 13.500000 \\\\\n"
                 "\\bottomrule\n"
                 "\\end{tabular}\n"},
    {TWO_CURVES, "\\begin{tabular}{|c|c|c|c|}\n"
                 "\\hline\n"
                 "\\backslashbox{$N$}{$p$} & 1 & 2 & 4 \\\\ \\hline\n"
                 "$10^6$ & 80.5 & 44 & 25.25 \\\\ \\hline\n"
                 "$10^5$ & 40 & 22 & 13.5 \\\\ \\hline\n"
                 "\\end{tabular}\n"},
    {TWO_CURVES, "\\begin{tabular}{lrrr}\n"
                 "\\toprule\n"
                 " & \\multicolumn{3}{c}{Number of processors} \\\\\n"
                 "Problem & 1 & 2 & 4 \\\\\n"
                 "\\midrule\n"
                 "A & 80.5 & 44 & 25.25 \\\\\n"
                 "B & 40 & 22 & 13.5 \\\\\n"
                 "\\bottomrule\n"
                 "\\end{tabular}\n"},
    {ONE_CURVE, "\\begin{tabular}{lrr}\n"
                "\\hline\n"
                "cg & 1 & 80.5 \\\\ \\hline\n"
                "cg & 2 & 44 \\\\ \\hline\n"
                "cg & 4 & 25.25 \\\\ \\hline\n"
                "\\end{tabular}\n"},
    {ONE_CURVE, "\\begin{tabular}{rrrr}\n"
                "$N_{\\mathrm{proc}}$ & $T_\\text{wall}$ [s] & $S_p$ & $E_p$ \\\\ \\hline\n"
                "1 & 80.5 & 1.00 & 100\\% \\\\\n"
                "2 & 44 & 1.83 & 91\\% \\\\\n"
                "4 & 25.25 & 3.19 & 80\\% \\\\\n"
                "\\end{tabular}\n"},
    {"2:80.5|4:44|8:25.25", "\\begin{tabular}{rr}\n"
                            "cores & time \\\\ \\hline\n"
                            "$2^1$ & 80.5 \\\\\n"
                            "$2^2$ & 44 \\\\\n"
                            "$2^{3}$ & 25.25 \\\\\n"
                            "\\end{tabular}\n"},
    {ONE_CURVE, "\\resizebox{\\textwidth}{!}{\\begin{tabular}{rr}\n"
                "\\begin{tabular}[c]{@{}c@{}}MPI\\\\ tasks\\end{tabular} & "
                "\\begin{tabular}[c]{@{}c@{}}Total\\\\ time\\end{tabular} \\\\ \\hline\n"
                "1 & 80.5 \\\\\n"
                "2 & 44 \\\\\n"
                "4 & 25.25 \\\\\n"
                "\\end{tabular}}\n"},
    {ONE_CURVE,
     "\\begin{tabular}{lrrrrrr}\n"
     " & \\multicolumn{2}{c}{1 core} & \\multicolumn{2}{c}{2 cores} & \\multicolumn{2}{c}{4 cores} \\\\\n"
     "Case & time & iters & time & iters & time & iters \\\\ \\hline\n"
     "A & 80.5 & 10 & 44 & 10 & 25.25 & 11 \\\\\n"
     "\\end{tabular}\n"},
};

static void test_latex(void)
{
    expect_curves(LATEX, G_N_ELEMENTS(LATEX));
}

static const Curves DRAWN[] = {
    {ONE_CURVE, "shape: (3, 2)\n"
                "┌───────┬───────┐\n"
                "│ cores ┆ time  │\n"
                "│ ---   ┆ ---   │\n"
                "│ i64   ┆ f64   │\n"
                "╞═══════╪═══════╡\n"
                "│ 1     ┆ 80.5  │\n"
                "│ 2     ┆ 44.0  │\n"
                "│ 4     ┆ 25.25 │\n"
                "└───────┴───────┘\n"},
    {ONE_CURVE, " cores | time\n"
                "-------+-------\n"
                "     1 |  80.5\n"
                "     2 |    44\n"
                "     4 | 25.25\n"
                "(3 rows)\n"},
    {ONE_CURVE, "+----------------+\n"
                "|  Heat, 2 runs  |\n"
                "+-------+--------+\n"
                "| cores |  time  |\n"
                "+-------+--------+\n"
                "|   1   |  80.5  |\n"
                "|   2   |   44   |\n"
                "|   4   | 25.25  |\n"
                "+-------+--------+\n"},
    {ONE_CURVE, "         Scaling of heat         \n"
                "┏━━━━━━━━━┳━━━━━━━━━━━┳━━━━━━━━━┓\n"
                "┃     Num ┃ Wall time ┃         ┃\n"
                "┃ Threads ┃       (s) ┃ Speedup ┃\n"
                "┡━━━━━━━━━╇━━━━━━━━━━━╇━━━━━━━━━┩\n"
                "│       1 │      80.5 │     1.0 │\n"
                "│       2 │      44.0 │    1.83 │\n"
                "│       4 │     25.25 │    3.19 │\n"
                "└─────────┴───────────┴─────────┘\n"},
    {TWO_CURVES, "    | solver     |   cores |   time\n"
                 "----+------------+---------+--------\n"
                 "  0 | cg         |       1 |  80.5\n"
                 "  1 | cg         |       2 |  44\n"
                 "  2 | cg         |       4 |  25.25\n"
                 "  3 | multi grid |       1 |  40\n"
                 "  4 | multi grid |       2 |  22\n"
                 "  5 | multi grid |       4 |  13.5\n"},
};

static void test_drawn(void)
{
    expect_curves(DRAWN, G_N_ELEMENTS(DRAWN));
}

#define TABLE "| cores | time |\n|--|--|\n| 1 | 8 |\n| 2 | 5 |\n"

static void test_far_down(void)
{
    write_file("table", TABLE);
    shell("{ echo '# Notes'; yes 'Some prose.' | head -n 40000; echo; cat table; } > notes.md");
    expect_column("time", "8|5", "perfmine speedup notes.md");
}

static void test_choice_of_table(void)
{
    write_file("two.md", "## oak\n" TABLE "## elm\n| cores | time |\n|--|--|\n| 1 | 6 |\n| 2 | 4 |\n");
    expect_column("title", "oak|elm", "perfmine info two.md --show tables");
    expect_column("line", "2|7", "perfmine info two.md --show tables");
    expect_column("time", "6|4", "perfmine speedup two.md --table elm");
}

static void test_heading_says_weak(void)
{
    write_file(
        "w.md",
        "## Weak scaling, 100 cells/core\n\nOn oak:\n\n| cores | time |\n|--|--|\n| 1 | 8 |\n| 4 | 10 |\n");
    expect_column("efficiency", "1|0.8", "perfmine efficiency w.md");
}

static void test_readme_in_a_folder(void)
{
    write_file("study/runs.csv", "cores,time\n1,20\n2,11\n");
    write_file("study/README.md", TABLE);
    write_file("study/README.txt", "cores time\n1 8\n2 5\n");
    write_file("study/notes.md", "One.\nTwo.\nThree.\nFour.\nFive.\nSix.\nSeven.\nEight.\n\n" TABLE);
    expect_column("time", "20|11", "perfmine speedup study");
    expect_column("time", "8|5", "perfmine speedup study/README.md");
}

static void test_refusals(void)
{
    write_file("cut.html", "<table><tr><th>cores<th>time<tr><td>1<td>80<tr><td>2<td>4");
    assert_refused(1, "cut.html:1: the table has no </table>", "perfmine speedup cut.html");
    write_file("cut.tex", "\\begin{tabular}{rr}\ncores & time \\\\\n1 & 80 \\\\\n2 & 4");
    assert_refused(1, "cut.tex:1: the table has no \\end", "perfmine speedup cut.tex");
    write_file("wide.html", "<table><tr><td colspan=99999999>1<td>2</table>\n");
    assert_refused(1, "over the limit", "perfmine speedup wide.html");
    write_file("marks.md", "| cores | time |\n|--|--|\n| 1 | 1.500 |\n| 2 | 800 |\n");
    assert_refused(2, "--decimal-mark", "perfmine speedup marks.md");
    expect_column("time", "1500|800", "perfmine speedup marks.md --decimal-mark comma");
    write_file("rising.md", "Latency is given in ms, while the table below shows how far each run got in one "
                            "day of wall time.\n\n"
                            "| GPUs | STMV |\n|--|--|\n| 1 | 10.5 |\n| 2 | 19.2 |\n");
    assert_refused(2, "--higher-is-better", "perfmine speedup rising.md");
    write_file("table", TABLE);
    assert_refused(1, "limit of 2000000 lines",
                   "{ cat table; yes '' | head -n 2000000; } | perfmine speedup -");
}

TEST_SUITE(documents)
{
    g_test_add_func("/documents/markdown", test_markdown);
    g_test_add_func("/documents/rst", test_rst);
    g_test_add_func("/documents/org", test_org);
    g_test_add_func("/documents/html", test_html);
    g_test_add_func("/documents/latex", test_latex);
    g_test_add_func("/documents/drawn", test_drawn);
    g_test_add_func("/documents/far-down", test_far_down);
    g_test_add_func("/documents/choice-of-table", test_choice_of_table);
    g_test_add_func("/documents/heading-says-weak", test_heading_says_weak);
    g_test_add_func("/documents/readme-in-a-folder", test_readme_in_a_folder);
    g_test_add_func("/documents/refusals", test_refusals);
    return g_test_run();
}
