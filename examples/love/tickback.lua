-- Tickback for LuaJIT. It reads the library's own header, so it has every call and cannot go stale.
--
-- tb_world_step is tb.world_step, and TB_GEOMETRY_RECT is tb.GEOMETRY_RECT. An error is raised as a Lua error. Results
-- are returned, and TB_NONE is nil. A Lua number given for a tb_fx is converted; a 64-bit integer is taken as its bits.
-- A table stands for a definition, and {x, y} for a tb_vec2.

local ffi = require("ffi")

-- The fields or parameters in a piece of C, each with its type and name.
local function members(text)
  local list = {}
  for declaration in text:gmatch("[^,;]+") do
    local const, kind, stars, name = declaration:gsub("const ", "!"):match("(!?)([%w_]+) (%**)([%w_]+)")
    if kind then
      list[#list + 1] = { const = const == "!", kind = kind, stars = #stars, name = name }
      list[name] = list[#list]
    end
  end
  return list
end

return function(library_path, header)
  local tb, structs, handles = {}, {}, {}
  local C = ffi.load(library_path)

  header = header:gsub("\r", ""):gsub("/%*.-%*/", ""):gsub("#ifdef __cplusplus.-#endif", "")
  for name, value in header:gmatch("#define TB_([%w_]+) %(?(%-?[%xx]+)") do
    tb[name] = tonumber(value)
  end
  header = header:gsub("#[^\n]*", "")
  ffi.cdef(header)
  for fields, name in header:gmatch("typedef struct [%w_]+ {(.-)} ([%w_]+);") do
    structs[name] = members(fields)
  end
  for name in header:gmatch("typedef struct [%w_]+ ([%w_]+);") do
    handles[name] = true
  end

  -- Raises an error, or else says whether the call had something to report.
  local function check(code)
    if code < 0 then
      error(ffi.string(C.tb_last_error()), 3)
    end
    return code == tb.OK
  end

  local scratch = ffi.new("tb_fx[1]")

  -- A number as a tb_fx. Use it for constants and raw input, never on a result of float arithmetic within a tick.
  function tb.fx(number)
    check(C.tb_fx_from_double(number, scratch))
    return scratch[0]
  end

  local function convert(kind, value)
    if kind == "tb_fx" and type(value) == "number" then
      return tb.fx(value)
    elseif kind == "tb_bool" and type(value) == "boolean" then
      return value and 1 or 0
    elseif type(value) ~= "table" or not structs[kind] then
      return value
    elseif value[1] ~= nil and (kind ~= "tb_vec2" or type(value[1]) == "table" or ffi.istype(kind, value[1])) then
      local array = ffi.new(kind .. "[?]", #value)
      for index, item in ipairs(value) do
        array[index - 1] = convert(kind, item)
      end
      return array, #value
    end
    local struct = ffi.new(kind)
    if structs[kind].size then
      check(C[kind .. "_init"](struct, ffi.sizeof(struct)))
    end
    for key, given in pairs(value) do
      local field = structs[kind][key] or error(("a %s has no field %s"):format(kind, key), 0)
      local converted, length = convert(field.kind, given)
      if length then
        assert(ffi.sizeof(converted) <= ffi.sizeof(struct[field.name]), ("too many %s"):format(key))
        ffi.copy(struct[field.name], converted, ffi.sizeof(converted))
      else
        struct[field.name] = converted
      end
    end
    return struct
  end

  -- A list is returned as an array that counts from 0, and its length. It is a copy, so a loop over it may call again.
  local function listing(call, kind, at)
    local is_string = kind == "char" or kind == "void"
    local array_type = ffi.typeof((is_string and "char" or kind) .. "[?]")
    local array, capacity, count = array_type(16), 16, ffi.new("size_t[1]")
    return function(arguments)
      arguments[at], arguments[at + 1], arguments[at + 2], count[0] = array, capacity, count, 0
      local code = call(unpack(arguments, 1, at + 2))
      if code == tb.ERROR_TOO_SMALL and count[0] > capacity then
        capacity = tonumber(count[0]) * 2
        array = array_type(capacity)
        arguments[at], arguments[at + 1] = array, capacity
        code = call(unpack(arguments, 1, at + 2))
      end
      if not check(code) then
        return nil
      elseif is_string then
        return ffi.string(array, count[0] - (kind == "char" and 1 or 0))
      end
      local length = tonumber(count[0])
      local list = array_type(length)
      ffi.copy(list, array, ffi.sizeof(list))
      return list, length
    end
  end

  local function returning(call, result, at, total)
    local is_struct = structs[result.kind]
    local box_type = ffi.typeof(is_struct and result.kind or result.kind .. (result.stars == 2 and "*[1]" or "[1]"))
    return function(arguments)
      local box = box_type()
      arguments[at], arguments[at + 1] = box, ffi.sizeof(box)
      if not check(call(unpack(arguments, 1, total))) then
        return nil
      end
      return is_struct and box or result.stars == 2 and ffi.gc(box[0], C[result.kind .. "_free"]) or box[0]
    end
  end

  -- How a call ends, and how many of its parameters are left for the caller.
  local function ending(name, gives, parameters)
    local call, total = C[name], #parameters
    local at = total - (parameters.count and 2 or parameters.size and 1 or 0)
    local result = parameters[at]
    if gives ~= "tb_result" then
      return function(arguments) return call(unpack(arguments, 1, total)) end, total
    elseif parameters.count then
      return listing(call, result.kind, at), at - 1
    elseif result.stars > (handles[result.kind] and 1 or 0) and not result.const then
      return returning(call, result, at, total), at - 1
    end
    return function(arguments)
      check(call(unpack(arguments, 1, total)))
      if name:match("_free$") and arguments[1] ~= nil then
        ffi.gc(arguments[1], nil)
      end
    end, total
  end

  for gives, name, list in header:gmatch("([%w_]+) %**(tb_[%w_]+)%((.-)%);") do
    local parameters = members(list)
    local finish, given = ending(name, gives, parameters)
    tb[name:sub(4)] = function(...)
      local arguments = { ... }
      for index = 1, given do
        arguments[index] = convert(parameters[index].kind, arguments[index])
      end
      return finish(arguments)
    end
  end

  tb.C = C
  tb.check_version(tb.VERSION)
  return tb
end
