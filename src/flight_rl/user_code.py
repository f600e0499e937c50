"""Users' Python, named as `my_law.py:Name` or `package.module:Name`.

Only `CodeName.load` runs it. Call that for a name that the user gave, and never for one from a bag, a weights
file, a scenario or a topic.
"""

import ast
import hashlib
import importlib
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import PathFinder
from importlib.util import decode_source, find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from flight_rl.errors import InputError
from flight_rl.files import suggest
from flight_rl.paths import written_path

MAX_SOURCE_BYTES = 16 * 2**20

_PACKAGE = Path(__file__).parent
_FORM = re.compile(r"(?P<location>.+?)\s*::?\s*(?P<attribute>[^\W\d]\w*)")

# What has been imported so far: modules by name, and the top-level names under which their files went.
_modules: dict[tuple[Path, str, str], ModuleType] = {}
_imported_names: set[str] = set()


@dataclass(frozen=True)
class CodeName:
    """An attribute of a user's file or module."""

    folder: Path | None  # where its imports start; None for an installed module
    module: str  # a file's name with its `.py`, or a dotted name
    attribute: str

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> "CodeName | None":
        """The code that `text` names from `folder`, or None if it has another form. Imports nothing."""
        form = _FORM.fullmatch(text.strip())
        if form is None:
            return None
        path = folder / written_path(form["location"])
        root, module = path.parent.resolve(), path.name
        if path.suffix.lower() == ".py":
            if not os.path.isfile(path):  # noqa: PTH113 (never raises)
                raise InputError(f"{text!r}: there is no file {root / module}")
            return cls(*_as_imported(root / module), form["attribute"])
        if not all(part.isidentifier() for part in module.split(".")):
            return None
        if _module_file(root, module):
            return cls(root, module, form["attribute"])
        installed = cls(None, module, form["attribute"])
        if form["location"] != module or installed._file() is None:
            raise InputError(
                f"{text!r}: no module {module!r} is installed or in {root}; a file's name ends in .py"
            )
        return installed

    def __str__(self) -> str:
        """The name as it is found from any working directory."""
        return f"{self.module if self.folder is None else self.folder / self.module}:{self.attribute}"

    def sources(self) -> dict[str, bytes]:
        """Its file and the user's files that this imports, by their paths from the folder of its imports."""
        first = self._file()
        if first is None:
            raise InputError(f"{self}: its file is no longer there")
        root = self.folder or first.parents[self.module.count(".") + (first.stem == "__init__")]
        # Beside an installed package stand all the other libraries.
        own = root if self.folder else root / self.module.partition(".")[0]
        found: dict[str, bytes] = {}
        waiting = [first] if self._is_file else list(_files_of(root, self.module))
        while waiting:
            path = waiting.pop()
            name = path.relative_to(root).as_posix()
            if name in found:
                continue
            if sum(map(len, found.values())) + path.stat().st_size > MAX_SOURCE_BYTES:
                raise InputError(f"{self}: its source is past the limit of {MAX_SOURCE_BYTES >> 20} MiB")
            found[name] = path.read_bytes()
            imported = (f for module in _imports(name, found[name]) for f in _files_of(root, module))
            waiting += [f for f in imported if f.is_relative_to(own) and not f.is_relative_to(_PACKAGE)]
        return dict(sorted(found.items()))

    def sha256(self) -> str:
        """The hash of `sources`, wherever they are. For a single file it is what `sha256sum` prints."""
        return hashlib.sha256(b"\0".join(self.sources().values())).hexdigest()

    def load(self) -> Any:
        """Import the module, or import it again if it has been edited, and give the attribute."""
        sources = self.sources()
        try:
            module = self._import(sources) if self.folder else importlib.import_module(self.module)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self} cannot be imported:\n{users_traceback(error)}") from error
        if not hasattr(module, self.attribute):
            own = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
            remedy = suggest(self.attribute, own) if own else "define it there"
            raise InputError(f"{self}: {self.module} has no {self.attribute!r}; {remedy}")
        return getattr(module, self.attribute)

    @property
    def _is_file(self) -> bool:
        return self.module.lower().endswith(".py")

    def _file(self) -> Path | None:
        if self.folder is None:
            return _installed_file(self.module)
        if self._is_file:
            return path if (path := self.folder / self.module).is_file() else None
        return _module_file(self.folder, self.module)

    def _import(self, sources: dict[str, bytes]) -> ModuleType:
        """As `python FILE` would, but two users' folders may each have their `helpers.py`."""
        assert self.folder is not None
        key = (self.folder, self.module, self.sha256())
        if key in _modules:
            return _modules[key]
        names = {Path(name).parts[0].removesuffix(".py") for name in sources}
        for name in [name for name in sys.modules if name.partition(".")[0] in names & _imported_names]:
            del sys.modules[name]
        _imported_names.update(names - sys.modules.keys())
        importlib.invalidate_caches()
        sys.path.insert(0, str(self.folder))
        # Cached bytecode would outlive an edit that keeps the file's length, within the same second.
        writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            if self._is_file or ("." not in self.module and f"{self.module}.py" in sources):
                file = self.module if self._is_file else f"{self.module}.py"
                # Under a name of its own, so that a file such as `random.py` or `my-law.py` can be named.
                module = ModuleType(f"users_{Path(file).stem.replace('.', '_')}_{len(_modules)}")
                module.__file__ = str(self.folder / file)
                sys.modules[module.__name__] = module
                exec(compile(sources[file], module.__file__, "exec", dont_inherit=True), vars(module))
            else:
                module = importlib.import_module(self.module)
        finally:
            sys.dont_write_bytecode = writes_none
            sys.path.remove(str(self.folder))
            if str(self.folder) not in sys.path:
                sys.path.append(str(self.folder))  # for imports inside its functions
        _modules[key] = module
        return module


