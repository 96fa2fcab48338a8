"""Three-way merge."""

from dataclasses import dataclass

from diff.differ import changes


@dataclass
class Region:
    start: int
    end: int
    edits: tuple


def regions(base, sides):
    found = []
    edits = [(change, side) for side in (0, 1) for change in changes(base, sides[side])]
    for change, side in sorted(edits):
        if not found or change.start > found[-1].end:
            found.append(Region(change.start, change.end, ([], [])))
        found[-1].end = max(found[-1].end, change.end)
        found[-1].edits[side].append(change)
    return found


def version(region, edits, lines):
    """One side's lines for a region that it changed."""
    first, last = edits[0], edits[-1]
    start = first.new_start - (first.start - region.start)
    return lines[start : last.new_end + (region.end - last.end)]


def shared_prefix(left, right):
    count = 0
    while count < min(len(left), len(right)) and left[count] == right[count]:
        count += 1
    return count


def conflict(ours, theirs):
    head = shared_prefix(ours, theirs)
    tail = shared_prefix(ours[head:][::-1], theirs[head:][::-1])
    return [
        *ours[:head],
        "<<<<<<< ours\n",
        *ours[head : len(ours) - tail],
        "=======\n",
        *theirs[head : len(theirs) - tail],
        ">>>>>>> theirs\n",
        *ours[len(ours) - tail :],
    ]


def merge(base, *sides):
    """Give the merged lines and the number of conflicts."""
    result, done, conflicts = [], 0, 0
    for region in regions(base, sides):
        result += base[done : region.start]
        done = region.end
        versions = [
            version(region, edits, lines)
            for edits, lines in zip(region.edits, sides, strict=True)
            if edits
        ]
        if versions[0] == versions[-1]:
            result += versions[0]
        else:
            result += conflict(*versions)
            conflicts += 1
    return result + base[done:], conflicts
