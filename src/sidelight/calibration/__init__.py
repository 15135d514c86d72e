"""Raw similarities to scores on the false-match scale."""
