"""A design's real data flow, with parallel copies grouped and loops folded."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from adas.evaluation.harness import Harness
from adas.evaluation.phrases import count
from adas.evaluation.standins import dry_run
from adas.records.designs import Design
from adas.records.outcomes import Step
from adas.records.scores import Trial
from adas.search.syntax import without_wording
from adas.store.run import Run
from adas.views.folding import Edge, Folding, Loop, Node

MOST_LISTED = 4


@dataclass(frozen=True)
class Wiring:
    nodes: tuple[Node, ...]  # in program order, the task first
    edges: tuple[Edge, ...]
    loops: tuple[Loop, ...]

    @classmethod
    def of(cls, steps: Sequence[Step], code: str = "") -> "Wiring":
        """The code only helps to name things."""
        return cls(*Folding(steps, code).graph())

    @property
    def has_tool_loop(self) -> bool:
        return any(node.tools for node in self.nodes)

    @property
    def calls(self) -> int:
        """An agent with tools counts once, however many turns it takes."""
        return sum(len(node.steps) for node in self.nodes if node.kind == "call")

    @property
    def agents(self) -> list[str]:
        """Each "name (role)" once. A role that adds nothing to the name is left out."""
        return list(dict.fromkeys(agent for node in self.nodes for agent in node.agents))

    @property
    def summary(self) -> str:
        looped = {place: loop for loop in self.loops for place in loop.nodes}
        stages: dict[object, list[Node]] = defaultdict(list)
        for place, node in enumerate(self.nodes):
            if node.phrase:  # nodes with the same inputs work side by side
                inputs = (node.kind, *(e.source for e in self.edges if e.target == place))
                stages[looped.get(place, inputs)].append(node)
        parts = [
            f"{key.heading} of {_listed(list(dict.fromkeys(node.name for node in nodes)))}"
            if isinstance(key, Loop)
            else _listed([node.phrase for node in nodes]) + " side by side" * (len(nodes) > 1)
            for key, nodes in stages.items()
        ]
        if all(node.kind != "answer" for node in self.nodes):
            parts.append("no answer")
        repeats = [(part, len(list(same))) for part, same in groupby(parts)]
        return "; ".join(p + _times(n) for p, n in repeats) or "no model call"

    def label(self, node: Node) -> list[str]:
        """The lines of a node in a diagram: its heading, who does the work, and with what."""
        lines = [node.heading, *self._workers(node)]
        if node.models:
            lines.append(f"on {_listed(list(node.models))}")
        if node.tools:
            lines.append(f"tool loop, up to {count(node.max_steps, 'step')}")
            uses = [f"{tool} × {times}" for tool, times in Counter(node.used).most_common()]
            lines.append(", ".join(_shortened(uses or list(node.tools))))
        return lines

    def _workers(self, node: Node) -> list[str]:
        first = next(other for other in self.nodes if other.agents == node.agents)
        if first is not node and len(node.agents) > 1:
            return [f"same agents as {first.title}"]
        agents = [agent for agent in node.agents if agent != node.name]
        roles = [re.sub(rf"^{re.escape(node.name)} \((.*)\)$", r"\1", agent) for agent in agents]
        return _shortened(roles)

    def mermaid(self) -> str:
        lines = ["flowchart TD"]
        for place, node in enumerate(self.nodes):
            label = "<br>".join(map(_mermaid_text, self.label(node)))
            left, right = {"call": ("[", "]"), "tool": ("[[", "]]")}.get(node.kind, ("([", "])"))
            lines.append(f'n{place}{left}"{label}"{right}')
        for number, loop in enumerate(self.loops, 1):
            members = [f"    n{place}" for place in loop.nodes]
            lines += [f'subgraph loop{number}["{loop.heading}"]', *members, "end"]
        lines += [f"n{e.source} {'-.->' if e.steers else '-->'} n{e.target}" for e in self.edges]
        return "\n    ".join(lines)


def wiring_of(run: Run, design: Design, harness: Harness) -> Wiring:
    """From a recorded trial, or else from a run on stand-in replies."""
    outcome = fullest(run.trials(design)) or dry_run(harness, design.code)
    return Wiring.of(outcome.steps, design.code)


def fullest(trials: Sequence[Trial]) -> Trial | None:
    """The trial that shows most of its design: one that finished, with the most steps."""
    return max(trials, key=lambda trial: (not trial.fault, len(trial.steps)), default=None)


def design_changes(old: Design, new: Design, before: Wiring, after: Wiring) -> list[str]:
    """Like `wiring_changes`, but without differences that are only the chance of two runs."""
    changes = _structure_changes(before, after)
    if changes and (bare := without_wording(old.code)) and bare == without_wording(new.code):
        changes = []  # only reworded, so the two runs differ by chance
    if not (old.evaluation and new.evaluation):
        return changes and wiring_changes(before, after)
    was, now = (round(each.calls, 1) for each in (old.evaluation, new.evaluation))
    calls = f"Makes {count(now, 'model call')} a task on average, instead of {was:g}."
    return changes + [calls] * (was != now)


def wiring_changes(old: Wiring, new: Wiring) -> list[str]:
    """A sentence for each difference; none if the two are wired alike."""
    changes = _structure_changes(old, new)
    if old.calls != new.calls and not (old.has_tool_loop or new.has_tool_loop):
        changes.append(f"Makes {count(new.calls, 'model call')} instead of {old.calls}.")
    return changes


def _structure_changes(old: Wiring, new: Wiring) -> list[str]:
    before, after = ({node.title: node for node in wiring.nodes} for wiring in (old, new))
    changes = [f"Adds {_described(after[title])}." for title in after if title not in before]
    changes += [f"Drops {_described(before[title])}." for title in before if title not in after]
    changes = [f"{c[:-1]}{_times(n)}." for c, n in Counter(changes).items()]
    kept = [title for title in after if title in before]
    titles: dict[str, list[str]] = defaultdict(list)  # a change that nodes share is told once
    for title in kept:
        was = [source for source in _inputs(old, title) if source in kept]
        for change in _node_changes(before[title], after[title], was, _inputs(new, title)):
            titles[change].append(title)
    for change, changed in titles.items():
        subject = _listed(changed)
        changes.append(f"{subject[0].upper()}{subject[1:]}: {change}.")
    return changes


def _node_changes(old: Node, new: Node, was: list[str], now: list[str]) -> Iterator[str]:
    """`was` and `now` are the titles of the node's inputs."""
    if old.copies != new.copies:
        yield f"{new.copies} side by side instead of {old.copies}"
    if old.rounds != new.rounds:
        yield f"{count(new.rounds, 'round')} instead of {old.rounds}"
    if old.tools and new.tools and old.max_steps != new.max_steps:
        yield f"up to {count(new.max_steps, 'step')} instead of {old.max_steps}"
    if old.models != new.models:
        yield f"now on {_listed(list(new.models) or ['the first model'])}"
    for words, these, those in (
        ("can now use", new.tools, old.tools),
        ("can no longer use", old.tools, new.tools),
        ("now with", new.agents, old.agents),
        ("no longer with", old.agents, new.agents),
        ("now fed by", now, was),
        ("no longer fed by", was, now),
    ):
        if different := [item for item in these if item not in those]:
            yield f"{words} {_listed(different)}"


def _inputs(wiring: Wiring, title: str) -> list[str]:
    edges = (e for e in wiring.edges if wiring.nodes[e.target].title == title and not e.steers)
    return [wiring.nodes[edge.source].title for edge in edges if edge.source != edge.target]


def _times(number: int) -> str:
    return {1: "", 2: ", twice"}.get(number, f", {number} times")


def _described(node: Node) -> str:
    if node.rounds > 1:
        return f"{node.rounds} rounds of {node.heading}"
    return node.phrase or f"the {node.title}"


def _mermaid_text(text: str) -> str:
    return re.sub(r"[^\w ×().,-]", lambda match: f"#{ord(match[0])};", text)


def _shortened(items: list[str]) -> list[str]:
    kept = MOST_LISTED - 1
    return items if len(items) <= MOST_LISTED else [*items[:kept], f"{len(items) - kept} more"]


def _listed(items: list[str]) -> str:
    *others, last = _shortened(items)
    return f"{', '.join(others)} and {last}" if others else last
