"""What a part of the benchmark gives: named figures, each with its rounds."""

import statistics
from collections import defaultdict
from collections.abc import Iterable

Figures = defaultdict[str, list[float]]
Ratio = tuple[str, str]  # the names of two figures


def print_figures(figures: Figures) -> None:
    for name, rounds in figures.items():
        spread = f" ({min(rounds):.2f} to {max(rounds):.2f})" if len(rounds) > 1 else ""
        print(f"{statistics.median(rounds):10.2f}  {name}{spread}", flush=True)


def print_ratio(figures: Figures, ratio: Ratio, title: str = "") -> None:
    """Print it, if both its figures were measured."""
    name, other = ratio
    if name in figures and other in figures:
        value = statistics.median(figures[name]) / statistics.median(figures[other])
        print(f"{value:10.2f} ", f"{title} = {name} / {other}".strip())


def print_ratios(figures: Figures, ratios: Iterable[Ratio]) -> None:
    for ratio in ratios:
        print_ratio(figures, ratio)
