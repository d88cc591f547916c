import gzip

import numpy as np
import pytest
import yaml

from rulomics.reading.read import read_dataset


class Study:
    """A small study's files, which a test writes again in the form that it is about."""

    def __init__(self, folder):
        self.folder = folder
        self.samples = [f"S{at}" for at in range(1, 11)]
        self.classes = ["tumour", "normal"] * 5
        self.genes = ["TP53", "EGFR", "MYC", "KRAS"]
        self.values = np.random.default_rng(0).uniform(-3, 14, (10, 4)).round(2)

    def rows(self):
        body = [[gene, *map(str, column)] for gene, column in zip(self.genes, self.values.T, strict=True)]
        return [["gene", *self.samples], *body]

    def sheet(self, **more):
        columns = {"sample": self.samples, "class": self.classes, **more}
        return [list(columns), *map(list, zip(*columns.values(), strict=True))]

    def write(self, name, content):
        if isinstance(content, list):
            content = "".join("\t".join(row) + "\n" for row in content)
        if isinstance(content, str):
            content = content.encode()
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return file

    def read(self, matrix=None, sheet=None, **settings):
        self.write("matrix.txt", self.rows() if matrix is None else matrix)
        self.write("sheet.txt", sheet or self.sheet())
        return self.read_config(
            **{"matrix": "matrix.txt", "samples": "sheet.txt", "class_from": "class"} | settings
        )

    def read_config(self, **settings):
        """The folder is also the mirror, so no test can reach a public host."""
        return read_dataset(self.write("study.yaml", yaml.safe_dump(settings)), mirror=self.folder)

    def check(self, data):
        assert list(data.samples) == self.samples
        assert list(data.classes) == self.classes
        assert list(data.genes) == self.genes
        np.testing.assert_array_equal(data.values, self.values)


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)
