"""The Streamlit app. Streamlit puts this folder on the import path, so no module may shadow a library."""
