#!/usr/bin/env bash
# Photographs every view, light and dark, from real runs, and renews the manual's pictures. Needs ImageMagick.
# Usage: docs/images/make-screenshots.sh [BUILD [SECONDS [LOG]]]   (default: build/release)
# The README's picture wants ONNX Runtime, which TUNEWRIGHT_ONNXRUNTIME can name.
# All pictures go to BUILD/screenshots. LOG is another tuner's file, for a picture of an import.
set -euo pipefail

images=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:-$images/../../build/release}" && pwd)
cmake --build "$build" --target tunewright-screenshots
rm -rf "$build/screenshots"
mkdir "$build/screenshots"

# A home of its own keeps the user's settings and studies out of the pictures.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
env -u XDG_CONFIG_HOME -u XDG_DATA_HOME -u TUNEWRIGHT_SETTINGS HOME="$home" QT_QPA_PLATFORM=offscreen LC_ALL=C.UTF-8 \
    "$build/bin/tunewright-screenshots" "$build/screenshots" "${@:2}"

# keep PICTURE NAME
keep() {
    convert "$build/screenshots/$1.png" -strip +dither -colors 255 "PNG8:$images/$2.png"
}
keep total-time window
keep new-run new-run
keep pitfalls-failures-dark failure-dark
