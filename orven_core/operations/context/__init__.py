"""Operations on the page table, symbol bodies, frames and swap."""
