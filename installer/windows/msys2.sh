# shellcheck shell=bash
# Windows's part of the quick start, in MSYS2's UCRT64 environment, or on ARM in CLANGARM64.

if [[ ${MSYSTEM:-} != UCRT64 && ${MSYSTEM:-} != CLANGARM64 ]]; then
    printf '%s\n' 'This needs the UCRT64 or CLANGARM64 shell of MSYS2. installer\quickstart.cmd sets that up.' >&2
    exit 1
fi
xgboost=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build/xgboost
export PATH=$xgboost/bin:$PATH
# shellcheck disable=SC2034 # the quick start reads it
system_options=("-DCMAKE_PREFIX_PATH=$(cygpath --mixed "$xgboost")")

# MSYS2 has no package of it. This is the release that .ci/windows tests with MinGW.
build_xgboost() {
    [[ -e $xgboost/share/licenses/xgboost/LICENSE ]] && return
    rm -rf "$xgboost"
    git clone --quiet --depth 1 --branch v1.7.4 --recurse-submodules https://github.com/dmlc/xgboost "$xgboost/source"
    # That release is older than CMake 4, and than the GCC whose headers stopped including cstdint.
    cmake -S "$xgboost/source" -B "$xgboost/objects" -G Ninja -DCMAKE_BUILD_TYPE=Release -DUSE_OPENMP=OFF \
        -DCMAKE_INSTALL_PREFIX="$xgboost" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_CXX_FLAGS="-w -include cstdint"
    cmake --build "$xgboost/objects" --target install
    install -D "$xgboost/source/LICENSE" "$xgboost/share/licenses/xgboost/LICENSE"
}

install_for() {
    local packages=(cmake ninja ccache qt6-base llvm lld clang sqlite3 zlib onnx protobuf nlohmann-json tomlplusplus cli11
        simdjson)
    # On ARM, MSYS2 has neither.
    if [[ $MSYSTEM == UCRT64 ]]; then
        packages+=(gcc)
        [[ $1 != package ]] || packages+=(nsis)
    fi
    pacman --sync --needed --noconfirm git "${packages[@]/#/$MINGW_PACKAGE_PREFIX-}" >&2
    build_xgboost >&2
}
