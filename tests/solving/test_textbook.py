"""The known answers of the classic problems, through the command line."""

import re

import pytest

MANHATTAN = ("--heuristic", "domains/puzzles/manhattan.py:manhattan")


def files(name):
    return f"domains/{name.partition('/')[0]}/domain.pddl", f"domains/{name}.pddl"


@pytest.fixture
def ask(plan):
    return lambda name, *options: plan.json(*files(name), *options)[1]


def last_words(states):
    """The last word of each fluent, as in `a` for `(at a)`, or `4-0` for two jugs."""
    return " ".join("-".join(f.rstrip(")").split()[-1] for f in state) for state in states)


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("monkey/bananas", 4),
        ("jugs/four-three", 6),
        ("blocks/sussman", 6),
        ("stacks/cab", 4),
        ("stacks/tables", 3),
        ("puzzles/eight", 5),
        ("puzzles/two-by-three", 7),
        ("hanoi/three", 7),
        ("hanoi/ten", 1023),
        ("graph/either-start", 1),
        ("travel/sevilla-almeria", 470),
    ],
)
def test_optimal_costs(ask, name, cost):
    result = ask(name, "--optimal")
    assert (result["plans"][0]["cost"], result["optimal"]) == (cost, True)


@pytest.mark.parametrize(
    ("name", "states"),
    [
        ("coins/hht", 8),
        ("monkey/bananas", 40),
        ("jugs/four-three", 14),
        ("stacks/cab", 60),
        ("puzzles/eight", 181_440),
        ("puzzles/two-by-three", 360),
    ],
)
def test_state_counts(plan, name, states):
    assert plan.json("graph", *files(name))[1]["states"] == states


@pytest.mark.parametrize(
    ("name", "length", "count"),
    [
        *[("coins/hht", *pair) for pair in enumerate([0, 1, 2, 7, 20])],
        *[("monkey/bananas", *pair) for pair in enumerate([0, 1, 5, 34], 3)],
        ("puzzles/eight", 5, 1),
    ],
)
def test_plans_by_length(plan, name, length, count):
    outcome = (0, "solved") if count else (13, "no-plan-within-bound")
    for answer, listed in (("--count", 0), ("--all", count)):
        code, result = plan.json(*files(name), answer, "--length", length)
        assert (code, result["status"]) == outcome
        assert (result["count"], len(result["plans"])) == (count, listed)


@pytest.mark.parametrize(
    ("name", "count"),
    [("jugs/four-three", 27), ("graph/cyclic", 2), ("queens/four", 2), ("queens/eight", 92)],
)
def test_loop_free_plans(ask, name, count):
    assert ask(name, "--count")["count"] == count
    assert len({tuple(found["steps"]) for found in ask(name, "--all")["plans"]}) == count


def test_a_count_has_any_number_of_digits(ask):
    # An even number of flips can end only in three tails.
    assert ask("coins/hht", "--count", "--length", 200)["count"] == (3**200 - 1) // 4


def test_three_flips_end_in_three_heads(ask):
    found = ask("coins/hht", "--all", "--length", 3, "--states")["plans"]
    assert [last_words(one["states"][-1:]) for one in found] == ["c1-c2-c3"] * 7


@pytest.mark.parametrize(
    ("name", "options", "steps"),
    [
        ("monkey/bananas", "--optimal", r"\(go .*\(push .*\(climb-on.*\(grab[^(]*"),
        (
            "puzzles/eight",
            "--optimal",
            "".join(rf"\(slide \S+ p{c} \S+" for c in (22, 12, 11, 21, 22)),
        ),
        ("graph/tree", "--search bfs", r"\(move a c\)\(move c f\)"),
        ("graph/either-start", "--optimal", r"\(\S+ e\)\(move e j\)"),
        ("travel/sevilla-almeria", "--optimal", r"[^)]* cordoba\)[^)]* granada\)[^)]* almeria\)"),
        ("travel/sevilla-almeria", "--search dfs", r".*a cordoba\).* jaen\).* granada\)[^)]*\)"),
        ("walk/minus-three", "--search iddfs", r"(\(\S*left\)){3}"),
    ],
)
def test_plans(ask, name, options, steps):
    assert re.fullmatch(steps, "".join(ask(name, *options.split())["plans"][0]["steps"]))


@pytest.mark.parametrize(
    ("name", "search", "tested"),
    [
        ("jugs/four-three", "dfs", "0-0 4-0 4-3 0-3 3-0 3-3 4-2 0-2 2-0"),
        ("graph/tree", "dfs", "a b d h e i j"),
        ("graph/cyclic", "dfs", "a b d h e i j"),
        ("graph/cyclic", "dfs-graph", "a b d h e i j"),
        ("graph/tree", "bfs", "a b c d e f"),
        ("graph/tree", "iddfs", "a a b c a b d e c f"),
        ("walk/minus-three", "bfs", "0 1 -1 2 -2 3 -3"),
    ],
)
def test_traces(ask, name, search, tested):
    assert last_words(ask(name, "--search", search, "--trace")["trace"]) == tested


@pytest.mark.parametrize(
    ("options", "waiting"),
    [
        ("--search dfs", ["", "c", "e c", "e c", "c", "j c", "c"]),
        ("--search bfs", ["", "c", "d e", "e f g", "f g h", "g h i j"]),
        ("--search bfs --max-length 2", ["", "c", "d e", "e f g", "f g", "g"]),
        ("--search ehc --heuristic blind", ["", "c", "d e", ""]),
    ],
)
def test_open_lists(ask, options, waiting):
    visits = ask("graph/tree", *options.split(), "--open-list")["visits"]
    assert [last_words(visit["open"]) for visit in visits] == waiting


@pytest.mark.parametrize("options", ["--search bfs", "--count", "--all"])
def test_swapped_tiles_are_unsolvable(plan, options):
    assert plan(*files("puzzles/eight-swapped"), *options.split()).returncode == 11


def test_depth_first_on_the_integers_ends_only_at_a_limit(ask):
    assert ask("walk/minus-three", "--search", "dfs", "--time-limit", 0.2)["status"] == "timeout"


def test_the_fifteen_puzzle(ask):
    best = ask("puzzles/fifteen", "--optimal", *MANHATTAN, "--admissible")
    assert (best["plans"][0]["cost"], best["optimal"]) == (35, True)
    staged = ask("puzzles/fifteen", "--search", "subgoals")
    assert (staged["status"], staged["optimal"]) == ("solved", False)
    assert staged["statistics"]["expanded"] * 20 < best["statistics"]["expanded"]
    first = ask("puzzles/fifteen", "--search", "hill-climbing", *MANHATTAN, "--trace")
    assert (first["visits"][0]["estimate"], first["status"]) == (17, "gave-up")
