"""The built-in frameworks. Each subpackage is a plugin, and is loaded separately."""
