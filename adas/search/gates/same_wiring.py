"""Under --only prompts, refuses a proposal that changes more than wording."""

from adas.search.gates import Submission
from adas.search.structure import Structure
from adas.search.syntax import without_wording


def same_wiring(submission: Submission) -> str:
    """Only strings may change, and not those that steer the code or name a reply's fields."""
    code, structure = submission.design.code, submission.structure
    if not (ours := without_wording(code)):
        return ""  # code that doesn't parse is sent back for repair, and is checked again then
    for original in (design.code for design in submission.shown):
        if without_wording(original) == ours and _flow(structure, original) == _flow(
            structure, code
        ):
            return ""
    return "More than the wording has changed. In this search only the text of prompts may change."


def _flow(structure: Structure, code: str) -> object:
    steps = [step for run in structure.runs(code) for step in run]
    return structure.wiring(code), [(step.fields, step.tools, step.model) for step in steps]
