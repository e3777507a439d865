extends "res://kit.gd"
## Bodies, areas and joints against closed forms, in pixels with y down.


func test_a_body_falls_by_half_g_t_squared():
	var ball = add_rigid("Ball", Vector2(10, 0), 8)
	var seen = await after(60, func(): return [ball.position, ball.linear_velocity])
	near(seen[0], Vector2(10, 490), 9)
	near(seen[1], Vector2(0, 980), 0.1)


func test_a_blow_changes_motion_as_mass_and_inertia_say():
	game.gravity = Vector2.ZERO
	var disc = add_rigid("Disc", Vector2.ZERO, 20)
	var strike = func():
		disc.mass = 2
		disc.apply_impulse(Vector2(0, 100), Vector2(10, 0))
	at_tick(0, strike)
	var seen = await after(6, func(): return [disc.linear_velocity, disc.angle])
	near(seen[0], Vector2(0, 50), 0.01)
	near(seen[1], 0.1 * 100 * 10 / (0.5 * 2 * 20 * 20), 0.005)
	near(disc.rotation, seen[1], 0.05)


func test_a_resting_box_presses_with_its_weight():
	var ground = add_floor()
	var box = add_rigid("Box", Vector2(0, -16))
	box.mass = 3
	var contacts = await after(25, box.get_contacts)
	same(contacts[0].collider, ground)
	near(contacts[0].normal, Vector2.UP, 0.001)
	near(contacts[0].impulse * 60, Vector2(0, -3 * 980), 30)


func test_shapes_follow_the_transforms_above_them():
	var group = add(Node2D.new(), "Group", Vector2(100, 0))
	group.rotation = PI / 2
	group.scale = Vector2(2, 2)
	var wall = add(
		shaped(TickbackStaticBody2D.new(), Vector2(10, 40)), "Wall", Vector2(50, 0), group
	)
	var hit = await after(1, func(): return Tickback.cast_ray(Vector2(0, 100), Vector2(200, 100)))
	same(hit.collider, wall)
	near(hit.position, Vector2(60, 100), 0.01)
	near(hit.normal, Vector2.LEFT, 0.001)
	near(wall.position, Vector2(50, 0), 0.001)
	near(wall.global_scale, Vector2(2, 2), 0.001)


func test_layers_work_as_in_godot_for_walls_and_areas():
	add_floor()
	var area = add(shaped(TickbackArea2D.new(), Vector2(400, 40)), "Area", Vector2(0, -20))
	area.collision_mask = 2
	var solid = add_rigid("Solid", Vector2(0, -100))
	solid.collision_layer = 2
	var ghost = add_rigid("Ghost", Vector2(100, -100))
	ghost.collision_mask = 0
	await play(60)
	near(solid.position.y, -16, 0.5)
	check(ghost.position.y > 200)
	same(area.get_overlapping_bodies(), [solid] as Array[Node2D])


func test_an_area_reports_a_body_that_crosses_it_within_a_tick():
	game.gravity = Vector2.ZERO
	var area = add(shaped(TickbackArea2D.new(), Vector2(4, 100)), "Area", Vector2(100, 0))
	add_rigid("Shot", Vector2.ZERO, 4).linear_velocity = Vector2(15000, 0)
	var log = []
	area.body_entered.connect(func(body): log.append("in " + body.name))
	area.body_exited.connect(func(body): log.append("out " + body.name))
	await play(5)
	same(log, ["in Shot", "out Shot"])


func test_an_area_that_is_moved_meets_a_wall_and_a_boundary_catches_what_falls():
	var wall = add(shaped(TickbackStaticBody2D.new(), Vector2(4, 100)), "Wall", Vector2(150, 0))
	var dart = add(shaped(TickbackArea2D.new(), 4), "Dart")
	var pit = add(shaped(TickbackArea2D.new(), 4), "Pit", Vector2(0, 200))
	pit.get_child(0).shape = WorldBoundaryShape2D.new()
	var stone = add_rigid("Stone", Vector2(-9000, 0))
	var met = []
	dart.body_entered.connect(met.append)
	pit.body_entered.connect(met.append)
	each_tick(func(_frame): dart.position.x += 40)
	await play(60)
	same(met, [wall, stone])


func test_a_ball_reports_its_hit_and_bounces_by_its_material():
	var ground = add_floor()
	var ball = add_rigid("Ball", Vector2(0, -208), 8)
	ball.contact_monitor = true
	ball.physics_material_override = PhysicsMaterial.new()
	ball.physics_material_override.bounce = 0.5
	var hits = []
	var entered = []
	ball.body_entered.connect(entered.append)
	ball.hit.connect(func(...seen): hits.append(seen + [ball.linear_velocity]))
	await play(45)
	var speed = sqrt(2 * 980 * 200)
	same([entered, hits.size(), hits[0][0]], [[ground], 1, ground])
	near(hits[0][2], Vector2.UP, 0.001)
	near(hits[0][3], speed, 17)
	near(hits[0][4].y, -speed / 2, 17)


