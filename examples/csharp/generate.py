#!/usr/bin/env python3
"""Writes the C# binding's declarations and methods from the ABI's Rust source. With --check, fails if they are stale.

A function becomes a member of the type that its name starts with. The role of each pointer says what it turns into: a
span, a return value, a nullable. What has no such form is in the other files of Tickback/.
"""

import re
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "core/ffi"))
import abi

ITEMS = {item.name: item for crate in abi.MODULES for _, items in abi.read(crate) for item in items}
PLAIN = {"u8": "byte", "u16": "ushort", "u32": "uint", "u64": "ulong", "i16": "short", "i32": "int", "i64": "long"}
PLAIN |= {"f64": "double", "usize": "UIntPtr", "c_char": "byte", "c_void": "void", "": "void"}
ENUMS = {item.type for item in ITEMS.values() if item.kind == "const" and item.type in ITEMS}
RENAMED = {"tb_event": "WorldEvent", "tb_result": "Result", "tb_body": "BodyRef", "tb_shape": "ShapeRef"}
RENAMED |= {"tb_joint": "JointRef", "tb_projectile": "ProjectileRef", "tb_past": "tb_world"}
WRITTEN_BY_HAND = re.compile(
    r"tb_(fx|angle|vec2)(_|$)|tb_(bool|alloc|free|last_error|\w*version|simulation_revision)$|.*_(init|free)$"
    r"|tb_grid_find_path|tb_game_new|tb_rng_shuffle|tb_session_world"
)
INPUT_ARRAYS, OUTPUTS = ("Array", "Defs"), ("Out", "Optional", "Maybe", "Fill", "New", "Buffer", "TextBuffer")
BIT_SETS = ("mask", "layers", "pierce", "bounce", "word", "rgb", "seed", "version")

# C# counts with `int`. A negative one reaches the library as a huge number, which it refuses.
for counter in (one for item in ITEMS.values() for one in item.members):
    if counter.type == "u32" and counter.name not in BIT_SETS:
        counter.type = "i32"


def pascal(name):
    return "".join(part.capitalize() for part in name.lower().removeprefix("tb_").split("_"))


def camel(name):
    name = name[0] + pascal(name)[1:]
    return "@" + name if name in ("event", "checked", "fixed", "params", "out", "lock") else name


def is_def(name):
    return f"{name}_init" in ITEMS


def public(name):
    """The type as users see it."""
    return PLAIN.get(name) or {"tb_bool": "bool"}.get(name) or RENAMED.get(name) or pascal(name)


def stored(name):
    """The type as it lies in memory."""
    return "uint" if name == "tb_bool" else public(name) + ".Raw" * is_def(name)


def raw(name):
    """The type as it is passed by value. A struct around an integer is not passed like one on every CPU."""
    return PLAIN[ITEMS[name].type] if name in ITEMS and ITEMS[name].kind == "alias" else stored(name)


def native(member):
    if member.role in ("Handle", "Shared") or member.role == "*mut" and member.type != "u8":
        return "IntPtr"
    if member.role in ("New", "Lent"):
        return "IntPtr*"
    return stored(member.type) + "*" if member.role else raw(member.type)


def to_raw(name, value):
    if name == "tb_bool":
        return f"{value} ? 1u : 0u"
    return value if raw(name) == stored(name) else f"({raw(name)}){value}" if name in ENUMS else f"{value}.Bits"


def doc(lines):
    text = re.sub(r"`([^`]*)`", r"<c>\1</c>", escape(" ".join(lines)))
    return [f"/// {line}" for line in textwrap.wrap(f"<summary>{text}</summary>", 104)] if lines else []


def block(head, body):
    return [head, "{", *(f"    {line}".rstrip() for line in body), "}"]


