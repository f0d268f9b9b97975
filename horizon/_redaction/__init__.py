"""One store of the secrets that Horizon knows, and one redactor for each audience."""
