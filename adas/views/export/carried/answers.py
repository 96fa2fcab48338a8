"""What the caller gets for the design's answer. `adas.load` uses these too."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adas.domains.metrics.labels import NOT_A_LABEL, label_key
from adas.domains.metrics.objects import NOT_AN_OBJECT
from adas.domains.metrics.text import layers, parsed, unwrap
from adas.projects import NO_FILES, read_project, safe_path
from adas.sandbox.workspaces.folders import as_file, lay_changes


def printed(answer: Any) -> str:
    return answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, indent=2)


@dataclass(frozen=True)
class AnyAnswer:
    """`changes` are those to a workspace, if the design has one."""

    def unreadable(self, answer: Any) -> str:
        """Why the agent should be asked again, if it should."""
        return ""

    def value(self, answer: Any, changes: dict[str, Any]) -> Any:
        return answer

    def save(self, answer: Any, changes: dict[str, Any], folder: Path) -> list[str]:
        (folder / "answer.txt").write_text(printed(self.value(answer, changes)), encoding="utf-8")
        return ["answer.txt"]


@dataclass(frozen=True)
class LabelAnswer(AnyAnswer):
    labels: list[str]

    def unreadable(self, answer: Any) -> str:
        return "" if self.value(answer, {}) in self.labels else NOT_A_LABEL

    def value(self, answer: Any, changes: dict[str, Any]) -> Any:
        key = label_key(unwrap(answer))
        return next((label for label in self.labels if label_key(label) == key), answer)


@dataclass(frozen=True)
class ObjectAnswer(AnyAnswer):
    fields: list[str]

    def unreadable(self, answer: Any) -> str:
        return "" if isinstance(self.value(answer, {}), dict) else NOT_AN_OBJECT

    def value(self, answer: Any, changes: dict[str, Any]) -> Any:
        objects = [each for each in map(parsed, layers(parsed(answer))) if isinstance(each, dict)]
        return next(
            iter([each for each in objects if each.keys() & self.fields] or objects), answer
        )


class FilesAnswer(AnyAnswer):
    read: Any  # gives the files in an answer, or raises ValueError

    def unreadable(self, answer: Any) -> str:
        try:
            self.read(answer)
        except ValueError as error:
            return str(error)
        return ""

    def value(self, answer: Any, changes: dict[str, Any]) -> Any:
        return answer if self.unreadable(answer) else self.read(answer)

    def save(self, answer: Any, changes: dict[str, Any], folder: Path) -> list[str]:
        write_files(files := self.read(answer), folder)
        return list(files)


class MappingAnswer(FilesAnswer):
    """A mapping from path to text, as agents are asked for. Another form is asked for again."""

    def read(self, answer: Any) -> dict[str, str]:
        with suppress(TypeError, ValueError):
            answer = json.loads(answer, strict=False)
        files: Any = answer.get("files", answer) if isinstance(answer, dict) else None
        is_texts = isinstance(files, dict) and {*map(type, files.values())} == {str}
        if not is_texts or not any("." in path for path in files):
            raise ValueError(NO_FILES)
        if any(text.startswith("```") for path, text in files.items() if path[-3:] != ".md"):
            raise ValueError("Give each file's text without a fence round it.")
        return {safe_path(path): text for path, text in files.items()}


class ProjectAnswer(FilesAnswer):
    """Files in any form that the search reads, Markdown included."""

    read = staticmethod(read_project)


@dataclass(frozen=True)
class WorkspaceAnswer(ProjectAnswer):
    """The workspace's text files, with any in the answer over them."""

    builds_projects: bool  # if not, the files stand only for a missing answer

    def unreadable(self, answer: Any) -> str:
        return super().unreadable(answer) if self.builds_projects else ""

    def value(self, answer: Any, changes: dict[str, Any]) -> Any:
        files = {path: as_file(change) for path, change in self._all(answer, changes).items()}
        texts = {path: file.text for path, file in files.items() if file and file.text is not None}
        return texts if files and (self.builds_projects or answer is None) else answer

    def save(self, answer: Any, changes: dict[str, Any], folder: Path) -> list[str]:
        lay_changes(files := self._all(answer, changes) or dict(read_project(answer)), folder)
        return list(files)

    def _all(self, answer: Any, changes: dict[str, Any]) -> dict[str, Any]:
        with suppress(ValueError):
            return changes | read_project(answer)
        return changes


def write_files(files: Mapping[str, str], folder: Path) -> None:
    """Write nothing unless every path, links followed, is inside the folder."""
    paths = {(folder / name).resolve(): text for name, text in files.items()}
    if outside := [path for path in paths if folder.resolve() not in path.parents]:
        raise ValueError(f"{outside[0]} is outside {folder}")
    for path, text in paths.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
