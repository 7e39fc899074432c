"""What must hold of a study after any fault."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from product import Cli, require


def require_loadable(libraries: list[Path]) -> None:
    loader = "import ctypes, sys\nfor path in sys.argv[1:]: ctypes.CDLL(path)"
    result = subprocess.run([sys.executable, "-S", "-c", loader, *libraries], capture_output=True, check=False)
    require(result.returncode == 0, f"each of {libraries} loads: {result.stderr!r}")


class Audit:
    """Remembers each trial that the product has reported of one study, and checks the study against that."""

    def __init__(self, cli: Cli, study: Path) -> None:
        self.cli, self.study = cli, study
        self.reported: dict[int, object] = {}
        self.most_shown = 0
        self.modules_loaded = 0

    def take_report(self) -> None:
        now: dict[int, object] = {
            trial["id"]: (trial["task"], trial["config"], trial["status"], trial["seconds"])
            for trial in self.cli.json("trials", "--study", self.study)
        }
        changed = [number for number, trial in self.reported.items() if now.get(number) != trial]
        require(not changed, f"trials {changed} are still as they were reported")
        self.reported = now

    @contextlib.contextmanager
    def copy(self) -> Iterator[sqlite3.Connection]:
        """A copy, so that recovering the study itself is left to the product."""
        with tempfile.TemporaryDirectory() as folder:
            for file in (self.study, Path(f"{self.study}-wal")):
                if file.exists():
                    shutil.copy(file, folder)
            with contextlib.closing(sqlite3.connect(Path(folder, self.study.name))) as database:
                yield database

    def count(self, rows: str) -> int:
        if not self.study.exists():
            return 0
        with self.copy() as database:
            return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    def check(self) -> None:
        if not self.study.exists():
            require(not self.reported and not self.most_shown, "a study with trials is still there")
            return
        with self.copy() as database:
            require(database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "the study is intact")
            require(not database.execute("PRAGMA foreign_key_check").fetchall(), "no row refers to a missing one")
            doubled = "SELECT config FROM trials GROUP BY task_id, config, retry_of HAVING count(*) > 1"
            require(not database.execute(doubled).fetchall(), "no trial is doubled")
        require(self.count("trials WHERE retry_of IS NULL") >= self.most_shown, "each trial that was counted is stored")
        self.take_report()
        if self.count("trials WHERE status = 'ok'"):
            modules = [best["module"] for best in self.cli.json("best", "--study", self.study)]
            require(modules and all(modules), "each winner has a module")
            require_loadable([self.study.parent / module for module in modules])
            self.modules_loaded += len(modules)

    def check_finished(self, trials: int, may_fail: bool) -> None:
        self.check()
        require(self.count("trials WHERE retry_of IS NULL") == trials, f"the study has its {trials} trials")
        failures = "trials t WHERE status != 'ok' AND NOT EXISTS (SELECT 1 FROM trials WHERE retry_of = t.id)"
        innocent = " AND (message || log LIKE '%outside%' OR message || log LIKE '%space%')" if may_fail else ""
        require(self.count(failures + innocent) == 0, f"no config of {self.study} is blamed for a fault")
        with self.copy() as database:
            named = {Path(module).name for (module,) in database.execute("SELECT module FROM trials") if module}
        left = {file.name for file in Path(f"{self.study}.modules").iterdir() if not file.name.startswith("wrapper-")}
        require(left <= named, f"the module folder has no leftovers, such as {sorted(left - named)}")
        require(not list(self.cli.temporary.iterdir()), "the temporary folder is empty")
