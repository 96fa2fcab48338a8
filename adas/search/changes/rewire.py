"""Change which calls the parent makes, and keep what its prompts have learned."""

from adas.search.change import Change
from adas.templates import render

CHANGE = Change("rewire", render("meta/changes/rewire"), 3, rewires=True)
