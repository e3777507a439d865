extends Node
## What every case is built on: a match, ways to fill it, and checks.

const Probe = preload("res://rules/probe.gd")

var game = TickbackMatch.new()
var heard = {"failed": [], "desynced": [], "warned": [], "events": []}

var _checks = 0
var _mistakes = 0
var _errors = ErrorCount.new()
var _expects_failure = false


class ErrorCount:
	extends Logger
	var count = 0

	func _log_error(_function, _file, _line, _code, _why, _notify, type, _traces):
		count += int(type != ERROR_TYPE_WARNING)


func _ready():
	OS.add_logger(_errors)
	game.name = "Match"
	adopt_game()


func adopt_game():
	game.fixed_seed = 1
	add_child(game)
	for kind in ["failed", "desynced", "warned"]:
		game.connect(kind, heard[kind].append)
	for status in ["predicted", "confirmed", "cancelled"]:
		var note = func(event, data, id): heard.events.append([status, event, data, id])
		game.connect("event_" + status, note)


## A case passes if it checked something, and Godot logged no error that it did not ask for.
func conclude():
	game.free()
	OS.remove_logger(_errors)
	return _checks > 0 and _mistakes == 0 and (_expects_failure or _errors.count == 0)


func check(is_right, what = ""):
	_checks += 1
	if not is_right:
		_mistakes += 1
		var callers = get_stack().filter(func(frame): return "cases/" in frame.source)
		print("  %s: %s" % [callers.slice(0, 1), what])


func same(got, wanted):
	check(var_to_str(got) == var_to_str(wanted), "got %s, not %s" % [got, wanted])


func near(got, wanted, tolerance):
	var error = got.distance_to(wanted) if got is Vector2 else absf(got - wanted)
	check(error <= tolerance, "got %s, not %s" % [got, wanted])


func said(kind, text):
	var is_there = heard[kind].any(func(message): return text in message)
	check(is_there, "%s lacks '%s': %s" % [kind, text, heard[kind]])


func expect_errors():
	_expects_failure = true


## Plays, and checks that the match stops with a message that holds the text.
func fails_with(text):
	expect_errors()
	await play(300)
	same(game.get_status(), TickbackMatch.STATUS_FAILED)
	said("failed", text)


func play(frames):
	if game.get_status() in [TickbackMatch.STATUS_IDLE, TickbackMatch.STATUS_FAILED]:
		game.play_offline()
	var last = game.get_frame() + frames
	for _picture in frames * 3 + 200:
		await get_tree().process_frame
		if game.get_frame() >= last or game.get_status() >= TickbackMatch.STATUS_FINISHED:
			break


func wait_for_the_end():
	for _picture in 2000:
		await get_tree().process_frame
		if game.get_status() >= TickbackMatch.STATUS_FINISHED:
			break


func add(node, node_name, position = Vector2.ZERO, parent = game):
	node.name = node_name
	if node is Node2D:
		node.position = position
	parent.add_child(node)
	return node


## A size is a rectangle's, or a circle's radius.
func shaped(node, size):
	var child = CollisionShape2D.new()
	child.name = "Shape"
	child.shape = RectangleShape2D.new() if size is Vector2 else CircleShape2D.new()
	child.shape.set("size" if size is Vector2 else "radius", size)
	node.add_child(child)
	return node


## Its top is at y = 0.
func add_floor():
	return add(shaped(TickbackStaticBody2D.new(), Vector2(4000, 100)), "Floor", Vector2(0, 50))


func add_rigid(node_name, position, size = Vector2(32, 32)):
	var body = shaped(TickbackRigidBody2D.new(), size)
	body.linear_damp = 0
	body.angular_damp = 0
	return add(body, node_name, position)


## A full tile, and a slope that falls to the right.
func tiles():
	var tile_set = TileSet.new()
	tile_set.add_physics_layer()
	var atlas = TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_L8))
	tile_set.add_source(atlas)
	var corners = [Vector2(8, 8), Vector2(-8, 8), Vector2(-8, -8), Vector2(8, -8)]
	for index in 2:
		atlas.create_tile(Vector2i(index, 0))
		var tile = atlas.get_tile_data(Vector2i(index, 0), 0)
		tile.add_collision_polygon(0)
		tile.set_collision_polygon_points(0, 0, corners.slice(0, 4 - index))
	return tile_set


## Calls the rule in each tick with the frame's number.
func each_tick(rule):
	var probe = Probe.new()
	probe.rule = rule
	return add(probe, "Probe%d" % game.get_child_count())


func at_tick(wanted, rule):
	var once = func(frame):
		if frame == wanted:
			rule.call()
	return each_tick(once)


## Plays this many ticks, and returns what `read` gives in the next.
func after(frames, read):
	var result = []
	at_tick(frames, func(): result.append(read.call()))
	await play(frames + 1)
	return result.back()
