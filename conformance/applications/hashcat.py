"""hashcat passes its self-test for one type of hash, then finds the word that was hashed here."""

import hashlib
import hmac
import shutil
import sys
from base64 import b64encode
from pathlib import Path

from . import measure

WORD, SALT = b"tuff", b"volcano"
DERIVED = hashlib.pbkdf2_hmac("sha256", WORD, SALT, 10)
MODES = {"md5": 0, "sha1": 100, "sha224": 1300, "sha256": 1400, "sha384": 10800, "sha512": 1700, "sha3_256": 17400}
HASHES = {name: (mode, hashlib.new(name, WORD).hexdigest()) for name, mode in MODES.items()} | {
    "blake2b": (600, f"$BLAKE2${hashlib.blake2b(WORD).hexdigest()}"),
    "hmac_sha1": (150, f"{hmac.new(WORD, SALT, 'sha1').hexdigest()}:{SALT.decode()}"),
    "pbkdf2_sha256": (10900, f"sha256:10:{b64encode(SALT).decode()}:{b64encode(DERIVED).decode()}"),
}

mode, target = HASHES[sys.argv[1]]

# hashcat keeps compiled kernels beside itself, so it runs from a copy among the other caches.
original, copy = Path(sys.prefix) / "bin", Path.home() / f"hashcat-{mode}"
if not copy.exists():
    copy.mkdir(parents=True)
    shutil.copy(original / "hashcat", copy)
    for data in ("OpenCL", "hashcat.hcstat2", "modules", "tunings"):
        (copy / data).symlink_to(original / data)

command = [f"{copy}/hashcat", f"--hash-type={mode}", "--attack-mode=3", "--optimized-kernel-enable"]
command += ["--opencl-device-types=1,2", "--backend-ignore-cuda", "--backend-ignore-hip", "--hwmon-disable"]
command += ["--potfile-disable", "--restore-disable", "--logfile-disable", target, "?l?l?l?l"]
report = measure.program(*command)
assert "self-test failed" not in report.lower()
assert f"{target}:{WORD.decode()}" in report.splitlines(), "the word was not found"
