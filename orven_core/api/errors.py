"""The errors that Orven raises for expected failures."""


class OrvenError(Exception):
    """A failed request: a stable `code`, a `message` with the cause and a `hint` with the fix."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return self.message


class _FixedCodeError(OrvenError):
    def __init__(self, message: str, hint: str) -> None:
        super().__init__(self.code, message, hint)


class InvalidArgumentError(_FixedCodeError):
    """An argument has a value that the operation does not accept."""

    code = "invalid-argument"


class NotFoundError(_FixedCodeError):
    """No symbol, file, record or revision has the given name."""

    code = "not-found"


class AmbiguousError(_FixedCodeError):
    """A name or an id prefix matches more than one item."""

    code = "ambiguous"


class ReadOnlyError(_FixedCodeError):
    """A write to the theory was requested while `ORVEN_READ_ONLY` is set."""

    code = "read-only"


class CredentialError(_FixedCodeError):
    """A text that was to be stored contains a credential."""

    code = "secret"


class FileChangedError(OrvenError):
    """A file changed while an operation read it. The operation is run again."""

    def __init__(self, path: str) -> None:
        super().__init__("changed", f"{path} changed while it was being read", "Try again.")


class IndexNotReadyError(_FixedCodeError):
    """The request's deadline expired before the index that it needs was complete."""

    code = "indexing"


class ClaimsNotReadyError(IndexNotReadyError):
    """The request's deadline expired before the claims were loaded and evaluated."""

    def __init__(self, reason: str) -> None:
        message = f"this request needs the index of the claims, and {reason}"
        super().__init__(message, "Try again in a moment. Code can be read immediately.")
        self.reason = reason


class PluginDefinitionError(Exception):
    """A mistake at `line` of `file`, which is a query or settings file of a plugin."""

    def __init__(self, file: object, line: int, problem: str) -> None:
        super().__init__(f"{file}:{line}: {problem}")


def wrap_os_error(cause: OSError) -> OrvenError:
    hint = "Check the path, its permissions and the free space on the disk."
    return OrvenError("io-error", str(cause), hint)
