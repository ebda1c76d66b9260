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

# sample FORMAT NAME: the first of tests/inputs/FORMAT/sample*, under that name.
sample() {
    local samples=("../samples/$1"/sample*)
    mkdir -p "$(dirname "$2")"
    cp -r "${samples[0]}" "$2"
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
    docs/performance.md) mkdir runs && cp -r data/scaling/p08 runs/huge ;;
    docs/formats/archives.md) cp -r data/scaling runs && tar czf runs.tar.gz runs ;;
    docs/formats/callgrind.md) ranks callgrind.txt callgrind.out. '' ;;
    docs/formats/cube.md) cp -r data/scaling runs ;;
    docs/formats/extrap.md)
        printf '%s\n' 'PARAMETER p x size' 'POINTS (2 2 1) (4 4 1)' 'METRIC time' 'REGION main' 'DATA 8' 'DATA 5' >study.txt
        ;;
    docs/formats/gprof.md) ranks gprof-brief.txt gmon.out. .txt ;;
    docs/formats/hpctoolkit.md) sample hpctoolkit runs/p64 ;;
    docs/formats/ipm.md) sample ipm app.ipm.xml ;;
    docs/formats/likwid.md) sample likwid run.csv ;;
    docs/formats/mpip.md) sample mpip app.64.1.mpiP ;;
    docs/formats/otf2.md) cp -r ../samples/otf2/sample-messages run ;;
    docs/formats/papi.md) counters papi_hl_output ;;
    docs/formats/perf.md) ranks perf.txt perf. .txt ;;
    docs/formats/rank-files.md)
        ranks perf.txt perf. .txt
        mkdir -p study/p2
        cp -r run study/p4
        cp run/perf.[01].txt study/p2
        ;;
    esac
}
