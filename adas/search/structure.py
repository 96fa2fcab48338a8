"""What stand-in runs, which call no model, show of a design's structure."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from adas.evaluation.check import Finding
from adas.records.designs import Design
from adas.records.outcomes import Step
from adas.search.syntax import without_wording

RECENT = 30


@dataclass(frozen=True)
class Structure:
    findings: Callable[[str], list[Finding]]
    runs: Callable[[str], list[list[Step]]]  # the steps of each stand-in run

    def wiring(self, code: str) -> list[list[tuple[object, ...]]]:
        """For each run, what each step is and which steps it reads."""
        return [
            [(s.kind, s.name * (s.kind == "tool"), len(s.fields), *s.sources) for s in steps]
            for steps in self.runs(code)
        ]

    def is_rewired(self, code: str, original: str) -> bool:
        is_reworded = without_wording(code) == without_wording(original)
        return not is_reworded and self.wiring(code) != self.wiring(original)

    def overused(self, designs: Sequence[Design]) -> list[str]:
        """Up to five roles and two wirings, each found in a third or more of the latest designs."""
        runs = [max(self.runs(design.code), key=len) for design in designs[-RECENT:]]
        roles = Counter(role for steps in runs for role in _roles(steps))
        wirings = Counter(wiring for steps in runs if (wiring := _in_words(steps)))
        common = roles.most_common(5) + wirings.most_common(2)
        return [phrase for phrase, count in common if count >= max(3, len(runs) / 3)]


def _roles(steps: Sequence[Step]) -> list[str]:
    calls = (step for step in steps if step.kind == "call")
    roles = (step.name if step.role == "helpful assistant" else step.role for step in calls)
    names = {" ".join(role.casefold().split())[:60] for role in roles}
    return [f'the role "{name}"' for name in sorted(names - {""})]


def _in_words(steps: Sequence[Step]) -> str:
    depths = {0: 0}
    for step in steps:
        depths[step.id] = max((depths.get(source, 0) for source in step.sources), default=0) + 1
    widths = Counter(depths[step.id] for step in steps if step.kind == "call")
    stages = ["one call" if widths[depth] == 1 else "parallel calls" for depth in sorted(widths)]
    if len(stages) > 4:
        return f"the wiring: a long chain that starts with {stages[0]} and ends with {stages[-1]}"
    return f"the wiring: {', then '.join(stages)}" if stages else ""
