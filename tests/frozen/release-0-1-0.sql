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
CREATE TABLE open_counts (
	"key" VARCHAR NOT NULL, 
	size INTEGER NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TRIGGER count_opened AFTER INSERT ON questions FOR EACH ROW WHEN (NEW.closed_at IS NULL) BEGIN INSERT INTO open_counts (key, size) VALUES ('agent:' || NEW.agent, 1), ('route:' || NEW.route, 1)
            ON CONFLICT (key) DO UPDATE SET size = open_counts.size + 1; END;
CREATE TRIGGER count_closed AFTER UPDATE OF closed_at ON questions FOR EACH ROW WHEN (OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL) BEGIN UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route); END;
CREATE TRIGGER count_deleted AFTER DELETE ON questions FOR EACH ROW WHEN (OLD.closed_at IS NULL) BEGIN UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route); END;
INSERT INTO alembic_version VALUES ('0003');
INSERT INTO agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1.79820993599913501745e+09, NULL);
INSERT INTO agent_keys VALUES ('old', '38d95b1a935dd57bfd1eb0f4fad1a1a85713cd4abc775bf03615dfab560a155d', NULL, '[]', 1.79820993638823223119e+09, NULL);
INSERT INTO events VALUES (1, 'asked', 1.7982099364274654388e+09, 'old', '40a5cf64-daa2-4db7-9281-7fcdb5b809aa', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (2, 'delivered', 1.79820993650958466528e+09, 'old', '40a5cf64-daa2-4db7-9281-7fcdb5b809aa', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (3, 'asked', 1.7982099365333585739e+09, 'old', 'fc3d152f-6831-4784-91c1-974457eea555', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (4, 'delivered', 1.79820993657687926287e+09, 'old', '40a5cf64-daa2-4db7-9281-7fcdb5b809aa', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (5, 'delivered', 1.79820993659796810144e+09, 'old', 'fc3d152f-6831-4784-91c1-974457eea555', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (6, 'asked', 1.79820993660894703864e+09, 'old', 'dc19e498-6807-4497-906c-b6c5b2679602', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO events VALUES (7, 'delivered', 1.79820993661661505695e+09, 'old', 'fc3d152f-6831-4784-91c1-974457eea555', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (8, 'delivered', 1.79820993664412808422e+09, 'old', 'dc19e498-6807-4497-906c-b6c5b2679602', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO events VALUES (9, 'delivered', 1.79820993664633226394e+09, 'old', 'dc19e498-6807-4497-906c-b6c5b2679602', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO events VALUES (10, 'answered', 1.79820993665883803371e+09, 'old', 'dc19e498-6807-4497-906c-b6c5b2679602', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack"}');
INSERT INTO events VALUES (11, 'task_started', 1.79820993668395280834e+09, 'old', NULL, '{"taskId":"10267de4-8995-4aa2-a9d5-f491538aba24","title":"A task"}');
INSERT INTO events VALUES (12, 'decision_recorded', 1.79820993674637508389e+09, 'old', NULL, '{"decisionId":"416890bc-179d-4c87-acd1-31a85a8a3058","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}');
INSERT INTO questions VALUES (1, '40a5cf64-daa2-4db7-9281-7fcdb5b809aa', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1.7982099364274654388e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (2, 'fc3d152f-6831-4784-91c1-974457eea555', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1.7982099365333585739e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (3, 'dc19e498-6807-4497-906c-b6c5b2679602', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1.79820993660894703864e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1.79820993665883803371e+09, NULL, NULL, NULL);
INSERT INTO state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO timers VALUES ('8047ef32-1053-4e9b-9965-a3ccd4f2efac', 'lease', '', 0, 1.79821083668395280841e+09);
INSERT INTO deliveries VALUES (1, '3df54be6-e131-4355-a39f-113f850b4be6', '40a5cf64-daa2-4db7-9281-7fcdb5b809aa', '3df54be6-e131-4355-a39f-113f850b4be6', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798209936.497001', 1.7982099364274654388e+09);
INSERT INTO deliveries VALUES (2, 'f4a84b7d-f0fe-4238-a1d6-a6d6f97637da', '40a5cf64-daa2-4db7-9281-7fcdb5b809aa', 'f4a84b7d-f0fe-4238-a1d6-a6d6f97637da', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, 'f4a84b7d-f0fe-4238-a1d6-a6d6f97637da', 1.7982099364274654388e+09);
INSERT INTO deliveries VALUES (3, '55157149-fe99-4148-aad3-7e59b57b830c', 'fc3d152f-6831-4784-91c1-974457eea555', '55157149-fe99-4148-aad3-7e59b57b830c', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798209936.592002', 1.7982099365333585739e+09);
INSERT INTO deliveries VALUES (4, '59801340-866f-4f35-a9f9-fac2bc5f1ce2', 'fc3d152f-6831-4784-91c1-974457eea555', '59801340-866f-4f35-a9f9-fac2bc5f1ce2', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '59801340-866f-4f35-a9f9-fac2bc5f1ce2', 1.7982099365333585739e+09);
INSERT INTO deliveries VALUES (5, '89abfaf0-4a72-4f05-b62b-b72d56daa927', 'dc19e498-6807-4497-906c-b6c5b2679602', '89abfaf0-4a72-4f05-b62b-b72d56daa927', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798209936.636003', 1.79820993660894703864e+09);
INSERT INTO deliveries VALUES (6, '3211d379-7a10-419b-bde6-44e43b481aae', 'dc19e498-6807-4497-906c-b6c5b2679602', '3211d379-7a10-419b-bde6-44e43b481aae', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '3211d379-7a10-419b-bde6-44e43b481aae', 1.79820993660894703864e+09);
INSERT INTO reply_tokens VALUES ('50bd6f42e107bc75f7a7c0dd62c3c6bd776761bf520a7e98374565a33d1fe901', 'f4a84b7d-f0fe-4238-a1d6-a6d6f97637da');
INSERT INTO reply_tokens VALUES ('460ca583ea940a6f4a9c3c8b0cc710bb711048d25af8d8fee3837f57e725a751', '59801340-866f-4f35-a9f9-fac2bc5f1ce2');
INSERT INTO reply_tokens VALUES ('a14841a26a302d945511929257214096ceee46c1928b45c169e263a0d86caf8b', '3211d379-7a10-419b-bde6-44e43b481aae');
INSERT INTO tasks VALUES ('10267de4-8995-4aa2-a9d5-f491538aba24', 'A task', NULL, NULL, 'old', 'claimed', '8047ef32-1053-4e9b-9965-a3ccd4f2efac', NULL, NULL, NULL, NULL, NULL, 1.79820993668395280834e+09, 1.79820993668395280834e+09, NULL);
INSERT INTO decisions VALUES (1, '416890bc-179d-4c87-acd1-31a85a8a3058', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1.79820993674637508389e+09);
INSERT INTO runs VALUES ('8047ef32-1053-4e9b-9965-a3ccd4f2efac', '10267de4-8995-4aa2-a9d5-f491538aba24', 'old', 0, 1.79821083668395280841e+09, NULL);
