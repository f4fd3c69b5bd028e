"""Runs the commands of a Markdown page, and checks the output that it shows.

Usage: run_doc.py PAGE.md FOLDER

Everything happens in FOLDER, which is made anew and has the project's examples.

- A fenced block with title="NAME" is saved as the file NAME.
- In a `console` block, `$ ` starts a command, which goes on for as long as bash
  finds it unfinished. The lines after it are its output, standard error
  included. `...` stands for any text or, on a line of its own, for any lines.
  Output that is not shown at all is not checked.
- A command must succeed, unless its last line of output is `[exit CODE]`.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def is_finished(command: str) -> bool:
    syntax = subprocess.run(["bash", "-nc", command], capture_output=True, check=False)
    return not command.endswith("\\") and not syntax.stderr


def commands(block: str) -> Iterator[tuple[str, list[str]]]:
    """Each command of a console block, with the lines shown after it."""
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *lines = session.rstrip().split("\n")
        while lines and not is_finished(command):
            command += "\n" + lines.pop(0)
        yield command, lines


def matches(shown: list[str], output: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
        for line in shown
    )
    return not shown or re.fullmatch(pattern, output.rstrip() + "\n") is not None


def check(command: str, shown: list[str], folder: Path) -> bool:
    code = 0
    if shown and (stated := re.fullmatch(r"\[exit (\d+)\]", shown[-1])):
        code, shown = int(stated[1]), shown[:-1]
    ran = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    if ran.returncode == code and matches(shown, ran.stdout):
        return True
    print(f"error: the page differs from\n$ {command}")
    print(f"{ran.stdout}[exit {ran.returncode}]\n")
    return False


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    page, folder = Path(sys.argv[1]), Path(sys.argv[2])
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).parents[2] / "examples", folder / "examples")
    verdicts: list[bool] = []
    for info, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title := re.search(r'title="([^"]+)"', info):
            (folder / title[1]).write_text(block, encoding="utf-8")
        elif info == "console":
            verdicts += [check(*session, folder) for session in commands(block)]
    print(f"{sum(verdicts)} of {len(verdicts)} commands do as {page.name} shows")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
