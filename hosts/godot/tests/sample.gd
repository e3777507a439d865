extends SceneTree
## Plays the sample through its menu under the sync test: the first player chases and punches.
##
## With a display and a folder as the user argument, it saves pictures there.

var main = load("res://main.tscn").instantiate()
var game = main.get_node("Brawl")
var folder = OS.get_cmdline_user_args()
var events = {}


func _initialize():
	root.add_child(main)
	game.fixed_seed = 2
	game.warned.connect(func(_message): quit(1))
	game.failed.connect(func(_message): quit(1))
	game.event_predicted.connect(func(event, _data, _id): events[event] = events.get(event, 0) + 1)
	await _picture("menu")
	await _play(true, 120)
	await _play(false, 6000)
	await _picture("result")
	var status = main.get_node("%Status").text
	print(events, " ", status)
	quit(0 if status == "Player 1 wins!" and "P1  3" in main.get_node("%Scores").text else 1)


func _play(is_sync_test, frames):
	game.sync_test = is_sync_test
	main.get_node("%Offline").pressed.emit()
	while game.get_frame() < frames and game.get_status() != TickbackMatch.STATUS_FINISHED:
		await process_frame
		if game.fighters.get(0) and game.fighters.get(1):
			await _chase(game.fighters[0], game.fighters[1])


func _chase(hero, rival):
	var frame = game.get_frame()
	var way = Vector2(clampf(rival.position.x, 280, 870), rival.position.y) - hero.position
	if way.y > 40 and absf(way.x) < 60:
		way.x = 60 * signf(576 - rival.position.x)
	var is_far = absf(way.x) > 50 or way.x * hero.facing < 0
	var wishes = {
		left = is_far and way.x < 0,
		right = is_far and way.x > 0,
		jump = (way.y < -40 or hero.is_on_wall()) and frame % 16 < 2,
		down = way.y > 40 and frame % 16 < 2,
		punch = frame % 20 < 2,
	}
	for action in wishes:
		Input.action_press(action, 1 if wishes[action] else 0)
	if rival.stun == 17 and frame > 700 and "play" not in events:
		events.play = 1
		await _picture("play")


func _picture(picture_name):
	await process_frame
	if folder:
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png("%s/%s.png" % [folder[0], picture_name])
