extends Node
## A setter with a side effect on other state.

const STATE = ["flash", "health"]

var flash := 0
var health := 100:
	set(value):
		health = value
		flash = 5


func _tick(_delta):
	flash = maxi(flash - 1, 0)
	if Tickback.get_frame() % 10 == 0:
		health -= 1
