"""A transform by clFFT, such as `double-64x128`, against NumPy's."""

import ctypes
import os
import sys

import numpy as np

from . import measure

precision, lengths = sys.argv[1].split("-")
shape = [int(length) for length in lengths.split("x")]
element, precision_code, tolerance = {"float": (np.complex64, 1, 1e-5), "double": (np.complex128, 2, 1e-13)}[precision]
opencl = ctypes.CDLL("libOpenCL.so.1", os.RTLD_GLOBAL)
clfft = ctypes.CDLL("libclFFT.so.2")
Handle, Size, out = ctypes.c_void_p, ctypes.c_size_t, ctypes.byref
ALL_DEVICES, FORWARD = Size(0xFFFFFFFF), -1


def call(library: ctypes.CDLL, name: str, *arguments: object) -> None:
    status = library[name](*arguments)
    assert status == 0, f"{name} returned {status}"


def create(name: str, *arguments: object) -> ctypes.c_void_p:
    function = opencl[name]
    function.restype = Handle
    handle = Handle(function(*arguments, None))
    assert handle, f"{name} failed"
    return handle


signal = np.random.default_rng(7).uniform(-1, 1, (*shape, 2)).view(np.complex128).reshape(shape).astype(element)
spectrum = np.empty_like(signal)


def transform() -> None:
    platform, device, plan, size = Handle(), Handle(), Size(), Size(signal.nbytes)
    call(opencl, "clGetPlatformIDs", 1, out(platform), None)
    call(opencl, "clGetDeviceIDs", platform, ALL_DEVICES, 1, out(device), None)
    context = create("clCreateContext", None, 1, out(device), None, None)
    queue = create("clCreateCommandQueue", context, device, Size(0))
    buffer = create("clCreateBuffer", context, Size(0), size, None)

    call(clfft, "clfftSetup", None)
    call(clfft, "clfftCreateDefaultPlan", out(plan), context, len(shape), (Size * len(shape))(*reversed(shape)))
    call(clfft, "clfftSetPlanPrecision", plan, precision_code)
    for _ in range(measure.ROUNDS):
        call(opencl, "clEnqueueWriteBuffer", queue, buffer, False, Size(0), size, signal.ctypes, 0, None, None)
        call(clfft, "clfftEnqueueTransform", plan, FORWARD, 1, out(queue), 0, None, None, out(buffer), None, None)
        call(opencl, "clEnqueueReadBuffer", queue, buffer, True, Size(0), size, spectrum.ctypes, 0, None, None)
    call(clfft, "clfftTeardown")


measure.once(transform)
expected = np.fft.fftn(signal)
error = np.linalg.norm(spectrum - expected) / np.linalg.norm(expected)
assert error < tolerance, f"the relative error is {error}"
