"""A program that turns a JPEG into JSON: each run of text that it shows, with its left, right, top and bottom.

It needs the extra `receipts`. `printed.py` runs it in a process of its own.
"""

import json
import sys
from pathlib import Path
from typing import Any

import cv2
import rapidocr

_LEAST_CONFIDENCE = 0.5
_MODELS = {"Det": "*_det_*.onnx", "Cls": "*_cls_*.onnx", "Rec": "*_rec_*.onnx"}


def main() -> None:
    cv2.setNumThreads(0)
    folder = Path(rapidocr.__file__).with_name("models")
    # Given no path, it would try to download a model.
    settings: dict[str, Any] = {f"{step}.model_path": str(max(folder.glob(name))) for step, name in _MODELS.items()}
    settings |= {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    # By default it enlarges a narrow picture without bound.
    settings |= {"Global.log_level": "critical", "Det.limit_type": "max", "Det.limit_side_len": 2000}
    engine = rapidocr.RapidOCR(params=settings)
    # Its steps are called apart because only they tell which runs were upside down.
    found, turned, read, _ = engine.run_ocr_steps(*engine.preprocess_img(engine.load_img(sys.stdin.buffer.read())))
    runs = [
        (text, [complex(*corner) for corner in box], turn == "180")
        for box, (turn, _), text, score in (
            zip(found.boxes, turned.cls_res, read.txts, read.scores, strict=True) if read.txts else ()
        )
        if score >= _LEAST_CONFIDENCE and text.strip()
    ]
    along = sum(_baseline(corners) * (-1 if is_turned else 1) for _, corners, is_turned in runs) or 1
    json.dump([[text, *_bounds(corners, along / abs(along))] for text, corners, _ in runs], sys.stdout)


def _baseline(corners: list[complex]) -> complex:
    """A box that is much higher than wide was read from its top down."""
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    return down if abs(down) >= 1.5 * abs(across) else across


def _bounds(corners: list[complex], direction: complex) -> list[float]:
    """As if the paper lay straight, however it was tilted or turned."""
    straight = [corner / direction for corner in corners]
    across, down = sorted(one.real for one in straight), sorted(one.imag for one in straight)
    return [across[0], across[3], (down[0] + down[1]) / 2, (down[2] + down[3]) / 2]


if __name__ == "__main__":
    main()
