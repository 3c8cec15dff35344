"""Compiled code never calls a method that a plain Python class overrides, and says nothing."""

import ast
from pathlib import Path

from building.symbols import decorators

ROOT = Path(__file__).resolve().parents[2]


def test_every_subclass_of_a_c_class_is_one():
    trees = [ast.parse(path.read_text("utf-8")) for path in (ROOT / "planner").rglob("*.py")]
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    compiled = {node.name for node in classes if "cclass" in decorators(node)}
    heirs = {node.name for node in classes if compiled & set(map(ast.unparse, node.bases))}
    assert "GoalCount" in heirs
    assert heirs <= compiled, "these need @cython.cclass"
