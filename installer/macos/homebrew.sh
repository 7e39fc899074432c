# shellcheck shell=bash
# macOS's part of the quick start. It runs in the system's bash 3.2.

# Elsewhere Homebrew has no bottles, and would spend a day compiling LLVM and Qt.
if [[ $(uname -m) != arm64 || $(sw_vers -productVersion | cut -d . -f 1) -lt 15 ]]; then
    echo "Building needs macOS 15 or later on Apple silicon, in a terminal that does not run under Rosetta." >&2
    exit 1
fi
if ! command -v brew >/dev/null; then
    echo "Homebrew is missing. Install it as https://brew.sh says, then try again." >&2
    exit 1
fi
homebrew=$(brew --prefix)
homebrew_libraries=(qtbase llvm lld sqlite xgboost onnx protobuf nlohmann-json tomlplusplus cli11 simdjson)
# Homebrew keeps these two out of its prefix, since macOS has its own.
# shellcheck disable=SC2034 # the quick start reads it
system_options=("-DCMAKE_PREFIX_PATH=$homebrew;$homebrew/opt/llvm;$homebrew/opt/sqlite" "-DLLD_DIR=$homebrew/opt/lld/lib/cmake/lld")

install_for() {
    local formula missing=""
    for formula in cmake ninja ccache "${homebrew_libraries[@]}"; do
        [[ -e $homebrew/opt/$formula ]] || missing+=" $formula"
    done
    # shellcheck disable=SC2086 # a list of plain words
    [[ -z $missing ]] || brew install $missing >&2
}
