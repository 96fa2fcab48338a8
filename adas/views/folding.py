"""Turns a list of steps into a small graph: copies become one node, and repeats a loop."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from adas.evaluation.phrases import count
from adas.records.outcomes import Step
from adas.views.naming import activity_of, agent_of, team_of, tidy, tool_name

TASK = 0
# Drawn, but left out of the summary.
BOOKKEEPING = {f"workspace.{name}" for name in ("files", "read", "write", "diff", "fork")}


@dataclass(frozen=True)
class Node:
    """The steps that one place in the code made."""

    name: str
    kind: str  # task, call, tool or answer
    phrase: str = ""  # its part of the summary
    steps: tuple[int, ...] = ()
    agents: tuple[str, ...] = ()
    copies: int = 1  # steps side by side in one round
    rounds: int = 1
    models: tuple[str, ...] = ()  # that the design asked for
    tools: tuple[str, ...] = ()  # of an agent that works in a loop
    max_steps: int = 0
    used: tuple[str, ...] = ()  # the tools that its loops called
    suffix: str = ""  # a number, for the second node of a name and those after it

    @property
    def title(self) -> str:
        """Unique in its wiring, so that two designs' nodes can be paired."""
        return self.name + self.suffix

    @property
    def heading(self) -> str:
        return self.title + (f" × {self.copies}" if self.copies > 1 else "")


@dataclass(frozen=True)
class Edge:
    """Between nodes, by their places in the list."""

    source: int
    target: int
    steers: bool = False  # the code read the source before it went on, and passed nothing along


@dataclass(frozen=True)
class Loop:
    nodes: tuple[int, ...]
    rounds: int

    @property
    def heading(self) -> str:
        return count(self.rounds, "round")


class Folding:
    """Groups steps by the line that made them. A cycle among the groups is a loop."""

    def __init__(self, steps: Sequence[Step], code: str):
        self.code = code.split("\n")
        self.groups: list[list[Step]] = [[]]  # the first stands for the task
        self.place = {TASK: TASK}  # each step's group
        self.feeds: dict[int, set[int]] = {}  # each step's inputs
        # For each step and group: the most steps of that group on any path up to the step.
        self.depth: dict[int, Counter[int]] = {TASK: Counter()}
        self._known: dict[object, int] = {}
        for step in steps:
            self._add(step)

    def _add(self, step: Step) -> None:
        job = (step.kind, step.name if step.kind == "tool" else (*step.fields, *step.tools))
        line = (job, tuple(step.lines))
        twin = (job, tuple(step.sources), step.instruction)  # a copy, written out on its own line
        place = self._known.setdefault(line, self._known.get(twin, len(self.groups)))
        self._known.setdefault(twin, place)
        if place == len(self.groups):
            self.groups.append([])
        feeds = {source for source in step.sources if source in self.place}
        if step.computed:  # what the code has just read may be in it, reworded
            feeds |= {read for read in step.after if self.place.get(read, place) != place}
        depth: Counter[int] = Counter()
        for source in feeds:
            depth |= self.depth[source]
        depth[place] += 1
        self.groups[place].append(step)
        self.place[step.id], self.feeds[step.id], self.depth[step.id] = place, feeds, depth

    def graph(self) -> tuple[tuple[Node, ...], tuple[Edge, ...], tuple[Loop, ...]]:
        nodes = [Node("task", "task"), *map(self._node, range(1, len(self.groups)))]
        edges = self._edges()
        loops = [
            Loop(cycle, max(nodes[place].rounds for place in cycle)) for cycle in _cycles(edges)
        ]
        return tuple(_numbered(nodes)), tuple(edges), tuple(loops)

    def _edges(self) -> list[Edge]:
        steers: dict[tuple[int, int], bool] = {}
        for place, group in enumerate(self.groups):
            for step in group:
                for read in step.after:
                    if TASK < self.place.get(read, place) < place:
                        steers.setdefault((self.place[read], place), True)
                steers |= {(self.place[source], place): False for source in self.feeds[step.id]}
        return [Edge(*ends, steers[ends]) for ends in sorted(steers)]

    def _node(self, place: int) -> Node:
        steps = self.groups[place]
        rounds = Counter(self.depth[step.id][place] for step in steps)
        copies = max(rounds.values())
        agents = tuple(dict.fromkeys(agent_of(step) for step in steps if step.kind == "call"))
        name, phrase = self._name(place, copies, len(agents))
        tools = tuple(map(tool_name, steps[0].tools))
        return Node(
            name,
            steps[0].kind,
            f"{phrase} with tools" if tools else phrase,
            tuple(step.id for step in steps),
            agents,
            copies,
            max(rounds),
            models=tuple(dict.fromkeys(tidy(step.model) for step in steps if step.model)),
            tools=tools,
            max_steps=max(step.max_steps for step in steps),
            used=tuple(tool_name(tool) for step in steps for tool in step.used),
        )

    def _name(self, place: int, copies: int, agents: int) -> tuple[str, str]:
        """A group's name, and its part of the summary."""
        steps = self.groups[place]
        first, name = steps[0], tidy(steps[0].name) or "unnamed"
        if first.kind == "answer":
            read = Counter(self._turn(step) for step in first.after if step in self.feeds)
            return "answer", "a choice by code" if max(read.values(), default=0) > 1 else ""
        if first.kind == "tool" and name in BOOKKEEPING:
            return name, ""
        if first.kind == "tool":
            return name, name if copies == 1 else f"{copies} uses of {name}"
        earlier = {step.agent_id for group in self.groups[:place] for step in group}
        informed = any(self.feeds[step.id] - {TASK} for step in steps)
        activity = activity_of(
            first, self.code, returning=first.agent_id in earlier, informed=informed
        )
        if activity:
            is_last = all(group[0].kind != "call" for group in self.groups[place + 1 :])
            title = "final decision" if activity == "decision" and is_last else activity
            return title, f"a {title}" if copies == 1 else f"{copies} {title}s"
        if agents > 1:
            return team_of(steps), f"{agents} {team_of(steps)}"
        return name, name if copies == 1 else f"{copies} samples from {name}"

    def _turn(self, step: int) -> tuple[int, int]:
        """Steps with the same turn are copies: one group, one round."""
        return self.place[step], self.depth[step][self.place[step]]


def _cycles(edges: Sequence[Edge]) -> list[tuple[int, ...]]:
    """The largest sets of nodes that all feed each other."""
    reach: dict[int, set[int]] = defaultdict(set)
    for edge in edges:
        if not edge.steers:
            reach[edge.source].add(edge.target)
    for middle, onward in reach.items():
        for targets in reach.values():
            if middle in targets:
                targets |= onward
    cycles = {tuple(sorted(b for b in reach[a] if a in reach.get(b, ()))) for a in reach}
    return sorted(cycles - {()})


def _numbered(nodes: Sequence[Node]) -> Iterator[Node]:
    taken: set[str] = set()
    for node in nodes:
        candidates = chain(
            [node], (replace(node, suffix=f" {number}") for number in range(2, len(nodes) + 2))
        )
        unique = next(candidate for candidate in candidates if candidate.title not in taken)
        taken.add(unique.title)
        yield unique
