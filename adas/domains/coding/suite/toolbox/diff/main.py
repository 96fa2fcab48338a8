"""The diff, patch and merge commands."""

import argparse
import sys

from diff.differ import printable, unified
from diff.merger import merge
from diff.patcher import MalformedPatch, apply, read_patch


def read(name):
    with open(name, encoding="utf-8", newline="\n") as file:
        return file.readlines()


def write(lines):
    sys.stdout.writelines(map(printable, lines))


def run_diff(options, old, new):
    if old == new:
        print("no differences")
        return 0
    print(f"--- {options.files[0]}\n+++ {options.files[1]}")
    write(unified(old, new, options.U))
    return 1


def run_patch(options, lines, patch):
    result, outcomes = apply(read_patch(patch, options.R), lines, options.F)
    for number, outcome in enumerate(outcomes, 1):
        print(f"hunk {number}:", "offset {} fuzz {}".format(*outcome) if outcome else "FAILED")
    print("result:")
    write(result)
    return int(None in outcomes)


def run_merge(_options, base, ours, theirs):
    result, conflicts = merge(base, ours, theirs)
    print(f"conflicts: {conflicts}")
    write(result)
    return int(conflicts > 0)


def main():
    commands = {"diff": run_diff, "patch": run_patch, "merge": run_merge}
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=commands)
    parser.add_argument("-U", type=int, default=3)
    parser.add_argument("-F", type=int, default=0)
    parser.add_argument("-R", action="store_true")
    parser.add_argument("files", nargs="+")
    options = parser.parse_intermixed_args()
    try:
        return commands[options.command](options, *map(read, options.files))
    except OSError as error:
        print(f"error: cannot read {error.filename}")
    except MalformedPatch:
        print("error: malformed patch")
    return 2
