# shellcheck shell=bash
# What the manual's examples take for granted: a reader's own files, and programs that a test must not start.
# docs.py sources this before each command.

scripts/run() { perfmine "$@"; }
mpirun() { "${@:3}"; }
ssh() { "${@:2}"; }
git() { echo c0ffee; }
sacct() { printf '%s\n' 'JobID|JobName|State|NCPUS|Elapsed' '1|sim|COMPLETED|1|00:08:00' '2|sim|COMPLETED|2|00:04:30'; }
flamegraph.pl() { cat; }
export seconds=10

# sample FILE NAME: one of the synthetic files or folders in tests/inputs/, under that name.
sample() {
    mkdir -p "$(dirname "$2")"
    cp -r "../samples/$1" "$2"
}

# ranks FILE PREFIX SUFFIX: a folder run/ in which four ranks have recorded the same.
ranks() {
    mkdir run
    for rank in 0 1 2 3; do cp "data/toy/$1" "run/$2$rank$3"; done
}

# counters FILE: a synthetic run with hardware counters, which data/ lacks.
counters() {
    printf '%s\n' rank,event,metric,exclusive,calls {0,1,2},solve,{TIME,PAPI_{FP_INS,L1_DCM,TOT_INS,TOT_CYC}},8,2 \
        3,solve,{TIME,PAPI_{FP_INS,TOT_INS,TOT_CYC}},4,2 3,solve,PAPI_L1_DCM,1,2 >"$1"
}

# papi_output: a synthetic process with two regions, which run 2 and 0.5 instructions in a cycle.
papi_output() {
    mkdir papi_hl_output
    cat >papi_hl_output/rank_000000.json <<'END'
{"papi_version":"7.0.1.0",
"event_definitions":{"PAPI_TOT_INS":{"type":"delta"},"PAPI_TOT_CYC":{"type":"delta"}},
"threads":{"0":{"regions":{
"0":{"name":"solve","parent_region_id":"-1","real_time_nsec":"4000","PAPI_TOT_INS":"16000","PAPI_TOT_CYC":"8000"},
"1":{"name":"halo","parent_region_id":"-1","real_time_nsec":"1000","PAPI_TOT_INS":"1000","PAPI_TOT_CYC":"2000"}}}}}
END
}

# stand_in PAGE: makes the files that the page's commands name. Those that are written out here are synthetic.
stand_in() {
    case $1 in
    docs/comparing.md)
        mkdir old-runs new-runs
        cp -r data/history/r[1-5] old-runs
        cp -r data/history/r[6-8] new-runs
        printf '%s\n' commit,time a,10.1 b,9.9 c,10 d,10.05 >history.csv
        ;;
    docs/formulas.md) counters RUN ;;
    docs/formats/archives.md) cp -r data/scaling runs && tar czf runs.tar.gz runs ;;
    docs/formats/caliper.md) sample caliper/sample-ranks region_profile.cali ;;
    docs/formats/callgrind.md) ranks callgrind.txt callgrind.out. '' ;;
    docs/formats/clog2.md) sample clog2/sample app.clog2 ;;
    docs/formats/clustercockpit.md) sample clustercockpit/sample job ;;
    docs/formats/cube.md)
        sample cube/sample runs/app.p32.size30.r1/profile.cubex
        sample cube/sample runs/app.p64.size30.r1/profile.cubex
        ;;
    docs/formats/extrap.md)
        printf '%s\n' 'PARAMETER p' 'POINTS 2 4 8' 'METRIC time' 'REGION main->solve' \
            'DATA 8.1 7.9' 'DATA 4.2 4.1' 'DATA 2.3 2.2' >study.txt
        ;;
    docs/formats/gprof.md) ranks gprof-brief.txt gmon.out. .txt ;;
    docs/formats/gptl.md) sample gptl/sample-ranks run ;;
    docs/formats/hpctoolkit.md) sample hpctoolkit/sample runs/p64 ;;
    docs/formats/ipm.md) sample ipm/sample app.ipm.xml ;;
    docs/formats/likwid.md) sample likwid/sample run.csv ;;
    docs/formats/mpip.md) sample mpip/sample app.2.4711.1.mpiP ;;
    docs/formats/nsys.md)
        sample nsys/sample run/report.0.sqlite
        sample nsys-stats/sample-csv reports/report.csv
        ;;
    docs/formats/otf2.md) sample otf2/sample-messages run ;;
    docs/formats/papi.md) papi_output ;;
    docs/formats/paraver.md) for suffix in prv pcf row; do sample "paraver/sample/t.$suffix" "app.$suffix"; done ;;
    docs/formats/perf.md)
        ranks perf.txt perf. .txt
        printf '%s\n' 'main;solve;dot 42' 'main;solve 8' >app.folded
        ;;
    docs/formats/perfsuite.md) sample perfsuite/sample-profiles mapped/app.xml ;;
    docs/formats/rank-files.md)
        ranks perf.txt perf. .txt
        mkdir -p study/p2
        cp -r run study/p4
        cp run/perf.[01].txt study/p2
        ;;
    docs/formats/rocprof.md) sample rocpd/sample run/4711_results.db ;;
    docs/formats/sampled-mpi.md)
        printf '%s\n' 'main;solve 50' 'main;MPI_Wait;poll 30' 'main;read_input;poll 20' >app.folded
        ;;
    esac
}
