"""The listener that writes a search's log."""

import logging

from adas.evaluation import phrases
from adas.events import AttemptDropped, DesignArchived, Event, Notice
from adas.records.designs import Design
from adas.search.history import is_validated

log = logging.getLogger("adas")


def write_log(event: Event) -> None:
    match event:
        case Notice(message, is_warning):
            log.log(logging.WARNING if is_warning else logging.INFO, "%s", message)
        case AttemptDropped(generation, _, reason):
            log.warning("Generation %d failed an attempt. %s", generation, reason)
        case DesignArchived(design):
            title = phrases.title(design).replace("generation", "Generation", 1)
            log.info("%s: %s", title, _result(design))


def _result(design: Design) -> str:
    """The design's score or, where that is partial and would mislead, its effect."""
    if is_validated(design) or not design.effect:
        return phrases.standing(design)
    return f"{design.effect.outcome}. {design.effect.reason}"
