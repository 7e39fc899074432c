#!/usr/bin/env python3
"""Imports every log in a folder, and compares the study with what Python's json module reads in the log.

With --schema, the T4 export of each study is validated too, which needs the jsonschema package.
"""

import argparse
import gzip
import json
import math
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness

# A record's task, and its seconds unless it failed.
Record = tuple[str, float | None]


def records_of_lines(text: str) -> Iterator[Record]:
    for line in text.splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        record = json.loads(line)
        if isinstance(record, list):
            seconds = statistics.fmean(record[1][1])
            yield str(record[0]), seconds if seconds < 1e9 else None
        else:
            task = record["input"][:3] if "input" in record else record["i"][0 if isinstance(record["v"], str) else 4]
            costs, error, *_ = record.get("result") or record["r"]
            yield str(task), None if error else statistics.fmean(costs)


def records_of_document(document: dict[str, Any]) -> Iterator[Record]:
    for entry in document.get("cache", {}).values():
        yield "", entry["time"] / 1000 if isinstance(entry.get("time"), float) else None
    for result in document.get("results", []):
        yield "", result["measurements"][0]["value"] / 1000 if result["invalidity"] == "correct" else None


def records_of(path: Path) -> list[Record]:
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode().strip()
    if text.endswith(","):
        text = text[:-1] + "}}"
    if '"tune_params_keys"' in text or '"invalidity"' in text:
        return list(records_of_document(json.loads(text)))
    is_log = '"ConfigurationSpace"' not in text and not text.startswith('["')
    return list(records_of_lines(text)) if is_log else []


def compare(path: Path, records: list[Record], schema: Path | None) -> list[object]:
    study = harness.emptied(harness.WORK / "import-agreement") / "study.tw"
    harness.cli("import", path, "--study", study)
    trials = harness.cli("trials", "--study", study)
    bests: dict[str, float] = {}
    for task, seconds in records:
        if seconds is not None:
            bests[task] = min(seconds, bests.get(task, math.inf))
    ours = sorted(best["seconds"] for best in harness.cli("best", "--study", study))
    theirs = [seconds or 0 for _, seconds in records] + sorted(bests.values())
    found = [trial["seconds"] or 0 for trial in trials] + ours
    agrees = len(found) == len(theirs) and all(map(math.isclose, found, theirs))
    if schema:
        import jsonschema

        harness.cli("export", "--study", study, "--format", "t4", "--out", study.with_name("t4.json"))
        jsonschema.validate(json.loads(study.with_name("t4.json").read_text()), json.loads(schema.read_text()))
    failures = sum(seconds is None for _, seconds in records)
    return [len(records), failures, len({task for task, _ in records}), f"{min(bests.values()):.8g}", agrees]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--schema", type=Path, help="T4's results-schema.json, from the kernel_tuner package")
    options = parser.parse_args()
    rows = []
    for path in sorted(options.folder.rglob("*")):
        if path.suffix in (".log", ".json", ".gz") and (records := records_of(path)):
            rows.append([path.relative_to(options.folder), *compare(path, records, options.schema)])
    harness.print_table(["Log", "Records", "Failed", "Tasks", "Least seconds", "Every time and winner agrees"], rows)
    sys.exit(0 if rows and all(row[-1] for row in rows) else 1)


if __name__ == "__main__":
    main()
