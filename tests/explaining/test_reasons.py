"""Each slip gets a reason that points at it."""

import pytest

import planner
from planner.explaining.budget import Budget
from planner.explaining.reasons import explain, find_claims
from tests.tasks import DOMAINS
from tools.reference import task_from


def action(name, parameters, needs, effects):
    parts = f":parameters ({parameters}) :precondition (and {needs}) :effect (and {effects})"
    return f"\n(:action {name} {parts})"


def reasons(domain, objects, init, goal):
    problem = (
        f"(define (problem p) (:domain d) (:objects {objects})\n(:init {init})\n(:goal {goal}))"
    )
    result = planner.solve(task_from(f"(define (domain d) {domain})", problem))
    assert result.status == "unsolvable"
    return result.reasons


HOUSE = """(:types room key) (:predicates (at ?r - room) (door ?a ?b - room) (doors ?a ?b - room)
  (lies ?k - key ?r - room) (has ?k) (locked ?r - room) (opens ?k - key ?r - room))"""
HOUSE += action(
    "go", "?a ?b - room", "(at ?a) (door ?a ?b) (not (locked ?b))", "(not (at ?a)) (at ?b)"
)
HOUSE += action("take", "?k - key ?r - room", "(at ?r) (lies ?k ?r)", "(not (lies ?k ?r)) (has ?k)")
UNLOCK = action(
    "unlock",
    "?k - key ?a ?b - room",
    "(at ?a) (door ?a ?b) (has ?k) (opens ?k ?b)",
    "(not (locked ?b))",
)
ROOMS = "hall study vault - room"
ONE_WAY = "(at hall) (door hall study) (door hall vault) (door vault hall) (locked vault)"
DOORS = f"{ONE_WAY} (door study hall)"


def test_a_chain_ends_at_the_missing_fact_its_near_miss_and_a_repair():
    init = f"{DOORS} (lies brass study) (opens brass study)"
    assert reasons(HOUSE + UNLOCK, f"{ROOMS} brass - key", init, "(at vault)") == (
        "the goal (at vault) can never be reached",
        "(go hall vault) would give (at vault), but needs (not (locked vault))",
        "(unlock brass hall vault) would give (not (locked vault)), but needs (opens brass vault)",
        "(opens brass vault) is not in :init, and no action adds it",
        ":init has (opens brass study) at problem.pddl:2 instead",
        "with (opens brass vault) in :init, there would be a plan",
    )


@pytest.mark.parametrize(
    ("objects", "init", "goal", "reason"),
    [
        ("", DOORS, "(at vault)", "unlock needs ?k - key, but there is no object of type key"),
        (
            "",
            DOORS,
            "(exists (?k - key) (has ?k))",
            "the condition needs ?k - key, but there is no",
        ),
        (
            "iron - key brass",
            DOORS,
            "(has brass)",
            "but brass is declared as object at problem.pddl:1",
        ),
        (
            "brass - key",
            f"{DOORS} (lies brass vault) (opens brass vault)",
            "(at vault)",
            "that is a circle",
        ),
        (
            "brass - key",
            f"{DOORS} (opens brass vault)",
            "(at vault)",
            "no fact of the form (lies _ _)",
        ),
        (
            "brass - key",
            f"{ONE_WAY} (lies brass study) (opens brass vault)",
            "(at vault)",
            "(door hall study) at problem.pddl:2, which goes the other way only",
        ),
        (
            "brass - key",
            f"{ONE_WAY} (lies brass study)",
            "(and (at hall) (has brass))",
            "with (door study hall) in :init",
        ),
        (
            "stuyd - room",
            "(at hall) (door hall stuyd)",
            "(at study)",
            "are stuyd and study the same?",
        ),
        (
            "",
            "(at hall) (doors hall study)",
            "(at study)",
            "(doors hall study) at problem.pddl:2: did you mean door?",
        ),
        (
            "",
            DOORS,
            "(and (at hall) (at study))",
            "(go study hall) gives (at hall), but undoes (at study)",
        ),
        (
            "",
            DOORS,
            "(and (at study) (not (at study)))",
            "(at study) and (not (at study)) exclude each other",
        ),
        ("", DOORS, "(or (at vault) (door vault study))", "there is no object of type key"),
        (
            "",
            DOORS,
            "(door vault study)",
            "(door vault study) is not in :init, and no action adds it",
        ),
    ],
)
def test_slips_in_a_problem(objects, init, goal, reason):
    assert reason in "\n".join(reasons(HOUSE + UNLOCK, f"{ROOMS} {objects}", init, goal))


