"""Plants mistakes and harmless edits in copies of real projects, and counts what `review` reports.

Usage: plant.py PERCEPT PROJECT... [--seed N] [--each N]

Where to plant is decided from the files' text alone, so that Percept has no say in what it is asked.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

# The new text of each file that an edit touches. None deletes the file.
Edit = dict[str, str | None]
# The text of the project's own scripts, levels and settings, by path.
Files = dict[str, str]

SCRIPTS = (".cs", ".gd", ".ts", ".js")
LEVELS = (".unity", ".prefab", ".asset", ".tscn", ".tres", ".fire", ".scene")
FOREIGN = re.compile(r"(^|/)(addons|Plugins|ThirdParty|Packages|extensions|node_modules|TextMesh Pro)/")
ID = re.compile(r'^guid: (\w{32})|^\s*"uuid": "([\w-]{36})"', re.MULTILINE)
BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


def having(files: Files, *endings: str) -> Iterator[tuple[str, str]]:
    return ((path, text) for path, text in files.items() if path.endswith(endings))


def id_of(files: Files, path: str) -> str | None:
    found = ID.search(files.get(path + ".meta", ""))
    return found and (found[1] or found[2])


def name_in_levels(files: Files, path: str) -> str:
    """What a level writes to use a file. Cocos packs a script's UUID into 23 characters."""
    own = id_of(files, path)
    if own is None:
        return f'res://{path}"'
    if not path.endswith((".ts", ".js")):
        return own
    digits = own.replace("-", "")
    triples = (int(digits[at : at + 3], 16) for at in range(5, 32, 3))
    return digits[:5] + "".join(BASE64[triple >> 6] + BASE64[triple & 63] for triple in triples)


def users(files: Files, path: str) -> list[str]:
    name = name_in_levels(files, path)
    return [own for own, text in having(files, *LEVELS) if own != path and name in text]


def saved_blocks(files: Files, script: str) -> Iterator[tuple[str, str]]:
    """The text that each level saves for an object with the script."""
    name = re.escape(name_in_levels(files, script))
    for path in users(files, script):
        text = files[path]
        if path.endswith((".tscn", ".tres")):
            number = re.search(name + r'.* id=("[^"]+"|\d+)', text)
            pattern = rf"script = ExtResource\( ?{number[1] if number else 0} ?\)\n.*?(?=\n\[|\Z)"
        elif text.startswith("["):
            pattern = rf'"__type__": "{name}".*?\n  }}'
        else:
            pattern = rf"m_Script: [^\n]*{name}.*?(?=\n---|\Z)"
        yield from ((path, found[0]) for found in re.finditer(pattern, text, re.DOTALL))


def saved_fields(files: Files) -> Iterator[tuple[str, str, str, str, re.Match[str]]]:
    """Each script, field that it declares, level, saved block and saved line."""
    for script, code in having(files, *SCRIPTS):
        for level, block in saved_blocks(files, script):
            for line in re.finditer(
                r'^(?:  |    "|)([a-zA-Z]\w+)(?:"?: | = )(.*(?:\n +"__id__.*\n +})?)', block, re.MULTILINE
            ):
                declared = rf"(?:var|(?:public|private|protected|\]) [\w<>.\[\]]+) {line[1]}\b(?! ?\()|^ +(?:public |private )?{line[1]}: "
                if re.search(declared, code, re.MULTILINE):
                    yield script, line[1], level, block, line


def renamed(text: str, name: str) -> str:
    return re.sub(rf"\b{re.escape(name)}\b", name + "Renamed", text)


def delete_script(files: Files) -> Iterator[Edit]:
    return ({path: None, path + ".meta": None} for path, _ in having(files, *SCRIPTS) if users(files, path))


def delete_asset(files: Files) -> Iterator[Edit]:
    return ({path: None, path + ".meta": None} for path, _ in having(files, *LEVELS) if users(files, path))


def change_guid(files: Files) -> Iterator[Edit]:
    for path, _ in having(files, *LEVELS, *SCRIPTS):
        if (own := id_of(files, path)) and users(files, path):
            yield {path + ".meta": files[path + ".meta"].replace(own, "abcdef" + own[6:])}


def copy_with_meta(files: Files) -> Iterator[Edit]:
    for path, text in having(files, *LEVELS):
        if id_of(files, path):
            copy = " 1.".join(path.rsplit(".", 1))
            yield {copy: text, copy + ".meta": files[path + ".meta"]}


