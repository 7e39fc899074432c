# shellcheck shell=bash
# Debian's and Ubuntu's part of the quick start.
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
    procps clang-19 libonnx-testdata python3 openssh-client locales make pocl-opencl-icd ocl-icd-opencl-dev
    libopenblas0-pthread
)
# shellcheck disable=SC2034 # the quick start reads it
system_options=()

install_for() {
    case $1 in
    build) install_missing "${build_packages[@]}" ;;
    test) install_missing "${build_packages[@]}" "${test_packages[@]}" ;;
    package) install_missing "${build_packages[@]}" dpkg-dev file ;;
    esac
    # Debian does not allow this one beside gcc-multilib.
    if [[ $(uname -m) == x86_64 ]]; then
        install_optional "the runner for ARM boards" g++-aarch64-linux-gnu
    fi
    if [[ $1 == test ]]; then
        install_optional "the tests of code for other systems" qemu-user gcc-mingw-w64-x86-64-posix \
            libc6-dev-arm64-cross "libgcc-$(g++ -dumpversion)-dev-arm64-cross"
    fi
}
