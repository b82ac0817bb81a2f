"""What `askbridge init` asks to set up email."""

from collections.abc import Mapping

from channels.settings import Guide, GuidedSetting


def _imap_sign_in(answers: Mapping[str, str]) -> dict[str, str]:
    """Give IMAP the sign-in that was entered for SMTP."""
    if not answers["ASKBRIDGE_IMAP_HOST"]:
        return {}
    return {
        "ASKBRIDGE_IMAP_USER": answers["ASKBRIDGE_SMTP_USER"],
        "ASKBRIDGE_IMAP_PASSWORD": answers["ASKBRIDGE_SMTP_PASSWORD"],
    }


GUIDE = Guide(
    settings=(
        GuidedSetting("ASKBRIDGE_SMTP_HOST", "SMTP host"),
        GuidedSetting("ASKBRIDGE_SMTP_SECURITY", "starttls, tls or none", default="starttls"),
        GuidedSetting("ASKBRIDGE_SMTP_PORT", "SMTP port, unless it is the usual one", default=""),
        GuidedSetting("ASKBRIDGE_SMTP_USER", "SMTP user", default=""),
        GuidedSetting("ASKBRIDGE_SMTP_PASSWORD", "SMTP password", default="", is_secret=True),
        GuidedSetting("ASKBRIDGE_EMAIL_FROM", "Send from"),
        GuidedSetting("ASKBRIDGE_EMAIL_TO", "Send to (comma-separated)"),
        GuidedSetting(
            "ASKBRIDGE_PUBLIC_URL", "The address at which browsers reach askbridge, if there is one", default=""
        ),
        GuidedSetting(
            "ASKBRIDGE_IMAP_HOST", "IMAP host, for answers by reply with the same sign-in", default="", has_flag=False
        ),
    ),
    derive=_imap_sign_in,
)
