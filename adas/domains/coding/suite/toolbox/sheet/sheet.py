"""The cells, their edits and their recalculation."""

from collections import defaultdict
from fractions import Fraction

from sheet.evaluator import Error, evaluate
from sheet.formula import parse
from sheet.references import after_delete, after_insert, filled, holds, rewrite, shifted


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


class Sheet:
    def __init__(self):
        self.cells = {}
        self.forget_all()

    def forget_all(self):
        self.known = {}  # the values that are up to date
        self.users = defaultdict(set)  # filled cell -> the cells computed from it

    def forget(self, address):
        """Drop the values that depend on a cell."""
        stale = [address]
        if address not in self.cells:
            for cell in self.known:
                stale += [cell for area in parse(self.cells[cell])[1] if holds(area, address)]
        while stale:
            cell = stale.pop()
            self.known.pop(cell, None)
            stale += self.users.pop(cell, ())

    def set(self, address, content):
        self.forget(address)
        if content:
            self.cells[address] = content
        else:
            self.cells.pop(address, None)

    def copy(self, source, targets):
        self.forget_all()
        content = self.cells.get(source, "")
        for row, column in targets:
            self.set((row, column), adjusted(content, shifted, row - source[0], column - source[1]))

    def insert(self, at):
        self.forget_all()
        self.cells = {
            (row + (row >= at), column): adjusted(content, after_insert, at)
            for (row, column), content in self.cells.items()
        }

    def delete(self, at):
        self.forget_all()
        self.cells = {
            (row - (row > at), column): adjusted(content, after_delete, at)
            for (row, column), content in self.cells.items()
            if row != at
        }

    def outdated(self, area):
        """The cells to compute for an area, each with those among them that it needs."""
        needs, pending = {}, filled(area, self.cells)
        while pending:
            cell = pending.pop()
            if cell in needs or cell in self.known:
                continue
            used = [a for each in parse(self.cells[cell])[1] for a in filled(each, self.cells)]
            for other in used:
                self.users[other].add(cell)
            needs[cell] = [other for other in used if other not in self.known]
            pending += needs[cell]
        return needs

    def values(self, area):
        needs, values = self.outdated(area), self.known
        for component in components(needs):
            cell = component[0]
            if len(component) > 1 or cell in needs[cell]:
                values.update(dict.fromkeys(component, Error("#CYCLE!")))
            else:
                value = evaluate(parse(self.cells[cell])[0], values)
                values[cell] = Fraction(0) if value is None else value
        return values
