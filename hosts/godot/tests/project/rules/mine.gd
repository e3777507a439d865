extends Node2D
## A spawned scene that listens to the level, signals its spawner, and adds a part when it is ready.

signal rang(strength)

const STATE = ["age", "Turret:rotation"]

var age := 0


func _ready():
	$"../Zone".body_entered.connect(_on_zone_body_entered)
	add_child(TickbackStaticBody2D.new())


func _tick(_delta):
	age += 1
	$Turret.rotation += 0.25
	if age % 4 == 0:
		rang.emit(age)
	if age == 14:
		Tickback.despawn(self)


func _on_zone_body_entered(_body):
	$"../Keeper".notes.append(name)
