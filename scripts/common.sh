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

# What compiles OpenCL C to PTX.
need_clang() {
    need clang-19 command -v "${BATON_CLANG:-clang-19}"
    need libclc-19 test -e "${BATON_LIBCLC:-/usr/lib/clc/nvptx64--nvidiacl.bc}"
}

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

# conda_package NAME ARGUMENT...: prints the folder of a conda-forge package that Debian lacks, fetching it once.
conda_package() {
    local folder=${XDG_CACHE_HOME:-$HOME/.cache}/baton/$1
    shift
    if [ ! -e "$folder/complete" ]; then
        command -v micromamba >/dev/null || { echo "micromamba is needed to fetch: $*" >&2; return 1; }
        echo "Fetching from conda-forge: $*" >&2
        rm -rf "$folder"
        micromamba create -y -q -p "$folder" --no-deps -c conda-forge "$@" >&2 || return 1
        touch "$folder/complete"
    fi
    echo "$folder"
}

build() {
    echo "Building Baton"
    mvn -B -q -DskipTests package "$@"
}
