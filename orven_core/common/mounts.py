"""Detection of network file systems, on which SQLite's shared memory does not work."""

import os
import re
from functools import cache
from pathlib import Path

MOUNT_TABLE = Path("/proc/self/mounts")
NETWORK_TYPES = frozenset(
    {"9p", "afs", "beegfs", "ceph", "cifs", "gpfs", "lustre", "nfs", "nfs4", "smb3", "vboxsf"}
    | {"fuse.glusterfs", "fuse.sshfs", "fuse.vmhgfs-fuse", "virtiofs"}
)


@cache
def is_network_path(path: Path) -> bool:
    """Return whether the resolved `path` is on a file system that other hosts may share.

    On macOS it is always False: SQLite detects such a file system there by itself.
    """
    if path.drive.startswith("\\\\"):  # Resolving a mapped drive gives its UNC path.
        return True
    try:
        mounts = [line.split(b" ") for line in MOUNT_TABLE.read_bytes().splitlines()]
    except OSError:
        return False
    escaped_path = re.sub(rb"[ \t\n\\]", lambda match: b"\\%03o" % match[0][0], os.fsencode(path))
    types = {
        mount_point: os.fsdecode(mount_type)
        for _, mount_point, mount_type, *_ in mounts
        if (escaped_path + b"/").startswith(mount_point.rstrip(b"/") + b"/")
    }
    return bool(types) and types[max(types, key=len)] in NETWORK_TYPES


def supports_locks(path: Path) -> bool:
    """Return False for a WSL file system as seen from Windows, where every file lock fails."""
    return not path.drive.lower().startswith(("\\\\wsl$\\", "\\\\wsl.localhost\\"))
