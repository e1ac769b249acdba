"""A name that the sibling's file has already must mean there what it means in the source."""

import builtins
import sys

from consistency.match.names import plain_name
from consistency.outline.module import Import, Module
from consistency.port.reads import Read, defines
from consistency.port.text import DeclineError

_WITH_TWINS = ("typing", "typing_extensions", "asyncio")  # they repeat names that other modules have


def require_same_meaning(name: str, old: Module, new: Module, target: Module) -> None:
    """`old` and `new` are the source. Names that both files had all along pass for twins."""
    ours, theirs = new.top.imports.get(name), target.top.imports.get(name)
    if name not in target.top.bound:
        return
    if name not in new.top.bound:
        differs = hasattr(builtins, name)
    elif ours and theirs:
        differs = plain_name(_last_name(ours)) != plain_name(_last_name(theirs))
        differs |= (ours.name is None) != (theirs.name is None) and _full_name(ours) != _full_name(theirs)
        differs |= _from_elsewhere(ours, theirs, is_new=name not in old.top.bound)
    elif name not in old.top.bound:
        values = _values(name, new), _values(name, target)
        differs = bool(values[0] and values[1] and values[0] != values[1])
        differs |= any(imported and imported.name is None for imported in (ours, theirs))
    else:
        differs = False
    if differs:
        raise DeclineError(f"`{name}` means something else in the sibling's file")


def _from_elsewhere(ours: Import, theirs: Import, is_new: bool) -> bool:
    """The same name from another library. Within one project, each sibling may well have its own."""
    packages = {"" if imported.level else imported.module.partition(".")[0] for imported in (ours, theirs)}
    if len(set(map(plain_name, packages))) == 1 or "" in packages or not packages.isdisjoint(_WITH_TWINS):
        return False
    return is_new or packages <= sys.stdlib_module_names


def require_at_run_time(read: Read, source: Module, target: Module) -> None:
    """What is imported for type checkers alone serves only postponed annotations."""
    name = read.name
    if read.in_annotation and _postpones_annotations(target):
        return
    holder = target if name in target.top.bound else source
    if _is_for_type_checking(name, holder) and (read.in_annotation or not _is_for_type_checking(name, source)):
        raise DeclineError(f"the sibling would have `{name}` for type checking only, and need it at run time")


def _is_for_type_checking(name: str, module: Module) -> bool:
    imported = module.top.imports.get(name)
    holder = imported and imported.statement.parent
    if not holder or holder.kind != "if" or "TYPE_CHECKING" not in holder.key:
        return False
    return all(name not in defines(s) for s in module.top.statement.children if s is not holder)


def _postpones_annotations(module: Module) -> bool:
    imported = module.top.imports.get("annotations")
    return bool(imported and imported.module == "__future__")


def _last_name(imported: Import) -> str:
    return imported.name or imported.module.split(".")[-1 if imported.alias.asname else 0]


def _full_name(imported: Import) -> str:
    return ".".join(filter(None, (imported.module, imported.name)))


def _values(name: str, module: Module) -> list[str]:
    return [s.key for s in module.top.statements if s.kind == "assign" and name in s.writes]
