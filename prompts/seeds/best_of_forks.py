"""A tester writes tests from the task. Three engineers then work at once, each in its own fork and
in its own way, and the fork that does best on those tests is handed in.
"""

import re

WRITE_TESTS = """\
Write pytest tests, in a new file, that will tell a right solution of the task from a nearly right \
one. Do not solve the task. First look at the project, to see how its code is called and tested. \
Cover the task's examples, each requirement, and the edge cases that it implies, in many small \
tests. Use only names and behaviour that the task or the project fixes, so that any right solution \
passes. Run them, to see that they fail only because the work is not done.
`test_files` lists the files that you added. `test_command` is one shell line that runs them and \
the project's related tests, and does not stop at the first failure."""

SOLVE = """\
Do the task. {approach} Read each file before you edit it, keep to the project's style and to the \
task's exact names and formats, and write a large project a few files at a time. Run the test \
command until it passes. The tests cover only part of the task and may be wrong: where they differ \
from the task, follow the task, and never special-case their inputs. Delete scratch files."""

APPROACHES = (
    "Look for the smallest change that does all of it.",
    "Before you change anything, run the code and look at its data, to see what really happens.",
    "First list every requirement and edge case, then meet and check them one at a time.",
)


def forward(self, taskInfo):
    workspace = self.workspace
    fields = {"test_files": list[str], "test_command": str}
    tester = LLMAgentBase(fields, "Tester", "software tester", tools=[workspace], max_steps=10)
    paths, command = tester([taskInfo], WRITE_TESTS)
    existing = workspace.files()
    tests = {path: workspace.read(path) for path in paths.content if path in existing}

    forks = [workspace.fork() for _ in APPROACHES]
    for fork, approach in zip(forks, APPROACHES, strict=True):
        engineer = LLMAgentBase(
            ["summary"], "Engineer", "software engineer", tools=[fork], max_steps=20
        )
        engineer([taskInfo, command], SOLVE.format(approach=approach))

    def merit(fork):
        for path, text in tests.items():  # so that no fork wins by changing them
            fork.write(path, text)
        result = fork.run(command)
        passed = max(map(int, re.findall(r"(\d+) passed", result["stdout"])), default=0)
        diff = fork.diff()
        return diff != untouched, result["ok"], passed, -len(diff)

    untouched = workspace.diff()
    return max(forks, key=merit)
