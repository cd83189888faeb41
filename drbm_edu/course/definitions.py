"""Which of a lesson's statements a piece of code needs, worked out without running any."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

Definition = ast.FunctionDef | ast.ClassDef
# These change their first argument, as in np.fill_diagonal(J, 0).
IN_PLACE = ("fill_diagonal", "shuffle", "copyto", "put", "putmask", "place", "at")


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    text: str  # with the comments and blank lines above it

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def uses(self) -> set[str]:
        """The global names that it reads, at once or when its functions are called."""
        return set(_globals_read(self._table))

    @cached_property
    def binds(self) -> set[str]:
        symbols = self._table.get_symbols()
        bound = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
        # From Python 3.12 the table counts the k of [k for k in ks] among the module's names.
        loops = [part for part in ast.walk(self.node) if isinstance(part, ast.comprehension)]
        return bound - {name for loop in loops for name in _names_in(loop.target)}

    @cached_property
    def changes(self) -> set[str]:
        """The names whose values it may alter, as J[0] = 1 and J.sort() do."""
        if isinstance(self.node, Definition):
            return set()
        altered = {name for part in ast.walk(self.node) for name in _altered_by(part)}
        generators = {name for name in self.uses if "rng" in name}  # each draw moves the next
        return altered | generators

    def replaces(self, name: str) -> bool:
        """Whether it binds the name for certain, so that earlier values no longer count."""
        is_certain = isinstance(self.node, Definition | ast.Assign | ast.AnnAssign)
        return name in self.binds and (is_certain or self.is_import)

    @cached_property
    def _table(self) -> symtable.SymbolTable:
        return symtable.symtable(ast.unparse(self.node), "<lesson>", "exec")


def statements(source: str) -> list[Statement]:
    """The statements of a cell, less its lines for IPython, such as %time."""
    source = re.sub(r"(?m)^[%!].*", "", source)
    lines = f"{source}\n".splitlines(keepends=True)
    found: list[Statement] = []
    start = 0
    for node in ast.parse(source).body:
        end = node.end_lineno or start
        if end == start:  # it follows a semicolon
            found[-1:] = _apart(found[-1], node)
        else:
            found.append(Statement(node, "".join(lines[start:end])))
        start = end
    return found


def joined(chosen: Iterable[Statement]) -> str:
    return "".join(statement.text for statement in chosen).strip()


def used_by(code: Iterable[Statement]) -> set[str]:
    return {name for statement in code for name in statement.uses}


def needed(names: Iterable[str], above: list[Statement]) -> list[Statement]:
    """Those of the statements that give these names their values, and all that they need too."""
    found: set[int] = set()
    waiting = [(name, len(above)) for name in names]
    while waiting:
        for place in set(_makers(*waiting.pop(), above)) - found:
            found.add(place)
            statement = above[place]
            waiting += [(name, place) for name in statement.uses]
            if _holds_a_function(statement):  # which reads its names only when it is called
                waiting += [(name, len(above)) for name in statement.uses]
    return [above[place] for place in sorted(found)]


def _makers(name: str, end: int, above: list[Statement]) -> list[int]:
    """The places, before `end`, of the name's last definition and of the changes to it since."""
    places = []
    for place in reversed(range(end)):
        statement = above[place]
        if statement.is_import and name in statement.binds:
            return [place]  # plt.plot(x) is no change to plt
        if name in statement.binds | statement.changes:
            places.append(place)
        if statement.replaces(name):
            return places
    return places if any(name in above[place].binds for place in places) else []


def _apart(first: Statement, second: ast.stmt) -> list[Statement]:
    """Two statements that share a line, each on its own."""
    return [Statement(node, f"{ast.unparse(node)}\n") for node in (first.node, second)]


def _holds_a_function(statement: Statement) -> bool:
    return any(isinstance(part, ast.FunctionDef | ast.Lambda) for part in ast.walk(statement.node))


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _altered_by(node: ast.AST) -> set[str]:
    match node:
        case ast.Subscript(target, _, ast.Store()) | ast.Attribute(target, _, ast.Store()):
            return _owner(target)
        case ast.Expr(ast.Call(ast.Attribute(_, method), [first, *_])) if method in IN_PLACE:
            return _owner(first)
        case ast.Expr(ast.Call(ast.Attribute(target))):
            return _owner(target)
    return set()


def _owner(node: ast.expr) -> set[str]:
    """The J of J.T[0]."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
