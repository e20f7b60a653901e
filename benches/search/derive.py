#!/usr/bin/env python3
"""Prints questions that nobody labelled, from a project's commits or from its doc comments."""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

MIN_WORDS = 5
MAX_FILES = 2
CHORE = re.compile(r"merge|revert|bump|typo|format|clean|readme|changelog|version|warning|wip", re.IGNORECASE)
COMMENT = (b"//", b"/*", b"*", b"#", b"--")
ATTRIBUTE = (b"[", b"@")

Question = tuple[str, list[str]]


def from_commits(project: Path, git_dir: Path) -> Iterator[Question]:
    """A commit's subject asks for the one or two files that it changed."""
    command = ["git", "--git-dir", str(git_dir), "-c", "core.quotePath=false", "log", "-3000", "--no-merges"]
    log = subprocess.check_output([*command, "--name-only", "--no-renames", "--format=%x00%s"], encoding="utf-8")
    for commit in log.split("\0")[1:]:
        subject, *paths = commit.splitlines()
        paths = [path for path in paths if path and not path.endswith(".meta")]
        is_about_files = 0 < len(paths) <= MAX_FILES and all((project / path).is_file() for path in paths)
        if is_about_files and len(subject.split()) >= MIN_WORDS and not CHORE.search(subject):
            yield subject, paths


def from_comments(project: Path, copy: Path, percept: str) -> Iterator[Question]:
    """A function's comment asks for its file, in a copy of the project that has no such comments."""
    shutil.copytree(project, copy, ignore=shutil.ignore_patterns(".git", ".percept"))
    with tempfile.TemporaryDirectory() as index:
        query = 'all() | where(kind = "function" and doc and not declaration)'
        command = [percept, "-C", str(project), "--index-dir", index, "--json", "--limit", "0", "query", query]
        functions = json.loads(subprocess.check_output(command))["results"]
    for function in functions:
        was_removed = remove_comment(copy / function["path"], function["line"])
        if was_removed and len(function["summary"].split()) >= MIN_WORDS and "origin" not in function:
            yield function["summary"], [function["path"]]


def remove_comment(file: Path, line: int) -> bool:
    """Empties the comment lines above a line, and returns whether there were any."""
    lines = file.read_bytes().split(b"\n")
    before = list(lines)
    for index in reversed(range(line - 1)):
        text = lines[index].strip()
        if text.startswith(COMMENT):
            lines[index] = b""
        elif not text.startswith(ATTRIBUTE):
            break
    file.write_bytes(b"\n".join(lines))
    return lines != before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["commits", "comments"])
    parser.add_argument("project", type=Path, help="a folder named OWNER+NAME")
    parser.add_argument("other", type=Path, help="the git folder, or the new folder OWNER+NAME for the copy")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--percept", default="target/release/percept")
    options = parser.parse_args()

    if options.source == "commits":
        name, found = options.project.name, from_commits(options.project, options.other)
    else:
        name, found = options.other.name, from_comments(options.project, options.other, options.percept)
    questions = sorted(dict(found).items())
    for query, paths in random.Random(0).sample(questions, min(options.count, len(questions))):
        relevant = [{"path": path} for path in paths]
        question = {"repo": name.replace("+", "/"), "query": query, "category": options.source, "relevant": relevant}
        print(json.dumps(question, ensure_ascii=False))


if __name__ == "__main__":
    main()
