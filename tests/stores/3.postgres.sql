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
INSERT INTO public.alert_book VALUES (14, '{"tallies":[{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"code":"refused-kept:invalid_signature","count":1,"since":null,"until":null,"detail":"no secret matches; copy the current secret from the OctaForms panel","is_loss":false,"finding":"{\"refused_kept\":\"invalid_signature\"}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:11.573147297Z"]},{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"code":"failed","count":1,"since":null,"until":null,"detail":"HTTP 400 Bad Request","is_loss":false,"finding":"{\"failed\":{\"verbatim\":\"HTTP 400 Bad Request\"}}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:11.573147297Z"]},{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"code":"unrouted","count":2,"since":"2026-12-26T04:47:52.525Z","until":"2026-12-26T04:47:52.715Z","detail":"","is_loss":true,"finding":"\"unrouted\""}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:11.573147297Z"]},{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"code":"refused-lost:missing_signature","count":1,"since":"2026-12-26T04:47:52.956Z","until":"2026-12-26T04:47:52.956Z","detail":"the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on","is_loss":true,"finding":"{\"refused_lost\":\"missing_signature\"}"}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:11.573147297Z"]},{"problem":{"kind":"leads_held","subject":"flood","parts":[{"code":"held","count":1,"since":null,"until":null,"detail":"","is_loss":false,"finding":"\"held\""}],"forms":["flood"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:13.048554654Z"]},{"problem":{"kind":"receiver_was_down","subject":"2026-12-26T04:47:57Z","parts":[{"code":"was-down","count":1,"since":"2026-12-26T04:47:57.761Z","until":"2027-01-02T14:43:11.449Z","detail":"","is_loss":true,"finding":"\"was_down\""}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:14.200803157Z"]},{"problem":{"kind":"destination_backlog","subject":"(undecided)","parts":[{"code":"form-gone:gone","count":1,"since":null,"until":null,"detail":"gone","is_loss":false,"finding":"{\"form_gone\":{\"form\":\"gone\"}}"}],"forms":["gone"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:14.722866558Z"]},{"problem":{"kind":"reload_failed","subject":"configuration","parts":[{"code":"reload-failed:vm:37457","count":1,"since":"2027-01-02T14:43:16.298Z","until":"2027-01-02T14:43:16.298Z","detail":"config/receiver.toml: `server.mistake` is not a known key; the keys here are: listen, max_body, max_values, tolerance, public_url, probe_every (on vm:37457)","is_loss":true,"finding":"{\"reload_failed\":{\"replica\":\"vm:37457\",\"error\":{\"message\":[\"setting\",[[\"origin\",{\"verbatim\":\"config/receiver.toml\"}],[\"key\",{\"verbatim\":\"server.mistake\"}],[\"problem\",{\"message\":[\"setting-unknown\",[[\"known\",{\"verbatim\":\"listen, max_body, max_values, tolerance, public_url, probe_every\"}]]]}]]]}}}"}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:16.793567337Z"]}],"outboxes":{"ops":{"notices":[],"claimed_until":null,"rests_until":"2027-01-02T14:43:16.8783651Z","failures":0}},"timeline":{"standing":[],"ended":[]}}', '{"tallies":[{"problem":{"kind":"review_due","subject":"contact","parts":[{"code":"paused-too-long:crm","count":1,"since":"2026-12-26T04:47:51.8Z","until":"2027-01-02T14:43:11.573147297Z","detail":"crm","is_loss":false,"finding":"{\"paused_too_long\":{\"destination\":\"crm\"}}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:11.573147297Z"],"reminded_at":"2027-01-02T14:43:11.573147297Z"},{"problem":{"kind":"review_due","subject":"junk","parts":[{"code":"held-too-long","count":1,"since":"2026-12-26T04:47:52.225Z","until":"2027-01-02T14:43:11.573147297Z","detail":"","is_loss":false,"finding":"\"held_too_long\""}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:11.573147297Z"],"reminded_at":"2027-01-02T14:43:11.573147297Z"}],"outboxes":{"ops":{"notices":[],"claimed_until":null,"rests_until":"2027-01-02T14:43:16.8783651Z","failures":0}},"timeline":{"standing":[{"event":{"ended":{"kind":"requests_refused","was_loss":false}},"subject":"contact","mark":"2026-12-26T04:47:52.145351308Z","since":"2026-12-26T04:47:52.145351308Z","until":"2026-12-26T04:47:52.145351308Z","count":1,"requests":0},{"event":{"ended":{"kind":"delivery_failed","was_loss":false}},"subject":"crm","mark":"2026-12-26T04:47:52.145351308Z","since":"2026-12-26T04:47:52.145351308Z","until":"2026-12-26T04:47:52.145351308Z","count":1,"requests":0},{"event":{"ended":{"kind":"requests_refused","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:53.228254445Z","since":"2026-12-26T04:47:52.956Z","until":"2026-12-26T04:47:52.956Z","count":1,"requests":0},{"event":{"ended":{"kind":"lead_unrouted","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:53.228254445Z","since":"2026-12-26T04:47:52.525Z","until":"2026-12-26T04:47:52.525Z","count":2,"requests":0},{"event":{"ended":{"kind":"review_due","was_loss":false}},"subject":"contact","mark":"2027-01-02T14:43:11.573147297Z","since":"2026-12-26T04:47:51.8Z","until":"2027-01-02T14:43:11.573147297Z","count":1,"requests":0},{"event":{"ended":{"kind":"review_due","was_loss":false}},"subject":"junk","mark":"2027-01-02T14:43:11.573147297Z","since":"2026-12-26T04:47:52.225Z","until":"2027-01-02T14:43:11.573147297Z","count":1,"requests":0},{"event":{"ended":{"kind":"destination_failing","was_loss":false}},"subject":"hub","mark":"2027-01-02T14:43:13.048554654Z","since":"2027-01-02T14:43:12.029Z","until":"2027-01-02T14:43:13.048554654Z","count":0,"requests":0},{"event":{"ended":{"kind":"leads_held","was_loss":false}},"subject":"flood","mark":"2027-01-02T14:43:13.048554654Z","since":"2027-01-02T14:43:13.048554654Z","until":"2027-01-02T14:43:13.048554654Z","count":1,"requests":0},{"event":{"ended":{"kind":"receiver_was_down","was_loss":true}},"subject":"2026-12-26T04:47:57Z","mark":"2027-01-02T14:43:14.200803157Z","since":"2026-12-26T04:47:57.761Z","until":"2027-01-02T14:43:11.449Z","count":1,"requests":0},{"event":{"ended":{"kind":"destination_backlog","was_loss":false}},"subject":"(undecided)","mark":"2027-01-02T14:43:14.722866558Z","since":"2027-01-02T14:43:14.722866558Z","until":"2027-01-02T14:43:14.722866558Z","count":1,"requests":0},{"event":{"ended":{"kind":"reload_failed","was_loss":true}},"subject":"configuration","mark":"2027-01-02T14:43:16.793567337Z","since":"2027-01-02T14:43:16.298Z","until":"2027-01-02T14:43:16.298Z","count":1,"requests":0}],"ended":[]}}');
INSERT INTO public.attempts VALUES (1, 'crm', 1, 1798260469483, 562, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (3, 'crm', 1, 1798260471182, 181, 'failed', 'HTTP 400 Bad Request', '\x', '{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO public.attempts VALUES (4, 'crm', 1, 1798260471832, 63, 'retry', 'HTTP 500 Internal Server Error', '\x', '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.attempts VALUES (7, 'crm', 1, 1798260472520, 1, 'skipped', '`when` is false', '\x', '{"message":["queue-unwanted",[]]}');
INSERT INTO public.attempts VALUES (8, 'crm', 1, 1798260472710, 1, 'skipped', '`when` is false', '\x', '{"message":["queue-unwanted",[]]}');
INSERT INTO public.attempts VALUES (11, 'shop', 1, 1798900991633, 4, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (10, 'shop', 1, 1798900991633, 4, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (17, 'shop', 1, 1798900991765, 2, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (16, 'shop', 1, 1798900991765, 42, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (14, 'shop', 1, 1798900991866, 10, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (15, 'hub', 1, 1798900991801, 127, 'retry', 'HTTP 500 Internal Server Error', '\x7b226964223a223737222c22726573756c7473223a5b5d7d', '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.attempts VALUES (18, 'shop', 1, 1798900991925, 51, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (20, 'shop', 1, 1798900991925, 52, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (19, 'shop', 1, 1798900991925, 64, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (19, 'shop', 2, 1798900994229, 7, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (20, 'shop', 2, 1798900994229, 7, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (15, 'hub', 2, 1798900994849, 63, 'retry', 'HTTP 500 Internal Server Error', '\x7b226964223a223737222c22726573756c7473223a5b5d7d', '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.attempts VALUES (27, 'shop', 1, 1798900994922, 8, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (26, 'shop', 1, 1798900994922, 12, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.attempts VALUES (15, 'hub', 3, 1798900995713, 50, 'retry', 'HTTP 500 Internal Server Error', '\x7b226964223a223737222c22726573756c7473223a5b5d7d', '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.attempts VALUES (28, 'shop', 1, 1798900996111, 6, 'delivered', 'HTTP 200 OK', '\x', '{"verbatim":"HTTP 200 OK"}');
INSERT INTO public.backups VALUES (1, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (1, 'crm', 'delivered', 1798260469399, 1798260470095, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (3, 'crm', 'failed', 1798260471166, 1798260471372, 1, 0, NULL, NULL, 'HTTP 400 Bad Request', 0, '{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO public.deliveries VALUES (4, 'crm', 'pending', 1798260471800, 1798260953357, 1, 0, NULL, NULL, 'HTTP 500 Internal Server Error', 0, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.deliveries VALUES (5, 'crm', 'held', 1798260472225, 0, 0, 0, NULL, NULL, '`hold_when` is true', 0, NULL);
INSERT INTO public.deliveries VALUES (7, 'crm', 'skipped', 1798260472508, 1798260472524, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (8, 'crm', 'skipped', 1798260472696, 1798260472714, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (6, 'crm', 'cancelled', 1798260472360, 1798260473107, 0, 0, NULL, NULL, '`hold_when` is true', 0, NULL);
INSERT INTO public.deliveries VALUES (12, '(undecided)', 'pending', 1798900991607, 0, 0, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (10, 'shop', 'delivered', 1798900991558, 1798900991723, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (11, 'shop', 'delivered', 1798900991599, 1798900991723, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (16, 'shop', 'delivered', 1798900991711, 1798900991836, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (17, 'shop', 'delivered', 1798900991725, 1798900991836, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (21, 'shop', 'held', 1798900991863, 0, 0, 0, NULL, NULL, 'it repeats an earlier lead', 0, NULL);
INSERT INTO public.deliveries VALUES (14, 'shop', 'delivered', 1798900991728, 1798900991920, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (22, 'shop', 'held', 1798900991952, 0, 0, 0, NULL, NULL, 'more leads came than `hold_above`', 0, NULL);
INSERT INTO public.deliveries VALUES (18, 'shop', 'delivered', 1798900991863, 1798900992047, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (17, 'slow', 'cancelled', 1798900991725, 1798900992394, 0, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (23, 'shop', 'cancelled', 1798900992029, 1798900992684, 0, 0, NULL, NULL, '`hold_when` is true', 0, NULL);
INSERT INTO public.deliveries VALUES (16, 'slow', 'cancelled', 1798900991711, 1798900993233, 0, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (24, 'shop', 'cancelled', 1798900992029, 1798900993233, 0, 0, NULL, NULL, '`hold_when` is true', 0, NULL);
INSERT INTO public.deliveries VALUES (19, 'shop', 'delivered', 1798900993412, 1798900994251, 2, 1, NULL, NULL, NULL, 1, NULL);
INSERT INTO public.deliveries VALUES (20, 'shop', 'delivered', 1798900993412, 1798900994251, 2, 1, NULL, NULL, NULL, 1, NULL);
INSERT INTO public.deliveries VALUES (26, 'shop', 'delivered', 1798900994769, 1798900995031, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (27, 'shop', 'delivered', 1798900994785, 1798900995031, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.deliveries VALUES (15, 'hub', 'pending', 1798900991690, 1798901483661, 3, 0, NULL, '{"contact":"77"}', 'HTTP 500 Internal Server Error', 0, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.deliveries VALUES (28, 'shop', 'delivered', 1798900996099, 1798900996133, 1, 0, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.destinations VALUES ('crm', NULL, NULL, 'HTTP 500 Internal Server Error', 1798260471939, 0, NULL, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.destinations VALUES ('hub', 1798900992029, NULL, 'HTTP 500 Internal Server Error', 1798900995791, 0, NULL, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.edits VALUES (18);
INSERT INTO public.expiries VALUES ('brief', '', 1798900991617);
INSERT INTO public.first_clients VALUES ('junk', 'hotel', 1798260468960, NULL);
INSERT INTO public.first_clients VALUES ('salon', 'salon', 1798900994933, NULL);
INSERT INTO public.first_clients VALUES ('cafe', 'cafe', 1798900994869, 1798900994870);
INSERT INTO public.forms VALUES ('contact', 1798260470459, NULL);
INSERT INTO public.forms VALUES ('shop', 1798900991563, NULL);
INSERT INTO public.forms VALUES ('desk', 1798900991563, NULL);
INSERT INTO public.forms VALUES ('flood', 1798900991563, NULL);
INSERT INTO public.forms VALUES ('brief', 1798900991617, 1000);
INSERT INTO public.forms VALUES ('sales', 1798900991563, NULL);
INSERT INTO public.forms VALUES ('cafe', 1798900991563, NULL);
INSERT INTO public.forms VALUES ('junk', 1798260469026, NULL);
INSERT INTO public.forms VALUES ('salon', 1798900991563, NULL);
INSERT INTO public.heartbeat VALUES (1798900997960, 0, 27, NULL, NULL);
INSERT INTO public.history VALUES ('erased', 'leads', 1798260473614, 1798260473614, 1798260473614, 1, 0, '"erased"');
INSERT INTO public.history VALUES ('report_sent', 'hotel', 1798260474014, 1798260474014, 1798260474014, 0, 0, '{"report_sent":{"month":"2026-11"}}');
INSERT INTO public.history VALUES ('destination_failing', 'crm', 1798900991573, 1798260471939, 1798900991573, 0, 0, '{"ended":{"kind":"destination_failing","was_loss":false}}');
INSERT INTO public.history VALUES ('expired', 'brief', 1798848000000, 1798900992658, 1798900992658, 1, 0, '"expired"');
INSERT INTO public.history VALUES ('config_mistake', 'forms.gone', 1798900994728, 1798900991529, 1798900994728, 0, 0, '{"ended":{"kind":"config_mistake","was_loss":false}}');
INSERT INTO public.journals VALUES (8916453450918718952, 1);
INSERT INTO public.journals VALUES (8745826117493479022, 3);
INSERT INTO public.journals VALUES (1586228830231399140, 0);
INSERT INTO public.journals VALUES (765629498953187788, 1);
INSERT INTO public.junk VALUES (8, 1798260473309);
INSERT INTO public.junk VALUES (16, 1798900993233);
INSERT INTO public.junk VALUES (17, 1798900993233);
INSERT INTO public.junk VALUES (18, 1798900993233);
INSERT INTO public.junk VALUES (24, 1798900993233);
INSERT INTO public.leads VALUES (1, 'contact', '\x64656c697665726564', 1798260469372, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a', NULL);
INSERT INTO public.leads VALUES (3, 'contact', '\x6661696c6564', 1798260471160, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a', NULL);
INSERT INTO public.leads VALUES (4, 'contact', '\x70656e64696e67', 1798260471784, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a', '\x7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x6c75636a610a', NULL);
INSERT INTO public.leads VALUES (5, 'junk', '\x68656c64', 1798260472163, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (6, 'junk', '\x63616e63656c6c6564', 1798260472288, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (7, 'junk', '\x736b6970706564', 1798260472487, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (8, 'junk', '\x6d61726b6564', 1798260472654, NULL, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a', '\x7b226964223a226d61726b6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', '\x7a6f6c630a', 'hotel');
INSERT INTO public.leads VALUES (9, 'contact', '\x657261736564', 1798260470459, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (10, 'salon', '\x6561726c79', 1798900991544, NULL, '\x70617765c582206561726c790a', '\x7b226964223a20226561726c79222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206561726c79227d2c20226d657461223a207b7d7d', '\x706177656c206561726c790a', NULL);
INSERT INTO public.leads VALUES (11, 'cafe', '\x6265666f7265', 1798900991569, NULL, '\x70617765c582206265666f72650a', '\x7b226964223a20226265666f7265222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206265666f7265227d2c20226d657461223a207b7d7d', '\x706177656c206265666f72650a', NULL);
INSERT INTO public.leads VALUES (12, 'gone', '\x756e64656369646564', 1798900991605, NULL, '\x70617765c58220756e646563696465640a', '\x7b226964223a2022756e64656369646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e64656369646564227d2c20226d657461223a207b7d7d', '\x706177656c20756e646563696465640a', NULL);
INSERT INTO public.leads VALUES (14, 'flood', '\x63616c6d', 1798900991641, NULL, '\x70617765c5822063616c6d0a', '\x7b226964223a202263616c6d222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616c6d227d2c20226d657461223a207b7d7d', '\x706177656c2063616c6d0a', NULL);
INSERT INTO public.leads VALUES (15, 'sales', '\x68616c66776179', 1798900991682, NULL, '\x706177656c406578616d706c652e636f6d0a70617765c5822068616c667761790a', '\x7b226964223a202268616c66776179222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822068616c66776179222c2022656d61696c223a2022706177656c406578616d706c652e636f6d227d2c20226d657461223a207b7d7d', '\x706177656c2068616c667761790a', NULL);
INSERT INTO public.leads VALUES (16, 'shop', '\x6d61726b65642d70656e64696e67', 1798900991701, NULL, '\x70617765c582206d61726b65642d70656e64696e670a', '\x7b226964223a20226d61726b65642d70656e64696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d70656e64696e67227d2c20226d657461223a207b7d7d', '\x706177656c206d61726b65642d70656e64696e670a', NULL);
INSERT INTO public.leads VALUES (17, 'shop', '\x62792d68616e64', 1798900991722, NULL, '\x70617765c5822062792d68616e640a', '\x7b226964223a202262792d68616e64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822062792d68616e64227d2c20226d657461223a207b7d7d', '\x706177656c2062792d68616e640a', NULL);
INSERT INTO public.leads VALUES (18, 'desk', '\x6d61726b65642d73656e74', 1798900991732, NULL, '\x70617765c582206d61726b65642d73656e740a', '\x7b226964223a20226d61726b65642d73656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d73656e74227d2c20226d657461223a207b7d7d', '\x706177656c206d61726b65642d73656e740a', NULL);
INSERT INTO public.leads VALUES (19, 'desk', '\x756e6d61726b6564', 1798900991764, NULL, '\x70617765c58220756e6d61726b65640a', '\x7b226964223a2022756e6d61726b6564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e6d61726b6564227d2c20226d657461223a207b7d7d', '\x706177656c20756e6d61726b65640a', NULL);
INSERT INTO public.leads VALUES (20, 'desk', '\x726573656e74', 1798900991772, NULL, '\x70617765c58220726573656e740a', '\x7b226964223a2022726573656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d', '\x706177656c20726573656e740a', NULL);
INSERT INTO public.leads VALUES (21, 'desk', '\x726570656174', 1798900991810, NULL, '\x70617765c58220726573656e740a', '\x7b226964223a2022726570656174222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d', '\x706177656c20726573656e740a', NULL);
INSERT INTO public.leads VALUES (22, 'flood', '\x666c6f6f646564', 1798900991841, NULL, '\x70617765c58220666c6f6f6465640a', '\x7b226964223a2022666c6f6f646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220666c6f6f646564227d2c20226d657461223a207b7d7d', '\x706177656c20666c6f6f6465640a', NULL);
INSERT INTO public.leads VALUES (23, 'desk', '\x63616e63656c6c65642d68656c64', 1798900991869, NULL, '\x70617765c5822063616e63656c6c65642d68656c640a', '\x7b226964223a202263616e63656c6c65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616e63656c6c65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d', '\x706177656c2063616e63656c6c65642d68656c640a', NULL);
INSERT INTO public.leads VALUES (24, 'desk', '\x6d61726b65642d68656c64', 1798900991886, NULL, '\x70617765c582206d61726b65642d68656c640a', '\x7b226964223a20226d61726b65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d', '\x706177656c206d61726b65642d68656c640a', NULL);
INSERT INTO public.leads VALUES (25, 'brief', '\x65787069726564', 1798900991617, 1798900991617, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (26, 'salon', '\x6c61746572', 1798900994734, NULL, '\x70617765c582206c617465720a', '\x7b226964223a20226c61746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206c61746572227d2c20226d657461223a207b7d7d', '\x706177656c206c617465720a', 'salon');
INSERT INTO public.leads VALUES (27, 'cafe', '\x647572696e67', 1798900994780, NULL, '\x70617765c58220647572696e670a', '\x7b226964223a2022647572696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220647572696e67227d2c20226d657461223a207b7d7d', '\x706177656c20647572696e670a', 'cafe');
INSERT INTO public.leads VALUES (28, 'cafe', '\x6166746572', 1798900996093, NULL, '\x70617765c5822061667465720a', '\x7b226964223a20226166746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206166746572227d2c20226d657461223a207b7d7d', '\x706177656c2061667465720a', NULL);
INSERT INTO public.marks VALUES (3388673177095983358, 12, 1798260477766, 0);
INSERT INTO public.marks VALUES (8589309715316806097, 24, 1798900997950, 0);
INSERT INTO public.probe_key VALUES (1, '8b64d4115a963e4c224a90f4f047b520ee2d48bba4ec28556c163326612f6466');
INSERT INTO public.problems VALUES ('requests_refused', 'junk', 'refused-lost:missing_signature', 1, 1798260472956, 1798260472956, 'the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on', 1, '{"refused_lost":"missing_signature"}');
INSERT INTO public.problems VALUES ('reload_failed', 'configuration', 'reload-failed:vm:37457', 1, 1798900996298, 1798900996298, 'config/receiver.toml: `server.mistake` is not a known key; the keys here are: listen, max_body, max_values, tolerance, public_url, probe_every (on vm:37457)', 1, '{"reload_failed":{"replica":"vm:37457","error":{"message":["setting",[["origin",{"verbatim":"config/receiver.toml"}],["key",{"verbatim":"server.mistake"}],["problem",{"message":["setting-unknown",[["known",{"verbatim":"listen, max_body, max_values, tolerance, public_url, probe_every"}]]]}]]]}}}');
INSERT INTO public.refusals VALUES ('junk', 'missing_signature', 1, 1798260472956);
INSERT INTO public.rejected VALUES (1, 'contact', 'contact', '\x60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0', 0, 143, 1798260472029, 1, 'invalid_signature', 'no secret matches; copy the current secret from the OctaForms panel', '1798260472029 t=1798260472, v1=486e051300cf18b5338800850bff4fb481bba2dde806e1d765fc4190a3c93269
', '\x7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', NULL, NULL);
INSERT INTO public.reports VALUES ('hotel', '2026-11', 1798260474014, 0, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('contact', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('junk', 'hotel', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('shop', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('desk', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('flood', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('brief', '', 1000, 1000, NULL, NULL);
INSERT INTO public.retentions VALUES ('sales', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('cafe', 'cafe', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('salon', 'salon', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('gone', '', NULL, NULL, NULL, NULL);
INSERT INTO public.retentions VALUES ('cafe', '', NULL, NULL, NULL, NULL);
INSERT INTO public.schema_versions VALUES (1);
INSERT INTO public.schema_versions VALUES (2);
INSERT INTO public.schema_versions VALUES (3);
INSERT INTO public.screenings VALUES (5, 'junk', 1798260472163, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', '`hold_when` is true');
INSERT INTO public.screenings VALUES (6, 'junk', 1798260472288, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', '`hold_when` is true');
INSERT INTO public.screenings VALUES (7, 'junk', 1798260472487, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL);
INSERT INTO public.screenings VALUES (8, 'junk', 1798260472654, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL);
INSERT INTO public.screenings VALUES (14, 'flood', 1798900991641, '6529870814c4f90586afed0f4f012091ddd2b25d88c3b4811cde521008b58792', NULL);
INSERT INTO public.screenings VALUES (18, 'desk', 1798900991732, '7431b6af4e0b1bc20ddf7e2d17adc1fd5809437eb495a17bf5ac2c11aea2d71e', NULL);
INSERT INTO public.screenings VALUES (19, 'desk', 1798900991764, 'c64bfc42e1b33e890b7b8667deeec3cab8b91843028230e44bae43516c513774', NULL);
INSERT INTO public.screenings VALUES (20, 'desk', 1798900991772, '119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91', NULL);
INSERT INTO public.screenings VALUES (21, 'desk', 1798900991810, '119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91', 'it repeats an earlier lead');
INSERT INTO public.screenings VALUES (22, 'flood', 1798900991841, '73b51f842b4e6021ebac0e39fe7ba27650648ac39b70678a08d4de14b0f15a79', 'more leads came than `hold_above`');
INSERT INTO public.screenings VALUES (23, 'desk', 1798900991869, '308215f119ae4693a9d264f6eef4a36bc5a47107bde73798c31e31c373054ca1', '`hold_when` is true');
INSERT INTO public.screenings VALUES (24, 'desk', 1798900991886, '8f794576d7e83f059c6af37b188c5fb4ff266897f5234750240ef7c68f739960', '`hold_when` is true');
INSERT INTO public.skips VALUES (7, 'crm', 'junk', 1798260472525);
INSERT INTO public.store_identity VALUES ('c07f9b838c33b83f');
INSERT INTO public.uptime VALUES (1798260468776, 1798260477761);
INSERT INTO public.uptime VALUES (1798900991449, 1798900994417);
INSERT INTO public.uptime VALUES (1798900994671, 1798900995226);
INSERT INTO public.uptime VALUES (1798900995569, 1798900997948);
SELECT pg_catalog.setval('public.leads_number_seq', 28, true);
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
