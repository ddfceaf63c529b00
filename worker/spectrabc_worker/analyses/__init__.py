"""What a worker does for the jobs other than a fit."""
