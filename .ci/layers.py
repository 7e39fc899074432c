#!/usr/bin/env python3
"""Fails on an include that runs against the layers of docs/architecture.md, and on SQL outside the study's folder."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may include only those before it.
ENGINE = ("base", "trial", "search", "results", "study", "runner", "toolchains", "compiler", "workers", "interchange",
          "workloads", "tuning", "actions")
LAYERS = (*(f"engine/{name}/" for name in ENGINE), "ui/", "app/")

QT = r"Q[A-Z]|Qt[A-Z]|engine/base/qt/"
# What only some folders may include.
KEPT_TO = {
    r"llvm|lld/|engine/compiler/llvm/": ("engine/compiler/llvm/", "app/builder/"),
    r"clang-c/|engine/workloads/proposal/(?!proposal\.h)": ("engine/workloads/proposal/",),
    r"sqlite3|engine/study/database\.h": ("engine/study/",),
    r"ui/": ("ui/", "app/window/"),
}
# The runner is built for devices that have no Qt.
WITHOUT_QT = ("engine/base/", "engine/trial/", "engine/runner/", "app/runner/")

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
SQL = re.compile(r'\b(SELECT|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|PRAGMA|ATTACH'
                 r'|(CREATE|ALTER|DROP) (TEMP )?(TABLE|INDEX|VIEW))\s'
                 r'|"(select .* from|insert into|update \w+ set|delete from) ')


def layer_of(path: str) -> int | None:
    return next((index for index, layer in enumerate(LAYERS) if path.startswith(layer)), None)


def include_faults(path: str, layer: int, header: str) -> Iterator[str]:
    used = layer_of(header)
    if ".." in header.split("/"):
        yield f"name {header} from the project's root"
    if used is not None and used > layer:
        yield f"{LAYERS[layer]} may not include {header}"
    if re.match(QT, header) and path.startswith(WITHOUT_QT) and not path.startswith("engine/base/qt/"):
        yield f"the runner needs this file, so it may not include {header}"
    for pattern, folders in KEPT_TO.items():
        if re.match(pattern, header) and not path.startswith(folders):
            yield f"only {' and '.join(folders)} may include {header}"


def faults_in(path: str, text: str) -> Iterator[str]:
    layer = layer_of(path)
    if layer is None:
        yield f"{path}: its folder is no layer; list it in .ci/layers.py and docs/architecture.md"
        return
    for number, line in enumerate(text.splitlines(), 1):
        if include := INCLUDE.match(line):
            yield from (f"{path}:{number}: {fault}" for fault in include_faults(path, layer, include[1]))
        elif SQL.search(line) and not path.startswith("engine/study/"):
            yield f"{path}:{number}: SQL belongs in engine/study"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parent.parent)
    root: Path = parser.parse_args().root
    sources = sorted(file for top in ("engine", "ui", "app") for file in (root / top).rglob("*")
                     if file.suffix in (".h", ".cpp"))
    faults = [fault for file in sources
              for fault in faults_in(file.relative_to(root).as_posix(), file.read_text(encoding="utf-8"))]
    print("\n".join(faults) or f"{len(sources)} files keep to their layers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
