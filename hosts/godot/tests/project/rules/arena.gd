extends TickbackMatch
## Seats a fighter for each player who comes, and lasts as long as the setup says.

const STATE = ["fighters", "orders", "played"]
const FIGHTER = preload("res://scenes/fighter.tscn")

var fighters := {}
var orders := []
var played := 0


func _tick(_delta):
	for seat in Tickback.get_seats():
		var pad = Tickback.input(seat)
		if pad.is_present() and seat >= 2 and seat not in fighters:
			fighters[seat] = Tickback.spawn(FIGHTER, Vector2(seat * 60, -40), $Players)
			fighters[seat].seat = seat
		if pad.get_command() != null:
			orders.append([seat, pad.get_command()])
	if Tickback.get_frame() == 100:
		Tickback.despawn($Crate)
	played += int(not fighters.is_empty() or not Tickback.get_setup().has("awaits_third"))
	if played == Tickback.get_setup().frames:
		Tickback.finish()
