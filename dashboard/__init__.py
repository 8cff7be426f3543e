"""What people see: charts and sections, written once, for the Streamlit app and the HTML report."""
