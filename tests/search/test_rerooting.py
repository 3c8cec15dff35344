from itertools import pairwise

from planner.heuristics.goal_count import GoalCount
from planner.search.rerooting import RerootingSearch
from planner.search.search import FOUND
from tests.lifted.huge import named, task
from tests.tasks import prepared


def test_a_walk_is_followed_up_among_countless_other_things_to_do():
    """Each step needs one of 20 switches on. Breadth-first search would try all their settings."""
    domain = """(:predicates (at ?p) (door ?p ?q ?s) (switch ?s) (on ?s))
      (:action flip :parameters (?s ?t) :precondition (and (switch ?s) (switch ?t))
        :effect (and (not (on ?t)) (on ?s)))
      (:action go :parameters (?p ?q ?s) :precondition (and (at ?p) (door ?p ?q ?s) (on ?s))
        :effect (and (not (at ?p)) (at ?q) (not (on ?s))))"""
    rooms, switches = named("r", 61), named("s", 20)
    init = ["(at r0)", *[f"(switch {switch})" for switch in switches]]
    init += [f"(door {p} {q} s{7 * n % 20})" for n, (p, q) in enumerate(pairwise(rooms))]
    run = prepared(task(domain, rooms + switches, init, ["(at r60)"]))
    search = RerootingSearch(run.problem, run.meter, GoalCount(run.workspace, run.meter))
    assert search.advance(500_000_000) == FOUND
    assert search.successors.expanded < 10_000
