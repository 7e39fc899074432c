#!/usr/bin/env bash
# Tries installer/macos/gather-libraries.sh on real Mach-O files that depend on each other as Homebrew's do.
set -euo pipefail
gather=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/installer/macos/gather-libraries.sh
export OTOOL=llvm-otool-19 INSTALL_NAME_TOOL=llvm-install-name-tool-19
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
contents="My Tools.app/Contents"
qt=QtCore.framework/Versions/A/QtCore
mkdir -p "$contents"/{MacOS,Frameworks/"${qt%/*}"} llvm lld zstd
clang-19 --target=arm64-apple-macos15 -c -x c /dev/null -o empty.o

# Usage: link FILE INSTALL_NAME NEEDED...
link() {
    ld64.lld-19 -dylib -arch arm64 -platform_version macos 15 15 -headerpad_max_install_names empty.o \
        -o "$1" -install_name "$2" "${@:3}"
}
link system.dylib /usr/lib/libSystem.B.dylib
link zstd/libzstd.1.dylib "$work/zstd/libzstd.1.dylib" system.dylib
link llvm/libLLVM.dylib @rpath/libLLVM.dylib zstd/libzstd.1.dylib
link lld/liblldELF.dylib @rpath/liblldELF.dylib llvm/libLLVM.dylib
link "$contents/Frameworks/$qt" "/opt/homebrew/opt/qtbase/lib/$qt" zstd/libzstd.1.dylib
link "$contents/MacOS/builder" builder lld/liblldELF.dylib "$contents/Frameworks/$qt" system.dylib

if "$gather" "${contents%/*}" lld 2>said || ! grep -q 'needs @rpath/libLLVM.dylib' said; then
    echo "A missing library was not named: $(<said)" >&2
    exit 1
fi
"$gather" "${contents%/*}" lld llvm
inside=@executable_path/../Frameworks
diff <(for file in MacOS/builder Frameworks/{liblldELF.dylib,libLLVM.dylib,libzstd.1.dylib,"$qt"}; do
    $OTOOL -L "$contents/$file" | awk 'NR > 2 { print $1 }'
done) - <<END
$inside/liblldELF.dylib
$inside/$qt
/usr/lib/libSystem.B.dylib
$inside/libLLVM.dylib
$inside/libzstd.1.dylib
/usr/lib/libSystem.B.dylib
$inside/libzstd.1.dylib
END
echo "The bundle's libraries are gathered"
