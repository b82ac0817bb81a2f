"""Parts that hold a mail's content in another format: an opaque S/MIME signature, and Outlook's winmail.dat."""
