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
	revoked_at DOUBLE, 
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
	again BOOLEAN NOT NULL, 
	UNIQUE ("key")
);
CREATE INDEX outbox_by_lane ON outbox (lane, priority, id);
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
	held_until DOUBLE, 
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
	due_at DOUBLE NOT NULL, 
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
INSERT INTO alembic_version VALUES ('0002');
INSERT INTO agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1.79820692308675742152e+09, NULL);
INSERT INTO agent_keys VALUES ('old', 'eca8399a9178b85ef30da8feeec68bde16cf6a43b300361b8873370fd04b7281', NULL, '[]', 1.7982069235429954529e+09, NULL);
INSERT INTO events VALUES (1, 'asked', 1.79820692359738349913e+09, 'old', '15cfa953-b016-4c23-9d14-26ad03928809', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (2, 'delivered', 1.79820692368985605245e+09, 'old', '15cfa953-b016-4c23-9d14-26ad03928809', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (3, 'asked', 1.7982069237657587528e+09, 'old', '83bcd128-7af6-4560-a68c-1e4885011a69', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (4, 'delivered', 1.79820692379365563388e+09, 'old', '15cfa953-b016-4c23-9d14-26ad03928809', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (5, 'delivered', 1.79820692381673693659e+09, 'old', '83bcd128-7af6-4560-a68c-1e4885011a69', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (6, 'asked', 1.79820692383106827739e+09, 'old', 'c73500c0-8860-4b86-8000-05a4c43b9dc5', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (7, 'delivered', 1.79820692385743856429e+09, 'old', '83bcd128-7af6-4560-a68c-1e4885011a69', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (8, 'delivered', 1.79820692388447213178e+09, 'old', 'c73500c0-8860-4b86-8000-05a4c43b9dc5', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (9, 'delivered', 1.79820692390639472009e+09, 'old', 'c73500c0-8860-4b86-8000-05a4c43b9dc5', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (10, 'answered', 1.79820692391413760181e+09, 'old', 'c73500c0-8860-4b86-8000-05a4c43b9dc5', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (11, 'task_started', 1.79820692396183276183e+09, 'old', NULL, '{"taskId":"8d793cd1-c25c-4815-a24f-1d4d095f67cc","title":"A task"}');
INSERT INTO events VALUES (12, 'decision_recorded', 1.7982069240217628479e+09, 'old', NULL, '{"decisionId":"c8cd83ba-2c46-4119-a487-5886c7a62a31","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}');
INSERT INTO questions VALUES (1, '15cfa953-b016-4c23-9d14-26ad03928809', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1.79820692359738349913e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (2, '83bcd128-7af6-4560-a68c-1e4885011a69', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1.7982069237657587528e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (3, 'c73500c0-8860-4b86-8000-05a4c43b9dc5', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1.79820692383106827739e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1.79820692391413760181e+09, NULL, NULL, NULL);
INSERT INTO state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO timers VALUES ('cc156edb-a93d-4aee-ba4d-5d214782e6fb', 'lease', '', 0, 1.79820782396183276178e+09);
INSERT INTO deliveries VALUES (1, '6a727098-552f-4da6-8b9a-f90dc9260a92', '15cfa953-b016-4c23-9d14-26ad03928809', '6a727098-552f-4da6-8b9a-f90dc9260a92', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798206923.686001', 1.79820692359738349913e+09);
INSERT INTO deliveries VALUES (2, '4fe57178-4de5-439d-8f0f-77517a579d46', '15cfa953-b016-4c23-9d14-26ad03928809', '4fe57178-4de5-439d-8f0f-77517a579d46', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '4fe57178-4de5-439d-8f0f-77517a579d46', 1.79820692359738349913e+09);
INSERT INTO deliveries VALUES (3, '64519bf0-35b4-41d6-ace8-3923b30cf4c3', '83bcd128-7af6-4560-a68c-1e4885011a69', '64519bf0-35b4-41d6-ace8-3923b30cf4c3', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798206923.814002', 1.7982069237657587528e+09);
INSERT INTO deliveries VALUES (4, '84f78589-17a5-4ea7-9147-78341070bc4d', '83bcd128-7af6-4560-a68c-1e4885011a69', '84f78589-17a5-4ea7-9147-78341070bc4d', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '84f78589-17a5-4ea7-9147-78341070bc4d', 1.7982069237657587528e+09);
INSERT INTO deliveries VALUES (5, '3f377f27-1019-4869-93c1-2bd034a9f46d', 'c73500c0-8860-4b86-8000-05a4c43b9dc5', '3f377f27-1019-4869-93c1-2bd034a9f46d', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798206923.882003', 1.79820692383106827739e+09);
INSERT INTO deliveries VALUES (6, '828b91f6-fa6d-4a07-890f-84b98e6c9ff6', 'c73500c0-8860-4b86-8000-05a4c43b9dc5', '828b91f6-fa6d-4a07-890f-84b98e6c9ff6', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '828b91f6-fa6d-4a07-890f-84b98e6c9ff6', 1.79820692383106827739e+09);
INSERT INTO reply_tokens VALUES ('5be6ac086e9ff06ec43afd692f78c21dd0e3914ed5e3a365f0b397ff1bf30115', '4fe57178-4de5-439d-8f0f-77517a579d46');
INSERT INTO reply_tokens VALUES ('449926c7c9576c4fa6f00b972966db596740482f89f8df1ccee83ecf74377b84', '84f78589-17a5-4ea7-9147-78341070bc4d');
INSERT INTO reply_tokens VALUES ('f01f3a7a45f81796652fd8062919031d87fff01c061b26a3cb00b9438d94b96d', '828b91f6-fa6d-4a07-890f-84b98e6c9ff6');
INSERT INTO tasks VALUES ('8d793cd1-c25c-4815-a24f-1d4d095f67cc', 'A task', NULL, NULL, 'old', 'claimed', 'cc156edb-a93d-4aee-ba4d-5d214782e6fb', NULL, NULL, NULL, NULL, NULL, 1.79820692396183276183e+09, 1.79820692396183276183e+09, NULL);
INSERT INTO decisions VALUES (1, 'c8cd83ba-2c46-4119-a487-5886c7a62a31', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1.7982069240217628479e+09);
INSERT INTO runs VALUES ('cc156edb-a93d-4aee-ba4d-5d214782e6fb', '8d793cd1-c25c-4815-a24f-1d4d095f67cc', 'old', 0, 1.79820782396183276178e+09, NULL);
