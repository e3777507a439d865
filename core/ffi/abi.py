"""Reads the ABI from the Rust source, which must be as rustfmt leaves it. Anything that it cannot read is an error.

cbindgen would give the C declarations, but not the role of each pointer (see src/glue), which the C# binding needs.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Each library's modules in the order of its header, in which a type must come before its uses.
MODULES = {
    "core/ffi": "library math/mod math/plane math/ease math/random world shape body body_changes joint event query "
    "contact explosion character projectile lag path ways unit sight terrain draw snapshot timeline/mod",
    "net-std/ffi": "game/tick game/mod transport session/settings session/mod session/reading session/view "
    "session/replay session/kill_cam",
}

DOC = r"((?:^ *///.*\n)*)"
ITEM = re.compile(
    DOC + r"((?:^#\[.*\n)*)^(?:pub(?:\(\w+\))? )?(?:"
    r"const (?P<const>TB_\w+): (?P<of>\w+) = (?P<value>[-\w]+);"
    r"|type (?P<callback>tb_\w+) =\s+Option<\s*unsafe extern \"C\" fn\((?P<takes>[^)]*)\)(?: -> (?P<gives>\w+))?,?\s*>;"
    r"|type (?P<alias>tb_\w+) = (?P<target>\w+);"
    r"|(?:struct|enum) (?P<struct>tb_\w+)(?: \{\n(?P<fields>(?:(?: .*)?\n)*?)\}|\(.*)"
    r"|(?:unsafe )?extern \"C\" fn (?P<function>tb_\w+)\((?P<params>[^)]*)\)(?: -> (?P<returns>[^{]+))? \{)",
    re.M,
)
FIELD = re.compile(DOC + r"^    (?:pub(?:\(\w+\))? )?(\w+): (.+),$", re.M)


@dataclass
class Member:
    """A field or parameter. `Out<tb_fx>` has the role Out and the type tb_fx; `[u8; 64]` has a length."""

    name: str
    type: str
    role: str = ""
    length: int = 0
    doc: list = field(default_factory=list)


@dataclass
class Item:
    kind: str  # const, alias, callback, struct, handle or function
    name: str
    doc: list
    type: str = ""
    value: str = ""
    members: list = field(default_factory=list)


def doc_lines(text):
    return [line.strip()[4:] for line in text.splitlines()]


def member(name, rust, doc=""):
    if array := re.fullmatch(r"\[(\w+); (\d+)\]", rust):
        return Member(name, array[1], length=int(array[2]), doc=doc_lines(doc))
    if rust in ("Text", "TextBuffer"):
        return Member(name, "c_char", rust, doc=doc_lines(doc))
    role, inner = re.fullmatch(r"(?:(\w+)<|(\*const|\*mut) )?(\w+)>?", rust).group(1, 3)
    return Member(name, inner, role or (rust.split()[0] if rust[0] == "*" else ""), doc=doc_lines(doc))


def parameters(text):
    return [member(*(part.strip() for part in one.split(":"))) for one in text.split(",") if one.strip()]


def item(found):
    doc = doc_lines(found[1])
    if found["const"]:
        return Item("const", found["const"], doc, found["of"], found["value"].replace("_", ""))
    if found["alias"]:
        return Item("alias", found["alias"], doc, found["target"])
    if found["callback"]:
        return Item("callback", found["callback"], doc, found["gives"] or "", members=parameters(found["takes"]))
    if found["function"]:
        return Item("function", found["function"], doc, found["returns"] or "", members=parameters(found["params"]))
    if "repr(C)" not in found[2]:
        return Item("handle", found["struct"], doc)
    fields = [member(name, rust, doc) for doc, name, rust in FIELD.findall(found["fields"])]
    if len(fields) != len(re.findall(r"^    [^/ ]", found["fields"], re.M)):
        sys.exit(f"cannot read every field of {found['struct']}")
    return Item("struct", found["struct"], doc, members=fields)


def read(crate):
    """Each module's opening comment and items."""
    source = ROOT / crate / "src"
    modules = []
    for name in MODULES[crate].split():
        text = (source / f"{name}.rs").read_text(encoding="utf-8")
        modules.append((doc_lines("".join(re.findall(r"^//!.*\n", text, re.M))), [*map(item, ITEM.finditer(text))]))
    exported = sum(path.read_text(encoding="utf-8").count("#[unsafe(no_mangle)]") for path in source.rglob("*.rs"))
    if exported != sum(one.kind == "function" for _, items in modules for one in items):
        sys.exit(f"{crate} exports a function that was not read; is its module in MODULES?")
    return modules


def write(path, text):
    """Writes a generated file, or with --check, fails if it is stale."""
    file = ROOT / path
    if "--check" not in sys.argv:
        file.write_text(text, encoding="utf-8", newline="\n")
    elif not file.exists() or file.read_text(encoding="utf-8") != text:
        sys.exit(f"{path} is stale; run {sys.argv[0]}")
