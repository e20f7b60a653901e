class_name Menu
extends Control
## The first screen: starts a fight, shows the rules or quits.


func _on_play_pressed() -> void:
	get_tree().change_scene_to_file("res://scenes/battle.tscn")


func _on_quit_pressed() -> void:
	get_tree().quit()
