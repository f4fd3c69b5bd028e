"""Runs tf-explain on each line of a cases file, and compares its figures."""

import json
import math
import subprocess
import sys
from functools import reduce
from pathlib import Path
from typing import Any


def differences(case: dict[str, Any]) -> list[str]:
    flags = [f"--{k}={v}" for k, v in case.items() if k not in ("name", "expect")]
    ran = subprocess.run(
        ["tf-explain", "--format=json", *flags],
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode:
        return [ran.stderr]
    transfer = json.loads(ran.stdout)["transfers"][0]
    found = []
    for path, expected in case["expect"].items():
        actual = reduce(lambda at, key: at.get(key, {}), path.split("."), transfer)
        # The file rounds ratios to four places.
        rounded = isinstance(expected, float) and isinstance(actual, float)
        if actual != expected and not (
            rounded and math.isclose(actual, expected, abs_tol=5e-5)
        ):
            found.append(f"{path} is {actual}, not {expected}")
    return found


def main() -> int:
    cases = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    failures = [f"{c['name']}: {text}" for c in cases for text in differences(c)]
    print(*failures, f"{len(cases)} cases, {len(failures)} differences", sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
