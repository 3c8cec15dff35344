"""Where each variable and numeric slot lies in a packed state."""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints
from planner.containers.bits import lowest_bit
from planner.ground_task.task import GroundTask

WORD_BITS = 31  # The sign bit stays clear, so compiled and uncompiled code agree.


@cython.cclass
class Layout:
    """A packed state is `width` words: the basic variables, then the numeric slots.

    A number takes two words, low bits first. A slot is a numerator and, unless the task is
    integral, a denominator. Only a layout that `tracks` has slots for the tracked tallies.
    """

    width: cython.int
    fact_words: cython.int
    slot_words: cython.int
    slot_count: cython.int
    word_of: Ints  # Per fact: the word of its variable,
    kept: Ints  # the bits of that word that are not its variable's,
    bits: Ints  # and the bits that stand for it.
    first_fact: Ints  # Per variable, as is the next.
    shifts: Ints
    variable_at: Ints  # Per word and bit.

    def __init__(self, task: GroundTask, tracks: bool) -> None:
        self.first_fact, facts = task.first_fact, task.first_fact[task.basic_count]
        self.word_of, self.kept, self.bits = Ints(facts), Ints(facts), Ints(facts)
        self.shifts, self.variable_at = Ints(task.basic_count), Ints()
        self.fact_words = 0
        # Each variable goes into the fullest word that has room. They come largest first.
        words_with_room: list[list[int]] = [[] for _ in range(WORD_BITS + 1)]
        for variable in range(task.basic_count):
            needed: cython.int = 1
            while 1 << needed < task.first_fact[variable + 1] - task.first_fact[variable]:
                needed += 1
            room = needed
            while room < WORD_BITS and not words_with_room[room]:
                room += 1
            word = words_with_room[room].pop() if words_with_room[room] else self._new_word()
            words_with_room[room - needed].append(word)
            self._place(variable, word, WORD_BITS - room, needed)
        self.slot_words = 2 if task.numerics.integral else 4
        self.slot_count = len(task.numerics.initial) if tracks else task.numerics.slot_count
        self.width = self.word_of_slot(self.slot_count)

    @cython.cfunc
    def _new_word(self) -> cython.int:
        self.fact_words += 1
        self.variable_at.resize(WORD_BITS * self.fact_words, 0)
        return self.fact_words - 1

    @cython.cfunc
    def _place(
        self, variable: cython.int, word: cython.int, shift: cython.int, size: cython.int
    ) -> None:
        self.shifts[variable] = shift
        for bit in range(shift, shift + size):
            self.variable_at[WORD_BITS * word + bit] = variable
        first = self.first_fact[variable]
        for fact in range(first, self.first_fact[variable + 1]):
            self.word_of[fact] = word
            self.kept[fact] = ~(((1 << size) - 1) << shift)
            self.bits[fact] = (fact - first) << shift

    @cython.inline
    @cython.nogil
    def word_of_slot(self, slot: cython.int) -> cython.int:
        return self.fact_words + slot * self.slot_words

    @cython.ccall
    @cython.inline
    @cython.nogil
    def set_fact(self, words: Ints, fact: cython.int) -> None:
        word = self.word_of[fact]
        words[word] = words[word] & self.kept[fact] | self.bits[fact]

    @cython.inline
    @cython.nogil
    def fact_in(self, word: cython.int, variable: cython.int) -> cython.int:
        """The fact that the contents of its word give to a variable."""
        first = self.first_fact[variable]
        return first + ((word & ~self.kept[first]) >> self.shifts[variable])

    @cython.inline
    @cython.nogil
    def first_changed(self, position: cython.int, differing: cython.int) -> cython.int:
        """The variable at the lowest of these bits, in the word at this position."""
        return self.variable_at[WORD_BITS * position + lowest_bit(differing)]
