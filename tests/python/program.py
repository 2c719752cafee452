"""The program under test. Set STARBALANCE_BIN to test another build than the debug one."""

import contextlib
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
DEBUG = TARGET / "debug" / "starbalance"
PROGRAM = Path(os.environ.get("STARBALANCE_BIN", DEBUG)).resolve()


def starbalance(*words, status=0, cwd=None):
    done = subprocess.run([PROGRAM, *words], check=False, capture_output=True, text=True, cwd=cwd)
    assert done.returncode == status, done.stderr + done.stdout
    return done.stdout


def refusal(*words):
    """The message with which the program refuses bad input."""
    done = subprocess.run([PROGRAM, *words], check=False, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr + done.stdout
    return done.stderr.removeprefix("error: ").strip()


@contextlib.contextmanager
def serving(folder, *words, env=None):
    """Yields the service's URL and its process."""
    line = [PROGRAM, "serve", "--port", "0", *words]
    environment = os.environ | (env or {})
    with subprocess.Popen(line, cwd=folder, env=environment, stdout=subprocess.PIPE) as service:
        try:
            yield service.stdout.readline().decode().strip(), service
            assert service.poll() is None, "the service has crashed"
        finally:
            service.kill()
