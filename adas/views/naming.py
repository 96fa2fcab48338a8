"""Finds a short title for a group of steps, from the names that the design itself uses."""

import re
from collections.abc import Iterator, Sequence

from adas.records.outcomes import Step

LONGEST_NAME = 60
# Prompts may be in any language, but agents, fields and variables are named in English.
ACTIVITIES = {
    "review": r"critic|critique|review|feedback|evaluat|verif|validat|check|assess",
    "revision": r"refine|revis|improve|fix|repair|debug",
    "decision": r"decision|decid|synthes|integrat|merg|aggregat|consensus|selector|judge",
}
ACTIVITY = re.compile("|".join(rf"\b(?P<{name}>{words})" for name, words in ACTIVITIES.items()))
PRODUCT = re.compile("answer|solution|code|draft|files")
VAGUE_ROLES = ("", "helpful assistant")


def tidy(text: str) -> str:
    """Model-written text as one short printable line."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:500]).split())
    return line if len(line) <= LONGEST_NAME else line[: LONGEST_NAME - 1] + "…"


def tool_name(name: str) -> str:
    """The tool's name as an agent sees it."""
    return tidy(name.removeprefix("workspace."))


def agent_of(step: Step) -> str:
    name, role = tidy(step.name) or "unnamed", tidy(step.role)
    return name if role.lower() in (*VAGUE_ROLES, name.lower()) else f"{name} ({role})"


def activity_of(step: Step, code: Sequence[str], *, returning: bool, informed: bool) -> str:
    """One of ACTIVITIES, or nothing where the agent's own name says more.

    A `returning` agent has worked before, so its name doesn't say what it does this time.
    Only an agent `informed` by another step has anything to review, revise or decide.
    """
    if not informed:
        return ""
    fields = "" if "answer" in step.fields else " ".join(step.fields)  # the rest only lead up to it
    clues = [*(_variables(step, code) if returning else ()), fields, step.name]
    for clue in clues:
        # The last word counts: a "Feedback Integration Agent" integrates.
        found = [str(match.lastgroup) for match in ACTIVITY.finditer(" ".join(_words(clue)))]
        if found:
            return found[-1]
    return "revision" if returning and PRODUCT.search(" ".join(step.fields)) else ""


def team_of(steps: Sequence[Step]) -> str:
    """A plural for different agents: "experts" for a Tech Expert and a Design Expert."""
    roles = [step.role if step.role not in VAGUE_ROLES else "" for step in steps]
    for titles in (roles, [step.name for step in steps]):
        nouns = {"".join(_words(re.sub(r"(?i)\bagent\b", "", title))[-1:]) for title in titles}
        if len(nouns) == 1 and re.search(r"(ert|er|or|ist|ect|ic|yst|ant)$", noun := nouns.pop()):
            return f"{tidy(noun)}s"
    return "agents"


def _variables(step: Step, code: Sequence[str]) -> Iterator[str]:
    """What the step's result is stored in, then what its instruction is called."""
    lines = [code[number - 1][:500] for number in step.lines if 0 < number <= len(code)]
    yield from (re.split(r"[=(]", line)[0] for line in lines)
    for line in lines:
        yield from re.findall(r"(\w+)_(?:instruction|prompt)\b", line)


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)]
