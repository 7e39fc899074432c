#!/usr/bin/env bash
# Cross-builds the libraries that Tunewright needs for Windows into FOLDER/prefix, from Debian's sources.
# Usage: dependencies.sh FOLDER [LIBRARY...]. What is built stays built, and an interrupted build goes on.
# The large ones are not optimised, which saves hours: they are for testing, not for release.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir -p "$1"/{source,build,built,prefix}
cd "$1"
top=$PWD
prefix=$top/prefix

# apt with Debian's source packages, and with lists of its own, so that the system's set-up stays as it is.
apt_with_sources() {
    apt-get -qq -o Dir::Etc::sourcelist="$top/apt/sources.list" -o Dir::Etc::sourceparts=- \
        -o Dir::State::lists="$top/apt/lists" -o Dir::Cache="$top/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

# Unpacks a Debian source package into source/NAME.
fetch() {
    [[ -d source/$1 ]] && return
    if [[ ! -e apt/updated ]]; then
        mkdir -p apt/lists/partial
        # shellcheck disable=SC2016 # the fields are apt's
        apt-get indextargets --format 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) bookworm main' \
            'Origin: Debian' 'Codename: bookworm' | head -n 1 >apt/sources.list
        apt_with_sources update
        touch apt/updated
    fi
    rm -rf download && mkdir download
    (cd download && apt_with_sources source --download-only "$1")
    # Debian's patches fit these libraries to Debian, except that QCustomPlot's also fit it to Qt 6.
    dpkg-source "${2:---skip-patches}" --no-check --extract download/*.dsc download/unpacked >/dev/null
    keep_licence "$1" download/unpacked/debian/copyright
    mv download/unpacked "source/$1"
    rm -r download
}

# Usage: unpack_wheel NAME VERSION [PYTHON]. Unpacks PyPI's wheel for Windows into source/NAME.
unpack_wheel() {
    python3 -m venv build/pip
    build/pip/bin/pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --dest build/pip \
        --python-version "${3:-3.10}" --platform win_amd64 "$1==$2"
    python3 -m zipfile --extract "build/pip/$1-$2"-*.whl "source/$1"
}

# Usage: configure NAME SOURCE OPTIMISATION [CMAKE_ARGS]
configure() {
    cmake -S "$2" -B "build/$1" -G Ninja --log-level=WARNING -Wno-dev --no-warn-unused-cli \
        -DCMAKE_TOOLCHAIN_FILE="$here/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_{C,CXX}_FLAGS_RELEASE="$3 -DNDEBUG -w" -DCMAKE_{INSTALL_PREFIX,FIND_ROOT_PATH}="$prefix" "${@:4}"
}

compile() {
    cmake --build "build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
}

install_with_cmake() {
    configure "$@"
    compile "$1" install
}

# Usage: keep_licence NAME FILE. Packages take all that lies in the prefix's folder of licences.
keep_licence() {
    install -D --mode 644 "$2" "$prefix/share/licenses/$1/copyright"
}

# These need no compiling, so the build machine's copies serve.
build_headers() {
    mkdir -p "$prefix"/{include,share/cmake/tomlplusplus}
    cp -r /usr/include/{nlohmann,CLI,toml++} "$prefix/include"
    cp -r /usr/share/cmake/{nlohmann_json,CLI11} "$prefix/share/cmake"
    cp /usr/lib/*/cmake/tomlplusplus/tomlplusplusConfigVersion.cmake "$prefix/share/cmake/tomlplusplus"
    cat >"$prefix/share/cmake/tomlplusplus/tomlplusplusConfig.cmake" <<END
add_library(tomlplusplus::tomlplusplus INTERFACE IMPORTED)
target_include_directories(tomlplusplus::tomlplusplus INTERFACE "$prefix/include")
END
    local package
    for package in nlohmann-json3-dev libcli11-dev libtomlplusplus-dev libz-mingw-w64 mingw-w64-common gcc-mingw-w64-base; do
        keep_licence $package /usr/share/doc/$package/copyright
    done
}

