extends SceneTree
## A rollback of 8 frames against 8 steps of Godot's own physics, on the same scene.
##
## 200 boxes and balls lie in a bin, and 8 scripted characters run and jump among them. Every body
## is kicked once a second, so nothing sleeps in either engine. The two take turns.

const ROUNDS = 5
const WARM_UP = 180
const SAMPLES = 30

const PLAYER = """
extends %s
const STATE = ["clock", "stamina", "marks"]
var clock := 0
var stamina := 100.0
var marks := {jumps = 0}
func %s(delta):
	clock += 1
	velocity.x = 150 if (clock + get_index() * 17) %% 120 < 60 else -150
	velocity.y += 980 * delta
	stamina = minf(stamina + delta, 100)
	if is_on_floor() and clock %% 40 == 0:
		velocity.y = -400
		stamina -= 1
		marks.jumps += 1
	move_and_slide()
"""
const KICKER = """
extends Node
const STATE = ["clock"]
var clock := 0
var bodies := []
func %s(_delta):
	clock += 1
	for index in range(clock %% 60, bodies.size(), 60):
		bodies[index].apply_central_impulse(Vector2(index %% 3 * 60 - 60, -150))
"""


func _initialize():
	await process_frame
	var ours = []
	var theirs = []
	for _round in ROUNDS:
		ours += await _time_tickback()
		theirs += await _time_godot()
	var medians = [_median(ours), _median(theirs)]
	print("a rollback of 8 frames: %.2f ms; 8 steps of Godot's physics: %.2f ms" % medians)
	print("ratio: %.2f" % (medians[0] / medians[1]))
	quit(0 if medians[0] <= medians[1] / 2 else 1)


func _time_tickback():
	var game = _fill(TickbackMatch.new(), "Tickback", "_tick")
	game.play_offline()
	var times = []
	while times.size() < SAMPLES:
		await process_frame
		if game.get_frame() > WARM_UP and game.get_frame() % 8 == 0:
			times.append(game.measure_rollback(8))
	game.free()
	return times


## A picture has one step. Its physics runs from `physics_frame` to `process_frame`.
func _time_godot():
	var scene = _fill(Node2D.new(), "", "_physics_process")
	var times = []
	for _frame in WARM_UP:
		await process_frame
	for _sample in SAMPLES:
		var microseconds = 0
		for _step in 8:
			await physics_frame
			var start = Time.get_ticks_usec()
			await process_frame
			microseconds += Time.get_ticks_usec() - start
		times.append(microseconds / 1000.0)
	scene.free()
	return times


func _fill(scene, prefix, callback):
	for wall in [
		Rect2(0, 50, 1400, 100), Rect2(-650, -500, 100, 1200), Rect2(650, -500, 100, 1200)
	]:
		_add(scene, prefix + "StaticBody2D", wall.position).shape.size = wall.size
	var kicker = _script(KICKER % callback).new()
	scene.add_child(kicker)
	for index in 200:
		var place = Vector2(index % 25 * 44 - 540 + index % 7, -30 - floori(index / 25.0) * 44)
		var part = _add(scene, prefix + "RigidBody2D", place)
		if index % 2:
			part.shape = CircleShape2D.new()
			part.shape.radius = 16
		kicker.bodies.append(part.get_parent())
	var player = _script(PLAYER % [prefix + "CharacterBody2D", callback])
	for index in 8:
		var part = _add(scene, prefix + "CharacterBody2D", Vector2(index * 130 - 450, -450))
		part.shape = CapsuleShape2D.new()
		part.get_parent().set_script(player)
	root.add_child(scene)
	return scene


func _add(scene, type, position):
	var body = ClassDB.instantiate(type)
	var part = CollisionShape2D.new()
	part.shape = RectangleShape2D.new()
	part.shape.size = Vector2(32, 32)
	body.position = position
	body.add_child(part)
	scene.add_child(body)
	return part


func _script(source):
	var script = GDScript.new()
	script.source_code = source
	script.reload()
	return script


func _median(times):
	times.sort()
	return times[times.size() >> 1]
