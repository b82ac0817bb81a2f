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
	revoked_at DOUBLE, owner VARCHAR, client VARCHAR, client_name VARCHAR, disconnected BOOLEAN, session_owner VARCHAR, tools VARCHAR, admin BOOLEAN, 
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
, prev VARCHAR, hash VARCHAR, mac VARCHAR, sealed VARCHAR);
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
	status VARCHAR NOT NULL, 
	outcome JSON, 
	closed_at DOUBLE, 
	first_returned_at DOUBLE, 
	collected_at DOUBLE, 
	held_until DOUBLE, unconfirmed_replies JSON, wait_ended_at DOUBLE, fields JSON, attachments JSON, execution_note TEXT, granted_until DOUBLE, unclaimed BOOLEAN, grant_uses INTEGER, taken_back BOOLEAN, granted_by VARCHAR, comment_count INTEGER, default_withdrawn_by VARCHAR, message_count INTEGER, session_id VARCHAR, pickup VARCHAR, only_for JSON, 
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
	due_at DOUBLE NOT NULL, twins JSON, unsure_since DOUBLE, handed_by VARCHAR, out_of_reach BOOLEAN, without_files BOOLEAN, cause VARCHAR, 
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
	PRIMARY KEY ("key"), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_marks_question_id ON marks (question_id);