func test_a_character_rides_a_platform_that_is_moved_by_its_position():
	var lift = add(shaped(TickbackKinematicBody2D.new(), Vector2(200, 20)), "Lift", Vector2(0, 10))
	var hero = add(shaped(TickbackCharacterBody2D.new(), 16), "Hero", Vector2(0, -17))
	var rule = func(frame):
		if frame >= 10 and frame < 70:
			lift.position += Vector2(2, -1)
		hero.velocity.y += 16
		hero.move_and_slide()
	each_tick(rule)
	await play(90)
	near(lift.position, Vector2(120, -50), 0.01)
	near(hero.position, Vector2(120, -76.64), 0.1)
	same([hero.is_on_floor(), hero.get_floor_body()], [true, lift])


func test_a_character_crosses_tiles_and_a_flipped_slope_and_stops_at_a_wall():
	var map = add(TileMapLayer.new(), "Map")
	map.tile_set = tiles()
	for x in 30:
		map.set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)
	map.set_cell(Vector2i(10, -1), 0, Vector2i(1, 0), TileSetAtlasSource.TRANSFORM_FLIP_H)
	for x in range(11, 30):
		map.set_cell(Vector2i(x, -1), 0, Vector2i.ZERO)
	map.set_cell(Vector2i(20, -2), 0, Vector2i.ZERO)
	var hero = add(shaped(TickbackCharacterBody2D.new(), Vector2(10, 20)), "Hero", Vector2(8, -11))
	var rule = func(_frame):
		hero.velocity = Vector2(120, hero.velocity.y + 16)
		hero.move_and_slide()
	each_tick(rule)
	near(await after(140, func(): return hero.position), Vector2(8 + 2 * 141, -26.64), 1)
	await play(40)
	near(hero.position.x, 20 * 16 - 5.64, 0.1)
	near(hero.get_wall_normal(), Vector2.LEFT, 0.001)


func test_a_concave_polygon_holds_a_ball_and_a_one_way_shape_lets_one_up():
	var cup = CollisionPolygon2D.new()
	cup.polygon = [Vector2(-80, -80), Vector2(0, 0), Vector2(80, -80), Vector2(0, 40)]
	add(TickbackStaticBody2D.new(), "Cup").add_child(cup)
	var held = add_rigid("Held", Vector2(0, -60), 10)
	var ledge = add(shaped(TickbackStaticBody2D.new(), Vector2(100, 10)), "Ledge", Vector2(300, 5))
	ledge.get_child(0).one_way_collision = true
	var jumper = add_rigid("Jumper", Vector2(300, 60))
	jumper.linear_velocity = Vector2(0, -500)
	await play(120)
	near(held.position, Vector2(0, -10 * sqrt(2)), 0.5)
	near(jumper.position, Vector2(300, -16), 0.5)


func _joint(kind, body, position):
	var joint = add(TickbackJoint2D.new(), "Joint" + body.name, position)
	joint.kind = kind
	joint.node_b = joint.get_path_to(body)
	return joint


func test_a_motor_turns_clockwise_up_to_its_limit():
	var wheel = add_rigid("Wheel", Vector2.ZERO, 20)
	var pin = _joint(0, wheel, Vector2.ZERO)
	pin.motor_target_velocity = 1
	pin.limit_enabled = true
	pin.limit_lower = -0.1
	pin.limit_upper = 0.8
	at_tick(10, func(): pin.motor_enabled = true)
	near(await after(40, func(): return wheel.angle), 0.5, 0.02)
	await play(60)
	near(wheel.angle, 0.8, 0.02)


func test_joints_hold_their_lengths_and_break_under_too_much():
	var bodies = []
	for kind in 6:
		bodies.append(add_rigid("Body%d" % kind, Vector2(kind * 100, 50)))
	_joint(0, bodies[0], Vector2(0, 50)).break_force = 900
	var groove = _joint(1, bodies[1], Vector2(100, 50))
	groove.limit_enabled = true
	groove.limit_upper = 30
	_joint(2, bodies[2], Vector2(200, 0))
	_joint(3, bodies[3], Vector2(300, 0))
	_joint(4, bodies[4], Vector2(390, 50)).break_force = 1500
	_joint(5, bodies[5], Vector2(500, 50)).spring_frequency = 2
	var broken = []
	game.get_node("JointBody0").broken.connect(broken.append.bind(0))
	await play(120)
	same(broken, [0])
	check(bodies[0].position.y > 1000)
	var sag = 980 / (TAU * 2) ** 2
	for kind in range(1, 6):
		near(bodies[kind].position, Vector2(kind * 100, [0, 80, 50, 50, 50, 50 + sag][kind]), 0.6)


