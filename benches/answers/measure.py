#!/usr/bin/env python3
"""Scores `explore` on a file of questions, as the share of the needed facts that it gives."""

import argparse
import collections
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path


def has_fact(answer: str, fact: str) -> bool:
    """A number counts only where it stands alone, and not as the line of a place."""
    if fact.replace(".", "").isdigit():
        return re.search(r"(?<![\w.:])" + re.escape(fact) + r"(?!\d)", answer) is not None
    return fact.casefold() in answer.casefold()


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
    shares = collections.defaultdict(list)
    tokens = []
    for project, questions in by_project.items():
        with tempfile.TemporaryDirectory() as index_dir:
            root = options.projects / project.replace("/", "+")
            percept = [options.percept, "-C", str(root), "--index-dir", index_dir]
            subprocess.run([*percept, "index", "--no-summarize"], check=True, capture_output=True)
            for question in questions:
                answer = subprocess.check_output([*percept, "explore", question["question"]], encoding="utf-8")
                tokens.append(sum(1 / 3.5 if character.isascii() else 1 for character in answer))
                share = statistics.mean(has_fact(answer, fact) for fact in question["must"])
                shares["all"].append(share)
                shares[question["kind"]].append(share)
    for kind, values in sorted(shares.items()):
        print(f"{statistics.mean(values):.2f}  {kind} ({len(values)})")
    print(f"{statistics.mean(tokens):.0f} tokens for each answer")


if __name__ == "__main__":
    main()
