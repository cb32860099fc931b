import numpy as np
import pandas as pd
import pytest

from hmmgenome import DataError, segment_track
from hmmgenome.core.runs import Runs
from hmmgenome.hmm import Sequences
from hmmgenome.segment import segment
from hmmgenome.segment.noise import _running_median, noise_level
from hmmgenome.sequence.track import Track

LENGTHS = [300, 40, 500, 15, 200]
LEVELS = [0, 0.58, 0, -1, 0]
ENDS = np.cumsum(LENGTHS).tolist()


def noisy(levels=LEVELS, lengths=LENGTHS, noise=0.08, seed=0):
    return np.random.default_rng(seed).normal(np.repeat(levels, lengths), noise)


def rows(name, values, step=100):
    return [f"{name}\t{i * step}\t{i * step + 100}\t{value}\n" for i, value in enumerate(values)]


@pytest.mark.parametrize("seed", range(10))
def test_levels_and_edges_are_found(seed):
    values = noisy(seed=seed)
    found = segment_track(values)
    assert found.end.tolist() == ENDS and found.state.tolist() == [2, 3, 2, 1, 2]
    assert found["mean"].tolist() == pytest.approx(LEVELS, abs=0.07)
    assert found.probability.min() > 0.98


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e6), (-30, 5)])
def test_units_change_nothing(scale, offset):
    assert segment_track(noisy() * scale + offset).end.tolist() == ENDS


@pytest.mark.parametrize("seed", range(5))
def test_noise_alone_is_one_segment(seed):
    assert len(segment_track(noisy([0], [20_000], seed=seed))) == 1


def test_lone_outliers_make_no_segments_and_move_no_mean():
    values = noisy()
    values[[0, 100, 101, 320, 600, -1]] = [0.58, -1, -1, 1e9, 0.58, -40]
    found = segment_track(values)
    assert found.end.tolist() == ENDS and (found.outliers >= [3, 1, 1, 0, 1]).all()
    assert found["mean"].tolist() == pytest.approx(LEVELS, abs=0.07)


def test_a_rare_level_is_found_in_a_long_track():
    lengths = [345_678, 30, 400_000, 25, 100_000]
    assert segment_track(noisy(lengths=lengths)).end.tolist() == np.cumsum(lengths).tolist()


def test_read_depth_whose_noise_grows_with_it():
    depths = [30, 0, 30, 900, 30, 60]
    found = segment_track(np.random.default_rng(0).poisson(np.repeat(depths, 400)))
    assert found["mean"].tolist() == pytest.approx(depths, rel=0.03)


def coverage(seed):
    """Return the depth of 150-base reads at each base, and where its copy number changes."""
    ends = np.array([300, 320, 800, 850, 1200, 1205, 1500, 1510, 2000]) * 1000
    copies = np.repeat([2, 1, 2, 3, 2, 0, 2, 4, 2], np.diff(ends, prepend=0))
    reads = np.random.default_rng(seed).poisson(copies / 10).cumsum()
    return (reads - np.append(np.zeros(150), reads[:-150])), ends


@pytest.mark.parametrize("width", [1, 25, 500])
@pytest.mark.parametrize("seed", range(3))
def test_gains_and_losses_in_coverage_of_any_bin_width(width, seed):
    depth, ends = coverage(seed)
    found = segment_track(depth.reshape(-1, width).mean(axis=1))
    assert (width * found.end).tolist() == pytest.approx(ends, abs=800)


def test_coverage_whose_equal_neighbours_are_merged():
    depth, ends = coverage(0)
    (found,) = segment([Track("c", *Runs.of(depth))]).segments
    assert [feature.end for feature in found] == pytest.approx(ends, abs=800)


def test_correlated_rows_of_short_sequences_all_get_a_segment():
    depth, _ = coverage(0)
    parts = [depth[:3], depth[:0], depth[1000:200_000], depth[5000:5040]]
    tracks = [Track("c", np.arange(len(p)), np.arange(len(p)) + 1, p) for p in parts]
    ends = [[feature.end for feature in found] for found in segment(tracks).segments]
    assert ends == [[3], [], [199_000], [40]]


@pytest.mark.parametrize(
    ("values", "means"),
    [([7.0], [7]), ([2.0] * 50, [2]), ([0.0] * 30 + [1.0] * 30, [0, 1]), ([np.nan, 4], [4])],
)
def test_tracks_without_noise(values, means):
    assert segment_track(values)["mean"].tolist() == means


@pytest.mark.parametrize("states", [1, 2])
def test_a_given_number_of_states_is_kept(states):
    assert segment_track(noisy(), states=states).state.nunique() == states


@pytest.mark.parametrize("values", [[], [np.nan], [[1.0, 2.0]], [1e300, -1e300]])
def test_bad_tracks_are_refused(values):
    with pytest.raises(DataError):
        segment_track(values)


def test_the_running_median_agrees_with_numpy():
    random = np.random.default_rng(0)
    parts = [random.normal(size=n) for n in (0, 1, 40, 4, 5, 0, 6, 2, 70_000, 3)]
    expected = [
        np.pad(np.median(np.lib.stride_tricks.sliding_window_view(part, 5), axis=1), 2, "edge")
        if len(part) >= 5
        else part
        for part in parts
    ]
    assert np.array_equal(_running_median(Sequences.of(parts)), np.concatenate(expected))


def test_the_noise_is_measured_within_levels():
    assert noise_level(noisy([0, 5, -3], [9000] * 3, noise=0.3)) == pytest.approx(0.3, rel=0.03)


def test_a_long_row_is_no_lone_outlier(tmp_path):
    lines = [*rows("c", noisy([30], [200], 2)), "c\t20000\t70000\t0\n"]
    lines += [
        f"c\t{70_000 + 100 * i}\t{70_100 + 100 * i}\t{v}\n"
        for i, v in enumerate(noisy([30], [200], 2))
    ]
    (tmp_path / "t.bedGraph").write_text("".join(lines))
    assert segment_track(tmp_path / "t.bedGraph").end.tolist() == [20_000, 70_000, 90_000]


def test_the_command_on_an_untidy_file(cli, validate_gff3, tmp_path):
    tidy = rows("chr1", noisy(), step=1000) + rows("chr2", noisy([0.58], [30])) + rows("chr3", [-1])
    untidy = [*tidy, "chr1\t500\t600\tNA\n", "chrM\t0\t10\tNA\n"]
    np.random.default_rng(0).shuffle(untidy)
    (tmp_path / "tidy.bg").write_text("".join(tidy))
    (tmp_path / "untidy.bg").write_text("track type=bedGraph\n" + "".join(untidy))
    found = []
    for name, threads in (("tidy", 1), ("untidy", 3)):
        output = tmp_path / f"{name}.gff3"
        cli("segment", tmp_path / f"{name}.bg", "-o", output, "--threads", threads)
        validate_gff3(output)
        found.append(pd.read_table(output, comment="#", header=None).sort_values([0, 3]))
    assert found[0][0].tolist() == ["chr1"] * 5 + ["chr2", "chr3"]
    assert found[0].to_numpy().tolist() == found[1].to_numpy().tolist()
    assert found[0][8].str.contains(";mean=").all()
