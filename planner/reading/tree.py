"""Text as tokens, and tokens as a tree of parenthesised groups.

A node is the index of a token: a word, or the `(` of a group. Nothing is allocated per node, and
each distinct word is one string.
"""

from __future__ import annotations

import cython

from planner.containers.arrays import Ints, ints
from planner.model.errors import unsupported
from planner.model.places import Place, Source
from planner.model.task import Ground
from planner.reading.limits import MAX_NESTING, heed_signals
from planner.reading.places import Spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


OPEN = "("
CLOSE = ")"


@cython.cfunc
def _is_space(code: cython.int) -> cython.bint:
    """Includes the unbreakable and invisible spaces that come with text copied from the web."""
    if code < 128:
        return code == 32 or 9 <= code <= 13 or code == 26
    return 0x2000 <= code <= 0x200F or code in (0x85, 0xA0, 0x2028, 0x2029, 0x202F, 0x3000, 0xFEFF)


@cython.cfunc
def _word_end(text: str, start: cython.int) -> cython.int:
    end: cython.int = start + 1
    while end < len(text):
        code: cython.int = ord(text[end])
        if code in (40, 41, 59, 63) or _is_space(code):  # ( ) ; ?
            break
        end += 1
    return end


@cython.cfunc
def _is_plain(word: str) -> cython.bint:
    """Whether a word is beyond suspicion of being a quote, a comma, a foreign comment or such."""
    if word[0] in ":/":
        return word == "/" or (word[0] == ":" and word[1:].replace("-", "").isalnum())
    if word.startswith(".."):
        return False
    for letter in word:
        if not (letter.isalnum() or letter in "-_?.+*<=>"):
            return False
    return True


@cython.cclass
class Tree:
    """`words` and `offsets` give each token, and `ends` the token after each node.

    `spellings` maps each word as written to its lower-case form. The groups mean something only
    if the tree is `balanced`. It is `suspect` if a word has unusual characters, or a keyword is
    not at the depth of a section's.
    """

    source: Source
    words: list[str]
    offsets: Ints
    ends: Ints
    spellings: dict[str, str]
    balanced: cython.bint
    suspect: cython.bint

    def __init__(self, source: Source) -> None:
        self.source = source
        self.words = []
        self.offsets = Ints()
        self.spellings = {}
        self.suspect = False
        self.scan(source.text)
        self.link()

    @cython.cfunc
    def scan(self, text: str) -> None:
        words, spellings = self.words, self.spellings
        size: cython.int = len(text)
        at: cython.int = 0
        while at < size:
            code: cython.int = ord(text[at])
            end: cython.int = at + 1
            if code == 59:
                while end < size and ord(text[end]) != 10:
                    end += 1
            elif not _is_space(code):
                self.offsets.push(at)
                if not self.offsets.size & 0xFFFF:
                    heed_signals()
                if code == 40:
                    words.append(OPEN)
                elif code == 41:
                    words.append(CLOSE)
                else:
                    end = _word_end(text, at)
                    spelling = text[at:end]
                    word = spellings.get(spelling)
                    if word is None:
                        word = self.learn(spelling)
                    words.append(word)
            at = end

    @cython.cfunc
    def learn(self, spelling: str) -> str:
        word = spelling.lower()
        if not word.isascii():
            from unicodedata import normalize

            word = normalize("NFC", word)
        word = spelling if word == spelling else self.spellings.setdefault(word, word)
        self.spellings[spelling] = word
        self.suspect |= not _is_plain(word)
        return word

    @cython.cfunc
    def link(self) -> None:
        words, unclosed = self.words, Ints()
        self.ends = Ints(len(words), len(words))
        self.balanced = True
        node: cython.int
        for node in range(len(words)):
            word: str = words[node]
            if word is OPEN:
                unclosed.push(node)
                if unclosed.size > MAX_NESTING:
                    raise unsupported(
                        f"parentheses nest deeper than the limit of {MAX_NESTING}",
                        Place(self.source, self.offsets[node]),
                    )
                continue
            self.ends[node] = node + 1
            if word[0] == ":" and unclosed.size != 2:
                self.suspect = True
            elif word is CLOSE:
                if unclosed.size:
                    self.ends[unclosed.pop()] = node + 1
                else:
                    self.balanced = False
        if unclosed.size:
            self.balanced = False

    def replace_tokens(self, words: list[str], offsets: list[int]) -> None:
        self.words = [OPEN if word == OPEN else CLOSE if word == CLOSE else word for word in words]
        self.offsets = ints(offsets)
        self.link()

    @cython.cfunc
    def between(self, start: cython.int, stop: cython.int) -> list[int]:
        nodes = []
        while start < stop:
            nodes.append(start)
            start = self.ends[start]
        return nodes

    @cython.ccall
    def roots(self) -> list[int]:
        return self.between(0, len(self.words))

    @cython.ccall
    def children(self, node: cython.int) -> list[int]:
        """A word has none."""
        return self.between(node + 1, self.ends[node] - 1)

    @cython.ccall
    def operands(self, node: cython.int) -> list[int]:
        """The children after the first."""
        if self.ends[node] - node < 3:
            return []
        return self.between(self.ends[node + 1], self.ends[node] - 1)

    @cython.ccall
    def head(self, node: cython.int) -> str:
        """The first token in a group, so `)` for an empty one. A word has the empty string."""
        return self.words[node + 1] if self.ends[node] > node + 1 else ""

    @cython.ccall
    def is_flat(self, node: cython.int) -> cython.bint:
        """Whether there is no group inside the node."""
        inner: cython.int
        for inner in range(node + 1, self.ends[node]):
            if self.words[inner] is OPEN:
                return False
        return True

    @cython.cfunc
    def length(self, node: cython.int) -> cython.int:
        start: cython.int = self.offsets[node]
        last: cython.int = self.ends[node] - 1
        if last == node and self.words[node] is not CLOSE:
            return _word_end(self.source.text, start) - start
        return self.offsets[last] + 1 - start

    @cython.ccall
    def place(self, node: cython.int) -> Place:
        return Place(self.source, self.offsets[node], self.length(node))

    def places(self, kind: str, nodes: Mapping[str, int] | Mapping[Ground, int]) -> Spans:
        """The places of many nodes, in a form that does not keep the tree alive."""
        spans = Ints()
        node: cython.int
        for node in nodes.values():
            spans.push(self.offsets[node])
            spans.push(self.length(node))
        return kind, tuple(nodes), self.source, spans

    def shown(self, node: cython.int) -> str:
        """The node for a message: a word in quotes, or the start of a group."""
        if self.words[node] is not OPEN:
            word = self.words[node]
            return f"'{word}'" if len(word) <= 60 else f"'{word[:60]}...'"
        end: cython.int = self.ends[node]
        text = " ".join(self.words[node : min(end, node + 10)])
        text = text.replace("( ", "(").replace(" )", ")")
        return text if end <= node + 10 and len(text) <= 80 else f"{text[:80].rstrip('(')} ...)"
