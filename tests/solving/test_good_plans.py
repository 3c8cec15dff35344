"""The default on everyday models, whose best plans are known by construction."""

from itertools import combinations, pairwise
from random import Random

import pytest

import planner
from planner.solving.tables import PARTS
from tests.tasks import DOMAINS, bundled, prepared
from tools.generators import hanoi


def solved(task, **options):
    return planner.solve(task, jobs=1, **options)


def problem(objects, init, goal, metric="minimize (total-cost)"):
    return f"""(define (problem p) (:domain d) (:objects {" ".join(objects)})
      (:init {" ".join(init)}) (:goal (and {" ".join(goal)})) (:metric {metric}))"""


def by_members(task, *names, work=3_000_000):
    """The best value after these members have each run for a while."""
    run = prepared(task)
    for name in names:
        deadline = run.meter.work + work
        for _ in run.offer_all(PARTS[name](run)):
            if run.meter.work > deadline:
                break
        run.secure()
    return run.bounds.best_value()


def ring_tour(count):
    """The stops lie on a ring road, and are declared in no order. The best tour costs `count`."""
    names = [f"v{number}" for number in range(count)]
    init = [
        f"(= (kilometres v{a} v{b}) {min(abs(a - b), count - abs(a - b))})"
        for a in range(count)
        for b in range(count)
    ]
    Random(0).shuffle(names)
    text = problem(
        [*names, "- village"], [*init, "(at v0)"], ["(at v0)", *[f"(called-at {v})" for v in names]]
    )
    return planner.loads((DOMAINS / "tour/domain.pddl").read_text(), text.replace(" d)", " tour)"))


def test_a_tour_of_forty_stops_goes_round_the_ring():
    assert solved(ring_tour(40)).plan.cost == 40


@pytest.mark.uncompiled
def test_annealing_alone_untangles_a_tour():
    task = ring_tour(8)
    assert by_members(task, "lama") > by_members(task, "lama", "annealing", work=300_000) == 8


def test_the_default_is_much_cheaper_than_a_search_that_counts_steps_and_repeats_exactly():
    task = bundled("warehouse/twelve-totes")
    plan = solved(task).plan
    assert plan.cost < 0.7 * solved(task, search="lama").plan.cost
    assert plan == solved(task).plan


CORRIDOR = """(define (domain d) (:predicates (at ?p) (next ?p ?q) (plug ?p) (swept ?p))
  (:functions (charge) (total-cost))
  (:action go :parameters (?p ?q) :precondition (and (at ?p) (next ?p ?q) (>= (charge) 1))
    :effect (and (not (at ?p)) (at ?q) (decrease (charge) 1) (increase (total-cost) 1)))
  (:action sweep :parameters (?p) :precondition (and (at ?p) (not (swept ?p)) (>= (charge) 2))
    :effect (and (swept ?p) (decrease (charge) 2)))
  (:action plug-in :parameters (?p) :precondition (and (at ?p) (plug ?p))
    :effect (assign (charge) 12)))"""


@pytest.mark.uncompiled
def test_the_beam_turns_back_to_the_charger_in_time():
    rooms = [f"r{number}" for number in range(6)]
    ways = [f"(next {a} {b}) (next {b} {a})" for a, b in pairwise(rooms)]
    init = [*ways, "(at r0) (plug r0) (= (charge) 12)"]
    task = planner.loads(CORRIDOR, problem(rooms, init, [f"(swept {room})" for room in rooms]))
    assert solved(task, search="beam").status == "solved"


MARKET = """(define (domain d) (:predicates (at ?p) (sold ?p))
  (:functions (hours ?p ?q) (price ?p) (opens ?p) (clock) (takings))
  (:action ride :parameters (?p ?q) :precondition (and (at ?p) (<= (+ (clock) (hours ?p ?q)) 12))
    :effect (and (not (at ?p)) (at ?q) (increase (clock) (hours ?p ?q))))
  (:action wait :parameters (?p) :precondition (and (at ?p) (< (clock) (opens ?p)))
    :effect (assign (clock) (opens ?p)))
  (:action sell :parameters (?p) :precondition (and (at ?p) (not (sold ?p)) (>= (clock) (opens ?p)))
    :effect (and (sold ?p) (increase (takings) (price ?p)))))"""


