"""Every claim about a random task with no plan is checked against its reachable states."""

from itertools import combinations
from math import isqrt
from random import Random

import pytest

from planner.explaining import arguments, claims
from planner.explaining.budget import Budget
from planner.explaining.conditions import requirements, unsigned
from planner.explaining.nearest import restarted
from planner.explaining.reasons import find_claims
from planner.explaining.repairs import with_effect
from planner.model.formulas import And, Arithmetic, Atom, Not
from planner.situations.arithmetic import evaluate, ground_term
from planner.situations.interpreter import Interpreter
from planner.situations.validation import Validator
from tools.provers import prover_case
from tools.random_tasks import random_task
from tools.reference import explore, task_from

MOST_STATES = 250


def broken_tasks(seed):
    """Variants of a random task that have no plan: it loses a fact or a value, or gains goals."""
    random = Random(seed)
    task = task_from(*random_task(seed))
    variants = [task]
    for fact in random.sample(task.init, min(2, len(task.init))):
        variants.append(task.replace(init=tuple(f for f in task.init if f != fact)))
    if terms := [term for term in task.values if term != ("total-cost",)]:
        gone = random.choice(terms)
        variants.append(task.replace(values={t: v for t, v in task.values.items() if t != gone}))
    atoms = [Atom(fact[0], fact[1:]) for fact in random.sample(task.init, min(3, len(task.init)))]
    variants.append(task.replace(goal=And((task.goal, *atoms[1:], *map(Not, atoms[:1])))))
    for variant in variants:
        try:
            if not explore(variant, MOST_STATES).goals:
                yield variant
        except OverflowError:
            return


class Oracle:
    def __init__(self, task):
        self.task, self.interpreter = task, Interpreter(task)
        self.graph = explore(task)
        self.worlds = [self.interpreter.world(state) for state in self.graph.states]

    def where(self, *conditions):
        return [w for w in self.worlds if self.interpreter.holds_in(w, And(conditions), {})]

    def at_start(self, condition):
        return self.interpreter.holds_in(self.worlds[0], condition, {})

    def values(self, term, *given):
        return {evaluate(term, world.value, {}) for world in self.where(*given)}


def check(task, found):
    whole = oracle = Oracle(task)
    goals = requirements(task, task.goal, lambda _: None)
    path = ()
    found = list(found)
    for claim in found:
        assert str(claim)
        match claim:
            case claims.NoGoalState():
                assert not whole.graph.goals
            case claims.Never(never):
                assert all(goal in goals and not oracle.where(goal) for goal in never)
            case claims.Skipped(links):
                found += links
            case claims.Link(wanted, action, needs):
                assert not oracle.where(*needs)
                if len(needs) > 1 and oracle is whole:
                    goals = needs
                assert action is None or oracle.interpreter.instance(action)
            case claims.Circular(condition):
                assert not oracle.where(condition)
            case claims.Unprovided(literal, _, initial):
                assert not oracle.where(literal)
                assert not (initial and whole.at_start(literal))
            case claims.Spent(literal, action, restorable):
                assert action in path and whole.where(literal) and not oracle.where(literal)
                if not restorable:
                    states = whole.graph.states
                    for state, edges in zip(states, whole.graph.edges, strict=True):
                        if not whole.interpreter.holds(state, literal):
                            after = [states[edge.target] for edge in edges]
                            assert not any(whole.interpreter.holds(s, literal) for s in after)
            case claims.NearMiss(fact):
                assert fact in task.init or fact in task.values
            case claims.Unmentioned(pattern):
                for fact in task.init:
                    assert any(p not in ("_", f) for p, f in zip(pattern, fact, strict=False))
            case claims.Repair(fact, plan, is_surplus):
                assert (fact in task.init) == is_surplus
                assert Validator(task.replace(init=tuple({*task.init} ^ {fact}))).validate(plan)
            case claims.EffectRepair(action, atom, plan):
                assert Validator(with_effect(task, action, atom)).validate(plan, False)
            case claims.NoObjects(_, variable):
                assert not task.objects_of(variable.types)
            case claims.Misfit(_, variable, name):
                assert name not in task.objects_of(variable.types)
            case claims.NoValue(term):
                assert ground_term(term, {}) not in task.values
                assert None in oracle.values(term)
            case claims.Range(term, low, high, given):
                values = oracle.values(term, *given) - {None}
                assert (min(values), max(values)) == (low, high)
            case claims.Gap(term, values, wanted, given):
                assert oracle.values(term, *given) - {None} == set(values) - {wanted} == set(values)
            case claims.Within(term, low, high):
                for value in whole.values(term) - {None}:
                    assert (low is None or low <= value) and (high is None or value <= high)
            case claims.Multiples(terms, remainder, modulus):
                values = {world.value(term) for world in whole.worlds for term in terms} - {None}
                assert {value % modulus for value in values} <= {remainder}
            case claims.OffStride(equality, remainder, modulus):
                differences = whole.values(Arithmetic("-", equality.left, equality.right)) - {None}
                assert remainder and {value % modulus for value in differences} <= {remainder}
            case claims.Scarce(supplies):
                for name, value in supplies:
                    assert name in task.init if value is None else task.values[name] == value
            case arguments.Cases():
                assert not whole.graph.goals
            case arguments.Argument():
                check_argument(whole, claim)
            case claims.WouldUndo(wanted, action, lost):
                assert all(map(oracle.at_start, lost))
                for edge in [edge for edges in whole.graph.edges for edge in edges]:
                    if edge.action == action:
                        after = whole.worlds[edge.target]
                        assert not any(whole.interpreter.holds_in(after, one, {}) for one in lost)
            case claims.Borderline(comparison):
                assert oracle.where(comparison.replace(operator="="))
            case claims.Exclusive(conflict, minimal):
                assert set(conflict) <= set(goals) and not whole.where(*conflict)
                for fewer in combinations(conflict, len(conflict) - 1) if minimal else ():
                    assert whole.where(*fewer)
            case claims.Nearest(path, held, missed, proved):
                oracle = Oracle(restarted(task, path, Budget(0, None, None))[0])
                assert {*held, *missed} == set(goals)
                assert all(map(oracle.at_start, held)) and not any(map(oracle.at_start, missed))
                holds = whole.interpreter.holds_in
                most = max(sum(holds(w, goal, {}) for goal in goals) for w in whole.worlds)
                assert not proved or most == len(held)
            case claims.Blocked(wanted, action, lacks, forbidden):
                assert all(map(oracle.at_start, forbidden))
                assert not any(map(oracle.at_start, lacks))
                assert not achieves(oracle, action, wanted) or unsigned(wanted) is not wanted
            case claims.Undoes(wanted, action, lost):
                assert achieves(oracle, action, And((wanted, *map(Not, lost))))
            case claims.ValueThere(term, value):
                assert oracle.worlds[0].value(ground_term(term, {})) == value
            case _:
                pytest.fail(f"{claim!r} has no check")


