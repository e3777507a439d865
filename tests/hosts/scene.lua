-- The scene of examples/c/rollback.c through the Lua binding, after checks of the binding itself.

local ffi = require("ffi")
local tb = dofile("examples/love/tickback.lua")("tickback_ffi", io.open("core/ffi/include/tickback.h"):read("*a"))

local function refuses(words, call, ...)
  local worked, message = pcall(call, ...)
  assert(not worked and message:find(words, 1, true), message)
end

do
  local world = tb.world_new()
  refuses("not pixels", tb.world_spawn, world, { kind = tb.BODY_KIND_DYNAMIC }, { radius = 640 })
  refuses("has no field radus", tb.world_spawn, world, {}, { radus = 1 })
  refuses("NaN", tb.world_spawn, world, { position = { 0 / 0, 0 } }, { radius = 1 })
  refuses("is null", tb.world_step, nil)
  refuses("removed", tb.body_wake, world, 5)
  local triangle = { geometry = tb.GEOMETRY_POLYGON, points = { { 0, 0 }, { 2, 0 }, { 0, 3 } }, point_count = 3 }
  local body = tb.world_spawn_compound(world, { kind = tb.BODY_KIND_DYNAMIC }, { triangle, triangle }, 2)
  assert(math.abs(tb.fx_to_double(tb.body_get_info(world, body).mass) - 6) < 1e-3)
  for x = 1, 40 do
    tb.world_spawn(world, { position = { x, -9 } }, { radius = 0.25, sensor = true })
  end
  local poses, count = tb.world_poses(world)
  assert(count == 41 and poses[40].x == 40 and tb.world_cast_ray(world, { 0, -9 }, { 50, 0 }) == nil)
  local sensors = { with_sensors = true }
  local near, near_count = tb.world_overlap_box(world, { 0.5, -10 }, { 2.5, -8 }, sensors)
  local first = near[0].body
  local far = tb.world_overlap_box(world, { 30.5, -10 }, { 32.5, -8 }, sensors)
  assert(near_count == 2 and near[0].body == first and far[0].body ~= first, "a second query overwrote the first")
  local crowd = tb.world_new()
  for x = 1, 1500 do
    tb.world_spawn(crowd, { position = { x, 0 } }, { radius = 0.25 })
  end
  assert(select(2, tb.world_cast_ray_all(crowd, { 0, 0 }, { 2000, 0 })) == 1500)
  assert(select(2, tb.world_overlap_point(crowd, { 0, 9 })) == 0)
  local yard = tb.world_new()
  tb.world_set_grid(yard, { width = 3, height = 1 }, "\1\0\1", 3)
  local tower = tb.world_spawn(yard, { position = { 0.5, 0.5 } }, { radius = 0.25 })
  tb.world_set_unit(yard, tower, { radius = 0.25, sight = 5 })
  tb.world_step(yard)
  local fog = tb.world_sight_map(yard, 0)
  assert(fog:byte(1) == tb.SIGHT_NOW and fog:byte(3) == tb.SIGHT_NEVER, "a wall hides the cell behind it")
  assert(tb.world_smooth_path(yard, { 0.5, 0.5 }, { 2.5, 0.5 }, 0.25) == nil)
  local copy, bytes = tb.world_new(), tb.world_write_bytes(world)
  tb.world_load_bytes(copy, bytes, #bytes)
  assert(tb.world_diff(world, copy) == "" and tb.fx_format(1.25) == "1.25")
  tb.world_free(world)
end
collectgarbage()

local FRAMES, LAG = 240, 5
local world = tb.world_new()
local state = ffi.new("struct { tb_rng rng; uint64_t tally; tb_character walker; }")

local function spawn(kind, x, y, shape)
  return tb.world_spawn(world, { kind = kind, position = { x, y } }, shape)
end

local ground = spawn(tb.BODY_KIND_STATIC, 0, -0.5, { geometry = tb.GEOMETRY_RECT, half = { 20, 0.5 } })
local ball = spawn(tb.BODY_KIND_DYNAMIC, -4, 2, { radius = 0.5, restitution = 0.5 })
for level = 0, 5 do
  spawn(tb.BODY_KIND_DYNAMIC, 2, 0.5 + level, { geometry = tb.GEOMETRY_RECT, half = { 0.5, 0.5 } })
end
local arm = spawn(tb.BODY_KIND_DYNAMIC, 0, 5, { geometry = tb.GEOMETRY_CAPSULE, b = { -2, 0 }, radius = 0.25 })
tb.world_add_joint(world, ground, arm, { anchor = { 0, 5 } })
state.walker, state.rng.state = tb.character_new(spawn(tb.BODY_KIND_KINEMATIC, 5, 0.5, { radius = 0.5 })), 7

local function tick(frame, input)
  tb.body_apply_force(world, ball, { input * 12 + 2, 0 })
  if frame % 20 == 0 then
    local velocity = { 20, tb.rng_range(state.rng, 0, 8) }
    tb.world_fire(world, { position = tb.body_position(world, ball), velocity = velocity, owner = ball })
  end
  tb.world_step(world)
  tb.character_advance(state.walker, world, nil, { input * 3 - 1, -2 })
  state.tally = state.tally + select(2, tb.world_events(world)) + select(2, tb.world_projectile_events(world))
  local hit = tb.world_cast_ray(world, { 2, 10 }, { 0, -20 })
  state.tally = state.tally + (hit and hit.distance or 0)
end

local function true_input(frame)
  return (math.floor(frame / 7) + math.floor(frame / 11)) % 3 - 1
end

local timeline = tb.timeline_new(world, nil, state, ffi.sizeof(state))
local frame, guess, rollbacks = 0, 0, 0
for now = 0, FRAMES + LAG - 1 do
  local heard = now - LAG
  if heard >= 0 and true_input(heard) ~= guess then
    tb.timeline_rewind(timeline, heard)
    ffi.copy(state, tb.timeline_state(timeline, heard), ffi.sizeof(state))
    frame, guess, rollbacks = heard, true_input(heard), rollbacks + 1
  end
  while frame <= now and frame < FRAMES do
    tick(frame, guess)
    tb.timeline_advance(timeline, state, ffi.sizeof(state))
    frame = frame + 1
  end
  if heard >= 0 then
    tb.timeline_confirm(timeline, heard + 1)
  end
end
tb.body_set_tag(world, ground, state.tally)
print(("%s after %d rollbacks"):format(bit.tohex(tb.world_checksum(world)), rollbacks))
