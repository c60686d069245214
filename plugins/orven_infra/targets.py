"""Link targets: references from a resource to code in other files.

A file is parsed without access to the others, so a target lists candidates. Its form is
`module#name`. The module is a list of paths joined by `|`, of which the first that exists is used.
A path is relative to the manifest's directory, or to the project root if it starts with `/`. It
may contain `**/` for any depth, or end in `*.ext`.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator

SCRIPT_PATTERN = re.compile(r"[\w./@-]+\.(?:py|[cm]?[jt]sx?|sh|bash|rb|php|go)")
WORD_PATTERN = re.compile(r"""[^\s;&|"']+""")
APPLICATION_PATTERN = re.compile(r"([A-Za-z_][\w.]*):([A-Za-z_]\w*)(?:\(.*)?")
BUILD_DIRECTORY_PATTERN = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/")
ARCHIVE_OR_URL_PATTERN = re.compile(r".*\.(?:zip|jar)|.*://.*")
PYTHON_SERVERS = {"gunicorn", "uvicorn", "hypercorn", "daphne", "granian", "waitress-serve"}
NODE_RUNNERS = {"node", "nodemon", "ts-node", "tsx"}
NODE_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts")


def resolve_module(module: str, importer: str, paths: Collection[str]) -> list[str]:
    """Return the `paths` that match the first matching candidate in `module`.

    `importer` is the manifest's path. Of the matches of a glob, only the shallowest are returned.
    """
    for candidate in module.split("|"):
        glob = posixpath.normpath(posixpath.join("/", posixpath.dirname(importer), candidate))[1:]
        if glob in paths:
            return [glob]
        prefix, wildcard, suffix = glob.partition("**/" if "**/" in glob else "*")
        if not wildcard:
            continue
        matches = [path for path in paths if path.endswith(suffix) and path.startswith(prefix)]
        if wildcard == "*":
            matches = [path for path in matches if "/" not in path[len(prefix) :]]
        else:
            matches = [path for path in matches if f"/{path[len(prefix) :]}".endswith(f"/{suffix}")]
        if matches:
            min_depth = min(path.count("/") for path in matches)
            return sorted(path for path in matches if path.count("/") == min_depth)
    return []


def make_target(paths: Iterable[str], name: str = "", directory: str = "") -> str:
    """Return the target of the symbol `name` in the first of `paths` that `directory` has."""
    return "|".join(posixpath.join(directory, path) for path in dict.fromkeys(paths)) + "#" + name


def make_python_target(module: str, name: str = "", directory: str = "") -> str:
    """Return the target of `module:name`, or of `python -m module` if `name` is empty."""
    stem = module.replace(".", "/")
    files = (f"{stem}.py", f"{stem}/{'__init__' if name else '__main__'}.py")
    paths = [root + file for root in ("", "src/", "**/") for file in files]
    return make_target(paths, name, directory)


def iter_script_paths(path: str) -> Iterator[str]:
    """Yield the script `path` and the sources that it may be compiled from, best match first."""
    stem, suffix = posixpath.splitext(path)
    if suffix in NODE_SUFFIXES and BUILD_DIRECTORY_PATTERN.match(stem):
        source_stem = BUILD_DIRECTORY_PATTERN.sub("src/", stem)
        yield from (source_stem + source_suffix for source_suffix in NODE_SUFFIXES)
    yield path
    if suffix in NODE_SUFFIXES:
        yield f"{stem}.ts"


def make_handler_target(handler: str, directory: str = "") -> str:
    """Return the target of a serverless `handler` in the syntax of any runtime.

    Return "" if `handler` is empty, or if it or `directory` contains a variable.
    """
    directory = "" if ARCHIVE_OR_URL_PATTERN.fullmatch(directory) else directory
    parts = handler.split("::")
    if not handler or "$" in handler + directory:
        return ""
    if len(parts) == 3:  # .NET: `Assembly::Namespace.Class::Method`
        class_name = parts[1].rpartition(".")[2]
        return make_target([f"**/{class_name}.cs"], f"{class_name}.{parts[2]}")
    stem, _, name = parts[0].rpartition(".")
    if len(parts) == 2 or (name[:1].isupper() and stem.islower() and "." in stem):  # JVM
        method = parts[1] if len(parts) == 2 else "handleRequest"
        class_path = parts[0].replace(".", "/")
        return make_target([f"**/{class_path}.java", f"**/{class_path}.kt"], f"{name}.{method}")
    if not stem:  # Go: the name of an executable
        binary = posixpath.basename(handler)
        paths = [f"**/{binary}/main.go", f"**/{binary}.go", "main.go"]
        return make_target(paths, "main", directory)
    module_path = re.sub(r"(?<=\w)\.", "/", stem)
    paths = [f"{module_path}.py", f"{stem}.rb", f"{module_path}/__init__.py"]
    paths += [path for suffix in NODE_SUFFIXES for path in iter_script_paths(stem + suffix)]
    paths += [f"**/{module_path}{suffix}" for suffix in (".py", ".js", ".ts")]
    return make_target(paths, name, directory)


def make_google_function_target(name: str, directory: str = "") -> str:
    """Return the target of the Cloud Function `name`. Each runtime has a fixed file name."""
    return make_target(["main.py", "index.js", "**/main.py", "**/index.js"], name, directory)


def iter_command_targets(command: str, directory: str = "") -> Iterator[str]:
    """Yield the target of each script, module or application that `command` runs."""
    words = WORD_PATTERN.findall(command)
    expects_application = False
    for previous_word, word, next_word in zip(["", *words], words, [*words[1:], ""], strict=False):
        program = posixpath.basename(previous_word)
        expects_application = expects_application or program in PYTHON_SERVERS
        if expects_application and (application := APPLICATION_PATTERN.fullmatch(word)):
            expects_application = False
            yield make_python_target(application[1], application[2], directory)
        elif program.startswith("python") and word == "-m":
            yield make_python_target(next_word, "", directory)
        elif program in ("npm", "yarn", "pnpm", "bun") and not SCRIPT_PATTERN.fullmatch(word):
            script = next_word if word in ("run", "run-script") else word
            yield make_target(["package.json"], f"scripts.{script}", directory)
        elif SCRIPT_PATTERN.fullmatch(word):
            yield make_target(_map_container_path(word), "", directory)
        elif program in NODE_RUNNERS and not word.startswith("-"):
            files = (stem + suffix for stem in (word, f"{word}/index") for suffix in NODE_SUFFIXES)
            paths = (path for file in files for path in iter_script_paths(file))
            yield make_target(paths, "", directory)


def _map_container_path(path: str) -> list[str]:
    """Return the project paths that the script `path` in a container may correspond to.

    An absolute path starts with directories that only the container has, so each tail is tried.
    """
    parts = path.strip("/").split("/")
    tails = ["/".join(parts[index:]) for index in range(len(parts) if path.startswith("/") else 1)]
    exact_paths = [source for tail in tails for source in iter_script_paths(tail)]
    return [*exact_paths, *(f"**/{tail}" for tail in tails if ".." not in tail)]


def get_image_name(reference: str) -> str:
    """Return the image `reference` without its registry, namespace, tag and digest."""
    return re.split("[:@]", reference.rpartition("/")[2])[0]