def check_argument(oracle, argument):
    """Of swaps, it takes the parity of the pairs that are out of order, which may be the other."""

    def count(world):
        def holds(atom):
            return atom in world[atom[0]]

        size = isqrt(len(argument.arranged))
        places = [n // size for n, a in sorted(enumerate(argument.arranged), key=thing) if holds(a)]
        total = sum(one > other for one, other in combinations(places, 2))
        total += sum(weight for atom, weight in argument.atoms if holds(atom))
        total += sum(weight for a, b, weight in argument.pairs if holds(a) and holds(b))
        total += sum(weight * world.value(term) for term, weight in argument.terms)
        return total % argument.modulus if argument.modulus else total

    def thing(numbered):
        return numbered[1][0].partition("c")[0]

    counts = list(map(count, oracle.worlds))
    assert argument.arranged or counts[0] == argument.start
    for source, edges in enumerate(oracle.graph.edges):
        for edge in edges:
            before, after = counts[source], counts[edge.target]
            assert after <= before if argument.modulus is None else after == before
    assert not oracle.where(*argument.case or [oracle.task.goal])


def achieves(oracle, action, condition):
    targets = [edge.target for edge in oracle.graph.edges[0] if edge.action == action]
    return any(oracle.interpreter.holds_in(oracle.worlds[n], condition, {}) for n in targets)


@pytest.mark.parametrize("first", [pytest.param(0, marks=pytest.mark.uncompiled), *range(5, 15, 5)])
def test_claims_are_true(first):
    tasks = [task for seed in range(first, first + 5) for task in broken_tasks(seed)]
    assert tasks
    for task in tasks:
        found = find_claims(task, Budget(0, None, None))
        assert not isinstance(found[0], claims.NoGoalState)
        check(task, found)
        hurried = Budget(0, None, None)
        hurried.search_work = 1500
        check(task, find_claims(task, hurried))


@pytest.mark.parametrize("first", [1, 17, 33])
def test_arguments_about_puzzles_are_true(first):
    for seed in range(first, first + 12, 2):
        task = prover_case(seed).task
        hurried = Budget(0, None, None)
        hurried.search_work = 1500
        check(task, find_claims(task, hurried))
        check(task, find_claims(task, Budget(0, None, None)))
