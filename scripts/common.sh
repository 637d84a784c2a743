# Shared by the scripts here: finding the checkout, installing what is missing, and building.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
distribution=$root/wrapper-runtime/target/baton
cd "$root"
missing=()

# need PACKAGES TEST...: notes Debian packages to install, unless the test passes.
need() {
    local packages=$1
    shift
    "$@" >/dev/null 2>&1 || missing+=($packages)
}

has_jdk() {
    local bin=${JAVA_HOME:+$JAVA_HOME/bin/}
    [ "$("${bin}jlink" --version | cut -d. -f1)" -ge 17 ]
}

has_pocl() { grep -qs pocl /etc/OpenCL/vendors/*.icd; }

need_build_tools() {
    # The default JDK of older Ubuntu releases is too old.
    local jdk=openjdk-17-jdk-headless
    grep -qsE 'VERSION_ID="(11|12|20.04|22.04)"' /etc/os-release || jdk=default-jdk-headless
    need "$jdk" has_jdk
    need maven command -v mvn
}

need_pocl() { need "pocl-opencl-icd ocl-icd-libopencl1" has_pocl; }

need_clang() { need clang-19 command -v "${BATON_CLANG:-clang-19}"; }

# What the test-only OpenCL layers and stand-in drivers are built with.
need_c() {
    need "gcc g++ libc6-dev" test -x /usr/bin/gcc -a -x /usr/bin/g++ -a -e /usr/include/stdio.h
    need ocl-icd-opencl-dev test -e /usr/include/CL/cl_layer.h
}

install_missing() {
    [ ${#missing[@]} -eq 0 ] && return
    if ! command -v apt-get >/dev/null; then
        echo "Please install your system's equivalents of these Debian packages: ${missing[*]}" >&2
        return 1
    fi
    echo "Installing with apt-get: ${missing[*]}"
    local sudo=()
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    missing=()
}

# fetched NAME COMMAND...: prints a folder in the cache, which the command fills once. It gets the folder first.
fetched() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/baton/$1 fill=$2
    shift 2
    if [ ! -e "$folder/complete" ]; then
        echo "Fetching: $*" >&2
        rm -rf "$folder"
        "$fill" "$folder" "$@" >&2 || return 1
        touch "$folder/complete"
    fi
    echo "$folder"
}

from_conda() {
    command -v micromamba >/dev/null || { echo "micromamba is needed for that"; return 1; }
    micromamba create -y -q -c conda-forge -p "$@"
}

# conda_package NAME ARGUMENT...: prints the folder of a conda-forge package that Debian lacks, without its dependencies.
conda_package() { fetched "$1" from_conda --no-deps "${@:2}"; }

# from_debian FOLDER ARCHITECTURE PACKAGE...: unpacks packages and what they need and this computer lacks. Nothing is
# installed, because an OpenCL driver or another architecture would change the whole computer.
from_debian() {
    local folder=$1 architecture=$2 file
    shift 2
    mkdir -p "$folder"/apt/{lists,archives}/partial
    local apt=(apt-get -qq -o "Dir::Cache=$folder/apt" -o Debug::NoLocking=1 -o APT::Sandbox::User=root)
    local download=(install -y --download-only --no-install-recommends "$@")
    [ "$architecture" = "$(dpkg --print-architecture)" ] ||
        apt+=(-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o Dir::State::status=/dev/null)
    if ! "${apt[@]}" "${download[@]}" 2>/dev/null; then
        # The system's lists are stale, or lack this architecture.
        apt+=(-o "Dir::State::Lists=$folder/apt/lists")
        "${apt[@]}" update && "${apt[@]}" "${download[@]}" || return 1
    fi
    for file in "$folder"/apt/archives/*.deb; do
        [ ! -e "$file" ] || dpkg -x "$file" "$folder" || return 1
    done
    rm -r "$folder/apt"
}

# Names libclc in BATON_LIBCLC. Installing it would remove the older one that Mesa's OpenCL driver depends on.
find_libclc() {
    local file=/usr/lib/clc/nvptx64--nvidiacl.bc
    if [ -z "${BATON_LIBCLC:-}" ] && ! dpkg -s libclc-19 >/dev/null 2>&1; then
        file=$(fetched libclc-19 from_debian "$(dpkg --print-architecture)" libclc-19)$file || return 1
    fi
    export BATON_LIBCLC=${BATON_LIBCLC:-$file}
}

# add_drivers NAME...: fetches OpenCL drivers for the driver matrix, and names their folders in BATON_DRIVERS.
add_drivers() {
    local name folder
    for name in "$@"; do
        case $name in
            pocl-7) folder=$(fetched pocl-7 from_conda pocl-cpu=7) ;;
            intel) folder=$(fetched intel from_conda intel-opencl-rt) ;;
            rusticl) folder=$(fetched rusticl from_debian "$(dpkg --print-architecture)" mesa-opencl-icd) ;;
            oclgrind) folder=$(fetched oclgrind from_debian "$(dpkg --print-architecture)" oclgrind) ;;
        esac || return 1
        export BATON_DRIVERS=${BATON_DRIVERS:+$BATON_DRIVERS:}$folder
    done
}

# run_examples_test CLASS ARGUMENT...: builds Baton, and runs one integration test of the examples module.
run_examples_test() {
    mvn -B -ntp -pl examples -am verify -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false \
        "-Dit.test=$1" -Dfailsafe.failIfNoSpecifiedTests=false "${@:2}"
}

build() {
    echo "Building Baton"
    mvn -B -q -DskipTests package "$@"
}
