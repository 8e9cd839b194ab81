import pytest
from building import ROOT, run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The present build, without its libraries, and moved after installing."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")
