import numpy as np
import pandas as pd
import pytest

from nbomics.core import fingerprint as fingerprints
from nbomics.core.cache import cached, use_cache
from nbomics.core.files import atomic_path, file_stem
from nbomics.core.fingerprint import fingerprint
from nbomics.core.parallel import parallel_map

calls = []


@cached
def total(values, scale=1, n_jobs=1):
    calls.append(scale)
    return values.sum() * scale


def square_unless_stopped(number):
    if ("stop at", number) in calls:
        raise KeyboardInterrupt
    calls.append(number)
    return number**2


@pytest.fixture(autouse=True)
def fresh_cache(tmp_path):
    calls.clear()
    use_cache(tmp_path)


def test_recomputes_for_new_data_or_parameters_but_not_for_workers():
    values = np.arange(4)
    results = [total(values), total(values.copy(), 1, n_jobs=2), total(values, 2), total(values + 1)]
    assert results == [6, 6, 12, 10]
    assert calls == [1, 2, 1]


def test_a_truncated_entry_is_recomputed(tmp_path):
    total(np.arange(4))
    [entry] = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:10])
    assert total(np.arange(4)) == 6
    assert len(calls) == 2


def test_an_interrupted_map_loses_only_the_task_in_hand():
    calls.append(("stop at", 3))
    with pytest.raises(KeyboardInterrupt):
        parallel_map(square_unless_stopped, range(5), cache=True)
    calls.clear()
    assert parallel_map(square_unless_stopped, range(5), cache=True) == [0, 1, 4, 9, 16]
    assert calls == [3, 4]


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(RuntimeError), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.csv", "old")]


def test_fingerprints_follow_contents_not_layout():
    frame = pd.DataFrame(np.arange(6.0).reshape(2, 3), columns=list("abc"))
    assert fingerprint(frame.to_numpy()) == fingerprint(np.asfortranarray(frame))
    others = [frame, frame.rename(columns={"a": "z"}), frame + 1e-12, frame.T, [[1], 2], [[1, 2]], "1", 1]
    assert len({fingerprint(other) for other in others}) == len(others)


def test_the_key_follows_imported_code_but_not_its_comments(tmp_path, monkeypatch):
    (tmp_path / "nbomics").mkdir()
    (tmp_path / "nbomics" / "outer.py").write_text("from nbomics.inner import rate")
    monkeypatch.setattr(fingerprints, "_LIBRARY", tmp_path)

    def key(inner_source):
        (tmp_path / "nbomics" / "inner.py").write_text(inner_source)
        fingerprints._parse.cache_clear()
        fingerprints._module_digest.cache_clear()
        return fingerprints._module_digest("nbomics.outer")

    assert key("rate = 1") == key('"""About."""\nrate = 1  # why') != key("rate = 2")


def test_names_cannot_steer_a_path_or_collide():
    stems = [file_stem(name) for name in ["../a", "a", "/a", "a/", "..", "C:\\a", "é", "è"]]
    assert len(set(stems)) == len(stems)
    assert not set("".join(stems)) & set("./\\:")
