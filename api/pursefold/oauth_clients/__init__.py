"""The apps that connect through OAuth."""
