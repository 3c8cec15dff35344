"""What sets each strategy and kind of answer apart, on tasks made to show it."""

from fractions import Fraction
from itertools import islice
from time import sleep

import pytest

import planner
from planner.solving.tables import STRATEGIES
from tests.tasks import DOMAINS, bundled

ROADS = """(define (domain roads) (:requirements :action-costs)
  (:predicates (at ?p) (road ?p ?q)) (:functions (toll ?p ?q) (total-cost))
  (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q))
    :effect (and (not (at ?p)) (at ?q) (increase (total-cost) (toll ?p ?q)))))"""


def roads(edges, goal="(at z)"):
    """From `a`. An edge is written as its ends and its toll, as in `ab3`."""
    init = [f"(road {e[0]} {e[1]}) (= (toll {e[0]} {e[1]}) {e[2:]})" for e in edges.split()]
    problem = f"""(define (problem p) (:domain roads) (:objects a b c d z)
      (:init (at a) {" ".join(init)}) (:goal {goal}) (:metric minimize (total-cost)))"""
    return planner.loads(ROADS, problem)


def route(plan):
    return "".join(action[2] for action in plan.actions)


def place(state):
    return min(state.atoms)[1]


def test_plans_are_loop_free_and_come_one_at_a_time():
    assert len(list(planner.plans(bundled("jugs/four-three")))) == 27
    assert len(next(planner.plans(bundled("walk/minus-three")))) == 3
    assert [len(plan) for plan in islice(planner.plans(bundled("puzzles/eight")), 3)] == [5, 9, 11]


def test_a_search_that_cannot_go_on_gives_its_one_plan():
    assert len(list(planner.plans(bundled("jugs/four-three"), search="bfs"))) == 1


def test_cycles_that_cost_nothing_give_plans_without_end():
    task = roads("ab0 ba0 bz1 az2")
    assert [plan.cost for plan in planner.plans(task, top=50)] == [1] * 50
    assert [route(plan) for plan in planner.plans(task, top=50, loop_free=True)] == ["bz", "z"]
    assert planner.solve(task, search="idastar").plan.cost == 1


def test_the_cheapest_plans_of_an_infinite_space():
    result = planner.solve(bundled("walk/minus-three"), top=8, search="ucs", trace=True)
    assert [plan.cost for plan in result.plans] == [3, 5, 5, 5, 5, 5, 7, 7]
    assert result.statistics["expanded"] == len(result.trace)


def test_plans_with_needless_steps_are_counted():
    coins = (DOMAINS / "coins/domain.pddl").read_text()
    problem = "(define (problem p) (:domain coins) (:objects a b - coin) (:init) (:goal (heads a)))"
    task = planner.loads(coins, problem)
    assert planner.solve(task, count=True, length=2).count == 2
    assert [len(plan) for plan in planner.plans(task, top=3)] == [1, 2, 2]


def test_optimal_under_a_bound_is_claimed_only_if_it_was_asked_for():
    task = roads("ab1 bc1 cz1 bz5 az9")
    assert route(planner.solve(task, optimal=True, max_length=2).plan) == "bz"
    assert not planner.solve(task, search="ucs", max_length=2).optimal
    assert planner.solve(task, search="ucs", max_length=3).optimal


def test_depth_first_returns_to_a_visited_state_by_a_shorter_way():
    result = planner.solve(roads("ab1 bc1 ac1 cd1 dz1"), search="dfs-graph", max_length=3)
    assert route(result.plan) == "cdz"


@pytest.mark.parametrize("search", ["dfs", "dfs-graph", "iddfs", "idastar", "ehc", "subgoals"])
def test_searches_end_on_a_cyclic_task_with_no_plan(search):
    task = roads("ab1 ba1 bc1 ca1 cz1", "(and (at z) (at a))")
    blind = {"heuristic": "blind"} if STRATEGIES[search].heuristic else {}
    assert planner.solve(task, search=search, **blind).status == "unsolvable"


def test_a_path_may_be_very_long():
    result = planner.solve(bundled("coins/hht"), search="dfs", length=5001)
    assert len(result.plan) == 5001


def test_loops_are_cut_on_request():
    options = {"search": "subgoals", "stages": ["(at b)", "(at a)"]}
    task = roads("ab1 ba1 az1")
    assert route(planner.solve(task, **options).plan) == "baz"
    assert route(planner.solve(task, loop_free=True, **options).plan) == "z"


def test_climbing_stops_on_a_plateau_unless_it_is_enforced():
    task, estimates = roads("ab1 bc1 cz1"), {"a": 2, "b": 2, "c": 1, "z": 0}
    options = {"heuristic": lambda state: estimates[place(state)]}
    assert planner.solve(task, search="hill-climbing", **options).status == "gave-up"
    assert route(planner.solve(task, search="ehc", **options).plan) == "bcz"
    lured = roads("ab1 ac1 bz1")
    assert planner.solve(lured, search="ehc", **options).status == "gave-up"


