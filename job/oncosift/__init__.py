"""From a liquid-biopsy cohort to a small panel, a locked detector and an honest estimate."""
