"""The plugin API: hook specifications, contracts and public values. It imports no other layer."""
