"""Finding tasks in folders, problem files and lists, and the domain of each problem."""

import functools
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from planner.model.errors import UsageError
from planner.model.value import Value
from planner.reading.files import read_source

StrPath = str | os.PathLike[str]

# Both `(domain NAME` in a domain and `(:domain NAME` in a problem.
_DOMAIN_NAME = re.compile(r"\(\s*(:?)domain\s+([^\s()]+)")


class TaskFiles(Value):
    name: str
    domain: Path
    problem: Path

    @property
    def family(self) -> str:
        """The name of its benchmark domain, which is that of its folder."""
        folder = self.problem.resolve().parent
        return (folder.parent if folder.name in ("instances", "problems") else folder).name


class _Heading(Value):
    is_domain: bool
    domain_name: str | None = None


_Headings = Callable[[Path], _Heading]


def find_tasks(paths: Iterable[StrPath], root: StrPath | None = None) -> list[TaskFiles]:
    """A lone domain file among `paths` is that of all the problem files among them."""
    heading = functools.cache(_heading)
    given = list(map(Path, paths))
    domains = [path for path in given if _is_pddl(path) and heading(path).is_domain]
    tasks: list[TaskFiles] = []
    for path in given:
        if path.is_dir():
            files = sorted(filter(_is_pddl, path.rglob("*")), key=_natural_order)
            for file in (file for file in files if not heading(file).is_domain):
                name = Path(path.resolve().name, file.relative_to(path))
                tasks.append(TaskFiles(str(name), _domain_of(file, heading), file))
        elif not _is_pddl(path):
            tasks += _listed(path, root, heading)
        elif path not in domains:
            domain = domains[0] if len(domains) == 1 else _domain_of(path, heading)
            tasks.append(TaskFiles(str(Path(path.resolve().parent.name, path.name)), domain, path))
    if not tasks:
        raise UsageError(f"found no problem file in {', '.join(map(str, given))}")
    return _distinct(tasks)


def _is_pddl(path: Path) -> bool:
    return path.suffix.lower() == ".pddl" and not path.is_dir()


def _natural_order(path: Path) -> list[str]:
    """Puts p2 before p10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _heading(file: Path) -> _Heading:
    found = _DOMAIN_NAME.search(re.sub(";.*", "", read_source(str(file)).text).lower())
    return _Heading(not found[1], found[2]) if found else _Heading(is_domain=False)


def _domain_of(problem: Path, heading: _Headings) -> Path:
    """The first file of the name that the problem asks for, trying the competitions' habits."""
    folder, above = problem.parent, problem.absolute().parent.parent
    habits = [
        folder / f"{problem.stem}-domain.pddl",
        folder / f"{problem.stem.partition('-')[0]}-domain.pddl",
        folder / f"domain_{problem.name}",
        folder / f"domain-{problem.name}",
        folder / problem.name.replace("problem", "domain"),
        above / "domains" / problem.name.replace("instance", "domain"),
        folder / "domain.pddl",
        above / "domain.pddl",
    ]
    habits = [file for file in habits if file.is_file() and heading(file).is_domain]
    wanted = heading(problem).replace(is_domain=True)
    for file in (*habits, *sorted(filter(_is_pddl, folder.iterdir()))):
        if heading(file) == wanted:
            return file
    if not habits:
        raise UsageError(f"found no domain file for {problem}: name it before the problem")
    return habits[0]


def _listed(listing: Path, root: StrPath | None, heading: _Headings) -> Iterator[TaskFiles]:
    """Each line holds `DOMAIN PROBLEM` or `PROBLEM`, quoted as for a shell."""
    folder = None if root is None else Path(root)
    for number, line in enumerate(read_source(str(listing)).text.splitlines(), 1):
        place = f"{listing}:{number}"
        try:
            names = shlex.split(line.replace(os.sep, "/"), comments=True)
        except ValueError:
            raise UsageError(f"{place}: a quote is left open") from None
        if len(names) > 2:
            raise UsageError(f"{place}: expected a domain file and a problem file")
        if not names:
            continue
        folder = folder or _root_of(listing, names[-1], place)
        files = [folder / name for name in names]
        if absent := [file for file in files if not file.is_file()]:
            raise UsageError(f"{place}: there is no file {absent[0]}")
        domain = files[0] if len(files) == 2 else _domain_of(files[0], heading)
        yield TaskFiles(names[-1], domain, files[-1])


def _root_of(listing: Path, problem: str, place: str) -> Path:
    """The list's folder, the working one, or else the one folder beside the list that fits."""
    for folders in ([listing.parent], [Path()], sorted(listing.parent.iterdir())):
        fitting = [folder for folder in folders if os.path.isfile(folder / problem)]
        if len(fitting) == 1:
            return fitting[0]
    raise UsageError(f"{place}: cannot tell which folder holds {problem}: give it as --root")


def _distinct(tasks: list[TaskFiles]) -> list[TaskFiles]:
    """Each pair of files once, and each under a name of its own."""
    named: dict[str, TaskFiles] = {}
    for task in {(t.domain.resolve(), t.problem.resolve()): t for t in tasks}.values():
        name = f"{task.problem} with {task.domain}" if task.name in named else task.name
        named[name] = task.replace(name=name)
    return list(named.values())
