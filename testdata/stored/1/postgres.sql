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
CREATE SCHEMA politely;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE politely.audit_note (
    run integer NOT NULL,
    note json NOT NULL,
    findings bytea NOT NULL
);
CREATE SEQUENCE politely.epoch
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE politely.host (
    run integer NOT NULL,
    key uuid NOT NULL,
    name text NOT NULL,
    queued integer DEFAULT 0 NOT NULL,
    grown bigint DEFAULT 0 NOT NULL,
    record json
)
WITH (fillfactor='50');
CREATE TABLE politely.lease (
    host uuid NOT NULL,
    owner bigint,
    epoch bigint DEFAULT 0 NOT NULL,
    changed timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    wanted_by bigint,
    unsettled boolean DEFAULT false NOT NULL,
    not_before timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    gap interval DEFAULT '00:00:00'::interval NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE politely.result (
    ref bigint NOT NULL,
    url bigint NOT NULL,
    link_count integer NOT NULL,
    facts bytea NOT NULL,
    link_to bigint[] NOT NULL,
    link_flags smallint[] NOT NULL,
    link_text text[] NOT NULL,
    link_fragment bytea[] NOT NULL,
    robots_line integer NOT NULL,
    content_type text NOT NULL,
    redirect_to text NOT NULL,
    canonical text NOT NULL,
    title text NOT NULL,
    description text NOT NULL,
    h1 text NOT NULL,
    lang text NOT NULL,
    words integer NOT NULL,
    bytes bigint NOT NULL,
    fetched_at timestamp with time zone,
    not_modified boolean NOT NULL,
    truncated boolean NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE politely.run (
    number integer NOT NULL,
    id text NOT NULL,
    site_key text NOT NULL,
    site json NOT NULL,
    previous integer,
    state text NOT NULL,
    open boolean NOT NULL,
    stop_wanted boolean NOT NULL,
    progress json NOT NULL,
    started timestamp with time zone NOT NULL,
    updated timestamp with time zone NOT NULL
);
CREATE TABLE politely.url (
    ref bigint NOT NULL,
    key uuid NOT NULL,
    url text NOT NULL,
    role smallint NOT NULL,
    depth bigint NOT NULL,
    hops smallint NOT NULL,
    echoes integer NOT NULL,
    skip smallint NOT NULL,
    external boolean NOT NULL,
    in_sitemap boolean NOT NULL,
    serves smallint NOT NULL,
    outcome smallint NOT NULL,
    reason smallint NOT NULL,
    status integer NOT NULL,
    slot bigint NOT NULL
)
WITH (fillfactor='70');
CREATE VIEW politely.links AS
 SELECT r.id AS run,
    f.url AS from_url,
    t.url AS to_url,
        CASE
            WHEN (((l.flags)::integer & 64) = 0) THEN convert_from(l.fragment, 'UTF8'::name)
            ELSE encode(l.fragment, 'escape'::text)
        END AS fragment,
    (ARRAY['anchor'::text, 'frame'::text, 'redirect'::text, 'refresh'::text, 'canonical'::text, 'hreflang'::text, 'related'::text, 'image'::text, 'script'::text, 'stylesheet'::text, 'media'::text, 'form'::text, 'listed'::text, 'sitemap'::text, 'visited'::text])[(((l.flags)::integer & 15) + 1)] AS kind,
    l.text,
    (((l.flags)::integer & 16) <> 0) AS nofollow
   FROM ((((politely.run r
     JOIN politely.result p ON (((p.ref >= ((r.number)::bigint << 32)) AND (p.ref <= (((r.number)::bigint << 32) + '4294967295'::bigint)))))
     JOIN politely.url f ON (((f.ref = p.url) AND (f.role = ANY (ARRAY[2, 3])) AND (f.outcome = 1))))
     CROSS JOIN LATERAL UNNEST(p.link_to, p.link_flags, p.link_text, p.link_fragment) l(target, flags, text, fragment))
     JOIN politely.url t ON ((t.ref = (((r.number)::bigint << 32) + l.target))));
CREATE TABLE politely.migration (
    version integer NOT NULL,
    applied timestamp with time zone DEFAULT now() NOT NULL
);
CREATE VIEW politely.pages AS
 SELECT r.id AS run,
    u.url,
        CASE
            WHEN ((u.role = 2) OR ((u.slot = 0) AND (u.role = 0) AND (u.skip = 1))) THEN 'asset'::text
            ELSE 'page'::text
        END AS kind,
    (ARRAY['fetched'::text, 'disallowed'::text, 'failed'::text, 'skipped'::text])[
        CASE
            WHEN (u.slot = 0) THEN 4
            ELSE (u.outcome)::integer
        END] AS outcome,
    COALESCE((ARRAY['no-assets'::text, 'nofollow'::text, 'too many redirects'::text, 'max-depth'::text, 'URL too long'::text, 'excluded'::text, 'not reached'::text, 'max-pages'::text, 'host set aside'::text, 'robots.txt unreachable'::text, 'robots.txt rule'::text, 'crawl trap'::text, 'filtered'::text, 'DNS error'::text, 'no such host'::text, 'connection error'::text, 'TLS error'::text, 'bad TLS certificate'::text, 'timeout'::text, 'private address'::text, 'broken body'::text, 'bad redirect'::text, 'server error'::text, 'throttled'::text])[
        CASE
            WHEN (u.slot <> 0) THEN (u.reason)::integer
            WHEN (u.role > u.serves) THEN 7
            ELSE (u.skip)::integer
        END], ''::text) AS reason,
    p.robots_line,
    u.status,
    p.content_type,
    p.redirect_to,
    u.in_sitemap,
    p.title,
    p.description,
    p.h1,
    p.lang,
    p.canonical,
    p.words,
    p.bytes,
    p.fetched_at,
    p.truncated,
    p.not_modified
   FROM ((politely.run r
     JOIN politely.url u ON (((u.ref >= ((r.number)::bigint << 32)) AND (u.ref <= (((r.number)::bigint << 32) + '4294967295'::bigint)))))
     LEFT JOIN politely.result p ON ((p.ref = (((r.number)::bigint << 32) + u.slot))))
  WHERE ((u.role = ANY (ARRAY[2, 3])) OR ((u.role <> 4) AND (u.skip <> 0)));
CREATE TABLE politely.queue (
    host uuid NOT NULL,
    depth bigint NOT NULL,
    ref bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='20000');
CREATE TABLE politely.robots (
    key uuid NOT NULL,
    run integer NOT NULL,
    origin text NOT NULL,
    saved timestamp with time zone NOT NULL,
    record json NOT NULL
);
ALTER TABLE politely.run ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME politely.run_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE politely.writer (
    id bigint NOT NULL,
    run integer NOT NULL,
    starter boolean NOT NULL,
    closes boolean DEFAULT false NOT NULL,
    reserved integer DEFAULT 0 NOT NULL,
    joined timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    expires timestamp with time zone NOT NULL
);
CREATE VIEW politely.standing AS
 SELECT r.number,
    r.id,
    r.site_key,
    r.site,
    r.previous,
    r.state,
    r.open,
    r.stop_wanted,
    r.progress,
    r.started,
    r.updated,
    w.writers,
    w.starters,
    ((r.state = 'running'::text) AND (NOT (r.stop_wanted AND (w.starters = 0)))) AS live
   FROM politely.run r,
    LATERAL ( SELECT count(*) AS writers,
            count(*) FILTER (WHERE writer.starter) AS starters
           FROM politely.writer
          WHERE ((writer.run = r.number) AND (writer.expires > clock_timestamp()))) w;
CREATE VIEW politely.runs AS
 SELECT standing.id AS run,
        CASE
            WHEN ((standing.state = 'running'::text) AND (NOT (standing.live AND (standing.writers > 0)))) THEN 'interrupted'::text
            ELSE standing.state
        END AS state,
    ((standing.site -> 'urls'::text) ->> 0) AS url,
    standing.started,
    standing.updated
   FROM politely.standing;
ALTER TABLE politely.writer ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME politely.writer_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO politely.audit_note VALUES (1, '{"errors":1,"warnings":3,"notices":6,"key":"9564ea43a07dfb7f0688b185f0cc4f53"}', '\x2cdf1133e0daa89f0eded74bb6ebc4bb78e9fd5c9e8af624b3ef0a41e9e79283022007e131b663fc3bface27e4ed8bdc306a2fcdea71c07c51c4c38bf9887344934334b35512a1621d25c189cd813e49');
INSERT INTO politely.audit_note VALUES (2, '{"errors":1,"warnings":3,"notices":6,"key":"9564ea43a07dfb7f0688b185f0cc4f53"}', '\x2cdf1133e0daa89f0eded74bb6ebc4bb78e9fd5c9e8af624b3ef0a41e9e79283022007e131b663fc3bface27e4ed8bdc306a2fcdea71c07c51c4c38bf9887344934334b35512a1621d25c189cd813e49');
INSERT INTO politely.host VALUES (1, '12ca17b4-9af2-2894-36f3-03e0166030a2', '127.0.0.1', 0, 1, '{"name":"127.0.0.1","start":1,"not_before":"2027-01-03T02:57:22.379615756Z","gap":10000000,"origins":[{"name":"http://127.0.0.1:8123","pages":3}],"requests":6,"disallowed":1,"throttled":0,"min_gap":10293449}');
INSERT INTO politely.host VALUES (3, '12ca17b4-9af2-2894-36f3-03e0166030a2', '127.0.0.1', 0, 1, '{"name":"127.0.0.1","start":1,"not_before":"2027-01-03T02:57:23.066527689Z","gap":10000000,"origins":[{"name":"http://127.0.0.1:8123","pages":3}],"requests":6,"disallowed":1,"throttled":0,"min_gap":10431980}');
INSERT INTO politely.host VALUES (2, '12ca17b4-9af2-2894-36f3-03e0166030a2', '127.0.0.1', 0, 1, '{"name":"127.0.0.1","start":1,"not_before":"2027-01-03T02:57:22.476410434Z","gap":10000000,"origins":[{"name":"http://127.0.0.1:8123","pages":3}],"requests":6,"disallowed":1,"throttled":0,"min_gap":10521484}');
INSERT INTO politely.host VALUES (4, '12ca17b4-9af2-2894-36f3-03e0166030a2', '127.0.0.1', 4, 1, '{"name":"127.0.0.1","start":1,"not_before":"2027-01-03T02:57:25.222347627Z","gap":400000000,"origins":[{"name":"http://127.0.0.1:8123","pages":1}],"requests":3,"disallowed":0,"throttled":0,"min_gap":400626925}');
INSERT INTO politely.lease VALUES ('12ca17b4-9af2-2894-36f3-03e0166030a2', NULL, 4, '2027-01-03 02:57:25.011242+00', NULL, false, '2027-01-03 02:57:25.222479+00', '00:00:00.4');
INSERT INTO politely.migration VALUES (1, '2027-01-03 02:57:22.285193+00');
INSERT INTO politely.queue VALUES ('9a98aa42-34e4-ce96-da20-829171bdd890', 1, 17179869186);
INSERT INTO politely.queue VALUES ('9a98aa42-34e4-ce96-da20-829171bdd890', 1, 17179869187);
INSERT INTO politely.queue VALUES ('9a98aa42-34e4-ce96-da20-829171bdd890', 1, 17179869188);
INSERT INTO politely.queue VALUES ('9a98aa42-34e4-ce96-da20-829171bdd890', 4294967295, 17179869190);
INSERT INTO politely.result VALUES (4294967297, 4294967297, 3, '\x010009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d54000095dfebcbad34f985158502000000000100011f3d48595045524c494e4b2822687474703a2f2f3132372e302e302e312f2229175465612c202263616b652220616e6420e280ae6d6f72650453686f7002656e0000010005c5a1ecdc95c5a2a8700000000000303d9dac', '{2,3,4}', '{0,0,0}', '{+Blog,Staff,"Old page"}', '{"\\x","\\x","\\x776879"}', 0, 'text/html', '', '', '=HYPERLINK("http://127.0.0.1/")', 'Tea, "cake" and ‮more', 'Shop', 'en', 5, 261, '2027-01-03 02:57:22.325275+00', false, false);
INSERT INTO politely.result VALUES (4294967300, 4294967298, 1, '\x020009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000abdfebcbad34edee1a3b0000000001000104426c6f670000000000010001bffae0c4daba83856a000000000097e0e7b7', '{1}', '{0}', '{Home}', '{"\\x"}', 0, 'text/html', '', '', 'Blog', '', '', '', 1, 59, '2027-01-03 02:57:22.347116+00', false, false);
INSERT INTO politely.result VALUES (4294967299, 4294967299, 0, '\x03000000000000030000000000000000000000d5b0a028', '{}', '{}', '{}', '{}', 3, '', '', '', '', '', '', '', 0, 0, NULL, false, false);
INSERT INTO politely.result VALUES (4294967301, 4294967300, 0, '\x040009746578742f68746d6c0000000000b5dfebcbad34d1bb10cf02000000000100000087e59ec5', '{}', '{}', '{}', '{}', 0, 'text/html', '', '', '', '', '', '', 0, 335, '2027-01-03 02:57:22.357935+00', false, false);
INSERT INTO politely.result VALUES (4294967298, 4294967301, 2, '\x05000f6170706c69636174696f6e2f786d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000a0dfebcbad348f8b18820100000000010000010675726c7365740002072e73ff', '{1,6}', '{12,12}', '{"",""}', '{"\\x","\\x"}', 0, 'application/xml', '', '', '', '', '', '', 0, 130, '2027-01-03 02:57:22.336286+00', false, false);
INSERT INTO politely.result VALUES (4294967302, 4294967302, 0, '\x060009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000c1dfebcbad34cba40e4d000100076e6f696e646578000000010001064f727068616e0000000000010000c2a9cec6d380a0832d00000000009cc469b4', '{}', '{}', '{}', '{}', 0, 'text/html', '', '', 'Orphan', '', '', '', 0, 77, '2027-01-03 02:57:22.369576+00', false, false);
INSERT INTO politely.result VALUES (8589934593, 8589934593, 3, '\x010009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000f5dfebcbad34f985158502020000000100011f3d48595045524c494e4b2822687474703a2f2f3132372e302e302e312f2229175465612c202263616b652220616e6420e280ae6d6f72650453686f7002656e0000010005c5a1ecdc95c5a2a87000000000005df5af56', '{2,3,4}', '{0,0,0}', '{+Blog,Staff,"Old page"}', '{"\\x","\\x","\\x776879"}', 0, 'text/html', '', '', '=HYPERLINK("http://127.0.0.1/")', 'Tea, "cake" and ‮more', 'Shop', 'en', 5, 261, '2027-01-03 02:57:22.421391+00', true, false);
INSERT INTO politely.result VALUES (8589934596, 8589934594, 1, '\x020009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d5400008ce0ebcbad34edee1a3b0200000001000104426c6f670000000000010001bffae0c4daba83856a0000000000c6d03939', '{1}', '{0}', '{Home}', '{"\\x"}', 0, 'text/html', '', '', 'Blog', '', '', '', 1, 59, '2027-01-03 02:57:22.444496+00', true, false);
INSERT INTO politely.result VALUES (8589934595, 8589934595, 0, '\x03000000000000030000000000000000000000d5b0a028', '{}', '{}', '{}', '{}', 3, '', '', '', '', '', '', '', 0, 0, NULL, false, false);
INSERT INTO politely.result VALUES (8589934597, 8589934596, 0, '\x040009746578742f68746d6c000000000097e0ebcbad349ddb16cf02000000000100000089eda9fc', '{}', '{}', '{}', '{}', 0, 'text/html', '', '', '', '', '', '', 0, 335, '2027-01-03 02:57:22.455401+00', false, false);
INSERT INTO politely.result VALUES (8589934594, 8589934597, 2, '\x05000f6170706c69636174696f6e2f786d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d54000081e0ebcbad348f8b18820102000000010000010675726c736574000204c3209b', '{1,6}', '{12,12}', '{"",""}', '{"\\x","\\x"}', 0, 'application/xml', '', '', '', '', '', '', 0, 130, '2027-01-03 02:57:22.433412+00', true, false);
INSERT INTO politely.result VALUES (8589934598, 8589934598, 0, '\x060009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000a2e0ebcbad34cba40e4d020100076e6f696e646578000000010001064f727068616e0000000000010000c2a9cec6d380a0832d00000000000bed7f4b', '{}', '{}', '{}', '{}', 0, 'text/html', '', '', 'Orphan', '', '', '', 0, 77, '2027-01-03 02:57:22.466403+00', true, false);
INSERT INTO politely.result VALUES (12884901889, 12884901889, 3, '\x010009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000c4e4ebcbad34bffd148502000000000100011f3d48595045524c494e4b2822687474703a2f2f3132372e302e302e312f2229175465612c202263616b652220616e6420e280ae6d6f72650453686f7002656e0000010005c5a1ecdc95c5a2a8700000001953686f700a2b426c6f67205374616666204f6c64207061676500c5dc48db', '{2,3,4}', '{0,0,0}', '{+Blog,Staff,"Old page"}', '{"\\x","\\x","\\x776879"}', 0, 'text/html', '', '', '=HYPERLINK("http://127.0.0.1/")', 'Tea, "cake" and ‮more', 'Shop', 'en', 5, 261, '2027-01-03 02:57:23.01225+00', false, false);
INSERT INTO politely.result VALUES (12884901892, 12884901890, 1, '\x020009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000dae4ebcbad34d7af1f3b0000000001000104426c6f670000000000010001bffae0c4daba83856a00000004486f6d6500b7849156', '{1}', '{0}', '{Home}', '{"\\x"}', 0, 'text/html', '', '', 'Blog', '', '', '', 1, 59, '2027-01-03 02:57:23.034314+00', false, false);
INSERT INTO politely.result VALUES (12884901891, 12884901891, 0, '\x03000000000000030000000000000000000000d5b0a028', '{}', '{}', '{}', '{}', 3, '', '', '', '', '', '', '', 0, 0, NULL, false, false);
INSERT INTO politely.result VALUES (12884901893, 12884901892, 0, '\x040009746578742f68746d6c0000000000e5e4ebcbad3485ea11cf020000000001000000537508d4', '{}', '{}', '{}', '{}', 0, 'text/html', '', '', '', '', '', '', 0, 335, '2027-01-03 02:57:23.045341+00', false, false);
INSERT INTO politely.result VALUES (12884901890, 12884901893, 2, '\x05000f6170706c69636174696f6e2f786d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000cfe4ebcbad34fee313820100000000010000010675726c7365740002f4716186', '{1,6}', '{12,12}', '{"",""}', '{"\\x","\\x"}', 0, 'application/xml', '', '', '', '', '', '', 0, 130, '2027-01-03 02:57:23.023279+00', false, false);
INSERT INTO politely.result VALUES (12884901894, 12884901894, 0, '\x060009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000f0e4ebcbad3484ec104d000100076e6f696e646578000000010001064f727068616e0000000000010000c2a9cec6d380a0832d00000000003f408c2d', '{}', '{}', '{}', '{}', 0, 'text/html', '', '', 'Orphan', '', '', '', 0, 77, '2027-01-03 02:57:23.05644+00', false, false);
INSERT INTO politely.result VALUES (17179869185, 17179869185, 3, '\x010009746578742f68746d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000c4efebcbad34f985158502020000000100011f3d48595045524c494e4b2822687474703a2f2f3132372e302e302e312f2229175465612c202263616b652220616e6420e280ae6d6f72650453686f7002656e0000010005c5a1ecdc95c5a2a87000000000009e9807f4', '{2,3,4}', '{0,0,0}', '{+Blog,Staff,"Old page"}', '{"\\x","\\x","\\x776879"}', 0, 'text/html', '', '', '=HYPERLINK("http://127.0.0.1/")', 'Tea, "cake" and ‮more', 'Shop', 'en', 5, 261, '2027-01-03 02:57:24.420173+00', true, false);
INSERT INTO politely.result VALUES (17179869186, 17179869189, 2, '\x05000f6170706c69636174696f6e2f786d6c00001d53756e2c203033204a616e20323032372030313a31393a333720474d540000d6f2ebcbad348f8b18820102000000010000010675726c73657400026c06d9a4', '{1,6}', '{12,12}', '{"",""}', '{"\\x","\\x"}', 0, 'application/xml', '', '', '', '', '', '', 0, 130, '2027-01-03 02:57:24.822176+00', true, false);
INSERT INTO politely.robots VALUES ('e2609f04-c107-89cf-64ce-e07a85bd7672', 1, 'http://127.0.0.1:8123', '2027-01-03 02:57:22.315741+00', '{"origin":"http://127.0.0.1:8123","start":1,"url":"http://127.0.0.1:8123/robots.txt","status":200,"fetched_at":"2027-01-03T02:57:22.314363257Z","expires":"2027-01-04T02:57:22.314363257Z","last_modified":"Sun, 03 Jan 2027 01:19:37 GMT","text":"IyBBIHNtYWxsIHNpdGUgZm9yIHRlc3RzIG9mIHRoZSBjb21tYW5kIGxpbmUuClVzZXItYWdlbnQ6ICoKRGlzYWxsb3c6IC9wcml2YXRlLwpTaXRlbWFwOiAvc2l0ZW1hcC54bWwKClVzZXItYWdlbnQ6IEdvb2dsZWJvdApEaXNhbGxvdzogL2Jsb2cvCg==","agent":"politely","rules":"eyJyZWFkaW5nIjowLCJnb29nbGUiOlt7InBhdHRlcm4iOiIvcHJpdmF0ZS8iLCJsaW5lIjozfV0sImFncmVlIjp0cnVlLCJncm91cHMiOlsyXX0="}');
INSERT INTO politely.robots VALUES ('a8074496-e707-4e84-b17a-792b04437725', 2, 'http://127.0.0.1:8123', '2027-01-03 02:57:22.411413+00', '{"origin":"http://127.0.0.1:8123","start":1,"url":"http://127.0.0.1:8123/robots.txt","status":200,"fetched_at":"2027-01-03T02:57:22.409894929Z","expires":"2027-01-04T02:57:22.409894929Z","last_modified":"Sun, 03 Jan 2027 01:19:37 GMT","text":"IyBBIHNtYWxsIHNpdGUgZm9yIHRlc3RzIG9mIHRoZSBjb21tYW5kIGxpbmUuClVzZXItYWdlbnQ6ICoKRGlzYWxsb3c6IC9wcml2YXRlLwpTaXRlbWFwOiAvc2l0ZW1hcC54bWwKClVzZXItYWdlbnQ6IEdvb2dsZWJvdApEaXNhbGxvdzogL2Jsb2cvCg==","agent":"politely","rules":"eyJyZWFkaW5nIjowLCJnb29nbGUiOlt7InBhdHRlcm4iOiIvcHJpdmF0ZS8iLCJsaW5lIjozfV0sImFncmVlIjp0cnVlLCJncm91cHMiOlsyXX0="}');
INSERT INTO politely.robots VALUES ('5045e2a4-db4c-99b8-888b-338444f4c517', 3, 'http://127.0.0.1:8123', '2027-01-03 02:57:23.002877+00', '{"origin":"http://127.0.0.1:8123","start":1,"url":"http://127.0.0.1:8123/robots.txt","status":200,"fetched_at":"2027-01-03T02:57:23.001337528Z","expires":"2027-01-04T02:57:23.001337528Z","last_modified":"Sun, 03 Jan 2027 01:19:37 GMT","text":"IyBBIHNtYWxsIHNpdGUgZm9yIHRlc3RzIG9mIHRoZSBjb21tYW5kIGxpbmUuClVzZXItYWdlbnQ6ICoKRGlzYWxsb3c6IC9wcml2YXRlLwpTaXRlbWFwOiAvc2l0ZW1hcC54bWwKClVzZXItYWdlbnQ6IEdvb2dsZWJvdApEaXNhbGxvdzogL2Jsb2cvCg==","agent":"politely","rules":"eyJyZWFkaW5nIjowLCJnb29nbGUiOlt7InBhdHRlcm4iOiIvcHJpdmF0ZS8iLCJsaW5lIjozfV0sImFncmVlIjp0cnVlLCJncm91cHMiOlsyXX0="}');
INSERT INTO politely.robots VALUES ('955f884f-f185-c672-954f-c7806da28dd5', 4, 'http://127.0.0.1:8123', '2027-01-03 02:57:24.018984+00', '{"origin":"http://127.0.0.1:8123","start":1,"url":"http://127.0.0.1:8123/robots.txt","status":200,"fetched_at":"2027-01-03T02:57:24.017514739Z","expires":"2027-01-04T02:57:24.017514739Z","last_modified":"Sun, 03 Jan 2027 01:19:37 GMT","text":"IyBBIHNtYWxsIHNpdGUgZm9yIHRlc3RzIG9mIHRoZSBjb21tYW5kIGxpbmUuClVzZXItYWdlbnQ6ICoKRGlzYWxsb3c6IC9wcml2YXRlLwpTaXRlbWFwOiAvc2l0ZW1hcC54bWwKClVzZXItYWdlbnQ6IEdvb2dsZWJvdApEaXNhbGxvdzogL2Jsb2cvCg==","agent":"politely","rules":"eyJyZWFkaW5nIjowLCJnb29nbGUiOlt7InBhdHRlcm4iOiIvcHJpdmF0ZS8iLCJsaW5lIjozfV0sImFncmVlIjp0cnVlLCJncm91cHMiOlsyXX0="}');
INSERT INTO politely.run OVERRIDING SYSTEM VALUE VALUES (4, '20270103-025724.008-583a', '583a8e1819b1', '{"urls":["http://127.0.0.1:8123/"]}', 2, 'running', true, true, '{"id":"20270103-025724.008-583a","site":{"urls":null},"state":"running","started":"2027-01-03T02:57:24.00864367Z","updated":"2027-01-03T02:57:25.010213272Z","baseline":"20270103-025722.401-583a","starts":1,"terms":{"user_agent":"politely/dev","delay":400000000,"per_host":1,"max_wait":600000000000,"timeout":30000000000,"check_assets":true,"allow_private_start":true},"counts":{"queued":4,"fetched":1,"disallowed":0,"failed":0,"skipped":0,"skipped_for":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"pages_requested":1,"pages_ok":1,"unchecked":0,"urls":6},"cursor":2,"not_before":"2027-01-03T02:57:25.222347627Z"}', '2027-01-03 02:57:24.008643+00', '2027-01-03 02:57:25.010213+00');
INSERT INTO politely.run OVERRIDING SYSTEM VALUE VALUES (2, '20270103-025722.401-583a', '583a8e1819b1', '{"urls":["http://127.0.0.1:8123/"]}', 1, 'complete', true, false, '{"id":"20270103-025722.401-583a","site":{"urls":null},"state":"complete","started":"2027-01-03T02:57:22.401398088Z","updated":"2027-01-03T02:57:22.470155991Z","baseline":"20270103-025722.305-583a","starts":1,"terms":{"user_agent":"politely/dev","delay":10000000,"per_host":1,"max_wait":600000000000,"timeout":30000000000,"check_assets":true,"allow_private_start":true},"counts":{"queued":0,"fetched":4,"disallowed":1,"failed":0,"skipped":0,"skipped_for":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"pages_requested":4,"pages_ok":3,"unchecked":0,"urls":6},"cursor":6,"not_before":"2027-01-03T02:57:22.476410434Z"}', '2027-01-03 02:57:22.401398+00', '2027-01-03 02:57:22.470155+00');
INSERT INTO politely.run OVERRIDING SYSTEM VALUE VALUES (1, '20270103-025722.305-583a', '583a8e1819b1', '{"urls":["http://127.0.0.1:8123/"]}', 0, 'complete', true, false, '{"id":"20270103-025722.305-583a","site":{"urls":null},"state":"complete","started":"2027-01-03T02:57:22.30528931Z","updated":"2027-01-03T02:57:22.373562033Z","starts":1,"terms":{"user_agent":"politely/dev","delay":10000000,"per_host":1,"max_wait":600000000000,"timeout":30000000000,"check_assets":true,"allow_private_start":true},"counts":{"queued":0,"fetched":4,"disallowed":1,"failed":0,"skipped":0,"skipped_for":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"pages_requested":4,"pages_ok":3,"unchecked":0,"urls":6},"cursor":6,"not_before":"2027-01-03T02:57:22.379615756Z"}', '2027-01-03 02:57:22.305289+00', '2027-01-03 02:57:22.373562+00');
INSERT INTO politely.run OVERRIDING SYSTEM VALUE VALUES (3, '20270103-025722.991-cdd8', 'cdd82d926ba2', '{"urls":["http://127.0.0.1:8123/"],"name":"service/"}', 0, 'complete', true, false, '{"id":"20270103-025722.991-cdd8","site":{"urls":null},"state":"complete","started":"2027-01-03T02:57:22.991837639Z","updated":"2027-01-03T02:57:23.060904909Z","starts":1,"terms":{"user_agent":"politely/dev","delay":10000000,"per_host":1,"max_wait":600000000000,"timeout":30000000000,"check_assets":true,"allow_private":true,"keep_text":true},"counts":{"queued":0,"fetched":4,"disallowed":1,"failed":0,"skipped":0,"skipped_for":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"pages_requested":4,"pages_ok":3,"unchecked":0,"urls":6},"cursor":6,"not_before":"2027-01-03T02:57:23.066527689Z"}', '2027-01-03 02:57:22.991837+00', '2027-01-03 02:57:23.060904+00');
INSERT INTO politely.url VALUES (17179869190, '5c41db3a-3c2a-379a-0785-d62154537c5d', 'http://127.0.0.1:8123/orphan.html', 3, 4294967295, 0, 0, 0, false, true, 0, 0, 0, 0, 0);
INSERT INTO politely.url VALUES (4294967297, 'e47eb523-6707-7ac5-775a-d33fdc8e0126', 'http://127.0.0.1:8123/', 3, 0, 0, 0, 0, false, true, 3, 1, 0, 200, 1);
INSERT INTO politely.url VALUES (4294967298, 'f011cbfd-c43f-c794-660e-96eb8fd3e635', 'http://127.0.0.1:8123/blog/', 3, 1, 0, 0, 0, false, false, 3, 1, 0, 200, 4);
INSERT INTO politely.url VALUES (4294967299, '9f69e116-2c1f-c268-dcf4-f64dc5c302e3', 'http://127.0.0.1:8123/private/', 3, 1, 0, 0, 0, false, false, 3, 2, 11, 0, 3);
INSERT INTO politely.url VALUES (4294967300, '7bba1fcb-43be-e70d-81a3-364a57fce9ec', 'http://127.0.0.1:8123/gone.html', 3, 1, 0, 0, 0, false, false, 3, 1, 0, 404, 5);
INSERT INTO politely.url VALUES (4294967301, '9b11ef5c-9d59-917e-1605-f04cac6645a6', 'http://127.0.0.1:8123/sitemap.xml', 4, 0, 0, 0, 0, false, false, 4, 1, 0, 200, 2);
INSERT INTO politely.url VALUES (4294967302, 'e73c802b-11c1-5cd6-c87f-b3e7c41c982a', 'http://127.0.0.1:8123/orphan.html', 3, 4294967295, 0, 0, 0, false, true, 3, 1, 0, 200, 6);
INSERT INTO politely.url VALUES (17179869185, '891c296c-6a9b-0375-ab0c-98fce714807a', 'http://127.0.0.1:8123/', 3, 0, 0, 0, 0, false, true, 3, 1, 0, 200, 1);
INSERT INTO politely.url VALUES (8589934593, '7fca20d0-d920-80bc-e118-56d950716e4d', 'http://127.0.0.1:8123/', 3, 0, 0, 0, 0, false, true, 3, 1, 0, 200, 1);
INSERT INTO politely.url VALUES (8589934594, 'e9bb5757-bdae-23e5-8a20-eaea1655ba78', 'http://127.0.0.1:8123/blog/', 3, 1, 0, 0, 0, false, false, 3, 1, 0, 200, 4);
INSERT INTO politely.url VALUES (8589934595, '17cecdda-3413-629b-fbe4-bff84d6c7999', 'http://127.0.0.1:8123/private/', 3, 1, 0, 0, 0, false, false, 3, 2, 11, 0, 3);
INSERT INTO politely.url VALUES (8589934596, '44ab04cd-2ba5-0fe1-1a41-91c819f063fd', 'http://127.0.0.1:8123/gone.html', 3, 1, 0, 0, 0, false, false, 3, 1, 0, 404, 5);
INSERT INTO politely.url VALUES (8589934597, 'b1a4d6eb-1e53-96f8-e8c2-94f45dcd7a67', 'http://127.0.0.1:8123/sitemap.xml', 4, 0, 0, 0, 0, false, false, 4, 1, 0, 200, 2);
INSERT INTO politely.url VALUES (8589934598, '482447e8-b1f3-0116-3068-56c1872b0d39', 'http://127.0.0.1:8123/orphan.html', 3, 4294967295, 0, 0, 0, false, true, 3, 1, 0, 200, 6);
INSERT INTO politely.url VALUES (17179869189, '9ee2754c-f423-41fb-d304-adea4146d2f9', 'http://127.0.0.1:8123/sitemap.xml', 4, 0, 0, 0, 0, false, false, 4, 1, 0, 200, 2);
INSERT INTO politely.url VALUES (12884901889, '36435040-662e-555a-162c-f88dba16a3ce', 'http://127.0.0.1:8123/', 3, 0, 0, 0, 0, false, true, 3, 1, 0, 200, 1);
INSERT INTO politely.url VALUES (12884901890, '26879845-ad2c-e35f-a5c6-cce95d8565e8', 'http://127.0.0.1:8123/blog/', 3, 1, 0, 0, 0, false, false, 3, 1, 0, 200, 4);
INSERT INTO politely.url VALUES (12884901891, 'ae9218f9-4f7a-058d-bc47-83b1a45f6e06', 'http://127.0.0.1:8123/private/', 3, 1, 0, 0, 0, false, false, 3, 2, 11, 0, 3);
INSERT INTO politely.url VALUES (12884901892, '867a25f5-7bf4-106e-346d-533598a942a9', 'http://127.0.0.1:8123/gone.html', 3, 1, 0, 0, 0, false, false, 3, 1, 0, 404, 5);
INSERT INTO politely.url VALUES (12884901893, '86d8cd0f-51e4-ae23-b784-8fa609650826', 'http://127.0.0.1:8123/sitemap.xml', 4, 0, 0, 0, 0, false, false, 4, 1, 0, 200, 2);
INSERT INTO politely.url VALUES (12884901894, '762c984e-cc8d-067d-358c-16e377480314', 'http://127.0.0.1:8123/orphan.html', 3, 4294967295, 0, 0, 0, false, true, 3, 1, 0, 200, 6);
INSERT INTO politely.url VALUES (17179869186, '5f1a5129-994e-e416-da41-d8d331f143d8', 'http://127.0.0.1:8123/blog/', 3, 1, 0, 0, 0, false, false, 0, 0, 0, 0, 0);
INSERT INTO politely.url VALUES (17179869187, '59d6acf2-81e3-9a6d-8542-3856f315be7d', 'http://127.0.0.1:8123/private/', 3, 1, 0, 0, 0, false, false, 0, 0, 0, 0, 0);
INSERT INTO politely.url VALUES (17179869188, '8d0aa82d-e16b-9d0d-14a3-a7988b273bb4', 'http://127.0.0.1:8123/gone.html', 3, 1, 0, 0, 0, false, false, 0, 0, 0, 0, 0);
SELECT pg_catalog.setval('politely.epoch', 4, true);
SELECT pg_catalog.setval('politely.run_number_seq', 4, true);
SELECT pg_catalog.setval('politely.writer_id_seq', 4, true);
ALTER TABLE ONLY politely.audit_note
    ADD CONSTRAINT audit_note_pkey PRIMARY KEY (run);
ALTER TABLE ONLY politely.host
    ADD CONSTRAINT host_pkey PRIMARY KEY (key, run);
ALTER TABLE ONLY politely.lease
    ADD CONSTRAINT lease_pkey PRIMARY KEY (host);
ALTER TABLE ONLY politely.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (version);
ALTER TABLE ONLY politely.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (host, depth, ref);
ALTER TABLE ONLY politely.result
    ADD CONSTRAINT result_pkey PRIMARY KEY (ref);
ALTER TABLE ONLY politely.robots
    ADD CONSTRAINT robots_pkey PRIMARY KEY (key);
ALTER TABLE ONLY politely.run
    ADD CONSTRAINT run_id_key UNIQUE (id);
ALTER TABLE ONLY politely.run
    ADD CONSTRAINT run_pkey PRIMARY KEY (number);
ALTER TABLE ONLY politely.url
    ADD CONSTRAINT url_key_key UNIQUE (key);
ALTER TABLE ONLY politely.url
    ADD CONSTRAINT url_pkey PRIMARY KEY (ref);
ALTER TABLE ONLY politely.writer
    ADD CONSTRAINT writer_pkey PRIMARY KEY (id);
CREATE INDEX host_run_idx ON politely.host USING btree (run);
CREATE INDEX lease_owner_idx ON politely.lease USING btree (owner);
CREATE INDEX robots_run_idx ON politely.robots USING btree (run);
CREATE INDEX run_site_key_idx ON politely.run USING btree (site_key);
CREATE INDEX writer_run_idx ON politely.writer USING btree (run);
ALTER TABLE ONLY politely.audit_note
    ADD CONSTRAINT audit_note_run_fkey FOREIGN KEY (run) REFERENCES politely.run(number) ON DELETE CASCADE;
ALTER TABLE ONLY politely.host
    ADD CONSTRAINT host_run_fkey FOREIGN KEY (run) REFERENCES politely.run(number) ON DELETE CASCADE;
ALTER TABLE ONLY politely.lease
    ADD CONSTRAINT lease_owner_fkey FOREIGN KEY (owner) REFERENCES politely.writer(id) ON DELETE SET NULL;
ALTER TABLE ONLY politely.robots
    ADD CONSTRAINT robots_run_fkey FOREIGN KEY (run) REFERENCES politely.run(number) ON DELETE CASCADE;
ALTER TABLE ONLY politely.writer
    ADD CONSTRAINT writer_run_fkey FOREIGN KEY (run) REFERENCES politely.run(number) ON DELETE CASCADE;
