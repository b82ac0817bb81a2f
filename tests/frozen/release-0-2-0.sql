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
INSERT INTO agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1.79830354864159250262e+09, NULL, NULL, NULL, NULL);
INSERT INTO agent_keys VALUES ('old', '0786dbc2c89a6783f22ab3eaee88cdde442c1007b0e5880021c59f75eb956d3d', NULL, '[]', 1.79830354944739723207e+09, NULL, NULL, NULL, NULL);
INSERT INTO agent_keys VALUES ('chat', '6640554685e29ea1744407e6fe757750ca76e80ae1946359e557084bbf7f3fe7', 50, '["default"]', 1.79830355023827791216e+09, NULL, 'ana@example.test', 'ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc', 'Chat');
INSERT INTO events VALUES (1, 'asked', 1.79830354949262547492e+09, 'old', '4e83e8c0-560f-4c6d-8019-f0e6c088f415', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (2, 'delivered', 1.79830354954744124412e+09, 'old', '4e83e8c0-560f-4c6d-8019-f0e6c088f415', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (3, 'asked', 1.79830354962930607795e+09, 'old', 'b84ced38-dee4-4d18-a9af-282e98276f49', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (4, 'delivered', 1.7983035496484978199e+09, 'old', 'b84ced38-dee4-4d18-a9af-282e98276f49', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (5, 'delivered', 1.79830354966230320933e+09, 'old', '4e83e8c0-560f-4c6d-8019-f0e6c088f415', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (6, 'asked', 1.79830354967216062543e+09, 'old', '0298eb53-1208-4aff-9b69-75ffb7402795', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (7, 'delivered', 1.798303549695351839e+09, 'old', '0298eb53-1208-4aff-9b69-75ffb7402795', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (8, 'delivered', 1.79830354970653772351e+09, 'old', 'b84ced38-dee4-4d18-a9af-282e98276f49', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (9, 'delivered', 1.79830354972336101527e+09, 'old', '0298eb53-1208-4aff-9b69-75ffb7402795', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (10, 'answered', 1.79830354972833275791e+09, 'old', '0298eb53-1208-4aff-9b69-75ffb7402795', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (11, 'task_started', 1.79830354975978112222e+09, 'old', NULL, '{"taskId":"41965ccc-5b58-413a-ae08-e10d25b9d50d","title":"A task"}');
INSERT INTO events VALUES (12, 'decision_recorded', 1.79830354980419898029e+09, 'old', NULL, '{"decisionId":"830b36d5-4462-431e-a60c-3666209254b6","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}');
INSERT INTO events VALUES (13, 'asked', 1.79830354993573141098e+09, 'default', '5ac06532-85ef-487a-a3ce-33a12493db3d', '{"ref":"Q-4","question":"Refund order 1182?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (14, 'delivered', 1.79830354996306180951e+09, 'default', '5ac06532-85ef-487a-a3ce-33a12493db3d', '{"ref":"Q-4","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (15, 'asked', 1.79830354998977732659e+09, 'default', '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '{"ref":"Q-5","question":"Allow Bash? npm test","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (16, 'delivered', 1.79830355001953458779e+09, 'default', '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '{"ref":"Q-5","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (17, 'delivered', 1.7983035500221333504e+09, 'default', '5ac06532-85ef-487a-a3ce-33a12493db3d', '{"ref":"Q-4","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (18, 'delivered', 1.79830355004264235492e+09, 'default', '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '{"ref":"Q-5","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (19, 'answered', 1.79830355004810786244e+09, 'default', '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '{"ref":"Q-5","text":"Allow for this session: this exact command","values":["allow_session"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (20, 'asked', 1.79830355008924770354e+09, 'default', 'c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', '{"ref":"Q-6","question":"Allow refund?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (21, 'delivered', 1.79830355013600087172e+09, 'default', 'c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', '{"ref":"Q-6","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (22, 'delivered', 1.79830355016645073891e+09, 'default', 'c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', '{"ref":"Q-6","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (23, 'agent_connected', 1.79830355023827791216e+09, 'chat', NULL, '{"by":"ana@example.test","client":"Chat","routes":["default"]}');
INSERT INTO questions VALUES (1, '4e83e8c0-560f-4c6d-8019-f0e6c088f415', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1.79830354949262547492e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (2, 'b84ced38-dee4-4d18-a9af-282e98276f49', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1.79830354962930607795e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (3, '0298eb53-1208-4aff-9b69-75ffb7402795', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1.79830354967216062543e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1.79830354972833275791e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (4, '5ac06532-85ef-487a-a3ce-33a12493db3d', 'default', 'question', '7211b821aa9aa9fa26fd53823ec7d18c4a746ec9bbdcb70732204d4b079085ce', NULL, 1.79830354993573141098e+09, 'Refund order 1182?', NULL, '[{"label":"Refund","value":"Refund"},{"label":"Reject","value":"Reject","veto":true}]', 0, 1, NULL, 0, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"amount","label":"Amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":0,"max":500,"is_json":false},{"name":"notify","label":"notify","type":"boolean","required":true,"description":null,"default":true,"options":[],"min":null,"max":null,"is_json":false}]', '[{"id":"b1699e0f-78d6-43ac-b0c1-e2c833d2a2a1","name":"shot.png","size":70}]', NULL, NULL, NULL);
INSERT INTO questions VALUES (5, '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', 'default', 'permission', '3d38f2ebc35d5df746f63222c2556a649ed492c0e8054d27b642a50f0514cadf', NULL, 1.79830354998977732659e+09, 'Allow Bash? npm test', '```sh
npm test
```

```
(in the folder "/srv")
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: this exact command","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', 0, 1, NULL, 0, 'blocking', 's1', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Allow for this session: this exact command","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1.79830355004810786244e+09, 1.79830355006466150284e+09, 1.79830354998977732659e+09, NULL, NULL, NULL, NULL, NULL, NULL, 1.79830715004810786248e+09, NULL);
INSERT INTO questions VALUES (6, 'c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', 'default', 'permission', 'ba8262d55cf97cb70224ed3cddbab244ea5cfc6ff6c5fcd976c1946ef10e3d6c', '
approval c1', 1.79830355008924770354e+09, 'Allow refund?', '```
amount: 120
to: ["sam"]
memo: "Late"
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true}]', 0, 1, NULL, 0, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, 1.79830355008924770354e+09, NULL, NULL, NULL, '[{"name":"amount","label":"amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":null,"max":null,"is_json":false},{"name":"to","label":"to","type":"longtext","required":true,"description":"As JSON.","default":"[\n  \"sam\"\n]","options":[],"min":null,"max":null,"is_json":true},{"name":"memo","label":"memo","type":"text","required":false,"description":null,"default":"Late","options":[],"min":null,"max":null,"is_json":false}]', NULL, NULL, NULL, NULL);
INSERT INTO state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO state VALUES ('team', '{"people":{"UANA":[["slack","UANA"]],"UBEN":[["slack","UBEN"]],"ana@example.test":[["email","ana@example.test"]]},"routes":{"default":["UANA","UBEN","ana@example.test"]}}');
INSERT INTO timers VALUES ('e17e654f-5864-4c92-a255-c2ca4b0ffbf0', 'lease', '', 0, 1.79830444975978112221e+09);
INSERT INTO timers VALUES ('0237e9cd-45e9-4ef4-8de9-eb7a577cf496', 'grant', '', 0, 1.79830715004810786248e+09);
INSERT INTO deliveries VALUES (1, 'c21ca1c2-1a4d-44db-a4c9-eb7b2ab06111', '4e83e8c0-560f-4c6d-8019-f0e6c088f415', 'c21ca1c2-1a4d-44db-a4c9-eb7b2ab06111', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798303549.544001', 1.79830354949262547492e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (2, '9ea129b6-e1ff-4ce9-9824-1e7e966e78c5', '4e83e8c0-560f-4c6d-8019-f0e6c088f415', '9ea129b6-e1ff-4ce9-9824-1e7e966e78c5', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '9ea129b6-e1ff-4ce9-9824-1e7e966e78c5', 1.79830354949262547492e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (3, '55b0f381-c3f0-4a52-b02a-e0ac8be052a5', 'b84ced38-dee4-4d18-a9af-282e98276f49', '55b0f381-c3f0-4a52-b02a-e0ac8be052a5', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798303549.643002', 1.79830354962930607795e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (4, '4067c282-0f5c-45b1-8e61-52be053f8772', 'b84ced38-dee4-4d18-a9af-282e98276f49', '4067c282-0f5c-45b1-8e61-52be053f8772', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '4067c282-0f5c-45b1-8e61-52be053f8772', 1.79830354962930607795e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (5, 'b9baf76b-1b73-4524-9a6f-fb556e47f64a', '0298eb53-1208-4aff-9b69-75ffb7402795', 'b9baf76b-1b73-4524-9a6f-fb556e47f64a', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798303549.690003', 1.79830354967216062543e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (6, '0f67148b-3ad3-4931-bf87-1f0d6cbac0d5', '0298eb53-1208-4aff-9b69-75ffb7402795', '0f67148b-3ad3-4931-bf87-1f0d6cbac0d5', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '0f67148b-3ad3-4931-bf87-1f0d6cbac0d5', 1.79830354967216062543e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (7, '46d76eb1-c308-44ad-be3f-cfcadd2ee538', '5ac06532-85ef-487a-a3ce-33a12493db3d', '46d76eb1-c308-44ad-be3f-cfcadd2ee538', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798303549.961004', 1.79830354993573141098e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (8, 'df013e1c-2f26-4ab3-ad25-94c21c0fcdc8', '5ac06532-85ef-487a-a3ce-33a12493db3d', 'df013e1c-2f26-4ab3-ad25-94c21c0fcdc8', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, 'df013e1c-2f26-4ab3-ad25-94c21c0fcdc8', 1.79830354993573141098e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (9, 'd95ab8b8-fca0-4a79-96d0-38355dfb15ab', '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', 'd95ab8b8-fca0-4a79-96d0-38355dfb15ab', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798303550.012006', 1.79830354998977732659e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (10, '3c0c7998-4b8c-4d13-a8a5-b562e2838aef', '0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '3c0c7998-4b8c-4d13-a8a5-b562e2838aef', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '3c0c7998-4b8c-4d13-a8a5-b562e2838aef', 1.79830354998977732659e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (11, '83236083-335c-4678-980d-f497c9095cc6', 'c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', '83236083-335c-4678-980d-f497c9095cc6', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798303550.132008', 1.79830355008924770354e+09, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (12, '787ead41-8254-435c-90f4-98274db4f081', 'c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', '787ead41-8254-435c-90f4-98274db4f081', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '787ead41-8254-435c-90f4-98274db4f081', 1.79830355008924770354e+09, NULL, NULL, NULL);
INSERT INTO marks VALUES ('upload:46d76eb1-c308-44ad-be3f-cfcadd2ee538:b1699e0f-78d6-43ac-b0c1-e2c833d2a2a1:False', '5ac06532-85ef-487a-a3ce-33a12493db3d', 1.79830355000802350048e+09, NULL);
INSERT INTO marks VALUES ('spent:0ohd1rocbRtJOHRy', NULL, 1.7983035501455111503e+09, NULL);
INSERT INTO reply_tokens VALUES ('71992e6ccecd2409f5b198f8daa5be71ff819f7ee00ac184583b3c8a406170a6', '9ea129b6-e1ff-4ce9-9824-1e7e966e78c5');
INSERT INTO reply_tokens VALUES ('80b38d80c9830cb6b553cb14370555ce8a1ec21788c2f8ecdbbdc6b7c863552c', '4067c282-0f5c-45b1-8e61-52be053f8772');
INSERT INTO reply_tokens VALUES ('d82207805e115d67cc39d287d352a0ead70594bc10c3ae9c311f4208c0d10a75', '0f67148b-3ad3-4931-bf87-1f0d6cbac0d5');
INSERT INTO reply_tokens VALUES ('e6988f27bcb5f0ddd4139bf9a307fdb7f879aaa2b3a645a34ed90bdc4a00591a', 'df013e1c-2f26-4ab3-ad25-94c21c0fcdc8');
INSERT INTO reply_tokens VALUES ('7269ae0e93ecc33d17158ed1302f8c5b55cc7f1c452a87481412a42e78ee4f9d', '3c0c7998-4b8c-4d13-a8a5-b562e2838aef');
INSERT INTO reply_tokens VALUES ('a4cd47c7bbb303f76c16a1d3a68e2039eae5ccbc58c20ef92bc6b55735f22e1d', '787ead41-8254-435c-90f4-98274db4f081');
INSERT INTO tasks VALUES ('41965ccc-5b58-413a-ae08-e10d25b9d50d', 'A task', NULL, NULL, 'old', 'claimed', 'e17e654f-5864-4c92-a255-c2ca4b0ffbf0', NULL, NULL, NULL, NULL, NULL, 1.79830354975978112222e+09, 1.79830354975978112222e+09, NULL);
INSERT INTO decisions VALUES (1, '830b36d5-4462-431e-a60c-3666209254b6', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1.79830354980419898029e+09);
INSERT INTO runs VALUES ('e17e654f-5864-4c92-a255-c2ca4b0ffbf0', '41965ccc-5b58-413a-ae08-e10d25b9d50d', 'old', 0, 1.79830444975978112221e+09, NULL);
INSERT INTO files VALUES ('b1699e0f-78d6-43ac-b0c1-e2c833d2a2a1', 'default', 'shot.png', 70, 'c414cd0e204de974f73753c7e28d7638e7b3691bb8b1a2bab6b25bb7fed7ce77', 1.79830354990977764133e+09);
INSERT INTO file_contents VALUES ('b1699e0f-78d6-43ac-b0c1-e2c833d2a2a1', X'89504E470D0A1A0A0000000D49484452000000010000000108060000001F15C4890000000D4944415478DA63FCCFC0500F000485018084A98C210000000049454E44AE426082');
INSERT INTO file_uses VALUES ('5ac06532-85ef-487a-a3ce-33a12493db3d', 'b1699e0f-78d6-43ac-b0c1-e2c833d2a2a1');
INSERT INTO approvals VALUES ('0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '{"command": "npm test"}', 1.79830355006466150284e+09, NULL, NULL);
INSERT INTO approvals VALUES ('c1ad12c9-e130-4ea6-af3e-fda8ef0d555b', '{"amount": 120, "to": ["sam"], "memo": "Late"}', NULL, NULL, NULL);
INSERT INTO grants VALUES ('0237e9cd-45e9-4ef4-8de9-eb7a577cf496', '22bd77a71bb9f438d6c644e4c83701809071535245f11d5dba8cec3ade3680e9', 'this exact command: npm test, in /srv', 0);
INSERT INTO oauth_tokens VALUES ('891587b87580570a135d7ee3709764f21861ff3253b999b6eef689c07bed9ddc', 'code', 'd591a9f56845ff26b9ca3829f247073f', 'chat', '6640554685e29ea1744407e6fe757750ca76e80ae1946359e557084bbf7f3fe7', '7ae11570dde4247886c7b4b78b1be8003e89485e2452c65fe8176a5e879466d5', 'http://127.0.0.1:35131/mcp', 1.79830385023827791211e+09, 1.79830355025093412395e+09, '{"client_hash":"7ae11570dde4247886c7b4b78b1be8003e89485e2452c65fe8176a5e879466d5","identity":"ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc","client_name":"Chat","publisher":null,"redirect":"http://127.0.0.1:1/callback","redirect_was_given":true,"challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","state":"s","scopes":[]}');
INSERT INTO oauth_tokens VALUES ('83684f2e84d888762a6c1ba9faf6b7cb43621f2350a525eea13a6c8cc09835b8', 'access', 'd591a9f56845ff26b9ca3829f247073f', 'chat', '6640554685e29ea1744407e6fe757750ca76e80ae1946359e557084bbf7f3fe7', '7ae11570dde4247886c7b4b78b1be8003e89485e2452c65fe8176a5e879466d5', 'http://127.0.0.1:35131/mcp', 1.80089555025093412399e+09, NULL, '{"scopes":[]}');
INSERT INTO oauth_tokens VALUES ('ef01ce2bb537990c5fd364af8933dd0814f2c12273ba11537caade7730293766', 'refresh', 'd591a9f56845ff26b9ca3829f247073f', 'chat', '6640554685e29ea1744407e6fe757750ca76e80ae1946359e557084bbf7f3fe7', '7ae11570dde4247886c7b4b78b1be8003e89485e2452c65fe8176a5e879466d5', 'http://127.0.0.1:35131/mcp', 1.81385555025093412398e+09, NULL, '{"scopes":[]}');
