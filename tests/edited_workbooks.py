"""Edits a cell and adds a row in a copy of each xlsx under a folder, and has openpyxl and LibreOffice judge the result.

Usage: python tests/edited_workbooks.py PATH/TO/percept FOLDER
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import openpyxl

warnings.simplefilter("ignore")


def percept(root, *arguments):
    command = [sys.argv[1], "-C", root, "--index-dir", f"{root}.index", "--json", "--limit", "0", *arguments]
    env = {**os.environ, "PERCEPT_EMBED": "off", "PERCEPT_CONFIG": f"{root}.toml"}
    return json.loads(subprocess.run(command, env=env, capture_output=True, check=False).stdout)


def cells(file):
    book = openpyxl.load_workbook(file)
    filled = ((sheet.title, cell) for sheet in book.worksheets for cell in sheet._cells.values())
    return {f"{name}!{cell.coordinate}": getattr(cell.value, "text", cell.value) for name, cell in filled}


def parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def candidates(root):
    """Batches of one changed cell and one new row. A column's type or link may refuse some."""
    for table in percept(root, "query", "all() | where(kind = 'table')")["results"]:
        inside = percept(root, "query", f"get({json.dumps(table['id'], ensure_ascii=False)}) | children")["results"]
        rows = [row for row in inside if row["kind"] == "row"]
        key = table["fields"].get("key")
        for row in rows[:3]:
            for name, value in list(row["fields"].items())[::-1]:
                new = 987654 if isinstance(value, (int, float)) else "edited"
                new_key = 987655 if row["name"].lstrip("-").isdigit() else "added"
                # Where several cells have one name, the first of them is meant.
                for suffix in ["", "[1]"]:
                    added = {key + suffix: new_key} if key else {name + suffix: new}
                    yield [{"row": row["id"], "set": {name + suffix: new}}, {"table": table["id"], "add": added}]


def try_one(source, root):
    """Gives None for a workbook with no table, else the edited file."""
    root.mkdir()
    file = Path(shutil.copy(source, root / f"{root.name}.xlsx"))
    file.chmod(0o644)
    report = None
    # A table of nothing but formulas can only be edited by force.
    for flags, batch in ((flags, batch) for flags in [[], ["--force"]] for batch in candidates(root)):
        report = percept(root, "edit", "--apply", "--batch", json.dumps(batch), *flags)
        if "error" not in report:
            break
    if report is None:
        return None
    assert "error" not in report, report["error"]["message"]
    before, after = cells(source), cells(file)
    if not before:
        print(f"openpyxl finds no sheet in {source.name}, so LibreOffice alone judges it")
        return file
    changed = {at for at in before.keys() | after.keys() if before.get(at) != after.get(at)}
    copied = {note.split(" gets its")[0] for note in report["notes"] if " gets its" in note}
    meant = {change["at"]: change["new"] for change in report["results"] if change["change"] != "recalculated"}
    assert changed == meant.keys() | copied, f"changed {sorted(changed)[:9]}, and meant {sorted(meant)}"
    assert all(str(after[at]) == text for at, text in meant.items()), meant
    old, new = parts(source), parts(file)
    touched = [name for name in old if old[name] != new.get(name)]
    # An overwritten formula takes the chain of calculation along.
    allowed = [
        "/tables/",
        "sheet",
        "workbook",
        "sharedStrings",
        *(["calcChain", "Content_Types"] if "--force" in flags else []),
    ]
    assert all(any(word in name for word in allowed) for name in touched), touched
    check_shared_strings(old, new)
    return file


def check_shared_strings(old, new):
    """Text is stored as the workbook stores it, and counts that changed are right."""

    def cells_of_type(book, pattern):
        return sum(len(re.findall(pattern, part)) for name, part in book.items() if "/worksheets/" in name)

    if cells_of_type(old, rb' t="s"') and not cells_of_type(old, rb' t="inlineStr"'):
        assert not cells_of_type(new, rb' t="inlineStr"'), "text went into the cell"
    for name in (name for name in new if "sharedStrings" in name and new[name] != old[name]):
        table = ElementTree.fromstring(new[name])
        counts = {"count": cells_of_type(new, rb' t="s"'), "uniqueCount": len(table.findall("{*}si"))}
        assert all(int(table.get(key, count)) == count for key, count in counts.items()), (table.attrib, counts)


def main(folder, scratch):
    edited, failures = [], []
    for number, source in enumerate(sorted(folder.rglob("*.xlsx"))):
        try:
            edited += filter(None, [try_one(source, scratch / f"book{number}")])
        except AssertionError as failure:
            failures.append(f"{source.relative_to(folder)}: {failure}")
    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", scratch / "opened", *edited]
    subprocess.run(convert, check=True, capture_output=True)
    failures += [
        f"LibreOffice did not open {file}" for file in edited if not (scratch / f"opened/{file.stem}.ods").exists()
    ]
    print(f"{len(edited)} workbooks edited", *failures, sep="\n")
    assert edited and not failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[2]), Path(temporary))
