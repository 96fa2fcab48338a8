"""One agent with a shell works as an engineer does: it looks around, sees the problem for itself,
makes the change, and runs it until it is right.
"""

STEPS = 40
FILES_LISTED = 150

METHOD = """\
Do the task in the project's folder.

1. Look first. Search with grep, and read the code that the task touches, its callers and its \
tests. Where there is data, or a program to match, look at what it really holds or does. Note the \
project's conventions and helpers, and use them.
2. For a fault, reproduce it, and follow it to its cause before you change anything.
3. Make the smallest change that does the whole task. Edit files in place, and write a large \
project a few files at a time. Keep to any names, formats and messages that the task gives. Where \
it is silent, choose what fits the project.
4. Run it. Try any examples in the task and the edge cases that it implies, add tests for what is \
new, and run the project's tests. Never weaken a test, or special-case its input, to make it pass.
5. If two tries at a fix fail, stop and question your idea of the cause.
6. Read the task once more, check each requirement against your diff, and delete scratch files.

In `summary`, say in a few sentences what you changed, what you assumed and what still fails."""


def forward(self, taskInfo):
    workspace = self.workspace
    engineer = LLMAgentBase(
        ["summary"], "Engineer", "software engineer", None, 0.2, tools=[workspace], max_steps=STEPS
    )
    paths = workspace.files()
    if len(paths) > FILES_LISTED:
        paths[FILES_LISTED:] = [f"... and {len(paths) - FILES_LISTED} more"]
    files = Info("Files", "", "\n".join(paths) or "The folder is empty.")

    engineer([taskInfo, files], METHOD)
    if not workspace.diff():
        reminder = "An earlier try changed no file. Only what you save with your tools counts."
        engineer([taskInfo, files], f"{METHOD}\n\n{reminder}")
    return workspace
