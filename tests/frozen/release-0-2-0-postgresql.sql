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
    revoked_at double precision,
    owner character varying,
    client character varying,
    client_name character varying
);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.approvals (
    question_id character varying NOT NULL,
    input text NOT NULL,
    returned_at double precision,
    returned_to character varying,
    reported character varying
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
    twins json,
    unsure_since double precision,
    handed_by character varying,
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
CREATE TABLE public.file_contents (
    file_id character varying NOT NULL,
    content bytea NOT NULL
);
CREATE TABLE public.file_uses (
    question_id character varying NOT NULL,
    file_id character varying NOT NULL
);
CREATE TABLE public.files (
    id character varying NOT NULL,
    agent character varying NOT NULL,
    name character varying NOT NULL,
    size integer NOT NULL,
    digest character varying NOT NULL,
    uploaded_at double precision NOT NULL
);
CREATE TABLE public.grants (
    question_id character varying NOT NULL,
    scope character varying NOT NULL,
    covers text NOT NULL,
    uses integer NOT NULL
);
CREATE TABLE public.marks (
    key character varying NOT NULL,
    question_id character varying,
    at double precision NOT NULL,
    details json
);
CREATE TABLE public.oauth_tokens (
    token_hash character varying NOT NULL,
    kind character varying NOT NULL,
    grant_id character varying NOT NULL,
    agent character varying NOT NULL,
    key_hash character varying NOT NULL,
    client_hash character varying NOT NULL,
    resource character varying NOT NULL,
    expires_at double precision NOT NULL,
    used_at double precision,
    details json NOT NULL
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
    again boolean NOT NULL,
    agent character varying,
    turn integer DEFAULT 0 NOT NULL,
    losses integer DEFAULT 0 NOT NULL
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
    waiting json,
    wait_ended_at double precision,
    fields json,
    attachments json,
    afterword text,
    granted_until double precision,
    unclaimed boolean,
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
CREATE TABLE public.sent_copies (
    number bigint NOT NULL,
    delivery_id character varying NOT NULL,
    texts json NOT NULL
);
CREATE SEQUENCE public.sent_copies_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sent_copies_number_seq OWNED BY public.sent_copies.number;
CREATE TABLE public.signatures (
    person character varying NOT NULL,
    lines json NOT NULL,
    updated_at double precision NOT NULL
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
ALTER TABLE ONLY public.sent_copies ALTER COLUMN number SET DEFAULT nextval('public.sent_copies_number_seq'::regclass);
INSERT INTO public.agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1798303550.7645128, NULL, NULL, NULL, NULL);
INSERT INTO public.agent_keys VALUES ('old', 'ee97fc2adc03f3beb7bfa36626ef37b6200f29e5338ba41689e9da035ad134f4', NULL, '[]', 1798303551.0340097, NULL, NULL, NULL, NULL);
INSERT INTO public.agent_keys VALUES ('chat', '6f8b7d50675e20bbbefdd3b2999e4e6926bc5fb36035fb32559054dd32ed1fa3', 50, '["default"]', 1798303552.3368802, NULL, 'ana@example.test', 'ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc', 'Chat');
INSERT INTO public.alembic_version VALUES ('0008');
INSERT INTO public.approvals VALUES ('9e60fa48-494f-4eb3-83a8-388211c080a5', '{"command": "npm test"}', 1798303552.1790738, NULL, NULL);
INSERT INTO public.approvals VALUES ('baafe641-cf03-47b2-a25a-5673eb20f6a2', '{"amount": 120, "to": ["sam"], "memo": "Late"}', NULL, NULL, NULL);
INSERT INTO public.decisions VALUES (1, 'da2a06fd-46c3-4501-94a7-9f496a4fbfdf', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1798303551.5043786, DEFAULT);
INSERT INTO public.deliveries VALUES (1, 'b12b9550-2a66-4869-bc45-49424ad23413', 'cb210e53-4ebf-4298-bfa8-b129860b59d2', 'b12b9550-2a66-4869-bc45-49424ad23413', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798303551.128001', 1798303551.0541098, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (2, '199db49e-689d-4610-bb63-009e64b32d7d', 'cb210e53-4ebf-4298-bfa8-b129860b59d2', '199db49e-689d-4610-bb63-009e64b32d7d', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '199db49e-689d-4610-bb63-009e64b32d7d', 1798303551.0541098, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (3, 'a1d311cd-a3bb-4fc2-84c3-3c0bf62e2f07', '6b4025cb-941a-4508-80a9-f2b33dd3d88b', 'a1d311cd-a3bb-4fc2-84c3-3c0bf62e2f07', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798303551.249002', 1798303551.169321, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (4, '7aa5d8ad-844f-471f-90e2-1bde1f1d3949', '6b4025cb-941a-4508-80a9-f2b33dd3d88b', '7aa5d8ad-844f-471f-90e2-1bde1f1d3949', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '7aa5d8ad-844f-471f-90e2-1bde1f1d3949', 1798303551.169321, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (5, 'eaa7579f-19ab-457b-920a-b592347f7c0c', '05cd2057-c403-4acb-83db-a168cd9fc621', 'eaa7579f-19ab-457b-920a-b592347f7c0c', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798303551.317003', 1798303551.2544916, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (6, '509bd370-0277-480e-a7b7-2869b3d06f13', '05cd2057-c403-4acb-83db-a168cd9fc621', '509bd370-0277-480e-a7b7-2869b3d06f13', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '509bd370-0277-480e-a7b7-2869b3d06f13', 1798303551.2544916, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (7, '54e8777e-94f9-4c26-823a-2b59228e8665', 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', '54e8777e-94f9-4c26-823a-2b59228e8665', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798303552.010004', 1798303551.658875, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (8, 'a18b8c01-54f9-4a0f-8d95-c3dfdf92c446', 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', 'a18b8c01-54f9-4a0f-8d95-c3dfdf92c446', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, 'a18b8c01-54f9-4a0f-8d95-c3dfdf92c446', 1798303551.658875, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (10, '14ea62d4-beee-4731-bbd7-82a0bb49d6cb', '9e60fa48-494f-4eb3-83a8-388211c080a5', '14ea62d4-beee-4731-bbd7-82a0bb49d6cb', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '14ea62d4-beee-4731-bbd7-82a0bb49d6cb', 1798303552.0574193, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (9, 'da3481fb-2c7e-426f-a8f6-008e938f1a09', '9e60fa48-494f-4eb3-83a8-388211c080a5', 'da3481fb-2c7e-426f-a8f6-008e938f1a09', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798303552.137005', 1798303552.0574193, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (11, 'c09451d1-a8c6-4f48-bd20-e2220a3d57f2', 'baafe641-cf03-47b2-a25a-5673eb20f6a2', 'c09451d1-a8c6-4f48-bd20-e2220a3d57f2', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798303552.273008', 1798303552.2155306, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (12, 'de7615c1-786d-4b79-9163-15286941eb48', 'baafe641-cf03-47b2-a25a-5673eb20f6a2', 'de7615c1-786d-4b79-9163-15286941eb48', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, 'de7615c1-786d-4b79-9163-15286941eb48', 1798303552.2155306, NULL, NULL, NULL);
INSERT INTO public.events VALUES (1, 'asked', 1798303551.0541098, 'old', 'cb210e53-4ebf-4298-bfa8-b129860b59d2', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (2, 'delivered', 1798303551.133282, 'old', 'cb210e53-4ebf-4298-bfa8-b129860b59d2', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (3, 'asked', 1798303551.169321, 'old', '6b4025cb-941a-4508-80a9-f2b33dd3d88b', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (4, 'delivered', 1798303551.198611, 'old', 'cb210e53-4ebf-4298-bfa8-b129860b59d2', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (5, 'asked', 1798303551.2544916, 'old', '05cd2057-c403-4acb-83db-a168cd9fc621', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (6, 'delivered', 1798303551.2833798, 'old', '6b4025cb-941a-4508-80a9-f2b33dd3d88b', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (7, 'delivered', 1798303551.296992, 'old', '6b4025cb-941a-4508-80a9-f2b33dd3d88b', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (8, 'delivered', 1798303551.3325493, 'old', '05cd2057-c403-4acb-83db-a168cd9fc621', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (9, 'delivered', 1798303551.3410847, 'old', '05cd2057-c403-4acb-83db-a168cd9fc621', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (10, 'answered', 1798303551.354823, 'old', '05cd2057-c403-4acb-83db-a168cd9fc621', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack"}');
INSERT INTO public.events VALUES (11, 'task_started', 1798303551.4206727, 'old', NULL, '{"taskId":"aa4677ff-da8d-4e83-9c4f-0814964b1b9f","title":"A task"}');
INSERT INTO public.events VALUES (12, 'decision_recorded', 1798303551.5043786, 'old', NULL, '{"decisionId":"da2a06fd-46c3-4501-94a7-9f496a4fbfdf","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}');
INSERT INTO public.events VALUES (13, 'asked', 1798303551.658875, 'default', 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', '{"ref":"Q-4","question":"Refund order 1182?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (14, 'delivered', 1798303552.0184777, 'default', 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', '{"ref":"Q-4","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (15, 'asked', 1798303552.0574193, 'default', '9e60fa48-494f-4eb3-83a8-388211c080a5', '{"ref":"Q-5","question":"Allow Bash? npm test","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (16, 'delivered', 1798303552.0755584, 'default', 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', '{"ref":"Q-4","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (17, 'delivered', 1798303552.1414468, 'default', '9e60fa48-494f-4eb3-83a8-388211c080a5', '{"ref":"Q-5","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (18, 'delivered', 1798303552.1458843, 'default', '9e60fa48-494f-4eb3-83a8-388211c080a5', '{"ref":"Q-5","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (19, 'answered', 1798303552.16349, 'default', '9e60fa48-494f-4eb3-83a8-388211c080a5', '{"ref":"Q-5","text":"Allow for this session: this exact command","values":["allow_session"],"by":"UANA","via":"slack"}');
INSERT INTO public.events VALUES (20, 'asked', 1798303552.2155306, 'default', 'baafe641-cf03-47b2-a25a-5673eb20f6a2', '{"ref":"Q-6","question":"Allow refund?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (21, 'delivered', 1798303552.277917, 'default', 'baafe641-cf03-47b2-a25a-5673eb20f6a2', '{"ref":"Q-6","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (22, 'delivered', 1798303552.297804, 'default', 'baafe641-cf03-47b2-a25a-5673eb20f6a2', '{"ref":"Q-6","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (23, 'agent_connected', 1798303552.3368802, 'chat', NULL, '{"by":"ana@example.test","client":"Chat","routes":["default"]}');
INSERT INTO public.file_contents VALUES ('0c539571-e814-43c0-a0f5-e45be8c25c96', '\x89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c4890000000d4944415478da63fccfc0500f000485018084a98c210000000049454e44ae426082');
INSERT INTO public.file_uses VALUES ('a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', '0c539571-e814-43c0-a0f5-e45be8c25c96');
INSERT INTO public.files VALUES ('0c539571-e814-43c0-a0f5-e45be8c25c96', 'default', 'shot.png', 70, 'c414cd0e204de974f73753c7e28d7638e7b3691bb8b1a2bab6b25bb7fed7ce77', 1798303551.6187553);
INSERT INTO public.grants VALUES ('9e60fa48-494f-4eb3-83a8-388211c080a5', '22bd77a71bb9f438d6c644e4c83701809071535245f11d5dba8cec3ade3680e9', 'this exact command: npm test, in /srv', 0);
INSERT INTO public.marks VALUES ('upload:54e8777e-94f9-4c26-823a-2b59228e8665:0c539571-e814-43c0-a0f5-e45be8c25c96:False', 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', 1798303552.1483855, NULL);
INSERT INTO public.marks VALUES ('spent:ls2o8pxeX5O3xiOK', NULL, 1798303552.275673, NULL);
INSERT INTO public.oauth_tokens VALUES ('95c0493de785f2cef3ea75fdbd50ff873653e213ce9a8f3429f069770360892a', 'code', '0364007c493f684a9b4d276f694cf958', 'chat', '6f8b7d50675e20bbbefdd3b2999e4e6926bc5fb36035fb32559054dd32ed1fa3', '6f81c3d0cfaebb543856df0e0db4e5abe17668e43deeb8011cca746d5d4beab3', 'http://127.0.0.1:39197/mcp', 1798303852.3368802, 1798303552.3585067, '{"client_hash":"6f81c3d0cfaebb543856df0e0db4e5abe17668e43deeb8011cca746d5d4beab3","identity":"ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc","client_name":"Chat","publisher":null,"redirect":"http://127.0.0.1:1/callback","redirect_was_given":true,"challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","state":"s","scopes":[]}');
INSERT INTO public.oauth_tokens VALUES ('90001ac045c367e02e6ca99ba7e47898e202af2e40445193caaa2dd62520eb63', 'access', '0364007c493f684a9b4d276f694cf958', 'chat', '6f8b7d50675e20bbbefdd3b2999e4e6926bc5fb36035fb32559054dd32ed1fa3', '6f81c3d0cfaebb543856df0e0db4e5abe17668e43deeb8011cca746d5d4beab3', 'http://127.0.0.1:39197/mcp', 1800895552.3585067, NULL, '{"scopes":[]}');
INSERT INTO public.oauth_tokens VALUES ('343d8f16fcc7b00deba85229061ebcd2dc1a425a6d1687a7ed0400259c0e8ea4', 'refresh', '0364007c493f684a9b4d276f694cf958', 'chat', '6f8b7d50675e20bbbefdd3b2999e4e6926bc5fb36035fb32559054dd32ed1fa3', '6f81c3d0cfaebb543856df0e0db4e5abe17668e43deeb8011cca746d5d4beab3', 'http://127.0.0.1:39197/mcp', 1813855552.3585067, NULL, '{"scopes":[]}');
INSERT INTO public.open_counts VALUES ('agent:old', 2);
INSERT INTO public.open_counts VALUES ('agent:default', 2);
INSERT INTO public.open_counts VALUES ('route:default', 4);
INSERT INTO public.questions VALUES (1, 'cb210e53-4ebf-4298-bfa8-b129860b59d2', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1798303551.0541098, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (2, '6b4025cb-941a-4508-80a9-f2b33dd3d88b', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1798303551.169321, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (3, '05cd2057-c403-4acb-83db-a168cd9fc621', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1798303551.2544916, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1798303551.354823, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (4, 'a51e4f68-08b1-4cbf-bdc5-9a3da2c8216c', 'default', 'question', '14fc81051abfbdbb099935015abed1b88d600b2c9eab2385b6f4f6ac5ce588e6', NULL, 1798303551.658875, 'Refund order 1182?', NULL, '[{"label":"Refund","value":"Refund"},{"label":"Reject","value":"Reject","veto":true}]', false, true, NULL, false, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"amount","label":"Amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":0,"max":500,"is_json":false},{"name":"notify","label":"notify","type":"boolean","required":true,"description":null,"default":true,"options":[],"min":null,"max":null,"is_json":false}]', '[{"id":"0c539571-e814-43c0-a0f5-e45be8c25c96","name":"shot.png","size":70}]', NULL, NULL, NULL);
INSERT INTO public.questions VALUES (5, '9e60fa48-494f-4eb3-83a8-388211c080a5', 'default', 'permission', '3d38f2ebc35d5df746f63222c2556a649ed492c0e8054d27b642a50f0514cadf', NULL, 1798303552.0574193, 'Allow Bash? npm test', '```sh
npm test
```

```
(in the folder "/srv")
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: this exact command","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', false, true, NULL, false, 'blocking', 's1', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Allow for this session: this exact command","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1798303552.16349, 1798303552.1790738, 1798303552.0574193, NULL, NULL, NULL, NULL, NULL, NULL, 1798307152.16349, NULL);
INSERT INTO public.questions VALUES (6, 'baafe641-cf03-47b2-a25a-5673eb20f6a2', 'default', 'permission', 'ba8262d55cf97cb70224ed3cddbab244ea5cfc6ff6c5fcd976c1946ef10e3d6c', '
approval c1', 1798303552.2155306, 'Allow refund?', '```
amount: 120
to: ["sam"]
memo: "Late"
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true}]', false, true, NULL, false, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, 1798303552.2155306, NULL, NULL, NULL, '[{"name":"amount","label":"amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":null,"max":null,"is_json":false},{"name":"to","label":"to","type":"longtext","required":true,"description":"As JSON.","default":"[\n  \"sam\"\n]","options":[],"min":null,"max":null,"is_json":true},{"name":"memo","label":"memo","type":"text","required":false,"description":null,"default":"Late","options":[],"min":null,"max":null,"is_json":false}]', NULL, NULL, NULL, NULL);
INSERT INTO public.reply_tokens VALUES ('a12f3f0adcc72dad6e6ea04af3697b7304728c9303ba738ad7ff79dd69ba6a08', '199db49e-689d-4610-bb63-009e64b32d7d');
INSERT INTO public.reply_tokens VALUES ('bfc7e23dbb803c13ec2f48cf4d9224ff26efdbcfe37e9fd96cfbbf51a23ffec0', '7aa5d8ad-844f-471f-90e2-1bde1f1d3949');
INSERT INTO public.reply_tokens VALUES ('ee710b311198bd56bfe7a265d8240a1f5a864d9681839ac1720b0a251b61b04d', '509bd370-0277-480e-a7b7-2869b3d06f13');
INSERT INTO public.reply_tokens VALUES ('48f1437c723771c1846f0b37f1751764b23bc5c7c423fea96719a7b5737f830a', 'a18b8c01-54f9-4a0f-8d95-c3dfdf92c446');
INSERT INTO public.reply_tokens VALUES ('ee7c7b65109e51ef4b20870ea6db7a9758c72ebf20f39ee37ac61f6c17065daf', '14ea62d4-beee-4731-bbd7-82a0bb49d6cb');
INSERT INTO public.reply_tokens VALUES ('adb140d436ca46220740f9c3b096a3db6168e7d5846b8a804d8299ab64522efc', 'de7615c1-786d-4b79-9163-15286941eb48');
INSERT INTO public.runs VALUES ('e2ec82ca-c421-41bc-af17-805861b98aae', 'aa4677ff-da8d-4e83-9c4f-0814964b1b9f', 'old', 0, 1798304451.4206727, NULL);
INSERT INTO public.state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO public.state VALUES ('team', '{"people":{"UANA":[["slack","UANA"]],"UBEN":[["slack","UBEN"]],"ana@example.test":[["email","ana@example.test"]]},"routes":{"default":["UANA","UBEN","ana@example.test"]}}');
INSERT INTO public.state VALUES ('replicas', '{}');
INSERT INTO public.tasks VALUES ('aa4677ff-da8d-4e83-9c4f-0814964b1b9f', 'A task', NULL, NULL, 'old', 'claimed', 'e2ec82ca-c421-41bc-af17-805861b98aae', NULL, NULL, NULL, NULL, NULL, 1798303551.4206727, 1798303551.4206727, NULL);
INSERT INTO public.timers VALUES ('e2ec82ca-c421-41bc-af17-805861b98aae', 'lease', '', 0, 1798304451.4206727);
INSERT INTO public.timers VALUES ('9e60fa48-494f-4eb3-83a8-388211c080a5', 'grant', '', 0, 1798307152.16349);
SELECT pg_catalog.setval('public.decisions_number_seq', 1, true);
SELECT pg_catalog.setval('public.deliveries_number_seq', 12, true);
SELECT pg_catalog.setval('public.events_id_seq', 23, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 18, true);
SELECT pg_catalog.setval('public.questions_number_seq', 6, true);
SELECT pg_catalog.setval('public.sent_copies_number_seq', 1, false);
ALTER TABLE ONLY public.agent_keys
    ADD CONSTRAINT agent_keys_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY public.agent_keys
    ADD CONSTRAINT agent_keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (question_id);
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
ALTER TABLE ONLY public.file_contents
    ADD CONSTRAINT file_contents_pkey PRIMARY KEY (file_id);
ALTER TABLE ONLY public.file_uses
    ADD CONSTRAINT file_uses_pkey PRIMARY KEY (question_id, file_id);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (question_id);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.oauth_tokens
    ADD CONSTRAINT oauth_tokens_pkey PRIMARY KEY (token_hash);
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
ALTER TABLE ONLY public.sent_copies
    ADD CONSTRAINT sent_copies_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.signatures
    ADD CONSTRAINT signatures_pkey PRIMARY KEY (person);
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
CREATE INDEX files_by_agent ON public.files USING btree (agent, uploaded_at);
CREATE INDEX finished_tasks ON public.tasks USING btree (agent, finished_at) WHERE (finished_at IS NOT NULL);
CREATE INDEX ix_decisions_fingerprint ON public.decisions USING btree (fingerprint);
CREATE INDEX ix_file_uses_file_id ON public.file_uses USING btree (file_id);
CREATE INDEX ix_files_digest ON public.files USING btree (digest);
CREATE INDEX ix_grants_scope ON public.grants USING btree (scope);
CREATE INDEX ix_marks_question_id ON public.marks USING btree (question_id);
CREATE INDEX ix_oauth_tokens_grant_id ON public.oauth_tokens USING btree (grant_id);
CREATE INDEX ix_reply_tokens_delivery_id ON public.reply_tokens USING btree (delivery_id);
CREATE INDEX ix_sent_copies_delivery_id ON public.sent_copies USING btree (delivery_id);
CREATE INDEX ix_timers_due_at ON public.timers USING btree (due_at);
CREATE INDEX live_grants ON public.questions USING btree (granted_until) WHERE (granted_until IS NOT NULL);
CREATE UNIQUE INDEX one_live_run ON public.runs USING btree (task_id) WHERE (ended IS NULL);
CREATE UNIQUE INDEX one_open_copy ON public.questions USING btree (fingerprint) WHERE ((closed_at IS NULL) AND (idempotency_key IS NULL));
CREATE UNIQUE INDEX one_per_key ON public.questions USING btree (agent, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX open_by_agent ON public.questions USING btree (agent, closed_at, number) WHERE (closed_at IS NULL);
CREATE INDEX open_by_route ON public.questions USING btree (route, closed_at, number) WHERE (closed_at IS NULL);
CREATE INDEX outbox_by_agent ON public.outbox USING btree (lane, priority, agent, turn);
CREATE INDEX outbox_by_lane ON public.outbox USING btree (lane, priority, turn, id);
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
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_supersedes_id_fkey FOREIGN KEY (supersedes_id) REFERENCES public.decisions(id);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_task_id_fkey FOREIGN KEY (task_id) REFERENCES public.tasks(id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.file_contents
    ADD CONSTRAINT file_contents_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.files(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.file_uses
    ADD CONSTRAINT file_uses_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.files(id);
ALTER TABLE ONLY public.file_uses
    ADD CONSTRAINT file_uses_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reply_tokens
    ADD CONSTRAINT reply_tokens_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_task_id_fkey FOREIGN KEY (task_id) REFERENCES public.tasks(id);
ALTER TABLE ONLY public.sent_copies
    ADD CONSTRAINT sent_copies_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