def test_backward_search_shows_subgoals():
    result = planner.solve(roads("ab1 bz1 az3"), search="backward", trace=True, open_list=True)
    visits = [(place(v.state), v.cost, [*map(place, v.open)]) for v in result.trace]
    assert visits == [("z", 0, []), ("b", 1, ["a"]), ("a", 2, [])]


@pytest.mark.parametrize(
    ("name", "feature"),
    [("jugs/four-three", "numeric fluents"), ("coins/hht", "conditional effects")],
)
def test_backward_search_names_what_it_cannot_take(name, feature):
    with pytest.raises(planner.UnsupportedError, match=feature):
        planner.solve(bundled(name), search="backward")


def test_subgoals_builds_a_tower_from_the_bottom():
    steps = planner.solve(bundled("blocks/reverse"), search="subgoals").plan.steps
    stacked = [step for step in steps if step.startswith("(stack")]
    assert len(stacked) == len(set(stacked))


@pytest.mark.parametrize(
    ("stages", "way"),
    [
        (["(at c)"], "cz"),
        (["(at b)", "(at c)"], "bcz"),  # Both cannot hold.
        (["(at c)", "(at b)"], "cz"),  # The second is out of reach.
        (["(at d)"], "z"),  # The goal is out of reach from there.
        (["(and (at ?p) (road ?p c) (not (= ?p a)))"], "bcz"),
        (["(road a b)", "(road b a)"], "z"),
    ],
)
def test_given_stages(stages, way):
    task = roads("ab0.5 ac0.5 ad0.5 az0.5 bc0.5 cz0.5")
    result = planner.solve(task, search="subgoals", stages=stages, trace=True)
    assert route(result.plan) == way
    assert (result.trace[-1].depth, result.trace[-1].cost) == (len(way), len(way) / 2)
    assert {len(visit.state.atoms) for visit in result.trace} == {1}


def test_numeric_stages():
    result = planner.solve(
        bundled("walk/minus-three"), search="subgoals", stages=["(= (position) 2)"]
    )
    assert len(result.plan) == 7


@pytest.mark.parametrize("search", [n for n, s in STRATEGIES.items() if "open_list" in s.takes])
def test_watching_does_not_change_the_plan(search):
    task, heard = bundled("blocks/sussman"), []
    result = planner.solve(task, search=search, trace=True, open_list=True, observer=heard.append)
    assert result.plan == planner.solve(task, search=search).plan
    assert tuple(heard) == result.trace and heard[0].depth == 0


def test_a_space_too_large_to_count_is_still_drawn_around_a_plan():
    task = bundled("walk/minus-three")
    graph = planner.graph(task, planner.solve(task, search="bfs").plan, keep=6, time_limit=0.2)
    assert (graph.complete, len(graph.states), len(graph.plan)) == (False, 6, 3)
    with pytest.raises(planner.LimitError):
        planner.graph(task, time_limit=0.05)


