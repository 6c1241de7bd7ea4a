BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL, 
	study_name VARCHAR(512) NOT NULL, 
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'v1-8f31a2dcbfda8479e085761610fa07ecb1f4691b11ca3b2642599dda41c89361');
INSERT INTO "studies" VALUES(2,'v1-70457386508db7ba7507ed06d692b425afe270bfb8cbdc6056cfc1d36a2cb309');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL, 
	direction VARCHAR(8) NOT NULL, 
	study_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	PRIMARY KEY (study_direction_id), 
	UNIQUE (study_id, objective), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MINIMIZE',1,0);
INSERT INTO "study_directions" VALUES(2,'MINIMIZE',2,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'format_version','1');
INSERT INTO "study_user_attributes" VALUES(2,1,'program','"80a9e858bbcf4b0b4e38022e0e7c9aca53989f55e069ae4a8dce1ecff60bc428"');
INSERT INTO "study_user_attributes" VALUES(3,1,'script','"a894f642a2174348481188e9ff82378eb5eceba3c84f6c47070ab8f77f14fbc3"');
INSERT INTO "study_user_attributes" VALUES(4,1,'machine','"n150, tt-transforms 0.1.0, iree-base-compiler 3.14.0"');
INSERT INTO "study_user_attributes" VALUES(5,1,'options','"[(), None]"');
INSERT INTO "study_user_attributes" VALUES(6,1,'knobs','"{\"group0.block\": [\"(32, 32)\", \"(64, 32)\", \"(32, 64)\"], \"group0.depth\": [\"0\", \"32\", \"64\", \"128\", \"256\", \"512\", \"1024\", \"4096\", \"32768\"]}"');
INSERT INTO "study_user_attributes" VALUES(7,2,'format_version','1');
INSERT INTO "study_user_attributes" VALUES(8,2,'program','"80a9e858bbcf4b0b4e38022e0e7c9aca53989f55e069ae4a8dce1ecff60bc428"');
INSERT INTO "study_user_attributes" VALUES(9,2,'script','"8a6111fa34f75b6334ac6acb3cc77d30d0bead2ed53dc50d8bf8d059cc4178e4"');
INSERT INTO "study_user_attributes" VALUES(10,2,'machine','"n150, tt-transforms 0.1.0, iree-base-compiler 3.14.0"');
INSERT INTO "study_user_attributes" VALUES(11,2,'options','"[(), None]"');
INSERT INTO "study_user_attributes" VALUES(12,2,'knobs','"{\"rows\": [\"32\", \"64\"]}"');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	intermediate_value FLOAT, 
	intermediate_value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_intermediate_value_id), 
	UNIQUE (trial_id, step), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	param_name VARCHAR(512), 
	param_value FLOAT, 
	distribution_json TEXT, 
	PRIMARY KEY (param_id), 
	UNIQUE (trial_id, param_name), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,1,'group0.block',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["(32, 32)", "(64, 32)", "(32, 64)"]}}');
INSERT INTO "trial_params" VALUES(2,1,'group0.depth',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["0", "32", "64", "128", "256", "512", "1024", "4096", "32768"]}}');
INSERT INTO "trial_params" VALUES(3,2,'group0.block',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["(32, 32)", "(64, 32)", "(32, 64)"]}}');
INSERT INTO "trial_params" VALUES(4,2,'group0.depth',1.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["0", "32", "64", "128", "256", "512", "1024", "4096", "32768"]}}');
INSERT INTO "trial_params" VALUES(5,3,'group0.block',1.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["(32, 32)", "(64, 32)", "(32, 64)"]}}');
INSERT INTO "trial_params" VALUES(6,3,'group0.depth',1.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["0", "32", "64", "128", "256", "512", "1024", "4096", "32768"]}}');
INSERT INTO "trial_params" VALUES(7,4,'rows',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["32", "64"]}}');
INSERT INTO "trial_params" VALUES(8,5,'rows',1.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["32", "64"]}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'fate','"scored"');
INSERT INTO "trial_user_attributes" VALUES(2,1,'digest','"a894f642a2174348481188e9ff82378eb5eceba3c84f6c47070ab8f77f14fbc3"');
INSERT INTO "trial_user_attributes" VALUES(3,1,'reason','""');
INSERT INTO "trial_user_attributes" VALUES(4,2,'fate','"scored"');
INSERT INTO "trial_user_attributes" VALUES(5,2,'digest','"fbd48d3280b0ab3b4b028feb64c32d62d9b9ce4d6a63e1f593dbcaf85066c533"');
INSERT INTO "trial_user_attributes" VALUES(6,2,'reason','""');
INSERT INTO "trial_user_attributes" VALUES(7,3,'fate','"scored"');
INSERT INTO "trial_user_attributes" VALUES(8,3,'digest','"501ff64c7a91d605c7ba302e2672a933c03e6d17fbaff8380e58c4cfa2b48381"');
INSERT INTO "trial_user_attributes" VALUES(9,3,'reason','""');
INSERT INTO "trial_user_attributes" VALUES(10,4,'fate','"scored"');
INSERT INTO "trial_user_attributes" VALUES(11,4,'digest','"8a6111fa34f75b6334ac6acb3cc77d30d0bead2ed53dc50d8bf8d059cc4178e4"');
INSERT INTO "trial_user_attributes" VALUES(12,4,'reason','""');
INSERT INTO "trial_user_attributes" VALUES(13,5,'fate','"scored"');
INSERT INTO "trial_user_attributes" VALUES(14,5,'digest','"6da12e4b68a5f56e713d4d1ba4794ce00ff828af43485c9a3cadc3a104d8d89d"');
INSERT INTO "trial_user_attributes" VALUES(15,5,'reason','""');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	value FLOAT, 
	value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_value_id), 
	UNIQUE (trial_id, objective), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,1.0,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,9.55755559854091440996e-01,'FINITE');
INSERT INTO "trial_values" VALUES(3,3,0,1.1686976101593524735e+00,'FINITE');
INSERT INTO "trial_values" VALUES(4,4,0,1.0,'FINITE');
INSERT INTO "trial_values" VALUES(5,5,0,1.09777268531298100029e+00,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL, 
	number INTEGER, 
	study_id INTEGER, 
	state VARCHAR(8) NOT NULL, 
	datetime_start DATETIME, 
	datetime_complete DATETIME, 
	PRIMARY KEY (trial_id), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2027-01-04 17:01:52.018072','2027-01-04 17:01:52.018072');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2027-01-04 17:01:52.260109','2027-01-04 17:01:52.260109');
INSERT INTO "trials" VALUES(3,2,1,'COMPLETE','2027-01-04 17:01:52.511905','2027-01-04 17:01:52.511905');
INSERT INTO "trials" VALUES(4,0,2,'COMPLETE','2027-01-04 17:01:59.710159','2027-01-04 17:01:59.710159');
INSERT INTO "trials" VALUES(5,1,2,'COMPLETE','2027-01-04 17:02:00.067265','2027-01-04 17:02:00.067265');
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL, 
	schema_version INTEGER, 
	library_version VARCHAR(256), 
	PRIMARY KEY (version_info_id), 
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