class Call:
    """One way to call a function: the parameters that C# takes, and what it passes on."""

    def __init__(self, function, receiver, into_span):
        self.takes, self.passes, self.before, self.pins, self.alive = [], [], [], [], []
        self.result, members = None, list(function.members)
        for index, member in enumerate(members):
            if member.role in OUTPUTS:
                self.output(member, into_span)
                break
            if member.type != "usize":
                self.input(member, receiver[index] if index < len(receiver) else None)
        for index in reversed(range(len(self.takes))):
            if "? " not in self.takes[index] and not self.takes[index].startswith("Span<"):
                break
            self.takes[index] += " = null" * (not into_span)

    def input(self, member, own):
        name, role, kind = own or camel(member.name), member.role, public(member.type)
        pointer = f"{member.name}Pointer"
        passes = pointer
        if role in ("Handle", "Shared"):
            passes = f"PointerOf({name})"
            self.alive.append(name)
        elif role in ("Def", "OptionalDef"):
            source = f"({name} ?? {kind}.Defaults)" if role == "OptionalDef" else name
            self.pins.append(f"fixed ({kind}.Raw* {pointer} = &{source}.raw)")
            kind += "?" * (role == "OptionalDef")
        elif role in ("In", "InOut"):
            self.pins.append(f"fixed ({kind}* {pointer} = &{name})")
        elif role in INPUT_ARRAYS:
            source = f"Array.ConvertAll({name}, one => one.raw)" if role == "Defs" else name
            self.pins.append(f"fixed ({stored(member.type)}* {pointer} = {source})")
            passes = f"{pointer}, (UIntPtr){name}.Length"
            kind = f"{kind}[]" if role == "Defs" else f"ReadOnlySpan<{kind}>"
        elif role == "Text":
            self.pins.append(f"fixed (byte* {pointer} = Utf8({name}))")
            kind = "string"
        else:
            passes = to_raw(member.type, name)
        self.passes.append(passes)
        self.takes += [] if own else [f"{kind} {name}"]

    def output(self, member, into_span):
        self.result, kind = member, public(member.type)
        if member.role in ("Buffer", "TextBuffer"):
            self.takes += [f"Span<{kind}> into"] * into_span
            self.before.append("UIntPtr count;")
            self.pins.append(f"fixed ({kind}* intoPointer = into)")
            self.passes.append("intoPointer, (UIntPtr)into.Length, &count")
        else:
            kind = "IntPtr" if member.role == "New" else stored(member.type)
            self.before.append(f"{kind} result;")
            self.passes.append("&result" + f", (UIntPtr)sizeof({kind})" * (member.role == "Fill"))

    def statements(self, function):
        invoke = f"code = Native.{function.name}({', '.join(self.passes)});"
        keep = [f"GC.KeepAlive({name});" for name in self.alive]
        return [*self.before, "int code;", *self.pins, "    " * bool(self.pins) + invoke, *keep]


def ending(call):
    """The return type, and the statements after the native call."""
    if not call.result:
        return "void", ["Check(code);"]
    role, name = call.result.role, call.result.type
    value = "result != 0" if name == "tb_bool" else f"new {public(name)}(result)" if is_def(name) else "result"
    if role == "Maybe":
        return f"{public(name)}?", [f"return Check(code) ? {value} : ({public(name)}?)null;"]
    if role == "New":
        owners = "".join(f", {handle}" for handle in call.alive)
        return public(name), ["Check(code);", f"return new {public(name)}(result{owners});"]
    return public(name), ["Check(code);", f"return {value};"]


def place(function):
    """The type that a function belongs to, its name there, and the parameters that the receiver supplies."""
    types = [name for name, item in ITEMS.items() if item.kind in ("handle", "struct")] + list(RENAMED)
    owner = max((name for name in types if function.name.startswith(name + "_")), key=len)
    name, first = pascal(function.name[len(owner) + 1 :].removeprefix("get_")), function.members[0]
    if owner == "tb_past":
        return "tb_world", name + "At", ["this"]
    if owner not in ITEMS:
        return owner, name, ["World", "Id"]
    return owner, name, ["this"] * (first.type == owner and first.role not in OUTPUTS)