def rename_field(files: Files) -> Iterator[Edit]:
    return ({script: renamed(files[script], name)} for script, name, *_ in saved_fields(files))


def clear_reference(files: Files) -> Iterator[Edit]:
    empty = {r"{fileID: -?[1-9].*}": "{fileID: 0}", r'{\n +"__id__.*\n +}': "null", r"ExtResource\(.*\)": "null"}
    for _, _, level, block, line in saved_fields(files):
        for pattern, nothing in empty.items():
            if re.fullmatch(pattern, line[2]):
                cleared = block[: line.start(2)] + nothing + block[line.end(2) :]
                yield {level: files[level].replace(block, cleared, 1)}


def saved_enums(files: Files) -> Iterator[tuple[str, re.Match[str], str, str, re.Match[str]]]:
    """Each file and text of an enum without explicit numbers, with a level that saves one of them."""
    enums = {
        found[1]: (path, found)
        for path, text in having(files, *SCRIPTS)
        for found in re.finditer(r"enum (\w+)\s*{([^=}]*)}", text)
    }
    for script, name, level, block, line in saved_fields(files):
        for found in re.finditer(rf"(\w+) {name}\b|\b{name} ?: ?(\w+)", files[script]):
            if (type_ := found[1] or found[2]) in enums and line[2].rstrip(",").isdigit():
                yield *enums[type_], level, block, line


def insert_enum_member(files: Files) -> Iterator[Edit]:
    for path, enum, *_ in saved_enums(files):
        yield {path: files[path][: enum.start(2)] + " Planted," + files[path][enum.start(2) :]}


def number_outside_enum(files: Files) -> Iterator[Edit]:
    for _, _, level, block, line in saved_enums(files):
        wrong = block[: line.start(2)] + re.sub(r"\d+", "97", line[2]) + block[line.end(2) :]
        yield {level: files[level].replace(block, wrong, 1)}


def rename_bound_member(files: Files) -> Iterator[Edit]:
    """A method or signal that a level binds, and that only one script has."""
    for script, code in having(files, *SCRIPTS):
        levels = "".join(files[path] for path in users(files, script))
        for name in sorted(set(re.findall(r'(?:m_MethodName: |method="|signal="|"handler": ")(\w+)', levels))):
            declared = re.compile(rf"(?:void|func|signal) {name}\b|^\s+{name} ?(?:: function ?)?\(.*{{", re.MULTILINE)
            if declared.search(code) and sum(bool(declared.search(own)) for _, own in having(files, *SCRIPTS)) == 1:
                yield {script: renamed(code, name)}


def rename_node_or_action(files: Files) -> Iterator[Edit]:
    for script, code in having(files, ".gd"):
        for name in sorted(set(re.findall(r"\$(\w+)", code))):
            for level in users(files, script):
                if f'[node name="{name}"' in files[level]:
                    yield {
                        level: re.sub(rf'((?:name|parent|from|to)="(?:[^"]*/)?){name}\b', r"\1Planted", files[level])
                    }
        for name in sorted(set(re.findall(r'is_action\w*\(&?"(?!ui_)(\w+)"', code))):
            if f"\n{name}=" in files.get("project.godot", ""):
                yield {"project.godot": files["project.godot"].replace(f"\n{name}=", "\nplanted=")}


def add_comment(files: Files) -> Iterator[Edit]:
    for path, text in having(files, *SCRIPTS):
        yield {path: ("# A note.\n\n" if path.endswith(".gd") else "// A note.\n\n") + text.lstrip("\ufeff")}


def change_line_endings(files: Files) -> Iterator[Edit]:
    return ({path: text.replace("\n", "\r\n")} for path, text in having(files, *LEVELS))


def change_number(files: Files) -> Iterator[Edit]:
    for _, _, level, block, line in saved_fields(files):
        if re.fullmatch(r"\d+\.\d+,?", line[2]):
            yield {level: files[level].replace(block, block[: line.start(2)] + "1" + block[line.start(2) :], 1)}


def move_with_meta(files: Files) -> Iterator[Edit]:
    for path, text in having(files, ".prefab", ".asset", ".cs"):
        if id_of(files, path) and "resources/" not in path.lower() and users(files, path):
            moved = "/Moved/".join(path.rsplit("/", 1))
            yield {path: None, path + ".meta": None, moved: text, moved + ".meta": files[path + ".meta"]}


