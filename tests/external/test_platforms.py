"""The extra `engines` asks only for peers that have a wheel for the platform."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from planner.external.peers import PEERS

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))[
    "project"
]


@pytest.mark.parametrize(
    ("system", "machine", "absent"),
    [
        ("linux", "x86_64", set()),
        ("linux", "aarch64", {"fast-downward", "symk", "bfws"}),
        ("darwin", "arm64", {"bfws"}),
        ("darwin", "x86_64", {"bfws"}),
        ("win32", "AMD64", {"symk"}),
    ],
)
def test_the_peers_that_each_platform_goes_without(system, machine, absent):
    platform = {"sys_platform": system, "platform_machine": machine}
    wanted = map(Requirement, PROJECT["optional-dependencies"]["engines"])
    installed = {one.name for one in wanted if one.marker is None or one.marker.evaluate(platform)}
    assert {name for name in PEERS if not installed.issuperset(PEERS[name].packages)} == absent