def methods(function):
    owner, name, receiver = place(function)
    call, lines = Call(function, receiver, False), doc(function.doc)
    start, takes = "public " + "static " * (not receiver), ", ".join(call.takes)
    role = call.result.role if call.result else ""
    if role in ("Buffer", "TextBuffer"):
        kind, is_text = public(call.result.type), role == "TextBuffer"
        done = "Encoding.UTF8.GetString(into, 0, (int)count - 1)" if is_text else "into"
        again = [f"if (Fits(code, count, ref into)) return {done};"]
        loop = block(f"for (var into = Array.Empty<{kind}>();;)", call.statements(function) + again)
        lines += block(f"{start}{'string' if is_text else kind + '[]'} {name}({takes})", loop)
        if not is_text:
            call = Call(function, receiver, True)
            lines += ["", *doc([*function.doc, "It fills a span without allocating, and returns the count."])]
            body = [*call.statements(function), "Check(code);", "return (int)count;"]
            lines += block(f"{start}int {name}({', '.join(call.takes)})", body)
        return owner, lines
    kind, after = ending(call)
    body = call.statements(function) + after
    if name == "New" and role == "New":
        body[-1] = f"Adopt(result{''.join(', ' + handle for handle in call.alive)});"
        return owner, lines + block(f"public {kind}({takes})", body)
    if receiver and not takes and role in ("Out", "Fill") and function.members[0].role in ("Shared", "In"):
        return owner, lines + block(f"{start}{kind} {name}", block("get", body))
    return owner, lines + block(f"{start}{kind} {'Create' if name == 'New' else name}({takes})", body)


def size_of(name):
    if name not in ITEMS:
        return int(name[1:]) // 8
    item = ITEMS[name]
    return (
        size_of(item.type)
        if item.kind == "alias"
        else sum(size_of(one.type) * (one.length or 1) for one in item.members)
    )


def view(item, array):
    """The bytes of a struct that count. The span points into the struct, so it must not outlive the variable."""
    counted = ".Slice(0, Length)" * any(one.name == "length" for one in item.members)
    span = f"MemoryMarshal.CreateSpan(ref {array.name}[0], {array.length}){counted}"
    return [*doc(["Its bytes, for as long as this variable lasts."]), f"public ReadOnlySpan<byte> Span => {span};"]


def fields(item, prefix):
    """A struct's fields as they lie in memory, and its members as users see them. `prefix` leads to the former."""
    memory, members = [], []
    for one in item.members:
        name, kind, hidden = pascal(one.name), public(one.type), camel(one.name)
        at, private = prefix + hidden, one.name in ("size", "reserved", "spare", "opaque")
        if one.length:
            size = one.length * size_of(one.type)
            memory.append(f"internal fixed byte {hidden}[{size}];")
            span = f"MemoryMarshal.Cast<byte, {kind}>(MemoryMarshal.CreateSpan(ref {at}[0], {size}))"
            if prefix:
                members += [*doc(one.doc), f"public Span<{kind}> {name} => {span};"]
            elif not private:
                members += view(item, one)
        elif not (prefix or private or one.type == "tb_bool"):
            memory += [*doc(one.doc), f"public {kind} {name};"]
        else:
            memory.append(f"internal {stored(one.type)} {hidden};")
            read, write = (f"{at} != 0", "value ? 1u : 0u") if one.type == "tb_bool" else (at, "value")
            if not private:
                members += [*doc(one.doc), f"public {kind} {name} {{ get => {read}; set => {at} = {write}; }}"]
    return memory, members


def definition(item):
    name, (memory, members) = public(item.name), fields(item, "raw.")
    init = [f"fixed (Raw* pointer = &raw) Check(Native.{item.name}_init(pointer, (UIntPtr)sizeof(Raw)));"]
    body = [*block("internal struct Raw", memory), "", "internal Raw raw;"]
    body += [
        f"internal static readonly {name} Defaults = new {name}();",
        f"internal {name}(Raw raw) => this.raw = raw;",
    ]
    body += ["", *doc(["The defaults."]), *block(f"public {name}()", init), "", *members]
    return f"public sealed unsafe partial class {name}", body


def identifier(name):
    return f"public readonly struct {name} : IEquatable<{name}>", [
        "public readonly ulong Bits;",
        f"public {name}(ulong bits) => Bits = bits;",
        f"public bool Equals({name} other) => Bits == other.Bits;",
        f"public override bool Equals(object? other) => other is {name} id && Equals(id);",
        "public override int GetHashCode() => Bits.GetHashCode();",
        f'public override string ToString() => $"{name}({{Bits:x}})";',
        *(f"public static bool operator {sign}({name} a, {name} b) => a.Bits {sign} b.Bits;" for sign in ("==", "!=")),
    ]


