"""An agent's paged context: the page table, frames, notes and swap."""
