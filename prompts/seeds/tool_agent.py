"""One agent has every tool, the user's own included, and uses them until it can answer."""

FOR_PROJECTS = ("read_files", "run_project", "run_tests")
INSTRUCTION = (
    "Solve the task. Use your tools to find out what you would otherwise have to guess, and to try "
    "your answer before you give it. If a tool gives an error, read it and change your call."
)


def forward(self, taskInfo):
    tools = [name for name in self.tools if name not in FOR_PROJECTS]
    solver = LLMAgentBase(
        ["thinking", "answer"], "Solver", temperature=0.2, tools=tools, max_steps=8
    )
    _, answer = solver([taskInfo], INSTRUCTION)
    return answer
