"""One concrete mechanism: its entries, its files, and how private it is."""
