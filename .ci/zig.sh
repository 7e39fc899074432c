# shellcheck shell=bash
# Sourced by the scripts that compile for macOS.

zig_version=0.15.2
zig_home=${XDG_CACHE_HOME:-$HOME/.cache}/tunewright/zig-$zig_version-macos13.3

# zig brings macOS's C and C++ libraries with it. CMake wants each of its tools as a program of its own.
# macOS 13.3 is the first whose library prints floats with to_chars.
install_zig() {
    [[ -e $zig_home/installed ]] && return
    python3 -m venv --clear "$zig_home"
    "$zig_home/bin/pip" install --quiet --disable-pip-version-check --no-compile "ziglang==$zig_version"
    local tool
    for tool in "cc -target aarch64-macos.13.3" "c++ -target aarch64-macos.13.3" ar ranlib; do
        printf '#!/usr/bin/env bash\nexec %q %s "$@"\n' "$zig_home"/lib/python*/site-packages/ziglang/zig "$tool" \
            >"$zig_home/${tool%% *}"
        chmod +x "$zig_home/${tool%% *}"
    done
    touch "$zig_home/installed"
}
