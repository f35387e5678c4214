import json
from math import isnan

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix

from foveal import metrics
from foveal.evaluation.score_command import score
from foveal.platform.errors import FovealError
from tests.harness.deployment import Deployment
from tests.roi_rank.scenes import PAIRS, PREDICTED, TRUTH, outside_scores

PUBLISHED = [
    (
        [[4, 1, 1, 2], [0, 0, 6, 5], [0, 0, 2, 16], [2, 0, 5, 13]],
        [0.571, 0, 0.125, 0.464],
        [0.254, 0.343, 0.280],
        [0.320, 0.378, 0.346],
    ),
    (
        [[1, 0, 0, 0], [3, 0, 0, 0], [2, 3, 7, 5], [0, 0, 0, 20]],
        [0.286, 0, 0.583, 0.889],
        [0.637, 0.624, 0.559],
        [0.767, 0.739, 0.753],
    ),
]


def as_maps(pairs):
    return [{f"image{number}": {"thing": pair[side]} for number, pair in enumerate(pairs)} for side in (0, 1)]


@pytest.mark.parametrize(("counts", "per_rank", "macro", "micro"), PUBLISHED)
def test_the_published_cases_reproduce_to_three_decimals(counts, per_rank, macro, micro):
    pairs = [(row + 1, column + 1) for (row, column), count in np.ndenumerate(counts) for _ in range(count)]
    agreement = metrics.rank_agreement(*as_maps(pairs))
    assert [round(scores.f1, 3) for scores in agreement.per_rank.values()] == per_rank
    assert [round(value, 3) for value in agreement.macro] == macro
    assert [round(value, 3) for value in agreement.micro] == micro
    assert agreement.transitions.tolist() == counts


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=60).filter(lambda pairs: any(map(all, pairs))),
    st.lists(st.integers(1, 9), min_size=4, max_size=4),
    st.sampled_from([0.5, 1, 2]),
)
def test_all_figures_match_scikit_learn(pairs, weights, beta):
    agreement = metrics.rank_agreement(*as_maps(pairs), weights=weights, beta=beta)
    kept = list(filter(all, pairs))
    per_rank, macro = outside_scores(kept, weights, beta)
    tables = multilabel_confusion_matrix(*zip(*kept, strict=True), labels=[1, 2, 3, 4])
    (_, false), (missed, hits) = np.tensordot(weights, tables, 1)
    f_score = (1 + beta**2) * hits / ((1 + beta**2) * hits + beta**2 * missed + false)
    assert np.transpose(list(agreement.per_rank.values())) == pytest.approx(per_rank)
    assert agreement.macro == pytest.approx(macro)
    assert agreement.micro == pytest.approx((hits / (hits + false), hits / (hits + missed), f_score))
    assert (agreement.transitions == confusion_matrix(*zip(*kept, strict=True), labels=[1, 2, 3, 4])).all()
    assert agreement.left_out == sum(any(pair) and not all(pair) for pair in pairs)


def test_without_a_shared_pair_the_scores_are_undefined_and_not_zero():
    agreement = metrics.rank_agreement({"a": {"dog": 4}}, {"a": {"cat": 4}})
    assert isnan(agreement.macro.f1)
    assert isnan(agreement.micro.f1)
    assert (agreement.pairs, agreement.only_true, agreement.only_predicted) == (0, 1, 1)


@pytest.mark.parametrize(
    ("rank", "options"),
    [(5, {}), (2.5, {}), ("4", {}), (4, {"weights": (0, 0, 0, 0)}), (4, {"weights": (1, 2)}), (4, {"beta": 0})],
)
def test_bad_ranks_and_weights_are_refused(rank, options):
    with pytest.raises(ValueError, match=r"rank|β"):
        metrics.rank_agreement({"a": {"dog": rank}}, {}, **options)


@pytest.fixture
def files(tmp_path):
    rows = [f"{image};{label};{rank}" for image, ranks in PREDICTED.items() for label, rank in ranks.items()]
    (tmp_path / "truth.json").write_text(json.dumps(TRUTH))
    (tmp_path / "mine.csv").write_text("\r\n".join(["Image;Label;Rank", *rows]), "utf-16")
    return [str(tmp_path / name) for name in ("truth.json", "mine.csv")]


def test_the_command_scores_files_without_making_a_home(tmp_path, files):
    deployment = Deployment(tmp_path)
    report = deployment.json("score", "ranks", *files, "--weights", "1,1,2,5", "--beta", "2")
    assert list(report["macro"].values()) == pytest.approx(outside_scores(PAIRS, (1, 1, 2, 5), 2)[1])
    assert [report[key] for key in ("pairs", "only_true", "only_predicted", "images_not_in_truth")] == [7, 3, 1, 1]
    assert not deployment.home.exists()


def test_the_command_prints_a_table_with_the_pairs_left_out(files):
    output = CliRunner().invoke(score, ["ranks", *files]).output
    assert output.splitlines()[1].split() == ["macro", *(f"{value:.3f}" for value in outside_scores(PAIRS)[1])]
    assert "Left out: 3 ranked only by the truth and 1 only by the prediction." in output


@pytest.mark.parametrize(
    ("predicted", "cause"),
    [
        ({"other": {"dog": 4}}, "names none of the images"),
        ({"photo0": {"zebra": 4}}, "No label of any image"),
        ({"photo0": {"person": 7}}, "from 0 to 4"),
        ({"photo0": {"person": 4}, "PHOTO0": {"person": 1}}, "twice"),
    ],
)
def test_the_command_says_why_a_file_cannot_be_scored(tmp_path, files, predicted, cause):
    (tmp_path / "bad.json").write_text(json.dumps(predicted))
    with pytest.raises(FovealError, match=cause):
        CliRunner().invoke(score, ["ranks", files[0], str(tmp_path / "bad.json")], catch_exceptions=False)
