-- Plays examples/love with scripted keys, and checks what it draws. Run it from the root of the checkout.

package.path = "examples/love/?.lua;" .. package.path
love.filesystem.getSource = function() return "examples/love" end
dofile("examples/love/main.lua")

-- Holds some keys, and returns the picture after that.
local function play(frames, held)
  love.keyboard.isDown = function(key) return held[key] end
  for _ = 1, frames do
    love.update(1 / 60)
  end
  held = {}
  local canvas = love.graphics.newCanvas()
  canvas:renderTo(love.draw)
  return canvas:newImageData()
end

-- The first column that has the hero's blue.
local function hero_column(picture)
  for x = 0, picture:getWidth() - 1, 2 do
    for y = 100, picture:getHeight() - 1, 2 do
      local red, _, blue = picture:getPixel(x, y)
      if blue > 0.9 and red < 0.4 then
        return x
      end
    end
  end
end

function love.run()
  love.load()
  local before = play(320, {})
  local after = play(30, { right = true, space = true })
  -- Half a second at 6 m/s, and 40 pixels a metre.
  local moved = hero_column(after) - hero_column(before)
  assert(math.abs(moved - 120) <= 4, "the hero moved " .. moved .. " pixels")
  play(60, { up = true, space = true })
  assert(play(90, { r = true }):getString() == before:getString(), "turning time back gave another picture")
  print("LÖVE: the hero runs, and turning time back restores the picture")
  return function() return 0 end
end
