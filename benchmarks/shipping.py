"""What a shipped design adds to a model call, and how long an export is."""

import importlib.util
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import httpx2

import adas
from adas.cli import export
from simulation.server import Server

CALLS = 40
SIZED = [
    ("cot", "qa", []),
    ("cot", "qa", ["subject", "body"]),
    ("cot", "coding", []),
    ("test_driven", "coding", []),
    ("shell_agent", "coding", []),
]


def median_ms(work, count=CALLS):
    work()
    times = []
    for _ in range(count):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def exported(path, design, domain, **settings):
    export.run(design, path, True, None, model="m", domain=domain, **settings)
    return path


def main(folder, server):
    spec = importlib.util.spec_from_file_location("team", exported(folder / "team.py", "cot", "qa"))
    spec.loader.exec_module(team := importlib.util.module_from_spec(spec))
    with adas.load("cot", model="m", domain="qa") as loaded, httpx2.Client() as http:
        loaded("x")
        body = json.dumps(server.requests[-1].body)
        bare = median_ms(lambda: http.post(f"{server.url}/chat/completions", content=body))
        print(f"The same request alone: {bare:.1f} ms (median wall time of {CALLS})")
        print(f"adas.load adds {median_ms(lambda: loaded('x')) - bare:.1f} ms")
    print(f"An export adds {median_ms(lambda: team.run('x')) - bare:.1f} ms")
    cold = median_ms(lambda: adas.run_design("cot", "x", model="m", domain="qa"), 3)
    print(f"run_design adds {cold - bare:.0f} ms (median of 3)")
    for design, domain, columns in SIZED:
        text = exported(folder / "sized.py", design, domain, input_column=columns).read_text(
            "utf-8"
        )
        size = f"{len(text.splitlines())} lines, {len(text) / 1000:.0f} kB"
        print(f"{design}, {domain}{' with data' if columns else ''}: {size}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Server() as scripted:
        os.environ |= {"OPENAI_BASE_URL": scripted.url, "OPENAI_API_KEY": "none"}
        os.environ["XDG_CACHE_HOME"] = f"{name}/cache"
        main(Path(name), scripted)
