# shellcheck shell=bash
# Debian's part of the quick start.
# shellcheck source=installer/packages.sh
source "$(dirname "${BASH_SOURCE[0]}")/../packages.sh"

build_packages=(
    g++ cmake ninja-build ccache
    qt6-base-dev qt6-base-dev-tools qt6-qpa-plugins libgl-dev libqcustomplot-dev fonts-dejavu-core
    llvm-19 llvm-19-dev lld-19 liblld-19-dev libclang-19-dev libzstd-dev zlib1g-dev
    libsqlite3-dev libxgboost-dev libonnx-dev libprotobuf-dev protobuf-compiler
    nlohmann-json3-dev libtomlplusplus-dev libcli11-dev libcpuinfo-dev libsimdjson-dev
)
test_packages=(
    procps clang-19 qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross gcc-mingw-w64-x86-64-posix
    libonnx-testdata python3 openssh-client locales make
)
# It builds the runner for ARM boards.
if [[ $(uname -m) == x86_64 ]]; then
    build_packages+=(g++-aarch64-linux-gnu)
fi
# shellcheck disable=SC2034 # the quick start reads it
system_options=()

install_for() {
    case $1 in
    build) install_missing "${build_packages[@]}" ;;
    test) install_missing "${build_packages[@]}" "${test_packages[@]}" ;;
    package) install_missing "${build_packages[@]}" dpkg-dev file ;;
    esac
}
