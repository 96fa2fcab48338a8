"""Thirty generations with calls overlapping, against the same run with one call in flight.

The server is scripted, with a fixed latency. The default designs make 53 calls, 8 deep.
"""

import argparse
import random
import tempfile
from pathlib import Path

from adas.domains.base import CLASSIC_SEEDS
from benchmarks.replay import Server, designs_of, replay, search


def agent(request):
    """Two published designs need this field to hold an object."""
    return {"detailed_plan": {"actions": ["Plan", "Build", "Test"]}}


def measure(options, *flags):
    with Server(options.latency) as server, tempfile.TemporaryDirectory() as folder:
        designs = designs_of(options.archive, random.Random(0), experts=4, rounds=3, reviewers=3)
        server.meta, server.agent = replay(designs), agent
        Path(folder, "task.jsonl").write_text('{"inputs": "Build a weather forecast app."}')
        seconds, _ = search(
            *(server, folder, "--model", "scripted", "--strategy", "classic", *flags),
            *("--data_filename", "task.jsonl", "--seeds", ",".join(CLASSIC_SEEDS)),
        )
    calls = len(server.requests)
    print(f"{' '.join(map(str, flags)):30} {seconds:6.1f} s, {calls} calls", flush=True)
    return seconds, calls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", nargs="?", type=Path, help="replay this archive's designs")
    parser.add_argument("--latency", type=float, default=0.4)
    options = parser.parse_args()
    overlapped = {parallel: measure(options, "--parallel", parallel)[0] for parallel in (4, 8)}
    baseline, calls = measure(options, "--parallel", 1, "--max_workers", 1)
    for parallel, seconds in overlapped.items():
        print(
            f"{parallel} in flight: {baseline / seconds:.1f}x the baseline, and "
            f"{calls * options.latency / seconds:.1f}x its waiting alone"
        )


if __name__ == "__main__":
    main()
