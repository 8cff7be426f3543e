"""The Streamlit app and the HTML report, which lay out the same sections."""
