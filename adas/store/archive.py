"""The JSON list of scored designs. Entries gain keys, and no value is ever dropped."""

import json
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from adas.errors import InputError
from adas.legacy.archives import converted
from adas.records.designs import Design
from adas.records.scores import Evaluation
from adas.store.files import explain, read_text, write_atomically

# The predecessors' keys come first, in their order.
FIRST_KEYS = ("thought", "name", "code", "fitness", "generation", "parents", "change")
EVALUATION_KEYS = ("evaluation", "full_evaluation", "final_evaluation")


class Archive:
    def __init__(self, path: Path):
        self.path = path
        self.designs: list[Design] = []
        self._texts: dict[str, bytes] = {}  # each entry as it is saved, by label
        entries = self._read()[::-1] if path.exists() else []
        for position in range(1, len(entries) + 1):
            try:
                self._keep(entries.pop())  # pop, so the raw entry's memory is freed
            except ValidationError as error:
                raise InputError(f"{path}, entry {position}: {explain(error)}.") from error

    @property
    def last_generation(self) -> int:
        return max((design.number for design in self.designs), default=0)

    def append(self, *designs: Design) -> None:
        for design in designs:
            entry = design.model_dump(mode="json", exclude={"label"})
            later = {key: value for key, value in entry.items() if value}
            self._keep({key: entry[key] for key in FIRST_KEYS} | later)
        self._save()

    def evaluations(self, design: Design) -> dict[str, Evaluation]:
        """Each evaluation that the search has stored in an entry, by its key."""
        entry = json.loads(self._texts[design.label])
        return {key: Evaluation(**entry[key]) for key in EVALUATION_KEYS if entry.get(key)}

    def annotate(self, design: Design, **additions: Any) -> None:
        """Give an entry those of these keys that it lacks."""
        entry = json.loads(self._texts[design.label])
        self.revise({design.label: {k: v for k, v in additions.items() if k not in entry}})

    def revise(self, revisions: Mapping[str, Mapping[str, Any]]) -> None:
        """Set keys of entries, by label. A value that is replaced moves to `superseded`."""
        positions = {design.label: place for place, design in enumerate(self.designs)}
        for label, values in revisions.items():
            entry = json.loads(self._texts[label])
            replaced = {k: entry[k] for k in values if entry.get(k) not in (None, values[k])}
            entry |= values
            if replaced:
                entry["superseded"] = [*entry.get("superseded", []), replaced]
            self.designs[positions[label]] = _as_design(entry, label)
            self._texts[label] = _as_text(entry)
        if revisions:
            self._save()

    def _keep(self, entry: dict[str, Any]) -> None:
        generation = entry.get("generation")
        base = str(generation if isinstance(generation, int) else entry.get("name") or "unnamed")
        label, copies = base, 1
        while label in self._texts:  # published archives repeat numbers and names
            copies += 1
            label = f"{base}.{copies}"
        self.designs.append(_as_design(entry, label))
        self._texts[label] = _as_text(entry)

    def _read(self) -> list[dict[str, Any]]:
        cure = "Mend it, or move it away: a search then rebuilds what its journal holds."
        try:
            entries = json.loads(read_text(self.path))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{self.path}, line {error.lineno}: the archive is empty, cut off or not JSON "
                f"({error.msg}). {cure}"
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{self.path} has too deep or too large a value. {cure}") from error
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise InputError(f"{self.path}, line 1: an archive is a list of designs. {cure}")
        return entries

    def _save(self) -> None:
        texts = (b",\n" * bool(n) + text for n, text in enumerate(self._texts.values()))
        write_atomically(self.path, chain([b"[\n"], texts, [b"\n]\n"]))


def _as_design(entry: dict[str, Any], label: str) -> Design:
    return Design.model_validate(converted(entry) | {"label": label})


def _as_text(entry: dict[str, Any]) -> bytes:
    text = json.dumps(entry, ensure_ascii=False, indent=4)
    # A lone surrogate can only be saved as the escape that it was read from.
    return ("    " + text.replace("\n", "\n    ")).encode(errors="backslashreplace")
