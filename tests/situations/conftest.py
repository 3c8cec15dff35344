import pytest

from planner.reading.files import text_source
from planner.reading.queries import read_formula
from tools.reference import task_from


@pytest.fixture
def small():
    """A task from the sections of its domain and its problem."""

    def build(domain, problem="(:init) (:goal (and))"):
        return task_from(
            f"(define (domain d) {domain})\n", f"(define (problem p) (:domain d) {problem})\n"
        )

    return build


@pytest.fixture
def formula():
    return lambda task, text: read_formula(text_source(text, "formula"), task)


@pytest.fixture
def steps():
    """Ground actions from a text such as `go a b, stop`."""
    return lambda text: [tuple(step.split()) for step in text.split(",") if step]
