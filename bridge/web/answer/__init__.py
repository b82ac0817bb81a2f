"""The answer form, and the page that a mail's button opens."""
