"""Where each variable and numeric slot lies in a packed state."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.ground_task.task import GroundTask

WORD_BITS = 31  # The sign bit stays clear, so compiled and uncompiled code agree.


@cython.final
@cython.cclass
class Layout:
    """A packed state is `width` words: the basic variables, then the numeric slots.

    To set a fact: `words[word_of[fact]] = words[word_of[fact]] & kept[fact] | bits[fact]`.
    A number takes two words, low bits first. A slot is a numerator and, unless the task is
    integral, a denominator. Only a layout that `tracks` has slots for tracked tallies.
    """

    width: cython.int
    fact_words: cython.int
    slot_words: cython.int
    slot_count: cython.int
    word_of: Ints  # Per fact, as are the next two.
    kept: Ints
    bits: Ints
    shifts: Ints  # Per variable.
    variable_at: Ints  # Per word, 37 entries: a bit's variable is at the bit's value modulo 37.

    def __init__(self, task: GroundTask, tracks: bool) -> None:
        facts = task.first_fact[task.basic_count]
        self.word_of, self.kept, self.bits = Ints(facts), Ints(facts), Ints(facts)
        self.shifts, self.variable_at = Ints(task.basic_count), Ints()
        self.fact_words = 0
        # Best fit. The variables come largest first.
        words_with_room = [Ints() for _ in range(WORD_BITS + 1)]
        words: Ints
        for variable in range(task.basic_count):
            values = task.first_fact[variable + 1] - task.first_fact[variable]
            needed: cython.int = 1
            while 1 << needed < values:
                needed += 1
            room = needed
            while room < WORD_BITS and not words_with_room[room]:
                room += 1
            words = words_with_room[room]
            if not words.size:
                words.push(self.fact_words)
                self.fact_words += 1
                self.variable_at.resize(37 * self.fact_words, 0)
            word = words.pop()
            words = words_with_room[room - needed]
            words.push(word)
            self._place(task, variable, word, WORD_BITS - room, needed)
        self.slot_words = 2 if task.numerics.integral else 4
        self.slot_count = len(task.numerics.initial) if tracks else task.numerics.slot_count
        self.width = self.word_of_slot(self.slot_count)

    @cython.cfunc
    @cython.nogil
    def word_of_slot(self, slot: cython.int) -> cython.int:
        return self.fact_words + slot * self.slot_words

    @cython.cfunc
    def _place(
        self,
        task: GroundTask,
        variable: cython.int,
        word: cython.int,
        shift: cython.int,
        size: cython.int,
    ) -> None:
        self.shifts[variable] = shift
        for bit in range(shift, shift + size):
            self.variable_at[37 * word + (1 << bit) % 37] = variable
        first = task.first_fact[variable]
        for fact in range(first, task.first_fact[variable + 1]):
            self.word_of[fact] = word
            self.kept[fact] = ~(((1 << size) - 1) << shift)
            self.bits[fact] = (fact - first) << shift