class TestCustomHeuristic:
    task = roads("ab1 bz1 az3")

    def test_optimality_takes_the_users_word(self):
        assert not planner.solve(self.task, search="astar", heuristic=lambda s: 0).optimal
        assert planner.solve(
            self.task, search="astar", heuristic=lambda s: 0, admissible=True
        ).optimal

    @pytest.mark.parametrize("dead_end", [None, float("inf")])
    @pytest.mark.parametrize("search", ["greedy", "astar", "idastar", "lazy-greedy", "ehc"])
    def test_so_do_dead_ends(self, search, dead_end):
        options = {"search": search, "heuristic": lambda state: dead_end}
        assert planner.solve(self.task, **options).status == "solved"
        trusting = planner.solve(self.task, admissible=True, **options)
        # Looking for the reasons comes upon a plan, so the verdict does not stand.
        assert (trusting.status, trusting.optimal, trusting.reasons) == ("solved", False, ())
        assert "dead end" in trusting.diagnostics[0].message
        with pytest.raises(planner.InputError, match="dead end"):
            planner.solve(
                self.task, admissible=True, search="astar", top=2, heuristic=lambda s: None
            )

    def test_a_dead_end_that_nothing_refutes_rests_on_the_users_word(self):
        far = bundled("puzzles/fifteen")
        result = planner.solve(far, admissible=True, heuristic=lambda state: None)
        assert result.status == "unsolvable" and "your word" in result.reasons[0]

    @pytest.mark.parametrize("value", [0.57, Fraction(57, 100)])
    def test_estimates_may_be_fractions(self, value):
        result = planner.solve(self.task, heuristic=lambda state: value, trace=True)
        assert result.trace[0].estimate == Fraction(57, 100)

    def test_a_slow_function_does_not_outlast_the_time_limit(self):
        result = planner.solve(self.task, heuristic=lambda s: sleep(0.1) or 0, time_limit=0.05)
        assert result.status == "timeout"

    def test_the_task_goes_to_a_second_parameter(self):
        seen = []
        planner.solve(self.task, heuristic=lambda state, given: seen.append(given) or 0)
        planner.solve(self.task, heuristic=lambda state, task=None: seen.append(task) or 0)
        planner.solve(self.task, heuristic=lambda state, scale=2: scale * 10**400)
        assert seen and all(given is self.task for given in seen)
        with pytest.raises(planner.UsageError, match=r"must take \(state\)"):
            planner.solve(self.task, heuristic=lambda: 0)

    @pytest.mark.parametrize("value", [-1, -0.0001, float("nan"), "3", [1], 2j])
    def test_bad_values(self, value):
        with pytest.raises(planner.InputError, match="must give a number, 0 or more"):
            planner.solve(self.task, heuristic=lambda state: value)

    @pytest.mark.parametrize(
        ("text", "line", "message"),
        [
            (None, None, "h.py"),
            ("def g(state): return 0", None, "no function 'h': it has g"),
            ("\ndef h(state) return", 2, "SyntaxError"),
            ("import no_such_module", 1, "ModuleNotFoundError"),
            ("def h(state):\n\n    return 1 / 0", 3, "h raised ZeroDivisionError"),
            ("def h(state):\n    raise SystemExit", 2, "h raised SystemExit"),
        ],
    )
    def test_mistakes_in_a_file(self, plan, tmp_path, text, line, message):
        if text is not None:
            (tmp_path / "h.py").write_text(text)
        files = DOMAINS / "coins/domain.pddl", DOMAINS / "coins/hht.pddl"
        code, result = plan.json(*files, "--heuristic", "h.py:h", cwd=tmp_path)
        (error,) = result["diagnostics"]
        assert (code, error.get("line")) == (31, line) and message in error["message"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": -1}, "--length must be a whole number"),
        ({"max_length": 2.5}, "--max-length must be a whole number"),
        ({"length": 10**12}, "at most"),
        ({"top": 0}, "--top must be a whole number, 1 or more"),
        ({"jobs": True}, "--jobs must"),
        ({"optimal": "no"}, "optimal must be True or False"),
        ({"time_limit": float("nan")}, "--time-limit must"),
        ({"memory_limit": "2G"}, "--memory-limit must"),
        ({"observer": 3}, "observer must be a function"),
        ({"search": "wastar", "weight": -1}, "--weight must"),
        ({"search": ["bfs"]}, "there is no search"),
        ({"heuristic": "h.py"}, "FILE.py:FUNCTION"),
        ({"heuristic": 3}, "there is no heuristic"),
        ({"weight": 2}, "takes no --weight, which is for --search wastar"),
        ({"stages": ["(at b)"]}, "takes no --stage, which is for --search subgoals"),
        ({"admissible": True, "heuristic": "ff"}, "a heuristic of your own"),
        ({"open_list": True}, "needs trace"),
        ({"all": True, "top": 2}, "--all contradicts --top"),
        ({"count": True, "states": True}, "shows no plan"),
        ({"anytime": True, "length": 2}, "--anytime contradicts --length"),
        ({"anytime": True, "trace": True}, "has no --trace"),
        ({"length": 3, "max_length": 2}, "--length 3 contradicts"),
        ({"search": "bfs", "all": True}, "which is for --search dfs, iddfs, idastar"),
        ({"search": "bfs", "heuristic": "ff"}, "takes no --heuristic"),
        ({"search": "bfs", "optimal": True}, "finds a shortest plan"),
        ({"search": "iddfs", "optimal": True}, "finds a shortest plan"),
        ({"search": "dfs", "optimal": True}, "proves nothing"),
        ({"search": "ehc", "max_length": 3}, "takes no --max-length"),
        ({"search": "astar", "length": 3, "loop_free": True}, "one path to each state"),
        ({"search": "idastar", "top": 3}, "add --loop-free"),
        ({"search": "subgoals", "heuristic": len}, "for each stage"),
        ({"top": 2, "heuristic": "ff"}, "--top contradicts --heuristic ff"),
        ({"optimal": True, "heuristic": len}, "needs --admissible"),
    ],
)
def test_refused_options(options, message):
    with pytest.raises(planner.UsageError, match=message):
        planner.solve(roads("ab1 bz1 az3"), **options)
