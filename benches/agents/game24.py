"""Counts the Game of 24 puzzles that each search of `percept think` solves with a scripted model.

The model proposes every legal step. Its judge knows whether 24 can still be reached, and adds seeded noise to its score.

Usage: python benches/agents/game24.py PATH/TO/percept PATH/TO/24.csv
The puzzles are ranks 901 to 1000 in src/tot/data/24/24.csv of princeton-nlp/tree-of-thought-llm.
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations
from pathlib import Path

from scripted import serve

Numbers = tuple[Fraction, ...]
# The judge's mean score for a state that can be solved and for one that cannot, and the noise around both.
GOOD, BAD, NOISE = 7, 2, 2.5
SEARCHES = [("bfs", 1), ("bfs", 5), ("dfs", 1), ("dfs", 5)]


def steps(numbers: Numbers) -> Iterator[tuple[str, Numbers]]:
    for first, second in permutations(range(len(numbers)), 2):
        a, b = numbers[first], numbers[second]
        rest = [number for index, number in enumerate(numbers) if index not in (first, second)]
        results = {"+": a + b, "*": a * b, "-": a - b} if a >= b else {}
        for sign, result in {**results, **({"/": a / b} if b else {})}.items():
            yield f"{a} {sign} {b} = {result}", tuple(sorted([*rest, result]))


@cache
def can_reach(numbers: Numbers) -> bool:
    return numbers == (Fraction(24),) or any(can_reach(left) for _, left in steps(numbers))


def reply(prompt: str) -> object:
    numbers = tuple(sorted(map(Fraction, re.findall(r"left: ([\d/ ]+)", prompt)[-1].split())))
    if "As `steps`" in prompt:
        proposed = {left: f"{step}, left: {' '.join(map(str, left))}" for step, left in steps(numbers)}
        return {
            "queries": [],
            "steps": [{"step": step, "is_answer": len(left) == 1} for left, step in proposed.items()],
        }
    # Whether one number is 24 is plain to any judge.
    noise = random.Random(str(numbers)).gauss(0, NOISE)
    score = (GOOD if can_reach(numbers) else BAD) + noise if len(numbers) > 1 else 10 * can_reach(numbers)
    return {"analysis": "", "score": min(10, max(0, round(score)))}


def main(percept: str, puzzles: Path, scratch: str) -> None:
    model = serve(lambda prompt, _: reply(prompt))
    env = {**os.environ, **model, "PERCEPT_EMBED": "off", "PERCEPT_CONFIG": f"{scratch}/none.toml"}
    rows = list(csv.DictReader(puzzles.read_text(encoding="utf-8").splitlines()))[900:1000]
    for search, breadth in SEARCHES:
        solved = requests = 0
        for row in rows:
            shape = f"--search {search} --breadth {breadth} --depth 3 --proposals 40 --max-steps 400".split()
            command = [percept, "-C", scratch, "--json", "think", f"Make 24, left: {row['Puzzles']}", *shape]
            report = json.loads(subprocess.run(command, env=env, capture_output=True, check=False).stdout)
            solved += (report["answer"] or "").endswith("left: 24")
            requests += report["requests"]
        print(
            f"{search}, breadth {breadth}: {solved} of {len(rows)} solved, {requests / len(rows):.0f} requests each",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]), folder)
