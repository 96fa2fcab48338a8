"""What all records have in common."""

import hashlib
import json
from typing import Literal

from pydantic import BaseModel, ConfigDict

from adas.settings import Settings

State = Literal["running", "finished", "interrupted", "out of budget", "failed"]


def digest(*parts: object) -> str:
    """A short name for JSON values that is the same in every process."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Line(Record):
    """A line of the journal. A later line replaces one of the same kind, scope and key."""

    scope: str = ""
    key: str = ""


class Setup(Line):
    settings: Settings
    owner: str = ""  # signatures that show the settings are this user's; see assembly/trust.py


class Status(Line):
    """How the latest search command stands, or how it ended."""

    state: State
