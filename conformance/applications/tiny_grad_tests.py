"""A share, such as `2-of-8`, of tinygrad's own operator tests, which compare with PyTorch."""

import os
import re
import subprocess
import sys
from pathlib import Path

# Debian 12's PyTorch 1.13 lacks what these call, or gets it wrong.
NEED_PYTORCH_2 = (
    r"test_((all|any)(_zero)?_axis|cummax|linspace|max_pool2d_(padding_int|return_indices)|scaled_dot_product_.*"
    r"|(std|var)(_keepdim|_mean)?|interpolate_bilinear)"
)

folder = Path(sys.prefix) / "tinygrad"
share, shares = map(int, sys.argv[1].split("-of-"))
names = sorted(set(re.findall(r"def (test_\w+)", (folder / "test/test_ops.py").read_text())))
patterns = [f"-k*.{name}" for name in names[share - 1 :: shares] if not re.fullmatch(NEED_PYTORCH_2, name)]
command = ["/usr/bin/python3", "test/test_ops.py", *patterns]
subprocess.run(command, cwd=folder, env=os.environ | {"GPU": "1", "CI": "1", "PYTHONPATH": "."}, check=True)
