"""The built-in R families and users' scripts, against real R."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

import mixprop_bridge as mp
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.host.resolve import resolve
from mixprop_families.r import RError, RWarning, family_from_script
from toys import MEANS, normals

pytestmark = pytest.mark.usefixtures("r")

BUILT_IN = ["r.gam", "r.glm", "r.glmnet", "r.ranger", "r.rpart", "r.svm"]
EXAMPLES = sorted((Path(__file__).parents[2] / "r_scripts" / "inst" / "families").glob("*.R"))


def features_of(values, columns=None):
    columns = columns or [mp.Column(f"c{position}") for position in range(values.shape[1])]
    return mp.Features(values, Encoder(values, columns))


def table(kind="plain", n_rows=400):
    """Return rows whose first column tells the labels apart, and the labels."""
    rng = np.random.default_rng(0)
    is_reference = rng.random(n_rows) < 0.5
    values = rng.normal(size=(n_rows, {"wide": 1500, "sparse": 3000}.get(kind, 3)))
    values[:, 0] += np.where(is_reference, 0, 6)
    if kind == "sparse":
        values[:, 1:] *= rng.random(values[:, 1:].shape) < 0.01
        return features_of(sparse.csr_array(values)), is_reference
    if kind == "levels":
        values[:, 0] = np.where(is_reference, 0, 1) + 2 * rng.integers(3, size=n_rows)
        values[:, 1] = rng.integers(300, size=n_rows)
        values[::7, 1:] = np.nan
        levels = tuple(f"{level:03}" for level in range(300))
        columns = [mp.Column("y", levels), mp.Column("if", levels), mp.Column("a `b` ~ c")]
        return features_of(values, columns), is_reference
    return features_of(values), is_reference


def fit(family, features, is_reference):
    (family,) = resolve([family]).families
    rng = np.random.default_rng(0)
    return family.fit(mp.Training(features=features, is_reference=is_reference, rng=rng))


def test_glm_and_rpart_run_by_default_and_the_others_on_request():
    defaults = {family.name for family in resolve(None).families}
    assert sorted(defaults & set(BUILT_IN)) == ["r.glm", "r.rpart"]
    result = mp.estimate(**normals()[0], families=["r"])
    assert result.families["upper"][BUILT_IN].between(0.3, 0.75).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["wide", "sparse", "levels"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_awkward_tables_are_learnt_without_a_warning(name, kind):
    features, is_reference = table(kind)
    train, test = np.arange(300), np.arange(300, 400)
    scorer = fit(name, features.take(train), is_reference[train])
    assert roc_auc_score(is_reference[test], scorer(features.take(test))) > 0.85


@pytest.mark.parametrize("name", BUILT_IN)
def test_with_no_column_that_varies_all_rows_tie(name):
    features, is_reference = features_of(np.ones((40, 2))), np.arange(40) % 2 == 0
    assert np.ptp(fit(name, features, is_reference)(features)) == 0


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_the_example_scripts_conform_and_bound(path):
    mp.testing.check_family(str(path))
    assert mp.estimate(**normals()[0], families=[str(path)]).families["upper"][path.stem] < 0.65


def test_names_factors_gaps_and_numbers_arrive_intact(script):
    columns = [mp.Column('größe"); stop("'), mp.Column("a b", ("NA", "unused", "é"))]
    features = features_of(np.array([[2.0**53, 2], [np.nan, np.nan], [0.1, 0]]), columns)
    expected = r"""list2DF(setNames(
        list(c(2^53, NA, 0.1), factor(c("é", NA, "NA"), c("NA", "unused", "é"))),
        c('größe"); stop("', "a b")
    ))"""
    path = script(
        fit="identical(is_reference, c(TRUE, FALSE, TRUE))",
        score=f"rep(model && identical(x, {expected}), 3)",
    )
    assert fit(path, features, np.array([True, False, True]))(features).tolist() == [1, 1, 1]


def test_a_script_can_ask_for_the_matrix_and_for_few_rows(script):
    features, is_reference = table("levels")
    path = script(score='x[, "x2"]', top='input <- "matrix"\nmax_rows <- 50')
    assert resolve([path]).families[0].max_rows == 50
    assert np.array_equal(fit(path, features, is_reference)(features), features.matrix[:, 1])


def test_a_script_keeps_nothing_between_fits(script):
    features, is_reference = table()
    path = script(fit="fits <<- fits + 1", score="rep(model, nrow(x))", top="fits <- 0")
    (family,) = resolve([path]).families
    assert [fit(family, features, is_reference)(features)[0] for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"fit": 'stop("no luck")'}, "no luck"),
        ({"fit": "library(not.a.package)"}, "not.a.package"),
        ({"fit": "fit(x, is_reference)"}, "infinite recursion"),
        ({"fit": "quit()"}, "must not quit"),
        ({"score": "x[[1]][-1]"}, "one finite number for each of 400 rows"),
        ({"score": "factor(x[[1]])"}, "must return numbers"),
    ],
)
def test_an_r_error_names_the_family(script, parts, words):
    features, is_reference = table()
    with pytest.raises(RError, match=f"my model: .*{words}"):
        fit(script(**parts), features, is_reference)(features)


def test_a_failing_script_is_noted_and_the_run_goes_on(script):
    result = mp.estimate(**normals()[0], families=[script(fit='stop("no luck")'), MEANS])
    assert any("my model: no luck" in note for note in result.notes)
    assert result.upper < 0.65


def test_warnings_name_the_family_and_output_stays_off_stdout(script, capfd):
    path = script(fit='{ cat("busy\\n"); message("still"); warning("wobbly") }')
    with pytest.warns(RWarning, match="my model: wobbly"):
        fit(path, *table())
    assert capfd.readouterr() == ("", "busy\nstill\n")


@pytest.mark.parametrize(
    ("code", "words"),
    [(b"fit <- function(", "unexpected"), (b"fit <- sum", "must define"), (b"\xff", "UTF-8")],
)
def test_a_faulty_script_is_refused_at_once(tmp_path, code, words):
    (tmp_path / "faulty.R").write_bytes(code)
    with pytest.raises(mp.InputError, match=f"(?s)faulty.*{words}"):
        resolve([tmp_path / "faulty.R"])


def test_a_plugin_s_script_is_unavailable_without_its_packages(script):
    assert family_from_script(script(), name="m", packages=["rpart"]).why_unavailable() is None
    reason = family_from_script(script(), name="m", packages=["absent"]).why_unavailable()
    assert 'install.packages("absent")' in reason


def test_a_model_leaves_r_with_its_scorer(script):
    features, is_reference = table()
    path = script(
        fit="{ reg.finalizer(model <- new.env(), function(e) options(freed = TRUE)); model }",
        top="options(freed = FALSE)",
    )
    scorer = fit(path, features, is_reference)
    freed = fit(script(score='{ gc(); rep(getOption("freed"), nrow(x)) }'), features, is_reference)
    assert not freed(features).any()
    del scorer
    gc.collect()
    assert freed(features).all()


def test_threads_take_turns():
    features, is_reference = table()
    names = ["r.glm", "r.rpart", "r.ranger"] * 6

    def scores(name):
        return fit(name, features, is_reference)(features)

    with ThreadPoolExecutor(4) as threads:
        assert np.array_equal(list(threads.map(scores, names)), list(map(scores, names)))


def test_families_and_scorers_work_on_a_thread_of_a_fresh_process(script, fresh_python, tmp_path):
    features, is_reference = table("levels")
    attaches = script("ns(x[[3]], 2)", "is.na(ns(x[[3]], 2)[, 1])", top="library(splines)")
    families = resolve([*BUILT_IN, attaches]).families
    scorers = [fit(family, features, is_reference) for family in families]
    (tmp_path / "in").write_bytes(cloudpickle.dumps((families, scorers, features, is_reference)))
    attaches.unlink()
    fresh_python("""
        import numpy as np, pickle
        from concurrent.futures import ThreadPoolExecutor
        families, scorers, features, is_reference = pickle.load(open("in", "rb"))
        scorers = pickle.loads(pickle.dumps(scorers))
        assert "rpy2" not in sys.modules

        def refit(family):
            rng = np.random.default_rng(0)
            return family.fit(mp.Training(features=features, is_reference=is_reference, rng=rng))

        with ThreadPoolExecutor(2) as threads:
            saved = list(threads.map(lambda scorer: scorer(features), scorers))
            again = list(threads.map(lambda family: refit(family)(features), families))
        np.save("out", [saved, again])
    """)
    expected = [scorer(features) for scorer in scorers]
    assert np.array_equal(np.load(tmp_path / "out.npy"), [expected, expected])


def test_the_answer_does_not_depend_on_threads_or_row_order():
    samples, _ = normals()
    first = mp.estimate(**samples, families=["r.ranger", MEANS], n_jobs=1)
    reversed_ = {name: rows[::-1] for name, rows in samples.items()}
    second = mp.estimate(**reversed_, families=["r.ranger", MEANS], n_jobs=2)
    pd.testing.assert_frame_equal(first.families, second.families)
