"""Lets Tunewright ask one long-lived Python process for measurements. It needs nothing but Python 3.8.

Write a script with `def measure(config)`, which returns the score, and name it in the kernel file:

    serve = ["{python}", "{helper}", "bench.py"]

Or copy this file beside the script, and end that with `tunewright_serve.serve(measure)`.

A failed `assert` is a wrong result, a MemoryError is out of memory, and any other exception is a crash. `measure` may
also return the whole answer, such as {"status": "invalid_config", "message": "too large"}.
"""

from __future__ import annotations

import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any

#: The {dir} of the trial in hand, if the kernel file uses that or has templates.
trial_folder: str | None = None


def answer_for(measure: Callable[[dict[str, Any]], Any], config: dict[str, Any]) -> str:
    try:
        result = measure(config)
        if result is None:
            raise TypeError("measure returned nothing; return the score")
        return json.dumps(result if isinstance(result, dict) else {"score": float(result)}, default=float)
    except Exception as error:
        traceback.print_exc()
        if isinstance(error, AssertionError):
            return json.dumps({"status": "wrong_result", "message": str(error) or "An assertion failed."})
        status = "out_of_memory" if isinstance(error, MemoryError) else "crash"
        return json.dumps({"status": status, "message": f"{type(error).__name__}: {error}"})


def serve(measure: Callable[[dict[str, Any]], Any]) -> None:
    """Answers until Tunewright hangs up."""
    global trial_folder
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    # Bytes, since Windows would read the text in its own code page.
    for line in sys.stdin.buffer:
        question = json.loads(line)
        trial_folder = question.get("dir")
        answer = answer_for(measure, question["config"])
        sys.stderr.flush()
        print("tunewright: " + answer, file=sys.__stdout__, flush=True)


def load(path: str) -> ModuleType:
    """As a module, so that its `if __name__ == "__main__"` stays idle, and JIT compilers find its source."""
    spec = importlib.util.spec_from_file_location(os.path.splitext(os.path.basename(path))[0], path)
    if spec is None or spec.loader is None:
        sys.exit(f"{path} is no Python script; give it the suffix .py.")
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    # A cached copy would miss an edit that is saved within the same second.
    with open(path, "rb") as source:
        exec(compile(source.read(), os.path.abspath(path), "exec", dont_inherit=True), module.__dict__)
    return module


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("Name the script that defines measure(config).")
    # The script sees the arguments and the neighbours that it would if it were run by itself, and this very module.
    del sys.argv[0]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    sys.modules["tunewright_serve"] = sys.modules[__name__]
    measure = getattr(load(sys.argv[0]), "measure", None)
    if measure is None:
        sys.exit(f"{sys.argv[0]} defines no measure(config).")
    serve(measure)


if __name__ == "__main__":
    main()