CREATE TABLE reply_tokens (
	token_hash VARCHAR NOT NULL, 
	delivery_id VARCHAR NOT NULL, read_back VARCHAR, 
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
	texts JSON NOT NULL, is_card BOOLEAN, 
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
	reported VARCHAR, tool TEXT, grant_id VARCHAR, ends_if_abandoned BOOLEAN, nobody_reached BOOLEAN, circumstances JSON, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE TABLE grants (
	question_id VARCHAR NOT NULL, 
	scope VARCHAR NOT NULL, 
	covers TEXT NOT NULL, wider_scope VARCHAR, wider_covers TEXT, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_grants_scope ON grants (scope);
CREATE TABLE oauth_tokens (
	token_hash VARCHAR NOT NULL, 
	kind VARCHAR NOT NULL, 
	consent_id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	key_hash VARCHAR NOT NULL, 
	client_hash VARCHAR NOT NULL, 
	resource VARCHAR NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	used_at DOUBLE, 
	details JSON NOT NULL, 
	PRIMARY KEY (token_hash)
);
CREATE INDEX approvals_by_grant ON approvals (grant_id) WHERE grant_id IS NOT NULL;
CREATE TABLE granted_calls (
	"key" VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	fingerprint VARCHAR NOT NULL, 
	returned_at DOUBLE NOT NULL, 
	reported BOOLEAN NOT NULL, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_granted_calls_question_id ON granted_calls (question_id);
CREATE TABLE placements (
	subject VARCHAR NOT NULL, 
	route VARCHAR NOT NULL, 
	PRIMARY KEY (subject, route)
);
CREATE INDEX ix_oauth_tokens_consent_id ON oauth_tokens (consent_id);
CREATE TABLE comments (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	question_id VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	"by" VARCHAR NOT NULL, 
	via VARCHAR NOT NULL, 
	at DOUBLE NOT NULL, id VARCHAR, returned_at DOUBLE, mailed BOOLEAN, sounds_automatic BOOLEAN, unproven BOOLEAN, has_expired BOOLEAN, 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_comments_question_id ON comments (question_id);
CREATE TABLE "drafts" (
	message_key VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	text TEXT NOT NULL, id VARCHAR, at DOUBLE, is_comment BOOLEAN, suggested INTEGER, 
	PRIMARY KEY (message_key), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE TABLE form_receipts (
	"key" VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	content_hash VARCHAR, 
	kind VARCHAR NOT NULL, 
	message TEXT NOT NULL, 
	words TEXT NOT NULL, 
	version INTEGER, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_form_receipts_question_id ON form_receipts (question_id);
CREATE TABLE typed_entries (
	question_id VARCHAR NOT NULL, 
	person VARCHAR NOT NULL, 
	unproven BOOLEAN NOT NULL, 
	entries JSON NOT NULL, 
	PRIMARY KEY (question_id, person, unproven), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE TABLE page_entries (
	question_id VARCHAR NOT NULL, 
	person_id VARCHAR NOT NULL, 
	entries JSON NOT NULL, 
	PRIMARY KEY (question_id, person_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE TABLE twin_messages (
	message_id VARCHAR NOT NULL, 
	delivery_id VARCHAR NOT NULL, 
	PRIMARY KEY (message_id), 
	FOREIGN KEY(delivery_id) REFERENCES deliveries (id) ON DELETE CASCADE
);
CREATE INDEX ix_twin_messages_delivery_id ON twin_messages (delivery_id);
CREATE TABLE terminal_prompts (
	"key" VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	asked JSON NOT NULL, 
	needs_allow BOOLEAN NOT NULL, 
	edit_note TEXT, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_terminal_prompts_question_id ON terminal_prompts (question_id);
CREATE TABLE hook_waits (
	"key" VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	asked JSON NOT NULL, 
	PRIMARY KEY ("key"), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_hook_waits_question_id ON hook_waits (question_id);
CREATE TABLE sign_in_requests (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	person_id VARCHAR NOT NULL, 
	from_card BOOLEAN NOT NULL, 
	at DOUBLE NOT NULL
);
CREATE INDEX ix_sign_in_requests_person_id ON sign_in_requests (person_id);
CREATE TABLE sign_in_pages (
	name VARCHAR NOT NULL, 
	address TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
CREATE INDEX unread_comments ON comments (question_id) WHERE returned_at IS NULL;
CREATE TABLE agent_messages (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id VARCHAR NOT NULL, 
	question_id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	attachments JSON NOT NULL, 
	comments_before INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	error TEXT, 
	UNIQUE (id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_agent_messages_question_id ON agent_messages (question_id);
CREATE INDEX messages_by_agent ON agent_messages (agent, at);
CREATE INDEX ix_drafts_question_id ON drafts (question_id);
CREATE TABLE interruptions (
	question_id VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	waiter_id VARCHAR, 
	comments_known INTEGER NOT NULL, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_interruptions_key ON interruptions ("key");
CREATE TABLE sessions (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id VARCHAR NOT NULL, 
	agent VARCHAR NOT NULL, 
	folder VARCHAR, 
	host VARCHAR, 
	client VARCHAR, 
	can_wake BOOLEAN, 
	is_followed BOOLEAN, 
	activity VARCHAR NOT NULL, 
	started_at DOUBLE NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	watched_until DOUBLE, 
	ended_at DOUBLE, 
	was_lost BOOLEAN, 
	stopped_by VARCHAR, 
	stop_is_confirmed BOOLEAN, 
	was_interrupted BOOLEAN, 
	resumed_by VARCHAR, 
	last_message TEXT, 
	notice_id VARCHAR, 
	last_news TEXT, 
	last_news_key VARCHAR, 
	UNIQUE (id)
);
CREATE INDEX sessions_by_folder ON sessions (agent, folder, number);
CREATE INDEX live_sessions ON sessions (number) WHERE ended_at IS NULL;
CREATE INDEX ended_sessions ON sessions (ended_at) WHERE ended_at IS NOT NULL;
CREATE TABLE news (
	question_id VARCHAR NOT NULL, 
	session_id VARCHAR NOT NULL, 
	due_at DOUBLE NOT NULL, 
	told_at DOUBLE, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
CREATE INDEX ix_news_session_id ON news (session_id);
CREATE INDEX questions_by_session ON questions (session_id, closed_at) WHERE session_id IS NOT NULL;
CREATE TABLE rule_counts (
	rule VARCHAR NOT NULL, 
	decision VARCHAR NOT NULL, 
	route VARCHAR NOT NULL, 
	uses INTEGER NOT NULL, 
	last_used_at DOUBLE NOT NULL, 
	PRIMARY KEY (rule, decision, route)
);
CREATE TABLE rule_uses (
	number INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	rule VARCHAR NOT NULL, 
	nth INTEGER NOT NULL, 
	at DOUBLE NOT NULL
);
CREATE INDEX uses_by_rule ON rule_uses (rule, nth);
CREATE TABLE ruled_calls (
	"key" VARCHAR NOT NULL, 
	rule VARCHAR NOT NULL, 
	fingerprint VARCHAR NOT NULL, 
	returned_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE INDEX ix_grants_wider_scope ON grants (wider_scope);
CREATE INDEX events_of_rules ON events (type, id) WHERE type = 'rule_applied';
CREATE TABLE open_counts (
	"key" VARCHAR NOT NULL, 
	slot BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	PRIMARY KEY ("key", slot)
);
CREATE TRIGGER count_opened AFTER INSERT ON questions FOR EACH ROW WHEN (NEW.closed_at IS NULL) BEGIN
                    INSERT INTO open_counts (key, slot, size) VALUES ('agent:' || NEW.agent, 0, 1), ('route:' || NEW.route, 0, 1)
                    ON CONFLICT (key, slot) DO UPDATE SET size = size + excluded.size; END;
CREATE TRIGGER count_closed AFTER UPDATE OF closed_at ON questions FOR EACH ROW WHEN (OLD.closed_at IS NULL AND NEW.closed_at IS NOT NULL) BEGIN
                    INSERT INTO open_counts (key, slot, size) VALUES ('agent:' || OLD.agent, 0, -1), ('route:' || OLD.route, 0, -1)
                    ON CONFLICT (key, slot) DO UPDATE SET size = size + excluded.size; END;
CREATE TRIGGER count_deleted AFTER DELETE ON questions FOR EACH ROW WHEN (OLD.closed_at IS NULL) BEGIN
                    INSERT INTO open_counts (key, slot, size) VALUES ('agent:' || OLD.agent, 0, -1), ('route:' || OLD.route, 0, -1)
                    ON CONFLICT (key, slot) DO UPDATE SET size = size + excluded.size; END;
CREATE TABLE new_events (
	number INTEGER NOT NULL, 
	type VARCHAR NOT NULL, 
	at DOUBLE NOT NULL, 
	agent VARCHAR, 
	question_id VARCHAR, 
	details JSON NOT NULL, 
	needs_webhook BOOLEAN NOT NULL, mac VARCHAR, 
	PRIMARY KEY (number)
);
CREATE TABLE removed_events (
	id BIGINT NOT NULL, 
	prev VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	hash VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	signature VARCHAR NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO alembic_version VALUES ('0018');
INSERT INTO agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1.79873242246787285805e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO agent_keys VALUES ('old', 'c3203c3d699611a05e99c29ade45a2d6852ba382c7b8f182e4420c06f0e8da9b', NULL, '[]', 1.79873242925621795651e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO agent_keys VALUES ('chat', '3961fe0da1239276fc65ff56d64beb2e43048f25f099e10481b9716615d670ff', 50, '["default"]', 1.79873243623099756238e+09, NULL, 'ana@example.test', 'ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc', 'Chat', NULL, NULL, NULL, NULL);
INSERT INTO agent_keys VALUES ('ops', '268850be248bd707028899f76a4ac7fd2493b4717645373dfc447a662de76043', NULL, '[]', 1.7987324374829483032e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1);
INSERT INTO events VALUES (1, 'record_started', 1.79873242246787285805e+09, NULL, NULL, '{"key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","earlierEvents":0}', '0000000000000000000000000000000000000000000000000000000000000000', 'e99a9dc2f88f00fbc564e8256c094cd1698901a13e4e06faa98c5c86a25e54a9', '5jyzrws4vql4umt3zn5vnluovq', NULL);
INSERT INTO events VALUES (2, 'key_added', 1.79873242246787285805e+09, NULL, NULL, '{"name":"default","admin":false,"state":"working","routes":[],"by":"the settings","via":"settings"}', 'e99a9dc2f88f00fbc564e8256c094cd1698901a13e4e06faa98c5c86a25e54a9', '51ef00bab13bd7e202c4c6dc04e7f5d22eb3ba5f175866d8d7feaaf9c5dd97c5', 'dzu43hacay2sv6bzpheddzlisy', NULL);
INSERT INTO events VALUES (3, 'team_changed', 1.79873242246787285805e+09, NULL, NULL, '{"people":{"UANA":{"addresses":{"slack":"UANA"},"timezone":"UTC","in_file":false},"UBEN":{"addresses":{"slack":"UBEN"},"timezone":"UTC","in_file":false},"ana@example.test":{"addresses":{"email":"ana@example.test"},"timezone":"UTC","in_file":false}},"routes":{"default":{"ask":["UANA","UBEN","ana@example.test"],"groups":{"slack":"C1"},"quorum":1,"allow_relay":true,"irreversible":false,"self_approval":true,"verified":false,"max_reminders":5,"only_at":[["email","ana@example.test"],["slack","UANA"],["slack","UBEN"]]}}}', '51ef00bab13bd7e202c4c6dc04e7f5d22eb3ba5f175866d8d7feaaf9c5dd97c5', '4d73755216365484bcac79feddf7c30bf9cc6333a072bcea70f25f02adc1d0bc', 'cx3xatajphxkwevyuwobpp7ouq', NULL);
INSERT INTO events VALUES (4, 'checkpoint', 1.79873242917653870581e+09, NULL, NULL, '{"lastId":3,"lastHash":"4d73755216365484bcac79feddf7c30bf9cc6333a072bcea70f25f02adc1d0bc","key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","signature":"48a754a43a15059c532008ec324726746a84abb0c5cb320e2c280f20a78df2391a9d96f965323c150891bb42c7a94c3a9635bd5e86ae30ebe7decb8f18be2501"}', '4d73755216365484bcac79feddf7c30bf9cc6333a072bcea70f25f02adc1d0bc', 'd768a99b2852515a69e429e0f3cb98a3ecfe5212b1dfbb712cf5c12c983fe974', 'nr5vyabcbbywfgnizimmg7ytdy', NULL);
INSERT INTO events VALUES (5, 'asked', 1.79873242946341371532e+09, 'old', '01a2ccce-b8a8-7b69-b202-efaed086f1ed', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'd768a99b2852515a69e429e0f3cb98a3ecfe5212b1dfbb712cf5c12c983fe974', '4100ada0ad1b07d8c5bba641097813e1bb8d0f0ba614226cdb7879c0f14f1fd0', 'hcmq6ejasnewdezq5zfyncyscq', NULL);
INSERT INTO events VALUES (6, 'delivered', 1.79873242973869705207e+09, 'old', '01a2ccce-b8a8-7b69-b202-efaed086f1ed', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '4100ada0ad1b07d8c5bba641097813e1bb8d0f0ba614226cdb7879c0f14f1fd0', 'ac1a4c05f21c8a6c538a2c13fb230d10dda6db1bf0de761c07dedc980ce16d88', 'gauz7yth5v5sglwyf3kijb2snq', NULL);
INSERT INTO events VALUES (7, 'asked', 1.798732429881434679e+09, 'old', '01a2ccce-ba3d-70b6-976d-5bc5eb0c95c2', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'ac1a4c05f21c8a6c538a2c13fb230d10dda6db1bf0de761c07dedc980ce16d88', 'f6c43eb85d0d9f7f08d945e717fdd699bad50f6b3c4f511f1cea95cc00b58136', '5nruol2z4fsxvybzmj27yd6hm4', NULL);
INSERT INTO events VALUES (8, 'delivered', 1.79873243005387520787e+09, 'old', '01a2ccce-ba3d-70b6-976d-5bc5eb0c95c2', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}', 'f6c43eb85d0d9f7f08d945e717fdd699bad50f6b3c4f511f1cea95cc00b58136', '8f8a2804e87327f23aec594ff0a58654a5a18addaf15e1591c6dd7014725233b', 'jjzfehuka63qqqr3j73iytbmee', NULL);
INSERT INTO events VALUES (9, 'asked', 1.79873243019025826454e+09, 'old', '01a2ccce-bb6e-7a70-a95f-264c89a8db61', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', '8f8a2804e87327f23aec594ff0a58654a5a18addaf15e1591c6dd7014725233b', '2c4c0a65ffc9d8444ac1904407956d7e0cbda09dc9e348aa182c3860cdf637c7', '55fm7zuvhqejbs6tdiuuoqqf6u', NULL);
INSERT INTO events VALUES (10, 'delivered', 1.79873243029979038238e+09, 'old', '01a2ccce-bb6e-7a70-a95f-264c89a8db61', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '2c4c0a65ffc9d8444ac1904407956d7e0cbda09dc9e348aa182c3860cdf637c7', 'ddf31f6c05a7ff8aeca5170e611ebb0e81cf90296911e6882c764eb09f7e498e', 'it6huejo5myr2fpmku3pm34cha', NULL);
INSERT INTO events VALUES (11, 'delivered', 1.79873243039080429081e+09, 'old', '01a2ccce-b8a8-7b69-b202-efaed086f1ed', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'ddf31f6c05a7ff8aeca5170e611ebb0e81cf90296911e6882c764eb09f7e498e', '310dae1612ea245a5032e522888849af2ed34c97028d196b6699819e0d0b4e1d', 'mx24nlovdwrldcvbzlvk7hvqyu', NULL);
INSERT INTO events VALUES (12, 'delivered', 1.79873243045663976664e+09, 'old', '01a2ccce-ba3d-70b6-976d-5bc5eb0c95c2', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '310dae1612ea245a5032e522888849af2ed34c97028d196b6699819e0d0b4e1d', 'e12e850c5eca032725280e1e7cb2f5c2e26f35526730c333e67358f0b73d6b90', 'v7zagy2c7zplw4b2ykq54z4toa', NULL);
INSERT INTO events VALUES (13, 'delivered', 1.79873243054037785528e+09, 'old', '01a2ccce-bb6e-7a70-a95f-264c89a8db61', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'e12e850c5eca032725280e1e7cb2f5c2e26f35526730c333e67358f0b73d6b90', '6b08dc11241e742bb6569d1f4eee4a48b54adb0e12dbbdf50f915cc5cac40464', 'zhoi5yw2bsy3c5skbzx7ytkwya', NULL);
INSERT INTO events VALUES (14, 'answered', 1.79873243056089115142e+09, 'old', '01a2ccce-bb6e-7a70-a95f-264c89a8db61', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack","address":"UANA"}', '6b08dc11241e742bb6569d1f4eee4a48b54adb0e12dbbdf50f915cc5cac40464', 'cf0e50877bf6dde688134f77c155d792a56e3d0785fafebbe5f4c3a5bda02630', 'qnboxw2dtkmecdk3qsdxdzw6bu', NULL);
INSERT INTO events VALUES (15, 'task_started', 1.79873243072420096392e+09, 'old', NULL, '{"taskId":"dd4ea825-452d-491b-8965-2cfaec030b80","title":"A task"}', 'cf0e50877bf6dde688134f77c155d792a56e3d0785fafebbe5f4c3a5bda02630', '3adfcba3d3fbfd5da52c92dc1b7b08e3cb207c9ab6681be88270a26e99d39316', 'xxmrry22ac6r66hupr4addb7aq', NULL);
INSERT INTO events VALUES (16, 'decision_recorded', 1.79873243096073698993e+09, 'old', NULL, '{"decisionId":"78ff3f95-8397-4d8f-a57c-7fe47d9a9ce2","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}', '3adfcba3d3fbfd5da52c92dc1b7b08e3cb207c9ab6681be88270a26e99d39316', 'd2c34562fe3052b94633b8461ee0f0040232a1631ffcf52b6f1491361a502ecf', 'r3a2qrtgxe6sw3unvqkninfzam', NULL);
INSERT INTO events VALUES (17, 'asked', 1.79873243176390576361e+09, 'default', '01a2ccce-c195-702b-abd2-98bf710e80cf', '{"ref":"Q-4","question":"Refund order 1182?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'd2c34562fe3052b94633b8461ee0f0040232a1631ffcf52b6f1491361a502ecf', '6aeb1b91123ae3741014e58fa9d231ffb8e4c85d543b0974868fcccad146e5bb', 'g5bohwqdpuiriwzyzowlljotzq', NULL);
INSERT INTO events VALUES (18, 'delivered', 1.79873243190212368965e+09, 'default', '01a2ccce-c195-702b-abd2-98bf710e80cf', '{"ref":"Q-4","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '6aeb1b91123ae3741014e58fa9d231ffb8e4c85d543b0974868fcccad146e5bb', 'f42fcd9562239a220f07917782eda462b717bf525b5330db3625c9ea99c88e0a', 'jocf6wzuydq6xgnidcnaeu2fnu', NULL);
INSERT INTO events VALUES (19, 'asked', 1.79873243213416552548e+09, 'default', '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '{"ref":"Q-5","question":"Allow Bash? npm test","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"],"call":{"tool":"Bash","input":"{\"command\": \"npm test\"}","folder":"/srv"}}', 'f42fcd9562239a220f07917782eda462b717bf525b5330db3625c9ea99c88e0a', 'eb38fb94bd5f807ab56a6385f158592df10b85942e0b41a3492cb4e73c84af35', 'u34xd45dz2sd46eqberddog24i', NULL);
INSERT INTO events VALUES (20, 'delivered', 1.79873243230556488034e+09, 'default', '01a2ccce-c195-702b-abd2-98bf710e80cf', '{"ref":"Q-4","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'eb38fb94bd5f807ab56a6385f158592df10b85942e0b41a3492cb4e73c84af35', '13317e8b4241e3a7524175c29d2e87d7e58fa01384424f59aafb87801bba8ae5', 'ot76pxpwe4wg7i2j2eozhtrp64', NULL);
INSERT INTO events VALUES (21, 'delivered', 1.79873243231753921506e+09, 'default', '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '{"ref":"Q-5","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '13317e8b4241e3a7524175c29d2e87d7e58fa01384424f59aafb87801bba8ae5', '82ec14ea1c9a542456b2570135598a2ff65694477823857e4a2c9a4d929c353a', 'za3eoeufcnik2cgycpwauipu6y', NULL);
INSERT INTO events VALUES (22, 'delivered', 1.79873243239338922493e+09, 'default', '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '{"ref":"Q-5","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '82ec14ea1c9a542456b2570135598a2ff65694477823857e4a2c9a4d929c353a', '13e214108de29d5e13420db7217c69d0767d39605d0c60ee0464ab65fed59b2b', 'k4uteoe2d3hbon4ejdstyq5afy', NULL);
INSERT INTO events VALUES (23, 'answered', 1.79873243242360758781e+09, 'default', '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '{"ref":"Q-5","text":"Allow for this session: this exact call","values":["allow_session"],"by":"UANA","via":"slack","address":"UANA"}', '13e214108de29d5e13420db7217c69d0767d39605d0c60ee0464ab65fed59b2b', '3ac860f9fabef631adf7b1c52a9e00aa522f8f9f4c131f0bfc028504a06be59f', 'e44hi7drsgiaj45hay4lwnrlby', NULL);
INSERT INTO events VALUES (24, 'asked', 1.79873243299415969849e+09, 'default', '01a2ccce-c663-711b-b24e-0c5823a808c3', '{"ref":"Q-6","question":"Allow refund?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"],"call":{"tool":"refund","input":"{\"amount\": 120, \"to\": [\"sam\"], \"memo\": \"Late\"}","callId":"c1"}}', '3ac860f9fabef631adf7b1c52a9e00aa522f8f9f4c131f0bfc028504a06be59f', '5ee98e04cccce4451eb4c8fc7479a6af780a1e3b77925918e128f2b3ca4f2be9', 'qfok6uppy34h4xk3cffuyiyxi4', NULL);
INSERT INTO events VALUES (25, 'delivered', 1.79873243492025899881e+09, 'default', '01a2ccce-c663-711b-b24e-0c5823a808c3', '{"ref":"Q-6","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '5ee98e04cccce4451eb4c8fc7479a6af780a1e3b77925918e128f2b3ca4f2be9', 'd96b7eb8b7119a5a031e23e3add545c975482e57672131fdb7c2bc95762a9165', 'lvhdt24zbnqi4zeei3asvtlipu', NULL);
INSERT INTO events VALUES (26, 'delivered', 1.79873243547139215463e+09, 'default', '01a2ccce-c663-711b-b24e-0c5823a808c3', '{"ref":"Q-6","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'd96b7eb8b7119a5a031e23e3add545c975482e57672131fdb7c2bc95762a9165', '45cdde7ddac6754c170081c28406ebb263b327931209aabf950b585742bb2cc4', 'g23xdjjqfjqtydziwt3l6ienx4', NULL);
INSERT INTO events VALUES (27, 'key_added', 1.79873243623099756238e+09, NULL, NULL, '{"name":"chat","admin":false,"state":"working","routes":["default"],"by":"ana@example.test","via":"oauth","maxHold":50,"connectedBy":"ana@example.test","client":"Chat"}', '45cdde7ddac6754c170081c28406ebb263b327931209aabf950b585742bb2cc4', 'e213b9ae76de455134eaf1a427e921357b601f5cf37dd811b5d3e2983b910889', 'z5dxsokcusshlcvi6ijlgr5iq4', NULL);
INSERT INTO events VALUES (28, 'agent_connected', 1.79873243623099756238e+09, 'chat', NULL, '{"by":"ana@example.test","client":"Chat","routes":["default"]}', 'e213b9ae76de455134eaf1a427e921357b601f5cf37dd811b5d3e2983b910889', 'be33d7af614249904c7f01ea0cb1ed506d3c19ebe5557bb3157265117acda160', 'wt34cgp2mzdil6cgwicuajagnu', NULL);
INSERT INTO events VALUES (29, 'asked', 1.79873243640139675141e+09, 'default', '01a2ccce-d3d2-72db-9f66-a91ca7c23095', '{"ref":"Q-7","question":"From a session?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'be33d7af614249904c7f01ea0cb1ed506d3c19ebe5557bb3157265117acda160', '906f1fe43c18ed4fc19610342f2cc9ef4bd378b024decc761e1d63c6853f0164', 'wjtrlg7avwwtvda22dfnhq5c7q', NULL);
INSERT INTO events VALUES (30, 'delivered', 1.79873243659645438196e+09, 'default', '01a2ccce-d3d2-72db-9f66-a91ca7c23095', '{"ref":"Q-7","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '906f1fe43c18ed4fc19610342f2cc9ef4bd378b024decc761e1d63c6853f0164', '11aa711f18911e6652417649565e90152a023e717ef56b3dcc1cca20674f914b', 'scamgat7l3vhbt2gva6xd3v5m4', NULL);
INSERT INTO events VALUES (31, 'delivered', 1.7987324366973998546e+09, 'default', '01a2ccce-d3d2-72db-9f66-a91ca7c23095', '{"ref":"Q-7","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '11aa711f18911e6652417649565e90152a023e717ef56b3dcc1cca20674f914b', 'aec56210969ec24ca98c004296f12b3022db2c517f05f2bc6bb8b87e79902f47', 'odwu3lyzj3nfdowvaexkgp65wi', NULL);
INSERT INTO events VALUES (32, 'commented', 1.79873243673073935503e+09, 'default', '01a2ccce-d3d2-72db-9f66-a91ca7c23095', '{"ref":"Q-7","by":"UANA","via":"slack","text":"What does it cost?","commentId":"c_bc4eb04876"}', 'aec56210969ec24ca98c004296f12b3022db2c517f05f2bc6bb8b87e79902f47', '6ff34dbaca6a221f8fbc7ade3572a584af63709133e6dc3aed3fa2fd1a3c5ff0', 'qstqghxyldtii2wi2qvs26lryu', NULL);
INSERT INTO events VALUES (33, 'key_added', 1.7987324374829483032e+09, NULL, NULL, '{"name":"ops","admin":true,"state":"working","routes":[],"by":"the operator","via":"command"}', '6ff34dbaca6a221f8fbc7ade3572a584af63709133e6dc3aed3fa2fd1a3c5ff0', '376b1bb185274fadfa7bd62a8de3232b45474efc626f5e64d0c2e0102f92a050', 'iznbssnt42uwllqh2tb2rlh2nm', NULL);
INSERT INTO events VALUES (34, 'checkpoint', 1.79873243766239357e+09, NULL, NULL, '{"lastId":33,"lastHash":"376b1bb185274fadfa7bd62a8de3232b45474efc626f5e64d0c2e0102f92a050","key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","signature":"98b87c00bdda5f4e3d21ffd5f5c6fb9e75c3fbe6356f09e0ae4be0d002493469f2aa8393c312f4979ef014a83b596bca6ff453d306ace87de0be438bf8d2bc0d"}', '376b1bb185274fadfa7bd62a8de3232b45474efc626f5e64d0c2e0102f92a050', '93fa871c4e9b022c905a755ba7887789afc1c3d45866dc69046ad23d8434cc3f', 'a7v7uxhnbxfc7syeilv6jhzrse', NULL);
INSERT INTO questions VALUES (1, '01a2ccce-b8a8-7b69-b202-efaed086f1ed', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1.79873242946341371532e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (2, '01a2ccce-ba3d-70b6-976d-5bc5eb0c95c2', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1.798732429881434679e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (3, '01a2ccce-bb6e-7a70-a95f-264c89a8db61', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1.79873243019025826454e+09, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 2, '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1.79873243056089115142e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'no_session', NULL);
INSERT INTO questions VALUES (4, '01a2ccce-c195-702b-abd2-98bf710e80cf', 'default', 'question', '08fa6d66ba43a145395f37d58e81fcc1116067d3463017f5c0aefcfa0fdc469f', NULL, 1.79873243176390576361e+09, 'Refund order 1182?', NULL, '[{"label":"Refund","value":"Refund"},{"label":"Reject","value":"Reject","veto":true}]', 0, 1, NULL, 0, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"amount","label":"Amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":0,"max":500,"is_json":false},{"name":"notify","label":"notify","type":"boolean","required":true,"description":null,"default":true,"options":[],"min":null,"max":null,"is_json":false}]', '[{"id":"a59bca44-f60a-4f45-a7de-039324544f73","name":"shot.png","size":70}]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (5, '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', 'default', 'permission', '3d38f2ebc35d5df746f63222c2556a649ed492c0e8054d27b642a50f0514cadf', NULL, 1.79873243213416552548e+09, 'Allow Bash? npm test', '```sh
npm test
```

```
(in the folder "/srv")
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: this exact call","value":"allow_session","description":"For 1 hour, that runs with no card. You can revoke it."},{"label":"Allow tests, linters and builds in srv for this session","value":"allow_preset","description":"It covers tests, linters and builds in /srv. They run the project''s own code. With edits allowed too, the agent can run whatever it writes. For 1 hour, that runs with no card. You can revoke it."}]', 0, 1, NULL, 0, 'blocking', 's1', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 2, '[]', 'answered', '{"text":"Allow for this session: this exact call","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1.79873243242360758781e+09, 1.79873243259885931015e+09, 1.79873243213416552548e+09, NULL, NULL, NULL, NULL, NULL, 'The agent has picked it up.', 1.79873603242360758777e+09, NULL, NULL, NULL, 'UANA', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (6, '01a2ccce-c663-711b-b24e-0c5823a808c3', 'default', 'permission', 'ba8262d55cf97cb70224ed3cddbab244ea5cfc6ff6c5fcd976c1946ef10e3d6c', '
approval c1', 1.79873243299415969849e+09, 'Allow refund?', '```
amount: 120
to: ["sam"]
memo: "Late"
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true}]', 0, 1, NULL, 0, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, 1.79873243299415969849e+09, NULL, NULL, NULL, '[{"name":"amount","label":"amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":null,"max":null,"is_json":false},{"name":"to","label":"to","type":"longtext","required":true,"description":"As JSON.","default":"[\n  \"sam\"\n]","options":[],"min":null,"max":null,"is_json":true},{"name":"memo","label":"memo","type":"text","required":false,"description":null,"default":"Late","options":[],"min":null,"max":null,"is_json":false}]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO questions VALUES (7, '01a2ccce-d3d2-72db-9f66-a91ca7c23095', 'default', 'question', '95e5baa437ed349c8aae1fb73a9eafee0b26aae6c7bb7b047659927ad270bef9', NULL, 1.79873243640139675141e+09, 'From a session?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', 0, 1, NULL, 0, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, '51dbc1363da721de5f40a6bfc0b245a6', NULL, NULL);
INSERT INTO state VALUES ('lineage', '{"id":"900299c0367d47d0aab57bfb88726bc0"}');
INSERT INTO state VALUES ('record', '{"key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","since":1}');
INSERT INTO state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO state VALUES ('listening', '{"url":"http://127.0.0.1:36849"}');
INSERT INTO state VALUES ('recorded team', '{"people":{"UANA":{"addresses":{"slack":"UANA"},"timezone":"UTC","in_file":false},"UBEN":{"addresses":{"slack":"UBEN"},"timezone":"UTC","in_file":false},"ana@example.test":{"addresses":{"email":"ana@example.test"},"timezone":"UTC","in_file":false}},"routes":{"default":{"ask":["UANA","UBEN","ana@example.test"],"groups":{"slack":"C1"},"quorum":1,"allow_relay":true,"irreversible":false,"self_approval":true,"verified":false,"max_reminders":5,"only_at":[["email","ana@example.test"],["slack","UANA"],["slack","UBEN"]]}},"rules":{}}');
INSERT INTO state VALUES ('team', '{"people":{"UANA":{"places":[["slack","UANA"]],"in_file":false,"ids":["15993f76ea2a0c5b"]},"UBEN":{"places":[["slack","UBEN"]],"in_file":false,"ids":["f60734ffa2177807"]},"ana@example.test":{"places":[["email","ana@example.test"]],"in_file":false,"ids":["a0a05335e0601732"]}},"routes":{"default":{"id":"113fde42e5ccdae9","people":[{"places":[["slack","UANA"]],"in_file":false},{"places":[["slack","UBEN"]],"in_file":false},{"places":[["email","ana@example.test"]],"in_file":false}],"projects":[],"deleted":false}}}');
INSERT INTO state VALUES ('restored', '{}');
INSERT INTO timers VALUES ('d21e71e7-8070-4eb5-babe-ad30e1097dff', 'lease', '', 0, 1.798733330724200964e+09);
INSERT INTO timers VALUES ('01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', 'grant', '', 0, 1.79873603242360758777e+09);
INSERT INTO timers VALUES ('51dbc1363da721de5f40a6bfc0b245a6', 'silence', '', 0, 1.79881883640139675142e+09);
INSERT INTO timers VALUES ('01a2ccce-d3d2-72db-9f66-a91ca7c23095', 'pickup', '', 0, 1.7987324397307393551e+09);
INSERT INTO deliveries VALUES (1, '01a2ccce-b8b9-769e-b64e-958c04cc31f1', '01a2ccce-b8a8-7b69-b202-efaed086f1ed', '01a2ccce-b8b9-769e-b64e-958c04cc31f1', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732429.720001', 1.79873242946341371532e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (2, '01a2ccce-b8d5-794d-b24e-df31a298b536', '01a2ccce-b8a8-7b69-b202-efaed086f1ed', '01a2ccce-b8d5-794d-b24e-df31a298b536', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-b8d5-794d-b24e-df31a298b536', 1.79873242946341371532e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (3, '01a2ccce-ba4d-7616-839f-09c75d92004a', '01a2ccce-ba3d-70b6-976d-5bc5eb0c95c2', '01a2ccce-ba4d-7616-839f-09c75d92004a', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732429.982002', 1.798732429881434679e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (4, '01a2ccce-ba4e-7049-84ae-47cbd9d90d94', '01a2ccce-ba3d-70b6-976d-5bc5eb0c95c2', '01a2ccce-ba4e-7049-84ae-47cbd9d90d94', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-ba4e-7049-84ae-47cbd9d90d94', 1.798732429881434679e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (5, '01a2ccce-bb6f-7191-b3d1-ea87a1d81eb9', '01a2ccce-bb6e-7a70-a95f-264c89a8db61', '01a2ccce-bb6f-7191-b3d1-ea87a1d81eb9', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732430.262003', 1.79873243019025826454e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (6, '01a2ccce-bb70-71d3-9487-3b0b58769da4', '01a2ccce-bb6e-7a70-a95f-264c89a8db61', '01a2ccce-bb70-71d3-9487-3b0b58769da4', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-bb70-71d3-9487-3b0b58769da4', 1.79873243019025826454e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (7, '01a2ccce-c1a8-708a-be62-644fddacf08b', '01a2ccce-c195-702b-abd2-98bf710e80cf', '01a2ccce-c1a8-708a-be62-644fddacf08b', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732431.854004', 1.79873243176390576361e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (8, '01a2ccce-c1a9-7bcb-9500-4548513ae00b', '01a2ccce-c195-702b-abd2-98bf710e80cf', '01a2ccce-c1a9-7bcb-9500-4548513ae00b', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-c1a9-7bcb-9500-4548513ae00b', 1.79873243176390576361e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (9, '01a2ccce-c308-7f29-843d-361264c0c4a0', '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '01a2ccce-c308-7f29-843d-361264c0c4a0', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732432.293006', 1.79873243213416552548e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (10, '01a2ccce-c309-7ee9-9011-cc81dac00f1f', '01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '01a2ccce-c309-7ee9-9011-cc81dac00f1f', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-c309-7ee9-9011-cc81dac00f1f', 1.79873243213416552548e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (11, '01a2ccce-c67e-7bc3-b8b0-d516b6354105', '01a2ccce-c663-711b-b24e-0c5823a808c3', '01a2ccce-c67e-7bc3-b8b0-d516b6354105', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732434.865008', 1.79873243299415969849e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (12, '01a2ccce-c685-7300-919e-29c9e0142a43', '01a2ccce-c663-711b-b24e-0c5823a808c3', '01a2ccce-c685-7300-919e-29c9e0142a43', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-c685-7300-919e-29c9e0142a43', 1.79873243299415969849e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (13, '01a2ccce-d3e1-751f-897c-044bda6ec6ba', '01a2ccce-d3d2-72db-9f66-a91ca7c23095', '01a2ccce-d3e1-751f-897c-044bda6ec6ba', 'slack', 'C1', '["UANA","UBEN"]', 0, 'sent', NULL, 'C1:1798732436.543009', 1.79873243640139675141e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO deliveries VALUES (14, '01a2ccce-d3e2-7f13-b6f4-e994df49a4db', '01a2ccce-d3d2-72db-9f66-a91ca7c23095', '01a2ccce-d3e2-7f13-b6f4-e994df49a4db', 'email', 'ana@example.test', '["ana@example.test"]', 0, 'sent', NULL, '01a2ccce-d3e2-7f13-b6f4-e994df49a4db', 1.79873243640139675141e+09, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO marks VALUES ('upload:01a2ccce-c1a8-708a-be62-644fddacf08b:a59bca44-f60a-4f45-a7de-039324544f73:False', '01a2ccce-c195-702b-abd2-98bf710e80cf', 1.79873243225011038778e+09);
INSERT INTO marks VALUES ('spent:mDI6mGb9RdH_dOnX', NULL, 1.79873243512540316579e+09);
INSERT INTO reply_tokens VALUES ('40b08c5cddd76bd92391772360d50c314c1ef51cf9792d7e9b10fa52314f1881', '01a2ccce-b8d5-794d-b24e-df31a298b536', NULL);
INSERT INTO reply_tokens VALUES ('031fc743d64d0a66fcba6b91f5e589d88333b1f04b8b7d8138a55933326faa4d', '01a2ccce-ba4e-7049-84ae-47cbd9d90d94', NULL);
INSERT INTO reply_tokens VALUES ('6d1431c61ff86d4b94c90730d3714bb6fd49abd356fc6f387b67795f46dbcee5', '01a2ccce-bb70-71d3-9487-3b0b58769da4', NULL);
INSERT INTO reply_tokens VALUES ('375c713531094075e6c2fa2b832cbf5bad29c3ff71c3823e9ea6adac95299dfd', '01a2ccce-c1a9-7bcb-9500-4548513ae00b', NULL);
INSERT INTO reply_tokens VALUES ('6c374f68ed499fc5b6d807213666b6a0c6dc9e4922dd60c7f370cdaf19d9f6d7', '01a2ccce-c309-7ee9-9011-cc81dac00f1f', NULL);
INSERT INTO reply_tokens VALUES ('10a900d1cb030e283a9f9ca4f46777167bf42c7cdc63fcb0871183a0a1ac2a9d', '01a2ccce-c685-7300-919e-29c9e0142a43', NULL);
INSERT INTO reply_tokens VALUES ('9a08ef6297bc0ed83b6200bbac427ec4a49f266c11c876b26c3a9385ada59e05', '01a2ccce-d3e2-7f13-b6f4-e994df49a4db', NULL);
INSERT INTO tasks VALUES ('dd4ea825-452d-491b-8965-2cfaec030b80', 'A task', NULL, NULL, 'old', 'claimed', 'd21e71e7-8070-4eb5-babe-ad30e1097dff', NULL, NULL, NULL, NULL, NULL, 1.79873243072420096392e+09, 1.79873243072420096392e+09, NULL);
INSERT INTO decisions VALUES (1, '78ff3f95-8397-4d8f-a57c-7fe47d9a9ce2', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1.79873243096073698993e+09);
INSERT INTO runs VALUES ('d21e71e7-8070-4eb5-babe-ad30e1097dff', 'dd4ea825-452d-491b-8965-2cfaec030b80', 'old', 0, 1.798733330724200964e+09, NULL);
INSERT INTO files VALUES ('a59bca44-f60a-4f45-a7de-039324544f73', 'default', 'shot.png', 70, 'c414cd0e204de974f73753c7e28d7638e7b3691bb8b1a2bab6b25bb7fed7ce77', 1.79873243166997241974e+09);
INSERT INTO file_contents VALUES ('a59bca44-f60a-4f45-a7de-039324544f73', X'89504E470D0A1A0A0000000D49484452000000010000000108060000001F15C4890000000D4944415478DA63FCCFC0500F000485018084A98C210000000049454E44AE426082');
INSERT INTO file_uses VALUES ('01a2ccce-c195-702b-abd2-98bf710e80cf', 'a59bca44-f60a-4f45-a7de-039324544f73');
INSERT INTO approvals VALUES ('01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '{"command": "npm test"}', 1.79873243259885931015e+09, NULL, NULL, 'Bash', NULL, 0, NULL, '{"server":null,"isOwnTool":true,"folder":"/srv","sessionFolder":"/srv","needsNamedTool":false}');
INSERT INTO approvals VALUES ('01a2ccce-c663-711b-b24e-0c5823a808c3', '{"amount": 120, "to": ["sam"], "memo": "Late"}', NULL, NULL, NULL, 'refund', NULL, 0, NULL, '{"server":null,"isOwnTool":true,"folder":null,"sessionFolder":null,"needsNamedTool":false}');
INSERT INTO grants VALUES ('01a2ccce-c307-7be0-b5f7-3b545e8d4fe5', '22bd77a71bb9f438d6c644e4c83701809071535245f11d5dba8cec3ade3680e9', 'this exact call: Bash {"command": "npm test"}', '29de35e098a9a8f054a6ab1e492ec9f933133d757bf6c051617bcac9713b7539', 'tests, linters and builds in /srv');
INSERT INTO oauth_tokens VALUES ('b45df4c1b7c36143bdb592da9a973ed6fe44e034ead6720befb968422558159a', 'code', '53b42235a89cb72873cb95bafd3c34ba', 'chat', '3961fe0da1239276fc65ff56d64beb2e43048f25f099e10481b9716615d670ff', '6a94f6f094fecec9476e6620275008cbc2d9d21ed379e3c139fddb98a8513615', 'http://127.0.0.1:36849/mcp', 1.79873273623099756233e+09, 1.79873243632871460907e+09, '{"client_hash":"6a94f6f094fecec9476e6620275008cbc2d9d21ed379e3c139fddb98a8513615","identity":"ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc","client_name":"Chat","publisher":null,"redirect":"http://127.0.0.1:1/callback","redirect_was_given":true,"challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","state":"s","scopes":[]}');
INSERT INTO oauth_tokens VALUES ('91fbbdf3c0bb7d335b1a318145f4011265bb5234838b200b8b178c8792e1b8ff', 'access', '53b42235a89cb72873cb95bafd3c34ba', 'chat', '3961fe0da1239276fc65ff56d64beb2e43048f25f099e10481b9716615d670ff', '6a94f6f094fecec9476e6620275008cbc2d9d21ed379e3c139fddb98a8513615', 'http://127.0.0.1:36849/mcp', 1.8013244363287146091e+09, NULL, '{"scopes":[]}');
INSERT INTO oauth_tokens VALUES ('f2e8120dcce3ce407726d8e127cf0d665b3302d594e868549c0d4345024b7402', 'refresh', '53b42235a89cb72873cb95bafd3c34ba', 'chat', '3961fe0da1239276fc65ff56d64beb2e43048f25f099e10481b9716615d670ff', '6a94f6f094fecec9476e6620275008cbc2d9d21ed379e3c139fddb98a8513615', 'http://127.0.0.1:36849/mcp', 1.81428443632871460918e+09, NULL, '{"scopes":[]}');
INSERT INTO placements VALUES ('dd4ea825-452d-491b-8965-2cfaec030b80', 'default');
INSERT INTO placements VALUES ('78ff3f95-8397-4d8f-a57c-7fe47d9a9ce2', 'default');
INSERT INTO comments VALUES (1, '01a2ccce-d3d2-72db-9f66-a91ca7c23095', 'What does it cost?', 'UANA', 'slack', 1.79873243673037743568e+09, 'c_bc4eb04876', NULL, 0, 0, 0, NULL);
INSERT INTO sessions VALUES (1, '51dbc1363da721de5f40a6bfc0b245a6', 'default', NULL, NULL, NULL, NULL, NULL, 'working', 1.79873243640139675141e+09, 1.79873243640139675141e+09, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO news VALUES ('01a2ccce-d3d2-72db-9f66-a91ca7c23095', '51dbc1363da721de5f40a6bfc0b245a6', 1.79873243723073935511e+09, NULL);
