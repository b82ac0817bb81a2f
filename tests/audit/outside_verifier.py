"""A verifier that is written from docs/reference/record.md, and imports nothing of askbridge.

python outside_verifier.py FILE KEY
"""

import hashlib
import json
import sys

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

ONLY_A_SERVERS = "asked answered voted rule_applied grant_used record_started checkpoint signing_key_replaced"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def check_signature(line, statement):
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(line["key"]))
    key.verify(bytes.fromhex(line["signature"]), rfc8785.dumps(statement))


def without(line, *names):
    return {name: value for name, value in line.items() if name not in names}


def verify(path, key):
    with open(path, encoding="utf-8") as file:
        *lines, closing = map(json.loads, file)
    assert closing["closesExport"] is True
    assert closing["key"] == key
    check_signature(closing, without(closing, "signature"))
    assert (lines[0]["id"], lines[-1]["id"]) == (closing["firstId"], closing["lastId"])
    assert lines[-1]["hash"] == closing["lastHash"]
    assert closing["since"] or lines[0]["prev"] == "0" * 64
    for before, line in zip([None, *lines], lines, strict=False):
        assert before is None or (line["prev"] == before["hash"] and line["id"] > before["id"])
        if line.get("removed"):
            digest = line["digest"]
            assert line["key"] in closing["keys"]
            check_signature(line, {"removed": line["id"], "hash": line["hash"]})
        else:
            digest = sha256(rfc8785.dumps(without(line, "id", "prev", "hash")))
        assert line["hash"] == sha256(f"{line['prev']} {line['id']} {digest}".encode())
        if line.get("type") == "checkpoint":
            assert line["lastHash"] == line["prev"]
            check_signature(line, {"lastId": line["lastId"], "lastHash": line["lastHash"]})
        assert line.get("type") != "record_broken"
        assert line.get("sealed") != "unproven" or line["type"] not in ONLY_A_SERVERS.split()
    return len(lines)


if __name__ == "__main__":
    print(verify(*sys.argv[1:]))
