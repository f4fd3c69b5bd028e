"""Checks that the relative links of Markdown pages lead to a file and a heading.

Usage: check_links.py PAGE.md...
"""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
CODE = re.compile(r"`[^`]*`")
LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")


def prose_of(page: Path) -> str:
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    """The anchor of each heading, as GitHub makes it."""
    return {
        re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
        for heading in HEADING.findall(prose_of(page))
    }


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    broken = 0
    for page in map(Path, sys.argv[1:]):
        for path, anchor in LINK.findall(CODE.sub("", prose_of(page))):
            target = page.parent / path if path else page
            if not target.exists():
                print(f"{page}: error: there is no file {path}")
                broken += 1
            elif anchor and anchor not in anchors_of(target):
                print(f"{page}: error: {target.name} has no heading #{anchor}")
                broken += 1
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