def users_traceback(error: BaseException) -> str:
    """The traceback from the first frame that is the user's."""
    frame = error.__traceback__
    while frame and _is_ours(frame.tb_frame.f_code.co_filename):
        frame = frame.tb_next
    return "".join(traceback.format_exception(type(error), error, frame)).rstrip()


def _is_ours(file: str) -> bool:
    return "importlib" in file or Path(file).is_relative_to(_PACKAGE)


def _as_imported(file: Path) -> tuple[Path, str]:
    """A file's folder and name, or if it imports from the package that it is in, as a module of that."""
    root = file.parent
    while root.name.isidentifier() and (root / "__init__.py").is_file():
        root = root.parent
    parts = file.relative_to(root).with_suffix("").parts
    if root != file.parent and file.stem.isidentifier() and file.stat().st_size <= MAX_SOURCE_BYTES:
        imported = _imports(file.relative_to(root).as_posix(), file.read_bytes())
        if any(name.partition(".")[0] == parts[0] for name in imported):
            return root, ".".join(parts).removesuffix(".__init__")
    return file.parent, file.name


def _module_file(root: Path, module: str) -> Path | None:
    base = root.joinpath(*module.split("."))
    return next((path for path in (base / "__init__.py", Path(f"{base}.py")) if os.path.isfile(path)), None)  # noqa: PTH113


def _files_of(root: Path, module: str) -> Iterator[Path]:
    """The files under `root` that importing `module` runs: its packages', and its own."""
    parts = module.split(".")
    return filter(None, (_module_file(root, ".".join(parts[: n + 1])) for n in range(len(parts))))


def _installed_file(module: str) -> Path | None:
    """Where a module is installed. `find_spec` would import its packages to learn that."""
    top, *rest = module.split(".")
    spec = None if top == "__main__" else find_spec(top)
    for part in rest:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


@lru_cache(maxsize=1024)
def _imports(name: str, source: bytes) -> list[str]:
    """The absolute names of all that the file `name` may import."""
    found: list[str] = []
    with suppress(SyntaxError, ValueError):  # which importing it reports
        for node in ast.walk(ast.parse(decode_source(source))):
            if isinstance(node, ast.Import):
                found += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                package = name.split("/")[: -node.level] if node.level else []
                parts = [*package, node.module] if node.module else package
                found += [".".join([*parts, alias.name]) for alias in node.names]
    return found
