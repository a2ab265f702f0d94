"""One of FFmpeg's OpenCL filters, against its counterpart on the host."""

import subprocess
import sys
import tempfile

import numpy as np

from . import measure

# The options of both filters, and the least signal-to-noise ratio in decibels: their edges and rounding differ.
FILTERS = {
    "avgblur": ("sizeX=2", 35),
    "convolution": ("0m=0 -1 0 -1 5 -1 0 -1 0", 35),
    "dilation": ("coordinates=255", 45),
    "erosion": ("coordinates=255", 45),
    "nlmeans": ("s=3:p=3:r=7", 35),
    "sobel": ("planes=1", 30),
    "transpose": ("dir=cclock", 99),
    "unsharp": ("lx=5:ly=5:la=1", 35),
}
WIDTH, HEIGHT, FRAMES = 640, 360, 10

name = sys.argv[1]
options, least = FILTERS[name]
source = ["ffmpeg", "-hide_banner", "-y", "-f", "lavfi", "-i", f"testsrc2=size={WIDTH}x{HEIGHT},format=yuv420p"]
device = ["-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]
filters = f"hwupload,{name}_opencl={options},hwdownload,format=yuv420p"
raw = ["-f", "rawvideo", "-frames"]


def brightness(video: bytes) -> np.typing.NDArray[np.float64]:
    return np.frombuffer(video, np.uint8).reshape(FRAMES, -1)[:, : WIDTH * HEIGHT].astype(float)


expected = subprocess.check_output([*source, "-vf", f"{name}={options}", *raw, str(FRAMES), "-"])
with tempfile.NamedTemporaryFile() as output:
    measure.program(*source, *device, "-vf", filters, *raw, str(FRAMES * measure.ROUNDS), output.name)
    noise = np.mean((brightness(output.read(len(expected))) - brightness(expected)) ** 2)
assert noise <= 255**2 / 10 ** (least / 10), f"the pictures agree to {10 * np.log10(255**2 / noise):.1f} dB only"
