// Runs in the browser. Binds the C ABI's WebAssembly module, with the layout of each struct read from its header.

const SCALARS = {
  uint8_t: "Uint8",
  uint16_t: "Uint16",
  int16_t: "Int16",
  uint32_t: "Uint32",
  int32_t: "Int32",
  size_t: "Uint32",
  uint64_t: "BigUint64",
  int64_t: "BigInt64",
  double: "Float64",
};

// Every type's size and alignment, and a struct's fields. On wasm32 a scalar is aligned to its size.
function readTypes(header) {
  const types = {};
  for (const [name, access] of Object.entries(SCALARS)) {
    const size = globalThis[`${access}Array`].BYTES_PER_ELEMENT;
    types[name] = { size, align: size, access };
  }
  const roundUp = (size, align) => Math.ceil(size / align) * align;
  const code = header.replaceAll(/\/\*.*?\*\//gs, "");
  for (const [, target, body, name] of code.matchAll(/typedef (?:(\w+)|struct \w+ \{([^}]*)\}) (\w+);/g)) {
    types[name] = target ? types[target] : { size: 0, align: 1, fields: {} };
    if (target) continue;
    const struct = types[name];
    for (const [, of, star, field, length = 1] of body.matchAll(/(\w+) (\*?)(\w+)(?:\[(\d+)\])?;/g)) {
      const type = types[star ? "size_t" : of];
      const offset = roundUp(struct.size, type.align);
      struct.fields[field] = { type, offset };
      Object.assign(struct, { size: offset + type.size * length, align: Math.max(struct.align, type.align) });
    }
    struct.size = roundUp(struct.size, struct.align);
  }
  return types;
}

export async function bind(module, header) {
  const { exports } = (await WebAssembly.instantiate(module)).instance;
  const types = readTypes(header);
  // Growing the memory detaches its buffer, so no view is kept.
  const memory = () => new DataView(exports.memory.buffer);

  // A value in the module's memory. Passed to a function, it stands for its address.
  const place = (type, address) => ({
    size: type.size,
    valueOf: () => address,
    field: (name) => place(type.fields[name].type, address + type.fields[name].offset),
    get: () => memory()[`get${type.access}`](address, true),
    set(value) {
      if (type.access) memory()[`set${type.access}`](address, value, true);
      else for (const [name, part] of Object.entries(value)) this.field(name).set(part);
      return this;
    },
  });

  const checked =
    (name) =>
    (...values) => {
      const result = exports[`tb_${name}`](...values);
      if (result >= 0) return result;
      const address = exports.tb_last_error();
      const text = new Uint8Array(exports.memory.buffer, address);
      throw new Error(`tb_${name}: ${new TextDecoder().decode(text.subarray(0, text.indexOf(0)))}`);
    };

  return {
    call: new Proxy({}, { get: (_, name) => checked(name) }),
    constant: (name) => Number(new RegExp(`#define TB_${name} (\\w+?)u?$`, "m").exec(header)[1]),
    // Nothing is freed: the memory goes with the page.
    make: (type, count = 1) => place(types[type], exports.tb_alloc(types[type].size * count)),
  };
}
