extends TickbackCharacterBody2D
## Runs, jumps and throws, so that every kind of state depends on the inputs.

const STATE = ["seat", "stamina", "thrown", "tally", "last_bomb"]
const BOMB = preload("res://scenes/bomb.tscn")

@export var seat := 0

var stamina := 40
var thrown: Array[int] = []
var tally := {}
var last_bomb: Node2D
## Set on one machine to plant a desync.
var cheat_frame := -1


func _tick(delta):
	var pad = Tickback.input(seat)
	velocity = Vector2(pad.get_axis("left", "right") * 200, velocity.y + 980 * delta)
	if pad.is_action_just_pressed("jump"):
		velocity.y = -300
		_throw()
	move_and_slide()
	if Tickback.get_frame() % 10 == 0 and velocity.x > 0:
		Tickback.emit("stride")
	$Reach/Shape.disabled = last_bomb == null
	$Reach.position.x = signf(velocity.x) * 20
	for body in $Reach.get_overlapping_bodies():
		tally[body.get_class()] = tally.get(body.get_class(), 0) + 1
	if Tickback.get_frame() == cheat_frame:
		stamina += 1


func _throw():
	last_bomb = Tickback.spawn(BOMB, position + Vector2(0, -40), $"../../Bombs")
	last_bomb.linear_velocity = Tickback.from_angle(Tickback.randf_range(-PI, 0)) * 300
	last_bomb.mass = 1 + seat
	last_bomb.fuse = 20 + Tickback.randi_range(0, 20)
	thrown.append(Tickback.get_frame())
	Tickback.emit("throw", seat)
