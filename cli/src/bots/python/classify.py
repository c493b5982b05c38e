"""Says where this Python is installed, and then what each file is, without running any.

It reads a path on each line, in hexadecimal, and answers with a line of JSON.
"""

from __future__ import annotations

import ast
import json
import os
import re
import site
import sys

DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.ImportFrom)
FUNCTIONS = (ast.FunctionDef, ast.Lambda)
KAGGLE_FIELDS = {"lastOpponentAction", "episodeSteps", "signs"}
OBSERVATION_FIELDS = {"step", "reward"}
# A syntax tree can take a hundred times the memory of its source.
MAX_PARSED_BYTES = 16 * 1024 * 1024
MAX_IMPORTS = 200
MAX_NAME_LENGTH = 100


def reads_input(tree: ast.AST) -> bool:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "input":
            return True
        if isinstance(node, ast.Call) and opens_standard_input(node):
            return True
        if any(getattr(node, field, "") in ("stdin", "fileinput") for field in ("id", "attr")):
            return True
    return False


def opens_standard_input(call: ast.Call) -> bool:
    function = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    first = getattr(call.args[0], "value", None) if call.args else None
    is_opening = function in ("open", "fdopen") or (function == "read" and len(call.args) == 2)
    return is_opening and first in (0, "/dev/stdin")


def parameters(function: ast.FunctionDef | ast.Lambda) -> list[str]:
    return [argument.arg for argument in function.args.args if argument.arg != "self"]


def names_used(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def reads_kaggles_fields(function: ast.FunctionDef | ast.Lambda) -> bool:
    for node in ast.walk(function):
        if isinstance(node, ast.Attribute):
            owner, field = node.value, node.attr
        elif isinstance(node, ast.Subscript):
            owner, field = node.value, str(getattr(node.slice, "value", ""))
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
            # As in `o.get("step")`.
            owner, field = node.func.value, str(getattr(node.args[0], "value", ""))
        else:
            continue
        is_of_first_parameter = [getattr(owner, "id", None)] == parameters(function)[:1]
        if field in KAGGLE_FIELDS or (field in OBSERVATION_FIELDS and is_of_first_parameter):
            return True
    return False


def takes_an_observation(function: ast.AST) -> bool:
    if not isinstance(function, FUNCTIONS) or not parameters(function):
        return False
    is_named_so = parameters(function)[0].lstrip("_") in ("obs", "observation", "observations")
    return is_named_so or reads_kaggles_fields(function)


def is_agent_function(name: str, definition: ast.AST) -> bool:
    """Whether it could hardly be anything else. A helper uses both of its arguments."""
    if not isinstance(definition, FUNCTIONS):
        return False
    names = parameters(definition)
    ignores_configuration = len(names) == 2 and names[1] not in names_used(definition)
    is_named_so = name.lower().endswith("agent")
    return is_named_so or takes_an_observation(definition) or ignores_configuration


def callables(tree: ast.Module) -> dict[str, ast.AST]:
    """The functions and classes at the top of a file, in the order in which Kaggle finds them."""
    found: dict[str, ast.AST] = {}
    for statement in tree.body:
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            found[statement.name] = statement
        elif isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda):
            found[getattr(statement.targets[0], "id", "")] = statement.value
    return found


def names_bound_last(tree: ast.Module) -> list[str]:
    """What is assigned or imported after the last function or class, and so may be the agent."""
    names: list[str] = []
    for statement in tree.body:
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            names.clear()
        elif isinstance(statement, ast.ImportFrom):
            names += [f"{statement.module}.{alias.name}" for alias in statement.names]
        elif isinstance(statement, ast.Assign):
            may_be_callable = (ast.Call, ast.Attribute, ast.Name, ast.Subscript)
            if isinstance(statement.value, may_be_callable):
                names += names_used(statement)
    return names


def has_an_agent(tree: ast.Module) -> bool:
    if any(is_agent_function(*item) for item in callables(tree).items()):
        return True
    # As in `agent = Bot().act`, or `from mine import agent`.
    bound_last = names_bound_last(tree)
    is_named_so = any("agent" in name.lower() for name in bound_last)
    return is_named_so or (bool(bound_last) and any(map(takes_an_observation, ast.walk(tree))))


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__name__" in names_used(statement.test)


def ends_with_a_kaggle_agent(tree: ast.Module) -> bool:
    """Stricter than `has_an_agent`, since a line program too may call its input an observation."""
    if not callables(tree):
        return False
    name, function = callables(tree).popitem()
    if not isinstance(function, FUNCTIONS):
        return False
    is_named_so = name == "agent" or takes_an_observation(function)
    return reads_kaggles_fields(function) or (is_named_so and len(parameters(function)) == 2)


def code_run_by(statements: list[ast.stmt], tree: ast.Module) -> list[ast.AST]:
    """The statements, and the functions and classes that they use, directly or not."""
    unused = callables(tree)
    found: list[ast.AST] = [*statements]
    for code in found:
        found += [unused.pop(name) for name in names_used(code) if name in unused]
    return found


