"""The random choices that a program is made by."""


class Dice:
    """All choices come from `below(n)`, for which 0 is the simplest answer."""

    def __init__(self, below):
        self.below = below

    def between(self, low, high):
        return low + self.below(high - low + 1)

    def one_in(self, n):
        return self.below(n) == n - 1

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def recent(self, choices):
        """Favours the last, so that chains form."""
        return choices[-1 - self.below(min(len(choices), self.pick([1, 3, 100])))]

    def shuffled(self, items):
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in range(len(left))]
