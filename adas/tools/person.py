"""Lets a design put questions to the user."""

from collections.abc import Callable


class Person:
    def __init__(self, ask: Callable[[str], str]):
        self._ask = ask

    def ask_user(self, question: str) -> str:
        """Put a question to the person who started this run, and get their reply."""
        return self._ask(str(question))
