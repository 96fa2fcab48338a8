"""What a workspace costs on a repository of 2,000 files, beside plain copies and a plain shell."""

import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from adas.records.tasks import Task
from adas.sandbox.pool import Sandbox
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.trial import FIRST, Workspaces

FILES, FILE_BYTES, STARTS, COMMANDS = 2000, 8000, 5, 40


def timed(work, *args):
    started = time.perf_counter()
    work(*args)
    return (time.perf_counter() - started) * 1000


def make_repository(folder):
    rng = random.Random(0)
    for number in range(FILES):
        path = folder / f"package{number % 10}/part{number % 200}/module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(rng.randbytes(FILE_BYTES // 2).hex())
    for words in ("init -q", "add -A", "-c user.name=b -c user.email=b@example.com commit -qm b"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)


def run(workspaces, line):
    result, _ = workspaces.perform(FIRST, "run", [line])
    assert result["ok"], result


def until_first_command(sandbox, task):
    with Workspaces(lambda: start_folder(task), sandbox.shell) as workspaces:
        return timed(run, workspaces, "true")


def report(name, times, yardstick, of):
    median = statistics.median(times)
    print(f"{name}: {median:.0f} ms, {median / statistics.median(yardstick):.1f}x {of}")


def main(folder, sandbox):
    make_repository(repo := folder / "repo")
    until_first_command(sandbox, Task(inputs="Start the sandbox."))
    known = Task(inputs="x", repo=str(repo))
    times = {"a working tree, first seen": [], "a commit, first seen": [], "each later trial": []}
    copies, without_git = [], shutil.ignore_patterns(".git")
    for number in range(STARTS):
        copies.append(timed(shutil.copytree, repo, folder / f"copy{number}", False, without_git))
        for name, commit in zip(times, ("", "HEAD"), strict=False):
            new = Task(inputs="x", repo=str(repo), commit=commit, start={"new": f"{name}{number}"})
            times[name].append(until_first_command(sandbox, new))
        start_folder(known)
        times["each later trial"].append(until_first_command(sandbox, known))
    print(f"{FILES} files of {FILE_BYTES} bytes under {sandbox.isolation}; medians of wall time")
    for name, figures in times.items():
        report(f"To the end of the first command, from {name}", figures, copies, "copytree")

    with Workspaces(lambda: start_folder(known), sandbox.shell) as workspaces:
        run(workspaces, "true")
        plain = [timed(subprocess.run, ["bash", "-c", "true"]) for _ in range(COMMANDS)]
        for line in ("true", "echo x >> package0/part0/module0.py"):
            figures = [timed(run, workspaces, line) for _ in range(COMMANDS)]
            report(f"`{line}`, with finding its changes", figures, plain, "a plain bash")

        def write_and_run(number):
            workspaces.perform(FIRST, "write", ["notes.txt", str(number)])
            run(workspaces, "true")

        figures = [timed(write_and_run, number) for number in range(COMMANDS)]
        report("A write, and then `true`", figures, plain, "a plain bash")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Sandbox() as opened:
        os.environ["XDG_CACHE_HOME"] = f"{name}/cache"
        main(Path(name), opened)
