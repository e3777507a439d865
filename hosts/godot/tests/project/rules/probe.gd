extends Node

const STATE = ["memory"]

var rule: Callable
var memory


func _tick(_delta):
	rule.call(Tickback.get_frame())
