"""What a run showed: its figures, gates, reports and attempt log."""
