"""Analysis of a project's code, in the working tree or at a revision."""
