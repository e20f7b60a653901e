class_name WeakStatus
extends Status
## Takes a quarter off the damage that its bearer deals.


func modify_damage(amount: int) -> int:
	return floori(amount * 0.75)
