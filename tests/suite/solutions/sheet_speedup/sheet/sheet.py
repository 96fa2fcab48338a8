"""The cells, their edits and their recalculation."""

from collections import defaultdict
from fractions import Fraction
from functools import cache

from sheet.evaluator import Error, Summary, evaluate
from sheet.formula import parse
from sheet.references import addresses, after_delete, after_insert, bounds, rewrite, shifted


def postorder(start, edges, seen):
    """The unseen nodes that `start` reaches, each after those below it. Uses no recursion."""
    order, stack = [], [(None, iter([start]))]
    while stack:
        child = next((node for node in stack[-1][1] if node not in seen), None)
        if child is None:
            order.append(stack.pop()[0])
        else:
            seen.add(child)
            stack.append((child, iter(edges[child])))
    return order[:-1]


def components(needs):
    """Strongly connected components, each after those that it needs (Kosaraju's algorithm)."""
    users = {cell: [] for cell in needs}
    for cell, needed in needs.items():
        for other in needed:
            users[other].append(cell)
    seen = set()
    order = [node for cell in needs for node in postorder(cell, users, seen)]
    seen = set()
    return [postorder(cell, needs, seen) for cell in reversed(order) if cell not in seen]


def adjusted(content, change, *arguments):
    return rewrite(content, change, *arguments) if parse(content)[1] else content


@cache
def mentions(content):
    """The nodes that a content needs: the addresses of cells, and the bounds of ranges."""
    return [bounds(area) if ":" in area else addresses(area)[0] for area in parse(content)[1]]


@cache
def last_row(content):
    return max((bounds(area)[0][-1] for area in parse(content)[1]), default=0)


def is_range(node):
    return isinstance(node[0], range)


class Sheet:
    def __init__(self):
        self.cells = {}
        self.known = {}  # the values of cells and the summaries of ranges that are up to date
        self.users = defaultdict(set)  # node -> the nodes computed from it
        self.ranges = set()  # all that a formula has mentioned

    def set(self, address, content):
        stale = [address]
        if address not in self.cells:
            stale += [r for r in self.ranges if address[0] in r[0] and address[1] in r[1]]
        while stale:
            node = stale.pop()
            self.known.pop(node, None)
            stale += self.users.pop(node, ())
        if content:
            self.cells[address] = content
        else:
            self.cells.pop(address, None)

    def copy(self, source, targets):
        content = self.cells.get(source, "")
        for row, column in targets:
            self.set((row, column), adjusted(content, shifted, row - source[0], column - source[1]))

    def insert(self, at):
        self.move(at, 1, after_insert)

    def delete(self, at):
        self.move(at, -1, after_delete)

    def move(self, at, step, change):
        moved = {}
        for (row, column), content in self.cells.items():
            if row != at or step > 0:
                new = adjusted(content, change, at) if last_row(content) >= at else content
                moved[row + step * (row >= at), column] = new
        for address in dict(moved.items() ^ self.cells.items()):
            self.set(address, moved.get(address, ""))

    def filled(self, rows, columns):
        if len(rows) * len(columns) <= len(self.cells):
            return [(r, c) for r in rows for c in columns if (r, c) in self.cells]
        return sorted(cell for cell in self.cells if cell[0] in rows and cell[1] in columns)

    def parts(self, node):
        """A range that is one row longer than another, as in a running total, builds on it."""
        if not is_range(node):
            return mentions(self.cells[node])
        rows, columns = node
        if (rows[:-1], columns) in self.ranges:
            return [(rows[:-1], columns), *self.filled(rows[-1:], columns)]
        return self.filled(rows, columns)

    def outdated(self, area):
        """The nodes to compute for an area, each with its parts."""
        parts, cells, ranges = {}, self.filled(*bounds(area)), []
        while cells or ranges:
            node = (cells or ranges).pop()
            if node in parts or node in self.known:
                continue
            parts[node] = self.parts(node)
            for part in parts[node]:
                self.users[part].add(node)
                if is_range(part):
                    self.ranges.add(part)
                    ranges.append(part)
                elif part in self.cells:
                    cells.append(part)
        return parts

    def values(self, area):
        parts, values = self.outdated(area), self.known
        needs = {node: list(filter(parts.__contains__, used)) for node, used in parts.items()}
        for component in components(needs):
            ranges = list(filter(is_range, component))
            cell = component[0]
            if len(component) > 1 or cell in needs[cell]:
                values.update(dict.fromkeys(component, Error("#CYCLE!")))
            elif not ranges:
                value = evaluate(parse(self.cells[cell])[0], values)
                values[cell] = Fraction(0) if value is None else value
            for node in sorted(ranges, key=lambda node: len(node[0])):
                values[node] = Summary(map(values.get, parts[node]))
        return values
