#!/usr/bin/env python3
"""Writes the C headers of both libraries from their Rust source. With --check, fails if one is stale."""

import sys
import textwrap

sys.dont_write_bytecode = True
import abi

RULES = """\
Tickback: deterministic fixed-point 2D physics with exact snapshots and rollback. For C99 and C++11.

Results. A call that can fail returns a tb_result, which is negative for an error; tb_last_error has the message. A
refused call changes nothing. A null pointer is an error unless it is said to be allowed. Freeing null does nothing.

Definitions start with their size. Make each with its _init call, then set the fields that you want:

    tb_body_def body;
    tb_body_def_init(&body, sizeof body);
    body.kind = TB_BODY_KIND_DYNAMIC;

Growth. In every later version, calls and constants keep their meaning. Definitions, and the structs that a call
fills given their `size`, may gain fields at the end, and the library touches only as much as the host has. Other
structs keep their size, and gain fields only in place of `spare` words, which a library that lacks the field sets to
zero. No struct has hidden padding. Do not name `reserved` or `spare` fields.

Lists. A call that takes a buffer, its `capacity` and a `count` sets the count to the number of items that there are.
If they do not all fit, it writes those that do and gives TB_ERROR_TOO_SMALL. The buffer may be null if its capacity
is zero. The count of a text includes its closing zero. An array may be null if it is empty. The library keeps no
pointer to an argument.

Handles may move between threads. One call at a time may use each; another gets TB_ERROR_BUSY. A handle must not be
used once it is freed: that, and a pointer to too little memory, are the mistakes that the library cannot catch."""

MACROS = """\
/** A constant as a tb_fx, such as TB_FX(9.81). For a value that may be NaN or out of range, use tb_fx_from_double. */
#define TB_FX(value) ((tb_fx)((value) * 4294967296.0 + ((value) < 0 ? -0.5 : 0.5)))
"""

NET_RULES = """\
Tickback's sessions, replays and smoothing, for a game written in the host's language. The rules of tickback.h hold
here too. Link this library in place of the core's: it has all that both headers declare."""

TYPES = {"usize": "size_t", "f64": "double", "c_char": "char", "c_void": "void", "": "void"}
TYPES |= {f"{sign[0]}{bits}": f"{sign}{bits}_t" for sign in ("int", "uint") for bits in (8, 16, 32, 64)}
READ_ONLY = {"Shared", "In", "Def", "OptionalDef", "Defs", "Array", "Text", "*const"}


def declare(member):
    stars = "" if not member.role else "**" if member.role in ("New", "Lent") else "*"
    const = "const " if member.role in READ_ONLY else ""
    length = f"[{member.length}]" if member.length else ""
    name = "void" if member.role and member.type == "u8" else TYPES.get(member.type, member.type)
    return f"{const}{name} {stars}{member.name}{length}"


def comment(lines, indent=""):
    if len(lines) == 1 and len(indent + lines[0]) <= 113:
        return f"{indent}/** {lines[0]} */\n"
    body = "".join(f"{indent} * {line}".rstrip() + "\n" for line in lines)
    return f"{indent}/**\n{body}{indent} */\n" if lines else ""


def signature(start, members):
    """A declaration's parameters, broken between them at 120 columns."""
    whole = ", ".join(declare(one).replace(" ", "\0") for one in members) or "void"
    lines = textwrap.wrap(f"{start.replace(' ', chr(0))}({whole});", 120, subsequent_indent="    ")
    return "\n".join(lines).replace("\0", " ") + "\n"


def remarks(members):
    optional = " and ".join(f"`{one.name}`" for one in members if one.role in ("Optional", "OptionalDef"))
    missing = [f"If there is no `{one.name}`, it gives `TB_NONE`." for one in members if one.role == "Maybe"]
    return [f"{optional} may be null."] * bool(optional) + missing


def render(item):
    if item.kind == "const":
        value = f"({item.value})" if item.value[0] == "-" else item.value + "u" * item.value.startswith("0x")
        return f"{comment(item.doc)}#define {item.name} {value}\n"
    if item.kind == "alias":
        return f"\n{comment(item.doc)}typedef {TYPES[item.type]} {item.name};\n"
    if item.kind == "handle":
        return f"\n{comment(item.doc)}typedef struct {item.name} {item.name};\n"
    if item.kind == "struct":
        fields = "".join(f"{comment(one.doc, '    ')}    {declare(one)};\n" for one in item.members)
        return f"\n{comment(item.doc)}typedef struct {item.name} {{\n{fields}}} {item.name};\n"
    if item.kind == "callback":
        start = f"typedef {TYPES.get(item.type, item.type)} (*{item.name})"
    else:
        start = declare(abi.member(item.name, item.type.strip() or "c_void"))
    return f"\n{comment(item.doc + remarks(item.members))}{signature(start, item.members)}"


def section(doc, items):
    # A sorted list keeps the order of equals, so types come first and all else stays as it is in the source.
    items = sorted(items, key=lambda item: item.kind == "function")
    loose = lambda item: item.kind == "const" and not item.type.startswith("tb_")
    title = "\n".join(f" * {line}".rstrip() for line in doc)
    return f"\n/* {'-' * 117}\n{title}\n */\n" + "".join("\n" * loose(item) + render(item) for item in items)


def header(crate, name, rules, includes, macros=""):
    guard = f"{name.upper()}_H"
    text = "/* Generated by core/ffi/generate.py from the Rust source. Do not edit. */\n\n"
    text += f"{comment(rules.splitlines())}\n#ifndef {guard}\n#define {guard}\n\n{includes}\n{macros}"
    text += '#ifdef __cplusplus\nextern "C" {\n#endif\n'
    text += "".join(section(*module) for module in abi.read(crate))
    text += "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n"
    # Some compilers read a header in the local code page.
    abi.write(f"{crate}/include/{name}.h", text.replace("±", "+/-").replace("²", "^2").encode("ascii").decode())


header("core/ffi", "tickback", RULES, "#include <stddef.h>\n#include <stdint.h>\n", MACROS + "\n")
header("net-std/ffi", "tickback_net", NET_RULES, '#include "tickback.h"\n')
