PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE schema_versions (version BIGINT PRIMARY KEY);
INSERT INTO schema_versions VALUES(1);
INSERT INTO schema_versions VALUES(2);
INSERT INTO schema_versions VALUES(3);
CREATE TABLE leads (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    id          BLOB NOT NULL,
    received_at INTEGER NOT NULL,
    forget_from INTEGER,
    search      BLOB,
    body        BLOB, folded BLOB, client TEXT,
    UNIQUE (form, id)
);
INSERT INTO leads VALUES(1,'contact',X'64656c697665726564',1798260465211,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a',NULL);
INSERT INTO leads VALUES(3,'contact',X'6661696c6564',1798260466370,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a',NULL);
INSERT INTO leads VALUES(4,'contact',X'70656e64696e67',1798260466716,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a',X'7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'6c75636a610a',NULL);
INSERT INTO leads VALUES(5,'junk',X'68656c64',1798260467767,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(6,'junk',X'63616e63656c6c6564',1798260467956,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(7,'junk',X'736b6970706564',1798260468236,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(8,'junk',X'6d61726b6564',1798260468584,NULL,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a',X'7b226964223a226d61726b6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',X'7a6f6c630a','hotel');
INSERT INTO leads VALUES(9,'contact',X'657261736564',1798260466035,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(10,'salon',X'6561726c79',1798900986128,NULL,X'70617765c582206561726c790a',X'7b226964223a20226561726c79222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206561726c79227d2c20226d657461223a207b7d7d',X'706177656c206561726c790a',NULL);
INSERT INTO leads VALUES(11,'cafe',X'6265666f7265',1798900986173,NULL,X'70617765c582206265666f72650a',X'7b226964223a20226265666f7265222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206265666f7265227d2c20226d657461223a207b7d7d',X'706177656c206265666f72650a',NULL);
INSERT INTO leads VALUES(12,'gone',X'756e64656369646564',1798900986178,NULL,X'70617765c58220756e646563696465640a',X'7b226964223a2022756e64656369646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e64656369646564227d2c20226d657461223a207b7d7d',X'706177656c20756e646563696465640a',NULL);
INSERT INTO leads VALUES(14,'flood',X'63616c6d',1798900986227,NULL,X'70617765c5822063616c6d0a',X'7b226964223a202263616c6d222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616c6d227d2c20226d657461223a207b7d7d',X'706177656c2063616c6d0a',NULL);
INSERT INTO leads VALUES(15,'sales',X'68616c66776179',1798900986249,NULL,X'706177656c406578616d706c652e636f6d0a70617765c5822068616c667761790a',X'7b226964223a202268616c66776179222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822068616c66776179222c2022656d61696c223a2022706177656c406578616d706c652e636f6d227d2c20226d657461223a207b7d7d',X'706177656c2068616c667761790a',NULL);
INSERT INTO leads VALUES(16,'shop',X'6d61726b65642d70656e64696e67',1798900986281,NULL,X'70617765c582206d61726b65642d70656e64696e670a',X'7b226964223a20226d61726b65642d70656e64696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d70656e64696e67227d2c20226d657461223a207b7d7d',X'706177656c206d61726b65642d70656e64696e670a',NULL);
INSERT INTO leads VALUES(17,'shop',X'62792d68616e64',1798900986289,NULL,X'70617765c5822062792d68616e640a',X'7b226964223a202262792d68616e64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822062792d68616e64227d2c20226d657461223a207b7d7d',X'706177656c2062792d68616e640a',NULL);
INSERT INTO leads VALUES(18,'desk',X'6d61726b65642d73656e74',1798900986319,NULL,X'70617765c582206d61726b65642d73656e740a',X'7b226964223a20226d61726b65642d73656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d73656e74227d2c20226d657461223a207b7d7d',X'706177656c206d61726b65642d73656e740a',NULL);
INSERT INTO leads VALUES(19,'desk',X'756e6d61726b6564',1798900986333,NULL,X'70617765c58220756e6d61726b65640a',X'7b226964223a2022756e6d61726b6564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e6d61726b6564227d2c20226d657461223a207b7d7d',X'706177656c20756e6d61726b65640a',NULL);
INSERT INTO leads VALUES(20,'desk',X'726573656e74',1798900986345,NULL,X'70617765c58220726573656e740a',X'7b226964223a2022726573656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d',X'706177656c20726573656e740a',NULL);
INSERT INTO leads VALUES(21,'desk',X'726570656174',1798900986366,NULL,X'70617765c58220726573656e740a',X'7b226964223a2022726570656174222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d',X'706177656c20726573656e740a',NULL);
INSERT INTO leads VALUES(22,'flood',X'666c6f6f646564',1798900986370,NULL,X'70617765c58220666c6f6f6465640a',X'7b226964223a2022666c6f6f646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220666c6f6f646564227d2c20226d657461223a207b7d7d',X'706177656c20666c6f6f6465640a',NULL);
INSERT INTO leads VALUES(23,'desk',X'63616e63656c6c65642d68656c64',1798900986404,NULL,X'70617765c5822063616e63656c6c65642d68656c640a',X'7b226964223a202263616e63656c6c65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616e63656c6c65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d',X'706177656c2063616e63656c6c65642d68656c640a',NULL);
INSERT INTO leads VALUES(24,'desk',X'6d61726b65642d68656c64',1798900986439,NULL,X'70617765c582206d61726b65642d68656c640a',X'7b226964223a20226d61726b65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d',X'706177656c206d61726b65642d68656c640a',NULL);
INSERT INTO leads VALUES(25,'salon',X'6c61746572',1798900988209,NULL,X'70617765c582206c617465720a',X'7b226964223a20226c61746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206c61746572227d2c20226d657461223a207b7d7d',X'706177656c206c617465720a','salon');
INSERT INTO leads VALUES(26,'cafe',X'647572696e67',1798900988235,NULL,X'70617765c58220647572696e670a',X'7b226964223a2022647572696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220647572696e67227d2c20226d657461223a207b7d7d',X'706177656c20647572696e670a','cafe');
INSERT INTO leads VALUES(27,'brief',X'65787069726564',1798900986213,1798900986213,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(28,'cafe',X'6166746572',1798900989593,NULL,X'70617765c5822061667465720a',X'7b226964223a20226166746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206166746572227d2c20226d657461223a207b7d7d',X'706177656c2061667465720a',NULL);
CREATE TABLE deliveries (
    lead        INTEGER NOT NULL,
    destination TEXT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'pending',
    queued_at   INTEGER NOT NULL,
    due_at      INTEGER NOT NULL DEFAULT 0,
    attempts    INTEGER NOT NULL DEFAULT 0,
    round       INTEGER NOT NULL DEFAULT 0,
    claim       INTEGER,
    progress    TEXT,
    error       TEXT, attempts_before BIGINT NOT NULL DEFAULT 0, error_phrase TEXT,
    PRIMARY KEY (lead, destination)
) WITHOUT ROWID;
INSERT INTO deliveries VALUES(1,'crm','delivered',1798260465231,1798260465492,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(3,'crm','failed',1798260466377,1798260466432,1,0,NULL,NULL,'HTTP 400 Bad Request',0,'{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO deliveries VALUES(4,'crm','pending',1798260466729,1798261007392,1,0,NULL,NULL,'HTTP 500 Internal Server Error',0,'{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO deliveries VALUES(5,'crm','held',1798260467829,0,0,0,NULL,NULL,'`hold_when` is true',0,NULL);
INSERT INTO deliveries VALUES(6,'crm','cancelled',1798260467988,1798260469308,0,0,NULL,NULL,'`hold_when` is true',0,NULL);
INSERT INTO deliveries VALUES(7,'crm','skipped',1798260468284,1798260468459,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(8,'crm','skipped',1798260468649,1798260468701,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(10,'shop','delivered',1798900986135,1798900986318,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(11,'shop','delivered',1798900986173,1798900986318,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(12,'(undecided)','pending',1798900986178,0,0,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(14,'shop','delivered',1798900986264,1798900986537,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(15,'hub','pending',1798900986265,1798901461563,3,0,NULL,'{"contact":"77"}','HTTP 500 Internal Server Error',0,'{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO deliveries VALUES(16,'shop','delivered',1798900986284,1798900986369,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(16,'slow','cancelled',1798900986284,1798900987233,0,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(17,'shop','delivered',1798900986301,1798900986369,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(17,'slow','cancelled',1798900986301,1798900986810,0,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(18,'shop','delivered',1798900986339,1798900986613,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(19,'shop','delivered',1798900987352,1798900987637,2,1,NULL,NULL,NULL,1,NULL);
INSERT INTO deliveries VALUES(20,'shop','delivered',1798900987352,1798900987637,2,1,NULL,NULL,NULL,1,NULL);
INSERT INTO deliveries VALUES(21,'shop','held',1798900986433,0,0,0,NULL,NULL,'it repeats an earlier lead',0,NULL);
INSERT INTO deliveries VALUES(22,'shop','held',1798900986571,0,0,0,NULL,NULL,'more leads came than `hold_above`',0,NULL);
INSERT INTO deliveries VALUES(23,'shop','cancelled',1798900986649,1798900986993,0,0,NULL,NULL,'`hold_when` is true',0,NULL);
INSERT INTO deliveries VALUES(24,'shop','cancelled',1798900986649,1798900987233,0,0,NULL,NULL,'`hold_when` is true',0,NULL);
INSERT INTO deliveries VALUES(25,'shop','delivered',1798900988209,1798900988329,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(26,'shop','delivered',1798900988242,1798900988329,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO deliveries VALUES(28,'shop','delivered',1798900989593,1798900989626,1,0,NULL,NULL,NULL,0,NULL);
CREATE TABLE attempts (
    lead        INTEGER NOT NULL,
    destination TEXT NOT NULL,
    number      INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    duration    INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    summary     TEXT NOT NULL,
    reply       BLOB NOT NULL, summary_phrase TEXT,
    PRIMARY KEY (lead, destination, number)
) WITHOUT ROWID;
INSERT INTO attempts VALUES(1,'crm',1,1798260465286,203,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(3,'crm',1,1798260466407,18,'failed','HTTP 400 Bad Request',X'','{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO attempts VALUES(4,'crm',1,1798260466747,662,'retry','HTTP 500 Internal Server Error',X'','{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO attempts VALUES(7,'crm',1,1798260468443,1,'skipped','`when` is false',X'','{"message":["queue-unwanted",[]]}');
INSERT INTO attempts VALUES(8,'crm',1,1798260468697,0,'skipped','`when` is false',X'','{"message":["queue-unwanted",[]]}');
INSERT INTO attempts VALUES(10,'shop',1,1798900986216,32,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(11,'shop',1,1798900986216,32,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(14,'shop',1,1798900986385,14,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(15,'hub',1,1798900986338,178,'retry','HTTP 500 Internal Server Error',X'7b226964223a223737222c22726573756c7473223a5b5d7d','{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO attempts VALUES(15,'hub',2,1798900988277,44,'retry','HTTP 500 Internal Server Error',X'7b226964223a223737222c22726573756c7473223a5b5d7d','{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO attempts VALUES(15,'hub',3,1798900989145,57,'retry','HTTP 500 Internal Server Error',X'7b226964223a223737222c22726573756c7473223a5b5d7d','{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO attempts VALUES(16,'shop',1,1798900986325,12,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(17,'shop',1,1798900986325,7,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(18,'shop',1,1798900986545,7,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(19,'shop',1,1798900986545,7,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(19,'shop',2,1798900987608,16,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(20,'shop',1,1798900986629,7,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(20,'shop',2,1798900987608,16,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(25,'shop',1,1798900988313,8,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(26,'shop',1,1798900988313,9,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
INSERT INTO attempts VALUES(28,'shop',1,1798900989614,12,'delivered','HTTP 200 OK',X'','{"verbatim":"HTTP 200 OK"}');
CREATE TABLE rejected (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    bucket      TEXT NOT NULL,
    digest      BLOB NOT NULL,
    verified    INTEGER NOT NULL,
    size        INTEGER NOT NULL,
    received_at INTEGER NOT NULL,
    repeats     INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    cause       TEXT NOT NULL,
    signatures  TEXT NOT NULL,
    body        BLOB NOT NULL, client TEXT, misdirection TEXT,
    UNIQUE (form, digest)
);
INSERT INTO rejected VALUES(1,'contact','contact',X'60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0',0,143,1798260467526,1,'invalid_signature','no secret matches; copy the current secret from the OctaForms panel',replace('1798260467526 t=1798260467, v1=da1a2dd8713e49c04ce525428154022864a03e654d61d21c7094d8e3c7f76ed9\n','\n',char(10)),X'7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',NULL,NULL);
CREATE TABLE forms (
    name      TEXT PRIMARY KEY,
    heard_at  BIGINT NOT NULL,
    retention BIGINT
);
INSERT INTO forms VALUES('contact',1798260466035,NULL);
INSERT INTO forms VALUES('junk',1798260464592,NULL);
INSERT INTO forms VALUES('shop',1798900986157,NULL);
INSERT INTO forms VALUES('desk',1798900986157,NULL);
INSERT INTO forms VALUES('flood',1798900986157,NULL);
INSERT INTO forms VALUES('brief',1798900986213,1000);
INSERT INTO forms VALUES('sales',1798900986157,NULL);
INSERT INTO forms VALUES('salon',1798900986157,NULL);
INSERT INTO forms VALUES('cafe',1798900986157,NULL);
CREATE TABLE destinations (
    name          TEXT PRIMARY KEY,
    failing_since BIGINT,
    paused_until  BIGINT,
    last_error    TEXT,
    last_error_at BIGINT,
    nudged        BIGINT NOT NULL DEFAULT 0
, recovered_at BIGINT, last_error_phrase TEXT);
INSERT INTO destinations VALUES('crm',NULL,NULL,'HTTP 500 Internal Server Error',1798260467424,0,NULL,'{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO destinations VALUES('hub',1798900986573,NULL,'HTTP 500 Internal Server Error',1798900989203,0,NULL,'{"verbatim":"HTTP 500 Internal Server Error"}');
CREATE TABLE refusals (
    bucket  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    count   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (bucket, reason)
);
INSERT INTO refusals VALUES('junk','missing_signature',1,1798260469132);
CREATE TABLE alerts (
    kind      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    message   TEXT NOT NULL,
    raised_at BIGINT,
    sent_at   BIGINT NOT NULL,
    unsent    BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
);
CREATE TABLE heartbeat (
    at         BIGINT NOT NULL,
    unscrubbed BIGINT NOT NULL
, indexed_up_to BIGINT NOT NULL DEFAULT 0, erased_at BIGINT, scrub_error TEXT);
INSERT INTO heartbeat VALUES(1798900991341,0,27,NULL,NULL);
CREATE TABLE missed (
    form TEXT NOT NULL,
    id   BLOB NOT NULL,
    at   INTEGER NOT NULL,
    PRIMARY KEY (form, id)
);
CREATE TABLE problems (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    code    TEXT NOT NULL,
    count   BIGINT NOT NULL,
    since   BIGINT,
    until   BIGINT,
    detail  TEXT NOT NULL,
    is_loss BIGINT NOT NULL, finding TEXT,
    PRIMARY KEY (kind, subject, code)
);
INSERT INTO problems VALUES('requests_refused','junk','refused-lost:missing_signature',1,1798260469132,1798260469132,'the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on',1,'{"refused_lost":"missing_signature"}');
INSERT INTO problems VALUES('reload_failed','configuration','reload-failed',1,1798900989797,1798900989797,'config/receiver.toml: `server.mistake` is not a known key; the keys here are: listen, max_body, max_values, tolerance, public_url, probe_every',1,'{"reload_failed":{"replica":null,"error":{"message":["setting",[["origin",{"verbatim":"config/receiver.toml"}],["key",{"verbatim":"server.mistake"}],["problem",{"message":["setting-unknown",[["known",{"verbatim":"listen, max_body, max_values, tolerance, public_url, probe_every"}]]]}]]]}}}');
CREATE TABLE skips (
    lead        BIGINT NOT NULL,
    destination TEXT NOT NULL,
    form        TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (lead, destination)
);
INSERT INTO skips VALUES(7,'crm','junk',1798260468461);
CREATE TABLE uptime (
    since BIGINT PRIMARY KEY,
    until BIGINT NOT NULL
);
INSERT INTO uptime VALUES(1798260464431,1798260473908);
INSERT INTO uptime VALUES(1798900986110,1798900987705);
INSERT INTO uptime VALUES(1798900988181,1798900988621);
INSERT INTO uptime VALUES(1798900989080,1798900991341);
CREATE TABLE alert_book (
    version BIGINT PRIMARY KEY,
    book    TEXT
, newer TEXT);
INSERT INTO alert_book VALUES(13,'{"tallies":[{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"code":"failed","count":1,"since":null,"until":null,"detail":"HTTP 400 Bad Request","is_loss":false,"finding":"{\"failed\":{\"verbatim\":\"HTTP 400 Bad Request\"}}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:06.128217333Z"]},{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"code":"refused-kept:invalid_signature","count":1,"since":null,"until":null,"detail":"no secret matches; copy the current secret from the OctaForms panel","is_loss":false,"finding":"{\"refused_kept\":\"invalid_signature\"}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:06.128217333Z"]},{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"code":"unrouted","count":2,"since":"2026-12-26T04:47:48.461Z","until":"2026-12-26T04:47:48.701Z","detail":"","is_loss":true,"finding":"\"unrouted\""}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:06.128217333Z"]},{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"code":"refused-lost:missing_signature","count":1,"since":"2026-12-26T04:47:49.132Z","until":"2026-12-26T04:47:49.132Z","detail":"the X-OctaForms-Signature header is missing, perhaps stripped by a proxy; have the proxy pass it on","is_loss":true,"finding":"{\"refused_lost\":\"missing_signature\"}"}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:06.128217333Z"]},{"problem":{"kind":"leads_held","subject":"flood","parts":[{"code":"held","count":1,"since":null,"until":null,"detail":"","is_loss":false,"finding":"\"held\""}],"forms":["flood"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:07.575781413Z"]},{"problem":{"kind":"receiver_was_down","subject":"2026-12-26T04:47:53Z","parts":[{"code":"was-down","count":1,"since":"2026-12-26T04:47:53.908Z","until":"2027-01-02T14:43:06.11Z","detail":"","is_loss":true,"finding":"\"was_down\""}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:08.214308419Z"]},{"problem":{"kind":"destination_backlog","subject":"(undecided)","parts":[{"code":"form-gone:gone","count":1,"since":null,"until":null,"detail":"gone","is_loss":false,"finding":"{\"form_gone\":{\"form\":\"gone\"}}"}],"forms":["gone"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:08.214308419Z"]},{"problem":{"kind":"reload_failed","subject":"configuration","parts":[{"code":"reload-failed","count":1,"since":"2027-01-02T14:43:09.797Z","until":"2027-01-02T14:43:09.797Z","detail":"config/receiver.toml: `server.mistake` is not a known key; the keys here are: listen, max_body, max_values, tolerance, public_url, probe_every","is_loss":true,"finding":"{\"reload_failed\":{\"replica\":null,\"error\":{\"message\":[\"setting\",[[\"origin\",{\"verbatim\":\"config/receiver.toml\"}],[\"key\",{\"verbatim\":\"server.mistake\"}],[\"problem\",{\"message\":[\"setting-unknown\",[[\"known\",{\"verbatim\":\"listen, max_body, max_values, tolerance, public_url, probe_every\"}]]]}]]]}}}"}],"forms":[],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:10.20088717Z"]}],"outboxes":{"ops":{"notices":[],"claimed_until":null,"rests_until":"2027-01-02T14:43:10.38962668Z","failures":0}},"timeline":{"standing":[],"ended":[]}}','{"tallies":[{"problem":{"kind":"review_due","subject":"contact","parts":[{"code":"paused-too-long:crm","count":1,"since":"2026-12-26T04:47:46.729Z","until":"2027-01-02T14:43:06.128217333Z","detail":"crm","is_loss":false,"finding":"{\"paused_too_long\":{\"destination\":\"crm\"}}"}],"forms":["contact"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:06.128217333Z"],"reminded_at":"2027-01-02T14:43:06.128217333Z"},{"problem":{"kind":"review_due","subject":"junk","parts":[{"code":"held-too-long","count":1,"since":"2026-12-26T04:47:47.829Z","until":"2027-01-02T14:43:06.128217333Z","detail":"","is_loss":false,"finding":"\"held_too_long\""}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_standing":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":["2027-01-02T14:43:06.128217333Z"],"reminded_at":"2027-01-02T14:43:06.128217333Z"}],"outboxes":{"ops":{"notices":[],"claimed_until":null,"rests_until":"2027-01-02T14:43:10.38962668Z","failures":0}},"timeline":{"standing":[{"event":{"ended":{"kind":"delivery_failed","was_loss":false}},"subject":"crm","mark":"2026-12-26T04:47:46.616109577Z","since":"2026-12-26T04:47:46.616109577Z","until":"2026-12-26T04:47:46.616109577Z","count":1,"requests":0},{"event":{"ended":{"kind":"requests_refused","was_loss":false}},"subject":"contact","mark":"2026-12-26T04:47:47.651161727Z","since":"2026-12-26T04:47:47.651161727Z","until":"2026-12-26T04:47:47.651161727Z","count":1,"requests":0},{"event":{"ended":{"kind":"lead_unrouted","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:48.73010013Z","since":"2026-12-26T04:47:48.461Z","until":"2026-12-26T04:47:48.461Z","count":2,"requests":0},{"event":{"ended":{"kind":"requests_refused","was_loss":true}},"subject":"junk","mark":"2026-12-26T04:47:49.802302167Z","since":"2026-12-26T04:47:49.132Z","until":"2026-12-26T04:47:49.132Z","count":1,"requests":0},{"event":{"ended":{"kind":"review_due","was_loss":false}},"subject":"contact","mark":"2027-01-02T14:43:06.128217333Z","since":"2026-12-26T04:47:46.729Z","until":"2027-01-02T14:43:06.128217333Z","count":1,"requests":0},{"event":{"ended":{"kind":"review_due","was_loss":false}},"subject":"junk","mark":"2027-01-02T14:43:06.128217333Z","since":"2026-12-26T04:47:47.829Z","until":"2027-01-02T14:43:06.128217333Z","count":1,"requests":0},{"event":{"ended":{"kind":"destination_failing","was_loss":false}},"subject":"hub","mark":"2027-01-02T14:43:07.575781413Z","since":"2027-01-02T14:43:06.573Z","until":"2027-01-02T14:43:07.575781413Z","count":0,"requests":0},{"event":{"ended":{"kind":"leads_held","was_loss":false}},"subject":"flood","mark":"2027-01-02T14:43:07.575781413Z","since":"2027-01-02T14:43:07.575781413Z","until":"2027-01-02T14:43:07.575781413Z","count":1,"requests":0},{"event":{"ended":{"kind":"receiver_was_down","was_loss":true}},"subject":"2026-12-26T04:47:53Z","mark":"2027-01-02T14:43:08.214308419Z","since":"2026-12-26T04:47:53.908Z","until":"2027-01-02T14:43:06.11Z","count":1,"requests":0},{"event":{"ended":{"kind":"destination_backlog","was_loss":false}},"subject":"(undecided)","mark":"2027-01-02T14:43:08.214308419Z","since":"2027-01-02T14:43:08.214308419Z","until":"2027-01-02T14:43:08.214308419Z","count":1,"requests":0},{"event":{"ended":{"kind":"reload_failed","was_loss":true}},"subject":"configuration","mark":"2027-01-02T14:43:10.20088717Z","since":"2027-01-02T14:43:09.797Z","until":"2027-01-02T14:43:09.797Z","count":1,"requests":0}],"ended":[]}}');
CREATE TABLE screenings (
    lead   BIGINT PRIMARY KEY,
    form   TEXT NOT NULL,
    at     BIGINT NOT NULL,
    digest TEXT NOT NULL,
    reason TEXT
);
INSERT INTO screenings VALUES(5,'junk',1798260467767,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b','`hold_when` is true');
INSERT INTO screenings VALUES(6,'junk',1798260467956,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b','`hold_when` is true');
INSERT INTO screenings VALUES(7,'junk',1798260468236,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL);
INSERT INTO screenings VALUES(8,'junk',1798260468584,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL);
INSERT INTO screenings VALUES(14,'flood',1798900986227,'6529870814c4f90586afed0f4f012091ddd2b25d88c3b4811cde521008b58792',NULL);
INSERT INTO screenings VALUES(18,'desk',1798900986319,'7431b6af4e0b1bc20ddf7e2d17adc1fd5809437eb495a17bf5ac2c11aea2d71e',NULL);
INSERT INTO screenings VALUES(19,'desk',1798900986333,'c64bfc42e1b33e890b7b8667deeec3cab8b91843028230e44bae43516c513774',NULL);
INSERT INTO screenings VALUES(20,'desk',1798900986345,'119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91',NULL);
INSERT INTO screenings VALUES(21,'desk',1798900986366,'119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91','it repeats an earlier lead');
INSERT INTO screenings VALUES(22,'flood',1798900986370,'73b51f842b4e6021ebac0e39fe7ba27650648ac39b70678a08d4de14b0f15a79','more leads came than `hold_above`');
INSERT INTO screenings VALUES(23,'desk',1798900986404,'308215f119ae4693a9d264f6eef4a36bc5a47107bde73798c31e31c373054ca1','`hold_when` is true');
INSERT INTO screenings VALUES(24,'desk',1798900986439,'8f794576d7e83f059c6af37b188c5fb4ff266897f5234750240ef7c68f739960','`hold_when` is true');
CREATE TABLE confirmations (
    destination TEXT NOT NULL,
    digest      TEXT NOT NULL,
    lead        BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (destination, digest)
);
CREATE TABLE store_identity (id TEXT NOT NULL);
INSERT INTO store_identity VALUES('9a60b18f60070c95');
CREATE TABLE removed_requests (
    digest BLOB PRIMARY KEY,
    at     INTEGER NOT NULL
);
CREATE TABLE newer_problems (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    code    TEXT NOT NULL,
    count   BIGINT NOT NULL,
    since   BIGINT,
    until   BIGINT,
    detail  TEXT NOT NULL,
    is_loss BIGINT NOT NULL,
    finding TEXT,
    PRIMARY KEY (kind, subject, code)
);
CREATE TABLE history (
    kind     TEXT NOT NULL,
    subject  TEXT NOT NULL,
    mark     BIGINT NOT NULL,
    since    BIGINT NOT NULL,
    until    BIGINT NOT NULL,
    count    BIGINT NOT NULL,
    requests BIGINT NOT NULL,
    event    TEXT NOT NULL,
    PRIMARY KEY (kind, subject, mark)
);
INSERT INTO history VALUES('erased','leads',1798260469918,1798260469918,1798260469918,1,0,'"erased"');
INSERT INTO history VALUES('report_sent','hotel',1798260470434,1798260470434,1798260470434,0,0,'{"report_sent":{"month":"2026-11"}}');
INSERT INTO history VALUES('destination_failing','crm',1798900986128,1798260467424,1798900986128,0,0,'{"ended":{"kind":"destination_failing","was_loss":false}}');
INSERT INTO history VALUES('config_mistake','forms.gone',1798900988227,1798900986135,1798900988227,0,0,'{"ended":{"kind":"config_mistake","was_loss":false}}');
INSERT INTO history VALUES('expired','brief',1798848000000,1798900988339,1798900988339,1,0,'"expired"');
CREATE TABLE journals (
    writer BIGINT PRIMARY KEY,
    batch  BIGINT NOT NULL
);
INSERT INTO journals VALUES(7067142369624075183,1);
INSERT INTO journals VALUES(7384342064673055074,1);
INSERT INTO journals VALUES(8035183859096693357,0);
INSERT INTO journals VALUES(3273215346776002223,1);
CREATE TABLE probes (
    url       TEXT PRIMARY KEY,
    worked_at BIGINT,
    failures  BIGINT NOT NULL
);
CREATE TABLE probe_key (
    id     BIGINT PRIMARY KEY,
    secret TEXT NOT NULL
);
CREATE TABLE retentions (
    form     TEXT NOT NULL,
    client   TEXT NOT NULL DEFAULT '',
    own      BIGINT,
    in_force BIGINT,
    wanted   BIGINT,
    due_at   BIGINT,
    PRIMARY KEY (form, client)
);
INSERT INTO retentions VALUES('contact','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('junk','hotel',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('shop','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('desk','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('flood','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('brief','',1000,1000,NULL,NULL);
INSERT INTO retentions VALUES('sales','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('salon','salon',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('cafe','cafe',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('gone','',NULL,NULL,NULL,NULL);
INSERT INTO retentions VALUES('cafe','',NULL,NULL,NULL,NULL);
CREATE TABLE first_clients (
    form   TEXT PRIMARY KEY,
    client TEXT NOT NULL,
    since  BIGINT NOT NULL,
    until  BIGINT
);
INSERT INTO first_clients VALUES('junk','hotel',1798260464551,NULL);
INSERT INTO first_clients VALUES('cafe','cafe',1798900988234,1798900988236);
INSERT INTO first_clients VALUES('salon','salon',1798900988313,NULL);
CREATE TABLE marks (
    writer      BIGINT PRIMARY KEY,
    commits     BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    lacks_up_to BIGINT NOT NULL DEFAULT 0
);
INSERT INTO marks VALUES(8943033287981499478,13,1798260473910,0);
INSERT INTO marks VALUES(5708933460802834309,24,1798900991341,0);
CREATE TABLE restored_stores (
    id    TEXT PRIMARY KEY,
    at    BIGINT NOT NULL,
    up_to BIGINT NOT NULL
);
CREATE TABLE backups (
    wanted       BIGINT NOT NULL,
    named_at     BIGINT,
    newest_at    BIGINT,
    trying_since BIGINT,
    error        TEXT
);
INSERT INTO backups VALUES(2,NULL,NULL,NULL,NULL);
CREATE TABLE reports (
    client        TEXT NOT NULL,
    month         TEXT NOT NULL,
    sent_at       BIGINT NOT NULL DEFAULT 0,
    claimed_until BIGINT NOT NULL DEFAULT 0,
    progress      TEXT,
    failing_since BIGINT,
    error         TEXT,
    PRIMARY KEY (client, month)
);
INSERT INTO reports VALUES('hotel','2026-11',1798260470434,0,NULL,NULL,NULL);
CREATE TABLE other_stores (
    id        TEXT PRIMARY KEY,
    copies    BIGINT NOT NULL,
    oldest_at BIGINT NOT NULL,
    newest_at BIGINT NOT NULL,
    found_at  BIGINT NOT NULL,
    dismissed BIGINT NOT NULL DEFAULT 0
);
CREATE TABLE junk (
    lead BIGINT PRIMARY KEY,
    at   BIGINT NOT NULL
);
INSERT INTO junk VALUES(8,1798260469577);
INSERT INTO junk VALUES(16,1798900987233);
INSERT INTO junk VALUES(17,1798900987233);
INSERT INTO junk VALUES(18,1798900987233);
INSERT INTO junk VALUES(24,1798900987233);
CREATE TABLE expiries (
    form   TEXT NOT NULL,
    client TEXT NOT NULL,
    up_to  BIGINT NOT NULL,
    PRIMARY KEY (form, client)
);
INSERT INTO expiries VALUES('brief','',1798900986213);
CREATE TABLE edits (count BIGINT NOT NULL);
INSERT INTO edits VALUES(18);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('leads',28);
INSERT INTO sqlite_sequence VALUES('rejected',1);
CREATE INDEX leads_by_time ON leads (received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_by_form ON leads (form, received_at) WHERE body IS NOT NULL;
CREATE INDEX leads_to_forget ON leads (forget_from) WHERE forget_from IS NOT NULL;
CREATE INDEX deliveries_by_state ON deliveries (state, destination, due_at, queued_at, lead);
CREATE INDEX rejected_by_bucket ON rejected (bucket, verified, size);
CREATE INDEX rejected_by_age ON rejected (received_at);
CREATE INDEX screenings_by_digest ON screenings (form, digest, at);
CREATE INDEX screenings_by_time ON screenings (form, at);
CREATE INDEX leads_by_client ON leads (client, form, received_at) WHERE client IS NOT NULL;
CREATE INDEX screenings_counted ON screenings (form, at)
    WHERE COALESCE(reason, 'more leads came than `hold_above`') = 'more leads came than `hold_above`';
CREATE INDEX rejected_by_cause ON rejected (form, reason, verified, misdirection, received_at);
CREATE VIEW clock AS
SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) AS now;
COMMIT;
