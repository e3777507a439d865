-- The window: keys in, pictures out. The rules are in yard.lua.

local ffi = require("ffi")
local Yard = require("yard")

local PIXELS_PER_METRE, TICK = 40, 1 / 60
local COLOURS = {
  stone = { 0.32, 0.35, 0.42 },
  wood = { 0.80, 0.58, 0.32 },
  ball = { 0.90, 0.35, 0.40 },
  hero = { 0.35, 0.80, 0.95 },
}

local tb, yard
local unplayed = 0

-- In a checkout. A game that ships would keep both files beside its own.
local function load_library()
  local root = love.filesystem.getSource() .. "/../.."
  local names = { Windows = "tickback_ffi.dll", OSX = "libtickback_ffi.dylib" }
  local path = os.getenv("TICKBACK_LIBRARY") or root .. "/target/release/" .. (names[ffi.os] or "libtickback_ffi.so")
  assert(io.open(path), path .. " is missing; run: cargo build --release -p tickback-ffi"):close()
  local header = assert(io.open(root .. "/core/ffi/include/tickback.h")):read("*a")
  return require("tickback")(path, header)
end

function love.load()
  tb = load_library()
  yard = Yard.new(tb)
end

function love.keypressed(key)
  if key == "escape" then
    love.event.quit()
  end
end

function love.update(elapsed)
  local down = love.keyboard.isDown
  unplayed = math.min(unplayed + elapsed, 0.25)
  while unplayed >= TICK do
    unplayed = unplayed - TICK
    if down("r") then
      yard:rewind()
    else
      local run = (down("right", "d") and 1 or 0) - (down("left", "a") and 1 or 0)
      yard:tick({ run = run, jump = down("up", "w"), fire = down("space") })
    end
  end
end

local function draw_body(pose)
  local look = yard.looks[tonumber(pose.tag)]
  local half, radius = look.shape.half, look.shape.radius
  love.graphics.push()
  love.graphics.translate(pose.x, pose.y)
  love.graphics.rotate(pose.radians)
  for _, pass in ipairs({ { "fill", COLOURS[look.colour] }, { "line", { 0, 0, 0, 0.5 } } }) do
    love.graphics.setColor(pass[2])
    if half then
      love.graphics.rectangle(pass[1], -half[1], -half[2], half[1] * 2, half[2] * 2)
    else
      love.graphics.circle(pass[1], 0, 0, radius, 32)
    end
  end
  if radius then
    love.graphics.circle("fill", radius / 2 * (look.colour == "hero" and yard.state.facing or 1), 0.1, 0.1, 12)
  end
  love.graphics.pop()
end

function love.draw()
  local graphics = love.graphics
  graphics.clear(love.keyboard.isDown("r") and { 0.18, 0.10, 0.24 } or { 0.08, 0.09, 0.12 })
  graphics.push()
  graphics.translate(graphics.getWidth() / 2, graphics.getHeight() - PIXELS_PER_METRE)
  graphics.scale(PIXELS_PER_METRE, -PIXELS_PER_METRE)
  graphics.setLineWidth(0.04)
  local poses, count = tb.world_poses(yard.world)
  for index = 0, count - 1 do
    draw_body(poses[index])
  end
  graphics.setColor(1, 0.95, 0.5)
  poses, count = tb.world_projectile_poses(yard.world)
  for index = 0, count - 1 do
    graphics.circle("fill", poses[index].x, poses[index].y, poses[index].radius, 12)
  end
  graphics.pop()

  local checksum = bit.tohex(tb.timeline_checksum(yard.timeline, yard.frame))
  graphics.setColor(1, 1, 1)
  graphics.print("Arrows run and jump. Space shoots. Hold R to turn time back.", 32, 16)
  graphics.print(("frame %d   hits %d   checksum %s"):format(yard.frame, yard.state.hits, checksum), 32, 36)
end
