"""A part of PyOpenCL's own test suite."""

import os
import subprocess
import sys
from pathlib import Path

# This test uses an attribute that PyOpenCL has removed, in a part that it skips on PoCL and Intel's runtime by name.
BROKEN = "test_get_info"

folder = Path(sys.prefix) / "pyopencl/test"
files = [path.name for path in folder.glob(f"test_{sys.argv[1]}*.py")]
if sys.argv[1] == "wrapper":
    files.append("test_enqueue_copy.py")  # Alone, it would fail for launching no kernel.
command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-k", f"not {BROKEN}", *files]
subprocess.run(command, cwd=folder, env=os.environ | {"PYOPENCL_TEST": "0:0"}, check=True)