def declaration(item):
    name = public(item.name)
    if item.kind == "handle":
        body = [f"internal {name}(IntPtr pointer, params NativeObject[] needs) => Adopt(pointer, needs);"]
        free = f"Native.{item.name}_free(pointer)" if f"{item.name}_free" in ITEMS else "0"
        body.append(f"private protected override int Free(IntPtr pointer) => {free};")
        return f"public {'sealed ' * (name != 'Game')}unsafe partial class {name} : NativeObject", body
    if item.kind == "struct":
        return (
            definition(item)
            if is_def(item.name)
            else (f"public unsafe partial struct {name}", sum(fields(item, ""), []))
        )
    if item.name in ENUMS:
        short = lambda one: pascal(one.name.lower().removeprefix(item.name).removeprefix("tb_error_"))
        values = [one for one in ITEMS.values() if one.kind == "const" and one.type == item.name]
        body = [line for one in values for line in (*doc(one.doc), f"{short(one)} = {one.value},")]
        return f"public enum {name} : {PLAIN[item.type]}", body
    return identifier(name)


def reference(owner):
    """A world and an id in it, which stand in for the first two parameters of the functions of `owner`."""
    name, key = public(owner), public(f"{owner}_id")
    body = ["public readonly World World;", f"public readonly {key} Id;"]
    body.append(f"internal {name}(World world, {key} id) => (World, Id) = (world, id);")
    indexer = [
        *doc([f"A {owner[3:]} in this world, to read or change."]),
        f"public {name} this[{key} id] => new {name}(this, id);",
    ]
    return (f"public readonly unsafe struct {name}", body), indexer


def imports():
    lines = []
    for item in ITEMS.values():
        takes = ", ".join(f"{native(one)} {camel(one.name)}" for one in item.members if item.kind != "struct")
        gives = "void*" if "*" in item.type else raw(item.type.strip()) if item.kind in ("function", "callback") else ""
        if item.kind == "function":
            lines += [
                "[DllImport(Library, CallingConvention = Cdecl)]",
                f"internal static extern {gives} {item.name}({takes});",
            ]
        elif item.kind == "callback":
            lines += ["[UnmanagedFunctionPointer(Cdecl)]", f"internal delegate {gives} {public(item.name)}({takes});"]
    return block("internal static unsafe partial class Native", lines)


def constants():
    loose = [item for item in ITEMS.values() if item.kind == "const" and item.type in PLAIN]
    lines = []
    for one in loose:
        value = "-1" if one.value == "0xFFFFFFFF" else one.value
        lines += [*doc(one.doc), f"public const int {pascal(one.name)} = {value};"]
    return block("public static partial class Library", lines)


def main():
    chosen = [item for item in ITEMS.values() if not WRITTEN_BY_HAND.match(item.name)]
    members = defaultdict(list)
    for owner, lines in (methods(item) for item in chosen if item.kind == "function"):
        members[owner] += ["", *lines]
    types = {item.name: declaration(item) for item in chosen if item.kind in ("alias", "struct", "handle")}
    for owner in [owner for owner in members if owner not in ITEMS]:
        types[owner], indexer = reference(owner)
        members["tb_world"] += ["", *indexer]
    lines = constants()
    for name, (head, body) in types.items():
        lines += ["", *doc(ITEMS[name].doc if name in ITEMS else []), *block(head, body + members[name])]
    top = ["// <auto-generated>By examples/csharp/generate.py from the Rust source. Do not edit.</auto-generated>"]
    top += ["#nullable enable", "#pragma warning disable 649 // The library writes these fields.", ""]
    top += [
        f"using {name};" for name in ("System", "System.Runtime.InteropServices", "System.Text", "static Tickback.Glue")
    ]
    text = "\n".join([*top, "", *block("namespace Tickback", [*lines, "", *imports()]), ""])
    abi.write("examples/csharp/Tickback/Generated.cs", text)


main()
