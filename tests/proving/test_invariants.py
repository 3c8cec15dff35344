"""Each kind of invariant proves what it is for, and the checker accepts nothing that is false."""

from random import Random

import pytest

from planner.containers.meter import Meter
from planner.explaining.reasons import explain
from planner.grounding.ground import ground
from planner.proving.checking.box import Box
from planner.proving.checking.counts import CountCheck
from planner.proving.checking.invariants import Ceiling, Count, Invariant, SlotLimits
from planner.proving.checking.limits import checked_box
from planner.proving.checking.outcomes import Outcomes
from planner.proving.lattice import Lattice
from planner.proving.refuter import Refuter
from planner.solving.options import Options
from planner.solving.solve import solve_with_proof
from tests.tasks import bundled, case
from tools.provers import prover_case
from tools.reference import task_from

PLENTY = 10**9


def proof(task, kind):
    refutation = Refuter(ground(task), Meter()).by_counts([kind], PLENTY)
    return refutation and refutation.contradictions[0]


def counters(actions, start, goal):
    schemas = [f"(:action a{n} :effect (and {effect}))" for n, effect in enumerate(actions)]
    values = [f"(= ({name}) {value})" for name, value in zip("xyz", start, strict=True)]
    return task_from(
        f"(define (domain d) (:functions (x) (y) (z)) {' '.join(schemas)})",
        f"(define (problem p) (:domain d) (:init {' '.join(values)}) (:goal (and {goal})))",
    )


@pytest.mark.parametrize("kind", ["swaps", "parities of pairs", "remainders of pairs"])
def test_half_of_the_tile_puzzles_have_no_plan(kind):
    task = bundled("puzzles/two-by-three")
    first, second, *rest = task.goal.parts
    swapped = [
        one.replace(arguments=(one.arguments[0], other.arguments[1]))
        for one, other in ((first, second), (second, first))
    ]
    assert proof(task.replace(goal=task.goal.replace(parts=(*swapped, *rest))), kind)
    assert not proof(task, kind)


MEETINGS = [
    f"(decrease ({a}) 1) (decrease ({b}) 1) (increase ({c}) 2)" for a, b, c in ("xyz", "yzx", "zxy")
]
STEPS_OF_FOUR = ["(increase (x) 1) (increase (y) 1)", "(increase (x) 4)", "(decrease (x) 4)"]


@pytest.mark.parametrize(
    ("task", "modulus"),
    [
        (counters(MEETINGS, (13, 15, 17), "(= (x) 0) (= (y) 0)"), 3),
        (counters(STEPS_OF_FOUR, (0, 0, 0), "(= (x) 7) (= (y) 5)"), 4),
        (counters(STEPS_OF_FOUR[:1], (0, 0, 0), "(= (x) 3) (= (y) 2)"), 0),
    ],
)
def test_no_modulus_is_guessed(task, modulus):
    assert proof(task, "remainders").invariant.modulus == modulus


@pytest.mark.parametrize("options", [Options(), Options(optimal=True), Options(anytime=True)])
@pytest.mark.parametrize(
    "task",
    [
        counters(MEETINGS, (13, 15, 17), "(= (x) 0) (= (y) 0)"),
        counters(MEETINGS, (1, 2, 3), "(>= (x) 3) (>= (y) 3) (> (z) 0)"),
        counters(["(scale-up (x) 3)", "(decrease (x) 1.5)"], (3, 0, 0), "(= (x) 1)"),
    ],
)
def test_the_portfolios_end_on_an_infinite_space(task, options):
    result, refutation = solve_with_proof(task, options.replace(time_limit=60))
    assert result.status == "unsolvable" and refutation


def test_weights_that_halve_across_a_large_board_are_found():
    cells = [(x, y) for x in range(24) for y in range(24)]
    triples = [f"(next c{x}-{y} c{x + 1}-{y} c{x}-{y + 1})" for x, y in cells if max(x, y) < 23]
    task = task_from(
        """(define (domain d) (:predicates (on ?c) (next ?a ?b ?c))
          (:action split :parameters (?a ?b ?c)
            :precondition (and (next ?a ?b ?c) (on ?a) (not (on ?b)) (not (on ?c)))
            :effect (and (not (on ?a)) (on ?b) (on ?c))))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(f"c{x}-{y}" for x, y in cells)})
          (:init (on c0-0) (on c1-0) (on c0-1) {" ".join(triples)})
          (:goal (and (not (on c0-0)) (not (on c1-0)) (not (on c0-1)))))""",
    )
    assert proof(task, "sums")


