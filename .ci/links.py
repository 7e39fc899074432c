#!/usr/bin/env python3
"""Fails on a relative link in a Markdown file that leads to no file, or to no heading in it."""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)")


def prose_of(page: Path) -> str:
    """The page with its code blocks blanked, so that lines keep their numbers."""
    return CODE_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from headings: a repeated one gets -1, -2 and so on."""
    counts = Counter(re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
                     for heading in HEADING.findall(prose_of(page)))
    return {f"{anchor}-{repeat}" if repeat else anchor for anchor, count in counts.items() for repeat in range(count)}


def faults_in(page: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(prose_of(page).splitlines(), 1):
        for link in LINK.findall(CODE_SPAN.sub("", line)):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            target = page.parent / unquote(url.path) if url.path else page
            if not target.exists():
                yield number, f"{link} leads to no file"
            elif url.fragment and target.suffix == ".md" and unquote(url.fragment) not in anchors_of(target):
                yield number, f"{link} leads to no heading"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", nargs="?", type=Path, default=Path(__file__).resolve().parent.parent)
    root: Path = parser.parse_args().root
    pages = sorted([*root.glob("*.md"), *root.glob("docs/**/*.md")])
    faults = [f"{page.relative_to(root).as_posix()}:{number}: {fault}"
              for page in pages for number, fault in faults_in(page)]
    print("\n".join(faults) or f"Every link in {len(pages)} pages resolves")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
