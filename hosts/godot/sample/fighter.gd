class_name Fighter
extends TickbackCharacterBody2D

const STATE = ["seat", "facing", "jumps", "swing", "stun", "damage", "hit_by"]
const COLORS = [Color("ff6b6b"), Color("5ec8ff"), Color("ffd84d"), Color("c792ff")]

var seat := 0
var facing := 1.0
var jumps := 0
var swing := 0  # ticks left of a punch
var stun := 0  # ticks until the player has control again
var damage := 0
var hit_by := -1  # the seat that scores if this fighter falls


func _tick(delta: float) -> void:
	var pad := Tickback.input(seat)
	stun = maxi(stun - 1, 0)
	swing = maxi(swing - 1, 0)
	velocity.y += 2200 * delta
	if is_on_floor():
		jumps = 2
	if stun == 0:
		var steer := pad.get_axis("left", "right")
		velocity.x = move_toward(velocity.x, steer * 380, 2600 * delta)
		if steer != 0:
			facing = signf(steer)
		if pad.is_action_just_pressed("jump") and jumps > 0:
			velocity.y = -760
			jumps -= 1
		if pad.is_action_just_pressed("down"):
			drop_through()
		if pad.is_action_just_pressed("punch") and swing == 0:
			swing = 18
	move_and_slide()
	$Reach.position.x = facing * 38
	if swing == 15:
		for body: Node2D in $Reach.get_overlapping_bodies():
			_strike(body)


func _strike(body: Node2D) -> void:
	var away := Vector2(facing, -0.6)
	if body is Fighter:
		body.damage += 12
		body.velocity = away * (330 + body.damage * 6)
		body.stun = 20
		body.hit_by = seat
	elif body is TickbackRigidBody2D:
		body.apply_impulse(away * 600, Vector2(0, -6))
	else:
		return
	Tickback.emit("bonk", body.position)


# Drawing only reads the state, and may use anything.
func _process(_delta: float) -> void:
	var stretch := clampf(absf(velocity.y) / 4000, 0, 0.2)
	$Looks.scale = Vector2(facing * (1 - stretch), 1 + stretch)
	$Looks.rotation = velocity.x / (900 if stun > 0 else 3000)
	$Looks.modulate = COLORS[seat].lerp(Color.WHITE, stun / 20.0)
	$Looks/Fist.position.x = 18 + 32 * sin(PI * pow(swing / 18.0, 3))
	$Damage.text = "%d%%" % damage
