"""Fixtures for all tests. Nothing here touches the user's workspace, cache or MLflow server."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ.update(DGLBACKEND="pytorch", MLFLOW_DISABLE_TELEMETRY="true", COLUMNS="80")
os.environ["MLFLOW_LOGGING_LEVEL"] = "ERROR"

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

import cdabench  # noqa: E402

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    """Share one empty data cache between the test processes."""
    if not hasattr(config, "workerinput"):
        cache = tempfile.TemporaryDirectory(prefix="cdabench-cache-")
        config.add_cleanup(cache.cleanup)
        os.environ["CDABENCH_CACHE"] = os.environ.get("CDABENCH_TEST_CACHE", cache.name)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("CDABENCH_WORKSPACE", str(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture(scope="session")
def real_data():
    """Return ``load_dataset``, or skip when the data is out of reach. In CI that is a failure."""
    try:
        cdabench.fetch_dataset("circr2disease")
    except cdabench.DataError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"real data is unreachable: {error}")
    return cdabench.load_dataset


@pytest.fixture(scope="session")
def mirror():
    """The local mirror, for reference files that no manifest lists."""
    folder = Path(os.environ.get("CDABENCH_MIRROR", ""))
    if not (folder.is_absolute() and folder.is_dir()):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("CDABENCH_MIRROR does not name a local folder with the reference files")
    return folder


@pytest.fixture(scope="session")
def cases():
    """Small files shaped like those of labs and databases."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def demo():
    return cdabench.testing.synthetic_dataset()


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a temporary folder, and check its exit code."""

    def run(*arguments, code=0, env=None):
        result = subprocess.run(
            [sys.executable, "-m", "cdabench", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == code, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def installed(tmp_path):
    """Return a function that installs a plugin from its source, and returns ``env`` for ``cli``."""
    site = tmp_path / "site"

    def install(package, source):
        info = site / f"{package}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[cdabench]\n{package} = {package}\n")
        (site / f"{package}.py").write_text(source)
        return {"PYTHONPATH": os.pathsep.join([str(site), str(Path(__file__).parent)])}

    return install


@pytest.fixture
def faulty_env(installed):
    """An environment in which the models of ``faulty`` are installed."""
    return installed(
        "faulty_plugin",
        "import cdabench, faulty\n"
        "@cdabench.hookimpl\n"
        "def register_models():\n"
        "    return [m for m in vars(faulty).values() if isinstance(getattr(m, 'name', 0), str)"
        " and isinstance(m, type)]\n",
    )
