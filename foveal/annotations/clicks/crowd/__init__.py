"""What happens as participants arrive and answer."""
