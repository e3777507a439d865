extends "res://kit.gd"
## What a user is told.


func test_a_careless_script_is_pointed_out_by_line_and_variable():
	add(load("res://rules/careless.gd").new(), "Careless")
	await play(3)
	said("warned", "res://rules/careless.gd:5: randf differs between machines; use Tickback.randf")
	said("warned", "careless.gd:18: sin differs")
	said("warned", "careless.gd:18: Time.get_ticks_usec reads this machine's clock")
	said("warned", "Careless.combo changed in a tick, but is not in STATE")
	said("warned", "careless.gd:35: await goes on outside the tick")
	same(heard.warned.size(), 5)


func test_the_sync_test_names_the_variable():
	game.sync_test = true
	var probe = each_tick(func(_frame): pass)
	var calls = [39]
	var count = func():
		calls[0] += 1
		probe.memory = {bag = [0, calls[0]]}
	at_tick(5, count)
	await fails_with("came out differently")
	same(heard.desynced, ["frame 6: Probe0.memory.bag[1]: 40 vs 41"])


func test_the_sync_test_names_a_body_in_pixels():
	game.sync_test = true
	var ball = add_rigid("Ball", Vector2.ZERO, 8)
	var calls = [0]
	var kick = func():
		calls[0] += 1
		ball.linear_velocity.x = calls[0] * 64
	at_tick(2, kick)
	await fails_with("frame 3: Ball.velocity.x: 64 vs 128")


func test_the_sync_test_names_a_node_that_one_run_lacks():
	game.sync_test = true
	var once = [load("res://scenes/bomb.tscn")]
	at_tick(2, func(): return once and Tickback.spawn(once.pop_back()))
	await fails_with("frame 3: Bomb_2 exists on one side only")


func test_a_script_error_stops_the_match_with_godots_message():
	add(load("res://rules/broken.gd").new(), "Broken")
	await fails_with("res://rules/broken.gd:6: Invalid access to property or key 'missing'")
	same(game.get_frame(), 3)


func test_a_refused_call_names_its_line():
	each_tick(func(_frame): Tickback.input(0).is_action_pressed("fire"))
	await fails_with('the action "fire"; its `actions` are [jump, left, right]')
	said("failed", "res://cases/mistakes.gd:")


func test_state_that_cannot_be_saved_is_named():
	var probe = each_tick(func(_frame): pass)
	at_tick(1, func(): probe.memory = [RefCounted.new()])
	await fails_with("Probe0: memory: a RefCounted cannot be saved")


func test_state_that_contains_itself_is_refused():
	var probe = each_tick(func(_frame): pass)
	var circle = []
	circle.append_array([circle, circle])
	probe.memory = circle
	await fails_with("it contains itself, or nests more than 64 deep")
	circle.clear()


func test_a_node_that_is_freed_behind_the_matchs_back_is_named():
	var crate = add_rigid("Crate", Vector2.ZERO)
	at_tick(2, func(): crate.queue_free())
	await fails_with("Crate: it or one of its parts was freed")


func test_a_shape_outside_the_limits_is_named_with_the_scale():
	add_rigid("Speck", Vector2.ZERO, 0.1)
	await fails_with("Speck: circle radius")
	said("failed", "pixels_per_meter is 64")


func test_a_change_outside_a_tick_is_undone_and_pointed_out():
	game.gravity = Vector2.ZERO
	var crate = add_rigid("Crate", Vector2(5, 0))
	var probe = each_tick(func(_frame): pass)
	await play(2)
	crate.mass = 9
	crate.position.x = 99
	probe.memory = 1
	await play(2)
	same([crate.mass, crate.position, probe.memory], [1.0, Vector2(5, 0), null])
	for variable in ["Crate.mass", "Crate.position", "Probe1.memory"]:
		said("warned", variable + " is state, and was changed outside a tick")


func test_a_match_may_be_taken_out_of_the_tree_by_its_own_rule():
	expect_errors()
	at_tick(2, func(): remove_child(game))
	await play(5)
	same(game.get_status(), TickbackMatch.STATUS_IDLE)


func test_a_file_that_is_no_replay_is_refused():
	expect_errors()
	for path in ["res://missing.replay", "res://project.godot"]:
		game.play_replay(path)
		await wait_for_the_end()
	said("failed", "there is no file res://missing.replay")
	said("failed", "not a Tickback replay")


func test_turning_a_body_by_its_rotation_is_refused():
	var crate = add_rigid("Crate", Vector2.ZERO)
	at_tick(2, func(): crate.rotation = 1)
	await fails_with("Crate: a rule changed its rotation or its scale; turn a body by its angle")


func test_null_is_despawned_and_cannot_be_spawned():
	var nothing: PackedScene
	at_tick(1, func(): check(Tickback.is_despawned(null)))
	at_tick(2, func(): Tickback.spawn(nothing))
	await fails_with("Tickback.spawn: the scene is null")


func test_a_plain_node_that_a_rule_moves_is_pointed_out():
	var marker = add(Node2D.new(), "Marker")
	add(Timer.new(), "Reload")
	each_tick(func(_frame): marker.position.x += 1)
	await play(3)
	said("warned", "Marker.position changed in a tick, but is not in STATE")
	said("warned", "Reload is a Timer")
