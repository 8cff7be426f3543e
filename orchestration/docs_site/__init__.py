"""The static site of `sepsimart docs`: a home page, Data Docs and dbt's docs."""
