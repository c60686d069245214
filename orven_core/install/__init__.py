"""Installing, checking and removing Orven in a project, and scaffolding plugins."""
