import pytest

import jsbounds as jb

SOURCE, TARGET = {0: 0.48, 1: 0.52}, {1: 0.5, 2: 0.5}


@pytest.fixture
def mixed():
    """Figure 2's setting."""
    return jb.analyze(jb.TransferProblem(SOURCE, TARGET, 20, n_target=10, gamma=0.3))


@pytest.fixture
def source_only():
    """One of Figure 1's settings."""
    return jb.analyze(jb.TransferProblem(SOURCE, TARGET, 30))
