"""One file that holds a whole installation. docs/backups.md describes its format."""
