extends "res://kit.gd"
## State, spawning, events and replays under rollback.

const Bot = preload("res://bot.gd")
const BOMB = preload("res://scenes/bomb.tscn")


func _use_arena():
	game.free()
	game = load("res://scenes/arena.tscn").instantiate()
	game.local_players = 2
	adopt_game()
	var bot = Bot.new()
	bot.suffixes = ["", "_2"]
	bot.random.seed = 1
	add_child(bot)


func _events(status):
	var events = heard.events.filter(func(event): return event[0] == status)
	return events.map(func(event): return event[3])


func test_a_busy_match_passes_the_sync_test():
	_use_arena()
	game.sync_test = true
	game.setup = {frames = 130}
	await play(200)
	same([game.get_status(), heard.warned], [TickbackMatch.STATUS_FINISHED, []])
	check(_events("confirmed").size() > 10 and game.get_node("Players/P1").tally.size() > 0)
	check(not game.has_node("Crate"))


func test_a_replay_of_a_match_with_wrong_guesses_ends_the_same():
	_use_arena()
	game.simulate_bad_link = true
	game.link_round_trip = 200
	game.record_path = "res://last.replay"
	await play(30)
	game.send_command({say = "hi"}, 1)
	await play(300)
	await wait_for_the_end()
	check(game.get_network_stats().rollback_frames >= 6)
	same(game.orders, [[1, {say = "hi"}]])
	var ended = _events("confirmed") + _events("cancelled")
	ended.sort()
	same(ended, _events("predicted"))
	check(_events("cancelled").size() > 0)
	var played = [game.get_checksum(), _scene(), _events("confirmed").size()]

	heard.events.clear()
	game.play_replay("res://last.replay")
	await wait_for_the_end()
	same([game.get_checksum(), _scene(), _events("confirmed").size()], played)
	game.seek(50)
	await get_tree().process_frame
	check(game.has_node("Crate") and game.get_status() == TickbackMatch.STATUS_PLAYING)
	same(heard.warned, [])


func _scene():
	var nodes = game.find_children("*", "", true, false).map(game.get_path_to)
	return [nodes, game.get_node("Players/P2").thrown]


func test_leaving_puts_the_scene_back_and_frees_what_was_spawned():
	_use_arena()
	var before = [_scene(), game.get_node("Crate").transform]
	var nodes = Performance.get_monitor(Performance.OBJECT_NODE_COUNT)
	await play(120)
	check(_scene() != before[0])
	game.leave()
	same([_scene(), game.get_node("Crate").transform], before)
	await get_tree().process_frame
	await get_tree().process_frame
	near(Performance.get_monitor(Performance.OBJECT_NODE_COUNT), nodes, 0)


func test_a_rematch_with_the_same_seed_plays_the_same():
	add_floor()
	at_tick(3, func(): Tickback.spawn(BOMB, Vector2(Tickback.randf(), -50)).fuse = 100)
	at_tick(40, func(): Tickback.finish())
	await play(50)
	await wait_for_the_end()
	var first = game.get_checksum()
	game.rematch()
	await wait_for_the_end()
	same([game.get_checksum(), game.get_child_count()], [first, 4])


func test_every_kind_of_value_comes_back_with_its_type():
	game.sync_test = true
	var ground = add_floor()
	var typed: Dictionary[StringName, Vector2i] = {&"b": Vector2i(1, -2), &"a": Vector2i.MAX}
	var nodes: Array[Node2D] = [ground]
	var value = [1, 1.0, -0.0, INF, "é", &"n", ^"a/b", typed, nodes, {ground: BOMB}, Color.RED]
	value += [Rect2(1, 2, 3, 4), PackedInt32Array([7]), Vector2(0.1, 0.2), null, [[true]], 1 << 62]
	var probe = each_tick(func(_frame): pass)
	probe.memory = value
	await play(12)
	check(not is_same(probe.memory, value) and probe.memory[7].is_typed())
	same(probe.memory, value)
	check(probe.memory[8].is_same_typed(nodes) and 1 / probe.memory[2] == -INF)


func test_a_reference_to_a_despawned_node_becomes_null_and_its_order_is_kept():
	game.sync_test = true
	var crates = [0, 1, 2].map(
		func(index): return add_rigid("Crate%d" % index, Vector2(index * 50, 0))
	)
	var probe = each_tick(func(_frame): pass)
	probe.memory = {target = crates[0], order = ""}
	at_tick(3, func(): Tickback.despawn(crates[0]))
	at_tick(5, func(): Tickback.despawn(crates[1]))
	each_tick(func(_frame): probe.memory.order += game.get_child(0).name.right(1))
	await play(12)
	same([probe.memory.target, probe.memory.order.left(9)], [null, "000011222"])


func test_a_setter_with_side_effects_does_not_spoil_a_rollback():
	game.sync_test = true
	var node = add(load("res://rules/guarded.gd").new(), "Guarded")
	same(await after(28, func(): return [node.health, node.flash]), [97, 0])


func test_a_tap_between_two_ticks_is_pressed_once():
	var presses = []
	each_tick(func(_frame): presses.append(Tickback.input(0).is_action_just_pressed("jump")))
	game.tick_rate = 20
	await play(2)
	Input.action_press("jump")
	await get_tree().process_frame
	Input.action_release("jump")
	await play(4)
	same(presses.count(true), 1)


func test_a_body_is_drawn_between_ticks():
	game.tick_rate = 20
	game.gravity = Vector2.ZERO
	var ball = add_rigid("Ball", Vector2.ZERO, 8)
	ball.linear_velocity = Vector2(60, 0)
	await play(4)
	for _picture in 4:
		var before = ball.position.x
		await get_tree().process_frame
		near(ball.position.x - before, 1, 0.05)


func test_signals_of_spawned_scenes_and_setters_roll_back():
	game.sync_test = true
	game.gravity = Vector2.ZERO
	var keeper = add(load("res://rules/keeper.gd").new(), "Keeper")
	add(shaped(TickbackArea2D.new(), 30), "Zone")
	var ball = add_rigid("Ball", Vector2(500, 0))
	at_tick(10, func(): ball.teleport(Vector2.ZERO))
	await play(40)
	same(keeper.notes, ["ouch", 404, &"Mine_5", 408, 412, 1304, 1308, 1312])
	same([heard.warned, _events("predicted").size()], [[], 1])


func test_a_unique_name_survives_a_despawn_that_is_undone():
	game.sync_test = true
	var shield = add_rigid("Shield", Vector2.ZERO)
	shield.owner = game
	shield.unique_name_in_owner = true
	var probe = each_tick(func(_frame): pass)
	probe.memory = 0
	each_tick(func(_frame): probe.memory += int(game.has_node("%Shield")))
	at_tick(5, func(): Tickback.despawn(shield))
	await play(20)
	same(probe.memory, 6)


func test_the_sync_test_confirms_the_last_events():
	game.sync_test = true
	at_tick(5, func(): Tickback.emit("won"))
	at_tick(5, func(): Tickback.finish())
	await play(20)
	same(_events("confirmed").size(), 1)
