extends Node

const SPARKS = preload("res://sparks.tscn")

@onready var game: TickbackMatch = $Brawl


func _ready() -> void:
	%Offline.pressed.connect(_play.bind(game.play_offline))
	%Host.pressed.connect(_play.bind(game.host))
	%Join.pressed.connect(_play.bind(func() -> void: game.join(%Code.text)))
	%Start.pressed.connect(game.start_now)
	%Again.pressed.connect(_play.bind(game.rematch))
	game.room_changed.connect(_on_room_changed)
	game.started.connect(_on_started)
	game.finished.connect(_on_finished)
	game.failed.connect(_show_menu)
	game.event_predicted.connect(_on_event_predicted)
	game.event_confirmed.connect(_on_event_confirmed)
	if "--server" in OS.get_cmdline_user_args():
		game.finished.connect(get_tree().quit)
		game.serve()
	elif "--client" in OS.get_cmdline_user_args():
		_play(game.connect_to_server)


func _play(start: Callable) -> void:
	start.call()
	%Menu.hide()
	%Status.text = "Connecting..."


func _show_menu(message: String) -> void:
	%Status.text = message
	%Again.visible = game.get_status() == TickbackMatch.STATUS_FINISHED
	%Start.hide()
	%Menu.show()


func _on_room_changed() -> void:
	%Room.text = "Room " + game.get_room_code()
	if game.get_status() == TickbackMatch.STATUS_WAITING:
		%Status.text = "%d of %d players are here" % [game.get_players().size(), game.seats]
		%Start.visible = game.can_start_now()


func _on_started() -> void:
	%Start.hide()
	%Status.text = ""
	_show_scores([0, 0, 0, 0])


func _on_finished() -> void:
	_show_menu("Player %d wins!" % (game.scores.find(game.GOAL) + 1))


# Sparks come at once, even if the hit turns out to be a wrong guess.
func _on_event_predicted(event: StringName, data: Variant, _id: int) -> void:
	if event in [&"bonk", &"fall"]:
		var sparks: CPUParticles2D = SPARKS.instantiate()
		sparks.position = data
		sparks.scale *= 3 if event == &"fall" else 1
		sparks.finished.connect(sparks.queue_free)
		add_child(sparks)
		sparks.emitting = true


# A score is shown only when it is certain.
func _on_event_confirmed(event: StringName, data: Variant, _id: int) -> void:
	if event == &"score":
		_show_scores(data)


func _show_scores(scores: Array) -> void:
	%Scores.text = ""
	for seat: int in scores.size():
		var color: String = Fighter.COLORS[seat].to_html()
		%Scores.text += "[color=%s]   P%d  %d   [/color]" % [color, seat + 1, scores[seat]]
