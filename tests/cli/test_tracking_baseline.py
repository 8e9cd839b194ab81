"""The quick part of bench/tracking.py."""

import json
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "bench/tracking.py"


def test_tracking_is_as_good_as_its_baseline(data, tmp_path):
    means = json.loads(
        subprocess.check_output([sys.executable, SCRIPT, data, "--quick", "--json", "--cache", tmp_path])
    )
    # Another processor rounds differently, which moves a clip's F1 by a few points, and its IDF1 by more.
    assert means["f1"]["change"] > -4
    assert means["idf1"]["change"] > -8
    assert means["found"]["change"] > -30
