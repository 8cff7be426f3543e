"""A module per page. Each yields blocks, which the app and the report lay out in their own ways."""
