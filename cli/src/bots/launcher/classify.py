"""Says whether a file is a Kaggle agent, without running it, and which Python this is."""

import ast
import sys

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.ImportFrom)


def reads_input(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id == "input"
    return any(getattr(node, field, "") in ("stdin", "fileinput") for field in ("id", "attr"))


def takes_an_observation(node: ast.AST) -> bool:
    return isinstance(node, ast.arg) and node.arg.lstrip("_").startswith("obs")


def is_agent(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        # Run as a script, it gets Python's own error message.
        return False
    nodes = list(ast.walk(tree))
    statements = [node for node in tree.body if not is_docstring_or_greeting(node)]
    ends_with_a_definition = bool(statements) and isinstance(statements[-1], DEFINITIONS)
    looks_like_an_agent = ends_with_a_definition or any(map(takes_an_observation, nodes))
    return looks_like_an_agent and not any(map(reads_input, nodes))


def is_docstring_or_greeting(statement: ast.stmt) -> bool:
    """A bare constant, or a `print` of constants. Neither makes a file a line program."""
    value = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(value, ast.Call) and getattr(value.func, "id", "") == "print":
        return all(isinstance(argument, ast.Constant) for argument in value.args)
    return isinstance(value, ast.Constant)


print("agent" if is_agent(sys.argv[1]) else "lines", sys.executable)
