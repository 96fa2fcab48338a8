"""What a search is likely to use, worked out from its designs' structure with no model call."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from adas.records.outcomes import Step

CHARS_PER_TOKEN = 4
PROMPT_TOKENS = 150  # of an agent's call, beside its inputs and instruction
NOTE_TOKENS, PROJECT_TOKENS = 200, 1500  # of each field of a reply
FEWEST_TURNS, PROJECT_TURNS = 3, 20  # of an agent with tools
TURN_TOKENS, RESULT_TOKENS = 150, 500  # of a tool call, and of what it gives
THINKING_TOKENS = 250  # before a tool call: billed, but not sent again
PROJECT_FIELDS = ("answer", "solution", "files", "code")


@dataclass(frozen=True)
class Work:
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    cached_tokens: float = 0  # of the input: what a tool loop has sent before

    def __add__(self, other: "Work") -> "Work":
        return Work(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, times: float) -> "Work":
        return Work(*(figure * times for figure in astuple(self)))


@dataclass(frozen=True)
class Speed:
    delay: float  # seconds before a reply starts
    reads: float  # tokens a second
    writes: float

    def seconds(self, work: Work) -> float:
        reading, writing = work.input_tokens / self.reads, work.output_tokens / self.writes
        return work.calls * self.delay + reading + writing


HOSTED, LOCAL = Speed(0.6, 20_000, 70), Speed(0, 110, 14)
META_CALL = Work(1, 6500, 700)
SMALL_META_CALL = Work(1, 900, 150)
JUDGE_CALL = Work(1, 4000, 450)
SMALL_JUDGE_CALL = Work(1, 1200, 300)


def trial_work(
    steps: Sequence[Step], task_chars: float, builds_projects: bool, max_tokens: int
) -> tuple[Work, Work]:
    """All of one trial's calls, and those along its longest chain."""
    sizes, chains, total = {0: task_chars / CHARS_PER_TOKEN}, {0: Work()}, Work()
    waited_for = Work()
    for step in steps:
        work = _call(step, sizes, builds_projects, max_tokens) if step.kind == "call" else Work()
        sizes[step.id] = _reply(step, builds_projects, max_tokens) or RESULT_TOKENS
        waited_for = _longest([waited_for, *(chains.get(n, Work()) for n in step.after)])
        before = _longest([waited_for, *(chains.get(n, Work()) for n in step.sources)])
        chains[step.id], total = before + work, total + work
    return total, _longest(list(chains.values()))


def _call(step: Step, sizes: dict[int, float], builds_projects: bool, max_tokens: int) -> Work:
    inputs = sum(sizes.get(source, 0) for source in step.sources or [0])
    prompt = PROMPT_TOKENS + len(step.instruction) / CHARS_PER_TOKEN + inputs
    usual_turns = PROJECT_TURNS if builds_projects else FEWEST_TURNS
    turns = min(usual_turns, step.max_steps) if step.tools else 0
    new = (TURN_TOKENS + RESULT_TOKENS) * turns
    sent = (prompt + new / 2) * (turns + 1)  # each turn resends the rest
    written = turns * (TURN_TOKENS + THINKING_TOKENS) + _reply(step, builds_projects, max_tokens)
    return Work(turns + 1, sent, written, sent - prompt - new)


def _reply(step: Step, builds_projects: bool, max_tokens: int) -> float:
    writes_files = builds_projects and not step.tools
    sizes = (
        PROJECT_TOKENS if writes_files and field in PROJECT_FIELDS else NOTE_TOKENS
        for field in step.fields
    )
    return min(sum(sizes), max_tokens)


def _longest(chains: Sequence[Work]) -> Work:
    return max(chains, key=lambda work: work.output_tokens)
