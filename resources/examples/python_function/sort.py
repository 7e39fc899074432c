"""A quicksort that leaves short stretches to an insertion sort."""

import random
import time
from typing import Any

# Made once, however many configs are measured. It is partly in order, as real data often is.
NUMBERS = [index // 8 + random.Random(index).randrange(500) for index in range(5000)]
IN_ORDER = sorted(NUMBERS)


def insertion_sort(items: list[int]) -> list[int]:
    for end, item in enumerate(items):
        while end > 0 and items[end - 1] > item:
            items[end] = items[end - 1]
            end -= 1
        items[end] = item
    return items


def pivot_of(items: list[int], config: dict[str, Any]) -> int:
    if config["PIVOT"] != "median":
        return items[0 if config["PIVOT"] == "first" else len(items) // 2]
    samples = insertion_sort(items[:: max(1, len(items) // config["SAMPLES"])])
    return samples[len(samples) // 2]


def quicksort(items: list[int], config: dict[str, Any]) -> list[int]:
    if len(items) <= config["CUTOFF"]:
        return insertion_sort(items)
    pivot = pivot_of(items, config)
    lower = quicksort([item for item in items if item < pivot], config)
    higher = quicksort([item for item in items if item > pivot], config)
    return lower + [pivot] * (len(items) - len(lower) - len(higher)) + higher


def measure(config: dict[str, Any]) -> float:
    start = time.perf_counter()
    result = quicksort(list(NUMBERS), config)
    milliseconds = 1000 * (time.perf_counter() - start)
    assert result == IN_ORDER, "The numbers are out of order."
    return milliseconds
