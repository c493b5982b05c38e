"""Stands in for the seven sample agents of Kaggle's package, by making the same moves."""

import random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_own_moves: "dict[str, int]" = {}
_times_seen: "dict[int, int]" = {}


def rock(observation: "Any", configuration: "Any") -> int:
    return 0


def paper(observation: "Any", configuration: "Any") -> int:
    return 1


def scissors(observation: "Any", configuration: "Any") -> int:
    return 2


def copy_opponent(observation: "Any", configuration: "Any") -> int:
    if observation.step == 0:
        return random.randrange(configuration.signs)
    return int(observation.lastOpponentAction)


def reactionary(observation: "Any", configuration: "Any") -> int:
    """Plays the move after the opponent's last."""
    if observation.step == 0:
        return random.randrange(configuration.signs)
    return int((observation.lastOpponentAction + 1) % configuration.signs)


def counter_reactionary(observation: "Any", configuration: "Any") -> int:
    """The same, except that after a win it plays two after its own last move."""
    move = reactionary(observation, configuration)
    if observation.step > 0:
        last_move = _own_moves["last"]
        has_won = (last_move - observation.lastOpponentAction) % 5 in (1, 3)
        if has_won:
            move = (last_move + 2) % configuration.signs
    _own_moves["last"] = move
    return move


def statistical(observation: "Any", configuration: "Any") -> "int | None":
    """Plays the move after the opponent's commonest, or after the first seen of several."""
    if observation.step == 0:
        _times_seen.clear()
        return None
    seen = observation.lastOpponentAction
    _times_seen[seen] = _times_seen.get(seen, 0) + 1
    commonest = max(_times_seen, key=_times_seen.__getitem__)
    return int((commonest + 1) % configuration.signs)


_ALL = (rock, paper, scissors, copy_opponent, reactionary, counter_reactionary, statistical)
agents = {agent.__name__: agent for agent in _ALL}
