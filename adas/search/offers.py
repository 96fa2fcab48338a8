"""What the training tasks show of the help that examples and tools could give."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from adas.records.tasks import Task
from adas.tools.examples import Examples

SAMPLE = 60
NEAREST = 4
WORTH_TELLING = 0.25
# These need code to call them, or an agent that can write code.
NOT_FOR_BLUEPRINTS = {"similar_examples", "read_files", "run_python", "run_project", "run_tests"}


def share_answered_by_examples(examples: Sequence[dict[str, Any]]) -> float:
    """How often a task's nearest other examples give its right answer; 0 if any others would."""
    index, sample = Examples(examples), examples[:SAMPLE]
    found = by_chance = 0
    for number, example in enumerate(sample):
        nearest = index.nearest(example["inputs"], NEAREST, but_not=example["inputs"])
        found += any(other["targets"] == example["targets"] for other in nearest)
        following = examples[number + 1 : number + 1 + NEAREST]
        by_chance += any(other["targets"] == example["targets"] for other in following)
    return found / len(sample) if found - by_chance > WORTH_TELLING * len(sample) else 0


def blueprint_tools(names: Collection[str], tasks: Sequence[Task]) -> list[str]:
    """A small model picks among tools almost at random, so it gets none that can't help."""
    with_numbers = sum(len(re.findall(r"\d+", task.inputs)) > 1 for task in tasks)
    useless = NOT_FOR_BLUEPRINTS | ({"calculator"} if with_numbers < len(tasks) / 4 else set())
    return [name for name in names if name not in useless]
