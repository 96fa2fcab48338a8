"""Compare lists of lines. Lines keep their newlines."""

from typing import NamedTuple

NO_NEWLINE = "\\ No newline at end of file\n"


class Change(NamedTuple):
    """old[start:end] becomes new[new_start:new_end]."""

    start: int
    end: int
    new_start: int
    new_end: int


def printable(line):
    return line if line.endswith("\n") else f"{line}\n{NO_NEWLINE}"


def changes(old, new):
    common = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            if old[i] == new[j]:
                common[i][j] = common[i + 1][j + 1] + 1
            else:
                common[i][j] = max(common[i + 1][j], common[i][j + 1])
    found = []
    i = j = start = new_start = 0
    while i < len(old) and j < len(new):
        if old[i] == new[j]:
            found.append(Change(start, i, new_start, j))
            i, j = start, new_start = i + 1, j + 1
        elif common[i + 1][j] >= common[i][j + 1]:
            i += 1
        else:
            j += 1
    found.append(Change(start, len(old), new_start, len(new)))
    return [c for c in found if c.start < c.end or c.new_start < c.new_end]


def span(start, end):
    count = end - start
    if count == 1:
        return str(end)
    return f"{start + 1 if count else start},{count}"


def unified(old, new, context):
    """Yield the lines of the hunks."""
    groups = []
    for change in changes(old, new):
        if groups and change.start - groups[-1][-1].end <= 2 * context:
            groups[-1].append(change)
        else:
            groups.append([change])
    for group in groups:
        first, last = group[0], group[-1]
        before, after = min(context, first.start), min(context, len(old) - last.end)
        at, end = first.start - before, last.end + after
        yield f"@@ -{span(at, end)} +{span(first.new_start - before, last.new_end + after)} @@\n"
        for change in group:
            yield from (" " + line for line in old[at : change.start])
            yield from ("-" + line for line in old[change.start : change.end])
            yield from ("+" + line for line in new[change.new_start : change.new_end])
            at = change.end
        yield from (" " + line for line in old[at:end])
