"""A share, such as `2-of-8`, of tinygrad's own operator tests, which compare with PyTorch."""

import os
import re
import subprocess
import sys
from pathlib import Path

folder = Path(sys.prefix) / "tinygrad"
share, shares = map(int, sys.argv[1].split("-of-"))
names = sorted(set(re.findall(r"def (test_\w+)", (folder / "test/test_ops.py").read_text())))
patterns = [f"-k*.{name}" for name in names[share - 1 :: shares]]
command = [f"{sys.prefix}/pytorch/bin/python", "test/test_ops.py", *patterns]
subprocess.run(command, cwd=folder, env=os.environ | {"GPU": "1", "CI": "1", "PYTHONPATH": "."}, check=True)
