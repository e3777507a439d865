extends Logger
## What the Rust binding cannot do: hear errors, which come on any thread, and type a collection.

var error := ""
var _thread := OS.get_thread_caller_id()


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_SCRIPT and OS.get_thread_caller_id() == _thread and not error:
		error = "%s:%d: %s" % [file, line, rationale if rationale else code]


func typed_array(items: Array, type: Array) -> Array:
	return Array(items, type[0], type[1], type[2])


func typed_dictionary(entries: Dictionary, type: Array) -> Dictionary:
	return Dictionary(entries, type[0], type[1], type[2], type[3], type[4], type[5])