build_simdjson() {
    fetch simdjson
    install_with_cmake simdjson source/simdjson -O2 -DBUILD_SHARED_LIBS=OFF -DSIMDJSON_DEVELOPER_MODE=OFF
}

# Only its source: Tunewright's own build compiles it.
build_qcustomplot() {
    fetch qcustomplot --no-copy
}

build_sqlite() {
    fetch sqlite3
    mkdir -p build/amalgamation
    make --silent -C build/amalgamation -f "$top/source/sqlite3/Makefile.linux-gcc" TOP="$top/source/sqlite3" sqlite3.c
    install_with_cmake sqlite "$here/sqlite" -O1 -DAMALGAMATION="$top/build/amalgamation"
}

build_onnx() {
    fetch protobuf
    install_with_cmake protobuf source/protobuf -O0 -Dprotobuf_{BUILD_TESTS,BUILD_PROTOC_BINARIES,WITH_ZLIB}=OFF
    # ONNX's wheel holds its C++ sources too.
    unpack_wheel onnx 1.12.0
    keep_licence onnx source/onnx/onnx-*/LICENSE
    install_with_cmake onnx "$here/onnx" -O0 -DONNX_SOURCE="$top/source/onnx"
}

build_xgboost() {
    fetch xgboost
    fetch dmlc-core
    cp -rT source/dmlc-core source/xgboost/dmlc-core
    # MinGW's files have lower-case names.
    grep -rlE 'Windows\.h|Shlwapi' source/xgboost/{dmlc-core,src,cmake,CMakeLists.txt} |
        xargs --no-run-if-empty sed -i 's/Windows\.h/windows.h/; s/Shlwapi/shlwapi/' || true
    install_with_cmake xgboost source/xgboost -O0 -DUSE_OPENMP=OFF
}

build_qt() {
    fetch qt6-base
    local unused=(network dbus xml sql concurrent opengl opengl_dynamic dynamicgl vulkan tabletevent pkg_config
        androiddeployqt windeployqt qmake jpeg gif ico textmarkdownwriter textodfwriter mimetype
        direct2d tuiotouch)
    unused=("${unused[@]/#/-DFEATURE_}")
    # Qt 6.4 does not link without Direct2D unless these two leave out DirectWrite too.
    sed -i -E 's/^#if QT_CONFIG\(directwrite3?\)$/& \&\& QT_CONFIG(direct2d)/' \
        source/qt6-base/src/{printsupport/platform/windows/qprintengine_win,plugins/platforms/windows/qwindowsintegration}.cpp
    # Wine ends a pool's idle thread after 5 s, and with it the read that Qt began there. Qt must then read again.
    sed -i 's/pipeReader->state == Draining && errorCode == ERROR_OPERATION_ABORTED/errorCode == ERROR_OPERATION_ABORTED/' \
        source/qt6-base/src/corelib/io/qwindowspipereader.cpp
    install_with_cmake qt source/qt6-base -O0 -DQT_HOST_PATH=/usr \
        -DQT_HOST_PATH_CMAKE_DIR="/usr/lib/$(uname -m)-linux-gnu/cmake" -DQT_USE_DEFAULT_CMAKE_OPTIMIZATION_FLAGS=ON \
        -DBUILD_WITH_PCH=ON -DQT_BUILD_{EXAMPLES,TESTS}=OFF -DINPUT_opengl=no "${unused[@]/%/=OFF}"
}

