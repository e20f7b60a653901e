"""A reader for a made-up format of spawn waves, with lines such as `wave First` and `spawn Bat 40 16 scenes/bat.tscn`."""

import json
import sys


def main() -> None:
    records: list[dict[str, object]] = []
    mentions: list[dict[str, object]] = []
    problems: list[dict[str, object]] = []
    wave = None
    for line, text in enumerate(sys.stdin, start=1):
        own = f"line {line}"
        match text.split():
            case ["wave", name]:
                wave = own
                records.append({"id": own, "kind": "layer", "name": name, "line": line})
            case ["spawn", name, x, y, scene]:
                fields = {"type": "spawn", "position": [float(x), float(y)]}
                records.append(
                    {"id": own, "parent": wave, "kind": "object", "name": name, "line": line, "fields": fields}
                )
                mentions.append({"from": own, "kind": "instances", "path": scene, "line": line})
            case [word, *_]:
                problems.append({"severity": "error", "line": line, "message": f"`{word}` is no command"})
    json.dump({"kind": "level", "records": records, "mentions": mentions, "problems": problems}, sys.stdout)


if __name__ == "__main__":
    main()
