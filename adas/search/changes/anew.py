"""Start from nothing, with a design that works in another way."""

from adas.search.change import Change
from adas.templates import render

CHANGE = Change("anew", render("meta/changes/anew"), 2, lambda situation: (), rewires=True)