# LLVM stays in its build folder, since installing it would build all of it.
build_llvm() {
    fetch llvm-toolchain-19
    configure llvm source/llvm-toolchain-19/llvm -O0 -DCMAKE_CXX_COMPILER_LAUNCHER="$here/llvm-launcher.sh" \
        -DLLVM_ENABLE_PROJECTS=lld -DLLVM_TARGETS_TO_BUILD="X86;AArch64" -DLLVM_HOST_TRIPLE=x86_64-w64-windows-gnu \
        -DLLVM_NATIVE_TOOL_DIR=/usr/lib/llvm-19/bin -DLLVM_TABLEGEN=/usr/lib/llvm-19/bin/llvm-tblgen \
        -DLLVM_INCLUDE_{TESTS,EXAMPLES,BENCHMARKS,DOCS}=OFF -DLLVM_ENABLE_{WARNINGS,ZLIB,ZSTD,LIBXML2}=OFF
    # The precompiled headers include these.
    compile llvm intrinsics_gen vt_gen llvm_vcsrevision_h
    compile llvm lld llvm-{nm,objdump,readobj}
}

# Building clang would take hours more, and its C interface is stable. So programs link against Debian's list of its
# functions, and the DLL is that of PyPI's libclang.
build_libclang() {
    local llvm=/usr/lib/llvm-19
    mkdir -p "$prefix"/{bin,include,lib/clang/19}
    cp -rL $llvm/include/clang-c "$prefix/include"
    cp -rL $llvm/lib/clang/19/include "$prefix/lib/clang/19"
    keep_licence libclang /usr/share/doc/libclang-19-dev/copyright
    {
        printf 'LIBRARY libclang-13.dll\nEXPORTS\n'
        nm --dynamic --defined-only $llvm/lib/libclang.so | grep -oE '\bclang_\w+'
    } >build/libclang.def
    x86_64-w64-mingw32-dlltool --input-def build/libclang.def --output-lib "$prefix/lib/libclang.dll.a"
    unpack_wheel libclang 18.1.1
    cp "$(find source/libclang -name libclang.dll)" "$prefix/bin/libclang-13.dll"
    # It was built with MSVC, whose run-time libraries Wine has.
    cp /usr/lib/*/wine/x86_64-windows/{msvcp140,vcruntime140,vcruntime140_1}.dll "$prefix/bin"
}

# A C compiler that runs under Wine, for tests of users' own kernels and of exports. No package takes it.
build_compiler() {
    unpack_wheel ziglang 0.15.2
    rm -rf compiler
    mkdir -p compiler/lib
    mv source/ziglang/ziglang/zig.exe compiler
    mv source/ziglang/ziglang/lib/include compiler/lib
    rm -r source/ziglang
    cp build/llvm/bin/lld.exe compiler/ld.lld.exe
    x86_64-w64-mingw32-gcc-posix -O1 -Wall -Werror "$here/compiler_shim.c" -o compiler/clang.exe
}

# The peer that models are compared with, as users install it. No package takes it.
build_onnxruntime() {
    unpack_wheel onnxruntime "$(sed 's/.*==//' "$here/../onnxruntime.txt")" 3.12
}

# Windows ships this program as tar.exe, and Wine does not. No package takes it.
build_tar() {
    fetch libarchive
    rm -rf "$prefix/share/licenses/libarchive"
    # Without an emulator, CMake 3.25 crashes on the probe that would run zlib.
    configure tar source/libarchive -O0 -DBUILD_SHARED_LIBS=OFF -DCMAKE_CROSSCOMPILING_EMULATOR=true \
        -DENABLE_{WERROR,TEST,CPIO,CAT,OPENSSL,CNG,ICONV}=OFF
    compile tar bsdtar
    cp build/tar/bin/bsdtar.exe compiler/tar.exe
}

libraries=("${@:2}")
((${#libraries[@]} > 0)) ||
    libraries=(headers simdjson qcustomplot sqlite onnx xgboost qt llvm libclang compiler onnxruntime tar)
for library in "${libraries[@]}"; do
    if [[ ! -e built/$library ]]; then
        printf '\n== %s for Windows (at %d s)\n' "$library" "$SECONDS"
        "build_$library"
        touch "built/$library"
    fi
done
