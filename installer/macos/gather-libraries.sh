#!/usr/bin/env bash
# Leaves no program or library of a bundle with a need for anything outside it, apart from macOS itself. macdeployqt
# passes over a library that only a library's own search path leads to, as lld's does to LLVM's.
# Usage: gather-libraries.sh BUNDLE FOLDER... A library that is not named by its whole path is sought in the folders.
set -euo pipefail
contents=$1/Contents
shift
otool=${OTOOL:-otool}
install_name_tool=${INSTALL_NAME_TOOL:-install_name_tool}

# What a file loads. A library's own name is listed too, and is left out.
needs_of() {
    "$otool" -l "$1" | awk '$1 == "cmd" { loads = $2 ~ /^LC_.*DYLIB$/ && $2 != "LC_ID_DYLIB" }
        loads && $1 == "name" { sub(/^ *name /, ""); sub(/ \(offset [0-9]+\)$/, ""); print }'
}

# Usage: fetch NEED NAME FILE FOLDER...
fetch() {
    local place places=("$1")
    for place in "${@:4}"; do
        places+=("$place/$2")
    done
    for place in "${places[@]}"; do
        if [[ -f $place && $2 == *.dylib ]]; then
            cp -L "$place" "$contents/Frameworks/$2"
            chmod u+w "$contents/Frameworks/$2"
            return
        fi
    done
    echo "$3 needs $1, which is not in the bundle and is no library in: ${*:4}. Install its formula again." >&2
    exit 1
}

mkdir -p "$contents/Frameworks"
pending=()
while IFS= read -r -d '' file; do
    pending+=("$file")
done < <(find "$contents" -type f \( -path '*/Contents/MacOS/*' -o -name '*.dylib' -o \
    -regex '.*\.framework/Versions/[^/]*/[^/.]*' \) -print0)

for ((next = 0; next < ${#pending[@]}; ++next)); do
    file=${pending[next]}
    needs=$(needs_of "$file")
    while IFS= read -r need; do
        case $need in
        '' | /usr/lib/* | /System/*) continue ;;
        *.framework/*) framework=${need%.framework/*} name=${framework##*/}${need#"$framework"} ;;
        *) name=${need##*/} ;;
        esac
        if [[ ! -e $contents/Frameworks/$name ]]; then
            fetch "$need" "$name" "$file" "$@"
            pending+=("$contents/Frameworks/$name")
        fi
        if [[ $need != "@executable_path/../Frameworks/$name" ]]; then
            "$install_name_tool" -change "$need" "@executable_path/../Frameworks/$name" "$file"
        fi
    done <<<"$needs"
done
