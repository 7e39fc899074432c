#!/usr/bin/env bash
# Copies Homebrew's libraries and their licences into the bundle, and signs it from the inside out.
# Usage: finish-bundle.sh BUNDLE IDENTITY
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
bundle=$1
identity=$2
# shellcheck source=installer/macos/homebrew.sh
source "$here/homebrew.sh"

helpers=()
for program in "$bundle"/Contents/MacOS/*; do
    [[ ${program##*/} == tunewright ]] || helpers+=("$program")
done
chmod -R u+w "$bundle"
macdeployqt "$bundle" -libpath="$homebrew/lib" -libpath="$homebrew/opt/llvm/lib" "${helpers[@]/#/-executable=}"
"$here/gather-libraries.sh" "$bundle" "$homebrew/lib" "$homebrew"/opt/{llvm,lld,sqlite}/lib

for formula in "${homebrew_libraries[@]}" $(brew deps --union "${homebrew_libraries[@]}"); do
    mkdir -p "$bundle/Contents/Resources/licences/$formula"
    find "$homebrew/opt/$formula/" -maxdepth 1 \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
        -exec cp -R {} "$bundle/Contents/Resources/licences/$formula" \;
done

# The hardened runtime loads only libraries of the same team, and an ad hoc signature has no team.
sign=(codesign --force --sign "$identity")
[[ $identity == - ]] || sign+=(--options runtime --timestamp)
find "$bundle/Contents" -depth \( -name '*.dylib' -type f -o -name '*.framework' \) -exec "${sign[@]}" {} \;
"${sign[@]}" "${helpers[@]}"
# The runner alone loads generated modules, which lld signs ad hoc.
"${sign[@]}" --entitlements "$here/runner.entitlements" "$bundle/Contents/MacOS/tunewright-runner"
"${sign[@]}" "$bundle"
codesign --verify --deep --strict "$bundle"
