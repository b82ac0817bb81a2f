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
INSERT INTO public.agent_keys VALUES ('default', '9ef5e34e21d0cc52a2d128dfda5e87029d4bee49f79841ab1bb916e670a12255', NULL, '[]', 1798564904.304404, NULL, NULL, NULL, NULL);
INSERT INTO public.alembic_version VALUES ('0008');
INSERT INTO public.approvals VALUES ('e2eb7491-45c8-445f-836b-33b1c6c130ec', '{"amount": 12}', 1798564904.6740937, NULL, NULL);
INSERT INTO public.approvals VALUES ('a54b9db7-ef75-46b9-a267-0484283e8f6f', '{"host": "staging", "path": "/etc/a", "content": "1"}', 1798564904.7854416, NULL, NULL);
INSERT INTO public.approvals VALUES ('2b9a5266-df9f-4851-b97a-caa6519ffbaf', '{"amount": 5}', NULL, NULL, NULL);
INSERT INTO public.approvals VALUES ('bc5d5521-6202-433b-a6bb-9c30649eb998', '{}', NULL, NULL, 'taken_back');
INSERT INTO public.deliveries VALUES (1, '74867ac4-6546-4868-a920-4e422d3dd6d2', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '74867ac4-6546-4868-a920-4e422d3dd6d2', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798564904.621001', 1798564904.5726492, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (2, '8c8797e5-1cac-41cf-bc43-7d61c55f2914', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '8c8797e5-1cac-41cf-bc43-7d61c55f2914', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '8c8797e5-1cac-41cf-bc43-7d61c55f2914', 1798564904.5726492, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (3, 'c1474aa8-5238-41f3-9123-35dc0e7d1c9f', 'a54b9db7-ef75-46b9-a267-0484283e8f6f', 'c1474aa8-5238-41f3-9123-35dc0e7d1c9f', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798564904.742002', 1798564904.7134473, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (4, 'e65525ea-52f0-40e5-ae44-d498ed32580c', 'a54b9db7-ef75-46b9-a267-0484283e8f6f', 'e65525ea-52f0-40e5-ae44-d498ed32580c', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, 'e65525ea-52f0-40e5-ae44-d498ed32580c', 1798564904.7134473, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (5, 'c15531bd-8e41-41b5-977e-482be958350f', '2b9a5266-df9f-4851-b97a-caa6519ffbaf', 'c15531bd-8e41-41b5-977e-482be958350f', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798564904.872003', 1798564904.8414311, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (6, '4b3ba6b4-ec7c-4dd2-ae47-2c68304b6937', '2b9a5266-df9f-4851-b97a-caa6519ffbaf', '4b3ba6b4-ec7c-4dd2-ae47-2c68304b6937', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '4b3ba6b4-ec7c-4dd2-ae47-2c68304b6937', 1798564904.8414311, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (7, '486ae631-f326-4d04-a4a0-c75463524f57', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '486ae631-f326-4d04-a4a0-c75463524f57', 'slack', 'C1', '["UANA","UBEN"]', false, 'sent', NULL, 'C1:1798564904.925004', 1798564904.9043922, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (8, '1094c300-16f3-48fb-a1c2-c7ba2f8445c0', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '1094c300-16f3-48fb-a1c2-c7ba2f8445c0', 'email', 'ana@example.test', '["ana@example.test"]', false, 'sent', NULL, '1094c300-16f3-48fb-a1c2-c7ba2f8445c0', 1798564904.9043922, NULL, NULL, NULL);
INSERT INTO public.events VALUES (1, 'asked', 1798564904.5726492, 'default', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '{"ref":"Q-1","question":"Allow refund?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (2, 'delivered', 1798564904.6324098, 'default', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '{"ref":"Q-1","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (3, 'delivered', 1798564904.6409867, 'default', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '{"ref":"Q-1","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (4, 'answered', 1798564904.6493616, 'default', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '{"ref":"Q-1","text":"Allow for this session: every call of refund, with any input","values":["allow_session"],"by":"UANA","via":"slack"}');
INSERT INTO public.events VALUES (5, 'asked', 1798564904.7134473, 'default', 'a54b9db7-ef75-46b9-a267-0484283e8f6f', '{"ref":"Q-2","question":"Allow write_file?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (6, 'delivered', 1798564904.7446377, 'default', 'a54b9db7-ef75-46b9-a267-0484283e8f6f', '{"ref":"Q-2","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (7, 'delivered', 1798564904.7588618, 'default', 'a54b9db7-ef75-46b9-a267-0484283e8f6f', '{"ref":"Q-2","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (8, 'answered', 1798564904.767641, 'default', 'a54b9db7-ef75-46b9-a267-0484283e8f6f', '{"ref":"Q-2","text":"Allow for this session: edits of /etc/a","values":["allow_session"],"by":"UANA","via":"slack"}');
INSERT INTO public.events VALUES (9, 'grant_used', 1798564904.8179884, 'default', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', '{"ref":"Q-1","grantId":"e2eb7491-45c8-445f-836b-33b1c6c130ec","tool":"refund","call":"{\"amount\": 12}"}');
INSERT INTO public.events VALUES (10, 'asked', 1798564904.8414311, 'default', '2b9a5266-df9f-4851-b97a-caa6519ffbaf', '{"ref":"Q-3","question":"Allow pay?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (11, 'delivered', 1798564904.877993, 'default', '2b9a5266-df9f-4851-b97a-caa6519ffbaf', '{"ref":"Q-3","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (12, 'delivered', 1798564904.8910463, 'default', '2b9a5266-df9f-4851-b97a-caa6519ffbaf', '{"ref":"Q-3","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (13, 'asked', 1798564904.9043922, 'default', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '{"ref":"Q-4","question":"Allow wipe?","kind":"permission","route":"default","people":["UANA","UBEN","ana@example.test"]}');
INSERT INTO public.events VALUES (14, 'delivered', 1798564904.933912, 'default', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '{"ref":"Q-4","channel":"slack","to":"C1","people":["UANA","UBEN"]}');
INSERT INTO public.events VALUES (15, 'delivered', 1798564904.949154, 'default', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '{"ref":"Q-4","channel":"email","to":"ana@example.test","people":["ana@example.test"]}');
INSERT INTO public.events VALUES (16, 'answered', 1798564904.957268, 'default', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '{"ref":"Q-4","text":"Allow","values":["allow"],"by":"UANA","via":"slack"}');
INSERT INTO public.events VALUES (17, 'call_unclaimed', 1798564908.968295, 'default', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '{"ref":"Q-4"}');
INSERT INTO public.events VALUES (18, 'call_ended', 1798564909.023838, 'default', 'bc5d5521-6202-433b-a6bb-9c30649eb998', '{"ref":"Q-4","outcome":"not_made","detail":"UANA took the Allow back."}');
INSERT INTO public.grants VALUES ('a54b9db7-ef75-46b9-a267-0484283e8f6f', '8eee1c4194592fa7d93dc8bd9ffd86a5c0e462f2bbc7af46d8cdacdf0d6f942c', 'edits of /etc/a', 0);
INSERT INTO public.grants VALUES ('e2eb7491-45c8-445f-836b-33b1c6c130ec', 'd25d92c487148ec67a218d24b12a8705036abd1e988e16687ce05a021e8c568e', 'every call of refund, with any input', 1);
INSERT INTO public.grants VALUES ('2b9a5266-df9f-4851-b97a-caa6519ffbaf', 'dfa209374a9c285c5ebbe263ddb18e641cfc910cd52649863106e738e9487532', 'every call of pay, with any input', 0);
INSERT INTO public.marks VALUES ('granted:default:
approval c1', 'e2eb7491-45c8-445f-836b-33b1c6c130ec', 1798564904.8179884, '{"call":"9b4bfa854ac7f22108a6d11a0dbe85ebb2af2f92333dab913f99411a91c31f5d"}');
INSERT INTO public.open_counts VALUES ('agent:default', 1);
INSERT INTO public.open_counts VALUES ('route:default', 1);
INSERT INTO public.questions VALUES (1, 'e2eb7491-45c8-445f-836b-33b1c6c130ec', 'default', 'permission', 'a699b9be44eeb2418ebf2195f1f06dd2fc44421f6a0ffbf090cec05012fcdbb0', NULL, 1798564904.5726492, 'Allow refund?', '```
amount: 12
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: every call of refund, with any input","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', false, true, NULL, false, 'blocking', 's', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Allow for this session: every call of refund, with any input","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1798564904.6493616, 1798564904.6740937, 1798564904.5726492, NULL, NULL, NULL, NULL, NULL, NULL, 1798568504.6493616, NULL);
INSERT INTO public.questions VALUES (2, 'a54b9db7-ef75-46b9-a267-0484283e8f6f', 'default', 'permission', '01330e0cb895144adb884c363c4d7a7e0447bf1d323798af9d299478f94eb445', NULL, 1798564904.7134473, 'Allow write_file?', '```
host: "staging"
path: "/etc/a"
```

```diff
+1
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: edits of /etc/a","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', false, true, NULL, false, 'blocking', 's', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 1, '[]', '[]', 'answered', '{"text":"Allow for this session: edits of /etc/a","values":["allow_session"],"note":null,"by":"UANA","via":"slack"}', 1798564904.767641, 1798564904.7854416, 1798564904.7134473, NULL, NULL, NULL, NULL, NULL, NULL, 1798568504.767641, NULL);
INSERT INTO public.questions VALUES (3, '2b9a5266-df9f-4851-b97a-caa6519ffbaf', 'default', 'permission', '8104311e1a5af07b4c645260f5dedbb446e39ff49ca0cbb887535f6bb0385bfe', NULL, 1798564904.8414311, 'Allow pay?', '```
amount: 5
```', '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true},{"label":"Allow for this session: every call of pay, with any input","value":"allow_session","description":"For 1 hour, it runs with no card. You can revoke that."}]', false, true, NULL, false, 'blocking', 's', NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 0, '[]', '[]', 'pending', NULL, NULL, NULL, 1798564904.8414311, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.questions VALUES (4, 'bc5d5521-6202-433b-a6bb-9c30649eb998', 'default', 'permission', '4fcb1d644f02f00c64c4bebb0e40eb4eef69021041018b8e5cbf28f14016ee9f', '
approval c2', 1798564904.9043922, 'Allow wipe?', NULL, '[{"label":"Allow","value":"allow"},{"label":"Deny","value":"deny","veto":true}]', false, true, NULL, false, 'blocking', NULL, NULL, NULL, NULL, 'default', '{"allow_relay":true,"workspace":false,"remind_every":null,"max_reminders":5,"escalate":[],"hand_to":[]}', 1, '["UANA","UBEN","ana@example.test"]', '{}', NULL, NULL, NULL, NULL, 3, '[]', '[]', 'answered', '{"text":"Allow","values":["allow"],"note":null,"by":"UANA","via":"slack"}', 1798564904.957268, NULL, 1798564904.9043922, NULL, NULL, NULL, NULL, NULL, 'The call was never made: UANA took the Allow back.', NULL, NULL);
INSERT INTO public.reply_tokens VALUES ('5b90b5c02eb4eb21871d31d64d2daf011b30a8797c776c63f732bee6bb8a11ca', '8c8797e5-1cac-41cf-bc43-7d61c55f2914');
INSERT INTO public.reply_tokens VALUES ('826b73021ce9fadd904ebcc5aa4df5d7f6d796a6655740d75abc0688a5dae925', 'e65525ea-52f0-40e5-ae44-d498ed32580c');
INSERT INTO public.reply_tokens VALUES ('0bd92b8e39b2924ef4949ec254b416c77e6bb01d460a1c63c9728ff717ea7a69', '4b3ba6b4-ec7c-4dd2-ae47-2c68304b6937');
INSERT INTO public.reply_tokens VALUES ('561b95832639cdd3bee384350bb5188c5547fe7d73892c55ce44abfcf549c508', '1094c300-16f3-48fb-a1c2-c7ba2f8445c0');
INSERT INTO public.state VALUES ('secret', '{"fingerprint":"fvfliikkl6tpkh2cmk42xz2lvm"}');
INSERT INTO public.state VALUES ('team', '{"people":{"UANA":[["slack","UANA"]],"UBEN":[["slack","UBEN"]],"ana@example.test":[["email","ana@example.test"]]},"routes":{"default":["UANA","UBEN","ana@example.test"]}}');
INSERT INTO public.state VALUES ('replicas', '{}');
INSERT INTO public.timers VALUES ('e2eb7491-45c8-445f-836b-33b1c6c130ec', 'grant', '', 0, 1798568504.6493616);
INSERT INTO public.timers VALUES ('a54b9db7-ef75-46b9-a267-0484283e8f6f', 'grant', '', 0, 1798568504.767641);
SELECT pg_catalog.setval('public.decisions_number_seq', 1, false);
SELECT pg_catalog.setval('public.deliveries_number_seq', 8, true);
SELECT pg_catalog.setval('public.events_id_seq', 18, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 17, true);
SELECT pg_catalog.setval('public.questions_number_seq', 4, true);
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
