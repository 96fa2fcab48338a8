"""Keyword search over a folder of the user's text files."""

import os
import re
import textwrap
import threading
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from adas.errors import InputError

# No data formats: a task file in the folder would hand designs its answers.
SUFFIXES = (".txt", ".md", ".markdown", ".rst", ".adoc", ".org", ".tex")
PASSAGE_LENGTH = 500
PASSAGES_SHOWN = 3
UNSPACED = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"  # kana and kanji


class Documents:
    def __init__(self, folder: str | Path):
        root = Path(folder).expanduser()
        if not root.is_dir():
            raise InputError(f"{folder} is not a folder. Give --documents a folder of text files.")
        self.passages = [
            f"[{path.relative_to(root).as_posix()}] {passage}"
            for path in sorted(_text_files(root))
            for passage in _passages(_read_document(path))
        ]
        if not self.passages:
            kinds = ", ".join(SUFFIXES)
            raise InputError(f"{folder} has no text to search. --documents reads {kinds} files.")
        self._root = root.resolve()
        self._index: Any = None
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"Documents({str(self._root)!r})"

    def search_documents(self, query: str) -> str:
        """Finds passages in the user's documents by a few keywords."""
        terms = _terms(str(query))
        scores = self._indexed().get_scores(terms) if terms else []
        matches = sorted((-score, place) for place, score in enumerate(scores) if score > 0)
        best = [self.passages[place] for _, place in matches[:PASSAGES_SHOWN]]
        return "\n\n".join(best) or "Error: nothing matches. Try other keywords."

    def _indexed(self) -> Any:
        """Built at the first search, as most commands make none."""
        import bm25s

        with self._lock:
            if self._index is None:
                index = bm25s.BM25()
                index.index([_terms(passage) for passage in self.passages], show_progress=False)
                self._index = index
        return self._index


def _text_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):  # it enters no linked folder
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            if path.suffix.lower() in SUFFIXES and path.is_file() and not path.is_symlink():
                yield path


def _read_document(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Move it or fix that.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Convert it or move it away.") from error


def _passages(text: str) -> Iterator[str]:
    """Whole sentences where they fit, so that a fact is not cut in two."""
    passage = ""
    for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n", text):
        for piece in textwrap.wrap(" ".join(sentence.split()), PASSAGE_LENGTH):
            if passage and len(passage) + len(piece) >= PASSAGE_LENGTH:
                yield passage
                passage = ""
            passage = f"{passage} {piece}".lstrip()
    if passage:
        yield passage


def _terms(text: str) -> list[str]:
    """Words; and for Japanese, which has no spaces, each kanji and each pair of characters."""
    from bm25s import stopwords

    text = unicodedata.normalize("NFKC", text).casefold()
    words = re.findall(rf"[^\W_{UNSPACED}]+", text)
    terms = [
        re.sub(r"(?<=...)s$", "", word) for word in words if word not in stopwords.STOPWORDS_EN
    ]
    for run in re.findall(rf"[{UNSPACED}]+", text):
        terms += [first + second for first, second in pairwise(run)]
    return terms + re.findall("[\u3400-\u9fff]", text)
