"""How search treats the files that no language parses, by their extension."""

BINARY_EXTENSIONS = frozenset(
    """
    7z a avi avif bin bmp bz2 class db dll docx dylib eot exe gif gz ico jar jpeg jpg mo mov mp3 mp4
    npy o ogg onnx otf parquet pdf pkl png pt pyc so sqlite tar tgz ttf wasm wav webm webp whl woff
    woff2 xlsx xz zip
    """.split()  # noqa: SIM905
)
"""Such a file is not even opened."""
DATA_EXTENSIONS = frozenset(
    "csv geojson jsonl lock log map ndjson po pot snap sum svg tsv xlf xliff".split()  # noqa: SIM905
)
"""Such files are large and seldom relevant, so they are scanned on demand instead of indexed."""


def is_indexed_extension(extension: str) -> bool:
    return not (extension.lower() in BINARY_EXTENSIONS or extension.lower() in DATA_EXTENSIONS)


def get_extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return dot and extension
