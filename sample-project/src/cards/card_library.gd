class_name CardLibrary
extends RefCounted
## Builds the cards that a new hero starts with.


static func starter_deck() -> Array[Card]:
	var cards: Array[Card] = []
	for i in 4:
		cards.append(make("Strike", 1, StrikeSkill.new(), 6))
		cards.append(make("Guard", 1, GuardSkill.new(), 5))
	cards.append(make("Mend", 1, HealSkill.new(), 4))
	cards.append(make("Fireball", 2, IgniteSkill.new(), 8))
	return cards


static func make(title: String, cost: int, skill: Skill, power: int) -> Card:
	var card := Card.new()
	card.title = title
	card.cost = cost
	skill.power = power
	card.skills.append(skill)
	return card