def test_a_fact_that_nothing_deletes():
    found = reasons(HOUSE, ROOMS, DOORS, "(forall (?r - room) (not (locked ?r)))")
    assert found[-1] == "(locked vault) is in :init at problem.pddl:2, and no action deletes it"


def test_a_long_chain_is_cut_short_and_still_ends_at_the_cause():
    rooms = " ".join(f"r{i}" for i in range(60))
    doors = [f"(door r{i + 1} r{i})" for i in range(59)]
    doors += [f"(door r{i} r{i + 1})" for i in range(59) if i != 5]
    found = reasons(HOUSE, f"{rooms} - room", f"(at r0) {' '.join(doors)}", "(at r59)")
    assert found[3] == "and so on, through 50 more steps"
    assert found[-1] == "with (door r5 r6) in :init, there would be a plan"


def driving(operator):
    return """(:predicates (at ?t) (road ?a ?b) (pump ?t)) (:functions (fuel) (length ?a ?b))""" + (
        action(
            "drive",
            "?a ?b",
            f"(at ?a) (road ?a ?b) ({operator} (fuel) (length ?a ?b))",
            "(not (at ?a)) (at ?b) (decrease (fuel) (length ?a ?b))",
        )
        + action("refuel", "?t", "(at ?t) (pump ?t)", "(assign (fuel) 6)")
    )


@pytest.mark.parametrize(
    ("operator", "init", "reason"),
    [
        (
            ">",
            "(= (length b c) 3) (= (fuel) 6)",
            "domain.pddl:2 fails with both sides equal: did you mean >=?",
        ),
        (">=", "(= (length b c) 3) (= (fuel) 5)", "(fuel) is always 2 in states with (at b)"),
        (">=", "(= (length b c) 3) (= (fuel) 5)", "with (pump b) in :init, there would be a plan"),
        (">=", "(= (length b c) 9) (= (fuel) 5) (pump b)", "(fuel) stays between 2 and 6"),
        (">=", "(= (length c b) 3) (= (fuel) 6)", "(length b c) is given no value in :init"),
        (">=", "(= (length c b) 3) (= (fuel) 6)", ":init has (length c b) at problem.pddl:2"),
    ],
)
def test_numbers(operator, init, reason):
    init = f"(at a) (road a b) (road b c) (= (length a b) 3) {init}"
    assert reason in "\n".join(reasons(driving(operator), "a b c", init, "(at c)"))


LAMPS = """(:predicates (wired ?a ?b) (source ?l) (on ?l) (lit ?l) (spare ?l) (done))
  (:derived (lit ?l) (or (source ?l) (exists (?m) (and (lit ?m) (on ?m) (wired ?m ?l)))))"""
LAMPS += action("switch", "?l", "", "(on ?l)")
LAMPS += action("finish", "", "(forall (?l) (imply (not (spare ?l)) (lit ?l)))", "(done)")


@pytest.mark.parametrize(
    ("init", "goal", "reason"),
    [
        ("(wired z y)", "(lit z)", "with (wired y z) in :init, there would be a plan"),
        ("(wired z y)", "(done)", "with (wired y z) in :init, there would be a plan"),
        (
            "(on x)",
            "(not (lit y))",
            "without (on x) in :init, there would be a plan",
        ),
    ],
)
def test_chains_pass_through_rules_and_quantifiers(init, goal, reason):
    assert reasons(LAMPS, "x y z", f"(source x) (wired x y) {init}", goal)[-1] == reason


