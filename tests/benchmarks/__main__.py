"""Print the table of the chapter on scale: `make bench`."""

import os
import platform
from importlib.metadata import version

from benchmarks import advice, information, limits, simulation, tables

print("| Case | jsbounds | Compared with | Result |\n|:--|:--|:--|:--|")
for part in (information, simulation, tables, advice, limits):
    for row in part.rows():
        print(f"| {' | '.join(row)} |", flush=True)
names = ("numpy", "scipy", "pandas", "scikit-learn", "dit")
libraries = ", ".join(f"{name} {version(name)}" for name in names)
machine = f"{os.cpu_count()} cores, {platform.machine()}"
print(f"\n{machine}, Python {platform.python_version()}, {libraries}")
