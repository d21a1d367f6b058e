"""Runs two flows with the command that is given, and reads their fields back with VTK's own reader."""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

CASE = """
domain = {{ size = {size}, cells = {cells} }}
fluid = {{ viscosity = 0.01, density = 3 }}
initial = {{ velocity = {velocity}, pressure = "100 + x - 2 * y" }}
body = [{{ name = "block", box = {{ min = {low}, max = {high} }} }}]
probe = [{{ name = "at", points = [{point}] }}]
output = {{ fields = 1e-4, pictures = false, totals = false }}
solver.time-step = 1e-4
run.time = 1e-4
"""


def read(path: Path) -> vtkImageData:
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    assert reader.GetErrorCode() == 0
    return reader.GetOutput()


def sample(image: vtkImageData, point: list[float]) -> list[float]:
    """The velocity, the pressure and the solid flag of the cell in which VTK finds a point."""
    index = [0, 0, 0]
    assert image.ComputeStructuredCoordinates((point + [0.0])[:3], index, [0.0, 0.0, 0.0])
    arrays = [image.GetCellData().GetArray(name) for name in ("velocity", "pressure", "solid")]
    return [value for array in arrays for value in array.GetTuple(image.ComputeCellId(index))]


def assert_close(found: list[float], wanted: list[float]) -> None:
    pairs = zip(found, wanted, strict=True)
    assert all(math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-6) for a, b in pairs), (found, wanted)


def check(command: str, cells: list[int], folder: Path) -> None:
    axes = len(cells)
    size = [count / 100 for count in cells]
    point = [length - 0.025 for length in size]
    velocity = ["x / 10", "y / 20", "z / 5"][:axes]
    text = CASE.format(size=size, cells=cells, velocity=velocity, low=[0.1] * axes, high=[0.2] * axes, point=point)
    (folder / "case.toml").write_text(text)
    arguments = [command, "flow", str(folder / "case.toml"), "--out", str(folder), "--device", "host", "--json"]
    probe = json.loads(subprocess.run(arguments, check=True, capture_output=True).stdout)["probes"]["at"][0]

    frames = ElementTree.parse(folder / "fields.pvd").findall("Collection/DataSet")
    assert [float(frame.attrib["timestep"]) for frame in frames] == [0, 1e-4]
    assert (folder / frames[0].attrib["file"]).read_bytes()[:4000].count(b"<Piece") > 1
    first, last = [read(folder / frame.attrib["file"]) for frame in frames]
    assert_close(list(first.GetBounds()[1::2]), (size + [0.0])[:3])
    assert last.GetFieldData().GetArray("TimeValue").GetValue(0) == 1e-4
    assert sum(memoryview(last.GetCellData().GetArray("solid"))) == 10**axes
    for x, y, z in [(at + [0.0])[:3] for at in (point, [0.035, 0.015, 0.025][:axes])]:
        assert_close(sample(first, [x, y, z]), [x / 10, y / 20, z / 5, 100 + x - 2 * y, 0])
    assert_close(sample(first, [0.155] * axes), [0, 0, 0, 0, 1])
    assert_close(sample(last, point), (probe["velocity"] + [0])[:3] + [probe["pressure"], 0])


if __name__ == "__main__":
    for grid in ([600, 500], [80, 70, 50]):
        with tempfile.TemporaryDirectory() as name:
            check(sys.argv[1], grid, Path(name))
    print("VTK reads the fields as they were computed")
