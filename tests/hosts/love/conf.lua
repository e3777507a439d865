dofile("examples/love/conf.lua")

-- LÖVE would show an error in its window, and wait.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end