func test_queries_find_what_geometry_says():
	game.gravity = Vector2.ZERO
	var close = add_rigid("Close", Vector2(100, 0), 10)
	var far = add_rigid("Far", Vector2(200, 0), 10)
	far.collision_layer = 2
	var circle = CircleShape2D.new()
	circle.radius = 20
	var ask = func():
		var end = Vector2(500, 0)
		same(Tickback.cast_ray(Vector2.ZERO, end, ~1).collider, far)
		same(Tickback.cast_ray(Vector2.ZERO, end, 3, close).collider, far)
		same(Tickback.cast_ray(Vector2.ZERO, -end), {})
		same(Array(Tickback.overlap_point(Vector2(205, 0))), [far] as Array[Node2D])
		same(Tickback.overlap_circle(Vector2(150, 0), 41), [close, far] as Array[Node2D])
		same(Tickback.overlap_shape(circle, Vector2(129, 0)), [close] as Array[Node2D])
		return Tickback.cast_shape(circle, Vector2.ZERO, end).distance
	near(await after(0, ask), 70, 0.01)


func test_a_projectile_is_drawn_and_reports_its_hit():
	var wall = add(shaped(TickbackStaticBody2D.new(), Vector2(20, 200)), "Wall", Vector2(310, 0))
	var gun = add(shaped(TickbackStaticBody2D.new(), 10), "Gun")
	var hits = []
	game.projectile_hit.connect(hits.append)
	at_tick(0, func(): Tickback.fire(Vector2.ZERO, Vector2(600, 0), {shooter = gun, data = 7}))
	await play(15)
	near(game.get_projectiles()[0].position, Vector2(145, 0), 11)
	await play(30)
	same([hits.size(), hits[0].collider, hits[0].shooter, hits[0].data], [1, wall, gun, 7])
	near(hits[0].position, Vector2(300, 0), 0.01)
	same(game.get_projectiles().size(), 0)


func test_the_mathematics_agrees_with_godots_own():
	for x in [-2.5, -0.3, 0.0, 0.7, 40.0]:
		near(
			Tickback.sin(x) + Tickback.cos(x) * 2 + Tickback.tan(x),
			sin(x) + cos(x) * 2 + tan(x),
			1e-12
		)
		near(
			Tickback.asin(x) + Tickback.acos(x) * 2 + Tickback.atan(x),
			asin(x) + acos(x) * 2 + atan(x),
			1e-12
		)
		near(Tickback.log(Tickback.exp(x)) + Tickback.pow(1.1, x), x + pow(1.1, x), 1e-12)
		var vector = Vector2(x, 1)
		near(Tickback.rotated(vector, x), vector.rotated(x), 1e-4)
		near(Tickback.angle(vector) + Tickback.atan2(x, 2), vector.angle() + atan2(x, 2), 1e-6)
		near(Tickback.angle_to(vector, Vector2.ONE), vector.angle_to(Vector2.ONE), 1e-6)


func test_random_numbers_fill_their_ranges_evenly():
	var draw = func():
		var counts = {}
		var total = 0.0
		for _index in 3000:
			var die = Tickback.randi_range(1, -1)
			counts[die] = counts.get(die, 0) + 1
			total += Tickback.randf_range(2, 4)
		var deck: Array[int] = [1, 2, 3, 4, 5, 6, 7, 8]
		Tickback.shuffle(deck)
		return [counts, total / 3000, deck, Tickback.pick_random(deck)]
	var seen = await after(0, draw)
	for side in [-1, 0, 1]:
		near(seen[0][side], 1000, 100)
	near(seen[1], 3, 0.05)
	check(seen[2] != range(1, 9) and seen[3] in range(1, 9))
	seen[2].sort()
	check(seen[2] == range(1, 9))


func test_a_turrets_muzzle_is_where_godot_draws_it():
	var tank = add(shaped(TickbackCharacterBody2D.new(), 10), "Tank", Vector2(30, 40))
	var turret = add(Node2D.new(), "Turret", Vector2(5, 0), tank)
	turret.rotation = 0.7
	var muzzle = add(Marker2D.new(), "Muzzle", Vector2(20, 0), turret)
	at_tick(0, func(): tank.angle = 1)
	var seen = await after(1, func(): return Tickback.get_transform(muzzle).origin)
	near(seen, Vector2(30, 40) + Vector2(5, 0).rotated(1) + Vector2(20, 0).rotated(1.7), 0.001)
	near(seen, muzzle.global_position, 0.001)


func test_a_character_names_its_wall_and_passes_it_with_no_shape():
	var wall = add(shaped(TickbackStaticBody2D.new(), Vector2(20, 200)), "Wall", Vector2(50, 0))
	var hero = add(shaped(TickbackCharacterBody2D.new(), 10), "Hero")
	var rule = func(frame):
		hero.get_child(0).disabled = frame > 20
		hero.velocity = Vector2(300, 0)
		hero.move_and_slide()
	each_tick(rule)
	same(await after(20, hero.get_wall_body), wall)
	await play(20)
	check(hero.position.x > 100)
