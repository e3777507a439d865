extends TickbackRigidBody2D

const STATE = ["fuse", "rank"]

var fuse := 10
var rank := 0


func _tick(_delta):
	fuse -= 1
	rank += get_index()
	if fuse == 0:
		Tickback.explode(position, 200, 5)
		Tickback.emit("boom", position)
		Tickback.despawn(self)
