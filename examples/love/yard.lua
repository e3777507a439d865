-- The rules: run, jump and shoot in a yard of crates. Every frame goes into a timeline, so time can run backward.

local ffi = require("ffi")

-- All of the game that is not in the world.
local State = "struct { tb_character hero; tb_body_id body; int32_t facing, reload, hits, unused; }"
local REWIND_FRAMES = 300

local Yard = {}
Yard.__index = Yard

-- A body's tag is its place in `looks`, which says how to draw it.
function Yard:spawn(colour, body, shape)
  self.looks[#self.looks + 1] = { colour = colour, shape = shape }
  body.tag = #self.looks
  return self.tb.world_spawn(self.world, body, shape)
end

function Yard:build()
  local tb = self.tb
  local function box(colour, kind, x, y, half_width, half_height)
    local shape = { geometry = tb.GEOMETRY_RECT, half = { half_width, half_height } }
    return self:spawn(colour, { kind = kind, position = { x, y } }, shape)
  end
  local ground = box("stone", tb.BODY_KIND_STATIC, 0, -1, 12, 1)
  box("stone", tb.BODY_KIND_STATIC, -12, 7, 0.5, 7)
  box("stone", tb.BODY_KIND_STATIC, 12, 7, 0.5, 7)
  box("stone", tb.BODY_KIND_STATIC, -9.5, 1, 2, 1)
  for row = 0, 4 do
    for column = 0, 4 - row do
      box("wood", tb.BODY_KIND_DYNAMIC, 4 + column * 1.0625 + row * 0.53125, 0.5 + row, 0.5, 0.5)
    end
  end
  local plank = box("wood", tb.BODY_KIND_DYNAMIC, 0, 3.5, 0.125, 2)
  tb.world_add_joint(self.world, ground, plank, { anchor = { 0, 5.5 } })
  self:spawn("ball", { kind = tb.BODY_KIND_DYNAMIC, position = { 2, 8 } }, { radius = 0.625, restitution = 0.75 })
  self.state.body = self:spawn("hero", { kind = tb.BODY_KIND_KINEMATIC, position = { -5, 1 } }, { radius = 0.5 })
  self.state.hero, self.state.facing = tb.character_new(self.state.body), 1
end

function Yard.new(tb)
  local yard = setmetatable({ tb = tb, looks = {}, state = ffi.new(State), frame = 0, oldest = 0 }, Yard)
  yard.world = tb.world_new(nil, { gravity = { 0, -20 } })
  yard:build()
  yard.timeline = tb.timeline_new(yard.world, { window = REWIND_FRAMES }, yard.state, ffi.sizeof(yard.state))
  return yard
end

function Yard:move(pad)
  local tb, state = self.tb, self.state
  local hero = tb.character_get_info(state.hero)
  local rise = hero.ground.found == 1 and pad.jump and tb.fx(10) or hero.velocity.y - tb.fx_from_ratio(20, 60)
  tb.character_advance(state.hero, self.world, nil, { pad.run * 6, rise })
  state.facing = pad.run ~= 0 and pad.run or state.facing
end

function Yard:shoot(pad)
  local tb, world, state = self.tb, self.world, self.state
  state.reload = math.max(state.reload - 1, 0)
  if pad.fire and state.reload == 0 then
    local position, velocity = tb.body_position(world, state.body), { state.facing * 24, 1 }
    tb.world_fire(world, { position = position, velocity = velocity, radius = 0.125, owner = state.body })
    state.reload = 10
  end
  local events, count = tb.world_projectile_events(world)
  for index = 0, count - 1 do
    local event = events[index]
    if event.has_hit == 1 then
      tb.body_apply_impulse_at(world, event.hit.target.body, tb.vec2_clamp_length(event.velocity, 8), event.hit.point)
      state.hits = state.hits + 1
    end
  end
end

-- Plays one frame. `pad.run` is -1, 0 or 1.
function Yard:tick(pad)
  self.tb.world_step(self.world)
  self:move(pad)
  self:shoot(pad)
  self.frame = self.frame + 1
  self.oldest = math.max(self.oldest, self.frame - REWIND_FRAMES)
  self.tb.timeline_confirm(self.timeline, self.oldest)
  self.tb.timeline_advance(self.timeline, self.state, ffi.sizeof(self.state))
end

-- Undoes one frame, if any is left.
function Yard:rewind()
  self.frame = math.max(self.frame - 1, self.oldest)
  self.tb.timeline_rewind(self.timeline, self.frame)
  ffi.copy(self.state, self.tb.timeline_state(self.timeline, self.frame), ffi.sizeof(self.state))
end

return Yard
