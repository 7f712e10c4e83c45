"""Makes Python load a copy's code where an editable install would load the workspace's,
and keeps an environment outside the copy from pointing at it.

Darn puts this folder on PYTHONPATH for commands that run in a copy of the workspace.
"""
import atexit
import importlib.machinery
import importlib.util
import os
import sys

WORKSPACE = os.environ.get("DARN_WORKSPACE")
COPY = os.environ.get("DARN_COPY")


def in_copy(path):
    real = os.path.realpath(path)
    if real != WORKSPACE and not real.startswith(WORKSPACE + os.sep):
        return path
    twin = COPY + real[len(WORKSPACE):]
    return twin if os.path.exists(twin) or "site-packages" not in real else path


class CopyFinder:
    """Redirects what the import hooks of editable installs find."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(cls) + 1:]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next((found for found in specs if found), None)
        if spec is None:
            return None
        folders = spec.submodule_search_locations
        moved = folders and [in_copy(folder) for folder in folders]
        if spec.has_location and in_copy(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, in_copy(spec.origin), submodule_search_locations=moved)
        if moved and moved != list(folders):
            spec.submodule_search_locations = moved
        return spec


def point_installs_at_the_workspace():
    """`pip install -e .` in the copy writes the copy's path into an environment that the user goes on using."""
    for folder in sys.path:
        if folder.endswith("-packages") and not folder.startswith(COPY) and os.path.isdir(folder):
            for name in os.listdir(folder):
                if name.endswith((".pth", ".egg-link")) or (name.endswith(".py") and "editable" in name):
                    repoint(os.path.join(folder, name))
                elif name.endswith(".dist-info"):
                    repoint(os.path.join(folder, name, "direct_url.json"))


def repoint(path):
    try:
        with open(path, "rb") as file:
            old = new = file.read()
        for slash in (os.sep, "\\\\", "/"):
            new = new.replace(*(os.fsencode(top.replace(os.sep, slash)) for top in (COPY, WORKSPACE)))
        if new != old:
            with open(path, "wb") as file:
                file.write(new)
    except OSError:
        pass


def run_the_hook_that_this_one_hides():
    here = os.path.dirname(os.path.abspath(__file__))
    spec = importlib.machinery.PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if WORKSPACE and COPY:
    point_installs_at_the_workspace()
    atexit.register(point_installs_at_the_workspace)
    sys.path[:] = [entry and in_copy(entry) for entry in sys.path]
    sys.meta_path.insert(0, CopyFinder)
run_the_hook_that_this_one_hides()
