"""Where the command `plan`, and `python -m planner`, start."""

import gc


def start() -> None:
    # Importing, reading and grounding make many objects and no cycles: collecting only costs time.
    gc.disable()
    from planner.cli.main import main

    main()


if __name__ == "__main__":
    start()
