CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
CREATE TABLE agent_keys (
	name VARCHAR NOT NULL, 
	key_hash VARCHAR NOT NULL, 
	max_hold INTEGER, 
	routes JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	revoked_at DOUBLE, owner VARCHAR, client VARCHAR, client_name VARCHAR, 
	PRIMARY KEY (name), 
	UNIQUE (key_hash)
);
CREATE TABLE events (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	type VARCHAR NOT NULL, 
	at DOUBLE NOT NULL, 
	agent VARCHAR, 
	question_id VARCHAR, 
	details JSON NOT NULL
);
CREATE INDEX events_by_agent ON events (agent, id);
CREATE INDEX events_by_question ON events (question_id, id);
CREATE TABLE outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	"key" VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	lane VARCHAR NOT NULL, 
	priority INTEGER NOT NULL, 
	payload JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	due_at DOUBLE NOT NULL, 
	attempts INTEGER NOT NULL, 
	owner VARCHAR, 
	first_tried_at DOUBLE, 
	unsure BOOLEAN NOT NULL, 
	again BOOLEAN NOT NULL, agent VARCHAR, turn INTEGER DEFAULT '0' NOT NULL, losses INTEGER DEFAULT '0' NOT NULL, 
	UNIQUE ("key")
);
CREATE TABLE questions (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	fingerprint VARCHAR NOT NULL, 
	idempotency_key VARCHAR, 
	created_at DOUBLE NOT NULL, 
	question TEXT NOT NULL, 
	context TEXT, 
	options JSON NOT NULL, 
	multiple BOOLEAN NOT NULL, 
	allow_text BOOLEAN NOT NULL, 
	recommended VARCHAR, 
	irreversible BOOLEAN NOT NULL, 
	urgency VARCHAR NOT NULL, 
	session VARCHAR, 
	project VARCHAR, 
	expires_at DOUBLE, 
	default_option VARCHAR, 
	route VARCHAR NOT NULL, 
	rules JSON NOT NULL, 
	quorum INTEGER NOT NULL, 
	people JSON NOT NULL, 
	paused JSON NOT NULL, 
	task_id VARCHAR, 
	task_title VARCHAR, 
	run_id VARCHAR, 
	run_generation INTEGER, 
	version INTEGER NOT NULL, 
	votes JSON NOT NULL, 
	comments JSON NOT NULL, 
	status VARCHAR NOT NULL, 
	outcome JSON, 
	closed_at DOUBLE, 
	first_returned_at DOUBLE, 
	collected_at DOUBLE, 
	held_until DOUBLE, waiting JSON, wait_ended_at DOUBLE, fields JSON, attachments JSON, afterword TEXT, granted_until DOUBLE, unclaimed BOOLEAN, 
	CONSTRAINT closed_has_time CHECK ((status = 'pending') = (closed_at IS NULL)), 
	CONSTRAINT closed_has_outcome CHECK ((status = 'pending') = (outcome IS NULL)), 
	CONSTRAINT known_status CHECK (status IN ('pending', 'answered', 'declined', 'expired', 'cancelled')), 
	UNIQUE (id)
);
CREATE INDEX closed_by_agent ON questions (agent, closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX closed_by_route ON questions (route, closed_at) WHERE closed_at IS NOT NULL;
CREATE UNIQUE INDEX one_open_copy ON questions (fingerprint) WHERE closed_at IS NULL AND idempotency_key IS NULL;
CREATE UNIQUE INDEX one_per_key ON questions (agent, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX open_by_agent ON questions (agent, closed_at, number) WHERE closed_at IS NULL;
CREATE INDEX open_by_route ON questions (route, closed_at, number) WHERE closed_at IS NULL;
CREATE INDEX questions_by_agent ON questions (agent, number);
CREATE INDEX questions_by_content ON questions (fingerprint, number);
CREATE INDEX questions_by_task ON questions (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX uncollected ON questions (agent, closed_at) WHERE closed_at IS NOT NULL AND collected_at IS NULL;
CREATE TABLE state (
	"key" VARCHAR NOT NULL, 
	value JSON NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE timers (
	subject VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	person VARCHAR NOT NULL, 
	step INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (subject, kind, person)
);
CREATE INDEX ix_timers_due_at ON timers (due_at);
CREATE TABLE deliveries (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	card_id VARCHAR NOT NULL, 
	channel VARCHAR NOT NULL, 
	address VARCHAR NOT NULL, 
	people JSON NOT NULL, 
	digest BOOLEAN NOT NULL, 
	state VARCHAR NOT NULL, 
	error TEXT, 
	message_id VARCHAR, 
	due_at DOUBLE NOT NULL, twins JSON, unsure_since DOUBLE, handed_by VARCHAR, 
	CONSTRAINT known_state CHECK (state IN ('queued', 'sent', 'failed')), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE, 
	UNIQUE (id), 
	CONSTRAINT one_per_place UNIQUE (question_id, channel, address)
);
CREATE INDEX deliveries_by_card ON deliveries (card_id);
CREATE INDEX deliveries_by_message ON deliveries (message_id) WHERE message_id IS NOT NULL;
CREATE TABLE marks (
	"key" VARCHAR NOT NULL, 
	question_id VARCHAR, 
	at DOUBLE NOT NULL, 
	details JSON, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_marks_question_id ON marks (question_id);
CREATE TABLE reply_tokens (
	token_hash VARCHAR NOT NULL, 
	delivery_id VARCHAR NOT NULL, 
	PRIMARY KEY (token_hash), 
	FOREIGN KEY(delivery_id) REFERENCES deliveries (id) ON DELETE CASCADE
);
CREATE INDEX ix_reply_tokens_delivery_id ON reply_tokens (delivery_id);
CREATE TRIGGER one_outcome BEFORE UPDATE OF status, outcome, closed_at ON questions
           WHEN OLD.status != 'pending'
           BEGIN SELECT RAISE(ABORT, 'a closed question keeps its outcome'); END;
CREATE TABLE tasks (
	id VARCHAR NOT NULL, 
	title VARCHAR NOT NULL, 
	description TEXT, 
	project VARCHAR, 
	agent VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	run_id VARCHAR, 
	progress TEXT, 
	work JSON, 
	review_id VARCHAR, 
	verdict JSON, 
	rework TEXT, 
	created_at DOUBLE NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	PRIMARY KEY (id), 
	CONSTRAINT claimed_has_run CHECK ((status = 'claimed') = (run_id IS NOT NULL)), 
	CONSTRAINT known_task_status CHECK (status IN ('open', 'claimed', 'review', 'done', 'dropped'))
);
CREATE INDEX finished_tasks ON tasks (agent, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX unfinished_tasks ON tasks (updated_at) WHERE finished_at IS NULL;
CREATE TABLE decisions (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	status VARCHAR NOT NULL, 
	title VARCHAR NOT NULL, 
	outcome TEXT NOT NULL, 
	details JSON NOT NULL, 
	project VARCHAR, 
	task_id VARCHAR, 
	supersedes_id VARCHAR, 
	"by" VARCHAR NOT NULL, 
	via VARCHAR NOT NULL, 
	fingerprint VARCHAR NOT NULL, 
	words TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	FOREIGN KEY(supersedes_id) REFERENCES decisions (id), 
	FOREIGN KEY(task_id) REFERENCES tasks (id), 
	UNIQUE (id), 
	UNIQUE (supersedes_id)
);
CREATE INDEX decisions_by_project ON decisions (project, number);
CREATE INDEX decisions_by_task ON decisions (task_id, number) WHERE task_id IS NOT NULL;
CREATE INDEX ix_decisions_fingerprint ON decisions (fingerprint);
CREATE INDEX records ON decisions (number) WHERE kind != 'verdict';
CREATE TABLE runs (
	id VARCHAR NOT NULL, 
	task_id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	generation INTEGER NOT NULL, 
	lease_until DOUBLE NOT NULL, 
	ended VARCHAR, 
	PRIMARY KEY (id), 
	FOREIGN KEY(task_id) REFERENCES tasks (id)
);
CREATE UNIQUE INDEX one_live_run ON runs (task_id) WHERE ended IS NULL;
CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, 'a decision is never changed or deleted; record one that supersedes it'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, 'a decision is never changed or deleted; record one that supersedes it'); END;
CREATE TRIGGER no_replace BEFORE INSERT ON decisions WHEN EXISTS (
                SELECT 1 FROM decisions WHERE id = NEW.id OR number = NEW.number OR supersedes_id = NEW.supersedes_id
            ) BEGIN SELECT RAISE(ABORT, 'a decision is never changed or deleted; record one that supersedes it'); END;
CREATE VIRTUAL TABLE decision_search
           USING fts5(words, content = 'decisions', content_rowid = 'number', tokenize = 'porter unicode61');
CREATE TRIGGER keep_searchable AFTER INSERT ON decisions
           BEGIN INSERT INTO decision_search (rowid, words) VALUES (NEW.number, NEW.words); END;
CREATE TABLE open_counts (
	"key" VARCHAR NOT NULL, 
	size INTEGER NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TRIGGER count_opened AFTER INSERT ON questions FOR EACH ROW WHEN (NEW.closed_at IS NULL) BEGIN INSERT INTO open_counts (key, size) VALUES ('agent:' || NEW.agent, 1), ('route:' || NEW.route, 1)
            ON CONFLICT (key) DO UPDATE SET size = open_counts.size + 1; END;
CREATE TRIGGER count_closed AFTER UPDATE OF closed_at ON questions FOR EACH ROW WHEN (OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL) BEGIN UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route); END;
CREATE TRIGGER count_deleted AFTER DELETE ON questions FOR EACH ROW WHEN (OLD.closed_at IS NULL) BEGIN UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route); END;
CREATE INDEX outbox_by_lane ON outbox (lane, priority, turn, id);
CREATE INDEX outbox_by_agent ON outbox (lane, priority, agent, turn);
CREATE TABLE signatures (
	person VARCHAR NOT NULL, 
	lines JSON NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	PRIMARY KEY (person)
);
CREATE TABLE sent_copies (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	delivery_id VARCHAR NOT NULL, 
	texts JSON NOT NULL, 
	FOREIGN KEY(delivery_id) REFERENCES deliveries (id) ON DELETE CASCADE
);
CREATE INDEX ix_sent_copies_delivery_id ON sent_copies (delivery_id);
CREATE TABLE files (
	id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	size INTEGER NOT NULL, 
	digest VARCHAR NOT NULL, 
	uploaded_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX ix_files_digest ON files (digest);
CREATE INDEX files_by_agent ON files (agent, uploaded_at);
CREATE TABLE file_contents (
	file_id VARCHAR NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (file_id), 
	FOREIGN KEY(file_id) REFERENCES files (id) ON DELETE CASCADE
);
CREATE TABLE file_uses (
	question_id VARCHAR NOT NULL, 
	file_id VARCHAR NOT NULL, 
	PRIMARY KEY (question_id, file_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE, 
	FOREIGN KEY(file_id) REFERENCES files (id)
);
CREATE INDEX ix_file_uses_file_id ON file_uses (file_id);
CREATE INDEX live_grants ON questions (granted_until) WHERE granted_until IS NOT NULL;
CREATE TABLE approvals (
	question_id VARCHAR NOT NULL, 
	input TEXT NOT NULL, 
	returned_at DOUBLE, 
	returned_to VARCHAR, 
	reported VARCHAR, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE TABLE grants (
	question_id VARCHAR NOT NULL, 
	scope VARCHAR NOT NULL, 
	covers TEXT NOT NULL, 
	uses INTEGER NOT NULL, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_grants_scope ON grants (scope);
CREATE TABLE oauth_tokens (
	token_hash VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	grant_id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	key_hash VARCHAR NOT NULL, 
	client_hash VARCHAR NOT NULL, 
	resource VARCHAR NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	used_at DOUBLE, 
	details JSON NOT NULL, 
	PRIMARY KEY (token_hash)
);
CREATE INDEX ix_oauth_tokens_grant_id ON oauth_tokens (grant_id);
INSERT INTO alembic_version VALUES ('0008');
INSERT INTO agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1.79856490281935405732e+09, NULL, NULL, NULL, NULL);
INSERT INTO events VALUES (1, 'asked', 1.79856490354480028147e+09, 'default', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '{"ref":"Q-1","question":"Allow refund?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (2, 'delivered', 1.79856490357700967786e+09, 'default', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (3, 'delivered', 1.7985649036535336971e+09, 'default', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (4, 'answered', 1.79856490365856266019e+09, 'default', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '{"ref":"Q-1","text":"Allow for this session: every call of refund, with any input","values":["allow_session"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (5, 'asked', 1.79856490369727969164e+09, 'default', 'a106f50f-4776-4c97-8756-5a27a6a66d6a', '{"ref":"Q-2","question":"Allow write_file?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (6, 'delivered', 1.79856490371223330495e+09, 'default', 'a106f50f-4776-4c97-8756-5a27a6a66d6a', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (7, 'delivered', 1.79856490373099827759e+09, 'default', 'a106f50f-4776-4c97-8756-5a27a6a66d6a', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (8, 'answered', 1.79856490373513627049e+09, 'default', 'a106f50f-4776-4c97-8756-5a27a6a66d6a', '{"ref":"Q-2","text":"Allow for this session: edits of /etc/a","values":["allow_session"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (9, 'grant_used', 1.79856490375933647163e+09, 'default', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '{"ref":"Q-1","grantId":"7a7953e0-f37d-4aca-8ce8-838c3227104e","tool":"refund","call":"{\"amount\": 12}"}');
INSERT INTO events VALUES (10, 'asked', 1.79856490377498292928e+09, 'default', 'ff807fa5-7704-4b70-a787-e0852dd4ad4a', '{"ref":"Q-3","question":"Allow pay?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (11, 'delivered', 1.79856490379071927076e+09, 'default', 'ff807fa5-7704-4b70-a787-e0852dd4ad4a', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (12, 'delivered', 1.79856490380243277549e+09, 'default', 'ff807fa5-7704-4b70-a787-e0852dd4ad4a', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (13, 'asked', 1.79856490380964946745e+09, 'default', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '{"ref":"Q-4","question":"Allow wipe?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (14, 'delivered', 1.79856490382305955885e+09, 'default', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '{"ref":"Q-4","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (15, 'delivered', 1.79856490383705806736e+09, 'default', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '{"ref":"Q-4","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (16, 'answered', 1.79856490384090209012e+09, 'default', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '{"ref":"Q-4","text":"Allow","values":["allow"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (17, 'call_unclaimed', 1.79856490785007214544e+09, 'default', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '{"ref":"Q-4"}');
INSERT INTO events VALUES (18, 'call_ended', 1798564907.87748, 'default', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '{"ref":"Q-4","outcome":"not_made","detail":"UANA took the Allow back."}');
INSERT INTO questions VALUES (1, '7a7953e0-f37d-4aca-8ce8-838c3227104e', 'default', 'permission', 'a699b9be44eeb2418ebf2195f1f06dd2fc44421f6a0ffbf090cec05012fcdbb0', NULL, 1.79856490354480028147e+09, 'Allow refund?', '```
amount: 12
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: every call of refund, with any input","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', 0, 1, NULL, 0, 'blocking', 's', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Allow for this session: every call of refund, with any input","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1.79856490365856266019e+09, 1.79856490366978454594e+09, 1.79856490354480028147e+09, NULL, NULL, NULL, NULL, NULL, NULL, 1.79856850365856266019e+09, NULL);
INSERT INTO questions VALUES (2, 'a106f50f-4776-4c97-8756-5a27a6a66d6a', 'default', 'permission', '01330e0cb895144adb884c363c4d7a7e0447bf1d323798af9d299478f94eb445', NULL, 1.79856490369727969164e+09, 'Allow write_file?', '```
host: "staging"
path: "/etc/a"
```

```diff
+1
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: edits of /etc/a","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', 0, 1, NULL, 0, 'blocking', 's', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Allow for this session: edits of /etc/a","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1.79856490373513627049e+09, 1.79856490374188828472e+09, 1.79856490369727969164e+09, NULL, NULL, NULL, NULL, NULL, NULL, 1.79856850373513627049e+09, NULL);
INSERT INTO questions VALUES (3, 'ff807fa5-7704-4b70-a787-e0852dd4ad4a', 'default', 'permission', '8104311e1a5af07b4c645260f5dedbb446e39ff49ca0cbb887535f6bb0385bfe', NULL, 1.79856490377498292928e+09, 'Allow pay?', '```
amount: 5
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: every call of pay, with any input","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', 0, 1, NULL, 0, 'blocking', 's', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, 1.79856490377498292928e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (4, 'c459a2ac-fca9-4de4-9dc5-c93829016320', 'default', 'permission', '4fcb1d644f02f00c64c4bebb0e40eb4eef69021041018b8e5cbf28f14016ee9f', '
approval c2', 1.79856490380964946745e+09, 'Allow wipe?', NULL, '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true}]', 0, 1, NULL, 0, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 3, '[]', '[]', 'answered', '{"text":"Allow","values":["allow"],"note":null,"by":"UANA","via":"slack"}', 1.79856490384090209012e+09, NULL, 1.79856490380964946745e+09, NULL, NULL, NULL, NULL, NULL, 'The call was never made: UANA took the Allow back.', NULL, NULL);
INSERT INTO state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO state VALUES ('team', '{"people":{"UANA":[["slack","UANA"]],"UBEN":[["slack","UBEN"]],"ana@example.test":[["email","ana@example.test"]]},"routes":{"default":["UANA","UBEN","ana@example.test"]}}');
INSERT INTO timers VALUES ('7a7953e0-f37d-4aca-8ce8-838c3227104e', 'grant', '', 0, 1.79856850365856266019e+09);
INSERT INTO timers VALUES ('a106f50f-4776-4c97-8756-5a27a6a66d6a', 'grant', '', 0, 1.79856850373513627049e+09);
INSERT INTO deliveries VALUES (1, '96d245c7-ef44-415e-9287-b16042a21255', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '96d245c7-ef44-415e-9287-b16042a21255', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798564903.576001', 1.79856490354480028147e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (2, '3a7673e1-6e03-41a7-9ace-adf64c91a79d', '7a7953e0-f37d-4aca-8ce8-838c3227104e', '3a7673e1-6e03-41a7-9ace-adf64c91a79d', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '3a7673e1-6e03-41a7-9ace-adf64c91a79d', 1.79856490354480028147e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (3, '93d9b458-eabd-4644-a13c-4c3cba4fc062', 'a106f50f-4776-4c97-8756-5a27a6a66d6a', '93d9b458-eabd-4644-a13c-4c3cba4fc062', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798564903.711002', 1.79856490369727969164e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (4, '75c9e843-be3d-4559-95eb-762f556f687b', 'a106f50f-4776-4c97-8756-5a27a6a66d6a', '75c9e843-be3d-4559-95eb-762f556f687b', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '75c9e843-be3d-4559-95eb-762f556f687b', 1.79856490369727969164e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (5, '697f4d0c-ed30-4c22-b6a4-6135ee9fa1b0', 'ff807fa5-7704-4b70-a787-e0852dd4ad4a', '697f4d0c-ed30-4c22-b6a4-6135ee9fa1b0', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798564903.790003', 1.79856490377498292928e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (6, '38ea664a-278a-42bb-85b2-b4c1abefc6c8', 'ff807fa5-7704-4b70-a787-e0852dd4ad4a', '38ea664a-278a-42bb-85b2-b4c1abefc6c8', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '38ea664a-278a-42bb-85b2-b4c1abefc6c8', 1.79856490377498292928e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (7, '44608274-ebda-4a86-b15f-9114b4b14f46', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '44608274-ebda-4a86-b15f-9114b4b14f46', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798564903.822004', 1.79856490380964946745e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (8, '61e65573-7f26-40ad-89a3-36fe1242f9d3', 'c459a2ac-fca9-4de4-9dc5-c93829016320', '61e65573-7f26-40ad-89a3-36fe1242f9d3', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '61e65573-7f26-40ad-89a3-36fe1242f9d3', 1.79856490380964946745e+09, NULL, NULL, NULL);
INSERT INTO marks VALUES ('granted:default:
approval c1', '7a7953e0-f37d-4aca-8ce8-838c3227104e', 1.79856490375933647163e+09, '{"call":"9b4bfa854ac7f22108a6d11a0dbe85ebb2af2f92333dab913f99411a91c31f5d"}');
INSERT INTO reply_tokens VALUES ('86306c7759db43da9ee453260738013e410a94e0e52d869e958e57f7e83e80ad', '3a7673e1-6e03-41a7-9ace-adf64c91a79d');
INSERT INTO reply_tokens VALUES ('7a8320c7388d026380add3ae4ae377ef0d523fdfd5c33826e5125c350f889e24', '75c9e843-be3d-4559-95eb-762f556f687b');
INSERT INTO reply_tokens VALUES ('60dee592090e3ce0e797434bbde5d831cf5651bdf17b0665b6e2e8d2644c7c9c', '38ea664a-278a-42bb-85b2-b4c1abefc6c8');
INSERT INTO reply_tokens VALUES ('7a9932edb7bc145120ea8d0eb20074c89f5d85dfcad562b621f0cc06d3f2bae3', '61e65573-7f26-40ad-89a3-36fe1242f9d3');
INSERT INTO approvals VALUES ('7a7953e0-f37d-4aca-8ce8-838c3227104e', '{"amount": 12}', 1.79856490366978454594e+09, NULL, NULL);
INSERT INTO approvals VALUES ('a106f50f-4776-4c97-8756-5a27a6a66d6a', '{"host": "staging", "path": "/etc/a", "content": "1"}', 1.79856490374188828472e+09, NULL, NULL);
INSERT INTO approvals VALUES ('ff807fa5-7704-4b70-a787-e0852dd4ad4a', '{"amount": 5}', NULL, NULL, NULL);
INSERT INTO approvals VALUES ('c459a2ac-fca9-4de4-9dc5-c93829016320', '{}', NULL, NULL, 'taken_back');
INSERT INTO grants VALUES ('7a7953e0-f37d-4aca-8ce8-838c3227104e', 'd25d92c487148ec67a218d24b12a8705036abd1e988e16687ce05a021e8c568e', 'every call of refund, with any input', 1);
INSERT INTO grants VALUES ('a106f50f-4776-4c97-8756-5a27a6a66d6a', '8eee1c4194592fa7d93dc8bd9ffd86a5c0e462f2bbc7af46d8cdacdf0d6f942c', 'edits of /etc/a', 0);
INSERT INTO grants VALUES ('ff807fa5-7704-4b70-a787-e0852dd4ad4a', 'dfa209374a9c285c5ebbe263ddb18e641cfc910cd52649863106e738e9487532', 'every call of pay, with any input', 0);
