"""The persistent index of the working tree: file list, parses and search postings."""
