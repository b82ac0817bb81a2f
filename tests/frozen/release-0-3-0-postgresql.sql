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
CREATE FUNCTION public.add_to_count(counted text, change integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE free bigint;
BEGIN
    SELECT slot INTO free FROM open_counts WHERE key = counted LIMIT 1 FOR UPDATE SKIP LOCKED;
    INSERT INTO open_counts (key, slot, size) VALUES (counted, coalesce(free, txid_current()), change)
    ON CONFLICT (key, slot) DO UPDATE SET size = open_counts.size + change;
END $$;
CREATE FUNCTION public.check_open_count(counted text, most integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended('limit of ' || counted, 0));
    IF (SELECT sum(size) FROM open_counts WHERE key = counted) > most THEN
        RAISE serialization_failure USING MESSAGE = 'another ask has taken the last place';
    END IF;
END $$;
CREATE FUNCTION public.count_closed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
                    PERFORM add_to_count('agent:' || OLD.agent, -1), add_to_count('route:' || OLD.route, -1); RETURN NULL; END $$;
CREATE FUNCTION public.count_deleted() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
                    PERFORM add_to_count('agent:' || OLD.agent, -1), add_to_count('route:' || OLD.route, -1); RETURN NULL; END $$;
CREATE FUNCTION public.count_opened() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
                    PERFORM add_to_count('agent:' || NEW.agent, 1), add_to_count('route:' || NEW.route, 1); RETURN NULL; END $$;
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
    client_name character varying,
    disconnected boolean,
    session_owner character varying,
    tools character varying,
    admin boolean
);
CREATE TABLE public.agent_messages (
    number bigint NOT NULL,
    id character varying NOT NULL,
    question_id character varying NOT NULL,
    agent character varying NOT NULL,
    text text NOT NULL,
    attachments json NOT NULL,
    comments_before integer NOT NULL,
    at double precision NOT NULL,
    error text
);
CREATE SEQUENCE public.agent_messages_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.agent_messages_number_seq OWNED BY public.agent_messages.number;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.approvals (
    question_id character varying NOT NULL,
    input text NOT NULL,
    returned_at double precision,
    returned_to character varying,
    reported character varying,
    tool text,
    grant_id character varying,
    ends_if_abandoned boolean,
    nobody_reached boolean,
    circumstances json
);
CREATE TABLE public.comments (
    number bigint NOT NULL,
    question_id character varying NOT NULL,
    text text NOT NULL,
    by character varying NOT NULL,
    via character varying NOT NULL,
    at double precision NOT NULL,
    id character varying,
    returned_at double precision,
    mailed boolean,
    sounds_automatic boolean,
    unproven boolean,
    has_expired boolean
);
CREATE SEQUENCE public.comments_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.comments_number_seq OWNED BY public.comments.number;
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
    out_of_reach boolean,
    without_files boolean,
    cause character varying,
    CONSTRAINT known_state CHECK (((state)::text = ANY ((ARRAY['queued'::character varying, 'sent'::character varying, 'failed'::character varying])::text[])))
);
CREATE SEQUENCE public.deliveries_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_number_seq OWNED BY public.deliveries.number;
CREATE TABLE public.drafts (
    message_key character varying NOT NULL,
    question_id character varying NOT NULL,
    author character varying NOT NULL,
    text text NOT NULL,
    id character varying,
    at double precision,
    is_comment boolean,
    suggested integer
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    type character varying NOT NULL,
    at double precision NOT NULL,
    agent character varying,
    question_id character varying,
    details json NOT NULL,
    prev character varying,
    hash character varying,
    mac character varying,
    sealed character varying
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
CREATE TABLE public.form_receipts (
    key character varying NOT NULL,
    question_id character varying NOT NULL,
    content_hash character varying,
    kind character varying NOT NULL,
    message text NOT NULL,
    words text NOT NULL,
    version integer
);
CREATE TABLE public.granted_calls (
    key character varying NOT NULL,
    question_id character varying NOT NULL,
    fingerprint character varying NOT NULL,
    returned_at double precision NOT NULL,
    reported boolean NOT NULL
);
CREATE TABLE public.grants (
    question_id character varying NOT NULL,
    scope character varying NOT NULL,
    covers text NOT NULL,
    wider_scope character varying,
    wider_covers text
);
CREATE TABLE public.hook_waits (
    key character varying NOT NULL,
    question_id character varying NOT NULL,
    asked json NOT NULL
);
CREATE TABLE public.interruptions (
    question_id character varying NOT NULL,
    key character varying NOT NULL,
    waiter_id character varying,
    comments_known integer NOT NULL
);
CREATE TABLE public.marks (
    key character varying NOT NULL,
    question_id character varying,
    at double precision NOT NULL
);
CREATE TABLE public.new_events (
    number bigint NOT NULL,
    type character varying NOT NULL,
    at double precision NOT NULL,
    agent character varying,
    question_id character varying,
    details json NOT NULL,
    needs_webhook boolean NOT NULL,
    mac character varying
);
CREATE SEQUENCE public.new_events_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.new_events_number_seq OWNED BY public.new_events.number;
CREATE TABLE public.news (
    question_id character varying NOT NULL,
    session_id character varying NOT NULL,
    due_at double precision NOT NULL,
    told_at double precision
);
CREATE TABLE public.oauth_tokens (
    token_hash character varying NOT NULL,
    kind character varying NOT NULL,
    consent_id character varying NOT NULL,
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
    slot bigint NOT NULL,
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
CREATE TABLE public.page_entries (
    question_id character varying NOT NULL,
    person_id character varying NOT NULL,
    entries json NOT NULL
);
CREATE TABLE public.placements (
    subject character varying NOT NULL,
    route character varying NOT NULL
);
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
    status character varying NOT NULL,
    outcome json,
    closed_at double precision,
    first_returned_at double precision,
    collected_at double precision,
    held_until double precision,
    unconfirmed_replies json,
    wait_ended_at double precision,
    fields json,
    attachments json,
    execution_note text,
    granted_until double precision,
    unclaimed boolean,
    grant_uses integer,
    taken_back boolean,
    granted_by character varying,
    comment_count integer,
    default_withdrawn_by character varying,
    message_count integer,
    session_id character varying,
    pickup character varying,
    only_for json,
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
CREATE TABLE public.removed_events (
    id bigint NOT NULL,
    prev character varying NOT NULL,
    digest character varying NOT NULL,
    hash character varying NOT NULL,
    key character varying NOT NULL,
    signature character varying NOT NULL
);
CREATE TABLE public.reply_tokens (
    token_hash character varying NOT NULL,
    delivery_id character varying NOT NULL,
    read_back character varying
);
CREATE TABLE public.rule_counts (
    rule character varying NOT NULL,
    decision character varying NOT NULL,
    route character varying NOT NULL,
    uses integer NOT NULL,
    last_used_at double precision NOT NULL
);
CREATE TABLE public.rule_uses (
    number bigint NOT NULL,
    rule character varying NOT NULL,
    nth integer NOT NULL,
    at double precision NOT NULL
);
CREATE SEQUENCE public.rule_uses_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rule_uses_number_seq OWNED BY public.rule_uses.number;
CREATE TABLE public.ruled_calls (
    key character varying NOT NULL,
    rule character varying NOT NULL,
    fingerprint character varying NOT NULL,
    returned_at double precision NOT NULL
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
    texts json NOT NULL,
    is_card boolean
);
CREATE SEQUENCE public.sent_copies_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sent_copies_number_seq OWNED BY public.sent_copies.number;
CREATE TABLE public.sessions (
    number bigint NOT NULL,
    id character varying NOT NULL,
    agent character varying NOT NULL,
    folder character varying,
    host character varying,
    client character varying,
    can_wake boolean,
    is_followed boolean,
    activity character varying NOT NULL,
    started_at double precision NOT NULL,
    seen_at double precision NOT NULL,
    watched_until double precision,
    ended_at double precision,
    was_lost boolean,
    stopped_by character varying,
    stop_is_confirmed boolean,
    was_interrupted boolean,
    resumed_by character varying,
    last_message text,
    notice_id character varying,
    last_news text,
    last_news_key character varying
);
CREATE SEQUENCE public.sessions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sessions_number_seq OWNED BY public.sessions.number;
CREATE TABLE public.sign_in_pages (
    name character varying NOT NULL,
    address text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.sign_in_requests (
    number bigint NOT NULL,
    person_id character varying NOT NULL,
    from_card boolean NOT NULL,
    at double precision NOT NULL
);
CREATE SEQUENCE public.sign_in_requests_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sign_in_requests_number_seq OWNED BY public.sign_in_requests.number;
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
CREATE TABLE public.terminal_prompts (
    key character varying NOT NULL,
    question_id character varying NOT NULL,
    asked json NOT NULL,
    needs_allow boolean NOT NULL,
    edit_note text
);
CREATE TABLE public.timers (
    subject character varying NOT NULL,
    kind character varying NOT NULL,
    person character varying NOT NULL,
    step integer NOT NULL,
    due_at double precision NOT NULL
);
CREATE TABLE public.twin_messages (
    message_id character varying NOT NULL,
    delivery_id character varying NOT NULL
);
CREATE TABLE public.typed_entries (
    question_id character varying NOT NULL,
    person character varying NOT NULL,
    unproven boolean NOT NULL,
    entries json NOT NULL
);
ALTER TABLE ONLY public.agent_messages ALTER COLUMN number SET DEFAULT nextval('public.agent_messages_number_seq'::regclass);
ALTER TABLE ONLY public.comments ALTER COLUMN number SET DEFAULT nextval('public.comments_number_seq'::regclass);
ALTER TABLE ONLY public.decisions ALTER COLUMN number SET DEFAULT nextval('public.decisions_number_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN number SET DEFAULT nextval('public.deliveries_number_seq'::regclass);
ALTER TABLE ONLY public.events ALTER COLUMN id SET DEFAULT nextval('public.events_id_seq'::regclass);
ALTER TABLE ONLY public.new_events ALTER COLUMN number SET DEFAULT nextval('public.new_events_number_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.questions ALTER COLUMN number SET DEFAULT nextval('public.questions_number_seq'::regclass);
ALTER TABLE ONLY public.rule_uses ALTER COLUMN number SET DEFAULT nextval('public.rule_uses_number_seq'::regclass);
ALTER TABLE ONLY public.sent_copies ALTER COLUMN number SET DEFAULT nextval('public.sent_copies_number_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN number SET DEFAULT nextval('public.sessions_number_seq'::regclass);
ALTER TABLE ONLY public.sign_in_requests ALTER COLUMN number SET DEFAULT nextval('public.sign_in_requests_number_seq'::regclass);
INSERT INTO public.agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1798732439.125787, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agent_keys VALUES ('old', '687be011314de2335519ea3e43aa143cd3b02e523edec12f690757d1267ec806', NULL, '[]', 1798732441.2653456, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.agent_keys VALUES ('chat', 'efaa2f984480824980a717f51cadf363858f464deb2662fbb1d6706364ad0ba1', 50, '["default"]', 1798732446.7801259, NULL, 'ana@example.test', 'ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc', 'Chat', NULL, NULL, NULL, NULL);
INSERT INTO public.agent_keys VALUES ('ops', '30900a61ba29abb2da9446e093efdffc246908e2cb0ae8f952a805956ece35c5', NULL, '[]', 1798732447.339118, NULL, NULL, NULL, NULL, NULL, NULL, NULL, true);
INSERT INTO public.alembic_version VALUES ('0018');
INSERT INTO public.approvals VALUES ('01a2ccce-f372-7fde-b5b6-14311f82f588', '{"command": "npm test"}', 1798732444.8747573, NULL, NULL, 'Bash', NULL, false, NULL, '{"server":null,"isOwnTool":true,"folder":"/srv","sessionFolder":"/srv","needsNamedTool":false}');
INSERT INTO public.approvals VALUES ('01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', '{"amount": 120, "to": ["sam"], "memo": "Late"}', NULL, NULL, NULL, 'refund', NULL, false, NULL, '{"server":null,"isOwnTool":true,"folder":null,"sessionFolder":null,"needsNamedTool":false}');
INSERT INTO public.comments VALUES (1, '01a2ccce-fcb9-75d5-b06f-fc0e52410307', 'What does it cost?', 'UANA', 'slack', 1798732447.046044, 'c_c20b82a189', NULL, false, false, false, NULL);
INSERT INTO public.decisions VALUES (1, '26180e11-f32a-4ee2-b2e5-e89c3c8172d7', 'madr', 'accepted', 'The queue lives in SQL', 'One store to operate.', '{"context":null,"options":[],"consequences":null,"confirmation":null}', NULL, NULL, NULL, 'old', 'agent', 'fea21c72304dd310079aeb220819bec86498bdc0c4ca1208b2142e65167e4ef1', 'the queue lives in sql the queue lives in sql one store to operate', 1798732443.3943172, DEFAULT);
INSERT INTO public.deliveries VALUES (1, '01a2ccce-e760-7b17-8164-8ac54f5bd9b3', '01a2ccce-e74e-79c4-857d-c2b932c3a482', '01a2ccce-e760-7b17-8164-8ac54f5bd9b3', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732441.685001', 1798732441.4221244, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (2, '01a2ccce-e777-7531-bbaa-fc109286d09b', '01a2ccce-e74e-79c4-857d-c2b932c3a482', '01a2ccce-e777-7531-bbaa-fc109286d09b', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-e777-7531-bbaa-fc109286d09b', 1798732441.4221244, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (3, '01a2ccce-e8bc-7510-b156-d49a1092d39c', '01a2ccce-e8aa-7b32-9e38-7a11ddf44ff9', '01a2ccce-e8bc-7510-b156-d49a1092d39c', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732441.920002', 1798732441.770641, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (4, '01a2ccce-e8bd-798e-ae49-29e43d57467a', '01a2ccce-e8aa-7b32-9e38-7a11ddf44ff9', '01a2ccce-e8bd-798e-ae49-29e43d57467a', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-e8bd-798e-ae49-29e43d57467a', 1798732441.770641, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (5, '01a2ccce-e9cf-7d6b-a5cf-264574e12da2', '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', '01a2ccce-e9cf-7d6b-a5cf-264574e12da2', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732442.203003', 1798732442.0562363, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (6, '01a2ccce-e9d0-7c6b-a487-5d421b41a148', '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', '01a2ccce-e9d0-7c6b-a487-5d421b41a148', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-e9d0-7c6b-a487-5d421b41a148', 1798732442.0562363, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (7, '01a2ccce-f1bf-75e6-9d41-40c260786b51', '01a2ccce-f1a8-728b-b9d8-84080a211ebe', '01a2ccce-f1bf-75e6-9d41-40c260786b51', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732444.267004', 1798732444.0700738, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (8, '01a2ccce-f1c3-7e8f-84df-e73cc7a41bd9', '01a2ccce-f1a8-728b-b9d8-84080a211ebe', '01a2ccce-f1c3-7e8f-84df-e73cc7a41bd9', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-f1c3-7e8f-84df-e73cc7a41bd9', 1798732444.0700738, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (9, '01a2ccce-f377-7d33-8c8f-9b77e64baebe', '01a2ccce-f372-7fde-b5b6-14311f82f588', '01a2ccce-f377-7d33-8c8f-9b77e64baebe', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732444.610006', 1798732444.4870942, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (10, '01a2ccce-f378-775c-94b9-e3ef2068b0a2', '01a2ccce-f372-7fde-b5b6-14311f82f588', '01a2ccce-f378-775c-94b9-e3ef2068b0a2', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-f378-775c-94b9-e3ef2068b0a2', 1798732444.4870942, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (11, '01a2ccce-f5de-72d4-885e-d5d239995173', '01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', '01a2ccce-f5de-72d4-885e-d5d239995173', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732446.212008', 1798732445.134299, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (12, '01a2ccce-f5df-7afe-a39f-1f857155b917', '01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', '01a2ccce-f5df-7afe-a39f-1f857155b917', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-f5df-7afe-a39f-1f857155b917', 1798732445.134299, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (13, '01a2ccce-fcbe-7e4c-a17c-f1de50fabd0b', '01a2ccce-fcb9-75d5-b06f-fc0e52410307', '01a2ccce-fcbe-7e4c-a17c-f1de50fabd0b', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798732446.949009', 1798732446.903056, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (14, '01a2ccce-fcbf-70c0-a12b-190bfb99c107', '01a2ccce-fcb9-75d5-b06f-fc0e52410307', '01a2ccce-fcbf-70c0-a12b-190bfb99c107', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '01a2ccce-fcbf-70c0-a12b-190bfb99c107', 1798732446.903056, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.events VALUES (1, 'record_started', 1798732439.125787, NULL, NULL, '{"key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","earlierEvents":0}', '0000000000000000000000000000000000000000000000000000000000000000', '418d11fc37aa4ea6e3ae4f33573dd261392fef38a01cdd582803b15dd2c80cd0', 'lqkwwrdjufudu2mzvpciqdvtdu', NULL);
INSERT INTO public.events VALUES (2, 'key_added', 1798732439.125787, NULL, NULL, '{"name":"default","admin":false,"state":"working","routes":[],"by":"the settings","via":"settings"}', '418d11fc37aa4ea6e3ae4f33573dd261392fef38a01cdd582803b15dd2c80cd0', '3ae6ef2709e612e8456b76e8307c5600575ee3e43c85750e0dc2c82a0371703f', 'wj4fnl65ezhnezoq3aw4s2kqwu', NULL);
INSERT INTO public.events VALUES (3, 'team_changed', 1798732439.125787, NULL, NULL, '{"people":{"UANA":{"addresses":{"slack":"UANA"},"timezone":"UTC","in_file":false},"UBEN":{"addresses":{"slack":"UBEN"},"timezone":"UTC","in_file":false},"ana@example.test":{"addresses":{"email":"ana@example.test"},"timezone":"UTC","in_file":false}},"routes":{"default":{"ask":["UANA","UBEN","ana@example.test"],"groups":{"slack":"C1"},"quorum":1,"allow_relay":true,"irreversible":false,"self_approval":true,"verified":false,"max_reminders":5,"only_at":[["email","ana@example.test"],["slack","UANA"],["slack","UBEN"]]}}}', '3ae6ef2709e612e8456b76e8307c5600575ee3e43c85750e0dc2c82a0371703f', '8c10741d91754e7b2fed8a9fdc81ce1b1f774c760d95d425c4d29da1bf2f1c43', 'cjc4dp7eux2sqkszhccgxlukou', NULL);
INSERT INTO public.events VALUES (4, 'checkpoint', 1798732441.151659, NULL, NULL, '{"lastId":3,"lastHash":"8c10741d91754e7b2fed8a9fdc81ce1b1f774c760d95d425c4d29da1bf2f1c43","key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","signature":"b5063b0062e8c19f4203a4ba22c54073c2f0ce15e7567b6281a6e0c36d4192e20fba966c06050886356a55bfda2a4665897a44bbf47eccb1afe77c7ad8d01308"}', '8c10741d91754e7b2fed8a9fdc81ce1b1f774c760d95d425c4d29da1bf2f1c43', '92e1f7b5a3924370da6b914e7b5d1fb0944210372de3ba6960f9ce4b79ed4b64', 'rptlqmmqbwjd3wqfee5naqczuy', NULL);
INSERT INTO public.events VALUES (5, 'asked', 1798732441.4221244, 'old', '01a2ccce-e74e-79c4-857d-c2b932c3a482', '{"ref":"Q-1","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', '92e1f7b5a3924370da6b914e7b5d1fb0944210372de3ba6960f9ce4b79ed4b64', 'f90e3a976e3e5379ccb512bea14d2c6bf6b0b722c392f57b5983ba5cd4b3d65f', 'a2oizpxrw3g6pt744zk3nsfae4', NULL);
INSERT INTO public.events VALUES (6, 'delivered', 1798732441.7152278, 'old', '01a2ccce-e74e-79c4-857d-c2b932c3a482', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}', 'f90e3a976e3e5379ccb512bea14d2c6bf6b0b722c392f57b5983ba5cd4b3d65f', '68f824683af4fcbd4543af2ad56a082f2b8354c8a331eff90f59641deec6e123', '5ciuzn44c4j3qi2uabeddmjqbe', NULL);
INSERT INTO public.events VALUES (7, 'asked', 1798732441.770641, 'old', '01a2ccce-e8aa-7b32-9e38-7a11ddf44ff9', '{"ref":"Q-2","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', '68f824683af4fcbd4543af2ad56a082f2b8354c8a331eff90f59641deec6e123', 'b7d118f9c2a9b99a6bf74e2a0383d661fce98a08faa06b278791a18da138c1ea', '2vqnokjkni4bjipohopfrnulva', NULL);
INSERT INTO public.events VALUES (8, 'delivered', 1798732441.8863773, 'old', '01a2ccce-e74e-79c4-857d-c2b932c3a482', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'b7d118f9c2a9b99a6bf74e2a0383d661fce98a08faa06b278791a18da138c1ea', '1c809aa47080577a8e356bf2b04a434a7c373e4fc0c6ec76a67cb980acd4fd14', 'obliqlt3k6nnhzkxzqcia4rb4y', NULL);
INSERT INTO public.events VALUES (9, 'delivered', 1798732441.9487054, 'old', '01a2ccce-e8aa-7b32-9e38-7a11ddf44ff9', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '1c809aa47080577a8e356bf2b04a434a7c373e4fc0c6ec76a67cb980acd4fd14', 'fd20f78bb8862301e5ca5b9d7f358885ebe516b6beb40b2977f201b9ec7800e4', 'opnx52fzvsgdno2hcsjaahhdgm', NULL);
INSERT INTO public.events VALUES (10, 'asked', 1798732442.0562363, 'old', '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', '{"ref":"Q-3","question":"Where should release 2.4 go?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'fd20f78bb8862301e5ca5b9d7f358885ebe516b6beb40b2977f201b9ec7800e4', '12cdbccc2d0859d226b33217a523a2c06d3c1fda4adb13774389e0675b0ec16c', '4jajsqwdc6igg2zl5yhrlzpnbe', NULL);
INSERT INTO public.events VALUES (11, 'delivered', 1798732442.1460905, 'old', '01a2ccce-e8aa-7b32-9e38-7a11ddf44ff9', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '12cdbccc2d0859d226b33217a523a2c06d3c1fda4adb13774389e0675b0ec16c', '95a3d75a5e5c1b8ed12a947bb3685aef8eee42fdc6ed10e0ef2ec9f7da1a55dc', 'flbvpz6brm3rtzw54pdcszcrs4', NULL);
INSERT INTO public.events VALUES (12, 'delivered', 1798732442.2408643, 'old', '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}', '95a3d75a5e5c1b8ed12a947bb3685aef8eee42fdc6ed10e0ef2ec9f7da1a55dc', '526349a7fd05930527e7616a510c59b80aad8f6b6d0db85a43523c6cc456c963', 'sbtgzbxqaz435bvejwewnvbvi4', NULL);
INSERT INTO public.events VALUES (13, 'delivered', 1798732442.6179779, 'old', '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '526349a7fd05930527e7616a510c59b80aad8f6b6d0db85a43523c6cc456c963', '913341c86d8a8944a51588544442dce02be9c2d49b7cf12e20745ceb1592560f', 'occpejuk7j4qy3hjmkc24zygsq', NULL);
INSERT INTO public.events VALUES (14, 'answered', 1798732442.6747324, 'old', '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', '{"ref":"Q-3","text":"Staging","values":["staging"],"by":"UANA","via":"slack","address":"UANA"}', '913341c86d8a8944a51588544442dce02be9c2d49b7cf12e20745ceb1592560f', '702ccc9f2e973649df19d0818118ffb557bb3e04993962ffbe82b771001f06ac', 'x5mcf3mhogbasfwm3es4iocgvi', NULL);
INSERT INTO public.events VALUES (15, 'task_started', 1798732443.0604763, 'old', NULL, '{"taskId":"b54ffdc0-71e9-41d3-a584-41c506d31753","title":"A task"}', '702ccc9f2e973649df19d0818118ffb557bb3e04993962ffbe82b771001f06ac', '66af35da3ad4333dbf1a645a00352a1a99506589c40bd88b5961bbfc4499ef75', 'ezlxgxb2cnvlflpygsunpw3c4e', NULL);
INSERT INTO public.events VALUES (16, 'decision_recorded', 1798732443.3943172, 'old', NULL, '{"decisionId":"26180e11-f32a-4ee2-b2e5-e89c3c8172d7","by":"old","via":"agent","taskId":null,"kind":"madr","status":"accepted","title":"The queue lives in SQL"}', '66af35da3ad4333dbf1a645a00352a1a99506589c40bd88b5961bbfc4499ef75', 'be629df51eeb0dfa3e6cb348cf54c6e93671feca6f393f7fadc88cbb6a739641', '32jguwon26swdaskj2kdt7ydhe', NULL);
INSERT INTO public.events VALUES (17, 'asked', 1798732444.0700738, 'default', '01a2ccce-f1a8-728b-b9d8-84080a211ebe', '{"ref":"Q-4","question":"Refund order 1182?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'be629df51eeb0dfa3e6cb348cf54c6e93671feca6f393f7fadc88cbb6a739641', 'e9e89e8d441e7896452b4b6abaafc0a2605b02d760dfd9f39ea3ede3d6782f88', 'jtty6auvhyzfssu7lgczwb3ogq', NULL);
INSERT INTO public.events VALUES (18, 'delivered', 1798732444.3009455, 'default', '01a2ccce-f1a8-728b-b9d8-84080a211ebe', '{"ref":"Q-4","channel":"slack","to":"C1","people":["UANA","UBEN"]}', 'e9e89e8d441e7896452b4b6abaafc0a2605b02d760dfd9f39ea3ede3d6782f88', 'c085461dee26f434c7c0c53ce855ad5946c5bca15f7f24aeca82e6a2e7c9240c', 'nruzjla5qvntxwdsbailozycgq', NULL);
INSERT INTO public.events VALUES (19, 'asked', 1798732444.4870942, 'default', '01a2ccce-f372-7fde-b5b6-14311f82f588', '{"ref":"Q-5","question":"Allow Bash? npm test","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"],"call":{"tool":"Bash","input":"{\"command\": \"npm test\"}","folder":"/srv"}}', 'c085461dee26f434c7c0c53ce855ad5946c5bca15f7f24aeca82e6a2e7c9240c', 'b9f3389d724a3e8fc857acd5d41cbb39571e481a351ddbece142f279e8b5cb31', 'i33ia56y7zvjl4ync7nwt2iy5a', NULL);
INSERT INTO public.events VALUES (20, 'delivered', 1798732444.5982208, 'default', '01a2ccce-f1a8-728b-b9d8-84080a211ebe', '{"ref":"Q-4","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'b9f3389d724a3e8fc857acd5d41cbb39571e481a351ddbece142f279e8b5cb31', 'e56e9494ee10f8001c9ecba0f7f9c8602d537af92743cfc5deacb945d4bd81cd', 'cp2scwh5wl4l3hzcofwhlasuey', NULL);
INSERT INTO public.events VALUES (21, 'delivered', 1798732444.61864, 'default', '01a2ccce-f372-7fde-b5b6-14311f82f588', '{"ref":"Q-5","channel":"slack","to":"C1","people":["UANA","UBEN"]}', 'e56e9494ee10f8001c9ecba0f7f9c8602d537af92743cfc5deacb945d4bd81cd', 'de93cfd67236b923a4d8bc9cf81f3db5de071924939974c19ac1c9ad86a27298', 'fstjpxalbnmw4ydrwfka5humki', NULL);
INSERT INTO public.events VALUES (23, 'answered', 1798732444.7853606, 'default', '01a2ccce-f372-7fde-b5b6-14311f82f588', '{"ref":"Q-5","text":"Allow for this session: this exact call","values":["allow_session"],"by":"UANA","via":"slack","address":"UANA"}', 'a49716ced4fd537532beca825b9aa81a08688298ea535f6ab26c9dd9762343cb', '10013a929d11f45d44b365a99e2f408bfb36a21f7dbb169ee18b5a0ba2d30e6f', 'nt6rxxojbug4d6lwfa3b4qcjnq', NULL);
INSERT INTO public.events VALUES (22, 'delivered', 1798732444.7560809, 'default', '01a2ccce-f372-7fde-b5b6-14311f82f588', '{"ref":"Q-5","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', 'de93cfd67236b923a4d8bc9cf81f3db5de071924939974c19ac1c9ad86a27298', 'a49716ced4fd537532beca825b9aa81a08688298ea535f6ab26c9dd9762343cb', 'jwz4j6q6pzefbebguo3ucfis4a', NULL);
INSERT INTO public.events VALUES (26, 'delivered', 1798732446.3699331, 'default', '01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', '{"ref":"Q-6","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '0a97f14a7d8b7c089591d259a3fe640222dc2300d33fd8a37ee8cb0409489ea3', 'e6bd320d57b9a5bc7b2990b54f155dcaad6aadfa0a0873daf6f8522972c8315e', '57kzr5hogxhp3wkhvetplx2lve', NULL);
INSERT INTO public.events VALUES (27, 'key_added', 1798732446.7801259, NULL, NULL, '{"name":"chat","admin":false,"state":"working","routes":["default"],"by":"ana@example.test","via":"oauth","maxHold":50,"connectedBy":"ana@example.test","client":"Chat"}', 'e6bd320d57b9a5bc7b2990b54f155dcaad6aadfa0a0873daf6f8522972c8315e', 'f4cb3c981b5f47c4ae8e01ae26a24bb6068b25199a9275c0a6a2b55f67464be1', 'illp673aihct2hcjk4pmumz3de', NULL);
INSERT INTO public.events VALUES (28, 'agent_connected', 1798732446.7801259, 'chat', NULL, '{"by":"ana@example.test","client":"Chat","routes":["default"]}', 'f4cb3c981b5f47c4ae8e01ae26a24bb6068b25199a9275c0a6a2b55f67464be1', 'd6dcb08456e8ce331d8aa90923d6e1685afe4655b8702420f7a6db822c0d1a62', 'webdgemzt64csb64zchmtfrjx4', NULL);
INSERT INTO public.events VALUES (31, 'delivered', 1798732447.0306711, 'default', '01a2ccce-fcb9-75d5-b06f-fc0e52410307', '{"ref":"Q-7","channel":"email","to":"ana@example.test","people":["ana@example.test"]}', '3232074b318343abb95fb6eadd4dac9fbca027fd847e2cec3c3760e9ce8e2ca3', 'e56ecbbc005c7c3beb38f7395d330424ebd706fa79848f0e458a345536098688', '4ql5lcqcatuhscbog2ue3qhg5m', NULL);
INSERT INTO public.events VALUES (32, 'commented', 1798732447.047579, 'default', '01a2ccce-fcb9-75d5-b06f-fc0e52410307', '{"ref":"Q-7","by":"UANA","via":"slack","text":"What does it cost?","commentId":"c_c20b82a189"}', 'e56ecbbc005c7c3beb38f7395d330424ebd706fa79848f0e458a345536098688', '7d95138740a1dd1944a003facb4fa81acdf04a59e7682b92f27d25dfddf45ba6', 'wabraplkyyy2wr4grr7vt4g6aa', NULL);
INSERT INTO public.events VALUES (24, 'asked', 1798732445.134299, 'default', '01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', '{"ref":"Q-6","question":"Allow refund?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"],"call":{"tool":"refund","input":"{\"amount\": 120, \"to\": [\"sam\"], \"memo\": \"Late\"}","callId":"c1"}}', '10013a929d11f45d44b365a99e2f408bfb36a21f7dbb169ee18b5a0ba2d30e6f', 'c7d8e8f0573d32bf92d5677d6bed09931fdada7b22301fc38f6bf07506c07ec3', '73gmujp2sdtlfysizt5y2dx4we', NULL);
INSERT INTO public.events VALUES (25, 'delivered', 1798732446.2390032, 'default', '01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', '{"ref":"Q-6","channel":"slack","to":"C1","people":["UANA","UBEN"]}', 'c7d8e8f0573d32bf92d5677d6bed09931fdada7b22301fc38f6bf07506c07ec3', '0a97f14a7d8b7c089591d259a3fe640222dc2300d33fd8a37ee8cb0409489ea3', 'rwqdqkimcdzbtvj6b46z3j65gy', NULL);
INSERT INTO public.events VALUES (29, 'asked', 1798732446.903056, 'default', '01a2ccce-fcb9-75d5-b06f-fc0e52410307', '{"ref":"Q-7","question":"From a session?","kind":"question","route":"default","people":["UANA","UBEN","ana@example.test"]}', 'd6dcb08456e8ce331d8aa90923d6e1685afe4655b8702420f7a6db822c0d1a62', 'fe37878b75241d1ed76be2dcb3aa7f2765829c104fb344e1baa9a9317663fdd1', 'pjh4234t5srhqecbvteh4kkr2m', NULL);
INSERT INTO public.events VALUES (30, 'delivered', 1798732446.953029, 'default', '01a2ccce-fcb9-75d5-b06f-fc0e52410307', '{"ref":"Q-7","channel":"slack","to":"C1","people":["UANA","UBEN"]}', 'fe37878b75241d1ed76be2dcb3aa7f2765829c104fb344e1baa9a9317663fdd1', '3232074b318343abb95fb6eadd4dac9fbca027fd847e2cec3c3760e9ce8e2ca3', 'ugbip5ibngnf7tuax3barrrkgy', NULL);
INSERT INTO public.events VALUES (33, 'key_added', 1798732447.339118, NULL, NULL, '{"name":"ops","admin":true,"state":"working","routes":[],"by":"the operator","via":"command"}', '7d95138740a1dd1944a003facb4fa81acdf04a59e7682b92f27d25dfddf45ba6', 'b7f92612f6986e4e699ec2724775bb74d4ea86537a4e38c4d3cb561622f890d3', 'rdzdlzfqlhhnlg4mty6yyxdcny', NULL);
INSERT INTO public.events VALUES (34, 'checkpoint', 1798732447.6824174, NULL, NULL, '{"lastId":33,"lastHash":"b7f92612f6986e4e699ec2724775bb74d4ea86537a4e38c4d3cb561622f890d3","key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","signature":"1c7b4fcfbd839893fa894a096e7b87626c1413f53cc4e33254279d8d32649689658ddc966babab5743f0415d7d9e9a521ce92e70a75c8c125b467b2e08f6c601"}', 'b7f92612f6986e4e699ec2724775bb74d4ea86537a4e38c4d3cb561622f890d3', '7c5648ad469bb4c205d54a9f92ab58d7a5da94f839c3dede48676429942fa84e', 'xfnupqlfhm2yraqlayrn4bpuc4', NULL);
INSERT INTO public.file_contents VALUES ('83469831-6d8a-40e3-9790-4702201fbac5', '\x89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c4890000000d4944415478da63fccfc0500f000485018084a98c210000000049454e44ae426082');
INSERT INTO public.file_uses VALUES ('01a2ccce-f1a8-728b-b9d8-84080a211ebe', '83469831-6d8a-40e3-9790-4702201fbac5');
INSERT INTO public.files VALUES ('83469831-6d8a-40e3-9790-4702201fbac5', 'default', 'shot.png', 70, 'c414cd0e204de974f73753c7e28d7638e7b3691bb8b1a2bab6b25bb7fed7ce77', 1798732443.9889758);
INSERT INTO public.grants VALUES ('01a2ccce-f372-7fde-b5b6-14311f82f588', '22bd77a71bb9f438d6c644e4c83701809071535245f11d5dba8cec3ade3680e9', 'this exact call: Bash {"command": "npm test"}', '29de35e098a9a8f054a6ab1e492ec9f933133d757bf6c051617bcac9713b7539', 'tests, linters and builds in /srv');
INSERT INTO public.marks VALUES ('upload:01a2ccce-f1bf-75e6-9d41-40c260786b51:83469831-6d8a-40e3-9790-4702201fbac5:False', '01a2ccce-f1a8-728b-b9d8-84080a211ebe', 1798732444.5597804);
INSERT INTO public.marks VALUES ('spent:x2jU2x0QHDS-TE9n', NULL, 1798732446.2608957);
INSERT INTO public.news VALUES ('01a2ccce-fcb9-75d5-b06f-fc0e52410307', '51dbc1363da721de5f40a6bfc0b245a6', 1798732447.547579, NULL);
INSERT INTO public.oauth_tokens VALUES ('e96edfabcf08726ce3d9ac43f7cc41089f1cf2f92f5de414c171506d8f44133a', 'code', 'adc841775a8079898a9b2904fe9592d8', 'chat', 'efaa2f984480824980a717f51cadf363858f464deb2662fbb1d6706364ad0ba1', 'd12fb3c1b5004be866b693428f0a760c9a72531604a65ee4d7ce7d924de6fa6f', 'http://127.0.0.1:33489/mcp', 1798732746.7801259, 1798732446.8611915, '{"client_hash":"d12fb3c1b5004be866b693428f0a760c9a72531604a65ee4d7ce7d924de6fa6f","identity":"ab8868355e76f96836b22a36da88355c1165b2f81a79f28e41784092fe5622fc","client_name":"Chat","publisher":null,"redirect":"http://127.0.0.1:1/callback","redirect_was_given":true,"challenge":"CrlVwe1WSHWuTQYh3iczmx3aS-faRx6C92k9_hNxl4A","state":"s","scopes":[]}');
INSERT INTO public.oauth_tokens VALUES ('56d8299128a52e8cc8af092503bb4b42db2b65632b7cfa98f6076ef02cc54a64', 'access', 'adc841775a8079898a9b2904fe9592d8', 'chat', 'efaa2f984480824980a717f51cadf363858f464deb2662fbb1d6706364ad0ba1', 'd12fb3c1b5004be866b693428f0a760c9a72531604a65ee4d7ce7d924de6fa6f', 'http://127.0.0.1:33489/mcp', 1801324446.8611915, NULL, '{"scopes":[]}');
INSERT INTO public.oauth_tokens VALUES ('370742ad901cb353dfa0813fccf200f5a6cefd33b5c4f49a4abc77917a97e665', 'refresh', 'adc841775a8079898a9b2904fe9592d8', 'chat', 'efaa2f984480824980a717f51cadf363858f464deb2662fbb1d6706364ad0ba1', 'd12fb3c1b5004be866b693428f0a760c9a72531604a65ee4d7ce7d924de6fa6f', 'http://127.0.0.1:33489/mcp', 1814284446.8611915, NULL, '{"scopes":[]}');
INSERT INTO public.open_counts VALUES ('agent:old', 733, 2);
INSERT INTO public.open_counts VALUES ('agent:default', 783, 3);
INSERT INTO public.open_counts VALUES ('route:default', 733, 5);
INSERT INTO public.placements VALUES ('b54ffdc0-71e9-41d3-a584-41c506d31753', 'default');
INSERT INTO public.placements VALUES ('26180e11-f32a-4ee2-b2e5-e89c3c8172d7', 'default');
INSERT INTO public.questions VALUES (1, '01a2ccce-e74e-79c4-857d-c2b932c3a482', 'old', 'question', '473b8cd59cf3ecb3434c4409c16c1b7aef5808c944e165ec0e4cb503eafbadda', NULL, 1798732441.4221244, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'slack', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (2, '01a2ccce-e8aa-7b32-9e38-7a11ddf44ff9', 'old', 'question', '9b301fe9d44077615e01b874389b313e721b6172f9d8b73582d7af2068c4e602', NULL, 1798732441.770641, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'email', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (4, '01a2ccce-f1a8-728b-b9d8-84080a211ebe', 'default', 'question', '93ddd7790d182032a3fa8e9323150e3c2feaf2b76bbdbf5ef5dcbb6b71e0d0df', NULL, 1798732444.0700738, 'Refund order 1182?', NULL, '[{"label":"Refund","value":"Refund"},{"label":"Reject","value":"Reject","veto":true}]', false, true, NULL, false, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[{"name":"amount","label":"Amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":0,"max":500,"is_json":false},{"name":"notify","label":"notify","type":"boolean","required":true,"description":null,"default":true,"options":[],"min":null,"max":null,"is_json":false}]', '[{"id":"83469831-6d8a-40e3-9790-4702201fbac5","name":"shot.png","size":70}]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (3, '01a2ccce-e9c8-7b82-adcb-df07008e0b7d', 'old', 'question', '45562c13e65a38cdaa59492804803cda40fe416f31a2f5029b2a729806bdb6ec', NULL, 1798732442.0562363, 'Where should release 2.4 go?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', 'answered', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 2, '[]', 'answered', '{"text":"Staging","values":["staging"],"note":null,"by":"UANA","via":"slack"}', 1798732442.6747324, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'no_session', NULL);
INSERT INTO public.questions VALUES (5, '01a2ccce-f372-7fde-b5b6-14311f82f588', 'default', 'permission', '3d38f2ebc35d5df746f63222c2556a649ed492c0e8054d27b642a50f0514cadf', NULL, 1798732444.4870942, 'Allow Bash? npm test', '```sh
npm test
```

```
(in the folder "/srv")
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: this exact call","value":"allow_session","description":"For 1 hour, that runs with no card. You can revoke it."},{"label":"Allow tests, linters and builds in srv for this session","value":"allow_preset","description":"It covers tests, linters and builds in /srv. They run the project''s own code. With edits allowed too, the agent can run whatever it writes. For 1 hour, that runs with no card. You can revoke it."}]', false, true, NULL, false, 'blocking', 's1', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 2, '[]', 'answered', '{"text":"Allow for this session: this exact call","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1798732444.7853606, 1798732444.8747573, 1798732444.4870942, NULL, NULL, NULL, NULL, NULL, 'The agent has picked it up.', 1798736044.7853606, NULL, NULL, NULL, 'UANA', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (6, '01a2ccce-f5d6-7ea8-8b6b-3e3975df42e1', 'default', 'permission', 'ba8262d55cf97cb70224ed3cddbab244ea5cfc6ff6c5fcd976c1946ef10e3d6c', '
approval c1', 1798732445.134299, 'Allow refund?', '```
amount: 120
to: ["sam"]
memo: "Late"
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true}]', false, true, NULL, false, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', 'pending', NULL, NULL, NULL, 1798732445.134299, NULL, NULL, NULL, '[{"name":"amount","label":"amount","type":"number","required":true,"description":null,"default":120,"options":[],"min":null,"max":null,"is_json":false},{"name":"to","label":"to","type":"longtext","required":true,"description":"As JSON.","default":"[\n  \"sam\"\n]","options":[],"min":null,"max":null,"is_json":true},{"name":"memo","label":"memo","type":"text","required":false,"description":null,"default":"Late","options":[],"min":null,"max":null,"is_json":false}]', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (7, '01a2ccce-fcb9-75d5-b06f-fc0e52410307', 'default', 'question', '95e5baa437ed349c8aae1fb73a9eafee0b26aae6c7bb7b047659927ad270bef9', NULL, 1798732446.903056, 'From a session?', NULL, '[{"label":"Staging","value":"staging"},{"label":"Production","value":"production"}]', false, true, NULL, false, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', 'pending', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, '51dbc1363da721de5f40a6bfc0b245a6', NULL, NULL);
INSERT INTO public.reply_tokens VALUES ('32c263b8bf891f46bc5d00d72dd34a2b5cd6992c6275753b57b17e541544e50c', '01a2ccce-e777-7531-bbaa-fc109286d09b', NULL);
INSERT INTO public.reply_tokens VALUES ('9d47c39421e6f7a74b8d11889bef02afdadde0c0ef2fd31f0c86d0bbb197eccc', '01a2ccce-e8bd-798e-ae49-29e43d57467a', NULL);
INSERT INTO public.reply_tokens VALUES ('846a6af1858fe963c478afafce112e7af13866dd72150444f4e099dedb2438a6', '01a2ccce-e9d0-7c6b-a487-5d421b41a148', NULL);
INSERT INTO public.reply_tokens VALUES ('d1903ede68ec35f03f5f07661db8f8ec1808fb87b9f3e806daadf7dce4b97c19', '01a2ccce-f1c3-7e8f-84df-e73cc7a41bd9', NULL);
INSERT INTO public.reply_tokens VALUES ('7b071503eacb43dbfb65c7272391ac5afd21be3d98d779b7004b07356def83a6', '01a2ccce-f378-775c-94b9-e3ef2068b0a2', NULL);
INSERT INTO public.reply_tokens VALUES ('0e0bc5dfd12841676629cf3d4c899b65cb68dda51fc0a6b339fb4d0e26a159c4', '01a2ccce-f5df-7afe-a39f-1f857155b917', NULL);
INSERT INTO public.reply_tokens VALUES ('81c0a3ae81d487d256957cddad4d19bd9d30325678ad50f13d592ec2a0ee493c', '01a2ccce-fcbf-70c0-a12b-190bfb99c107', NULL);
INSERT INTO public.runs VALUES ('2cc6ba78-6128-4317-aebe-3d6f404a57f4', 'b54ffdc0-71e9-41d3-a584-41c506d31753', 'old', 0, 1798733343.0604763, NULL);
INSERT INTO public.sessions VALUES (1, '51dbc1363da721de5f40a6bfc0b245a6', 'default', NULL, NULL, NULL, NULL, NULL, 'working', 1798732446.903056, 1798732446.903056, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.state VALUES ('lineage', '{"id":"cc8dd040ca6b4cc1bfd3a2ac08d3dde3","transaction":726}');
INSERT INTO public.state VALUES ('record', '{"key":"bad45e131c56406a02a77e16f8163711de5693d1f97f544f767833cccb1f2ded","since":1}');
INSERT INTO public.state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO public.state VALUES ('listening', '{"url":"http://127.0.0.1:33489"}');
INSERT INTO public.state VALUES ('recorded team', '{"people":{"UANA":{"addresses":{"slack":"UANA"},"timezone":"UTC","in_file":false},"UBEN":{"addresses":{"slack":"UBEN"},"timezone":"UTC","in_file":false},"ana@example.test":{"addresses":{"email":"ana@example.test"},"timezone":"UTC","in_file":false}},"routes":{"default":{"ask":["UANA","UBEN","ana@example.test"],"groups":{"slack":"C1"},"quorum":1,"allow_relay":true,"irreversible":false,"self_approval":true,"verified":false,"max_reminders":5,"only_at":[["email","ana@example.test"],["slack","UANA"],["slack","UBEN"]]}},"rules":{}}');
INSERT INTO public.state VALUES ('team', '{"people":{"UANA":{"places":[["slack","UANA"]],"in_file":false,"ids":["39c00be350146e16"]},"UBEN":{"places":[["slack","UBEN"]],"in_file":false,"ids":["240a1261ae3d25c0"]},"ana@example.test":{"places":[["email","ana@example.test"]],"in_file":false,"ids":["56901b84fbce24b3"]}},"routes":{"default":{"id":"9fc2d42b5521bdbc","people":[{"places":[["slack","UANA"]],"in_file":false},{"places":[["slack","UBEN"]],"in_file":false},{"places":[["email","ana@example.test"]],"in_file":false}],"projects":[],"deleted":false}}}');
INSERT INTO public.state VALUES ('restored', '{}');
INSERT INTO public.state VALUES ('replicas', '{}');
INSERT INTO public.tasks VALUES ('b54ffdc0-71e9-41d3-a584-41c506d31753', 'A task', NULL, NULL, 'old', 'claimed', '2cc6ba78-6128-4317-aebe-3d6f404a57f4', NULL, NULL, NULL, NULL, NULL, 1798732443.0604763, 1798732443.0604763, NULL);
INSERT INTO public.timers VALUES ('2cc6ba78-6128-4317-aebe-3d6f404a57f4', 'lease', '', 0, 1798733343.0604763);
INSERT INTO public.timers VALUES ('01a2ccce-f372-7fde-b5b6-14311f82f588', 'grant', '', 0, 1798736044.7853606);
INSERT INTO public.timers VALUES ('51dbc1363da721de5f40a6bfc0b245a6', 'silence', '', 0, 1798818846.903056);
INSERT INTO public.timers VALUES ('01a2ccce-fcb9-75d5-b06f-fc0e52410307', 'pickup', '', 0, 1798732450.047579);
SELECT pg_catalog.setval('public.agent_messages_number_seq', 1, false);
SELECT pg_catalog.setval('public.comments_number_seq', 1, true);
SELECT pg_catalog.setval('public.decisions_number_seq', 1, true);
SELECT pg_catalog.setval('public.deliveries_number_seq', 14, true);
SELECT pg_catalog.setval('public.events_id_seq', 34, true);
SELECT pg_catalog.setval('public.new_events_number_seq', 31, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 23, true);
SELECT pg_catalog.setval('public.questions_number_seq', 7, true);
SELECT pg_catalog.setval('public.rule_uses_number_seq', 1, false);
SELECT pg_catalog.setval('public.sent_copies_number_seq', 1, false);
SELECT pg_catalog.setval('public.sessions_number_seq', 1, true);
SELECT pg_catalog.setval('public.sign_in_requests_number_seq', 1, false);
ALTER TABLE ONLY public.agent_keys
    ADD CONSTRAINT agent_keys_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY public.agent_keys
    ADD CONSTRAINT agent_keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.agent_messages
    ADD CONSTRAINT agent_messages_id_key UNIQUE (id);
ALTER TABLE ONLY public.agent_messages
    ADD CONSTRAINT agent_messages_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (question_id);
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT chat_drafts_pkey PRIMARY KEY (message_key);
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_pkey PRIMARY KEY (number);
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
ALTER TABLE ONLY public.form_receipts
    ADD CONSTRAINT form_receipts_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.granted_calls
    ADD CONSTRAINT granted_calls_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (question_id);
ALTER TABLE ONLY public.hook_waits
    ADD CONSTRAINT hook_waits_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.interruptions
    ADD CONSTRAINT interruptions_pkey PRIMARY KEY (question_id);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.new_events
    ADD CONSTRAINT new_events_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.news
    ADD CONSTRAINT news_pkey PRIMARY KEY (question_id);
ALTER TABLE ONLY public.oauth_tokens
    ADD CONSTRAINT oauth_tokens_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT one_per_place UNIQUE (question_id, channel, address);
ALTER TABLE ONLY public.open_counts
    ADD CONSTRAINT open_counts_pkey PRIMARY KEY (key, slot);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_key_key UNIQUE (key);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.page_entries
    ADD CONSTRAINT page_entries_pkey PRIMARY KEY (question_id, person_id);
ALTER TABLE ONLY public.placements
    ADD CONSTRAINT placements_pkey PRIMARY KEY (subject, route);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_id_key UNIQUE (id);
ALTER TABLE ONLY public.questions
    ADD CONSTRAINT questions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.removed_events
    ADD CONSTRAINT removed_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reply_tokens
    ADD CONSTRAINT reply_tokens_pkey PRIMARY KEY (token_hash);
ALTER TABLE ONLY public.rule_counts
    ADD CONSTRAINT rule_counts_pkey PRIMARY KEY (rule, decision, route);
ALTER TABLE ONLY public.rule_uses
    ADD CONSTRAINT rule_uses_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.ruled_calls
    ADD CONSTRAINT ruled_calls_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sent_copies
    ADD CONSTRAINT sent_copies_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_id_key UNIQUE (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.sign_in_pages
    ADD CONSTRAINT sign_in_pages_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.sign_in_requests
    ADD CONSTRAINT sign_in_requests_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.signatures
    ADD CONSTRAINT signatures_pkey PRIMARY KEY (person);
ALTER TABLE ONLY public.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.terminal_prompts
    ADD CONSTRAINT terminal_prompts_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.timers
    ADD CONSTRAINT timers_pkey PRIMARY KEY (subject, kind, person);
ALTER TABLE ONLY public.twin_messages
    ADD CONSTRAINT twin_messages_pkey PRIMARY KEY (message_id);
ALTER TABLE ONLY public.typed_entries
    ADD CONSTRAINT typed_entries_pkey PRIMARY KEY (question_id, person, unproven);
CREATE INDEX approvals_by_grant ON public.approvals USING btree (grant_id) WHERE (grant_id IS NOT NULL);
CREATE INDEX closed_by_agent ON public.questions USING btree (agent, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX closed_by_route ON public.questions USING btree (route, closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX decision_search ON public.decisions USING gin (search);
CREATE INDEX decisions_by_project ON public.decisions USING btree (project, number);
CREATE INDEX decisions_by_task ON public.decisions USING btree (task_id, number) WHERE (task_id IS NOT NULL);
CREATE INDEX deliveries_by_card ON public.deliveries USING btree (card_id);
CREATE INDEX deliveries_by_message ON public.deliveries USING btree (message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX ended_sessions ON public.sessions USING btree (ended_at) WHERE (ended_at IS NOT NULL);
CREATE INDEX events_by_agent ON public.events USING btree (agent, id);
CREATE INDEX events_by_question ON public.events USING btree (question_id, id);
CREATE INDEX events_of_rules ON public.events USING btree (type, id) WHERE ((type)::text = 'rule_applied'::text);
CREATE INDEX files_by_agent ON public.files USING btree (agent, uploaded_at);
CREATE INDEX finished_tasks ON public.tasks USING btree (agent, finished_at) WHERE (finished_at IS NOT NULL);
CREATE INDEX ix_agent_messages_question_id ON public.agent_messages USING btree (question_id);
CREATE INDEX ix_comments_question_id ON public.comments USING btree (question_id);
CREATE INDEX ix_decisions_fingerprint ON public.decisions USING btree (fingerprint);
CREATE INDEX ix_drafts_question_id ON public.drafts USING btree (question_id);
CREATE INDEX ix_file_uses_file_id ON public.file_uses USING btree (file_id);
CREATE INDEX ix_files_digest ON public.files USING btree (digest);
CREATE INDEX ix_form_receipts_question_id ON public.form_receipts USING btree (question_id);
CREATE INDEX ix_granted_calls_question_id ON public.granted_calls USING btree (question_id);
CREATE INDEX ix_grants_scope ON public.grants USING btree (scope);
CREATE INDEX ix_grants_wider_scope ON public.grants USING btree (wider_scope);
CREATE INDEX ix_hook_waits_question_id ON public.hook_waits USING btree (question_id);
CREATE INDEX ix_interruptions_key ON public.interruptions USING btree (key);
CREATE INDEX ix_marks_question_id ON public.marks USING btree (question_id);
CREATE INDEX ix_news_session_id ON public.news USING btree (session_id);
CREATE INDEX ix_oauth_tokens_consent_id ON public.oauth_tokens USING btree (consent_id);
CREATE INDEX ix_reply_tokens_delivery_id ON public.reply_tokens USING btree (delivery_id);
CREATE INDEX ix_sent_copies_delivery_id ON public.sent_copies USING btree (delivery_id);
CREATE INDEX ix_sign_in_requests_person_id ON public.sign_in_requests USING btree (person_id);
CREATE INDEX ix_terminal_prompts_question_id ON public.terminal_prompts USING btree (question_id);
CREATE INDEX ix_timers_due_at ON public.timers USING btree (due_at);
CREATE INDEX ix_twin_messages_delivery_id ON public.twin_messages USING btree (delivery_id);
CREATE INDEX live_grants ON public.questions USING btree (granted_until) WHERE (granted_until IS NOT NULL);
CREATE INDEX live_sessions ON public.sessions USING btree (number) WHERE (ended_at IS NULL);
CREATE INDEX messages_by_agent ON public.agent_messages USING btree (agent, at);
CREATE UNIQUE INDEX one_live_run ON public.runs USING btree (task_id) WHERE (ended IS NULL);
CREATE UNIQUE INDEX one_open_copy ON public.questions USING btree (fingerprint) WHERE ((closed_at IS NULL) AND (idempotency_key IS NULL));
CREATE UNIQUE INDEX one_per_key ON public.questions USING btree (agent, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX open_by_agent ON public.questions USING btree (agent, closed_at, number) WHERE (closed_at IS NULL);
CREATE INDEX open_by_route ON public.questions USING btree (route, closed_at, number) WHERE (closed_at IS NULL);
CREATE INDEX outbox_by_agent ON public.outbox USING btree (lane, priority, agent, turn);
CREATE INDEX outbox_by_lane ON public.outbox USING btree (lane, priority, turn, id);
CREATE INDEX questions_by_agent ON public.questions USING btree (agent, number);
CREATE INDEX questions_by_content ON public.questions USING btree (fingerprint, number);
CREATE INDEX questions_by_session ON public.questions USING btree (session_id, closed_at) WHERE (session_id IS NOT NULL);
CREATE INDEX questions_by_task ON public.questions USING btree (task_id) WHERE (task_id IS NOT NULL);
CREATE INDEX records ON public.decisions USING btree (number) WHERE ((kind)::text <> 'verdict'::text);
CREATE INDEX sessions_by_folder ON public.sessions USING btree (agent, folder, number);
CREATE INDEX uncollected ON public.questions USING btree (agent, closed_at) WHERE ((closed_at IS NOT NULL) AND (collected_at IS NULL));
CREATE INDEX unfinished_tasks ON public.tasks USING btree (updated_at) WHERE (finished_at IS NULL);
CREATE INDEX unread_comments ON public.comments USING btree (question_id) WHERE (returned_at IS NULL);
CREATE INDEX uses_by_rule ON public.rule_uses USING btree (rule, nth);
CREATE TRIGGER count_closed AFTER UPDATE OF closed_at ON public.questions FOR EACH ROW WHEN (((old.closed_at IS NULL) AND (new.closed_at IS NOT NULL))) EXECUTE FUNCTION public.count_closed();
CREATE TRIGGER count_deleted AFTER DELETE ON public.questions FOR EACH ROW WHEN ((old.closed_at IS NULL)) EXECUTE FUNCTION public.count_deleted();
CREATE TRIGGER count_opened AFTER INSERT ON public.questions FOR EACH ROW WHEN ((new.closed_at IS NULL)) EXECUTE FUNCTION public.count_opened();
CREATE TRIGGER no_change BEFORE DELETE OR UPDATE OR TRUNCATE ON public.decisions FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change('a decision is never changed or deleted; record one that supersedes it');
CREATE TRIGGER one_outcome BEFORE UPDATE OF status, outcome, closed_at ON public.questions FOR EACH ROW WHEN (((old.status)::text <> 'pending'::text)) EXECUTE FUNCTION public.refuse_change('a closed question keeps its outcome');
ALTER TABLE ONLY public.agent_messages
    ADD CONSTRAINT agent_messages_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.drafts
    ADD CONSTRAINT chat_drafts_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.form_receipts
    ADD CONSTRAINT form_receipts_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.granted_calls
    ADD CONSTRAINT granted_calls_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hook_waits
    ADD CONSTRAINT hook_waits_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.interruptions
    ADD CONSTRAINT interruptions_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.news
    ADD CONSTRAINT news_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.page_entries
    ADD CONSTRAINT page_entries_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reply_tokens
    ADD CONSTRAINT reply_tokens_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_task_id_fkey FOREIGN KEY (task_id) REFERENCES public.tasks(id);
ALTER TABLE ONLY public.sent_copies
    ADD CONSTRAINT sent_copies_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.terminal_prompts
    ADD CONSTRAINT terminal_prompts_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.twin_messages
    ADD CONSTRAINT twin_messages_delivery_id_fkey FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.typed_entries
    ADD CONSTRAINT typed_entries_question_id_fkey FOREIGN KEY (question_id) REFERENCES public.questions(id) ON DELETE CASCADE;
