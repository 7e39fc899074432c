"""The check of the layers passes the project, and fails on each kind of fault that is planted in a small tree."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def check(root: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(ROOT / ".ci" / "layers.py"), str(root)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def check_line(path: str, line: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, path)
        file.parent.mkdir(parents=True)
        file.write_text(line + "\n", encoding="utf-8")
        return check(Path(folder))


class Layers(unittest.TestCase):
    def test_the_project_keeps_to_its_layers(self) -> None:
        result = check(ROOT)
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_a_line_fails_in_one_folder_and_passes_in_another(self) -> None:
        for line, wrong, right in [
            ('#include "engine/study/study.h"', "engine/results", "engine/tuning"),
            (" # include <engine/actions/doctor.h>", "engine/tuning/contest", "ui"),
            ('#include "ui/main_window.h"', "app/cli", "app/window"),
            ("#include <QString>", "engine/runner", "engine/base/qt"),
            ("#include <llvm-c/Core.h>", "engine/compiler/families", "engine/compiler/llvm"),
            ("#include <sqlite3.h>", "engine/actions", "engine/study"),
            ('#include "engine/study/database.h"', "ui", "engine/study"),
            ('query("SELECT id FROM trials");', "engine/interchange", "engine/study"),
            ('query("select id from trials");', "ui/models", "engine/study"),
            ('execute("DELETE FROM runs");', "app/cli", "engine/study"),
            ("int stray;", "engine/helpers", "engine/base"),
        ]:
            with self.subTest(line):
                refused = check_line(f"{wrong}/a.cpp", line)
                self.assertEqual(refused.returncode, 1)
                self.assertIn(f"{wrong}/a.cpp", refused.stdout)
                self.assertEqual(check_line(f"{right}/a.cpp", line).returncode, 0)

    def test_a_relative_include_cannot_hide_its_layer(self) -> None:
        self.assertEqual(check_line("engine/base/a.h", '#include "../study/study.h"').returncode, 1)


if __name__ == "__main__":
    unittest.main()
