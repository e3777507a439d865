extends Node

const STATE = ["luck"]

var luck := randf()
var combo := 0
var glow := 0.0


func _tick(_delta):
	# sin(x) in a comment, and "randf()" in a string, are no calls.
	luck = _wobble() + "randi()".length() + Tickback.sin(1.0)
	combo += 1
	luck += Vector2.ONE.rotated(luck).x * 0  # tickback: ignore


func _wobble():
	return sin(Time.get_ticks_usec())


func _process(delta):
	glow = cos(glow + delta)


func _ready():
	renamed.connect(func(): glow = exp(1.0))
	ready.connect(_wait)


func _start():
	ready.emit()


func _wait():
	await get_tree().process_frame
