"""A module that is really compiled does what it does as plain Python."""

import importlib.util
import random
from pathlib import Path

import pytest
from setuptools import Distribution

from building.extensions import cythonized, staged
from planner.containers.arrays import ints
from planner.containers.meter import TICK_INTERVAL, Meter

SAMPLE = Path(__file__).with_name("sample.py")


def loaded(path):
    spec = importlib.util.spec_from_file_location("sample", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def built(sources):
    """Compiles the sample in the working folder. It calls the containers that are installed."""
    extensions = cythonized([one for one in staged(sources) if one.name == "sample"])
    command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath("sample")).resolve()


def observed(sample):
    draw, log, meter = random.Random(1), [], Meter()
    lists = [[draw.randrange(-1, 10) for _ in range(draw.randrange(6))] for _ in range(200)]
    walker = sample.Walker(lists, meter, log)
    walker.note("started")
    return {
        "digest": walker.walk(),
        "counts": walker.counts.tolist(),
        "doubled": walker.doubled_count(3),
        "work": meter.work,
        "log": log,
        "empty": sample.nonempty(ints([])),
        "gathered": sample.gathered([1, 2, 3], [2**40, -(2**50)]),
        "constant": sample.MODULUS,
        "overridden": [
            sample.DoublingAdder().apply(3),
            sample.applied_twice(sample.DoublingAdder(), 3),
            sample.applied_twice(sample.Adder(), 3),
        ],
    }


@pytest.fixture(scope="module")
def compiled(tmp_path_factory, containers):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("sample"))
        return loaded(built({**containers, "sample": SAMPLE}))


def test_it_agrees_with_its_source(compiled):
    found = observed(compiled)
    assert found == observed(loaded(SAMPLE))
    assert found["log"] == ["started"] and found["gathered"][:2] == [2**40, -(2**50)]


def test_a_final_attribute_cannot_be_set(compiled):
    walker = compiled.Walker([[1]], Meter(), [])
    walker.counts = ints([])
    with pytest.raises(AttributeError):
        walker.lists = walker.lists


def test_an_exception_leaves_a_loop_that_has_no_gil(compiled):
    def tick():
        raise TimeoutError

    meter = Meter(tick)
    meter.spend(TICK_INTERVAL - 1)
    with pytest.raises(TimeoutError):
        compiled.Walker([[1]], meter, []).walk()
