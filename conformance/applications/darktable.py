"""darktable exports a picture through one of its modules, with OpenCL and without."""

import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from . import measure

# darktable's name for each module, and the version and values of its parameters.
MODULES = {
    "bloom": ("bloom", 1, struct.pack("3f", 20, 60, 25)),
    "contrast": ("bilat", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.6, 0.5)),
    "denoise": ("nlmeans", 2, struct.pack("4f", 2, 200, 0.5, 1)),
    "haze": ("hazeremoval", 1, struct.pack("2f", 0.4, 0.2)),
    "sharpen": ("sharpen", 1, struct.pack("3f", 4, 2, 0.5)),
}
HISTORY = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4" darktable:history_end="1"
  darktable:iop_order_version="2"><darktable:history><rdf:Seq>
<rdf:li darktable:num="0" darktable:operation="{}" darktable:enabled="1" darktable:modversion="{}"
  darktable:params="{}"/>
</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>"""

module, version, parameters = MODULES[sys.argv[1]]
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    coarse = np.random.default_rng(7).integers(0, 256, (60, 80, 3), np.uint8)
    cv2.imwrite(f"{folder}/source.ppm", cv2.resize(coarse, (640, 480 * measure.ROUNDS)))
    (folder / "source.xmp").write_text(HISTORY.format(module, version, parameters.hex()))
    export = ["darktable-cli", f"{folder}/source.ppm", f"{folder}/source.xmp"]
    options = ["--core", "--configdir", name, "-d", "opencl", "-d", "perf"]
    subprocess.run([*export, f"{folder}/host.ppm", *options, "--conf", "opencl=false"], check=True)

    # That run has noted each device, and has set the eighth field of a CPU, which disables it.
    settings = folder / "darktablerc"
    settings.write_text(re.sub(r"(?m)^(cldevice_\w+=(\S+ ){7})1", r"\g<1>0", settings.read_text()))
    report = measure.program(*export, f"{folder}/device.ppm", *options, "--conf", "opencl=true")
    source, host, device = (cv2.imread(f"{folder}/{stem}.ppm").astype(float) for stem in ("source", "host", "device"))

assert not re.search(r"processed `(?!display encoding).*' on CPU", report), "a module fell back to the host"
effect, error = np.abs(host - source).mean(), np.abs(device - host).mean()
assert error < effect / 10, f"the module moves a pixel by {effect:.2f}, and the two results differ by {error:.2f}"
