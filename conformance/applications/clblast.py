"""CLBlast's own test of one routine, against the reference BLAS."""

import re
import sys

from . import measure

coloured = measure.program(f"clblast_test_{sys.argv[1]}", "-platform", "0", "-device", "0", "-q")
report = re.sub(r"\x1b\[[\d;]*m", "", coloured)
passed, failed = (sum(map(int, re.findall(rf"(\d+) test\(s\) {word}", report))) for word in ("passed", "failed"))
assert passed > 0 and failed == 0, f"{passed} cases passed and {failed} failed"
