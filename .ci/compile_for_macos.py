#!/usr/bin/env python3
"""Compiles the Linux build's C++ units once more, for macOS on ARM, against Debian's headers of the libraries."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "build" / "macos" / "units"
# Debian keeps these among the C library's headers, which must not be seen.
LIBRARY_HEADERS = "CLI dmlc google nlohmann onnx qcustomplot.h simdjson.h sqlite3.h toml++ xgboost zconf.h zlib.h"
# .ci/cross compiles the first with macOS's own files. The others are for Linux alone.
LEFT_OUT = ("/tw_base.dir/", "tests/bench/", "tests/sanitizers/", "test_remote_devices")
FLAGS = [
    *("-O0", "-g0", "-fno-sanitize=all", "-Wall", "-Wextra", "-Werror", "-Wno-missing-field-initializers"),
    "-DQT_NO_OPENGL",
    # zig brings its own libc++. Apple's lacks what is newer than the oldest macOS that is built for.
    *("-include", str(ROOT / ".ci" / "apple_libcxx.h")),
]


def gather_library_headers() -> Path:
    folder = OUTPUT / "include"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in LIBRARY_HEADERS.split():
        (folder / name).symlink_to(Path("/usr/include", name))
    return folder


def portable_flags(command: str) -> list[str]:
    words = shlex.split(command)
    kept = [word for word in words if word.startswith(("-D", "-I", "-std="))]
    return kept + [f"-isystem{folder}" for word, folder in zip(words, words[1:], strict=False) if word == "-isystem"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", help="a C++ compiler for arm64 macOS")
    compiler = parser.parse_args().compiler
    build = ROOT / "build" / "release"
    headers = gather_library_headers()

    def compiles(entry: dict[str, str]) -> bool:
        name = str(Path(entry["file"]).relative_to(ROOT))
        command = [compiler, *portable_flags(entry["command"]), *FLAGS, f"-isystem{headers}", "-c", entry["file"]]
        command += ["-o", str(OUTPUT / f"{name.replace('/', '-')}.o")]
        result = subprocess.run(command, capture_output=True, errors="replace", check=False)
        print(f"{name}: {'compiled' if result.returncode == 0 else 'FAILED'}\n{result.stderr}", end="", flush=True)
        return result.returncode == 0

    units = [
        entry
        for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
        if entry["file"].endswith((".cpp", ".cxx"))
        and not any(part in entry["file"] for part in (*LEFT_OUT, "_autogen/"))
    ]
    with ThreadPoolExecutor(2) as pool:
        passed = list(pool.map(compiles, units))
    print(f"macOS: {sum(passed)} of {len(passed)} units compile")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
