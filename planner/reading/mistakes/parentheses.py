"""Finds where a parenthesis was dropped or added.

Every keyword of a section or of an action lies two parentheses deep, so counting shows between
which two keywords a slip is. There, each insertion and deletion that would help is tried, and the
one that leaves the most plausible PDDL is taken (after Burke and Fisher 1987, "A practical method
for LR and LL syntactic error diagnosis and recovery").
"""

from collections.abc import Iterator

from planner.model.errors import Diagnostic, InputError
from planner.model.places import Place, Source
from planner.reading.grammar import ACTION_FIELDS
from planner.reading.mistakes.shapes import FAULT, OUTSIDE, SECTION_KEYWORDS, Group, Token, advance
from planner.reading.scope import Scope

MAX_REPAIRS = 12  # More would mend worse files, but each guess rests on those before it.
# Edits are tried within so many tokens of the first sign of trouble. Time grows with its square.
WINDOW = 150


def mend_parentheses(scope: Scope) -> None:
    tree = scope.tree
    mender = _Mender(tree.source, list(tree.words), tree.offsets.tolist())
    finished = mender.mend()
    scope.repairs += mender.messages.values()
    scope.guessed += mender.guessed
    if not finished:
        raise InputError(*scope.repairs)
    tree.replace_tokens(mender.words, mender.offsets)


