extends "res://kit.gd"
## Ways, units and sight on 12 by 8 tiles of 16 px, whose top left corner is at (-32, 16).
## A wall runs down from the top in column 6, and leaves a gap of 32 px at the bottom.

const WEST = Vector2(24, 56)
const EAST = Vector2(120, 56)


func _add_yard():
	game.pixels_per_meter = 25
	var map = add(TileMapLayer.new(), "Map", Vector2(0, 16))
	map.tile_set = tiles()
	for y in 6:
		map.set_cell(Vector2i(4, y), 0, Vector2i.ZERO)
	map.set_cell(Vector2i(-2, 7), 0, Vector2i.ZERO)
	map.set_cell(Vector2i(9, 7), 0, Vector2i.ZERO)
	at_tick(0, func(): Tickback.set_grid_from_tiles(map))


func _add_unit():
	var unit = add(shaped(TickbackUnitBody2D.new(), 6), "Unit", WEST)
	unit.radius = 6
	unit.team = 3
	unit.sight = 112
	return unit


func test_a_unit_walks_round_a_wall_of_tiles_and_sees_behind_it_under_the_sync_test():
	game.sync_test = true
	_add_yard()
	var unit = _add_unit()
	at_tick(5, func(): unit.send_to(EAST))
	var look = func(): return [WEST, EAST].map(func(point): return Tickback.get_sight(3, point))
	var seen = []
	at_tick(4, func(): seen.assign(look.call()))
	same(game.get_fog_image(3), null)
	# The way under the wall is about 170 px, at 200 px/s.
	await play(100)
	same(seen, [Tickback.SIGHT_NOW, Tickback.SIGHT_NEVER])
	same(unit.get_progress(), TickbackUnitBody2D.PROGRESS_ARRIVED)
	near(unit.position, EAST, 6)
	near(unit.get_goal(), EAST, 0.001)
	same([game.get_sight(3, WEST), game.get_sight(0, WEST)], [Tickback.SIGHT_BEFORE, 0])
	same(game.get_grid_size(), Vector2i(12, 8))
	check(game.get_grid_rect().is_equal_approx(Rect2(-32, 16, 192, 128)))


func test_a_tower_sees_the_top_left_corner_of_the_fog():
	var tower = _add_unit()
	tower.stationary = true
	tower.position = Vector2(8, 8)
	tower.sight = 20
	at_tick(0, func(): Tickback.set_grid(Rect2(0, 0, 80, 64), 16, 0))
	await play(3)
	var fog = game.get_fog(3)
	same([fog.size(), fog[1], fog[5], fog[15]], [20, Tickback.SIGHT_NOW, Tickback.SIGHT_NOW, 0])
	var image = game.get_fog_image(3)
	same([image.get_pixel(1, 0).a8, image.get_pixel(1, 3).a8], [0, 255])
	same(game.get_sight(3, Vector2.ZERO), Tickback.SIGHT_NOW)


func test_only_a_narrow_circle_fits_the_gap_until_it_is_built_over():
	_add_yard()
	var gate = add(shaped(TickbackStaticBody2D.new(), Vector2(16, 32)), "Gate", Vector2(900, 0))
	var survey = func():
		var found = {narrow = Tickback.find_path(WEST, EAST, 6)}
		found.wide = Tickback.find_path(WEST, EAST, 20)
		found.down = Tickback.get_flow(WEST, WEST + Vector2(0, 32), 6)
		gate.position = Vector2(72, 128)
		Tickback.set_cost_under(gate, 0)
		found.closed = Tickback.get_flow(WEST, EAST, 6)
		Tickback.set_cost(Rect2(-99, -99, 99, 131), 9)
		var points = [Vector2(-8, 24), Vector2(-8, 40), Vector2(8, 24), Vector2(56, 56)]
		found.costs = points.map(func(point): return Tickback.get_cost(point))
		return found
	var found = await after(1, survey)
	check(found.narrow[0].y > 112)
	near(found.narrow[-1], EAST, 0.001)
	near(found.down.direction, Vector2.DOWN, 0.01)
	near(found.down.cost, 2.0, 0.01)
	same([found.wide.size(), found.closed, found.costs], [0, {}, [9, 1, 1, 1]])


func test_an_order_with_no_grid_says_how_to_make_one():
	var unit = _add_unit()
	at_tick(0, func(): unit.send_to(EAST))
	await fails_with("send_to: the match has no grid; call Tickback.set_grid")


func test_a_team_out_of_range_is_named():
	_add_unit().team = 259
	await fails_with("Unit: a team is from 0 to 15, not 259")


func test_a_limit_in_metres_comes_with_the_scale():
	_add_yard()
	_add_unit().speed = 5000
	await fails_with("Unit: unit speed 200")
	said("failed", "metres a second, and the match's pixels_per_meter is 25")


func test_a_grid_of_too_many_cells_is_refused():
	at_tick(0, func(): Tickback.set_grid(Rect2(0, 0, 1e6, 1e6), 1))
	await fails_with("1000000 by 1000000 cells is more than")
