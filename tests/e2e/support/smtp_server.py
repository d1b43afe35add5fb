"""A mail server for the tests: smtp_server.py PORT plain|starttls|tls.

Appends each message to mail.jsonl as Python's own parser reads it. The first
line of the file `replies`, if there is one, is used up as the next reply.
A recipient named dead is refused, and one named busy is put off while the
file `busy` exists.
"""

import asyncio
import base64
import email
import email.policy
import json
import ssl
import sys
from pathlib import Path

from aiosmtpd.smtp import SMTP, AuthResult


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("dead@"):
            return "550 5.1.1 No such user"
        if address.startswith("busy@") and Path("busy").exists():
            return "450 4.2.0 Greylisted"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def auth_XOAUTH2(self, server, arguments):
        expected = b"user=hotel@example.com\1auth=Bearer ACCESS\1\1"
        known = base64.b64decode(arguments[1]) == expected
        return AuthResult(success=known, handled=False)

    async def handle_DATA(self, server, session, envelope):
        replies = Path("replies")
        waiting = replies.read_text().splitlines() if replies.exists() else []
        replies.write_text("\n".join(waiting[1:]))
        reply = waiting[0] if waiting else "250 OK"
        raw = envelope.content
        mail = email.message_from_bytes(raw, policy=email.policy.default)
        record = {
            "sender": envelope.mail_from,
            "recipients": envelope.rcpt_tos,
            "login": bool(session.authenticated),
            "peer": session.peer[1],
            "hello": session.host_name,
            "headers": {name: str(value) for name, value in mail.items()},
            "text": mail.get_body(("plain",)).get_content(),
            "html": mail.get_body(("html",)).get_content(),
            "attachments": [
                [part.get_filename(), part.get_content()[:2].decode()]
                for part in mail.iter_attachments()
            ],
        }
        with open("mail.jsonl", "a") as file:
            file.write(json.dumps(record) + "\n")
        if reply == "hang":
            await asyncio.sleep(300)
        return reply


def authenticate(server, session, envelope, mechanism, given):
    logins = [(b"forms@example.com", b"p@ss/1"), (b"typed", b"a%41b")]
    known = (given.login, given.password) in logins
    return AuthResult(success=known, handled=False)


async def serve(port, mode):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(
            Handler(),
            hostname="localhost",
            tls_context=context if mode == "starttls" else None,
            require_starttls=mode == "starttls",
            auth_require_tls=mode == "starttls",
            auth_required=mode != "plain",
            authenticator=authenticate,
        ),
        "127.0.0.1",
        port,
        ssl=context if mode == "tls" else None,
    )
    await server.serve_forever()


asyncio.run(serve(int(sys.argv[1]), sys.argv[2]))
