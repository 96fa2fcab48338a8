"""Match a parsed pattern.

A state is a position and a tuple of group spans. Each node turns a state into the states that
can follow it, best first. Only the `live` groups, those that a later reference reads, can tell two
states at one position apart. Keeping the first of each keeps the work from growing exponentially.
"""

from functools import cache

from regex.syntax import WORD, Parser


@cache
def reads(node):
    """The groups that the references in a node, or in a tuple of nodes, read."""
    if node[:1] == ("reference",):
        return frozenset(node[1:])
    return frozenset().union(*(reads(part) for part in node if isinstance(part, tuple)))


class Matcher:
    def __init__(self, pattern, text):
        parser = Parser(pattern)
        self.root = parser.parse()
        self.unset = (None,) * parser.groups
        self.text = text
        self.known = {}

    def search(self, position):
        """The spans of the first match from a position and of its groups, or None."""
        for start in range(position, len(self.text) + 1):
            if states := self.ways(self.root, start, self.unset, frozenset()):
                end, groups = max(states, key=lambda state: state[0])
                return (start, end), *groups
        return None

    def distinct(self, states, live):
        first = {}
        for end, groups in states:
            texts = [self.text[slice(*groups[i] or (0, 0))] for i in live]
            first.setdefault((end, *texts), (end, groups))
        return list(first.values())

    def ways(self, node, at, groups, live):
        needed = reads(node)
        visible = tuple(span if i in needed else None for i, span in enumerate(groups))
        key = id(node), at, visible, live
        if key not in self.known:
            self.known[key] = self.distinct(self.expand(node, at, visible, live), live)
        if visible == groups:
            return self.known[key]
        return [
            (end, tuple([new or old for new, old in zip(found, groups, strict=True)]))
            for end, found in self.known[key]
        ]

    def ends(self, node, at, groups):
        return {end for end, _ in self.ways(node, at, groups, frozenset())}

    def expand(self, node, at, groups, live):
        text = self.text
        match node:
            case "set", members, negated:
                if at < len(text) and (text[at] in members) != negated:
                    yield at + 1, groups
            case "anchor", kind:
                if self.anchored(kind, at):
                    yield at, groups
            case "sequence", *items:
                states = [(at, groups)]
                for rest, item in enumerate(items, 1):
                    later = live | reads(tuple(items[rest:]))
                    following = (s for state in states for s in self.ways(item, *state, later))
                    states = self.distinct(following, later)
                yield from states
            case "or", left, right:
                yield from self.ways(left, at, groups, live) + self.ways(right, at, groups, live)
            case "and", left, right:
                for end, found in self.ways(left, at, groups, live | reads(right)):
                    states = self.ways(right, at, found, live)
                    yield from (state for state in states if state[0] == end)
            case "not", inner:
                excluded = self.ends(inner, at, groups)
                for end in range(len(text), at - 1, -1):
                    if end not in excluded:
                        yield end, groups
            case "group", index, inner:
                for end, found in self.ways(inner, at, groups, live):
                    yield end, (*found[:index], (at, end), *found[index + 1 :])
            case "look", behind, wanted, inner:
                if behind:
                    holds = any(at in self.ends(inner, start, groups) for start in range(at + 1))
                else:
                    holds = bool(self.ends(inner, at, groups))
                if holds == wanted:
                    yield at, groups
            case "reference", index:
                start, end = groups[index] or (0, 0)
                if text.startswith(text[start:end], at):
                    yield at + end - start, groups
            case "balanced", opener, closer:
                if end := self.balanced_end(opener, closer, at):
                    yield end, groups
            case "repeat", *_:
                yield from self.repeat(node, 0, at, groups, live, set())

    def anchored(self, kind, at):
        before, after = self.text[:at][-1:], self.text[at : at + 1]
        return {
            "^": not before,
            "$": not after,
            "<": before not in WORD and after in WORD,
            ">": before in WORD and after not in WORD,
        }[kind]

    def balanced_end(self, opener, closer, at):
        if not self.text.startswith(opener, at):
            return None
        depth = 1
        for index in range(at + 1, len(self.text)):
            if self.text[index] == closer:
                depth -= 1
            elif self.text[index] == opener:
                depth += 1
            if depth == 0:
                return index + 1
        return None

    def repeat(self, node, count, at, groups, live, seen):
        _, inner, low, high, lazy, inside = node
        key = min(count, low) if high is None else count, at
        if lazy and count >= low:
            yield at, groups
        if count != high and key not in seen:
            seen.add(key)
            cleared = tuple(None if i in inside else span for i, span in enumerate(groups))
            for end, found in self.ways(inner, at, cleared, live):
                if end > at or count < low:
                    yield from self.repeat(node, count + 1, end, found, live, seen)
        if not lazy and count >= low:
            yield at, groups
