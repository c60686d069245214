"""`orven theory publish`."""

from orven_cli.command import Output, command
from orven_core.operations.theory.publish import publish_results
from orven_core.project.project import Project
from orven_core.render.publication import format_publication


@command
def run_publish(project: Project) -> Output:
    """Commit the test results that are valid for HEAD to the branch orven-evidence."""
    return Output(publish_results(project), format_publication)
