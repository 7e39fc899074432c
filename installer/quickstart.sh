#!/usr/bin/env bash
# Sets Tunewright up, from a fresh system to a running program: on Debian and Ubuntu, on macOS with Homebrew, and in
# MSYS2, where quickstart.ps1 starts it.
set -euo pipefail

usage() {
    cat <<'END'
Usage: installer/quickstart.sh run [ARGS]            open the window, tuning the bundled example
       installer/quickstart.sh test [CMAKE_ARGS]     run every test
       installer/quickstart.sh build [CMAKE_ARGS]    only build; the programs land in build/release/bin
       installer/quickstart.sh package [CMAKE_ARGS]  make this system's packages, in build/release/packages

Each first installs the packages that are missing (on Debian, as root or through sudo), and builds.
ARGS go to `tunewright --demo`, or without a display to `tunewright-cli tune`.
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build/release

# Each defines `install_for build|test|package`, and the system_options for CMake.
case $(uname) in
Darwin)
    # shellcheck source=installer/macos/homebrew.sh
    source "$root/installer/macos/homebrew.sh"
    ;;
MINGW* | MSYS* | UCRT* | CLANG*)
    # shellcheck source=installer/windows/msys2.sh
    source "$root/installer/windows/msys2.sh"
    ;;
*)
    # shellcheck source=installer/linux/debian.sh
    source "$root/installer/linux/debian.sh"
    ;;
esac

program_targets=(resources/all app/builder/all app/runner/all app/cli/all app/window/all installer/all)

# CMake's output goes to standard error, so that `run --json` prints nothing but its document.
configure() {
    cmake -S "$root" --preset release "${system_options[@]}" "$@" >&2
}

compile() {
    cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" --target "$@" >&2
}

build_programs() {
    install_for build
    configure "$@"
    compile "${program_targets[@]}"
}

has_display() {
    [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} || $(uname) != Linux ]]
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
    install_for test
    configure "${@:2}"
    compile all
    cd "$root"
    ctest --preset release
    ;;
build)
    build_programs "${@:2}"
    echo "The programs are in $build/bin"
    ;;
package)
    install_for package
    build_programs "${@:2}"
    cpack --config "$build/CPackConfig.cmake"
    ;;
-h | --help)
    usage
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
