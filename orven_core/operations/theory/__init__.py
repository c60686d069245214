"""Operations that record, recall and audit claims."""
