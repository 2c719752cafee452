"""The examples of the analyst's guide, run in order as one script."""

import re
import subprocess
import sys

from program import ROOT


def test_the_examples_run_and_print_what_the_guide_says(tmp_path):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL
    )
    # A cluster's worker processes import the main module, which a script given with -c spares them.
    script = "\n".join(blocks)
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    promised = re.findall(r"^print\(.*\)  # (.*)$", script, re.MULTILINE)
    assert len(promised) >= 6
    assert printed.splitlines() == promised
