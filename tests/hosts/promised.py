#!/usr/bin/env python3
"""Fails unless the C ABI still has every line of tests/stored/abi.txt. With --add, appends what is new to that file.

A line is something that a compiled program relies on: a signature, a constant, a field's place or a struct's size.
"""

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "core/ffi"))
import abi

ITEMS = {item.name: item for crate in abi.MODULES for _, items in abi.read(crate) for item in items}
SIZED = {one.type for item in ITEMS.values() for one in item.members if one.role == "Fill"}
FILE = abi.ROOT / "tests/stored/abi.txt"


def size(member):
    """No struct has padding, or a field whose size depends on the CPU."""
    item = ITEMS.get(member.type)
    one = int(member.type[1:]) // 8 if not item else sum(map(size, item.members)) if item.members else size(item)
    return one * (getattr(member, "length", 0) or 1)


def spelling(member):
    return member.type + "*" * bool(member.role) + f"[{member.length}]" * bool(member.length)


def facts(item):
    if item.kind == "struct":
        offset = 0
        for one in item.members:
            if one.name not in ("reserved", "spare"):
                yield f"{item.name}.{one.name}: {spelling(one)} at {offset}"
            offset += size(one)
        if item.name not in SIZED:
            yield f"{item.name}: {offset} bytes"
    elif item.kind in ("function", "callback"):
        yield f"{item.name}({', '.join(map(spelling, item.members))}) {item.type}".strip()
    elif item.kind != "handle" and not item.name.startswith(("TB_VERSION", "TB_MAX_")):
        yield f"{item.name} = {item.value or item.type}"


present = [fact for item in ITEMS.values() for fact in facts(item)]
promised = FILE.read_text(encoding="utf-8").splitlines()
if broken := [fact for fact in promised if fact not in present]:
    sys.exit("programs built for an earlier release rely on:\n" + "\n".join(broken))
new = [fact for fact in present if fact not in promised]
if new and sys.argv[1:] != ["--add"]:
    sys.exit(f"the ABI has grown; raise the minor TB_VERSION and run {sys.argv[0]} --add:\n" + "\n".join(new))
if new:
    FILE.write_text("".join(f"{fact}\n" for fact in promised + new), encoding="utf-8", newline="\n")
