"""Three agents each start with a clear head. One finds where the change belongs, one makes it, and
one tests it against the task. Code runs the tests, and real failures go back for repair.
"""

REPAIRS = 2

LOCATE = """\
Find where the task's change belongs. Do not make it. Search with grep, read the code and its \
tests, and for a fault, reproduce it and follow it to its cause.
In `findings`, give all that an engineer new to this project needs: the files and functions to \
change, with line numbers; the cause, with your evidence; the conventions and helpers to use; and \
how the tests are run. Report only what you saw."""

EDIT = """\
Do the task. Read each file before you edit it, and check any findings against the code. Make the \
smallest change that does the whole task, in the project's own style, with the task's exact names \
and formats. Write a large project a few files at a time. Run what you wrote, and delete scratch \
files."""

TEST = """\
Another engineer has just done this task. Add tests, in a new file, of what the task asks for: \
its examples, each requirement, and the edge cases that it implies. Take expected values from the \
task, never from what the code now gives. Change no other file. Run the tests, and mend those that \
fail through their own mistake; leave those that expose a fault.
`test_command` is one shell line that runs your tests and the project's related ones."""

REPAIR = """\
The task has been attempted, and these tests fail. Find the cause and fix it. Change a test only \
where it contradicts the task. Run the command again before you finish."""


def agent(fields, name, workspace, steps):
    return LLMAgentBase(
        fields, name, "software engineer", temperature=0.2, tools=[workspace], max_steps=steps
    )


def forward(self, taskInfo):
    workspace, findings = self.workspace, []
    if workspace.files():
        # On a fork, so that its experiments leave nothing behind.
        findings = agent(["findings"], "Locator", workspace.fork(), 12)([taskInfo], LOCATE)

    editor = agent(["summary"], "Editor", workspace, 20)
    summary = editor([taskInfo, findings], EDIT)
    (command,) = agent({"test_command": str}, "Tester", workspace, 10)([taskInfo, summary], TEST)

    for repair in range(REPAIRS + 1):
        result = workspace.run(command)
        if result["ok"] or repair == REPAIRS:
            break
        output = Info("Test output", "", (result["stdout"] + result["stderr"])[-6000:] or "(none)")
        summary = editor([taskInfo, findings, summary, command, output], REPAIR, repair)
    return workspace
