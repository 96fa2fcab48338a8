"""Rewrite the parent's prompts and leave its wiring alone."""

from adas.search.change import Change
from adas.templates import render

CHANGE = Change("rewrite", render("meta/changes/rewrite"), 2)
