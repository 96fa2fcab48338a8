"""Finds designs that are valid Python and wrong in behaviour, without calling a model."""

import ast
from collections.abc import Iterator, Sequence
from typing import Literal

from adas.evaluation import variables
from adas.evaluation.harness import Harness
from adas.evaluation.standins import DryRun, dry_runs
from adas.records.base import Record
from adas.records.outcomes import Outcome, Step
from adas.runtime.watch import FILLED, MARK

Kind = Literal["crash", "endless", "empty", "unread", "ignores_task", "second_hand"]
TASK_STEP = 0


class Finding(Record):
    kind: Kind
    line: int  # 0 where no line is to blame
    message: str


def check(harness: Harness, code: str) -> list[Finding]:
    """Run the design with its choices going each way, and report what is wrong, in line order."""
    runs = dry_runs(harness, code)
    findings = [finding for run in runs for finding in _faults(run)]
    tree = ast.parse(code if any(run.outcome.steps for run in runs) else "")  # it may not parse
    findings += _empties(runs, tree)
    if finished := [run.outcome.steps for run in runs if not run.outcome.fault]:
        findings += _unread([run.outcome for run in runs], tree)
        findings += _distant_answer(finished, tree)
    first = {(each.line, each.kind): each for each in reversed(findings)}
    return [first[place] for place in sorted(first)]


def never_saw_task(steps: Sequence[Step]) -> bool:
    """Whether the answer surely can't depend on the task. False for a run with no answer.

    Once the code has read anything that came from the task, all that follows may depend on it,
    if only through an `if`.
    """
    informed = {TASK_STEP}
    for step in steps:
        if informed.intersection(step.after):
            return False
        if informed.intersection(step.sources):
            informed.add(step.id)
    return any(step.kind == "answer" and step.id not in informed for step in steps)


def _faults(run: DryRun) -> Iterator[Finding]:
    """The run's crashes and endless loops. Skips faults that made-up replies may have caused."""
    for step in run.outcome.steps:
        if step.id in run.misuses:
            yield Finding(kind="crash", line=_line(step), message=run.misuses[step.id])
    if fault := run.outcome.fault:
        reason = fault.message.partition("\n  line ")[0]
        if fault.kind == "limit":
            yield Finding(kind="endless", line=fault.line, message=f"This may never end. {reason}")
        elif fault.certain:
            yield Finding(kind="crash", line=fault.line, message=reason)


def _empties(runs: Sequence[DryRun], tree: ast.Module) -> Iterator[Finding]:
    """Empty values in prompts, except collections and values that a later prompt shows filled."""
    stores = variables.stores(tree)
    empty: set[tuple[int, str]] = set()
    filled: set[str] = set()
    for run in runs:
        blank: set[str] = set()  # the names of inputs
        for step in (step for step in run.outcome.steps if step.id in run.requests):
            text = f"{run.requests[step.id].system}\n{run.requests[step.id].prompt}"
            marked = ((int(line), name) for line, name in MARK.findall(text))
            empty |= {(line, name) for line, name in marked if stores.isdisjoint(name.split("."))}
            if step.empty and stores.isdisjoint(variables.passed_at(tree, _line(step))):
                empty |= {(_line(step), name) for name in step.empty}
            filled |= {
                *FILLED.findall(text),
                *(n for n in blank - {*step.empty} if f"\n# {n}" in text),
            }
            blank.update(step.empty)
    for line, name in sorted(empty):
        if name not in filled:
            message = f"`{name}` is empty or None when it goes into a prompt."
            yield Finding(kind="empty", line=line, message=message)


def _unread(outcomes: Sequence[Outcome], tree: ast.Module) -> Iterator[Finding]:
    """Call sites none of whose replies is read in any run. One unread reply is no finding.

    A site is a whole call stack, so that two calls through one helper function are told apart.
    """
    unread: dict[tuple[int, ...], Step] = {}
    read: set[tuple[int, ...]] = set()
    discarding = variables.discarding(tree)
    for outcome in outcomes:
        sources = {number for step in outcome.steps for number in step.sources}
        looked_at = {number for step in outcome.steps for number in step.after}
        for step in outcome.steps:
            by_code = step.id in looked_at and discarding.isdisjoint(step.lines)
            if step.kind == "call" and (by_code or step.id in sources):
                read.add(tuple(step.lines))
            elif step.kind == "call" and not outcome.fault:
                unread[tuple(step.lines)] = step
    reached = {line for outcome in outcomes for step in outcome.steps for line in step.lines}
    kept, shared = (
        variables.kept_for_a_branch(tree, reached),
        {line for place in read for line in place},
    )
    for place, step in unread.items():
        own = [line for line in place if line not in shared]
        if own and kept.isdisjoint(own):
            message = f"Nothing reads the reply of {step.name}, so the call is wasted."
            yield Finding(kind="unread", line=own[-1], message=message)


def _distant_answer(runs: Sequence[Sequence[Step]], tree: ast.Module) -> Iterator[Finding]:
    steps = runs[0]
    writer = max(_inputs(steps)[steps[-1].id] - {TASK_STEP}, default=steps[-1].id)
    returns = (node.lineno for node in ast.walk(tree) if isinstance(node, ast.Return))
    line, name = _line(steps[writer - 1]) or max(returns, default=0), steps[writer - 1].name
    if all(never_saw_task(run) for run in runs):
        message = "The answer never saw the task. Pass taskInfo to the agent that writes it."
        yield Finding(kind="ignores_task", line=line, message=message)
    elif all(_is_second_hand(run) for run in runs):
        message = (
            f"{name} writes the answer but never saw the task, nor the output of an agent that "
            "saw it. Pass it taskInfo."
        )
        yield Finding(kind="second_hand", line=line, message=message)


def _is_second_hand(steps: Sequence[Step]) -> bool:
    inputs = _inputs(steps)
    writers = inputs[steps[-1].id]
    informants = {source for writer in writers for source in inputs[writer]}
    near = writers | informants
    return bool(writers) and not any(TASK_STEP in {each, *inputs[each]} for each in near)


def _inputs(steps: Sequence[Step]) -> dict[int, set[int]]:
    """For each step, the task and the calls that may be in its inputs. Tools pass theirs on."""
    inputs: dict[int, set[int]] = {TASK_STEP: set()}
    tools = {step.id for step in steps if step.kind == "tool"}
    read: set[int] = set()
    for step in steps:
        read.update(step.after)
        # Once code has read the task, it may be anywhere, even in an agent's role.
        direct = set(step.sources) | (read if step.computed else read & {TASK_STEP})
        inputs[step.id] = (direct - tools).union(*(inputs[tool] for tool in direct & tools))
    return inputs


def _line(step: Step) -> int:
    return step.lines[-1] if step.lines else 0
