@tool
extends EditorPlugin
## Runs a room service on this machine while the editor is open, for trying room codes.

const MENU_ITEM := "Start a Local Room Service"

var _process_id := -1


func _enter_tree() -> void:
	add_tool_menu_item(MENU_ITEM, start_room_service)


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)
	if _is_running():
		OS.kill(_process_id)


func start_room_service() -> void:
	if not _is_running():
		var program := _program()
		# Godot's own installer drops the permission to run.
		if OS.get_name() != "Windows":
			FileAccess.set_unix_permissions(program, 0x1ED)
		_process_id = OS.create_process(program, [])
		await get_tree().create_timer(0.5).timeout
	if _is_running():
		print("Tickback: a room service is at ws://127.0.0.1:7780 until the editor closes.")
	else:
		push_error("Tickback: %s did not start. Is another one using port 7780?" % _program())


func _is_running() -> bool:
	return _process_id > 0 and OS.is_process_running(_process_id)


func _program() -> String:
	var processor := "aarch64" if OS.has_feature("arm64") else "x86_64"
	var file := "tickback-rooms.exe" if OS.get_name() == "Windows" else "tickback-rooms"
	var script: Script = get_script()
	var folder := script.resource_path.get_base_dir()
	return ProjectSettings.globalize_path(
		"%s/bin/%s-%s/%s" % [folder, OS.get_name().to_lower(), processor, file]
	)
