"""A figure of ours leaves the user's backend as it set itself up."""

import subprocess
import sys

# Jupyter's inline backend turns interactive mode on in this way, when the first figure loads it.
BACKEND = """
import matplotlib
from matplotlib.backends.backend_agg import FigureCanvas
matplotlib.interactive(True)
"""
SCRIPT = """
import matplotlib, verify
matplotlib.rcParams["backend"] = "module://like_inline"
verify.Mechanism([[1, 0], [0, 1]]).plot()
assert matplotlib.is_interactive()
assert matplotlib.rcParams["font.family"] == ["sans-serif"]
"""


def test_a_first_figure_keeps_the_settings_of_its_backend(tmp_path):
    (tmp_path / "like_inline.py").write_text(BACKEND)
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