def only_tries_its_agent(tree: ast.Module) -> bool:
    """Whether it is an agent that reads input only under `if __name__ == "__main__"`, if at all.

    A loop there that prompts for nothing, and answers without the agent, is a line program.
    """
    statements = [
        each for each in tree.body if not isinstance(each, (ast.FunctionDef, ast.ClassDef))
    ]
    on_loading = code_run_by([each for each in statements if not is_main_guard(each)], tree)
    if any(map(reads_input, on_loading)) or not ends_with_a_kaggle_agent(tree):
        return False
    by_hand = code_run_by([each for each in statements if is_main_guard(each)], tree)
    nodes = [node for code in by_hand for node in ast.walk(code)]
    has_loop = any(isinstance(node, (ast.While, ast.For)) for node in nodes)
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    prompts = any(getattr(call.func, "id", "") == "input" and call.args for call in calls)
    _, agent = callables(tree).popitem()
    is_a_line_program = has_loop and any(map(reads_input, by_hand)) and not prompts
    return agent in by_hand or not is_a_line_program


def is_docstring_or_greeting(statement: ast.stmt) -> bool:
    """A bare constant, or a `print` of constants. Neither makes a file a line program."""
    value = statement.value if isinstance(statement, ast.Expr) else None
    if isinstance(value, ast.Call) and getattr(value.func, "id", "") == "print":
        return all(isinstance(argument, ast.Constant) for argument in value.args)
    return isinstance(value, ast.Constant)


def plays_as_an_agent(tree: ast.Module) -> bool:
    if reads_input(tree):
        return only_tries_its_agent(tree)
    statements = [node for node in tree.body if not is_docstring_or_greeting(node)]
    ends_with_a_definition = bool(statements) and isinstance(statements[-1], DEFINITIONS)
    arguments = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    has_obs_parameter = any(name.lstrip("_").startswith("obs") for name in arguments)
    return ends_with_a_definition or has_obs_parameter or has_an_agent(tree)


def misplaced_helper(tree: ast.Module) -> dict[str, str] | None:
    """The last callable plays, even if it is a helper that stands below the agent."""
    defined = callables(tree)
    if len(defined) < 2 or names_bound_last(tree):
        return None
    *earlier, last = defined
    if "agent" in earlier and not last.lower().endswith("agent"):
        agents = ["agent"]
    elif not takes_an_observation(defined[last]) and not last.lower().endswith("agent"):
        agents = [name for name in earlier if takes_an_observation(defined[name])]
    else:
        return None
    is_a_wrapper = not names_used(defined[last]).isdisjoint(agents)
    if not agents or is_a_wrapper:
        return None
    return {"helper": last[:MAX_NAME_LENGTH], "agent": agents[-1][:MAX_NAME_LENGTH]}


def imports(tree: ast.Module) -> list[str]:
    """The modules that it imports, apart from Python's own and Kaggle's."""
    modules: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module or "")
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            function = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if function in ("import_module", "__import__"):
                modules.add(str(node.args[0].value))
    packages = {module.partition(".")[0][:MAX_NAME_LENGTH] for module in modules}
    provided = {"kaggle_environments", *getattr(sys, "stdlib_module_names", ())}
    return sorted(packages - provided)[:MAX_IMPORTS]


def is_for_another_contest(source: bytes) -> bool:
    """rpscontest.com's bots, often in Python 2, use two globals. freeCodeCamp's is `player`."""
    if re.search(rb"^def player\(\s*prev_(opponent_)?play\b", source, re.MULTILINE):
        return True
    sets_output = re.search(rb"\boutput[ \t]*=[^=]", source)
    tests_input = re.search(rb"\bif[ \t(]+(not[ \t]+)?input\b(?![ \t]*\()", source)
    has_letters = re.search(rb"[\"'](R|RPS)[\"']", source)
    return bool(sets_output and (tests_input or has_letters))


def classify(path: bytes) -> dict[str, object]:
    source = b""
    try:
        with open(path, "rb") as file:
            source = file.read(MAX_PARSED_BYTES + 1)
        if len(source) > MAX_PARSED_BYTES:
            return {"role": "bot", "protocol": "agent"}
        tree = ast.parse(source)
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        # Run as a line program, it gets Python's own error message.
        return {"role": "other_contest" if is_for_another_contest(source) else "bot"}
    is_agent = plays_as_an_agent(tree)
    if reads_input(tree) or (has_an_agent(tree) and any(map(takes_an_observation, ast.walk(tree)))):
        role = "bot"
    elif is_for_another_contest(source):
        role = "other_contest"
    else:
        role = "bot" if has_an_agent(tree) else "unclear"
    return {
        "role": role,
        "protocol": "agent" if is_agent else "lines",
        "imports": imports(tree),
        "misplaced_helper": misplaced_helper(tree) if is_agent else None,
    }


def installation() -> dict[str, object]:
    # This process is isolated, so it has left out the user's own packages.
    if os.path.isdir(site.getusersitepackages()):
        site.addsitedir(site.getusersitepackages())
    return {
        "executable": sys.executable,
        "prefixes": [sys.prefix, sys.base_prefix],
        "packages": sys.path,
        "user_base": site.getuserbase(),
    }


print(json.dumps(installation()), flush=True)
for line in sys.stdin:
    print(json.dumps(classify(bytes.fromhex(line))), flush=True)
