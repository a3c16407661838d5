"""Confinement of a child on Linux. docs/security.md says what each part stops."""
