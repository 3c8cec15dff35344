from xml.etree import ElementTree

import planner
from planner import State, StateGraph

SVG = "{http://www.w3.org/2000/svg}"


def drawn(graph):
    """The classes and the lines of text of each shape."""
    groups = ElementTree.fromstring(planner.draw(graph)).iter(f"{SVG}g")
    return [
        (set(group.get("class").split()), [text.text for text in group.iter(f"{SVG}text")])
        for group in groups
        if group.get("class")
    ]


def test_the_start_the_goal_and_the_plan_are_marked():
    task = planner.load("domains/monkey/domain.pddl", "domains/monkey/bananas.pddl")
    plan = planner.solve(task).plan
    shapes = drawn(planner.graph(task, plan))
    assert sum("node" in classes for classes, _ in shapes) == 40
    # The bananas never move, so no label names them.
    assert ({"node", "start", "plan"}, ["START", "(at box loc1)", "(at monkey loc4)"]) in shapes
    assert sum(classes == {"node", "goal", "plan"} for classes, _ in shapes) == 1
    steps = sorted(lines[0] for classes, lines in shapes if classes == {"edge", "plan"})
    assert steps == [f"{number}. {step}" for number, step in enumerate(plan, 1)]


def test_a_large_graph_is_drawn_in_part_and_says_so():
    task = planner.load("domains/puzzles/domain.pddl", "domains/puzzles/two-by-three.pddl")
    shapes = drawn(planner.graph(task, planner.solve(task).plan, keep=20))
    assert shapes[0][1][0].endswith("drawn are only the 20 states around the plan")
    assert sum(classes == {"edge", "plan"} for classes, _ in shapes) == 7


def test_names_stay_text():
    name = '<b>&lt;&"\\N\\'
    states = (State(frozenset()), State(frozenset({(name,)})))
    shapes = drawn(StateGraph(2, 1, states, ((0, (name,), 1),)))
    assert [lines for _, lines in shapes[1:]] == [["START"], [f"({name})"], [f"({name})"]]


def test_a_dense_graph_keeps_one_arrow_into_each_state():
    states = tuple(State(frozenset({("at", str(number))})) for number in range(20))
    edges = tuple((source, ("go",), target) for source in range(20) for target in range(20))
    shapes = drawn(StateGraph(20, 400, states, edges))
    assert "the only arrows" in shapes[0][1][0]
    assert sum("edge" in classes for classes, _ in shapes) == 19
