"""What the novelty filter would have saved: python -m benchmarks.novelty [--pairs] ARCHIVE...

Each archive is replayed in its own order. A design that is turned away is no rival to later ones.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from adas.records.designs import Design
from adas.search.novelty import near_copy
from adas.store.archive import Archive
from adas.store.ranking import ranked


def turned_away(designs: Sequence[Design]) -> dict[str, Design]:
    """The label of each near-copy, with the design that it matches."""
    kept: list[Design] = []
    copies = {}
    for design in designs:
        if design.number and (match := near_copy(design.code, kept)):
            copies[design.label] = match
        else:
            kept.append(design)
    return copies


def best_score(designs: Sequence[Design]) -> str:
    scores = [design.imported and design.imported.score for design in ranked(designs)]
    return f"{scores[0]:.1%}" if scores and scores[0] is not None else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archives", nargs="+", type=Path)
    parser.add_argument("--pairs", action="store_true", help="name each near-copy and its match")
    args = parser.parse_args()
    print("| Archive | Generated | Turned away | Best score | Best of those kept |")
    print("| --- | --- | --- | --- | --- |")
    for path in args.archives:
        designs = Archive(path).designs
        copies = turned_away(designs)
        generated = [design for design in designs if design.number]
        kept = [design for design in generated if design.label not in copies]
        pairs = "".join(f", {label} as {match.label}" for label, match in copies.items())
        print(
            f"| {path.stem} | {len(generated)} | {len(copies)}{pairs if args.pairs else ''} "
            f"| {best_score(generated)} | {best_score(kept)} |"
        )


if __name__ == "__main__":
    main()
