"""Every operation, by its method and its path under /api/v1/admin."""

from bridge.admin import exports, grants, keys, questions, record, sessions
from bridge.admin.operation import Change, NoArguments, Operation, Read, Stream

OPERATIONS: dict[str, Operation] = {
    "GET /keys": Read("List the keys", NoArguments, keys.listed),
    "POST /keys": Change("Make a key", keys.NewKey, keys.add),
    "POST /keys/{name}/revoke": Change("Revoke a key", keys.Named, keys.revoke),
    "POST /keys/{name}/reinstate": Change("Let a person connect a revoked agent again", keys.Named, keys.reinstate),
    "GET /grants": Read("List the grants in force", NoArguments, grants.listed),
    "POST /grants/revoke": Change("Revoke a batch of the grants in force", NoArguments, grants.revoke_batch),
    "POST /grants/{ref}/revoke": Change("Revoke a grant", grants.Named, grants.revoke),
    "GET /sessions": Read("List the sessions", NoArguments, sessions.listed),
    "POST /sessions/{ref}/stop": Change("Stop a session", sessions.Named, sessions.stop),
    "POST /sessions/{ref}/resume": Change("Let a stopped session go on", sessions.Named, sessions.resume),
    "GET /questions": Read("List every agent's questions, newest first", questions.Page, questions.listed),
    "GET /questions/{id}/timeline": Read("A question and its events", questions.TimelinePage, questions.read_timeline),
    "GET /export": Stream("All decisions, questions and events", exports.Wanted, exports.lines),
    "GET /audit/key": Read("The record's public key", NoArguments, record.key),
    "GET /audit/export": Stream("The record, signed or as a table", record.Wanted, record.export),
    "GET /audit/verify": Stream("Check the record", record.Trusted, record.verify, "text/plain"),
}
