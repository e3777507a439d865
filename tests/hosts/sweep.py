#!/usr/bin/env python3
"""Calls every function of the ABI with each pointer null, each id stale, each buffer short, and extreme numbers.

The functions come from the ABI's source, so a new one is swept without a change here.
Usage: sweep.py LIBRARY FOLDER_TO_WRITE_IN
"""

import ctypes as c
import math
import random
import sys
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "core/ffi"))
import abi

ITEMS = {item.name: item for crate in abi.MODULES for _, items in abi.read(crate) for item in items}
CODES = {int(item.value): item.name for item in ITEMS.values() if item.kind == "const" and item.type == "tb_result"}
LIBRARY, RNG, ONE = c.CDLL(sys.argv[1]), random.Random(1), 1 << 32
TEXTS = {"path": f"{sys.argv[2]}/sweep.replay", "address": "127.0.0.1:0"}
TYPES = {"f64": c.c_double, "usize": c.c_size_t, "c_char": c.c_char, "c_void": c.c_char}
TYPES |= {f"{sign[0]}{bits}": getattr(c, f"c_{sign}{bits}") for sign in ("int", "uint") for bits in (8, 16, 32, 64)}
MAY_BE_NULL, HANDLES = ("Optional", "OptionalDef", "*mut"), ("Handle", "Shared")
EXTREMES = [0, 1, -1, 2, 3, 1 << 31, -(1 << 31), ONE, -ONE, 399 * ONE, 999_999 * ONE, (1 << 63) - 1, -(1 << 63)]


def ctype(member):
    return c.c_void_p if member.role else TYPES[member.type] * member.length if member.length else TYPES[member.type]


for item in ITEMS.values():
    if item.kind == "alias":
        TYPES[item.name] = TYPES[item.type]
    elif item.kind == "struct":
        TYPES[item.name] = type(
            item.name, (c.Structure,), {"_fields_": [(one.name, ctype(one)) for one in item.members]}
        )
    elif item.kind == "callback":
        TYPES[item.name] = c.CFUNCTYPE(c.c_int32, *map(ctype, item.members))
FUNCTIONS = [item for item in ITEMS.values() if item.kind == "function" and "*" not in item.type and item.type]
for item in FUNCTIONS:
    function = getattr(LIBRARY, item.name)
    function.argtypes, function.restype = [*map(ctype, item.members)], TYPES[item.type.strip()]
LIBRARY.tb_last_error.restype = c.c_char_p


