"""Which examples and tools a blueprint offers, going by what could help on these tasks."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from adas.records.tasks import Task
from adas.search.blueprint import MOST_STEPS, blueprint_form, count_steps
from adas.search.briefing import Briefing
from adas.search.proposal import Form
from adas.tools.examples import Examples

SAMPLE = 60
NEAREST = 4
WORTH_TELLING = 0.25
# These need code to call them, or an agent that can write code.
NOT_FOR_BLUEPRINTS = {"similar_examples", "read_files", "run_python", "run_project", "run_tests"}


@dataclass(frozen=True)
class Offers:
    example_counts: Sequence[int]
    examples_should_help: bool
    tools: Sequence[str]
    is_small: bool

    def form(self, briefing: Briefing) -> type[Form]:
        """A small model copies its parent's choices, and makes a list as long as it may.

        So its form allows one small step: trying examples if they should help, or else one more
        agent where the change is to the wiring.
        """
        if not self.is_small:
            return blueprint_form(self.example_counts, self.tools, MOST_STEPS, must_choose=False)
        counts, steps = self.example_counts, max(count_steps(briefing.code_to_edit), 1)
        plan = briefing.plan
        tried = any("similar_examples" in each.code for each in (*briefing.designs, *plan.shown))
        if self.examples_should_help and not tried:
            counts = [count for count in counts if count]
        elif plan.change.rewires and not plan.change.saves:
            steps += 1
        return blueprint_form(counts, self.tools, min(steps, MOST_STEPS), must_choose=True)


def share_answered_by_examples(examples: Sequence[dict[str, Any]]) -> float:
    """How often a task's nearest examples include its answer; 0 if random ones do as well."""
    index, rng = Examples(examples), random.Random(0)
    sample = rng.sample(examples, min(SAMPLE, len(examples)))  # files are often sorted by answer
    found = by_chance = 0
    for example in sample:
        nearest = index.nearest(example["inputs"], NEAREST, but_not=example["inputs"])
        found += any(other["targets"] == example["targets"] for other in nearest)
        others = [other for other in examples if other is not example]
        drawn = rng.sample(others, min(NEAREST, len(others)))
        by_chance += any(other["targets"] == example["targets"] for other in drawn)
    return found / len(sample) if found - by_chance > WORTH_TELLING * len(sample) else 0


def blueprint_tools(names: Collection[str], tasks: Sequence[Task]) -> list[str]:
    """A small model picks among tools almost at random, so it gets none that can't help."""
    with_numbers = sum(len(re.findall(r"\d+", task.inputs)) > 1 for task in tasks)
    useless = NOT_FOR_BLUEPRINTS | ({"calculator"} if with_numbers < len(tasks) / 4 else set())
    return [name for name in names if name not in useless]
