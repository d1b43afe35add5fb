CREATE FUNCTION public.instr(haystack bytea, needle bytea) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$SELECT position(needle IN haystack)$$;
CREATE TABLE public.alert_book (
    version bigint NOT NULL,
    book text
);
CREATE TABLE public.alerts (
    kind text NOT NULL,
    subject text NOT NULL,
    message text NOT NULL,
    raised_at bigint,
    sent_at bigint NOT NULL,
    unsent bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.attempts (
    lead bigint NOT NULL,
    destination text NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL,
    duration bigint NOT NULL,
    outcome text NOT NULL,
    summary text NOT NULL,
    reply bytea NOT NULL
);
CREATE VIEW public.clock AS
 SELECT ((EXTRACT(epoch FROM clock_timestamp()) * (1000)::numeric))::bigint AS now;
CREATE TABLE public.confirmations (
    destination text NOT NULL,
    digest text NOT NULL,
    lead bigint NOT NULL,
    round bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.deliveries (
    lead bigint NOT NULL,
    destination text NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    queued_at bigint NOT NULL,
    due_at bigint DEFAULT 0 NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    round bigint DEFAULT 0 NOT NULL,
    claim bigint,
    progress text,
    error text,
    attempts_before bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.destinations (
    name text NOT NULL,
    failing_since bigint,
    paused_until bigint,
    last_error text,
    last_error_at bigint,
    nudged bigint DEFAULT 0 NOT NULL,
    recovered_at bigint
);
CREATE TABLE public.forms (
    name text NOT NULL,
    heard_at bigint NOT NULL,
    retention bigint
);
CREATE TABLE public.heartbeat (
    at bigint NOT NULL,
    unscrubbed bigint NOT NULL,
    indexed_up_to bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.leads (
    number bigint NOT NULL,
    form text NOT NULL,
    id bytea NOT NULL,
    received_at bigint NOT NULL,
    forget_from bigint,
    search bytea,
    body bytea,
    folded bytea
);
CREATE SEQUENCE public.leads_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.leads_number_seq OWNED BY public.leads.number;
CREATE TABLE public.missed (
    form text NOT NULL,
    id bytea NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.problems (
    kind text NOT NULL,
    subject text NOT NULL,
    code text NOT NULL,
    count bigint NOT NULL,
    since bigint,
    until bigint,
    detail text NOT NULL,
    is_loss bigint NOT NULL
);
CREATE TABLE public.refusals (
    bucket text NOT NULL,
    reason text NOT NULL,
    count bigint NOT NULL,
    last_at bigint NOT NULL
);
CREATE TABLE public.rejected (
    number bigint NOT NULL,
    form text NOT NULL,
    bucket text NOT NULL,
    digest bytea NOT NULL,
    verified bigint NOT NULL,
    size bigint NOT NULL,
    received_at bigint NOT NULL,
    repeats bigint NOT NULL,
    reason text NOT NULL,
    cause text NOT NULL,
    signatures text NOT NULL,
    body bytea NOT NULL
);
CREATE SEQUENCE public.rejected_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rejected_number_seq OWNED BY public.rejected.number;
CREATE TABLE public.schema_versions (
    version bigint NOT NULL
);
CREATE TABLE public.screenings (
    lead bigint NOT NULL,
    form text NOT NULL,
    at bigint NOT NULL,
    digest text NOT NULL,
    reason text
);
CREATE TABLE public.skips (
    lead bigint NOT NULL,
    destination text NOT NULL,
    form text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.uptime (
    since bigint NOT NULL,
    until bigint NOT NULL
);
ALTER TABLE ONLY public.leads ALTER COLUMN number SET DEFAULT nextval('public.leads_number_seq'::regclass);
ALTER TABLE ONLY public.rejected ALTER COLUMN number SET DEFAULT nextval('public.rejected_number_seq'::regclass);
INSERT INTO public.alert_book VALUES (3, '{"tallies":[{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"code":"failed","count":1,"since":null,"until":null,"detail":"HTTP 500 Internal Server Error","is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"code":"refused-kept:invalid_signature","count":1,"since":null,"until":null,"detail":"","is_loss":false}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"code":"refused-lost:missing_signature","count":1,"since":"2026-12-26T20:51:48.374Z","until":"2026-12-26T20:51:48.374Z","detail":"","is_loss":true}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"code":"unrouted","count":1,"since":"2026-12-26T20:51:47.979Z","until":"2026-12-26T20:51:47.979Z","detail":"","is_loss":true}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]}],"outboxes":{}}');
INSERT INTO public.attempts VALUES (1, 'crm', 1, 1798318305122, 30, 'delivered', 'HTTP 200 OK', '\x');
INSERT INTO public.attempts VALUES (3, 'crm', 1, 1798318305935, 2, 'failed', 'HTTP 400 Bad Request', '\x');
INSERT INTO public.attempts VALUES (4, 'crm', 1, 1798318306342, 2, 'retry', 'HTTP 500 Internal Server Error', '\x');
INSERT INTO public.attempts VALUES (7, 'crm', 1, 1798318307977, 0, 'skipped', '`when` is false', '\x');
INSERT INTO public.deliveries VALUES (1, 'crm', 'delivered', 1798318305114, 1798318305155, 1, 0, NULL, NULL, NULL, 0);
INSERT INTO public.deliveries VALUES (3, 'crm', 'failed', 1798318305931, 1798318305940, 1, 0, NULL, NULL, 'HTTP 400 Bad Request', 0);
INSERT INTO public.deliveries VALUES (4, 'crm', 'pending', 1798318306337, 1798318898649, 1, 0, NULL, NULL, 'HTTP 500 Internal Server Error', 0);
INSERT INTO public.deliveries VALUES (5, 'crm', 'held', 1798318307163, 0, 0, 0, NULL, NULL, '`hold_when` is true', 0);
INSERT INTO public.deliveries VALUES (7, 'crm', 'skipped', 1798318307973, 1798318307979, 1, 0, NULL, NULL, NULL, 0);
INSERT INTO public.deliveries VALUES (6, 'crm', 'cancelled', 1798318307567, 1798318308884, 0, 0, NULL, NULL, '`hold_when` is true', 0);
INSERT INTO public.destinations VALUES ('crm', 1798318306346, NULL, 'HTTP 500 Internal Server Error', 1798318306346, 0, NULL);
INSERT INTO public.forms VALUES ('junk', 1798318303684, NULL);
INSERT INTO public.forms VALUES ('contact', 1798318305519, NULL);
INSERT INTO public.heartbeat VALUES (1798318310967, 0, 0);
INSERT INTO public.leads VALUES (1, 'contact', '\x64656c697665726564', 1798318305110, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a');
INSERT INTO public.leads VALUES (3, 'contact', '\x6661696c6564', 1798318305928, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a');
INSERT INTO public.leads VALUES (4, 'contact', '\x70656e64696e67', 1798318306335, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a');
INSERT INTO public.leads VALUES (5, 'junk', '\x68656c64', 1798318307154, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bbc3b3c582c487222c226a756e6b223a747275657d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a');
INSERT INTO public.leads VALUES (6, 'junk', '\x63616e63656c6c6564', 1798318307562, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bbc3b3c582c487222c226a756e6b223a747275657d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a');
INSERT INTO public.leads VALUES (7, 'junk', '\x736b6970706564', 1798318307967, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bbc3b3c582c487222c226a756e6b223a66616c73657d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a');
INSERT INTO public.leads VALUES (8, 'contact', '\x657261736564', 1798318305519, NULL, NULL, NULL, NULL);
INSERT INTO public.problems VALUES ('requests_refused', 'junk', 'refused-lost:missing_signature', 1, 1798318308374, 1798318308374, '', 1);
INSERT INTO public.refusals VALUES ('junk', 'missing_signature', 1, 1798318308692);
INSERT INTO public.rejected VALUES (1, 'contact', 'contact', '\x60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0', 0, 143, 1798318306742, 1, 'invalid_signature', 'no secret matches; copy the current secret from the OctaForms panel', '1798318306742 t=1798318306, v1=dede20ccc42f705f4a60e241ad20704c8642a89b5d67d2f12af71fe03f63f00a
', '\x7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.schema_versions VALUES (1);
INSERT INTO public.schema_versions VALUES (2);
INSERT INTO public.screenings VALUES (5, 'junk', 1798318307154, 'e227e3a287ba6549d9e91063375141c96c0aa893e4df2320d934b88040e08fcd', '`hold_when` is true');
INSERT INTO public.screenings VALUES (6, 'junk', 1798318307562, 'e227e3a287ba6549d9e91063375141c96c0aa893e4df2320d934b88040e08fcd', '`hold_when` is true');
INSERT INTO public.screenings VALUES (7, 'junk', 1798318307967, 'a28292eba794a9177b6896db40ef1ea918c2f5f8b4c2b2a83d06021562760e84', NULL);
INSERT INTO public.skips VALUES (7, 'crm', 'junk', 1798318307979);
INSERT INTO public.uptime VALUES (1798318303672, 1798318310966);
SELECT pg_catalog.setval('public.leads_number_seq', 8, true);
SELECT pg_catalog.setval('public.rejected_number_seq', 1, true);
ALTER TABLE ONLY public.alert_book
    ADD CONSTRAINT alert_book_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (kind, subject);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (lead, destination, number);
ALTER TABLE ONLY public.confirmations
    ADD CONSTRAINT confirmations_pkey PRIMARY KEY (destination, digest);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (lead, destination);
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.forms
    ADD CONSTRAINT forms_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_form_id_key UNIQUE (form, id);
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.missed
    ADD CONSTRAINT missed_pkey PRIMARY KEY (form, id);
ALTER TABLE ONLY public.problems
    ADD CONSTRAINT problems_pkey PRIMARY KEY (kind, subject, code);
ALTER TABLE ONLY public.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (bucket, reason);
ALTER TABLE ONLY public.rejected
    ADD CONSTRAINT rejected_form_digest_key UNIQUE (form, digest);
ALTER TABLE ONLY public.rejected
    ADD CONSTRAINT rejected_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.screenings
    ADD CONSTRAINT screenings_pkey PRIMARY KEY (lead);
ALTER TABLE ONLY public.skips
    ADD CONSTRAINT skips_pkey PRIMARY KEY (lead, destination);
ALTER TABLE ONLY public.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (since);
CREATE INDEX deliveries_by_state ON public.deliveries USING btree (state, destination, due_at, queued_at, lead);
CREATE INDEX leads_by_form ON public.leads USING btree (form, received_at) WHERE (body IS NOT NULL);
CREATE INDEX leads_by_time ON public.leads USING btree (received_at) WHERE (body IS NOT NULL);
CREATE INDEX leads_to_forget ON public.leads USING btree (forget_from) WHERE (forget_from IS NOT NULL);
CREATE INDEX rejected_by_age ON public.rejected USING btree (received_at);
CREATE INDEX rejected_by_bucket ON public.rejected USING btree (bucket, verified, size);
CREATE INDEX screenings_by_digest ON public.screenings USING btree (form, digest, at);
CREATE INDEX screenings_by_time ON public.screenings USING btree (form, at);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_lead_fkey FOREIGN KEY (lead) REFERENCES public.leads(number) ON DELETE CASCADE;
