"""The compiled loop runs where its cache cannot be written."""

import os
import shutil
import subprocess
import sys

import pytest

SCRIPT = "import kernel, numpy; x = [numpy.eye(2)]; assert kernel.overlaps(x, x).trace() == 2"


def test_with_nowhere_to_write(tmp_path):
    kernel = pytest.importorskip("verify.model.matrices.kernel")
    shutil.copy(kernel.__file__, tmp_path)
    (blocked := tmp_path / "__pycache__").touch()  # no folder can be made here, even by root
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=os.environ | places, check=True
    )
