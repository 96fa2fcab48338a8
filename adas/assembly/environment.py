"""The user's variables: the process's own, or else those in the working folder's .env."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dotenv import dotenv_values

from adas.errors import InputError
from adas.settings.models import OPENAI_KEY
from adas.store.files import read_text

ADDRESS_VARIABLES = ("OPENAI_BASE_URL", "OPENAI_API_BASE")


@dataclass(frozen=True)
class Environment:
    key: str = field(repr=False)
    base_url: str
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def read(cls) -> Self:
        path = Path(".env")
        saved = dotenv_values(stream=io.StringIO(read_text(path))) if path.is_file() else {}
        in_file = {n: value or "" for name, value in saved.items() for n in (name.upper(), name)}
        sources = [
            {name: value.strip() for name, value in source.items() if value.strip()}
            for source in (os.environ, in_file)
        ]
        addresses = (s[name] for s in sources for name in ADDRESS_VARIABLES if name in s)
        variables = sources[1] | sources[0]
        return cls(variables.get(OPENAI_KEY, ""), next(addresses, ""), variables)

    def get(self, name: str) -> str:
        return self.key if name == OPENAI_KEY else self.variables.get(name, "")

    def secret(self, name: str) -> str:
        """A variable that is to be sent in a header."""
        value = self.get(name)
        if not (value.isascii() and value.isprintable()) or " " in value:
            raise InputError(f"{name} holds a space or a stray character. Copy it again.")
        return value

    @property
    def owner(self) -> str:
        """The digest by which the first release recognised runs made with this key and machine."""
        import platform

        from adas.records.base import digest

        return digest(self.key, platform.node())
