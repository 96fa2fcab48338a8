"""Packages that the tests build themselves, so that no index is needed."""

import tarfile
import zipfile

SOURCE = """\
VERSION = "{version}"
def main():
    print("{name}", VERSION)
"""


def write_wheel(folder, name, version="1.0", requires=()):
    """It has one module and one script, both called `name`."""
    folder.mkdir(exist_ok=True)
    about = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    files = {
        f"{name}.py": SOURCE.format(name=name, version=version),
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
    }
    files[f"{about}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{about}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def write_source_package(folder, name, marker):
    """Building it makes the file `marker`."""
    (source := folder / f"{name}-1.0").mkdir()
    (source / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    (source / "backend.py").write_text(f"open({str(marker)!r}, 'w')")
    with tarfile.open(folder / f"{name}-1.0.tar.gz", "w:gz") as archive:
        archive.add(source, source.name)


def only_from(folder):
    """The variables that keep pip and uv to this folder."""
    for_uv = {"UV_FIND_LINKS": str(folder), "UV_OFFLINE": "1"}
    return for_uv | {"PIP_FIND_LINKS": str(folder), "PIP_NO_INDEX": "1"}