@pytest.mark.parametrize(
    ("needs", "effects", "reason"),
    [
        (
            "(not (busy))",
            "(busy) (cooked ?d)",
            "(busy) is added by (cook soup) at domain.pddl:2, and no action deletes it",
        ),
        (
            "(free)",
            "(not (free)) (cooked ?d)",
            "(free) is used up by (cook soup) at domain.pddl:2, and no action gives it back",
        ),
        ("(busy) (not (busy))", "(busy) (cooked ?d)", "needs (busy) and (not (busy))"),
        ("", "(when (busy) (cooked ?d))", "(busy) is not in :init, and no action adds it"),
    ],
)
def test_slips_in_an_action(needs, effects, reason):
    domain = "(:predicates (busy) (free) (cooked ?d))" + action("cook", "?d", needs, effects)
    assert reason in "\n".join(reasons(domain, "soup pie", "(free)", "(forall (?d) (cooked ?d))"))


def broken(problem, old, new=""):
    """A bundled task, with the last occurrence of a text in its domain or problem replaced."""
    texts = [
        (DOMAINS / problem).with_name("domain.pddl").read_text(),
        (DOMAINS / problem).read_text(),
    ]
    task = task_from(*[new.join(text.rsplit(old, 1)) for text in texts])
    return planner.solve(task).reasons


@pytest.mark.parametrize(
    ("problem", "old", "new", "reason"),
    [
        (
            "blocks/reverse.pddl",
            "(clear ?block) (arm-empty)\n                 (not (holding ?block)) ",
            "(clear ?block) (not (holding ?block))",
            "also added (arm-empty), there would be a plan",
        ),
        (
            "blocks/reverse.pddl",
            "(and (holding ?block)\n",
            "(and",
            "also added (holding ?block), there would be a plan",
        ),
        (
            "travel/sevilla-almeria.pddl",
            "(at ?to)",
            "",
            "also added (at ?to), there would be a plan",
        ),
        ("monkey/bananas.pddl", ":effect (has-bananas)", ":effect (and)", "if grab at"),
        ("blocks/reverse.pddl", "(clear a)", "", "with (clear a) in :init, there would be a plan"),
        ("blocks/reverse.pddl", "(on-table e)", "", "with (on-table e) in :init"),
        ("blocks/reverse.pddl", "(on c d)", "", "with (on c d) in :init"),
        ("hanoi/three.pddl", "(clear d1)", "", "with (clear d1) in :init, there would be a plan"),
    ],
)
def test_bundled_tasks_with_one_slip(problem, old, new, reason):
    assert reason in broken(problem, old, new)[-1]


def test_a_smallest_set_of_goals_and_the_nearest_state():
    problem = """(define (problem ring) (:domain blocks) (:objects a b c d - block)
      (:init (arm-empty) (on-table a) (on-table b) (on-table c) (on-table d)
             (clear a) (clear b) (clear c) (clear d))
      (:goal (and (on a b) (on-table d) (on b c) (on c a))))"""
    found = explain(task_from((DOMAINS / "blocks/domain.pddl").read_text(), problem), 0)
    assert found[0] == (
        "the goals (on a b), (on b c) and (on c a) never hold together, though any 2 of them can"
    )
    assert found[1].startswith("the nearest state is after ")
    assert found[2:] == (
        "there, (stack b c) would give (on b c), but needs (holding b)",
        "there, (pick-up b) would give (holding b), but needs (clear b)",
        "(unstack a b) would give (clear b), but only by undoing (on a b)",
    )


@pytest.fixture
def puzzle():
    return planner.load(DOMAINS / "puzzles/domain.pddl", DOMAINS / "puzzles/eight-swapped.pddl")


