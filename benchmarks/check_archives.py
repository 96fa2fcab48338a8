"""Counts what `adas check` finds in the generated designs of some archives.

python -m benchmarks.check_archives [--list] PATH...
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path
from typing import get_args

from adas.assembly.harness import open_harness
from adas.evaluation.check import Kind, check
from adas.settings import Settings
from adas.store.archive import Archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--domain", default="coding")
    parser.add_argument("--list", action="store_true", help="print every finding")
    options = parser.parse_args()

    counts: Counter[str] = Counter()
    seconds = []
    with open_harness(Settings(domain=options.domain)) as harness:
        for path in options.paths:
            for design in Archive(path).designs:
                if design.generation == "initial":
                    continue
                started = time.perf_counter()
                findings = check(harness, design.code)
                seconds.append(time.perf_counter() - started)
                kinds: set[str] = {finding.kind for finding in findings}
                counts.update(kinds | {"any"} if kinds else ())
                for each in findings if options.list else ():
                    print(f"{path.name} {design.label}:{each.line} {each.kind}: {each.message}")

    print(f"{len(seconds)} designs, median {statistics.median(seconds or [0]) * 1000:.0f} ms each")
    for kind in (*get_args(Kind), "any"):
        print(f"{kind:14}{counts[kind]:4}")


if __name__ == "__main__":
    main()
