from fractions import Fraction

import numpy as np

from jsbounds._numerics.exact import fraction


def test_a_decimal_of_ten_digits_means_itself():
    rng = np.random.default_rng(0)
    mantissas, powers = rng.integers(-(10**10), 10**10, 2000), rng.integers(-40, 30, 2000)
    for mantissa, power in zip(mantissas, powers, strict=True):
        text = f"{mantissa}e{power}"
        assert fraction(float(text)) == Fraction(text)


def test_a_whole_number_means_itself():
    for number in (0, 10**15 + 1, 2**53 - 1, -(10**15) - 1):
        assert fraction(float(number)) == number
