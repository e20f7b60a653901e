"""Reads Smallville, the town of the Generative Agents paper, for `percept town`. See docs/town.md.

As a reader, it takes maze.json on standard input. With the village's folder as its argument, it prints the table of
residents instead.
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

Tile = tuple[int, int]
Record = dict[str, Any]


def shapes(parent: str, tiles: list[Tile]) -> Iterator[Record]:
    """A rectangle for each stretch of tiles in a row."""
    by_row = enumerate(sorted((y, x) for x, y in tiles))
    for (y, _), stretch in groupby(by_row, lambda own: (own[1][0], own[1][1] - own[0])):
        columns = [x for _, (_, x) in stretch]
        fields = {"type": "shape", "position": [columns[0], y], "size": [len(columns), 1]}
        yield {
            "id": f"{parent}/{y},{columns[0]}",
            "parent": parent,
            "kind": "object",
            "name": "shape",
            "fields": fields,
        }


def records(maze: Record) -> Iterator[Record]:
    """A tile's address is its building, its room and the thing on it, as far as it has those."""
    areas: dict[tuple[str, ...], list[Tile]] = defaultdict(list)
    for tile in maze["tiles"]:
        address = tile.get("address", [])
        for depth in range(len(address)):
            areas[tuple(address[: depth + 1])].append(tile["coord"])
    height, width = maze["size"]
    yield {"id": "town", "kind": "level", "name": maze["world"], "fields": {"size": [width, height]}}
    yield {"id": "walls", "parent": "town", "kind": "object", "name": "walls"}
    yield from shapes("walls", [tile["coord"] for tile in maze["tiles"] if tile.get("collision")])
    for address, tiles in areas.items():
        own = {"id": ":".join(address), "parent": "town", "kind": "object", "name": address[-1]}
        if len(address) == 3:
            yield own | {"fields": {"position": tiles[len(tiles) // 2]}}
        else:
            yield own
            yield from shapes(own["id"], tiles)


def print_residents(village: Path) -> None:
    table = csv.writer(sys.stdout)
    table.writerow(["name", "persona", "home"])
    for file in sorted(village.glob("agents/*/agent.json")):
        agent = json.loads(file.read_text(encoding="utf-8"))
        persona = [agent["scratch"][part] for part in ("learned", "innate", "lifestyle")] + [agent["currently"]]
        table.writerow([agent["name"], "; ".join(persona), "/".join(agent["spatial"]["address"]["living_area"][1:])])


if len(sys.argv) > 1:
    print_residents(Path(sys.argv[1]))
else:
    json.dump({"records": list(records(json.load(sys.stdin.buffer)))}, sys.stdout)