def define(name, **fields):
    """A struct with the least that makes it valid."""
    value = TYPES[name]()
    if f"{name}_init" in ITEMS:
        getattr(LIBRARY, f"{name}_init")(c.byref(value), c.sizeof(value))
    sound = {
        "tb_shape_def": dict(radius=ONE),
        "tb_body_def": dict(kind=2),
        "tb_vec2": dict(x=ONE),
        "tb_grid_def": dict(width=2, height=2),
        "tb_unit_def": dict(radius=ONE // 4, sight=2 * ONE),
        "tb_capacity": dict(bodies=8, projectiles=8, rewindable=2, rewind_steps=4),
        "tb_game_def": dict(seats=1, input_bytes=4, state_bytes=4),
        "tb_player": dict(kind=1),
    }
    for field, given in (sound.get(name, {}) | fields).items():
        setattr(value, field, given)
    return value


def extreme(kind):
    if kind is c.c_double:
        return RNG.choice([math.nan, math.inf, -1, 0, 0.5, 1e18, 1e300])
    if issubclass(kind, c.Array):
        return kind(*(extreme(kind._type_) for _ in range(kind._length_)))
    return spoil(kind()) if issubclass(kind, c.Structure) else RNG.choice(EXTREMES)


def spoil(struct):
    for name, kind in struct._fields_:
        if name != "size" and RNG.random() < max(0.15, 1.5 / len(struct._fields_)):
            setattr(struct, name, extreme(kind))
    return struct


class Fixture:
    """One of each handle and id, made when a call first asks for it."""

    def __init__(self, **known):
        self.known, self.owned = known, []

    def make(self, name, **given):
        code, arguments = Call(ITEMS[name], self, **given).run()
        assert code >= 0, f"{name}: {LIBRARY.tb_last_error()}"
        return arguments[-1]

    def __getitem__(self, kind):
        if kind not in self.known:
            self.known[kind] = self.build(kind)
        return self.known[kind]

    def build(self, kind):
        if kind == "tb_session":
            session = self.make(RNG.choice(["tb_session_new"] * 3 + ["tb_session_serve", "tb_session_connect"]))[0]
            for _ in range(RNG.choice([0, 30, 30])):
                LIBRARY.tb_session_update(session, 1 / 60)
            return session
        if kind == "tb_world":
            world = self.make("tb_world_new")[0]
            self.make("tb_world_set_grid", world=world, costs=bytes([1, 1, 1, 0]))
            return world
        if kind == "tb_shape_id":
            return self.make("tb_world_add_shape")[0]
        if kind == "tb_joint_id":
            return self.make("tb_world_add_joint", a=self.build("tb_body_id"))[0]
        if kind == "tb_character":
            return self.make("tb_character_new", body=self.make("tb_world_spawn", **{"def": KINEMATIC})[0])[0]
        makers = {
            "tb_body_id": "tb_world_spawn",
            "tb_projectile_id": "tb_world_fire",
            "tb_transport": "tb_transport_manual",
        }
        return self.make(makers.get(kind, f"{kind}_new"))[0]

    def checksum(self):
        return self.make("tb_world_checksum")[0]

    def free(self):
        for kind, handle in self.owned:
            assert getattr(LIBRARY, f"{kind}_free")(handle) == 0


class Call:
    """A function with sound arguments, or with `wild` ones that are at least pointers to enough memory."""

    def __init__(self, item, fixture, wild=False, **given):
        self.item, self.fixture, self.wild, self.arguments = item, fixture, wild, []
        for before, member in zip([None, *item.members], item.members):
            self.arguments.append(given[member.name] if member.name in given else self.argument(member, before))

    def argument(self, member, before):
        role, name = member.role, member.type
        if name == "usize" and not role:
            held = self.arguments[-1]
            return c.sizeof(held) if before.role == "Fill" else len(held)
        if role in HANDLES:
            return self.fixture[name]
        if role == "Text":
            return c.create_string_buffer(TEXTS.get(member.name, "1").encode())
        if role in ("New", "Lent"):
            return (c.c_void_p * 1)()
        if role in ("Def", "OptionalDef", "Defs", "In", "InOut", "Array", "InOutArray"):
            length = {"u8": 4, "tb_vec2": 3}.get(name, 1)
            return (TYPES[name] * length)(*(self.value(name) for _ in range(length)))
        if role:
            return (TYPES[name] * (4096 if "Buffer" in role else 1))()
        return 2 if member.name in ("frames", "depth") and "sync" in self.item.name else self.value(name)

    def value(self, name):
        if name in CALLBACKS:
            return CALLBACKS[name]
        if name.endswith("_id") and name != "tb_peer_id" or name == "tb_character":
            return extreme(TYPES[name]) if self.wild and RNG.random() < 0.1 else self.fixture[name]
        if name == "tb_terrain_def":
            ground = self.fixture.make("tb_world_spawn", **{"def": (TYPES["tb_body_def"] * 1)(define("tb_body_def", kind=0))})
            terrain = define(name, body=ground[0], extent=define("tb_vec2", x=4 * ONE, y=4 * ONE))
            return spoil(terrain) if self.wild else terrain
        if issubclass(TYPES[name], c.Structure):
            return spoil(define(name)) if self.wild else define(name)
        return extreme(TYPES[name]) if self.wild else 0

    def run(self):
        code = getattr(LIBRARY, self.item.name)(*self.arguments)
        last = self.item.members[-1] if self.item.members else None
        if last and last.role == "New" and code == 0:
            self.fixture.owned.append((last.type, self.arguments[-1][0]))
        return code, self.arguments


def attempt(item, known, wild=False, null=None, **given):
    """The name of the result. A refusal must have a message, and leave the world as it was."""
    fixture = Fixture(**known)
    if item.name.endswith("_unit"):
        fixture.make("tb_world_set_unit")
    call = Call(item, fixture, wild, **given)
    call.arguments = [None if one.name == null else value for one, value in zip(item.members, call.arguments)]
    has_world = "tb_world" in fixture.known
    before = has_world and fixture.checksum()
    code, _ = call.run()
    name = CODES[code] if item.type.strip() == "tb_result" else "TB_OK"
    context = f"{item.name} {given}: {name}, {LIBRARY.tb_last_error()}"
    assert name != "TB_ERROR_PANIC", context
    if name.startswith("TB_ERROR"):
        assert LIBRARY.tb_last_error() and before == (has_world and fixture.checksum()), context
    elif wild and has_world:
        fixture.make("tb_world_step")
    fixture.free()
    TALLY[name] += 1
    return name


def sweep(item, **known):
    for member in item.members:
        if member.role and member.role not in MAY_BE_NULL:
            results = {attempt(item, known, null=member.name) for _ in range(3)} - {"TB_ERROR_NULL"}
            # A call that is not for this kind of session, or lacks its file, may say that first.
            sound = {attempt(item, known) for _ in range(12 * bool(results))}
            assert all("ERROR" in name for name in results) and results <= sound, (item.name, member.name, results)
        elif member.type in STALE and not member.role and item.name not in TAKE_ANY_ID:
            assert attempt(item, known, **{member.name: 99 * ONE}) == "TB_ERROR_STALE_ID", (item.name, member.name)
        if "Buffer" in member.role:
            attempt(item, known, null=member.name, capacity=0)
    for _ in range(60):
        attempt(item, known, wild=True)


@TYPES["tb_tick_fn"]
def on_tick(_user, tick, _world, _state):
    # An exception cannot leave a callback, so the list says whether these were all swept.
    while IN_TICK and SWEEPING_TICK:
        sweep(IN_TICK[-1], tb_tick=tick)
        IN_TICK.pop()
    return 0


TALLY, SWEEPING_TICK = Counter(), False
CALLBACKS = {"tb_start_fn": TYPES["tb_start_fn"](lambda *_: 0), "tb_tick_fn": on_tick}
KINEMATIC = (TYPES["tb_body_def"] * 1)(define("tb_body_def", kind=1))
STALE = ("tb_body_id", "tb_shape_id", "tb_joint_id", "tb_projectile_id")
# These keep an id, or look for one that may be gone by now.
TAKE_ANY_ID = ("tb_character_new", "tb_past_body_pose", "tb_tick_set_owner")
IN_TICK = [item for item in FUNCTIONS if item.name.startswith("tb_tick_")]

for item in FUNCTIONS:
    if item not in IN_TICK and not item.name.endswith("_free"):
        sweep(item)
SWEEPING_TICK = True
offline = Fixture().make("tb_session_new")[0]
for _ in range(60):
    LIBRARY.tb_session_update(offline, 1 / 60)
assert not IN_TICK and TALLY["TB_ERROR_TOO_SMALL"], IN_TICK
print(
    f"{len(FUNCTIONS)} functions, {TALLY.total()} calls:", ", ".join(f"{n} {name}" for name, n in TALLY.most_common())
)
