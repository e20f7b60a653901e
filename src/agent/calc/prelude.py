"""What every program of `calc` has without importing it. It runs in the same small Python as the program."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:

    def _host(*arguments: Any) -> Any: ...


def query(dsl: str) -> Any:
    return _host("query", dsl)


def plot(
    kind: str, x: Any, y: Any = None, title: str = "", x_label: str = "", y_label: str = "", bins: int = 10
) -> Any:
    if y is None and isinstance(x, dict) and kind != "histogram":
        x, y = list(x.keys()), list(x.values())
    if kind == "histogram":
        x, y = [], x
    elif y is None:
        x, y = list(range(len(x))), x
    series = [[str(name), list(values)] for name, values in (y if isinstance(y, dict) else {"": y}).items()]
    return _host(
        "plot",
        {
            "kind": kind,
            "x": list(x),
            "series": series,
            "title": title,
            "x_label": x_label,
            "y_label": y_label,
            "bins": bins,
        },
    )


class _Random:
    def __init__(self, seed: Any = 0) -> None:
        self.seed(seed)

    def seed(self, seed: Any = 0) -> None:
        self._seed = str(seed)
        self._batches = 0
        self._ready: list[float] = []

    def Random(self, seed: Any = 0) -> "_Random":
        return _Random(seed)

    def random(self) -> float:
        if not self._ready:
            self._batches += 1
            self._ready = _host("random", f"{self._seed} {self._batches}")
        return self._ready.pop()

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def randrange(self, start: int, stop: Any = None, step: int = 1) -> Any:
        return self.choice(range(start) if stop is None else range(start, stop, step))

    def randint(self, a: int, b: int) -> Any:
        return self.randrange(a, b + 1)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + sigma * math.sqrt(-2 * math.log(1 - self.random())) * math.cos(2 * math.pi * self.random())

    def choice(self, items: Any) -> Any:
        if not len(items):
            raise IndexError("Cannot choose from an empty sequence")
        return items[int(self.random() * len(items))]

    def choices(self, items: Any, weights: Any = None, k: int = 1) -> list[Any]:
        return [self.choice(items) if weights is None else items[self._weighted(weights)] for _ in range(k)]

    def _weighted(self, weights: Any) -> int:
        left = self.random() * sum(weights)
        for index, weight in enumerate(weights):
            left -= weight
            if left < 0:
                return index
        raise ValueError("Total of weights must be greater than zero")

    def shuffle(self, items: list[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = int(self.random() * (last + 1))
            held = items[last]
            items[last] = items[other]
            items[other] = held

    def sample(self, items: Any, k: int) -> list[Any]:
        copy = list(items)
        if not 0 <= k <= len(copy):
            raise ValueError("Sample larger than population or is negative")
        self.shuffle(copy)
        return copy[:k]


class _Statistics:
    def _sorted(self, data: Any, least: int) -> list[Any]:
        values = sorted(data)
        if len(values) < least:
            raise ValueError(f"this needs at least {least} data points")
        return values

    def mean(self, data: Any) -> Any:
        values = self._sorted(data, 1)
        return sum(values) / len(values)

    def fmean(self, data: Any) -> Any:
        return self.mean(data)

    def median(self, data: Any) -> Any:
        values = self._sorted(data, 1)
        half = len(values) // 2
        return values[half] if len(values) % 2 else (values[half - 1] + values[half]) / 2

    def mode(self, data: Any) -> Any:
        counts: dict[Any, int] = {}
        for value in data:
            counts[value] = counts.get(value, 0) + 1
        return max(counts, key=lambda value: counts[value])

    def _spread(self, data: Any, lost: int) -> Any:
        values = self._sorted(data, 1 + lost)
        mean = self.mean(values)
        return sum((value - mean) ** 2 for value in values) / (len(values) - lost)

    def variance(self, data: Any) -> Any:
        return self._spread(data, 1)

    def pvariance(self, data: Any) -> Any:
        return self._spread(data, 0)

    def stdev(self, data: Any) -> float:
        return math.sqrt(self.variance(data))

    def pstdev(self, data: Any) -> float:
        return math.sqrt(self.pvariance(data))

    def quantiles(self, data: Any, n: int = 4) -> list[float]:
        values, cuts = self._sorted(data, 2), []
        for cut in range(1, n):
            below = min(max(cut * (len(values) + 1) // n, 1), len(values) - 1)
            share = cut * (len(values) + 1) - below * n
            cuts.append((values[below - 1] * (n - share) + values[below] * share) / n)
        return cuts


random = _random = _Random()
statistics = _statistics = _Statistics()
