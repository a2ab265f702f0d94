"""Real applications, each checked by a module of conformance/applications."""

import os
import subprocess
from dataclasses import dataclass
from functools import cache

from .suite import FOLDER, Attempt, Suite, dependency

BUILD = FOLDER.parent / "build"


@cache
def programs(needs: str) -> str:
    """Provides a set of scripts/dependencies. Returns the folders of hashcat, its Python and Tuff's own programs."""
    folder = dependency(needs)
    targets = ["launch_layer"]
    if needs == "boost":  # CMake must look again, since Boost may just have been installed.
        subprocess.run(["cmake", BUILD], stdout=subprocess.DEVNULL, check=True)
        targets.append("boost_compute")
    subprocess.run(["cmake", "--build", BUILD, "--target", *targets], stdout=subprocess.DEVNULL, check=True)
    return folder + os.pathsep + str(BUILD / "bin")


@dataclass
class Application(Suite):
    name: str
    module: str
    checks: str  # The first is the smoke test.
    needs: str = "applications"

    @property
    def is_light(self) -> bool:
        """Whether it installs quickly enough for the smoke level."""
        return self.needs == "applications"

    def tests(self, level: str) -> list[str]:
        return self.checks.split()[: int(self.is_light) if level == "smoke" else None]

    def prepare(self) -> None:
        programs(self.needs)

    def run(self, test: str, attempt: Attempt) -> str:
        witness = attempt.log.with_suffix(".launched")
        witness.unlink(missing_ok=True)
        variables = {
            "PATH": programs(self.needs) + os.pathsep + attempt.environment["PATH"],
            "HOME": attempt.environment["XDG_CACHE_HOME"],  # Applications keep caches of their own there.
            "OPENCL_LAYERS": str(BUILD / "lib/liblaunch_layer.so"),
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

APPLICATIONS = [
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
    Application("boost-compute", "boost_compute", "sort sort-gpu scan scan-gpu reduce reduce-gpu search", "boost"),
    Application("darktable", "darktable", "bloom contrast denoise haze sharpen", "darktable"),
    Application("clesperanto", "clesperanto", "blur label maximum median projection", "imaging"),
    Application("pyfai", "py_fai", "bbox-csr bbox-lut full-csr no-histogram", "imaging"),
    Application("pyopencl-tests", "py_opencl_tests", "algorithm array clmath clrandom wrapper", "upstream-tests"),
    Application("tinygrad-tests", "tiny_grad_tests", " ".join(f"{n}-of-8" for n in range(1, 9)), "upstream-tests"),
]
