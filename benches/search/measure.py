#!/usr/bin/env python3
"""Scores search on a file of questions, as NDCG@10 by file."""

import argparse
import collections
import json
import math
import subprocess
import tempfile
from pathlib import Path


def ndcg(found: list[str], relevant: set[str]) -> float:
    """A file counts at its first place, and its further hits use up places."""
    gain = sum(1 / math.log2(found.index(path) + 2) for path in relevant if path in found)
    return gain / sum(1 / math.log2(place + 2) for place in range(min(10, len(relevant))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("projects", type=Path, help="holds each project in a folder named OWNER+NAME")
    parser.add_argument("--percept", default="target/release/percept")
    options = parser.parse_args()

    by_project = collections.defaultdict(list)
    for line in options.questions.read_text(encoding="utf-8").splitlines():
        question = json.loads(line)
        by_project[question["repo"]].append(question)
    scores = collections.defaultdict(list)
    for project, questions in by_project.items():
        with tempfile.TemporaryDirectory() as index:
            root = options.projects / project.replace("/", "+")
            percept = [options.percept, "-C", str(root), "--index-dir", index, "--json"]
            subprocess.run([*percept, "index", "--no-summarize"], check=True, stdout=subprocess.DEVNULL)
            for question in questions:
                answer = subprocess.check_output([*percept, "--no-sync", "search", "--", question["query"]])
                found = [result["path"] for result in json.loads(answer)["results"]]
                score = ndcg(found, {target["path"] for target in question["relevant"]})
                for group in ("all", question["category"], project):
                    scores[group].append(score)
    for group, values in sorted(scores.items(), key=lambda item: ("/" in item[0], item[0])):
        print(f"{sum(values) / len(values):.3f}  {group} ({len(values)})")


if __name__ == "__main__":
    main()
