"""Few-shot: one agent sees the most similar solved training tasks, and then answers."""


def forward(self, taskInfo):
    examples = self.similar_examples(taskInfo.content, k=5)
    solved = [
        Info("Solved example", "", {"Example task": each["inputs"], "Its answer": each["targets"]})
        for each in reversed(examples)  # the nearest comes last, beside the task
    ]
    solver = LLMAgentBase(["thinking", "answer"], "Solver")
    _, answer = solver(
        [*solved, taskInfo], "Solve the task. Answer in the same way as the solved examples."
    )
    return answer
