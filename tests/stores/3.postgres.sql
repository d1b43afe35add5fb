CREATE FUNCTION public.instr(haystack bytea, needle bytea) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$SELECT position(needle IN haystack)$$;
CREATE TABLE public.alert_book (
    version bigint NOT NULL,
    book text,
    newer text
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
    reply bytea NOT NULL,
    summary_phrase text
);
CREATE TABLE public.backups (
    wanted bigint NOT NULL,
    named_at bigint,
    newest_at bigint,
    trying_since bigint,
    error text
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
    attempts_before bigint DEFAULT 0 NOT NULL,
    error_phrase text
);
CREATE TABLE public.destinations (
    name text NOT NULL,
    failing_since bigint,
    paused_until bigint,
    last_error text,
    last_error_at bigint,
    nudged bigint DEFAULT 0 NOT NULL,
    recovered_at bigint,
    last_error_phrase text
);
CREATE TABLE public.edits (
    count bigint NOT NULL
);
CREATE TABLE public.expiries (
    form text NOT NULL,
    client text NOT NULL,
    up_to bigint NOT NULL
);
CREATE TABLE public.first_clients (
    form text NOT NULL,
    client text NOT NULL,
    since bigint NOT NULL,
    until bigint
);
CREATE TABLE public.forms (
    name text NOT NULL,
    heard_at bigint NOT NULL,
    retention bigint
);
CREATE TABLE public.heartbeat (
    at bigint NOT NULL,
    unscrubbed bigint NOT NULL,
    indexed_up_to bigint DEFAULT 0 NOT NULL,
    erased_at bigint,
    scrub_error text
);
CREATE TABLE public.history (
    kind text NOT NULL,
    subject text NOT NULL,
    mark bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    count bigint NOT NULL,
    requests bigint NOT NULL,
    event text NOT NULL
);
CREATE TABLE public.journals (
    writer bigint NOT NULL,
    batch bigint NOT NULL
);
CREATE TABLE public.junk (
    lead bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.leads (
    number bigint NOT NULL,
    form text NOT NULL,
    id bytea NOT NULL,
    received_at bigint NOT NULL,
    forget_from bigint,
    search bytea,
    body bytea,
    folded bytea,
    client text
);
CREATE SEQUENCE public.leads_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.leads_number_seq OWNED BY public.leads.number;
CREATE TABLE public.marks (
    writer bigint NOT NULL,
    commits bigint NOT NULL,
    at bigint NOT NULL,
    lacks_up_to bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.missed (
    form text NOT NULL,
    id bytea NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.newer_problems (
    kind text NOT NULL,
    subject text NOT NULL,
    code text NOT NULL,
    count bigint NOT NULL,
    since bigint,
    until bigint,
    detail text NOT NULL,
    is_loss bigint NOT NULL,
    finding text
);
CREATE TABLE public.other_stores (
    id text NOT NULL,
    copies bigint NOT NULL,
    oldest_at bigint NOT NULL,
    newest_at bigint NOT NULL,
    found_at bigint NOT NULL,
    dismissed bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.probe_key (
    id bigint NOT NULL,
    secret text NOT NULL
);
CREATE TABLE public.probes (
    url text NOT NULL,
    worked_at bigint,
    failures bigint NOT NULL
);
CREATE TABLE public.problems (
    kind text NOT NULL,
    subject text NOT NULL,
    code text NOT NULL,
    count bigint NOT NULL,
    since bigint,
    until bigint,
    detail text NOT NULL,
    is_loss bigint NOT NULL,
    finding text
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
    body bytea NOT NULL,
    client text,
    misdirection text
);
CREATE SEQUENCE public.rejected_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rejected_number_seq OWNED BY public.rejected.number;
CREATE TABLE public.removed_requests (
    digest bytea NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.reports (
    client text NOT NULL,
    month text NOT NULL,
    sent_at bigint DEFAULT 0 NOT NULL,
    claimed_until bigint DEFAULT 0 NOT NULL,
    progress text,
    failing_since bigint,
    error text
);
CREATE TABLE public.restored_stores (
    id text NOT NULL,
    at bigint NOT NULL,
    up_to bigint NOT NULL
);
CREATE TABLE public.retentions (
    form text NOT NULL,
    client text DEFAULT ''::text NOT NULL,
    own bigint,
    in_force bigint,
    wanted bigint,
    due_at bigint
);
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
CREATE TABLE public.store_identity (
    id text NOT NULL
);
CREATE TABLE public.uptime (
    since bigint NOT NULL,
    until bigint NOT NULL
);
ALTER TABLE ONLY public.leads ALTER COLUMN number SET DEFAULT nextval('public.leads_number_seq'::regclass);
ALTER TABLE ONLY public.rejected ALTER COLUMN number SET DEFAULT nextval('public.rejected_number_seq'::regclass);
INSERT INTO public.alert_book VALUES (3, '{"tallies":[{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"code":"refused-kept:invalid_signature","count":1,"since":null,"until":null,"detail":"no secret matches; copy the current secret from the OctaForms panel","is_loss":false,"finding":"{\"refused_kept\":\"invalid_signature\"}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"code":"failed","count":1,"since":null,"until":null,"detail":"HTTP 400 Bad Request","is_loss":false,"finding":"{\"failed\":{\"verbatim\":\"HTTP 400 Bad Request\"}}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"code":"unrouted","count":2,"since":"2026-12-26T04:47:52.525Z","until":"2026-12-26T04:47:52.715Z","detail":"","is_loss":true,"finding":"\"unrouted\""}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]},{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"code":"refused-lost:missing_signature","count":1,"since":"2026-12-26T04:47:52.956Z","until":"2026-12-26T04:47:52.956Z","detail":"the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on","is_loss":true,"finding":"{\"refused_lost\":\"missing_signature\"}"}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[]}],"outboxes":{},"timeline":{"standing":[],"ended":[]}}', '{"tallies":[],"outboxes":{},"timeline":{"standing":[{"event":{"ended":{"kind":"requests_refused","was_loss":false}},"subject":"contact","mark":"2026-12-26T04:47:52.145351308Z","since":"2026-12-26T04:47:52.145351308Z","until":"2026-12-26T04:47:52.145351308Z","count":1,"requests":0},{"event":{"ended":{"kind":"delivery_failed","was_loss":false}},"subject":"crm","mark":"2026-12-26T04:47:52.145351308Z","since":"2026-12-26T04:47:52.145351308Z","until":"2026-12-26T04:47:52.145351308Z","count":1,"requests":0},{"event":{"ended":{"kind":"destination_failing","was_loss":false}},"subject":"crm","mark":"2026-12-26T04:47:52.145351308Z","since":"2026-12-26T04:47:51.939Z","until":"2026-12-26T04:47:52.145351308Z","count":0,"requests":0},{"event":{"ended":{"kind":"requests_refused","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:53.228254445Z","since":"2026-12-26T04:47:52.956Z","until":"2026-12-26T04:47:52.956Z","count":1,"requests":0},{"event":{"ended":{"kind":"lead_unrouted","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:53.228254445Z","since":"2026-12-26T04:47:52.525Z","until":"2026-12-26T04:47:52.525Z","count":2,"requests":0}],"ended":[]}}');
INSERT INTO public.attempts VALUES (1, 'crm', 1, 1798260469483, 562, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (3, 'crm', 1, 1798260471182, 181, 'failed', 'HTTP 400 Bad Request', '\x', '{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO public.attempts VALUES (4, 'crm', 1, 1798260471832, 63, 'retry', 'HTTP 500 Internal Server Error', '\x', '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.attempts VALUES (7, 'crm', 1, 1798260472520, 1, 'skipped', '`when` is false', '\x', '{"message":["queue-unwanted",[]]}');
INSERT INTO public.attempts VALUES (8, 'crm', 1, 1798260472710, 1, 'skipped', '`when` is false', '\x', '{"message":["queue-unwanted",[]]}');
INSERT INTO public.backups VALUES (1, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (1, 'crm', 'delivered', 1798260469399, 1798260470095, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (3, 'crm', 'failed', 1798260471166, 1798260471372, 1, 0, NULL, NULL, 'HTTP 400 Bad Request', 0, '{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO public.deliveries VALUES (4, 'crm', 'pending', 1798260471800, 1798260953357, 1, 0, NULL, NULL, 'HTTP 500 Internal Server Error', 0, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.deliveries VALUES (5, 'crm', 'held', 1798260472225, 0, 0, 0, NULL, NULL, '`hold_when` is true', 0, NULL);
INSERT INTO public.deliveries VALUES (7, 'crm', 'skipped', 1798260472508, 1798260472524, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (8, 'crm', 'skipped', 1798260472696, 1798260472714, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (6, 'crm', 'cancelled', 1798260472360, 1798260473107, 0, 0, NULL, NULL, '`hold_when` is true', 0, NULL);
INSERT INTO public.destinations VALUES ('crm', 1798260471939, NULL, 'HTTP 500 Internal Server Error', 1798260471939, 0, NULL, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.edits VALUES (5);
INSERT INTO public.first_clients VALUES ('junk', 'hotel', 1798260468960, NULL);
INSERT INTO public.forms VALUES ('junk', 1798260469026, NULL);
INSERT INTO public.forms VALUES ('contact', 1798260470459, NULL);
INSERT INTO public.heartbeat VALUES (1798260477767, 0, 0, NULL, NULL);
INSERT INTO public.history VALUES ('erased', 'leads', 1798260473614, 1798260473614, 1798260473614, 1, 0, '"erased"');
INSERT INTO public.history VALUES ('report_sent', 'hotel', 1798260474014, 1798260474014, 1798260474014, 0, 0, '{"report_sent":{"month":"2026-11"}}');
INSERT INTO public.journals VALUES (8916453450918718952, 1);
INSERT INTO public.junk VALUES (8, 1798260473309);
INSERT INTO public.leads VALUES (1, 'contact', '\x64656c697665726564', 1798260469372, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a', NULL);
INSERT INTO public.leads VALUES (3, 'contact', '\x6661696c6564', 1798260471160, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a', NULL);
INSERT INTO public.leads VALUES (4, 'contact', '\x70656e64696e67', 1798260471784, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a', NULL);
INSERT INTO public.leads VALUES (5, 'junk', '\x68656c64', 1798260472163, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (6, 'junk', '\x63616e63656c6c6564', 1798260472288, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (7, 'junk', '\x736b6970706564', 1798260472487, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (8, 'junk', '\x6d61726b6564', 1798260472654, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a226d61726b6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (9, 'contact', '\x657261736564', 1798260470459, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.marks VALUES (3388673177095983358, 12, 1798260477766, 0);
INSERT INTO public.probe_key VALUES (1, '8b64d4115a963e4c224a90f4f047b520ee2d48bba4ec28556c163326612f6466');
INSERT INTO public.problems VALUES ('requests_refused', 'junk', 'refused-lost:missing_signature', 1, 1798260472956, 1798260472956, 'the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on', 1, '{"refused_lost":"missing_signature"}');
INSERT INTO public.refusals VALUES ('junk', 'missing_signature', 1, 1798260472956);
INSERT INTO public.rejected VALUES (1, 'contact', 'contact', '\x60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0', 0, 143, 1798260472029, 1, 'invalid_signature', 'no secret matches; copy the current secret from the OctaForms panel', '1798260472029 t=1798260472, v1=486e051300cf18b5338800850bff4fb481bba2dde806e1d765fc4190a3c93269
', '\x7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', NULL, NULL);
INSERT INTO public.reports VALUES ('hotel', '2026-12', 0, 0, NULL, NULL, NULL);
INSERT INTO public.reports VALUES ('hotel', '2026-11', 1798260474014, 0, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('contact', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('junk', 'hotel', NULL, NULL, NULL, NULL);
INSERT INTO public.schema_versions VALUES (1);
INSERT INTO public.schema_versions VALUES (2);
INSERT INTO public.schema_versions VALUES (3);
INSERT INTO public.screenings VALUES (5, 'junk', 1798260472163, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', '`hold_when` is true');
INSERT INTO public.screenings VALUES (6, 'junk', 1798260472288, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', '`hold_when` is true');
INSERT INTO public.screenings VALUES (7, 'junk', 1798260472487, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL);
INSERT INTO public.screenings VALUES (8, 'junk', 1798260472654, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL);
INSERT INTO public.skips VALUES (7, 'crm', 'junk', 1798260472525);
INSERT INTO public.store_identity VALUES ('c07f9b838c33b83f');
INSERT INTO public.uptime VALUES (1798260468776, 1798260477761);
SELECT pg_catalog.setval('public.leads_number_seq', 9, true);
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
ALTER TABLE ONLY public.expiries
    ADD CONSTRAINT expiries_pkey PRIMARY KEY (form, client);
ALTER TABLE ONLY public.first_clients
    ADD CONSTRAINT first_clients_pkey PRIMARY KEY (form);
ALTER TABLE ONLY public.forms
    ADD CONSTRAINT forms_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (kind, subject, mark);
ALTER TABLE ONLY public.journals
    ADD CONSTRAINT journals_pkey PRIMARY KEY (writer);
ALTER TABLE ONLY public.junk
    ADD CONSTRAINT junk_pkey PRIMARY KEY (lead);
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_form_id_key UNIQUE (form, id);
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (writer);
ALTER TABLE ONLY public.missed
    ADD CONSTRAINT missed_pkey PRIMARY KEY (form, id);
ALTER TABLE ONLY public.newer_problems
    ADD CONSTRAINT newer_problems_pkey PRIMARY KEY (kind, subject, code);
ALTER TABLE ONLY public.other_stores
    ADD CONSTRAINT other_stores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.probe_key
    ADD CONSTRAINT probe_key_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.probes
    ADD CONSTRAINT probes_pkey PRIMARY KEY (url);
ALTER TABLE ONLY public.problems
    ADD CONSTRAINT problems_pkey PRIMARY KEY (kind, subject, code);
ALTER TABLE ONLY public.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (bucket, reason);
ALTER TABLE ONLY public.rejected
    ADD CONSTRAINT rejected_form_digest_key UNIQUE (form, digest);
ALTER TABLE ONLY public.rejected
    ADD CONSTRAINT rejected_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.removed_requests
    ADD CONSTRAINT removed_requests_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (client, month);
ALTER TABLE ONLY public.restored_stores
    ADD CONSTRAINT restored_stores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.retentions
    ADD CONSTRAINT retentions_pkey PRIMARY KEY (form, client);
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.screenings
    ADD CONSTRAINT screenings_pkey PRIMARY KEY (lead);
ALTER TABLE ONLY public.skips
    ADD CONSTRAINT skips_pkey PRIMARY KEY (lead, destination);
ALTER TABLE ONLY public.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (since);
CREATE INDEX deliveries_by_state ON public.deliveries USING btree (state, destination, due_at, queued_at, lead);
CREATE INDEX leads_by_client ON public.leads USING btree (client, form, received_at) WHERE (client IS NOT NULL);
CREATE INDEX leads_by_form ON public.leads USING btree (form, received_at) WHERE (body IS NOT NULL);
CREATE INDEX leads_by_time ON public.leads USING btree (received_at) WHERE (body IS NOT NULL);
CREATE INDEX leads_to_forget ON public.leads USING btree (forget_from) WHERE (forget_from IS NOT NULL);
CREATE INDEX rejected_by_age ON public.rejected USING btree (received_at);
CREATE INDEX rejected_by_bucket ON public.rejected USING btree (bucket, verified, size);
CREATE INDEX rejected_by_cause ON public.rejected USING btree (form, reason, verified, misdirection, received_at);
CREATE INDEX screenings_by_digest ON public.screenings USING btree (form, digest, at);
CREATE INDEX screenings_by_time ON public.screenings USING btree (form, at);
CREATE INDEX screenings_counted ON public.screenings USING btree (form, at) WHERE (COALESCE(reason, 'more leads came than `hold_above`'::text) = 'more leads came than `hold_above`'::text);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_lead_fkey FOREIGN KEY (lead) REFERENCES public.leads(number) ON DELETE CASCADE;
