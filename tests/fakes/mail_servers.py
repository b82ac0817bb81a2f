"""Real Postfix and Dovecot on loopback, with no relaying and no DNS. They need root."""

import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import trustme

from tests.fakes.machine import free_port, is_root

MASTER = Path("/usr/share/postfix/master.cf.dist")
PASSWORD = "pw"


def available():
    return is_root() and MASTER.exists() and shutil.which("dovecot") and Path("/usr/lib/dovecot/lmtp").exists()


class MailServers:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="abm-", dir="/tmp"))  # short, for the sockets in it
        self.smtp_port, self.imap_port, self.imaps_port, lmtp_port = (free_port() for _ in range(4))
        self.authority = trustme.CA()
        self.authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.folder / "tls.pem")
        self.folder.chmod(0o755)
        for name in ("mail", "etc", "queue", "data"):
            (self.folder / name).mkdir()
        shutil.chown(self.folder / "mail", "nobody", "nogroup")
        shutil.chown(self.folder / "data", "postfix")
        self._configure_dovecot(lmtp_port)
        self._configure_postfix(lmtp_port)
        self._run("dovecot", "-c", self.folder / "dovecot.conf")
        self._run("postfix", "-c", self.folder / "etc", "start")
        for port in (self.imap_port, self.smtp_port):
            self._wait_for(port)

    def _configure_dovecot(self, lmtp_port):
        def listener(service, name, port):
            return f"service {service} {{\n inet_listener {name} {{\n address = 127.0.0.1\n port = {port}\n }}\n}}"

        # Any user exists, and has the one password, which also serves as the XOAUTH2 access token.
        lines = [
            f"base_dir = {self.folder}/run\nstate_dir = {self.folder}/state\nlog_path = {self.folder}/dovecot.log",
            "listen = 127.0.0.1\nprotocols = imap lmtp\ndisable_plaintext_auth = no",
            f"ssl = yes\nssl_cert = <{self.folder}/tls.pem\nssl_key = <{self.folder}/tls.pem",
            "auth_mechanisms = plain xoauth2\nauth_failure_delay = 0\nmailbox_idle_check_interval = 1s",
            "mail_location = maildir:~/Maildir\npostmaster_address = postmaster@example.test",
            f"passdb {{\n driver = static\n args = password={PASSWORD}\n}}",
            f"userdb {{\n driver = static\n args = uid=nobody gid=nogroup "
            f"home={self.folder}/mail/%n allow_all_users=yes\n}}",
            "service anvil {\n unix_listener anvil-auth-penalty {\n mode = 0\n }\n}",
            listener("imap-login", "imap", self.imap_port),
            listener("imap-login", "imaps", self.imaps_port),
            listener("lmtp", "lmtp", lmtp_port),
        ]
        (self.folder / "dovecot.conf").write_text("\n".join(lines) + "\n")

    def _configure_postfix(self, lmtp_port):
        settings = {
            "compatibility_level": "3.6",
            "queue_directory": self.folder / "queue",
            "data_directory": self.folder / "data",
            "maillog_file_prefixes": self.folder,
            "maillog_file": self.folder / "postfix.log",
            "myhostname": "mx.example.test",
            "inet_interfaces": "127.0.0.1",
            "inet_protocols": "ipv4",
            "mydestination": "",
            "alias_maps": "",
            "recipient_delimiter": "+",
            "virtual_mailbox_domains": "example.test",
            "virtual_transport": f"lmtp:inet:[127.0.0.1]:{lmtp_port}",
            "default_transport": "error:nothing leaves this machine",
            "relay_transport": "error:nothing leaves this machine",
            # Accepted, and then bounced, as a real relay would.
            "transport_maps": "inline:{ gone@example.test=error:5.1.1_no_such_user }",
            "smtpd_reject_unlisted_recipient": "no",
            "smtpd_relay_restrictions": "reject_unauth_destination",
            "smtpd_peername_lookup": "no",
            "smtp_dns_support_level": "disabled",
            "lmtp_dns_support_level": "disabled",
        }
        (self.folder / "etc/main.cf").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
        services = re.sub(r"(?m)^smtp +inet", f"127.0.0.1:{self.smtp_port} inet", MASTER.read_text())
        (self.folder / "etc/master.cf").write_text(services)
        self._run("postconf", "-c", self.folder / "etc", "-F", "*/*/chroot=n")

    def _run(self, *command, check=True):
        subprocess.run(command, check=check, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def _wait_for(self, port):
        for _ in range(200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            time.sleep(0.05)
        raise TimeoutError(f"nothing listens on {port}")

    def kick(self, user):
        self._run("doveadm", "-c", self.folder / "dovecot.conf", "kick", user, check=False)

    def stop(self):
        self._run("postfix", "-c", self.folder / "etc", "stop", check=False)
        self._run("doveadm", "-c", self.folder / "dovecot.conf", "stop", check=False)
        shutil.rmtree(self.folder, ignore_errors=True)
