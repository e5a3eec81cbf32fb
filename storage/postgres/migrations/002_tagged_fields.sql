-- After this step, a new field, link kind or reason needs no migration.

alter table politely.url rename column echoes to via;
alter table politely.lease rename column unsettled to unrecorded;
alter view politely.standing rename to run_status;

-- Tasks without a depth move up from the very end of the queue, so that delayed ones can follow them.
alter table politely.queue rename column depth to rank;
update politely.queue set rank = 1 << 30 where rank = 4294967295;

-- A URL's key begins with its run's number.
alter table politely.url alter key type uuid using (lpad(to_hex(ref >> 32), 8, '0') || substr(key::text, 9))::uuid;

-- The fields that have no column of their own, as tagged fields; null if none is set.
alter table politely.url add column extra bytea;

-- A page's links become four flat values, which linkcoding.go describes.
create function politely.link_line(value bytea, is_text boolean) returns text language sql immutable as $$
    select case when is_text and position('\x0a' in value) = 0 and substring(value for 1) <> '\x01'
                then convert_from(value, 'UTF8') else E'\x01' || encode(value, 'hex') end
$$;
create function politely.link_heads(targets bigint[], all_flags smallint[]) returns bytea language sql immutable as $$
    select coalesce(string_agg(substring(int8send(target) from 5) || int2send(((flags & 15) * 256 + (flags & 16) / 16)::smallint), '' order by n), '')
    from unnest(targets, all_flags) with ordinality as l (target, flags, n)
$$;
create function politely.link_texts(texts text[]) returns text language sql immutable as $$
    select coalesce(string_agg(politely.link_line(convert_to(value, 'UTF8'), true), E'\n' order by n), '')
    from unnest(texts) with ordinality as l (value, n)
$$;
create function politely.link_fragments(fragments bytea[], all_flags smallint[]) returns text language sql immutable as $$
    select coalesce(string_agg(politely.link_line(value, flags & 64 = 0), E'\n' order by n), '')
    from unnest(fragments, all_flags) with ordinality as l (value, flags, n)
$$;
create function politely.link_extra(all_flags smallint[]) returns bytea language sql immutable as $$
    select string_agg(case when flags & 32 = 0 then '\x00' else '\x020801' end::bytea, '' order by n) -- the record of "no alt"
    from unnest(all_flags) with ordinality as l (flags, n) having bool_or(flags & 32 <> 0)
$$;
-- The view is kept, as the user's own may depend on it.
create or replace view politely.links as
select '' as run, '' as from_url, '' as to_url, '' collate "C" as fragment, '' as kind, '' as text, false as nofollow;
alter table politely.result
    drop column link_count,
    alter link_to type bytea using politely.link_heads(link_to, link_flags),
    alter link_text type text using politely.link_texts(link_text),
    alter link_fragment type text using politely.link_fragments(link_fragment, link_flags),
    alter link_flags drop not null,
    alter link_flags type bytea using politely.link_extra(link_flags);
alter table politely.result rename link_to to link_heads;
alter table politely.result rename link_text to link_texts;
alter table politely.result rename link_fragment to link_fragments;
alter table politely.result rename link_flags to link_extra;
drop function politely.link_line, politely.link_heads, politely.link_texts, politely.link_fragments, politely.link_extra;
-- Compressing them would cost more than all else in a commit.
alter table politely.result
    alter link_heads set storage external, alter link_texts set storage external, alter link_fragments set storage external;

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
       case when l.fragment like E'\x01%' then encode(decode(substr(l.fragment, 2), 'hex'), 'escape')
            else coalesce(l.fragment, '') end collate "C" as fragment,
       (select names from politely.names where list = 'link kind')[get_byte(h.head, 4) + 1] as kind,
       case when l.text like E'\x01%' then convert_from(decode(substr(l.text, 2), 'hex'), 'UTF8')
            else coalesce(l.text, '') end collate "default" as text,
       get_byte(h.head, 5) = 1 as nofollow
from politely.run r
join politely.result p on p.ref between r.number::bigint << 32 and (r.number::bigint << 32) + 4294967295
join politely.url f on f.ref = p.url and f.role in (2, 3) and f.outcome = 1
cross join lateral (select p.link_heads || '' as heads offset 0) whole -- read from the disk once, and not for each link
cross join rows from (
    generate_series(1, length(whole.heads), 6), unnest(string_to_array(p.link_texts, E'\n')), unnest(string_to_array(p.link_fragments, E'\n'))
) as l (at, text, fragment)
cross join lateral (select substring(whole.heads from l.at for 6) as head) h
join politely.url t on t.ref = (r.number::bigint << 32) + ('x' || encode(substring(h.head for 4), 'hex'))::bit(32)::bigint;
