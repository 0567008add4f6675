"""A request's path as the routes see it, whatever prefix a proxy serves us under."""

from starlette.types import Scope


def own_path(scope: Scope) -> str:
    path: str = scope["path"]
    root: str = scope.get("root_path", "")
    return path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path


def is_under(scope: Scope, *folders: str) -> bool:
    path = f"{own_path(scope)}/"
    return any(path.startswith(f"{folder}/") for folder in folders)
