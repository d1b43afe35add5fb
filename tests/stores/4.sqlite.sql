PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE schema_versions (version BIGINT PRIMARY KEY);
INSERT INTO schema_versions VALUES(1);
INSERT INTO schema_versions VALUES(2);
INSERT INTO schema_versions VALUES(3);
INSERT INTO schema_versions VALUES(4);
CREATE TABLE attempts (
    lead        INTEGER NOT NULL,
    destination TEXT NOT NULL,
    number      INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    duration    INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    reply       BLOB NOT NULL, summary TEXT, trace TEXT,
    PRIMARY KEY (lead, destination, number)
) WITHOUT ROWID;
INSERT INTO attempts VALUES(1,'crm',1,1798260465286,203,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(3,'crm',1,1798260466407,18,'failed',X'','{"verbatim":"HTTP 400 Bad Request"}',NULL);
INSERT INTO attempts VALUES(4,'crm',1,1798260466747,662,'retry',X'','{"verbatim":"HTTP 500 Internal Server Error"}',NULL);
INSERT INTO attempts VALUES(7,'crm',1,1798260468443,1,'skipped',X'','{"message":["queue-unwanted",[]]}',NULL);
INSERT INTO attempts VALUES(8,'crm',1,1798260468697,0,'skipped',X'','{"message":["queue-unwanted",[]]}',NULL);
INSERT INTO attempts VALUES(10,'shop',1,1798900986216,32,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(11,'shop',1,1798900986216,32,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(14,'shop',1,1798900986385,14,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(15,'hub',1,1798900986338,178,'retry',X'7b226964223a223737222c22726573756c7473223a5b5d7d','{"verbatim":"HTTP 500 Internal Server Error"}',NULL);
INSERT INTO attempts VALUES(15,'hub',2,1798900988277,44,'retry',X'7b226964223a223737222c22726573756c7473223a5b5d7d','{"verbatim":"HTTP 500 Internal Server Error"}',NULL);
INSERT INTO attempts VALUES(15,'hub',3,1798900989145,57,'retry',X'7b226964223a223737222c22726573756c7473223a5b5d7d','{"verbatim":"HTTP 500 Internal Server Error"}',NULL);
INSERT INTO attempts VALUES(16,'shop',1,1798900986325,12,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(17,'shop',1,1798900986325,7,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(18,'shop',1,1798900986545,7,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(19,'shop',1,1798900986545,7,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(19,'shop',2,1798900987608,16,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(20,'shop',1,1798900986629,7,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(20,'shop',2,1798900987608,16,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(25,'shop',1,1798900988313,8,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(26,'shop',1,1798900988313,9,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
INSERT INTO attempts VALUES(28,'shop',1,1798900989614,12,'delivered',X'','{"verbatim":"HTTP 200 OK"}',NULL);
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
    signatures  TEXT NOT NULL,
    body        BLOB NOT NULL, client TEXT, misdirection TEXT, kept_from BIGINT, spelling TEXT,
    UNIQUE (form, digest)
);
INSERT INTO rejected VALUES(1,'contact','contact',X'60c52490e5477c4f38336db690b2d01675aa5cffac53acd859d11ef639d6f9d0',0,143,1798260467526,1,'invalid_signature',replace('1798260467526 t=1798260467, v1=da1a2dd8713e49c04ce525428154022864a03e654d61d21c7094d8e3c7f76ed9\n','\n',char(10)),X'7b226964223a2272656675736564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d',NULL,NULL,NULL,NULL);
CREATE TABLE destinations (
    name          TEXT PRIMARY KEY,
    failing_since BIGINT,
    paused_until  BIGINT,
    last_error    TEXT,
    last_error_at BIGINT,
    nudged        BIGINT NOT NULL DEFAULT 0
, recovered_at BIGINT);
INSERT INTO destinations VALUES('crm',NULL,NULL,'{"verbatim":"HTTP 500 Internal Server Error"}',1798260467424,0,NULL);
INSERT INTO destinations VALUES('hub',1798900986573,NULL,'{"verbatim":"HTTP 500 Internal Server Error"}',1798900989203,0,NULL);
CREATE TABLE refusals (
    bucket  TEXT NOT NULL,
    reason  TEXT NOT NULL,
    count   BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (bucket, reason)
);
INSERT INTO refusals VALUES('junk','missing_signature',1,1798260469132);
CREATE TABLE missed (
    form TEXT NOT NULL,
    id   BLOB NOT NULL,
    at   INTEGER NOT NULL,
    PRIMARY KEY (form, id)
);
CREATE TABLE uptime (
    since BIGINT PRIMARY KEY,
    until BIGINT NOT NULL
);
INSERT INTO uptime VALUES(1798260464431,1798260473908);
INSERT INTO uptime VALUES(1798900986110,1798900987705);
INSERT INTO uptime VALUES(1798900988181,1798900988621);
INSERT INTO uptime VALUES(1798900989080,1798900991341);
INSERT INTO uptime VALUES(1798920408715,1798920412158);
CREATE TABLE confirmations (
    destination TEXT NOT NULL,
    digest      TEXT NOT NULL,
    lead        BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (destination, digest)
);
CREATE TABLE removed_requests (
    digest BLOB PRIMARY KEY,
    at     INTEGER NOT NULL
, is_erased BIGINT NOT NULL DEFAULT 0);
CREATE TABLE probes (
    url       TEXT PRIMARY KEY,
    worked_at BIGINT,
    failures  BIGINT NOT NULL
, failure TEXT, probed_at BIGINT);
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
CREATE TABLE leads (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    form        TEXT NOT NULL,
    client      TEXT,
    id          BLOB NOT NULL,
    received_at INTEGER NOT NULL,
    state       TEXT NOT NULL DEFAULT 'real',
    is_test     INTEGER NOT NULL DEFAULT 0,
    is_added    INTEGER NOT NULL DEFAULT 0,
    decided_at  INTEGER,
    hold        TEXT,
    digest      TEXT,
    unrouted_at INTEGER,
    forget_from INTEGER,
    UNIQUE (form, id)
);
INSERT INTO leads VALUES(1,'contact',NULL,X'64656c697665726564',1798260465211,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(3,'contact',NULL,X'6661696c6564',1798260466370,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(4,'contact',NULL,X'70656e64696e67',1798260466716,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(5,'junk','hotel',X'68656c64',1798260467767,'held',0,0,1798260467829,'match','6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL,NULL);
INSERT INTO leads VALUES(6,'junk','hotel',X'63616e63656c6c6564',1798260467956,'junk',0,0,1798260469308,'match','6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL,NULL);
INSERT INTO leads VALUES(7,'junk','hotel',X'736b6970706564',1798260468236,'real',0,0,NULL,NULL,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',1798260468461,NULL);
INSERT INTO leads VALUES(8,'junk','hotel',X'6d61726b6564',1798260468584,'junk',0,0,1798260469577,NULL,'6142c58f30962b31700a3944e96caf74cf272c87181d18ad2dd41279f0a23a9b',NULL,NULL);
INSERT INTO leads VALUES(9,'contact',NULL,X'657261736564',1798260466035,'erased',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(10,'salon','salon',X'6561726c79',1798900986128,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(11,'cafe','cafe',X'6265666f7265',1798900986173,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(12,'gone',NULL,X'756e64656369646564',1798900986178,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(14,'flood',NULL,X'63616c6d',1798900986227,'real',0,0,NULL,NULL,'6529870814c4f90586afed0f4f012091ddd2b25d88c3b4811cde521008b58792',NULL,NULL);
INSERT INTO leads VALUES(15,'sales',NULL,X'68616c66776179',1798900986249,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(16,'shop',NULL,X'6d61726b65642d70656e64696e67',1798900986281,'junk',0,0,1798900987233,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(17,'shop',NULL,X'62792d68616e64',1798900986289,'junk',0,0,1798900987233,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(18,'desk',NULL,X'6d61726b65642d73656e74',1798900986319,'junk',0,0,1798900987233,NULL,'7431b6af4e0b1bc20ddf7e2d17adc1fd5809437eb495a17bf5ac2c11aea2d71e',NULL,NULL);
INSERT INTO leads VALUES(19,'desk',NULL,X'756e6d61726b6564',1798900986333,'real',0,0,NULL,NULL,'c64bfc42e1b33e890b7b8667deeec3cab8b91843028230e44bae43516c513774',NULL,NULL);
INSERT INTO leads VALUES(20,'desk',NULL,X'726573656e74',1798900986345,'real',0,0,NULL,NULL,'119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91',NULL,NULL);
INSERT INTO leads VALUES(21,'desk',NULL,X'726570656174',1798900986366,'held',0,0,1798900986433,'repeat','119a242843f58c4b0a3d13dc7a99a759c2f697891793a9d5f280bac4db217f91',NULL,NULL);
INSERT INTO leads VALUES(22,'flood',NULL,X'666c6f6f646564',1798900986370,'held',0,0,1798900986571,'flood','73b51f842b4e6021ebac0e39fe7ba27650648ac39b70678a08d4de14b0f15a79',NULL,NULL);
INSERT INTO leads VALUES(23,'desk',NULL,X'63616e63656c6c65642d68656c64',1798900986404,'junk',0,0,1798900986993,'match','308215f119ae4693a9d264f6eef4a36bc5a47107bde73798c31e31c373054ca1',NULL,NULL);
INSERT INTO leads VALUES(24,'desk',NULL,X'6d61726b65642d68656c64',1798900986439,'junk',0,0,1798900987233,'match','8f794576d7e83f059c6af37b188c5fb4ff266897f5234750240ef7c68f739960',NULL,NULL);
INSERT INTO leads VALUES(25,'salon','salon',X'6c61746572',1798900988209,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(26,'cafe','cafe',X'647572696e67',1798900988235,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(27,'brief',NULL,X'65787069726564',1798900986213,'expired',0,0,NULL,NULL,NULL,NULL,1798900986213);
INSERT INTO leads VALUES(28,'cafe',NULL,X'6166746572',1798900989593,'real',0,0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO leads VALUES(29,'contact',NULL,X'6164646564',1798920411148,'real',0,1,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bodies (
    lead   INTEGER PRIMARY KEY,
    search BLOB,
    body   BLOB NOT NULL
);
INSERT INTO bodies VALUES(1,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a6c75636a610a',X'7b226964223a2264656c697665726564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(3,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a6c75636a610a',X'7b226964223a226661696c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(4,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac58275636a610a6c75636a610a',X'7b226964223a2270656e64696e67222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c58175636a61227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(5,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a',X'7b226964223a2268656c64222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(6,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a',X'7b226964223a2263616e63656c6c6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(7,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a',X'7b226964223a22736b6970706564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(8,X'68747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b740ac5bcc3b3c582c4870a7a6f6c630a',X'7b226964223a226d61726b6564222c22666f726d4964223a2266222c2263726561746564223a22323032362d30372d31355431303a33303a30302b30303030222c226669656c6473223a7b226e616d65223a22c5bcc3b3c582c487227d2c226d657461223a7b22666f726d2d75726c223a2268747470733a2f2f6578616d706c652e636f6d2f6b6f6e74616b74227d7d');
INSERT INTO bodies VALUES(10,X'70617765c582206561726c790a706177656c206561726c790a',X'7b226964223a20226561726c79222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206561726c79227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(11,X'70617765c582206265666f72650a706177656c206265666f72650a',X'7b226964223a20226265666f7265222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206265666f7265227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(12,X'70617765c58220756e646563696465640a706177656c20756e646563696465640a',X'7b226964223a2022756e64656369646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e64656369646564227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(14,X'70617765c5822063616c6d0a706177656c2063616c6d0a',X'7b226964223a202263616c6d222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616c6d227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(15,X'706177656c406578616d706c652e636f6d0a70617765c5822068616c667761790a706177656c2068616c667761790a',X'7b226964223a202268616c66776179222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822068616c66776179222c2022656d61696c223a2022706177656c406578616d706c652e636f6d227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(16,X'70617765c582206d61726b65642d70656e64696e670a706177656c206d61726b65642d70656e64696e670a',X'7b226964223a20226d61726b65642d70656e64696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d70656e64696e67227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(17,X'70617765c5822062792d68616e640a706177656c2062792d68616e640a',X'7b226964223a202262792d68616e64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822062792d68616e64227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(18,X'70617765c582206d61726b65642d73656e740a706177656c206d61726b65642d73656e740a',X'7b226964223a20226d61726b65642d73656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d73656e74227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(19,X'70617765c58220756e6d61726b65640a706177656c20756e6d61726b65640a',X'7b226964223a2022756e6d61726b6564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220756e6d61726b6564227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(20,X'70617765c58220726573656e740a706177656c20726573656e740a',X'7b226964223a2022726573656e74222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(21,X'70617765c58220726573656e740a706177656c20726573656e740a',X'7b226964223a2022726570656174222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220726573656e74227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(22,X'70617765c58220666c6f6f6465640a706177656c20666c6f6f6465640a',X'7b226964223a2022666c6f6f646564222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220666c6f6f646564227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(23,X'70617765c5822063616e63656c6c65642d68656c640a706177656c2063616e63656c6c65642d68656c640a',X'7b226964223a202263616e63656c6c65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c5822063616e63656c6c65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(24,X'70617765c582206d61726b65642d68656c640a706177656c206d61726b65642d68656c640a',X'7b226964223a20226d61726b65642d68656c64222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206d61726b65642d68656c64222c20227370616d223a20747275657d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(25,X'70617765c582206c617465720a706177656c206c617465720a',X'7b226964223a20226c61746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206c61746572227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(26,X'70617765c58220647572696e670a706177656c20647572696e670a',X'7b226964223a2022647572696e67222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c58220647572696e67227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(28,X'70617765c5822061667465720a706177656c2061667465720a',X'7b226964223a20226166746572222c2022666f726d4964223a202266222c202263726561746564223a2022323032362d30372d31355431303a33303a30302b30303030222c20226669656c6473223a207b226e616d65223a202250617765c582206166746572227d2c20226d657461223a207b7d7d');
INSERT INTO bodies VALUES(29,X'6a616e206b6f740a',X'7b226964223a226164646564222c22666f726d4964223a6e756c6c2c2263726561746564223a22323032372d30312d30325432303a30363a35312e3134383234343735325a222c226669656c6473223a7b226e616d65223a224a616e204b6f74227d2c226d657461223a7b226164646564223a747275657d2c226164646564223a747275657d');
CREATE TABLE deliveries (
    lead              INTEGER NOT NULL,
    destination       TEXT NOT NULL,
    form              TEXT NOT NULL,
    client            TEXT,
    state             TEXT NOT NULL DEFAULT 'pending',
    queued_at         INTEGER NOT NULL,
    -- When the lead began to wait, if that was before queued_at: as a kept request, or undecided.
    waiting_since     INTEGER,
    next_at           INTEGER NOT NULL DEFAULT 0,
    lease_token       INTEGER,
    ended_at          INTEGER,
    attempts          INTEGER NOT NULL DEFAULT 0,
    attempts_before   INTEGER NOT NULL DEFAULT 0,
    round             INTEGER NOT NULL DEFAULT 0,
    cancelled_as_junk INTEGER NOT NULL DEFAULT 0,
    progress          TEXT,
    error             TEXT,
    PRIMARY KEY (lead, destination)
) WITHOUT ROWID;
INSERT INTO deliveries VALUES(1,'crm','contact',NULL,'delivered',1798260465231,NULL,0,NULL,1798260465492,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(3,'crm','contact',NULL,'failed',1798260466377,NULL,0,NULL,1798260466432,1,0,0,0,NULL,'{"verbatim":"HTTP 400 Bad Request"}');
INSERT INTO deliveries VALUES(4,'crm','contact',NULL,'pending',1798260466729,NULL,1798261007392,NULL,NULL,1,0,0,0,NULL,'{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO deliveries VALUES(5,'crm','junk','hotel','held',1798260467829,NULL,0,NULL,NULL,0,0,0,0,NULL,'{"message":["hold-match",[]]}');
INSERT INTO deliveries VALUES(6,'crm','junk','hotel','cancelled',1798260467988,NULL,0,NULL,1798260469308,0,0,0,1,NULL,'{"message":["hold-match",[]]}');
INSERT INTO deliveries VALUES(7,'crm','junk','hotel','skipped',1798260468284,NULL,0,NULL,1798260468459,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(8,'crm','junk','hotel','skipped',1798260468649,NULL,0,NULL,1798260468701,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(10,'shop','salon','salon','delivered',1798900986135,NULL,0,NULL,1798900986318,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(11,'shop','cafe','cafe','delivered',1798900986173,NULL,0,NULL,1798900986318,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(12,'(undecided)','gone',NULL,'pending',1798900986178,NULL,0,NULL,NULL,0,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(14,'shop','flood',NULL,'delivered',1798900986264,NULL,0,NULL,1798900986537,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(15,'hub','sales',NULL,'pending',1798900986265,NULL,1798901461563,NULL,NULL,3,0,0,0,'{"contact":"77"}','{"verbatim":"HTTP 500 Internal Server Error"}');
INSERT INTO deliveries VALUES(16,'shop','shop',NULL,'delivered',1798900986284,NULL,0,NULL,1798900986369,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(16,'slow','shop',NULL,'cancelled',1798900986284,NULL,0,NULL,1798900987233,0,0,0,1,NULL,NULL);
INSERT INTO deliveries VALUES(17,'shop','shop',NULL,'delivered',1798900986301,NULL,0,NULL,1798900986369,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(17,'slow','shop',NULL,'cancelled',1798900986301,NULL,0,NULL,1798900986810,0,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(18,'shop','desk',NULL,'delivered',1798900986339,NULL,0,NULL,1798900986613,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(19,'shop','desk',NULL,'delivered',1798900987352,NULL,0,NULL,1798900987637,2,1,1,0,NULL,NULL);
INSERT INTO deliveries VALUES(20,'shop','desk',NULL,'delivered',1798900987352,NULL,0,NULL,1798900987637,2,1,1,0,NULL,NULL);
INSERT INTO deliveries VALUES(21,'shop','desk',NULL,'held',1798900986433,NULL,0,NULL,NULL,0,0,0,0,NULL,'{"message":["hold-repeat",[]]}');
INSERT INTO deliveries VALUES(22,'shop','flood',NULL,'held',1798900986571,NULL,0,NULL,NULL,0,0,0,0,NULL,'{"message":["hold-flood",[]]}');
INSERT INTO deliveries VALUES(23,'shop','desk',NULL,'cancelled',1798900986649,NULL,0,NULL,1798900986993,0,0,0,1,NULL,'{"message":["hold-match",[]]}');
INSERT INTO deliveries VALUES(24,'shop','desk',NULL,'cancelled',1798900986649,NULL,0,NULL,1798900987233,0,0,0,1,NULL,'{"message":["hold-match",[]]}');
INSERT INTO deliveries VALUES(25,'shop','salon','salon','delivered',1798900988209,NULL,0,NULL,1798900988329,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(26,'shop','cafe','cafe','delivered',1798900988242,NULL,0,NULL,1798900988329,1,0,0,0,NULL,NULL);
INSERT INTO deliveries VALUES(28,'shop','cafe',NULL,'delivered',1798900989593,NULL,0,NULL,1798900989626,1,0,0,0,NULL,NULL);
CREATE TABLE origins (
    form          TEXT NOT NULL,
    client        TEXT NOT NULL,
    is_first      BIGINT NOT NULL DEFAULT 0,
    heard_at      BIGINT NOT NULL,
    own           BIGINT,
    has_retention BIGINT NOT NULL DEFAULT 0,
    in_force      BIGINT,
    wanted        BIGINT,
    due_at        BIGINT,
    expired_up_to BIGINT,
    PRIMARY KEY (form, client)
);
INSERT INTO origins VALUES('brief','',0,1798900986213,1000,1,1000,NULL,NULL,1798900986213);
INSERT INTO origins VALUES('cafe','',0,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('cafe','cafe',1,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('contact','',0,1798260466035,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('desk','',0,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('flood','',0,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('gone','',0,1798920408706,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('junk','hotel',1,1798260464592,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('sales','',0,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('salon','salon',1,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('shop','',0,1798900986157,NULL,1,NULL,NULL,NULL,NULL);
INSERT INTO origins VALUES('junk','',0,1798920408720,NULL,1,NULL,NULL,NULL,NULL);
CREATE TABLE servers (
    id          BIGINT PRIMARY KEY,
    commits     BIGINT NOT NULL DEFAULT 0,
    at          BIGINT NOT NULL DEFAULT 0,
    lacks_up_to BIGINT NOT NULL DEFAULT 0,
    batch       BIGINT NOT NULL DEFAULT -1
);
INSERT INTO servers VALUES(8943033287981499478,13,1798260473910,0,-1);
INSERT INTO servers VALUES(5708933460802834309,24,1798900991341,0,-1);
INSERT INTO servers VALUES(7067142369624075183,0,0,0,1);
INSERT INTO servers VALUES(7384342064673055074,0,0,0,1);
INSERT INTO servers VALUES(8035183859096693357,0,0,0,0);
INSERT INTO servers VALUES(3273215346776002223,0,0,0,1);
INSERT INTO servers VALUES(1089334496150445312,3,1798920412158,0,-1);
INSERT INTO servers VALUES(8241886204635195618,0,0,0,0);
CREATE TABLE stores (
    id             TEXT PRIMARY KEY,
    copies         BIGINT NOT NULL DEFAULT 0,
    oldest_at      BIGINT,
    newest_at      BIGINT,
    newest_number  BIGINT NOT NULL DEFAULT 0,
    found_at       BIGINT,
    dismissed      BIGINT NOT NULL DEFAULT 0,
    restored_at    BIGINT,
    restored_up_to BIGINT,
    restored_number BIGINT NOT NULL DEFAULT 0,
    -- It is another installation. Only its copies up to the restored one are ours.
    is_sibling     BIGINT NOT NULL DEFAULT 0,
    -- It is a later state of this store, so the deliveries queued before this time wait for its restore.
    holds_before   BIGINT
);
CREATE TABLE state (
    -- The name under which its backups are kept.
    id                  TEXT NOT NULL,
    -- A server writes this to find out whether writing works.
    checked_at          BIGINT NOT NULL,
    -- Set from a deletion until its bytes have left SQLite's files; erased_at, if it was an erasure.
    unscrubbed          BIGINT NOT NULL,
    erased_at           BIGINT,
    scrub_error         TEXT,
    -- How many changes cannot wait for the next regular copy.
    backups_wanted      BIGINT NOT NULL,
    -- The latest time that a copy was named after, and that of the newest one at backup.url.
    backup_named_at     BIGINT,
    backup_newest_at    BIGINT,
    -- These two last until a copy is made.
    backup_trying_since BIGINT,
    backup_error        TEXT,
    -- Replicas know each other's probes by this.
    probe_key           TEXT,
    -- It grows with each change of what was told, so that replicas send each alert once.
    ledger_version      BIGINT NOT NULL,
    -- Set once the copies at backup.url have been listed.
    backups_listed      BIGINT NOT NULL,
    -- The number of the last copy that was begun.
    backup_number       BIGINT NOT NULL,
    -- The last time at which a server trusted its clock. A new store assumes it, until it is proven.
    trusted_at          BIGINT,
    clock_is_proven     BIGINT NOT NULL
, watched_since BIGINT, watched_until BIGINT);
INSERT INTO state VALUES('9a60b18f60070c95',1798920412158,0,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,2,0,0,1798920412159,1,NULL,NULL);
CREATE TABLE clients (
    name          TEXT NOT NULL,
    since         BIGINT NOT NULL,
    until         BIGINT,
    stored_as     TEXT NOT NULL,
    is_joined     BIGINT NOT NULL,
    forms         TEXT NOT NULL,
    successor     TEXT,
    is_kept_apart BIGINT NOT NULL,
    is_copied     BIGINT NOT NULL,
    PRIMARY KEY (name, since)
);
INSERT INTO clients VALUES('cafe',0,1798920408717,'cafe',0,'cafe',NULL,0,0);
INSERT INTO clients VALUES('hotel',0,1798920408717,'hotel',0,'junk',NULL,0,0);
INSERT INTO clients VALUES('salon',0,1798920408717,'salon',0,'salon',NULL,0,0);
CREATE TABLE problems (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    code    TEXT NOT NULL,
    finding TEXT NOT NULL,
    count   BIGINT NOT NULL,
    since   BIGINT,
    until   BIGINT,
    is_loss BIGINT NOT NULL,
    -- Of a failed reload: when its replica last showed that it runs.
    seen_at BIGINT,
    PRIMARY KEY (kind, subject, code)
);
INSERT INTO problems VALUES('requests_refused','junk','refused-lost:missing_signature','{"refused_lost":"missing_signature"}',1,1798260469132,1798260469132,1,NULL);
CREATE TABLE incidents (
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    noticed_at BIGINT NOT NULL,
    since      BIGINT NOT NULL,
    until      BIGINT NOT NULL,
    count      BIGINT NOT NULL,
    requests   BIGINT NOT NULL,
    event      TEXT NOT NULL,
    forms      TEXT NOT NULL,
    clients    TEXT NOT NULL,
    is_over    BIGINT NOT NULL,
    outcome    TEXT,
    told       TEXT,
    PRIMARY KEY (kind, subject, noticed_at)
);
INSERT INTO incidents VALUES('erased','leads',1798260469918,1798260469918,1798260469918,1,0,'"erased"','[]','[]',1,NULL,NULL);
INSERT INTO incidents VALUES('report_sent','hotel',1798260470434,1798260470434,1798260470434,0,0,'{"report_sent":{"month":"2026-11"}}','[]','[]',1,NULL,NULL);
INSERT INTO incidents VALUES('destination_failing','crm',1798900986128,1798260467424,1798900986128,0,0,'{"ended":{"kind":"destination_failing","was_loss":false}}','[]','[]',1,NULL,NULL);
INSERT INTO incidents VALUES('config_mistake','forms.gone',1798900988227,1798900986135,1798900988227,0,0,'{"ended":{"kind":"config_mistake","was_loss":false}}','[]','[]',1,NULL,NULL);
INSERT INTO incidents VALUES('expired','brief',1798848000000,1798900988339,1798900988339,1,0,'"expired"','[]','[]',1,NULL,NULL);
INSERT INTO incidents VALUES('delivery_failed','crm',1798260466616,1798260466616,1798260466616,1,0,'{"problem":{"kind":"delivery_failed","was_loss":false}}','["contact"]','[]',0,NULL,'{"problem":{"kind":"delivery_failed","subject":"crm","parts":[{"finding":{"failed":{"verbatim":"HTTP 400 Bad Request"}},"count":1,"since":null,"until":null,"is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('requests_refused','contact',1798260467651,1798260467651,1798260467651,1,0,'{"problem":{"kind":"requests_refused","was_loss":false}}','["contact"]','[]',0,NULL,'{"problem":{"kind":"requests_refused","subject":"contact","parts":[{"finding":{"refused_kept":"invalid_signature"},"count":1,"since":null,"until":null,"is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('lead_unrouted','junk',1798260468730,1798260468461,1798260468461,2,0,'{"problem":{"kind":"lead_unrouted","was_loss":true}}','["junk"]','[]',0,NULL,'{"problem":{"kind":"lead_unrouted","subject":"junk","parts":[{"finding":"unrouted","count":2,"since":"2026-12-26T04:47:48.461Z","until":"2026-12-26T04:47:48.701Z","is_loss":true}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('requests_refused','junk',1798260469802,1798260469132,1798260469132,1,0,'{"problem":{"kind":"requests_refused","was_loss":true}}','["junk"]','[]',0,NULL,'{"problem":{"kind":"requests_refused","subject":"junk","parts":[{"finding":{"refused_lost":"missing_signature"},"count":1,"since":"2026-12-26T04:47:49.132Z","until":"2026-12-26T04:47:49.132Z","is_loss":true}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('review_due','contact',1798900986128,1798260466729,1798900986128,1,0,'{"problem":{"kind":"review_due","was_loss":false}}','["contact"]','[]',0,NULL,'{"problem":{"kind":"review_due","subject":"contact","parts":[{"finding":{"paused_too_long":{"destination":"crm"}},"count":1,"since":"2026-12-26T04:47:46.729Z","until":"2027-01-02T14:43:06.128217333Z","is_loss":false}],"forms":["contact"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":"2027-01-02T14:43:06.128217333Z"}');
INSERT INTO incidents VALUES('review_due','junk',1798900986128,1798260467829,1798900986128,1,0,'{"problem":{"kind":"review_due","was_loss":false}}','["junk"]','["hotel"]',0,NULL,'{"problem":{"kind":"review_due","subject":"junk","parts":[{"finding":"held_too_long","count":1,"since":"2026-12-26T04:47:47.829Z","until":"2027-01-02T14:43:06.128217333Z","is_loss":false}],"forms":["junk"],"clients":["hotel"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":"2027-01-02T14:43:06.128217333Z"}');
INSERT INTO incidents VALUES('leads_held','flood',1798900987575,1798900987575,1798900987575,1,0,'{"problem":{"kind":"leads_held","was_loss":false}}','["flood"]','[]',0,NULL,'{"problem":{"kind":"leads_held","subject":"flood","parts":[{"finding":"held","count":1,"since":null,"until":null,"is_loss":false}],"forms":["flood"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('receiver_was_down','2026-12-26T04:47:53Z',1798900988214,1798260473908,1798920408715,4,0,'{"problem":{"kind":"receiver_was_down","was_loss":true}}','[]','[]',0,NULL,'{"problem":{"kind":"receiver_was_down","subject":"2026-12-26T04:47:53Z","parts":[{"finding":"was_down","count":1,"since":"2026-12-26T04:47:53.908Z","until":"2027-01-02T14:43:06.11Z","is_loss":true}],"forms":[],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('destination_backlog','(undecided)',1798900988214,1798900988214,1798900988214,1,0,'{"problem":{"kind":"destination_backlog","was_loss":false}}','["gone"]','[]',0,NULL,'{"problem":{"kind":"destination_backlog","subject":"(undecided)","parts":[{"finding":{"form_gone":{"form":"gone"}},"count":1,"since":null,"until":null,"is_loss":false}],"forms":["gone"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":false,"has_reached_someone":true,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('destination_failing','hub',1798900987575,1798900986573,1798920408718,0,0,'{"problem":{"kind":"destination_failing","was_loss":false}}','[]','[]',1,'removed',NULL);
INSERT INTO incidents VALUES('destination_removed','hub',1798920408718,1798900986265,1798920408718,1,0,'{"problem":{"kind":"destination_removed","was_loss":false}}','["sales"]','[]',0,NULL,'{"problem":{"kind":"destination_removed","subject":"hub","parts":[{"finding":"removed","count":1,"since":"2027-01-02T14:43:06.265Z","until":"2027-01-02T20:06:48.718656339Z","is_loss":false}],"forms":["sales"],"calls_for_alert":true},"is_open":true,"is_due":true,"is_owed":true,"has_reached_someone":false,"awaits_recovery":false,"posted_at":[],"reminded_at":null}');
INSERT INTO incidents VALUES('reload_failed','configuration',1798900990200,1798900989797,1798920409734,1,0,'{"problem":{"kind":"reload_failed","was_loss":false}}','[]','[]',1,'fixed',NULL);
CREATE TABLE endings (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (kind, subject, outcome)
);
CREATE TABLE outbox (
    destination TEXT PRIMARY KEY,
    alerts      TEXT NOT NULL
);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('rejected',1);
INSERT INTO sqlite_sequence VALUES('leads',29);
CREATE INDEX rejected_by_bucket ON rejected (bucket, verified, size);
CREATE INDEX rejected_by_age ON rejected (received_at);
CREATE INDEX leads_by_time ON leads (received_at) WHERE state IN ('real', 'held', 'junk');
CREATE INDEX leads_by_form ON leads (form, received_at) WHERE state IN ('real', 'held', 'junk');
CREATE INDEX leads_by_client ON leads (client, form, received_at) WHERE client IS NOT NULL;
CREATE INDEX leads_not_real ON leads (state, form, client, hold, decided_at, received_at, number)
    WHERE state = 'held' OR state = 'junk';
CREATE INDEX leads_tests ON leads (received_at) WHERE is_test = 1;
CREATE INDEX leads_unrouted ON leads (form, unrouted_at) WHERE unrouted_at IS NOT NULL;
CREATE INDEX leads_to_forget ON leads (forget_from) WHERE forget_from IS NOT NULL;
CREATE INDEX leads_by_digest ON leads (form, digest, received_at) WHERE digest IS NOT NULL;
CREATE INDEX leads_counted ON leads (form, client, received_at)
    WHERE digest IS NOT NULL AND COALESCE(hold, 'flood') = 'flood';
CREATE INDEX deliveries_due ON deliveries (destination, next_at, queued_at, lead) WHERE state = 'pending';
CREATE INDEX deliveries_by_state ON deliveries (state, destination, form, client, queued_at, lead, waiting_since);
CREATE INDEX rejected_by_cause ON rejected (form, reason, verified, misdirection, client, received_at, kept_from);
CREATE UNIQUE INDEX origins_first ON origins (form) WHERE is_first = 1;
CREATE INDEX incidents_followed ON incidents (noticed_at) WHERE told IS NOT NULL;
CREATE VIEW clock AS
SELECT CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER) AS now;
COMMIT;
