"""What rewriting the report takes from a search: python -m benchmarks.live_report

The search is simulation/tickets.py, against a scripted server. With no latency, the search is as
quick as it can be, which is the worst case. A rewrite takes only its CPU time from the search,
since it waits for the disk in a thread of its own. The closing write reuses what rewrites drew, so
the net cost is that of all writes, less that of writing the page once from nothing.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from adas import run_search
from adas.assembly.harness import open_harness
from adas.store.run import Run
from adas.views.report import Report
from adas.views.report.edits import edit_between
from adas.views.report.graphs import draw_wiring
from simulation import tickets
from simulation.server import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=30)
    parser.add_argument("--latency", type=float, default=0, help="of each call, in seconds")
    options = parser.parse_args()
    costs, write = [], Report.write

    def timed(report: Report, dry_runs: bool = True) -> None:
        started = time.thread_time()
        write(report, dry_runs)
        costs.append(time.thread_time() - started)

    os.environ["OPENAI_API_KEY"] = "none"
    with tempfile.TemporaryDirectory() as folder, Server(options.latency) as server:
        settings = tickets.script(server, Path(folder)) | {"n_generation": options.generations}
        settings |= {"valid_size": 24, "test_size": 16, "save_dir": folder}
        started = time.perf_counter()
        with patch.object(Report, "write", timed):
            run = run_search(tickets.tickets(80), **settings)
        seconds = time.perf_counter() - started
        draw_wiring.cache_clear()
        edit_between.cache_clear()
        with open_harness(run.settings) as harness:
            timed(Report(Run(run.path), harness, run.report_path))
    *rewrites, last, once = costs
    net = sum(rewrites) + last - once
    print(
        f"{run.journal.total.calls:,} calls in {seconds:.1f} s. {len(rewrites)} rewrites took "
        f"{sum(rewrites):.2f} s of CPU, {sum(rewrites) / seconds:.1%} of that. "
        f"The closing write took {last:.2f} s, against {once:.2f} s from nothing. "
        f"The net cost is {net / seconds:.1%}."
    )


if __name__ == "__main__":
    main()
