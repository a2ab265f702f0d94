"""One of FFmpeg's OpenCL filters, against its counterpart on the host."""

import re
import subprocess
import sys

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

name = sys.argv[1]
options, least = FILTERS[name]
graph = [
    "testsrc2=size=640x360:rate=10:duration=1,format=yuv420p,split[first][second]",
    f"[first]hwupload,{name}_opencl={options},hwdownload,format=yuv420p[device]",
    f"[second]{name}={options}[host]",
    "[device][host]psnr",
]
command = ["ffmpeg", "-hide_banner", "-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]
command += ["-filter_complex", ";".join(graph), "-f", "null", "-"]
result = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
print(result.stderr)
result.check_returncode()
decibels = float(re.findall(r"PSNR y:(\S+)", result.stderr)[-1])
assert decibels >= least, f"the pictures agree to {decibels} dB only"
