class_name CardLibrary
extends RefCounted
## Builds cards from the card table.

const STARTER_IDS: Array[int] = [1001, 1001, 1001, 1001, 1002, 1002, 1002, 1002, 1003, 1004]

static var rows := Workbook.rows_by_id("res://data/Cards.xlsx")


## The cards that a new hero starts with.
static func starter_deck() -> Array[Card]:
	var cards: Array[Card] = []
	for id in STARTER_IDS:
		cards.append(make(id))
	return cards


static func make(id: int) -> Card:
	var row: Dictionary = rows[id]
	var skill: Skill = load("res://src/skills/%s.gd" % row["skill_class"].to_snake_case()).new()
	skill.power = int(row["damage"])
	var card := Card.new()
	card.title = row["name"]
	card.cost = int(row["cost"])
	card.skills.append(skill)
	return card
