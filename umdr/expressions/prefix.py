"""The prefix notation in which the thesis' program saves its rules."""

import re

from umdr.expressions.language import ARITY, MAX_NODES, Expression

_TERMINALS = {"pt", "pmin", "pavg", "PAT", "MR", "age", "dd", "SL", "w"}


def parse_rule(text: str) -> Expression:
    """The one tree of a saved individual."""
    trees = re.findall(r"<Tree\b[^<>]*>([^<]*)</Tree>", text)
    if len(trees) != 1:
        raise ValueError(f"expected one <Tree> element, found {len(trees)}")
    tokens, missing = tuple(trees[0].split()), 1
    if len(tokens) > MAX_NODES:
        raise ValueError(f"the tree has more than {MAX_NODES:,} nodes")
    for position, token in enumerate(tokens, 1):
        if not missing:
            raise ValueError(f"the tree goes on past its end, at node {position}")
        if token not in _TERMINALS and token not in ("+", "-", "*", "/", "pos"):
            raise ValueError(f"node {position} of the tree, {token[:30]!r}, is unknown")
        missing += ARITY.get(token, 0) - 1
    if missing:
        raise ValueError(f"the tree lacks {missing} operand(s) after node {len(tokens)}")
    return tokens
