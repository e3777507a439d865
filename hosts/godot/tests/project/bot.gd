extends Node
## Presses actions at random, as a player would through the input map.

var suffixes = [""]
var random = RandomNumberGenerator.new()


func _process(_delta):
	for suffix in suffixes:
		for action in ["left", "right", "jump"]:
			if random.randf() < 0.1:
				if Input.is_action_pressed(action + suffix):
					Input.action_release(action + suffix)
				else:
					Input.action_press(action + suffix)
