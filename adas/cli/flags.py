"""Flags that commands share. Those for settings are made from the Settings model."""

import argparse
import json
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from adas.settings import Settings
from adas.settings.models import ModelSettings
from adas.settings.tasks import TaskSettings
from adas.settings.trials import TrialSettings

FOR_RUNNING = [*ModelSettings.model_fields, *TrialSettings.model_fields, "description"]
FOR_EVALUATING = list(dict.fromkeys([*FOR_RUNNING, *TaskSettings.model_fields]))
FLAG_NAMES = {"packages": ["--with"], "n_repeat": ["--n_repeat", "--n_repreat"]}
# What a flag's value is, by the last word of its name, where that word doesn't say.
VALUES = {
    **dict.fromkeys(["timeout", "patience"], "SECONDS"),
    **dict.fromkeys(["hint", "description", "rubric"], "TEXT"),
    **dict.fromkeys(["python", "filename"], "PATH"),
    "config": "FILE.toml",
    "tools": "FILE.py",
    "documents": "DIR",
    "packages": "PACKAGE",
    "cluster": "ADDRESS",
    "only": "prompts",
}
DESIGN_HELP = "a generation number, best, cheapest, a name or a file"


def add_archive(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--archive", metavar="PATH", help="the archive (the newest in results/)")


def add_design(parser: argparse.ArgumentParser, name: str = "design", **options: Any) -> None:
    parser.add_argument(name, metavar="DESIGN", help=DESIGN_HELP, **options)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")


def print_json(value: object) -> None:
    from adas.views.terminal import UNSAFE

    data = json.dumps(value, ensure_ascii=False, indent=2)
    print(UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", data))


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Add a flag for each setting. One that is not given stays unset, so a record can fill it."""
    for name in names:
        field = Settings.model_fields[name]
        if not field.description:  # set only in Python or in a config file
            continue
        default = f" ({field.default})" if field.default else ""
        word = name.rpartition("_")[2]
        options: dict[str, Any] = {"metavar": VALUES.get(word, word.upper())}
        if name == "prices":
            options = {"action": _Prices, "metavar": "MODEL=IN,OUT"}
        elif name == "seeds":
            options["type"] = lambda names: [n.strip() for n in names.split(",") if n.strip()]
        elif name == "strategy":
            options["type"] = str.lower
        elif name == "input_column" or get_origin(field.annotation) is list:
            options["action"] = "append"
            default = "; repeatable"
        elif field.annotation is bool:
            options = {"action": "store_true"}
        elif get_origin(field.annotation) is Literal:
            options = {"choices": list(filter(None, get_args(field.annotation))), "type": str.lower}
        elif "int" in str(field.annotation):
            options = {"type": int, "metavar": "N"}
        options |= {"dest": name, "help": f"{field.description}{default}"}
        parser.add_argument(
            *FLAG_NAMES.get(name, [f"--{name}"]), default=argparse.SUPPRESS, **options
        )


class _Prices(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, value: Any, option_string: Any = None) -> None:
        model, _, pair = value.rpartition("=")
        if not model or pair.count(",") != 1:
            parser.error(f"write --prices like gpt-4o=2.5,10, not {value!r}")
        namespace.prices = getattr(namespace, "prices", {}) | {model: pair.split(",")}