def test_of_a_large_space_only_what_was_seen_is_claimed():
    names = [f"b{n}" for n in range(9)]
    start = " ".join(f"(on-table {name}) (clear {name})" for name in names)
    ring = " ".join(f"(on {names[n - 1]} {name})" for n, name in enumerate(names))
    problem = f"""(define (problem ring) (:domain blocks) (:objects {" ".join(names)} - block)
      (:init (arm-empty) {start}) (:goal (and {ring})))"""
    task = task_from((DOMAINS / "blocks/domain.pddl").read_text(), problem)
    budget = Budget(0, None, None)
    budget.search_work = 100_000
    found = list(map(str, find_claims(task, budget)))
    assert found[0].startswith("no state that can be reached has all of (on b8 b0), ")
    assert found[1].startswith("the nearest state found is after ")


@pytest.mark.parametrize("limit", [{"time_limit": 0}, {"memory_limit": 1}])
def test_a_limit_leaves_one_reason(puzzle, limit):
    (reason,) = explain(puzzle, 0, **limit)
    assert reason.startswith("no state that can be reached has all of")


@pytest.mark.parametrize(
    ("sizes", "reason"),
    [
        ((7, 10), "(water b) is only ever 0, 3, 7 or 10"),
        ((70, 101), "(water b) can be 0 or 31, but nothing in between"),
    ],
)
def test_a_value_inside_the_range_is_not_blamed_on_the_range(sizes, reason):
    domain = "(:functions (water ?j))" + "".join(
        action(f"set{n}", "?j", "", f"(assign (water ?j) {n})")
        for n in {*sizes, sizes[1] - sizes[0], *range(sizes[0], sizes[1] * (sizes[0] > 10))}
    )
    assert reasons(domain, "b", "(= (water b) 0)", "(= (water b) 5)")[-1] == reason


def test_numbers_that_change_together_get_the_range_of_their_sum():
    domain = "(:functions (x) (y))" + action(
        "shift", "", "(> (* (x) (x)) 0)", "(decrease (x) (min 1 (x))) (increase (y) (min 1 (x)))"
    )
    found = reasons(domain, "", "(= (x) 4) (= (y) 0)", "(>= (+ (x) (y)) 5)")
    assert found[-1] == "(+ (x) (y)) is always 4"


def test_a_conjunction_that_must_not_hold_is_said_to_be_forbidden():
    domain = "(:predicates (wet) (live) (fixed))"
    domain += action("mend", "", "(not (and (wet) (live)))", "(fixed)")
    assert reasons(domain, "", "(wet) (live)", "(fixed)")[1] == (
        "(mend) would give (fixed), but is forbidden, because these all hold: (wet) and (live)"
    )


def test_a_supply_that_runs_out_is_named_with_its_value():
    domain = "(:predicates (at ?p) (seen ?p)) (:functions (fuel))" + action(
        "go",
        "?a ?b",
        "(at ?a) (>= (fuel) 2)",
        "(not (at ?a)) (at ?b) (seen ?b) (decrease (fuel) 2)",
    )
    goal = "(and (seen b) (seen c) (seen d))"
    found = "\n".join(reasons(domain, "a b c d", "(at a) (= (fuel) 5)", goal))
    assert "(fuel)" in found and ("(= (fuel) 5) allows" in found or "is 5 at the start" in found)


def test_a_function_may_share_its_name_with_a_binary_predicate():
    task = planner.loads(
        """(define (domain d) (:predicates (at ?x) (road ?x ?y)) (:functions (road ?x))
          (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y) (> (road ?x) 0))
            :effect (and (not (at ?x)) (at ?y))))""",
        """(define (problem p) (:domain d) (:objects a b c)
          (:init (at a) (road a b) (= (road a) 1) (= (road b) 1)) (:goal (at c)))""",
    )
    assert any("(road " in reason for reason in planner.solve(task).reasons)
