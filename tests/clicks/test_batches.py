from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from foveal.annotations.clicks.crowd.batches import Candidate, arrange, frames_per_scene, pick

scene_sizes = st.lists(st.integers(1, 6), min_size=1, max_size=14)


def frames(sizes):
    scenes = [scene for scene, size in enumerate(sizes) for _ in range(size)]
    return [Candidate(i, 0, i, 9, 9, "", f"pixels{i}", f"scene{s}", f"group{s // 2}") for i, s in enumerate(scenes)]


def batch_of(sizes, size):
    return arrange(pick(frames(sizes), size=size, per_scene=frames_per_scene(sizes, size)))


@given(scene_sizes, st.integers(1, 12))
def test_no_scene_comes_twice_in_a_row_and_no_image_twice(sizes, size):
    batch = batch_of(sizes, size)
    assert 1 <= len(batch) == len(set(batch)) <= size
    assert all(one.scene != other.scene for one, other in pairwise(batch))


@given(scene_sizes.filter(lambda sizes: len(sizes) >= 5))
def test_with_enough_scenes_a_batch_is_full_and_holds_one_frame_of_each(sizes):
    batch = batch_of(sizes, 5)
    assert len({each.scene for each in batch}) == len(batch) == 5
    assert all(one.group != other.group for one, other in pairwise(batch))


def test_few_scenes_alternate_to_fill_a_batch():
    assert len(batch_of([5, 5], 10)) == 10


def test_identical_pixels_never_share_a_batch():
    twins = [each._replace(pixels="same") for each in frames([1, 1])]
    assert len(pick(twins, size=2, per_scene=1)) == 1


def test_the_order_is_shuffled():
    assert len({tuple(batch_of([1] * 8, 8)) for _ in range(10)}) > 1
