class Error(Exception):
    """The base of redden's exceptions."""


class InputError(Error):
    """An input cannot be used. The place is given as far as it is known."""

    def __init__(
        self, message: str, line: int | None = None, function: str | None = None, address: int | None = None
    ) -> None:
        super().__init__(message)
        self.line = line
        self.function = function
        self.address = address


class RefusedError(InputError):
    """A kernel has something that redden does not translate."""


class ToolError(Error):
    """LLVM or another tool is missing or broken."""
