"""From the text of a task to the symbols that it is likely to change."""
