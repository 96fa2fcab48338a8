import os
import subprocess
from contextlib import contextmanager

from adas.records.tasks import Task
from adas.sandbox.workspaces.folders import lay_changes, list_folder, read_file
from adas.sandbox.workspaces.starts import start_folder
from adas.sandbox.workspaces.trial import Workspaces

GIT_ENV = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "PATH": os.environ["PATH"]}


def git(folder, *words, stdin=b""):
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *words]
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, env=GIT_ENV)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def folder_of(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    lay_changes(files, folder)
    return folder


def checkout(folder, files):
    git(folder_of(folder, files), "init", "-q")
    git(folder, "add", "-Af")
    git(folder, "commit", "-qm", "Start", "--allow-empty")
    return folder


def contents(folder):
    paths = list_folder(folder, [".git"])
    return {path: read_file(folder, path) for path in paths if not path.endswith("/")}


def no_shell():
    raise AssertionError("a shell was opened")


@contextmanager
def opened(start=None, open_shell=no_shell, **task):
    """The workspaces, and a function that performs an operation and gives its result."""
    task = Task(inputs="x", start=start or {}, **task)
    with Workspaces(lambda: start_folder(task), open_shell) as workspaces:

        def do(operation, *args, id=0, for_agent=False, **keywords):
            return workspaces.perform(id, operation, args, keywords, for_agent)[0]

        yield workspaces, do
