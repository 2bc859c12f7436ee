"""From a lab's files to a cohort."""
