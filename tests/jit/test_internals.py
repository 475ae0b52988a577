"""What umdr builds on numba's internals, each against plain NumPy. Run these first when numba's bound is raised."""

import gc
from typing import Annotated

import numpy as np
import pytest

from umdr.jit import vectors
from umdr.jit.decorators import bound, inline, kernel
from umdr.jit.records import Record, clone
from umdr.jit.switching import switch
from umdr.jit.vectors import LANES, Index, bits, load, splat, store, where
from umdr.support.arguments import Floats

RNG = np.random.default_rng(0)


class Inner(Record):
    flag: bool
    value: float


class Row(Record):
    count: int
    inner: Inner
    pair: Annotated[Floats, 2]


@kernel
def arithmetic(a, b, out):
    x, y = load(a, 1), load(b, 0)
    store(out, 0, (x + y) * x - y / splat(4.0))
    store(out, LANES, where((x < y) & (splat(0.0) <= x), x, y))
    return bits(x == y)


def test_vectors_compute_as_numpy_does():
    a, b, out = RNG.normal(size=LANES + 1), RNG.normal(size=LANES), np.empty(2 * LANES)
    b[2], b[5] = a[3], np.nan
    assert arithmetic(a, b, out) == 1 << 2
    x = a[1:]
    np.testing.assert_array_equal(out, np.r_[(x + b) * x - b / 4, np.where((x < b) & (x >= 0), x, b)])


@kernel
def gathered(rows, table, which, word, out):
    places = vectors.indices(which, 0)
    store(out, 0, vectors.gather(rows, places, 1, word))
    for k, column in enumerate(vectors.four_columns(table, places, 2)):
        store(out, (k + 1) * LANES, column)
    return vectors.float_at(rows[3], word)


def test_gathering_reads_a_nested_field_and_neighbouring_floats():
    rows, table, out = Row.zeros(20), RNG.random(30), np.empty(5 * LANES)
    values = rows["inner"]["value"] = RNG.random(20)
    which = RNG.integers(19, size=LANES).astype(Index)
    assert gathered(rows, table, which, Row.word("inner.value"), out) == values[3]
    assert out.tolist() == [*values[which + 1], *(table[k + 2 + shift] for shift in range(4) for k in which)]


@kernel
def moved(source, mapped, copied):
    vectors.map_indices(mapped, 1, source, 2, 3, 100)
    vectors.copy_items(copied, 2, source, 1, 3)
    return vectors.onward(source, 4)[1], vectors.trailing_zeros(40), vectors.leading_zeros(1)


def test_indices_are_mapped_and_copied_and_nothing_beside_them():
    source, (mapped, copied) = np.arange(12, dtype=Index), np.zeros((2, LANES + 2), Index)
    assert moved(source, mapped, copied) == (5, 3, 63)
    assert mapped.tolist() == [0, *(3 * source[2:10] + 100), 0]
    assert copied.tolist() == [0, 0, 1, 2, 3, 0, 0, 0, 0, 0]


@kernel
def shifted(array, stop, most):
    vectors.shift_up(array, 0, stop, most)


@pytest.mark.parametrize(("stop", "most"), [(10, 3), (4, 9), (10, 0)])
def test_shifting_up_closes_the_gap_of_one_index(stop, most):
    shifted(array := np.arange(12, dtype=Index), stop, most)
    assert array.tolist() == [k - (0 < k < stop and k <= min(most, LANES)) for k in range(12)]


@inline
def first(a):
    return a + 1


@inline
def second(b, a):
    return a * b


either = switch([first, second], ("a", "b"))


@kernel
def chosen(k, a, b):
    return either(k, a, b)


def test_a_switch_passes_each_function_the_arguments_that_it_names():
    assert (chosen(0, 5, 7), chosen(1, 5, 7)) == (6, 35)


def test_a_bound_kernel_is_the_same_function():
    assert bound(chosen, 0, 0, 0)(1, 2, 3) == 6


def test_a_clone_is_equal_and_independent():
    rows = Row.array([(1, (True, 0.5), (2, 3))])
    twin = clone(rows)
    assert twin == rows
    twin["pair"] = 0
    assert rows["pair"].tolist() == [[2, 3]]


def test_the_sign_of_a_difference_is_a_mask_for_less_than():
    @kernel
    def mask(a, b):
        return vectors.sign_bits(a - b)

    pairs = [(1.0, 2.0), (2.0, 1.0), (3.0, 3.0), (0.0, 5e-324), (1.0, np.inf)]
    assert [mask(a, b) for a, b in pairs] == [-(a < b) for a, b in pairs]


def test_compiling_leaves_garbage_collection_as_it_was():
    before = gc.get_threshold()
    assert kernel(lambda value: value + 1)(1) == 2
    assert gc.get_threshold() == before
