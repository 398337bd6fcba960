# Sourced by the other scripts. Leaves the shell in the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config libsimgrid-dev libisl-dev libgmp-dev libglib2.0-dev libjansson-dev
    libdw-dev libelf-dev libmetis-dev)
# For speed, `regsim import`, C++ and Fortran programs and --gdb, and for regsim-mpi and libstep, which take any MPI.
OPTIONAL_PACKAGES=(libmimalloc-dev libclang-19-dev g++ gcc-12-plugin-dev gfortran gdb)
command -v mpicc >/dev/null && command -v mpiexec >/dev/null || OPTIONAL_PACKAGES+=(libmpich-dev mpich)

# Installs those of the named Debian packages that are missing, saying so first.
install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian: assuming that the equivalents of these are installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# build FOLDER "TARGET..." [CMAKE OPTION...]
build() {
    echo "Building in $1/" >&2
    cmake -S . -B "$1" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "${@:3}" >/dev/null
    local targets
    read -ra targets <<<"$2"
    cmake --build "$1" --target "${targets[@]}" --parallel "$(nproc)"
}
