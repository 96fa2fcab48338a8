"""What happens during a search, as records that any listener can take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Event:
    """Each kind of event is a subclass."""


Listener = Callable[[Event], Any]
