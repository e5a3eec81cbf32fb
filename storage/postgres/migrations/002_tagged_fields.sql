-- After this step, a new field, link kind or reason needs no migration. No result is rewritten.

alter table politely.url rename column echoes to via;
alter table politely.lease rename column unsettled to unrecorded;
alter view politely.standing rename to run_status;

-- Tasks without a depth move up from the very end of the queue, so that delayed ones can follow them.
alter table politely.queue rename column depth to rank;
update politely.queue set rank = 1 << 30 where rank = 4294967295;

-- The fields that have no column of their own, as tagged fields; null if none is set.
alter table politely.url add column extra bytea;
alter table politely.result add column link_extra bytea; -- one record for each link

comment on column politely.result.link_flags is
    'The kind''s low four bits, plus 16 for nofollow, 64 for a fragment that is not text, and 256 times the rest of the kind.';

-- What the views call stored numbers, from 0 on. The program fills it.
create table politely.names (
    list  text primary key,
    names text[] not null
);

-- How processes share the pace of names that are one server. "expires" is in nanoseconds since 1970.
create table politely.pace (
    key     bigint primary key,
    entry   bytea not null,
    expires bigint not null
) with (fillfactor = 50);

-- For the last robots.txt of an origin, in whichever run.
create index on politely.robots (md5(origin), saved);

-- Small values that belong to a site and outlast its runs, such as the alerts that are not yet delivered.
create table politely.site_record (
    site_key text not null,
    name     text not null,
    value    bytea not null,
    primary key (site_key, name)
);

-- Parts of kept responses, named by their content. "data" is a zstd frame and a CRC-32.
create table politely.body (
    site_key text not null,
    id       uuid not null,
    data     bytea not null,
    primary key (site_key, id)
);
alter table politely.body alter data set storage external;

-- The bodies that one commit referred to. Rows that outlive their run call for a sweep.
create table politely.body_use (
    site_key text not null,
    run      integer not null,
    ids      uuid[] not null
);
alter table politely.body_use alter ids set storage external;
create index on politely.body_use (site_key, run);

create or replace view politely.pages as
select r.id as run, u.url,
       case when u.role = 2 or u.slot = 0 and u.role = 0 and u.skip = 1 then 'asset' else 'page' end as kind,
       case when u.slot = 0 then 'skipped'
            else (select names from politely.names where list = 'outcome')[u.outcome + 1] end as outcome,
       coalesce(case when u.slot <> 0 then (select names from politely.names where list = 'reason')[u.reason + 1]
                     when u.role > u.serves and u.skip <> 7 then 'not reached'
                     else (select names from politely.names where list = 'skip')[u.skip + 1] end, '') as reason,
       p.robots_line, u.status, p.content_type, p.redirect_to, u.in_sitemap, p.title, p.description, p.h1, p.lang,
       p.canonical, p.words, p.bytes, p.fetched_at, p.truncated, p.not_modified
from politely.run r
join politely.url u on u.ref between r.number::bigint << 32 and (r.number::bigint << 32) + 4294967295
left join politely.result p on p.ref = (r.number::bigint << 32) + u.slot
where u.role in (2, 3) or u.role <> 4 and u.skip <> 0;

create or replace view politely.links as
select r.id as run, f.url as from_url, t.url as to_url,
       case when l.flags & 64 = 0 then convert_from(l.fragment, 'UTF8') else encode(l.fragment, 'escape') end as fragment,
       (select names from politely.names where list = 'link kind')[(l.flags & 15) + l.flags / 256 * 16 + 1] as kind,
       l.text, l.flags & 16 <> 0 as nofollow
from politely.run r
join politely.result p on p.ref between r.number::bigint << 32 and (r.number::bigint << 32) + 4294967295
join politely.url f on f.ref = p.url and f.role in (2, 3) and f.outcome = 1
cross join unnest(p.link_to, p.link_flags, p.link_text, p.link_fragment) as l (target, flags, text, fragment)
join politely.url t on t.ref = (r.number::bigint << 32) + l.target;
