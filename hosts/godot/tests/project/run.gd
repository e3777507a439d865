extends SceneTree
## Runs each `test_` function in `cases/`, or those whose names hold the first user argument.


func _initialize():
	var wanted = OS.get_cmdline_user_args()
	var counts = {true: 0, false: 0}
	for file in DirAccess.get_files_at("res://cases"):
		if not file.ends_with(".gd"):
			continue
		var script = load("res://cases/" + file)
		counts[false] += int(not script.can_instantiate())
		for method in script.get_script_method_list():
			if method.name.begins_with("test_") and (not wanted or wanted[0] in file + method.name):
				var passed = await _run(script, method.name)
				print("%s %s" % ["ok  " if passed else "FAIL", method.name])
				counts[passed] += 1
	print("%d passed, %d failed" % [counts[true], counts[false]])
	quit(0 if counts[true] > 0 and counts[false] == 0 else 1)


func _run(script, method):
	var case = script.new()
	root.add_child(case)
	await process_frame
	await case.call(method)
	var passed = case.conclude()
	case.free()
	for action in InputMap.get_actions():
		Input.action_release(action)
	return passed
