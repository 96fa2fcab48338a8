"""Refuses a design that can't behave differently from an earlier one."""

from adas.evaluation import phrases
from adas.search.gates import Submission
from adas.search.history import is_validated
from adas.search.syntax import normalised


def no_copies(submission: Submission) -> str:
    if not (ours := normalised(submission.design.code)):
        return ""
    copies = [other for other in submission.others() if normalised(other.code) == ours]
    if not copies:
        return ""
    first = copies[0]
    ran = [copy for copy in copies if not copy.effect or copy.effect.outcome != "refused"]
    # A copy is allowed once if the original had only a few trials, which may have missed a gain.
    was_brief = len(ran) == 1 and ran[0].effect and not is_validated(ran[0])
    if was_brief and all(normalised(design.code) != ours for design in submission.shown):
        return ""
    return f"A near-copy of {phrases.title(first)}: only names, comments or layout differ."
