"""Simple domains with tasks of any size, each with a trap for a search that goes goal by goal."""

from itertools import pairwise, product
from random import Random

import planner

WAYS = (0, 1), (1, 0), (0, -1), (-1, 0)


def task(domain, objects, init, goals, rest=""):
    return planner.loads(
        f"(define (domain d) {domain})",
        f"""(define (problem p) (:domain d) (:objects {" ".join(objects)})
          (:init {" ".join(init)}) (:goal (and {" ".join(goals)})) {rest})""",
    )


def named(letter, count):
    return [f"{letter}{number}" for number in range(count)]


def varnish(size):
    """A floor must be varnished from the far side, since nobody may walk on what is wet."""
    domain = """(:predicates (on ?t) (bare ?t) (wet ?t) (beside ?t ?u) (behind ?t ?u))
      (:action step :parameters (?t ?u) :precondition (and (on ?t) (beside ?t ?u) (bare ?u))
        :effect (and (not (on ?t)) (bare ?t) (on ?u) (not (bare ?u))))
      (:action brush :parameters (?t ?u) :precondition (and (on ?t) (behind ?u ?t) (bare ?u))
        :effect (and (wet ?u) (not (bare ?u))))"""
    tiles = {(r, c): f"t{r}-{c}" for r, c in product(range(size + 1), range(size))}
    init = ["(on t0-0)", *[f"(bare {tile})" for tile in list(tiles.values())[1:]]]
    for (row, column), tile in tiles.items():
        for other in filter(None, [tiles.get((row + 1, column)), tiles.get((row, column + 1))]):
            init += [f"(beside {tile} {other}) (beside {other} {tile})"]
        init += [f"(behind {tile} {tiles[row - 1, column]})"] if row else []
    return task(domain, tiles.values(), init, [f"(wet {t})" for (r, _), t in tiles.items() if r])


def river(count):
    """The logs for the fires at the mouth lie along a river that flows one way."""
    domain = """(:predicates (raft ?p) (flows ?p ?q) (lies ?l ?p) (held ?l) (hearth ?h ?p) (lit ?h))
      (:action drift :parameters (?p ?q) :precondition (and (raft ?p) (flows ?p ?q))
        :effect (and (not (raft ?p)) (raft ?q)))
      (:action take :parameters (?l ?p) :precondition (and (raft ?p) (lies ?l ?p))
        :effect (and (not (lies ?l ?p)) (held ?l)))
      (:action burn :parameters (?l ?h ?p) :precondition (and (raft ?p) (hearth ?h ?p) (held ?l))
        :effect (and (not (held ?l)) (lit ?h)))"""
    places, logs, hearths = named("p", 30), named("l", count), named("h", count)
    init = ["(raft p0)", *[f"(flows {p} {q})" for p, q in pairwise(places)]]
    init += [f"(lies {log} {places[number % 29]})" for number, log in enumerate(logs)]
    init += [f"(hearth {hearth} p29)" for hearth in hearths]
    return task(domain, places + logs + hearths, init, [f"(lit {one})" for one in hearths])


