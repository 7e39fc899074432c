"""What the campaign and the soak share: starting the command line, and watching its processes through /proc."""

import argparse
import contextlib
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
MIXED_KERNEL = HERE / "mixed.toml"
PATIENCE_SECONDS = 600


def require(holds: object, promise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {promise}")


def eventually(holds: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def add_programs_option(parser: argparse.ArgumentParser) -> None:
    default = HERE.parents[1] / "build" / "release" / "bin"
    parser.add_argument("--programs", type=Path, default=default, help="their folder (default: build/release/bin)")


def adopt_orphans() -> None:
    """Whatever outlives a tuner then becomes our child, where it can be found."""
    set_child_subreaper = 36
    require(ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0) == 0, "this process can adopt orphans")


def process_file(pid: int, name: str) -> str:
    """Empty once the process is gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def descendants(ancestor: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        if stat := process_file(pid, "stat"):
            children.setdefault(int(stat.rpartition(")")[2].split()[1]), []).append(pid)
    found = [ancestor]
    for pid in found:
        found += children.get(pid, [])
    return found[1:]


def program_of(pid: int) -> str:
    return Path(process_file(pid, "cmdline").partition("\0")[0]).name


def require_no_process_left() -> None:
    def none_is_left() -> bool:
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        return not descendants(os.getpid())

    gone = eventually(none_is_left, 5)
    require(gone, f"no process is left after 5 s, but there are {[*map(program_of, descendants(os.getpid()))]}")


class Running:
    """A command at work. Its messages go to a terminal, so that it reports progress as often as it would to a user."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self.said = ""
        screen, terminal = os.openpty()
        self.process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=terminal)
        os.close(terminal)
        self._listener = threading.Thread(target=self._listen, args=[screen], daemon=True)
        self._listener.start()

    def _listen(self, screen: int) -> None:
        with contextlib.suppress(OSError):
            while text := os.read(screen, 65536):
                self.said += text.decode(errors="replace")
        os.close(screen)

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def trials_shown(self) -> int:
        return int([0, *re.findall(r"(\d+)/\d+ trials", self.said[-2000:])][-1])

    def end(self, *statuses: int) -> int:
        """Waits for it, and requires one of these exit statuses and that it leaves no process."""
        status = self.process.wait(PATIENCE_SECONDS)
        require_no_process_left()
        self._listener.join()
        require(status in statuses, f"it exits with one of {statuses}, not {status}:\n{self.said[-1500:]}")
        return status


class Cli:
    """The command line, with a temporary folder and a machine lock of its own."""

    def __init__(self, programs: Path, scratch: Path) -> None:
        self.program = str(programs.resolve() / "tunewright-cli")
        self.temporary = scratch / "temporary"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary), "TUNEWRIGHT_MACHINE_LOCK": f"{scratch}/lock"}
        if shutil.which("gcc"):  # It starts in half the time that clang takes.
            self.environment.setdefault("CC", "gcc")

    def start(self, *arguments: object) -> Running:
        return Running([self.program, *map(str, arguments)], self.environment)

    def json(self, *arguments: object, status: int = 0) -> Any:
        command = [self.program, *map(str, arguments), "--json"]
        result = subprocess.run(command, env=self.environment, capture_output=True, errors="replace", check=False)
        require(result.returncode == status, f"{command[1:]} exits with {status}:\n{result.stderr[-1500:]}")
        return json.loads(result.stdout)
