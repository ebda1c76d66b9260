# shellcheck shell=bash
# Functions that prepare a machine and build perfmine; source this file.
# They leave standard input and standard output alone, which belong to the program that runs next.

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." >/dev/null && pwd)

say() {
    printf 'perfmine: %s\n' "$*" >&2
}

have() {
    command -v "$1" >/dev/null
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" </dev/null 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# install_packages PACKAGE...: installs the Debian packages that are missing, and fails if it cannot.
install_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if [[ ${CONDA_PREFIX:-} && $(command -v pkg-config) == "$CONDA_PREFIX"/* ]]; then
        say "not installing ${missing[*]}, as a build in a conda environment does not use Debian's packages"
        return 1
    fi
    if ! have apt-get; then
        say "there is no apt-get to install ${missing[*]}"
        return 1
    fi
    say "installing ${missing[*]}"
    if (($(id -u) != 0)); then
        # sudo asks for a password on the terminal, not on standard input.
        if ! have sudo || ! sudo true </dev/null; then
            say "that needs root or sudo"
            return 1
        fi
        apt=(sudo "${apt[@]}")
    fi
    # One unreachable source fails the update, though the others may have all that is needed.
    quietly "${apt[@]}" update || true
    quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
}

# Fails if the compiler has no path to the header, or there is no compiler.
have_header() {
    local flags
    read -ra flags <<<"${CPPFLAGS:-} ${CFLAGS:-} $(pkg-config --cflags openblas)"
    "${CC:-cc}" "${flags[@]}" -E -include "$1" -x c /dev/null &>/dev/null
}

can_build() {
    have cmake && have make && have pkg-config &&
        pkg-config --exists expat glib-2.0 gsl openblas jansson libarchive muparser nettle sqlite3 yajl zlib &&
        have_header lapacke.h
}

install_build_tools() {
    can_build && return
    install_packages build-essential cmake pkg-config libglib2.0-dev libgsl-dev libopenblas-dev \
        liblapacke-dev libarchive-dev libexpat1-dev libjansson-dev libyajl-dev libmuparser-dev \
        nettle-dev libsqlite3-dev zlib1g-dev && return
    say "the compiler or a library is missing. Without root or apt, take them from conda-forge:"
    printf '    conda env create --file %q\n    conda activate perfmine\n' "$project_root/environment.yml" >&2
    say "then run this command again (mamba and micromamba take the same arguments)"
    return 1
}

install_gnuplot() {
    have gnuplot || install_packages gnuplot-nox fonts-dejavu-core
}

install_mpi() {
    { have mpicc && have mpiexec; } || install_packages libopenmpi-dev openmpi-bin
}

# install_library MODULE PACKAGE: a build that was configured without it looks again once its cache is newer.
install_library() {
    pkg-config --exists "$1" && return
    install_packages "$2" && pkg-config --exists "$1" && touch -c "$project_root/build/CMakeCache.txt"
}

install_otf2() {
    install_library 'otf2 >= 3.0' libotf2-trace-dev
}

install_xlsx() {
    install_library xlsxwriter libxlsxwriter-dev
}

# install_optional FUNCTION CONSEQUENCE: tries once for a build, so that sudo does not ask at every run.
install_optional() {
    local marker=$project_root/build/$1.failed
    [[ -e $marker ]] || "$1" && return
    say "$2; delete $marker to try again"
    mkdir -p "$project_root/build" && touch "$marker"
}

usable_cores() {
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS nproc)}"
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    quietly cmake -S "$project_root" -B "$project_root/$1" "${@:2}"
}

# build FOLDER TARGET
build() {
    mkdir -p "$project_root/$1"
    (
        # Both ends of a pipeline may get here at once. Some cluster file systems have no locks.
        flock 9 2>/dev/null || true
        [[ -x $project_root/$1/perfmine ]] || say "building in $project_root/$1"
        [[ -e $project_root/$1/Makefile || -e $project_root/$1/build.ninja ]] || configure "$1" || exit
        quietly cmake --build "$project_root/$1" --target "$2" --parallel "$(usable_cores)"
    ) 9>"$project_root/$1/build.lock"
}
