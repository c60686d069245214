"""Operations that record and list evidence."""
