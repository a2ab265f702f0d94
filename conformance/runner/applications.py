"""Real applications, each checked by a module of conformance/applications."""

import os
import subprocess
from dataclasses import dataclass
from functools import cache

from .suite import FOLDER, Attempt, Suite, dependency

BUILD = FOLDER.parent / "build"


@cache
def programs() -> str:
    """The folder of hashcat, and of a Python that has the libraries under test."""
    return dependency("applications")


@cache
def launch_layer() -> str:
    subprocess.run(["cmake", "--build", BUILD, "--target", "launch_layer"], stdout=subprocess.DEVNULL, check=True)
    return str(BUILD / "lib/liblaunch_layer.so")


@dataclass
class Application(Suite):
    name: str
    module: str
    checks: str  # The first is the smoke test.

    def tests(self, level: str) -> list[str]:
        programs()
        launch_layer()
        return self.checks.split()[: 1 if level == "smoke" else None]

    def run(self, test: str, attempt: Attempt) -> str:
        witness = attempt.log.with_suffix(".launched")
        witness.unlink(missing_ok=True)
        variables = {
            "PATH": programs() + os.pathsep + attempt.environment["PATH"],
            "HOME": attempt.environment["XDG_CACHE_HOME"],  # Applications keep caches of their own there.
            "OPENCL_LAYERS": launch_layer(),
            "LAUNCH_WITNESS": str(witness),
            "OPENCV_OPENCL_DEVICE": ":ALL:0",
        }
        status = attempt.execute(["python3", "-m", f"applications.{self.module}", test], FOLDER, **variables)
        return "crash" if status < 0 else "pass" if status == 0 and witness.exists() else "fail"


CLBLAST_ROUTINES = """
xaxpy xswap xscal xcopy xdot xdotu xdotc xnrm2 xasum xamax xgemv xgbmv xhemv xhbmv xhpmv xsymv xsbmv
xspmv xtrmv xtbmv xtpmv xtrsv xger xgeru xgerc xher xhpr xher2 xhpr2 xsyr xspr xsyr2 xspr2 xgemm xsymm xhemm xsyrk
xherk xsyr2k xher2k xtrmm xtrsm xhad xomatcopy xim2col xcol2im xconvgemm xaxpybatched xgemmbatched
xgemmstridedbatched
"""

APPLICATIONS: list[Suite] = [
    Application("clblast", "clblast", CLBLAST_ROUTINES),
    Application("clfft", "clfft", "float-1000 float-64 float-4096 float-262144 float-96x160 float-16x32x8 double-2048"),
    Application("ffmpeg", "ffmpeg", "unsharp avgblur convolution dilation erosion nlmeans sobel transpose"),
    Application("hashcat", "hashcat", "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 blake2b hmac_sha1 pbkdf2_sha256"),
    Application(
        "opencv",
        "opencv",
        "blur arithmetic bilateral canny colour equalise median morphology pyramid resize sobel warp",
    ),
    Application("pyopencl", "py_opencl", "scan maths complex random reduce filter sort"),
    Application("tinygrad", "tiny_grad", "convolution matmul pooling softmax normalisation cumulative gradient"),
]
