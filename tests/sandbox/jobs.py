"""Short ways to run a design's body or a program."""

import textwrap
from concurrent.futures import ThreadPoolExecutor

from adas.sandbox.messages import Job
from adas.sandbox.program import Program
from adas.sandbox.relay import Answerer, relay_design
from tests.designs import forward


def run(sandbox, body, timeout=20, max_calls=5, asked=None, task="task", on_ask=lambda: None):
    def ask(request):
        if asked is not None:
            asked.append(request)
        on_ask()
        return '{"answer": "yes"}', False

    job = Job(forward(body), task, 0, timeout, max_calls, {}, "", {}, "$role", "$problem")
    with ThreadPoolExecutor(4) as pool:
        return relay_design(sandbox, job, Answerer(ask, None), pool)


def python(sandbox, source, *arguments, **options):
    files = {"main.py": textwrap.dedent(source)}
    return sandbox.run(Program(files, ["python", "main.py", *arguments], **options))