@pytest.mark.uncompiled
def test_rewards_are_collected_for_as_long_as_there_is_time_to_get_home():
    towns = range(9)  # On a line, an hour apart. There is time to go as far as the sixth.
    init = [f"(= (hours t{a} t{b}) {abs(a - b)})" for a in towns for b in towns if a != b]
    init += [f"(= (price t{a}) {a}) (= (opens t{a}) {a % 4 * 2})" for a in towns]
    init += ["(at t0) (= (clock) 0) (= (takings) 0)"]
    text = problem([f"t{a}" for a in towns], init, ["(at t0)"], "maximize (takings)")
    assert by_members(planner.loads(MARKET, text), "beam", "annealing", work=1_500_000) == 21


YARD = """(define (domain d)
  (:predicates (at ?b ?s ?h) (top ?s ?h) (up ?h ?k) (free) (held ?b) (due ?b) (then ?b ?c) (out ?b))
  (:functions (total-cost))
  (:action lift :parameters (?b ?s ?h ?k)
    :precondition (and (free) (at ?b ?s ?k) (top ?s ?k) (up ?h ?k))
    :effect (and (not (free)) (held ?b) (not (at ?b ?s ?k)) (not (top ?s ?k)) (top ?s ?h)))
  (:action lower :parameters (?b ?s ?h ?k) :precondition (and (held ?b) (top ?s ?h) (up ?h ?k))
    :effect (and (free) (not (held ?b)) (at ?b ?s ?k) (not (top ?s ?h)) (top ?s ?k)
                 (increase (total-cost) 1)))
  (:action ship :parameters (?b ?c) :precondition (and (held ?b) (due ?b) (then ?b ?c))
    :effect (and (free) (not (held ?b)) (out ?b) (not (due ?b)) (due ?c))))"""


@pytest.mark.uncompiled
def test_the_beam_digs_for_the_box_that_is_due():
    boxes = [f"b{number}" for number in range(1, 5)]  # The first that is due lies lowest.
    init = [
        f"(at {box} s1 h{n}) (up h{n - 1} h{n}) (then {box} b{n + 1})"
        for n, box in enumerate(boxes, 1)
    ]
    init += ["(top s1 h4) (top s2 h0) (free) (due b1)"]
    objects = [*boxes, "b5 s1 s2 h0 h1 h2 h3 h4"]
    task = planner.loads(YARD, problem(objects, init, [f"(out {box})" for box in boxes]))
    assert solved(task, search="beam").plan.cost == 3


ROOMS = """(define (domain d) (:predicates (hour ?m ?h) (busy ?h) (answered ?m))
  (:functions (fee ?m) (total-cost))
  (:action book :parameters (?m)
    :precondition (and (not (answered ?m)) (forall (?h) (imply (hour ?m ?h) (not (busy ?h)))))
    :effect (and (answered ?m) (forall (?h) (when (hour ?m ?h) (busy ?h)))))
  (:action refuse :parameters (?m) :precondition (not (answered ?m))
    :effect (and (answered ?m) (increase (total-cost) (fee ?m)))))"""


def test_bookings_are_refused_where_that_costs_least():
    """Each meeting overlaps the next, and the even ones pay more."""
    meetings = range(61)
    init = [f"(hour m{n} h{n}) (hour m{n} h{n + 1}) (= (fee m{n}) {9 - n % 2})" for n in meetings]
    objects = [f"m{n} h{n}" for n in meetings] + ["h61"]
    task = planner.loads(ROOMS, problem(objects, init, [f"(answered m{n})" for n in meetings]))
    result = solved(task)
    assert (result.plan.cost, result.optimal) == (30 * 8, True)


TORCH = """(define (domain d) (:predicates (at ?p ?s) (torch ?s) (other ?s ?t))
  (:functions (pace ?p) (total-cost))
  (:action alone :parameters (?p ?s ?t) :precondition (and (at ?p ?s) (torch ?s) (other ?s ?t))
    :effect (and (not (at ?p ?s)) (at ?p ?t) (not (torch ?s)) (torch ?t)
                 (increase (total-cost) (pace ?p))))
  (:action pair :parameters (?p ?q ?s ?t)
    :precondition (and (at ?p ?s) (at ?q ?s) (torch ?s) (other ?s ?t) (> (pace ?p) (pace ?q)))
    :effect (and (not (at ?p ?s)) (at ?p ?t) (not (at ?q ?s)) (at ?q ?t) (not (torch ?s)) (torch ?t)
                 (increase (total-cost) (pace ?p)))))"""


