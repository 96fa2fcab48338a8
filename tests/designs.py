"""Small designs and tasks that many tests share."""

import textwrap

DOUBLE = {
    "inputs": "Print twice the number given.",
    "cases": [{"args": [str(n)], "stdout": f"{2 * n}\n"} for n in (2, 3)],
}
DOUBLER = {"main.py": "import sys\nprint(2 * int(sys.argv[1]))\n"}
SQUARER = {"main.py": "import sys\nprint(int(sys.argv[1]) ** 2)\n"}  # passes one case of DOUBLE


def forward(body):
    return "def forward(self, taskInfo):\n" + textwrap.indent(textwrap.dedent(body).strip(), "    ")


def asking(instruction):
    return forward(f'return LLMAgentBase(["answer"], "Solver")([taskInfo], "{instruction}")[0]')


def doubles(count):
    return [DOUBLE | {"inputs": f"{DOUBLE['inputs']} Take {n}."} for n in range(count)]


def sums(count):
    return [{"inputs": f"What is {n} + 1000?", "targets": str(n + 1000)} for n in range(count)]


def quick_search(adas, *flags, tasks=None, generations=1, **options):
    return adas(*quick_flags(adas, *flags, tasks=tasks, generations=generations), **options)


def quick_flags(adas, *flags, tasks=None, generations=1):
    adas.write("tasks.jsonl", tasks or [DOUBLE])
    usual = ["--model", "m", "--data_filename", "tasks.jsonl", "--seeds", "cot"]
    return ["search", *usual, "--judge_samples", 1, "--n_generation", generations, *flags]


def by_turn(*replies):
    """For `server.agent`: a tool loop's nth request gets the nth reply. The last one repeats."""

    def agent(request):
        turn = sum(message["role"] == "assistant" for message in request.messages)
        return replies[min(turn, len(replies) - 1)]

    return agent
