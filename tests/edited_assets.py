"""Sets one random saved value in each scene, asset and data file of some projects, and has other parsers judge it.

Each file must differ in that value alone, and must have its old bytes once the value is set back.

Usage: python tests/edited_assets.py PATH/TO/percept MOST_FILES_OF_EACH_SORT FOLDER...
"""

import collections
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import yaml
from gdtoolkit.parser import parser as gdscript

TEXTS = ["plain words", 'it\'s: "odd" #1, {a} \\ <b>&', "火球 é", "two\nlines", "word " * 30 + "end", "007"]
# A record that gets another name can no longer be found by its id.
NAMES = ["id", "name", "(key)", "key", "resource_name"]
EXTENSIONS = [
    "unity",
    "prefab",
    "asset",
    "mat",
    "tscn",
    "tres",
    "fire",
    "scene",
    "tmx",
    "tmj",
    "tsx",
    "ldtk",
    "ldtkl",
    "json",
    "yaml",
    "yml",
    "toml",
]


def percept(root, *arguments, batch=None):
    command = [sys.argv[1], "-C", root, "--index-dir", f"{root}.index", "--json", "--limit", "0", *arguments]
    env = {**os.environ, "PERCEPT_EMBED": "off", "PERCEPT_CONFIG": f"{root}.toml"}
    done = subprocess.run(command, env=env, input=json.dumps(batch), capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def leaves(value, path=()):
    if isinstance(value, (dict, list)):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def godot_values(text):
    """Godot writes its values as GDScript does, so that language's parser reads them."""
    string = r'"(?:[^"\\]|\\.)*"'
    text = re.sub(string, lambda found: found[0].replace("\n", "\\n"), text, flags=re.DOTALL)
    for section in re.split(r"^(?=\[[a-z_]+[ \]])", text, flags=re.MULTILINE)[1:]:
        header, _, body = section.partition("]\n")
        parts = re.split(r"^([^\s\"=]+) = ", body, flags=re.MULTILINE)
        for key, value in zip(parts[1::2], parts[2::2]):
            tree = (
                gdscript.parse("var a = (" + re.sub(r"^(Array|Dictionary)\[.*?\]\(", "f(", value) + ")")
                if len(value) < 2000
                else None
            )
            for token in tree.scan_values(lambda _: True) if tree else re.findall(rf"{string}|[\w.]+", value):
                yield (
                    (header, key),
                    re.sub(
                        r"\\(.)", lambda found: found[1].replace("n", "\n"), token.removeprefix('"').removesuffix('"')
                    ),
                )


def values(file):
    """Every value of a file with a name for its place, as a parser other than Percept's reads it."""
    text = file.read_text(encoding="utf-8-sig")
    if text.startswith("[gd_"):
        found = godot_values(text)
    elif text.startswith("<"):
        tags = ElementTree.fromstring(text).iter()
        found = (
            ((tag.tag, tag.get("id"), key), own)
            for tag in tags
            for key, own in [*tag.attrib.items(), ("", (tag.text or "").strip())]
        )
    elif file.suffix == ".toml":
        found = leaves(tomllib.loads(text))
    elif text.lstrip().startswith(("[", "{")):
        found = leaves(json.loads(text))
    else:
        text = re.sub(r"^--- !u!.*", "---", text.replace("\n'\n", "\n '\n"), flags=re.MULTILINE)
        found = leaves(list(yaml.load_all(text, yaml.CBaseLoader)))
    # An added override shifts the others, so positions in lists do not count.
    return collections.Counter(
        (tuple(step for step in path if not isinstance(step, int)), spelled(own)) for path, own in found
    )


def spelled(value):
    try:
        return str(float({"true": 1, "false": 0}.get(value, value)))
    except (TypeError, ValueError):
        return str(value)


def candidates(record, rng):
    """Edits of the record's plain values, each with the old and the new value."""
    fields = record["fields"] if record["kind"] in ("row", "entry") else record["fields"].get("properties", {})
    is_definition = record["kind"] == "entry" and record["path"].endswith(".ldtk")
    for path, old in leaves({} if is_definition else fields):
        name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)[1:]
        if isinstance(old, bool):
            new = not old
        elif isinstance(old, (int, float)):
            new = 1 - old if old in (0, 1) and isinstance(old, int) else round(old + 3, 3)
        elif isinstance(old, str) and re.fullmatch(r"[^\W\d][\w ,!?']*", old):
            new = rng.choice(TEXTS)
        else:
            continue
        if name.lower() not in NAMES and path[0] not in record.get("written", {}).get("properties", {}):
            yield {"handle": record["id"], "set": {name: new}}, old, new


