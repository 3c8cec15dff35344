from tests.external.conftest import near, need, roads, script  # noqa: F401
