from tests.external.conftest import need  # noqa: F401