class _Mender:
    """`messages` is keyed by offset, so that several slips at one place make one message."""

    def __init__(self, source: Source, words: list[str], offsets: list[int]) -> None:
        self.source, self.words, self.offsets = source, words, offsets
        self.messages: dict[int, Diagnostic] = {}
        self.guessed: list[range] = []
        self.repairs = 0
        self.closed: dict[int, list[Group]] = {}  # By the offset at which each `)` was inserted.
        self.surplus: dict[int, list[int]] = {}  # The offsets of `)` after the end, by line.
        self.anchor = -1  # The offset of the last keyword.
        self.wrapped: set[int] = set()  # Fields as in `(:effect ...)`, whose `)` needs no message.

    def mend(self) -> bool:
        """False if there are too many slips to go on."""
        words = self.words
        # The automaton's state is known at `known`. Edits go between `start` and the next keyword.
        known, state = 0, OUTSIDE
        start = at = depth = 0
        while at <= len(words):
            word = words[at] if at < len(words) else ""
            if word in ("(", ")"):
                depth += 1 if word == "(" else -1
            elif not word or self.is_anchor(at):
                excess = depth - (2 if word else 0)
                while excess:
                    if self.repairs == MAX_REPAIRS:
                        return False
                    known, state = self.approach(known, state, start, at)
                    at += self.repair(known, state, at, excess > 0)
                    excess -= 1 if excess > 0 else -1
                start, depth = at + 1, 2
                self.anchor = self.offsets[at] if word else -1
                if word in SECTION_KEYWORDS and at:
                    define = Group(self.token(0), OUTSIDE._replace(size=1), "define", 1)
                    known, state = at - 1, define
            at += 1
        return True

    def is_anchor(self, at: int) -> bool:
        word = self.words[at]
        return word in ACTION_FIELDS or (word in SECTION_KEYWORDS and word != ":constraints")

    def token(self, at: int) -> Token:
        text, offset = self.source.text, self.offsets[at]
        before = text[max(0, offset - 400) : offset].rpartition("\n")[2].expandtabs(4)
        return Token(self.words[at], offset, len(before), len(before) - len(before.lstrip()))

    def approach(self, known: int, state: Group, start: int, stop: int) -> tuple[int, Group]:
        """Runs the automaton up to a window before the first fault between `start` and `stop`."""
        trail = []
        for at in range(known, stop):
            if at >= start:
                trail.append((at, state))
                del trail[:-WINDOW]
            state, penalty = advance(state, self.token(at))
            if penalty > FAULT // 2 and at >= start:
                break
        return trail[0] if trail else (stop, state)

    def repair(self, first: int, state: Group, stop: int, too_deep: bool) -> int:
        """Makes the best edit from `first` on, and returns the change in the number of tokens."""
        self.repairs += 1
        end = min(stop + 1, first + 2 * WINDOW, len(self.words))
        tokens = [self.token(at) for at in range(first, end)]
        editable = min(stop - first, len(tokens))
        edits = _edits(tokens, editable, state, *((")", "(") if too_deep else ("(", ")")))
        _, inserting, index, group = min(edits, key=lambda edit: edit[0])
        at = first + index
        if self.offsets:
            last = min(stop, len(self.offsets) - 1)
            self.guessed.append(range(self.offsets[max(first - 1, 0)], self.offsets[last] + 1))
        if not inserting:
            self.report_extra(at, group)
            del self.words[at], self.offsets[at]
            return -1
        offset = self.report_unclosed(at, group) if too_deep else self.report_unopened(at)
        self.words.insert(at, ")" if too_deep else "(")
        self.offsets.insert(at, offset)
        return 1

    def note(self, offset: int, length: int, message: str) -> int:
        self.messages[offset] = Diagnostic("error", message, Place(self.source, offset, length))
        return offset

    def report_extra(self, at: int, group: Group) -> None:
        offset, following = self.offsets[at], "".join(self.words[at + 1 : at + 2])
        if self.words[at] == "(" and following in ACTION_FIELDS:
            self.wrapped.add(self.offsets[at + 1])
            self.note(offset, 1, f"this '(' is one too many: '{following}' takes none before it")
        elif self.words[at] == "(":
            self.note(offset, 1, "this '(' is one too many: it is never closed")
        elif self.anchor in self.wrapped:
            self.wrapped.remove(self.anchor)
        elif group.parent is None:
            offsets = self.surplus.setdefault(Place(self.source, offset).line, [])
            offsets.append(offset)
            what = "this ')' is one" if len(offsets) == 1 else f"there are {len(offsets)} ')'"
            self.note(offsets[0], 1, f"{what} too many: the definition is already closed")
        elif group.head == "define":
            self.note(offset, 1, "this ')' is one too many: it ends the whole definition too early")
        else:
            self.note(
                offset, 1, f"this ')' is one too many: it ends {self.described(group)} too early"
            )

    def report_unclosed(self, at: int, group: Group) -> int:
        """The place is the last token that belongs inside."""
        offset = self.offsets[at - 1]
        groups = self.closed.setdefault(offset, [])
        groups.append(group)
        missing = "a ')' is" if len(groups) == 1 else f"{len(groups)} ')' are"
        message = f"{missing} missing after this: {self.described(groups[0])} is not closed"
        place = self.messages[offset].place if offset in self.messages else None
        return self.note(offset, place.length if place else len(self.words[at - 1]), message)

    def report_unopened(self, at: int) -> int:
        at = min(at, len(self.words) - 1)
        word = self.words[at]
        return self.note(self.offsets[at], len(word), f"a '(' is missing before '{word[:60]}'")

    def described(self, group: Group) -> str:
        """As in `'(and' of line 12 in the action 'move'`."""
        line = Place(self.source, group.opener.offset).line
        head = "" if group.head in ("?", "(") else group.head[:60]
        text = f"the '({head}' of line {line}"
        outer: Group | None = group
        while outer and outer.head != ":action":
            outer = outer.parent
        if outer is None:
            return text
        name = self.words[self.offsets.index(outer.opener.offset) :][2:3]
        action = f"the action '{''.join(name)[:60]}'"
        return f"{action} of line {line}" if outer is group else f"{text}, in {action},"


def _edits(
    tokens: list[Token], editable: int, state: Group, inserted: str, deleted: str
) -> Iterator[tuple[tuple[int, bool, int], bool, int, Group]]:
    """Each edit's rank, whether it inserts, its index, and the state before it.

    Between equals, a slip of a `)` is likelier than one of a `(`, and a later than an earlier one.
    """
    penalty = 0
    for index in range(editable + 1):
        token = tokens[index] if index < len(tokens) else Token("", 0)
        rest = tokens[index + 1 :]
        if inserted == ")":
            added = [Token(")", token.offset), *tokens[index:]]
        else:
            displaced = [one._replace(indent=-1) for one in tokens[index : index + 1]]
            added = [token._replace(word="("), *displaced, *rest]
        yield (penalty + _penalty(state, added), inserted == "(", -index), True, index, state
        if index < editable:
            if token.word == deleted:
                yield (penalty + _penalty(state, rest), deleted == "(", -index), False, index, state
            state, cost = advance(state, token)
            penalty += cost


def _penalty(state: Group, tokens: list[Token]) -> int:
    total = 0
    for token in tokens:
        state, cost = advance(state, token)
        total += cost
    return total
