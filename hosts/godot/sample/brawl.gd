extends TickbackMatch

const STATE = ["fighters", "scores"]
const FIGHTER = preload("res://fighter.tscn")
const CRATE = preload("res://crate.tscn")
const GOAL = 3

var fighters: Dictionary[int, Fighter] = {}
var scores: Array[int] = [0, 0, 0, 0]


func _tick(_delta: float) -> void:
	for seat: int in Tickback.get_seats():
		var fighter: Fighter = fighters.get(seat)
		if Tickback.input(seat).is_present() and not fighter:
			fighters[seat] = Tickback.spawn(FIGHTER, Vector2(330 + seat * 164, 120))
			fighters[seat].seat = seat
		elif fighter and not Tickback.input(seat).is_present():
			Tickback.despawn(fighter)
	if Tickback.get_frame() % 150 == 0 and $Crates.get_child_count() < 6:
		var above := Vector2(Tickback.randf_range(300, 850), -40)
		Tickback.spawn(CRATE, above, $Crates).angular_velocity = Tickback.randf_range(-3, 3)


func _on_pit_body_entered(body: Node2D) -> void:
	Tickback.despawn(body)
	if body is Fighter:
		Tickback.emit("fall", Vector2(clampf(body.position.x, 0, 1152), 648))
		if body.hit_by >= 0:
			scores[body.hit_by] += 1
			Tickback.emit("score", scores)
		if scores.max() == GOAL:
			Tickback.finish()
