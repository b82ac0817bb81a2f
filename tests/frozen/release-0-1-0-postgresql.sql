SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.count_closed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route); RETURN NULL; END $$;
CREATE FUNCTION public.count_deleted() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN UPDATE open_counts SET size = size - 1 WHERE key IN ('agent:' || OLD.agent, 'route:' || OLD.route); RETURN NULL; END $$;
CREATE FUNCTION public.count_opened() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO open_counts (key, size) VALUES ('agent:' || NEW.agent, 1), ('route:' || NEW.route, 1)
            ON CONFLICT (key) DO UPDATE SET size = open_counts.size + 1; RETURN NULL; END $$;
CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
           BEGIN RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0]; END $$;
CREATE TEXT SEARCH DICTIONARY public.askbridge_stems (
    TEMPLATE = pg_catalog.snowball,
    language = 'english' );
CREATE TEXT SEARCH CONFIGURATION public.askbridge_search (
    PARSER = pg_catalog."default" );
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR asciiword WITH public.askbridge_stems;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR word WITH public.askbridge_stems;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR numword WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR email WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR url WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR host WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR sfloat WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR version WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR hword_numpart WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR hword_part WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR hword_asciipart WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR numhword WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR asciihword WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR hword WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR url_path WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR file WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR "float" WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR "int" WITH simple;
ALTER TEXT SEARCH CONFIGURATION public.askbridge_search
    ADD MAPPING FOR uint WITH simple;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.agent_keys (
    name character varying NOT NULL,
    key_hash character varying NOT NULL,
    max_hold integer,
    routes json NOT NULL,
    created_at double precision NOT NULL,
    revoked_at double precision
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.decisions (
    number bigint NOT NULL,
    id character varying NOT NULL,
    kind character varying NOT NULL,
    status character varying NOT NULL,
    title character varying NOT NULL,
    outcome text NOT NULL,
    details json NOT NULL,
    project character varying,
    task_id character varying,
    supersedes_id character varying,
    by character varying NOT NULL,
    via character varying NOT NULL,
    fingerprint character varying NOT NULL,
    words text NOT NULL,
    created_at double precision NOT NULL,
    search tsvector GENERATED ALWAYS AS (to_tsvector('public.askbridge_search'::regconfig, words)) STORED
);
CREATE SEQUENCE public.decisions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.decisions_number_seq OWNED BY public.decisions.number;
CREATE TABLE public.deliveries (
    number bigint NOT NULL,
    id character varying NOT NULL,
    question_id character varying NOT NULL,
    card_id character varying NOT NULL,
    channel character varying NOT NULL,
    address character varying NOT NULL,
    people json NOT NULL,
    digest boolean NOT NULL,
    state character varying NOT NULL,
    error text,
    message_id character varying,
    due_at double precision NOT NULL,
    CONSTRAINT known_state CHECK (((state)::text = ANY ((ARRAY['queued'::character varying, 'sent'::character varying, 'failed'::character varying])::text[])))
);
CREATE SEQUENCE public.deliveries_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_number_seq OWNED BY public.deliveries.number;
CREATE TABLE public.events (
    id bigint NOT NULL,
    type character varying NOT NULL,
    at double precision NOT NULL,
    agent character varying,
    question_id character varying,
    details json NOT NULL
);
CREATE SEQUENCE public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.events_id_seq OWNED BY public.events.id;
CREATE TABLE public.marks (
    key character varying NOT NULL,
    question_id character varying,
    at double precision NOT NULL,
    details json
);
CREATE TABLE public.open_counts (
    key character varying NOT NULL,
    size integer NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    key character varying NOT NULL,
    kind character varying NOT NULL,
    lane character varying NOT NULL,
    priority integer NOT NULL,
    payload json NOT NULL,
    created_at double precision NOT NULL,
    due_at double precision NOT NULL,
    attempts integer NOT NULL,
    owner character varying,
    first_tried_at double precision,
    unsure boolean NOT NULL,
    again boolean NOT NULL
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.questions (
    number bigint NOT NULL,
    id character varying NOT NULL,
    agent character varying NOT NULL,
    kind character varying NOT NULL,
    fingerprint character varying NOT NULL,
    idempotency_key character varying,
    created_at double precision NOT NULL,
    question text NOT NULL,
    context text,
    options json NOT NULL,
    multiple boolean NOT NULL,
    allow_text boolean NOT NULL,
    recommended character varying,
    irreversible boolean NOT NULL,
    urgency character varying NOT NULL,
    session character varying,
    project character varying,
    expires_at double precision,
    default_option character varying,
    route character varying NOT NULL,
    rules json NOT NULL,
    quorum integer NOT NULL,
    people json NOT NULL,
    paused json NOT NULL,
    task_id character varying,
    task_title character varying,
    run_id character varying,
    run_generation integer,
    version integer NOT NULL,
    votes json NOT NULL,
    comments json NOT NULL,
    status character varying NOT NULL,
    outcome json,
    closed_at double precision,
    first_returned_at double precision,
    collected_at double precision,
    held_until double precision,
    CONSTRAINT closed_has_outcome CHECK ((((status)::text = 'pending'::text) = (outcome IS NULL))),
    CONSTRAINT closed_has_time CHECK ((((status)::text = 'pending'::text) = (closed_at IS NULL))),
    CONSTRAINT known_status CHECK (((status)::text = ANY ((ARRAY['pending'::character varying, 'answered'::character varying, 'declined'::character varying, 'expired'::character varying, 'cancelled'::character varying])::text[])))
);
CREATE SEQUENCE public.questions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.questions_number_seq OWNED BY public.questions.number;
CREATE TABLE public.reply_tokens (
    token_hash character varying NOT NULL,
    delivery_id character varying NOT NULL
);
CREATE TABLE public.runs (
    id character varying NOT NULL,
    task_id character varying NOT NULL,
    agent character varying NOT NULL,
    generation integer NOT NULL,
    lease_until double precision NOT NULL,
    ended character varying
);
CREATE TABLE public.state (
    key character varying NOT NULL,
    value json NOT NULL
);
CREATE TABLE public.tasks (
    id character varying NOT NULL,
    title character varying NOT NULL,
    description text,
    project character varying,
    agent character varying NOT NULL,
    status character varying NOT NULL,
    run_id character varying,
    progress text,
    work json,
    review_id character varying,
    verdict json,
    rework text,
    created_at double precision NOT NULL,
    updated_at double precision NOT NULL,
    finished_at double precision,
    CONSTRAINT claimed_has_run CHECK ((((status)::text = 'claimed'::text) = (run_id IS NOT NULL))),
    CONSTRAINT known_task_status CHECK (((status)::text = ANY ((ARRAY['open'::character varying, 'claimed'::character varying, 'review'::character varying, 'done'::character varying, 'dropped'::character varying])::text[])))
);
CREATE TABLE public.timers (
    subject character varying NOT NULL,
    kind character varying NOT NULL,
    person character varying NOT NULL,
    step integer NOT NULL,
    due_at double precision NOT NULL
);
ALTER TABLE ONLY public.decisions ALTER COLUMN number SET DEFAULT nextval('public.decisions_number_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN number SET DEFAULT nextval('public.deliveries_number_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.questions ALTER COLUMN number SET DEFAULT nextval('public.questions_number_seq'::regclass);
INSERT INTO public.agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1798214661.2095819, NULL);
INSERT INTO public.agent_keys VALUES ('old', 'fb39a8f0d38b147904ccb957ca798879ddbc2eec0c77e5db48b344cc480b2629', NULL, '[]', 1798214661.6641486, NULL);
INSERT INTO public.alembic_version VALUES ('0003');
INSERT INTO public.decisions VALUES (1, '8ded3a13-6b02-480b-b83d-a6f2848bfa7d', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1798214662.2384076, DEFAULT);
INSERT INTO public.deliveries VALUES (1, '3987f845-cca6-460b-a532-e18afa396a71', '41660e54-52da-4618-bfdd-ae1bf9259ada', '3987f845-cca6-460b-a532-e18afa396a71', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798214661.817001', 1798214661.7082062);
INSERT INTO public.deliveries VALUES (2, '537aa61c-d596-4652-80bc-24ad99dfb2bc', '41660e54-52da-4618-bfdd-ae1bf9259ada', '537aa61c-d596-4652-80bc-24ad99dfb2bc', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '537aa61c-d596-4652-80bc-24ad99dfb2bc', 1798214661.7082062);
INSERT INTO public.deliveries VALUES (3, 'a20f966e-4cac-4832-a4ea-e88d7c0c4193', 'd2176ff5-853e-4b85-8117-610fb0d96984', 'a20f966e-4cac-4832-a4ea-e88d7c0c4193', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798214661.959002', 1798214661.817519);
INSERT INTO public.deliveries VALUES (4, '59e8805b-0cd9-4cf1-9c60-0c7b6f7ee998', 'd2176ff5-853e-4b85-8117-610fb0d96984', '59e8805b-0cd9-4cf1-9c60-0c7b6f7ee998', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '59e8805b-0cd9-4cf1-9c60-0c7b6f7ee998', 1798214661.817519);
INSERT INTO public.deliveries VALUES (5, 'be2f5898-d5e2-45c2-9cb8-9d884b30fb8d', '6060134c-e2a0-47d1-80a2-d53ff3427135', 'be2f5898-d5e2-45c2-9cb8-9d884b30fb8d', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798214662.051003', 1798214661.96655);
INSERT INTO public.deliveries VALUES (6, '008f8a92-0745-42fb-bb24-82befab97b05', '6060134c-e2a0-47d1-80a2-d53ff3427135', '008f8a92-0745-42fb-bb24-82befab97b05', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '008f8a92-0745-42fb-bb24-82befab97b05', 1798214661.96655);
INSERT INTO public.events VALUES (1, 'asked', 1798214661.7082062, 'old', '41660e54-52da-4618-bfdd-ae1bf9259ada', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (2, 'asked', 1798214661.817519, 'old', 'd2176ff5-853e-4b85-8117-610fb0d96984', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (3, 'delivered', 1798214661.9089699, 'old', '41660e54-52da-4618-bfdd-ae1bf9259ada', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (4, 'delivered', 1798214661.9448404, 'old', '41660e54-52da-4618-bfdd-ae1bf9259ada', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (5, 'asked', 1798214661.96655, 'old', '6060134c-e2a0-47d1-80a2-d53ff3427135', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (6, 'delivered', 1798214662.002202, 'old', 'd2176ff5-853e-4b85-8117-610fb0d96984', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (7, 'delivered', 1798214662.0312152, 'old', 'd2176ff5-853e-4b85-8117-610fb0d96984', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (8, 'delivered', 1798214662.0611627, 'old', '6060134c-e2a0-47d1-80a2-d53ff3427135', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (9, 'delivered', 1798214662.0884151, 'old', '6060134c-e2a0-47d1-80a2-d53ff3427135', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (10, 'answered', 1798214662.1067302, 'old', '6060134c-e2a0-47d1-80a2-d53ff3427135', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack"}');
INSERT INTO public.events VALUES (11, 'task_started', 1798214662.1721468, 'old', NULL, '{"taskId":"fa5c3136-e46c-4943-83ab-5dc602923b90","title":"A task"}');
INSERT INTO public.events VALUES (12, 'decision_recorded', 1798214662.2384076, 'old', NULL, '{"decisionId":"8ded3a13-6b02-480b-b83d-a6f2848bfa7d","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}');
INSERT INTO public.open_counts VALUES ('agent:old', 2);
INSERT INTO public.open_counts VALUES ('route:default', 2);
INSERT INTO public.questions VALUES (1, '41660e54-52da-4618-bfdd-ae1bf9259ada', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1798214661.7082062, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (2, 'd2176ff5-853e-4b85-8117-610fb0d96984', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1798214661.817519, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (3, '6060134c-e2a0-47d1-80a2-d53ff3427135', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1798214661.96655, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1798214662.1067302, NULL, NULL, NULL);
INSERT INTO public.reply_tokens VALUES ('f11682b85e9d5bb2d6c179e8c894130f02a4183332d2f7e9b022b851c257c4fb', '537aa61c-d596-4652-80bc-24ad99dfb2bc');
INSERT INTO public.reply_tokens VALUES ('6580705da96ecdadca3e569ca08857a4897300be51c515afe8c1045a5b08001a', '59e8805b-0cd9-4cf1-9c60-0c7b6f7ee998');
INSERT INTO public.reply_tokens VALUES ('453c26d03d1aec7b0c5f0dc140c5fd84695b3b91fce953aadf0649b7be82a023', '008f8a92-0745-42fb-bb24-82befab97b05');
INSERT INTO public.runs VALUES ('add56a43-c872-4da8-92af-555882ec64c5', 'fa5c3136-e46c-4943-83ab-5dc602923b90', 'old', 0, 1798215562.1721468, NULL);
INSERT INTO public.state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO public.tasks VALUES ('fa5c3136-e46c-4943-83ab-5dc602923b90', 'A task', NULL, NULL, 'old', 'claimed', 'add56a43-c872-4da8-92af-555882ec64c5', NULL, NULL, NULL, NULL, NULL, 1798214662.1721468, 1798214662.1721468, NULL);
INSERT INTO public.timers VALUES ('add56a43-c872-4da8-92af-555882ec64c5', 'lease', '', 0, 1798215562.1721468);
SELECT pg_catalog.setval('public.decisions_number_seq', 1, true);
SELECT pg_catalog.setval('public.deliveries_number_seq', 6, true);
SELECT pg_catalog.setval('public.events_id_seq', 12, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 8, true);
SELECT pg_catalog.setval('public.questions_number_seq', 3, true);
ALTER TABLE ONLY public.agent_keys
    ADD CONSTRAINT agent_keys_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY public.agent_keys
    ADD CONSTRAINT agent_keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_id_key UNIQUE (id);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_supersedes_id_key UNIQUE (supersedes_id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_id_key UNIQUE (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT one_per_place UNIQUE (question_id, channel, address);
ALTER TABLE ONLY public.open_counts
    ADD CONSTRAINT open_counts_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_key_key UNIQUE (key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_id_key UNIQUE (id);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.reply_tokens
    ADD CONSTRAINT reply_tokens_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.timers
    ADD CONSTRAINT timers_pkey PRIMARY KEY (subject, kind, person);
CREATE INDEX closed_by_agent ON public.questions USING btree (agent, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX closed_by_route ON public.questions USING btree (route, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX decision_search ON public.decisions USING gin (search);
CREATE INDEX decisions_by_project ON public.decisions USING btree (project, number);
CREATE INDEX decisions_by_task ON public.decisions USING btree (task_id, number) WHERE (task_id IS NOT NULL);
CREATE INDEX deliveries_by_card ON public.deliveries USING btree (card_id);
CREATE INDEX deliveries_by_message ON public.deliveries USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX events_by_agent ON public.events USING btree (agent, id);
CREATE INDEX events_by_question ON public.events USING btree (question_id, id);
CREATE INDEX finished_tasks ON public.tasks USING btree (agent, finished_at) WHERE (finished_at IS NOT NULL);
CREATE INDEX ix_decisions_fingerprint ON public.decisions USING btree (fingerprint);
CREATE INDEX ix_marks_question_id ON public.marks USING btree (question_id);
CREATE INDEX ix_reply_tokens_delivery_id ON public.reply_tokens USING btree (delivery_id);
CREATE INDEX ix_timers_due_at ON public.timers USING btree (due_at);
CREATE UNIQUE INDEX one_live_run ON public.runs USING btree (task_id) WHERE (ended IS NULL);
CREATE UNIQUE INDEX one_open_copy ON public.questions USING btree (fingerprint) WHERE ((closed_at IS NULL) AND (idempotency_key IS NULL));
CREATE UNIQUE INDEX one_per_key ON public.questions USING btree (agent, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX open_by_agent ON public.questions USING btree (agent, closed_at, number) WHERE (closed_at IS NULL);
CREATE INDEX open_by_route ON public.questions USING btree (route, closed_at, number) WHERE (closed_at IS NULL);
CREATE INDEX outbox_by_lane ON public.outbox USING btree (lane, priority, id);
CREATE INDEX questions_by_agent ON public.questions USING btree (agent, number);
CREATE INDEX questions_by_content ON public.questions USING btree (fingerprint, number);
CREATE INDEX questions_by_task ON public.questions USING btree (task_id) WHERE (task_id IS NOT NULL);
CREATE INDEX records ON public.decisions USING btree (number) WHERE ((kind)::text <> 'verdict'::text);
CREATE INDEX uncollected ON public.questions USING btree (agent, closed_at) WHERE ((closed_at IS NOT NULL) AND (collected_at IS NULL));
CREATE INDEX unfinished_tasks ON public.tasks USING btree (updated_at) WHERE (finished_at IS NULL);
CREATE TRIGGER count_closed AFTER UPDATE OF closed_at ON public.questions FOR EACH ROW WHEN (((old.closed_at IS NULL) AND (new.closed_at IS NOT NULL))) EXECUTE FUNCTION public.count_closed();
CREATE TRIGGER count_deleted AFTER DELETE ON public.questions FOR EACH ROW WHEN ((old.closed_at IS NULL)) EXECUTE FUNCTION public.count_deleted();
CREATE TRIGGER count_opened AFTER INSERT ON public.questions FOR EACH ROW WHEN ((new.closed_at IS NULL)) EXECUTE FUNCTION public.count_opened();
CREATE TRIGGER no_change BEFORE DELETE OR UPDATE OR TRUNCATE ON public.decisions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change('a decision is never changed or deleted; record one that supersedes it');
CREATE TRIGGER one_outcome BEFORE UPDATE OF status, outcome, closed_at ON public.questions FOR EACH ROW WHEN (((old.status)::text <> 'pending'::text)) EXECUTE FUNCTION public.refuse_change('a closed question keeps its outcome');
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_supersedes_id_fkey FOREIGN KEY (supersedes_id) REFERENCES public.decisions(id);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_task_id_fkey FOREIGN KEY (task_id) REFERENCES public.tasks(id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reply_tokens
    ADD CONSTRAINT reply_tokens_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_task_id_fkey FOREIGN KEY (task_id) REFERENCES public.tasks(id);
