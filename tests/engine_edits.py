"""Edits scenes and maps, and has a real Godot 3 and a real Tiled say what they then hold.

Usage: python tests/engine_edits.py PATH/TO/percept
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FILES = {
    "project.godot": "config_version=4\n",
    "foe.gd": """extends Node2D
enum Mood { CALM, ANGRY }
export var hp = 10
export(float) var speed = 1.0
export(Mood) var mood = Mood.CALM
export(Array) var loot = []
export(PackedScene) var drop
export(Color) var tint = Color(1, 1, 1, 1)
""",
    "coin.tscn": '[gd_scene format=2]\n\n[node name="Coin" type="Node2D"]\n',
    "foe.tscn": """[gd_scene load_steps=2 format=2]

[ext_resource path="res://foe.gd" type="Script" id=1]

[node name="Foe" type="Node2D"]
script = ExtResource( 1 )

[node name="Name" type="Label" parent="."]
text = "Imp"
""",
    "level.tscn": """[gd_scene load_steps=2 format=2]

[ext_resource path="res://foe.tscn" type="PackedScene" id=1]

[node name="Level" type="Node2D"]

[node name="Guard" parent="." instance=ExtResource( 1 )]
""",
    "report.gd": """extends SceneTree
func _init():
    var foe = load("res://level.tscn").instance().get_node("Guard")
    var values = [foe.hp, foe.speed, foe.mood, foe.loot, foe.drop.resource_path, foe.tint.g, foe.position.y, round(foe.rotation_degrees)]
    print("VALUES ", to_json(values + [foe.filename, foe.get_node("Name").text, foe.get_node("Name").visible]))
    quit()
""",
    "orc.tx": '<template><object width="8" height="8"><properties><property name="hp" type="int" value="5"/></properties></object></template>',
    "cave.tmx": """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8" nextobjectid="3">
 <objectgroup id="1" name="Things">
  <object id="1" name="Door" x="0" y="8">
   <properties>
    <property name="guard" type="object" value="0"/>
    <property name="note" value="old"/>
   </properties>
  </object>
  <object id="2" template="orc.tx" name="Orc" x="4" y="4"/>
 </objectgroup>
</map>
""",
}
PERCEPT = Path(sys.argv[1]).resolve()
TEXT = 'a "b" <c> \\ 火\nend'


def run(root, *command):
    env = {**os.environ, "PERCEPT_EMBED": "off", "QT_QPA_PLATFORM": "offscreen", "HOME": str(root.parent)}
    done = subprocess.run(command, cwd=root, env=env, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def main(root):
    for name, text in FILES.items():
        (root / name).write_text(text, encoding="utf-8")

    def edit(*batch):
        run(root, PERCEPT, "-C", ".", "edit", "--apply", "--batch", json.dumps(batch))

    edit(
        {"handle": "foe.tscn", "set": {"hp": 20, "mood": "ANGRY", "loot[]+": 7, "tint.g": 0.5}},
        {"handle": "level.tscn#Guard", "set": {"speed*": 2.5, "drop": "coin.tscn", "position.y": 3, "rotation": 90}},
        {"handle": "level.tscn#Guard/Name", "set": {"text": TEXT, "active": False}},
    )
    edit({"handle": "foe.tscn", "move": "units/imp.tscn"})
    values = json.loads(
        run(root, "godot3-server", "--path", ".", "-s", "report.gd").split("VALUES ")[1].splitlines()[0]
    )
    assert values == [20, 2.5, 1, [7], "res://coin.tscn", 0.5, 3, 90, "res://units/imp.tscn", TEXT, False], values

    run(root, "tiled", "--export-map", "json", "cave.tmx", "cave.tmj")
    edit({"handle": "orc.tx", "move": "templates/"})
    for name in ["cave.tmx", "cave.tmj"]:
        edit(
            {"handle": f"{name}#Door", "set": {"guard": "Orc", "note": TEXT, "active": False}},
            {"handle": f"{name}#Orc", "set": {"hp*": 2, "position.x": 6.5}},
        )
        run(root, "tiled", "--detach-templates", "--export-map", "json", name, "../out.json")
        door, orc = json.loads((root.parent / "out.json").read_text(encoding="utf-8"))["layers"][0]["objects"]
        values = [own["value"] for own in door["properties"] + orc["properties"]] + [
            door["visible"],
            orc["x"],
            orc["width"],
        ]
        assert values == [2, TEXT, 10, False, 6.5, 8], values
    print("Godot and Tiled read the edited values")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "game").mkdir()
        main(Path(scratch) / "game")
