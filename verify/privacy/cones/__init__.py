"""What each class asks of the columns of a mechanism, in numbers, and the rays that span it."""
