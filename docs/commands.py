"""Writes commands.md from the program: python docs/commands.py"""

from pathlib import Path

from adas.cli import COMMANDS, parser_for
from adas.settings import Settings

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """\
# Commands

This page is made by `python docs/commands.py`. `python _coding/search.py` is `adas search`.

- Flags take underscores or hyphens. Defaults are in brackets.
- DESIGN is a generation number, an entry's name, a starting design's name, a `.py` file, `best`, or
  `cheapest`: the cheapest design that is not measurably worse than `best`. Where an archive repeats
  a number, the second is `29.2`.
- Results go to standard output, and progress to standard error.
- Exit status: 0 done; 1 failed, or `check` found something; 2 bad usage or input; 3 budget reached;
  130 interrupted.
- `run`, `evaluate` and `export` take the settings of the archive that the design comes from, but
  not its budget. A starting design or a file needs no archive. For these commands `--model` means
  the agents' model too.
"""


def arguments(command):
    (subparsers,) = parser_for(command)._subparsers._group_actions
    return subparsers.choices[command]._actions[1:]


def row(action, *more):
    value = ", ".join(action.choices or []) or action.metavar or action.dest.upper()
    usage = " ".join([*action.option_strings[:1], *([] if action.nargs == 0 else [value])])
    return f"| `{usage}` | {' | '.join([action.help, *more])} |"


def page():
    lines, users = [INTRODUCTION], {}
    for command, job in COMMANDS.items():
        lines += [f"## adas {command}", "", f"{job[0].upper()}{job[1:]}.", ""]
        lines += ["| Argument | Meaning |", "| --- | --- |"]
        for action in arguments(command):
            if action.dest in Settings.model_fields:
                users.setdefault(action.dest, []).append(command)
            else:
                lines.append(row(action))
        lines.append("")
    lines += ["## Settings", "", "| Flag | Meaning | Commands |", "| --- | --- | --- |"]
    lines += [row(a, ", ".join(users[a.dest])) for a in arguments("search") if a.dest in users]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
