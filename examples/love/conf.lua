function love.conf(settings)
  settings.window.title = "Tickback in LÖVE"
  settings.window.width, settings.window.height = 960, 540
  settings.modules.physics = false
  settings.modules.audio = false
end