def applied(root, edits, refusals):
    """Applies as many of the edits as are accepted, and gives those."""
    error = (
        percept(root, "edit", "--apply", "--batch", "-", batch=[edit for _, edit, _, _ in edits]).get("error")
        if edits
        else None
    )
    if error and len(edits) == 1:
        refusals.append(f"{edits[0][1]}: {error['message']}")
    if error:
        half = len(edits) // 2
        return applied(root, edits[:half], refusals) + applied(root, edits[half:], refusals) if half else []
    return edits


def comparable(data):
    """Once it is set back, a field of LDtk's has its default as its own value, and Tiled has no empty list of properties."""
    data = re.sub(rb">\s*<properties>\s*</properties>\s*</object>", b"/>", data)
    return re.sub(rb'"realEditorValues": ?\[(\s*(null|\{[^{}]*\}),?)*\s*\]', b"", data)


def try_project(root, most, rng, counts, failures, refusals):
    kinds = " or ".join(f"kind = '{kind}'" for kind in ["row", "entry", "object", "component", "asset"])
    files = sorted(
        file
        for file in root.rglob("*")
        if file.suffix[1:] in EXTENSIONS and file.is_file() and file.stat().st_size < 400_000
    )
    rng.shuffle(files)
    seen = collections.Counter()
    files = [file for file in files if seen.update([file.suffix]) or seen[file.suffix] <= most]
    by_file = collections.defaultdict(list)
    for start in range(0, len(files), 20):
        names = [
            json.dumps(file.relative_to(root).as_posix(), ensure_ascii=False) for file in files[start : start + 20]
        ]
        paths = " or ".join(f"path = {name}" for name in names)
        for record in percept(
            root, "--no-sync" if start else "--offset=0", "query", f"all() | where({paths}) | where({kinds})"
        )["results"]:
            by_file[root / record["path"]].extend(candidates(record, rng))
    edits, before = [], {}
    for file, choices in ((file, choices) for file, choices in by_file.items() if choices):
        try:
            before[file] = (file.read_bytes(), values(file))
        except Exception as error:  # noqa: BLE001
            print(f"the judge cannot read {file.name}: {str(error)[:60]!r}")
            continue
        edits.append((file, *rng.choice(choices)))
    edits = applied(root, edits, refusals)
    backs = []
    for file, edit, old, new in edits:
        gone, come = before[file][1] - values(file), values(file) - before[file][1]
        texts = {value.replace("\\n", "\n") for _, value in come}
        # LDtk and Cocos Creator 2 save some values twice, and GDScript's parser takes a sign apart.
        if gone.total() > 3 or not texts & {spelled(new), spelled(new).lstrip("-")}:
            failures.append(f"{edit}: lost {list(gone)[:4]}, gained {list(come)[:4]}")
        is_override = not any(value in (spelled(old), spelled(old).lstrip("-")) for _, value in gone)
        back = {"revert": list(edit["set"])} if is_override else {"set": dict.fromkeys(edit["set"], old)}
        backs.append((file, {"handle": edit["handle"], **back}, new, old))
        counts[file.suffix] += 1
    applied(root, backs, failures)
    failures += [
        f"{edit} is not set back to the same bytes"
        for file, edit, _, _ in edits
        if comparable(file.read_bytes()) != comparable(before[file][0])
    ]


def main(most, folders):
    rng, counts, failures, refusals = random.Random(1), collections.Counter(), [], []
    for folder in folders:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(
                shutil.copytree(
                    folder,
                    Path(scratch) / "project",
                    symlinks=True,
                    copy_function=shutil.copyfile,
                    ignore=shutil.ignore_patterns(".*"),
                )
            )
            for inner in [root, *(inner for inner in root.rglob("*") if inner.is_dir())]:
                inner.chmod(0o755)
            try_project(root, most, rng, counts, failures, refusals)
    print(*(f"refused {line}" for line in refusals), *failures, sep="\n")
    print(f"{counts.total()} files edited, {len(refusals)} edits refused, {len(failures)} failures: {dict(counts)}")
    assert counts.total() > 4 * len(refusals) and not failures


if __name__ == "__main__":
    main(int(sys.argv[2]), sys.argv[3:])
