extends Node

const STATE = ["notes", "health"]
const MINE = preload("res://scenes/mine.tscn")

var notes := []
var health := 9:
	set(value):
		health = value
		notes.append("ouch")
		Tickback.emit("ouch")


func _tick(_delta):
	if Tickback.get_frame() in [4, 13]:
		Tickback.spawn(MINE).rang.connect(_on_rang.bind(Tickback.get_frame()))
	if Tickback.get_frame() == 6:
		health -= 1


func _on_rang(strength, born):
	notes.append(born * 100 + strength)
