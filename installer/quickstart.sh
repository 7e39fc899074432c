#!/usr/bin/env bash
# Sets Tunewright up on Debian 12, from a fresh system to a running program.
set -euo pipefail

usage() {
    cat <<'END'
Usage: installer/quickstart.sh run [ARGS]          open the window, tuning the bundled example
       installer/quickstart.sh test [CMAKE_ARGS]   run every test
       installer/quickstart.sh build [CMAKE_ARGS]  only build; the programs land in build/release/bin

Each first installs the packages that are missing, as root or through sudo, and builds.
ARGS go to `tunewright --demo`, or without a display to `tunewright-cli tune`.
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build/release
# shellcheck source=installer/packages.sh
source "$root/installer/packages.sh"

build_packages=(
    g++ cmake ninja-build ccache
    qt6-base-dev qt6-base-dev-tools qt6-qpa-plugins libgl-dev libqcustomplot-dev fonts-dejavu-core
    llvm-19 llvm-19-dev lld-19 liblld-19-dev libzstd-dev zlib1g-dev
    libsqlite3-dev libxgboost-dev libonnx-dev libprotobuf-dev protobuf-compiler
    nlohmann-json3-dev libtomlplusplus-dev libcli11-dev libcpuinfo-dev libsimdjson-dev
)
test_packages=(
    procps clang-19 qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross gcc-mingw-w64-x86-64-posix
    libonnx-testdata python3 openssh-client
)
# It builds the runner for ARM boards.
if [[ $(uname -m) == x86_64 ]]; then
    build_packages+=(g++-aarch64-linux-gnu)
fi
program_targets=(resources/all app/builder/all app/runner/all app/cli/all app/window/all)

# CMake's output goes to standard error, so that `run --json` prints nothing but its document.
configure() {
    cmake -S "$root" --preset release "$@" >&2
}

compile() {
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" --target "$@" >&2
}

build_programs() {
    install_missing "${build_packages[@]}"
    configure "$@"
    compile "${program_targets[@]}"
}

has_display() {
    [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} || $(uname) == Darwin ]]
}

tune_without_display() {
    local argument study=(--study "$build/example.tw") budget=(--time 20s)
    for argument in "$@"; do
        case ${argument%%=*} in
        --study) study=() ;;
        --time | --trials | --trials-per-task) budget=() ;;
        esac
    done
    echo "There is no display, so the example is tuned on the command line instead of in the window." >&2
    exec "$build/bin/tunewright-cli" tune "$build/bin/examples/resnet_mini.onnx" "${study[@]}" "${budget[@]}" "$@"
}

case ${1:-} in
run)
    build_programs
    if has_display; then
        exec "$build/bin/tunewright" --demo "${@:2}"
    fi
    tune_without_display "${@:2}"
    ;;
test)
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    configure "${@:2}"
    compile all
    cd "$root"
    ctest --preset release
    ;;
build)
    build_programs "${@:2}"
    echo "The programs are in $build/bin"
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
