import shlex
import sys

import pytest

from planner.external.peers import PEERS
from planner.reading.files import read_source
from planner.reading.tasks import read_task

ROADS = """(define (domain roads) (:requirements :strips)
  (:predicates (at ?x) (road ?x ?y))
  (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
    :effect (and (at ?y) (not (at ?x)))))"""
TRIP = """(define (problem trip) (:domain roads) (:objects a b c d)
  (:init (at a) (road a b) (road b c) (road a c)) (:goal (at {})))"""


@pytest.fixture
def need():
    """Skips the test unless these peers are installed."""

    def check(*names):
        for name in names:
            if remedy := PEERS[name].missing():
                pytest.skip(f"{name} is not installed: {remedy}")
            if PEERS[name].outdated():
                pytest.skip(f"{PEERS[name].version()} is older than the tests expect")

    return check


@pytest.fixture
def roads(tmp_path):
    """A folder of tasks: `near` costs 1 by `(go a c)` or 2 through b, and `cut-off` has no plan."""
    folder = tmp_path / "roads"
    folder.mkdir()
    (folder / "domain.pddl").write_text(ROADS)
    (folder / "near.pddl").write_text(TRIP.format("c"))
    (folder / "cut-off.pddl").write_text(TRIP.format("d"))
    return folder


@pytest.fixture
def near(roads):
    return read_task(read_source(roads / "domain.pddl"), read_source(roads / "near.pddl"))


@pytest.fixture
def script(tmp_path):
    """Makes a command template of Python code, which has `domain`, `problem` and `plan`."""

    def template(code, name="script", arguments="{domain} {problem} {plan}"):
        file = tmp_path / f"{name}.py"
        file.write_text(
            "import os, sys, time\n"
            "domain, problem, *plan = sys.argv[1:]\n"
            "def write(text, end=''): print(text, file=open(plan[0] + end, 'w'), flush=True)\n"
            + code
        )
        return f"{shlex.join([sys.executable, '-S', str(file)])} {arguments}"

    return template
