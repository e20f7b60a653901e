"""Times a day of a town against a scripted model that talks whenever it can, and crowds that follow routines.

Usage: python benches/agents/town.py PATH/TO/percept FOLDER LEVEL TABLE
The crowds get random homes and routines in LEVEL. Their tables are written into FOLDER, and removed again.
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from scripted import serve

CROWDS = (100, 1000)
ASKED: Counter[str] = Counter()


def reply(prompt: str, wanted: dict[str, Any]) -> dict[str, Any]:
    chance = random.Random(prompt)
    tree = prompt.partition("What you know of the town")[2].split("\n\n")[0]
    places = [name.split(": ")[0] for name in re.findall(r"^│ +(?:- )?(.+)", tree, re.MULTILINE)]
    other = re.search(r'no step: "(.+?)"', prompt)
    ASKED.update(re.findall(r'(?:You play|the memories of) "(.+?)"', prompt))

    def step() -> dict[str, Any]:
        return {
            "activity": "works",
            "place": chance.choice(places),
            "minutes": 10,
            "state": "busy",
            "state_after": "idle",
        }

    def hour(start: int) -> dict[str, Any]:
        return {"start": f"{start}:00", "activity": "works", "place": chance.choice(places), "is_asleep": start == 23}

    whole: dict[str, Any] = {
        "plan": ["work", "meet people"],
        "hours": [hour(start) for start in range(6, 24)] if "hours" in wanted and "so far" not in prompt else [],
        "steps": [step() for _ in range(5)] if list(wanted) == ["steps"] else [],
        "talk_to": other[1] if other else "",
        "text": "Have you heard the news?",
        "importance": 5,
        "is_over": False,
        "questions": ["Who works where?"],
        "insights": [{"text": "Everyone is busy.", "evidence": [1], "importance": 4}],
    }
    return {name: whole[name] for name in wanted}


def main(percept: str, folder: Path, level: str, table: str, scratch: str) -> None:
    env = {**os.environ, **serve(reply)}

    def town(*arguments: str) -> tuple[str, float]:
        started, command = time.monotonic(), [percept, "-C", str(folder), "--index-dir", scratch, "town", *arguments]
        printed = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
        return printed, time.monotonic() - started

    shown = json.loads(town("show", level, "--residents", table, "--json")[0])
    seconds = town("run", level, "--residents", table, "--max-tokens", "100000000")[1]
    report, count = json.loads(town("report", "--json")[0]), len(shown["residents"])
    print(f"{count} residents, {seconds:.1f} s, {report['tokens']} tokens, {report['lost_decisions']} decisions lost")
    print(f"{report['requests'] / count:.0f} requests each, and {max(ASKED.values())} for the busiest")

    places = [f"{place['parent']}/{place['name']}" for place in shown["places"][1:]]
    times = []
    for size in CROWDS:
        chance = random.Random(size)
        with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".csv", encoding="utf-8", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["name", "home", "routine"])
            for number in range(size):
                routine = (f"{hour}:{chance.randrange(60):02} {chance.choice(places)}" for hour in range(7, 23, 3))
                rows.writerow([f"R{number}", chance.choice(places), "; ".join(routine)])
            file.flush()
            times.append(town("run", level, "--residents", Path(file.name).name, "--no-model")[1])
        print(f"{size} residents on routines: {times[-1]:.1f} s, {times[-1] / times[0]:.1f} times the first")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as index:
        main(sys.argv[1], Path(sys.argv[2]), sys.argv[3], sys.argv[4], index)
