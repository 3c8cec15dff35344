"""The stated limits on input. Each is far above what real files need."""

MAX_BYTES = 128 << 20
# Parentheses, arithmetic and types may nest this deep. A walk over arithmetic within a condition,
# at three frames a level, then stays under Python's default limit on recursion.
MAX_NESTING = 128
MAX_ARITY = 128  # The most variables that may be in scope at once.
MAX_DIGITS = 100
MAX_MESSAGES = 50


def heed_signals() -> None:
    """Signal handlers run only in uncompiled code, so long compiled loops call this."""
