"""Answer queries about the sorted occurrences that overlap a window."""


def listing(occurrences):
    return [(each.start, each.end, each.name) for each in occurrences]


def conflicts(occurrences, low, high):
    found, running = [], []
    for one in occurrences:
        running = [other for other in running if other.end > one.start]
        for other in running:
            start, end = max(one.start, low), min(one.end, other.end, high)
            found.append((start, end, *sorted([one.name, other.name])))
        running.append(one)
    return sorted(found)


def free(occurrences, low, high, shortest):
    gaps, busy_until = [], low
    for each in occurrences:
        gaps.append((busy_until, each.start))
        busy_until = max(busy_until, each.end)
    gaps.append((busy_until, high))
    return [(start, end) for start, end in gaps if end - start >= shortest]
