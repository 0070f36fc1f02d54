"""The one place that imports TensorFlow and Keras, which takes seconds and must follow their set-up."""

import multiprocessing
import os
from functools import cache
from types import ModuleType


@cache
def load_backend() -> tuple[ModuleType, ModuleType]:
    """The modules `tensorflow` and `keras`, quiet and with results that no thread count can change."""
    os.environ.update(
        KERAS_BACKEND="tensorflow",
        TF_CPP_MIN_LOG_LEVEL="3",
        # oneDNN's kernels differ between instruction sets by enough to move patients between clusters.
        TF_ENABLE_ONEDNN_OPTS="0",
        # One thread an operation fixes the order of every sum. Independent operations share the cores,
        # except in a worker process, whose siblings have the other cores.
        TF_NUM_INTRAOP_THREADS="1",
        TF_NUM_INTEROP_THREADS="1" if multiprocessing.parent_process() else "0",
        # Otherwise the first worker takes all the memory of a GPU.
        TF_FORCE_GPU_ALLOW_GROWTH="true",
    )
    import keras
    import tensorflow

    return tensorflow, keras
