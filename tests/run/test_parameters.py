import pytest

from nbomics.core.errors import UserError
from nbomics.run.parameters import load_parameters, parse_assignments


@pytest.mark.parametrize("profile", ["demo", "subset", "paper"])
def test_shipped_profiles_name_files_that_exist(profile):
    parameters = load_parameters(profile)
    assert parameters.simulation or parameters.cohorts
    assert all(path.is_file() for path in parameters.cohorts.values())


@pytest.mark.parametrize("profile", ["subset", "paper"])
def test_real_profiles_keep_the_papers_protocol(profile):
    dap = load_parameters(profile).dap
    assert (dap.repeats, dap.folds, dap.trees) == (10, 5, 500)


def test_an_override_changes_one_value_and_keeps_its_block():
    plain, changed = load_parameters("demo"), load_parameters("demo", parse_assignments(["dap.repeats=7"]))
    assert changed.dap == plain.dap.model_copy(update={"repeats": 7})


def test_a_number_that_yaml_reads_as_text_is_a_number():
    overrides = parse_assignments(["figures.double_width_mm=18e1"])
    assert load_parameters("demo", overrides).figures.double_width_mm == 180


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("dap.repeat=2", "did you mean dap.repeats"),
        ("dap.repeats=0", "dap.repeats"),
        ("dap.repeats=many", "dap.repeats"),
        ("dap.repeats=yes", "dap.repeats"),
        ("n_jobs=0", "n_jobs"),
        ("seed", "NAME=VALUE"),
        ("seed=[", "not valid YAML"),
    ],
)
def test_a_bad_parameter_is_named(assignment, message):
    with pytest.raises(UserError, match=message):
        load_parameters("demo", parse_assignments([assignment]))


def test_a_profile_extends_another_and_its_own_cohorts_replace_the_parents(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: demo\ncohorts: {mine: study.yaml}\nseed: 4")
    parameters = load_parameters(tmp_path / "mine.yaml")
    assert parameters.cohorts == {"mine": tmp_path / "study.yaml"}
    assert (parameters.seed, parameters.dap) == (4, load_parameters("demo").dap)
    assert parameters.simulation is parameters.roles is parameters.ledger is None


@pytest.mark.parametrize(
    ("text", "message"),
    [("extends: mine.yaml", "extends itself"), ("clinical: {}", "--cohort"), ("- 1", "name: value")],
)
def test_a_file_that_is_no_profile_is_refused(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_parameters(tmp_path / "mine.yaml")
