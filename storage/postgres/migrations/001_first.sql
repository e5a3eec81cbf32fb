-- A "ref" is a run's number times 2^32, plus a URL's ID or a result's slot, so
-- that a run's rows lie together. A "key" is a hash, as names can be too long to index.

create table politely.run (
    number      integer primary key generated always as identity,
    id          text not null unique,
    site_key    text not null,
    site        json not null,
    previous    integer,           -- the site's run before, for its robots.txt cache
    state       text not null,
    open        boolean not null,  -- its terms are set, so others may join
    stop_wanted boolean not null,  -- a starter has left it interrupted
    progress    json not null,
    started     timestamptz not null,
    updated     timestamptz not null
);
create index on politely.run (site_key);

create table politely.audit_note (
    run      integer primary key references politely.run on delete cascade,
    note     json not null,
    findings bytea not null
);

-- One process's part in one run. Deleting an expired row frees its leases.
create table politely.writer (
    id       bigint primary key generated always as identity,
    run      integer not null references politely.run on delete cascade,
    starter  boolean not null,
    closes   boolean not null default false,
    reserved integer not null default 0, -- of the run's max-pages
    joined   timestamptz not null default clock_timestamp(),
    expires  timestamptz not null
);
create index on politely.writer (run);

-- One row for each host, across all runs.
create sequence politely.epoch;
create table politely.lease (
    host       uuid primary key,
    owner      bigint references politely.writer on delete set null,
    epoch      bigint not null default 0,
    changed    timestamptz not null default '-infinity',
    wanted_by  bigint,
    unsettled  boolean not null default false, -- requests may have been made since not_before was set
    not_before timestamptz not null default '-infinity',
    gap        interval not null default '0'
) with (fillfactor = 50);
create index on politely.lease (owner);

create table politely.host (
    run    integer references politely.run on delete cascade,
    key    uuid,
    name   text not null,
    queued integer not null default 0,
    grown  bigint not null default 0, -- counts the commits of others that added to its queue
    record json,
    primary key (key, run)
) with (fillfactor = 50);
create index on politely.host (run);

create table politely.robots (
    key    uuid primary key, -- of the run's number and the origin
    run    integer not null references politely.run on delete cascade,
    origin text not null,
    saved  timestamptz not null,
    record json not null
);
create index on politely.robots (run);

create table politely.url (
    ref        bigint primary key,
    key        uuid not null unique, -- of the run's number and the entry's key
    url        text not null,
    role       smallint not null,
    depth      bigint not null,
    hops       smallint not null,
    echoes     integer not null,
    skip       smallint not null,
    external   boolean not null,
    in_sitemap boolean not null,
    serves     smallint not null,
    outcome    smallint not null,
    reason     smallint not null,
    status     integer not null,
    slot       bigint not null
) with (fillfactor = 70);

create table politely.queue (
    host  uuid, -- the key of the run's number and the host
    depth bigint,
    ref   bigint,
    primary key (host, depth, ref)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 20000);

create table politely.result (
    ref           bigint primary key,
    url           bigint not null,
    link_count    integer not null,
    facts         bytea not null,
    link_to       bigint[] not null,
    link_flags    smallint[] not null, -- the kind, plus 16 for nofollow, 32 for no alt, 64 for a fragment that is not text
    link_text     text[] not null,
    link_fragment bytea[] not null,
    -- Copies of facts, for the views.
    robots_line   integer not null,
    content_type  text not null,
    redirect_to   text not null,
    canonical     text not null,
    title         text not null,
    description   text not null,
    h1            text not null,
    lang          text not null,
    words         integer not null,
    bytes         bigint not null,
    fetched_at    timestamptz,
    not_modified  boolean not null,
    truncated     boolean not null
) with (toast_tuple_target = 8160);

-- How each run stands, given who is still working on it.
create view politely.standing as
select r.*, w.writers, w.starters,
       r.state = 'running' and not (r.stop_wanted and w.starters = 0) as live
from politely.run r, lateral (
    select count(*) as writers, count(*) filter (where starter) as starters
    from politely.writer where run = r.number and expires > clock_timestamp()
) w;

create view politely.runs as
select id as run,
       case when state = 'running' and not (live and writers > 0) then 'interrupted' else state end as state,
       site -> 'urls' ->> 0 as url, started, updated
from politely.standing;

create view politely.pages as
select r.id as run, u.url,
       case when u.role = 2 or u.slot = 0 and u.role = 0 and u.skip = 1 then 'asset' else 'page' end as kind,
       (array['fetched', 'disallowed', 'failed', 'skipped'])[case when u.slot = 0 then 4 else u.outcome end] as outcome,
       coalesce((array[
           'no-assets', 'nofollow', 'too many redirects', 'max-depth', 'URL too long', 'excluded', 'not reached', 'max-pages',
           'host set aside', 'robots.txt unreachable', 'robots.txt rule', 'crawl trap', 'filtered', 'DNS error', 'no such host',
           'connection error', 'TLS error', 'bad TLS certificate', 'timeout', 'private address', 'broken body', 'bad redirect',
           'server error', 'throttled'
       ])[case when u.slot <> 0 then u.reason when u.role > u.serves then 7 else u.skip end], '') as reason,
       p.robots_line, u.status, p.content_type, p.redirect_to, u.in_sitemap, p.title, p.description, p.h1, p.lang,
       p.canonical, p.words, p.bytes, p.fetched_at, p.truncated, p.not_modified
from politely.run r
join politely.url u on u.ref between r.number::bigint << 32 and (r.number::bigint << 32) + 4294967295
left join politely.result p on p.ref = (r.number::bigint << 32) + u.slot
where u.role in (2, 3) or u.role <> 4 and u.skip <> 0;

create view politely.links as
select r.id as run, f.url as from_url, t.url as to_url,
       case when l.flags & 64 = 0 then convert_from(l.fragment, 'UTF8') else encode(l.fragment, 'escape') end as fragment,
       (array[
           'anchor', 'frame', 'redirect', 'refresh', 'canonical', 'hreflang', 'related', 'image', 'script', 'stylesheet',
           'media', 'form', 'listed', 'sitemap', 'visited'
       ])[(l.flags & 15) + 1] as kind,
       l.text, l.flags & 16 <> 0 as nofollow
from politely.run r
join politely.result p on p.ref between r.number::bigint << 32 and (r.number::bigint << 32) + 4294967295
join politely.url f on f.ref = p.url and f.role in (2, 3) and f.outcome = 1
cross join unnest(p.link_to, p.link_flags, p.link_text, p.link_fragment) as l (target, flags, text, fragment)
join politely.url t on t.ref = (r.number::bigint << 32) + l.target;