def rename_field_safely(files: Files) -> Iterator[Edit]:
    for script, name, *_ in saved_fields(files):
        if script.endswith(".cs") and (
            found := re.search(rf"\[SerializeField\]\s+private [\w<>]+ {name}\b", files[script])
        ):
            before, after = files[script][: found.start()], files[script][found.start() :]
            yield {script: f'{renamed(before, name)}[FormerlySerializedAs("{name}")] {renamed(after, name)}'}


def append_enum_member(files: Files) -> Iterator[Edit]:
    for path, enum, *_ in saved_enums(files):
        members = enum[2].rstrip().rstrip(",")
        yield {path: f"{files[path][: enum.start(2)]}{members}\n, Planted{files[path][enum.end(2) :]}"}


Planter = Callable[[Files], Iterator[Edit]]
MISTAKES: list[Planter] = [
    delete_script, delete_asset, change_guid, copy_with_meta, rename_field, clear_reference,
    insert_enum_member, number_outside_enum, rename_bound_member, rename_node_or_action,
]  # fmt: skip
HARMLESS: list[Planter] = [
    add_comment, change_line_endings, change_number, move_with_meta, rename_field_safely, append_enum_member,
]  # fmt: skip


def read(root: Path) -> Files:
    paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
    wanted = (
        path for path in paths if path.endswith((*SCRIPTS, *LEVELS, ".meta", ".godot")) and not FOREIGN.search(path)
    )
    files = {path: (root / path).read_text("utf-8", "replace") for path in wanted}
    return {path: text for path, text in files.items() if "\ufffd" not in text and len(text) < 2_000_000}


def sample(edits: Iterator[Edit], count: int, chance: random.Random) -> list[Edit]:
    """Draws different edits, and holds no more of them than it returns."""
    drawn: dict[float, Edit] = {}
    seen: set[int] = set()
    for edit in edits:
        if (key := hash(tuple(edit.items()))) not in seen:
            seen.add(key)
            drawn[chance.random()] = edit
            drawn = dict(sorted(drawn.items())[:count])
    return list(drawn.values())


def review(percept: str, root: Path, edit: Edit) -> list[str]:
    """Makes an edit, returns the messages of the new problems, and takes the edit back."""
    for path, text in edit.items():
        (root / path).parent.mkdir(exist_ok=True)
        if text is None:
            (root / path).unlink(missing_ok=True)
        else:
            (root / path).write_bytes(text.encode())
    output = subprocess.run([percept, "-C", root, "--json", "review"], capture_output=True, check=False).stdout
    subprocess.run("git checkout -q . && git clean -qfd", shell=True, cwd=root, check=True)
    return [problem["message"] for problem in json.loads(output)["problems"]]


def difference(files: Files, edit: Edit) -> str:
    """The first line that an edit changes, with its place."""
    path, text = next(iter(edit.items()))
    pairs = enumerate(zip(files.get(path, "").splitlines(), (text or "").splitlines()), 1)
    return next((f"{path}:{number} {old.strip()}" for number, (old, new) in pairs if old != new), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("percept")
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=3, help="edits of each kind in each project")
    arguments = parser.parse_args()
    chance, planted, reported = random.Random(arguments.seed), Counter[str](), Counter[str]()
    for project in arguments.projects:
        with tempfile.TemporaryDirectory() as scratch:
            root = shutil.copytree(
                project, Path(scratch, "game"), symlinks=True, ignore=shutil.ignore_patterns(".git", ".percept")
            )
            commit = "git init -q && git add -A && git -c user.name=x -c user.email=x@example.com commit -qm x"
            subprocess.run(commit, shell=True, cwd=root, check=True, capture_output=True)
            files = read(root)
            for planter in MISTAKES + HARMLESS:
                for edit in sample(planter(files), arguments.each, chance):
                    messages = review(arguments.percept, root, edit)
                    planted[planter.__name__] += 1
                    reported[planter.__name__] += bool(messages)
                    if bool(messages) != (planter in MISTAKES):
                        print(
                            project.name, planter.__name__, *messages[:1], difference(files, edit), sep="  ", flush=True
                        )
    for title, planters in ("Mistakes", MISTAKES), ("Harmless edits", HARMLESS):
        names = [planter.__name__ for planter in planters]
        print(f"{title}: {sum(reported[name] for name in names)} of {sum(planted[name] for name in names)} reported")
        for name in names:
            print(f"  {name}: {reported[name]} of {planted[name]}")


if __name__ == "__main__":
    main()
