"""Relaxed plans without grounding, by chaining backward from the literals that are wanted.

It builds an AND/OR graph of false literals and of instances of their achievers, nearest to the goal
first, and stops at what holds. So it meets only the objects that matter. A literal is *supported*
once an instance has only supported subgoals, at the sum of their costs, as in h-add.

Instances come in stages, since one literal may have millions: those that apply, then those with the
fewest false subgoals, and the others only when nothing else is left to try.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import NONE, Ints, Lists, Longs
from planner.containers.queues import Heap
from planner.containers.random import Random
from planner.datalog.joins import ConjunctiveQuery
from planner.datalog.relations import AtomPattern, IndexedRelation
from planner.grounding.schemas import NormalEffect, NormalFormula
from planner.lifted.achievers import Achiever, Achievers
from planner.lifted.bearings import Bearings
from planner.lifted.exclusions import Exclusions
from planner.lifted.space import UNDEFINED, LiftedSpace
from planner.lifted.state import LiveState

NARROW = 24  # An achiever with more instances for one literal is wide.
MOST_CHOICES = 16  # Of instances that apply. More would find one that uses up less, more slowly.
MOST_INSTANCES = 4096  # Of one query.
FINISHED = 1 << 20  # A stage after all others.
DEFERRED = 1 << 50  # In a priority, for each of the late stages.
MOST_COST = 1 << 40
UNSUPPORTED = -1
NODE_WORK = 60
INSTANCE_WORK = 50


@cython.cclass
class Backchainer:
    """It works on the state that the space has moved to, and keeps what `exclusions` keeps.

    It is not exhaustive, so a failure proves nothing.
    """

    space: LiftedSpace
    state: LiveState
    achievers: Achievers
    exclusions: Exclusions
    bearings: Bearings
    versatility: Ints  # Per object, how many static properties it has.
    keeps: cython.bint  # Whether to heed what is kept.
    banned: set[tuple[int, ...]]  # Instances, each as its achiever's number and its binding.
    noise: cython.int  # Ties are broken at random if this is more than 1.
    random: Random
    deadline: cython.longlong  # The meter's reading at which it gives up.

    node_of: Ints  # Per literal. It is valid only if that node has the literal.
    literals: Ints  # Per node, as are the next seven. The roots come first.
    contexts: Longs  # What it costs to get from the node to a root, at the least.
    costs: Longs
    supporters: Ints
    stages: Ints  # The next, which is also the fewest false subgoals of the instances to come.
    is_queued: Ints
    last_use: Ints  # A position in `subgoals.items`, or NONE.
    last_instance: Ints
    bindings: Lists  # Per instance, as are the next five: its achiever's number, then its objects.
    subgoals: Lists  # Nodes.
    heads: Ints
    weights: Longs
    missing: Ints
    earlier_instance: Ints  # Of the same head.
    users: Ints  # Per position in `subgoals.items`, as is the next: the instance.
    earlier_use: Ints
    queue: Heap  # Of nodes, and of the complements of instances whose subgoals are supported.
    now: cython.longlong  # The priority of what is being handled.
    root_count: cython.int
    scratch: Ints
    is_wanted: Ints

    def __init__(self, space: LiftedSpace) -> None:
        self.space, self.state, self.achievers = space, space.state, Achievers(space)
        self.exclusions = Exclusions(space)
        self.bearings = Bearings(self.exclusions)
        self.versatility = Ints(space.database.object_count)
        relation: IndexedRelation
        for relation in space.database.relations.values():
            if relation.static and relation.rows.width == 1:
                for member in relation.rows.cells:
                    self.versatility[member] += 1
        self.keeps, self.banned, self.deadline = True, set(), 0
        self.noise, self.random = 1, Random(14)
        self.node_of, self.literals, self.contexts, self.costs = Ints(), Ints(), Longs(), Longs()
        self.supporters, self.stages, self.is_queued = Ints(), Ints(), Ints()
        self.last_use, self.last_instance, self.earlier_instance = Ints(), Ints(), Ints()
        self.bindings, self.subgoals, self.heads, self.weights = Lists(), Lists(), Ints(), Longs()
        self.missing, self.users, self.earlier_use = Ints(), Ints(), Ints()
        self.queue, self.scratch, self.is_wanted = Heap(), Ints(), Ints()

    @cython.cfunc
    def support(self, roots: Ints, count: cython.int) -> cython.int:
        """Of these false literals, until so many are supported. Gives the last one's node, or NONE.

        Node `i` is that of `roots[i]`.
        """
        self._start(roots)
        next_sweep: cython.int = 2 * roots.size + 32
        has_news: cython.bint = False
        while self.state.meter.work < self.deadline:
            is_stuck: cython.bint = not self.queue.size or self.queue.least_key() >= DEFERRED
            if has_news and (self.literals.size > next_sweep or is_stuck):
                self._sweep()
                has_news, next_sweep = False, self.literals.size + (self.literals.size >> 2) + 16
            if not self.queue.size:
                break
            self.now = self.queue.least_key() % DEFERRED
            item = self.queue.pop()
            if item >= 0:
                self._expand(item)
            elif self._settle(~item):
                has_news = True
                count -= self.heads[~item] < self.root_count
                if not count:
                    return self.heads[~item]
        return NONE

    @cython.cfunc
    def _start(self, roots: Ints) -> None:
        array: Ints
        for array in (self.literals, self.supporters, self.stages, self.is_queued, self.is_wanted):
            array.clear()
        for array in (self.last_use, self.last_instance, self.heads, self.missing, self.users):
            array.clear()
        self.earlier_instance.clear()
        self.earlier_use.clear()
        self.contexts.truncate(0)
        self.costs.truncate(0)
        self.weights.truncate(0)
        self.bindings.truncate(0)
        self.subgoals.truncate(0)
        self.queue.clear()
        self.root_count, self.now = roots.size, 0
        for literal in roots:
            self._want(literal, 0)

    @cython.cfunc
    def _want(self, literal: cython.int, context: cython.longlong) -> cython.int:
        """Its node, which is opened unless it has been."""
        if literal >= self.node_of.size:
            self.node_of.resize(2 * self.state.holds.size, 0)
        node = self.node_of[literal]
        if node >= self.literals.size or self.literals[node] != literal:
            node = self.node_of[literal] = self.literals.size
            self.literals.push(literal)
            self.contexts.push(context)
            self.costs.push(UNSUPPORTED)
            self.supporters.push(NONE)
            self.stages.push(0)
            self.is_queued.push(False)
            self.is_wanted.push(True)
            self.last_use.push(NONE)
            self.last_instance.push(NONE)
            self.state.meter.spend(NODE_WORK)
        elif context < self.contexts[node] and not self.stages[node]:
            self.contexts[node], self.is_queued[node] = context, False
        self.is_wanted[node] = True
        self._enqueue(node)
        return node

    @cython.cfunc
    def _enqueue(self, node: cython.int) -> None:
        stage, literal = self.stages[node], self.literals[node]
        if self.is_queued[node] or stage == FINISHED or self.costs[node] != UNSUPPORTED:
            return
        self.is_queued[node] = True
        key = self.contexts[node] + (stage if stage < 2 else DEFERRED * stage)
        if not literal & 1:
            key += 2 * self.bearings.distance(literal >> 1)
        self.queue.push(key, (MOST_COST << 20) + node, node)

    @cython.cfunc
    def _sweep(self) -> None:
        """Sets aside the nodes that lead only to what is supported already."""
        self.is_wanted.fill(False)
        self.scratch.clear()
        for root in range(self.root_count):
            self._keep_wanted(root)
        while self.scratch.size:
            instance = self.last_instance[self.scratch.pop()]
            while instance != NONE:
                for node in self.subgoals[instance]:
                    self._keep_wanted(node)
                instance = self.earlier_instance[instance]
        self.state.meter.spend(4 * (self.literals.size + self.users.size))

    @cython.cfunc
    def _keep_wanted(self, node: cython.int) -> None:
        if not self.is_wanted[node] and self.costs[node] == UNSUPPORTED:
            self.is_wanted[node] = True
            self.scratch.push(node)
            self._enqueue(node)

    @cython.cfunc
    def _expand(self, node: cython.int) -> None:
        was_queued, self.is_queued[node] = self.is_queued[node], False
        if not was_queued or not self.is_wanted[node] or self.costs[node] != UNSUPPORTED:
            return
        stage, atom = self.stages[node], self.literals[node] >> 1
        achievers = self.achievers.of(self.literals[node])
        achiever: Achiever
        if not stage:
            for achiever in achievers:
                if achiever.bind_head(atom):
                    self._add_level(node, achiever, 0)
            self.stages[node] = 1
        else:
            fewest = self._add_narrow(node, achievers) if stage == 1 else FINISHED
            self.stages[node] = self._add_wide(node, achievers, stage, fewest)
        self._enqueue(node)

    @cython.cfunc
    def _add_narrow(self, node: cython.int, achievers: list[Achiever]) -> cython.int:
        """Gives the fewest false subgoals of an instance."""
        fewest: cython.int = FINISHED
        achiever: Achiever
        for achiever in achievers:
            if achiever.subgoals and not achiever.is_wide:
                if achiever.bind_head(self.literals[node] >> 1):
                    query = achiever.all_instances()
                    count = achiever.find(query, NARROW + 1)
                    achiever.is_wide = count > NARROW
                    for match in range(0 if achiever.is_wide else count):
                        query.bind_match(match)
                        fewest = min(fewest, self._add_instance(node, achiever, 1))
        return fewest

    @cython.cfunc
    def _add_wide(
        self, node: cython.int, achievers: list[Achiever], level: cython.int, fewest: cython.int
    ) -> cython.int:
        """Level by level, up to the first at which the node has an instance. Gives the next."""
        achiever: Achiever
        while level <= fewest:
            has_more: cython.bint = False
            for achiever in achievers:
                if achiever.is_wide and level <= len(achiever.subgoals):
                    if achiever.bind_head(self.literals[node] >> 1):
                        has_more |= level < len(achiever.subgoals)
                        fewest = min(fewest, self._add_level(node, achiever, level))
            if not has_more:
                return FINISHED
            level += 1
        return level

    @cython.cfunc
    def _add_level(self, node: cython.int, achiever: Achiever, level: cython.int) -> cython.int:
        fewest: cython.int = FINISHED
        query: ConjunctiveQuery
        if self.state.meter.work < self.deadline:
            for query in achiever.level(level):
                self.state.meter.spend(INSTANCE_WORK)
                for match in range(achiever.find(query, MOST_INSTANCES if level else MOST_CHOICES)):
                    query.bind_match(match)
                    fewest = min(fewest, self._add_instance(node, achiever, level))
        return fewest

    @cython.cfunc
    def _add_instance(self, head: cython.int, achiever: Achiever, least: cython.int) -> cython.int:
        """The one that is bound, if it has at least so many false subgoals and is allowed.

        Gives their number, or FINISHED.
        """
        self.state.meter.spend(INSTANCE_WORK)
        self.scratch.clear()
        part: NormalFormula
        for part in achiever.subgoals if least else []:
            literal = self.state.literal(part)
            if not self.state.is_true(literal):
                if self.keeps and self.exclusions.is_ruled_out(literal):
                    return FINISHED
                self.scratch.push(literal)
        if self.scratch.size < least or (self.keeps and self._undoes_kept(achiever)):
            return FINISHED
        weight = self._weight(achiever, least == 0)
        if weight == UNDEFINED or not self._add_binding(achiever):
            return FINISHED
        instance, unsupported = self.heads.size, 0
        self.heads.push(head)
        self.weights.push(weight)
        self.earlier_instance.push(self.last_instance[head])
        self.last_instance[head] = instance
        context = min(self.contexts[head] + weight + self.scratch.size - 1, MOST_COST)
        for literal in self.scratch:
            node = self._want(literal, context)
            self.users.push(instance)
            self.earlier_use.push(self.last_use[node])
            self.last_use[node] = self.subgoals.items.size
            self.subgoals.items.push(node)
            unsupported += self.costs[node] == UNSUPPORTED
        self.subgoals.close()
        self.missing.push(unsupported)
        if not unsupported:
            self._propose(instance)
        return self.scratch.size

    @cython.cfunc
    def _add_binding(self, achiever: Achiever) -> cython.bint:
        """False if it is banned."""
        achiever.append_binding(self.bindings)
        if self.banned and tuple(self.bindings[self.heads.size]) in self.banned:
            self.bindings.truncate(self.heads.size)
            return False
        return True

    @cython.cfunc
    def _weight(self, achiever: Achiever, must_apply: cython.bint) -> cython.longlong:
        """One more than its cost, if it has one; or UNDEFINED."""
        action = achiever.action
        if must_apply and not self.space.passes_rest(action):
            return UNDEFINED
        if not action.has_assignments or not (must_apply or action.is_same_everywhere):
            return 1
        cost = self.space.cost(self.space.operator(action))
        return cost if cost == UNDEFINED else min(cost // self.space.cost_unit + 1, MOST_COST)

    @cython.cfunc
    def _undoes_kept(self, achiever: Achiever) -> cython.bint:
        effect: NormalEffect
        pattern: AtomPattern
        self.exclusions.catch_up()
        for effect in achiever.action.schema.effects:
            for pattern in effect.deletes if effect.query is None else []:
                if self.exclusions.kept_counts[pattern.relation.number]:
                    atom = self.state.true_atom(pattern)
                    if atom != NONE and self.exclusions.is_kept[2 * atom]:
                        return True
        return False

    @cython.cfunc
    def _propose(self, instance: cython.int) -> None:
        """Its subgoals are supported. Of equal ones, that which asks for least is to come first."""
        achiever: Achiever = self.achievers.numbered[self.bindings.item(instance, 0)]
        asked: cython.int = 4 * len(achiever.literals)
        for position in range(1, self.bindings.length(instance)):
            asked += 4 * self.versatility[self.bindings.item(instance, position)]
        if self.noise > 1:
            asked += self.random.below(self.noise)
        own = self.contexts[self.heads[instance]] + self.weights[instance] - 1
        tie = self._cost_of(instance) << 16 | min(asked, 0xFFFF)
        self.queue.push(max(self.now, own), tie, ~instance)

    @cython.cfunc
    def _cost_of(self, instance: cython.int) -> cython.longlong:
        cost = self.weights[instance]
        for node in self.subgoals[instance]:
            cost += self.costs[node]
        return min(cost, MOST_COST)

    @cython.cfunc
    def _settle(self, instance: cython.int) -> cython.bint:
        """Tells whether it is the first to support its head."""
        node = self.heads[instance]
        if self.costs[node] != UNSUPPORTED:
            return False
        self.costs[node], self.supporters[node] = self._cost_of(instance), instance
        use = self.last_use[node]
        while use != NONE:
            user = self.users[use]
            self.missing[user] -= 1
            if not self.missing[user] and self.costs[self.heads[user]] == UNSUPPORTED:
                self._propose(user)
            use = self.earlier_use[use]
            self.state.meter.spend(6)
        return True

    @cython.cfunc
    def enter(self, bindings: Lists, instance: cython.int) -> Achiever:
        """Binds the variables of an instance in this graph's `bindings`, or in a copy of them."""
        achiever: Achiever = self.achievers.numbered[bindings.item(instance, 0)]
        for column in range(achiever.variables.size):
            variable = achiever.variables[column]
            self.space.database.binding[variable] = bindings.item(instance, column + 1)
        return achiever

    @cython.cfunc
    def trace(self, nodes: Ints, most: cython.int) -> None:
        """Adds the rest of these nodes' relaxed plan, nearest first, until there are so many."""
        done: cython.int = 0
        for node in nodes:
            self.stages[node] = NONE
        while done < nodes.size and nodes.size < most:
            instance = self.supporters[nodes[done]]
            for node in self.subgoals[instance]:
                if self.stages[node] != NONE:
                    self.stages[node] = NONE
                    nodes.push(node)
            done += 1
        for node in nodes:
            self.stages[node] = FINISHED
        self.state.meter.spend(10 * nodes.size)
