extends SceneTree
## One machine of an online match. The user arguments are `role address [flag...]`.
##
## The host passes the room's code on in a file. Each machine prints what it was told.

var game = load("res://scenes/arena.tscn").instantiate()
var arguments = OS.get_cmdline_user_args()
var rollback_frames = 0


func _initialize():
	Engine.max_fps = 60
	root.add_child(game)
	root.add_child(load("res://bot.gd").new())
	game.simulate_bad_link = true
	game.rooms_url = arguments[1]
	game.player_name = arguments[0]
	game.setup = {frames = 150, awaits_third = true} if "third" in arguments else {frames = 120}
	if "cheat" in arguments:
		game.get_node("Players/P2").cheat_frame = 50
	game.warned.connect(func(message): print("warned ", message))
	game.desynced.connect(func(message): print("desynced ", message))
	game.failed.connect(func(_message): _end(1))
	game.finished.connect(_on_finished)
	await process_frame
	match arguments[0]:
		"host":
			game.room_changed.connect(_on_room_changed)
			game.host()
		"guest":
			game.join((await _read("code")).to_lower())
		"latecomer":
			game.join(await _read("code-for-later"))
		"spectator":
			game.watch(await _read("code"))
		"server":
			game.serve(arguments[1], "sesame")
		"client":
			game.connect_to_server(arguments[1], "sesame")


func _process(_delta):
	rollback_frames = maxi(rollback_frames, game.get_network_stats().get("rollback_frames", 0))
	if arguments[0] == "host" and game.get_frame() > 110:
		_write("code-for-later")


func _on_room_changed():
	_write("code")
	if game.get_players().values() == ["host", "guest"] and not game.has_meta("begun"):
		game.set_meta("begun", true)
		game.start_now()


func _on_finished():
	var throws = game.get_node("Players/P1").thrown.size()
	print("played: rollback %d, throws %d" % [rollback_frames, throws])
	print("finished %s with %d latecomers" % [game.get_checksum(), game.fighters.size()])
	if "rematch" in arguments:
		arguments.erase("rematch")
		game.rematch()
	else:
		_end(0)


## The others may still need an answer from this machine.
func _end(status):
	await create_timer(1.0).timeout
	quit(status)


func _write(file):
	if not FileAccess.file_exists("res://" + file):
		FileAccess.open("res://writing", FileAccess.WRITE).store_string(game.get_room_code())
		DirAccess.rename_absolute("res://writing", "res://" + file)


func _read(file):
	while not FileAccess.file_exists("res://" + file):
		await process_frame
	return FileAccess.get_file_as_string("res://" + file)
