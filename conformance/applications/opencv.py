"""One of OpenCV's operations on a UMat, against the same on the host."""

import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from . import measure

TURN = cv2.getRotationMatrix2D((320, 240), 20, 1.1)
OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "arithmetic": lambda picture: cv2.addWeighted(picture, 0.25, cv2.flip(picture, 1), 0.5, 10),
    "bilateral": lambda picture: cv2.bilateralFilter(picture, 7, 40, 3),
    "blur": lambda picture: cv2.GaussianBlur(picture, (7, 7), 1.5),
    "canny": lambda picture: cv2.Canny(picture, 10, 30),
    "colour": lambda picture: cv2.cvtColor(cv2.merge([picture, cv2.flip(picture, 0), picture]), cv2.COLOR_BGR2YUV),
    "equalise": cv2.equalizeHist,
    "median": lambda picture: cv2.medianBlur(picture, 5),
    "morphology": lambda picture: cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)),
    "pyramid": cv2.pyrDown,
    "resize": lambda picture: cv2.resize(picture, (1000, 700)),
    "sobel": lambda picture: cv2.Sobel(picture, cv2.CV_32F, 1, 0),
    "warp": lambda picture: cv2.warpAffine(picture, TURN, (640, 480)),
}

operation = OPERATIONS[sys.argv[1]]
source = cv2.resize(np.random.default_rng(7).integers(0, 256, (30, 40), np.uint8), (640, 480))
difference = np.abs(measure.repeatedly(lambda: operation(cv2.UMat(source)).get()).astype(float) - operation(source))
assert np.mean(difference > 2) < 0.002, f"{np.mean(difference > 2):.2%} of the pixels differ"