def pantry(count):
    """There is just enough of the fine flour and sugar for the guests who will have no other."""
    domain = """(:types guest flour sugar tin)
      (:predicates (left ?x) (fine ?x) (easy ?g - guest) (fed ?g - guest) (baked ?t) (choice ?t))
      (:action bake :parameters (?f - flour ?s - sugar ?t - tin)
        :precondition (and (left ?f) (left ?s) (left ?t))
        :effect (and (not (left ?f)) (not (left ?s)) (not (left ?t)) (baked ?t)))
      (:action bake-fine :parameters (?f - flour ?s - sugar ?t - tin)
        :precondition (and (left ?f) (left ?s) (left ?t) (fine ?f) (fine ?s))
        :effect (and (not (left ?f)) (not (left ?s)) (not (left ?t)) (baked ?t) (choice ?t)))
      (:action serve :parameters (?t - tin ?g - guest)
        :precondition (and (baked ?t) (or (easy ?g) (choice ?t)))
        :effect (and (not (baked ?t)) (fed ?g)))"""
    kinds = {kind: named(kind[0], count) for kind in ("guest", "flour", "sugar", "tin")}
    init = [f"(left {one})" for kind in ("flour", "sugar", "tin") for one in kinds[kind]]
    init += [f"(fine {one})" for kind in ("flour", "sugar") for one in kinds[kind][::2]]
    init += [f"(easy {guest})" for guest in kinds["guest"][: count // 2]]
    objects = [f"{' '.join(names)} - {kind}" for kind, names in kinds.items()]
    return task(domain, objects, init, ["(forall (?g - guest) (fed ?g))"])


def lift(riders, floors):
    domain = """(:predicates (lift ?f) (floor ?f) (waits ?r ?f) (wants ?r ?f) (rides ?r) (home ?r))
      (:action go :parameters (?f ?g) :precondition (and (lift ?f) (floor ?f) (floor ?g))
        :effect (and (not (lift ?f)) (lift ?g)))
      (:action enter :parameters (?r ?f) :precondition (and (lift ?f) (waits ?r ?f))
        :effect (and (not (waits ?r ?f)) (rides ?r)))
      (:action leave :parameters (?r ?f) :precondition (and (lift ?f) (wants ?r ?f) (rides ?r))
        :effect (and (not (rides ?r)) (home ?r)))"""
    random, people, levels = Random(riders), named("r", riders), named("f", floors)
    init = ["(lift f0)", *[f"(floor {level})" for level in levels]]
    init += [f"({v} {one} {random.choice(levels)})" for one in people for v in ("waits", "wants")]
    return task(domain, people + levels, init, [f"(home {one})" for one in people])


def lattice(side):
    """It has as many places as the fourth power of the side."""
    xs = ["?a", "?b", "?c", "?d"]
    here = f"(at {' '.join(xs)})"
    domain = f"(:predicates {here} (next ?x ?y))"
    for x in xs:
        domain += f"""(:action along-{x[1]} :parameters ({" ".join(xs)} ?to)
          :precondition (and {here} (next {x} ?to))
          :effect (and (not {here}) {here.replace(x, "?to")}))"""
    marks = named("m", side)
    init = [f"(next {p} {q}) (next {q} {p})" for p, q in pairwise(marks)]
    return task(domain, marks, ["(at m0 m0 m0 m0)", *init], [f"(at {f'{marks[-1]} ' * 4})"])


def cellar(count):
    """Barrels that can only be pushed, in a cellar with pillars, each to the far side."""
    domain = """(:predicates (me ?c) (barrel ?b ?c) (empty ?c) (line ?c ?d ?e) (beside ?c ?d))
      (:action step :parameters (?c ?d) :precondition (and (me ?c) (beside ?c ?d) (empty ?d))
        :effect (and (not (me ?c)) (me ?d)))
      (:action push :parameters (?b ?c ?d ?e)
        :precondition (and (me ?c) (barrel ?b ?d) (line ?c ?d ?e) (empty ?e))
        :effect (and (not (me ?c)) (me ?d) (not (barrel ?b ?d)) (barrel ?b ?e)
                     (empty ?d) (not (empty ?e))))"""
    side, random = 3 * count + 3, Random(count)
    starts = [(3 * n + 2, 2) for n in range(count)]
    ends = [(row, side - 3) for row, _ in reversed(starts)]
    cells = {
        (row, column): f"c{row}-{column}"
        for row, column in product(range(side), repeat=2)
        if not 4 < column < side - 5 or random.random() > 0.15
    }
    init = ["(me c0-0)", *[f"(empty {name})" for cell, name in cells.items() if cell not in starts]]
    for ((row, column), name), (down, right) in product(cells.items(), WAYS):
        if near := cells.get((row + down, column + right)):
            far = cells.get((row + 2 * down, column + 2 * right))
            init += [f"(beside {name} {near})", f"(line {name} {near} {far})" if far else ""]
    init += [f"(barrel b{n} {cells[cell]})" for n, cell in enumerate(starts)]
    goals = [f"(barrel b{n} {cells[cell]})" for n, cell in enumerate(ends)]
    return task(domain, [*cells.values(), *named("b", count)], init, goals)


def depots(count):
    """A van with a battery may drive between any two depots, of which the goal names two."""
    domain = """(:types depot crate) (:predicates (van ?d - depot) (at ?c - crate ?d - depot))
      (:functions (charge))
      (:action drive :parameters (?d ?e - depot) :precondition (and (van ?d) (>= (charge) 30))
        :effect (and (not (van ?d)) (van ?e) (decrease (charge) 30)))
      (:action haul :parameters (?c - crate ?d ?e - depot)
        :precondition (and (van ?d) (at ?c ?d) (>= (charge) 40))
        :effect (and (not (van ?d)) (not (at ?c ?d)) (van ?e) (at ?c ?e) (decrease (charge) 40)))
      (:action plug :precondition (< (charge) 50) :effect (increase (charge) 1))"""
    places, crates = named("d", count), named("c", count)
    init = ["(van d5) (= (charge) 0)", *[f"(at c{n} d{(n + 9) % count})" for n in range(count)]]
    objects = [*places, "- depot", *crates, "- crate"]
    return task(domain, objects, init, ["(at c1 d70)", "(at c2 d80)"])
