"""The report as HTML, Word or PDF, and its charts as files. All are made from the same blocks as the dashboard."""
