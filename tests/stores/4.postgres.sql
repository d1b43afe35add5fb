CREATE FUNCTION public.instr(haystack bytea, needle bytea) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$SELECT position(needle IN haystack)$$;
CREATE TABLE public.attempts (
    lead bigint NOT NULL,
    destination text NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL,
    duration bigint NOT NULL,
    outcome text NOT NULL,
    reply bytea NOT NULL,
    summary text,
    trace text
);
CREATE TABLE public.bodies (
    lead bigint NOT NULL,
    search bytea,
    body bytea NOT NULL
);
CREATE TABLE public.clients (
    name text NOT NULL,
    since bigint NOT NULL,
    until bigint,
    stored_as text NOT NULL,
    is_joined bigint NOT NULL,
    forms text NOT NULL,
    successor text,
    is_kept_apart bigint NOT NULL,
    is_copied bigint NOT NULL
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
    form text NOT NULL,
    client text,
    state text DEFAULT 'pending'::text NOT NULL,
    queued_at bigint NOT NULL,
    waiting_since bigint,
    next_at bigint DEFAULT 0 NOT NULL,
    lease_token bigint,
    ended_at bigint,
    attempts bigint DEFAULT 0 NOT NULL,
    attempts_before bigint DEFAULT 0 NOT NULL,
    round bigint DEFAULT 0 NOT NULL,
    cancelled_as_junk bigint DEFAULT 0 NOT NULL,
    progress text,
    error text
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
CREATE TABLE public.endings (
    kind text NOT NULL,
    subject text NOT NULL,
    outcome text NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.incidents (
    kind text NOT NULL,
    subject text NOT NULL,
    noticed_at bigint NOT NULL,
    since bigint NOT NULL,
    until bigint NOT NULL,
    count bigint NOT NULL,
    requests bigint NOT NULL,
    event text NOT NULL,
    forms text NOT NULL,
    clients text NOT NULL,
    is_over bigint NOT NULL,
    outcome text,
    told text
);
CREATE TABLE public.leads (
    number bigint NOT NULL,
    form text NOT NULL,
    client text,
    id bytea NOT NULL,
    received_at bigint NOT NULL,
    state text DEFAULT 'real'::text NOT NULL,
    is_test bigint DEFAULT 0 NOT NULL,
    is_added bigint DEFAULT 0 NOT NULL,
    decided_at bigint,
    hold text,
    digest text,
    unrouted_at bigint,
    forget_from bigint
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
CREATE TABLE public.origins (
    form text NOT NULL,
    client text NOT NULL,
    is_first bigint DEFAULT 0 NOT NULL,
    heard_at bigint NOT NULL,
    own bigint,
    has_retention bigint DEFAULT 0 NOT NULL,
    in_force bigint,
    wanted bigint,
    due_at bigint,
    expired_up_to bigint
);
CREATE TABLE public.outbox (
    destination text NOT NULL,
    alerts text NOT NULL
);
CREATE TABLE public.probes (
    url text NOT NULL,
    worked_at bigint,
    failures bigint NOT NULL,
    failure text,
    probed_at bigint
);
CREATE TABLE public.problems (
    kind text NOT NULL,
    subject text NOT NULL,
    code text NOT NULL,
    finding text NOT NULL,
    count bigint NOT NULL,
    since bigint,
    until bigint,
    is_loss bigint NOT NULL,
    seen_at bigint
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
    signatures text NOT NULL,
    body bytea NOT NULL,
    client text,
    misdirection text,
    kept_from bigint,
    spelling text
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
    at bigint NOT NULL,
    is_erased bigint DEFAULT 0 NOT NULL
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
CREATE TABLE public.schema_versions (
    version bigint NOT NULL
);
CREATE TABLE public.servers (
    id bigint NOT NULL,
    commits bigint DEFAULT 0 NOT NULL,
    at bigint DEFAULT 0 NOT NULL,
    lacks_up_to bigint DEFAULT 0 NOT NULL,
    batch bigint DEFAULT '-1'::integer NOT NULL
);
CREATE TABLE public.state (
    id text NOT NULL,
    checked_at bigint NOT NULL,
    unscrubbed bigint NOT NULL,
    erased_at bigint,
    scrub_error text,
    backups_wanted bigint NOT NULL,
    backup_named_at bigint,
    backup_newest_at bigint,
    backup_trying_since bigint,
    backup_error text,
    probe_key text,
    ledger_version bigint NOT NULL,
    backups_listed bigint NOT NULL,
    backup_number bigint NOT NULL,
    trusted_at bigint,
    clock_is_proven bigint NOT NULL,
    watched_since bigint,
    watched_until bigint
);
CREATE TABLE public.stores (
    id text NOT NULL,
    copies bigint DEFAULT 0 NOT NULL,
    oldest_at bigint,
    newest_at bigint,
    newest_number bigint DEFAULT 0 NOT NULL,
    found_at bigint,
    dismissed bigint DEFAULT 0 NOT NULL,
    restored_at bigint,
    restored_up_to bigint,
    restored_number bigint DEFAULT 0 NOT NULL,
    is_sibling bigint DEFAULT 0 NOT NULL,
    holds_before bigint
);
CREATE TABLE public.uptime (
    since bigint NOT NULL,
    until bigint NOT NULL
);
ALTER TABLE ONLY public.leads ALTER COLUMN number SET DEFAULT nextval('public.leads_number_seq'::regclass);
ALTER TABLE ONLY public.rejected ALTER COLUMN number SET DEFAULT nextval('public.rejected_number_seq'::regclass);
INSERT INTO public.attempts VALUES (1, 'crm', 1, 1798260469483, 562, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (3, 'crm', 1, 1798260471182, 181, 'failed', '\x', '{"verbatim":"HTTP 400 Bad Request"}', NULL);
INSERT INTO public.attempts VALUES (4, 'crm', 1, 1798260471832, 63, 'retry', '\x', '{"verbatim":"HTTP 500 Internal Server Error"}', NULL);
INSERT INTO public.attempts VALUES (7, 'crm', 1, 1798260472520, 1, 'skipped', '\x', '{"message":["queue-unwanted",[]]}', NULL);
INSERT INTO public.attempts VALUES (8, 'crm', 1, 1798260472710, 1, 'skipped', '\x', '{"message":["queue-unwanted",[]]}', NULL);
INSERT INTO public.attempts VALUES (11, 'shop', 1, 1798900991633, 4, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (10, 'shop', 1, 1798900991633, 4, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (17, 'shop', 1, 1798900991765, 2, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (16, 'shop', 1, 1798900991765, 42, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (14, 'shop', 1, 1798900991866, 10, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (15, 'hub', 1, 1798900991801, 127, 'retry', '\x7b226964223a223737222c22726573756c7473223a5b5d7d', '{"verbatim":"HTTP 500 Internal Server Error"}', NULL);
INSERT INTO public.attempts VALUES (18, 'shop', 1, 1798900991925, 51, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (20, 'shop', 1, 1798900991925, 52, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (19, 'shop', 1, 1798900991925, 64, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (19, 'shop', 2, 1798900994229, 7, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (20, 'shop', 2, 1798900994229, 7, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (15, 'hub', 2, 1798900994849, 63, 'retry', '\x7b226964223a223737222c22726573756c7473223a5b5d7d', '{"verbatim":"HTTP 500 Internal Server Error"}', NULL);
INSERT INTO public.attempts VALUES (27, 'shop', 1, 1798900994922, 8, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (26, 'shop', 1, 1798900994922, 12, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.attempts VALUES (15, 'hub', 3, 1798900995713, 50, 'retry', '\x7b226964223a223737222c22726573756c7473223a5b5d7d', '{"verbatim":"HTTP 500 Internal Server Error"}', NULL);
INSERT INTO public.attempts VALUES (28, 'shop', 1, 1798900996111, 6, 'delivered', '\x', '{"verbatim":"HTTP 200 OK"}', NULL);
INSERT INTO public.bodies VALUES (1, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a6c75636a610a', '\x7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (3, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a6c75636a610a', '\x7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (4, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a6c75636a610a', '\x7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (5, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a', '\x7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (6, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a', '\x7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (7, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a', '\x7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (8, '\x68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a', '\x7b226964223a226d61726b6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO public.bodies VALUES (10, '\x70617765c582206561726c790a706177656c206561726c790a', '\x7b226964223a20226561726c79222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206561726c79227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (11, '\x70617765c582206265666f72650a706177656c206265666f72650a', '\x7b226964223a20226265666f7265222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206265666f7265227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (12, '\x70617765c58220756e646563696465640a706177656c20756e646563696465640a', '\x7b226964223a2022756e64656369646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e64656369646564227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (14, '\x70617765c5822063616c6d0a706177656c2063616c6d0a', '\x7b226964223a202263616c6d222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616c6d227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (15, '\x706177656c406578616d706c652e636f6d0a70617765c5822068616c667761790a706177656c2068616c667761790a', '\x7b226964223a202268616c66776179222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822068616c66776179222c2022656d61696c223a2022706177656c406578616d706c652e636f6d227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (16, '\x70617765c582206d61726b65642d70656e64696e670a706177656c206d61726b65642d70656e64696e670a', '\x7b226964223a20226d61726b65642d70656e64696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d70656e64696e67227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (17, '\x70617765c5822062792d68616e640a706177656c2062792d68616e640a', '\x7b226964223a202262792d68616e64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822062792d68616e64227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (18, '\x70617765c582206d61726b65642d73656e740a706177656c206d61726b65642d73656e740a', '\x7b226964223a20226d61726b65642d73656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d73656e74227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (19, '\x70617765c58220756e6d61726b65640a706177656c20756e6d61726b65640a', '\x7b226964223a2022756e6d61726b6564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e6d61726b6564227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (20, '\x70617765c58220726573656e740a706177656c20726573656e740a', '\x7b226964223a2022726573656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (21, '\x70617765c58220726573656e740a706177656c20726573656e740a', '\x7b226964223a2022726570656174222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (22, '\x70617765c58220666c6f6f6465640a706177656c20666c6f6f6465640a', '\x7b226964223a2022666c6f6f646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220666c6f6f646564227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (23, '\x70617765c5822063616e63656c6c65642d68656c640a706177656c2063616e63656c6c65642d68656c640a', '\x7b226964223a202263616e63656c6c65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616e63656c6c65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (24, '\x70617765c582206d61726b65642d68656c640a706177656c206d61726b65642d68656c640a', '\x7b226964223a20226d61726b65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (26, '\x70617765c582206c617465720a706177656c206c617465720a', '\x7b226964223a20226c61746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206c61746572227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (27, '\x70617765c58220647572696e670a706177656c20647572696e670a', '\x7b226964223a2022647572696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220647572696e67227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (28, '\x70617765c5822061667465720a706177656c2061667465720a', '\x7b226964223a20226166746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206166746572227d2c20226d657461223a207b7d7d');
INSERT INTO public.bodies VALUES (29, '\x6a616e206b6f740a', '\x7b226964223a226164646564222c22666f726d4964223a6e756c6c2c2263726561746564223a22323032372d30312d30325432303a30363a35342e3831323033383235335a222c226669656c6473223a7b226e616d65223a224a616e204b6f74227d2c226d657461223a7b226164646564223a747275657d2c226164646564223a747275657d');
INSERT INTO public.clients VALUES ('cafe', 0, 1798920412382, 'cafe', 0, 'cafe', NULL, 0, 0);
INSERT INTO public.clients VALUES ('hotel', 0, 1798920412382, 'hotel', 0, 'junk', NULL, 0, 0);
INSERT INTO public.clients VALUES ('salon', 0, 1798920412382, 'salon', 0, 'salon', NULL, 0, 0);
INSERT INTO public.deliveries VALUES (5, 'crm', 'junk', 'hotel', 'held', 1798260472225, NULL, 0, NULL, NULL, 0, 0, 0, 0, NULL, '{"message":["hold-match",[]]}');
INSERT INTO public.deliveries VALUES (6, 'crm', 'junk', 'hotel', 'cancelled', 1798260472360, NULL, 0, NULL, 1798260473107, 0, 0, 0, 1, NULL, '{"message":["hold-match",[]]}');
INSERT INTO public.deliveries VALUES (23, 'shop', 'desk', NULL, 'cancelled', 1798900992029, NULL, 0, NULL, 1798900992684, 0, 0, 0, 1, NULL, '{"message":["hold-match",[]]}');
INSERT INTO public.deliveries VALUES (24, 'shop', 'desk', NULL, 'cancelled', 1798900992029, NULL, 0, NULL, 1798900993233, 0, 0, 0, 1, NULL, '{"message":["hold-match",[]]}');
INSERT INTO public.deliveries VALUES (21, 'shop', 'desk', NULL, 'held', 1798900991863, NULL, 0, NULL, NULL, 0, 0, 0, 0, NULL, '{"message":["hold-repeat",[]]}');
INSERT INTO public.deliveries VALUES (22, 'shop', 'flood', NULL, 'held', 1798900991952, NULL, 0, NULL, NULL, 0, 0, 0, 0, NULL, '{"message":["hold-flood",[]]}');
INSERT INTO public.deliveries VALUES (1, 'crm', 'contact', NULL, 'delivered', 1798260469399, NULL, 0, NULL, 1798260470095, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (16, 'shop', 'shop', NULL, 'delivered', 1798900991711, NULL, 0, NULL, 1798900991836, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (16, 'slow', 'shop', NULL, 'cancelled', 1798900991711, NULL, 0, NULL, 1798900993233, 0, 0, 0, 1, NULL, NULL);
INSERT INTO public.deliveries VALUES (28, 'shop', 'cafe', NULL, 'delivered', 1798900996099, NULL, 0, NULL, 1798900996133, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (10, 'shop', 'salon', 'salon', 'delivered', 1798900991558, NULL, 0, NULL, 1798900991723, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (12, '(undecided)', 'gone', NULL, 'pending', 1798900991607, NULL, 0, NULL, NULL, 0, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (17, 'shop', 'shop', NULL, 'delivered', 1798900991725, NULL, 0, NULL, 1798900991836, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (17, 'slow', 'shop', NULL, 'cancelled', 1798900991725, NULL, 0, NULL, 1798900992394, 0, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (11, 'shop', 'cafe', 'cafe', 'delivered', 1798900991599, NULL, 0, NULL, 1798900991723, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (27, 'shop', 'cafe', 'cafe', 'delivered', 1798900994785, NULL, 0, NULL, 1798900995031, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (26, 'shop', 'salon', 'salon', 'delivered', 1798900994769, NULL, 0, NULL, 1798900995031, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (7, 'crm', 'junk', 'hotel', 'skipped', 1798260472508, NULL, 0, NULL, 1798260472524, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (8, 'crm', 'junk', 'hotel', 'skipped', 1798260472696, NULL, 0, NULL, 1798260472714, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (14, 'shop', 'flood', NULL, 'delivered', 1798900991728, NULL, 0, NULL, 1798900991920, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (18, 'shop', 'desk', NULL, 'delivered', 1798900991863, NULL, 0, NULL, 1798900992047, 1, 0, 0, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (19, 'shop', 'desk', NULL, 'delivered', 1798900993412, NULL, 0, NULL, 1798900994251, 2, 1, 1, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (20, 'shop', 'desk', NULL, 'delivered', 1798900993412, NULL, 0, NULL, 1798900994251, 2, 1, 1, 0, NULL, NULL);
INSERT INTO public.deliveries VALUES (4, 'crm', 'contact', NULL, 'pending', 1798260471800, NULL, 1798260953357, NULL, NULL, 1, 0, 0, 0, NULL, '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.deliveries VALUES (15, 'hub', 'sales', NULL, 'pending', 1798900991690, NULL, 1798901483661, NULL, NULL, 3, 0, 0, 0, '{"contact":"77"}', '{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO public.deliveries VALUES (3, 'crm', 'contact', NULL, 'failed', 1798260471166, NULL, 0, NULL, 1798260471372, 1, 0, 0, 0, NULL, '{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO public.destinations VALUES ('crm', NULL, NULL, '{"verbatim":"HTTP 500 Internal Server Error"}', 1798260471939, 0, NULL);
INSERT INTO public.destinations VALUES ('hub', 1798900992029, NULL, '{"verbatim":"HTTP 500 Internal Server Error"}', 1798900995791, 0, NULL);
INSERT INTO public.incidents VALUES ('erased', 'leads', 1798260473614, 1798260473614, 1798260473614, 1, 0, '"erased"', '[]', '[]', 1, NULL, NULL);
INSERT INTO public.incidents VALUES ('report_sent', 'hotel', 1798260474014, 1798260474014, 1798260474014, 0, 0, '{"report_sent":{"month":"2026-11"}}', '[]', '[]', 1, NULL, NULL);
INSERT INTO public.incidents VALUES ('destination_failing', 'crm', 1798900991573, 1798260471939, 1798900991573, 0, 0, '{"ended":{"kind":"destination_failing","was_loss":false}}', '[]', '[]', 1, NULL, NULL);
INSERT INTO public.incidents VALUES ('expired', 'brief', 1798848000000, 1798900992658, 1798900992658, 1, 0, '"expired"', '[]', '[]', 1, NULL, NULL);
INSERT INTO public.incidents VALUES ('config_mistake', 'forms.gone', 1798900994728, 1798900991529, 1798900994728, 0, 0, '{"ended":{"kind":"config_mistake","was_loss":false}}', '[]', '[]', 1, NULL, NULL);
INSERT INTO public.incidents VALUES ('destination_failing', 'hub', 1798900993048, 1798900992029, 1798920412379, 0, 0, '{"problem":{"kind":"destination_failing","was_loss":false}}', '[]', '[]', 1, 'removed', NULL);
INSERT INTO public.incidents VALUES ('requests_refused', 'contact', 1798260472145, 1798260472145, 1798260472145, 1, 0, '{"problem":{"kind":"requests_refused","was_loss":false}}', '["contact"]', '[]', 0, NULL, '{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"finding":{"refused_kept":"invalid_signature"},"count":1,"since":null,"until":null,"is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('delivery_failed', 'crm', 1798260472145, 1798260472145, 1798260472145, 1, 0, '{"problem":{"kind":"delivery_failed","was_loss":false}}', '["contact"]', '[]', 0, NULL, '{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"finding":{"failed":{"verbatim":"HTTP 400 Bad Request"}},"count":1,"since":null,"until":null,"is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('requests_refused', 'junk', 1798260473228, 1798260472956, 1798260472956, 1, 0, '{"problem":{"kind":"requests_refused","was_loss":true}}', '["junk"]', '[]', 0, NULL, '{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"finding":{"refused_lost":"missing_signature"},"count":1,"since":"2026-12-26T04:47:52.956Z","until":"2026-12-26T04:47:52.956Z","is_loss":true}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('lead_unrouted', 'junk', 1798260473228, 1798260472525, 1798260472525, 2, 0, '{"problem":{"kind":"lead_unrouted","was_loss":true}}', '["junk"]', '[]', 0, NULL, '{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"finding":"unrouted","count":2,"since":"2026-12-26T04:47:52.525Z","until":"2026-12-26T04:47:52.715Z","is_loss":true}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('review_due', 'contact', 1798900991573, 1798260471800, 1798900991573, 1, 0, '{"problem":{"kind":"review_due","was_loss":false}}', '["contact"]', '[]', 0, NULL, '{"problem":{"kind":"review_due","subject":"contact","parts":[{"finding":{"paused_too_long":{"destination":"crm"}},"count":1,"since":"2026-12-26T04:47:51.8Z","until":"2027-01-02T14:43:11.573147297Z","is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":"2027-01-02T14:43:11.573147297Z"}');
INSERT INTO public.incidents VALUES ('review_due', 'junk', 1798900991573, 1798260472225, 1798900991573, 1, 0, '{"problem":{"kind":"review_due","was_loss":false}}', '["junk"]', '["hotel"]', 0, NULL, '{"problem":{"kind":"review_due","subject":"junk","parts":[{"finding":"held_too_long","count":1,"since":"2026-12-26T04:47:52.225Z","until":"2027-01-02T14:43:11.573147297Z","is_loss":false}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":"2027-01-02T14:43:11.573147297Z"}');
INSERT INTO public.incidents VALUES ('leads_held', 'flood', 1798900993048, 1798900993048, 1798900993048, 1, 0, '{"problem":{"kind":"leads_held","was_loss":false}}', '["flood"]', '[]', 0, NULL, '{"problem":{"kind":"leads_held","subject":"flood","parts":[{"finding":"held","count":1,"since":null,"until":null,"is_loss":false}],"forms":["flood"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('receiver_was_down', '2026-12-26T04:47:57Z', 1798900994200, 1798260477761, 1798920412378, 4, 0, '{"problem":{"kind":"receiver_was_down","was_loss":true}}', '[]', '[]', 0, NULL, '{"problem":{"kind":"receiver_was_down","subject":"2026-12-26T04:47:57Z","parts":[{"finding":"was_down","count":1,"since":"2026-12-26T04:47:57.761Z","until":"2027-01-02T14:43:11.449Z","is_loss":true}],"forms":[],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('destination_backlog', '(undecided)', 1798900994722, 1798900994722, 1798900994722, 1, 0, '{"problem":{"kind":"destination_backlog","was_loss":false}}', '["gone"]', '[]', 0, NULL, '{"problem":{"kind":"destination_backlog","subject":"(undecided)","parts":[{"finding":{"form_gone":{"form":"gone"}},"count":1,"since":null,"until":null,"is_loss":false}],"forms":["gone"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('reload_failed', 'configuration', 1798900996793, 1798900996298, 1798900996298, 1, 0, '{"problem":{"kind":"reload_failed","was_loss":false}}', '[]', '[]', 0, NULL, '{"problem":{"kind":"reload_failed","subject":"configuration","parts":[{"finding":{"reload_failed":{"replica":"vm:37457","error":{"message":["setting",[["origin",{"verbatim":"config/receiver.toml"}],["key",{"verbatim":"server.mistake"}],["problem",{"message":["setting-unknown",[["known",{"verbatim":"listen, max_body, max_values, tolerance, public_url, probe_every"}]]]}]]]}}},"count":1,"since":"2027-01-02T14:43:16.298Z","until":"2027-01-02T14:43:16.298Z","is_loss":true}],"forms":[],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.incidents VALUES ('destination_removed', 'hub', 1798920412379, 1798900991690, 1798920412379, 1, 0, '{"problem":{"kind":"destination_removed","was_loss":false}}', '["sales"]', '[]', 0, NULL, '{"problem":{"kind":"destination_removed","subject":"hub","parts":[{"finding":"removed","count":1,"since":"2027-01-02T14:43:11.69Z","until":"2027-01-02T20:06:52.379757017Z","is_loss":false}],"forms":["sales"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO public.leads VALUES (24, 'desk', NULL, '\x6d61726b65642d68656c64', 1798900991886, 'junk', 0, 0, 1798900993233, 'match', '8f794576d7e83f059c6af37b188c5fb4ff266897f5234750240ef7c68f739960', NULL, NULL);
INSERT INTO public.leads VALUES (23, 'desk', NULL, '\x63616e63656c6c65642d68656c64', 1798900991869, 'junk', 0, 0, 1798900992684, 'match', '308215f119ae4693a9d264f6eef4a36bc5a47107bde73798c31e31c373054ca1', NULL, NULL);
INSERT INTO public.leads VALUES (6, 'junk', 'hotel', '\x63616e63656c6c6564', 1798260472288, 'junk', 0, 0, 1798260473107, 'match', '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL, NULL);
INSERT INTO public.leads VALUES (5, 'junk', 'hotel', '\x68656c64', 1798260472163, 'held', 0, 0, 1798260472225, 'match', '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL, NULL);
INSERT INTO public.leads VALUES (21, 'desk', NULL, '\x726570656174', 1798900991810, 'held', 0, 0, 1798900991863, 'repeat', '119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91', NULL, NULL);
INSERT INTO public.leads VALUES (22, 'flood', NULL, '\x666c6f6f646564', 1798900991841, 'held', 0, 0, 1798900991952, 'flood', '73b51f842b4e6021ebac0e39fe7ba27650648ac39b70678a08d4de14b0f15a79', NULL, NULL);
INSERT INTO public.leads VALUES (20, 'desk', NULL, '\x726573656e74', 1798900991772, 'real', 0, 0, NULL, NULL, '119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91', NULL, NULL);
INSERT INTO public.leads VALUES (19, 'desk', NULL, '\x756e6d61726b6564', 1798900991764, 'real', 0, 0, NULL, NULL, 'c64bfc42e1b33e890b7b8667deeec3cab8b91843028230e44bae43516c513774', NULL, NULL);
INSERT INTO public.leads VALUES (18, 'desk', NULL, '\x6d61726b65642d73656e74', 1798900991732, 'junk', 0, 0, 1798900993233, NULL, '7431b6af4e0b1bc20ddf7e2d17adc1fd5809437eb495a17bf5ac2c11aea2d71e', NULL, NULL);
INSERT INTO public.leads VALUES (14, 'flood', NULL, '\x63616c6d', 1798900991641, 'real', 0, 0, NULL, NULL, '6529870814c4f90586afed0f4f012091ddd2b25d88c3b4811cde521008b58792', NULL, NULL);
INSERT INTO public.leads VALUES (8, 'junk', 'hotel', '\x6d61726b6564', 1798260472654, 'junk', 0, 0, 1798260473309, NULL, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', NULL, NULL);
INSERT INTO public.leads VALUES (7, 'junk', 'hotel', '\x736b6970706564', 1798260472487, 'real', 0, 0, NULL, NULL, '6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b', 1798260472525, NULL);
INSERT INTO public.leads VALUES (25, 'brief', NULL, '\x65787069726564', 1798900991617, 'expired', 0, 0, NULL, NULL, NULL, NULL, 1798900991617);
INSERT INTO public.leads VALUES (26, 'salon', 'salon', '\x6c61746572', 1798900994734, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (27, 'cafe', 'cafe', '\x647572696e67', 1798900994780, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (11, 'cafe', 'cafe', '\x6265666f7265', 1798900991569, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (17, 'shop', NULL, '\x62792d68616e64', 1798900991722, 'junk', 0, 0, 1798900993233, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (12, 'gone', NULL, '\x756e64656369646564', 1798900991605, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (10, 'salon', 'salon', '\x6561726c79', 1798900991544, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (15, 'sales', NULL, '\x68616c66776179', 1798900991682, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (28, 'cafe', NULL, '\x6166746572', 1798900996093, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (16, 'shop', NULL, '\x6d61726b65642d70656e64696e67', 1798900991701, 'junk', 0, 0, 1798900993233, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (4, 'contact', NULL, '\x70656e64696e67', 1798260471784, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (1, 'contact', NULL, '\x64656c697665726564', 1798260469372, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (3, 'contact', NULL, '\x6661696c6564', 1798260471160, 'real', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (9, 'contact', NULL, '\x657261736564', 1798260470459, 'erased', 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.leads VALUES (29, 'contact', NULL, '\x6164646564', 1798920414812, 'real', 0, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('brief', '', 0, 1798900991617, 1000, 1, 1000, NULL, NULL, 1798900991617);
INSERT INTO public.origins VALUES ('gone', '', 0, 1798920412347, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('cafe', 'cafe', 1, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('shop', '', 0, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('contact', '', 0, 1798260470459, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('flood', '', 0, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('cafe', '', 0, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('sales', '', 0, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('desk', '', 0, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('salon', 'salon', 1, 1798900991563, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('junk', 'hotel', 1, 1798260469026, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.origins VALUES ('junk', '', 0, 1798920412398, NULL, 1, NULL, NULL, NULL, NULL);
INSERT INTO public.problems VALUES ('requests_refused', 'junk', 'refused-lost:missing_signature', '{"refused_lost":"missing_signature"}', 1, 1798260472956, 1798260472956, 1, NULL);
INSERT INTO public.problems VALUES ('reload_failed', 'configuration', 'reload-failed:vm:37457', '{"reload_failed":{"replica":"vm:37457","error":{"message":["setting",[["origin",{"verbatim":"config/receiver.toml"}],["key",{"verbatim":"server.mistake"}],["problem",{"message":["setting-unknown",[["known",{"verbatim":"listen, max_body, max_values, tolerance, public_url, probe_every"}]]]}]]]}}}', 1, 1798900996298, 1798900996298, 1, 1798920415381);
INSERT INTO public.refusals VALUES ('junk', 'missing_signature', 1, 1798260472956);
INSERT INTO public.rejected VALUES (1, 'contact', 'contact', '\x60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0', 0, 143, 1798260472029, 1, 'invalid_signature', '1798260472029 t=1798260472, v1=486e051300cf18b5338800850bff4fb481bba2dde806e1d765fc4190a3c93269
', '\x7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d', NULL, NULL, NULL, NULL);
INSERT INTO public.reports VALUES ('hotel', '2026-11', 1798260474014, 0, NULL, NULL, NULL);
INSERT INTO public.schema_versions VALUES (1);
INSERT INTO public.schema_versions VALUES (2);
INSERT INTO public.schema_versions VALUES (3);
INSERT INTO public.schema_versions VALUES (4);
INSERT INTO public.servers VALUES (3388673177095983358, 12, 1798260477766, 0, -1);
INSERT INTO public.servers VALUES (8589309715316806097, 24, 1798900997950, 0, -1);
INSERT INTO public.servers VALUES (8916453450918718952, 0, 0, 0, 1);
INSERT INTO public.servers VALUES (8745826117493479022, 0, 0, 0, 3);
INSERT INTO public.servers VALUES (1586228830231399140, 0, 0, 0, 0);
INSERT INTO public.servers VALUES (765629498953187788, 0, 0, 0, 1);
INSERT INTO public.servers VALUES (6656813416257795191, 0, 0, 0, 0);
INSERT INTO public.servers VALUES (3333436453514212521, 3, 1798920415830, 0, -1);
INSERT INTO public.state VALUES ('c07f9b838c33b83f', 1798920415830, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, '8b64d4115a963e4c224a90f4f047b520ee2d48bba4ec28556c163326612f6466', 1, 0, 0, 1798920415831, 1, NULL, NULL);
INSERT INTO public.uptime VALUES (1798260468776, 1798260477761);
INSERT INTO public.uptime VALUES (1798900991449, 1798900994417);
INSERT INTO public.uptime VALUES (1798900994671, 1798900995226);
INSERT INTO public.uptime VALUES (1798900995569, 1798900997948);
INSERT INTO public.uptime VALUES (1798920412378, 1798920415830);
SELECT pg_catalog.setval('public.leads_number_seq', 29, true);
SELECT pg_catalog.setval('public.rejected_number_seq', 1, true);
ALTER TABLE ONLY public.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (lead, destination, number);
ALTER TABLE ONLY public.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (lead);
ALTER TABLE ONLY public.clients
    ADD CONSTRAINT clients_pkey PRIMARY KEY (name, since);
ALTER TABLE ONLY public.confirmations
    ADD CONSTRAINT confirmations_pkey PRIMARY KEY (destination, digest);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (lead, destination);
ALTER TABLE ONLY public.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.endings
    ADD CONSTRAINT endings_pkey PRIMARY KEY (kind, subject, outcome);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (kind, subject, noticed_at);
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_form_id_key UNIQUE (form, id);
ALTER TABLE ONLY public.leads
    ADD CONSTRAINT leads_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.missed
    ADD CONSTRAINT missed_pkey PRIMARY KEY (form, id);
ALTER TABLE ONLY public.origins
    ADD CONSTRAINT origins_pkey PRIMARY KEY (form, client);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (destination);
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
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.stores
    ADD CONSTRAINT stores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.uptime
    ADD CONSTRAINT uptime_pkey PRIMARY KEY (since);
CREATE INDEX deliveries_by_state ON public.deliveries USING btree (state, destination, form, client, queued_at, lead, waiting_since);
CREATE INDEX deliveries_due ON public.deliveries USING btree (destination, next_at, queued_at, lead) WHERE (state = 'pending'::text);
CREATE INDEX incidents_followed ON public.incidents USING btree (noticed_at) WHERE (told IS NOT NULL);
CREATE INDEX leads_by_client ON public.leads USING btree (client, form, received_at) WHERE (client IS NOT NULL);
CREATE INDEX leads_by_digest ON public.leads USING btree (form, digest, received_at) WHERE (digest IS NOT NULL);
CREATE INDEX leads_by_form ON public.leads USING btree (form, received_at) WHERE (state = ANY (ARRAY['real'::text, 'held'::text, 'junk'::text]));
CREATE INDEX leads_by_time ON public.leads USING btree (received_at) WHERE (state = ANY (ARRAY['real'::text, 'held'::text, 'junk'::text]));
CREATE INDEX leads_counted ON public.leads USING btree (form, client, received_at) WHERE ((digest IS NOT NULL) AND (COALESCE(hold, 'flood'::text) = 'flood'::text));
CREATE INDEX leads_not_real ON public.leads USING btree (state, form, client, hold, decided_at, received_at, number) WHERE ((state = 'held'::text) OR (state = 'junk'::text));
CREATE INDEX leads_tests ON public.leads USING btree (received_at) WHERE (is_test = 1);
CREATE INDEX leads_to_forget ON public.leads USING btree (forget_from) WHERE (forget_from IS NOT NULL);
CREATE INDEX leads_unrouted ON public.leads USING btree (form, unrouted_at) WHERE (unrouted_at IS NOT NULL);
CREATE UNIQUE INDEX origins_first ON public.origins USING btree (form) WHERE (is_first = 1);
CREATE INDEX rejected_by_age ON public.rejected USING btree (received_at);
CREATE INDEX rejected_by_bucket ON public.rejected USING btree (bucket, verified, size);
CREATE INDEX rejected_by_cause ON public.rejected USING btree (form, reason, verified, misdirection, client, received_at, kept_from);
