import pytest

from planner.comparing.task_lists import find_tasks
from planner.model.errors import UsageError

DOMAIN = "; not a (problem\n(DEFINE (Domain {}))"
PROBLEM = "; see (domain other)\n(define (problem p) (:domain {}))"


def create(file, text, name="d"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text.format(name))
    return file


@pytest.mark.parametrize(
    ("problem", "domain"),
    [
        ("p01.pddl", "domain.pddl"),
        ("p01.pddl", "p01-domain.pddl"),
        ("p01-airport1-p1.pddl", "p01-domain.pddl"),
        ("p01.pddl", "domain_p01.pddl"),
        ("p01.pddl", "domain-p01.pddl"),
        ("instances/instance-1.pddl", "domain.pddl"),
        ("instances/instance-1.pddl", "domains/domain-1.pddl"),
    ],
)
def test_the_competitions_habits(problem, domain, tmp_path):
    create(tmp_path / "a-decoy.pddl", DOMAIN)
    files = create(tmp_path / domain, DOMAIN), create(tmp_path / problem, PROBLEM)
    [task] = find_tasks([tmp_path])
    assert (task.domain, task.problem, task.family) == (*files, tmp_path.name)


def test_the_name_in_a_problem_picks_among_domains(tmp_path):
    create(tmp_path / "domain.pddl", DOMAIN)
    numeric = create(tmp_path / "numeric.pddl", DOMAIN, "numeric")
    [task] = find_tasks([create(tmp_path / "p.pddl", PROBLEM, "numeric")])
    assert task.domain == numeric


def test_a_domain_can_be_named_and_repeats_are_dropped(tmp_path):
    domain = create(tmp_path / "far" / "away.pddl", DOMAIN)
    problem = create(tmp_path / "here" / "p.pddl", PROBLEM)
    assert [task.domain for task in find_tasks([domain, problem, problem])] == [domain]
    with pytest.raises(UsageError, match="found no domain file"):
        find_tasks([problem])


def test_folders_are_in_natural_order(tmp_path):
    create(tmp_path / "domain.pddl", DOMAIN)
    for number in (10, 2):
        create(tmp_path / f"p{number}.pddl", PROBLEM)
    assert [task.problem.stem for task in find_tasks([tmp_path])] == ["p2", "p10"]


def test_a_list_finds_its_root_unless_that_is_ambiguous(tmp_path):
    listing = create(tmp_path / "list.txt", "# easy\n\nd/domain.pddl d/p.pddl\n'd/q r.pddl'\n")
    for root in ("one", "two"):
        create(tmp_path / root / "d" / "domain.pddl", DOMAIN)
        create(tmp_path / root / "d" / "p.pddl", PROBLEM)
        create(tmp_path / root / "d" / "q r.pddl", PROBLEM)
        if root == "one":
            assert [task.name for task in find_tasks([listing])] == ["d/p.pddl", "d/q r.pddl"]
    with pytest.raises(UsageError, match=r"list\.txt:3: .*--root"):
        find_tasks([listing])
    assert find_tasks([listing], tmp_path / "two")[0].problem == tmp_path / "two/d/p.pddl"
    with pytest.raises(UsageError, match=r"list\.txt:3: there is no file"):
        find_tasks([listing], tmp_path)