def crossing(slow):
    paces = [1, 2, *range(20, 20 + slow)]
    init = [f"(at p{pace} here) (= (pace p{pace}) {pace})" for pace in paces]
    init += ["(torch here) (other here there) (other there here)"]
    objects = [f"p{pace}" for pace in paces] + ["here there"]
    task = planner.loads(TORCH, problem(objects, init, [f"(at p{pace} there)" for pace in paces]))
    return task, 2 + sum(5 + pace for pace in paces[3::2])


def test_the_slow_cross_the_bridge_in_pairs():
    task, best = crossing(22)
    assert solved(task).plan.cost == best


@pytest.mark.uncompiled
def test_counts_are_put_in_order_by_going_back():
    task, best = crossing(4)
    assert by_members(task, "counts", work=10**8) == best


SWITCHES = """(define (domain d) (:predicates (lit ?l) (wired ?s ?l)) (:functions (total-cost))
  (:action press :parameters (?s)
    :effect (and (increase (total-cost) 1)
                 (forall (?l) (and (when (and (wired ?s ?l) (lit ?l)) (not (lit ?l)))
                                   (when (and (wired ?s ?l) (not (lit ?l))) (lit ?l)))))))"""


def test_no_switch_is_pressed_twice():
    """Each switch flips its own lamp and some later ones, so only one set of presses will do."""
    random, lamps = Random(1), range(60)
    wires = {s: {s, *random.sample(lamps[s:], min(3, len(lamps) - s))} for s in lamps}
    lit = set()
    for switch in random.sample(lamps, 25):
        lit ^= wires[switch]
    init = [f"(wired n{s} n{lamp})" for s in lamps for lamp in wires[s]]
    init += [f"(lit n{lamp})" for lamp in lit]
    text = problem([f"n{n}" for n in lamps], init, [f"(not (lit n{n}))" for n in lamps])
    assert solved(planner.loads(SWITCHES, text)).plan.cost == 25


PARTS_BOX = """(define (domain d) (:predicates (spare ?p) (fits ?p ?k) (done ?k))
  (:functions (total-cost))
  (:action use :parameters (?p ?k) :precondition (and (spare ?p) (fits ?p ?k) (not (done ?k)))
    :effect (and (not (spare ?p)) (done ?k) (increase (total-cost) 1))))"""


def test_scarce_parts_go_where_no_other_fits():
    """Kit n takes the parts up to n, so there is one way to finish them all."""
    pairs = [*combinations(range(40), 2), *[(n, n) for n in range(40)]]
    init = [f"(fits n{part} n{kit}) (spare n{part})" for part, kit in pairs]
    objects = [f"n{n}" for n in Random(2).sample(range(40), 40)]
    task = planner.loads(PARTS_BOX, problem(objects, init, [f"(done {kit})" for kit in objects]))
    assert by_members(task, "counts", work=10**9) == 40


def test_the_default_searches_a_narrow_maze_blindly():
    task = planner.loads((DOMAINS / "hanoi/domain.pddl").read_text(), str(hanoi(11)))
    result = solved(task)
    assert (len(result.plan), result.optimal) == (2**11 - 1, True)
    assert result.statistics["expanded"] < 2 * 3**11


def chores(action, count):
    domain = f"(define (domain d) (:predicates (done ?c)) (:functions (total-cost)) {action})"
    names = [f"c{n}" for n in range(count)]
    return planner.loads(domain, problem(names, [], [f"(done {name})" for name in names]))


def test_it_ends_at_once_where_each_goal_has_its_cheapest_step():
    do = "(:action do :parameters (?c) :effect (and (done ?c) (increase (total-cost) 3)))"
    result = solved(chores(do, 2000))
    assert (result.plan.cost, result.optimal) == (6000, True)


def test_an_operator_with_thousands_of_effects_is_left_to_the_other_searches():
    task = chores(
        "(:action all :effect (and (forall (?c) (done ?c)) (increase (total-cost) 1)))", 3000
    )
    assert (solved(task, search="beam").status, solved(task).plan.cost) == ("gave-up", 1)
