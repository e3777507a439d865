extends Node


func _tick(_delta):
	if Tickback.get_frame() == 3:
		print({}["missing"])