def test_a_proof_of_a_pruned_task_is_told_only_of_the_actions_that_help():
    task = case("two-tiles-swapped")
    refutation = Refuter(ground(task), Meter()).by_counts(["swaps"], PLENTY)
    reasons = explain(task, 0, 0, None, refutation)
    assert "every action that can help keeps its parity" in reasons[1]


@pytest.mark.parametrize("seed", range(20))
def test_the_lattice_tells_whole_combinations_from_other_rows(seed):
    random, lattice = Random(seed), Lattice(Meter())
    rows = [{n: random.choice([-4, -2, -1, 1, 3, 6]) for n in range(4)} for _ in range(4)]
    for row in rows:
        lattice.add(row)
    inside = {n: total for n in range(4) if (total := 2 * rows[0][n] - rows[3][n])}
    assert lattice.weights_against(inside) is None
    if found := lattice.weights_against({seed % 4: 1}):
        weights, modulus = found
        sums = [sum(weights.get(n, 0) * row[n] for n in row) for row in [*rows, {seed % 4: 1}]]
        assert [bool(n % modulus if modulus else n) for n in sums] == [False] * 4 + [True]


def states_of(puzzle, grounded):
    """Each as its basic facts and the values of its slots."""
    names, slots = grounded.names, grounded.names.slots[: grounded.numerics.slot_count]
    for state in puzzle.graph.states:
        variables = map(grounded.facts_of.__getitem__, range(grounded.basic_count))
        facts = [
            next((f for f in one if names.atom(f) in state.atoms), one[-1]) for one in variables
        ]
        yield facts, [state.values.get(slot) for slot in slots]


@pytest.mark.parametrize("first", range(0, 96, 32))
def test_guesses_that_the_checker_accepts_hold_in_all_states(first):
    accepted = 0
    for seed in range(first, first + 32, 2):
        puzzle, random = prover_case(seed), Random(seed)
        grounded = ground(puzzle.task, keep_all_plans=True)
        states, outcomes = list(states_of(puzzle, grounded)), Outcomes(grounded, Meter())
        box, reachable = checked_box(Box(grounded, guessed_limits(grounded, random)), outcomes)
        for _, values in states:
            for (slot, sign), most in box.most.items():
                assert values[slot] is None or sign * values[slot] <= most
            for slot, (base, stride) in box.limits.strides.items():
                assert values[slot] is None or (values[slot] - base) % stride == 0
        for _ in range(40):
            invariant = guessed_invariant(grounded, random)
            check = CountCheck(invariant, box, outcomes)
            if check.at_start() is not None and all(map(check.is_kept_by, reachable.operators)):
                accepted += 1
                counts = [value(invariant, *state) for state in states]
                for source, edges in enumerate(puzzle.graph.edges):
                    for edge in edges:
                        rise = counts[edge.target] - counts[source]
                        assert (
                            rise <= 0 if invariant.modulus is None else not rise % invariant.modulus
                        )
    assert accepted > 10


def guessed_limits(task, random):
    slots = range(task.numerics.slot_count)
    return SlotLimits(
        {(s, sign): Ceiling(random.randint(0, 8) * (sign > 0)) for s in slots for sign in (1, -1)},
        {slot: (task.numerics.initial[slot] or 0, random.choice([1, 1, 2])) for slot in slots},
    )


def guessed_invariant(task, random):
    def some(items):
        return {one: random.choice([1, 1, -1, 2]) for one in items if random.random() < share}

    share, modulus = random.choice([0.1, 0.5, 1]), random.choice([None, None, 2, 3])
    facts = range(task.first_fact[task.basic_count])
    pairs = [tuple(random.sample(facts, 2))] if modulus and facts and share < 0.5 else []
    count = Count(some(facts), some(range(task.numerics.slot_count)), dict.fromkeys(pairs, 1))
    return Invariant(count, modulus)


def value(invariant, facts, values):
    count = invariant.count
    total = sum(count.facts.get(fact, 0) for fact in facts)
    total += sum(weight for pair, weight in count.pairs.items() if {*pair} <= {*facts})
    return total + sum(weight * values[slot] for slot, weight in count.slots.items())
