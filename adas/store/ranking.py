"""Which designs are the best."""

from collections.abc import Sequence

from adas.records.designs import Design


def ranked(designs: Sequence[Design]) -> list[Design]:
    """Best first, earliest first among equals. Imported scores count only if none are ours."""
    ours = [(design.evaluation.rank, design) for design in designs if design.evaluation]
    imported = [((d.imported.score,), d) for d in designs if d.imported]
    pairs = sorted(ours or imported, key=lambda pair: pair[0], reverse=True)
    return [design for _, design in pairs]
