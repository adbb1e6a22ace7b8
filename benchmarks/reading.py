"""How fast data is read, as ratios of CPU time. Run: python benchmarks/reading.py"""

from timing import cpu_seconds  # isort: skip

import logging
import os
import random
import sys
import tempfile
from functools import partial
from importlib.resources import files
from pathlib import Path

import pandas as pd

import cdabench
from cdabench.importing.build import build_manifest
from cdabench.importing.download import fetch_file
from cdabench.importing.limits import LIMITS
from cdabench.importing.manifest import read_manifest
from cdabench.importing.names.tables import load_tables

DISEASES = ["gastric cancer", "glioma", *(f"syndrome {number}" for number in range(998))]


def cache_ratios(name):
    """Loading from the cache, over building it, and over pandas merely opening the workbook."""
    folder = Path(str(files("cdabench_datasets")))
    manifest = read_manifest(folder / f"{name}.toml")
    cdabench.fetch_dataset(name)
    workbook = fetch_file(manifest.links)
    load = cpu_seconds(partial(cdabench.load_dataset, name), 10)
    build = cpu_seconds(partial(build_manifest, manifest, folder))
    opening = cpu_seconds(partial(pd.read_excel, workbook, sheet_name=None, engine="calamine"), 3)
    print(f"{name}: {load:.4f} s; {load / build:.3f} of building, {load / opening:.3f} of opening")
    return load / build


def write_pairs(path, rows):
    lines = (
        f"hsa_circ_{row // 20:07d},{DISEASES[row * 37 % 1000]},{20_000_000 + row // 5}\n"
        for row in range(rows)
    )
    path.write_text("circRNA,disease,PMID\n" + "".join(lines))
    return path


def resolving(count):
    """Ids, array names, exon names, and known and unknown positions, in equal parts."""
    known, rng = load_tables()[0], random.Random(count)
    ids = [each for each in known.positions if each.startswith("hsa")]
    names = []
    for each in rng.choices(ids, k=count // 5):
        start = rng.randrange(10**6, 4 * 10**7)
        names += [each, known.positions[each], f"hsa_circRNA_{rng.randrange(100_000, 105_000)}"]
        names += [f"circ{known.genes[each]}({rng.randrange(20)})", f"chr7:{start}|{start + 900}"]
    return cpu_seconds(partial(cdabench.resolve_circrnas, names))


def refuse(path):
    try:
        cdabench.load_dataset(path)
    except cdabench.DataError:
        return
    sys.exit("A file past the limit was accepted.")


def main():
    logging.disable()
    names = ("circr2disease", "circrnadisease", "circr2disease-v2")
    cache = max(cache_ratios(name) for name in names)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CDABENCH_WORKSPACE"] = folder
        path = Path(folder) / "pairs.csv"
        cdabench.load_dataset(write_pairs(path, 100))
        small, large = (
            cpu_seconds(partial(cdabench.load_dataset, write_pairs(path, rows)))
            for rows in (100_000, 1_000_000)
        )
        refusal = cpu_seconds(partial(refuse, write_pairs(path, LIMITS["rows"] + 1)))
    print(f"1,000,000 rows: {large:.1f} s, {large / small:.1f} times as long as 100,000")
    print(f"Refusing a file past the limit: {refusal / large:.3f} of that")
    few, many = resolving(100_000), resolving(1_000_000)
    print(f"Resolving 100,000 names: {few:.1f} s; ten times as many take {many / few:.1f} times")
    if cache > 0.1 or max(large / small, many / few) > 15 or refusal / large > 0.1:
        sys.exit("Too slow: the targets are 0.1 of building, 15 times, and 0.1.")


if __name__ == "__main__":
    main()
